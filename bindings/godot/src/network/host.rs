//! The server's end.

use std::collections::BTreeMap;
use std::time::Duration;

use godot::prelude::*;
use statblock::{Entity, World};
use statblock_net::{ClientId, Disconnect, Request, Server, ServerEvent, View};

use super::transport::{self, Session};
use crate::links::Link;
use crate::names::word;
use crate::results::{ToScript, call_script, record, typed_list};
use crate::signals::Notice;
use crate::state::{State, state};

pub struct Host {
    pub session: Session,
    server: Server,
    /// By Godot's id. One that has been turned away stays until Godot disconnects it, so that it cannot start over.
    peers: BTreeMap<i32, Peer>,
}

struct Peer {
    client: ClientId,
    standing: Standing,
    /// The nodes that it sees, each with the entity and the path that it has been told.
    told: BTreeMap<InstanceId, (Entity, String)>,
    /// The entities that lost their nodes in the last frame. They stay in view for one update, which has their last events.
    lingering: Vec<Entity>,
}

enum Standing {
    Knocking,
    /// It has yet to be told of any node.
    New,
    Playing,
    Out,
}

impl Peer {
    fn has_joined(&self) -> bool {
        matches!(self.standing, Standing::New | Standing::Playing)
    }
}

impl Host {
    pub fn new(session: Session) -> Self {
        Self { session, server: Server::new(), peers: BTreeMap::new() }
    }

    pub fn take_packet(&mut self, sender: i32, packet: &[u8]) {
        let server = &mut self.server;
        let connect = || Peer {
            client: server.connect(),
            standing: Standing::Knocking,
            told: BTreeMap::new(),
            lingering: Vec::new(),
        };
        let client = self.peers.entry(sender).or_insert_with(connect).client;
        // The error of a late or damaged packet is ignored, since the protocol sends lost data again.
        self.server.handle_packet(client, packet).ok();
    }

    pub fn advance(&mut self, world: &mut World, span: Duration) -> Duration {
        self.server.advance_with(world, span, |world, request| allows(&self.peers, world, request))
    }

    pub fn update(&mut self, world: &mut World, elapsed: Duration) {
        self.server.update_with(world, elapsed, |world, request| allows(&self.peers, world, request));
    }

    pub fn dismiss_all(&mut self) {
        for peer in self.peers.values() {
            self.server.disconnect(peer.client, "the server has stopped");
        }
    }

    pub fn drop_absent_peers(&mut self, present: &[i32]) {
        for (id, peer) in self.peers.extract_if(.., |id, _| !present.contains(id)) {
            self.server.disconnect(peer.client, "");
            if peer.has_joined() {
                state()
                    .outbox
                    .push(Notice::Network("peer_left", vec![id.to_variant(), word("left").variant.clone()]));
            }
        }
    }

    /// Looks only at the nodes that have changed, but for a peer that is new.
    pub fn update_views(&mut self, state: &State, node: &Gd<Node>) {
        let changed = state.links.changed.replace(Some(Default::default())).unwrap_or_default();
        let shows_all = state.network.borrow().as_ref().is_some_and(|network| network.bind().shows_all);
        let default_view = if shows_all { View::Public } else { View::Hidden };
        for (&id, peer) in &mut self.peers {
            let nodes: Vec<_> = match peer.standing {
                Standing::New => state.links.all().iter().map(|link| link.id).collect(),
                Standing::Playing => changed.iter().copied().collect(),
                Standing::Knocking | Standing::Out => continue,
            };
            peer.standing = Standing::Playing;
            for entity in peer.lingering.drain(..) {
                self.server.set_view(peer.client, entity, View::Hidden);
            }
            // All that is taken back comes first, since a path or an entity may have passed to another node.
            let mut entries = Vec::new();
            for (entity, path) in nodes.iter().filter_map(|node| peer.told.remove(node)) {
                if state.links.of(entity).is_some_and(|link| link.is_spawned.get()) {
                    self.server.set_view(peer.client, entity, View::Hidden);
                } else {
                    peer.lingering.push(entity);
                }
                entries.push((path, 0));
            }
            for link in nodes.iter().filter_map(|&node| state.links.find(node)) {
                let view = view_of(&link, id.into()).unwrap_or(default_view);
                let entity = link.entity.get().filter(|_| link.is_spawned.get() && view != View::Hidden);
                if let Some((entity, path)) = entity.zip(link.path()) {
                    self.server.set_view(peer.client, entity, view);
                    entries.push((path.clone(), entity.to_bits()));
                    peer.told.insert(link.id, (entity, path));
                }
            }
            if !entries.is_empty() {
                transport::send_paths(node, id, &entries);
            }
        }
    }

