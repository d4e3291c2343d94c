//! Worlds
//!
//! Any thread may use a world. Reads run side by side, and a change waits until it has the world to itself.

use std::collections::BTreeMap;

use statblock::Changes;

use crate::calculation::SharedCallback;
use crate::callback::{self, CallbackView, outside_callbacks};
use crate::client::ClientState;
use crate::error::{Fault, Result, Status, guard};
use crate::event::Inbox;
use crate::handles::{Rules, Time, World};
use crate::memory::Out;
use crate::table::{HandleKind, HandleTable};

/// Makes an empty world at time 0, whose rolls follow from the seed. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_new(rules: Rules, seed: u64, world: Out<World>) -> Status {
    guard(|| {
        let (out, world) = (world.open("world")?, statblock::World::with_seed(rules.get()?, seed));
        out.set(WorldOwner::Host(Box::new(world)).host()?);
        Ok(())
    })
}

/// The rules that it runs on now. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_rules(world: World, rules: Out<Rules>) -> Status {
    guard(|| {
        let out = rules.open("rules")?;
        out.set(Rules::new(world.read(|world| Ok(world.rules().clone()))?, String::new())?);
        Ok(())
    })
}

/// Starts the generator again from a seed.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_reseed(world: World, seed: u64) -> Status {
    guard(|| {
        world.change(|parts| {
            parts.world.reseed(seed);
            Ok(())
        })
    })
}

/// Moves time on, and runs everything that is due. `left`, which may be null, is 0 unless runaway rules used up the
/// work of one call; another call goes on from there.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_advance(world: World, span: Time, left: Out<Time>) -> Status {
    guard(|| {
        let (span, left) = (span.get("span")?, left.optional("left")?);
        world.change(|parts| Ok(parts.world.advance(span))).map(|rest| left.set(rest))
    })
}

pub(crate) static WORLDS: HandleTable<WorldEntry> = HandleTable::new(HandleKind::World);

pub(crate) struct WorldEntry {
    pub(crate) owner: WorldOwner,
    inbox: Inbox,
    changes: Changes,
    kept: Kept,
}

/// What recordings and groups need beside the world.
#[derive(Default)]
pub(crate) struct Kept {
    /// A recording that has ended, and had no room in the caller's buffer.
    pub(crate) recording: Vec<u8>,
    /// Each registered calculation by its name, for a replay.
    pub(crate) calculations: BTreeMap<String, SharedCallback>,
    /// The old handle's bits and the new handle of each entity of the group that was last imported.
    pub(crate) arrivals: Vec<(u64, statblock::Entity)>,
}

pub(crate) enum WorldOwner {
    Host(Box<statblock::World>),
    Client(Box<ClientState>),
}

/// The parts of an entry, whether the host or a client owns its world.
pub(crate) struct WorldParts<'a> {
    pub(crate) world: &'a mut statblock::World,
    pub(crate) inbox: &'a mut Inbox,
    /// The report of the last load, import or reload.
    pub(crate) changes: &'a mut Changes,
    pub(crate) kept: &'a mut Kept,
}

impl WorldOwner {
    pub(crate) fn host(self) -> Result<World> {
        WORLDS
            .insert(WorldEntry {
                owner: self,
                inbox: Inbox::default(),
                changes: Changes::default(),
                kept: Kept::default(),
            })
            .map(World)
    }
}

impl World {
    pub(crate) fn read<R>(self, read: impl FnOnce(&statblock::World) -> Result<R>) -> Result<R> {
        if HandleKind::View.has(self.0) {
            return callback::with_view(self, |callback_view| match callback_view {
                CallbackView::Check { world, .. } => read(world),
                CallbackView::Calculation { .. } => Err(callback::reentrant()),
            });
        }
        outside_callbacks()?;
        WORLDS.read(self.0, |entry| match &entry.owner {
            WorldOwner::Host(world) => read(world),
            WorldOwner::Client(state) => read(state.client.world()),
        })
    }

    pub(crate) fn change<R>(self, change: impl FnOnce(WorldParts<'_>) -> Result<R>) -> Result<R> {
        self.lock(|WorldEntry { owner, inbox, changes, kept }| match owner {
            WorldOwner::Host(world) => change(WorldParts { world, inbox, changes, kept }),
            WorldOwner::Client(_) => {
                Err(Fault::new(Status::NotAuthority, "only the server changes a client's world"))
            }
        })
    }

    /// Unlike `change`, this accepts a client's world too. It is for calls such as draining events.
    pub(crate) fn with_world_mut<R>(
        self,
        with_world_mut: impl FnOnce(WorldParts<'_>) -> Result<R>,
    ) -> Result<R> {
        self.lock(|WorldEntry { owner, inbox, changes, kept }| {
            let world = match owner {
                WorldOwner::Host(world) => world,
                WorldOwner::Client(state) => state.client.world_mut(),
            };
            with_world_mut(WorldParts { world, inbox, changes, kept })
        })
    }

    pub(crate) fn lock<R>(self, call: impl FnOnce(&mut WorldEntry) -> Result<R>) -> Result<R> {
        outside_callbacks()?;
        WORLDS.write(self.0, call)
    }
}
