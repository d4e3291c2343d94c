//! A player's end.

mod clock;
mod connection;
mod inputs;
mod options;
mod prediction;

use std::collections::VecDeque;
use std::time::Duration;

pub use options::ClientOptions;
pub use prediction::Prediction;
use statblock::replica::{self, Audience, Cooldowns, Input, Malformed, Mirror, Presence};
use statblock::{AbilityId, Aim, Command, Entity, Error, ErrorKind, Rules, SurfaceId, Trim, World};

use self::connection::Connection;
use self::inputs::PredictedInputs;
use crate::frame::{Answer, FrameClock, FrameHeader};
use crate::reasons::{Disconnect, PacketError, Refusal};
use crate::request::{RequestId, WireRequest};
use crate::{Nanos, enqueue, limits, nanos};

/// What a [`Client`] tells its host. What happens to entities is told by the events of its world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The server has accepted the client, and its first frame has arrived.
    Joined,
    /// The connection has ended. The world stays as it is; a new [`Client`] can join again.
    #[non_exhaustive]
    Left {
        /// Why.
        reason: Disconnect,
    },
    /// An entity has come into view. It has the handle that it has on the server.
    #[non_exhaustive]
    Appeared {
        /// Which.
        entity: Entity,
    },
    /// An entity has despawned or gone out of view.
    #[non_exhaustive]
    Vanished {
        /// Which.
        entity: Entity,
    },
    /// The world has the server's new rules. As after [`World::reload`], events carry their ids.
    Reloaded,
    /// The server has run a request.
    #[non_exhaustive]
    Confirmed {
        /// Which.
        request: RequestId,
    },
    /// A request did not happen, and all that was predicted of it has been undone.
    #[non_exhaustive]
    Refused {
        /// Which.
        request: RequestId,
        /// Why.
        reason: Refusal,
        /// What the server's host gave to [`Request::refuse`](crate::Request::refuse), without control characters.
        message: Option<String>,
    },
    /// Something that was shown ahead of the server did not happen, or not as shown. The world's reads are right
    /// again, so read what the prediction was about.
    #[non_exhaustive]
    Mispredicted {
        /// The owned entity.
        entity: Entity,
        /// What was wrong.
        prediction: Prediction,
    },
}

/// A read-only [`World`] that follows a [`Server`](crate::Server)'s, with the player's own abilities predicted.
/// It has no sockets and no clock: the host hands it packets and time, and polls it for packets and events.
///
/// ```
/// # use statblock_net::{Client, Server, ServerEvent, View};
/// # let rules = statblock::Rules::pack("adventure")?;
/// # let mut world = statblock::World::new(rules.clone());
/// # let hero = world.spawn();
/// # let frame = std::time::Duration::from_millis(16);
/// # let mut server = Server::new();
/// # let player = server.connect();
/// # server.set_view(player, hero, View::Owner);
/// let mut client = Client::new(rules);
/// for _ in 0..10 {
///     while let Some(packet) = client.poll_packet() {
///         server.handle_packet(player, &packet)?; // through your transport
///     }
///     server.advance(&mut world, frame);
///     while let Some((_, packet)) = server.poll_packet() {
///         client.handle_packet(&packet)?;
///     }
///     client.advance(frame);
/// }
/// assert!(client.owns(hero));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Client {
    options: ClientOptions,
    connection: Connection,
    mirror: Mirror,
    /// `None` until the first frame.
    frame_clock: Option<FrameClock>,
    inputs: PredictedInputs,
    last_request: u64,
    /// The server's reason for disconnecting, held until the frames before its goodbye have been shown.
    goodbye: Option<Disconnect>,
    events: VecDeque<ClientEvent>,
    events_trim: Trim,
}

/// The connection.
impl Client {
    /// A client with the default options, about to join. The server must have the same rules.
    pub fn new(rules: Rules) -> Self {
        Self::with_options(rules, ClientOptions::default())
    }

    /// A client that is about to join.
    pub fn with_options(rules: Rules, options: ClientOptions) -> Self {
        Self {
            options,
            connection: Connection::new(rules.fingerprint()),
            mirror: Mirror::new(rules),
            frame_clock: None,
            inputs: PredictedInputs::default(),
            last_request: 0,
            goodbye: None,
            events: VecDeque::new(),
            events_trim: Trim::default(),
        }
    }

