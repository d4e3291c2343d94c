//! Worlds
//!
//! Any thread may use a world. Reads run side by side, and a change waits until it has the world to itself.

use statblock::Changes;

use crate::callback::{self, Sight, outside_callbacks};
use crate::client::Joining;
use crate::error::{Fault, Result, Status, guard};
use crate::event::Inbox;
use crate::handles::{Rules, Time, World};
use crate::memory::Out;
use crate::table::{Family, Table};

/// Makes an empty world at time 0, whose rolls follow from the seed. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_new(rules: Rules, seed: u64, world: Out<World>) -> Status {
    guard(|| {
        let (out, world) = (world.open("world")?, statblock::World::with_seed(rules.get()?, seed));
        out.set(Keeper::Host(Box::new(world)).host()?);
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
        world.change(|hosted| {
            hosted.world.reseed(seed);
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
        world.change(|hosted| Ok(hosted.world.advance(span))).map(|rest| left.set(rest))
    })
}

pub(crate) static WORLDS: Table<Entry> = Table::new(Family::World);

pub(crate) struct Entry {
    pub(crate) keeper: Keeper,
    inbox: Inbox,
    changes: Changes,
}

pub(crate) enum Keeper {
    Host(Box<statblock::World>),
    Client(Box<Joining>),
}

/// The parts of an entry, whoever keeps its world.
pub(crate) struct Hosted<'a> {
    pub(crate) world: &'a mut statblock::World,
    pub(crate) inbox: &'a mut Inbox,
    /// The report of the last load, import or reload.
    pub(crate) changes: &'a mut Changes,
}

impl Keeper {
    pub(crate) fn host(self) -> Result<World> {
        WORLDS.insert(Entry { keeper: self, inbox: Inbox::default(), changes: Changes::default() }).map(World)
    }
}

impl World {
    pub(crate) fn read<R>(self, read: impl FnOnce(&statblock::World) -> Result<R>) -> Result<R> {
        if Family::View.has(self.0) {
            return callback::look(self, |sight| match sight {
                Sight::World(world) => read(world),
                Sight::Calculation { .. } => Err(callback::reentrant()),
            });
        }
        outside_callbacks()?;
        WORLDS.read(self.0, |entry| match &entry.keeper {
            Keeper::Host(world) => read(world),
            Keeper::Client(joining) => read(joining.client.world()),
        })
    }

    pub(crate) fn change<R>(self, change: impl FnOnce(Hosted<'_>) -> Result<R>) -> Result<R> {
        self.lock(|Entry { keeper, inbox, changes }| match keeper {
            Keeper::Host(world) => change(Hosted { world, inbox, changes }),
            Keeper::Client(_) => {
                Err(Fault::new(Status::NotAuthority, "only the server changes a client's world"))
            }
        })
    }

    /// For what a client may do to its world too.
    pub(crate) fn tend<R>(self, tend: impl FnOnce(Hosted<'_>) -> Result<R>) -> Result<R> {
        self.lock(|Entry { keeper, inbox, changes }| {
            let world = match keeper {
                Keeper::Host(world) => world,
                Keeper::Client(joining) => joining.client.world_mut(),
            };
            tend(Hosted { world, inbox, changes })
        })
    }

    pub(crate) fn lock<R>(self, call: impl FnOnce(&mut Entry) -> Result<R>) -> Result<R> {
        outside_callbacks()?;
        WORLDS.write(self.0, call)
    }
}
