//! Vitals: pools that are stored as an anchor and computed when read.

mod change;
mod death;
mod fit;
mod pool;

use std::time::Duration;

pub(crate) use change::{Move, PoolChange};
pub(crate) use death::Emptied;
pub(crate) use fit::Woken;
pub(crate) use pool::{Bound, Pool, PoolFlag};

use crate::bulk::Lane;
use crate::engine::Reader;
use crate::error::{Error, ErrorKind};
use crate::ids::{Ix, VitalIx};
use crate::number;
use crate::rules::{Clock, Role};
use crate::store::{Phase, Slot, State, Timer, Turn};
use crate::time;

/// A pool at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// From 0 to `max`.
    pub value: f64,
    /// At least 0.
    pub max: f64,
}

impl Reading {
    /// From 0 to 1, and 0 when the maximum is 0.
    pub fn fraction(&self) -> f64 {
        if self.max > 0.0 { self.value / self.max } else { 0.0 }
    }
}

/// What a pool's value is computed from. Until the next change it is `value + rate × (now − since)` from `since`
/// on, within 0 and `max`, so a HUD can draw a smooth bar from it alone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Anchor {
    /// The value up to `since`.
    pub value: f64,
    /// The world's time from which it moves. It lies ahead during a delay.
    pub since: Duration,
    /// Per second of the world's time.
    pub rate: f64,
    /// The maximum.
    pub max: f64,
}

impl State {
    #[inline(always)]
    pub(crate) fn pool_position(&self, slot: Slot, vital: VitalIx) -> Result<usize, usize> {
        match self.list::<Pool>(slot) {
            // Most entities have every vital, and then each is at its own index.
            pools if pools.get(vital.get()).is_some_and(|pool| pool.vital == vital) => Ok(vital.get()),
            pools => pools.binary_search_by_key(&vital, |pool| pool.vital),
        }
    }

    #[inline]
    pub(crate) fn pool(&self, slot: Slot, vital: VitalIx) -> Option<Pool> {
        self.pool_position(slot, vital).ok().map(|position| self.up_to_date(slot, &self.list(slot)[position]))
    }

    pub(crate) fn pools(&self, slot: Slot) -> impl Iterator<Item = Pool> {
        self.list(slot).iter().map(move |pool| self.up_to_date(slot, pool))
    }

    #[inline]
    fn up_to_date(&self, slot: Slot, pool: &Pool) -> Pool {
        Pool {
            value: self.leased(slot, Lane::Vital(pool.vital)).map_or(pool.value, |(value, _)| value),
            ..*pool
        }
    }
}

impl Reader<'_> {
    #[inline]
    pub(crate) fn reading(self, slot: Slot, vital: VitalIx) -> Option<Reading> {
        self.state
            .pool(slot, vital)
            .map(|pool| Reading { value: pool.value_at(self.state.own_now(slot)), max: pool.max })
    }

    pub(crate) fn role_reading(self, slot: Slot, role: Role) -> Reading {
        self.book
            .role(role)
            .and_then(|vital| self.reading(slot, vital))
            .unwrap_or(Reading { value: 100.0, max: 100.0 })
    }

    /// The pool as an entity without a kit would start with it.
    pub(crate) fn fresh_reading(self, vital: VitalIx) -> Option<Reading> {
        let max = number::max(self.own(None, &self.book.vitals[vital].max, 0.0), 0.0);
        Some(Reading { value: self.start(None, vital, max), max })
    }

    /// What its `regen` gives now. A pool that was brought to rest at a band has a rate of 0 instead.
    #[inline]
    pub(crate) fn wanted_rate(self, slot: Slot, vital: VitalIx) -> f64 {
        let rate = self.own(Some(slot), &self.book.vitals[vital].regen, 0.0);
        if rate.is_finite() { number::tidy(rate) } else { 0.0 }
    }

    /// A change lets a pool that rested at a band move again.
    #[inline]
    pub(crate) fn with_wanted_rate(self, slot: Slot, pool: Pool) -> Pool {
        if pool.rate == 0.0 { Pool { rate: self.wanted_rate(slot, pool.vital), ..pool } } else { pool }
    }

    fn start(self, slot: Option<Slot>, vital: VitalIx, max: f64) -> f64 {
        self.book.vitals[vital]
            .start
            .as_ref()
            .map_or(max, |start| number::clamp(self.own(slot, start, 0.0), 0.0, max))
    }

    pub(crate) fn anchor(self, slot: Slot, vital: VitalIx) -> Option<Anchor> {
        let pool = self.state.pool(slot, vital)?;
        let pace = self.state.pace(slot);
        // Before the time scale last changed, the pool moved at another rate in the world's time.
        let since = pace.map_or(pool.since, |pace| pool.since.max(pace.own));
        let rate = if pool.is(PoolFlag::Still) {
            0.0
        } else {
            pool.rate * pace.map_or(1.0, |pace| time::to_seconds(pace.rate))
        };
        Some(Anchor {
            value: pool.value_at(since),
            since: Duration::from_nanos(self.state.world_time(slot, Clock::Own, since)),
            rate: number::tidy(rate),
            max: pool.max,
        })
    }

    pub(crate) fn pool_timer(self, slot: Slot, vital: VitalIx) -> Option<Timer> {
        let time = self.state.world_time(slot, Clock::Own, self.state.pool(slot, vital)?.wake);
        Some(Timer {
            time,
            turn: Turn::new(Phase::Vital, self.state.birth(slot)),
            slot,
            subject: vital.0.into(),
        })
    }

    #[inline]
    pub(crate) fn check_alive(self, slot: Slot) -> Result<(), Error> {
        if self.state.is_dead(slot) { Err(Error::plain(ErrorKind::Dead)) } else { Ok(()) }
    }

    /// Whether the pool can be changed.
    #[inline]
    pub(crate) fn check_pool(self, slot: Slot, vital: VitalIx) -> Result<(), Error> {
        self.check_alive(slot)?;
        match self.state.pool_position(slot, vital) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::named(ErrorKind::NoVital, &self.book.names.vitals[vital])),
        }
    }

    pub(crate) fn check_payable(self, slot: Slot, vital: VitalIx, cost: f64) -> Result<(), Error> {
        match self.reading(slot, vital) {
            Some(reading) if number::at_least(reading.value, cost) => Ok(()),
            _ => Err(Error::named(ErrorKind::Unpaid, &self.book.names.vitals[vital])),
        }
    }
}
