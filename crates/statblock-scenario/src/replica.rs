//! Two clients that follow the world through the wire format and must never differ from it: one that owns every
//! entity, and one that only watches.

use std::time::Duration;

use statblock::{Detail, Event, VitalId, World};
use statblock_net::{Client, ClientEvent, ClientId, ClientOptions, Server, ServerOptions, View};

use crate::number::exact_seconds;
use crate::roster::Roster;

/// Long enough for the server to take its world as paused, which puts the clients at exactly its time.
const PAUSE: Duration = Duration::from_secs(1);

pub(crate) struct Replicas {
    server: Server,
    clients: [(ClientId, Client, View); 2],
    /// The server's events of vitals since the last comparison. `None` after a jump, which clients see only as state.
    expected: Option<Vec<Event>>,
}

impl Replicas {
    pub(crate) fn new(world: &mut World) -> Self {
        let mut server =
            Server::with_options(ServerOptions::default().timeout(Duration::MAX).backlog(usize::MAX));
        let clients = [View::Owner, View::Public].map(|view| {
            let options = ClientOptions::default().timeout(Duration::MAX);
            (server.connect(), Client::with_options(world.rules().clone(), options), view)
        });
        let mut replicas = Self { server, clients, expected: None };
        replicas.exchange(world);
        replicas
    }

    /// Call before the world's events are drained.
    pub(crate) fn note(&mut self, world: &World) {
        if let Some(expected) = &mut self.expected {
            expected.extend(world.events().iter().filter(|event| vital_of(event).is_some()).cloned());
        }
    }

    /// The world has been loaded or reloaded.
    pub(crate) fn note_jump(&mut self) {
        self.expected = None;
    }

    fn exchange(&mut self, world: &mut World) {
        for (id, _, view) in &self.clients {
            world.entities().for_each(|entity| self.server.set_view(*id, entity, *view));
        }
        self.server.update(world, Duration::ZERO);
        self.server.update(world, PAUSE);
        let mut is_busy = true;
        while std::mem::take(&mut is_busy) {
            while let Some((id, packet)) = self.server.poll_packet() {
                let client = self.clients.iter_mut().find(|(known, ..)| *known == id);
                is_busy |= client.is_some_and(|(_, client, _)| client.handle_packet(&packet).is_ok());
            }
            for (id, client, _) in &mut self.clients {
                client.advance(Duration::ZERO);
                while let Some(packet) = client.poll_packet() {
                    is_busy |= self.server.handle_packet(*id, &packet).is_ok();
                }
            }
            self.server.update(world, Duration::ZERO);
        }
    }

    /// Sends what has changed, and says how a client differs afterwards.
    pub(crate) fn compare(&mut self, world: &mut World, roster: &Roster) -> Result<(), String> {
        self.exchange(world);
        let expected = self.expected.replace(Vec::new());
        self.clients.iter_mut().try_for_each(|(_, client, view)| {
            let found: Vec<_> =
                client.world_mut().drain_events().filter(|event| vital_of(event).is_some()).collect();
            let role = if *view == View::Owner { "owns every entity" } else { "only watches" };
            compare(client, world, (expected.as_deref(), &found), roster)
                .map_err(|difference| format!("with a client that {role}, {difference}"))
        })
    }
}

fn compare(
    client: &mut Client,
    world: &World,
    (expected, found): (Option<&[Event]>, &[Event]),
    roster: &Roster,
) -> Result<(), String> {
    let mut appeared = Vec::new();
    while let Some(event) = client.poll_event() {
        match event {
            ClientEvent::Left { reason, .. } => return Err(format!("the connection ended: {reason}")),
            ClientEvent::Appeared { entity, .. } => appeared.push(entity),
            _ => {}
        }
    }
    let copy = client.world();
    if copy.now() != world.now() || !copy.entities().eq(world.entities()) {
        return Err(format!("there is {copy:?}, but on the server {world:?}"));
    }
    if let Some((entity, difference)) = client.find_difference(world) {
        return Err(format!("{} differs: {difference}", roster.name(entity)));
    }
    let Some(expected) = expected else { return Ok(()) };
    let [expected, found] = [expected, found].map(|events| {
        // An entity arrives as it is, without its past; and the rules may hide a vital.
        let is_followed = |event: &&Event| {
            let entity = event.entity();
            !appeared.contains(&entity)
                && vital_of(event).is_some_and(|vital| copy.has_vital(entity, vital) == Ok(true))
        };
        let mut events: Vec<_> = events.iter().filter(is_followed).collect();
        events.sort_by_key(|event| event.entity());
        events
    });
    let Some(index) = crate::shadow::first_difference(&expected, &found) else { return Ok(()) };
    let describe = |events: &[&Event]| {
        events.get(index).map_or("nothing".to_owned(), |event| {
            let (name, time, fields) = (
                roster.name(event.entity()),
                exact_seconds(event.time()),
                event.named(world.rules()).fields(),
            );
            format!("{} on {name} at {time}s {fields:?}", event.kind().name())
        })
    };
    Err(format!("there is {}, but on the server {}", describe(&found), describe(&expected)))
}

fn vital_of(event: &Event) -> Option<VitalId> {
    match *event.detail() {
        Detail::VitalChanged { vital, .. }
        | Detail::VitalDepleted { vital, .. }
        | Detail::VitalFull { vital, .. } => Some(vital),
        _ => None,
    }
}
