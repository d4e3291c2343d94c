//! Following a transaction's consequences until nothing moves, and reporting the net change.

use super::{Engine, OnFault};
use crate::api::{Detail, Limit};
use crate::base::error::Error;
use crate::base::limits;
use crate::state::Flags;
use crate::state::{Deferred, Held, InstanceRef, Slot, TouchIx};

impl Engine<'_> {
    #[inline(always)]
    pub(crate) fn touch(&mut self, slot: Slot) -> TouchIx {
        self.take_leases_back(slot);
        self.transaction.touches.touch(self.state, slot)
    }

    #[inline]
    pub(crate) fn defer(&mut self, slot: Slot, change: Deferred) {
        let touch = self.touch(slot);
        self.transaction.touches[touch].deferred.push(change);
    }

    /// Settles every touched entity, and then fits their pools to the maxima and rates that result.
    /// That may move a band, which the next call settles.
    #[inline(never)]
    pub(super) fn settle(&mut self, on_fault: OnFault) -> Result<(), Error> {
        while let Some(touch) = self.transaction.touches.next_unsettled() {
            while self.settle_step(touch, on_fault)? {
                self.count_step(touch);
            }
            self.transaction.touches.settled(touch);
        }
        for touch in self.transaction.touches.indices() {
            if !self.transaction.touches[touch].stale_vitals.is_empty() {
                self.refit_pools(touch, on_fault)?;
            }
        }
        Ok(())
    }

    /// Everything after the point of no return.
    #[inline(never)]
    pub(super) fn conclude(&mut self) {
        while !self.transaction.touches.are_settled() || !self.transaction.emptied.is_empty() {
            // The tags of its bands settle first, since they may bring a `lethal` trigger into force.
            if self.transaction.touches.are_settled() {
                self.face_emptied();
            }
            let settled = self.settle(OnFault::Report);
            debug_assert!(settled.is_ok(), "faults are reported, not returned");
        }
        for index in self.transaction.touches.indices() {
            self.note_cut_off(index);
            let touch = &self.transaction.touches[index];
            let slot = touch.slot;
            let is_spawning = touch.is_spawning;
            let has_marks = !touch.marks.is_empty();
            let has_attributes = !touch.attributes.is_empty();
            self.command.effort += (touch.steps / limits::SETTLING_STEPS_PER_EFFORT) as u64;
            self.follow_time_scale(slot);
            self.report_effects(index);
            if has_marks {
                self.report_marks(index);
            }
            if is_spawning {
                self.finish_fresh_pools(slot);
            } else if has_attributes {
                self.report_attributes(index);
            }
        }
        #[cfg(feature = "validate")]
        for touch in self.transaction.touches.indices() {
            self.reader().validate(self.transaction.touches[touch].slot);
        }
        self.transaction.touches.clear();
    }

    /// Does the most urgent thing that is left, and says whether to look again.
    ///
    /// Whatever adds comes before whatever ends, and values come last. So a tag that one cause hands to another
    /// ends nothing on the way, and an attribute is computed once.
    #[inline(always)]
    fn settle_step(&mut self, index: TouchIx, on_fault: OnFault) -> Result<bool, Error> {
        let mut touch = &mut self.transaction.touches[index];
        if !touch.deferred.is_empty() {
            self.commit_deferred(index, on_fault)?;
            touch = &mut self.transaction.touches[index];
        }
        if let Some(effect) = touch.effects_to_review.pop_front() {
            self.review_effect(index, effect);
            return Ok(true);
        }
        if !touch.cross_affects_to_review.is_empty() {
            self.review_cross_affects(index);
            return Ok(true);
        }
        if std::mem::take(&mut touch.has_new_marks) {
            if touch.has_watched_marks || self.state.flag(touch.slot, Flags::RUNNING) {
                self.notice_marks(index);
            }
            return Ok(true);
        }
        while let Some((_, attribute)) = touch.stale_attributes.pop() {
            self.recompute(index, attribute, on_fault)?;
            touch = &mut self.transaction.touches[index];
        }
        if std::mem::take(&mut touch.has_stale_live) {
            self.follow_live(index);
            return Ok(true);
        }
        if std::mem::take(&mut touch.must_tell_followers) {
            let slot = touch.slot;
            self.tell_followers(slot);
        }
        Ok(false)
    }

    /// For formulas that are evaluated in the middle of settling. An attribute that has no value just now stays
    /// stale, since what is left to settle may give it one.
    pub(crate) fn freshen_attributes(&mut self, touch: TouchIx) {
        let mut failed = Vec::new();
        while let Some((_, attribute)) = self.transaction.touches[touch].stale_attributes.pop() {
            failed.extend(self.recompute(touch, attribute, OnFault::Refuse).err().map(|_| attribute));
        }
        for attribute in failed {
            self.transaction.touches[touch].stale_attribute(self.book, attribute);
        }
    }

    #[inline(never)]
    pub(crate) fn commit_deferred(&mut self, touch: TouchIx, on_fault: OnFault) -> Result<(), Error> {
        let mut position = 0;
        while let Some(&change) = self.transaction.touches[touch].deferred.get(position) {
            position += 1;
            match change {
                Deferred::Mark { mark, add, by } => self.change_mark(touch, mark, add, by),
                Deferred::Kit(kit) => self.change_kit(touch, kit),
                Deferred::Base { attribute, change, amount, spot } => {
                    let changed = self.change_base(touch, attribute, change, amount, spot);
                    self.tolerate(self.transaction.touches[touch].slot, changed, on_fault)?;
                }
            }
        }
        self.transaction.touches[touch].deferred.clear();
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
    fn count_step(&mut self, touch: TouchIx) {
        self.transaction.touches[touch].steps += 1;
        if self.transaction.touches[touch].steps > limits::SETTLING_STEPS {
            self.cut_off_if_endless(touch);
        }
    }

    #[cold]
    fn cut_off_if_endless(&mut self, touch: TouchIx) {
        let touch = &mut self.transaction.touches[touch];
        let slot = touch.slot;
        // A large change needs more steps, and is no sign of a loop.
        let size = self.state.list::<InstanceRef>(slot).len()
            + self.state.list::<Held>(slot).len()
            + touch.effects.len()
            + touch.marks.len();
        let allowed = limits::SETTLING_STEPS + limits::SETTLING_STEPS_EACH * size;
        touch.has_frozen_maxima |= touch.steps > 2 * allowed;
        if !touch.is_cut_off && touch.steps > allowed {
            touch.is_cut_off = true;
            self.record(slot, Detail::LimitReached { limit: Limit::Settling });
        }
    }
}
