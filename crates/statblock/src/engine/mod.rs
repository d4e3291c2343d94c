//! The one path that every change takes: stage, commit, settle.
//!
//! **Stage** evaluates every formula. It holds back whatever a formula can read (attributes, tags, pools and
//! effects' totals), so all of them see the state from before. **Commit** makes those changes in order.
//! **Settle** follows their consequences until nothing moves, and then reports the net change. Until the resulting
//! attributes are known to be finite, every write is journaled, and a failure puts all of it back.

mod ability;
mod actions;
mod attribute;
mod bulk;
mod calculation;
mod commands;
mod damage;
mod effect;
mod evaluate;
mod hold;
mod jobs;
mod lifecycle;
mod retry;
mod schedule;
mod settle;
mod tag;
mod tick;
mod time_scale;
mod timers;
mod vital;
mod work;

use crate::api::{Detail, EventKind, EventLog, Limit};
use crate::base::error::Error;
use crate::base::handle::{Entity, EntityRef};
use crate::query::{Host, Reader};
use crate::rules::{Action, Book};
use crate::state::{Slot, State};
pub(crate) use damage::Blow;
pub(crate) use effect::apply::{ParamValues, Values};
pub(crate) use effect::trigger::Raised;
pub(crate) use jobs::{Cause, Job, Rank, Routine, Task};
pub(crate) use retry::Retry;
pub(crate) use schedule::Overrun;
pub(crate) use vital::change::{Move, PoolChange};
pub(crate) use vital::death::Emptied;
pub(crate) use vital::fit::Woken;
pub(crate) use work::{RunningTurn, Work};

/// A world while it changes. Each domain adds its own operations to it.
pub(crate) struct Engine<'a> {
    pub book: &'a Book,
    pub host: &'a Host,
    pub state: &'a mut State,
    pub work: &'a mut Work,
    events: &'a mut EventLog,
    /// In a preview: the real world, where native calculations find the entities that the sandbox lacks.
    pub outer: Option<&'a State>,
}

/// What becomes of an attribute or a maximum that would not be finite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnFault {
    /// The transaction fails.
    Refuse,
    /// It keeps its last value and raises `formula_failed`, because an expiry or a release cannot be refused.
    Report,
}

impl<'a> Engine<'a> {
    #[inline]
    pub(crate) fn new(
        book: &'a Book,
        host: &'a Host,
        state: &'a mut State,
        work: &'a mut Work,
        events: &'a mut EventLog,
    ) -> Self {
        Self { book, host, state, work, events, outer: None }
    }

    #[inline]
    pub(crate) fn reader(&self) -> Reader<'_> {
        let before = self.work.is_staging.then_some(&self.work.touches);
        Reader { book: self.book, host: self.host, state: self.state, before }
    }

    /// Whether this is a client's guess at what the server will do, and not a preview.
    #[inline]
    pub(crate) fn is_predicting(&self) -> bool {
        self.host.is_replica() && self.outer.is_none()
    }

    /// Runs `stage` and commits what it staged, or on failure leaves the state and the events as they were.
    /// Its follow-ups are left waiting.
    #[inline]
    pub(crate) fn transact<T>(
        &mut self,
        on_fault: OnFault,
        stage: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (globals, events, happenings) =
            (self.state.globals, self.events.events().len(), self.work.happenings.len());
        self.state.open_journal();
        self.work.pool_changes.clear();
        (self.work.is_staging, self.work.actions, self.work.nesting) = (true, 0, 0);
        let staged = stage(self);
        self.work.is_staging = false;
        self.work.effort += 1 + u64::from(self.work.actions);
        let result = staged.and_then(|value| self.commit(on_fault, happenings).map(|()| value));
        if result.is_err() {
            self.state.globals = globals;
            self.abandon(events, happenings);
        }
        result
    }

    #[cold]
    fn abandon(&mut self, events: usize, happenings: usize) {
        self.state.roll_back();
        self.events.truncate(events);
        self.work.happenings.truncate(happenings);
        self.work.touches.clear();
        self.work.emptied.clear();
        self.work.raised.clear();
        self.work.follow_ups.clear();
    }

    /// Runs a transaction that nobody can be told the failure of, other than by an event.
    pub(crate) fn transact_or_report(
        &mut self,
        slot: Slot,
        on_fault: OnFault,
        stage: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> bool {
        self.transact(on_fault, stage).map_err(|error| self.report_fault(slot, &error)).is_ok()
    }

    /// Ends something whose time is up, together with its last actions. If those fail, it ends without them.
    #[inline]
    pub(crate) fn end_with_actions(
        &mut self,
        slot: Slot,
        actions: &[Action],
        end: impl Fn(&mut Self, &[Action]) -> Result<(), Error>,
    ) {
        if !self.transact_or_report(slot, OnFault::Report, |engine| end(engine, actions)) {
            self.transact_or_report(slot, OnFault::Report, |engine| end(engine, &[]));
        }
    }

    #[inline]
    fn commit(&mut self, on_fault: OnFault, first_happening: usize) -> Result<(), Error> {
        // Maxima settle first, so that a pool can rise with its maximum in one transaction.
        if !self.work.touches.is_empty() {
            self.settle(on_fault)?;
        }
        if !self.work.is_batch {
            self.state.close_journal();
        }
        self.change_pools()?;
        self.state.close_journal();
        if !self.work.touches.is_empty() || !self.work.emptied.is_empty() {
            self.conclude();
        }
        if !self.work.raised.is_empty() || !self.work.follow_ups.is_empty() {
            self.queue_follow_ups(first_happening);
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn record(&mut self, slot: Slot, detail: Detail) {
        self.events.push(self.state.now(), self.reader().entity(slot), detail);
    }

    #[inline(always)]
    pub(crate) fn record_in_place(&mut self, entity: Entity, detail: impl Fn() -> Detail) {
        self.events.push_in_place(self.state.now(), entity, detail);
    }

    /// An event about no entity carries a handle that is stale.
    #[cold]
    pub(crate) fn record_about(&mut self, slot: Option<Slot>, detail: Detail) {
        let entity = slot.map_or(Entity::from_bits(0), |slot| self.reader().entity(slot));
        self.events.push(self.state.now(), entity, detail);
    }

    /// Leaves these kinds of event out for the length of `run`.
    pub(crate) fn muting(&mut self, kinds: &[EventKind], run: impl FnOnce(&mut Self)) {
        let recorded = self.events.mute(kinds);
        run(self);
        self.events.unmute(recorded);
    }

    #[inline]
    pub(crate) fn handle(&self, entity: EntityRef) -> Option<Entity> {
        self.reader().handle(entity)
    }

    /// Turns an error that cannot be returned into an event. A mere refusal needs none.
    #[cold]
    pub(crate) fn report_fault(&mut self, slot: Slot, error: &Error) {
        match error.failure() {
            Some(failure) => self.record(slot, Detail::FormulaFailed { failure: Box::new(failure.clone()) }),
            None if error.is_refusal() => {}
            None => self.record(slot, Detail::LimitReached { limit: Limit::Transaction }),
        }
    }
}
