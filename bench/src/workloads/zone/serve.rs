//! What a server costs while nothing happens.

use statblock::World;

use super::network::{Network, UPDATE};
use crate::fight::{Fight, OursFight};
use crate::workload::{OURS, Rounds, Side, Trial, Workload, time_per};
use crate::workloads::battle::Brawl;
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "serve",
    summary: "Per update: a server whose one client sees every fighter, while nothing changes",
    unit: "ns",
    entities: 2_000,
    rounds: Rounds::TIMED,
    sides: &[Side::new::<Serve>(OURS)],
};

const UPDATES: usize = 20;

struct Serve {
    world: World,
    network: Network,
    payload_of_joining: u64,
}

impl Trial for Serve {
    fn prepare(entities: usize) -> Result<Self> {
        let mut world = OursFight::<Brawl>::new(entities)?.world;
        world.drain_events().for_each(drop);
        let mut network = Network::default();
        let client = network.connect(&world);
        network.server.show_all(client, true);
        network.settle(&mut world)?;
        (0..UPDATES).try_for_each(|_| network.settle(&mut world))?;
        network.catch_up(&world, entities)?;
        let payload_of_joining = network.traffic()?.payload;
        Ok(Self { world, network, payload_of_joining })
    }

    fn round(&mut self) -> Result<f64> {
        let time = time_per(UPDATES, || {
            for _ in 0..UPDATES {
                self.network.server.advance(&mut self.world, UPDATE);
            }
            Ok(())
        })?;
        self.network.settle(&mut self.world)?;
        Ok(time)
    }

    fn check(&self) -> Result<()> {
        let payload = self.network.traffic()?.payload - self.payload_of_joining;
        check::count("bytes while nothing changed", payload as usize, 0)
    }
}
