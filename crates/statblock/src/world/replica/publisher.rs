//! The server's side: the sheet that clients have of each entity, and each round's changes to the sheets.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::api::Event;
use crate::base::handle::Entity;
use crate::base::limits;
use crate::base::time::Nanos;
use crate::persist::replica::capture::Capturer;
use crate::persist::replica::change::{Aside, Span, Writer};
use crate::persist::replica::sheet::Sheet;
use crate::persist::replica::wire::{Malformed, Output};
use crate::persist::replica::wire_event::Unrecorded;
use crate::world::World;

/// Each step of a frame starts with an entity's index and one of these.
pub(super) const CHANGE: u64 = 0;
pub(super) const ENTER: u64 = 1;
pub(super) const ENTER_OWNED: u64 = 2;
pub(super) const LEAVE: u64 = 3;

/// Room for more events than this is given back after a round, since a jump in time can bring millions.
const KEPT_EVENTS: usize = 1 << 16;

/// A change is worked out once for each audience, however many clients belong to it.
#[derive(Debug, Default)]
pub struct Publisher {
    /// The world keeps a copy of its events for the publisher for as long as this `Arc` lives.
    life: Arc<()>,
    fingerprint: Option<u64>,
    span: Span,
    /// By entity, and by whether the sheet is the owner's version.
    tracks: BTreeMap<(Entity, bool), Track>,
    changes: Vec<Change>,
    bytes: Vec<u8>,
    asides: Vec<Aside>,
    unrecorded: Unrecorded,
    events: Vec<Event>,
    scratch: Sheet,
}

#[derive(Debug, Default)]
struct Track {
    sheet: Sheet,
    viewers: usize,
}

#[derive(Debug)]
struct Change {
    entity: Entity,
    is_owned: bool,
    is_gone: bool,
    bytes: Range<usize>,
    asides: Range<usize>,
}

/// The entities that one client has, and whether it owns each.
#[derive(Debug, Default)]
pub struct Viewer(BTreeMap<Entity, bool>);

impl Viewer {
    pub fn owns(&self, entity: Entity) -> Option<bool> {
        self.0.get(&entity).copied()
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.0.keys().copied()
    }
}

/// How a round follows on from the last. Unless it continues, every [`Viewer`] must start again from nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    Continued,
    /// The world has gone back in time.
    Rewound,
    Reloaded,
}

impl Publisher {
    /// The world's time at the last round, and the length of the last round that took any time.
    pub fn span(&self) -> (Nanos, Nanos) {
        (self.span.end, self.span.length)
    }

    /// The kinds of event that the world did not record as of the last round.
    pub fn unrecorded(&self) -> Unrecorded {
        self.unrecorded
    }

    /// Finds the changes of every entity that some client has. If an entity's change takes more than an equal share
    /// of `budget`, in bytes, the entity's events are abridged.
    pub fn start_round(&mut self, world: &mut World, budget: usize) -> Result<Round, Malformed> {
        let now = world.state.now();
        let fingerprint = world.rules.fingerprint();
        let round = match self.fingerprint.replace(fingerprint) {
            Some(known) if known != fingerprint => Round::Reloaded,
            _ if now < self.span.end => Round::Rewound,
            _ => Round::Continued,
        };
        // A round that takes no time keeps the length, which then need not be sent again.
        let length = now.checked_sub(self.span.end).filter(|&length| length > 0).unwrap_or(self.span.length);
        let start = std::mem::replace(&mut self.span, Span { end: now, length }).end;
        self.changes.clear();
        self.bytes.clear();
        self.asides.clear();
        self.unrecorded = Unrecorded::of(&world.events);
        self.events.extend(world.events.tapped(&self.life, world.state.now()));
        if round == Round::Continued {
            self.find_changes(world, start, budget)?;
        } else {
            self.tracks.clear();
        }
        self.events.clear();
        self.events.shrink_to(KEPT_EVENTS);
        Ok(round)
    }

