//! The arithmetic of one pool: its value at any time, and when it next crosses a bound or a band.

mod levels;

use std::ops::Range;

use super::{Phase, Slot, State, Timer, TimerOrder};
use crate::base::ids::{Ix, VitalIx};
use crate::base::time::{self, NEVER, Nanos, SECOND};
use crate::base::{number, sorted};
use crate::rules::{Clock, Lane, Vital};

/// Times are in the entity's own time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pool {
    /// The value up to `since`. While `max` is 0, the fraction to fill to once `max` rises.
    pub value: f64,
    pub since: Nanos,
    /// Per second, whether or not the pool can move.
    pub rate: f64,
    pub max: f64,
    /// The level from `toward` at which it stops, or [`Pool::NO_REST`]. It is not saved: a load works it out again.
    pub rest: f64,
    /// When its timer is set for. That may be earlier than needed, which saves setting one at every hit.
    pub wake: Nanos,
    /// One bit for each band whose tag it holds.
    pub bands: u32,
    pub vital: VitalIx,
    pub flags: u16,
}

#[derive(Clone, Copy)]
pub(crate) enum PoolFlag {
    /// Its holder is dead, or it is empty and does not regenerate from there.
    Still = 1,
    /// It is on its way to a bound or to its rest, or will be from `since`.
    Moving = 1 << 1,
    /// It holds its `depleted_tag`.
    Tagged = 1 << 2,
    /// Health has been emptied, and `lethal` triggers may still restore it.
    Dying = 1 << 3,
    /// It is new, and starts again from `start` if its maximum changes.
    Fresh = 1 << 4,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bound {
    Empty,
    Full,
}

/// What a pool should hold now, and when that next changes.
pub(crate) struct Standing {
    pub bands: u32,
    pub is_depleted: bool,
    pub changes: Nanos,
}

impl Pool {
    /// The pool moves on to a bound. No comparison holds for NaN, which spares other pools a test.
    pub(crate) const NO_REST: f64 = f64::NAN;

    /// A pool with this anchor, and without flags, tags or a timer.
    pub(crate) fn new(vital: VitalIx, value: f64, since: Nanos, rate: f64, max: f64) -> Self {
        Self { value, since, rate, max, rest: Self::NO_REST, wake: NEVER, bands: 0, vital, flags: 0 }
    }

    #[inline]
    pub(crate) fn is(&self, flag: PoolFlag) -> bool {
        self.flags & flag as u16 != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, flag: PoolFlag, on: bool) {
        self.flags = self.flags & !(flag as u16) | if on { flag as u16 } else { 0 };
    }

    #[inline]
    pub(crate) fn value_at(&self, now: Nanos) -> f64 {
        if self.is(PoolFlag::Moving) && now > self.since {
            let moved = self.value + self.rate * time::to_seconds(now - self.since);
            if (moved - self.rest) * self.rate > 0.0 {
                self.rest
            } else if moved < 0.0 {
                0.0
            } else if moved < self.max {
                moved
            } else {
                self.max
            }
        } else if self.max > 0.0 {
            self.value
        } else {
            0.0
        }
    }

    /// Its value at its anchor.
    #[inline]
    pub(crate) fn anchored(&self) -> f64 {
        if self.max > 0.0 { self.value } else { 0.0 }
    }

    /// The bound that the pool reached when it was anchored at a new value. Servers and clients share this test.
    #[inline]
    pub(crate) fn bound_reached(&self, old: f64, old_max: f64) -> Option<Bound> {
        let is_filled = self.value == self.max && self.max > old && (old < old_max || old_max == 0.0);
        if self.anchored() == 0.0 { Some(Bound::Empty) } else { is_filled.then_some(Bound::Full) }
    }

    /// Where a change from `old` to `wanted` ends up: clamped, and without dust beside a bound.
    #[inline]
    pub(crate) fn bounded(&self, old: f64, wanted: f64) -> f64 {
        if wanted <= number::dust_of_amount(old) {
            0.0
        } else if wanted >= self.max - number::dust_of_amount(self.max) {
            self.max
        } else {
            wanted
        }
    }

