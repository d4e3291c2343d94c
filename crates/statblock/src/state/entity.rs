//! The two fixed-size records that each entity has, and the small ones in its lists.

use std::ops::Deref;

use super::arena::Span;
use super::attributes::Cached;
use super::{Cooldown, Held, InstanceKey, InstanceRef, Pool, Running};
use crate::base::ids::{AbilityIx, AttributeIx, CooldownIx, DiminishingIx};
use crate::base::number;
use crate::base::time::{Nanos, Pace};
use crate::rules::Mark;

/// What a hit needs of an entity. It is small, so that those of many entities stay in the cache.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hot {
    /// [`NO_INDEX`] without one.
    pub(super) kit: u16,
    pub(super) flags: u16,
    /// Sorted by vital.
    pub(super) pools: Span<Pool>,
}

impl Default for Hot {
    fn default() -> Self {
        Self { kit: NO_INDEX, flags: 0, pools: Span::default() }
    }
}

pub(super) const NO_INDEX: u16 = u16::MAX;

/// Facts about an entity that spare a look into its lists.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    Dead = 1,
    /// It has a [`Note::Pace`].
    Paced = 2,
    /// It has, or has had, a custom hold with modifiers.
    CustomModifiers = 4,
    /// It holds a tag under `Immune`.
    Immune = 8,
    /// A column may have a newer value than its own records.
    Leased = 16,
    /// Its own list of attribute values is not empty.
    ListsValues = 32,
    /// In a client's world: it is someone else's, so predictions read it and leave it alone.
    Remote = 64,
    /// A cut-off has left an effect stopped or a pool at rest.
    Unsettled = 128,
}

/// Keeps each [`Cold`] in one cache line.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Line(pub Cold);

impl Deref for Line {
    type Target = Cold;

    #[inline]
    fn deref(&self) -> &Cold {
        &self.0
    }
}

/// The rest of an entity, which only changes to its effects, tags and holds need.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cold {
    /// Sorted by effect, then by age.
    pub(super) instances: Span<InstanceRef>,
    /// Sorted.
    pub(super) marks: Span<Counted>,
    /// The attribute values that are in no column. Sorted.
    pub(super) cached: Span<Cached>,
    /// Oldest first.
    pub(super) holds: Span<Held>,
    /// Sorted by key.
    pub(super) notes: Span<Note>,
    /// Instances elsewhere that are tied to this entity as their source. Some may have ended.
    pub(super) followers: Span<InstanceKey>,
    /// The serial of its spawning, which orders its vitals among those due at one instant.
    pub(super) birth: u64,
    /// Scratch: its place among the entities that the running transaction has touched, if it is one.
    pub(super) touch: u32,
    /// One more than its row in the swarm; 0 unless it has opted in.
    pub(super) swarm_row: u32,
}

/// A mark with its count, which is never 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counted {
    pub mark: Mark,
    pub count: u32,
}

/// Something that few entities have, or few at a time. One list holds all kinds, so the others pay for none.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Note {
    Pace(Pace),
    Base(AttributeIx, BaseChange),
    Cooldown(Cooldown),
    Running(Running),
    /// How many effects have landed in a row, and the own time at which that resets if none is left.
    Diminished {
        table: DiminishingIx,
        count: u32,
        resets: Nanos,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NoteKey {
    Pace,
    Base(AttributeIx),
    Cooldown(CooldownIx),
    Running(AbilityIx),
    Diminished(DiminishingIx),
}

impl Note {
    #[inline]
    pub(crate) fn key(&self) -> NoteKey {
        match *self {
            Self::Pace(_) => NoteKey::Pace,
            Self::Base(attribute, _) => NoteKey::Base(attribute),
            Self::Cooldown(cooldown) => NoteKey::Cooldown(cooldown.key),
            Self::Running(running) => NoteKey::Running(running.ability),
            Self::Diminished { table, .. } => NoteKey::Diminished(table),
        }
    }
}

/// A permanent change. It is kept as the difference from the rules' base, so that it survives a new kit or new rules.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BaseChange {
    pub difference: f64,
    /// Added last. It is 0 unless the rules' base is so large that `difference` alone would round the result away.
    pub remainder: f64,
}

impl BaseChange {
    pub(crate) fn by(difference: f64) -> Self {
        Self { difference, remainder: 0.0 }
    }

    pub(crate) fn between(rules_base: f64, wanted: f64) -> Self {
        let plain = Self::by(number::tidy(wanted - rules_base));
        if number::equal(plain.applied_to(rules_base), wanted) {
            plain
        } else {
            Self { difference: -rules_base, remainder: wanted }
        }
    }

    #[inline]
    pub(crate) fn applied_to(self, rules_base: f64) -> f64 {
        rules_base + self.difference + self.remainder
    }

    pub(crate) fn is_none(self) -> bool {
        self == Self::default()
    }
}
