//! What a formula can ask of the world around it.

use crate::base::ids::{AbilityIx, AttributeIx, DamageTypeIx, EffectIx, ParamIx, TagIx, VitalIx};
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
    /// How many matching instances are in force on the entity.
    Effects(Matcher),
    /// How many living entities hold a matching instance in force that the entity applied.
    Holders(Matcher),
    Cooldown(AbilityIx),
    Charges(AbilityIx),
    /// One number of what the entity's scoped modifiers come to. No formula asks this, but snapshots keep it. The
    /// `u32` is a position in `ScopedIndex::snapshots`.
    Scoped(u32, ScopedField),
}

/// Text that names an effect or, if no effect has that name, a tag that effects have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Matcher {
    Effect(EffectIx),
    Tag(TagIx),
}

/// The numbers that sum up any set of scoped modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ScopedField {
    Add,
    Factor,
    AddFinal,
    Override,
}

impl ScopedField {
    pub(crate) const ALL: [Self; 4] = [Self::Add, Self::Factor, Self::AddFinal, Self::Override];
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
                | Self::Effects(_)
                | Self::Holders(_)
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
    /// What one type of a hit dealt.
    EventPart(DamageTypeIx),
    /// What one pool lost to a hit.
    EventDealtTo(VitalIx),
    /// A named value of an effect or an ability, at this offset from the first param.
    Let(u16),
    /// A number that lasts for one run: a named value of a trigger or hook, a hook's `amount`, a pulse's share or the
    /// cause of an ending.
    Local(u16),
    /// One of the instance's `vars`, by position.
    Memory(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventField {
    Requested,
    AfterMitigation,
    Absorbed,
    Dealt,
    Overkill,
    Magnitude,
    AfterOutgoing,
    Killed,
}

/// Answers what a formula asks.
pub(crate) trait Env {
    fn read(&self, who: Who, query: Query) -> f64;
    fn var(&self, var: Var) -> f64;

    /// As [`Self::read`], over the instances that `by` applied. Only contexts that have parties are asked.
    fn read_by(&self, _who: Who, _query: Query, _by: Who) -> f64 {
        f64::NAN
    }

    fn is_same(&self, _one: Who, _other: Who) -> bool {
        false
    }

    /// What the source's `damage` modifiers and `outgoing` make of an amount. Only tooltips ask.
    fn outgoing(&self, _amount: f64, _kind: Option<DamageTypeIx>) -> f64 {
        f64::NAN
    }

    /// From 0 up to 1.
    fn random(&mut self) -> f64 {
        f64::NAN
    }

    /// A whole number from `low` to `high` inclusive.
    fn roll(&mut self, _low: f64, _high: f64) -> f64 {
        f64::NAN
    }
}
