//! Finds the words and quoted names of a formula that may be broken, and says what each may name.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use statblock::editing::{ENTITY, Kind, is_word_char};

use crate::mention::kind_named;

pub(crate) struct Term<'a> {
    /// Of the word, or of what is between the quotes.
    pub span: Range<usize>,
    /// What stands before the last dot of the word, or of the function that is given the quoted name.
    pub owner: &'a str,
    pub part: Part<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    /// A word before a dot.
    Owner,
    Value,
    /// A call that starts with quoted text is always a built-in question.
    Call {
        is_question: bool,
    },
    Quoted {
        callee: &'a str,
        position: usize,
        first_argument: &'a str,
        is_closed: bool,
    },
}

#[derive(Clone, Copy, Default)]
struct OpenCall<'a> {
    owner: &'a str,
    callee: &'a str,
    position: usize,
    first_argument: &'a str,
}

pub(crate) fn terms(text: &str) -> Vec<Term<'_>> {
    let mut terms = Vec::new();
    let mut calls: Vec<OpenCall<'_>> = Vec::new();
    // What the next `(` opens.
    let mut called = OpenCall::default();
    let mut path_start = None;
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let start = at;
        let end_of =
            |is_part: fn(char) -> bool| text[start..].find(|c| !is_part(c)).map_or(text.len(), |n| start + n);
        at += first.len_utf8();
        match first {
            '0'..='9' => at = end_of(|c| is_word_char(c) || c == '.'),
            _ if is_word_char(first) => {
                at = end_of(is_word_char);
                let path = path_start.filter(|_| text[..start].ends_with('.')).unwrap_or(start);
                let owner = text[path..start].trim_end_matches('.');
                let has_dot = text[at..].starts_with('.');
                path_start = has_dot.then_some(path);
                let part = match text[at..].trim_start().strip_prefix('(') {
                    Some(arguments) => {
                        called = OpenCall { owner, callee: &text[start..at], ..OpenCall::default() };
                        Part::Call { is_question: arguments.trim_start().starts_with(['"', '\'']) }
                    }
                    None if has_dot => Part::Owner,
                    None => Part::Value,
                };
                terms.push(Term { span: start..at, owner, part });
            }
            '"' | '\'' => {
                let length = text[at..].find(first);
                let span = at..length.map_or(text.len(), |length| at + length);
                at = span.end + usize::from(length.is_some());
                let Some(call) = calls.last_mut() else { continue };
                if call.position == 0 {
                    call.first_argument = &text[span.clone()];
                }
                let OpenCall { owner, callee, position, first_argument } = *call;
                let part = Part::Quoted { callee, position, first_argument, is_closed: length.is_some() };
                terms.push(Term { span, owner, part });
            }
            '(' => calls.push(std::mem::take(&mut called)),
            ')' => drop(calls.pop()),
            ',' => calls.last_mut().into_iter().for_each(|call| call.position += 1),
            _ => {}
        }
    }
    terms
}

/// A tooltip with all but its formulas blanked out, so that each byte keeps its place.
pub(crate) fn formulas_of_tooltip(text: &str) -> String {
    let mut formulas = String::with_capacity(text.len());
    let mut is_inside = false;
    for c in text.chars() {
        // The second brace of `{{` undoes the first.
        is_inside = if c == '{' { !is_inside } else { is_inside && c != '}' };
        if is_inside {
            formulas.push(c);
        } else {
            formulas.extend(std::iter::repeat_n(' ', c.len_utf8()));
        }
    }
    formulas
}

/// A phrase of the formula language, taken apart: `event.part('DamageType')`.
pub(crate) struct Phrase<'a> {
    pub owner: &'a str,
    pub word: &'a str,
    pub arguments: Option<&'a str>,
}

impl<'a> Phrase<'a> {
    pub(crate) fn new(phrase: &'a str) -> Self {
        let call = phrase.strip_suffix(')').and_then(|call| call.split_once('('));
        let path = call.map_or(phrase, |(path, _)| path);
        let (owner, word) = path.rsplit_once('.').unwrap_or(("", path));
        Self { owner, word, arguments: call.map(|(_, arguments)| arguments) }
    }

    /// What is between the quotes of an argument.
    pub(crate) fn quoted(&self, position: usize) -> Option<&'a str> {
        self.arguments?.split(", ").nth(position)?.strip_prefix('\'')?.strip_suffix('\'')
    }
}

/// A place in a phrase, after its owner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hole<'a> {
    Value,
    Call,
    Argument(&'a str, usize),
}

type Holes = Vec<(Hole<'static>, Vec<Kind>)>;

static PHRASES: LazyLock<Vec<String>> = LazyLock::new(|| statblock_scenario::editing::phrases().collect());

/// The kinds of name that fit each place, by owner.
static HOLES: LazyLock<BTreeMap<&str, Holes>> = LazyLock::new(|| {
    let mut holes = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    holes.entry("").or_default().insert(Hole::Value, vec![Kind::Argument, Kind::NamedValue]);
    for text in PHRASES.iter() {
        let phrase = Phrase::new(text);
        let own = (if phrase.arguments.is_some() { Hole::Call } else { Hole::Value }, phrase.word);
        let arguments = (0..2).filter_map(|at| Some((Hole::Argument(phrase.word, at), phrase.quoted(at)?)));
        let found: Vec<_> = arguments.chain([own]).collect();
        for owner in [Some(phrase.owner), text.starts_with(ENTITY).then_some("")].into_iter().flatten() {
            let of_owner = holes.entry(owner).or_default();
            for (hole, word) in &found {
                of_owner.entry(*hole).or_default().extend(kind_named(word));
            }
        }
    }
    holes.into_iter().map(|(owner, holes)| (owner, holes.into_iter().collect())).collect()
});

impl Term<'_> {
    /// What it may name, the winning kind first.
    pub(crate) fn kinds(&self) -> &'static [Kind] {
        let wanted = match self.part {
            Part::Owner | Part::Call { is_question: true } => return &[],
            Part::Value => Hole::Value,
            Part::Call { .. } => Hole::Call,
            Part::Quoted { callee, position, .. } => Hole::Argument(callee, position),
        };
        // Any other owner is a party, or an entity of a scenario.
        let holes = HOLES.get(self.owner).unwrap_or_else(|| &HOLES[ENTITY.trim_end_matches('.')]);
        holes.iter().find(|(hole, _)| *hole == wanted).map_or(&[], |(_, kinds)| kinds)
    }
}
