//! The server of a multiplayer game
//!
//! A server stands beside your world and opens no socket. You carry its packets, which may be lost, repeated or
//! reordered. docs/multiplayer.md explains what clients see and predict.

use std::ffi::c_void;

use statblock_net as net;

use crate::callback::{self, CallbackView, outside_callbacks};
use crate::command::{HitData, Vector};
use crate::error::{Fault, Result, Status, guard};
use crate::handles::*;
use crate::memory::{In, List, Out, OutList, OutText, Raw, Text};
use crate::run::ACTIVATIONS;
use crate::table::{HandleKind, HandleTable};

objects! {
    /// The connections of a host to its clients.
    pub struct Server;
}

handles! {
    /// One connection of a server. Calls pass over one that has ended.
    pub struct ClientId;
}

enums! {
    /// What a client gets of an entity.
    pub enum View {
        /// Nothing.
        Hidden = 0,
        /// What the rules leave public.
        Public = 1,
        /// All that is not server-only, and the right to use its abilities.
        Owner = 2,
        /// Everything, even what is server-only, and no right to use it. It is for a game master or a trusted spectator.
        Inspector = 3,
    }

    /// Why a connection ended.
    pub enum Disconnect {
        /// It has not.
        None = 0,
        /// The two speak different versions of the protocol.
        Version = 1,
        /// The two have different rules.
        Rules = 2,
        /// The client left.
        Left = 3,
        /// The server's host ended it.
        Kicked = 4,
        /// Nothing came from the other side for too long.
        TimedOut = 5,
        /// The client fell too far behind in reading.
        TooSlow = 6,
        /// The client sent far more requests than it may.
        Flooding = 7,
        /// One side could not make sense of the other's messages.
        Protocol = 8,
    }

    /// What happened on a server. Later releases may add kinds.
    pub enum ServerEventKind {
        /// No event is left.
        None = 0,
        /// A client has the same rules and protocol, and is being sent the world.
        Joined = 1,
        /// A connection has ended.
        Left = 2,
        /// A client's request has activated an ability. This is the moment to launch its projectile.
        Activated = 3,
    }
}

/// A server's limits. A field that is 0 keeps its default.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ServerOptions {
    size: u32,
    /// How many requests a client may make in a second, and at once; 60.
    requests_per_second: u32,
    /// How long a client may send nothing before it is dropped; 10 s.
    timeout: Time,
    /// How many bytes may wait for a client before it is dropped; 8 MiB.
    backlog: u64,
}

/// A client's wish to use an ability.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Request {
    size: u32,
    /// Whether the client gave an origin.
    has_origin: Bool,
    /// Who asks.
    client: ClientId,
    /// The entity that is to use the ability.
    user: Entity,
    /// The ability.
    ability: AbilityId,
    /// Where the client says that it comes from.
    origin: Vector,
    /// What the client says that it hit.
    hit_data: HitData,
    /// Whether the client gave hit data.
    has_hit_data: Bool,
    reserved: u32,
}

/// Something that happened on a server.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ServerEvent {
    size: u32,
    /// What happened.
    kind: ServerEventKind,
    /// To whom.
    client: ClientId,
    /// Why the client left.
    disconnect: Disconnect,
    reserved: u32,
}

growable!(ServerOptions, Request, ServerEvent);

/// Says whether a request may go ahead, by range, line of sight, teams and whatever else only the host knows. Until it
/// returns it may read the `world` that it is given; any other call into a world or a server is refused as reentrant.
pub type Allow = Option<
    extern "C" fn(
        user_data: *mut c_void,
        world: World,
        request: *const Request,
        targets: *const Entity,
        count: usize,
    ) -> Bool,
>;

/// Makes a server without clients. `options` may be null. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_new(options: In<ServerOptions>, server: Out<Server>) -> Status {
    guard(|| {
        let (given, out) = (options.optional("options")?, server.open("server")?);
        let mut options = net::ServerOptions::default();
        if given.requests_per_second != 0 {
            options = options.requests_per_second(given.requests_per_second);
        }
        if given.backlog != 0 {
            options = options.backlog(given.backlog.try_into().unwrap_or(usize::MAX));
        }
        let options =
            given.timeout.unless_zero("timeout")?.into_iter().fold(options, net::ServerOptions::timeout);
        out.set(Server(
            SERVERS.insert(ServerState { server: net::Server::with_options(options), polled: None })?,
        ));
        Ok(())
    })
}

/// Makes room for a client that your transport has accepted. It sees nothing until it is given views.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_connect(server: Server, client: Out<ClientId>) -> Status {
    guard(|| {
        let out = client.open("client")?;
        server.update_server(|server| out.set(server.connect()))
    })
}

