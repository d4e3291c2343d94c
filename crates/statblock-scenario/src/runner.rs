//! A running world, with the scenario's names for it and the shadow world that checks it.

use std::time::Duration;

use statblock::{
    Changes, Command, ErrorKind, EventKind, ForcedDice, InstanceId, Outcome, Rules, SaveError, World,
};

use crate::checkpoint::Checkpoint;
use crate::clock::Wait;
use crate::command::{self, CommandError};
use crate::entry::{Entry, Happenings, Observer};
use crate::failure::Problem;
use crate::grammar::Verb;
use crate::line::Word;
use crate::number::exact_seconds;
use crate::query::Inspector;
use crate::replica::Replicas;
use crate::roster::{Handle, Roster};
use crate::shadow::ShadowWorld;
use crate::statement::Call;

pub(crate) struct Runner {
    pub world: World,
    pub roster: Roster,
    shadow: Option<ShadowWorld>,
    replicas: Option<Replicas>,
    /// For the [`Happenings`] of a spawn.
    dormant: Vec<InstanceId>,
}

impl Runner {
    pub(crate) fn new(world: World, shadow: Option<ShadowWorld>, replicas: Option<Replicas>) -> Self {
        Self { world, roster: Roster::default(), shadow, replicas, dormant: Vec::new() }
    }

    pub(crate) fn inspector(&self) -> Inspector<'_> {
        Inspector { world: &self.world, roster: &self.roster }
    }

    pub(crate) fn reseed(&mut self, seed: u64) {
        self.world.reseed(seed);
        self.shadow.iter_mut().for_each(|shadow| shadow.world.reseed(seed));
    }

    pub(crate) fn force_dice(&mut self, dice: ForcedDice) {
        self.world.force_dice(dice);
        self.shadow.iter_mut().for_each(|shadow| shadow.world.force_dice(dice));
    }

    /// Its events wait for [`Self::publish`].
    pub(crate) fn load(&mut self, checkpoint: &Checkpoint) -> Result<Changes, SaveError> {
        let changes = checkpoint.load_into(&mut self.world)?;
        self.roster = checkpoint.roster(&self.world);
        self.shadow.iter_mut().try_for_each(|shadow| checkpoint.load_into(&mut shadow.world).map(drop))?;
        self.replicas.iter_mut().for_each(Replicas::note_jump);
        Ok(changes)
    }

    /// Its events wait for [`Self::publish`].
    pub(crate) fn reload(&mut self, rules: Rules) -> Result<Changes, SaveError> {
        let changes = self.world.reload(rules.clone())?;
        self.shadow.iter_mut().try_for_each(|shadow| shadow.world.reload(rules.clone()).map(drop))?;
        self.replicas.iter_mut().for_each(Replicas::note_jump);
        Ok(changes)
    }

    /// Saves and loads the shadow world if the options ask for that. Reports how it or a client then differs.
    pub(crate) fn end_line(&mut self) -> Result<(), String> {
        self.compare_replicas()?;
        let Some(shadow) = self.shadow.as_mut().filter(|shadow| shadow.roundtrip) else { return Ok(()) };
        shadow.reopen()?;
        shadow.follow(&self.world, &self.roster)?;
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
        if let Some(shadow) = &self.shadow {
            shadow.can_reach(time).map_err(|message| word.problem(message).help("choose a longer step"))?;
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
    pub(crate) fn perform(&mut self, call: &Call<'_>) -> Result<Option<f64>, CommandError> {
        let outcome =
            command::build(call, &self.world, &self.roster).and_then(|command| self.run(&command, call));
        if let Some(name) = &call.handle
            && !matches!(outcome, Err(CommandError::Failed(_)))
        {
            let handle = match &outcome {
                Ok(Outcome::Applied(Some(instance))) => Handle::Instance(*instance),
                Ok(Outcome::Held(hold)) => Handle::Hold(*hold),
                Ok(Outcome::Activated(activation)) => Handle::Activation(activation.clone()),
                // An instant or refused effect leaves nothing to remove, as if it had already ended.
                _ => Handle::Instance(InstanceId::from_bits(0)),
            };
            self.roster.add_handle(name.text, handle);
        }
        Ok(match outcome? {
            Outcome::Spawned(entity) => {
                self.roster.add_entity(call.arguments[0].text, entity);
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

    /// Counts and reports the events that wait, and says how the shadow world's events differ.
    pub(crate) fn publish(&mut self, observer: &mut Observer<'_>) -> Result<(), String> {
        let (events, rules) = (self.world.events(), self.world.rules());
        let dormant = std::mem::take(&mut self.dormant);
        if !events.is_empty() {
            self.roster.tally(events, rules);
            observer(Entry::Events(Happenings { events, rules, roster: &self.roster, dormant: &dormant }));
        }
        let agreement =
            self.shadow.as_mut().map_or(Ok(()), |shadow| shadow.follow(&self.world, &self.roster));
        self.replicas.iter_mut().for_each(|replicas| replicas.note(&self.world));
        drop(self.world.drain_events());
        agreement
    }

    fn compare_replicas(&mut self) -> Result<(), String> {
        self.replicas.as_mut().map_or(Ok(()), |replicas| replicas.compare(&mut self.world, &self.roster))
    }

    pub(crate) fn compare_state(&self) -> Result<(), String> {
        self.shadow.as_ref().map_or(Ok(()), |shadow| shadow.compare_state(&self.world, &self.roster))
    }

    /// The likeliest cause of a flood of events.
    fn last_pulse(&self) -> Option<String> {
        let pulse = self.world.events().iter().rfind(|event| event.kind() == EventKind::Pulse)?;
        let effect = pulse.named(self.world.rules()).subject()?;
        Some(format!("the last pulse was of `{effect}` on {}", self.roster.name(pulse.entity())))
    }

    /// For a shadow world that is saved and loaded: the same `hit`, with its activation saved and loaded too.
    fn carried_hit(&self, call: &Call<'_>) -> Option<Command> {
        let shadow = self.shadow.as_ref().filter(|shadow| shadow.roundtrip && call.form.verb == Verb::Hit)?;
        let Ok(Handle::Activation(activation)) = self.roster.handle(&call.arguments[0]) else { return None };
        let activation = shadow.world.load_activation(&self.world.save_activation(activation).ok()?).ok()?;
        command::report_hit(call, &self.world, &self.roster, &activation).ok()
    }

    fn run(&mut self, command: &Command, call: &Call<'_>) -> Result<Outcome, CommandError> {
        let carried = self.carried_hit(call);
        let outcome = self.world.run(command);
        if let Some(shadow) = &mut self.shadow {
            let echo = shadow.world.run(carried.as_ref().unwrap_or(command));
            // A new world has never seen the earlier rules, so it cannot say what has gone from them.
            let are_foreign = [&echo, &outcome]
                .iter()
                .all(|result| matches!(result, Err(error) if error.kind() == ErrorKind::Foreign));
            if echo != outcome && !are_foreign {
                let message = shadow.complain(format!("{outcome:?}"), format!("{echo:?}"));
                return Err(Problem::new(call.span.clone(), message).into());
            }
        }
        Ok(outcome?)
    }
}
