//! A client of a multiplayer game

use statblock_net as net;

use crate::command::{ClientCommand, Command};
use crate::error::{Fault, Result, Status, guard};
use crate::handles::*;
use crate::memory::{In, List, Out, OutList, OutText};
use crate::server::Disconnect;
use crate::world::WorldOwner;

objects! {
    /// A connection to a server, and a world that only the server changes. Pass it as the world to read it,
    /// to drain its
    /// events and to register calculations. Its entities have the handles that they have on the server.
    pub struct Client;
}

handles! {
    /// One request of a client.
    pub struct RequestId;
}

enums! {
    /// Why a request did not happen.
    pub enum Refusal {
        /// It was not refused.
        None = 0,
        /// The server's world refused it, with the event's `status`.
        Rules = 1,
        /// The client does not own the entity.
        NotOwner = 2,
        /// The client does not see a target, or the host's check said no.
        Target = 3,
        /// The client has asked too often.
        TooFrequent = 4,
        /// It reached the server too long after it was made.
        TooLate = 5,
        /// The connection ended before the answer came, so the server may or may not have run it.
        Disconnected = 6,
    }

    /// What happened on a client. Later releases may add kinds.
    pub enum ClientEventKind {
        /// No event is left.
        None = 0,
        /// The server has accepted the client, and its first frame has arrived.
        Joined = 1,
        /// The connection has ended: `disconnect`. The world stays as it is.
        Left = 2,
        /// An `entity` has come into view.
        Appeared = 3,
        /// An `entity` has despawned or gone out of view.
        Vanished = 4,
        /// The world has the server's new rules, and its events carry their ids.
        Reloaded = 5,
        /// The server has run a `request`.
        Confirmed = 6,
        /// A `request` did not happen, and what was predicted of it is undone: `refusal`, `status`.
        Refused = 7,
        /// A `prediction` about an owned `entity` was wrong. The world's reads are right again.
        Mispredicted = 8,
    }

    /// Something that a client showed ahead of the server. Later releases may add kinds.
    pub enum Prediction {
        /// The event is not about a prediction.
        None = 0,
        /// The `ability` was used.
        Activation = 1,
        /// The `ability` ran its full time, or was cancelled.
        AbilityEnd = 2,
        /// Using the `ability` left it with a certain cooldown.
        Cooldown = 3,
        /// The `effect` was applied, with a certain magnitude and duration.
        Status = 4,
        /// An instance of the `effect` ended, for a certain cause.
        StatusEnd = 5,
        /// The `effect` pulsed.
        Pulse = 6,
        /// The one-off `cue` played, with a certain magnitude.
        Cue = 7,
        /// The `vital` changed.
        Vital = 8,
    }
}

/// A client's settings. A field that is 0 keeps its default.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ClientOptions {
    size: u32,
    reserved: u32,
    /// How long the server may send nothing before the client gives up; 10 s.
    timeout: Time,
    /// How much earlier than needed a request aims to reach the server; 20 ms.
    margin: Time,
}

/// How a client's connection stands.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ClientInfo {
    size: u32,
    /// Whether it has joined and not left.
    is_connected: Bool,
    /// Its estimate of the server's time.
    server_time: Time,
    /// The shortest recent time to the server and back.
    round_trip: Time,
}

/// Something that happened on a client. Its kind says which fields count.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ClientEvent {
    size: u32,
    /// What happened.
    kind: ClientEventKind,
    /// The entity that appeared, vanished or was mispredicted.
    entity: Entity,
    /// The request that was answered.
    request: RequestId,
    /// Why it did not happen.
    refusal: Refusal,
    /// What the server's world said to it.
    status: Status,
    /// Why the connection ended.
    disconnect: Disconnect,
    reserved: u32,
    /// What was predicted wrongly.
    prediction: Prediction,
    reserved_2: u32,
    /// The ability that the prediction was about.
    ability: AbilityId,
    /// The effect that the prediction was about.
    effect: EffectId,
    /// The cue that the prediction was about.
    cue: CueId,
    /// The vital that the prediction was about.
    vital: VitalId,
}

growable!(ClientOptions, ClientInfo, ClientEvent);

