//! Which entities one client sees.

use std::collections::{BTreeMap, BTreeSet};

use statblock::replica::{Malformed, Publisher, Round, Viewer};
use statblock::{Entity, World};

/// What a client gets of an entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum View {
    /// Nothing.
    #[default]
    Hidden,
    /// What the rules leave public: at first attributes, vitals, tags, cues and statuses.
    Public,
    /// All that is not server-only, and the right to use its abilities.
    Owner,
}

#[derive(Debug, Default)]
pub(super) struct Visibility {
    /// What the client has.
    pub viewer: Viewer,
    /// What the host wants it to have.
    views: BTreeMap<Entity, View>,
    otherwise: View,
    /// The entities for which the two may differ.
    dirty: BTreeSet<Entity>,
    is_all_dirty: bool,
}

impl Visibility {
    pub(super) fn set(&mut self, entity: Entity, view: View) {
        if self.views.insert(entity, view) != Some(view) {
            self.dirty.insert(entity);
        }
    }

    pub(super) fn show_all(&mut self, on: bool) {
        self.is_all_dirty |= on != self.shows_all();
        self.otherwise = if on { View::Public } else { View::Hidden };
    }

    pub(super) fn shows_all(&self) -> bool {
        self.otherwise == View::Public
    }

    pub(super) fn view(&self, entity: Entity) -> View {
        self.views.get(&entity).copied().unwrap_or(self.otherwise)
    }

    /// For a client that is joining: it has missed who spawned.
    pub(super) fn mark_all_dirty(&mut self) {
        self.is_all_dirty = true;
    }

    /// Writes who leaves, what changes and who enters. Newcomers wait once `out` is `room` long, but those that the
    /// client had a moment ago do not, or they would flicker.
    pub(super) fn write(
        &mut self,
        publisher: &mut Publisher,
        (world, round, spawned): (&World, Round, &[Entity]),
        room: usize,
        out: &mut Vec<u8>,
    ) -> Result<(), Malformed> {
        let mut returning = Vec::new();
        if round != Round::Continued {
            returning.extend(std::mem::take(&mut self.viewer).entities());
            self.is_all_dirty = true;
        }
        if std::mem::take(&mut self.is_all_dirty) {
            self.dirty.extend(self.views.keys().copied().chain(self.viewer.entities()));
            self.dirty.extend(self.shows_all().then(|| world.entities()).into_iter().flatten());
        } else if self.shows_all() {
            self.dirty.extend(spawned);
        }
        for &entity in &self.dirty {
            if self.viewer.owns(entity).is_some_and(|is_owned| Some(is_owned) != self.wire_request(entity)) {
                publisher.leave(&mut self.viewer, entity, out);
                returning.push(entity);
            }
        }
        publisher.write_changes(&mut self.viewer, out, |entity| {
            self.views.remove(&entity);
        });
        returning.into_iter().try_for_each(|entity| self.settle(publisher, world, entity, out))?;
        while out.len() < room
            && let Some(entity) = self.dirty.pop_first()
        {
            self.settle(publisher, world, entity, out)?;
        }
        if self.views.len() > 2 * world.entity_count() {
            self.views.retain(|entity, _| world.contains(Entity::from_bits(entity.to_bits())));
        }
        Ok(())
    }

    /// Whether the client should own the entity; `None` if it should not have it.
    fn wire_request(&self, entity: Entity) -> Option<bool> {
        Some(self.view(entity)).filter(|&view| view != View::Hidden).map(|view| view == View::Owner)
    }

    fn settle(
        &mut self,
        publisher: &mut Publisher,
        world: &World,
        entity: Entity,
        out: &mut Vec<u8>,
    ) -> Result<(), Malformed> {
        match self.wire_request(entity).filter(|_| self.viewer.owns(entity).is_none()) {
            Some(is_owned) => publisher.enter(world, &mut self.viewer, (entity, is_owned), out),
            None => Ok(()),
        }
    }
}