/// Ends a connection. The client is told the first 256 bytes of the reason.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_disconnect(server: Server, client: ClientId, reason: Text) -> Status {
    guard(|| {
        reason
            .read("reason")
            .and_then(|reason| server.update_server(|server| server.disconnect(client.get(), reason)))
    })
}

/// Sets what a client gets of an entity, from the next advance on and until the entity despawns.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_set_view(
    server: Server,
    client: ClientId,
    entity: Entity,
    view: Raw<View>,
) -> Status {
    guard(|| {
        let view = view.get()?.into();
        server.update_server(|server| server.set_view(client.get(), entity.get(), view))
    })
}

/// Sets a client's view of every entity that has not been given one; at first it is hidden.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_set_default_view(
    server: Server,
    client: ClientId,
    view: Raw<View>,
) -> Status {
    guard(|| {
        let view = view.get()?.into();
        server.update_server(|server| server.set_default_view(client.get(), view))
    })
}

/// Makes a client's view of every entity that has not been given one public, or else hidden.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_show_all(server: Server, client: ClientId, on: Bool) -> Status {
    guard(|| server.update_server(|server| server.show_all(client.get(), on.get())))
}

/// Takes a packet from a client. One that is refused as a bad packet has done no harm.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_handle_packet(
    server: Server,
    client: ClientId,
    bytes: List<u8>,
    length: usize,
) -> Status {
    guard(|| {
        server.with(|state| Ok(state.server.handle_packet(client.get(), bytes.bytes(length, "bytes")?)?))
    })
}

/// Advances the world in place of statblock_world_advance. On the way it runs each request at the moment at which its
/// client predicted it. Without `allow`, any target that the client sees will do. `left` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_advance(
    server: Server,
    world: World,
    span: Time,
    allow: Allow,
    user_data: *mut c_void,
    left: Out<Time>,
) -> Status {
    guard(|| {
        let (span, left) = (span.get("span")?, left.optional("left")?);
        server
            .beside(world, |server, world| server.advance_with(world, span, check(allow, user_data)))
            .map(|rest| left.set(rest))
    })
}

/// The same, but only the connections' time moves on: for a world that is paused, or that you advance yourself.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_update(
    server: Server,
    world: World,
    elapsed: Time,
    allow: Allow,
    user_data: *mut c_void,
) -> Status {
    guard(|| {
        let elapsed = elapsed.get("elapsed")?;
        server.beside(world, |server, world| server.update_with(world, elapsed, check(allow, user_data)))
    })
}

/// Inside a check, with the `world` that the check was given: if the check says no, the client is told the first 256
/// bytes of this message.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_refuse(world: World, message: Text) -> Status {
    guard(|| {
        callback::with_view(world, |callback_view| {
            let CallbackView::Check { request, .. } = callback_view else {
                return Err(Fault::new(Status::BadHandle, "this is not the world of a check"));
            };
            _ = request.refuse(message.read("message")?);
            Ok(())
        })
    })
}

/// Takes the next packet to send, and tells to whom; `length` is 0 when none is left. Poll until then after
/// each advance.
/// The buffer needs room for `STATBLOCK_MAX_PACKET`.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_poll_packet(
    server: Server,
    client: Out<ClientId>,
    buffer: OutList<u8>,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        let to = client.open("client")?;
        buffer.write_taken(capacity, length, net::MAX_PACKET, || {
            let next = server.with(|state| Ok(state.server.poll_packet()))?;
            to.set(next.as_ref().map_or_else(ClientId::default, |&(client, _)| client.into()));
            Ok(next.map(|(_, packet)| packet).unwrap_or_default())
        })
    })
}

/// Takes the next event, oldest first.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_poll_event(server: Server, event: Out<ServerEvent>) -> Status {
    guard(|| {
        let out = event.open("event")?;
        server.with(|state| {
            let next = std::iter::from_fn(|| state.server.poll_event())
                .find_map(|event| Some((flatten(&event)?, event)));
            out.set(next.as_ref().map(|&(flat, _)| flat).unwrap_or_default());
            state.polled = next.map(|(_, event)| event);
            Ok(())
        })
    })
}

/// If the event last polled is that a client left: why, in words.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_event_reason(
    server: Server,
    buffer: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        server.with(|state| match &state.polled {
            Some(net::ServerEvent::Left { reason, .. }) => {
                buffer.write(capacity, length, &reason.to_string())
            }
            _ => Err(Fault::invalid("the event last polled is not that a client left")),
        })
    })
}

