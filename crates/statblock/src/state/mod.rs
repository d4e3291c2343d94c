//! Where a world's state is kept. It knows the records, but none of the rules that change them.

mod ability;
mod arena;
mod attributes;
mod change_log;
mod clock;
mod cooldown;
mod derived;
mod dirty;
mod entity;
mod hold;
mod instance;
mod journal;
mod labels;
mod lists;
mod location;
mod pool;
mod prefetch;
mod slots;
mod swarm;
mod timers;

pub(crate) use ability::{HeldCharge, Launch, Running, RunningLayout, Watcher};
pub(crate) use arena::Span;
pub(crate) use attributes::Cached;
pub(crate) use clock::RunningTimer;
pub(crate) use cooldown::{Cooldown, at_speed};
pub(crate) use dirty::{
    CueSource, Deferred, DirtyAttribute, DirtyCounter, DirtyEffect, DirtyEntities, DirtyEntity, DirtyIx,
    Focus,
};
pub(crate) use entity::{BaseChange, Counter, Flags, SparseKey, SparseRecord};
pub(crate) use hold::{Held, HoldKind, Part};
pub(crate) use instance::{
    EffectCursor, Instance, InstanceFlag, InstanceKey, InstanceRef, PackedAbility, Summary,
};
pub(crate) use location::{Owner, RuleLocation};
pub(crate) use pool::{Bound, Pool, PoolFlag};
pub(crate) use swarm::{BLOCK, Block, Run};
pub(crate) use timers::{Phase, Timer, TimerOrder, Timers};

use std::collections::VecDeque;
use std::sync::Arc;

use self::attributes::AttributeStore;
use self::entity::{Cold, Hot, NO_INDEX};
use self::journal::{Arenas, Journal, Undo};
use self::swarm::Swarm;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::EntityRef;
use crate::base::ids::KitIx;
use crate::base::limits;
use crate::base::random::Generator;
use crate::base::time::Nanos;
use crate::rules::Listens;

/// The place of a living entity. It is good until something despawns, so it is never stored as a reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot(pub u32);

impl Slot {
    #[inline]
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
    /// The timer or tick that is running, which shows what is still to come at this instant.
    pub running_timer: Option<RunningTimer>,
    pub swarm: Swarm,
    /// Oldest first. Like undrained events, these are no part of a copy or a save.
    pub launches: VecDeque<Launch>,
    /// By slot, as are the next two. Odd while the entity lives. Reads check a handle here, in the fewest bytes.
    generations: Vec<u32>,
    hot: Vec<Hot>,
    cold: Vec<Cold>,
    values: AttributeStore,
    /// By slot, up to the last that has had a label. Copies of the state share the texts.
    labels: Vec<Option<Arc<str>>>,
    /// Unused slots; the last is the next to be used.
    free: Vec<u32>,
    /// In a client's world: unused slots that are not in `free`, because the server chooses each entity's.
    vacant: usize,
    arenas: Arenas,
    journal: Journal,
    /// In a preview's sandbox: the entity of the real world that each slot stands for. Otherwise empty.
    borrowed: Vec<EntityRef>,
    #[cfg(feature = "replica")]
    change_log: Option<Box<change_log::ChangeLog>>,
}

impl Clone for State {
    fn clone(&self) -> Self {
        let mut copy = Self::new(0);
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.globals = source.globals;
        self.timers.copy_from(&source.timers);
        self.swarm.copy_from(&source.swarm);
        self.launches.clear();
        self.generations.clone_from(&source.generations);
        self.values.copy_from(&source.values);
        self.hot.clone_from(&source.hot);
        self.cold.clone_from(&source.cold);
        self.labels.clone_from(&source.labels);
        self.free.clone_from(&source.free);
        self.vacant = source.vacant;
        self.arenas.clone_from(&source.arenas);
        self.borrowed.clone_from(&source.borrowed);
        self.note_world_change();
    }
}

