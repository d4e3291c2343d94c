//! Short multipliers that land on random entities and expire.

use std::time::Duration;

use bevy_alchemy::{EffectTimer, Lifetime};
use game_stat::prelude::StatModifier;
use immediate_stats::Modifier;
use statblock::{EffectId, EventKind};

use crate::data::{ATTRIBUTES, BASE, ENTITIES, FRAMES_PER_SECOND, MOVE_SPEED};
use crate::random::Random;
use crate::scenes::Scene;
use crate::scenes::alchemy::{Alchemy, Modifies};
use crate::scenes::game_stat::GameStat;
use crate::scenes::ours::Ours;
use crate::workload::{BEVY_ALCHEMY, GAME_STAT, OURS, Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "churn",
    summary: "Per effect, frames included: two-second multipliers land on random entities and expire",
    unit: "ns",
    entities: ENTITIES,
    rounds: Rounds::TIMED,
    sides: &[
        Side::new::<OursChurn>(OURS),
        Side::new::<AlchemyChurn>(BEVY_ALCHEMY),
        Side::new::<GameStatChurn>(GAME_STAT),
    ],
};

const SECONDS: usize = 2;
const DURATION: Duration = Duration::from_secs(SECONDS as u64);
/// A power of two, so that any product is exact in every side's number type.
const MULTIPLIER: f32 = 2.0;

/// A cycle lasts as long as an effect, and lands as many effects as there are entities.
const FRAMES_PER_CYCLE: usize = SECONDS * FRAMES_PER_SECOND;
/// Small worlds run several cycles in a round, to make it long enough to time.
const LEAST_EFFECTS_PER_ROUND: usize = 20_000;

/// Which entities the effects land on, and when.
struct Schedule {
    entities: usize,
    random: Random,
    /// The targets of the latest round.
    targets: Vec<usize>,
    landed: usize,
}

impl Schedule {
    fn new(entities: usize) -> Self {
        Self { entities, random: Random::default(), targets: Vec::new(), landed: 0 }
    }

    /// Draws a round's targets and turns them into handles, then times `frame` on each frame's share.
    fn round<H>(
        &mut self,
        handle: impl Fn(usize) -> H,
        mut frame: impl FnMut(&[H]) -> Result<()>,
    ) -> Result<f64> {
        self.targets =
            self.random.picks(LEAST_EFFECTS_PER_ROUND.next_multiple_of(self.entities), self.entities);
        self.landed += self.targets.len();
        let handles: Vec<_> = self.targets.iter().copied().map(handle).collect();
        time_per(handles.len(), || {
            for cycle in handles.chunks(self.entities) {
                for index in 0..FRAMES_PER_CYCLE {
                    frame(&cycle[self.landed_before(index)..self.landed_before(index + 1)])?;
                }
            }
            Ok(())
        })
    }

    fn landed_before(&self, frame_in_cycle: usize) -> usize {
        frame_in_cycle * self.entities / FRAMES_PER_CYCLE
    }

    /// The targets of the effects still running: those of the last cycle, but for its first frame.
    fn running(&self) -> &[usize] {
        &self.targets[self.targets.len() - self.entities + self.landed_before(1)..]
    }

    fn check(&self, scene: &impl Scene) -> Result<()> {
        let base = f64::from(BASE);
        let mut speeds = vec![base; self.entities];
        for &target in self.running() {
            speeds[target] *= f64::from(MULTIPLIER);
        }
        check::attributes(
            scene,
            |entity, attribute| if attribute == MOVE_SPEED { speeds[entity] } else { base },
        )
    }
}

struct OursChurn {
    scene: Ours,
    schedule: Schedule,
    haste: EffectId,
    expiries: usize,
}

impl Trial for OursChurn {
    fn prepare(entities: usize) -> Result<Self> {
        let rules = format!(
            r#"
            [effects.Haste]
            duration = {SECONDS}
            modifiers = [{{ attribute = "{}", multiply = {MULTIPLIER} }}]
            "#,
            ATTRIBUTES[MOVE_SPEED]
        );
        let scene = Ours::new(entities, 0.0, &rules)?;
        let haste = scene.world.rules().effect("Haste")?;
        Ok(Self { scene, schedule: Schedule::new(entities), haste, expiries: 0 })
    }

    fn round(&mut self) -> Result<f64> {
        let handles = self.scene.handles.clone();
        self.schedule.round(
            |entity| handles[entity],
            |targets| {
                for &target in targets {
                    self.scene.world.apply(target, self.haste)?;
                }
                self.expiries += self.scene.frame(EventKind::StatusRemoved);
                Ok(())
            },
        )
    }

    fn check(&self) -> Result<()> {
        check::count("expiries", self.expiries, self.schedule.landed - self.schedule.running().len())?;
        self.schedule.check(&self.scene)
    }
}

struct AlchemyChurn {
    scene: Alchemy,
    schedule: Schedule,
}

impl Trial for AlchemyChurn {
    fn prepare(entities: usize) -> Result<Self> {
        let mut scene = Alchemy::new(entities);
        scene.allow_modifiers::<MOVE_SPEED>();
        Ok(Self { scene, schedule: Schedule::new(entities) })
    }

    fn round(&mut self) -> Result<f64> {
        let handles = self.scene.handles.clone();
        let haste = (Lifetime::new(DURATION), Modifies::<MOVE_SPEED>(Modifier::from_multiplier(MULTIPLIER)));
        self.schedule.round(
            |entity| handles[entity],
            |targets| {
                for &target in targets {
                    self.scene.apply(target, haste.clone());
                }
                self.scene.frame();
                Ok(())
            },
        )
    }

    fn check(&self) -> Result<()> {
        self.schedule.check(&self.scene)
    }
}

struct GameStatChurn {
    scene: GameStat,
    schedule: Schedule,
}

impl Trial for GameStatChurn {
    fn prepare(entities: usize) -> Result<Self> {
        Ok(Self { scene: GameStat::new(entities), schedule: Schedule::new(entities) })
    }

    fn round(&mut self) -> Result<f64> {
        self.schedule.round(std::convert::identity, |targets| {
            for &target in targets {
                self.scene.apply(target, MOVE_SPEED, StatModifier::PercentMultiply(MULTIPLIER), DURATION);
            }
            self.scene.frame();
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        self.schedule.check(&self.scene)
    }
}
