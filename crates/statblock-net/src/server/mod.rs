//! The authority's end.

mod inbox;
mod lateness;
mod options;
mod peer;
mod visibility;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::time::Duration;

pub use options::ServerOptions;
pub use peer::Traffic;
use statblock::replica::{Publisher, Round};
use statblock::{Activation, Entity, Trim, World};
pub use visibility::View;

use self::inbox::Arrival;
use self::lateness::Lateness;
use self::peer::{Peer, ServerUpdate};
use crate::packet::{self, GOODBYE_REPEATS, Packet};
use crate::reasons::{Disconnect, PacketError, printable};
use crate::request::Request;
use crate::{Nanos, connection_time, enqueue, limits, nanos};

/// One connection to a [`Server`]. An id is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(u64);

impl ClientId {
    /// The id as a number, which is never 0.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`Self::to_bits`] gave. Other numbers name no client.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// What a [`Server`] tells its host.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A client has the same rules and protocol, and is being sent the world.
    #[non_exhaustive]
    Joined {
        /// Who.
        client: ClientId,
    },
    /// A connection has ended, whether or not its client had joined.
    #[non_exhaustive]
    Left {
        /// Who.
        client: ClientId,
        /// Why.
        reason: Disconnect,
    },
    /// A client's request has activated an ability. This is the moment to launch its projectile.
    #[non_exhaustive]
    Activated {
        /// Who asked.
        client: ClientId,
        /// For [`World::report_hit`].
        activation: Activation,
        /// What was asked.
        request: Box<Request>,
    },
}

/// Keeps clients up to date with one [`World`], and runs their requests on it. It has no sockets and no clock:
/// the host hands it packets and time, and polls it for packets and events.
///
/// ```
/// # use statblock_net::{Client, Server, ServerEvent, View};
/// # let rules = statblock::Rules::pack("adventure")?;
/// # let mut world = statblock::World::new(rules.clone());
/// # let hero = world.spawn();
/// # let frame = std::time::Duration::from_millis(16);
/// # let mut client = Client::new(rules);
/// # client.advance(frame);
/// # let received = client.poll_packet().unwrap();
/// let mut server = Server::new();
/// let player = server.connect();
/// server.set_view(player, hero, View::Owner);
///
/// server.handle_packet(player, &received)?;
/// server.advance(&mut world, frame);
/// assert!(matches!(server.poll_event(), Some(ServerEvent::Joined { .. })));
/// while let Some((to, packet)) = server.poll_packet() {
///     // Send the packet to that client.
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Server {
    options: ServerOptions,
    peers: BTreeMap<ClientId, Peer>,
    last_client: u64,
    first_token: u32,
    publisher: Publisher,
    /// The connections' time, which goes on while the world is paused and does not follow its jumps.
    now: Nanos,
    /// How much of that has passed since the world's time last moved.
    standstill: Nanos,
    lateness: Lateness,
    /// The client that was polled last, so that a poll need not start from the first.
    polled: ClientId,
    goodbyes: VecDeque<(ClientId, Vec<u8>)>,
    events: VecDeque<ServerEvent>,
    events_trim: Trim,
}

impl Default for Server {
    fn default() -> Self {
        Self::new()
    }
}

/// Connections and packets.
impl Server {
    /// A server with the default options and no clients.
    pub fn new() -> Self {
        Self::with_options(ServerOptions::default())
    }

    /// A server with no clients.
    pub fn with_options(options: ServerOptions) -> Self {
        Self {
            options,
            peers: BTreeMap::new(),
            last_client: 0,
            first_token: packet::unique() as u32,
            publisher: Publisher::default(),
            now: 0,
            standstill: 0,
            lateness: Lateness::default(),
            polled: ClientId(0),
            goodbyes: VecDeque::new(),
            events: VecDeque::new(),
            events_trim: Trim::default(),
        }
    }

    /// Makes room for a client that the transport has accepted. It sees nothing until it is given views.
    pub fn connect(&mut self) -> ClientId {
        self.last_client += 1;
        let (client, token) =
            (ClientId(self.last_client), self.first_token.wrapping_add(self.last_client as u32));
        self.peers.insert(client, Peer::new(token, self.publisher.add_viewer(), self.now, &self.options));
        client
    }

