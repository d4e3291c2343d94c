//! Every change that a game can make.

use std::sync::Arc;

use bevy_ecs::entity::Entity;
use statblock::{
    AbilityId, Activation, Aim, AreaId, BulkEffect, BulkId, ClockId, Command, CommandQueue, CustomHold,
    EffectId, Hit, HitResult, HoldId, InstanceId, ItemId, KitId, Outcome, SurfaceId, TagId, VitalId, With,
};

use crate::{StatArg, StatError, StatHandle, StatWorld};

/// Commands that start with an entity. The argument in brackets may be a name, an id or more.
macro_rules! on_entity {
    ($(fn $name:ident($([$what:ident: $kind:ty])? $($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("As [`statblock::World::", stringify!($name), "`].")]
        pub fn $name(
            &mut self,
            entity: Entity,
            $($what: impl StatArg<$kind>,)?
            $($argument: $type),*
        ) -> Result<$result, StatError> {
            let handle = self.handle(entity)?;
            $(let $what = $what.resolve(self)?;)?
            Ok(self.world_mut().$name(handle, $($what,)? $($argument),*)?)
        }
    )*};
}

macro_rules! on_world {
    ($(fn $name:ident($argument:ident: $type:ty) -> $result:ty;)*) => {$(
        #[doc = concat!("As [`statblock::World::", stringify!($name), "`].")]
        pub fn $name(&mut self, $argument: $type) -> Result<$result, StatError> {
            Ok(self.world_mut().$name($argument)?)
        }
    )*};
}

/// Commands. Each is one transaction, and its events are published later.
impl StatWorld {
    on_entity! {
        fn set_kit([kit: With<KitId>]) -> HoldId;
        fn apply([effect: With<EffectId>]) -> Option<InstanceId>;
        fn cleanse([tag: TagId] count: Option<u32>) -> u32;
        fn hold([effect: With<EffectId>]) -> HoldId;
        fn hold_custom([hold: With<CustomHold>]) -> HoldId;
        fn equip([item: With<ItemId>]) -> HoldId;
        fn unequip([item: ItemId]) -> bool;
        fn enter([area: With<AreaId>]) -> HoldId;
        fn leave([area: AreaId]) -> bool;
        fn stand([surface: With<SurfaceId>]) -> HoldId;
        fn step_off() -> bool;
        fn tag([tag: TagId]) -> ();
        fn untag([tag: TagId]) -> bool;
        fn modify([vital: VitalId] delta: f64) -> ();
        fn drain([vital: VitalId] amount: f64) -> f64;
        fn set([vital: VitalId] value: f64) -> ();
        fn fill([vital: VitalId]) -> ();
        fn damage([hit: Hit]) -> HitResult;
        fn heal([hit: Hit]) -> HitResult;
        fn revive(fraction: f64) -> ();
        fn activate([ability: Aim]) -> Activation;
        fn cancel([ability: AbilityId]) -> bool;
        fn tick([clock: ClockId]) -> ();
        fn set_time_scale(scale: f64) -> ();
        fn set_bulk(on: bool) -> ();
    }

    on_world! {
        fn remove(instance: InstanceId) -> ();
        fn release(hold: HoldId) -> ();
        fn set_cross_affects(on: bool) -> ();
        fn apply_bulk(effect: &BulkEffect) -> Option<BulkId>;
        fn stop_bulk(run: BulkId) -> ();
        fn run(command: &Command) -> Outcome;
        fn batch(commands: &[Command]) -> Vec<Outcome>;
    }

    /// As [`statblock::World::emit`].
    pub fn emit(
        &mut self,
        entity: Entity,
        event: impl StatArg<TagId>,
        other: Option<Entity>,
        magnitude: f64,
    ) -> Result<(), StatError> {
        let (handle, event, other) = (self.handle(entity)?, event.resolve(self)?, self.handle_if_any(other)?);
        Ok(self.world_mut().emit(handle, event, other, magnitude)?)
    }

    /// As [`statblock::World::kill`].
    pub fn kill(&mut self, entity: Entity, killer: Option<Entity>) -> Result<(), StatError> {
        let (handle, killer) = (self.handle(entity)?, self.handle_if_any(killer)?);
        Ok(self.world_mut().kill(handle, killer)?)
    }

    /// As [`statblock::World::report_hit`].
    pub fn report_hit(&mut self, activation: &Activation, target: Entity) -> Result<(), StatError> {
        let target = self.handle(target)?;
        Ok(self.world_mut().report_hit(activation, target)?)
    }

    /// As [`statblock::World::apply_bulk_to`]. Entities without a block are passed over.
    pub fn apply_bulk_to(
        &mut self,
        effect: &BulkEffect,
        targets: impl IntoIterator<Item = Entity>,
    ) -> Result<Option<BulkId>, StatError> {
        let targets: Arc<[_]> = targets.into_iter().filter_map(|target| self.handle(target).ok()).collect();
        Ok(self.world_mut().apply_bulk_to(effect, targets)?)
    }

    /// As [`statblock::World::run_queue`]. A `par_iter` can fill the queue while it reads [`Stats`](crate::Stats).
    pub fn run_queue(&mut self, queue: &CommandQueue) -> usize {
        self.world_mut().run_queue(queue)
    }

    pub(super) fn handle_if_any(&self, entity: Option<Entity>) -> Result<Option<StatHandle>, StatError> {
        entity.map(|entity| self.handle(entity)).transpose()
    }
}
