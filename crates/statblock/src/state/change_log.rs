//! Which entities have changed since a server's last update.
//!
//! The state notes every change to an entity's lists, and every entity that a transaction marks dirty. Code that
//! writes to a pool, an instance or a cell by its place, on an entity that may not be dirty, calls
//! [`State::note_change`] itself. A note too many costs a comparison; a missing one fails `statblock-net`'s tests.

#[cfg(feature = "replica")]
use std::sync::{Arc, Weak};

use super::{Slot, State};

/// No part of a copy or a save. A state without a log counts as changed throughout.
#[cfg(feature = "replica")]
#[derive(Debug, Default)]
pub(super) struct ChangeLog {
    /// Dead once the server has been dropped, or has moved on to another world.
    reader: Weak<()>,
    slots: Vec<Slot>,
    /// By slot: whether the slot is in `slots`.
    is_listed: Vec<bool>,
    has_swarm_changed: bool,
}

/// Without the feature `replica`, these do nothing.
impl State {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn note_change(&mut self, _slot: Slot) {
        #[cfg(feature = "replica")]
        if self.change_log.is_some() {
            self.list_change(_slot);
        }
    }

    /// Any member of the swarm may have changed.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn note_swarm_change(&mut self) {
        #[cfg(feature = "replica")]
        if let Some(log) = &mut self.change_log {
            log.has_swarm_changed = true;
        }
    }

    /// Any entity may have changed.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn note_world_change(&mut self) {
        #[cfg(feature = "replica")]
        self.change_log.take();
    }
}

#[cfg(feature = "replica")]
impl State {
    #[cold]
    #[inline(never)]
    fn list_change(&mut self, slot: Slot) {
        match &mut self.change_log {
            Some(log) if log.is_listed.get(slot.get()) == Some(&true) => {}
            Some(log) if log.reader.strong_count() > 0 => log.add(slot),
            log => *log = None,
        }
    }

    /// The slots that have changed since `ticket` was last given to this state, or `None` if any slot may have.
    /// A slot may be unused or gone. The ticket is replaced, so that it fits no other state's log.
    pub(crate) fn take_changes(&mut self, ticket: &mut Arc<()>) -> Option<Vec<Slot>> {
        let log = self.change_log.get_or_insert_default();
        let is_complete = log.reader.as_ptr() == Arc::as_ptr(ticket);
        *ticket = Arc::new(());
        log.reader = Arc::downgrade(ticket);
        let room = Vec::with_capacity(log.slots.len());
        let mut slots = std::mem::replace(&mut log.slots, room);
        slots.iter().for_each(|slot| log.is_listed[slot.get()] = false);
        if std::mem::take(&mut log.has_swarm_changed) {
            slots.extend(self.swarm.members());
        }
        is_complete.then_some(slots)
    }
}

#[cfg(feature = "replica")]
impl ChangeLog {
    #[inline(never)]
    fn add(&mut self, slot: Slot) {
        if self.is_listed.len() <= slot.get() {
            self.is_listed.resize(slot.get() + 1, false);
        }
        self.is_listed[slot.get()] = true;
        self.slots.push(slot);
    }
}
