//! Following a transaction's consequences until nothing moves, and reporting the net change.

use super::{Engine, OnFault};
use crate::api::{Detail, Limit};
use crate::base::error::Error;
use crate::base::limits;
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
        for touch in self.transaction.touches.indices() {
            self.command.effort +=
                (self.transaction.touches[touch].steps / limits::SETTLING_STEPS_PER_EFFORT) as u64;
            self.note_cut_off(touch);
            self.follow_time_scale(self.transaction.touches[touch].slot);
            self.report_effects(touch);
            self.report_marks(touch);
            self.report_attributes(touch);
            if self.transaction.touches[touch].is_spawning {
                self.finish_fresh_pools(self.transaction.touches[touch].slot);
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
    #[inline]
    fn settle_step(&mut self, touch: TouchIx, on_fault: OnFault) -> Result<bool, Error> {
        if !self.transaction.touches[touch].deferred.is_empty() {
            self.commit_deferred(touch, on_fault)?;
        }
        if let Some(effect) = self.transaction.touches[touch].effects_to_review.pop_front() {
            self.review_effect(touch, effect);
            return Ok(true);
        }
        if !self.transaction.touches[touch].cross_affects_to_review.is_empty() {
            self.review_cross_affects(touch);
            return Ok(true);
        }
        if std::mem::take(&mut self.transaction.touches[touch].has_new_marks) {
            self.notice_marks(touch);
            return Ok(true);
        }
        while let Some((_, attribute)) = self.transaction.touches[touch].stale_attributes.pop() {
            self.recompute(touch, attribute, on_fault)?;
        }
        if std::mem::take(&mut self.transaction.touches[touch].has_stale_live) {
            self.follow_live(touch);
            return Ok(true);
        }
        if std::mem::take(&mut self.transaction.touches[touch].must_tell_followers) {
            self.tell_followers(self.transaction.touches[touch].slot);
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
