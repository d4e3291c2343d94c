//! From one notice to its signals.

use godot::prelude::*;
use statblock::{Detail, Event};

use super::Notice;
use crate::fault::push_error;
use crate::generated::signal_arguments;
use crate::names::word;
use crate::results::ToScript;
use crate::state::State;

/// Emits the notices of one call of `State::deliver`.
pub struct Emitter<'a> {
    state: &'a State,
    /// The `StatWorld`, dereferenced once here because each dereference of a `Gd` takes two locks.
    world: &'a Object,
    /// Whether `event_raised` is connected. `None` once a script has run, since any script may connect.
    has_catch_all: Option<bool>,
}

/// Where a block's signal is connected.
#[derive(Clone, Copy, Default, PartialEq)]
struct Listeners {
    on_node: bool,
    on_world: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(state: &'a State) -> Self {
        Self { state, world: &state.singleton, has_catch_all: None }
    }

    pub fn emit(&mut self, notice: Notice) {
        let state = self.state;
        match notice {
            Notice::Event(event) => self.emit_event(event),
            Notice::Presence(id, is_spawned) => {
                if let Some(link) = state.links.find(id) {
                    let signal = &word(if is_spawned { "spawned" } else { "despawned" }).name;
                    self.emit_for(link.node.clone(), signal, self.listeners(&link.node, signal), &[]);
                }
            }
            Notice::Changed(entity) => {
                if let Some(mut node) = state.links.node(entity) {
                    self.emit_on(&mut node, &word("changed").name, &[]);
                }
            }
            Notice::RulesChanged => self.emit_on_world(&word("rules_changed").name, &[]),
            Notice::Loaded => self.emit_on_world(&word("loaded").name, &[]),
            Notice::Network(signal, arguments) => {
                let network = state.network.borrow().clone();
                if let Some(mut network) = network {
                    self.emit_on(network.upcast_mut(), &word(signal).name, &arguments);
                }
            }
        }
    }

    fn emit_event(&mut self, event: Event) {
        let state = self.state;
        let signal = &state.outbox.signals[event.kind() as usize];
        let heard = state.links.with_node(event.entity(), |node| {
            let listeners = self.listeners(node, signal);
            (listeners != Listeners::default()).then(|| (node.clone(), listeners))
        });
        let heard = heard.flatten();
        if heard.is_none() && !self.has_catch_all() {
            return report_failure(&event);
        }
        let mut arguments = Vec::new();
        if heard.is_some() {
            signal_arguments(event.detail(), &state.names(), &mut arguments);
        }
        let current = &state.outbox.current;
        current.replace(Some(event));
        if let Some((node, listeners)) = heard {
            self.emit_for(node, signal, listeners, &arguments);
        }
        if self.has_catch_all() {
            let fields = current.borrow().to_script(&state.names());
            self.emit_on_world(&word("event_raised").name, &[fields]);
        }
        current.take();
    }

    fn listeners(&self, node: &Node, signal: &StringName) -> Listeners {
        Listeners { on_node: node.has_connections(signal), on_world: self.world.has_connections(signal) }
    }

    fn has_catch_all(&mut self) -> bool {
        *self.has_catch_all.get_or_insert_with(|| self.world.has_connections(&word("event_raised").name))
    }

    /// Emits on the node, and then on the world with the node as the first argument.
    fn emit_for(
        &mut self,
        mut node: Gd<Node>,
        signal: &StringName,
        listeners: Listeners,
        arguments: &[Variant],
    ) {
        if listeners.on_node {
            self.emit_on(&mut node, signal, arguments);
        }
        if listeners.on_world && node.is_instance_valid() {
            self.emit_on_world(signal, &[&[node.to_variant()], arguments].concat());
        }
    }

    fn emit_on_world(&mut self, signal: &StringName, arguments: &[Variant]) {
        self.emit_on(self.state.singleton.clone().upcast_mut(), signal, arguments);
    }

    fn emit_on(&mut self, object: &mut Object, signal: &StringName, arguments: &[Variant]) {
        object.emit_signal(signal, arguments);
        self.has_catch_all = None;
    }
}

/// For an event that no script hears.
fn report_failure(event: &Event) {
    if let Detail::PulseFailed { failure, .. } | Detail::FormulaFailed { failure, .. } = event.detail() {
        push_error(format_args!(
            "statblock: {}: {}: {}",
            event.kind().name(),
            failure.place(),
            failure.reason()
        ));
    }
}
