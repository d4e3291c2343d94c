//! A client's side: the server's last word on each entity, and the world that is made of it for the present.
//!
//! Others' entities are placed as they stand now, and never run. Owned ones are placed as they stood at the
//! server's last frame, and the engine itself runs them on from there, with the requests that are unanswered.

use std::collections::BTreeMap;

use super::change::{self, Span};
use super::played::Played;
use super::publisher::{CHANGE, ENTER_OWNED, LEAVE};
use super::records::{FIRST_PREDICTED, ensure, party};
use super::sheet::Sheet;
use super::shown::{Shown, Telling};
use super::wire::{Input, Malformed};
use super::{audience, happening};
use crate::command::Command;
use crate::engine::Engine;
use crate::error::Error;
use crate::event::{Detail, EventKind, EventLog, RemovalCause};
use crate::handle::{Entity, EntityRef, WorldMark};
use crate::limits;
use crate::rules::{Audience, Rules};
use crate::store::{Slot, State, Timers};
use crate::time::{END_OF_TIME, Nanos, SECOND};
use crate::world::World;

/// A one-off cue that is older than this when it arrives, as after an outage, is not played.
const STALE_CUE: Nanos = SECOND;

#[derive(Debug)]
pub struct Mirror {
    world: World,
    /// These two tell whether the host has put another world in its place.
    rules: Rules,
    mark: WorldMark,
    /// By index.
    copies: BTreeMap<u32, Copy>,
    /// Entities that have left since the host was last told.
    departed: BTreeMap<EntityRef, Shown>,
    /// The time of the server's last frame.
    confirmed: Nanos,
    /// The time that the host was last shown, and the latest that it ever was.
    presented: Nanos,
    frontier: Nanos,
    /// The server's events, and those of predictions, until the host is told.
    heard: Vec<(Nanos, EntityRef, Detail)>,
    predicted: EventLog,
    played: Played,
}

