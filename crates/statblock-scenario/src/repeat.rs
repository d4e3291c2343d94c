//! `repeat`: its words, and gathering the lines up to its `end`.

use std::time::Duration;

use crate::failure::{Failure, Problem};
use crate::grammar::Verb;
use crate::line::{Cursor, Line, Word};
use crate::number;
use crate::statement::{END_OF_TIME, Statement};

pub(crate) const USAGE: &str = "repeat N [every SECONDS] [COMMAND]";
/// Lines that all the repeats of one scenario run, each counted once for every round.
const MOST_LINES: u64 = 1_000_000;
const MOST_DEPTH: usize = 8;

/// `repeat N [every SECONDS]`
#[derive(Debug)]
pub(crate) struct Repeat<'a> {
    pub rounds: u32,
    pub every: Option<(Duration, Word<'a>)>,
}

impl<'a> Repeat<'a> {
    /// Reads on from the word `repeat`, and gives the next word too.
    pub(crate) fn parse(cursor: &mut Cursor<'a>) -> Result<(Self, Option<Word<'a>>), Problem> {
        let usage = format!("write `{USAGE}`");
        let count = cursor.word()?.ok_or_else(|| cursor.expected("a number of rounds").help(&usage))?;
        let rounds = count.text.replace('_', "").parse().ok();
        let rounds =
            rounds.filter(|&rounds| (1..=MOST_LINES).contains(&u64::from(rounds))).ok_or_else(|| {
                let help = format!("write a whole number from 1 to {MOST_LINES}");
                count.problem(format!("`{}` is not a number of rounds", count.text)).help(help)
            })?;
        let mut repeat = Self { rounds, every: None };
        let next = cursor.word()?;
        if !next.as_ref().is_some_and(|word| word.is("every")) {
            return Ok((repeat, next));
        }
        let word = cursor.word()?.ok_or_else(|| cursor.expected("a time").help(&usage))?;
        let every =
            number::parse_seconds(word.text).filter(|&every| !every.is_zero() && every <= END_OF_TIME);
        let every = every.ok_or_else(|| {
            let help = "write seconds above 0, without a unit, as in `every 2.5`";
            word.problem(format!("`{}` is not a time between rounds", word.text)).help(help)
        })?;
        repeat.every = Some((every, word));
        Ok((repeat, cursor.word()?))
    }
}

/// Holds back the lines of a `repeat` until its `end`.
#[derive(Default)]
pub(crate) struct Repeats {
    /// From the outermost open `repeat` on.
    waiting: Vec<Line>,
    /// Of each open `repeat`: its position in `waiting`, and how often a line in it runs.
    open: Vec<(usize, u64)>,
    /// Toward [`MOST_LINES`].
    counted: u64,
}

pub(crate) enum Taken {
    /// The line is no part of a `repeat`.
    Alone,
    Waiting,
    /// The line completes a `repeat`. These are all its lines.
    Complete(Vec<Line>),
}

impl Repeats {
    pub(crate) fn waiting(&self) -> &[Line] {
        &self.waiting
    }

    /// A line with a mistake changes nothing.
    pub(crate) fn take(&mut self, line: &Line, statement: &Statement<'_>) -> Result<Taken, Problem> {
        if self.open.is_empty() && statement.repeat.is_none() {
            let stray = || Problem::new(line.span(), "this `end` has no `repeat`").help("remove it");
            return if statement.is_end { Err(stray()) } else { Ok(Taken::Alone) };
        }
        if let Some(call) = &statement.call
            && matches!(call.form.verb, Verb::Use | Verb::Load | Verb::Reload)
        {
            let problem = Problem::new(call.span.clone(), format!("`{}` cannot be repeated", call.form.name));
            return Err(problem.help("move it out of the `repeat`"));
        }
        let outer = self.open.last().map_or(1, |&(_, runs)| runs);
        let runs = outer * statement.repeat.as_ref().map_or(1, |repeat| repeat.rounds.into());
        // A `repeat` is counted for its `end` too, so that an open one can always be closed.
        let counted = self.counted + if statement.is_end { 0 } else { runs };
        if counted > MOST_LINES {
            let message = format!("with this, the repeats would run more than {MOST_LINES} lines");
            return Err(Problem::new(line.span(), message).help("repeat less; for odds, use `statblock sim`"));
        }
        if statement.opens_block() {
            if self.open.len() == MOST_DEPTH {
                let problem = Problem::new(line.span(), format!("repeats nest more than {MOST_DEPTH} deep"));
                return Err(problem.help("is an `end` missing above?"));
            }
            self.open.push((self.waiting.len(), runs));
        } else if statement.is_end {
            self.open.pop();
        }
        self.counted = counted;
        self.waiting.push(line.clone());
        Ok(if self.open.is_empty() {
            Taken::Complete(std::mem::take(&mut self.waiting))
        } else {
            Taken::Waiting
        })
    }

    /// Call after the last line.
    pub(crate) fn unclosed(&self) -> Option<Failure> {
        let line = &self.waiting[self.open.last()?.0];
        let help = "end its lines with `end`, or write one command on the same line";
        Some(Problem::new(line.span(), "this `repeat` is never closed").help(help).on(line))
    }
}

/// The lines of a block and those after its `end`. `lines` follow the `repeat` that opens the block.
pub(crate) fn split_block(lines: &[Line]) -> (&[Line], &[Line]) {
    let mut depth = 1;
    let end = lines.iter().position(|line| {
        let statement = Statement::parse(&line.text).unwrap_or_default();
        depth += usize::from(statement.opens_block());
        depth -= usize::from(statement.is_end);
        depth == 0
    });
    end.map_or((lines, &[]), |end| (&lines[..end], &lines[end + 1..]))
}
