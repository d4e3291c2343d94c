//! Saves and rollback, and what they do to the links between entities and blocks.

use std::time::Duration;

use bevy_ecs::entity::Entity;
use statblock::{Changes, Snapshot};

use crate::publish::PendingMessage;
use crate::{StatBlock, StatError, StatHandle, StatWorld};

/// Saves and rollback.
impl StatWorld {
    /// As [`statblock::World::save`]. It knows no Bevy entity, so store each one's [handle](Self::handle) beside it.
    pub fn save(&self) -> Vec<u8> {
        self.world().save()
    }

    /// As [`statblock::World::load`]. Every entity is then without a block until it gets a
    /// [`StatBlock::existing`], so the old level's can be despawned before or after and take nothing with them.
    pub fn load(&mut self, bytes: &[u8]) -> Result<Changes, StatError> {
        let changes = self.world_mut().load(bytes)?;
        self.links.keep_only(|_| false);
        self.discard_pending_events();
        Ok(changes)
    }

    /// As [`statblock::World::export`].
    pub fn export(&self, entity: Entity) -> Result<Vec<u8>, StatError> {
        Ok(self.world().export(self.handle(entity)?)?)
    }

    /// As [`statblock::World::import`]. Insert the component on the entity that is to have the block.
    pub fn import(&mut self, bytes: &[u8]) -> Result<(StatBlock, Changes), StatError> {
        let (handle, changes) = self.world_mut().import(bytes)?;
        Ok((StatBlock::existing(handle), changes))
    }

    /// As [`statblock::World::export_group`]. Store each entity's [handle](Self::handle) beside the bytes.
    pub fn export_group(&self, entities: impl IntoIterator<Item = Entity>) -> Result<Vec<u8>, StatError> {
        let handles =
            entities.into_iter().map(|entity| self.handle(entity)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.world().export_group(handles)?)
    }

    /// As [`statblock::World::import_group`]. Gives each block's old handle, as from its bits, with the component to
    /// insert on the entity that is to have the block.
    pub fn import_group(
        &mut self,
        bytes: &[u8],
    ) -> Result<(Vec<(StatHandle, StatBlock)>, Changes), StatError> {
        let group = self.world_mut().import_group(bytes)?;
        let blocks =
            group.handles.iter().map(|&(old, new)| (StatHandle::from_bits(old), StatBlock::existing(new)));
        Ok((blocks.collect(), group.changes))
    }

    /// As [`statblock::World::snapshot`].
    pub fn snapshot(&self) -> Snapshot {
        self.world().snapshot()
    }

    /// As [`statblock::World::restore`], for a snapshot from this world's past. Entities that it knows keep their
    /// blocks, and those spawned since lose theirs. Blocks freed since are back, and [unlinked](Self::unlinked).
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), StatError> {
        self.world_mut().restore(snapshot)?;
        self.links.keep_only(|handle| self.world.contains(handle));
        self.discard_pending_events();
        Ok(())
    }

    pub(super) fn discard_pending_events(&mut self) {
        self.pending.retain(|pending| !matches!(pending, PendingMessage::Event(_)));
        self.owed = Duration::ZERO;
    }
}
