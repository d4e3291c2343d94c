//! Compiled expressions and their evaluation.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Curve, Function};
use crate::ids::{AttributeIx, EffectIx, ParamIx, TagIx, VitalIx};
use crate::number;

/// The entity that a query is put to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Who {
    Source,
    /// Also the entity itself, in attributes and vital rows.
    Target,
    Other,
    Applier,
    /// Inside a named function: whoever it was called on.
    This,
    /// In a console formula: the entity that the host bound to this position.
    Named(u16),
}

/// A question that an entity answers with a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Query {
    Attribute(AttributeIx),
    Base(AttributeIx),
    Has(TagIx),
    Vital(VitalIx),
    Max(VitalIx),
    Fraction(VitalIx),
    Stacks(EffectIx),
    Total(EffectIx),
    Remaining(EffectIx),
    Shield(EffectIx),
}

impl Query {
    pub(crate) fn effect(self) -> Option<EffectIx> {
        match self {
            Self::Stacks(effect) | Self::Total(effect) | Self::Remaining(effect) | Self::Shield(effect) => {
                Some(effect)
            }
            _ => None,
        }
    }

    /// Whether a cached value can follow it. Pools, clocks and shields move without telling attributes.
    pub(crate) fn can_be_followed(self) -> bool {
        matches!(self, Self::Attribute(_) | Self::Base(_) | Self::Has(_) | Self::Stacks(_) | Self::Total(_))
    }
}

/// A number that comes from the occasion rather than from an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Var {
    /// `value`, `amount` or `input`, whichever the scope offers.
    Input,
    Magnitude,
    Stacks,
    Param(ParamIx),
    Event(EventField),
    EventParam(ParamIx),
    EventHas(TagIx),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventField {
    Requested,
    AfterMitigation,
    Absorbed,
    Dealt,
    Overkill,
    Magnitude,
}

/// Answers what an expression asks.
pub(crate) trait Env {
    fn read(&self, who: Who, query: Query) -> f64;
    fn var(&self, var: Var) -> f64;

    /// A whole number from `low` to `high` inclusive.
    fn roll(&mut self, _low: f64, _high: f64) -> f64 {
        f64::NAN
    }
}

#[derive(Clone, Debug)]
#[repr(u8)] // A tag of its own is quicker to dispatch on than one folded into the fields.
pub(crate) enum Expr {
    Number(f64),
    Read(Who, Query),
    Var(Var),
    /// An argument of the enclosing named function.
    Argument(usize),
    Arithmetic(Arithmetic, Box<[Expr; 2]>),
    Unary(fn(f64) -> f64, Box<Expr>),
    Binary(fn(f64, f64) -> f64, Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    Roll(Box<[Expr; 2]>),
    Curve(Arc<Curve>, Box<Expr>),
    Call(Arc<Function>, Who, Box<[Expr]>),
}

/// The four operators that nearly every formula consists of, kept apart so that they need no call.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Arithmetic {
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
        }
    }
}

/// What evaluating an expression may cost, with every call expanded.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size {
    pub depth: usize,
    pub steps: usize,
}

/// The named function being evaluated, if any.
struct Call<'a> {
    this: Who,
    arguments: &'a [f64],
}

impl Call<'_> {
    #[inline]
    fn resolve(&self, who: Who) -> Who {
        if who == Who::This { self.this } else { who }
    }
}

impl Expr {
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn evaluate(&self, env: &mut impl Env) -> f64 {
        self.value(env, &Call { this: Who::Target, arguments: &[] })
    }

    /// Evaluates a function's body on the target.
    pub(crate) fn call(&self, env: &mut impl Env, arguments: &[f64]) -> f64 {
        self.value(env, &Call { this: Who::Target, arguments })
    }

    /// Leaves are answered in place: most nodes are leaves, and a call costs more than they do.
    #[cfg_attr(not(statblock_small), inline(always))]
    fn value(&self, env: &mut impl Env, call: &Call<'_>) -> f64 {
        match *self {
            Self::Number(value) => value,
            Self::Read(who, query) => env.read(call.resolve(who), query),
            Self::Var(var) => env.var(var),
            _ => self.branch(env, call),
        }
    }

    fn branch(&self, env: &mut impl Env, call: &Call<'_>) -> f64 {
        match self {
            Self::Arithmetic(operator, sides) => {
                operator.apply(sides[0].value(env, call), sides[1].value(env, call))
            }
            _ => self.rare_branch(env, call),
        }
    }

    #[inline(never)]
    fn rare_branch<E: Env>(&self, env: &mut E, call: &Call<'_>) -> f64 {
        let mut of = |expr: &Expr| expr.value(env, call);
        match self {
            Self::Argument(position) => call.arguments.get(*position).copied().unwrap_or(f64::NAN),
            Self::Unary(function, inner) => function(of(inner)),
            Self::Binary(function, sides) => function(of(&sides[0]), of(&sides[1])),
            Self::If(parts) => match of(&parts[0]) {
                unknown if unknown.is_nan() => unknown,
                condition => of(&parts[if number::equal(condition, 0.0) { 2 } else { 1 }]),
            },
            Self::Roll(bounds) => {
                let (low, high) = (of(&bounds[0]), of(&bounds[1]));
                env.roll(low, high)
            }
            Self::Curve(curve, x) => curve.at(of(x)),
            Self::Call(function, who, arguments) => {
                let arguments: SmallVec<[f64; 8]> = arguments.iter().map(of).collect();
                function.body.expr.value(env, &Call { this: call.resolve(*who), arguments: &arguments })
            }
            Self::Number(_) | Self::Read(..) | Self::Var(_) | Self::Arithmetic(..) => of(self),
        }
    }

    pub(super) fn children(&self) -> &[Expr] {
        match self {
            Self::Number(_) | Self::Read(..) | Self::Var(_) | Self::Argument(_) => &[],
            Self::Unary(_, inner) | Self::Curve(_, inner) => std::slice::from_ref(inner),
            Self::Arithmetic(_, sides) | Self::Binary(_, sides) | Self::Roll(sides) => &sides[..],
            Self::If(parts) => &parts[..],
            Self::Call(_, _, arguments) => arguments,
        }
    }

    /// Visits each query as often as it is written, through named functions too.
    pub(crate) fn visit_reads(&self, visit: &mut impl FnMut(Query)) {
        match self {
            Self::Read(_, query) => visit(*query),
            Self::Call(function, ..) => function.body.expr.visit_reads(visit),
            _ => {}
        }
        self.children().iter().for_each(|child| child.visit_reads(visit));
    }

    pub(super) fn size(&self) -> Size {
        let callee = if let Self::Call(function, ..) = self { Some(function.size) } else { None };
        self.children().iter().map(Expr::size).chain(callee).fold(Size { depth: 1, steps: 1 }, |all, part| {
            Size { depth: all.depth.max(part.depth + 1), steps: all.steps.saturating_add(part.steps) }
        })
    }
}
