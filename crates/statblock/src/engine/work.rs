//! Scratch space for the running command. It is empty between commands, and keeps its capacity.

use super::{Cause, Emptied, Job, PoolChange, Raised, Retry, Woken};
use crate::base::error::Place;
use crate::base::handle::EntityRef;
use crate::base::ids::EffectIx;
use crate::base::time::Nanos;
use crate::query::{Cells, Happening, ParamCells};
use crate::state::{InstanceKey, Slot, Touches, Turn};

#[derive(Default)]
pub(crate) struct Work {
    /// The numbers that frames point to, until the command ends.
    pub cells: Cells,
    /// Hits and events that formulas can read as `event`, until the command ends.
    pub happenings: Vec<Happening>,
    /// Follow-ups waiting their turn; the last runs next.
    pub jobs: Vec<Job>,
    /// The entities that a cut-off had left unsettled, and that this command has changed.
    pub retries: Vec<(Slot, Retry)>,
    /// What led to the running transaction.
    pub cause: Cause,

    /// Whether formulas must still see the state from before the transaction.
    pub is_staging: bool,
    /// In a batch, whether a spend can be paid is known only once the earlier ones are made.
    pub is_batch: bool,
    /// For each activation that a batch has yet to make, last first.
    pub batch_params: Vec<ParamCells>,
    pub touches: Touches,
    pub pool_changes: Vec<PoolChange>,
    pub emptied: Vec<Emptied>,
    pub raised: Vec<Raised>,
    pub follow_ups: Vec<Job>,
    /// Actions run in this transaction.
    pub actions: u32,
    /// Transactions and their actions so far. Only differences have a meaning.
    pub effort: u64,
    /// Effects being applied by each other's actions.
    pub nesting: u32,

    /// The timer or tick being run, which says whether a pulse due this instant is still to come.
    pub turn: Option<RunningTurn>,
    /// The pool whose timer the running transaction is.
    pub woken: Option<Woken>,
    /// A list of instances for whoever takes it, to hand back when done.
    pub keys: Vec<InstanceKey>,
    /// For a cleanse: each effect with the serial of its latest application.
    pub applied: Vec<(u64, EffectIx)>,
    /// For choosing the strongest: each instance's set, serial and place.
    pub rivals: Vec<(EntityRef, u64, u32)>,
    /// For a bulk effect: a bit for each row that the kernel left alone, and those that take the ordinary path.
    pub loud_rows: Vec<u64>,
    pub loud_slots: Vec<Slot>,
    /// In a preview: the rolls and chances met so far.
    pub chances: Option<Vec<Place>>,
}

#[derive(Clone, Copy)]
pub(crate) struct RunningTurn {
    pub turn: Turn,
    /// In a tick of a named clock, the moment of it that is being run.
    pub in_tick: Option<Nanos>,
    /// Whether it is the timer of a pool whose band has reversed the pool's rate.
    pub has_turned_pool: bool,
}

impl Clone for Work {
    fn clone(&self) -> Self {
        Self::default()
    }
}
