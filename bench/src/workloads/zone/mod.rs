//! The fight of `battle` on a server with many clients.

pub mod join;
mod network;
pub mod serve;

use statblock::Entity;
use statblock_net::{Traffic, View};

use self::network::{FRAMES_PER_UPDATE, Network, UPDATE};
use super::battle::Brawl;
use crate::Result;
use crate::fight::{Battle, MEASURED_FRAMES, OursFight, ROUNDS};
use crate::workload::{OURS, Side, Trial, Workload, time_per};

pub const WORKLOAD: Workload = Workload {
    name: "zone",
    summary: "Per frame: `battle` on a server, with a client for every 20 fighters that sees 200 of them",
    unit: "us",
    entities: 10_000,
    rounds: ROUNDS,
    sides: &[Side::new::<Zone>(OURS), Side::new::<Fighting>("no server")],
};

const FIGHTERS_PER_CLIENT: usize = 20;
const IN_VIEW: usize = 200;

type Fighting = Battle<Brawl, OursFight<Brawl>>;

struct Zone {
    battle: Fighting,
    network: Network,
    in_view: usize,
    traffic_of_joining: Traffic,
    /// Of every measured frame, in nanoseconds.
    times: Vec<f64>,
}

impl Trial for Zone {
    fn prepare(entities: usize) -> Result<Self> {
        let mut battle = Fighting::prepare(entities)?;
        let world = &mut battle.fight.world;
        let fighters: Vec<Entity> = world.entities().collect();
        let in_view = IN_VIEW.min(fighters.len());
        let mut network = Network::default();
        for first in (0..fighters.len()).step_by(FIGHTERS_PER_CLIENT) {
            let client = network.connect(world);
            let fighter = |offset: usize| fighters[(first + offset) % fighters.len()];
            (0..in_view).for_each(|offset| network.server.set_view(client, fighter(offset), View::Public));
            // The players take the four kits in turn.
            let player = fighter(in_view / 2 + first / FIGHTERS_PER_CLIENT % 4);
            network.server.set_view(client, player, View::Owner);
        }
        network.settle(world)?;
        let traffic_of_joining = network.traffic()?;
        Ok(Self { battle, network, in_view, traffic_of_joining, times: Vec::new() })
    }

    fn round(&mut self) -> Result<f64> {
        let frames = MEASURED_FRAMES / ROUNDS.measured;
        let first = self.times.len();
        for frame in 1..=frames {
            let has_update = frame % FRAMES_PER_UPDATE == 0;
            self.times.push(time_per(1, || {
                self.battle.play(1)?;
                if has_update { self.network.serve(&mut self.battle.fight.world) } else { Ok(()) }
            })?);
            if has_update {
                self.network.deliver()?;
            }
        }
        if self.times.len() == MEASURED_FRAMES {
            self.network.catch_up(&self.battle.fight.world, self.in_view)?;
        }
        Ok(self.times[first..].iter().sum::<f64>() / frames as f64 / 1e3)
    }

    fn check(&self) -> Result<()> {
        let worst = self.times.iter().copied().max_by(f64::total_cmp).unwrap_or_default();
        let seconds = (self.times.len() / FRAMES_PER_UPDATE) as f64 * UPDATE.as_secs_f64();
        let rate = |bytes: u64| bytes as f64 / seconds / self.network.client_count() as f64;
        let traffic = self.network.traffic()?;
        eprintln!(
            "the worst frame took {:.0} us; each client got {:.0} B/s, of which {:.0} B/s were payload",
            worst / 1e3,
            rate(traffic.total - self.traffic_of_joining.total),
            rate(traffic.payload - self.traffic_of_joining.payload),
        );
        self.battle.check()
    }
}
