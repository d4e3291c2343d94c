//! Following a transaction's consequences until nothing moves, and reporting the net change.

use super::{Engine, OnFault};
use crate::api::{Detail, Limit};
use crate::base::error::Error;
use crate::base::limits;
use crate::rules::Subject;
use crate::state::{Deferred, DirtyIx, Flags, Held, InstanceRef, Slot};

impl Engine<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn mark_dirty(&mut self, slot: Slot) -> DirtyIx {
        self.take_leases_back(slot);
        self.transaction.dirty_entities.mark_dirty(self.state, slot)
    }

    #[inline]
    pub(crate) fn defer(&mut self, slot: Slot, change: Deferred) {
        let dirty_index = self.mark_dirty(slot);
        self.transaction.dirty_entities.defer(dirty_index, change);
    }

    /// Settles every dirty entity, and then fits their pools to the resulting maxima and rates. Fitting may move a pool
    /// into another band, which the next call settles.
    #[inline(never)]
    pub(super) fn settle(&mut self, on_fault: OnFault) -> Result<(), Error> {
        while let Some(dirty_index) = self.transaction.dirty_entities.next_unsettled() {
            while self.settle_step(dirty_index, on_fault)? {
                self.count_step(dirty_index);
            }
            self.transaction.dirty_entities.settled(dirty_index);
        }
        for dirty_index in self.transaction.dirty_entities.indices() {
            if !self.transaction.dirty_entities[dirty_index].stale_vitals.is_empty() {
                self.refit_pools(dirty_index, on_fault)?;
            }
        }
        Ok(())
    }

    /// Finishes settling and reports the net change. The journal is closed, so nothing here can fail.
    #[inline(never)]
    pub(super) fn conclude(&mut self) {
        while !self.transaction.dirty_entities.are_settled() || !self.transaction.emptied.is_empty() {
            // Band tags settle before emptied health is resolved, since they may bring a `lethal` trigger into force.
            if self.transaction.dirty_entities.are_settled() {
                self.resolve_depleted_health();
            }
            let settled = self.settle(OnFault::Report);
            debug_assert!(settled.is_ok(), "faults are reported, not returned");
        }
        for index in self.transaction.dirty_entities.indices() {
            self.note_cut_off(index);
            let dirty = &self.transaction.dirty_entities[index];
            let slot = dirty.slot;
            let is_spawning = dirty.is_spawning;
            let has_counters = !dirty.counters.is_empty();
            let has_attributes = !dirty.attributes.is_empty();
            self.command.effort += (dirty.steps / limits::SETTLING_STEPS_PER_EFFORT) as u64;
            self.follow_time_scale(slot);
            if self.reader().may_modify(Subject::Recharge) {
                self.follow_recharge_speeds(slot);
            }
            self.report_effects(index);
            if has_counters {
                self.report_counters(index);
            }
            if is_spawning {
                self.finish_fresh_pools(slot);
            } else if has_attributes {
                self.report_attributes(index);
            }
        }
        #[cfg(feature = "validate")]
        for dirty_index in self.transaction.dirty_entities.indices() {
            self.validate(self.transaction.dirty_entities[dirty_index].slot);
        }
        self.transaction.dirty_entities.clear();
    }

    /// Does the most urgent thing that is left, and says whether to look again.
    ///
    /// Whatever adds comes before whatever ends, and values come last. So a tag that one cause hands to another
    /// ends nothing on the way, and an attribute is computed once.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn settle_step(&mut self, index: DirtyIx, on_fault: OnFault) -> Result<bool, Error> {
        let mut dirty = &mut self.transaction.dirty_entities[index];
        if !dirty.deferred.is_empty() {
            self.commit_deferred(index, on_fault)?;
            dirty = &mut self.transaction.dirty_entities[index];
        }
        if let Some(effect) = dirty.effects_to_review.pop_front() {
            self.review_effect(index, effect);
            return Ok(true);
        }
        if !dirty.cross_affects_to_review.is_empty() {
            self.review_cross_affects(index);
            return Ok(true);
        }
        if std::mem::take(&mut dirty.has_new_counters) {
            if dirty.has_watched_counters || self.state.flag(dirty.slot, Flags::RUNNING) {
                self.notice_counters(index);
            }
            return Ok(true);
        }
        while let Some((_, attribute)) = dirty.stale_attributes.pop() {
            self.recompute(index, attribute, on_fault)?;
            dirty = &mut self.transaction.dirty_entities[index];
        }
        if std::mem::take(&mut dirty.has_stale_live) {
            self.follow_live(index);
            return Ok(true);
        }
        if std::mem::take(&mut dirty.must_invalidate_sourced) {
            let slot = dirty.slot;
            self.invalidate_sourced(slot);
        }
        Ok(false)
    }

    /// Recomputes stale attributes for formulas that are evaluated in the middle of settling. An attribute that fails
    /// stays stale, since the rest of the settling may give it a value.
    pub(crate) fn freshen_attributes(&mut self, dirty_index: DirtyIx) {
        let mut failed = Vec::new();
        while let Some((_, attribute)) = self.transaction.dirty_entities[dirty_index].stale_attributes.pop() {
            failed.extend(self.recompute(dirty_index, attribute, OnFault::Refuse).err().map(|_| attribute));
        }
        for attribute in failed {
            self.transaction.dirty_entities[dirty_index].stale_attribute(self.rules, attribute);
        }
    }

    #[inline(never)]
    pub(crate) fn commit_deferred(&mut self, dirty_index: DirtyIx, on_fault: OnFault) -> Result<(), Error> {
        let mut position = 0;
        while let Some(&change) = self.transaction.dirty_entities[dirty_index].deferred.get(position) {
            position += 1;
            match change {
                Deferred::Counter { counter, add, by } => self.change_counter(dirty_index, counter, add, by),
                Deferred::Kit(kit) => self.change_kit(dirty_index, kit),
                Deferred::Base { attribute, change, amount, location } => {
                    let changed = self.change_base(dirty_index, attribute, change, amount, location);
                    self.tolerate(self.transaction.dirty_entities[dirty_index].slot, changed, on_fault)?;
                }
            }
        }
        self.transaction.dirty_entities[dirty_index].deferred.clear();
        Ok(())
    }

    /// Gives `None` for a fault that was reported instead of returned.
    #[inline]
    pub(crate) fn tolerate<T>(
        &mut self,
        slot: Slot,
        result: Result<T, Error>,
        on_fault: OnFault,
    ) -> Result<Option<T>, Error> {
        match result {
            Err(error) if on_fault == OnFault::Report => {
                self.report_fault(slot, &error);
                Ok(None)
            }
            result => result.map(Some),
        }
    }

    #[inline]
    pub(super) fn count_step(&mut self, dirty_index: DirtyIx) {
        let dirty = &mut self.transaction.dirty_entities[dirty_index];
        dirty.steps += 1;
        if dirty.steps > limits::SETTLING_STEPS {
            self.cut_off_if_endless(dirty_index);
        }
    }

    #[cold]
    fn cut_off_if_endless(&mut self, dirty_index: DirtyIx) {
        let dirty = &mut self.transaction.dirty_entities[dirty_index];
        let slot = dirty.slot;
        // A large change needs more steps, and is no sign of a loop.
        let size = self.state.list::<InstanceRef>(slot).len()
            + self.state.list::<Held>(slot).len()
            + dirty.effects.len()
            + dirty.counters.len();
        let allowed = limits::SETTLING_STEPS + limits::SETTLING_STEPS_EACH * size;
        dirty.has_frozen_maxima |= dirty.steps > 2 * allowed;
        if !dirty.is_cut_off && dirty.steps > allowed {
            dirty.is_cut_off = true;
            self.record(slot, Detail::LimitReached { limit: Limit::Settling });
        }
    }
}