    /// Without a `node`, the connection is down.
    pub fn finish_frame(&mut self, state: &State, node: Option<&Gd<Node>>) {
        let present = node.map(transport::peers).unwrap_or_default();
        while let Some((client, packet)) = self.server.poll_packet() {
            if let Some((node, id)) =
                node.zip(peer_id(&self.peers, client).filter(|&id| present.contains(id)))
            {
                transport::send_packet(node, id, &packet);
            }
        }
        while let Some(event) = self.server.poll_event() {
            self.take_event(state, event);
        }
    }

    fn take_event(&mut self, state: &State, event: ServerEvent) {
        let signal = |name, arguments| state.outbox.push(Notice::Network(name, arguments));
        match event {
            ServerEvent::Joined { client, .. } => {
                let Some((id, peer)) = self.find(client) else { return };
                peer.standing = Standing::New;
                signal("peer_joined", vec![id.to_variant()]);
            }
            ServerEvent::Left { client, reason, .. } => {
                let Some((id, peer)) = self.find(client) else { return };
                let may_return = matches!(reason, Disconnect::Left | Disconnect::TimedOut);
                // The last packets of a client that has left look like one that knocks and then falls silent.
                if peer.has_joined() || !may_return {
                    signal("peer_left", vec![id.to_variant(), word(reason.name()).variant.clone()]);
                }
                peer.standing = Standing::Out;
                if may_return {
                    self.peers.remove(&id);
                }
            }
            ServerEvent::Activated { request, activation, .. } => {
                let request = describe(&self.peers, &request, state);
                signal("request_granted", vec![request, activation.to_script(&state.names())]);
            }
            _ => {}
        }
    }

    fn find(&mut self, client: ClientId) -> Option<(i32, &mut Peer)> {
        self.peers.iter_mut().find(|(_, peer)| peer.client == client).map(|(id, peer)| (*id, peer))
    }
}

fn view_of(link: &Link, peer: i64) -> Option<View> {
    if link.owner_peer.get() == peer { Some(View::Owner) } else { link.views.borrow().get(&peer).copied() }
}

fn peer_id(peers: &BTreeMap<i32, Peer>, client: ClientId) -> Option<i32> {
    peers.iter().find(|(_, peer)| peer.client == client).map(|(id, _)| *id)
}

fn describe(peers: &BTreeMap<i32, Peer>, request: &Request, state: &State) -> Variant {
    let names = &state.names();
    let targets = request.targets().iter().map(|target| target.to_script(names));
    record(&[
        ("peer", peer_id(peers, request.client()).to_script(names)),
        ("user", request.user().to_script(names)),
        ("ability", request.ability().to_script(names)),
        ("targets", typed_list::<Gd<crate::classes::StatBlock>>(targets).to_variant()),
        ("origin", request.origin().to_script(names)),
        ("hit_data", request.hit_data().to_script(names)),
    ])
}

/// Only `true` allows a request, so a check that fails or whose object is freed refuses it.
fn allows(peers: &BTreeMap<i32, Peer>, world: &World, request: &Request) -> bool {
    let state = state();
    let check = state.network.borrow().as_ref().map(|network| network.bind().request_check.clone());

    // No script could deal with an entity that has just lost its node.
    let have_nodes =
        request.targets().iter().chain([&request.user()]).all(|&it| state.links.of(it).is_some());
    let Some(check) = check.filter(|check| have_nodes && !check.is_null()) else { return have_nodes };
    if !check.is_valid() {
        return false;
    }
    let argument = describe(peers, request, &state);
    let answer = state.loans.world.lend(world, || call_script(&check, argument));
    match answer.get_type() {
        VariantType::STRING | VariantType::STRING_NAME => request.refuse(&answer.to_string()),
        _ => answer.try_to().unwrap_or(false),
    }
}