    /// Ends a connection. The client is told the first 256 bytes of the reason.
    pub fn disconnect(&mut self, client: ClientId, reason: &str) {
        self.end(client, Disconnect::Kicked(printable(reason)));
    }

    fn end(&mut self, client: ClientId, reason: Disconnect) {
        let Some(peer) = self.peers.remove(&client) else { return };
        if reason != Disconnect::Left {
            let goodbye = Packet::Bye { key: peer.key(), reason: reason.clone() }.to_bytes();
            (0..GOODBYE_REPEATS).for_each(|_| enqueue(&mut self.goodbyes, (client, goodbye.clone())));
        }
        self.publisher.remove_viewer(peer.visibility.viewer);
        enqueue(&mut self.events, ServerEvent::Left { client, reason });
    }

    /// Sets what a client gets of an entity, from the next update on and until the entity despawns.
    pub fn set_view(&mut self, client: ClientId, entity: Entity, view: View) {
        self.peers.get_mut(&client).into_iter().for_each(|peer| peer.visibility.set(entity, view));
    }

    /// Sets a client's view of every entity that has not been given one; at first [`View::Hidden`].
    pub fn set_default_view(&mut self, client: ClientId, view: View) {
        self.peers.get_mut(&client).into_iter().for_each(|peer| peer.visibility.set_default(view));
    }

    /// Makes [`View::Public`] a client's [default view](Server::set_default_view), or else [`View::Hidden`].
    pub fn show_all(&mut self, client: ClientId, on: bool) {
        self.set_default_view(client, if on { View::Public } else { View::Hidden });
    }

    /// Takes a packet from a client. Its requests wait for the next update.
    pub fn handle_packet(&mut self, client: ClientId, packet: &[u8]) -> Result<(), PacketError> {
        let peer = self.peers.get_mut(&client).ok_or(PacketError("its client is not connected"))?;
        let packet = Packet::read(packet).map_err(PacketError::malformed)?;
        let world_time = self.publisher.span().0;
        let arrival = Arrival { now: self.now, world_time, cutoff: self.lateness.cutoff(world_time) };
        if let Some(reason) = peer.receive(packet, arrival)? {
            self.end(client, reason);
        }
        Ok(())
    }

    /// The next packet to send, and to whom. Poll until there is none after each update, which gives at most
    /// 58,000 bytes for each client.
    pub fn poll_packet(&mut self) -> Option<(ClientId, Vec<u8>)> {
        if let Some(goodbye) = self.goodbyes.pop_front() {
            return Some(goodbye);
        }
        let (now, world_time) = (self.now, self.publisher.span().0);
        let poll = |(&client, peer): (&ClientId, &mut Peer)| Some((client, peer.poll(now, world_time)?));
        let next = self.peers.range_mut(self.polled..).find_map(poll);
        let next = next.or_else(|| self.peers.range_mut(..self.polled).find_map(poll))?;
        self.polled = next.0;
        Some(next)
    }

    /// The next event, oldest first.
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        self.events.pop_front()
    }

    /// What has been sent to a client, unless it is not connected.
    pub fn traffic(&self, client: ClientId) -> Option<Traffic> {
        self.peers.get(&client).map(|peer| peer.traffic)
    }
}

/// Time.
impl Server {
    /// Call this in place of [`World::advance`], whose result it gives. On the way it runs each request at the very
    /// moment at which its client predicted it, and at the end it prepares what each client must be told.
    ///
    /// A span of over a second is a jump in the game's time. For timeouts and other limits it counts as 250 ms.
    ///
    /// Any target that the client sees is allowed; [`Server::advance_with`] takes a check.
    pub fn advance(&mut self, world: &mut World, span: Duration) -> Duration {
        self.advance_with(world, span, |_, _| true)
    }

    /// As [`Server::advance`]. `allows` is asked just before each activation, and checks range, line of sight,
    /// teams and whatever else only the host knows. [`Request::refuse`] tells the client why.
    pub fn advance_with(
        &mut self,
        world: &mut World,
        span: Duration,
        mut allows: impl FnMut(&World, &Request) -> bool,
    ) -> Duration {
        let end = world.now().saturating_add(span);
        let is_done =
            self.run_requests(world, nanos(end), &mut allows) && world.advance(end - world.now()).is_zero();
        self.publish(world, connection_time(nanos(span)));
        if is_done { Duration::ZERO } else { end - world.now() }
    }

