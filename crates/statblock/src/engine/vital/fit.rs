//! Keeping an entity's pools in line with its kit, and with the attributes that their maxima and rates follow.

use smallvec::SmallVec;

use super::change::ChangeCause;
use crate::api::{Detail, Limit};
use crate::base::error::Error;
use crate::base::ids::VitalIx;
use crate::base::time::{Nanos, SECOND};
use crate::base::{limits, number};
use crate::engine::{Engine, OnFault};
use crate::rules::OnMaxChange;
use crate::state::{DirtyIx, Owner, Phase, Pool, PoolFlag, RunningTimer, Slot};

impl Engine<'_> {
    /// Takes away the pools that the kit does not have, and starts those that it does.
    pub(crate) fn fit_pools_to_kit(&mut self, dirty_index: DirtyIx) {
        let rules = self.rules;
        let slot = self.transaction.dirty_entities[dirty_index].slot;
        let wanted = self
            .state
            .kit(slot)
            .and_then(|kit| rules.kits[kit].vitals.as_ref())
            .unwrap_or(&rules.effect_index.vitals);
        for position in (0..self.state.list::<Pool>(slot).len()).rev() {
            if wanted.binary_search(&self.state.list::<Pool>(slot)[position].vital).is_err() {
                self.retag(slot, self.state.pool_places(slot).start + position as u32, 0, false);
                self.state.remove::<Pool>(slot, position);
            }
        }
        for &vital in wanted {
            if let Err(position) = self.state.pool_position(slot, vital) {
                // A first guess, for the formulas of this transaction; settling gives the finished one.
                let max = Some(self.reader().own(Some(slot), &rules.vitals[vital].max, 0.0))
                    .filter(|max| max.is_finite());
                let mut pool = Pool::new(vital, 0.0, 0, 0.0, 0.0);
                pool.set(PoolFlag::Fresh, true);
                self.start_pool(slot, &mut pool, number::max(max.unwrap_or(0.0), 0.0));
                self.state.insert(slot, position, pool);
                self.transaction.dirty_entities[dirty_index].stale_vital(vital);
            }
        }
        self.invalidate_steps(dirty_index);
    }

    fn start_pool(&self, slot: Slot, pool: &mut Pool, max: f64) {
        let is_empty_for_good = self.state.is_dead(slot) && self.rules.health == Some(pool.vital);
        // While the maximum is 0, the pool stores the fraction to fill to once the maximum rises.
        let start = self.reader().start(Some(slot), pool.vital, if max > 0.0 { max } else { 1.0 });
        pool.value = if is_empty_for_good || start.is_nan() { 0.0 } else { number::tidy(start) };
        pool.max = max;
        pool.since = self.state.own_now(slot);
    }

    #[inline(never)]
    pub(crate) fn refit_pools(&mut self, dirty_index: DirtyIx, on_fault: OnFault) -> Result<(), Error> {
        // A pool that reaches another step makes vitals stale again. Those wait until the attributes have settled.
        let stale = &mut self.transaction.dirty_entities[dirty_index].stale_vitals;
        let vitals = SmallVec::<[VitalIx; 32]>::from_slice(stale);
        stale.clear();
        vitals.iter().try_for_each(|&vital| self.refit(dirty_index, vital, on_fault))
    }

    fn refit(&mut self, dirty_index: DirtyIx, vital: VitalIx, on_fault: OnFault) -> Result<(), Error> {
        let entity = &self.transaction.dirty_entities[dirty_index];
        let slot = entity.slot;
        let is_spawning = entity.is_spawning && !entity.is_cut_off;
        let has_frozen_maxima = entity.has_frozen_maxima;
        let rules = self.rules;
        let now = self.state.own_now(slot);
        let definition = &rules.vitals[vital];
        let Some(at) = self.current_pool(slot, vital, now) else { return Ok(()) };
        let pool = *self.state.item::<Pool>(at);
        let steps = self.steps_reached(at, now);
        let mut follow = |formula, key, last| {
            let value =
                Owner::Vital(vital).key(key).check(rules, self.reader().own(Some(slot), formula, 0.0));
            self.tolerate(slot, value, on_fault).map(|value| value.unwrap_or(last))
        };
        let max = number::max(follow(&definition.max, "max", pool.max)?, 0.0);
        let regen = follow(&definition.regen, "regen", pool.rate)?;
        // A band's tag can move the maximum through a formula alone. A cut-off has no effect to stop there, so the
        // maximum freezes.
        let max = if has_frozen_maxima && !pool.is(PoolFlag::Fresh) { pool.max } else { max };
        let mut rest = pool.rest;
        let mut rate = regen;
        if !definition.is_plain {
            self.check_level_formulas(slot, vital, on_fault)?;
            rest = self.reader().rest_level(slot, &pool, max);
            if definition.toward.is_some() {
                rate = Pool::rate_toward(rest, self.with_max(slot, pool, max, now).anchored(), regen);
            }
        }
        let must_rest = self.turns_at_band(dirty_index, &pool, rate, now)
            || self.turns_at_empty(dirty_index, &pool, rate);
        if must_rest
            && !std::mem::replace(&mut self.transaction.dirty_entities[dirty_index].has_rested_pool, true)
        {
            self.record(slot, Detail::LimitReached { limit: Limit::Settling });
        }
        let rate = if must_rest { 0.0 } else { rate };
        if pool.is(PoolFlag::Fresh) {
            let mut started = Pool { rate, rest, ..self.with_max(slot, pool, max, now) };
            started.set(PoolFlag::Fresh, is_spawning);
            *self.state.item_mut(at) = started;
            self.reschedule_pool(slot, at, now);
        } else if (max, rate) != (pool.max, pool.rate) {
            *self.state.item_mut(at) = Pool { rate, rest, ..self.with_max(slot, pool, max, now) };
            self.report_change(slot, at, pool.value_at(now), pool.max, &ChangeCause::NOBODY);
            self.reschedule_pool(slot, at, now);
        } else if !definition.is_plain {
            self.state.item_mut::<Pool>(at).rest = rest;
            self.reschedule_pool(slot, at, now);
        }
        self.notice_steps(slot, at, steps, now);
        Ok(())
    }

    /// The pool, anchored at `now` with the value that it has under this maximum.
    fn with_max(&self, slot: Slot, mut pool: Pool, max: f64, now: Nanos) -> Pool {
        if pool.is(PoolFlag::Fresh) {
            self.start_pool(slot, &mut pool, max);
            return pool;
        }
        let old = pool.value_at(now);
        let old_max = pool.max;
        let fraction = if old_max > 0.0 { old / old_max } else { pool.value };
        let wanted = match self.rules.vitals[pool.vital].on_max_change {
            _ if max == old_max || (self.state.is_dead(slot) && self.rules.health == Some(pool.vital)) => old,
            OnMaxChange::KeepFraction if old_max > 0.0 && (old * max).is_finite() => old * max / old_max,
            OnMaxChange::KeepFraction => fraction * max,
            OnMaxChange::KeepValue => old,
            OnMaxChange::KeepMissing => max - (old_max - old),
        };
        pool.value = fraction;
        pool.max = max;
        pool.anchor(pool.bounded(number::min(old, max), wanted), now);
        pool
    }

    /// Whether the pool is caught on the edge of a band or a step that reverses its rate, and would cross that edge for ever.
    fn turns_at_band(&mut self, dirty_index: DirtyIx, pool: &Pool, rate: f64, now: Nanos) -> bool {
        let dirty = &mut self.transaction.dirty_entities[dirty_index];
        let is_own_timer = self.state.running_timer.is_some_and(|RunningTimer { timer, .. }| {
            timer.order.phase() == Phase::Vital
                && timer.slot == dirty.slot
                && timer.subject == u32::from(pool.vital.0)
        });
        if !is_own_timer || self.command.cause.depth > 0 {
            return false;
        }
        if rate * pool.rate < 0.0 {
            // On a fast clock, one nanosecond of the world is many of the entity's own.
            let speed = self
                .state
                .time_scale(dirty.slot)
                .map_or(1, |time_scale| time_scale.rate.div_ceil(SECOND).max(1));
            dirty.has_rested_at_band |=
                (1..limits::CHATTER_NANOS * speed).contains(&now.saturating_sub(pool.since));
            self.command.has_turned_pool = true;
        }
        dirty.has_rested_at_band
    }

    /// Whether the pool's `depleted_tag` keeps switching on the regeneration that takes the tag away again.
    fn turns_at_empty(&mut self, dirty_index: DirtyIx, pool: &Pool, rate: f64) -> bool {
        if !(pool.is(PoolFlag::Tagged) && rate > 0.0 && pool.rate <= 0.0) {
            return false;
        }
        let refills = &mut self.transaction.dirty_entities[dirty_index].refills;
        refills.push(pool.vital);
        refills.iter().filter(|&&vital| vital == pool.vital).count() > limits::REFILLS
    }

    /// Clears `Fresh` once a spawn has settled, so that a later change of maximum does not restart the pools.
    #[inline(never)]
    pub(crate) fn finish_fresh_pools(&mut self, slot: Slot) {
        for position in 0..self.state.list::<Pool>(slot).len() {
            self.state.entry_mut::<Pool>(slot, position).set(PoolFlag::Fresh, false);
        }
    }
}
