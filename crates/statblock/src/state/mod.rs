//! Where a world's state is kept. It knows the records, but none of the rules that change them.

mod ability;
mod arena;
mod attributes;
mod dirty;
mod entity;
mod hold;
mod instance;
mod journal;
mod lists;
mod location;
mod pool;
mod prefetch;
mod slots;
mod swarm;
mod timers;

use self::attributes::AttributeStore;
use self::entity::{Cold, Hot, Line, NO_INDEX};
use self::journal::{Arenas, Journal, Undo};
use self::swarm::Swarm;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::EntityRef;
use crate::base::ids::KitIx;
use crate::base::limits;
use crate::base::random::Generator;
use crate::base::time::{Nanos, TICK_NOW};
use crate::rules::Clock;
pub(crate) use ability::{Cooldown, Running};
pub(crate) use arena::Span;
pub(crate) use dirty::{Deferred, Focus, Tell, TouchIx, TouchedEffect, TouchedMark, Touches};
pub(crate) use entity::{BaseChange, Counted, Flag, Note, NoteKey};
pub(crate) use hold::{Held, HoldKind, Part};
pub(crate) use instance::{Among, Instance, InstanceFlag, InstanceKey, InstanceRef, Summary};
pub(crate) use location::{Owner, Spot};
pub(crate) use pool::{Bound, Pool, PoolFlag};
pub(crate) use swarm::{BLOCK, Block, Run};
pub(crate) use timers::{Phase, Timer, Timers, Turn};

/// The place of a living entity. It is good until something despawns, so it is never stored as a reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(pub u32);

impl Slot {
    #[inline(always)]
    fn get(self) -> usize {
        self.0 as usize
    }
}

/// The state that belongs to no entity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Globals {
    pub now: Nanos,
    /// The last serial given out. Serials order creations, and make handles that are never reused.
    pub serial: u64,
    pub generator: Generator,
    pub cross_affects: bool,
}

#[derive(Debug)]
pub(crate) struct State {
    pub globals: Globals,
    pub timers: Timers,
    pub swarm: Swarm,
    /// By slot, as are the next two. Odd while the entity lives.
    generations: Vec<u32>,
    hot: Vec<Hot>,
    cold: Vec<Line>,
    values: AttributeStore,
    /// Unused slots; the last is the next to be used.
    free: Vec<u32>,
    /// In a client's world: unused slots that are not in `free`, because the server chooses each entity's.
    vacant: usize,
    arenas: Arenas,
    journal: Journal,
    /// In a preview's sandbox: the entity of the real world that each slot stands for. Otherwise empty.
    borrowed: Vec<EntityRef>,
}

impl Clone for State {
    fn clone(&self) -> Self {
        let mut copy = Self::new(0);
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.globals = source.globals;
        self.timers.clone_from(&source.timers);
        self.swarm.copy_from(&source.swarm);
        self.generations.clone_from(&source.generations);
        self.values.copy_from(&source.values);
        self.hot.clone_from(&source.hot);
        self.cold.clone_from(&source.cold);
        self.free.clone_from(&source.free);
        self.vacant = source.vacant;
        self.arenas.clone_from(&source.arenas);
        self.borrowed.clone_from(&source.borrowed);
    }
}

impl State {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            globals: Globals { now: 0, serial: 0, generator: Generator(seed), cross_affects: true },
            timers: Timers::default(),
            swarm: Swarm::default(),
            generations: Vec::new(),
            values: AttributeStore::default(),
            hot: Vec::new(),
            cold: Vec::new(),
            free: Vec::new(),
            vacant: 0,
            arenas: Arenas::default(),
            journal: Journal::default(),
            borrowed: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn now(&self) -> Nanos {
        self.globals.now
    }

    #[inline]
    pub(crate) fn own_now(&self, slot: Slot) -> Nanos {
        self.pace(slot).map_or(self.now(), |pace| pace.own_at(self.now()))
    }

    #[inline]
    pub(crate) fn clock_now(&self, slot: Slot, clock: Clock) -> Nanos {
        match clock {
            Clock::Own => self.own_now(slot),
            Clock::World => self.now(),
            Clock::Named(_) => TICK_NOW,
        }
    }

    /// The world's time at which a clock will read `time`. A named clock never gets there by itself.
    #[inline]
    pub(crate) fn world_time(&self, slot: Slot, clock: Clock, time: Nanos) -> Nanos {
        match clock {
            Clock::Own => self.pace(slot).map_or(time, |pace| pace.world_at(time)),
            Clock::World => time,
            Clock::Named(_) => crate::base::time::NEVER,
        }
    }

    /// A save with a later serial would not load, so the world refuses to give one out.
    #[inline]
    pub(crate) fn next_serial(&mut self) -> Result<u64, Error> {
        if self.globals.serial >= limits::SERIALS {
            return Err(Error::text(ErrorKind::LimitReached, "the world has used up its serial numbers"));
        }
        self.globals.serial += 1;
        Ok(self.globals.serial)
    }