/// If the event last polled is an activation: what the client asked, and its targets.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_event_request(
    server: Server,
    request: Out<Request>,
    targets: OutList<Entity>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    guard(|| {
        server.with(|state| {
            let (_, asked) = state.activated()?;
            request.write("request", asked)?;
            targets.write("targets", capacity, count, asked.targets().iter().copied())
        })
    })
}

/// If the event last polled is an activation: that, for a projectile to carry. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_server_event_activation(server: Server, activation: Out<Activation>) -> Status {
    guard(|| {
        let out = activation.open("activation")?;
        out.set(Activation(ACTIVATIONS.insert(server.with(|state| Ok(state.activated()?.0.clone()))?)?));
        Ok(())
    })
}

/// Locked only before a world, never after one, so that no two calls wait for each other.
pub(crate) static SERVERS: HandleTable<ServerState> = HandleTable::new(HandleKind::Server);

pub(crate) struct ServerState {
    server: net::Server,
    polled: Option<net::ServerEvent>,
}

impl ServerState {
    fn activated(&self) -> Result<(&statblock::Activation, &net::Request)> {
        match &self.polled {
            Some(net::ServerEvent::Activated { activation, request, .. }) => Ok((activation, request)),
            _ => Err(Fault::invalid("the event last polled is not an activation")),
        }
    }
}

impl Server {
    fn with<R>(self, call: impl FnOnce(&mut ServerState) -> Result<R>) -> Result<R> {
        outside_callbacks()?;
        SERVERS.write(self.0, call)
    }

    fn update_server(self, call: impl FnOnce(&mut net::Server)) -> Result {
        self.with(|state| {
            call(&mut state.server);
            Ok(())
        })
    }

    fn beside<R>(
        self,
        world: World,
        call: impl FnOnce(&mut net::Server, &mut statblock::World) -> R,
    ) -> Result<R> {
        self.with(|state| world.change(|parts| Ok(call(&mut state.server, parts.world))))
    }
}

fn check(allow: Allow, user_data: *mut c_void) -> impl FnMut(&statblock::World, &net::Request) -> bool {
    move |world, request| {
        let Some(allow) = allow else { return true };
        let targets: smallvec::SmallVec<[Entity; 8]> =
            request.targets().iter().map(|&target| target.into()).collect();
        callback::lend(CallbackView::Check { world, request }, |world| {
            allow(user_data, world, &Request::from(request), targets.as_ptr(), targets.len())
        })
        .get()
    }
}

/// `None` for a kind that this interface does not know.
fn flatten(event: &net::ServerEvent) -> Option<ServerEvent> {
    let (kind, client, disconnect) = match event {
        net::ServerEvent::Joined { client, .. } => (ServerEventKind::Joined, client, Disconnect::None),
        net::ServerEvent::Left { client, reason, .. } => (ServerEventKind::Left, client, reason.into()),
        net::ServerEvent::Activated { client, .. } => (ServerEventKind::Activated, client, Disconnect::None),
        _ => return None,
    };
    Some(ServerEvent { kind, client: (*client).into(), disconnect, ..Default::default() })
}

impl ClientId {
    fn get(self) -> net::ClientId {
        net::ClientId::from_bits(self.0)
    }
}

impl From<View> for net::View {
    fn from(view: View) -> Self {
        match view {
            View::Hidden => Self::Hidden,
            View::Public => Self::Public,
            View::Owner => Self::Owner,
            View::Inspector => Self::Inspector,
        }
    }
}

impl From<net::ClientId> for ClientId {
    fn from(client: net::ClientId) -> Self {
        Self(client.to_bits())
    }
}

impl From<&net::Request> for Request {
    fn from(request: &net::Request) -> Self {
        Self {
            size: size_of::<Self>() as u32,
            has_origin: request.origin().is_some().into(),
            client: request.client().into(),
            user: request.user().into(),
            ability: request.ability().into(),
            origin: request.origin().unwrap_or_default().into(),
            hit_data: request.hit_data().unwrap_or_default().into(),
            has_hit_data: request.hit_data().is_some().into(),
            reserved: 0,
        }
    }
}

impl From<&net::Disconnect> for Disconnect {
    fn from(reason: &net::Disconnect) -> Self {
        match reason {
            net::Disconnect::Version => Self::Version,
            net::Disconnect::Rules => Self::Rules,
            net::Disconnect::Left => Self::Left,
            net::Disconnect::Kicked(_) => Self::Kicked,
            net::Disconnect::TimedOut => Self::TimedOut,
            net::Disconnect::TooSlow => Self::TooSlow,
            net::Disconnect::Flooding => Self::Flooding,
            _ => Self::Protocol,
        }
    }
}
