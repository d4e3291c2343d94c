//! Runs the rounds of a `repeat`.

use std::time::Duration;

use super::Session;
use crate::entry::Observer;
use crate::failure::Failure;
use crate::line::Line;
use crate::number::exact_seconds;
use crate::repeat::{Repeat, split_block};
use crate::statement::Statement;

impl Session<'_> {
    /// Runs lines whose repeats are all closed, up to the first failure. Their `at` counts from `origin`.
    pub(super) fn run_lines(
        &mut self,
        mut lines: &[Line],
        origin: Duration,
        observer: &mut Observer<'_>,
    ) -> Result<(), Failure> {
        while let [line, rest @ ..] = lines {
            lines = rest;
            let statement = Statement::parse(&line.text).map_err(|problem| problem.on(line))?;
            let Some(repeat) = &statement.repeat else {
                self.checked(line, observer, |session, observer| {
                    session.run_statement(line, &statement, origin, observer)
                })?;
                continue;
            };
            if let Some((time, word)) = &statement.at {
                self.checked(line, observer, |session, observer| {
                    session.wait(line, origin + *time, word, observer)
                })?;
            }
            let block;
            (block, lines) = if statement.opens_block() { split_block(rest) } else { (&[][..], rest) };
            self.run_rounds(line, repeat, observer, |session, start, observer| match &statement.call {
                Some(call) => {
                    session.checked(line, observer, |session, observer| session.call(line, call, observer))
                }
                None => session.run_lines(block, start, observer),
            })?;
        }
        Ok(())
    }

    /// `round` runs one, and is given the time at which that one starts.
    fn run_rounds(
        &mut self,
        line: &Line,
        Repeat { rounds, every }: &Repeat<'_>,
        observer: &mut Observer<'_>,
        mut round: impl FnMut(&mut Self, Duration, &mut Observer<'_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let first = self.now();
        for past in 0..*rounds {
            if let Some((every, word)) = every.as_ref().filter(|_| past > 0) {
                let due = first + *every * past;
                if due < self.now() {
                    let message = format!(
                        "round {past} lasts until {}s, past the start of the next",
                        exact_seconds(self.now())
                    );
                    return Err(word
                        .problem(message)
                        .help("make this longer than the last `at` in the round")
                        .on(line));
                }
                self.checked(line, observer, |session, observer| session.wait(line, due, word, observer))?;
            }
            let start = self.now();
            round(self, start, observer).map_err(|failure| {
                let (number, start) = (past + 1, exact_seconds(start));
                failure.noting(format!(
                    "in round {number} of {rounds} from line {}, which began at {start}s",
                    line.number
                ))
            })?;
        }
        Ok(())
    }
}
