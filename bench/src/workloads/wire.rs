//! The bytes that one observer is sent for a status, from its application to its expiry.

use std::time::Duration;

use statblock::{EffectId, EventKind};
use statblock_net::{Client, ClientId, Server};

use crate::data::{ATTRIBUTES, FRAME, FRAMES_PER_SECOND, MAX_HEALTH, MOVE_SPEED, START_HEALTH};
use crate::random::Random;
use crate::scenes::ours::Ours;
use crate::workload::{OURS, Rounds, Side, Trial, Workload};
use crate::{Result, check};

pub const WORKLOAD: Workload = Workload {
    name: "wire",
    summary: "Payload for one observer, per status with a tag, a cue and a modifier that is applied and expires",
    unit: "B",
    entities: 1_000,
    rounds: Rounds::ONCE,
    sides: &[Side::new::<Wire<1>>(OURS), Side::new::<Wire<20>>("20 a frame")],
};

const BURSTS: usize = 30;
/// It shares no factor with the status's frames, so no application shares a message with an expiry.
const FRAMES_APART: usize = 7;
const SECONDS: usize = 2;
/// Slow enough for every pool to move throughout the statuses, and to fill in the quiet after them.
const REGEN: f64 = (MAX_HEALTH - START_HEALTH) / 30.0;
const QUIET: Duration = Duration::from_secs(60);

/// `AT_ONCE` statuses land in the same frame.
struct Wire<const AT_ONCE: usize> {
    scene: Ours,
    slow: EffectId,
    server: Server,
    id: ClientId,
    client: Client,
    /// Events on the client.
    expiries: usize,
    fills: usize,
    quiet_bytes: u64,
}

impl<const AT_ONCE: usize> Wire<AT_ONCE> {
    fn frame(&mut self, span: Duration) -> Result<()> {
        while let Some(packet) = self.client.poll_packet() {
            self.server.handle_packet(self.id, &packet)?;
        }
        self.server.advance(&mut self.scene.world, span);
        self.scene.world.drain_events().for_each(drop);
        while let Some((_, packet)) = self.server.poll_packet() {
            self.client.handle_packet(&packet)?;
        }
        self.client.advance(span);
        for event in self.client.world_mut().drain_events() {
            self.expiries += usize::from(event.kind() == EventKind::StatusRemoved);
            self.fills += usize::from(event.kind() == EventKind::VitalFull);
        }
        Ok(())
    }

    fn run(&mut self, frames: usize, span: Duration) -> Result<()> {
        (0..frames).try_for_each(|_| self.frame(span))
    }

    fn payload(&self) -> Result<u64> {
        Ok(self.server.traffic(self.id).ok_or("the client was dropped")?.payload)
    }
}

impl<const AT_ONCE: usize> Trial for Wire<AT_ONCE> {
    fn prepare(entities: usize) -> Result<Self> {
        let rules = format!(
            r#"
            [effects.Slow]
            status = "Status.Slow"
            duration = {SECONDS}
            magnitude = 0.6
            neutral = 1
            modifiers = [{{ attribute = "{}", multiply = "magnitude" }}]
            "#,
            ATTRIBUTES[MOVE_SPEED]
        );
        let (scene, mut server) = (Ours::new(entities, REGEN, &rules)?, Server::new());
        let (slow, id) = (scene.world.rules().effect("Slow")?, server.connect());
        server.show_all(id, true);
        let client = Client::new(scene.world.rules().clone());
        let mut wire = Self { scene, slow, server, id, client, expiries: 0, fills: 0, quiet_bytes: 0 };
        while wire.client.world().entity_count() < entities {
            wire.frame(FRAME)?;
        }
        Ok(wire)
    }

    fn round(&mut self) -> Result<f64> {
        let (before, handles) = (self.payload()?, self.scene.handles.clone());
        let mut random = Random::default();
        for _ in 0..BURSTS {
            for (&target, source) in
                random.picks(AT_ONCE, handles.len()).iter().zip(random.picks(AT_ONCE, handles.len()))
            {
                self.scene.world.apply(handles[target], self.slow.with().source(handles[source]))?;
            }
            self.run(FRAMES_APART, FRAME)?;
        }
        self.run(SECONDS * FRAMES_PER_SECOND, FRAME)?;
        let after = self.payload()?;
        let second = Duration::from_secs(1);
        self.run(QUIET.as_secs() as usize, second)?;
        self.quiet_bytes = self.payload()? - after;
        Ok((after - before) as f64 / (BURSTS * AT_ONCE) as f64)
    }

    fn check(&self) -> Result<()> {
        check::count("expiries on the client", self.expiries, BURSTS * AT_ONCE)?;
        check::count("pools that filled on the client", self.fills, self.scene.handles.len())?;
        check::count("bytes for regenerating pools", self.quiet_bytes as usize, 0)?;
        self.client
            .find_difference(&self.scene.world)
            .map_or(Ok(()), |(_, difference)| Err(difference.into()))
    }
}
