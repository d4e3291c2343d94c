//! Reading a world

use statblock::{Aim, HoldSource};
use statblock_values::{AnyId, Describe, Names, Value};

use crate::callback::{self, CallbackView};
use crate::command::{Command, CommandKind};
use crate::cross::{self, Cross};
use crate::error::{Fault, Result, Status, guard};
use crate::handles::*;
use crate::memory::{In, List, Out, OutList, OutText, Raw, Text};
use crate::table::HandleKind;

enums! {
    /// What a hold is.
    pub enum HoldKind {
        /// One that was built at run time.
        Custom = 0,
        /// The entity's kit.
        Kit = 1,
        /// An equipped item.
        Item = 2,
        /// An area that the entity is in.
        Area = 3,
        /// The surface underfoot.
        Surface = 4,
        /// One effect that the host holds.
        Effect = 5,
        /// A cross-affect, which comes and goes with its tag.
        CrossAffect = 6,
        /// A running ability, of this entity or aimed at it.
        Ability = 7,
    }
}

/// What an entity is.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct EntityInfo {
    size: u32,
    /// Whether it has died and not been revived.
    is_dead: Bool,
    /// Its kit, if it has one.
    kit: KitId,
    /// How fast its own time runs.
    time_scale: f64,
    /// Whether it has opted in to bulk effects.
    is_bulk: Bool,
    reserved: u32,
}

/// A tag that an entity holds.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TagCount {
    /// The tag.
    tag: TagId,
    /// How many times it is held.
    count: u64,
}

/// A pool at one moment.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Reading {
    /// From 0 to the maximum.
    value: f64,
    /// At least 0.
    max: f64,
}

/// What a pool's value is computed from, so that a HUD can draw a smooth bar.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Anchor {
    size: u32,
    /// Whether the entity has this pool. If not, the rest is 0.
    exists: Bool,
    /// The value up to `since`.
    value: f64,
    /// The world's time from which it moves. It lies ahead during a delay.
    since: Time,
    /// Per second of the world's time.
    rate: f64,
    /// The maximum.
    max: f64,
}

/// All the instances of one effect on an entity, taken together.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct EffectInfo {
    size: u32,
    /// The sum of their stacks.
    stacks: u32,
    /// The longest time left among those that are timed.
    remaining: Time,
    /// The sum of magnitude times stacks over those that count.
    total: f64,
    /// What those that count can still absorb.
    shield: f64,
}

/// One instance of an effect on an entity.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct InstanceInfo {
    size: u32,
    /// At least 1.
    stacks: u32,
    /// Its handle.
    id: InstanceId,
    /// Its effect, whose label, description and icon the rules give.
    effect: EffectId,
    /// The effect's status tag.
    tag: TagId,
    /// Its strength, after resistance.
    magnitude: f64,
    /// The time left on its clock, which may be forever.
    remaining: Time,
    /// The named clock that it runs on, if any.
    clock: ClockId,
    /// What its shield can still absorb.
    shield: f64,
    /// Who applied it.
    source: Entity,
    /// The hold that keeps it there.
    hold: HoldId,
    /// What it came from.
    source_kind: SourceKind,
    /// Why it does not count.
    inactive: Inactive,
    /// The whole of which `remaining` is the rest, which may be forever.
    duration: Time,
}

/// One hold on an entity.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HoldInfo {
    size: u32,
    /// What it is.
    kind: HoldKind,
    /// Its handle.
    id: HoldId,
    /// Its kit, item, area, surface, effect or ability.
    definition: Id,
    /// The source that it was taken with.
    source: Entity,
}

/// One ability of an entity, for its button.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct AbilityInfo {
    size: u32,
    /// How many charges are ready.
    charges: u32,
    /// The time until the next charge returns; 0 if none is away.
    cooldown: Time,
    /// How long it has left to run, which may be forever.
    remaining: Time,
    /// Whether it is running.
    is_running: Bool,
    reserved: u32,
    /// The whole of which `cooldown` is the rest.
    cooldown_duration: Time,
    /// The whole of which `remaining` is the rest, which may be forever.
    duration: Time,
}

plain!(TagCount, Reading);
growable!(EntityInfo, Anchor, EffectInfo, InstanceInfo, HoldInfo, AbilityInfo);

