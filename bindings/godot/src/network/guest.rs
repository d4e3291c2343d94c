//! A client's end.

use std::collections::HashMap;
use std::sync::Arc;

use godot::prelude::*;
use statblock::Entity;
use statblock_net::{Client, ClientEvent, Prediction};

use super::transport::{self, Session};
use crate::classes::StatBlock;
use crate::links::Link;
use crate::names::{Names, word};
use crate::signals::Notice;
use crate::state::State;

pub struct Guest {
    pub session: Session,
    pub client: Client,
    /// A node may enter the tree before or after the server tells of its path.
    by_path: HashMap<String, Entity>,
}

impl Guest {
    pub fn new(session: Session, client: Client) -> Self {
        Self { session, client, by_path: HashMap::new() }
    }

    /// A node whose path is taken back keeps its entity, whose last events may still be on their way.
    pub fn take_path(&mut self, state: &State, network: &Gd<Node>, path: String, bits: u64) {
        if bits == 0 {
            self.by_path.remove(&path);
            return;
        }
        let block = network.get_node_or_null(&path).and_then(|node| node.try_cast::<StatBlock>().ok());
        self.by_path.insert(path, Entity::from_bits(bits));
        if let Some(link) = block.map(|block| block.bind().link.clone()) {
            self.attach(state, &link);
        }
    }

    pub fn attach(&self, state: &State, link: &Arc<Link>) {
        let Some(&entity) = link.path().and_then(|path| self.by_path.get(&path)) else { return };
        if link.entity.get() != Some(entity) {
            state.bind(link, entity);
        }
        state.set_spawned(link, self.client.world().contains(entity));
    }

    /// Without a `node`, the connection is down. Says whether the server has sent other rules.
    pub fn finish_frame(&mut self, state: &State, node: Option<&Gd<Node>>) -> bool {
        while let Some(packet) = self.client.poll_packet() {
            node.into_iter().for_each(|node| transport::send_packet(node, transport::SERVER, &packet));
        }
        let (mut has_other_rules, mut vanished) = (false, Vec::new());
        while let Some(event) = self.client.poll_event() {
            match event {
                ClientEvent::Reloaded => has_other_rules = true,
                ClientEvent::Appeared { entity, .. } => self.follow(state, entity),
                ClientEvent::Vanished { entity, .. } => vanished.push(entity),
                event => signal(&event, state).into_iter().for_each(|notice| state.outbox.push(notice)),
            }
        }
        // An entity's events come after its `spawned`, and before its `despawned`.
        state.outbox.collect(self.client.world_mut());
        vanished.into_iter().for_each(|entity| self.follow(state, entity));
        has_other_rules
    }

    fn follow(&self, state: &State, entity: Entity) {
        if let Some(link) = state.links.of(entity) {
            state.set_spawned(&link, self.client.world().contains(entity));
        }
    }
}

fn signal(event: &ClientEvent, state: &State) -> Option<Notice> {
    let word = |text| word(text).variant.clone();
    let (signal, arguments) = match event {
        ClientEvent::Joined => ("joined", Vec::new()),
        ClientEvent::Left { reason, .. } => ("left", vec![word(reason.name())]),
        ClientEvent::Confirmed { request, .. } => {
            ("confirmed", vec![request.to_bits().cast_signed().to_variant()])
        }
        ClientEvent::Refused { request, reason, message, .. } => {
            let message = message.as_deref().unwrap_or_default().to_variant();
            ("refused", vec![request.to_bits().cast_signed().to_variant(), word(reason.name()), message])
        }
        ClientEvent::Mispredicted { entity, prediction, .. } => {
            let (what, name) = describe(prediction, &state.names())?;
            ("mispredicted", vec![state.links.node(*entity)?.to_variant(), word(what), name.to_variant()])
        }
        _ => return None,
    };
    Some(Notice::Network(signal, arguments))
}

fn describe(prediction: &Prediction, names: &Names) -> Option<(&'static str, StringName)> {
    Some(match *prediction {
        Prediction::Activation(ability) => ("activation", names.name(ability)),
        Prediction::AbilityEnd(ability) => ("ability_end", names.name(ability)),
        Prediction::Cooldown(ability) => ("cooldown", names.name(ability)),
        Prediction::Status(effect) => ("status", names.name(effect)),
        Prediction::StatusEnd(effect) => ("status_end", names.name(effect)),
        Prediction::Pulse(effect) => ("pulse", names.name(effect)),
        Prediction::Cue(cue) => ("cue", names.name(cue)),
        Prediction::Vital(vital) => ("vital", names.name(vital)),
        _ => return None,
    })
}
