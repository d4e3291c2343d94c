//! Beginning, committing and abandoning a transaction.

use super::Engine;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::random::Generator;
use crate::rules::Listens;
use crate::state::Slot;

/// What becomes of an attribute or a maximum that would not be finite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnFault {
    /// The transaction fails.
    Refuse,
    /// The last value stays and `formula_failed` is raised, because an expiry or a release cannot be refused.
    Report,
}

/// What a failure puts back, besides the journal.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    serial: u64,
    generator: Generator,
    events: usize,
    payloads: usize,
}

impl Engine<'_> {
    /// Runs `stage` and commits what it staged, or on failure leaves the state and the events as they were.
    /// Its follow-ups are left waiting.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn transact<T>(
        &mut self,
        on_fault: OnFault,
        stage: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let checkpoint = self.begin(true);
        match stage(self) {
            Ok(value) => self.finish(&checkpoint, on_fault).map(|()| value),
            Err(error) => Err(self.abandon(&checkpoint, error)),
        }
    }

    /// Commits what has been staged, or else abandons it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn finish(&mut self, checkpoint: &Checkpoint, on_fault: OnFault) -> Result<(), Error> {
        self.commit(on_fault, checkpoint.payloads).map_err(|error| self.abandon(checkpoint, error))
    }

    /// Runs a transaction with no caller to return an error to, so a fault becomes an event. Says whether it committed.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn transact_or_report(
        &mut self,
        slot: Slot,
        on_fault: OnFault,
        stage: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> bool {
        self.transact(on_fault, stage).map_err(|error| self.report_fault(slot, &error)).is_ok()
    }

    /// Runs a transaction that cannot fail, and so needs no journal.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn transact_surely(&mut self, stage: impl FnOnce(&mut Self)) {
        let checkpoint = self.begin(false);
        stage(self);
        let committed = self.commit(OnFault::Report, checkpoint.payloads);
        debug_assert!(committed.is_ok(), "faults are reported, not returned");
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn begin(&mut self, may_fail: bool) -> Checkpoint {
        if may_fail {
            self.state.open_journal();
        }
        self.command.effort += 1;
        let transaction = &mut *self.transaction;
        transaction.pool_changes.clear();
        transaction.has_unchecked_spend = false;
        transaction.is_staging = true;
        transaction.actions = 0;
        transaction.nesting = 0;
        if self.rules.effect_index.all_listens.intersects(Listens::ANY_HOOK) {
            transaction.leveled = 0;
            transaction.old_levels.clear();
            transaction.changed_effects.clear();
            transaction.decided = 0;
        }
        Checkpoint {
            serial: self.state.globals.serial,
            generator: self.state.globals.generator,
            events: self.events.events().len(),
            payloads: self.command.payloads.len(),
        }
    }

    /// Rolls the transaction back, and gives `error` back.
    #[cold]
    pub(super) fn abandon(&mut self, checkpoint: &Checkpoint, error: Error) -> Error {
        self.state.roll_back();
        self.state.globals.serial = checkpoint.serial;
        self.state.globals.generator = checkpoint.generator;
        self.events.truncate(checkpoint.events);
        self.command.payloads.truncate(checkpoint.payloads);
        self.transaction.is_staging = false;
        self.transaction.dirty_entities.clear();
        self.transaction.emptied.clear();
        self.transaction.raised.clear();
        self.transaction.follow_ups.clear();
        self.transaction.hit_steps.clear();
        self.transaction.lineages.clear();
        self.transaction.actor = EntityRef::NONE;
        error
    }

    #[cfg(feature = "validate")]
    pub(crate) fn validate(&self, slot: Slot) {
        if !self.command.is_loading {
            self.reader().validate(slot);
        }
    }

    #[inline(never)]
    fn commit(&mut self, on_fault: OnFault, first_payload: usize) -> Result<(), Error> {
        self.transaction.is_staging = false;
        self.transaction.actor = EntityRef::NONE;
        // Maxima settle first, so that a pool can rise with its maximum in one transaction.
        if !self.transaction.dirty_entities.is_empty() {
            self.settle(on_fault)?;
        }
        self.change_pools()?;
        if !self.transaction.hit_steps.is_empty() {
            self.keep_explanations();
        }
        if !self.transaction.dirty_entities.is_empty() || !self.transaction.emptied.is_empty() {
            self.conclude();
        }
        #[cfg(feature = "validate")]
        for change in &self.transaction.pool_changes {
            self.validate(change.slot);
        }
        if !self.transaction.raised.is_empty() {
            self.gather_triggers();
        }
        if !self.transaction.follow_ups.is_empty() {
            self.queue_follow_ups(first_payload);
        }
        Ok(())
    }
}
