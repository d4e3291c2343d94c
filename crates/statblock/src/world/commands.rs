//! Every change that the host can make, as a method of [`World`] and as a [`Command`].

use std::sync::Arc;

use super::World;
use crate::api::{
    Activation, Aim, BatchError, BulkEffect, Command, CommandKind, CommandQueue, CustomHold, Hit, HitResult,
    Outcome, With,
};
use crate::base::error::Error;
use crate::base::handle::{BulkId, Entity, HoldId, InstanceId};
use crate::base::ids::*;

impl World {
    /// Spawns an entity without a kit: it has the rules' bases, every vital and the innate effects.
    pub fn spawn(&mut self) -> Entity {
        match self.run(&Command::spawn()) {
            Ok(Outcome::Spawned(entity)) => entity,
            // Only a full world or a client's world refuses. The caller then gets a handle that is already stale.
            _ => Entity::from_bits(0),
        }
    }

    /// Runs one command as one transaction, and then whatever that sets off.
    pub fn run(&mut self, command: &Command) -> Result<Outcome, Error> {
        self.host.check_authority()?;
        let result = self.engine().run(&command.0);
        self.record_command(command, &result);
        result
    }

    /// Runs several commands as one transaction: all read the state from before it, and if one is refused,
    /// nothing changes. Spawning, despawning, ticks, time scales, the cross-affect switch and
    /// the bulk commands cannot be batched.
    pub fn batch(&mut self, commands: &[Command]) -> Result<Vec<Outcome>, BatchError> {
        self.host.check_authority().map_err(|error| BatchError { index: None, error })?;
        let result = self.engine().run_batch(commands);
        self.record_batch(commands, result.as_ref().err().map(BatchError::error));
        result
    }

    /// Runs the commands that wait in a queue, each as its own transaction, and says how many there were.
    pub fn run_queue(&mut self, queue: &CommandQueue) -> usize {
        queue.run(|command| self.run(command))
    }
}

/// The most frequent commands, run without building a [`Command`]. Only a recording needs the `Command`.
impl World {
    fn run_apply(&mut self, entity: Entity, effect: &With<EffectId>) -> Result<Option<InstanceId>, Error> {
        self.engine().run_apply(entity, effect)
    }

    fn run_damage(&mut self, entity: Entity, hit: &Hit) -> Result<HitResult, Error> {
        self.engine().run_hit(entity, hit, false)
    }

    fn run_heal(&mut self, entity: Entity, hit: &Hit) -> Result<HitResult, Error> {
        self.engine().run_hit(entity, hit, true)
    }

    fn run_activate(&mut self, user: Entity, aim: &Aim) -> Result<Activation, Error> {
        self.engine().run_activate(user, aim)
    }
}

