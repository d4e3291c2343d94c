//! The one path that every change takes: stage, commit, settle.
//!
//! **Stage** evaluates every formula. It holds back whatever a formula can read (attributes, tags, pools and
//! effects' totals), so all of them see the state from before. **Commit** makes those changes in order.
//! **Settle** follows their consequences until nothing moves, and then reports the net change. Until the resulting
//! attributes are known to be finite, every write is journaled, and a failure puts all of it back.

mod ability;
mod actions;
mod arguments;
mod attribute;
mod bulk;
mod calculation;
mod commands;
mod damage;
mod edits;
mod effect;
mod evaluate;
mod history;
mod hold;
mod hook;
mod jobs;
mod lifecycle;
mod link;
mod prefetch;
pub(crate) mod rehearsal;
mod retry;
mod schedule;
mod settle;
mod tag;
mod tick;
mod time_scale;
mod timers;
mod transaction;
mod vital;
mod work;

pub(crate) use ability::{CheckedActivation, StagedActivation};
pub(crate) use commands::InBatch;
pub(crate) use damage::{HitPart, HitSpec, LabelCache, NotedStep};
pub(crate) use effect::apply::{ParamValues, ResolvedArgs};
pub(crate) use effect::trigger::{Lineage, PendingTrigger};
pub(crate) use jobs::{Cause, Job, Rank, Routine, Task};
pub(crate) use link::Sources;
pub(crate) use retry::Retry;
pub(crate) use schedule::Overrun;
pub(crate) use transaction::OnFault;
pub(crate) use vital::change::{Move, PoolChange};
pub(crate) use vital::death::Emptied;
pub(crate) use work::{CommandState, Scratch, Transaction, Work};

use crate::api::{Detail, EventKind, EventLog, Limit};
use crate::base::error::Error;
use crate::base::handle::{Entity, EntityRef};
use crate::query::{Host, Reader};
use crate::rules::RuleSet;
use crate::state::{Slot, State};

/// A world while it changes. Each domain adds its own operations to it.
pub(crate) struct Engine<'a> {
    pub rules: &'a RuleSet,
    pub host: &'a Host,
    pub state: &'a mut State,
    pub transaction: &'a mut Transaction,
    pub command: &'a mut CommandState,
    scratch: &'a mut Scratch,
    events: &'a mut EventLog,
    mode: RunMode<'a>,
    /// Set while a preview's sandbox runs for an estimate.
    rehearsal: Option<&'a mut rehearsal::Rehearsal>,
}

/// Whether the engine runs for real, for a preview or for a prediction.
#[derive(Clone, Copy)]
pub(crate) enum RunMode<'a> {
    Live,
    /// On a sandbox, without dice. Native calculations find the entities that the sandbox lacks in the real state.
    Preview {
        real: &'a State,
    },
    /// A client's guess at what the server will do, without dice.
    #[cfg_attr(not(feature = "replica"), expect(dead_code, reason = "only clients predict"))]
    Predict,
}

impl<'a> Engine<'a> {
    #[inline]
    pub(crate) fn new(
        rules: &'a RuleSet,
        host: &'a Host,
        state: &'a mut State,
        work: &'a mut Work,
        events: &'a mut EventLog,
        mode: RunMode<'a>,
    ) -> Self {
        let Work { transaction, command, scratch } = work;
        Self { rules, host, state, transaction, command, scratch, events, mode, rehearsal: None }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn reader(&self) -> Reader<'_> {
        let before = self.transaction.is_staging.then_some(&self.transaction.dirty_entities);
        Reader { rules: self.rules, host: self.host, state: self.state, before }
    }

    #[inline]
    pub(crate) fn is_predicting(&self) -> bool {
        matches!(self.mode, RunMode::Predict)
    }

    pub(crate) fn record(&mut self, slot: Slot, detail: Detail) {
        self.events.push(self.state.now(), self.reader().entity(slot), detail);
    }

    /// As [`Self::record`], for the events that most transactions raise. The detail must own no memory.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn record_in_place(&mut self, slot: Slot, detail: impl Fn() -> Detail) {
        self.events.push_in_place(self.state.now(), self.reader().entity(slot), detail);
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
