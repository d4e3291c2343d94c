//! The two fixed-size records that each entity has, and the small ones in its lists.

use bitflags::bitflags;

use super::arena::Span;
use super::attributes::Cached;
use super::{Cooldown, Held, InstanceKey, InstanceRef, Pool, Running, Watcher};
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityIx, AttributeIx, DiminishingIx};
use crate::base::number;
use crate::base::time::{Nanos, TimeScale};
use crate::rules::{CounterKey, Listens};

/// What a hit needs of an entity. It is small, so that those of many entities stay in the cache.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Hot {
    /// [`EntityRef::NONE`] while the slot is unused.
    pub(super) id: EntityRef,
    /// Sorted by vital.
    pub(super) pools: Span<Pool>,
    /// [`NO_INDEX`] without a kit.
    pub(super) kit: u16,
    pub(super) flags: Flags,
    /// Derived: what its instances listen for, whether or not they count.
    pub(super) listens: Listens,
    /// Scratch: the entity's position in `DirtyEntities`, valid only while the entity is dirty.
    pub(super) dirty: u32,
    /// One more than its row in the swarm; 0 unless it has opted in.
    pub(super) swarm_row: u32,
}

impl Default for Hot {
    fn default() -> Self {
        Self {
            id: EntityRef::NONE,
            pools: Span::default(),
            kit: NO_INDEX,
            flags: Flags::empty(),
            listens: Listens::empty(),
            dirty: 0,
            swarm_row: 0,
        }
    }
}

pub(super) const NO_INDEX: u16 = u16::MAX;

bitflags! {
    /// Facts about an entity. All but `DEAD` and `REMOTE` are derived, and spare a look into its lists.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flags: u16 {
        const DEAD = 1;
        /// In a client's world: the entity is someone else's, so predictions read it and leave it alone.
        const REMOTE = 1 << 1;
        /// It has a [`SparseRecord::TimeScale`].
        const TIME_SCALED = 1 << 2;
        /// It has a [`SparseRecord::Base`].
        const CHANGED_BASE = 1 << 3;
        /// It has a [`SparseRecord::Running`].
        const RUNNING = 1 << 4;
        /// It has, or has had, a custom hold with modifiers.
        const CUSTOM_MODIFIERS = 1 << 5;
        /// It holds a tag under `Immune`.
        const IMMUNE = 1 << 6;
        /// An effect blocks some of its abilities.
        const BLOCKED = 1 << 7;
        /// A bulk column may have a newer value than its own records.
        const LEASED = 1 << 8;
        /// Its own list of attribute values is not empty.
        const LISTS_VALUES = 1 << 9;
        /// A cut-off has left an effect stopped or a pool at rest.
        const UNSETTLED = 1 << 10;
        /// It has a [`SparseRecord::Watcher`].
        const WATCHED = 1 << 11;
    }
}

/// The rest of an entity, which only changes to its effects, tags and holds need.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Cold {
    /// Sorted by effect, then by age.
    pub(super) instances: Span<InstanceRef>,
    /// Sorted.
    pub(super) counters: Span<Counter>,
    /// The attribute values that are in no column. Sorted.
    pub(super) cached: Span<Cached>,
    /// Oldest first.
    pub(super) holds: Span<Held>,
    /// Sorted by key.
    pub(super) sparse_records: Span<SparseRecord>,
    /// Sorted by key.
    pub(super) cooldowns: Span<Cooldown>,
    /// Instances elsewhere that are tied to this entity as their source. Some may have ended.
    pub(super) sourced_instances: Span<InstanceKey>,
    /// The serial of its spawning, which orders its vitals among those due at one instant.
    pub(super) birth: u64,
}

/// A counter's key with its count, which is never 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Counter {
    pub counter: CounterKey,
    pub count: u32,
}

/// Something that few entities have, or few at a time. One list holds all kinds, so the others pay for none.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SparseRecord {
    TimeScale(TimeScale),
    Base(AttributeIx, BaseChange),

    Running(Running),
    /// How many effects have landed in a row, and the entity's own time at which the count resets if no instance is
    /// left.
    Diminished {
        table: DiminishingIx,
        count: u32,
        resets: Nanos,
    },
    /// Derived.
    Watcher(Watcher),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SparseKey {
    TimeScale,
    Base(AttributeIx),

    Running(AbilityIx),
    Diminished(DiminishingIx),
    Watcher(u64),
}

impl SparseKey {
    /// The flag that says whether an entity has any sparse record of this kind.
    #[inline]
    pub(super) fn flag(self) -> Flags {
        match self {
            Self::TimeScale => Flags::TIME_SCALED,
            Self::Base(_) => Flags::CHANGED_BASE,
            Self::Running(_) => Flags::RUNNING,
            Self::Diminished(_) => Flags::empty(),
            Self::Watcher(_) => Flags::WATCHED,
        }
    }
}

impl SparseRecord {
    #[inline]
    pub(crate) fn key(&self) -> SparseKey {
        match *self {
            Self::TimeScale(_) => SparseKey::TimeScale,
            Self::Base(attribute, _) => SparseKey::Base(attribute),

            Self::Running(running) => SparseKey::Running(running.ability),
            Self::Diminished { table, .. } => SparseKey::Diminished(table),
            Self::Watcher(watcher) => SparseKey::Watcher(watcher.serial),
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
