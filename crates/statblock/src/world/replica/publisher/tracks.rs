//! The sheet that clients have of each entity, and which clients have it.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::base::handle::EntityRef;
use crate::base::time::{NEVER, Nanos};
use crate::persist::replica::sheet::Sheet;
use crate::rules::Audience;
use crate::world::replica::AUDIENCES;

/// One entity as one audience has it. A track lasts while it has a viewer.
#[derive(Debug)]
pub(super) struct Track {
    pub entity: EntityRef,
    pub sheet: Sheet,
    /// The world's time at which the entity's sheet changes although nothing touches the entity.
    pub expires: Nanos,
    /// Sorted.
    pub viewers: Vec<u32>,
    /// The number of the last round in which the entity came into a view, and its whole sheet in that round's bytes.
    pub entry: Option<(u64, Range<usize>)>,
}

#[derive(Debug, Default)]
pub(super) struct Tracks {
    /// By the entity's index, and then by audience.
    places: Vec<[Option<Box<Track>>; AUDIENCES.len()]>,
    /// Each track's `expires`, unless that is never, with the entity's index.
    expiries: BTreeSet<(Nanos, u32, Audience)>,
    len: usize,
}

impl Tracks {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The tracks at an index, for all audiences.
    pub(super) fn of(&self, index: u32) -> impl Iterator<Item = &Track> {
        let tracks = self.places.get(index as usize).map_or(&[][..], |tracks| tracks);
        tracks.iter().filter_map(Option::as_deref)
    }

    /// The track at an index, whichever entity it is of.
    pub(super) fn at(&self, index: u32, audience: Audience) -> Option<&Track> {
        self.places.get(index as usize)?[audience as usize].as_deref()
    }

    pub(super) fn get_mut(&mut self, entity: EntityRef, audience: Audience) -> Option<&mut Track> {
        let track = self.places.get_mut(entity.index as usize)?[audience as usize].as_deref_mut();
        track.filter(|track| track.entity == entity)
    }

    /// The indices of the entities whose sheets have expired by `now`.
    pub(super) fn expired(&self, now: Nanos) -> impl Iterator<Item = u32> {
        self.expiries.iter().take_while(move |&&(time, ..)| time <= now).map(|&(_, index, _)| index)
    }

    /// Makes the track if there is none.
    pub(super) fn store(&mut self, entity: EntityRef, audience: Audience, sheet: &Sheet, expires: Nanos) {
        let index = entity.index as usize;
        if self.places.len() <= index {
            self.places.resize_with(index + 1, Default::default);
        }
        let track = self.places[index][audience as usize].get_or_insert_with(|| {
            self.len += 1;
            Box::new(Track {
                entity,
                sheet: Sheet::default(),
                expires: NEVER,
                viewers: Vec::new(),
                entry: None,
            })
        });
        track.sheet.copy_from(sheet);
        if track.expires != expires {
            self.expiries.remove(&(track.expires, entity.index, audience));
            self.expiries.extend((expires != NEVER).then_some((expires, entity.index, audience)));
            track.expires = expires;
        }
    }

    pub(super) fn remove(&mut self, entity: EntityRef, audience: Audience) {
        let Some(expires) = self.get_mut(entity, audience).map(|track| track.expires) else { return };
        self.expiries.remove(&(expires, entity.index, audience));
        self.places[entity.index as usize][audience as usize] = None;
        self.len -= 1;
    }

    pub(super) fn remove_viewer(&mut self, entity: EntityRef, audience: Audience, viewer: u32) {
        let Some(Track { viewers, .. }) = self.get_mut(entity, audience) else { return };
        if let Ok(position) = viewers.binary_search(&viewer) {
            viewers.remove(position);
        }
        if viewers.is_empty() {
            self.remove(entity, audience);
        }
    }
}
