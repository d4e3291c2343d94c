//! The resource: a [`statblock::World`] that knows Bevy's entities.

mod commands;
mod generated;
#[cfg(feature = "inspector")]
mod inspector;
#[cfg(feature = "net")]
mod network;
mod role;
mod saving;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bevy_ecs::prelude::{Entity, Resource};
use statblock::{CalculationContext, Changes, Command, NativeCalculation, Outcome, Rules, Trim, World};

#[cfg(feature = "inspector")]
pub(crate) use self::inspector::update_inspector;
#[cfg(feature = "net")]
pub(crate) use self::network::ServerTick;
use self::role::Role;
use crate::block::{Backlog, Origin};
use crate::events::{RulesLoaded, StatEvent};
use crate::links::Links;
use crate::publish::PendingMessage;
use crate::{StatArg, StatBlock, StatError, StatHandle};

/// Every entity's stats. Systems reach it through [`Stats`](crate::Stats) and [`StatsMut`](crate::StatsMut).
///
/// It exists once the rules have loaded, so `resource_exists::<StatWorld>` is the run condition for that.
/// Its methods are those of [`statblock::World`], with Bevy's entities, and with names or ids for definitions.
#[derive(Resource)]
pub struct StatWorld {
    world: Role,
    links: Links,
    /// Taken from the world's buffer, and not yet published.
    pending: Vec<PendingMessage>,
    trim: Trim,
    /// Time that runaway rules kept an advance from covering.
    owed: Duration,
    setup: Setup,
    #[cfg(feature = "inspector")]
    inspector: Option<statblock_inspector::Inspector>,
}

/// What the plugin was told about the world to make.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    pub seed: u64,
    pub calculations: Vec<(String, Arc<dyn NativeCalculation>)>,
    #[cfg(feature = "inspector")]
    pub inspector: Option<statblock_inspector::Options>,
}

impl StatWorld {
    /// The rules in force.
    #[inline]
    pub fn rules(&self) -> &Rules {
        self.world().rules()
    }

    /// The library's world, for what concerns no one entity: `now`, `state_hash`, `save_json`, `evaluate`.
    #[inline]
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The library's world, for `reseed`, `set_recorded_events`, `register` and recordings.
    ///
    /// Leave `load`, `restore`, `reload` and `drain_events` to the plugin, which keeps entities and events in step.
    #[inline]
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Whether the entity has a stat block.
    pub fn contains(&self, entity: Entity) -> bool {
        self.handle(entity).is_ok_and(|handle| self.world().contains(handle))
    }

    fn handle_if_any(&self, entity: Option<Entity>) -> Result<Option<StatHandle>, StatError> {
        entity.map(|entity| self.handle(entity)).transpose()
    }

    /// The handle of an entity's block, for [`statblock::Command`]s and for your own saves.
    #[inline]
    pub fn handle(&self, entity: Entity) -> Result<StatHandle, StatError> {
        self.links.handle(entity)
    }

    /// The entity that has this block.
    pub fn entity(&self, handle: StatHandle) -> Option<Entity> {
        self.links.owner(handle)
    }

