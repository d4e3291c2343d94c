//! Kits, items, areas, surfaces and cross-affects: the sources that hold effects on an entity.

use super::{CounterKey, Entry};
use crate::base::ids::{AbilityIx, AttributeIx, ParamIx, TagIx, VitalIx};
use crate::formula::Formula;

/// What every kind of hold contains.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hold {
    /// Their formulas see `source` and `target` (the holder).
    pub effects: Vec<Entry>,
    pub grants: Vec<TagIx>,
    pub abilities: Vec<Grant>,
}

impl Hold {
    /// The counters that the hold adds to its holder, without those of the hold's effects.
    pub(crate) fn counters(&self) -> impl Iterator<Item = CounterKey> {
        let tags = self.grants.iter().copied().map(CounterKey::tag);
        tags.chain(self.abilities.iter().map(|grant| CounterKey::ability(grant.ability)))
    }
}

/// An ability, with the params that this grant sets.
#[derive(Clone, Debug)]
pub(crate) struct Grant {
    pub ability: AbilityIx,
    /// Only params that the ability declares.
    pub params: Vec<(ParamIx, f64)>,
}

#[derive(Debug)]
pub(crate) struct Kit {
    pub hold: Hold,
    /// Sorted. Each replaces the attribute's `base`, and may name other attributes as that does.
    pub bases: Vec<(AttributeIx, Formula)>,
    /// Sorted, without repeats; `None` is every vital.
    pub vitals: Option<Vec<VitalIx>>,
    /// The kit's `auto_death`, or else that of `[roles]`.
    pub auto_death: bool,

    /// Linked: each attribute whose value, with this kit's bases and nothing else, is not its `default`. Sorted.
    pub values: Vec<(AttributeIx, f64)>,
}

#[derive(Debug)]
pub(crate) struct Area {
    pub hold: Hold,
    /// An empty list affects every entity.
    pub affects: Vec<TagIx>,
}

#[derive(Debug)]
pub(crate) struct CrossAffect {
    pub hold: Hold,
    pub when: TagIx,
    pub descendants: bool,
}
