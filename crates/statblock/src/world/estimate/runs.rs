//! Which runs an estimate makes: one if no dice are drawn, else every outcome if there are few, else a sample.

use super::totals::{EstimatedTotals, Tally};
use crate::api::{Command, EventKind, EventLog};
use crate::base::error::Error;
use crate::base::random::Stratified;
use crate::engine::rehearsal::{Applied, Plan, Rehearsal, Subject, Sums};
use crate::engine::{Engine, RunMode, Work};
use crate::state::State;
use crate::world::World;

/// The work after which a search, a sample or the extremes stop, each, in transactions and actions.
const STAGE_EFFORT: u64 = 40_000;
/// Trying a formula this often counts as one action.
const EVALUATIONS_PER_EFFORT: u64 = 4;
/// Copying this much of a sandbox counts as one action.
const BYTES_PER_EFFORT: usize = 512;

/// Copies of the entities that an estimate can reach, as each run finds them.
pub(super) struct Sandbox<'a> {
    world: &'a World,
    state: State,
    work: Work,
    events: EventLog,
}

impl<'a> Sandbox<'a> {
    pub(super) fn new(world: &'a World, command: Command) -> Self {
        let mut events = EventLog::default();
        events.record_only(&[EventKind::LimitReached]);
        let mut sandbox = Self { world, state: world.sandbox_for(&[command]), work: Work::default(), events };
        sandbox.engine().reset_time_scales();
        sandbox
    }

    pub(super) fn engine(&mut self) -> Engine<'_> {
        let Self { world, state, work, events } = self;
        let mode = RunMode::Preview { real: &world.state };
        Engine::new(world.rules.compiled(), &world.host, state, work, events, mode)
    }

    /// Also gives the application of the run with the middle rolls. Only a failure of that run is an error: any other
    /// run that fails counts with what it has done, as in the game.
    pub(super) fn explore(
        self,
        subject: Subject,
        play: impl Fn(&mut Engine<'_>) -> Result<(), Error>,
    ) -> Result<(EstimatedTotals, Option<Applied>), Error> {
        let rules = self.world.rules.compiled();
        let start = self.state.clone();
        let mut runs = Runs { sandbox: self, start, rehearsal: Rehearsal::new(subject), play, effort: 0 };
        let (result, sums) = runs.run(Plan::Middle);
        result?;
        let applied = runs.rehearsal.run.applied.take();
        let mut tally = Tally::default();
        let has_drawn = runs.rehearsal.script.has_drawn;
        tally.add(sums, if has_drawn { 0.0 } else { 1.0 });
        let is_sampled = has_drawn && !runs.try_every_path(&mut tally);
        if is_sampled {
            tally.drop_weights();
            runs.sample(&mut tally);
            runs.try_extremes(&mut tally);
        }
        Ok((tally.totals(rules, is_sampled), applied))
    }
}

struct Runs<'a, F> {
    sandbox: Sandbox<'a>,
    start: State,
    rehearsal: Rehearsal,
    play: F,
    /// Of the current stage.
    effort: u64,
}

impl<F: Fn(&mut Engine<'_>) -> Result<(), Error>> Runs<'_, F> {
    /// Says whether every path was tried.
    fn try_every_path(&mut self, tally: &mut Tally) -> bool {
        self.effort = 0;
        while self.effort + self.rehearsal.script.evaluations / EVALUATIONS_PER_EFFORT < STAGE_EFFORT {
            let (_, sums) = self.run(Plan::Path);
            let script = &mut self.rehearsal.script;
            if script.is_too_wide {
                return false;
            }
            tally.add(sums, script.path_probability());
            if !script.next_path() {
                return true;
            }
        }
        false
    }

    fn sample(&mut self, tally: &mut Tally) {
        self.effort = 0;
        let mut sample = 0;
        while sample < Stratified::SAMPLES && self.effort < STAGE_EFFORT {
            tally.add(self.run(Plan::Sample(sample)).1, 1.0);
            sample += 1;
        }
    }

    /// All highest and all lowest come first, since those are usually the ends of the range.
    fn try_extremes(&mut self, tally: &mut Tally) {
        self.effort = 0;
        tally.add(self.run(Plan::Extremes(u32::MAX)).1, 0.0);
        tally.add(self.run(Plan::Extremes(0)).1, 0.0);
        let mut highs = 1;
        while highs + 1 < self.rehearsal.script.extremes() && self.effort < STAGE_EFFORT {
            tally.add(self.run(Plan::Extremes(highs)).1, 0.0);
            highs += 1;
        }
    }

    fn run(&mut self, plan: Plan) -> (Result<(), Error>, Sums) {
        let sandbox = &mut self.sandbox;
        sandbox.state.clone_from(&self.start);
        sandbox.work.command.effort = 0;
        sandbox.events.truncate(0);
        self.rehearsal.script.start_run(plan);
        let result = (self.play)(&mut sandbox.engine().rehearsing(&mut self.rehearsal));
        self.effort += sandbox.work.command.effort + (self.start.bytes() / BYTES_PER_EFFORT) as u64;
        let mut sums = std::mem::take(&mut self.rehearsal.run.sums);
        // Only `limit_reached` is recorded.
        sums.is_cut_off |= !sandbox.events.events().is_empty();
        (result, sums)
    }
}
