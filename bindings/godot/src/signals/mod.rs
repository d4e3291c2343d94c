//! The signals that are due. They leave in order, one at a time, and with nothing borrowed.

mod emitter;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use godot::prelude::*;
use statblock::{Entity, Event, EventKind, World};

use self::emitter::Emitter;
use crate::fault::push_error;
use crate::names::word;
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

pub struct Outbox {
    queue: RefCell<VecDeque<Notice>>,
    is_delivering: Cell<bool>,
    /// The name of each kind of event's signal, by the kind's number.
    signals: Vec<StringName>,
    /// The event whose signal is being emitted.
    pub current: RefCell<Option<Event>>,
}

impl Outbox {
    pub fn new() -> Self {
        Self {
            queue: RefCell::default(),
            is_delivering: Cell::default(),
            signals: EventKind::ALL.iter().map(|kind| kind.name().into()).collect(),
            current: RefCell::default(),
        }
    }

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
        let mut emitter = Emitter::new(self);
        let most = due * (1 + FOLLOW_UPS_EACH) + FOLLOW_UPS;
        std::iter::from_fn(|| self.outbox.pop()).take(most).for_each(|notice| emitter.emit(notice));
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
        if self.links.with_node(entity, |node| node.has_connections(&word("changed").name)) == Some(true) {
            self.outbox.push(Notice::Changed(entity));
        }
    }
}
