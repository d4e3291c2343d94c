//! How the cost of one operation grows with the size of the world, the entity or the rules.

mod review;

use std::hint::black_box;
use std::time::Duration;

use statblock::{Entity, EventKind, Rules, World};

use crate::random::Random;
use crate::workload::{Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check, heap};

macro_rules! sides {
    ($($index:literal),*) => { &[$(Side::new::<Case<$index>>(CASES[$index].0)),*] };
}

pub const WORKLOAD: Workload = Workload {
    name: "growth",
    summary: "The cost of an operation at a large size, over its cost at a small one",
    unit: "x",
    entities: MILLION,
    rounds: Rounds { warm_up: 0, measured: 5 },
    sides: sides![0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20],
};

/// As a size, it stands for the workload's number of entities.
const MILLION: usize = 1_000_000;

/// Builds a world of this size, measures it and checks the result.
type Measure = fn(usize) -> Result<f64>;

/// Each has a name, a unit, and a small and a large size.
const CASES: [(&str, &str, [usize; 2], Measure); 21] = [
    ("world-apply", "ns", [1_000, MILLION], apply_in_a_crowd),
    ("world-frame", "ns", [1_000, MILLION], idle_frame),
    ("distinct", "ns", [10, 1_000], |held| apply_among(held, |n| format!("Buff{n}"), "Buff0")),
    ("one-attribute", "ns", [10, 1_000], |held| apply_among(held, |n| format!("Might{n}"), "Might0")),
    ("same-buff", "ns", [10, 1_000], |held| apply_among(held, |_| "Buff0".into(), "Buff0")),
    ("same-poison", "ns", [10, 1_000], |held| apply_among(held, |_| "Poison".into(), "Poison")),
    ("laden-hit", "ns", [10, 1_000], hit_among),
    ("definitions", "ns", [10, 10_000], short_life),
    ("tags-defined", "ns", [10, 5_000], |defined| flip_a_tag(defined, 9)),
    ("tags-held", "ns", [10, 5_000], |defined| flip_a_tag(defined, defined - 1)),
    ("mass-expiry", "ns", [1_000, 100_000], |effects| end_together(effects, effects, expire)),
    ("piled-expiry", "ns", [1_000, 100_000], |effects| end_together(effects, 100, expire)),
    ("source-gone", "ns", [1_000, 100_000], |effects| end_together(effects, effects, despawn)),
    ("piled-source", "ns", [1_000, 100_000], |effects| end_together(effects, 100, despawn)),
    ("summed-expiry", "ns", [100, 1_000], |instances| end_on_one_attribute(instances, Ending::Expiry)),
    ("summed-cleanse", "ns", [100, 1_000], |instances| end_on_one_attribute(instances, Ending::Cleanse)),
    ("summed-source", "ns", [100, 1_000], |instances| end_on_one_attribute(instances, Ending::SourceGone)),
    ("idle-hours", "ns", [1, 365 * 24], skip_hours),
    ("unused-rules", "B", [10, 10_000], bytes_per_entity),
    ("check", "ns", [7_000, 70_000], review::time),
    ("check-memory", "B", [7_000, 70_000], review::peak_bytes),
];

struct Case<const INDEX: usize> {
    sizes: [usize; 2],
    costs: Vec<[f64; 2]>,
}

impl<const INDEX: usize> Trial for Case<INDEX> {
    fn prepare(entities: usize) -> Result<Self> {
        let sizes = CASES[INDEX].2.map(|size| if size == MILLION { entities } else { size });
        Ok(Self { sizes, costs: Vec::new() })
    }

    fn round(&mut self) -> Result<f64> {
        let (.., measure) = CASES[INDEX];
        let [small, large] = [measure(self.sizes[0])?, measure(self.sizes[1])?];
        self.costs.push([small, large]);
        Ok(large / small)
    }

    /// Each round has checked itself, so this only tells the costs behind the median ratio.
    fn check(&self) -> Result<()> {
        let ((name, unit, ..), [few, many], mut costs) = (CASES[INDEX], self.sizes, self.costs.clone());
        costs.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
        let [small, large] = costs[costs.len() / 2];
        eprintln!("{name:<15}{small:>10.1} {unit:<2} at {few:<6}{large:>10.1} {unit:<2} at {many}");
        Ok(())
    }
}

