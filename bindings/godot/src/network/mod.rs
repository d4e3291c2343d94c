//! `statblock-net` over Godot's multiplayer: the game's role follows the connection of its `StatNetwork`.
//!
//! Packets go as unreliable calls. Beside them, reliable calls tell each client which entity has which node path.

mod guest;
mod host;
pub mod transport;

use godot::prelude::*;
use statblock::{AbilityId, Aim, Entity, World};
use statblock_net::{Client, RequestId};

pub use self::guest::Guest;
pub use self::host::Host;
use self::transport::Session;
use crate::classes::StatActivation;
use crate::fault::Fault;
use crate::game::{Game, Role};
use crate::state::State;

fn node(state: &State) -> Option<Gd<Node>> {
    state.network.borrow().clone().map(Gd::upcast)
}

fn session(game: &Game) -> Option<Session> {
    match &game.role {
        Role::Alone => None,
        Role::Server(host) => Some(host.session),
        Role::Client(guest) => Some(guest.session),
    }
}

/// Takes up the role that the connection calls for, and tells a server what its clients may see.
pub fn prepare_frame(state: &State) {
    let Some(node) = node(state) else { return };
    let wanted = transport::session(&node);
    if state.game().is_ok_and(|game| session(&game) != wanted) {
        stop(state);
        wanted.into_iter().for_each(|session| start(state, session));
    }
    if let Ok(mut game) = state.game()
        && let Some(host) = game.host()
    {
        host.drop_absent_peers(transport::peers(&node).as_slice());
        host.update_views(state, &node);
    }
}

/// Sends the packets, and queues the signals.
pub fn finish_frame(state: &State) {
    let (Some(node), Ok(mut game)) = (node(state), state.game()) else { return };
    let is_up = session(&game).is_some() && session(&game) == transport::session(&node);
    let node = is_up.then_some(&node);
    let mut has_other_rules = false;
    match &mut game.role {
        Role::Alone => {}
        Role::Server(host) => host.finish_frame(state, node),
        Role::Client(guest) => has_other_rules = guest.finish_frame(state, node),
    }
    if has_other_rules {
        state.adopt_world(&mut game);
    }
}

fn start(state: &State, session: Session) {
    let Ok(mut game) = state.game() else { return };
    if session.is_server {
        game.role = Role::Server(Box::new(Host::new(session)));
        state.links.changed.replace(Some(Default::default()));
    } else {
        let rules = game.own.rules().clone();
        game.own = World::new(rules.clone());
        game.role = Role::Client(Box::new(Guest::new(session, Client::new(rules))));
        state.unbind_all();
        state.adopt_world(&mut game);
    }
}

/// A server keeps its world, and a client is left with an empty one.
pub fn stop(state: &State) {
    match state.game().as_deref_mut().map(|game| &mut game.role) {
        Ok(Role::Server(host)) => host.dismiss_all(),
        Ok(Role::Client(guest)) => guest.client.disconnect(),
        _ => return,
    }
    finish_frame(state);
    let Ok(mut game) = state.game() else { return };
    state.links.changed.take();
    if let Role::Client(_) = std::mem::replace(&mut game.role, Role::Alone) {
        state.unbind_all();
        state.adopt_world(&mut game);
    }
}

pub fn take_packet(state: &State, sender: i32, packet: &[u8]) {
    match state.game().as_deref_mut().map(|game| &mut game.role) {
        Ok(Role::Server(host)) if sender > transport::SERVER => host.take_packet(sender, packet),
        // The error of a late or damaged packet is ignored, since the protocol sends lost data again.
        Ok(Role::Client(guest)) if sender == transport::SERVER => _ = guest.client.handle_packet(packet),
        _ => {}
    }
}

pub fn take_paths(state: &State, sender: i32, paths: &PackedStringArray, handles: &PackedInt64Array) {
    if let (transport::SERVER, Some(node), Ok(mut game)) = (sender, node(state), state.game())
        && let Some(guest) = game.guest()
    {
        for (path, bits) in paths.as_slice().iter().zip(handles.as_slice()) {
            guest.take_path(state, &node, path.to_string(), bits.cast_unsigned());
        }
    }
}

/// The commands that a client asks its server for, so that one script serves every role.
impl State {
    pub fn activate(&self, user: Entity, ability: AbilityId, aim: Aim) -> Result<StatActivation, Fault> {
        self.use_ability(user, ability, aim, |client, aim| client.activate(user, aim))
    }

    pub fn request(&self, user: Entity, ability: AbilityId, aim: Aim) -> Result<StatActivation, Fault> {
        self.use_ability(user, ability, aim, |client, aim| client.request(user, aim))
    }

    pub fn cancel(&self, user: Entity, ability: AbilityId) -> Result<bool, Fault> {
        if !self.is_client()? {
            return Ok(self.game()?.own.cancel(user, ability)?);
        }
        let was_running = self.game()?.world().running(user, ability)?.is_some();
        self.ask_server(|client| client.cancel(user, ability)).map(|_| was_running)
    }

    fn use_ability(
        &self,
        user: Entity,
        ability: AbilityId,
        aim: Aim,
        ask: impl FnOnce(&mut Client, Aim) -> Result<RequestId, statblock::Error>,
    ) -> Result<StatActivation, Fault> {
        if self.is_client()? {
            Ok(StatActivation::of_request(self.ask_server(|client| ask(client, aim))?, user, ability))
        } else {
            Ok(StatActivation::of(self.game()?.own.activate(user, aim)?))
        }
    }

    /// Sends the request at once, since the next frame would be later than the client has reckoned with.
    fn ask_server(
        &self,
        ask: impl FnOnce(&mut Client) -> Result<RequestId, statblock::Error>,
    ) -> Result<RequestId, Fault> {
        let request = ask(&mut self.game()?.guest().ok_or(Fault::NOT_SPAWNED)?.client)?;
        finish_frame(self);
        Ok(request)
    }
}