    /// As [`Server::advance`], but only the connections' time moves on, by all of `elapsed`. It is for a world that
    /// is paused, or that the host advances by itself. A request then runs at the first update after its moment.
    pub fn update(&mut self, world: &mut World, elapsed: Duration) {
        self.update_with(world, elapsed, |_, _| true);
    }

    /// As [`Server::update`], with the check of [`Server::advance_with`].
    pub fn update_with(
        &mut self,
        world: &mut World,
        elapsed: Duration,
        mut allows: impl FnMut(&World, &Request) -> bool,
    ) {
        self.run_requests(world, nanos(world.now()), &mut allows);
        self.publish(world, nanos(elapsed));
    }

    /// Runs those that are due by `end`, earliest first. Gives `false` if the world could not get that far.
    fn run_requests(
        &mut self,
        world: &mut World,
        end: Nanos,
        allows: &mut dyn FnMut(&World, &Request) -> bool,
    ) -> bool {
        let is_paused = self.standstill >= limits::HEARTBEAT && end == self.publisher.span().0;
        // A request that waits for a world which stands still, or has gone back, would wait for ever.
        let is_overdue =
            |arrived: Nanos| is_paused || self.now - arrived > limits::EARLIEST + limits::REQUEST_GRACE;
        let next_due = |client: ClientId, peer: &Peer| {
            let (time, arrived) = peer.inbox.next()?;
            let time = if is_overdue(arrived) { 0 } else { time };
            (time <= end).then_some(Reverse((time, client, arrived)))
        };
        let mut due: BinaryHeap<_> =
            self.peers.iter().filter_map(|(&client, peer)| next_due(client, peer)).collect();
        while let Some(Reverse((time, client, arrived))) = due.pop() {
            let Some(peer) = self.peers.get_mut(&client) else { continue };
            if !world.advance(Duration::from_nanos(time).saturating_sub(world.now())).is_zero() {
                return false;
            }
            // At the end of the world's clock, a later time never comes.
            let may_wait = !is_overdue(arrived) && nanos(world.now()) >= time;
            if let Some((activation, request)) =
                peer.inbox.run_next(client, world, &peer.visibility, may_wait, allows)
            {
                enqueue(
                    &mut self.events,
                    ServerEvent::Activated { client, activation, request: Box::new(request) },
                );
            }
            due.extend(next_due(client, peer));
        }
        true
    }

    fn publish(&mut self, world: &mut World, elapsed: Nanos) {
        let before = self.publisher.span().0;
        let is_jump = nanos(world.now()).saturating_sub(before) > limits::JUMP;
        let budget = if is_jump { self.options.jump_budget } else { usize::MAX };
        let round = self.publisher.start_round(world, budget);
        let has_moved = self.publisher.span().0 != before;
        self.now = self.now.saturating_add(elapsed);
        self.lateness.note(self.now, self.publisher.span().0);
        self.standstill = if has_moved { 0 } else { self.standstill.saturating_add(elapsed) };
        let mut update = ServerUpdate {
            world,
            round: round.unwrap_or(Round::Rewound),
            now: self.now,
            is_paused: self.standstill >= limits::HEARTBEAT,
            options: &self.options,
            entries_left: limits::ENTRIES,
            clients_with_newcomers: 0,
            steps: Vec::new(),
            frame: Vec::new(),
        };
        for peer in self.peers.values_mut() {
            peer.visibility.start_round(update.round, self.publisher.spawned());
            update.clients_with_newcomers += usize::from(peer.has_newcomers());
        }
        let mut ended = Vec::new();
        for (&client, peer) in &mut self.peers {
            let had_joined = peer.has_joined();
            let queued = round
                .map_err(Disconnect::malformed)
                .and_then(|_| peer.queue_frame(&mut update, &mut self.publisher));
            if peer.has_joined() && !had_joined {
                enqueue(&mut self.events, ServerEvent::Joined { client });
            }
            ended.extend(queued.err().map(|reason| (client, reason)));
        }
        for (client, reason) in ended {
            self.end(client, reason);
        }
        self.events_trim.before_drain(&mut self.events, nanos(world.now()));
    }
}
