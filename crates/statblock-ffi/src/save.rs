//! Saving, reloading and rolling back
//!
//! A save is made anew for each call, so keep a buffer that is large enough rather than asking for the length first.

use crate::callback::outside_callbacks;
use crate::cross;
use crate::error::{Status, guard};
use crate::handles::*;
use crate::memory::{List, Out, OutList, OutText, Raw};
use crate::run::ACTIVATIONS;
use crate::table::{HandleKind, HandleTable};

enums! {
    /// How a save is written. Every later release opens both.
    pub enum Format {
        /// Compact, with a checksum.
        Binary = 0,
        /// UTF-8 JSON for people and tools, without a zero at its end.
        Json = 1,
    }
}

/// One entity of an imported group.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Arrival {
    /// Its handle in the world that it was exported from.
    old_entity: Entity,
    /// Its handle in this world.
    new_entity: Entity,
}

plain!(Arrival);

/// The whole state. It holds names, not the rules.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_save(
    world: World,
    format: Raw<Format>,
    buffer: OutList<u8>,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        let bytes = world.read(|world| match format.get()? {
            Format::Binary => Ok(world.save()),
            Format::Json => Ok(world.save_json().into_bytes()),
        })?;
        buffer.write_bytes(capacity, length, &bytes)
    })
}

/// Replaces the state with a save's, under this world's rules, and discards the undrained events.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_load(world: World, bytes: List<u8>, length: usize) -> Status {
    guard(|| {
        world.change(|parts| {
            *parts.changes = parts.world.load(bytes.bytes(length, "bytes")?)?;
            parts.inbox.clear();
            Ok(())
        })
    })
}

/// A hash of the whole state and the rules, which is the same on every platform. It costs as much as a save.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_state_hash(world: World, hash: Out<u64>) -> Status {
    guard(|| world.read(|world| hash.write("hash", world.state_hash())))
}

/// One entity, for importing into another world. It stays in this one.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_export(
    world: World,
    entity: Entity,
    format: Raw<Format>,
    buffer: OutList<u8>,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        let bytes = world.read(|world| match format.get()? {
            Format::Binary => Ok(world.export(entity.get())?),
            Format::Json => Ok(world.export_json(entity.get())?.into_bytes()),
        })?;
        buffer.write_bytes(capacity, length, &bytes)
    })
}

/// Spawns an exported entity, with new handles and the times that it had left.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_import(
    world: World,
    bytes: List<u8>,
    length: usize,
    entity: Out<Entity>,
) -> Status {
    guard(|| {
        let out = entity.open("entity")?;
        world.change(|parts| {
            let (entity, changes) = parts.world.import(bytes.bytes(length, "bytes")?)?;
            *parts.changes = changes;
            out.set(entity);
            Ok(())
        })
    })
}

/// Several entities with the effects between them, for importing into another world. They stay in this one.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_export_group(
    world: World,
    entities: List<Entity>,
    count: usize,
    buffer: OutList<u8>,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        let entities: cross::Items<statblock::Entity> = cross::list(entities, count, "entities")?;
        let bytes = world.read(|world| Ok(world.export_group(entities)?))?;
        buffer.write_bytes(capacity, length, &bytes)
    })
}

/// Spawns all entities of an exported group, or none. statblock_world_arrivals then has their handles.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_import_group(world: World, bytes: List<u8>, length: usize) -> Status {
    guard(|| {
        world.change(|parts| {
            let group = parts.world.import_group(bytes.bytes(length, "bytes")?)?;
            *parts.changes = group.changes;
            parts.kept.arrivals = group.handles;
            Ok(())
        })
    })
}

/// The old and the new handle of each entity of the group that was last imported.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_arrivals(
    world: World,
    arrivals: OutList<Arrival>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    guard(|| {
        world.with_world_mut(|parts| {
            let handles = parts.kept.arrivals.iter();
            let all = handles.map(|&(old, new)| Arrival { old_entity: Entity(old), new_entity: new.into() });
            arrivals.write("arrivals", capacity, count, all)
        })
    })
}

