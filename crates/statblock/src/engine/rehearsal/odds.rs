//! Every value that a formula with dice can have, and how likely each is.

use crate::base::number;
use crate::base::random::{Counted, Dice, Numbers};

/// The most ways for the rolls of one formula to fall that are tried one by one.
const WAYS: u32 = 10_000;
/// The most evaluations of one formula, those of the search for thresholds included.
const EVALUATIONS: u32 = 2 * WAYS;
/// How many equal parts of a fraction's range are searched for thresholds.
const PARTS: u32 = 64;
/// How closely a threshold is found.
const PRECISION: f64 = 1e-12;
/// A threshold that only the tolerance of comparisons keeps from being a multiple of one in this many is taken as that.
const ROUND_ODDS: f64 = 1e6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    pub value: f64,
    pub probability: f64,
}

/// A formula has too many outcomes to list, or draws more than one fraction.
#[derive(Debug)]
pub(super) struct TooMany;

/// What one evaluation showed.
#[derive(Clone, Copy, PartialEq)]
struct Probe {
    /// As bits, so that a NaN equals itself.
    value: u64,
    /// The probability of these rolls; 0 if a lower way has already made the same rolls.
    share: f64,
    drew_fraction: bool,
}

pub(super) struct Search<F> {
    evaluate: F,
    most_outcomes: usize,
    /// The most ways that any evaluation has had.
    ways: u32,
    pub evaluations: u32,
    outcomes: Vec<Outcome>,
}

impl<F: FnMut(&mut Dice) -> f64> Search<F> {
    pub(super) fn new(evaluate: F, most_outcomes: usize) -> Self {
        Self { evaluate, most_outcomes, ways: 1, evaluations: 0, outcomes: Vec::new() }
    }

    /// Tries every face of every roll, and finds the fractions at which the value changes.
    pub(super) fn outcomes(&mut self) -> Result<Vec<Outcome>, TooMany> {
        let mut way = 0;
        while way < self.ways {
            let first = self.probe(way, 0.0)?;
            if first.drew_fraction {
                self.add_fractions(way, first)?;
            } else {
                self.add(first, 1.0)?;
            }
            way += 1;
        }
        Ok(std::mem::take(&mut self.outcomes))
    }

    fn add_fractions(&mut self, way: u32, mut current: Probe) -> Result<(), TooMany> {
        let mut current_since = 0.0;
        let mut low = 0.0;
        for part in 1..=PARTS {
            let end = f64::from(part) / f64::from(PARTS);
            let at_end = self.probe(way, end)?;
            while current != at_end {
                low = self.threshold(way, current, low, end)?;
                let changes_at = without_dust(low);
                self.add(current, changes_at - current_since)?;
                current = self.probe(way, low)?;
                current_since = changes_at;
            }
            low = end;
        }
        self.add(current, 1.0 - current_since)
    }

    /// A fraction just past the one at which the formula stops giving `at_low`.
    fn threshold(&mut self, way: u32, at_low: Probe, mut low: f64, mut high: f64) -> Result<f64, TooMany> {
        while high - low > PRECISION {
            let middle = (low + high) / 2.0;
            if self.probe(way, middle)? == at_low {
                low = middle;
            } else {
                high = middle;
            }
        }
        Ok(high)
    }

    fn probe(&mut self, way: u32, fraction: f64) -> Result<Probe, TooMany> {
        let mut dice = Dice { generator: Some(Numbers::Counted(Counted::new(way, fraction))), drew: false };
        let value = (self.evaluate)(&mut dice);
        let Some(Numbers::Counted(counted)) = dice.generator else { return Err(TooMany) };
        self.evaluations += 1;
        self.ways = self.ways.max(counted.ways);
        if counted.fractions > 1 || self.ways > WAYS || self.evaluations > EVALUATIONS {
            return Err(TooMany);
        }
        let share = if counted.rest == 0 { 1.0 / f64::from(counted.ways) } else { 0.0 };
        Ok(Probe { value: value.to_bits(), share, drew_fraction: counted.fractions > 0 })
    }

    /// `width` is how much of the fraction's range gives this probe.
    fn add(&mut self, probe: Probe, width: f64) -> Result<(), TooMany> {
        let probability = probe.share * width;
        match self.outcomes.iter_mut().find(|known| known.value.to_bits() == probe.value) {
            Some(known) => known.probability += probability,
            None if probability == 0.0 => {}
            None => self.outcomes.push(Outcome { value: f64::from_bits(probe.value), probability }),
        }
        if self.outcomes.len() > self.most_outcomes { Err(TooMany) } else { Ok(()) }
    }
}

fn without_dust(fraction: f64) -> f64 {
    let rounded = number::round(fraction * ROUND_ODDS) / ROUND_ODDS;
    if (fraction - rounded).abs() <= 2.0 * number::DUST { rounded } else { fraction }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_odds(formula: impl FnMut(&mut Dice) -> f64, expected: &[(f64, f64)]) {
        let mut found = Search::new(formula, 256).outcomes().unwrap();
        found.sort_by(|a, b| a.value.total_cmp(&b.value));
        assert_eq!(found.len(), expected.len(), "{found:?}");
        for (outcome, &(value, probability)) in found.iter().zip(expected) {
            assert!(outcome.value == value && (outcome.probability - probability).abs() < 1e-10, "{found:?}");
        }
    }

    #[test]
    fn the_thresholds_of_a_fraction_are_found() {
        assert_odds(|dice| if dice.draw() < 0.49 { 60.0 } else { 30.0 }, &[(30.0, 0.51), (60.0, 0.49)]);
        assert_odds(|dice| (dice.draw() < 0.0001).into(), &[(0.0, 0.9999), (1.0, 0.0001)]);
        assert_odds(|dice| (0.3..0.4).contains(&dice.draw()).into(), &[(0.0, 0.9), (1.0, 0.1)]);
    }

    #[test]
    fn a_certain_comparison_has_one_outcome() {
        assert_odds(|dice| crate::base::number::at_least(dice.draw(), 1.0).into(), &[(0.0, 1.0)]);
    }

    #[test]
    fn a_roll_that_only_some_draws_lead_to_has_their_share() {
        let expected = [(0.0, 0.5), (1.0, 0.25), (2.0, 0.25)];
        assert_odds(|dice| if dice.roll(0.0, 1.0) == 1.0 { dice.roll(1.0, 2.0) } else { 0.0 }, &expected);
        assert_odds(|dice| if dice.draw() < 0.5 { 0.0 } else { dice.roll(1.0, 2.0) }, &expected);
    }

    #[test]
    fn what_cannot_be_listed_is_refused() {
        let is_refused = |formula: fn(&mut Dice) -> f64| Search::new(formula, 256).outcomes().is_err();
        assert!(is_refused(|dice| dice.draw()));
        assert!(is_refused(|dice| (dice.draw() < dice.draw()).into()));
        assert!(is_refused(|dice| (dice.roll(1.0, 1e300) < 5.0).into()));
    }
}