    /// Anchors it at `value` from `now`, or from the end of a delay that is still running.
    #[inline]
    pub(crate) fn anchor(&mut self, value: f64, now: Nanos) {
        if self.max > 0.0 {
            self.value = value;
        }
        self.since = self.since.max(now);
    }

    /// Sets `Still` and `Moving` from the anchor.
    #[inline]
    pub(crate) fn update_motion(&mut self, vital: &Vital, is_dead: bool) {
        let is_still = is_dead || self.max == 0.0 || (self.value == 0.0 && !vital.regen_from_empty);
        let has_room = (self.rate > 0.0 && self.value < self.max) || (self.rate < 0.0 && self.value > 0.0);
        self.set(PoolFlag::Still, is_still);
        self.set(PoolFlag::Moving, has_room && !is_still && self.value != self.rest);
    }

    /// Anchors the pool at `new` after a change from `old`, to move on from `since`. Says whether the pool's flags,
    /// tags and timer are still valid: the pool stays between the same thresholds, and reaches none of them sooner.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn move_to(&mut self, vital: &Vital, old: f64, new: f64, since: Nanos) -> bool {
        let is_set_back = || {
            let loss = if self.rate > 0.0 { old - new } else { new - old };
            loss > self.margin() && since >= self.since && old < self.max && new < self.max
        };
        let is_on_schedule = old > 0.0
            && new > 0.0
            && (self.rate == 0.0 || is_set_back())
            && self.stays_between_edges(vital, old, new);
        if self.max > 0.0 {
            self.value = new;
        }
        self.since = since;
        self.set(PoolFlag::Fresh, false);
        is_on_schedule
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn stays_between_edges(&self, vital: &Vital, old: f64, new: f64) -> bool {
        vital.bands.iter().all(|band| {
            let is_clear = |fraction: f64| {
                let edge = fraction * self.max;
                let margin = self.margin();
                (old > edge + margin && new > edge + margin) || (old < edge - margin && new < edge - margin)
            };
            band.at_least.is_none_or(is_clear) && band.at_most.is_none_or(is_clear)
        })
    }

    /// More than the dust and the rounding of any value in the pool.
    #[inline]
    fn margin(&self) -> f64 {
        2.0 * (self.max * number::RELATIVE_DUST + number::DUST)
    }

    /// The bound or the rest that it is moving to, and when it gets there.
    #[inline]
    pub(crate) fn arrival(&self) -> Option<(f64, Nanos)> {
        let bound = if self.rate > 0.0 { self.max } else { 0.0 };
        let goal = if self.rest.is_nan() { bound } else { self.rest };
        self.is(PoolFlag::Moving).then(|| (goal, self.crossing(goal, false)))
    }

    /// Anchors it at the level that [`Self::arrival`] gave.
    #[inline]
    pub(crate) fn arrive(&mut self, goal: f64, now: Nanos) {
        self.anchor(goal, now);
        if goal == self.rest {
            self.rate = 0.0;
        }
    }

    /// Moving bands stay as they are, since only a reader can work out their ends.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn standing(&self, vital: &Vital, now: Nanos) -> Standing {
        let mut changes = self.arrival().map_or(NEVER, |(_, time)| time);
        let mut is_depleted = false;
        if vital.depleted_tag.is_some() && (self.value == 0.0 || self.max == 0.0) && !self.is(PoolFlag::Dying)
        {
            is_depleted = !self.is(PoolFlag::Moving) || now < self.since;
            if is_depleted && self.is(PoolFlag::Moving) {
                changes = self.since;
            }
        }
        let mut bands = 0;
        for (index, band) in vital.bands.iter().enumerate() {
            let mut is_inside = true;
            let mut test_side = |fraction, is_lower| {
                let (holds_at_first, flips) = self.side(fraction, is_lower);
                is_inside &= holds_at_first != (now >= flips);
                changes = changes.min(if flips > now { flips } else { NEVER });
            };
            if let Some(fraction) = band.at_least {
                test_side(fraction, true);
            }
            if let Some(fraction) = band.at_most {
                test_side(fraction, false);
            }
            bands |= u32::from(is_inside) << index;
        }
        if !vital.is_plain {
            bands = bands & !vital.moving_bands | self.bands & vital.moving_bands;
            changes = changes.min(self.next_step(vital, now));
        }
        Standing { bands, is_depleted, changes }
    }

