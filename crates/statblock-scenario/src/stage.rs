//! A running world, with the scenario's names for it and the twin that checks it.

use std::time::Duration;

use statblock::{Command, EventKind, InstanceId, Outcome, World};

use crate::cast::{Cast, Handle};
use crate::clock::Wait;
use crate::command::{self, Setback};
use crate::entry::{Entry, Happenings, Observer};
use crate::failure::Problem;
use crate::line::Word;
use crate::number::exact_seconds;
use crate::query::Inspector;
use crate::statement::Call;
use crate::twin::{Step, Twin};

pub(crate) struct Stage {
    pub world: World,
    pub cast: Cast,
    twin: Option<Twin>,
    /// For the [`Happenings`] of a spawn.
    dormant: Vec<InstanceId>,
}

impl Stage {
    pub(crate) fn new(world: World, step: Option<Step>) -> Self {
        let twin = step.map(|step| Twin { world: world.clone(), step });
        Self { world, cast: Cast::default(), twin, dormant: Vec::new() }
    }

    pub(crate) fn inspector(&self) -> Inspector<'_> {
        Inspector { world: &self.world, cast: &self.cast }
    }

    pub(crate) fn reseed(&mut self, seed: u64) {
        self.world.reseed(seed);
        self.twin.iter_mut().for_each(|twin| twin.world.reseed(seed));
    }

    pub(crate) fn advance(
        &mut self,
        time: Duration,
        word: &Word<'_>,
        observer: &mut Observer<'_>,
    ) -> Result<(), Problem> {
        if time < self.world.now() {
            let message =
                format!("time cannot go back: the clock already reads {}", exact_seconds(self.world.now()));
            return Err(word
                .problem(message)
                .help("`at` counts seconds from the start, not from the last line"));
        }
        if let Some(twin) = &self.twin {
            twin.can_reach(time).map_err(|message| word.problem(message).help("choose a longer step"))?;
        }
        let mut wait = Wait::until(time);
        while self.world.now() < time {
            if let Err(message) = wait.advance(&mut self.world) {
                let note = self.last_pulse();
                drop(self.world.drain_events());
                let help =
                    "look for a tiny `period`, or for effects and vitals that keep restarting each other";
                return Err(word.problem(message).notes(note).help(help));
            }
            self.publish(observer).map_err(|message| word.problem(message))?;
        }
        self.compare_state().map_err(|message| word.problem(message))
    }

    /// Runs a command of the library, and gives its number if it has one. Its events wait for [`Self::publish`].
    pub(crate) fn perform(&mut self, call: &Call<'_>) -> Result<Option<f64>, Setback> {
        let outcome =
            command::build(call, &self.world, &self.cast).and_then(|command| self.run(&command, call));
        if let Some(name) = &call.handle
            && !matches!(outcome, Err(Setback::Failed(_)))
        {
            let handle = match &outcome {
                Ok(Outcome::Applied(Some(instance))) => Handle::Instance(*instance),
                Ok(Outcome::Held(hold)) => Handle::Hold(*hold),
                Ok(Outcome::Activated(activation)) => Handle::Activation(activation.clone()),
                // An instant or refused effect leaves nothing to remove, as if it had already ended.
                _ => Handle::Instance(InstanceId::from_bits(0)),
            };
            self.cast.add_handle(name.text, handle);
        }
        Ok(match outcome? {
            Outcome::Spawned(entity) => {
                self.cast.add_entity(call.arguments[0].text, entity);
                let dormant = self.world.instances(entity)?.filter(|instance| instance.inactive().is_some());
                self.dormant = dormant.map(|instance| instance.id()).collect();
                None
            }
            Outcome::Found(found) => Some(found.into()),
            Outcome::Cleansed(count) => Some(count.into()),
            Outcome::Drained(amount) => Some(amount),
            Outcome::Hit(result) => Some(result.dealt),
            _ => None,
        })
    }

    /// Counts and reports the events that wait, and says how the twin's differ.
    pub(crate) fn publish(&mut self, observer: &mut Observer<'_>) -> Result<(), String> {
        let (events, rules) = (self.world.events(), self.world.rules());
        let dormant = std::mem::take(&mut self.dormant);
        if !events.is_empty() {
            self.cast.tally(events, rules);
            observer(Entry::Events(Happenings { events, rules, cast: &self.cast, dormant: &dormant }));
        }
        let agreement = self.twin.as_mut().map_or(Ok(()), |twin| twin.follow(&self.world, &self.cast));
        drop(self.world.drain_events());
        agreement
    }

    pub(crate) fn compare_state(&self) -> Result<(), String> {
        self.twin.as_ref().map_or(Ok(()), |twin| twin.compare_state(&self.world, &self.cast))
    }

    /// The likeliest cause of a flood of events.
    fn last_pulse(&self) -> Option<String> {
        let pulse = self.world.events().iter().rfind(|event| event.kind() == EventKind::Pulse)?;
        let effect = pulse.named(self.world.rules()).subject()?;
        Some(format!("the last pulse was of `{effect}` on {}", self.cast.name(pulse.entity())))
    }

    fn run(&mut self, command: &Command, call: &Call<'_>) -> Result<Outcome, Setback> {
        let outcome = self.world.run(command);
        if let Some(twin) = &mut self.twin {
            let echo = twin.world.run(command);
            if echo != outcome {
                let message = twin.complain(format!("{outcome:?}"), format!("{echo:?}"));
                return Err(Problem::new(call.span.clone(), message).into());
            }
        }
        Ok(outcome?)
    }
}
