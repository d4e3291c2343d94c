//! What follows from a sheet without a word from the server. Both sides run this, and must get the same.

use super::records::{self, Body};
use super::sheet::{Kind, Sheet};
use super::wire::Malformed;
use crate::api::Detail;
use crate::base::ids::{AbilityIx, CueIx, TagIx};
use crate::base::time::{NEVER, Nanos, Pace};
use crate::rules::{Audience, Book, Mark, MarkKind};
use crate::state::{Bound, InstanceFlag, Pool, PoolFlag};

/// An event without its entity.
pub(crate) type Timed = (Nanos, Detail);

/// What is needed to read a sheet's pools.
#[derive(Clone, Copy)]
pub(crate) struct Anchors<'a> {
    book: &'a Book,
    is_dead: bool,
    pace: Option<Pace>,
}

impl<'a> Anchors<'a> {
    pub(crate) fn of(book: &'a Book, sheet: &Sheet) -> Result<Self, Malformed> {
        Ok(Self { book, is_dead: Body::of(book, sheet)?.is_dead, pace: records::pace(sheet)? })
    }

    fn own_at(self, time: Nanos) -> Nanos {
        self.pace.map_or(time, |pace| pace.own_at(time))
    }

    pub(crate) fn world_at(self, own: Nanos) -> Nanos {
        self.pace.map_or(own, |pace| pace.world_at(own))
    }

    fn pools(self, sheet: &Sheet) -> impl Iterator<Item = Result<Pool, Malformed>> {
        sheet.of(Kind::Pool).iter().map(move |row| records::pool(self.book, row, self.is_dead))
    }

    /// The pool once it has come to rest at a bound, and the world's time then.
    fn arrived(self, mut pool: Pool) -> Option<(Pool, Nanos)> {
        let (bound, own) = pool.arrival()?;
        let time = self.world_at(own);
        pool.anchor(bound, self.own_at(time));
        pool.update_motion(&self.book.vitals[pool.vital], self.is_dead);
        Some((pool, time))
    }

    /// The sheet's pools as the server will have them at `time` if nothing touches them.
    pub(crate) fn pools_at(
        self,
        sheet: &Sheet,
        time: Nanos,
    ) -> impl Iterator<Item = Result<Pool, Malformed>> {
        self.pools(sheet).map(move |pool| {
            let pool = pool?;
            let mut pool = self.arrived(pool).filter(|&(_, at)| at <= time).map_or(pool, |(pool, _)| pool);
            let standing = pool.standing(&self.book.vitals[pool.vital], self.own_at(time));
            (pool.bands, pool.wake) = (standing.bands, standing.changes);
            pool.set(PoolFlag::Tagged, standing.is_depleted);
            Ok(pool)
        })
    }

    fn announce(self, time: Nanos, (old, old_max): (f64, f64), pool: &Pool, events: &mut Vec<Timed>) {
        let (vital, new, max) = (self.book.id(pool.vital), pool.anchored(), pool.max);
        if new != old {
            events.push((time, Detail::VitalChanged { vital, old, new, max }));
            events.extend(pool.bound_reached(old, old_max).map(|bound| match bound {
                Bound::Empty => (time, Detail::VitalDepleted { vital, old, new, max }),
                Bound::Full => (time, Detail::VitalFull { vital, old, new, max }),
            }));
        }
    }
}

impl Sheet {
    /// When the first of its pools arrives at a bound.
    pub(crate) fn next_arrival(&self, book: &Book) -> Result<Nanos, Malformed> {
        let anchors = Anchors::of(book, self)?;
        anchors.pools(self).try_fold(NEVER, |first, pool| {
            Ok(anchors.arrived(pool?).map_or(first, |(_, time)| time.min(first)))
        })
    }

    /// Brings the pools that arrive by `time` to rest, and adds their events in order.
    pub(crate) fn run_to(
        &mut self,
        book: &Book,
        time: Nanos,
        events: &mut Vec<Timed>,
    ) -> Result<(), Malformed> {
        let (anchors, first) = (Anchors::of(book, self)?, events.len());
        for position in self.positions(Kind::Pool) {
            let before = records::pool(book, &self.0[position], anchors.is_dead)?;
            if let Some((pool, at)) = anchors.arrived(before).filter(|&(_, at)| at <= time) {
                anchors.announce(at, (before.value, before.max), &pool, events);
                self.0[position] = records::pool_row(&pool);
            }
        }
        events[first..].sort_by_key(|&(time, _)| time);
        Ok(())
    }

    /// Adds the events of going from these anchors to those of `new` in one step.
    pub(crate) fn step_to(
        &self,
        book: &Book,
        new: &Self,
        time: Nanos,
        events: &mut Vec<Timed>,
    ) -> Result<(), Malformed> {
        let (before, after) = (Anchors::of(book, self)?, Anchors::of(book, new)?);
        let earlier = self.of(Kind::Pool);
        for row in new.of(Kind::Pool) {
            let old =
                earlier.binary_search_by_key(&row.key, |old| old.key).map(|position| &earlier[position]);
            if let Some(old) = old.ok().filter(|old| old.words != row.words) {
                let old = records::pool(book, old, before.is_dead)?;
                let pool = records::pool(book, row, after.is_dead)?;
                after.announce(time, (old.value_at(before.own_at(time)), old.max), &pool, events);
            }
        }
        Ok(())
    }

    /// Every count of a mark that its instances and pools give at `time`, whoever may see it.
    pub(crate) fn implied_marks(
        &self,
        book: &Book,
        time: Nanos,
        mut each: impl FnMut(Mark),
    ) -> Result<(), Malformed> {
        for row in self.of(Kind::Instance) {
            let instance = records::instance(book, row)?;
            if instance.is(InstanceFlag::Granting) {
                book.effects[instance.effect].layout.marks.iter().copied().for_each(&mut each);
            }
        }
        for pool in Anchors::of(book, self)?.pools_at(self, time) {
            let pool = pool?;
            let vital = &book.vitals[pool.vital];
            let bands = vital.bands.iter().enumerate().filter(|(index, _)| pool.bands >> index & 1 == 1);
            let tags = bands
                .map(|(_, band)| band.tag)
                .chain(vital.depleted_tag.filter(|_| pool.is(PoolFlag::Tagged)));
            tags.flat_map(|tag| vital.marks(tag)).for_each(&mut each);
        }
        Ok(())
    }
}

impl Book {
    pub(crate) fn shows_mark(&self, audience: Audience, mark: Mark) -> bool {
        let (visibility, index) = (&self.visibility, mark.index());
        let needed = match mark.kind() {
            MarkKind::Tag => visibility.tags[TagIx(index)],
            MarkKind::Quiet | MarkKind::Loose | MarkKind::Block => {
                visibility.tags[TagIx(index)].max(Audience::Owner)
            }
            MarkKind::Cue => visibility.cues[CueIx(index)],
            MarkKind::Ability => visibility.abilities[AbilityIx(index as u16)],
        };
        needed <= audience
    }
}