/// Makes a client that is about to join a server with the same rules. `options` may be null. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_new(
    rules: Rules,
    options: In<ClientOptions>,
    client: Out<Client>,
) -> Status {
    guard(|| {
        let (given, out) = (options.optional("options")?, client.open("client")?);
        if given.reserved != 0 {
            return Err(Fault::new(Status::Newer, "`reserved` is not 0"));
        }
        let options = net::ClientOptions::default();
        let options =
            given.timeout.unless_zero("timeout")?.into_iter().fold(options, net::ClientOptions::timeout);
        let options =
            given.margin.unless_zero("margin")?.into_iter().fold(options, net::ClientOptions::margin);
        let state = ClientState {
            client: net::Client::with_options(rules.get()?, options),
            disconnect_reason: String::new(),
            refusal_message: String::new(),
        };
        out.set(Client(WorldOwner::Client(Box::new(state)).host()?.0));
        Ok(())
    })
}

/// Takes a packet from the server. One that is refused as a bad packet has done no harm.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_handle_packet(client: Client, bytes: List<u8>, length: usize) -> Status {
    guard(|| client.with(|state| Ok(state.client.handle_packet(bytes.bytes(length, "bytes")?)?)))
}

/// Takes in what the server has sent, and moves the world on. Call it each frame with the time that has passed.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_advance(client: Client, span: Time) -> Status {
    guard(|| client.with(|state| span.get("span").map(|span| state.client.advance(span))))
}

/// Makes a change to an owned entity at once. A command that activates or cancels goes to the server, which confirms
/// or refuses the `request` later. One that stands or steps off is not sent, and gives 0. `request` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_predict(
    client: Client,
    command: In<Command>,
    request: Out<RequestId>,
) -> Status {
    guard(|| {
        let ((entity, client_command), out) =
            (command.read("command")?.client_command()?, request.optional("request")?);
        let request = client.with(|ClientState { client, .. }| match client_command {
            ClientCommand::Activate(aim) => Ok(client.activate(entity, aim)?.to_bits()),
            ClientCommand::Cancel(ability) => Ok(client.cancel(entity, ability)?.to_bits()),
            ClientCommand::Stand(surface) => Ok(client.predict_surface(entity, surface).map(|()| 0)?),
        })?;
        out.set(RequestId(request));
        Ok(())
    })
}

/// Sends a command that activates, and shows nothing until the server has answered. `request` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_request(
    client: Client,
    command: In<Command>,
    request: Out<RequestId>,
) -> Status {
    guard(|| {
        let ((entity, client_command), out) =
            (command.read("command")?.client_command()?, request.optional("request")?);
        let ClientCommand::Activate(aim) = client_command else {
            return Err(Fault::invalid("only an activation can be requested"));
        };
        out.set(RequestId(client.with(|state| Ok(state.client.request(entity, aim)?))?.to_bits()));
        Ok(())
    })
}

/// Takes the next packet to send; `length` is 0 when none is left. Poll until then at the end of each frame.
/// The buffer needs room for `STATBLOCK_MAX_PACKET`.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_poll_packet(
    client: Client,
    buffer: OutList<u8>,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    let take = || client.with(|state| Ok(state.client.poll_packet().unwrap_or_default()));
    guard(|| buffer.write_taken(capacity, length, net::MAX_PACKET, take))
}

/// Takes the next event of the connection, oldest first.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_poll_event(client: Client, event: Out<ClientEvent>) -> Status {
    guard(|| {
        let out = event.open("event")?;
        let next = client.with(|ClientState { client, disconnect_reason, refusal_message }| {
            refusal_message.clear();
            let mut events = std::iter::from_fn(|| client.poll_event());
            Ok(events.find_map(|event| flatten(event, disconnect_reason, refusal_message)))
        })?;
        out.set(next.unwrap_or_default());
        Ok(())
    })
}

/// If the event last polled is a refusal: the message that the server's check gave. Otherwise it is empty.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_event_message(
    client: Client,
    buffer: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| client.with(|state| buffer.write(capacity, length, &state.refusal_message)))
}

/// Why the connection ended, in words, once that event has been polled; empty before.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_reason(
    client: Client,
    buffer: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| client.with(|state| buffer.write(capacity, length, &state.disconnect_reason)))
}

/// Whether it is connected, and the server's time.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_connection(client: Client, info: Out<ClientInfo>) -> Status {
    let describe = |ClientState { client, .. }: &mut ClientState| {
        let (server_time, round_trip) = (client.server_time().into(), client.round_trip().into());
        Ok(ClientInfo { size: 0, is_connected: client.is_connected().into(), server_time, round_trip })
    };
    guard(|| info.write("info", client.with(describe)?))
}

