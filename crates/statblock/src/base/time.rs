//! Time as whole nanoseconds.

use std::time::Duration;

pub(crate) type Nanos = u64;

pub(crate) const SECOND: Nanos = 1_000_000_000;
/// The end time of anything that lasts until removed.
pub(crate) const NEVER: Nanos = Nanos::MAX;
/// A world's clock stops here, after 292 years.
pub(crate) const END_OF_TIME: Nanos = i64::MAX as Nanos;
/// A named clock always reads this, and each tick moves what is due on it one `SECOND` closer.
/// So no entity needs a count of its ticks.
pub(crate) const TICK_NOW: Nanos = SECOND;

const SIGNED_RANGE: f64 = i64::MAX as f64;

/// To the nearest nanosecond. Negative is 0, and too long for the clock is [`NEVER`].
#[inline]
pub(crate) fn from_seconds(seconds: f64) -> Nanos {
    let exact = seconds * SECOND as f64;
    let (whole, floor) = truncate(exact);
    whole.saturating_add(Nanos::from(exact - floor >= 0.5))
}

/// The whole nanoseconds, from 0 to [`NEVER`], as an integer and as a float.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn truncate(nanos: f64) -> (Nanos, f64) {
    // Processors convert signed numbers in one step, and unsigned ones in a dozen.
    if (0.0..SIGNED_RANGE).contains(&nanos) {
        let whole = nanos as i64;
        (whole as Nanos, whole as f64)
    } else {
        let whole = nanos as Nanos;
        (whole, whole as f64)
    }
}

/// Rounded down, so that the last of three pulses every 2/3 s is not a nanosecond too late for 2 s.
#[inline]
pub(crate) fn period_from_seconds(seconds: f64) -> Nanos {
    const FLOAT_NOISE: f64 = 1e-15;
    (seconds * SECOND as f64 * (1.0 + FLOAT_NOISE)) as Nanos
}

#[inline]
pub(crate) fn to_seconds(nanos: Nanos) -> f64 {
    nanos as f64 / SECOND as f64
}

#[inline]
pub(crate) fn from_duration(duration: Duration) -> Nanos {
    duration.as_nanos().try_into().unwrap_or(NEVER)
}

/// `None` for [`NEVER`].
#[inline]
pub(crate) fn to_duration(nanos: Nanos) -> Option<Duration> {
    (nanos != NEVER).then(|| Duration::from_nanos(nanos))
}

/// The span from `now` to `end`, or [`NEVER`] if `end` is `NEVER`.
#[inline]
pub(crate) fn until(end: Nanos, now: Nanos) -> Nanos {
    if end == NEVER { NEVER } else { end.saturating_sub(now) }
}

#[inline]
pub(crate) fn scale(nanos: Nanos, factor: f64) -> Nanos {
    if nanos == NEVER || factor == 1.0 { nanos } else { from_seconds(to_seconds(nanos) * factor) }
}

/// How an entity's own time follows the world's, since its time scale last changed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeScale {
    pub world: Nanos,
    pub own: Nanos,
    /// Own nanoseconds per second of the world. Whole numbers make the two directions agree exactly.
    pub rate: u64,
    /// What the rate would be from the host's time scale alone, without the rules' attribute.
    pub host_rate: u64,
    /// The earliest own time that came due at `world`, where a timer made this change. A fast clock passes several
    /// nanoseconds at once, and the rest of that instant's timers need to know. Otherwise it is `own`.
    pub first_due: Nanos,
}

impl TimeScale {
    pub(crate) fn new(world: Nanos, own: Nanos, rate: u64, host_rate: u64) -> Self {
        Self { world, own, rate, host_rate, first_due: own }
    }

    #[inline(never)]
    pub(crate) fn own_at(self, world: Nanos) -> Nanos {
        let passed =
            u128::from(world.saturating_sub(self.world)) * u128::from(self.rate) / u128::from(SECOND);
        (u128::from(self.own) + passed).min(u128::from(NEVER - 1)) as Nanos
    }

    /// The first world time at which its own clock reads at least `own`.
    #[inline(never)]
    pub(crate) fn world_at(self, own: Nanos) -> Nanos {
        if own <= self.own {
            return self.world;
        }
        if own == NEVER || self.rate == 0 {
            return NEVER;
        }
        let passed = (u128::from(own - self.own) * u128::from(SECOND)).div_ceil(u128::from(self.rate));
        (u128::from(self.world) + passed).try_into().unwrap_or(NEVER)
    }
}

pub(crate) fn one_tick_closer(time: Nanos) -> Nanos {
    if time == NEVER { NEVER } else { time.saturating_sub(SECOND) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_are_never_late_and_decimals_are_exact() {
        assert_eq!(period_from_seconds(2.0 / 3.0), 666_666_666);
        for millis in 1..10_000 {
            assert_eq!(period_from_seconds(millis as f64 / 1000.0), millis * 1_000_000);
            assert_eq!(from_seconds(millis as f64 / 1000.0), millis * 1_000_000);
        }
    }

    #[test]
    fn seconds_saturate() {
        assert_eq!([-1.0, 1e30, f64::INFINITY].map(from_seconds), [0, NEVER, NEVER]);
    }

    #[test]
    fn a_time_scale_finds_the_first_moment() {
        let time_scale = TimeScale::new(100, 40, 333_333_333, 0);
        for own in 41..200 {
            let world = time_scale.world_at(own);
            assert!(time_scale.own_at(world) >= own && time_scale.own_at(world - 1) < own);
        }
    }
}
