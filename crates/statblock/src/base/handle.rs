//! Handles to the things in a world.
//!
//! Beside its 64 bits, a handle carries the `WorldId` of the world that issued it, so that using the handle in
//! another world is an error. The `WorldId` is no part of the state: comparisons, hashes, saves and `to_bits` leave
//! it out.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::num::NonZeroU32;

/// Tells one world and its clones from all others. It is never 0, so that an optional handle is no larger than a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct WorldId(NonZeroU32);

impl WorldId {
    /// The id on a handle that was unpacked from bits. Every world accepts such a handle.
    pub(crate) const NONE: Self = Self(NonZeroU32::MIN);

    pub(crate) fn unique() -> Self {
        Self(NonZeroU32::MIN.saturating_add((RandomState::new().hash_one(0) as u32).max(1)))
    }
}

/// An entity as the state stores it. Generations of living entities are odd.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EntityRef {
    pub index: u32,
    pub generation: u32,
}

impl EntityRef {
    pub(crate) const NONE: Self = Self { index: u32::MAX, generation: 0 };

    #[inline]
    pub(crate) fn is_none(self) -> bool {
        self.generation == 0
    }

    pub(crate) fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident { $stamp:ident })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name {
            /// The entity's place in the world; for a bulk effect, the high bits of its serial.
            pub(crate) index: u32,
            pub(crate) $stamp: u32,
            pub(crate) world: WorldId,
        }

        impl $name {
            /// Packs the handle into a number that is the same on every machine that ran the same commands,
            /// and stays valid across a save. It is never 0.
            pub const fn to_bits(self) -> u64 {
                (self.$stamp as u64) << 32 | self.index.wrapping_add(1) as u64
            }

            /// The handle that [`Self::to_bits`] packed. Other numbers give one that is stale.
            /// The bits do not say which world they came from, so no world refuses the result as foreign.
            pub const fn from_bits(bits: u64) -> Self {
                Self { index: (bits as u32).wrapping_sub(1), $stamp: (bits >> 32) as u32, world: WorldId::NONE }
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.to_bits() == other.to_bits()
            }
        }

        impl Eq for $name {}

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Ord for $name {
            fn cmp(&self, other: &Self) -> Ordering {
                (self.index, self.$stamp).cmp(&(other.index, other.$stamp))
            }
        }

        impl Hash for $name {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.to_bits().hash(state);
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({}v{})", stringify!($name), self.index, self.$stamp)
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_u64(self.to_bits())
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                u64::deserialize(deserializer).map(Self::from_bits)
            }
        }
    )*};
}

handles! {
    /// One body with a stat block. It is stale once the entity has despawned.
    Entity { generation }
    /// One lasting application of an effect. It is stale once that has ended.
    InstanceId { serial }
    /// A kit, item, area, surface or other hold on an entity. It is stale once that has been released.
    HoldId { serial }
    /// A periodic bulk effect that is running. It is stale once that has had its last pulse or been stopped.
    BulkId { low_serial }
}

impl Entity {
    #[inline]
    pub(crate) fn new(entity: EntityRef, world: WorldId) -> Self {
        Self { index: entity.index, generation: entity.generation, world }
    }

    #[inline]
    pub(crate) fn reference(self) -> EntityRef {
        EntityRef { index: self.index, generation: self.generation }
    }
}

impl BulkId {
    pub(crate) fn new(serial: u64, world: WorldId) -> Self {
        Self { index: (serial >> 32) as u32, low_serial: serial as u32, world }
    }

    pub(crate) fn serial(self) -> u64 {
        u64::from(self.index) << 32 | u64::from(self.low_serial)
    }
}