const OPERATIONS: usize = 10_000;
const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_secs(3600);

const COMMON_RULES: &str = r#"
attributes.Power = 10
vitals.Health = { max = 1e6, regen = 1 }
effects.Poison = { period = 1e9, on_pulse = [{ damage = 1 }] }
effects.Link = { duration = 1, ends_with_source = true, grants = ["Linked"] }

[effects.Rally]
status = "Status.Rally"
duration = 1
magnitude = 1
ends_with_source = true
modifiers = [{ attribute = "Power", add = "magnitude" }]
"#;

/// A world with this many each of attributes, items, tags, buffs of their own attribute and buffs of `Power`.
fn world(definitions: usize) -> Result<World> {
    let definition = |n| {
        format!(
            r#"
            attributes.Stat{n} = 10
            items.Item{n}.grants = ["Tag.T{n}"]
            effects.Buff{n}.modifiers = [{{ attribute = "Stat{n}", add = 1 }}]
            effects.Might{n}.modifiers = [{{ attribute = "Power", add = 1 }}]"#
        )
    };
    let text = (0..definitions).map(definition).collect::<String>() + COMMON_RULES;
    Ok(World::new(Rules::from_toml(&text)?))
}

/// Entities that each have a lasting buff and a pool that needs a minute to refill.
fn crowd(world: &mut World, entities: usize) -> Result<Vec<Entity>> {
    let buff = world.rules().effect("Buff1")?.with().duration(100_000 * HOUR);
    let spawn = |_| {
        let entity = world.spawn();
        world.apply(entity, buff.clone())?;
        world.damage(entity, 60.0)?;
        world.drain_events().for_each(drop);
        Ok(entity)
    };
    (0..entities).map(spawn).collect()
}

fn drain(world: &mut World, counted: EventKind) -> usize {
    world.drain_events().filter(|event| event.kind() == counted).count()
}

/// Times an operation that must raise one event of this kind. The first runs only warm the buffers.
fn repeat(
    world: &mut World,
    kind: EventKind,
    mut operation: impl FnMut(&mut World, usize) -> Result<()>,
) -> Result<f64> {
    world.drain_events().for_each(drop);
    let mut run = |mut turns: std::ops::Range<usize>| {
        turns.try_for_each(|turn| {
            operation(world, turn)?;
            check::count(kind.name(), drain(world, kind), 1)
        })
    };
    run(0..100)?;
    time_per(OPERATIONS, || run(100..100 + OPERATIONS))
}

/// Applies an effect and lets it expire.
fn churn(world: &mut World, effect: &str, target: impl Fn(usize) -> Entity) -> Result<f64> {
    let (moment, effect) = (Duration::from_micros(100), world.rules().effect(effect)?);
    repeat(world, EventKind::StatusRemoved, |world, turn| {
        world.apply(target(turn), effect.with().duration(moment))?;
        world.advance(moment);
        Ok(())
    })
}

fn apply_in_a_crowd(entities: usize) -> Result<f64> {
    let mut world = world(2)?;
    let crowd = crowd(&mut world, entities)?;
    let targets: Vec<_> = Random::default().picks(OPERATIONS, entities).iter().map(|&n| crowd[n]).collect();
    churn(&mut world, "Buff0", |turn| targets[turn % OPERATIONS])
}

fn idle_frame(entities: usize) -> Result<f64> {
    let mut world = world(2)?;
    crowd(&mut world, entities)?;
    let cost = time_per(OPERATIONS, || {
        for _ in 0..OPERATIONS {
            black_box(&mut world).advance(Duration::from_millis(1));
        }
        Ok(())
    })?;
    check::count("events", world.events().len(), 0).map(|()| cost)
}

fn laden(effects: usize, name: fn(usize) -> String) -> Result<(World, Entity)> {
    let mut world = world(1_001)?;
    let entity = world.spawn();
    for n in 1..=effects {
        world.apply(entity, world.rules().effect(&name(n))?.with().duration(HOUR))?;
    }
    check::count("instances", world.instances(entity)?.count(), effects)?;
    Ok((world, entity))
}

fn apply_among(effects: usize, name: fn(usize) -> String, applied: &str) -> Result<f64> {
    let (mut world, entity) = laden(effects, name)?;
    churn(&mut world, applied, |_| entity)
}

