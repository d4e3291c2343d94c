//! The two figures that a search and a ranking look at: how often a side wins, and how long a fight lasts.

use std::time::Duration;

use crate::error::{Error, refuse};
use crate::estimate::{ENOUGH, Estimate};
use crate::scoreboard::Scoreboard;
use crate::settings::Seeds;
use crate::sums::Sums;

/// How one fight ended for one side.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Outcome {
    pub is_won: bool,
    pub length: Duration,
}

impl Outcome {
    pub(crate) fn of(scoreboard: &Scoreboard<'_>, side: usize) -> Self {
        Self { is_won: scoreboard.winner() == Some(side), length: scoreboard.length() }
    }
}

/// How many fights ended for one side.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outcomes {
    wins: u64,
    /// In seconds, of every fight.
    lengths: Sums,
    /// The fights that reached the time limit.
    pub timed_out: u64,
}

impl Outcomes {
    pub(crate) fn add(&mut self, outcome: Outcome, time_limit: Duration) {
        self.wins += u64::from(outcome.is_won);
        self.lengths.add(outcome.length.as_secs_f64());
        self.timed_out += u64::from(outcome.length >= time_limit);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.wins += other.wins;
        self.lengths.merge(&other.lengths);
        self.timed_out += other.timed_out;
    }

    pub(crate) fn win_rate(&self) -> Estimate {
        Estimate::rate(self.wins, self.lengths.fights)
    }

    pub(crate) fn length(&self) -> Estimate {
        Estimate::mean(&self.lengths, self.lengths.fights, f64::MAX)
    }
}

/// Refuses too few seeds for a mean to have an interval.
pub(crate) fn check_seeds(seeds: Seeds) -> Result<(), Error> {
    if seeds.count() < ENOUGH {
        refuse!("{} seeds are too few for an interval; give at least {ENOUGH}", seeds.count());
    }
    Ok(())
}
