//! Copies of the world's latest events. The events themselves stay with the game.

use std::collections::VecDeque;

use statblock::{Entity, Event, World};
use statblock_values::{Describe, Names, Value, object};

use crate::rules;

const KEPT_EVENTS: usize = 10_000;
const EVENTS_PER_ANSWER: usize = 100;

#[derive(Default)]
pub(crate) struct EventLog {
    kept: VecDeque<Event>,
    /// How many events there have been. Serials count from 1, so this is also the newest event's serial.
    total: u64,
    /// What the world's buffer held at the last copy, if anything.
    seen: Option<Seen>,
}

/// A world does not tell whether it has been drained, so a buffer is recognised by its two ends.
struct Seen {
    count: usize,
    first: Event,
    last: Event,
}

impl Seen {
    fn of(events: &[Event]) -> Option<Self> {
        Some(Self { count: events.len(), first: events.first()?.clone(), last: events.last()?.clone() })
    }

    fn is_start_of(&self, events: &[Event]) -> bool {
        events.first() == Some(&self.first) && events.get(self.count - 1) == Some(&self.last)
    }
}

impl EventLog {
    pub(crate) fn copy(&mut self, undrained: &[Event]) {
        let seen = self.seen.as_ref().filter(|seen| seen.is_start_of(undrained));
        let new = &undrained[seen.map_or(0, |seen| seen.count)..];
        let newest = &new[new.len().saturating_sub(KEPT_EVENTS)..];
        self.kept.drain(..(self.kept.len() + newest.len()).saturating_sub(KEPT_EVENTS));
        self.kept.extend(newest.iter().cloned());
        self.total += new.len() as u64;
        self.seen = Seen::of(undrained);
    }

    pub(crate) fn get(&self, serial: u64) -> Option<&Event> {
        let age = self.total.checked_sub(serial)?;
        self.kept.iter().rev().nth(age.try_into().ok()?)
    }

    /// The events with a serial above `after`, newest first. The page polls this, so it tells the world's state too.
    pub(crate) fn describe(&self, world: &World, after: u64, entity: Option<Entity>) -> Value {
        let newest_first = (after.saturating_add(1)..=self.total).rev().zip(self.kept.iter().rev());
        let mut wanted = newest_first.filter(|(_, event)| entity.is_none_or(|only| event.entity() == only));
        let describe = |(serial, event): (u64, &Event)| {
            object! { "serial": serial, "event": event.describe(Names::of_rules(world.rules())) }
        };
        let events = Value::list(wanted.by_ref().take(EVENTS_PER_ANSWER).map(describe));
        let is_forgotten = self.total.saturating_sub(after) > self.kept.len() as u64;
        object! {
            "events": events,
            "hasGap": is_forgotten || wanted.next().is_some(),
            "newest": self.total,
            "time": world.now(),
            "entityCount": world.entity_count(),
            "fingerprint": rules::fingerprint(world.rules()),
        }
    }
}
