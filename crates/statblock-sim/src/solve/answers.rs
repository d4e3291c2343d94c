//! What the values that have been tried say about the goal, and which to try next.
//!
//! An answer's interval holds every value whose own 95% interval holds the goal, and reaches to the nearest value on each
//! side that misses the goal. So it needs no slope, and holds for steps and for figures that rise and fall.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use super::grid;
use crate::estimate::Estimate;

/// An answer's value and ends are found to within this part of its interval.
const PRECISION: u64 = 16;
/// Without an answer, the gaps beside the nearest miss are cut down to this part of the range.
const PEAK_PRECISION: u64 = 256;
/// A figure that misses the goal by so many times the reach of its interval does so by chance once in a thousand.
const CLEAR: f64 = 1.7;
/// A figure within this part of the goal meets it. Without that, fights that leave nothing to chance would never meet one.
const TOLERANCE: f64 = 1e-4;

/// A place in the range where the fights meet the goal, or may.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// Of the values that were tried there, the one that came nearest to the goal.
    pub value: f64,
    /// The low end of the 95% confidence interval.
    pub low: f64,
    /// Its high end.
    pub high: f64,
    /// How the goal is met.
    pub kind: AnswerKind,
}

/// How the goal is met at an [`Answer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AnswerKind {
    /// The figure is on one side of the goal at `low`, on the other at `high`, and within chance of the goal between them.
    Crossing,
    /// The figure jumps over the goal from `low` to `high`, which are neighbours among the values that can be tried.
    Jump,
    /// The figure comes within chance of the goal, but is not seen to pass it.
    Touch,
}

pub(super) struct Trial {
    pub index: u64,
    pub value: f64,
    /// With a value and an interval.
    pub estimate: Estimate,
}

/// The figure over the values that have been tried.
pub(super) struct Curve {
    goal: f64,
    /// Rising.
    trials: Vec<Trial>,
}

impl Curve {
    pub(super) fn new(goal: f64) -> Self {
        Self { goal, trials: Vec::new() }
    }

    pub(super) fn trials(&self) -> &[Trial] {
        &self.trials
    }

    pub(super) fn insert(&mut self, trial: Trial) {
        self.trials.insert(self.trials.partition_point(|known| known.index < trial.index), trial);
    }

    pub(super) fn answers(&self) -> Vec<Answer> {
        let answer = |span: RangeInclusive<usize>| {
            let (first, last) = (*span.start(), *span.end());
            let passes = self.side(first).is_ne() && self.side(first) == self.side(last).reverse();
            let kind = match (passes, span.clone().any(|position| self.side(position).is_eq())) {
                (true, true) => AnswerKind::Crossing,
                (true, false) => AnswerKind::Jump,
                (false, _) => AnswerKind::Touch,
            };
            let value = self.trials[self.nearest(span)].value;
            Answer { value, low: self.trials[first].value, high: self.trials[last].value, kind }
        };
        self.spans().into_iter().map(answer).collect()
    }

    /// The indices to try next, rising; none once the search is done.
    pub(super) fn next_indices(&self) -> Vec<u64> {
        let index = |position: usize| self.trials[position].index;
        let split = |after: usize, finest: u64| {
            let (low, high) = (index(after), index(after + 1));
            grid::between(low, high).filter(|_| high - low > finest)
        };
        let (spans, last) = (self.spans(), self.trials.len() - 1);
        if spans.is_empty() {
            // A peak between two values may still reach the goal.
            let nearest = self.nearest(0..=last);
            let gaps = nearest.saturating_sub(1)..last.min(nearest + 1);
            return gaps
                .filter_map(|after| split(after, (index(last) - index(0)) / PEAK_PRECISION))
                .collect();
        }
        let class = |position| (self.side(position), self.miss(position) > 0.0);
        let mut indices = Vec::new();
        for (first, last) in spans.into_iter().map(RangeInclusive::into_inner) {
            let changes = (first..last).filter(|&after| class(after) != class(after + 1));
            indices
                .extend(changes.filter_map(|after| split(after, (index(last) - index(first)) / PRECISION)));
        }
        indices
    }

