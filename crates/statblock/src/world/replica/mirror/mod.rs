//! A client's side: the server's latest sheet of each entity, and the world that is built from the sheets.
//!
//! Entities that the client does not own are placed as they stand now, and are never simulated. Owned entities are
//! placed as they stood at the server's last frame, and the engine runs them on from there, with the unanswered
//! requests.

mod predict;
mod present;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

pub use verdict::Cooldowns;

use super::played::Played;
use super::shown::Shown;
use super::{AUDIENCES, CHANGE, LEAVE, STEPS};
use crate::api::{Detail, EventLog, RemovalCause};
use crate::base::handle::{Entity, EntityRef, WorldId};
use crate::base::ids::AbilityId;
use crate::base::limits;
use crate::base::time::{END_OF_TIME, Nanos};
use crate::persist::replica::change::{self, Span};
use crate::persist::replica::records::{FIRST_PREDICTED, ensure, party};
use crate::persist::replica::sheet::Sheet;
use crate::persist::replica::wire::{Input, Malformed};
use crate::rules::{Audience, Rules};
use crate::state::State;
use crate::world::World;

#[derive(Debug)]
pub struct Mirror {
    world: World,
    /// `rules` and `world_id` show whether the host has overwritten `world` with another world.
    rules: Rules,
    world_id: WorldId,
    /// By the entity's index.
    copies: BTreeMap<u32, Copy>,
    /// Entities that have left since the last [`Self::present`], with what the host was shown of each.
    departed: BTreeMap<EntityRef, Shown>,
    /// The time of the server's last frame.
    confirmed: Nanos,
    /// The time that the host was last shown.
    presented: Nanos,
    /// The server's events, until [`Self::raise_heard`] passes them to the host.
    heard: Vec<(Nanos, EntityRef, Detail)>,
    /// The events that the engine raises while predicting, until they are compared with `played`.
    predicted: EventLog,
    played: Played,
    /// The server's `status_applied` events whose predictions had other numbers. Each waits for [`Self::present`],
    /// which gives the instance its handle.
    corrections: Vec<(Nanos, EntityRef, Detail)>,
    /// The abilities whose cooldowns rest on an activation that the server has not confirmed.
    predicted_cooldowns: BTreeSet<(EntityRef, AbilityId)>,
}

#[derive(Debug)]
struct Copy {
    entity: EntityRef,
    audience: Audience,
    sheet: Sheet,
    /// When a pool of the sheet next arrives at a bound.
    arrives: Nanos,
    /// The world's time at which an entity that the client does not own must be placed again; 0 is at once.
    expires: Nanos,
    shown: Option<Shown>,
    /// Whether the world's entity may differ from `shown`.
    has_news: bool,
    causes: Vec<(u32, RemovalCause)>,
}

impl Copy {
    fn new(entity: EntityRef, audience: Audience, sheet: Sheet) -> Self {
        Self {
            entity,
            audience,
            sheet,
            arrives: 0,
            expires: 0,
            shown: None,
            has_news: true,
            causes: Vec::new(),
        }
    }

