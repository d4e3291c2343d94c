//! The heap that buffed entities take.

use statblock::EventKind;

use crate::data::{ENTITIES, START_HEALTH, buffed_value};
use crate::scenes::Scene;
use crate::scenes::alchemy::Alchemy;
use crate::scenes::game_stat::GameStat;
use crate::scenes::ours::Ours;
use crate::workload::{BEVY_ALCHEMY, GAME_STAT, OURS, Rounds, Side, Trial, Workload};
use crate::{Result, check, heap};

pub const WORKLOAD: Workload = Workload {
    name: "memory",
    summary: "Heap bytes per entity with four timed effects, spare capacity included",
    unit: "B",
    entities: ENTITIES,
    rounds: Rounds::ONCE,
    sides: &[
        Side::new::<Footprint<Ours>>(OURS),
        Side::new::<Footprint<Alchemy>>(BEVY_ALCHEMY),
        Side::new::<Footprint<GameStat>>(GAME_STAT),
    ],
};

trait Weighed: Scene + Sized {
    /// Buffed and one frame on, so that whatever a side allocates late is there.
    fn running(entities: usize) -> Result<Self>;

    /// The harness's list of handles, which is no part of the side.
    fn harness_bytes(&self) -> usize;
}

struct Footprint<S> {
    scene: S,
    heap_bytes: isize,
}

impl<S: Weighed> Trial for Footprint<S> {
    fn prepare(entities: usize) -> Result<Self> {
        let (scene, heap_bytes) = heap::retained_by(|| S::running(entities));
        Ok(Self { scene: scene?, heap_bytes })
    }

    fn round(&mut self) -> Result<f64> {
        Ok((self.heap_bytes as f64 - self.scene.harness_bytes() as f64) / self.scene.entity_count() as f64)
    }

    fn check(&self) -> Result<()> {
        check::attributes(&self.scene, buffed_value)?;
        check::health(&self.scene, |_| START_HEALTH)
    }
}

impl Weighed for Ours {
    fn running(entities: usize) -> Result<Self> {
        let mut scene = Self::buffed(entities, 0.0, "")?;
        check::count("expiries", scene.frame(EventKind::StatusRemoved), 0)?;
        Ok(scene)
    }

    fn harness_bytes(&self) -> usize {
        size_of_val(self.handles.as_slice())
    }
}

impl Weighed for Alchemy {
    fn running(entities: usize) -> Result<Self> {
        let mut scene = Self::buffed(entities);
        scene.frame();
        Ok(scene)
    }

    fn harness_bytes(&self) -> usize {
        size_of_val(self.handles.as_slice())
    }
}

impl Weighed for GameStat {
    fn running(entities: usize) -> Result<Self> {
        let mut scene = Self::buffed(entities);
        scene.frame();
        Ok(scene)
    }

    /// Its handles are indices, which need no list.
    fn harness_bytes(&self) -> usize {
        0
    }
}
