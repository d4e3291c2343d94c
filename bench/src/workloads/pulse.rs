//! Damage over time on every entity.

use std::time::Duration;

use bevy_alchemy::{Delay, EffectTimer, Effecting};
use bevy_app::Update;
use bevy_ecs::prelude::{Component, Query, ResMut, Resource};
use statblock::EventKind;

use crate::data::{ENTITIES, FRAME, FRAMES_PER_SECOND, START_HEALTH};
use crate::random::Random;
use crate::scenes::Scene;
use crate::scenes::alchemy::{Alchemy, Health};
use crate::scenes::ours::Ours;
use crate::workload::{BEVY_ALCHEMY, OURS, Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "pulse",
    summary: "Per pulse, frames included: each entity loses health once a second",
    unit: "ns",
    entities: ENTITIES,
    rounds: Rounds::TIMED,
    sides: &[Side::new::<OursPulse>(OURS), Side::new::<AlchemyPulse>(BEVY_ALCHEMY)],
};

const PERIOD: Duration = Duration::from_secs(1);
const DAMAGE: f64 = 3.0;
/// Small worlds run several periods in a round, to make it long enough to time.
const LEAST_PULSES_PER_ROUND: usize = 100_000;

/// When each entity's effect began, and how long the rounds have run.
struct Schedule {
    /// Each entity with the age of its effect when the rounds start, oldest first.
    ages: Vec<(usize, Duration)>,
    elapsed: Duration,
}

impl Schedule {
    /// The order is random, because pulsing in the order of spawning would walk memory in a straight line.
    fn new(entities: usize) -> Self {
        let ages = (0..entities as u32).rev().map(|rank| PERIOD * rank / entities as u32);
        let order = Random::default().permutation(entities);
        Self { ages: order.into_iter().zip(ages).collect(), elapsed: Duration::ZERO }
    }

    fn round(&mut self, mut frame: impl FnMut()) -> Result<f64> {
        let periods = LEAST_PULSES_PER_ROUND.div_ceil(self.ages.len());
        let frames = periods * FRAMES_PER_SECOND;
        self.elapsed += FRAME * frames as u32;
        time_per(periods * self.ages.len(), || {
            (0..frames).for_each(|_| frame());
            Ok(())
        })
    }

    fn check(&self, scene: &impl Scene, pulses: usize) -> Result<()> {
        let mut expected = vec![0; self.ages.len()];
        for &(entity, age) in &self.ages {
            expected[entity] = ((age + self.elapsed).as_nanos() / PERIOD.as_nanos()) as usize;
        }
        check::count("pulses", pulses, expected.iter().sum())?;
        check::health(scene, |entity| START_HEALTH - DAMAGE * expected[entity] as f64)
    }
}

struct OursPulse {
    scene: Ours,
    schedule: Schedule,
    pulses: usize,
}

impl Trial for OursPulse {
    fn prepare(entities: usize) -> Result<Self> {
        let rules = format!(
            "
            [effects.Poison]
            period = {}
            on_pulse = [{{ damage = {DAMAGE} }}]
            ",
            PERIOD.as_secs()
        );
        let mut scene = Ours::new(entities, 0.0, &rules)?;
        let poison = scene.world.rules().effect("Poison")?;
        let schedule = Schedule::new(entities);
        for &(entity, age) in &schedule.ages {
            scene.world.advance(PERIOD - age - scene.world.now());
            scene.world.apply(scene.handles[entity], poison)?;
            scene.world.drain_events().for_each(drop);
        }
        Ok(Self { scene, schedule, pulses: 0 })
    }

    fn round(&mut self) -> Result<f64> {
        self.schedule.round(|| self.pulses += self.scene.frame(EventKind::Pulse))
    }

    fn check(&self) -> Result<()> {
        self.schedule.check(&self.scene, self.pulses)
    }
}

struct AlchemyPulse {
    scene: Alchemy,
    schedule: Schedule,
}

#[derive(Component, Clone)]
struct Poison {
    damage: f64,
}

#[derive(Resource, Default)]
struct Pulses(usize);

fn deal_poison_damage(
    effects: Query<(&Effecting, &Delay, &Poison)>,
    mut targets: Query<&mut Health>,
    mut pulses: ResMut<Pulses>,
) {
    for (target, delay, poison) in effects {
        if delay.timer.is_finished()
            && let Ok(mut health) = targets.get_mut(target.0)
        {
            health.0 -= poison.damage;
            pulses.0 += 1;
        }
    }
}

impl Trial for AlchemyPulse {
    fn prepare(entities: usize) -> Result<Self> {
        let mut scene = Alchemy::new(entities);
        scene.app.init_resource::<Pulses>().add_systems(Update, deal_poison_damage);
        let schedule = Schedule::new(entities);
        for &(entity, age) in &schedule.ages {
            let mut delay = Delay::new(PERIOD);
            delay.timer.set_elapsed(age);
            scene.apply(scene.handles[entity], (delay, Poison { damage: DAMAGE }));
        }
        scene.app.world_mut().flush();
        Ok(Self { scene, schedule })
    }

    fn round(&mut self) -> Result<f64> {
        self.schedule.round(|| self.scene.frame())
    }

    fn check(&self) -> Result<()> {
        self.schedule.check(&self.scene, self.scene.app.world().resource::<Pulses>().0)
    }
}
