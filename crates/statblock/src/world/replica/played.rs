//! The events that a client has predicted, until the server confirms or contradicts each.
//!
//! Each prediction ends in one of two ways: paired with one of the server's events, or reported as wrong.

use std::collections::{BTreeMap, VecDeque};

use crate::api::{Detail, EventKind};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{AbilityId, CueId, EffectId, VitalId};
use crate::base::time::Nanos;
use crate::query::Reader;
use crate::rules::Listed;

/// What a prediction is about. `statblock_net::Prediction` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Activation(AbilityId),
    AbilityEnd(AbilityId),
    Cooldown(AbilityId),
    Status(EffectId),
    StatusEnd(EffectId),
    Pulse(EffectId),
    Cue(CueId),
    Vital(VitalId),
}

impl Topic {
    /// The topic with its id under reloaded rules. `None` if the new rules lack the definition.
    fn renewed(self, reader: Reader<'_>) -> Option<Self> {
        fn renew<I: Listed>(reader: Reader<'_>, id: I) -> Option<I> {
            Some(reader.rules.id(reader.index(id).ok()?))
        }
        match self {
            Self::Activation(id) => renew(reader, id).map(Self::Activation),
            Self::AbilityEnd(id) => renew(reader, id).map(Self::AbilityEnd),
            Self::Cooldown(id) => renew(reader, id).map(Self::Cooldown),
            Self::Status(id) => renew(reader, id).map(Self::Status),
            Self::StatusEnd(id) => renew(reader, id).map(Self::StatusEnd),
            Self::Pulse(id) => renew(reader, id).map(Self::Pulse),
            Self::Cue(id) => renew(reader, id).map(Self::Cue),
            Self::Vital(id) => renew(reader, id).map(Self::Vital),
        }
    }
}

/// Events with the same key are paired in order and not by time, since a late request moves all that follows from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    entity: EntityRef,
    topic: Topic,
    /// The event's target or source.
    party: Option<Entity>,
}

impl Key {
    /// `None` for the events that are never predicted, such as hits and deaths.
    fn of(entity: EntityRef, detail: &Detail) -> Option<Self> {
        let (topic, party) = match *detail {
            Detail::Activated { ability, target } => (Topic::Activation(ability), target),
            Detail::AbilityEnded { ability, .. } => (Topic::AbilityEnd(ability), None),
            Detail::StatusApplied { effect, source, .. } => (Topic::Status(effect), source),
            Detail::StatusRemoved { effect, .. } => (Topic::StatusEnd(effect), None),
            Detail::Pulse { effect } => (Topic::Pulse(effect), None),
            Detail::CuePlayed { cue, source, .. } => (Topic::Cue(cue), source),
            Detail::VitalChanged { vital, .. } => (Topic::Vital(vital), None),
            _ => return None,
        };
        Some(Self { entity, topic, party })
    }
}

/// Compares two events with the same key. A vital's values are ignored, since the host gets only the server's values.
fn has_same_outcome(predicted: &Detail, real: &Detail) -> bool {
    use Detail::*;
    match (predicted, real) {
        (AbilityEnded { cancelled, .. }, AbilityEnded { cancelled: real, .. }) => cancelled == real,
        (StatusRemoved { cause, .. }, StatusRemoved { cause: real, .. }) => cause == real,
        (CuePlayed { magnitude, .. }, CuePlayed { magnitude: real, .. }) => magnitude == real,
        (
            StatusApplied { magnitude, duration, .. },
            StatusApplied { magnitude: real_magnitude, duration: real_duration, .. },
        ) => magnitude == real_magnitude && duration == real_duration,
        _ => true,
    }
}

#[derive(Debug)]
struct Entry {
    detail: Detail,
    /// The event's time in the last replay; 0 once the request that caused the event is answered.
    time: Nanos,
    /// The unanswered request that directly caused the event.
    request: Option<u64>,
    /// Counts up over all entries, in the order of their predictions.
    number: u64,
}

impl Entry {
    /// Whether the server's event would have come by now.
    fn is_due(&self, settled: Nanos) -> bool {
        self.request.is_none() && self.time <= settled
    }
}

#[derive(Debug, Default)]
struct Series {
    entries: VecDeque<Entry>,
    /// How many entries, from the first, have happened again since the world was last rewound.
    replayed: usize,
}

impl Series {
    fn remove(&mut self, position: usize) -> Option<Entry> {
        self.replayed -= usize::from(position < self.replayed);
        self.entries.remove(position)
    }

    /// Removes and gives the matching entries at position `first` or later.
    fn remove_where(&mut self, first: usize, matches: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        let positions: Vec<_> =
            (first..self.entries.len()).rev().filter(|&position| matches(&self.entries[position])).collect();
        positions.into_iter().filter_map(|position| self.remove(position)).collect()
    }
}

/// How an event of the server's compares with the predictions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    NotPredicted,
    AsPredicted,
    OtherOutcome,
}

