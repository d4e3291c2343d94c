//! Playing a recording, and finding where it goes another way.

use std::fmt;
use std::time::Duration;

use crate::api::Event;
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::random::ForcedDice;
use crate::persist::record::{Divergence, Recording, Step};
use crate::persist::save::{SaveError, SaveErrorKind, file};
use crate::query::NativeCalculation;
use crate::rules::Rules;
use crate::world::World;

/// A recording that is being played.
#[derive(Debug)]
pub struct Replay<'a> {
    recording: &'a Recording,
    world: World,
    next: usize,
}

/// Why a recording could not be played to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplayError {
    /// The state is not the recorded one.
    Diverged(Divergence),
    /// Something in the recording cannot be used.
    Unreadable(SaveError),
}

impl<'a> Replay<'a> {
    /// Starts at the recording's first state.
    pub fn new(recording: &'a Recording) -> Result<Self, SaveError> {
        let mut world = World::new(rules(&recording.0.rules)?);
        world.load(&recording.0.start)?;
        world.host.replays_version_1 = recording.0.version == 1;
        Ok(Self { recording, world, next: 0 })
    }

    /// As [`World::register`].
    pub fn register(
        &mut self,
        name: &str,
        calculation: impl NativeCalculation + 'static,
    ) -> Result<(), Error> {
        self.world.register(name, calculation)
    }

    /// As [`World::set_history_length`].
    pub fn set_history_length(&mut self, length: u32) -> Result<(), Error> {
        self.world.set_history_length(length)
    }

    /// The world as the steps so far have left it.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Plays the next step and gives its events, or `None` once all are played and the last state is the right one.
    pub fn step(&mut self) -> Result<Option<Vec<Event>>, ReplayError> {
        let contents = &self.recording.0;
        let Some((step, hash)) = contents.steps.get(self.next) else {
            let agrees = self.state_hash() == contents.end;
            return if agrees { Ok(None) } else { Err(ReplayError::Diverged(Divergence::at_end())) };
        };
        self.next += 1;
        self.play(step).map_err(|error| error.within(format_args!("step {}", self.next - 1)))?;
        if hash.is_some_and(|hash| hash != self.state_hash()) {
            return Err(ReplayError::Diverged(Divergence::after(self.next - 1, step)));
        }
        Ok(Some(self.world.drain_events().collect()))
    }

    /// Plays the rest, and gives the world that it ends in.
    pub fn finish(mut self) -> Result<World, ReplayError> {
        while self.step()?.is_some() {}
        Ok(self.stop())
    }

    /// Leaves the rest unplayed, and gives the world as it is.
    pub fn stop(mut self) -> World {
        self.world.host.replays_version_1 = false;
        self.world
    }

    /// The hash that the release which made the recording would give.
    fn state_hash(&self) -> u64 {
        file::stated_checksum(&self.world.reader().save(self.recording.0.version))
    }

    /// A command's error is ignored, since the command may also have failed when recorded. The hashes show any
    /// difference.
    fn play(&mut self, step: &Step) -> Result<(), SaveError> {
        let world = &mut self.world;
        match step {
            Step::Run(call) => drop(world.run(&call.command(world.reader())?)),
            Step::Batch(calls) => drop(world.batch(
                &calls.iter().map(|call| call.command(world.reader())).collect::<Result<Vec<_>, _>>()?,
            )),
            Step::Advance(nanos) => {
                // A span that falls short shows in the hashes.
                drop(world.catch_up(Duration::from_nanos(*nanos)));
            }
            Step::Reseed(seed) => world.reseed(*seed),
            &Step::ForceDice { chance, roll, random } => {
                world.force_dice(ForcedDice { chance, roll, random })
            }
            Step::Reload(text) => drop(world.reload(rules(text)?)?),
            Step::Load(bytes) => drop(world.load(bytes)?),
            Step::Import(bytes) => drop(world.import(bytes)?),
            Step::ImportGroup(bytes) => drop(world.import_group(bytes)?),
            Step::Label(bits, label) => drop(world.set_label(Entity::from_bits(*bits), label)),
        }
        Ok(())
    }
}

fn rules(text: &str) -> Result<Rules, SaveError> {
    Rules::from_toml(text).map_err(|error| {
        let first = error.diagnostics().first().map(|diagnostic| diagnostic.message()).unwrap_or_default();
        SaveError::new(SaveErrorKind::Corrupted, format_args!("its rules do not load: {first}"))
    })
}

impl From<SaveError> for ReplayError {
    fn from(error: SaveError) -> Self {
        Self::Unreadable(error)
    }
}

impl fmt::Display for ReplayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Diverged(divergence) => divergence.fmt(f),
            Self::Unreadable(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for ReplayError {}

impl Recording {
    /// Plays all of it, and gives the world that it ends in. [`Replay`] plays it step by step.
    pub fn replay(&self) -> Result<World, ReplayError> {
        Replay::new(self)?.finish()
    }
}