#[derive(Debug)]
struct Copy {
    entity: EntityRef,
    is_owned: bool,
    sheet: Sheet,
    /// When a pool of the sheet next arrives at a bound.
    arrives: Nanos,
    /// When the world's entity, if it is someone else's, must be placed anew; 0 is at once.
    expires: Nanos,
    shown: Option<Shown>,
    /// Whether the world's entity may differ from `shown`.
    has_news: bool,
    causes: Vec<(u32, RemovalCause)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Presence {
    Appeared(Entity),
    Vanished(Entity),
}

/// Taking in the server's frames.
impl Mirror {
    pub fn new(rules: Rules) -> Self {
        let mut world = World::new(rules.clone());
        empty(&mut world, FIRST_PREDICTED);
        Self {
            mark: world.host.mark,
            world,
            rules,
            copies: BTreeMap::new(),
            departed: BTreeMap::new(),
            confirmed: 0,
            presented: 0,
            frontier: 0,
            heard: Vec::new(),
            predicted: EventLog::default(),
            played: Played::default(),
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    pub fn confirmed_time(&self) -> Nanos {
        self.confirmed
    }

    /// `None` for an entity that the client does not have.
    pub fn owns(&self, entity: Entity) -> Option<bool> {
        self.copies
            .get(&entity.index)
            .filter(|copy| copy.entity == entity.reference())
            .map(|copy| copy.is_owned)
    }

    pub fn owns_any(&self) -> bool {
        self.copies.values().any(|copy| copy.is_owned)
    }

    /// Says whether the world had to be made again, because the host had overwritten it.
    pub fn repair(&mut self) -> bool {
        let world = &mut self.world;
        let is_ours = world.host.is_replica() && world.host.mark == self.mark;
        if is_ours && world.rules.fingerprint() == self.rules.fingerprint() {
            return false;
        }
        *world = World::new(self.rules.clone());
        world.host.mark = self.mark;
        empty(world, FIRST_PREDICTED);
        self.copies.values_mut().for_each(|copy| copy.expires = 0);
        true
    }

    /// Drops every entity, for a frame that brings them all again, perhaps under new rules.
    pub fn restart(&mut self, rules: Option<Rules>) {
        for (_, Copy { entity, shown, .. }) in std::mem::take(&mut self.copies) {
            self.departed.extend(shown.map(|shown| (entity, shown)));
        }
        let world = &mut self.world;
        if let Some(rules) = rules {
            self.rules = rules.clone();
            world.host.retire(std::mem::replace(&mut world.rules, rules));
            world.host.natives.bind(world.rules.book());
            self.heard.clear();
        }
        empty(world, world.state.globals.serial);
        (self.played, self.frontier) = Default::default();
    }

    /// Takes the steps of a frame for the round that ended at `end`.
    pub fn apply(&mut self, (end, length): (Nanos, Nanos), mut input: Input<'_>) -> Result<(), Malformed> {
        ensure(end <= END_OF_TIME)?;
        self.confirmed = end;
        let mut events = Vec::new();
        while !input.0.is_empty() {
            let code = input.number()?;
            ensure(code >> 2 < limits::REPLICA_SLOTS.into())?;
            let (index, unknown) =
                ((code >> 2) as u32, Malformed("it names an entity that the client lacks"));
            match code & 3 {
                CHANGE => {
                    let copy = self.copies.get_mut(&index).ok_or(unknown)?;
                    let (reader, span) = (self.world.reader(), Span { end, length });
                    change::read(reader, (copy.entity, &mut copy.sheet), span, &mut input, &mut events)?;
                    self.heard.extend(events.drain(..).map(|(time, detail)| (time, copy.entity, detail)));
                    (copy.arrives, copy.expires) = (0, 0);
                }
                LEAVE => {
                    let Copy { entity, shown, .. } = self.copies.remove(&index).ok_or(unknown)?;
                    self.departed.extend(shown.map(|shown| (entity, shown)));
                    self.engine().clear_place(index);
                }
                step => {
                    ensure(!self.copies.contains_key(&index))?;
                    let (entity, count) = (party(u64::from(index) + 1, input.number()?), input.number()?);
                    let copy = Copy {
                        entity,
                        is_owned: step == ENTER_OWNED,
                        sheet: Sheet::default().edited(count, end, &mut input)?,
                        arrives: 0,
                        expires: 0,
                        shown: self.departed.remove(&entity),
                        has_news: true,
                        causes: Vec::new(),
                    };
                    self.copies.insert(index, copy);
                }
            }
        }
        let book = self.rules.book();
        for copy in self.copies.values_mut().filter(|copy| copy.arrives <= end) {
            copy.sheet.run_to(book, end, &mut events)?;
            self.heard.extend(events.drain(..).map(|(time, detail)| (time, copy.entity, detail)));
            copy.arrives = copy.sheet.next_arrival(book)?;
        }
        Ok(())
    }
}

fn empty(world: &mut World, serial: u64) {
    world.state = State::new(0);
    world.state.globals.serial = serial;
    world.host.replica = Some(Box::default());
    // The server's handles are its own, also where both worlds are in one process.
    world.host.accepts_any_mark = true;
}

/// Running owned entities ahead of the server.
impl Mirror {
    fn engine(&mut self) -> Engine<'_> {
        engine(&mut self.world, &mut self.predicted)
    }

    /// Goes back to the server's last frame.
    pub fn rewind(&mut self) -> Result<(), Malformed> {
        let mut engine = engine(&mut self.world, &mut self.predicted);
        (engine.state.globals.now, engine.state.timers) = (self.confirmed, Timers::default());
        for copy in self.copies.values_mut().filter(|copy| copy.is_owned || copy.expires == 0) {
            copy.expires = engine.place(copy.entity, &copy.sheet, audience(copy.is_owned))?;
            copy.has_news = true;
        }
        let owned = self.copies.values().filter(|copy| copy.is_owned);
        owned.for_each(|copy| engine.start_placed(Slot(copy.entity.index)));
        Ok(())
    }

    pub fn run_to(&mut self, time: Nanos) {
        let time = time.clamp(self.world.state.now(), END_OF_TIME);
        // Rules that run away are left where they got to.
        if !self.engine().advance(time) {
            (self.world.state.globals.now, self.world.state.timers) = (time, Timers::default());
        }
        self.take_predicted(None);
    }

    /// Runs a command now. Only its first run has a `request`, and raises one-off events.
    pub fn predict(&mut self, command: &Command, request: Option<u64>) -> Result<(), Error> {
        let result = self.engine().run(&command.0).map(drop);
        self.take_predicted(request);
        result
    }

    fn take_predicted(&mut self, request: Option<u64>) {
        let book = self.rules.book();
        for event in self.predicted.drain() {
            let Some(copy) = self.copies.get_mut(&event.entity.index).filter(|copy| copy.is_owned) else {
                continue;
            };
            copy.has_news = true;
            let mut detail = event.detail;
            match &mut detail {
                Detail::StatusRemoved { instance, cause, .. } => copy.causes.push((instance.serial, *cause)),
                // A new instance is told as state; this is for one that is applied again.
                Detail::StatusApplied { instance, .. } => {
                    match copy.shown.as_ref().and_then(|shown| shown.handle_of(*instance)) {
                        Some(handle) => *instance = handle,
                        None => continue,
                    }
                }
                _ => {}
            }
            if (request.is_some() || event.time > self.frontier.max(self.confirmed))
                && happening::words(book, Audience::Owner, &detail).is_some()
                && self.played.predict(copy.entity, event.time, &detail, request)
            {
                self.world.events.push(event.time, event.entity, detail);
            }
        }
    }

    /// Ends what a refused request seemed to start. The rest is undone by the next [`Self::rewind`].
    pub fn retract(&mut self, request: u64) {
        for (entity, ability) in self.played.retract(request) {
            let entity = Entity::new(entity, self.mark);
            let book = self.rules.book();
            if book.index(ability).is_some_and(|index| book.abilities[index].active.is_some()) {
                let now = self.world.state.now();
                self.world.events.push(now, entity, Detail::AbilityEnded { ability, cancelled: true });
            }
        }
    }

    /// Predicted events from before this time are no longer waiting for the server's.
    pub fn forget_before(&mut self, time: Nanos) {
        self.played.forget_before(time);
    }
}

fn engine<'a>(world: &'a mut World, events: &'a mut EventLog) -> Engine<'a> {
    // The server's generator is its secret, so chances go as in a preview.
    world.work.chances.get_or_insert_default().clear();
    Engine::new(world.rules.book(), &world.host, &mut world.state, &mut world.work, events)
}

/// Telling the host.
impl Mirror {
    /// Raises the server's events. Call it after the frames and before predicting, which they may make needless.
    pub fn raise_heard(&mut self, now: Nanos) {
        self.heard.sort_by_key(|&(time, ..)| time);
        for (time, entity, mut detail) in self.heard.drain(..) {
            let copy = self.copies.get_mut(&entity.index).filter(|copy| copy.entity == entity);
            if self.played.confirm(entity, &detail) {
                continue;
            }
            match (&mut detail, copy) {
                (Detail::StatusRemoved { instance, cause, .. }, copy) => {
                    copy.into_iter().for_each(|copy| copy.causes.push((instance.serial, *cause)));
                    continue;
                }
                (Detail::StatusApplied { instance, target_kind, .. }, copy) => {
                    let Some(handle) = copy.and_then(|copy| copy.shown.as_ref()?.handle_of(*instance)) else {
                        continue;
                    };
                    (*instance, *target_kind) =
                        (handle, self.world.kit(Entity::new(entity, self.mark)).ok().flatten());
                }
                (detail, _)
                    if detail.kind() == EventKind::CuePlayed && now.saturating_sub(time) > STALE_CUE =>
                {
                    continue;
                }
                _ => {}
            }
            self.world.events.push(time, Entity::new(entity, self.mark), detail);
        }
    }