fn hit_among(effects: usize) -> Result<f64> {
    let (mut world, entity) = laden(effects, |n| format!("Buff{n}"))?;
    repeat(&mut world, EventKind::Damaged, |world, _| Ok(world.damage(entity, 1.0).map(drop)?))
}

/// An entity is spawned, equipped, buffed, hit and despawned.
fn short_life(definitions: usize) -> Result<f64> {
    let mut world = world(definitions)?;
    let (item, buff) = (world.rules().item("Item5")?, world.rules().effect("Might5")?);
    repeat(&mut world, EventKind::Damaged, |world, _| {
        let entity = world.spawn();
        world.equip(entity, item)?;
        world.apply(entity, buff)?;
        world.damage(entity, 1.0)?;
        Ok(world.despawn(entity)?)
    })
}

/// Adds, tests and takes the tag that sorts first, which is the worst place in a sorted list.
fn flip_a_tag(defined: usize, held: usize) -> Result<f64> {
    let mut world = world(defined)?;
    let (entity, flipped) = (world.spawn(), world.rules().tag("Tag.T0")?);
    for n in 1..=held {
        world.tag(entity, world.rules().tag(&format!("Tag.T{n}"))?)?;
    }
    repeat(&mut world, EventKind::TagLost, |world, _| {
        world.tag(entity, flipped)?;
        check::count("tags", world.has_tag(entity, flipped)?.into(), 1)?;
        Ok(world.untag(entity, flipped).map(drop)?)
    })
}

/// Per effect, of effects from one source that are spread over some holders.
fn end_together(effects: usize, holders: usize, end: fn(&mut World, Entity) -> Result<()>) -> Result<f64> {
    let mut world = world(2)?;
    let (source, link) = (world.spawn(), world.rules().effect("Link")?);
    for &holder in crowd(&mut world, holders)?.iter().cycle().take(effects) {
        world.apply(holder, link.with().source(source))?;
    }
    world.drain_events().for_each(drop);
    time_per(effects, || {
        end(&mut world, source)?;
        check::count("removals", drain(&mut world, EventKind::StatusRemoved), effects)
    })
}

fn expire(world: &mut World, _: Entity) -> Result<()> {
    world.advance(SECOND);
    Ok(())
}

fn despawn(world: &mut World, source: Entity) -> Result<()> {
    Ok(world.despawn(source)?)
}

enum Ending {
    Expiry,
    Cleanse,
    SourceGone,
}

/// Per instance, of instances with different magnitudes that all modify one attribute of one entity.
fn end_on_one_attribute(instances: usize, ending: Ending) -> Result<f64> {
    let mut world = world(2)?;
    let rally = world.rules().effect("Rally")?;
    let status = world.rules().tag("Status.Rally")?;
    let power = world.rules().attribute("Power")?;
    let source = world.spawn();
    let holder = world.spawn();
    let base = world.value(holder, power)?;
    for magnitude in 1..=instances {
        world.apply(holder, rally.with().source(source).magnitude(magnitude as f64))?;
    }
    let bonus = (instances * (instances + 1) / 2) as f64;
    check::value("Power with the instances", world.value(holder, power)?, base + bonus)?;
    world.drain_events().for_each(drop);
    let cost = time_per(instances, || {
        match ending {
            Ending::Expiry => expire(&mut world, source)?,
            Ending::Cleanse => world.cleanse(holder, status, None).map(drop)?,
            Ending::SourceGone => despawn(&mut world, source)?,
        }
        check::count("removals", drain(&mut world, EventKind::StatusRemoved), instances)
    })?;
    check::value("Power after their end", world.value(holder, power)?, base)?;
    Ok(cost)
}

/// Per entity. As much happens in the first hour as in a year: each pool fills.
fn skip_hours(hours: usize) -> Result<f64> {
    let mut world = world(2)?;
    crowd(&mut world, OPERATIONS)?;
    time_per(OPERATIONS, || {
        world.advance(hours as u32 * HOUR);
        check::count("filled pools", drain(&mut world, EventKind::VitalFull), OPERATIONS)
    })
}

fn bytes_per_entity(definitions: usize) -> Result<f64> {
    let mut world = world(definitions)?;
    let (spawned, bytes) = heap::retained_by(|| crowd(&mut world, OPERATIONS).map(drop));
    spawned.map(|()| bytes as f64 / OPERATIONS as f64)
}
