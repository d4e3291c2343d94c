//! From events to signals: in order, one at a time, and with nothing borrowed.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use godot::prelude::*;
use statblock::{Detail, Entity, Event, World};

use crate::fault::push_error;
use crate::generated::signal_arguments;
use crate::names::word;
use crate::results::ToScript;
use crate::state::State;

/// Handlers may raise this many events in one go.
const FOLLOW_UPS: usize = 100_000;
/// They may raise this many more for each event that was due before any handler ran.
const FOLLOW_UPS_EACH: usize = 16;
/// Room for this many notices is kept between frames.
const KEPT_CAPACITY: usize = 4096;

pub enum Notice {
    Event(Event),
    /// Whether the node is spawned now.
    Presence(InstanceId, bool),
    Changed(Entity),
    RulesChanged,
    Loaded,
    /// A signal of the `StatNetwork`, with its arguments.
    Network(&'static str, Vec<Variant>),
}

#[derive(Default)]
pub struct Outbox {
    queue: RefCell<VecDeque<Notice>>,
    is_delivering: Cell<bool>,
    /// The event whose signal is being emitted.
    pub current: RefCell<Option<Event>>,
}

impl Outbox {
    pub fn push(&self, notice: Notice) {
        self.queue.borrow_mut().push_back(notice);
    }

    /// Takes the world's events, so that they come before whatever is pushed next.
    pub fn collect(&self, world: &mut World) {
        self.queue.borrow_mut().extend(world.drain_events().map(Notice::Event));
    }

    pub fn discard_events(&self) {
        self.queue.borrow_mut().retain(|notice| !matches!(notice, Notice::Event(_)));
    }

    fn pop(&self) -> Option<Notice> {
        self.queue.borrow_mut().pop_front()
    }
}

impl State {
    /// Inside a handler this only queues, and the outer call goes on to emit those signals too.
    pub fn deliver(&self) {
        let Ok(mut game) = self.game() else { return };
        self.outbox.collect(game.world_mut());
        drop(game);
        let due = self.outbox.queue.borrow().len();
        if due == 0 || self.outbox.is_delivering.replace(true) {
            return;
        }
        let most = due * (1 + FOLLOW_UPS_EACH) + FOLLOW_UPS;
        std::iter::from_fn(|| self.outbox.pop()).take(most).for_each(|notice| self.emit(notice));
        let dropped = self.outbox.queue.borrow_mut().drain(..).len();
        self.outbox.queue.borrow_mut().shrink_to(KEPT_CAPACITY);
        self.outbox.is_delivering.set(false);
        if dropped > 0 {
            push_error(format_args!(
                "statblock: signal handlers set each other off without end; stopped after {most} events"
            ));
        }
    }

    /// After a command that may have raised no event.
    pub fn note_command(&self, entity: Entity) {
        if self.links.of(entity).is_some_and(|link| link.node.has_connections(&word("changed").name)) {
            self.outbox.push(Notice::Changed(entity));
        }
    }

    fn world_object(&self) -> Gd<Object> {
        self.singleton.clone().upcast()
    }

    fn emit(&self, notice: Notice) {
        match notice {
            Notice::Event(event) => self.emit_event(event),
            Notice::Presence(id, is_spawned) => {
                if let Some(link) = self.links.find(id) {
                    self.emit_for(&link.node, if is_spawned { "spawned" } else { "despawned" }, |_| {});
                }
            }
            Notice::Changed(entity) => {
                if let Some(mut node) = self.links.node(entity) {
                    node.emit_signal(&word("changed").name, &[]);
                }
            }
            Notice::RulesChanged => _ = self.world_object().emit_signal("rules_changed", &[]),
            Notice::Loaded => _ = self.world_object().emit_signal("loaded", &[]),
            Notice::Network(signal, arguments) => {
                let network = self.network.borrow().clone();
                if let Some(network) = network {
                    network.upcast::<Object>().emit_signal(signal, &arguments);
                }
            }
        }
    }

    fn emit_event(&self, event: Event) {
        let (entity, signal) = (event.entity(), event.kind().name());
        let failure = match event.detail() {
            Detail::PulseFailed { failure, .. } | Detail::FormulaFailed { failure, .. } => {
                Some(failure.clone())
            }
            _ => None,
        };
        let current = &self.outbox.current;
        current.replace(Some(event));
        let fill = |arguments: &mut Vec<Variant>| {
            if let Some(event) = &*current.borrow() {
                signal_arguments(event.detail(), &self.names(), arguments);
            }
        };
        let mut is_heard = self.links.of(entity).is_some_and(|link| self.emit_for(&link.node, signal, fill));
        let any_event = &word("event_raised").name;
        if self.singleton.has_connections(any_event) {
            let fields = current.borrow().to_script(&self.names());
            self.world_object().emit_signal(any_event, &[fields]);
            is_heard = true;
        }
        current.take();
        if let Some(failure) = failure.filter(|_| !is_heard) {
            push_error(format_args!("statblock: {signal}: {}: {}", failure.place(), failure.reason()));
        }
    }

    /// Emits on the node and then on the world, and says whether either is connected. `fill` runs only then.
    fn emit_for(&self, node: &Gd<Node>, signal: &'static str, fill: impl FnOnce(&mut Vec<Variant>)) -> bool {
        let signal = &word(signal).name;
        let (on_node, on_world) = (node.has_connections(signal), self.singleton.has_connections(signal));
        if !on_node && !on_world {
            return false;
        }
        let mut arguments = Vec::with_capacity(6);
        arguments.push(node.to_variant());
        fill(&mut arguments);
        if on_node {
            node.clone().emit_signal(signal, &arguments[1..]);
        }
        if on_world && node.is_instance_valid() {
            self.world_object().emit_signal(signal, &arguments);
        }
        true
    }
}
