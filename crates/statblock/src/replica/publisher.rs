//! The server's side: what its clients have of each entity, and what each round changes of that.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::capture::Capturer;
use super::change::{Span, Writer};
use super::sheet::Sheet;
use super::wire::{Malformed, Output};
use crate::event::Event;
use crate::handle::Entity;
use crate::limits;
use crate::time::Nanos;
use crate::world::World;

/// Each step of a frame starts with an entity's index and one of these.
pub(super) const CHANGE: u64 = 0;
pub(super) const ENTER: u64 = 1;
pub(super) const ENTER_OWNED: u64 = 2;
pub(super) const LEAVE: u64 = 3;

/// A change is worked out once for each audience, however many clients belong to it.
#[derive(Debug, Default)]
pub struct Publisher {
    /// The world copies its events for as long as this lives.
    life: Arc<()>,
    fingerprint: Option<u64>,
    span: Span,
    /// By entity, and whether for owners.
    tracks: BTreeMap<(Entity, bool), Track>,
    changes: Vec<Change>,
    bytes: Vec<u8>,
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
    /// The world's time at the last round, and how long before that the one before it was.
    pub fn span(&self) -> (Nanos, Nanos) {
        (self.span.end, self.span.length)
    }

    /// Looks at every entity that some client has.
    pub fn start_round(&mut self, world: &mut World) -> Result<Round, Malformed> {
        let (now, fingerprint) = (world.state.now(), world.rules.fingerprint());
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
        self.events.clear();
        self.events.extend(world.events.tapped(&self.life, world.state.now()));
        if round == Round::Continued {
            self.find_changes(world, start)?;
        } else {
            self.tracks.clear();
        }
        Ok(round)
    }

    fn find_changes(&mut self, world: &World, start: Nanos) -> Result<(), Malformed> {
        let reader = world.reader();
        self.events.sort_by_key(|event| event.entity);
        let mut rest = &self.events[..];
        for (&(entity, is_owned), track) in &mut self.tracks {
            rest = &rest[rest.iter().take_while(|event| event.entity < entity).count()..];
            let events = &rest[..rest.iter().take_while(|event| event.entity == entity).count()];
            let (audience, slot) = (super::audience(is_owned), reader.state.find(entity.reference()));
            slot.map(|slot| Capturer { reader, slot, audience }.fill(&mut self.scratch)).transpose()?;
            let new = slot.map(|_| &self.scratch);
            let first = self.bytes.len();
            if !events.is_empty() || new != Some(&track.sheet) {
                let writer =
                    Writer { book: reader.book, audience, start, span: self.span, log: &world.events };
                writer.write(&track.sheet, new, events, &mut self.bytes)?;
                track.sheet.clone_from(&self.scratch);
            }
            if first < self.bytes.len() {
                self.changes.push(Change {
                    entity,
                    is_owned,
                    is_gone: slot.is_none(),
                    bytes: first..self.bytes.len(),
                });
            }
        }
        Ok(())
    }

    /// Writes this round's changes to the entities that the viewer has. Call it before they enter.
    pub fn write_changes(
        &mut self,
        viewer: &mut Viewer,
        out: &mut Vec<u8>,
        mut despawned: impl FnMut(Entity),
    ) {
        for position in 0..self.changes.len() {
            let Change { entity, is_owned, is_gone, ref bytes } = self.changes[position];
            if viewer.owns(entity) != Some(is_owned) {
                continue;
            }
            out.number(u64::from(entity.index) << 2 | CHANGE);
            out.extend(&self.bytes[bytes.clone()]);
            if is_gone {
                self.leave(viewer, entity, out);
                despawned(entity);
            }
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

    /// For a client that has gone.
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
