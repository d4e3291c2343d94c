//! Pools that are not plain: they move toward a level, have bands with moving ends, or are followed in steps.

use crate::base::error::Error;
use crate::base::ids::VitalIx;
use crate::base::time::Nanos;
use crate::engine::{Engine, OnFault};
use crate::state::{DirtyIx, Owner, Pool, Slot};

impl Engine<'_> {
    /// What to give [`Self::notice_steps`] once the pool has changed. `None` for a plain pool.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn steps_reached(&self, at: u32, now: Nanos) -> Option<u32> {
        let pool = self.state.item::<Pool>(at);
        let vital = &self.rules.vitals[pool.vital];
        (!vital.is_plain).then(|| pool.sum_of_steps(vital, now))
    }

    /// Makes whatever follows the pool's fraction stale, if the pool is at another step than `before`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn notice_steps(&mut self, slot: Slot, at: u32, before: Option<u32>, now: Nanos) {
        if before.is_some() && before != self.steps_reached(at, now) {
            self.step_changed(slot, self.state.item::<Pool>(at).vital);
        }
    }

    #[cold]
    fn step_changed(&mut self, slot: Slot, vital: VitalIx) {
        let dirty_index = self.mark_dirty(slot);
        self.transaction.dirty_entities[dirty_index]
            .invalidate(self.rules, &self.rules.vitals[vital].step_dependents);
        // A maximum can follow its own pool's steps through formulas alone, and that loop needs a cut-off too.
        self.count_step(dirty_index);
    }

    /// For an entity whose pools are new. An attribute's default assumes that every pool is there, and full.
    #[inline]
    pub(super) fn invalidate_steps(&mut self, dirty_index: DirtyIx) {
        for vital in self.rules.vitals.rows().iter().filter(|vital| !vital.is_plain) {
            self.transaction.dirty_entities[dirty_index].invalidate(self.rules, &vital.step_dependents);
        }
    }

    /// A change may have taken the pool off its rest, onto it, or to its other side.
    #[cold]
    pub(super) fn turn_toward_rest(&mut self, slot: Slot, at: u32) {
        let pool = *self.state.item::<Pool>(at);
        if self.rules.vitals[pool.vital].toward.is_some() {
            let regen =
                if pool.rate == 0.0 { self.reader().wanted_rate(slot, pool.vital) } else { pool.rate };
            self.state.item_mut::<Pool>(at).rate = Pool::rate_toward(pool.rest, pool.anchored(), regen);
        }
    }

    /// The moving bands that the pool should hold, and when that next changes.
    #[cold]
    pub(super) fn settle_moving_bands(&self, slot: Slot, at: u32, now: Nanos) -> (u32, Nanos) {
        let pool = self.state.item::<Pool>(at);
        let (bands, changes) = self.reader().moving_bands(slot, pool, now);
        // A band's tag can move the band's own end through a formula alone. A cut-off has no effect to stop there, so
        // from then on bands can only be lost.
        let dirty = &self.transaction.dirty_entities;
        let is_frozen = dirty.find(self.state, slot).is_some_and(|index| dirty[index].has_frozen_maxima);
        (if is_frozen { bands & pool.bands } else { bands }, changes)
    }

    /// Refuses or reports a `toward` or an end of a band that is not finite.
    #[cold]
    pub(super) fn check_level_formulas(
        &mut self,
        slot: Slot,
        vital: VitalIx,
        on_fault: OnFault,
    ) -> Result<(), Error> {
        let rules = self.rules;
        let owner = Owner::Vital(vital);
        let toward = rules.vitals[vital].toward.iter().map(|toward| (toward, owner.key("toward")));
        let ends = rules.vitals[vital].moving_ends();
        let ends = ends
            .flat_map(|(index, ends)| ends.formulas().map(move |end| (end, owner.key("bands").at(index))));
        for (formula, location) in toward.chain(ends) {
            let checked = location.check(rules, self.reader().own(Some(slot), formula, 0.0));
            self.tolerate(slot, checked, on_fault)?;
        }
        Ok(())
    }

    /// Works out what a save leaves out: each pool's rest, and which of its moving bands hold. No anchor changes, so
    /// the world goes on exactly as the saved one does.
    pub(crate) fn restore_levels(&mut self, slot: Slot) {
        let now = self.state.own_now(slot);
        for at in self.state.pool_places(slot) {
            let pool = *self.state.item::<Pool>(at);
            if self.rules.vitals[pool.vital].is_plain {
                continue;
            }
            let steps = self.steps_reached(at, now);
            let rest = self.reader().rest_level(slot, &pool, pool.max);
            if pool.value == rest || pool.is_short_of(rest, now) {
                self.state.item_mut::<Pool>(at).rest = rest;
            }
            self.reschedule_pool(slot, at, now);
            self.notice_steps(slot, at, steps, now);
        }
    }

    /// Makes the pools of an entity that has just been placed wake at the ends of their moving bands too.
    pub(crate) fn watch_moving_bands(&mut self, slot: Slot) {
        let now = self.state.own_now(slot);
        for at in self.state.pool_places(slot) {
            let pool = *self.state.item::<Pool>(at);
            if self.rules.vitals[pool.vital].moving_bands != 0 {
                let (_, changes) = self.reader().moving_bands(slot, &pool, now);
                self.state.item_mut::<Pool>(at).wake = pool.wake.min(changes);
            }
        }
    }
}
