//! Running owned entities ahead of the server.

use super::Mirror;
use crate::api::{Command, Detail, EventLog};
use crate::base::error::Error;
use crate::base::time::{END_OF_TIME, Nanos};
use crate::engine::{Engine, RunMode};
use crate::persist::replica::wire_event::{self, Listener};
use crate::rules::Audience;
use crate::state::{Slot, Timers};
use crate::world::World;
use crate::world::replica::Malformed;

impl Mirror {
    pub(super) fn engine(&mut self) -> Engine<'_> {
        engine(&mut self.world, &mut self.predicted)
    }

    /// Goes back to the server's last frame.
    pub fn rewind(&mut self) -> Result<(), Malformed> {
        self.played.rewind();
        let mut engine = engine(&mut self.world, &mut self.predicted);
        engine.state.globals.now = self.confirmed;
        engine.state.timers = Timers::default();
        for copy in self.copies.values_mut().filter(|copy| copy.is_owned() || copy.expires == 0) {
            copy.expires = engine.place(copy.entity, &copy.sheet, copy.audience)?;
            copy.has_news = true;
        }
        let owned = self.copies.values().filter(|copy| copy.is_owned());
        owned.for_each(|copy| engine.start_entity(Slot(copy.entity.index)));
        Ok(())
    }

    pub fn run_to(&mut self, time: Nanos) {
        let time = time.clamp(self.world.state.now(), END_OF_TIME);
        // If runaway rules use up the work limit, the state stays as it is and only the clock moves on.
        if !self.engine().advance(time, crate::engine::Overrun::Stop) {
            self.world.state.globals.now = time;
            self.world.state.timers = Timers::default();
        }
        self.take_predicted(None);
    }

    /// Runs a command now. `request` is `Some` for a request's first run, and `None` when the request is replayed.
    pub fn predict(&mut self, command: &Command, request: Option<u64>) -> Result<(), Error> {
        let result = self.engine().run(&command.0).map(drop);
        self.take_predicted(request);
        result
    }

    fn take_predicted(&mut self, request: Option<u64>) {
        let rules = self.rules.compiled();
        for event in self.predicted.drain(self.world.state.now()) {
            let Some(copy) = self.copies.get_mut(&event.entity.index).filter(|copy| copy.is_owned()) else {
                continue;
            };
            copy.has_news = true;
            let mut detail = event.detail;
            let is_new = wire_event::words(rules, Listener::of(Audience::Owner), &detail).is_some()
                && self.played.predict(copy.entity, event.time, &detail, request);
            match &mut detail {
                Detail::Activated { ability, .. } if is_new => {
                    self.predicted_cooldowns.insert((copy.entity, *ability));
                }
                // `present` reports the end of an instance by comparing states, and needs only the cause.
                Detail::StatusRemoved { instance, cause, .. } => {
                    copy.causes.push((instance.serial, *cause));
                    continue;
                }
                // `present` also reports new instances, so only a reapplication is raised here.
                Detail::StatusApplied { instance, .. } => {
                    match copy.shown.as_ref().and_then(|shown| shown.handle_of(*instance)) {
                        Some(handle) => *instance = handle,
                        None => continue,
                    }
                }
                // The host gets only the server's `vital_changed` events.
                Detail::VitalChanged { .. } => continue,
                _ => {}
            }
            if is_new {
                self.world.events.push(event.time, event.entity, detail);
            }
        }
    }
}

pub(super) fn engine<'a>(world: &'a mut World, events: &'a mut EventLog) -> Engine<'a> {
    Engine::new(
        world.rules.compiled(),
        &world.host,
        &mut world.state,
        &mut world.work,
        events,
        RunMode::Predict,
    )
}