/// Whether the server has made the client the entity's owner.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_owns(client: Client, entity: Entity, owns: Out<Bool>) -> Status {
    guard(|| client.with(|state| owns.write("owns", state.client.owns(entity.get()))))
}

/// Leaves. Poll for packets once more, so that the server is told.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_client_disconnect(client: Client) -> Status {
    guard(|| {
        client.with(|state| {
            state.client.disconnect();
            Ok(())
        })
    })
}

pub(crate) struct ClientState {
    pub(crate) client: net::Client,
    disconnect_reason: String,
    /// Of the event last polled.
    refusal_message: String,
}

impl Client {
    fn with<R>(self, call: impl FnOnce(&mut ClientState) -> Result<R>) -> Result<R> {
        World(self.0).lock(|entry| match &mut entry.owner {
            WorldOwner::Client(state) => call(state),
            WorldOwner::Host(_) => Err(Fault::new(Status::BadHandle, "this world is not a client")),
        })
    }
}

/// `None` for a kind that this interface does not know.
fn flatten(
    event: net::ClientEvent,
    disconnect_reason: &mut String,
    refusal_message: &mut String,
) -> Option<ClientEvent> {
    use ClientEventKind::*;
    let of = |kind| ClientEvent { kind, ..Default::default() };
    Some(match event {
        net::ClientEvent::Joined => of(Joined),
        net::ClientEvent::Left { reason, .. } => {
            *disconnect_reason = reason.to_string();
            ClientEvent { disconnect: (&reason).into(), ..of(Left) }
        }
        net::ClientEvent::Appeared { entity, .. } => ClientEvent { entity: entity.into(), ..of(Appeared) },
        net::ClientEvent::Vanished { entity, .. } => ClientEvent { entity: entity.into(), ..of(Vanished) },
        net::ClientEvent::Reloaded => of(Reloaded),
        net::ClientEvent::Confirmed { request, .. } => {
            ClientEvent { request: RequestId(request.to_bits()), ..of(Confirmed) }
        }
        net::ClientEvent::Refused { request, reason, message, .. } => {
            *refusal_message = message.unwrap_or_default();
            let (refusal, status) = match reason {
                net::Refusal::Rules(kind) => (Refusal::Rules, kind.into()),
                net::Refusal::NotOwner => (Refusal::NotOwner, Status::Denied),
                net::Refusal::TooFrequent => (Refusal::TooFrequent, Status::Denied),
                net::Refusal::TooLate => (Refusal::TooLate, Status::Denied),
                net::Refusal::Disconnected => (Refusal::Disconnected, Status::Denied),
                _ => (Refusal::Target, Status::Denied),
            };
            ClientEvent { request: RequestId(request.to_bits()), refusal, status, ..of(Refused) }
        }
        net::ClientEvent::Mispredicted { entity, prediction, .. } => {
            ClientEvent { kind: Mispredicted, entity: entity.into(), ..flatten_prediction(prediction)? }
        }
        _ => return Option::None,
    })
}

/// `None` for a kind that this interface does not know.
fn flatten_prediction(prediction: net::Prediction) -> Option<ClientEvent> {
    let of = |prediction| ClientEvent { prediction, ..Default::default() };
    Some(match prediction {
        net::Prediction::Activation(id) => ClientEvent { ability: id.into(), ..of(Prediction::Activation) },
        net::Prediction::AbilityEnd(id) => ClientEvent { ability: id.into(), ..of(Prediction::AbilityEnd) },
        net::Prediction::Cooldown(id) => ClientEvent { ability: id.into(), ..of(Prediction::Cooldown) },
        net::Prediction::Status(id) => ClientEvent { effect: id.into(), ..of(Prediction::Status) },
        net::Prediction::StatusEnd(id) => ClientEvent { effect: id.into(), ..of(Prediction::StatusEnd) },
        net::Prediction::Pulse(id) => ClientEvent { effect: id.into(), ..of(Prediction::Pulse) },
        net::Prediction::Cue(id) => ClientEvent { cue: id.into(), ..of(Prediction::Cue) },
        net::Prediction::Vital(id) => ClientEvent { vital: id.into(), ..of(Prediction::Vital) },
        _ => return None,
    })
}
