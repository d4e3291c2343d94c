//! The stat world as a server's or a client's.

use std::time::Duration;

use bevy_ecs::entity::Entity;
use statblock::{AbilityId, Aim, Changes, SurfaceId, World};
use statblock_net::{Client, ClientEvent, ClientId, Request, RequestId, Server, View};

use super::role::Endpoint;
use crate::net::{AbilityRequest, StatClientEvent, StatServerEvent};
use crate::publish::PendingMessage;
use crate::{StatArg, StatError, StatWorld};

/// How a server's time moves on.
#[derive(Clone, Copy)]
pub(crate) enum ServerTick {
    /// For the world and the connections.
    Step(Duration),
    /// For the connections alone.
    Standstill(Duration),
}

/// Replication, with the feature `net`.
impl StatWorld {
    /// Makes the world a server's, with all that is in it. Any earlier server or client is dropped.
    pub fn start_server(&mut self, server: Server) {
        self.stop_networking();
        self.world.end = Some(Endpoint::Server(Box::new(server)));
    }

    /// Replaces the world with a client's. Every entity loses its block, as in a [load](Self::load).
    ///
    /// From here on commands are refused as `NotAuthority`, and [`StatBlock::existing`](crate::StatBlock::existing)
    /// takes any of the server's handles, in view or not.
    pub fn start_client(&mut self, client: Client) {
        self.world.own = World::with_seed(self.world.own.rules().clone(), self.setup.seed);
        self.world.end = Some(Endpoint::Client(Box::new(client)));
        self.reset_for_new_world();
    }

    /// Drops the server or the client without a word to its peers. A server keeps its world; a client gets an empty one.
    pub fn stop_networking(&mut self) {
        if let Some(Endpoint::Client(_)) = self.world.end.take() {
            self.reset_for_new_world();
        }
    }

    /// The server, if the world is a server's.
    pub fn server(&self) -> Option<&Server> {
        if let Some(Endpoint::Server(server)) = &self.world.end { Some(server) } else { None }
    }

    /// The server, for connections and packets. The plugin gives it its time and takes its events.
    pub fn server_mut(&mut self) -> Option<&mut Server> {
        if let Some(Endpoint::Server(server)) = &mut self.world.end { Some(server) } else { None }
    }

    /// The client, if the world is a client's.
    pub fn client(&self) -> Option<&Client> {
        if let Some(Endpoint::Client(client)) = &self.world.end { Some(client) } else { None }
    }

    /// The client, for packets. The plugin gives it its time and takes its events.
    pub fn client_mut(&mut self) -> Option<&mut Client> {
        if let Some(Endpoint::Client(client)) = &mut self.world.end { Some(client) } else { None }
    }

    /// As [`Server::set_view`].
    pub fn set_view(&mut self, client: ClientId, entity: Entity, view: View) -> Result<(), StatError> {
        let handle = self.handle(entity)?;
        self.server_mut().ok_or(StatError::NoServer)?.set_view(client, handle, view);
        Ok(())
    }

    /// Whether this is a client that the server has made the entity's owner.
    pub fn owns(&self, entity: Entity) -> bool {
        self.client().zip(self.handle(entity).ok()).is_some_and(|(client, handle)| client.owns(handle))
    }

    /// As [`Client::activate`]: the ability shows at once, and the server confirms or refuses it later.
    pub fn predict(&mut self, user: Entity, ability: impl StatArg<Aim>) -> Result<RequestId, StatError> {
        let (user, aim) = (self.handle(user)?, ability.resolve(self)?);
        Ok(self.client_mut().ok_or(StatError::NoClient)?.activate(user, aim)?)
    }

    /// As [`Client::request`]: nothing shows until the server has answered.
    pub fn request(&mut self, user: Entity, ability: impl StatArg<Aim>) -> Result<RequestId, StatError> {
        let (user, aim) = (self.handle(user)?, ability.resolve(self)?);
        Ok(self.client_mut().ok_or(StatError::NoClient)?.request(user, aim)?)
    }

    /// As [`Client::cancel`].
    pub fn predict_cancel(
        &mut self,
        user: Entity,
        ability: impl StatArg<AbilityId>,
    ) -> Result<RequestId, StatError> {
        let (user, ability) = (self.handle(user)?, ability.resolve(self)?);
        Ok(self.client_mut().ok_or(StatError::NoClient)?.cancel(user, ability)?)
    }

    /// As [`Client::predict_surface`].
    pub fn predict_surface(&mut self, entity: Entity, surface: Option<SurfaceId>) -> Result<(), StatError> {
        let handle = self.handle(entity)?;
        Ok(self.client_mut().ok_or(StatError::NoClient)?.predict_surface(handle, surface)?)
    }

    /// Runs the requests that are due, and prepares what clients must be told. `allows` is given `None` for a
    /// request about a block that has no entity.
    pub(crate) fn serve(
        &mut self,
        passing: ServerTick,
        mut allows: impl FnMut(Option<AbilityRequest>) -> bool,
    ) {
        let Some(Endpoint::Server(server)) = &mut self.world.end else { return };
        let allows = |_: &World, request: &Request| allows(AbilityRequest::new(request, &self.links));
        match passing {
            ServerTick::Step(span) => {
                self.owed = server.advance_with(&mut self.world.own, self.owed.saturating_add(span), allows);
            }
            ServerTick::Standstill(span) => server.update_with(&mut self.world.own, span, allows),
        }
    }

    pub(super) fn collect_network_events(&mut self) {
        while let Some(event) = self.server_mut().and_then(Server::poll_event) {
            self.pending.push(PendingMessage::Server(StatServerEvent(event)));
        }
        while let Some(event) = self.client_mut().and_then(Client::poll_event) {
            if event == ClientEvent::Reloaded {
                self.on_rules_loaded(Changes::default());
            }
            self.pending.push(PendingMessage::Client(StatClientEvent(event)));
        }
    }

    fn reset_for_new_world(&mut self) {
        self.links.keep_only(|_| false);
        self.discard_pending_events();
        self.on_rules_loaded(Changes::default());
    }
}
