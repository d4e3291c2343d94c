//! What the engine keeps while it works. All of it is empty between commands, and keeps its capacity.

use super::{Cause, Emptied, Job, LabelCache, Lineage, NotedStep, PendingTrigger, PoolChange, Retry};
use crate::base::error::Place;
use crate::base::handle::EntityRef;
use crate::base::ids::{EffectIx, VitalIx};
use crate::query::{Cells, EvalContext, EventPayload};
use crate::state::{DirtyEntities, DirtyIx, InstanceKey, Slot};

#[derive(Default)]
pub(crate) struct Work {
    pub transaction: Transaction,
    pub command: CommandState,
    pub scratch: Scratch,
}

/// What lasts for one transaction.
#[derive(Default)]
pub(crate) struct Transaction {
    /// While true, formulas see an effect's instances as they were before the transaction.
    pub is_staging: bool,
    pub dirty_entities: DirtyEntities,
    pub pool_changes: Vec<PoolChange>,
    /// Whether a spend in `pool_changes` can still fail.
    pub has_unchecked_spend: bool,
    pub emptied: Vec<Emptied>,
    pub raised: Vec<PendingTrigger>,
    pub follow_ups: Vec<Job>,
    /// How many actions have run.
    pub actions: u32,
    /// How many effects and hooks are running inside each other's actions.
    pub nesting: u32,
    /// Whose action is being staged, for the `other` of `on_remove`.
    pub actor: EntityRef,
    /// How many of `pool_changes` the levels that hooks see include.
    pub leveled: usize,
    /// What each change to the levels that hooks see has overwritten. `None` is the level from before the transaction.
    pub old_levels: Vec<(DirtyIx, VitalIx, Option<f64>)>,
    /// In rules with hooks: each staged change to an effect.
    pub changed_effects: Vec<(Slot, EffectIx)>,
    /// For how many of `changed_effects` it has been decided which instances count.
    pub decided: usize,
    /// The serial and the lineage of each instance that a hook has made and that pulses at once. Sorted.
    pub lineages: Vec<(u64, u32)>,
    pub hit_steps: Vec<NotedStep>,
}

/// What lasts for one command or timer, with all of its follow-ups.
#[derive(Default)]
pub(crate) struct CommandState {
    /// The numbers that contexts and payloads point to.
    pub cells: Cells,
    /// Hits and events that formulas can read as `event`.
    pub payloads: Vec<EventPayload>,
    /// The contexts of waiting follow-ups.
    pub contexts: Vec<EvalContext>,
    /// Waiting follow-ups; the last runs next.
    pub jobs: Vec<Job>,
    /// What led to the running transaction.
    pub cause: Cause,
    /// What [`Cause::lineage`] points into.
    pub lineage: Vec<Lineage>,
    /// The entities that a cut-off had left unsettled, and that the command has changed.
    pub retries: Vec<(Slot, Retry)>,
    /// Whether a band has reversed the rate of the pool whose timer is running.
    pub has_turned_pool: bool,
    /// Transactions and their actions so far. Only differences have a meaning.
    pub effort: u64,
    /// In a preview: the rolls and chances met so far.
    pub chances: Vec<Place>,
    /// While a load or a reload is under way, derived state may still follow the old rules.
    #[cfg(feature = "validate")]
    pub is_loading: bool,
}

/// Buffers whose contents mean nothing outside the function that uses them.
#[derive(Default)]
pub(crate) struct Scratch {
    /// For [`Engine::with_sourced_instances`].
    pub keys: Vec<InstanceKey>,
    /// For a cleanse: each effect with the serial of its latest application.
    pub applied: Vec<(u64, EffectIx)>,
    /// For choosing the strongest: each instance's set, serial and place. Empty between choices.
    pub rivals: Vec<(EntityRef, u64, u32)>,
    /// For a bulk effect: a bit for each row that the kernel left alone, then the slots that take the ordinary path.
    pub loud_rows: Vec<u64>,
    pub loud_slots: Vec<Slot>,
    /// Unlike the rest, this is of use later, though only to spare allocations.
    pub labels: LabelCache,
}

impl Clone for Work {
    fn clone(&self) -> Self {
        Self::default()
    }
}
