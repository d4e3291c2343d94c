//! Worlds
//!
//! Any thread may use a world. Reads run side by side, and a change waits until it has the world to itself.

use statblock::Changes;

use crate::calculation::outside_callbacks;
use crate::error::{Result, Status, guard};
use crate::event::Inbox;
use crate::handles::{Rules, Time, World};
use crate::memory::Out;
use crate::table::{Family, Table};

/// Makes an empty world at time 0, whose rolls follow from the seed. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_new(rules: Rules, seed: u64, world: Out<World>) -> Status {
    guard(|| {
        let (out, world) = (world.open("world")?, statblock::World::with_seed(rules.get()?, seed));
        out.set(World(WORLDS.insert(Hosted {
            world,
            inbox: Inbox::default(),
            changes: Changes::default(),
        })?));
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

pub(crate) static WORLDS: Table<Hosted> = Table::new(Family::World);

pub(crate) struct Hosted {
    pub(crate) world: statblock::World,
    pub(crate) inbox: Inbox,
    /// The report of the last load, import or reload.
    pub(crate) changes: Changes,
}

impl World {
    pub(crate) fn read<R>(self, read: impl FnOnce(&statblock::World) -> Result<R>) -> Result<R> {
        outside_callbacks()?;
        WORLDS.read(self.0, |hosted| read(&hosted.world))
    }

    pub(crate) fn change<R>(self, change: impl FnOnce(&mut Hosted) -> Result<R>) -> Result<R> {
        outside_callbacks()?;
        WORLDS.write(self.0, change)
    }
}
