//! Which runs an estimate makes: one if no dice are drawn, else every outcome if there are few, else a sample.

use super::totals::{EstimatedTotals, Sums, Tally};
use crate::api::{Command, Detail, EventKind, EventLog};
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::ids::{AbilityId, EffectId};
use crate::base::random::Stratified;
use crate::engine::rehearsal::{Applied, Plan, Rehearsal};
use crate::engine::{Engine, RunMode, Work};
use crate::state::State;
use crate::world::World;

/// The work after which a search, a sample or the extremes stop, each: transactions, actions and formulas tried.
const STAGE_EFFORT: u64 = 100_000;
/// Copying this much of a sandbox counts as one action.
const BYTES_PER_EFFORT: usize = 512;

/// Copies of the entities that an estimate can reach, as each run finds them.
pub(super) struct Sandbox<'a> {
    world: &'a World,
    state: State,
    work: Work,
    events: EventLog,
}

/// What the run with the middle rolls showed.
pub(super) struct Middle<T> {
    pub result: T,
    pub applied: Option<Applied>,
}

impl<'a> Sandbox<'a> {
    pub(super) fn new(world: &'a World, command: Command) -> Self {
        let mut events = EventLog::default();
        events.record_only(&[EventKind::Damaged, EventKind::Healed, EventKind::LimitReached]);
        let mut sandbox = Self { world, state: world.sandbox_for(&[command]), work: Work::default(), events };
        sandbox.engine().reset_time_scales();
        sandbox
    }

    pub(super) fn engine(&mut self) -> Engine<'_> {
        let Self { world, state, work, events } = self;
        let mode = RunMode::Preview { real: &world.state };
        Engine::new(world.rules.compiled(), &world.host, state, work, events, mode)
    }

    /// Damage to the `bystander` does not count. Only a failure of the run with the middle rolls is an error: any
    /// other run that fails counts with what it has done, as in the game.
    pub(super) fn explore<T>(
        self,
        bystander: Option<Entity>,
        play: impl Fn(&mut Engine<'_>) -> Result<T, Error>,
    ) -> Result<(Middle<T>, EstimatedTotals), Error> {
        let start = self.state.clone();
        let mut runs =
            Runs { sandbox: self, start, rehearsal: Rehearsal::default(), bystander, play, effort: 0 };
        let (result, sums) = runs.run(Plan::Middle);
        let middle = Middle { result: result?, applied: runs.rehearsal.run.applied.take() };
        let mut tally = Tally::default();
        let has_drawn = runs.rehearsal.script.has_drawn;
        tally.add(sums, if has_drawn { 0.0 } else { 1.0 });
        let is_sampled = has_drawn && !runs.try_every_path(&mut tally);
        if is_sampled {
            tally.drop_weights();
            runs.sample(&mut tally);
            runs.try_extremes(&mut tally);
        }
        Ok((middle, tally.totals(is_sampled)))
    }
}

struct Runs<'a, F> {
    sandbox: Sandbox<'a>,
    start: State,
    rehearsal: Rehearsal,
    bystander: Option<Entity>,
    play: F,
    /// Of the current stage.
    effort: u64,
}

impl<T, F: Fn(&mut Engine<'_>) -> Result<T, Error>> Runs<'_, F> {
    /// Says whether every path was tried.
    fn try_every_path(&mut self, tally: &mut Tally) -> bool {
        self.effort = 0;
        while self.effort + self.rehearsal.script.evaluations < STAGE_EFFORT {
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

    fn run(&mut self, plan: Plan) -> (Result<T, Error>, Sums) {
        let sandbox = &mut self.sandbox;
        sandbox.state.clone_from(&self.start);
        sandbox.work.command.effort = 0;
        sandbox.events.truncate(0);
        self.rehearsal.script.start_run(plan);
        let result = (self.play)(&mut sandbox.engine().rehearsing(&mut self.rehearsal));
        self.effort += sandbox.work.command.effort + (self.start.bytes() / BYTES_PER_EFFORT) as u64;
        (result, self.sums())
    }

    fn sums(&self) -> Sums {
        let run = &self.rehearsal.run;
        let rules = self.sandbox.world.rules.compiled();
        let counts = |effect: Option<_>, ability: Option<_>| {
            run.counts(
                effect.and_then(|id| rules.index::<EffectId>(id)),
                ability.and_then(|id| rules.index::<AbilityId>(id)),
            )
        };
        let bystander = self.bystander.map(Entity::reference);
        let mut sums = Sums::default();
        sums.is_cut_off = run.is_cut_off;
        for event in self.sandbox.events.events() {
            match *event.detail() {
                Detail::Damaged { damage_type, ref result, effect, ability, .. }
                    if counts(effect, ability) && Some(event.entity.reference()) != bystander =>
                {
                    sums.add_damage(damage_type, result)
                }
                Detail::Healed { ref result, effect, ability, .. } if counts(effect, ability) => {
                    sums.add_healing(result)
                }
                Detail::LimitReached { .. } => sums.is_cut_off = true,
                _ => {}
            }
        }
        sums
    }
}