/// An activation, to store with a projectile that is in flight when the game is saved.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_save_activation(
    world: World,
    activation: Activation,
    buffer: OutList<u8>,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        let bytes =
            world.read(|world| ACTIVATIONS.read(activation.0, |kept| Ok(world.save_activation(kept)?)))?;
        buffer.write_bytes(capacity, length, &bytes)
    })
}

/// Opens a saved activation under this world's rules. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_load_activation(
    world: World,
    bytes: List<u8>,
    length: usize,
    activation: Out<Activation>,
) -> Status {
    guard(|| {
        let out = activation.open("activation")?;
        let loaded = world.read(|world| Ok(world.load_activation(bytes.bytes(length, "bytes")?)?))?;
        out.set(Activation(ACTIVATIONS.insert(loaded)?));
        Ok(())
    })
}

/// What a custom hold on an entity is made of, to store as loot. Sources and hit data are left out.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_save_custom_hold(
    world: World,
    hold: HoldId,
    buffer: OutList<u8>,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        let bytes = world.read(|world| Ok(world.save_custom_hold(&world.custom_hold(hold.get())?)?))?;
        buffer.write_bytes(capacity, length, &bytes)
    })
}

/// Gives an entity a saved custom hold. A part whose name these rules have dropped is left out.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_hold_saved(
    world: World,
    entity: Entity,
    bytes: List<u8>,
    length: usize,
    hold: Out<HoldId>,
) -> Status {
    guard(|| {
        let out = hold.open("hold")?;
        world.change(|parts| {
            let (custom, changes) = parts.world.load_custom_hold(bytes.bytes(length, "bytes")?)?;
            out.set(parts.world.hold_custom(entity.get(), custom)?);
            *parts.changes = changes;
            Ok(())
        })
    })
}

/// Swaps the rules. Handles stay valid, and so do the ids of what still exists. Drain first, since only the old
/// rules can put the waiting events into words.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_reload(world: World, rules: Rules) -> Status {
    guard(|| {
        let rules = rules.get()?;
        world.change(|parts| {
            *parts.changes = parts.world.reload(rules)?;
            parts.inbox.activations.clear();
            Ok(())
        })
    })
}

/// A line for each name in use that the last load, import, reload or saved hold renamed or dropped; empty if there was none.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_changes(
    world: World,
    buffer: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| world.with_world_mut(|parts| buffer.write(capacity, length, &parts.changes.to_string())))
}

/// Copies the state, for this process and these rules only. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_snapshot(world: World, snapshot: Out<Snapshot>) -> Status {
    guard(|| {
        let out = snapshot.open("snapshot")?;
        out.set(Snapshot(SNAPSHOTS.insert(world.read(|world| Ok(world.snapshot()))?)?));
        Ok(())
    })
}

/// Overwrites a snapshot, and reuses its memory.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_snapshot_into(world: World, snapshot: Snapshot) -> Status {
    guard(|| {
        world.read(|world| {
            SNAPSHOTS.write(snapshot.0, |snapshot| {
                world.snapshot_into(snapshot);
                Ok(())
            })
        })
    })
}

/// What a binary save of the world would have been when the snapshot was taken. It needs no world, so another thread
/// can call it while the game goes on.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_snapshot_save(
    snapshot: Snapshot,
    buffer: OutList<u8>,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        outside_callbacks()?;
        let bytes = SNAPSHOTS.read(snapshot.0, |snapshot| Ok(snapshot.save()))?;
        buffer.write_bytes(capacity, length, &bytes)
    })
}

/// Goes back to a snapshot, and discards the undrained events.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_restore(world: World, snapshot: Snapshot) -> Status {
    guard(|| {
        world.change(|parts| {
            SNAPSHOTS.read(snapshot.0, |snapshot| Ok(parts.world.restore(snapshot)?))?;
            parts.inbox.clear();
            Ok(())
        })
    })
}

/// Locked only after a world, never before one, so that no two calls wait for each other.
pub(crate) static SNAPSHOTS: HandleTable<statblock::Snapshot> = HandleTable::new(HandleKind::Snapshot);
