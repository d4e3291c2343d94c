//! Taking a snapshot and going back to it.

use std::hint::black_box;

use statblock::Snapshot;

use crate::data::{START_HEALTH, buffed_value};
use crate::scenes::ours::Ours;
use crate::workload::{FLOOR, OURS, Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "snapshot",
    summary: "A snapshot and a restore of entities with four effects each",
    unit: "ns",
    entities: 1_000,
    rounds: Rounds::TIMED,
    sides: &[Side::new::<OursSnapshot>(OURS), Side::new::<FloorSnapshot>(FLOOR)],
};

const PAIRS_PER_ROUND: usize = 200;

struct OursSnapshot {
    scene: Ours,
    snapshot: Snapshot,
}

impl Trial for OursSnapshot {
    fn prepare(entities: usize) -> Result<Self> {
        let scene = Ours::buffed(entities, 0.0, "")?;
        // Of an empty world, so that the check fails unless the timed call fills it.
        Ok(Self { snapshot: Ours::new(0, 0.0, "")?.world.snapshot(), scene })
    }

    fn round(&mut self) -> Result<f64> {
        let Ours { world, handles, .. } = &mut self.scene;
        time_per(PAIRS_PER_ROUND, || {
            for &target in handles.iter().cycle().take(PAIRS_PER_ROUND) {
                world.snapshot_into(&mut self.snapshot);
                world.damage(target, 1.0)?;
                world.restore(&self.snapshot)?;
            }
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        check::count("entities", self.scene.world.entity_count(), self.scene.handles.len())?;
        check::attributes(&self.scene, buffed_value)?;
        check::health(&self.scene, |_| START_HEALTH)
    }
}

struct FloorSnapshot {
    state: Vec<u8>,
    copy: Vec<u8>,
}

const FILLING: u8 = 0x5a;

impl Trial for FloorSnapshot {
    fn prepare(entities: usize) -> Result<Self> {
        let bytes = Ours::buffed(entities, 0.0, "")?.world.snapshot().size();
        Ok(Self { state: vec![FILLING; bytes], copy: vec![0; bytes] })
    }

    fn round(&mut self) -> Result<f64> {
        time_per(PAIRS_PER_ROUND, || {
            for target in 0..PAIRS_PER_ROUND {
                black_box(&mut self.copy).copy_from_slice(&self.state);
                self.state[target] = 0;
                black_box(&mut self.state).copy_from_slice(&self.copy);
            }
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        check::count("changed bytes", self.state.iter().filter(|&&byte| byte != FILLING).count(), 0)
    }
}
