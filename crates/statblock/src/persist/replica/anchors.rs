//! What a client derives from a sheet with no message from the server. Server and client both run this code, and must
//! get the same results.

use super::records::{self, Body};
use super::sheet::{Kind, Row, Sheet};
use super::wire::Malformed;
use crate::api::Detail;
use crate::base::ids::{AbilityIx, CueIx, TagIx};
use crate::base::time::{NEVER, Nanos, TimeScale};
use crate::rules::{Audience, CounterKey, CounterKind, RuleSet};
use crate::state::{Bound, InstanceFlag, Pool, PoolFlag};

/// How many words of a pool's row are its anchor. [`Pool::level_words`] follow them.
const ANCHOR_WORDS: usize = 4;

impl Pool {
    /// The pool's rest and moving bands, whose formulas a client may be unable to work out. A plain pool gives zeros,
    /// which a row leaves out.
    pub(super) fn level_words(&self, rules: &RuleSet) -> [u64; 2] {
        [
            self.rest.to_bits() ^ Self::NO_REST.to_bits(),
            (self.bands & rules.vitals[self.vital].moving_bands).into(),
        ]
    }

    #[inline]
    pub(super) fn read_level_words(&mut self, rules: &RuleSet, row: Row<'_>) -> Result<(), Malformed> {
        let vital = &rules.vitals[self.vital];
        let rest = row.word(ANCHOR_WORDS);
        let bands = row.word(ANCHOR_WORDS + 1);
        self.rest = f64::from_bits(rest ^ Self::NO_REST.to_bits());
        self.bands = bands as u32;
        records::ensure(rest == 0 || (vital.toward.is_some() && (0.0..=self.max).contains(&self.rest)))?;
        records::ensure(bands & !u64::from(vital.moving_bands) == 0)
    }
}

/// An event without its entity.
pub(crate) type Timed = (Nanos, Detail);

/// What is needed to read a sheet's pools.
#[derive(Clone, Copy)]
pub(crate) struct Anchors<'a> {
    rules: &'a RuleSet,
    is_dead: bool,
    time_scale: Option<TimeScale>,
}

impl<'a> Anchors<'a> {
    #[inline]
    pub(crate) fn of(rules: &'a RuleSet, sheet: &Sheet) -> Result<Self, Malformed> {
        Ok(Self { rules, is_dead: Body::of(rules, sheet)?.is_dead, time_scale: records::time_scale(sheet)? })
    }

    fn own_at(self, time: Nanos) -> Nanos {
        self.time_scale.map_or(time, |time_scale| time_scale.own_at(time))
    }

    pub(crate) fn world_at(self, own: Nanos) -> Nanos {
        self.time_scale.map_or(own, |time_scale| time_scale.world_at(own))
    }

    fn pools(self, sheet: &Sheet) -> impl Iterator<Item = Result<Pool, Malformed>> {
        sheet.of(Kind::Pool).map(move |row| records::pool(self.rules, row, self.is_dead))
    }

    /// If the pool comes to a bound or to its rest by `latest`: the pool once it is there, and the world's time then.
    #[inline]
    fn arrived(self, mut pool: Pool, latest: Nanos) -> Option<(Pool, Nanos)> {
        let (goal, own) = pool.arrival()?;
        let time = Some(self.world_at(own)).filter(|&time| time <= latest)?;
        pool.arrive(goal, self.own_at(time));
        pool.update_motion(&self.rules.vitals[pool.vital], self.is_dead);
        Some((pool, time))
    }

    /// The sheet's pools as the server will have them at `time` if nothing touches them.
    pub(crate) fn pools_at(
        self,
        sheet: &Sheet,
        time: Nanos,
    ) -> impl Iterator<Item = Result<Pool, Malformed>> {
        self.pools(sheet).map(move |pool| Ok(self.pool_at(pool?, time)))
    }

    fn pool_at(self, pool: Pool, time: Nanos) -> Pool {
        let mut pool = self.arrived(pool, time).map_or(pool, |(pool, _)| pool);
        let standing = pool.standing(&self.rules.vitals[pool.vital], self.own_at(time));
        pool.bands = standing.bands;
        pool.wake = standing.changes;
        pool.set(PoolFlag::Tagged, standing.is_depleted);
        pool
    }