impl State {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            globals: Globals { now: 0, serial: 0, generator: Generator(seed), cross_affects: true },
            timers: Timers::default(),
            running_timer: None,
            swarm: Swarm::default(),
            launches: VecDeque::new(),
            generations: Vec::new(),
            values: AttributeStore::default(),
            labels: Vec::new(),
            hot: Vec::new(),
            cold: Vec::new(),
            free: Vec::new(),
            vacant: 0,
            arenas: Arenas::default(),
            journal: Journal::default(),
            borrowed: Vec::new(),
            #[cfg(feature = "replica")]
            change_log: None,
        }
    }

    /// A save with a later serial would not load, so the world refuses to give one out.
    #[inline]
    pub(crate) fn next_serial(&mut self) -> Result<u64, Error> {
        if self.globals.serial >= limits::SERIALS {
            return Err(Error::fixed(ErrorKind::LimitReached, "the world has used up its serial numbers"));
        }
        self.globals.serial += 1;
        Ok(self.globals.serial)
    }

    /// The bytes that a copy has to move.
    pub(crate) fn bytes(&self) -> usize {
        let entities = size_of_val(&self.hot[..]) + size_of_val(&self.cold[..]) + size_of_val(&self.free[..]);
        entities
            + size_of_val(&self.generations[..])
            + size_of_val(&self.labels[..])
            + self.values.bytes()
            + self.swarm.bytes()
            + self.arenas.bytes()
            + self.timers.len() * size_of::<Timer>()
    }
}

/// Finding entities.
impl State {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn find(&self, entity: EntityRef) -> Option<Slot> {
        if self.hot.get(entity.index as usize).is_some_and(|hot| hot.id.to_bits() == entity.to_bits()) {
            Some(Slot(entity.index))
        } else if !self.is_sandbox() {
            None
        } else {
            self.find_in_sandbox(entity)
        }
    }

    #[cold]
    fn find_in_sandbox(&self, entity: EntityRef) -> Option<Slot> {
        self.find_borrowed(entity.index).filter(|&slot| self.reference(slot) == entity)
    }

    /// As [`Self::find`], for an entity that is about to be changed.
    #[inline]
    pub(crate) fn find_local(&self, entity: EntityRef) -> Option<Slot> {
        self.find(entity).filter(|&slot| !self.is_remote(slot))
    }

    #[inline]
    pub(crate) fn is_remote(&self, slot: Slot) -> bool {
        cfg!(feature = "replica") && self.flag(slot, Flags::REMOTE)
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
        self.hot[slot.get()].id
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        (0..self.slot_count()).filter_map(|index| self.find_index(index))
    }

    #[inline]
    pub(crate) fn is_sandbox(&self) -> bool {
        !self.borrowed.is_empty()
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
    pub(crate) fn flags(&self, slot: Slot) -> Flags {
        self.hot[slot.get()].flags
    }

    /// Whether any of these flags is set.
    #[inline]
    pub(crate) fn flag(&self, slot: Slot, flags: Flags) -> bool {
        self.flags(slot).intersects(flags)
    }

    #[inline]
    pub(crate) fn listens(&self, slot: Slot, wanted: Listens) -> bool {
        self.hot[slot.get()].listens.intersects(wanted)
    }

    #[inline]
    pub(crate) fn set_flag(&mut self, slot: Slot, flag: Flags, on: bool) {
        if self.flag(slot, flag) != on {
            self.hot_mut(slot).flags ^= flag;
        }
    }

    #[inline]
    pub(crate) fn is_dead(&self, slot: Slot) -> bool {
        self.flag(slot, Flags::DEAD)
    }

    pub(crate) fn birth(&self, slot: Slot) -> u64 {
        self.cold[slot.get()].birth
    }

    /// The entity's position in [`DirtyEntities`]. The caller must check the hint, since it is never cleared.
    #[inline]
    pub(crate) fn dirty_hint(&self, slot: Slot) -> usize {
        self.hot[slot.get()].dirty as usize
    }

    #[inline]
    pub(crate) fn set_dirty_hint(&mut self, slot: Slot, position: usize) {
        self.hot[slot.get()].dirty = position as u32;
    }

    /// For a change to the kit, the flags or the mask, which are all that the journal keeps.
    #[inline]
    fn hot_mut(&mut self, slot: Slot) -> &mut Hot {
        let hot = &mut self.hot[slot.get()];
        self.journal.push(|| Undo::Hot { slot, kit: hot.kit, flags: hot.flags, listens: hot.listens });
        hot
    }
}