    fn find_changes(&mut self, world: &World, start: Nanos, budget: usize) -> Result<(), Malformed> {
        let reader = world.reader();
        let share = budget / self.tracks.len().max(1);
        self.events.sort_by_key(|event| event.entity);
        let mut rest = &self.events[..];
        for (&(entity, is_owned), track) in &mut self.tracks {
            rest = &rest[rest.iter().take_while(|event| event.entity < entity).count()..];
            let events = &rest[..rest.iter().take_while(|event| event.entity == entity).count()];
            let audience = super::audience(is_owned);
            let slot = reader.state.find(entity.reference());
            slot.map(|slot| Capturer { reader, slot, audience }.fill(&mut self.scratch)).transpose()?;
            let new = slot.map(|_| &self.scratch);
            let first = self.bytes.len();
            let first_aside = self.asides.len();
            if !events.is_empty() || new != Some(&track.sheet) {
                let rules = reader.rules;
                let log = &world.events;
                let mut writer = Writer { rules, audience, start, span: self.span, log, abridges: false };
                writer.write(&track.sheet, new, events, &mut self.bytes, &mut self.asides)?;
                if self.bytes.len() - first > share {
                    self.bytes.truncate(first);
                    self.asides.truncate(first_aside);
                    writer.abridges = true;
                    writer.write(&track.sheet, new, events, &mut self.bytes, &mut self.asides)?;
                }
                track.sheet.clone_from(&self.scratch);
            }
            if first < self.bytes.len() {
                self.changes.push(Change {
                    entity,
                    is_owned,
                    is_gone: slot.is_none(),
                    bytes: first..self.bytes.len(),
                    asides: first_aside..self.asides.len(),
                });
            }
        }
        Ok(())
    }

    /// Writes this round's changes to the entities that the viewer has. Call this before [`Self::enter`], which sends
    /// an entity with the round's changes already made.
    pub fn write_changes(
        &mut self,
        viewer: &mut Viewer,
        out: &mut Vec<u8>,
        mut despawned: impl FnMut(Entity),
    ) {
        let mut gone = Vec::new();
        for change in self.changes.iter().filter(|change| viewer.owns(change.entity) == Some(change.is_owned))
        {
            out.number(u64::from(change.entity.index) << 2 | CHANGE);
            let mut next = change.bytes.start;
            let asides = self.asides[change.asides.clone()].iter();
            for aside in asides.filter(|aside| viewer.owns(aside.source) == Some(true)) {
                out.extend(&self.bytes[next..aside.replaces.start]);
                out.extend(&aside.bytes);
                next = aside.replaces.end;
            }
            out.extend(&self.bytes[next..change.bytes.end]);
            gone.extend(change.is_gone.then_some(change.entity));
        }
        // Despawned entities leave last, so that the viewer still owns a hit's source while the hit is written.
        for entity in gone {
            self.leave(viewer, entity, out);
            despawned(entity);
        }
    }

    /// Sends an entity whole, unless it has despawned. The viewer must not have it.
    pub fn enter(
        &mut self,
        world: &World,
        viewer: &mut Viewer,
        (entity, is_owned): (Entity, bool),
        out: &mut Vec<u8>,
    ) -> Result<(), Malformed> {
        let reader = world.reader();
        let Some(slot) = reader.state.find(entity.reference()) else { return Ok(()) };
        if entity.index >= limits::REPLICA_SLOTS {
            return Err(Malformed("the world has more entities than a client can hold"));
        }
        Capturer { reader, slot, audience: super::audience(is_owned) }.fill(&mut self.scratch)?;
        let mut edits = Vec::new();
        let count = Sheet::default().write_edits(&self.scratch, self.span.end, &mut edits);
        out.number(u64::from(entity.index) << 2 | if is_owned { ENTER_OWNED } else { ENTER });
        out.number((entity.generation / 2).into());
        out.number(count);
        out.extend(edits);
        let track = self.tracks.entry((entity, is_owned)).or_default();
        track.sheet.clone_from(&self.scratch);
        track.viewers += 1;
        viewer.0.insert(entity, is_owned);
        Ok(())
    }

    pub fn leave(&mut self, viewer: &mut Viewer, entity: Entity, out: &mut Vec<u8>) {
        if let Some(is_owned) = viewer.0.remove(&entity) {
            out.number(u64::from(entity.index) << 2 | LEAVE);
            self.release((entity, is_owned));
        }
    }

    /// Releases every entity of a client that has gone.
    pub fn forget(&mut self, viewer: &mut Viewer) {
        std::mem::take(&mut viewer.0).into_iter().for_each(|key| self.release(key));
    }

    fn release(&mut self, key: (Entity, bool)) {
        if let Some(track) = self.tracks.get_mut(&key) {
            track.viewers -= 1;
            if track.viewers == 0 {
                self.tracks.remove(&key);
            }
        }
    }
}
