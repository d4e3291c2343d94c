//! The half of replication that needs the world's own records. It is there for `statblock-net`, which pins this
//! crate's exact version, and is no part of the public interface.
//!
//! An entity, as one audience may see it, is a *sheet* of rows. The server's [`Publisher`] keeps the sheet that
//! its clients have, moves that on by the code that they use, and sends only what still differs. A client's
//! [`Mirror`] keeps the sheets as the server's last word, and makes a world of them for the present moment.

mod anchors;
mod capture;
mod change;
mod compare;
mod happening;
mod mirror;
mod place;
mod played;
mod publisher;
mod records;
mod sheet;
mod shown;
mod wire;

pub use compare::difference;
pub use happening::Unrecorded;
pub use mirror::{Cooldowns, Mirror, Presence};
pub use played::Topic;
pub use publisher::{Publisher, Round, Viewer};
pub use wire::{Input, Malformed, Output};

use crate::command::{Aim, HitData};
use crate::error::{Error, ErrorKind};
use crate::handle::Entity;
use crate::ids::AbilityId;
use crate::rules::Audience;
use crate::world::World;

/// An aim's ability, targets, origin and hit data.
pub fn aim_parts(aim: &Aim) -> (AbilityId, &[Entity], Option<[f64; 3]>, Option<HitData>) {
    let scene = aim.scene.as_deref().copied().unwrap_or_default();
    (aim.ability, &aim.targets, scene.origin, scene.hit_data)
}

pub fn error(kind: ErrorKind, text: &str) -> Error {
    Error::text(kind, text)
}

/// Whether the rules keep the ability from every client.
pub fn is_server_only(world: &World, ability: AbilityId) -> bool {
    let reader = world.reader();
    reader.index(ability).is_ok_and(|index| reader.book.visibility.abilities[index] == Audience::Server)
}

fn audience(is_owner: bool) -> Audience {
    if is_owner { Audience::Owner } else { Audience::Public }
}
