//! The values that a search may try. Each has an index, so that a search ends at neighbours and tries round numbers.

use std::str::FromStr;

use crate::error::{Error, refuse};
use crate::settings::number;

/// The first round of a search cuts the range into so many parts.
const SCAN_PARTS: u64 = 16;
/// The largest end, and the most steps.
const LARGEST: f64 = 1e12;
/// Of a range, and of a step.
const SMALLEST: f64 = 1e-6;
/// Those of the finest step in the smallest range.
const MOST_DECIMALS: usize = 11;

/// A number of the rules and where to look for its value, parsed from `PATH=LOW..HIGH` or `PATH=LOW..HIGH:STEP`.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub(crate) path: String,
    low: f64,
    high: f64,
    step: Option<f64>,
}

impl FromStr for Search {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.rsplit_once('=').and_then(|(path, range)| Some((path, range.split_once("..")?)));
        let Some((path, (low, rest))) = parts else {
            refuse!("write `PATH=100..300`, or `PATH=100..300:5` to try only every fifth value");
        };
        let (high, step) = rest.split_once(':').map_or((rest, None), |(high, step)| (high, Some(step)));
        let (low, high, step) = (number(low)?, number(high)?, step.map(number).transpose()?);
        if low < -LARGEST || high > LARGEST || high - low < SMALLEST {
            refuse!("the range must go upward by at least {SMALLEST}, and lie within ±{LARGEST:e}");
        }
        let is_fit = |step: f64| step >= SMALLEST && (1.0..=LARGEST).contains(&steps(high - low, step));
        if !step.is_none_or(is_fit) {
            refuse!(
                "the step must be at least {SMALLEST}, and fit into the range from 1 to {LARGEST:e} times"
            );
        }
        Ok(Self { path: path.trim().to_owned(), low, high, step })
    }
}

/// How many whole steps fit, allowing for the rounding of decimals.
fn steps(span: f64, step: f64) -> f64 {
    (span / step + 1e-9).floor()
}

pub(super) struct Grid {
    /// The value of index 0.
    origin: f64,
    step: f64,
    first: u64,
    last: u64,
    /// The ends of the range, which `first` and `last` may overshoot by part of a step.
    ends: (f64, f64),
}

impl Grid {
    /// `accepts` says whether the rules load with a value, which shows a key that takes only whole numbers.
    pub(super) fn new(search: &Search, mut accepts: impl FnMut(f64) -> bool) -> Result<Self, Error> {
        let &Search { low, high, .. } = search;
        let by_steps = |origin: f64, step: f64| Self {
            origin,
            step,
            first: 0,
            last: steps(high - origin, step) as u64,
            ends: (low, high),
        };
        if let Some(step) = search.step {
            return Ok(by_steps(low, step));
        }
        let whole = low.midpoint(high).round();
        // A fraction on each side, since a key with a bound at `whole` refuses one of them too.
        if !accepts(whole + 0.125) && !accepts(whole - 0.125) && accepts(whole) {
            if high.floor() - low.ceil() < 1.0 {
                refuse!("`{}` takes whole numbers, and the range has fewer than two", search.path);
            }
            return Ok(by_steps(low.ceil(), 1.0));
        }
        // The range has from 100,000 to a million steps, and the origin is a multiple of a million steps.
        let exponent = (-6..=12).rfind(|&exponent| power_of_ten(exponent) <= high - low).unwrap_or(-6);
        let (step, cycle) = (power_of_ten(exponent - 5), power_of_ten(exponent + 1));
        let origin = (low / cycle).floor() * cycle;
        let last = ((high - origin) / step - 1e-6).ceil() as u64;
        Ok(Self { origin, step, first: ((low - origin) / step + 1e-6) as u64, last, ends: (low, high) })
    }

    /// Rounded to the decimals of the step and the range, as a rule file would hold it.
    pub(super) fn value(&self, index: u64) -> f64 {
        let decimals = decimals(self.step).max(decimals(self.ends.0)).min(MOST_DECIMALS);
        let value = self.origin + index as f64 * self.step;
        let rounded: f64 = format!("{value:.decimals$}").parse().unwrap_or(value);
        rounded.clamp(self.ends.0, self.ends.1) + 0.0
    }

    /// Both ends, and indices at about even distances between them.
    pub(super) fn scan(&self) -> Vec<u64> {
        let span = self.last - self.first;
        let leeway = span / SCAN_PARTS / 4;
        let marks = (1..SCAN_PARTS).map(|part| self.first + span * part / SCAN_PARTS);
        let inner = marks.map(|mark| roundest(mark - leeway, mark + leeway));
        let mut indices: Vec<_> = [self.first].into_iter().chain(inner).chain([self.last]).collect();
        indices.dedup();
        indices
    }
}

/// A round index near the middle of two, unless those are neighbours.
pub(super) fn between(low: u64, high: u64) -> Option<u64> {
    let margin = ((high - low) / 3).max(1);
    (high - low > 1).then(|| roundest(low + margin, high - margin))
}

/// Of the numbers from `low` to `high` that end in the most zeros, the one nearest to the middle.
fn roundest(low: u64, high: u64) -> u64 {
    let middle = low.midpoint(high);
    let rounded = (0..=12).rev().map(|zeros| 10_u64.pow(zeros)).map(|unit| (middle + unit / 2) / unit * unit);
    rounded.into_iter().find(|index| (low..=high).contains(index)).unwrap_or(middle)
}

/// Parsed, since only that gives the same number as a rule file on every platform.
fn power_of_ten(exponent: i32) -> f64 {
    format!("1e{exponent}").parse().unwrap_or(1.0)
}

pub(super) fn decimals(value: f64) -> usize {
    value.to_string().split_once('.').map_or(0, |(_, digits)| digits.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scan(range: &str) -> Vec<f64> {
        let grid = Grid::new(&format!("x={range}").parse().unwrap(), |_| true).unwrap();
        grid.scan().into_iter().map(|index| grid.value(index)).collect()
    }

    #[test]
    fn a_scan_rises_from_end_to_end_by_short_numbers() {
        let ranges = [
            (100.0, 300.0),
            (-0.7, 0.1),
            (0.123456789, 0.987654321),
            (-1e12, 1e12),
            (1e-6, 2e-6),
            (-5.0, -4.0),
        ];
        for (low, high) in ranges {
            let values = scan(&format!("{low}..{high}"));
            assert_eq!((values.len(), values[0], values[16]), (17, low, high));
            assert!(values.is_sorted_by(|a, b| a < b), "{values:?}");
            assert!(values[1..16].iter().all(|value| format!("{value:e}").len() <= 8), "{values:?}");
        }
    }

    #[test]
    fn a_step_counts_from_the_low_end() {
        assert_eq!(scan("0.05..0.4:0.1"), [0.05, 0.15, 0.25, 0.35]);
        assert_eq!(scan("0..0.3:0.1"), [0.0, 0.1, 0.2, 0.3]);
    }
}