    /// Brings others' entities to the world's time, and raises the events of all that has changed.
    pub fn present(&mut self, mut presence: impl FnMut(Presence)) -> Result<(), Malformed> {
        let now = self.world.state.now();
        let has_gone_back = now < std::mem::replace(&mut self.presented, now);
        self.frontier = self.frontier.max(now);
        for (entity, shown) in std::mem::take(&mut self.departed) {
            tell(&mut self.world, entity, &[], Some(&shown), None);
            presence(Presence::Vanished(Entity::new(entity, self.mark)));
        }
        for copy in self.copies.values_mut() {
            if !copy.is_owned && (copy.expires <= now || has_gone_back) {
                copy.expires = engine(&mut self.world, &mut self.predicted).place(
                    copy.entity,
                    &copy.sheet,
                    Audience::Public,
                )?;
                copy.has_news = true;
            }
            if let Some(slot) =
                self.world.state.find(copy.entity).filter(|_| std::mem::take(&mut copy.has_news))
            {
                let mut shown = Shown::of(self.world.reader(), slot, audience(copy.is_owned));
                tell(&mut self.world, copy.entity, &copy.causes, copy.shown.as_ref(), Some(&mut shown));
                if copy.shown.replace(shown).is_none() {
                    presence(Presence::Appeared(Entity::new(copy.entity, self.mark)));
                }
                copy.causes.clear();
            }
        }
        Ok(())
    }
}

fn tell(
    world: &mut World,
    entity: EntityRef,
    causes: &[(u32, RemovalCause)],
    old: Option<&Shown>,
    mut new: Option<&mut Shown>,
) {
    let World { rules, host, state, events, .. } = world;
    let (reader, handle) =
        (crate::engine::Reader::new(rules.book(), host, state), Entity::new(entity, host.mark));
    let mut telling =
        Telling { reader, entity, causes, tell: |detail| events.push(state.now(), handle, detail) };
    match (old, &mut new) {
        (old, Some(new)) => new.tell(old, &mut telling),
        (old, None) => old.into_iter().for_each(|old| old.tell_farewell(&mut telling)),
    }
    if let Some(aliases) = &mut host.replica {
        for (serial, _) in old.into_iter().flat_map(Shown::aliases) {
            aliases.remove(&serial);
        }
        aliases.extend(new.iter().flat_map(|new| new.aliases()));
    }
}