#[derive(Debug, Default)]
pub(super) struct Played {
    open: BTreeMap<Key, Series>,
    last_number: u64,
    /// The predictions that were wrong, until the host is told.
    pub wrong: Vec<(EntityRef, Topic)>,
    /// The wrongly predicted activations that the host has not yet seen cancelled.
    pub undone: Vec<(EntityRef, AbilityId)>,
}

impl Played {
    /// Call when the world goes back to the server's last frame, since the replay will predict the open events again.
    pub(super) fn rewind(&mut self) {
        self.open.retain(|_, series| !series.entries.is_empty());
        self.open.values_mut().for_each(|series| series.replayed = 0);
    }

    /// Stores a predicted event, and says whether the event is new. An event with a `request` is always new.
    pub(super) fn predict(
        &mut self,
        entity: EntityRef,
        time: Nanos,
        detail: &Detail,
        request: Option<u64>,
    ) -> bool {
        let Some(key) = Key::of(entity, detail) else { return false };
        let series = self.open.entry(key).or_default();
        let position = series.replayed;
        series.replayed += 1;
        if let Some(known) = series.entries.get_mut(position).filter(|_| request.is_none()) {
            known.time = time;
            return false;
        }
        self.last_number += 1;
        series
            .entries
            .insert(position, Entry { detail: detail.clone(), time, request, number: self.last_number });
        true
    }

    /// Pairs an event of the server's with its prediction.
    pub(super) fn confirm(&mut self, entity: EntityRef, real: &Detail) -> Verdict {
        let paired = Key::of(entity, real).and_then(|key| Some((key, self.open.get_mut(&key)?.remove(0)?)));
        match paired {
            None => Verdict::NotPredicted,
            Some((_, entry)) if has_same_outcome(&entry.detail, real) => Verdict::AsPredicted,
            Some((key, _)) => {
                self.wrong.push((entity, key.topic));
                Verdict::OtherOutcome
            }
        }
    }

    /// The server has run a request. Its events come in the same frame as that answer.
    pub(super) fn accept(&mut self, request: u64) {
        let entries = self.open.values_mut().flat_map(|series| &mut series.entries);
        for entry in entries.filter(|entry| entry.request == Some(request)) {
            entry.request = None;
            entry.time = 0;
        }
    }

    /// The server has refused a request.
    pub(super) fn refuse(&mut self, request: u64) {
        self.reject(|series| series.remove_where(0, |entry| entry.request == Some(request)));
    }

    /// Rejects the predictions that are due, except those that the last replay has moved to a later time.
    pub(super) fn reject_overdue(&mut self, settled: Nanos) {
        self.reject(|series| series.remove_where(series.replayed, |entry| entry.is_due(settled)));
    }

    fn reject(&mut self, take: impl Fn(&mut Series) -> Vec<Entry>) {
        // `Topic::Activation` sorts before `Topic::AbilityEnd`, so undoing an activation still finds its predicted end.
        for key in self.open.keys().copied().collect::<Vec<_>>() {
            for entry in self.open.get_mut(&key).map(&take).unwrap_or_default() {
                self.wrong.push((key.entity, key.topic));
                if let Topic::Activation(ability) = key.topic {
                    self.undo(key.entity, ability, entry.number);
                }
            }
        }
    }

    /// An activation that never happened ends as cancelled, whatever end was predicted for it.
    fn undo(&mut self, entity: EntityRef, ability: AbilityId, number: u64) {
        let topic = Topic::AbilityEnd(ability);
        let end = self.open.get_mut(&Key { entity, topic, party: None }).and_then(|series| {
            let position = series.entries.iter().position(|end| end.number > number)?;
            series.remove(position)
        });
        match end.map(|end| end.detail) {
            Some(Detail::AbilityEnded { cancelled: true, .. }) => return,
            Some(_) => self.wrong.push((entity, topic)),
            None => {}
        }
        self.undone.push((entity, ability));
    }

    /// Drops, without a verdict, the due predictions of the kinds of event that the server has not sent.
    pub(super) fn forget(&mut self, settled: Nanos, is_unsent: impl Fn(EventKind) -> bool) {
        for series in self.open.values_mut() {
            series.remove_where(0, |entry| entry.is_due(settled) && is_unsent(entry.detail.kind()));
        }
    }

    /// Whether an activation of the ability waits for the server.
    pub(super) fn awaits(&self, entity: EntityRef, ability: AbilityId) -> bool {
        let topic = Topic::Activation(ability);
        (self.open.range(Key { entity, topic, party: None }..))
            .take_while(|(key, _)| key.entity == entity && key.topic == topic)
            .any(|(_, series)| !series.entries.is_empty())
    }

    /// Converts every key to the ids of reloaded rules, and drops the keys that the new rules lack.
    pub(super) fn renew(&mut self, reader: Reader<'_>) {
        let renewed =
            |(key, series): (Key, Series)| Some((Key { topic: key.topic.renewed(reader)?, ..key }, series));
        self.open = std::mem::take(&mut self.open).into_iter().filter_map(renewed).collect();
    }
}
