//! Vars, and shields with a rate: numbers on an instance that are computed from an anchor when read, as pools are.

use super::Effect;
use crate::base::number;
use crate::base::time::{self, NEVER, Nanos, SECOND};

/// A number on an instance that may move by itself, or end the instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gauged {
    /// By its position in the effect's `vars`.
    Var(usize),
    Shield,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GaugeCell {
    /// A var's value at `Since`. That of a shield is [`CellRole::Shield`].
    Value,
    /// Per second of the holder's own time.
    Rate,
    /// In the holder's own time.
    Since,
    /// A var's `ends_at`, or the most that a shield can have.
    Bound,
    /// 1 if the var started above its `ends_at`, and otherwise -1.
    Side,
}

/// The offsets of the cells of one [`Gauged`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GaugeCells {
    pub value: usize,
    /// Those of `Rate` and `Since`.
    pub motion: Option<(usize, usize)>,
    pub bound: Option<usize>,
    pub side: Option<usize>,
}

impl GaugeCells {
    /// `now` is the holder's own time.
    fn unbounded(&self, cells: &[u64], now: Nanos) -> f64 {
        let value = f64::from_bits(cells[self.value]);
        self.motion.map_or(value, |(rate, since)| {
            value + f64::from_bits(cells[rate]) * time::to_seconds(now.saturating_sub(cells[since]))
        })
    }

    /// The holder's own time at which the number ends its instance, unless an action changes the number first.
    fn spent_at(&self, gauged: Gauged, cells: &[u64]) -> Nanos {
        let number = |offset: usize| f64::from_bits(cells[offset]);
        let rate = self.motion.map_or(0.0, |(rate, _)| number(rate));
        let (end, side) = match (gauged, self.bound.zip(self.side)) {
            (Gauged::Var(_), Some((bound, side))) => (number(bound), number(side)),
            (Gauged::Shield, _) if rate < 0.0 => (0.0, 1.0),
            _ => return NEVER,
        };
        let since = self.motion.map_or(0, |(_, since)| cells[since]);
        let value = number(self.value);
        if number::at_most(value * side, end * side) {
            since
        } else if rate * side < 0.0 {
            /// Keeps a time that is whole on paper from being rounded up to the next nanosecond.
            const FLOAT_NOISE: f64 = 1e-15;
            since.saturating_add(
                libm::ceil((end - value) / rate * SECOND as f64 * (1.0 - FLOAT_NOISE)) as Nanos
            )
        } else {
            NEVER
        }
    }
}

/// In each of these, `cells` are an instance's, and times are its holder's own.
impl Effect {
    pub(crate) fn var_in(&self, cells: &[u64], var: usize, now: Nanos) -> f64 {
        self.layout.gauges[var].1.unbounded(cells, now)
    }

    /// The cells of a shield that has a rate.
    #[inline]
    pub(crate) fn moving_shield(&self) -> Option<&GaugeCells> {
        self.layout.gauges.last().filter(|(gauged, _)| *gauged == Gauged::Shield).map(|(_, cells)| cells)
    }

    /// What the shield can still absorb; 0 without one.
    #[inline]
    pub(crate) fn shield_in(&self, cells: &[u64], now: impl FnOnce() -> Nanos) -> f64 {
        let Some(offset) = self.layout.shield else { return 0.0 };
        let Some(gauge) = self.moving_shield() else { return f64::from_bits(cells[offset]) };
        let most = gauge.bound.map_or(f64::MAX, |bound| f64::from_bits(cells[bound]));
        number::tidy(number::clamp(gauge.unbounded(cells, now()), 0.0, most))
    }

    /// When a var or a fading shield ends the instance. The time has passed if one has reached its end.
    pub(crate) fn spent_at(&self, cells: &[u64]) -> Nanos {
        self.layout.gauges.iter().map(|(gauged, gauge)| gauge.spent_at(*gauged, cells)).min().unwrap_or(NEVER)
    }
}