    /// The bytes that a copy has to move.
    pub(crate) fn bytes(&self) -> usize {
        let entities = size_of_val(&self.hot[..]) + size_of_val(&self.cold[..]) + size_of_val(&self.free[..]);
        entities
            + size_of_val(&self.generations[..])
            + self.values.bytes()
            + self.swarm.bytes()
            + self.arenas.bytes()
            + self.timers.len() * size_of::<Timer>()
    }
}

/// Finding entities.
impl State {
    #[inline]
    pub(crate) fn find(&self, entity: EntityRef) -> Option<Slot> {
        match self.find_own(entity) {
            None if !self.borrowed.is_empty() => {
                self.find_borrowed(entity.index).filter(|&slot| self.reference(slot) == entity)
            }
            found => found,
        }
    }

    /// As [`Self::find`], but in a sandbox it finds nothing.
    #[inline(always)]
    pub(crate) fn find_own(&self, entity: EntityRef) -> Option<Slot> {
        let is_current = *self.generations.get(entity.index as usize)? == entity.generation;
        (is_current && entity.generation % 2 == 1).then_some(Slot(entity.index))
    }

    /// As [`Self::find`], for an entity that is about to be changed.
    #[inline]
    pub(crate) fn find_local(&self, entity: EntityRef) -> Option<Slot> {
        self.find(entity).filter(|&slot| !(cfg!(feature = "replica") && self.flag(slot, Flag::Remote)))
    }

    /// The living entity whose handles have this index.
    pub(crate) fn find_index(&self, index: u32) -> Option<Slot> {
        match self.generations.get(index as usize) {
            Some(generation) if generation % 2 == 1 => Some(Slot(index)),
            _ => self.find_borrowed(index),
        }
    }

    #[cold]
    fn find_borrowed(&self, index: u32) -> Option<Slot> {
        let position = self.borrowed.binary_search_by_key(&index, |entity| entity.index).ok()?;
        Some(Slot(position as u32)).filter(|&slot| !self.reference(slot).is_none())
    }

    #[inline]
    pub(crate) fn reference(&self, slot: Slot) -> EntityRef {
        match self.borrowed.get(slot.get()) {
            Some(&entity) => entity,
            None => EntityRef { index: slot.0, generation: self.generations[slot.get()] },
        }
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        (0..self.slot_count()).filter_map(|index| self.find_index(index))
    }

    /// Used and unused.
    pub(crate) fn slot_count(&self) -> u32 {
        self.hot.len() as u32
    }

    pub(crate) fn entity_count(&self) -> usize {
        self.hot.len() - self.free.len() - self.vacant
    }
}

/// An entity's fixed fields.
impl State {
    #[inline]
    pub(crate) fn kit(&self, slot: Slot) -> Option<KitIx> {
        Some(KitIx(self.hot[slot.get()].kit)).filter(|kit| kit.0 != NO_INDEX)
    }

    pub(crate) fn set_kit(&mut self, slot: Slot, kit: Option<KitIx>) {
        self.hot_mut(slot).kit = kit.map_or(NO_INDEX, |kit| kit.0);
    }

    #[inline]
    pub(crate) fn flag(&self, slot: Slot, flag: Flag) -> bool {
        self.hot[slot.get()].flags & flag as u16 != 0
    }

    #[inline(always)]
    pub(crate) fn has_any_flag(&self, slot: Slot, flags: u16) -> bool {
        self.hot[slot.get()].flags & flags != 0
    }

    pub(crate) fn set_flag(&mut self, slot: Slot, flag: Flag, on: bool) {
        if self.flag(slot, flag) != on {
            self.hot_mut(slot).flags ^= flag as u16;
        }
    }

    #[inline]
    pub(crate) fn is_dead(&self, slot: Slot) -> bool {
        self.flag(slot, Flag::Dead)
    }

    pub(crate) fn birth(&self, slot: Slot) -> u64 {
        self.cold[slot.get()].birth
    }

    /// A guess that the transaction must check, since it is never cleared.
    #[inline]
    pub(crate) fn touch_hint(&self, slot: Slot) -> usize {
        self.cold[slot.get()].touch as usize
    }

    #[inline]
    pub(crate) fn set_touch_hint(&mut self, slot: Slot, position: usize) {
        self.cold[slot.get()].0.touch = position as u32;
    }

    #[inline]
    fn hot_mut(&mut self, slot: Slot) -> &mut Hot {
        let hot = &mut self.hot[slot.get()];
        self.journal.push(|| Undo::Hot(slot, *hot));
        hot
    }

    #[inline]
    fn cold_mut(&mut self, slot: Slot) -> &mut Cold {
        let cold = &mut self.cold[slot.get()].0;
        self.journal.push(|| Undo::Cold(slot, *cold));
        cold
    }
}
