//! Random games: a ruleset, a world, and a player whose every step follows from one seed.

mod player;
mod rng;
mod ruleset;

use std::ops::Range;
use std::time::Duration;

use statblock::{
    BatchError, CalculationContext, Command, Error, Event, Outcome, Reason, RuleActivation, Rules, World,
};

use self::player::Player;
pub use self::rng::Rng;
pub use self::ruleset::{HEALTH_BAND, Style, ruleset};

/// Steps in one game.
pub const STEPS: usize = 120;
/// Enough for every kind of event and refusal to occur.
pub const DEFAULT_SEEDS: u64 = 40;

/// One thing that a host does. Its handles carry no world's mark, so any world in the same state accepts it.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Run(Command),
    Batch(Vec<Command>),
    Advance(Duration),
}

/// What a step gave back.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Ran(Result<Outcome, Error>),
    Batched(Result<Vec<Outcome>, BatchError>),
    /// The time that was left over.
    Advanced(Duration),
}

/// All that a host learns from a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub reply: Reply,
    pub events: Vec<Event>,
    pub launches: Vec<RuleActivation>,
}

impl Step {
    /// Takes the step, and leaves its events in the world.
    pub fn take(&self, world: &mut World) -> Reply {
        match self {
            Self::Run(command) => Reply::Ran(world.run(command)),
            Self::Batch(commands) => Reply::Batched(world.batch(commands)),
            Self::Advance(span) => Reply::Advanced(world.advance(*span)),
        }
    }

    /// Takes the step, and drains the events and the activations that the rules have made.
    pub fn play(&self, world: &mut World) -> Record {
        let reply = self.take(world);
        Record {
            reply,
            events: world.drain_events().collect(),
            launches: world.drain_activations().collect(),
        }
    }
}

impl Reply {
    pub fn error(&self) -> Option<&Error> {
        match self {
            Self::Ran(result) => result.as_ref().err(),
            Self::Batched(result) => result.as_ref().err().map(BatchError::error),
            Self::Advanced(_) => None,
        }
    }
}

/// A world under random rules, with someone to play it. If a test panics, it prints how to get there again.
pub struct Game {
    pub world: World,
    seed: u64,
    text: String,
    player: Player,
    steps: Vec<Step>,
}

impl Game {
    pub fn new(seed: u64, style: Style) -> Self {
        let (text, rules) = ruleset(seed, style);
        Self { world: new_world(rules, seed), seed, text, player: Player::new(seed), steps: Vec::new() }
    }

    /// Picks a step that suits the world as it is, without taking it.
    pub fn choose(&mut self) -> Step {
        let step = self.player.choose(&self.world);
        self.steps.push(step.clone());
        step
    }

    /// Picks a command that applies an effect, takes a hold or adds a loose tag.
    pub fn choose_addition(&mut self) -> Step {
        let step = Step::Run(self.player.addition(&self.world));
        self.steps.push(step.clone());
        step
    }

    pub fn play(&mut self, step: &Step) -> Record {
        let record = step.play(&mut self.world);
        self.player.remember(&record, &self.world);
        record
    }

    pub fn play_next(&mut self) -> Record {
        let step = self.choose();
        self.play(&step)
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let (seed, count) = (self.seed, self.steps.len());
            eprintln!("{}\nSTATBLOCK_FIRST_SEED={seed}, step {count}: {:?}", self.text, self.steps.last());
        }
    }
}

/// The seeds that each property is tested with.
pub fn seeds() -> Range<u64> {
    let read = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = read("STATBLOCK_FIRST_SEED", 0);
    first..first + read("STATBLOCK_SEEDS", DEFAULT_SEEDS)
}

/// Guards a property against passing because its case never came up. A few seeds need not meet every case.
#[track_caller]
pub fn assert_exercised(what: &str, count: usize) {
    assert!(count > 0 || seeds().count() < DEFAULT_SEEDS as usize, "no game had {what}");
}

/// An empty world for generated rules, with their native calculation registered.
pub fn new_world(rules: Rules, seed: u64) -> World {
    let mut world = World::with_seed(rules, seed);
    world.register("Native", native).unwrap();
    world
}

/// The calculation that generated rules call `Native`. It reads what a lasting effect has to keep for it.
pub fn native(context: &CalculationContext<'_>) -> Result<f64, Reason> {
    let distance = context.origin().map_or(0.0, |[x, ..]| x);
    let part = context.hit_data().map_or(0, |hit| hit.part);
    Ok(context.input() * (1.0 + (distance + part as f64 + f64::from(context.stacks())) / 64.0))
}
