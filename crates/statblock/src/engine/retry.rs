//! Retrying the effects and pools that a cut-off has stopped.
//!
//! Rules that loop are cut off: effects stay suspended, and a pool may rest. Nothing that the loop reads has to
//! change when its cause goes, as when a suspended effect is removed. So such an entity is flagged, and after each
//! command that changes it, the stopped parts get another try. A try that loops again leaves no trace.

use super::{Engine, OnFault};
use crate::base::error::{Error, ErrorKind};
use crate::base::{limits, sort};
use crate::state::{DirtyIx, Flags, InstanceRef, Pool, PoolFlag, Slot};

/// How much to retry. Each level includes the levels before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Retry {
    /// Pools that rest at empty, or have another rate or maximum than their formulas give.
    Pools,
    /// Effects and cross-affects.
    Effects,
    /// Pools that rest on the edge of a band. Only time shows whether such a pool still reverses, so this retry is
    /// visible.
    Bands,
}

impl Engine<'_> {
    /// Call when a transaction has settled an entity.
    #[inline]
    pub(super) fn note_cut_off(&mut self, dirty_index: DirtyIx) {
        let dirty = &self.transaction.dirty_entities[dirty_index];
        let slot = dirty.slot;
        if self.state.flag(slot, Flags::UNSETTLED) {
            // A pool that reverses at a band must not restart a resting pool, or the two would restart each other for
            // ever.
            let is_turning = self.command.has_turned_pool;
            self.command.retries.push((slot, if is_turning { Retry::Effects } else { Retry::Bands }));
        } else if dirty.is_cut_off || dirty.has_rested_pool {
            self.state.set_flag(slot, Flags::UNSETTLED, self.reader().is_unsettled(slot));
        }
    }

    /// Runs the retries that the command has queued. Retries that those queue in turn are dropped, so that this ends.
    #[cold]
    pub(super) fn run_retries(&mut self) {
        sort::by(&mut self.command.retries, |a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        self.command.retries.dedup_by_key(|&mut (slot, _)| slot);
        for position in 0..self.command.retries.len() {
            let (slot, retry) = self.command.retries[position];
            self.retry(slot, retry);
        }
        self.run_jobs();
        self.command.retries.clear();
    }

    fn retry(&mut self, slot: Slot, retry: Retry) {
        if retry >= Retry::Effects && self.reader().has_stopped_effects(slot) {
            self.try_to_settle(slot, |engine, dirty_index| {
                for position in 0..engine.state.list::<InstanceRef>(slot).len() {
                    engine.mark_effect_dirty(slot, engine.state.list::<InstanceRef>(slot)[position].effect);
                }
                engine.queue_cross_affects(slot);
                engine.transaction.dirty_entities[dirty_index].has_stale_live = true;
            });
        }
        for position in 0..self.state.list::<Pool>(slot).len() {
            let pool = self.state.list::<Pool>(slot)[position];
            let rests_at_band =
                pool.rate == 0.0 && !pool.is(PoolFlag::Tagged) && self.rules.vitals[pool.vital].has_edges();
            if (retry == Retry::Bands || !rests_at_band) && self.reader().is_out_of_line(slot, &pool) {
                self.try_to_settle(slot, |engine, dirty_index| {
                    engine.transaction.dirty_entities[dirty_index].stale_vital(pool.vital)
                });
            }
        }
        self.state.set_flag(slot, Flags::UNSETTLED, self.reader().is_unsettled(slot));
    }

    /// Settles what `restart` queues, in a transaction that is taken back if it has to be cut off.
    fn try_to_settle(&mut self, slot: Slot, restart: impl FnOnce(&mut Self, DirtyIx)) {
        self.transact_or_report(slot, OnFault::Report, |engine| {
            engine.transaction.is_staging = false;
            let dirty_index = engine.mark_dirty(slot);
            restart(engine, dirty_index);
            while !engine.transaction.dirty_entities.are_settled() {
                engine.settle(OnFault::Report)?;
            }
            let dirty = &engine.transaction.dirty_entities[dirty_index];
            if dirty.is_cut_off || dirty.has_rested_pool {
                engine.command.effort += (dirty.steps / limits::SETTLING_STEPS_PER_EFFORT) as u64;
                return Err(Error::plain(ErrorKind::Denied));
            }
            Ok(())
        });
    }
}
