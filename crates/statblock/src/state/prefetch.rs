//! Fetching ahead. A change needs several records that lie far apart, and meets them hundreds of instructions
//! apart, so each miss of the cache would be waited for by itself. Asking for them early overlaps the waits.

use super::{InstanceRef, Pool, Slot, State};
use crate::base::ids::AttributeIx;

/// Starts loading a place into the cache, without waiting for it.
#[inline(always)]
#[allow(unsafe_code, unused_variables, reason = "a prefetch has no safe form, and some targets have none")]
fn prefetch<T>(place: Option<&T>) {
    let Some(place) = place.map(std::ptr::from_ref) else { return };
    // SAFETY: it is only a hint, and every x86-64 has the instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(place.cast());
    }
    // SAFETY: likewise.
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) place, options(nostack, preserves_flags, readonly));
    }
}

impl State {
    #[inline(always)]
    pub(crate) fn fetch_entity(&self, slot: Slot) {
        prefetch(self.generations.get(slot.get()));
        prefetch(self.hot.get(slot.get()));
    }

    #[inline(always)]
    pub(crate) fn fetch_lists(&self, slot: Slot) {
        prefetch(self.cold.get(slot.get()));
    }

    #[inline(always)]
    pub(crate) fn fetch_attribute(&self, slot: Slot, attribute: AttributeIx) {
        prefetch(self.column_cell(slot, attribute));
    }

    /// Both ends, as it may lie across two cache lines.
    #[inline(always)]
    pub(crate) fn fetch_instance(&self, at: u32) {
        prefetch(Some(&self.instance(at).source));
        prefetch(Some(&self.instance(at).flags));
    }

    /// The rest are found through the records above, so they belong in a second round.
    #[inline(always)]
    pub(crate) fn fetch_first_pool(&self, slot: Slot) {
        fetch_pool(self.list::<Pool>(slot).first());
    }

    #[inline(always)]
    pub(crate) fn fetch_instance_list(&self, slot: Slot) {
        prefetch(self.list::<InstanceRef>(slot).first());
        prefetch(self.list::<InstanceRef>(slot).last());
    }

    /// A third round, for as many as most entities have.
    #[inline(always)]
    pub(crate) fn fetch_instances(&self, slot: Slot) {
        self.list::<InstanceRef>(slot).iter().take(6).for_each(|known| self.fetch_instance(known.at));
    }
}

#[inline(always)]
fn fetch_pool(pool: Option<&Pool>) {
    prefetch(pool.map(|pool| &pool.value));
    prefetch(pool.map(|pool| &pool.flags));
}
