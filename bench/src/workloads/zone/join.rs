//! A crowd of clients that all join in one update.

use super::network::Network;
use crate::Result;
use crate::fight::{Fight, OursFight};
use crate::workload::{OURS, Rounds, Side, Trial, Workload, time_per};
use crate::workloads::battle::Brawl;

pub const WORKLOAD: Workload = Workload {
    name: "join",
    summary: "A server's longest update, when 1,000 clients that see every fighter join at once",
    unit: "us",
    entities: 1_000,
    rounds: Rounds { warm_up: 0, measured: 3 },
    sides: &[Side::new::<Join>(OURS)],
};

const CLIENTS: usize = 1_000;

struct Join {
    entities: usize,
    updates: usize,
}

impl Trial for Join {
    fn prepare(entities: usize) -> Result<Self> {
        Ok(Self { entities, updates: 0 })
    }

    fn round(&mut self) -> Result<f64> {
        let mut world = OursFight::<Brawl>::new(self.entities)?.world;
        world.drain_events().for_each(drop);
        let mut network = Network::default();
        for _ in 0..CLIENTS {
            let client = network.connect(&world);
            network.server.show_all(client, true);
        }
        let mut times = Vec::new();
        loop {
            let before = network.traffic()?.total;
            times.push(time_per(1, || network.serve(&mut world))?);
            network.deliver()?;
            if network.traffic()?.total == before {
                break;
            }
        }
        network.catch_up(&world, self.entities)?;
        self.updates = times.len();
        Ok(times.into_iter().max_by(f64::total_cmp).unwrap_or_default() / 1e3)
    }

    fn check(&self) -> Result<()> {
        eprintln!("every client had every fighter after {} updates", self.updates);
        Ok(())
    }
}
