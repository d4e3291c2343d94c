//! Which Bevy entity has which block.

use bevy_ecs::entity::{Entity, EntityHashMap};
use bevy_platform::collections::HashMap;

use crate::{StatBlock, StatError, StatHandle};

#[derive(Default)]
pub(crate) struct Links {
    handles: EntityHashMap<StatHandle>,
    /// The reverse, and also the blocks in `parted`.
    owners: HashMap<StatHandle, Entity>,
    /// Blocks that have lost their entity, but whose last events have yet to be addressed to it.
    unlinked: Vec<StatHandle>,
    /// Entities that have the component and no block.
    failures: EntityHashMap<Failure>,
    /// How many have failed so far.
    failed: u64,
}

struct Failure {
    error: StatError,
    /// What to try again under new rules, and its place in the order of failing, which is the same on every machine.
    retry: Option<(u64, StatBlock)>,
}

impl Links {
    #[inline]
    pub(crate) fn handle(&self, entity: Entity) -> Result<StatHandle, StatError> {
        self.handles.get(&entity).copied().ok_or_else(|| self.why_not(entity))
    }

    pub(crate) fn owner(&self, handle: StatHandle) -> Option<Entity> {
        self.addressee(handle).filter(|owner| self.handles.get(owner) == Some(&handle))
    }

    /// The owner, or the last one if it has only just gone.
    pub(crate) fn addressee(&self, handle: StatHandle) -> Option<Entity> {
        self.owners.get(&handle).copied()
    }

    pub(crate) fn link(&mut self, entity: Entity, handle: StatHandle) {
        self.handles.insert(entity, handle);
        self.owners.insert(handle, entity);
    }

    pub(crate) fn fail(&mut self, entity: Entity, error: StatError, retry: Option<StatBlock>) {
        self.failed += 1;
        self.failures.insert(entity, Failure { error, retry: retry.map(|block| (self.failed, block)) });
    }

    /// Gives the block that the entity had.
    pub(crate) fn unlink(&mut self, entity: Entity) -> Option<StatHandle> {
        self.failures.remove(&entity);
        self.handles.remove(&entity).inspect(|&handle| self.unlinked.push(handle))
    }

    /// After a jump to another state, in which a handle may come to mean another block.
    pub(crate) fn keep_only(&mut self, is_kept: impl Fn(StatHandle) -> bool) {
        for (entity, handle) in self.handles.extract_if(|_, handle| !is_kept(*handle)) {
            self.unlinked.push(handle);
            self.failures.insert(entity, Failure { error: StatError::Unlinked(entity), retry: None });
        }
        self.forget_unlinked();
    }

    pub(crate) fn forget_unlinked(&mut self) {
        while let Some(handle) = self.unlinked.pop() {
            if self.owner(handle).is_none() {
                self.owners.remove(&handle);
            }
        }
    }

    /// Oldest first.
    pub(crate) fn retries(&self) -> impl Iterator<Item = (Entity, StatBlock)> + use<> {
        let mut retries: Vec<_> = self
            .failures
            .iter()
            .filter_map(|(&entity, failure)| Some((entity, failure.retry.clone()?)))
            .collect();
        retries.sort_by_key(|&(_, (place, _))| place);
        retries.into_iter().map(|(entity, (_, block))| (entity, block))
    }

    #[cold]
    fn why_not(&self, entity: Entity) -> StatError {
        self.failures.get(&entity).map_or(StatError::NoStatBlock(entity), |failure| failure.error.clone())
    }
}