    /// Takes a packet from the server. The world changes at the next [`Client::advance`].
    pub fn handle_packet(&mut self, packet: &[u8]) -> Result<(), PacketError> {
        self.goodbye = self.connection.receive(packet)?.or(self.goodbye.take());
        Ok(())
    }

    /// The next packet to send. Poll until there is none at the end of each frame, after the player's requests.
    pub fn poll_packet(&mut self) -> Option<Vec<u8>> {
        self.connection.poll()
    }

    /// The next event, oldest first.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        self.events.pop_front()
    }

    /// Whether it has joined and not left.
    pub fn is_connected(&self) -> bool {
        self.frame_clock.is_some() && !self.connection.is_closed()
    }

    /// Leaves. Poll once more, so that the server is told.
    pub fn disconnect(&mut self) {
        self.end(Disconnect::Left, true);
    }

    /// The estimate of the server's [`World::now`]. While the client owns an entity, its own world is ahead of that
    /// by the time that a request takes to get there.
    pub fn server_time(&self) -> Duration {
        let confirmed = self.mirror.confirmed_time();
        let is_running = self.frame_clock.is_some_and(|frame_clock| !frame_clock.is_paused);
        Duration::from_nanos(if is_running {
            self.connection.clock.server_time().max(confirmed)
        } else {
            confirmed
        })
    }

    /// The shortest recent time from here to the server and back.
    pub fn round_trip(&self) -> Duration {
        Duration::from_nanos(self.connection.clock.round_trip())
    }

    fn end(&mut self, reason: Disconnect, tells_server: bool) {
        if self.connection.is_closed() {
            return;
        }
        self.connection.close(tells_server.then(|| reason.clone()));
        for request in self.inputs.requests().collect::<Vec<_>>() {
            self.answer(Answer::refusal(request, Refusal::Disconnected));
        }
        self.inputs = PredictedInputs::default();
        self.mirror.repair();
        // A malformed frame may be half applied. Errors in showing that state are ignored: the connection is over.
        let now = nanos(self.world().now()).max(self.mirror.confirmed_time());
        let expected = self.mirror.expected_cooldowns(now);
        let _ = self.inputs.replay(&mut self.mirror, now).and_then(|()| self.present());
        self.judge(Nanos::MAX, expected);
        enqueue(&mut self.events, ClientEvent::Left { reason });
    }
}

/// The world.
impl Client {
    /// The entities in view, as they are at this moment by the client's best knowledge.
    pub fn world(&self) -> &World {
        self.mirror.world()
    }

    /// The same, for draining its events and registering native calculations. It refuses every change with
    /// [`ErrorKind::NotAuthority`].
    pub fn world_mut(&mut self) -> &mut World {
        self.mirror.world_mut()
    }

    /// Whether the server has made the client the entity's owner.
    pub fn owns(&self, entity: Entity) -> bool {
        self.mirror.audience(entity) == Some(Audience::Owner)
    }

    /// For tests that have both worlds in one process: the first entity in view of which the client knows too
    /// little, too much or something wrong, with a description.
    ///
    /// The server may be running: the client is compared as it would stand at the server's time. A change that is
    /// still on its way to the client is a difference.
    pub fn find_difference(&self, server: &World) -> Option<(Entity, String)> {
        let time = nanos(server.now()).max(self.mirror.confirmed_time());
        let is_comparable = server.now() == self.world().now() && self.inputs.is_empty();
        let moved = if is_comparable { None } else { self.mirror_at(time).ok() };
        let world = moved.as_ref().unwrap_or(&self.mirror).world();
        world.entities().find_map(|entity| {
            let audience = self.mirror.audience(entity).unwrap_or_default();
            Some((entity, replica::difference(server, world, entity, audience)?))
        })
    }

    fn mirror_at(&self, time: Nanos) -> Result<Mirror, Malformed> {
        let mut mirror = self.mirror.fork();
        self.inputs.requests_until(time).replay(&mut mirror, time)?;
        mirror.present(|_| {})?;
        Ok(mirror)
    }

