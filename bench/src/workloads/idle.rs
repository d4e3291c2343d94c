//! A frame in which nothing is due.

use std::hint::black_box;

use bevy_app::Update;
use bevy_ecs::prelude::{Query, Res};
use bevy_time::Time;
use statblock::EventKind;

use crate::data::{BUFF_DURATION, ENTITIES, FRAME, MAX_HEALTH, START_HEALTH, buffed_value};
use crate::scenes::Scene;
use crate::scenes::alchemy::{Alchemy, Health};
use crate::scenes::ours::Ours;
use crate::scenes::plugin::Plugin;
use crate::workload::{BEVY_ALCHEMY, OURS, Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "idle",
    summary: "One frame; each entity has four one-hour modifiers and a regenerating pool",
    unit: "ns",
    entities: ENTITIES,
    rounds: Rounds::TIMED,
    sides: &[
        Side::new::<OursIdle>(OURS),
        Side::new::<PluginIdle>("bevy_plugin"),
        Side::new::<AlchemyIdle>(BEVY_ALCHEMY),
    ],
};

const REGEN: f64 = 6.0;

/// As many as fit before the buffs expire, to keep a round well above the clock's resolution.
const MOST_FRAMES_PER_ROUND: usize =
    (BUFF_DURATION.as_nanos() / FRAME.as_nanos()) as usize / Rounds::TIMED.total();

/// Bounds a round for a side whose frame visits every entity.
const VISITS_PER_ROUND: usize = 5_000_000;

fn check_after(frames: usize, scene: &impl Scene) -> Result<()> {
    check::attributes(scene, buffed_value)?;
    check::health(scene, |_| START_HEALTH + REGEN * FRAME.as_secs_f64() * frames as f64)
}

struct OursIdle {
    scene: Ours,
    frames: usize,
    expiries: usize,
}

impl Trial for OursIdle {
    fn prepare(entities: usize) -> Result<Self> {
        Ok(Self { scene: Ours::buffed(entities, REGEN, "")?, frames: 0, expiries: 0 })
    }

    fn round(&mut self) -> Result<f64> {
        self.frames += MOST_FRAMES_PER_ROUND;
        time_per(MOST_FRAMES_PER_ROUND, || {
            for _ in 0..MOST_FRAMES_PER_ROUND {
                // Hidden, or the compiler could fold the frames into one addition.
                self.expiries += black_box(&mut self.scene).frame(EventKind::StatusRemoved);
            }
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        check::count("expiries", self.expiries, 0)?;
        check_after(self.frames, &self.scene)
    }
}

/// A whole `App::update`, Bevy's own schedules and clock included.
struct PluginIdle {
    scene: Plugin,
    frames: usize,
}

impl Trial for PluginIdle {
    fn prepare(entities: usize) -> Result<Self> {
        Ok(Self { scene: Plugin::holding(Ours::buffed(entities, REGEN, "")?)?, frames: 0 })
    }

    fn round(&mut self) -> Result<f64> {
        self.frames += MOST_FRAMES_PER_ROUND;
        time_per(MOST_FRAMES_PER_ROUND, || {
            (0..MOST_FRAMES_PER_ROUND).for_each(|_| self.scene.app.update());
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        check_after(self.frames, &self.scene)
    }
}

struct AlchemyIdle {
    scene: Alchemy,
    frames: usize,
}

fn regenerate(time: Res<Time>, pools: Query<&mut Health>) {
    let gain = REGEN * time.delta_secs_f64();
    for mut health in pools {
        health.0 = (health.0 + gain).clamp(0.0, MAX_HEALTH);
    }
}

impl Trial for AlchemyIdle {
    fn prepare(entities: usize) -> Result<Self> {
        let mut scene = Alchemy::buffed(entities);
        scene.app.add_systems(Update, regenerate);
        Ok(Self { scene, frames: 0 })
    }

    fn round(&mut self) -> Result<f64> {
        let frames = (VISITS_PER_ROUND / self.scene.entity_count()).min(MOST_FRAMES_PER_ROUND);
        self.frames += frames;
        time_per(frames, || {
            (0..frames).for_each(|_| self.scene.frame());
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        check_after(self.frames, &self.scene)
    }
}
