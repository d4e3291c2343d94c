//! Formulas: parsed to a [`Syntax`] tree, compiled once against a ruleset's names, then evaluated.

mod builtin;
mod code;
mod compile;
mod curve;
mod env;
mod later_words;
mod lexer;
pub(crate) mod phrases;
mod scope;
mod syntax;

use std::ops::Range;

use crate::base::sort;
use crate::base::time::{self, Nanos};
use code::{Call, Code};
pub(crate) use compile::{Vocabulary, compile, is_reserved};
pub(crate) use curve::Curve;
pub(crate) use env::{Env, EventField, Matcher, Query, ScopedField, Var, Who};
pub(crate) use later_words::{LATER_FUNCTIONS, is_taken};
pub(crate) use lexer::is_identifier;
pub use lexer::is_word_char;
pub(crate) use scope::{Console, EventScope, Params, Scope, Whose, Words};
pub(crate) use syntax::{Binary, Node, Syntax, parse};

/// A game number: a constant, or an expression with a summary of what it depends on.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// The result, if that depends on nothing.
    constant: Option<f64>,
    /// A finite constant as a time, which spares converting it at each use.
    constant_time: Option<Nanos>,
    code: Code,
    /// Every query it may make, through named functions too. Sorted, without repeats.
    pub reads: Vec<(Who, Query)>,
    /// Every variable it names. Without repeats.
    pub vars: Vec<Var>,
    pub rolls: bool,
    /// Whether it is a list by rank with `inf` in it, so that an infinite result is no overflow.
    pub may_be_endless: bool,
    /// The parties that it names as such, in `is` or in a question by source. Without repeats.
    pub parties: Vec<Who>,
}

impl Formula {
    pub(crate) fn constant(value: f64) -> Self {
        let value = crate::base::number::tidy(value);
        Self {
            constant: Some(value),
            constant_time: time_of(Some(value)),
            code: Code::number(value),
            reads: Vec::new(),
            vars: Vec::new(),
            rolls: false,
            may_be_endless: false,
            parties: Vec::new(),
        }
    }

    /// The entry that `rank` picks: counted from 1, rounded down and clamped. The list must not be empty.
    pub(crate) fn by_rank(rank: Var, entries: Vec<Self>) -> Self {
        let mut all = Self { constant: None, constant_time: None, vars: vec![rank], ..Self::constant(0.0) };
        let mut codes = Vec::new();
        for entry in entries {
            all.rolls |= entry.rolls;
            all.may_be_endless |= entry.constant == Some(f64::INFINITY);
            all.reads.extend(entry.reads);
            entry.vars.into_iter().for_each(|var| all.vars.extend((!all.vars.contains(&var)).then_some(var)));
            all.parties.extend(entry.parties);
            codes.push(entry.code);
        }
        sort::distinct(&mut all.reads);
        sort::distinct(&mut all.parties);
        Self { code: Code::pick(rank, 1, codes), ..all }
    }

    /// Its value, if that depends on nothing.
    #[inline]
    pub(crate) fn as_constant(&self) -> Option<f64> {
        self.constant
    }

    /// Its value as a time, if that is a finite number of seconds and depends on nothing.
    #[inline]
    pub(crate) fn as_constant_time(&self) -> Option<Nanos> {
        self.constant_time
    }

    /// Whether it is exactly `"magnitude"`.
    #[inline]
    pub(crate) fn is_magnitude(&self) -> bool {
        self.code.is_var(Var::Magnitude)
    }

    /// Whether it is exactly one query, such as `"MaxHealth"`.
    pub(crate) fn is_one_read(&self) -> bool {
        self.code.is_read()
    }

    /// Visits each query as often as it is written, through named functions too.
    pub(crate) fn visit_reads(&self, visit: &mut impl FnMut(Query)) {
        self.code.visit_reads(visit);
    }

    pub(crate) fn reads_from(&self, party: Who) -> bool {
        self.reads.iter().any(|&(who, _)| who == party) || self.parties.contains(&party)
    }

    pub(crate) fn names(&self, var: Var) -> bool {
        self.vars.contains(&var)
    }

    /// Whether its result comes from an entity or from chance, and so cannot be worked out again later.
    pub(crate) fn is_circumstantial(&self) -> bool {
        self.rolls || self.can_change()
    }

    /// Whether it reads anything that a live formula follows.
    pub(crate) fn can_change(&self) -> bool {
        !self.reads.is_empty()
            || !self.parties.is_empty()
            || self.vars.iter().any(|var| matches!(var, Var::Memory(_)))
    }

    /// Whether a magnitude resolved from this formula must survive a reload: the entities, dice or stacks that it read
    /// may have changed since.
    pub(crate) fn is_fixed_once_resolved(&self) -> bool {
        self.is_circumstantial() || self.names(Var::Stacks)
    }

    /// The result may be infinite or NaN; the caller decides what that means.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn evaluate(&self, env: &mut impl Env) -> f64 {
        self.code.run(env, &Call::NONE)
    }
}

fn time_of(constant: Option<f64>) -> Option<Nanos> {
    constant.filter(|seconds| seconds.is_finite()).map(time::from_seconds)
}

/// A `[functions.name]` definition. Its bare names are read from [`Who::This`].
#[derive(Debug)]
pub(crate) struct Function {
    pub arity: usize,
    pub body: Formula,
}

impl Function {
    pub(crate) fn new(arity: usize, body: Formula) -> Self {
        Self { arity, body }
    }

    /// Evaluates the body on the target.
    pub(crate) fn call(&self, env: &mut impl Env, arguments: &[f64]) -> f64 {
        self.body.code.run(env, &Call { arguments, ..Call::NONE })
    }
}

/// A mistake in a formula.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    /// Bytes of the formula's text.
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Problem {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
