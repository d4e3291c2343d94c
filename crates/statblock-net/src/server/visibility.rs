//! Which entities one client sees.

use std::collections::{BTreeMap, BTreeSet};

use statblock::replica::{self, Audience, Malformed, Publisher, Round, Viewer};
use statblock::{Entity, World};

use crate::limits;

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
    /// Everything, even what is server-only, and no right to use it. It is for a game master or a trusted spectator.
    Inspector,
}

impl View {
    fn audience(self) -> Option<Audience> {
        match self {
            Self::Hidden => None,
            Self::Public => Some(Audience::Public),
            Self::Owner => Some(Audience::Owner),
            Self::Inspector => Some(Audience::Server),
        }
    }
}

/// How much may come into one client's view in one update.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// The length of the frame, in bytes, at which newcomers wait.
    pub bytes: usize,
    /// The client's share of [`limits::ENTRIES`].
    pub entities: usize,
}

#[derive(Debug)]
pub(super) struct Visibility {
    /// What the client has.
    pub viewer: Viewer,
    /// What the host wants it to have.
    views: BTreeMap<Entity, View>,
    default_view: View,
    /// Entities that the client has, perhaps with the wrong view. They never wait, or they would flicker.
    outdated: BTreeSet<Entity>,
    /// Entities that the client may lack, each after whether it is someone else's. So the player's own come first.
    newcomers: BTreeSet<(bool, Entity)>,
    /// The index from which the world's entities have yet to be given the default view.
    unvisited: Option<u32>,
}

impl Visibility {
    pub(super) fn new(viewer: Viewer) -> Self {
        Self {
            viewer,
            views: BTreeMap::new(),
            default_view: View::Hidden,
            outdated: BTreeSet::new(),
            newcomers: BTreeSet::new(),
            unvisited: None,
        }
    }

    pub(super) fn set(&mut self, entity: Entity, view: View) {
        if self.views.insert(entity, view) == Some(view) {
            return;
        }
        if self.viewer.audience(entity).is_some() {
            self.outdated.insert(entity);
        } else if view != View::Hidden {
            self.newcomers.insert((view != View::Owner, entity));
        }
    }

    pub(super) fn set_default(&mut self, view: View) {
        if std::mem::replace(&mut self.default_view, view) != view {
            self.outdated.extend(self.viewer.entities());
            self.visit_all();
        }
    }

    fn visit_all(&mut self) {
        self.unvisited = (self.default_view != View::Hidden).then_some(0);
    }

    pub(super) fn view(&self, entity: Entity) -> View {
        self.views.get(&entity).copied().unwrap_or(self.default_view)
    }

    /// Call it in every round, before [`Self::write`].
    pub(super) fn start_round(&mut self, round: Round, spawned: &[Entity]) {
        if round != Round::Continued {
            self.outdated.extend(self.viewer.restart());
            self.newcomers.extend(self.views.iter().map(|(&entity, &view)| (view != View::Owner, entity)));
            self.visit_all();
        } else if self.default_view != View::Hidden {
            let is_visited =
                |entity: &&Entity| self.unvisited.is_none_or(|next| replica::index_of(**entity) < next);
            self.newcomers.extend(spawned.iter().take_while(is_visited).map(|&entity| (true, entity)));
        }
    }

    pub(super) fn has_newcomers(&self) -> bool {
        !self.newcomers.is_empty() || self.unvisited.is_some()
    }

    /// Writes who leaves, what changes and who enters. Gives how many newcomers it took.
    pub(super) fn write(
        &mut self,
        publisher: &mut Publisher,
        world: &World,
        allowance: Allowance,
        out: &mut Vec<u8>,
    ) -> Result<usize, Malformed> {
        for &entity in &self.outdated {
            if self.viewer.audience(entity) != self.view(entity).audience() {
                publisher.leave(&mut self.viewer, entity, out);
            }
        }
        publisher.write_changes(&mut self.viewer, out, |entity| {
            self.views.remove(&entity);
        });
        while let Some(entity) = self.outdated.pop_first() {
            self.enter(publisher, world, entity, out)?;
        }
        let taken = self.admit_newcomers(publisher, world, allowance, out)?;
        if self.views.len() > 2 * world.entity_count() {
            self.views.retain(|entity, _| world.contains(Entity::from_bits(entity.to_bits())));
        }
        Ok(taken)
    }

    /// The queue and the walk through the world each get the whole allowance, so that neither holds up the other.
    fn admit_newcomers(
        &mut self,
        publisher: &mut Publisher,
        world: &World,
        allowance: Allowance,
        out: &mut Vec<u8>,
    ) -> Result<usize, Malformed> {
        let most_queued = allowance.entities.max(self.newcomers.len() / limits::ENTRY_QUEUE_PARTS);
        let mut queued = 0;
        while queued < most_queued
            && out.len() < allowance.bytes
            && let Some((_, entity)) = self.newcomers.pop_first()
        {
            self.enter(publisher, world, entity, out)?;
            queued += 1;
        }
        let mut visited = 0;
        while visited < allowance.entities
            && out.len() < allowance.bytes
            && let Some(entity) = self.visit_next(world)
        {
            self.enter(publisher, world, entity, out)?;
            visited += 1;
        }
        Ok(queued + visited)
    }

    fn visit_next(&mut self, world: &World) -> Option<Entity> {
        let entity = replica::entity_from(world, self.unvisited?);
        self.unvisited = entity.map(|entity| replica::index_of(entity) + 1);
        entity
    }

    /// Does nothing if the client has the entity, or should not have it.
    fn enter(
        &mut self,
        publisher: &mut Publisher,
        world: &World,
        entity: Entity,
        out: &mut Vec<u8>,
    ) -> Result<(), Malformed> {
        match self.view(entity).audience().filter(|_| self.viewer.audience(entity).is_none()) {
            Some(audience) => publisher.enter(world, &mut self.viewer, (entity, audience), out),
            None => Ok(()),
        }
    }
}
