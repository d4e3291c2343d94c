//! The two fixed-size records that each entity has, and the small ones in its lists.

use std::ops::Deref;

use super::arena::Span;
use crate::ability::{Cooldown, Running};
use crate::effect::{InstanceKey, InstanceRef};
use crate::hold::Held;
use crate::ids::{AbilityIx, AttributeIx, CooldownIx, DiminishingIx};
use crate::rules::Mark;
use crate::time::{Nanos, Pace};
use crate::vital::Pool;

/// All that reading an attribute or finding a pool needs, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Hot(pub HotFields);

impl Deref for Hot {
    type Target = HotFields;

    #[inline]
    fn deref(&self) -> &HotFields {
        &self.0
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HotFields {
    /// Odd while the entity lives.
    pub(super) generation: u32,
    /// [`NO_INDEX`] without one.
    pub(super) kit: u16,
    pub(super) flags: u16,
    /// The first few attributes whose value differs from the kit's, as four `u16`s. A free one is [`NO_INDEX`].
    pub(super) keys: u64,
    pub(super) values: [f64; 4],
    /// Any further such attributes, sorted.
    pub(super) cached: Span<Cached>,
    /// Sorted by vital.
    pub(super) pools: Span<Pool>,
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
}

impl HotFields {
    pub(super) fn new(generation: u32) -> Self {
        let (cached, pools) = (Span::default(), Span::default());
        Self { generation, kit: NO_INDEX, flags: 0, keys: u64::MAX, values: [0.0; 4], cached, pools }
    }

    /// Which of the four keys is `key`. It compares all at once, since a branch on each would be mispredicted.
    #[inline]
    pub(super) fn lane(&self, key: u16) -> Option<usize> {
        const ONES: u64 = 0x0001_0001_0001_0001;
        let differences = self.keys ^ (u64::from(key) * ONES);
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 15);
        (zeros != 0).then(|| (zeros.trailing_zeros() as usize / 16) & 3)
    }

    #[inline]
    pub(super) fn key(&self, lane: usize) -> u16 {
        (self.keys >> (lane * 16)) as u16
    }

    #[inline]
    pub(super) fn set_lane(&mut self, lane: usize, key: u16, value: f64) {
        self.keys = self.keys & !(0xffff << (lane * 16)) | u64::from(key) << (lane * 16);
        self.values[lane] = value;
    }
}

/// The rest of an entity, which only changes to its effects, tags and holds need.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cold {
    /// Sorted by effect, then by age.
    pub(super) instances: Span<InstanceRef>,
    /// Sorted.
    pub(super) marks: Span<Counted>,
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

/// An attribute's value, where it differs from the kit's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cached {
    pub attribute: AttributeIx,
    pub value: f64,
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
    /// A permanent change, as the difference from the rules' base.
    Base(AttributeIx, f64),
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