/// Writes each command twice from one entry, so that the method and the constructor cannot drift apart.
macro_rules! commands {
    ($(
        $(#[$doc:meta])*
        fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty as $outcome:ident)? { $kind:expr } $(directly $direct:ident)?
    )*) => {
        impl Command {$(
            #[doc = concat!("As [`World::", stringify!($name), "`].")]
            #[inline]
            pub fn $name($($argument: $type),*) -> Self {
                Self($kind)
            }
        )*}

        impl World {$(
            $(#[$doc])*
            #[inline]
            pub fn $name(&mut self, $($argument: $type),*) -> Result<commands!(@type $($result)?), Error> {
                commands!(@direct self $($direct)? [$($argument),*]);
                let outcome = self.run(&Command::$name($($argument),*))?;
                commands!(@unwrap outcome $($outcome)?)
            }
        )*}
    };
    (@direct $world:ident [$($argument:ident),*]) => {};
    (@direct $world:ident $direct:ident [$entity:ident, $argument:ident]) => {
        if !$world.is_recording() && !$world.host.is_replica() {
            return $world.$direct($entity, &$argument.into());
        }
    };
    (@type) => { () };
    (@type $result:ty) => { $result };
    (@unwrap $value:ident) => {{
        debug_assert_eq!($value, Outcome::Done);
        Ok(())
    }};
    (@unwrap $value:ident $outcome:ident) => {
        match $value {
            Outcome::$outcome(result) => Ok(result),
            _ => unreachable!("each command has one kind of outcome"),
        }
    };
}

commands! {
    /// Spawns an entity with a kit. Its vitals start from the finished values, the kit's effects included.
    fn spawn_kit(kit: impl Into<With<KitId>>) -> Entity as Spawned { CommandKind::Spawn(Some(kit.into())) }

    /// Ends everything on the entity and frees it. Its effects on others go on and read it as it last was,
    /// unless they end with their source.
    fn despawn(entity: Entity) { CommandKind::Despawn(entity) }

    /// Swaps the entity's kit. Permanent changes stay, and pools follow their new maxima.
    fn set_kit(entity: Entity, kit: impl Into<With<KitId>>) -> HoldId as Held { CommandKind::SetKit(entity, kit.into()) }

    /// Applies an effect. Gives the instance that it made or landed on, or `None` if it was instant.
    fn apply(entity: Entity, effect: impl Into<With<EffectId>>) -> Option<InstanceId> as Applied {
        CommandKind::Apply(entity, effect.into())
    } directly run_apply

    /// Ends an instance. A held one is `denied`: release its hold.
    fn remove(instance: InstanceId) { CommandKind::Remove(instance) }

    /// Removes the effects under a tag, or only the `count` most recently applied, and says how many.
    /// Held effects stay.
    fn cleanse(entity: Entity, tag: TagId, count: Option<u32>) -> u32 as Cleansed { CommandKind::Cleanse(entity, tag, count) }

    /// Holds one effect on the entity until it is released.
    fn hold(entity: Entity, effect: impl Into<With<EffectId>>) -> HoldId as Held { CommandKind::Hold(entity, effect.into()) }

    /// Takes a hold that was built at run time.
    fn hold_custom(entity: Entity, hold: impl Into<With<CustomHold>>) -> HoldId as Held {
        CommandKind::HoldCustom(entity, Box::new(hold.into()))
    }

    /// Releases any hold as a whole.
    fn release(hold: HoldId) { CommandKind::Release(hold) }

    /// Equips an item. Duplicates are separate holds.
    fn equip(entity: Entity, item: impl Into<With<ItemId>>) -> HoldId as Held { CommandKind::Equip(entity, item.into()) }

    /// Releases the newest hold of this item, and says whether there was one.
    fn unequip(entity: Entity, item: ItemId) -> bool as Found { CommandKind::Unequip(entity, item) }

    /// Reports that the entity has entered an area.
    fn enter(entity: Entity, area: impl Into<With<AreaId>>) -> HoldId as Held { CommandKind::Enter(entity, area.into()) }

    /// Releases the newest hold of this area, and says whether there was one.
    fn leave(entity: Entity, area: AreaId) -> bool as Found { CommandKind::Leave(entity, area) }

    /// Reports the surface underfoot. The same one again does nothing, so this can be called every frame.
    fn stand(entity: Entity, surface: impl Into<With<SurfaceId>>) -> HoldId as Held { CommandKind::Stand(entity, surface.into()) }

    /// Reports that the entity stands on no surface, and says whether it stood on one.
    fn step_off(entity: Entity) -> bool as Found { CommandKind::StepOff(entity) }

    /// Adds one count of a loose tag.
    fn tag(entity: Entity, tag: TagId) { CommandKind::Tag(entity, tag) }

    /// Takes one count of a loose tag, and says whether there was one. Granted counts stay.
    fn untag(entity: Entity, tag: TagId) -> bool as Found { CommandKind::Untag(entity, tag) }

    /// Raises a gameplay event on the entity, for its triggers and `on_event` abilities.
    fn emit(entity: Entity, event: TagId, other: Option<Entity>, magnitude: f64) {
        CommandKind::Emit(entity, event, other, magnitude)
    }

    /// Adds to a pool. A spend that cannot be paid in full is `unpaid`; a gain stops at the maximum.
    fn modify(entity: Entity, vital: VitalId, delta: f64) { CommandKind::Modify(entity, vital, delta) }

    /// Takes up to `amount` from a pool, and gives what it took.
    fn drain(entity: Entity, vital: VitalId, amount: f64) -> f64 as Drained { CommandKind::Drain(entity, vital, amount) }

    /// Sets a pool, clamped. It restarts the delay even if the value is the same.
    fn set(entity: Entity, vital: VitalId, value: f64) { CommandKind::Set(entity, vital, value) }

    /// Sets a pool to its maximum.
    fn fill(entity: Entity, vital: VitalId) { CommandKind::Fill(entity, vital) }

    /// Sends damage through the funnel: immunity, `outgoing`, `mitigation`, shields, the pool.
    fn damage(entity: Entity, hit: impl Into<Hit>) -> HitResult as Hit { CommandKind::Damage(entity, hit.into()) }
    directly run_damage

    /// Sends healing through its formula to the health pool.
    fn heal(entity: Entity, hit: impl Into<Hit>) -> HitResult as Hit { CommandKind::Heal(entity, hit.into()) }
    directly run_heal

    /// Empties the entity's health and kills it, whatever its `auto_death` and `lethal` triggers say.
    fn kill(entity: Entity, killer: Option<Entity>) { CommandKind::Kill(entity, killer) }

    /// Brings a dead or downed entity back at a fraction of its health, above 0 and up to 1.
    /// Anyone else is `denied`.
    fn revive(entity: Entity, fraction: f64) { CommandKind::Revive(entity, fraction) }

    /// Uses an ability. Costs, charge, cooldown, tags and actions commit together or not at all.
    fn activate(entity: Entity, ability: impl Into<Aim>) -> Activation as Activated { CommandKind::Activate(entity, ability.into()) }
    directly run_activate

    /// Cancels a running ability, and says whether it was running.
    fn cancel(entity: Entity, ability: AbilityId) -> bool as Found { CommandKind::Cancel(entity, ability) }

    /// Runs an ability's `on_hit` actions on a target, reading its user as it was at activation.
    fn report_hit(activation: &Activation, target: Entity) { CommandKind::ReportHit(activation.clone(), target) }

    /// Moves one of the entity's named clocks on by a tick.
    fn tick(entity: Entity, clock: ClockId) { CommandKind::Tick(entity, clock) }

    /// Sets how fast the entity's own time runs: 1 is normal, 0 pauses it, and the most is 1,000.
    fn set_time_scale(entity: Entity, scale: f64) { CommandKind::SetTimeScale(entity, scale) }

    /// Switches every cross-affect off or on, for all entities.
    fn set_cross_affects(on: bool) { CommandKind::SetCrossAffects(on) }

    /// Opts the entity in to bulk effects, or out. It takes every other command as before.
    fn set_bulk(entity: Entity, on: bool) { CommandKind::SetBulk(entity, on) }

    /// Applies an effect from [`Rules::compile_bulk`](crate::Rules::compile_bulk) to every entity that has opted in.
    /// A periodic one keeps running, and each pulse reaches whoever has opted in and is not immune then.
    ///
    /// Thresholds raise their events; `vital_changed`, `attribute_changed` and `pulse` are left out.
    fn apply_bulk(effect: &BulkEffect) -> Option<BulkId> as AppliedBulk { CommandKind::ApplyBulk(effect.clone(), None) }

    /// As [`World::apply_bulk`], on a list. Despawned entities are passed over, and those that have not opted in
    /// take the ordinary path. Pass a clone of an `Arc` to spare copying the list.
    fn apply_bulk_to(effect: &BulkEffect, targets: impl Into<Arc<[Entity]>>) -> Option<BulkId> as AppliedBulk {
        CommandKind::ApplyBulk(effect.clone(), Some(targets.into()))
    }

    /// Stops a periodic bulk effect.
    fn stop_bulk(run: BulkId) { CommandKind::StopBulk(run) }
}
