//! The half of replication that needs the world's own records. It is there for `statblock-net`, which pins this
//! crate's exact version, and is no part of the public interface.
//!
//! An entity, as one audience may see it, is a *sheet* of rows. The server's [`Publisher`] keeps a copy of the sheet
//! that clients have, advances the copy with the clients' own code, and sends only what still differs. A client's
//! [`Mirror`] keeps the latest sheets from the server, and builds a world from them for the present moment.

mod compare;
mod mirror;
mod played;
mod publisher;
mod shown;

pub use compare::difference;
pub use mirror::{Cooldowns, Mirror, Presence};
pub use played::Topic;
pub use publisher::{Publisher, Round, Viewer};

use crate::api::{Aim, HitData};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::Entity;
use crate::base::ids::AbilityId;
pub use crate::persist::replica::wire::{Input, Malformed, Output};
pub use crate::persist::replica::wire_event::Unrecorded;
pub use crate::rules::Audience;
use crate::world::World;

/// Each step of a frame starts with one number: an entity's index times `STEPS`, plus one of the three below.
const STEPS: u64 = 3;
const CHANGE: u64 = 0;
const ENTER: u64 = 1;
const LEAVE: u64 = 2;

/// An audience's position is its number on the wire.
const AUDIENCES: [Audience; 3] = [Audience::Public, Audience::Owner, Audience::Server];

/// Whether the aim gives a rank, which a request cannot carry.
pub fn has_rank(aim: &Aim) -> bool {
    aim.rank.is_some()
}

/// An aim's ability, targets, origin and hit data.
pub fn aim_parts(aim: &Aim) -> (AbilityId, &[Entity], Option<[f64; 3]>, Option<HitData>) {
    let hit_context = aim.hit_context.as_deref().copied().unwrap_or_default();
    (aim.ability, &aim.targets, hit_context.origin, hit_context.hit_data)
}

pub fn error(kind: ErrorKind, text: &str) -> Error {
    Error::text(kind, text)
}

/// Whether the rules keep the ability from its owner.
pub fn is_server_only(world: &World, ability: AbilityId) -> bool {
    let reader = world.reader();
    reader.index(ability).is_ok_and(|index| reader.rules.visibility.abilities[index] == Audience::Server)
}

/// The entity's place in the order of [`World::entities`].
pub fn index_of(entity: Entity) -> u32 {
    entity.index
}

/// The first entity whose [`index_of`] is at least `index`.
pub fn entity_from(world: &World, index: u32) -> Option<Entity> {
    let slot = (index..world.state.slot_count()).find_map(|index| world.state.find_index(index))?;
    Some(world.reader().entity(slot))
}
