//! What a formula can ask of the world around it.

use crate::base::ids::{AttributeIx, EffectIx, ParamIx, TagIx, VitalIx};
use crate::base::number;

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
    /// The fraction, rounded down to one of so many steps.
    SteppedFraction(VitalIx, u16),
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

    /// Whether a cached value can depend on this query. Pools, clocks and shields change without invalidating
    /// attributes.
    pub(crate) fn can_be_followed(self) -> bool {
        matches!(
            self,
            Self::Attribute(_)
                | Self::Base(_)
                | Self::Has(_)
                | Self::Stacks(_)
                | Self::Total(_)
                | Self::SteppedFraction(..)
        )
    }

    /// The query whose answer a snapshot keeps for this one. One kept fraction serves any number of steps.
    pub(crate) fn captured_as(self) -> Self {
        if let Self::SteppedFraction(vital, _) = self { Self::Fraction(vital) } else { self }
    }

    /// The answer, given the kept answer to [`Self::captured_as`].
    pub(crate) fn answer_from_capture(self, kept: f64) -> f64 {
        match self {
            Self::SteppedFraction(_, steps) => number::floor(kept * f64::from(steps)) / f64::from(steps),
            _ => kept,
        }
    }
}

/// A number that comes from the context rather than from an entity.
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

/// Answers what a formula asks.
pub(crate) trait Env {
    fn read(&self, who: Who, query: Query) -> f64;
    fn var(&self, var: Var) -> f64;

    /// A whole number from `low` to `high` inclusive.
    fn roll(&mut self, _low: f64, _high: f64) -> f64 {
        f64::NAN
    }
}