    fn is_owned(&self) -> bool {
        self.audience == Audience::Owner
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Presence {
    Appeared(Entity),
    Vanished(Entity),
}

/// Taking in the server's frames.
impl Mirror {
    pub fn new(rules: Rules) -> Self {
        let mut world = World::new(rules);
        empty(&mut world, FIRST_PREDICTED);
        Self::around(world)
    }

    fn around(world: World) -> Self {
        Self {
            world_id: world.host.world_id,
            rules: world.rules.clone(),
            world,
            copies: BTreeMap::new(),
            departed: BTreeMap::new(),
            confirmed: 0,
            presented: 0,
            heard: Vec::new(),
            predicted: EventLog::default(),
            played: Played::default(),
            corrections: Vec::new(),
            predicted_cooldowns: BTreeSet::new(),
        }
    }

    /// A second mirror of the same frames, to be run to another time. Rewind the fork before using it.
    pub fn fork(&self) -> Self {
        let mut fork = Self::around(self.world.clone());
        fork.rules = self.rules.clone();
        fork.confirmed = self.confirmed;
        fork.copies = (self.copies.iter())
            .map(|(&index, copy)| (index, Copy::new(copy.entity, copy.audience, copy.sheet.clone())))
            .collect();
        fork.repair();
        fork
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
    pub fn audience(&self, entity: Entity) -> Option<Audience> {
        self.copies
            .get(&entity.index)
            .filter(|copy| copy.entity == entity.reference())
            .map(|copy| copy.audience)
    }

    pub fn owns_any(&self) -> bool {
        self.copies.values().any(Copy::is_owned)
    }

    /// Says whether the world had to be made again, because the host had overwritten it.
    pub fn repair(&mut self) -> bool {
        let world = &mut self.world;
        let is_ours = world.host.is_replica() && world.host.world_id == self.world_id;
        if is_ours && world.rules.fingerprint() == self.rules.fingerprint() {
            return false;
        }
        *world = World::new(self.rules.clone());
        world.host.world_id = self.world_id;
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
            world.host.natives.bind(world.rules.compiled());
            self.heard.clear();
            self.played.renew(world.reader());
        }
        empty(world, world.state.globals.serial);
        self.predicted_cooldowns.clear();
    }

    /// Takes the steps of a frame for the round that ended at `end`.
    pub fn apply(&mut self, (end, length): (Nanos, Nanos), mut input: Input<'_>) -> Result<(), Malformed> {
        ensure(end <= END_OF_TIME)?;
        self.confirmed = end;
        let mut events = Vec::new();
        while !input.0.is_empty() {
            let code = input.number()?;
            ensure(code / STEPS < limits::REPLICA_SLOTS.into())?;
            let index = (code / STEPS) as u32;
            let unknown = Malformed("it names an entity that the client lacks");
            match code % STEPS {
                CHANGE => {
                    let copy = self.copies.get_mut(&index).ok_or(unknown)?;
                    let reader = self.world.reader();
                    let span = Span { end, length };
                    change::read(reader, (copy.entity, &mut copy.sheet), span, &mut input, &mut events)?;
                    self.heard.extend(events.drain(..).map(|(time, detail)| (time, copy.entity, detail)));
                    copy.arrives = 0;
                    copy.expires = 0;
                }
                LEAVE => {
                    let Copy { entity, shown, audience, .. } = self.copies.remove(&index).ok_or(unknown)?;
                    if audience == Audience::Owner {
                        // Checking cooldowns advances the world before the rewind, which needs every owned entity.
                        self.predicted_cooldowns.clear();
                    }
                    self.departed.extend(shown.map(|shown| (entity, shown)));
                    self.engine().clear_place(index);
                }
                _ => {
                    ensure(!self.copies.contains_key(&index))?;
                    let age_and_audience = input.number()?;
                    let audiences = AUDIENCES.len() as u64;
                    let entity = party(u64::from(index) + 1, age_and_audience / audiences);
                    let audience = AUDIENCES[(age_and_audience % audiences) as usize];
                    let count = input.number()?;
                    let sheet = Sheet::default().edited(count, end, &mut input)?;
                    let mut copy = Copy::new(entity, audience, sheet);
                    copy.shown = self.departed.remove(&entity);
                    self.copies.insert(index, copy);
                }
            }
        }
        let rules = self.rules.compiled();
        for copy in self.copies.values_mut().filter(|copy| copy.arrives <= end) {
            copy.sheet.run_to(rules, end, &mut events)?;
            self.heard.extend(events.drain(..).map(|(time, detail)| (time, copy.entity, detail)));
            copy.arrives = copy.sheet.next_arrival(rules)?;
        }
        Ok(())
    }
}

fn empty(world: &mut World, serial: u64) {
    world.state = State::new(0);
    world.state.globals.serial = serial;
    world.host.replica = Some(Box::default());
    // A client accepts the server's handles, which carry the server's `WorldId` if both worlds are in one process.
    world.host.accepts_any_world = true;
}