/// Asks a world, or the one in a calculation's context, which has the same methods.
macro_rules! ask {
    ($world:ident, $answer:expr) => {
        if HandleKind::View.has($world.0) {
            callback::with_view($world, |callback_view| match callback_view {
                CallbackView::Calculation { context, .. } => {
                    let $world = context.world();
                    Ok($answer)
                }
                CallbackView::Check { world: $world, .. } => Ok($answer),
            })
        } else {
            $world.read(|$world| Ok($answer))
        }
    };
}

include!("generated/reads.rs");

/// An entity's kit and state.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_entity_info(world: World, entity: Entity, info: Out<EntityInfo>) -> Status {
    let entity = entity.get();
    let describe = |world: &statblock::World| {
        Ok(EntityInfo {
            is_dead: world.is_dead(entity)?.into(),
            kit: world.kit(entity)?.into(),
            time_scale: world.time_scale(entity)?,
            is_bulk: world.is_bulk(entity)?.into(),
            ..Default::default()
        })
    };
    guard(|| info.write("info", world.read(describe)?))
}

/// An attribute's value for each of `count` entities, in one call. At a stale one it stops.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_values(
    world: World,
    entities: List<Entity>,
    count: usize,
    attribute: AttributeId,
    values: OutList<f64>,
) -> Status {
    guard(|| {
        let (attribute, room) = (attribute.try_into()?, values.open(count, "values")?);
        for_each(world, entities, count, |world, index, entity| {
            world.value(entity, attribute).map(|value| room.put(index, value))
        })
    })
}

/// A pool of each of `count` entities, in one call. At a stale one it stops.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_vitals(
    world: World,
    entities: List<Entity>,
    count: usize,
    vital: VitalId,
    readings: OutList<Reading>,
) -> Status {
    guard(|| {
        let (vital, room) = (vital.try_into()?, readings.open(count, "readings")?);
        for_each(world, entities, count, |world, index, entity| {
            world.vital(entity, vital).map(|reading| room.put(index, reading))
        })
    })
}

/// Whether the entity has a pool, and how that moves.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_anchor(
    world: World,
    entity: Entity,
    vital: VitalId,
    anchor: Out<Anchor>,
) -> Status {
    let flatten = |statblock::Anchor { value, since, rate, max, .. }| Anchor {
        size: 0,
        exists: true.into(),
        value,
        since: since.into(),
        rate,
        max,
    };
    guard(|| {
        let found = world.read(|world| Ok(world.anchor(entity.get(), vital.try_into()?)?))?;
        anchor.write("anchor", found.map(flatten).unwrap_or_default())
    })
}

/// An effect's stacks, time left, total and shield. A calculation may ask.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_effect_info(
    world: World,
    entity: Entity,
    effect: EffectId,
    info: Out<EffectInfo>,
) -> Status {
    guard(|| {
        let (entity, effect) = (entity.get(), effect.try_into()?);
        let summary = ask!(
            world,
            EffectInfo {
                size: 0,
                stacks: world.stacks(entity, effect)?,
                remaining: world.remaining(entity, effect)?.into(),
                total: world.total(entity, effect)?,
                shield: world.shield(entity, effect)?,
            }
        );
        info.write("info", summary?)
    })
}

/// The value of a param that an instance's effect declares.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_instance_param(
    world: World,
    entity: Entity,
    instance: InstanceId,
    param: ParamId,
    value: Out<f64>,
) -> Status {
    guard(|| {
        world.read(|world| {
            let found = world.instances(entity.get())?.find(|view| view.id() == instance.get());
            let found = found.ok_or_else(|| Fault::new(Status::Stale, "the entity has no such instance"))?;
            let declared = found.param(param.try_into()?);
            value.write(
                "value",
                declared.ok_or_else(|| Fault::invalid("the effect does not declare this param"))?,
            )
        })
    })
}

/// The name of a hold's definition, or a custom hold's label.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_hold_name(
    world: World,
    entity: Entity,
    hold: HoldId,
    buffer: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        world.read(|world| {
            let found = world.holds(entity.get())?.find(|view| view.id() == hold.get());
            let found = found.ok_or_else(|| Fault::new(Status::Stale, "the entity has no such hold"))?;
            buffer.write(capacity, length, found.name())
        })
    })
}