    /// Whether the anchor is on the inner side of a band's bound, and when moving changes that.
    ///
    /// Deciding by time rather than by value makes the tag and its timer agree to the nanosecond.
    #[inline]
    fn side(&self, fraction: f64, is_lower: bool) -> (bool, Nanos) {
        self.side_of_level(self.level_of(fraction), is_lower)
    }

    /// A pool without a maximum is below every fraction but 0.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn level_of(&self, fraction: f64) -> f64 {
        if self.max > 0.0 { fraction * self.max } else { fraction }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn side_of_level(&self, threshold: f64, is_lower: bool) -> (bool, Nanos) {
        let value = self.anchored();
        let dust = number::dust_of_amount(threshold.abs());
        let holds = if is_lower { value >= threshold - dust } else { value <= threshold + dust };
        let moves_inward = (self.rate > 0.0) == is_lower;
        (
            holds,
            if self.is(PoolFlag::Moving) && holds != moves_inward {
                self.crossing(threshold, holds)
            } else {
                NEVER
            },
        )
    }

    /// The first nanosecond at which the pool is at `threshold`, or with `beyond` past `threshold`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn crossing(&self, threshold: f64, beyond: bool) -> Nanos {
        /// The error of the few operations behind a value, as a share of the maximum.
        const NOISE: f64 = 1e-14;
        let nanos_per_unit = SECOND as f64 / self.rate;
        let exact = (threshold - self.value) * nanos_per_unit;
        let noise = number::min(self.max * NOISE * nanos_per_unit.abs(), 0.5);
        let (whole, floor) = time::truncate(exact + noise);
        let is_between_nanos = exact - noise > floor;
        self.since.saturating_add(whole.saturating_add(Nanos::from(beyond || is_between_nanos)).max(1))
    }
}

impl State {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn pool_position(&self, slot: Slot, vital: VitalIx) -> Result<usize, usize> {
        match self.list::<Pool>(slot) {
            // Most entities have every vital, and then each is at its own index.
            pools if pools.get(vital.get()).is_some_and(|pool| pool.vital == vital) => Ok(vital.get()),
            pools => sorted::search(pools, vital, |pool| pool.vital),
        }
    }

    pub(crate) fn pool_places(&self, slot: Slot) -> Range<u32> {
        let pools = self.hot[slot.get()].pools;
        pools.start()..pools.start() + pools.len() as u32
    }

    /// `wake` is in the entity's own time.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn pool_timer_at(&self, slot: Slot, vital: VitalIx, wake: Nanos) -> Timer {
        let order = TimerOrder::new(Phase::Vital, self.birth(slot));
        Timer { time: self.world_time(slot, Clock::Own, wake), order, slot, subject: vital.0.into() }
    }

    /// The pool's place in the arena, valid until the entity's kit changes.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn pool_place(&self, slot: Slot, vital: VitalIx) -> Option<u32> {
        Some(self.hot[slot.get()].pools.start() + self.pool_position(slot, vital).ok()? as u32)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn pool(&self, slot: Slot, vital: VitalIx) -> Option<Pool> {
        self.pool_position(slot, vital).ok().map(|position| self.up_to_date(slot, &self.list(slot)[position]))
    }

    pub(crate) fn pools(&self, slot: Slot) -> impl Iterator<Item = Pool> {
        self.list(slot).iter().map(move |pool| self.up_to_date(slot, pool))
    }

    #[inline]
    fn up_to_date(&self, slot: Slot, pool: &Pool) -> Pool {
        Pool {
            value: self.leased(slot, Lane::Vital(pool.vital)).map_or(pool.value, |(value, _)| value),
            ..*pool
        }
    }
}
