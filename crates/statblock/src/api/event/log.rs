//! The buffer that events wait in.

use std::mem::ManuallyDrop;
use std::sync::Weak;

use super::trim::Trim;
use super::{Detail, Event, EventKind, Limit};
use crate::api::History;
use crate::base::handle::Entity;
use crate::base::limits;
use crate::base::time::Nanos;

#[derive(Clone, Debug)]
pub(crate) struct EventLog {
    events: Vec<Event>,
    /// One bit for each kind that is recorded.
    recorded: u64,
    limit: usize,
    trim: Trim,
    tap: Tap,
    pub history: History,
}

/// A server's copy of the events, so that it does not matter when the host drains them.
#[derive(Debug, Default)]
struct Tap {
    /// Copying stops once the server is dropped.
    server: Option<Weak<()>>,
    /// One bit for each kind that is copied.
    kinds: u64,
    kept: Vec<Event>,
    #[cfg(feature = "replica")]
    trim: Trim,
    /// How many of the undrained events the server has already been given.
    seen: usize,
}

/// A clone of a world is not attached to the original's server.
impl Clone for Tap {
    fn clone(&self) -> Self {
        Self { seen: self.seen, ..Self::default() }
    }
}

impl Default for EventLog {
    fn default() -> Self {
        Self {
            events: Vec::new(),
            recorded: u64::MAX,
            limit: limits::UNDRAINED_EVENTS,
            trim: Trim::default(),
            tap: Tap::default(),
            history: History::default(),
        }
    }
}

impl EventLog {
    #[inline]
    pub(crate) fn records(&self, kind: EventKind) -> bool {
        self.recorded & 1 << kind as u32 != 0
    }

    pub(crate) fn record_only(&mut self, kinds: &[EventKind]) {
        self.recorded = kinds.iter().fold(0, |bits, &kind| bits | 1 << kind as u32);
    }

    /// Gives what [`Self::unmute`] needs.
    pub(crate) fn mute(&mut self, kinds: &[EventKind]) -> u64 {
        let recorded = self.recorded;
        kinds.iter().for_each(|&kind| self.recorded &= !(1 << kind as u32));
        recorded
    }

    pub(crate) fn unmute(&mut self, recorded: u64) {
        self.recorded = recorded;
    }

    pub(crate) fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn push(&mut self, time: Nanos, entity: Entity, detail: Detail) {
        if !self.records(detail.kind()) {
            return;
        }
        if self.events.len() < self.limit {
            self.events.push(Event { time, entity, detail });
        } else {
            self.overflow(time, entity);
        }
    }

    /// As [`Self::push`], for hot paths: the event is built directly in the buffer, which saves a copy. The detail
    /// must own no heap memory, since one copy of the detail is never dropped.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn push_in_place(&mut self, time: Nanos, entity: Entity, detail: impl Fn() -> Detail) {
        // Only the kind is used, so the compiler builds nothing here.
        if self.records(ManuallyDrop::new(detail()).kind()) {
            self.push_recorded(time, entity, detail);
        }
    }

    /// As [`Self::push_in_place`], for a caller that has asked [`Self::records`]. The detail may own anything.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn push_recorded(&mut self, time: Nanos, entity: Entity, detail: impl FnOnce() -> Detail) {
        if self.events.len() >= self.limit {
            return self.overflow(time, entity);
        }
        // Unlike `push`, `extend` makes room before the event is built.
        self.events.extend(std::iter::once_with(move || Event { time, entity, detail: detail() }));
    }

    #[cold]
    fn overflow(&mut self, time: Nanos, entity: Entity) {
        let detail = Detail::LimitReached { limit: Limit::Events };
        if self.events.last().is_none_or(|last| last.detail != detail) {
            self.events.push(Event { time, entity, detail });
        }
    }

    #[inline]
    pub(crate) fn events(&self) -> &[Event] {
        &self.events
    }

    #[inline(never)]
    pub(crate) fn truncate(&mut self, len: usize) {
        self.events.truncate(len);
        self.tap.seen = self.tap.seen.min(len);
    }

    #[inline]
    pub(crate) fn drain(&mut self, now: Nanos) -> std::vec::Drain<'_, Event> {
        if cfg!(feature = "replica") && self.tap.server.is_some() {
            self.fill_tap();
        }
        self.tap.seen = 0;
        self.trim.before_drain(&mut self.events, now);
        self.events.drain(..)
    }

    #[cold]
    fn fill_tap(&mut self) {
        let tap = &mut self.tap;
        if tap.server.as_ref().is_some_and(|server| server.strong_count() > 0) {
            let room = limits::UNDRAINED_EVENTS.saturating_sub(tap.kept.len());
            let wanted =
                self.events[tap.seen..].iter().filter(|event| tap.kinds >> event.kind() as u32 & 1 == 1);
            tap.kept.extend(wanted.take(room).cloned());
            tap.seen = self.events.len();
        } else {
            *tap = Tap::default();
        }
    }
}

#[cfg(feature = "replica")]
impl EventLog {
    /// Brings the server's copy up to date, and keeps copying these kinds of event for as long as `server` lives.
    pub(crate) fn tap(&mut self, server: &std::sync::Arc<()>, kinds: u64, now: Nanos) {
        self.tap.server = Some(std::sync::Arc::downgrade(server));
        self.tap.kinds = kinds;
        self.fill_tap();
        self.tap.trim.before_drain(&mut self.tap.kept, now);
    }

    /// The events since [`Self::clear_tap`], whether or not the host has drained them.
    pub(crate) fn tapped(&self) -> &[Event] {
        &self.tap.kept
    }

    pub(crate) fn clear_tap(&mut self) {
        self.tap.kept.clear();
    }
}