/// An ability's charges, cooldown and running time.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_ability_info(
    world: World,
    entity: Entity,
    ability: AbilityId,
    info: Out<AbilityInfo>,
) -> Status {
    let describe = |world: &statblock::World| {
        let (entity, ability) = (entity.get(), ability.try_into()?);
        let running = world.running(entity, ability)?;
        Ok(AbilityInfo {
            charges: world.charges(entity, ability)?,
            cooldown: world.cooldown(entity, ability)?.into(),
            remaining: running.unwrap_or_default().into(),
            is_running: running.is_some().into(),
            cooldown_duration: world.cooldown_duration(entity, ability)?.into(),
            duration: world.cast(entity, ability)?.map(|cast| cast.duration.into()).unwrap_or_default(),
            ..Default::default()
        })
    };
    guard(|| info.write("info", world.read(describe)?))
}

/// Returns the refusal that activating the ability on these targets, or else on its user, would meet in its checks.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_can_activate(
    world: World,
    entity: Entity,
    ability: AbilityId,
    targets: List<Entity>,
    count: usize,
) -> Status {
    guard(|| world.read(|world| Ok(world.can_activate(entity.get(), aim(ability, targets, count)?)?)))
}

/// How much an AI should want to use the ability on these targets now; 0 if it cannot.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_score(
    world: World,
    entity: Entity,
    ability: AbilityId,
    targets: List<Entity>,
    count: usize,
    score: Out<f64>,
) -> Status {
    guard(|| {
        world.read(|world| score.write("score", world.score(entity.get(), aim(ability, targets, count)?)?))
    })
}

/// The granted ability with the highest score against a target, or else on the entity itself; 0 if none scores.
/// `score` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_best_ability(
    world: World,
    entity: Entity,
    target: Entity,
    ability: Out<AbilityId>,
    score: Out<f64>,
) -> Status {
    guard(|| {
        let best = world.read(|world| Ok(world.best_ability(entity.get(), target.optional())?))?;
        ability.write("ability", best.map(|(ability, _)| ability))?;
        score.optional("score").map(|room| room.set(best.map_or(0.0, |(_, score)| score)))
    })
}

fn for_each(
    world: World,
    entities: List<Entity>,
    count: usize,
    read: impl Fn(&statblock::World, usize, statblock::Entity) -> std::result::Result<(), statblock::Error>,
) -> Result {
    world.read(|world| {
        entities.each(count, "entities")?.enumerate().try_for_each(|(index, entity)| {
            read(world, index, entity?.get()).map_err(|error| Fault::from(error).within("entities", index))
        })
    })
}

fn aim(ability: AbilityId, targets: List<Entity>, count: usize) -> Result<Aim> {
    let aim = Aim::from(statblock::AbilityId::try_from(ability)?);
    targets.each(count, "targets")?.try_fold(aim, |aim, target| Ok(aim.at(target?.get())))
}

impl From<(statblock::TagId, u32)> for TagCount {
    fn from((tag, count): (statblock::TagId, u32)) -> Self {
        Self { tag: tag.into(), count: count.into() }
    }
}

impl From<statblock::Reading> for Reading {
    fn from(reading: statblock::Reading) -> Self {
        Self { value: reading.value, max: reading.max }
    }
}

impl From<statblock::InstanceView<'_>> for InstanceInfo {
    fn from(view: statblock::InstanceView<'_>) -> Self {
        Self {
            size: 0,
            stacks: view.stacks(),
            id: view.id().into(),
            effect: view.effect().into(),
            tag: view.status().into(),
            magnitude: view.magnitude(),
            remaining: view.remaining().into(),
            clock: view.clock().into(),
            shield: view.shield(),
            source: view.source().into(),
            hold: view.hold().into(),
            source_kind: view.source_kind().into(),
            inactive: view.inactive().into(),
            duration: view.duration().into(),
        }
    }
}

impl From<statblock::HoldView<'_>> for HoldInfo {
    fn from(view: statblock::HoldView<'_>) -> Self {
        let (kind, definition) = match view.what() {
            HoldSource::Kit(id) => (HoldKind::Kit, id.into()),
            HoldSource::Item(id) => (HoldKind::Item, id.into()),
            HoldSource::Area(id) => (HoldKind::Area, id.into()),
            HoldSource::Surface(id) => (HoldKind::Surface, id.into()),
            HoldSource::Effect(id) => (HoldKind::Effect, id.into()),
            HoldSource::Ability(id) => (HoldKind::Ability, id.into()),
            HoldSource::CrossAffect => (HoldKind::CrossAffect, Id::default()),
            _ => (HoldKind::Custom, Id::default()),
        };
        Self { size: 0, kind, id: view.id().into(), definition, source: view.source().into() }
    }
}