    /// The blocks that no entity has, as after a load. Finding them visits every block.
    pub fn unlinked(&self) -> impl Iterator<Item = StatHandle> + '_ {
        self.world().entities().filter(|&handle| self.entity(handle).is_none())
    }

    /// Moves time on, as [`StatblockSystems::Advance`](crate::StatblockSystems::Advance) does in every fixed step.
    /// What runaway rules leave of the span is added to the next.
    pub fn advance(&mut self, span: Duration) {
        self.owed = self.world.advance(self.owed.saturating_add(span));
    }

    /// Swaps the rules as [`World::reload`] does, and raises [`RulesLoaded`] between the events of the old and the new.
    pub fn reload(&mut self, rules: Rules) -> Result<Changes, StatError> {
        self.collect_events();
        let changes = self.world_mut().reload(rules)?;
        self.on_rules_loaded(changes.clone());
        Ok(changes)
    }

    pub(crate) fn start(ecs: &mut bevy_ecs::world::World, rules: Rules, setup: &Setup) {
        let mut stats = Self {
            world: Role::alone(World::with_seed(rules, setup.seed)),
            links: Links::default(),
            pending: Vec::new(),
            trim: Trim::default(),
            owed: Duration::ZERO,
            setup: setup.clone(),
            #[cfg(feature = "inspector")]
            inspector: setup.inspector.and_then(inspector::start),
        };
        stats.on_rules_loaded(Changes::default());
        ecs.insert_resource(stats);
        Backlog::clear(ecs.into());
    }

    /// Takes the app's own rules. A client plays by its server's, and keeps these for when it leaves.
    #[cfg(feature = "asset")]
    pub(crate) fn adopt(&mut self, rules: Rules) -> Result<Changes, StatError> {
        if self.world.is_client() { Ok(self.world.own.reload(rules)?) } else { self.reload(rules) }
    }

    pub(crate) fn attach(&mut self, entity: Entity, block: StatBlock) {
        if self.handle(entity).is_ok_and(|handle| block.0 == Origin::Existing(handle)) {
            return;
        }
        self.detach(entity);
        match self.provide(&block.0) {
            Ok(handle) => self.links.link(entity, handle),
            Err(error) => {
                log::error!("entity {entity} got no stat block: {error}");
                let is_new = !matches!(block.0, Origin::Existing(_));
                self.links.fail(entity, error, is_new.then_some(block));
            }
        }
    }

    pub(crate) fn detach(&mut self, entity: Entity) {
        if let Some(handle) = self.links.unlink(entity)
            && !self.world.is_client()
            && self.world().contains(handle)
            && let Err(error) = self.world_mut().despawn(handle)
        {
            log::error!("the stat block of entity {entity} was not freed: {error}");
        }
    }

    /// Takes all that waits to be published, if anything does. Give the buffer back to [`Self::reuse_buffer`].
    pub(crate) fn take_pending(&mut self) -> Option<Vec<PendingMessage>> {
        #[cfg(feature = "net")]
        self.collect_network_events();
        // Messages about rules and the network go before the world's events, since their observers may link
        // blocks to entities.
        if self.pending.is_empty() {
            self.collect_events();
        }
        (!self.pending.is_empty()).then(|| std::mem::take(&mut self.pending))
    }

    /// Keeps the emptied buffer, unless observers have begun to fill another.
    pub(crate) fn reuse_buffer(&mut self, emptied: Vec<PendingMessage>) {
        if self.pending.is_empty() {
            self.pending = emptied;
        }
    }

    /// Addresses the events while the links still say whose they are.
    fn collect_events(&mut self) {
        #[cfg(feature = "inspector")]
        self.show_events_to_inspector();
        self.pending.extend(
            self.world.drain_events().map(|event| PendingMessage::Event(StatEvent::new(event, &self.links))),
        );
        // Seeing the empty buffer tells the inspector that whatever comes next is new.
        #[cfg(feature = "inspector")]
        self.show_events_to_inspector();
        self.trim.before_drain(&mut self.pending, self.world.now().as_nanos() as u64);
        self.links.forget_unlinked();
    }

    fn provide(&mut self, origin: &Origin) -> Result<StatHandle, StatError> {
        let kit = match origin {
            // A refused `spawn` gives a stale handle, and the command says why.
            Origin::Bare => match self.run(&Command::spawn())? {
                Outcome::Spawned(handle) => return Ok(handle),
                _ => unreachable!("a spawn has one kind of outcome"),
            },
            Origin::Existing(handle) => return self.claim(*handle),
            Origin::Kit(name) => name.as_ref().resolve(self)?,
            Origin::KitWith(kit) => (**kit).clone(),
        };
        Ok(self.world_mut().spawn_kit(kit)?)
    }

    fn claim(&self, handle: StatHandle) -> Result<StatHandle, StatError> {
        // Any read tells whether the handle is stale or foreign. A client's block may have yet to arrive.
        if !self.world.is_client() {
            self.world().is_dead(handle)?;
        }
        self.entity(handle).map_or(Ok(handle), |owner| Err(StatError::Taken(owner)))
    }

    fn on_rules_loaded(&mut self, changes: Changes) {
        self.pending.push(PendingMessage::Rules(RulesLoaded { changes }));
        for (name, calculation) in &self.setup.calculations {
            let calculation = calculation.clone();
            let code = move |context: &CalculationContext<'_>| calculation.calculate(context);
            self.world.register(name, code).unwrap_or_else(|error| log::warn!("`with_calculation`: {error}"));
        }
        self.links.retries().for_each(|(entity, block)| self.attach(entity, block));
    }
}

impl fmt::Debug for StatWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StatWorld").field(self.world()).finish()
    }
}
