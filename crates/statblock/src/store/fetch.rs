//! Reading ahead. A change needs several records that lie far apart, and meets them hundreds of instructions
//! apart, so each miss of the cache would be waited for by itself. Reading them together overlaps the waits.
//!
//! Each function gives some of the bits that it read; pass them to `black_box` so that the reads are kept.

use super::journal::Journaled;
use super::{Slot, State};
use crate::effect::InstanceRef;
use crate::ids::AttributeIx;
use crate::vital::Pool;

impl State {
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn fetch_entity(&self, slot: Slot) -> u64 {
        let generation = self.generations.get(slot.get()).copied().unwrap_or(0);
        u64::from(generation) ^ self.hot.get(slot.get()).map_or(0, |hot| hot.flags.into())
    }

    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn fetch_lists(&self, slot: Slot) -> u64 {
        self.cold.get(slot.get()).map_or(0, |cold| cold.birth)
    }

    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn fetch_attribute(&self, slot: Slot, attribute: AttributeIx) -> u64 {
        self.column_cell(slot, attribute).map_or(0, f64::to_bits)
    }

    /// Where the entity's pools lie if all entities have as many, which spares waiting for its record to say.
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn fetch_likely_pool(&self, slot: Slot) -> u64 {
        let stride = self.hot.first().map_or(0, |first| first.pools.len().next_power_of_two());
        Pool::arena(&self.arenas)
            .peek(slot.get().wrapping_mul(stride))
            .map_or(0, |pool| pool.value.to_bits() ^ u64::from(pool.flags))
    }

    /// Both ends, as it may lie across two cache lines.
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn fetch_instance(&self, at: u32) -> u64 {
        self.instance(at).source.to_bits() ^ u64::from(self.instance(at).flags)
    }

    /// The rest are found through the records above, so they belong in a second round.
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn fetch_first_pool(&self, slot: Slot) -> u64 {
        self.list::<Pool>(slot).first().map_or(0, |pool| pool.value.to_bits() ^ u64::from(pool.flags))
    }

    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn fetch_instance_list(&self, slot: Slot) -> u64 {
        self.list::<InstanceRef>(slot).first().map_or(0, |first| first.at.into())
    }

    /// A third round, for as many as most entities have.
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn fetch_instances(&self, slot: Slot) -> u64 {
        self.list::<InstanceRef>(slot)
            .iter()
            .take(4)
            .fold(0, |bits, known| bits ^ self.fetch_instance(known.at))
    }
}
