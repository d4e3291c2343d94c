//! A running world, with the scenario's names for it and the twin that checks it.

use std::time::Duration;

use statblock::{Changes, Command, ErrorKind, EventKind, InstanceId, Outcome, Rules, SaveError, World};

use crate::cast::{Cast, Handle};
use crate::checkpoint::Checkpoint;
use crate::clock::Wait;
use crate::command::{self, Setback};
use crate::entry::{Entry, Happenings, Observer};
use crate::failure::Problem;
use crate::grammar::Verb;
use crate::line::Word;
use crate::number::exact_seconds;
use crate::query::Inspector;
use crate::replica::Replicas;
use crate::statement::Call;
use crate::twin::Twin;

pub(crate) struct Stage {
    pub world: World,
    pub cast: Cast,
    twin: Option<Twin>,
    replicas: Option<Replicas>,
    /// For the [`Happenings`] of a spawn.
    dormant: Vec<InstanceId>,
}

impl Stage {
    pub(crate) fn new(world: World, twin: Option<Twin>, replicas: Option<Replicas>) -> Self {
        Self { world, cast: Cast::default(), twin, replicas, dormant: Vec::new() }
    }

    pub(crate) fn inspector(&self) -> Inspector<'_> {
        Inspector { world: &self.world, cast: &self.cast }
    }

    pub(crate) fn reseed(&mut self, seed: u64) {
        self.world.reseed(seed);
        self.twin.iter_mut().for_each(|twin| twin.world.reseed(seed));
    }

    /// Its events wait for [`Self::publish`].
    pub(crate) fn load(&mut self, checkpoint: &Checkpoint) -> Result<Changes, SaveError> {
        let changes = checkpoint.load_into(&mut self.world)?;
        self.cast = checkpoint.cast(&self.world);
        self.twin.iter_mut().try_for_each(|twin| checkpoint.load_into(&mut twin.world).map(drop))?;
        self.replicas.iter_mut().for_each(Replicas::note_jump);
        Ok(changes)
    }

    /// Its events wait for [`Self::publish`].
    pub(crate) fn reload(&mut self, rules: Rules) -> Result<Changes, SaveError> {
        let changes = self.world.reload(rules.clone())?;
        self.twin.iter_mut().try_for_each(|twin| twin.world.reload(rules.clone()).map(drop))?;
        self.replicas.iter_mut().for_each(Replicas::note_jump);
        Ok(changes)
    }

    /// Sends the twin through a save, if it is that kind, and says how it or a client differs afterwards.
    pub(crate) fn end_line(&mut self) -> Result<(), String> {
        self.compare_replicas()?;
        let Some(twin) = self.twin.as_mut().filter(|twin| twin.roundtrip) else { return Ok(()) };
        twin.reopen()?;
        twin.follow(&self.world, &self.cast)?;
        self.compare_state()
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
            self.publish(observer)
                .and_then(|()| self.compare_replicas())
                .map_err(|message| word.problem(message))?;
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
        self.replicas.iter_mut().for_each(|replicas| replicas.note(&self.world));
        drop(self.world.drain_events());
        agreement
    }

    fn compare_replicas(&mut self) -> Result<(), String> {
        self.replicas.as_mut().map_or(Ok(()), |replicas| replicas.compare(&mut self.world, &self.cast))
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

    /// For a twin that goes through saves, a `hit` whose activation has gone through one too.
    fn carried_hit(&self, call: &Call<'_>) -> Option<Command> {
        let twin = self.twin.as_ref().filter(|twin| twin.roundtrip && call.form.verb == Verb::Hit)?;
        let Ok(Handle::Activation(activation)) = self.cast.handle(&call.arguments[0]) else { return None };
        let activation = twin.world.load_activation(&self.world.save_activation(activation).ok()?).ok()?;
        Some(Command::report_hit(&activation, self.cast.find(call.arguments[1].text)?))
    }

    fn run(&mut self, command: &Command, call: &Call<'_>) -> Result<Outcome, Setback> {
        let carried = self.carried_hit(call);
        let outcome = self.world.run(command);
        if let Some(twin) = &mut self.twin {
            let echo = twin.world.run(carried.as_ref().unwrap_or(command));
            // A new world has never seen the earlier rules, so it cannot say what has gone from them.
            let are_foreign = [&echo, &outcome]
                .iter()
                .all(|result| matches!(result, Err(error) if error.kind() == ErrorKind::Foreign));
            if echo != outcome && !are_foreign {
                let message = twin.complain(format!("{outcome:?}"), format!("{echo:?}"));
                return Err(Problem::new(call.span.clone(), message).into());
            }
        }
        Ok(outcome?)
    }
}
