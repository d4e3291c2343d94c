//! Reading a modified attribute.

use crate::data::{ENTITIES, MOVE_SPEED, buffed_value};
use crate::random::Random;
use crate::scenes::alchemy::{Alchemy, Attribute};
use crate::scenes::game_stat::GameStat;
use crate::scenes::ours::Ours;
use crate::workload::{BEVY_ALCHEMY, GAME_STAT, OURS, Rounds, Side, Trial, Workload, time_per};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "read",
    summary: "One modified attribute of a random entity",
    unit: "ns",
    entities: ENTITIES,
    rounds: Rounds::TIMED,
    sides: &[
        Side::new::<OursRead>(OURS),
        Side::new::<AlchemyRead>(BEVY_ALCHEMY),
        Side::new::<GameStatRead>(GAME_STAT),
    ],
};

const READS_PER_ROUND: usize = 2_000_000;

/// The handles to read through, and the sum of what they gave.
struct Reads<H> {
    handles: Vec<H>,
    sum: f64,
    expected_sum: f64,
}

impl<H: Copy> Reads<H> {
    fn new(entities: usize, handle: impl Fn(usize) -> H) -> Self {
        let picks = Random::default().picks(READS_PER_ROUND, entities);
        let expected_sum = picks.iter().map(|&entity| buffed_value(entity, MOVE_SPEED)).sum();
        Self { handles: picks.into_iter().map(handle).collect(), sum: 0.0, expected_sum }
    }

    fn round(&mut self, read: impl Fn(H) -> Result<f64>) -> Result<f64> {
        time_per(self.handles.len(), || {
            self.sum = self.handles.iter().map(|&handle| read(handle)).sum::<Result<_>>()?;
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        check::value("the sum of the values read", self.sum, self.expected_sum)
    }
}

struct OursRead {
    scene: Ours,
    reads: Reads<statblock::Entity>,
}

impl Trial for OursRead {
    fn prepare(entities: usize) -> Result<Self> {
        let scene = Ours::buffed(entities, 0.0, "")?;
        Ok(Self { reads: Reads::new(entities, |entity| scene.handles[entity]), scene })
    }

    fn round(&mut self) -> Result<f64> {
        let (world, speed) = (&self.scene.world, self.scene.attributes[MOVE_SPEED]);
        self.reads.round(|entity| Ok(world.value(entity, speed)?))
    }

    fn check(&self) -> Result<()> {
        self.reads.check()
    }
}

struct AlchemyRead {
    scene: Alchemy,
    reads: Reads<bevy_ecs::entity::Entity>,
}

impl Trial for AlchemyRead {
    fn prepare(entities: usize) -> Result<Self> {
        let scene = Alchemy::buffed(entities);
        Ok(Self { reads: Reads::new(entities, |entity| scene.handles[entity]), scene })
    }

    fn round(&mut self) -> Result<f64> {
        // A query, as a system would have: `World::get` looks the component's type up on every call.
        let world = self.scene.app.world_mut();
        let mut state = world.query::<&Attribute<MOVE_SPEED>>();
        let speeds = state.query(world);
        self.reads.round(|entity| Ok(speeds.get(entity)?.0.total().into()))
    }

    fn check(&self) -> Result<()> {
        self.reads.check()
    }
}

struct GameStatRead {
    scene: GameStat,
    reads: Reads<usize>,
}

impl Trial for GameStatRead {
    fn prepare(entities: usize) -> Result<Self> {
        Ok(Self { scene: GameStat::buffed(entities), reads: Reads::new(entities, std::convert::identity) })
    }

    fn round(&mut self) -> Result<f64> {
        let units = &self.scene.units;
        self.reads.round(|entity| Ok(units[entity].attributes[MOVE_SPEED].value().into()))
    }

    fn check(&self) -> Result<()> {
        self.reads.check()
    }
}
