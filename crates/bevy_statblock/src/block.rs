//! The component, and how its coming and going reaches the stat world.

use std::borrow::Cow;
use std::collections::VecDeque;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::{Component, Entity, EntityCommands, Resource, World};
use bevy_ecs::world::DeferredWorld;
use statblock::{KitId, With};

use crate::{StatError, StatHandle, StatWorld};

/// Gives an entity a stat block. Removing it, or despawning the entity, frees the block.
///
/// The numbers live in the [`StatWorld`], so this never changes. Inserting another one starts afresh, and so does a
/// clone of the entity; [`StatWorld::set_kit`] swaps a kit and keeps the rest. `StatBlock::default()` has no kit.
///
/// Disabling the entity changes nothing in its block: time goes on there unless [`StatWorld::set_time_scale`] stops it.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(immutable, on_add = added, on_insert = inserted, on_remove = removed)]
pub struct StatBlock(pub(crate) Origin);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Origin {
    #[default]
    Bare,
    Kit(Cow<'static, str>),
    /// Boxed, as it is large and rare.
    KitWith(Box<With<KitId>>),
    Existing(StatHandle),
}

impl StatBlock {
    /// A new block with the kit of this name.
    ///
    /// If the rules lack it, that is logged and is the error of every use of the entity, until a reload brings the kit.
    pub fn kit(name: impl Into<Cow<'static, str>>) -> Self {
        Self(Origin::Kit(name.into()))
    }

    /// A new block with a kit, by id and with any params.
    pub fn kit_with(kit: impl Into<With<KitId>>) -> Self {
        Self(Origin::KitWith(Box::new(kit.into())))
    }

    /// A block that is there already and has no entity, such as one from a save.
    pub fn existing(handle: StatHandle) -> Self {
        Self(Origin::Existing(handle))
    }
}

/// Reaches an entity's stats through `Commands`.
pub trait StatCommandsExt {
    /// Runs `change` when the commands are applied, or once the rules have loaded if that is later. So it works on
    /// an entity that was only just spawned, and in `Startup`. An error is logged as a warning.
    fn with_stats<T>(
        &mut self,
        change: impl FnOnce(&mut StatWorld, Entity) -> Result<T, StatError> + Send + Sync + 'static,
    ) -> &mut Self;
}

impl StatCommandsExt for EntityCommands<'_> {
    fn with_stats<T>(
        &mut self,
        change: impl FnOnce(&mut StatWorld, Entity) -> Result<T, StatError> + Send + Sync + 'static,
    ) -> &mut Self {
        let entity = self.id();
        let job = Job::Change(Box::new(move |stats| change(stats, entity).map(drop)));
        self.commands().queue(move |world: &mut World| submit(world.into(), entity, job));
        self
    }
}

/// What waits, in order, while there is no [`StatWorld`]: before the rules load, or in a `resource_scope`.
#[derive(Resource, Default)]
pub(crate) struct Backlog {
    jobs: VecDeque<(Entity, Job)>,
    /// Set between an entity's `on_add` hook and its `on_insert`.
    just_added: Option<Entity>,
}

enum Job {
    Attach(StatBlock),
    Detach,
    Change(Box<Change>),
}

type Change = dyn FnOnce(&mut StatWorld) -> Result<(), StatError> + Send + Sync;

impl Backlog {
    /// With the entities that were spawned before the plugin was added.
    pub(crate) fn new(world: &World) -> Self {
        // A query would skip entities with `Disabled`, or with a disabling component of the game's own.
        let jobs = world
            .iter_entities()
            .filter_map(|entity| Some((entity.id(), Job::Attach(entity.get::<StatBlock>()?.clone()))))
            .collect();
        Self { jobs, just_added: None }
    }

    /// Does what waits, if there is a stat world to do it in.
    pub(crate) fn clear(mut world: DeferredWorld) {
        while world.contains_resource::<StatWorld>()
            && let Some((entity, job)) =
                world.get_resource_mut::<Self>().and_then(|mut backlog| backlog.jobs.pop_front())
        {
            let mut stats = world.resource_mut::<StatWorld>();
            match job {
                Job::Attach(block) => stats.attach(entity, block),
                Job::Detach => stats.detach(entity),
                Job::Change(change) => {
                    change(&mut stats)
                        .unwrap_or_else(|error| log::warn!("`with_stats` on entity {entity}: {error}"));
                }
            }
        }
    }
}

fn submit(mut world: DeferredWorld, entity: Entity, job: Job) {
    if let Some(mut backlog) = world.get_resource_mut::<Backlog>() {
        backlog.jobs.push_back((entity, job));
        Backlog::clear(world);
    }
}

/// The first hook to run, so that every observer of the addition can already read the block.
fn added(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut backlog) = world.get_resource_mut::<Backlog>() {
        backlog.just_added = Some(entity);
    }
    attach(world, entity);
}

/// Has work only if the component replaces another.
fn inserted(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if world
        .get_resource_mut::<Backlog>()
        .is_some_and(|mut backlog| backlog.just_added.take() != Some(entity))
    {
        attach(world, entity);
    }
}

fn attach(world: DeferredWorld, entity: Entity) {
    if let Some(block) = world.get::<StatBlock>(entity).cloned() {
        submit(world, entity, Job::Attach(block));
    }
}

/// The last hook to run, so that every observer of the removal can still read the block.
fn removed(world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    submit(world, entity, Job::Detach);
}
