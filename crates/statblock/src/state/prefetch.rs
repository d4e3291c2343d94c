//! Fetching ahead. A change needs several records that lie far apart, and meets them hundreds of instructions
//! apart, so each miss of the cache would be waited for by itself. Asking for them early overlaps the waits.

use super::journal::Journaled;
use super::lists::PerEntity;
use super::{Instance, InstanceRef, Pool, Slot, State};
use crate::base::ids::{AttributeIx, EffectIx};
use crate::rules::RuleSet;

/// Starts loading an address into the cache, without waiting for it.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
#[allow(unsafe_code, unused_variables, reason = "a prefetch has no safe form, and some targets have none")]
fn prefetch_address(address: *const u8) {
    // SAFETY: a prefetch is only a hint, whatever the address, and every x86-64 has the instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    // SAFETY: likewise.
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, preserves_flags, readonly));
    }
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn prefetch<T>(record: Option<&T>) {
    if let Some(record) = record {
        prefetch_address(std::ptr::from_ref(record).cast());
    }
}

/// The first and the last byte.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn prefetch_ends<T>(records: &[T]) {
    if !records.is_empty() {
        let bytes = records.as_ptr_range();
        prefetch_address(bytes.start.cast());
        prefetch_address(bytes.end.cast::<u8>().wrapping_sub(1));
    }
}

/// Every cache line of a short list. The processor fetches the rest of a long list by itself.
#[inline]
pub(crate) fn prefetch_all<T>(records: &[T]) {
    const LINE_BYTES: usize = 64;
    const MOST_BYTES: usize = 16 * LINE_BYTES;
    for offset in (0..size_of_val(records).min(MOST_BYTES)).step_by(LINE_BYTES) {
        prefetch_address(records.as_ptr().cast::<u8>().wrapping_add(offset));
    }
}

#[inline]
pub(crate) fn prefetch_whole<T>(record: &T) {
    prefetch_all(std::slice::from_ref(record));
}

/// What saving or loading reads of each effect. Large rules do not stay in the cache.
pub(crate) fn prefetch_effects(rules: &RuleSet, effects: impl Iterator<Item = EffectIx> + Clone) {
    // WebAssembly has no prefetch, and its download should not carry the loops.
    if cfg!(target_family = "wasm") {
        return;
    }
    let effects = effects.map(|effect| &rules.effects[effect]);
    for effect in effects.clone() {
        prefetch_whole(&effect.layout);
        prefetch_whole(&effect.duration);
        prefetch_whole(&effect.modifiers);
        prefetch_whole(&effect.params);
        prefetch_whole(&effect.captures);
        prefetch_whole(&effect.clock);
        prefetch_whole(&effect.dependents.attributes);
    }
    for effect in effects {
        prefetch_all(&effect.layout.cells);
        prefetch_all(&effect.layout.counters);
        prefetch_all(&effect.layout.modifiers);
        prefetch_all(&effect.modifiers);
        prefetch_all(&effect.params.0);
        prefetch_all(&effect.captures);
    }
}

/// Up to about this many entities stay in the cache, and asking for them would only cost time.
const CACHED_ENTITIES: usize = 4_096;

/// Each round finds its records through those of the round before. A slot need not be in use.
impl State {
    #[inline]
    pub(crate) fn needs_prefetch(&self) -> bool {
        self.hot.len() > CACHED_ENTITIES
    }

    /// Round 1.
    #[inline]
    pub(crate) fn prefetch_hot(&self, slot: Slot) {
        prefetch(self.hot.get(slot.get()));
    }

    /// Round 1.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn prefetch_entity(&self, slot: Slot) {
        self.prefetch_hot(slot);
        prefetch(self.cold.get(slot.get()));
    }

    /// Round 1.
    #[inline]
    pub(crate) fn prefetch_attribute(&self, slot: Slot, attribute: AttributeIx) {
        prefetch(self.values.cell(slot, attribute));
    }

    /// Round 1.
    #[inline]
    pub(crate) fn prefetch_attributes(&self, slot: Slot) {
        for &attribute in self.values.dense() {
            self.prefetch_attribute(slot, attribute);
        }
    }

    /// Round 1. Both ends, as an instance may lie across two cache lines.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn prefetch_instance(&self, at: u32) {
        if let Some(instance) = Instance::arena(&self.arenas).peek(at as usize) {
            prefetch_ends(std::slice::from_ref(instance));
        }
    }

    /// Round 1: where the entity's first pool lies if all entities have as many.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn prefetch_likely_pool(&self, slot: Slot) {
        let stride = self.hot.first().map_or(0, |first| first.pools.capacity());
        if let Some(pool) = Pool::arena(&self.arenas).peek(slot.get().wrapping_mul(stride)) {
            prefetch_ends(std::slice::from_ref(pool));
        }
    }

    /// Round 2.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn prefetch_list<T: PerEntity>(&self, slot: Slot) {
        if slot.get() < self.hot.len() {
            prefetch_ends(self.list::<T>(slot));
        }
    }

    /// Round 2.
    #[inline]
    pub(crate) fn prefetch_cells(&self, instance: &Instance) {
        prefetch(u64::arena(&self.arenas).peek(instance.cells as usize));
    }

    /// All rounds at once, for the definitions of an entity's effects.
    pub(crate) fn prefetch_effects_on(&self, rules: &RuleSet, slot: Slot) {
        prefetch_effects(rules, self.list::<InstanceRef>(slot).iter().map(|reference| reference.effect));
    }

    /// Round 3, for as many instances as most entities have.
    #[inline]
    pub(crate) fn prefetch_instances(&self, slot: Slot) {
        if slot.get() < self.hot.len() {
            for reference in self.list::<InstanceRef>(slot).iter().take(8) {
                self.prefetch_instance(reference.at);
            }
        }
    }
}