    /// The positions of the trials of each answer.
    fn spans(&self) -> Vec<RangeInclusive<usize>> {
        let may_meet = |&after: &usize| self.side(after).is_eq() || self.side(after) != self.side(after + 1);
        let mut spans: Vec<RangeInclusive<usize>> = Vec::new();
        for after in (0..self.trials.len() - 1).filter(may_meet) {
            match spans.last_mut() {
                // One value in twenty misses by chance, so only a clear miss parts two answers.
                Some(span) if !(*span.end()..=after).any(|position| self.is_clear(position)) => {
                    *span = *span.start()..=after + 1;
                }
                _ => spans.push(after..=after + 1),
            }
        }
        spans
    }

    /// Of equally near ones, the one with the fewest decimals.
    fn nearest(&self, positions: RangeInclusive<usize>) -> usize {
        let first = *positions.start();
        let decimals = |position: usize| grid::decimals(self.trials[position].value);
        let nearer = |&one: &usize, &other: &usize| {
            let by_miss = self.miss(one).abs().total_cmp(&self.miss(other).abs());
            self.side(one)
                .is_ne()
                .cmp(&self.side(other).is_ne())
                .then(by_miss)
                .then(decimals(one).cmp(&decimals(other)))
        };
        positions.min_by(nearer).unwrap_or(first)
    }

    /// How far the figure is above the goal.
    fn miss(&self, position: usize) -> f64 {
        self.trials[position].estimate.value.unwrap_or_default() - self.goal
    }

    /// How far the figure's interval reaches toward the goal.
    fn reach(&self, position: usize) -> f64 {
        let estimate = &self.trials[position].estimate;
        let (value, (low, high)) = estimate.value.zip(estimate.interval).unwrap_or_default();
        let reach = if value > self.goal { value - low } else { high - value };
        reach.clamp(self.goal * TOLERANCE, f64::MAX)
    }

    /// Where the figure is beside the goal. `Equal` is within chance.
    fn side(&self, position: usize) -> Ordering {
        let miss = self.miss(position);
        if miss.abs() <= self.reach(position) { Ordering::Equal } else { miss.total_cmp(&0.0) }
    }

    fn is_clear(&self, position: usize) -> bool {
        self.miss(position).abs() > CLEAR * self.reach(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::Dice;
    use crate::solve::grid::Grid;

    /// Searches 0..1 for the value at which 200 coins come up half the time, where that is their chance squared.
    fn search(sample: u64, shares_seeds: bool) -> Vec<Answer> {
        let grid = Grid::new(&"x=0..1".parse().unwrap(), |_| true).unwrap();
        let (mut curve, mut wanted) = (Curve::new(0.5), grid.scan());
        while !wanted.is_empty() {
            for index in wanted {
                let value = grid.value(index);
                let mut dice = Dice::new(sample << 32 | if shares_seeds { 0 } else { index });
                let hits = (0..200).filter(|_| dice.fraction() < value * value).count();
                curve.insert(Trial { index, value, estimate: Estimate::rate(hits as u64, 200) });
            }
            wanted = curve.next_indices();
        }
        assert!(curve.trials().len() < 60);
        curve.answers()
    }

    /// A small change of the rules may leave most fights as they were, or stir them all.
    #[test]
    fn at_least_95_of_100_intervals_hold_the_truth_and_none_is_far_too_wide() {
        let truth = 0.5_f64.sqrt();
        for shares_seeds in [true, false] {
            let found: Vec<_> = (0..400).map(|sample| search(sample, shares_seeds)).collect();
            let holds = |answers: &&Vec<Answer>| answers.iter().any(|it| it.low <= truth && truth <= it.high);
            let held = found.iter().filter(holds).count();
            // 372 is two standard errors below 95%.
            assert!(held >= 372, "{held}");
            // The rate's interval is 0.139 wide, and its slope is 1.41.
            let width = found.iter().flatten().map(|answer| answer.high - answer.low).sum::<f64>() / 400.0;
            assert!((0.09..0.13).contains(&width), "{width}");
        }
    }
}