    /// Takes in what the server has sent, and moves the world on. Call it each frame with the time that has passed.
    /// The client follows a jump of the server's time by itself.
    pub fn advance(&mut self, span: Duration) {
        if self.connection.is_closed() {
            return;
        }
        self.connection.advance(nanos(span));
        if let Err(cause) = self.catch_up(nanos(span)) {
            self.end(Disconnect::malformed(cause), true);
        } else if let Some(reason) = self.goodbye.take() {
            self.end(reason, false);
        } else if self.connection.silence() > self.options.timeout {
            self.end(Disconnect::TimedOut, true);
        }
        let world_time = nanos(self.world().now());
        self.connection.link.trim(world_time);
        self.events_trim.before_drain(&mut self.events, world_time);
    }

    fn catch_up(&mut self, span: Nanos) -> Result<(), Malformed> {
        let (shown, mut is_outdated, mut has_jumped) =
            (nanos(self.world().now()), self.mirror.repair(), false);
        while let Some(frame) = self.connection.link.message()? {
            has_jumped |= self.take_frame(&frame)?;
            is_outdated = true;
        }
        self.connection.take_pings();
        let Some(frame_clock) = self.frame_clock else { return Ok(()) };
        let clock = &mut self.connection.clock;
        if has_jumped {
            clock.set(frame_clock.time, self.connection.handshake);
        } else if !frame_clock.is_paused {
            self.connection.handshake = clock.round_trip();
        }
        let wanted = match self.mirror.owns_any() {
            true => clock.arrival_time().saturating_add(self.options.margin),
            false => clock.server_time(),
        };
        let now = if has_jumped { wanted } else { clock::steer(shown, span, wanted) };
        let now = now.clamp(
            frame_clock.time,
            frame_clock.time + if frame_clock.is_paused { 0 } else { limits::EXTRAPOLATION },
        );

        self.mirror.raise_heard(now);
        self.mirror.forget_unrecorded(self.inputs.settled(frame_clock.time), frame_clock.unrecorded);
        let expected = if is_outdated { self.mirror.expected_cooldowns(now) } else { Cooldowns::default() };
        if is_outdated || now < shown || !self.inputs.is_empty() {
            self.inputs.replay(&mut self.mirror, now)?;
        } else {
            self.mirror.run_to(now);
        }
        self.judge(self.inputs.settled(frame_clock.time), expected);
        self.present()
    }

    fn judge(&mut self, settled: Nanos, expected: Cooldowns) {
        self.mirror.judge(settled, expected, |entity, topic| {
            enqueue(
                &mut self.events,
                ClientEvent::Mispredicted { entity, prediction: Prediction::about(topic) },
            );
        });
    }

    /// Applies a frame. Gives whether the server's time has started, gone back or jumped ahead.
    fn take_frame(&mut self, frame: &[u8]) -> Result<bool, Malformed> {
        let (mut input, last) = (Input(frame), self.frame_clock);
        let FrameHeader { frame_clock, restarts, rules, answers } =
            FrameHeader::read(last.unwrap_or_default(), &mut input)?;
        if restarts {
            let rules = rules
                .map(Rules::from_toml)
                .transpose()
                .map_err(|_| Malformed("the server's new rules do not load"))?;
            rules.iter().for_each(|_| enqueue(&mut self.events, ClientEvent::Reloaded));
            self.mirror.restart(rules);
        }
        self.mirror.apply((frame_clock.time, frame_clock.length), input)?;
        if self.frame_clock.replace(frame_clock).is_none() {
            enqueue(&mut self.events, ClientEvent::Joined);
        }
        answers.into_iter().for_each(|answer| self.answer(answer));
        let has_gone_back = last.is_some_and(|last| frame_clock.time < last.time);
        if restarts {
            self.mirror.forget_predictions(if has_gone_back {
                Nanos::MAX
            } else {
                self.inputs.settled(frame_clock.time)
            });
        }
        let has_started = last.is_none_or(|last| last.is_paused && !frame_clock.is_paused);
        Ok(has_started || has_gone_back || self.connection.clock.is_overtaken_by(frame_clock.time))
    }

    fn answer(&mut self, Answer { request, outcome, message }: Answer) {
        if !self.inputs.close(request) {
            return;
        }
        let event = match outcome {
            Ok(()) => {
                self.mirror.accept(request.0);
                ClientEvent::Confirmed { request }
            }
            Err(reason) => {
                self.mirror.refuse(request.0);
                ClientEvent::Refused { request, reason, message }
            }
        };
        enqueue(&mut self.events, event);
    }

