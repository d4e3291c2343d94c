//! A server and its clients on a line that loses nothing. Only the server's half is meant to be timed.

use std::time::Duration;

use statblock::World;
use statblock_net::{Client, ClientId, Server, Traffic};

use crate::Result;

/// Twenty updates a second.
pub const FRAMES_PER_UPDATE: usize = 3;
pub const UPDATE: Duration =
    Duration::from_nanos(crate::fight::FRAME.as_nanos() as u64 * FRAMES_PER_UPDATE as u64);

#[derive(Default)]
pub struct Network {
    pub server: Server,
    /// Sorted by id.
    clients: Vec<(ClientId, Client)>,
    to_server: Vec<(ClientId, Vec<u8>)>,
    to_clients: Vec<(ClientId, Vec<u8>)>,
}

impl Network {
    pub fn connect(&mut self, world: &World) -> ClientId {
        let id = self.server.connect();
        let mut client = Client::new(world.rules().clone());
        self.to_server.extend(client.poll_packet().map(|hello| (id, hello)));
        self.clients.push((id, client));
        id
    }

    /// The server's half of an update: packets in, the update, and packets out.
    pub fn serve(&mut self, world: &mut World) -> Result<()> {
        for (id, packet) in &self.to_server {
            self.server.handle_packet(*id, packet)?;
        }
        self.server.update(world, UPDATE);
        self.to_clients.extend(std::iter::from_fn(|| self.server.poll_packet()));
        Ok(())
    }

    /// The clients take their packets and acknowledge them. Their worlds wait for [`Self::catch_up`], since hundreds
    /// of worlds would push the server's out of the cache.
    pub fn deliver(&mut self) -> Result<()> {
        self.to_server.clear();
        for (id, packet) in self.to_clients.drain(..) {
            let position = self.clients.partition_point(|(known, _)| *known < id);
            self.clients[position].1.handle_packet(&packet)?;
        }
        for (id, client) in &mut self.clients {
            self.to_server.extend(std::iter::from_fn(|| Some((*id, client.poll_packet()?))));
        }
        Ok(())
    }

    /// Runs updates until one has nothing to tell.
    pub fn settle(&mut self, world: &mut World) -> Result<()> {
        loop {
            let before = self.traffic()?.payload;
            self.serve(world)?;
            self.deliver()?;
            if self.traffic()?.payload == before {
                return Ok(());
            }
        }
    }

    /// The sum over all clients.
    pub fn traffic(&self) -> Result<Traffic> {
        let mut sum = Traffic::default();
        for (id, _) in &self.clients {
            let traffic = self.server.traffic(*id).ok_or("a client was dropped")?;
            sum.payload += traffic.payload;
            sum.total += traffic.total;
        }
        Ok(sum)
    }

    pub fn client_count(&self) -> usize {
        self.clients.len()
    }

    /// Has every tenth client read all that it was sent. Fails unless each then has `in_view` entities, all of them
    /// equal to the server's.
    pub fn catch_up(&mut self, world: &World, in_view: usize) -> Result<()> {
        for (_, client) in self.clients.iter_mut().step_by(10) {
            client.advance(Duration::ZERO);
            client.world_mut().drain_events().for_each(drop);
            crate::check::count("entities on a client", client.world().entity_count(), in_view)?;
            if let Some((_, difference)) = client.find_difference(world) {
                return Err(difference.into());
            }
        }
        Ok(())
    }
}
