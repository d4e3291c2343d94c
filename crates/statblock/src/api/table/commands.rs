//! Every command. A row reads:
//!
//! ```text
//! /// Its documentation, for every language.
//! #[command(NUMBER, Variant -> OutcomeVariant, flag; direct = method)]
//! fn name(arguments) -> Result;
//! ```
//!
//! - The number is the command's kind in C, and the name is its verb in a recording. Neither may change, and nor
//!   may the order of the arguments. A new command takes the next number.
//! - `Variant` is the variant of `CommandKind` that `engine/commands.rs` must handle.
//! - `global` says that the command reaches more than the entities in its arguments. `only_ends` says that it only
//!   ends something, so that a formula which fails as a result must not refuse it.
//! - `direct` names a method of `World` that runs the command without building a `Command`, and `method` gives the
//!   method of `World` another name than the constructor's.

macro_rules! command_table { ($expand:ident) => { $expand! {
    /// Spawns an entity without a kit: it has the rules' bases, every vital and the innate effects.
    #[command(1, Spawn -> Spawned, global; method = try_spawn)]
    fn spawn() -> Entity;

    /// Spawns an entity with a kit. Its vitals start from the finished values, the kit's effects included.
    #[command(1, SpawnKit -> Spawned, global)]
    fn spawn_kit(#[named] kit: With<KitId>) -> Entity;

    /// Ends everything on the entity and frees it. Its effects on others go on and read it as it last was,
    /// unless they end with their source.
    #[command(2, Despawn)]
    fn despawn(entity: Entity);

    /// Swaps the entity's kit. Permanent changes stay, and pools follow their new maxima.
    #[command(3, SetKit -> Held)]
    fn set_kit(entity: Entity, #[named] kit: With<KitId>) -> HoldId;

    /// Applies an effect. Gives the instance that it made or landed on, or `None` if it was instant.
    #[command(4, Apply -> Applied; direct = run_apply)]
    fn apply(entity: Entity, #[named] effect: With<EffectId>) -> Option<InstanceId>;

    /// Ends an instance. A held one is `denied`: release its hold.
    #[command(5, Remove, only_ends)]
    fn remove(instance: InstanceId);

    /// Removes the effects under a tag, or only the `count` most recently applied, and says how many.
    /// Held effects stay.
    #[command(6, Cleanse -> Cleansed, only_ends)]
    fn cleanse(entity: Entity, #[id] tag: TagId, count: Option<u32>) -> u32;

    /// Holds one effect on the entity until it is released.
    #[command(7, Hold -> Held)]
    fn hold(entity: Entity, #[named] effect: With<EffectId>) -> HoldId;

    /// Takes a hold that was built at run time.
    #[command(8, HoldCustom -> Held)]
    fn hold_custom(entity: Entity, #[boxed] hold: With<CustomHold>) -> HoldId;

    /// Releases any hold as a whole.
    #[command(9, Release, only_ends)]
    fn release(hold: HoldId);

    /// Equips an item. Duplicates are separate holds.
    #[command(10, Equip -> Held)]
    fn equip(entity: Entity, #[named] item: With<ItemId>) -> HoldId;

    /// Releases the newest hold of this item, and says whether there was one.
    #[command(11, Unequip -> Found, only_ends)]
    fn unequip(entity: Entity, #[id] item: ItemId) -> bool;

    /// Reports that the entity has entered an area.
    #[command(12, Enter -> Held)]
    fn enter(entity: Entity, #[named] area: With<AreaId>) -> HoldId;

    /// Releases the newest hold of this area, and says whether there was one.
    #[command(13, Leave -> Found, only_ends)]
    fn leave(entity: Entity, #[id] area: AreaId) -> bool;

    /// Reports the surface underfoot. The same one again does nothing, so this can be called every frame.
    #[command(14, Stand -> Held)]
    fn stand(entity: Entity, #[named] surface: With<SurfaceId>) -> HoldId;

    /// Reports that the entity stands on no surface, and says whether it stood on one.
    #[command(15, StepOff -> Found, only_ends)]
    fn step_off(entity: Entity) -> bool;

    /// Adds one count of a loose tag.
    #[command(16, Tag)]
    fn tag(entity: Entity, #[id] tag: TagId);

    /// Takes one count of a loose tag, and says whether there was one. Granted counts stay.
    #[command(17, Untag -> Found, only_ends)]
    fn untag(entity: Entity, #[id] tag: TagId) -> bool;

    /// Raises a gameplay event on the entity, for its triggers and `on_event` abilities.
    #[command(18, Emit)]
    fn emit(entity: Entity, #[id] event: TagId, other: Option<Entity>, #[default(0.0)] magnitude: f64);

    /// Adds to a pool. A spend that cannot be paid in full is `unpaid`; a gain stops at the maximum.
    #[command(19, Modify)]
    fn modify(entity: Entity, #[id] vital: VitalId, delta: f64);

    /// Takes up to `amount` from a pool, and gives what it took.
    #[command(20, Drain -> Drained)]
    fn drain(entity: Entity, #[id] vital: VitalId, amount: f64) -> f64;

    /// Sets a pool, clamped. It restarts the delay even if the value is the same.
    #[command(21, Set)]
    fn set(entity: Entity, #[id] vital: VitalId, value: f64);

    /// Sets a pool to its maximum.
    #[command(22, Fill)]
    fn fill(entity: Entity, #[id] vital: VitalId);

    /// Sends damage through the funnel: immunity, `outgoing`, `mitigation`, shields, the pool.
    #[command(23, Damage -> Hit; direct = run_damage)]
    fn damage(entity: Entity, #[into] hit: Hit) -> HitResult;

    /// Sends healing through its formula to the health pool.
    #[command(24, Heal -> Hit; direct = run_heal)]
    fn heal(entity: Entity, #[into] hit: Hit) -> HitResult;

    /// Empties the entity's health and kills it, whatever its `auto_death` and `lethal` triggers say.
    #[command(25, Kill)]
    fn kill(entity: Entity, killer: Option<Entity>);

    /// Brings a dead or downed entity back at a fraction of its health, above 0 and up to 1.
    /// Anyone else is `denied`.
    #[command(26, Revive)]
    fn revive(entity: Entity, #[default(1.0)] fraction: f64);

    /// Uses an ability. Costs, charge, cooldown, tags and actions commit together or not at all.
    #[command(27, Activate -> Activated; direct = run_activate)]
    fn activate(entity: Entity, #[named] ability: Aim) -> Activation;

    /// Cancels a running ability, and says whether it was running.
    #[command(28, Cancel -> Found, only_ends)]
    fn cancel(entity: Entity, #[id] ability: AbilityId) -> bool;

    /// Runs an ability's `on_hit` actions on a target, reading its user as it was at activation.
    #[command(29, ReportHit)]
    fn report_hit(#[borrowed] activation: Activation, target: Entity);

    /// Moves one of the entity's named clocks on by a tick.
    #[command(30, Tick)]
    fn tick(entity: Entity, #[id] clock: ClockId);

    /// Sets how fast the entity's own time runs: 1 is normal, 0 pauses it, and the most is 1,000.
    #[command(31, SetTimeScale)]
    fn set_time_scale(entity: Entity, scale: f64);

    /// Switches every cross-affect off or on, for all entities.
    #[command(32, SetCrossAffects, global)]
    fn set_cross_affects(on: bool);

    /// Opts the entity in to bulk effects, or out. It takes every other command as before.
    #[command(33, SetBulk, global)]
    fn set_bulk(entity: Entity, on: bool);

    /// Applies an effect from [`Rules::compile_bulk`](crate::Rules::compile_bulk) to every entity that has opted in.
    /// A periodic one keeps running, and each pulse reaches whoever has opted in and is not immune then.
    ///
    /// Thresholds raise their events; `vital_changed`, `attribute_changed` and `pulse` are left out.
    #[command(34, ApplyBulk -> AppliedBulk, global)]
    fn apply_bulk(#[borrowed] effect: BulkEffect) -> Option<BulkId>;

    /// As [`World::apply_bulk`], on a list. Despawned entities are passed over, and those that have not opted in
    /// take the ordinary path. Pass a clone of an `Arc` to spare copying the list.
    #[command(35, ApplyBulkTo -> AppliedBulk, global)]
    fn apply_bulk_to(#[borrowed] effect: BulkEffect, #[into] targets: Arc<[Entity]>) -> Option<BulkId>;

    /// Stops a periodic bulk effect.
    #[command(36, StopBulk, global)]
    fn stop_bulk(run: BulkId);

    /// Sets an attribute's base for good, within its bounds, as a `base` action does. A derived one is `invalid`.
    #[command(37, SetBase)]
    fn set_base(entity: Entity, #[named] attribute: AttributeId, value: f64);

    /// Adds to an attribute's base for good, within its bounds, as a `base` action does. A derived one is `invalid`.
    #[command(38, AddBase)]
    fn add_base(entity: Entity, #[named] attribute: AttributeId, delta: f64);

    /// Ends an effect's instances, or only those that `source` applied, and says whether there were any. Held
    /// instances stay. The source may have despawned.
    #[command(39, RemoveEffect -> Found, only_ends)]
    fn remove_effect(entity: Entity, #[named] effect: EffectId, source: Option<Entity>) -> bool;

    /// Adds stacks to an instance, up to its limit, or takes stacks from it. With none left, it is spent. A held
    /// one is `denied`.
    #[command(40, AddStacks)]
    fn add_stacks(instance: InstanceId, delta: i32);

    /// Sets the time that an instance has left, on its own clock. Its values and its beat stay, and at 0 it expires.
    /// A held or endless one is `denied`.
    #[command(41, SetRemaining)]
    fn set_remaining(instance: InstanceId, remaining: Duration);

    /// Sets the time to an ability's next charge, as counted at speed 1. If no charge is away, it takes one.
    #[command(42, SetCooldown)]
    fn set_cooldown(entity: Entity, #[named] ability: AbilityId, remaining: Duration);

    /// Releases the newest hold of this area that came from `source`, and says whether there was one. The source may
    /// have despawned.
    #[command(43, LeaveFrom -> Found, only_ends)]
    fn leave_from(entity: Entity, #[named] area: AreaId, source: Entity) -> bool;

    /// Cleanses in the name of `source`, who is `other` in the `on_remove` of each instance that ends. Says how many
    /// instances that were, where a plain cleanse counts effects.
    #[command(44, CleanseFrom -> Cleansed, only_ends)]
    fn cleanse_from(entity: Entity, #[named] tag: TagId, count: Option<u32>, source: Entity) -> u32;

    /// Reports a hit, and gives some of the ability's params anew for it.
    #[command(45, ReportHitWith)]
    fn report_hit_with(#[borrowed] activation: Activation, target: Entity, #[into] params: Vec<(ParamId, f64)>);
}}}

pub(crate) use command_table;