    fn present(&mut self) -> Result<(), Malformed> {
        self.mirror.present(|presence| {
            let event = match presence {
                Presence::Appeared(entity) => ClientEvent::Appeared { entity },
                Presence::Vanished(entity) => {
                    self.inputs.forget(entity);
                    ClientEvent::Vanished { entity }
                }
            };
            enqueue(&mut self.events, event);
        })
    }
}

/// The player's requests.
impl Client {
    /// Uses an ability of an owned entity. All that it does to owned entities shows at once, and the server
    /// confirms or refuses it later. If the client's own world refuses, that is the error, and nothing is sent.
    pub fn activate(&mut self, user: Entity, ability: impl Into<Aim>) -> Result<RequestId, Error> {
        self.ask(user, ability.into(), false, true)
    }

    /// As [`Client::activate`], but nothing is checked or shown until the server has answered. It is for an ability
    /// that depends on what only the server knows.
    pub fn request(&mut self, user: Entity, ability: impl Into<Aim>) -> Result<RequestId, Error> {
        self.ask(user, ability.into(), false, false)
    }

    /// Cancels a running ability of an owned entity, at once.
    pub fn cancel(&mut self, user: Entity, ability: AbilityId) -> Result<RequestId, Error> {
        self.ask(user, ability.into(), true, true)
    }

    /// Reports what an owned entity stands on, so that mud slows it without a round trip's delay. It can be called
    /// every frame. The server is not told: its host reports surfaces too, and wins if it differs for 0.5 s.
    pub fn predict_surface(&mut self, entity: Entity, surface: Option<SurfaceId>) -> Result<(), Error> {
        self.check_owner(entity)?;
        if self.inputs.is_new_surface(entity, surface) {
            let command =
                surface.map_or(Command::step_off(entity), |surface| Command::stand(entity, surface));
            self.mirror.predict(&command, None)?;
            self.inputs.add_surface(entity, surface, nanos(self.world().now()), command);
            self.show_prediction();
        }
        Ok(())
    }

    fn check_owner(&mut self, entity: Entity) -> Result<(), Error> {
        if self.mirror.repair() && self.is_connected() {
            let _ = self.inputs.replay(&mut self.mirror, self.connection.clock.arrival_time());
        }
        match (self.is_connected(), self.owns(entity)) {
            (true, true) => Ok(()),
            (true, false) => {
                Err(replica::error(ErrorKind::NotAuthority, "this client does not own the entity"))
            }
            (false, _) => Err(replica::error(ErrorKind::NotAuthority, "this client is not connected")),
        }
    }

    fn ask(&mut self, user: Entity, aim: Aim, is_cancel: bool, predicts: bool) -> Result<RequestId, Error> {
        self.check_owner(user)?;
        if replica::has_rank(&aim) {
            return Err(replica::error(ErrorKind::Invalid, "a client cannot choose the rank of a use"));
        }
        let wire_request = WireRequest {
            id: RequestId(self.last_request + 1),
            time: nanos(self.world().now()),
            user,
            aim,
            is_cancel,
        };
        let bytes = wire_request.to_bytes();
        // The server would drop the connection for a malformed request, so the caller gets an error instead.
        WireRequest::read(&bytes).map_err(|Malformed(cause)| replica::error(ErrorKind::Invalid, cause))?;
        if self.inputs.requests().count() >= limits::OPEN_REQUESTS {
            return Err(replica::error(
                ErrorKind::LimitReached,
                "too many requests are waiting for the server",
            ));
        }
        let mut command = predicts.then(|| wire_request.command());
        match command.as_ref().map(|command| self.mirror.predict(command, Some(wire_request.id.0))) {
            // The server may have a native calculation that the client lacks.
            Some(Err(error)) if error.kind() == ErrorKind::CalculationFailed => command = None,
            Some(Err(error)) => return Err(error),
            _ => {}
        }
        self.last_request = wire_request.id.0;
        self.connection.link.send(&bytes);
        self.inputs.add_request(wire_request.id, wire_request.time, command);
        self.show_prediction();
        Ok(wire_request.id)
    }

    fn show_prediction(&mut self) {
        if let Err(cause) = self.present() {
            self.end(Disconnect::malformed(cause), true);
        }
    }
}
