//! Finds the value of a number in the rules at which the fights meet a goal.

mod answers;
mod grid;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

pub use answers::{Answer, AnswerKind};
use answers::{Curve, Trial};
use grid::Grid;
pub use grid::Search;
use statblock_scenario::format_time;

use crate::arena::Arena;
use crate::error::{Error, hint, refuse};
use crate::estimate::Estimate;
use crate::outcomes::{self, Outcome, Outcomes};
use crate::plan::Plan;
use crate::settings::{Seeds, Sweep};
use crate::simulation::Simulation;
use crate::threads::{self, Job};

/// Of one search.
const MOST_TRIALS: usize = 200;

/// What [`Simulation::solve`] looks for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// That a side wins this share of all fights, from 0 to 1. The text is the side's name, or a member's.
    WinRate(String, f64),
    /// That the mean fight lasts this long, whoever wins. A draw counts up to its end.
    Length(Duration),
}

/// What [`Simulation::solve`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// Rising. It is empty if no value in the range meets the goal.
    pub answers: Vec<Answer>,
    /// Each value that was tried, rising, with the win rate or the seconds that it gave.
    pub tried: Vec<(f64, Estimate)>,
    pub(crate) plan: Plan,
    pub(crate) seeds: Seeds,
    pub(crate) path: String,
    /// With the side's own name.
    pub(crate) goal: Goal,
    /// Whether a fight reached the time limit at an answer, or without answers at any value.
    pub(crate) has_timeouts: bool,
}

impl Goal {
    /// A share, or seconds.
    pub(crate) fn figure(&self) -> f64 {
        match self {
            Self::WinRate(_, share) => *share,
            Self::Length(length) => length.as_secs_f64(),
        }
    }
}

impl Simulation {
    /// Finds the values of a number in the rules at which the fights meet a goal. Every value that is tried gets all the
    /// seeds, and the threads change nothing.
    ///
    /// `progress` is told of the fights that have just finished. If it breaks, the search ends with an error.
    pub fn solve(
        &self,
        search: &Search,
        goal: &Goal,
        seeds: Seeds,
        threads: NonZeroUsize,
        progress: impl Fn(u64) -> ControlFlow<()> + Sync,
    ) -> Result<Solution, Error> {
        outcomes::check_seeds(seeds)?;
        self.plan.check_one_point()?;
        let (goal, side) = self.check_goal(goal)?;
        let mut simulation = self.clone();
        simulation.add_sweep(Sweep { path: search.path.clone(), values: Vec::new() })?;
        let mut trials = Trials { simulation, side };
        let grid = Grid::new(search, |value| trials.accepts(value))?;

        let (mut curve, mut timed_out) = (Curve::new(goal.figure()), BTreeMap::new());
        let mut wanted = grid.scan();
        while !wanted.is_empty() {
            trials.set_values(wanted.iter().map(|&index| grid.value(index)).collect());
            for (&index, outcomes) in wanted.iter().zip(threads::run(&trials, seeds, threads, &progress)?) {
                let estimate = match goal {
                    Goal::WinRate(..) => outcomes.win_rate(),
                    Goal::Length(_) => outcomes.length(),
                };
                curve.insert(Trial { index, value: grid.value(index), estimate });
                timed_out.insert(index, outcomes.timed_out > 0);
            }
            wanted = curve.next_indices();
            wanted.truncate(MOST_TRIALS - curve.trials().len());
        }

        let answers = curve.answers();
        let is_reported = |value| answers.is_empty() || answers.iter().any(|answer| answer.value == value);
        Ok(Solution {
            has_timeouts: curve
                .trials()
                .iter()
                .any(|trial| timed_out[&trial.index] && is_reported(trial.value)),
            tried: curve.trials().iter().map(|trial| (trial.value, trial.estimate)).collect(),
            answers,
            plan: self.plan.clone(),
            seeds,
            path: search.path.clone(),
            goal,
        })
    }

    /// The goal with the side's own name, and the position of the side whose wins are counted.
    fn check_goal(&self, goal: &Goal) -> Result<(Goal, usize), Error> {
        let (sides, time_limit) = (&self.plan.sides, self.plan.time_limit());
        match goal {
            Goal::WinRate(_, share) if !(0.0..=1.0).contains(share) => {
                refuse!("a share of the fights is from 0 to 1, and {share} is not")
            }
            Goal::WinRate(name, share) => {
                let by_member = || sides.iter().position(|side| side.members.contains(name));
                let Some(side) = sides.iter().position(|side| side.name == *name).or_else(by_member) else {
                    let names = sides.iter().map(|side| &side.name).chain(self.plan.fighters());
                    refuse!("there is no side or fighter `{name}`{}", hint(name, names.map(String::as_str)));
                };
                Ok((Goal::WinRate(sides[side].name.clone(), *share), side))
            }
            Goal::Length(length) if *length >= time_limit => refuse!(
                "fights are cut off after {}; raise the time limit well above {}",
                format_time(time_limit),
                format_time(*length)
            ),
            Goal::Length(_) => Ok((goal.clone(), 0)),
        }
    }
}

/// One round of a search. The simulation's last sweep has the values of the round.
struct Trials {
    simulation: Simulation,
    side: usize,
}

impl Trials {
    fn set_values(&mut self, values: Vec<f64>) {
        if let Some(sweep) = self.simulation.plan.sweeps.last_mut() {
            sweep.values = values;
        }
    }

    /// Whether the rules load with this value.
    fn accepts(&mut self, value: f64) -> bool {
        self.set_values(vec![value]);
        self.simulation.rules_at(0).is_ok()
    }
}

impl Job for Trials {
    type Arenas = Arena;
    type Totals = Outcomes;

    fn points(&self) -> usize {
        self.simulation.plan.points()
    }

    fn prepare(&self, point: usize) -> Result<Arena, Error> {
        self.simulation.arena(point).map(Arena::without_measures)
    }

    fn fight(&self, arena: &mut Arena, point: usize, seeds: Seeds) -> Result<Outcomes, Error> {
        let (plan, mut outcomes) = (&self.simulation.plan, Outcomes::default());
        for seed in seeds.first..=seeds.last {
            let scoreboard = arena.fight(seed, &mut |_, _| {}).map_err(|error| plan.blame(point, error))?;
            outcomes.add(Outcome::of(&scoreboard, self.side), plan.time_limit());
        }
        Ok(outcomes)
    }

    fn merge(outcomes: &mut Outcomes, more: &Outcomes) {
        outcomes.merge(more);
    }
}
