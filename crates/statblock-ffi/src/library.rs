//! The library

use crate::callback::outside_callbacks;
use crate::command::BULK_EFFECTS;
use crate::error::{Fault, Status, guard};
use crate::queue::{QUEUES, TICKETS};
use crate::rules::RULES;
use crate::run::ACTIVATIONS;
use crate::save::SNAPSHOTS;
use crate::server::SERVERS;
use crate::table::{self, HandleKind};
use crate::world::WORLDS;

/// The library's release, as major * 1000000 + minor * 1000 + patch. Any from `STATBLOCK_VERSION` on will do.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_version() -> u32 {
    let parts =
        [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    parts.iter().fold(0, |version, part| version * 1000 + part.parse().unwrap_or(0))
}

/// Frees an object of any kind, once calls that use it on other threads have returned. 0 is accepted.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_free(object: u64) -> Status {
    guard(|| match object {
        0 => Ok(()),
        _ if HandleKind::Rules.has(object) => RULES.remove(object),
        _ if HandleKind::World.has(object) => outside_callbacks().and_then(|()| WORLDS.remove(object)),
        _ if HandleKind::Server.has(object) => outside_callbacks().and_then(|()| SERVERS.remove(object)),
        _ if HandleKind::Snapshot.has(object) => SNAPSHOTS.remove(object),
        _ if HandleKind::Activation.has(object) => ACTIVATIONS.remove(object),
        _ if HandleKind::BulkEffect.has(object) => BULK_EFFECTS.remove(object),
        _ if HandleKind::Queue.has(object) => QUEUES.remove(object),
        _ if HandleKind::Ticket.has(object) => TICKETS.remove(object),
        _ => Err(Fault::new(Status::BadHandle, "this handle is not of an object that you own")),
    })
}

/// How many objects have been made and not freed, for finding leaks.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_object_count() -> usize {
    table::live()
}
