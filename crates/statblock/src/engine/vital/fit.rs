//! Keeping an entity's pools in line with its kit, and with the attributes that their maxima and rates follow.

use super::change::Before;
use crate::api::{Detail, Limit};
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::VitalIx;
use crate::base::limits;
use crate::base::number;
use crate::base::time::{NEVER, Nanos, SECOND};
use crate::engine::{Engine, OnFault};
use crate::rules::OnMaxChange;
use crate::state::{Owner, Pool, PoolFlag, Slot, TouchIx};

/// A pool that has crossed a band or arrived at a bound by itself.
#[derive(Clone, Copy)]
pub(crate) struct Woken {
    pub slot: Slot,
    pub vital: VitalIx,
    pub is_stopped: bool,
}

impl Engine<'_> {
    /// Takes away the pools that the kit does not have, and starts those that it does.
    pub(crate) fn fit_pools_to_kit(&mut self, touch: TouchIx) {
        let (book, slot) = (self.book, self.work.touches[touch].slot);
        let wanted = self
            .state
            .kit(slot)
            .and_then(|kit| book.kits[kit].vitals.as_ref())
            .unwrap_or(&book.rosters.vitals);
        for position in (0..self.state.list::<Pool>(slot).len()).rev() {
            let mut pool = self.state.list::<Pool>(slot)[position];
            if wanted.binary_search(&pool.vital).is_err() {
                self.retag(slot, &mut pool, 0, false);
                self.state.remove::<Pool>(slot, position);
            }
        }
        for &vital in wanted {
            if let Err(position) = self.state.pool_position(slot, vital) {
                // A first guess, for the formulas of this transaction; settling gives the finished one.
                let max = Some(self.reader().own(Some(slot), &book.vitals[vital].max, 0.0))
                    .filter(|max| max.is_finite());
                let flags = PoolFlag::Fresh as u16;
                let mut pool =
                    Pool { value: 0.0, since: 0, rate: 0.0, max: 0.0, wake: NEVER, bands: 0, vital, flags };
                self.start_pool(slot, &mut pool, number::max(max.unwrap_or(0.0), 0.0));
                self.state.insert(slot, position, pool);
                self.work.touches[touch].stale_vital(vital);
            }
        }
    }

    fn start_pool(&self, slot: Slot, pool: &mut Pool, max: f64) {
        let is_empty_for_good = self.state.is_dead(slot) && self.book.health == Some(pool.vital);
        // With no maximum to start within, what is stored is the fraction to come back with.
        let start = self.reader().start(Some(slot), pool.vital, if max > 0.0 { max } else { 1.0 });
        pool.value = if is_empty_for_good || start.is_nan() { 0.0 } else { number::tidy(start) };
        (pool.max, pool.since) = (max, self.state.own_now(slot));
    }

    pub(crate) fn refit_pools(&mut self, touch: TouchIx, on_fault: OnFault) -> Result<(), Error> {
        for position in 0..self.work.touches[touch].stale_vitals.len() {
            self.refit(touch, self.work.touches[touch].stale_vitals[position], on_fault)?;
        }
        self.work.touches[touch].stale_vitals.clear();
        Ok(())
    }

    fn refit(&mut self, touch: TouchIx, vital: VitalIx, on_fault: OnFault) -> Result<(), Error> {
        let touched = &self.work.touches[touch];
        let slot = touched.slot;
        let is_spawning = touched.is_spawning && !touched.is_cut_off;
        let has_frozen_maxima = touched.has_frozen_maxima;
        let (book, now) = (self.book, self.state.own_now(slot));
        let definition = &book.vitals[vital];
        let Some((position, mut pool)) = self.current_pool(slot, vital, now) else { return Ok(()) };
        let mut follow = |formula, key, last| {
            let value = Owner::Vital(vital).key(key).check(book, self.reader().own(Some(slot), formula, 0.0));
            self.tolerate(slot, value, on_fault).map(|value| value.unwrap_or(last))
        };
        let max = number::max(follow(&definition.max, "max", pool.max)?, 0.0);
        let rate = follow(&definition.regen, "regen", pool.rate)?;
        // Where a band's tag moves the maximum through a formula alone, there is no effect for a cut-off to stop.
        let max = if has_frozen_maxima && !pool.is(PoolFlag::Fresh) { pool.max } else { max };
        let must_rest = self.turns_at_band(slot, &pool, rate, now) || self.turns_at_empty(touch, &pool, rate);
        if must_rest && !std::mem::replace(&mut self.work.touches[touch].has_rested_pool, true) {
            self.record(slot, Detail::LimitReached { limit: Limit::Settling });
        }
        let rate = if must_rest { 0.0 } else { rate };
        if pool.is(PoolFlag::Fresh) {
            self.start_pool(slot, &mut pool, max);
            pool.set(PoolFlag::Fresh, is_spawning);
            self.store_pool(slot, position, Pool { rate, ..pool }, now);
        } else if (max, rate) != (pool.max, pool.rate) {
            let (old, old_max) = (pool.value_at(now), pool.max);
            let fraction = if old_max > 0.0 { old / old_max } else { pool.value };
            let wanted = match definition.on_max_change {
                _ if max == old_max || (self.state.is_dead(slot) && book.health == Some(vital)) => old,
                OnMaxChange::KeepFraction if old_max > 0.0 && (old * max).is_finite() => old * max / old_max,
                OnMaxChange::KeepFraction => fraction * max,
                OnMaxChange::KeepValue => old,
                OnMaxChange::KeepMissing => max - (old_max - old),
            };
            (pool.value, pool.max, pool.rate) = (fraction, max, rate);
            pool.anchor(pool.bounded(number::min(old, max), wanted), now);
            let before = Before { value: old, max: old_max, by: EntityRef::NONE, happening: None };
            self.finish_change(slot, position, pool, before, now);
        }
        Ok(())
    }

    /// Whether the pool is caught on the edge of a band that turns it round, and would cross that for ever.
    fn turns_at_band(&mut self, slot: Slot, pool: &Pool, rate: f64, now: Nanos) -> bool {
        let Some(woken) =
            self.work.woken.as_mut().filter(|woken| (woken.slot, woken.vital) == (slot, pool.vital))
        else {
            return false;
        };
        if rate * pool.rate < 0.0 {
            // On a fast clock, one nanosecond of the world is many of the entity's own.
            let speed = self.state.pace(slot).map_or(1, |pace| pace.rate.div_ceil(SECOND).max(1));
            woken.is_stopped |= (1..limits::CHATTER_NANOS * speed).contains(&now.saturating_sub(pool.since));
            if let Some(turn) = &mut self.work.turn {
                turn.has_turned_pool = true;
            }
        }
        woken.is_stopped
    }

    /// Whether the pool's `depleted_tag` keeps switching on the regeneration that takes the tag away again.
    fn turns_at_empty(&mut self, touch: TouchIx, pool: &Pool, rate: f64) -> bool {
        if !(pool.is(PoolFlag::Tagged) && rate > 0.0 && pool.rate <= 0.0) {
            return false;
        }
        let refills = &mut self.work.touches[touch].refills;
        refills.push(pool.vital);
        refills.iter().filter(|&&vital| vital == pool.vital).count() > limits::REFILLS
    }

    /// A spawn has settled, so its pools have started.
    pub(crate) fn finish_fresh_pools(&mut self, slot: Slot) {
        for position in 0..self.state.list::<Pool>(slot).len() {
            self.state.entry_mut::<Pool>(slot, position).set(PoolFlag::Fresh, false);
        }
    }
}
