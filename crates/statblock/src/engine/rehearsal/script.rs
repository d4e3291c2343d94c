//! How the dice fall in each run of an estimate.

use super::odds::{Outcome, Search, TooMany};
use crate::base::random::{Dice, Extreme, Numbers, Stratified};
use crate::formula::Formula;

/// The most runs in which every outcome is tried.
const EXACT_RUNS: usize = 256;

#[derive(Clone, Copy, Default)]
pub(crate) enum Plan {
    /// The middle roll and the likelier side, as in a preview.
    #[default]
    Middle,
    /// One path through the tree of all outcomes. [`Script::next_path`] moves on to the next.
    Path,
    /// One of [`Stratified::SAMPLES`] runs that are equally likely.
    Sample(u8),
    /// Each roll in the rules is always lowest or always highest, as its bit says.
    Extremes(u32),
}

#[derive(Default)]
pub(crate) struct Script {
    plan: Plan,
    /// Whether a run in the middle has met a roll or a chance.
    pub has_drawn: bool,
    /// Whether the tree has proved to have too many paths.
    pub is_too_wide: bool,
    /// How often formulas have been evaluated to list their outcomes.
    pub evaluations: u64,
    /// The choices of the current path, in the order in which a run meets them.
    path: Vec<Choice>,
    /// How many of those choices this run has met.
    depth: usize,
    /// The product of the numbers of outcomes of the choices that this run has met.
    width: usize,
    /// In the order in which runs first met them, which unlike their addresses is the same everywhere.
    sites: Vec<Site>,
    /// How many bits of [`Plan::Extremes`] the sites have taken.
    bits: u32,
}

struct Choice {
    outcomes: Vec<Outcome>,
    taken: usize,
}

/// A formula in the rules that rolls, or that is a chance.
struct Site {
    address: usize,
    /// How often this run has met the formula.
    visits: u64,
    first_bit: Option<u32>,
}

impl Script {
    pub(crate) fn start_run(&mut self, plan: Plan) {
        self.plan = plan;
        self.depth = 0;
        self.width = 1;
        self.sites.iter_mut().for_each(|site| site.visits = 0);
    }

    pub(crate) fn path_probability(&self) -> f64 {
        self.path.iter().map(|choice| choice.outcomes[choice.taken].probability).product()
    }

    /// Gives `false` once every path has been taken.
    pub(crate) fn next_path(&mut self) -> bool {
        while let Some(choice) = self.path.last_mut() {
            choice.taken += 1;
            if choice.taken < choice.outcomes.len() {
                return true;
            }
            self.path.pop();
        }
        false
    }

    /// How many values of [`Plan::Extremes`] differ, for the rolls that have been met so far.
    pub(crate) fn extremes(&self) -> u32 {
        1 << self.bits.min(Extreme::BITS)
    }

    /// The value of a formula that rolls. `evaluate` works the formula out with the dice that it is given.
    pub(in crate::engine) fn value(
        &mut self,
        formula: &Formula,
        mut evaluate: impl FnMut(&mut Dice) -> f64,
    ) -> f64 {
        match self.plan {
            Plan::Middle => self.middle(evaluate),
            Plan::Path => {
                let mut search = Search::new(&mut evaluate, EXACT_RUNS);
                let chosen = self.choose(|| search.outcomes());
                self.evaluations += u64::from(search.evaluations);
                chosen.unwrap_or_else(|TooMany| self.middle(evaluate))
            }
            Plan::Sample(sample) => {
                let position = self.site(formula);
                let site = &mut self.sites[position];
                site.visits += 1;
                // The low bits are left for counting the draws within the formula.
                let draw = (position as u64) << 40 | site.visits << 16;
                evaluate(&mut loaded(Numbers::Stratified(Stratified { sample, draw })))
            }
            Plan::Extremes(highs) => {
                let position = self.site(formula);
                let draw = self.sites[position].first_bit.unwrap_or(self.bits);
                let mut dice = loaded(Numbers::Extreme(Extreme { highs, draw }));
                let value = evaluate(&mut dice);
                if let (true, Some(Numbers::Extreme(extreme))) = (dice.drew, dice.generator) {
                    self.sites[position].first_bit = Some(draw);
                    self.bits = self.bits.max(extreme.draw);
                }
                value
            }
        }
    }

    /// Whether a chance comes up. `chance` is the value of `formula`.
    pub(in crate::engine) fn happens(&mut self, formula: &Formula, chance: f64) -> bool {
        let mut middle = Dice::default();
        let is_likely = middle.happens(chance);
        if !middle.drew {
            return is_likely;
        }
        let value = if let Plan::Path = self.plan {
            let sides = [
                Outcome { value: 1.0, probability: chance },
                Outcome { value: 0.0, probability: 1.0 - chance },
            ];
            self.choose(|| Ok(sides.to_vec())).unwrap_or(is_likely.into())
        } else {
            self.value(formula, |dice| dice.happens(chance).into())
        };
        value == 1.0
    }

    fn middle(&mut self, mut evaluate: impl FnMut(&mut Dice) -> f64) -> f64 {
        let mut dice = Dice::default();
        let value = evaluate(&mut dice);
        self.has_drawn |= dice.drew;
        value
    }

    /// Follows the path, and extends the path once the run has come to its end.
    fn choose(&mut self, outcomes: impl FnOnce() -> Result<Vec<Outcome>, TooMany>) -> Result<f64, TooMany> {
        if self.is_too_wide {
            return Err(TooMany);
        }
        if self.depth == self.path.len() {
            let outcomes = outcomes().inspect_err(|TooMany| self.is_too_wide = true)?;
            self.path.push(Choice { outcomes, taken: 0 });
        }
        let choice = &self.path[self.depth];
        self.depth += 1;
        self.width *= choice.outcomes.len();
        self.is_too_wide = self.width > EXACT_RUNS;
        Ok(choice.outcomes[choice.taken].value)
    }

    /// The formula's position in `sites`.
    fn site(&mut self, formula: &Formula) -> usize {
        let address = std::ptr::from_ref(formula).addr();
        self.sites.iter().position(|site| site.address == address).unwrap_or_else(|| {
            self.sites.push(Site { address, visits: 0, first_bit: None });
            self.sites.len() - 1
        })
    }
}

fn loaded(numbers: Numbers) -> Dice {
    Dice { generator: Some(numbers), drew: false }
}
