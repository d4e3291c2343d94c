//! One add-and-clamp effect on a swarm.

use std::hint::black_box;

use statblock::{BulkEffect, EventKind};

use crate::random::Random;
use crate::scenes::Scene;
use crate::scenes::ours::Ours;
use crate::workload::{FLOOR, OURS, Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "bulk",
    summary: "One add-and-clamp effect on 100 entities of a swarm, each with its own maximum",
    unit: "ns",
    entities: 1_000_000,
    rounds: Rounds::TIMED,
    sides: &[Side::new::<OursBulk>(OURS), Side::new::<FloorBulk>(FLOOR)],
};

const RULES: &str = r#"
[vitals.Morale]
max = "Tenacity"

[kits.Soldier]
vitals = ["Morale"]

[effects.Train]
on_apply = [{ base = "Tenacity", set = "magnitude" }]

[effects.Rally]
on_apply = [{ vital = "Morale", add = "magnitude" }]
"#;

const GAIN: f64 = 1.0;
const APPLICATIONS_PER_ROUND: usize = 20;
/// One entity takes less than the table's last digit.
const ENTITIES_PER_FIGURE: f64 = 100.0;

/// The starting value and the maximum of each pool. A quarter are full, and the others up to 7,500 gains short.
fn pools(entities: usize) -> impl Iterator<Item = (f64, f64)> {
    let mut random = Random::default();
    (0..entities).map(move |_| {
        let max = (10_000 + random.below(10_000)) as f64;
        let missing = random.below(10_000).saturating_sub(2_500) as f64;
        // The half makes an arrival overshoot, so that it too is clamped.
        (if missing == 0.0 { max } else { max - (missing - 0.5) * GAIN }, max)
    })
}

fn time_round(entities: usize, mut apply: impl FnMut() -> Result<()>) -> Result<f64> {
    let each = time_per(APPLICATIONS_PER_ROUND * entities, || {
        (0..APPLICATIONS_PER_ROUND).try_for_each(|_| apply())
    })?;
    Ok(each * ENTITIES_PER_FIGURE)
}

/// Gives how many pools should have arrived at their maximum.
fn check_after(rounds: usize, entities: usize, found: impl Fn(usize) -> Result<f64>) -> Result<usize> {
    let (gain, mut arrivals) = (GAIN * (rounds * APPLICATIONS_PER_ROUND) as f64, 0);
    for (entity, (start, max)) in pools(entities).enumerate() {
        let is_full = start + gain >= max;
        arrivals += usize::from(is_full && start < max);
        let expected = if is_full { max } else { start + gain };
        check::value(format_args!("Morale of entity {entity}"), found(entity)?, expected)?;
    }
    Ok(arrivals)
}

struct OursBulk {
    scene: Ours,
    rally: BulkEffect,
    rounds: usize,
    full_events: usize,
}

impl Trial for OursBulk {
    fn prepare(entities: usize) -> Result<Self> {
        let mut scene = Ours::new(0, 0.0, RULES)?;
        let (rules, world) = (scene.world.rules().clone(), &mut scene.world);
        let (kit, train, morale) = (rules.kit("Soldier")?, rules.effect("Train")?, rules.vital("Morale")?);
        for (start, max) in pools(entities) {
            let soldier = world.spawn_kit(kit)?;
            world.apply(soldier, train.with().magnitude(max))?;
            world.set(soldier, morale, start)?;
            world.set_bulk(soldier, true)?;
            world.drain_events().for_each(drop);
            scene.handles.push(soldier);
        }
        let rally = rules.compile_bulk(rules.effect("Rally")?.with().magnitude(GAIN))?;
        Ok(Self { scene, rally, rounds: 0, full_events: 0 })
    }

    fn round(&mut self) -> Result<f64> {
        self.rounds += 1;
        time_round(self.scene.entity_count(), || {
            self.scene.world.apply_bulk(&self.rally)?;
            self.full_events += self.scene.frame(EventKind::VitalFull);
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        let Ours { world, handles, .. } = &self.scene;
        let morale = world.rules().vital("Morale")?;
        let found = |entity: usize| Ok(world.vital(handles[entity], morale)?.value);
        check::count("vital_full events", self.full_events, check_after(self.rounds, handles.len(), found)?)
    }
}

struct FloorBulk {
    values: Vec<f64>,
    maxima: Vec<f64>,
    rounds: usize,
}

impl Trial for FloorBulk {
    fn prepare(entities: usize) -> Result<Self> {
        let (values, maxima) = pools(entities).unzip();
        Ok(Self { values, maxima, rounds: 0 })
    }

    fn round(&mut self) -> Result<f64> {
        self.rounds += 1;
        time_round(self.values.len(), || {
            // Hidden from the optimiser, which could otherwise merge the applications into one pass.
            for (value, &max) in black_box(&mut self.values).iter_mut().zip(&self.maxima) {
                let wanted = *value + GAIN;
                *value = if wanted < max { wanted } else { max };
            }
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        check_after(self.rounds, self.values.len(), |entity| Ok(self.values[entity])).map(drop)
    }
}