    fn announce(self, time: Nanos, (old, old_max): (f64, f64), pool: &Pool, events: &mut Vec<Timed>) {
        let vital = self.rules.id(pool.vital);
        let new = pool.anchored();
        let max = pool.max;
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
    /// The world's time at which the first of the sheet's pools reaches a bound.
    pub(crate) fn next_arrival(&self, rules: &RuleSet) -> Result<Nanos, Malformed> {
        let anchors = Anchors::of(rules, self)?;
        anchors.pools(self).try_fold(NEVER, |first, pool| {
            Ok(pool?.arrival().map_or(first, |(_, own)| anchors.world_at(own).min(first)))
        })
    }

    /// Brings the pools that arrive by `time` to rest, and adds their events in order.
    pub(crate) fn run_to(
        &mut self,
        rules: &RuleSet,
        time: Nanos,
        events: &mut Vec<Timed>,
    ) -> Result<(), Malformed> {
        let anchors = Anchors::of(rules, self)?;
        let first = events.len();
        for position in self.positions(Kind::Pool) {
            let before = records::pool(rules, self.row(position), anchors.is_dead)?;
            if let Some((pool, at)) = anchors.arrived(before, time) {
                anchors.announce(at, (before.value, before.max), &pool, events);
                self.set_words(position, records::pool_words(rules, &pool));
            }
        }
        events[first..].sort_by_key(|&(time, _)| time);
        Ok(())
    }

    /// Adds the events of going from these anchors to those of `new` in one step.
    pub(crate) fn step_to(
        &self,
        rules: &RuleSet,
        new: &Self,
        time: Nanos,
        events: &mut Vec<Timed>,
    ) -> Result<(), Malformed> {
        let (before, after) = (Anchors::of(rules, self)?, Anchors::of(rules, new)?);
        let mut earlier = self.of(Kind::Pool).peekable();
        for row in new.of(Kind::Pool) {
            while earlier.next_if(|old| old.key.index < row.key.index).is_some() {}
            let old = earlier.next_if(|old| old.key.index == row.key.index);
            if let Some(old) =
                old.filter(|old| (0..ANCHOR_WORDS).any(|word| old.word(word) != row.word(word)))
            {
                let old = records::pool(rules, old, before.is_dead)?;
                let pool = records::pool(rules, row, after.is_dead)?;
                after.announce(time, (old.value_at(before.own_at(time)), old.max), &pool, events);
            }
        }
        Ok(())
    }

    /// Calls `each` once for every count that the sheet's instances and pools add to a counter at `time`, including
    /// counters that the audience may not see.
    pub(crate) fn implied_counters(
        &self,
        rules: &RuleSet,
        time: Nanos,
        mut each: impl FnMut(CounterKey),
    ) -> Result<(), Malformed> {
        for row in self.of(Kind::Instance).filter(|&row| records::has_flag(row, InstanceFlag::Granting)) {
            let effect = records::index(&rules.effects, row.key.index)?;
            rules.effects[effect].layout.counters.iter().copied().for_each(&mut each);
        }
        let anchors = Anchors::of(rules, self)?;
        for row in self.of(Kind::Pool) {
            let vital = &rules.vitals[records::index(&rules.vitals, row.key.index)?];
            if vital.bands.is_empty() && vital.depleted_tag.is_none() {
                continue;
            }
            let pool = anchors.pool_at(records::pool(rules, row, anchors.is_dead)?, time);
            let bands = vital.bands.iter().enumerate().filter(|(index, _)| pool.bands >> index & 1 == 1);
            let tags = bands
                .map(|(_, band)| band.tag)
                .chain(vital.depleted_tag.filter(|_| pool.is(PoolFlag::Tagged)));
            tags.flat_map(|tag| vital.counters(tag)).for_each(&mut each);
        }
        Ok(())
    }
}

impl RuleSet {
    pub(crate) fn shows_counter(&self, audience: Audience, counter: CounterKey) -> bool {
        let visibility = &self.visibility;
        let index = counter.index();
        let needed = match counter.kind() {
            CounterKind::Tag => visibility.tags[TagIx(index)],
            CounterKind::NoCrossAffect | CounterKind::Loose | CounterKind::Block => {
                visibility.tags[TagIx(index)].max(Audience::Owner)
            }
            CounterKind::Cue => visibility.cues[CueIx(index)],
            CounterKind::Ability => visibility.abilities[AbilityIx(index as u16)],
        };
        needed <= audience
    }
}
