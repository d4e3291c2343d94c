//! The levels that formulas set or watch in a pool: its rest, the moving ends of bands, and steps of its fraction.

use super::Pool;
use crate::base::number;
use crate::base::time::{NEVER, Nanos};
use crate::rules::Vital;

impl Pool {
    /// The rate that takes a pool from `value` to `rest`. It is 0 there, and also if the rest is unknown.
    pub(crate) fn rate_toward(rest: f64, value: f64, regen: f64) -> f64 {
        match value.partial_cmp(&rest) {
            Some(std::cmp::Ordering::Less) => regen.abs(),
            Some(std::cmp::Ordering::Greater) => number::tidy(-regen.abs()),
            _ => 0.0,
        }
    }

    /// Whether it can take this rest without a new anchor: it has not moved there, or past there, yet.
    pub(crate) fn is_short_of(&self, rest: f64, now: Nanos) -> bool {
        self.arrival().is_none()
            || ((rest - self.value) * self.rate > 0.0 && self.crossing(rest, false) > now)
    }

    /// Whether it is on the inner side of a band's end at `now`, and when moving next changes that.
    pub(crate) fn is_within(&self, level: f64, is_lower: bool, now: Nanos) -> (bool, Nanos) {
        let (holds_at_first, flips) = self.side_of_level(level, is_lower);
        (holds_at_first != (now >= flips), if flips > now { flips } else { NEVER })
    }

    /// How many of `steps` equal steps the pool has reached, as formulas see it.
    pub(crate) fn step(&self, vital: &Vital, steps: u16, now: Nanos) -> u16 {
        // A followed step changes when the pool's timer runs, as a band's tag does, so that cached values agree.
        let is_due = self.wake <= now && vital.followed_steps.binary_search(&steps).is_ok();
        let now = if is_due { self.wake.saturating_sub(1) } else { now };
        let mut pool = *self;
        if let Some((goal, _)) = self.arrival().filter(|&(_, time)| time <= now) {
            pool.arrive(goal, now);
            pool.update_motion(vital, false);
        }
        pool.step_at(steps, now)
    }

    /// A number that changes whenever the pool reaches or leaves a followed step.
    pub(crate) fn sum_of_steps(&self, vital: &Vital, now: Nanos) -> u32 {
        vital.followed_steps.iter().map(|&steps| u32::from(self.step(vital, steps, now))).sum()
    }

    /// When it next reaches or leaves a followed step.
    #[cold]
    pub(super) fn next_step(&self, vital: &Vital, now: Nanos) -> Nanos {
        let next = |&steps: &u16| {
            let edge = self.step_at(steps, now) + u16::from(self.rate > 0.0);
            if (1..=steps).contains(&edge) { self.has_step(edge, steps, now).1 } else { NEVER }
        };
        vital.followed_steps.iter().map(next).min().unwrap_or(NEVER)
    }

    /// The value gives a guess, and the test that bands use decides.
    fn step_at(&self, steps: u16, now: Nanos) -> u16 {
        let mut step = (self.value_at(now) / self.max * f64::from(steps)) as u16;
        while step < steps && self.has_step(step + 1, steps, now).0 {
            step += 1;
        }
        while step > 0 && !self.has_step(step, steps, now).0 {
            step -= 1;
        }
        step
    }

    fn has_step(&self, step: u16, steps: u16, now: Nanos) -> (bool, Nanos) {
        self.is_within(self.level_of(f64::from(step) / f64::from(steps)), true, now)
    }
}
