//! Reading pools.

mod levels;

use std::time::Duration;

use super::Reader;
use crate::api::{Anchor, Reading};
use crate::base::error::{Error, ErrorKind};
use crate::base::ids::VitalIx;
use crate::base::{number, time};
use crate::rules::{Clock, Role};
use crate::state::{Pool, PoolFlag, Slot, Timer};

impl Reader<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn reading(self, slot: Slot, vital: VitalIx) -> Option<Reading> {
        self.state
            .pool(slot, vital)
            .map(|pool| Reading { value: pool.value_at(self.state.own_now(slot)), max: pool.max })
    }

    pub(crate) fn role_reading(self, slot: Slot, role: Role) -> Reading {
        self.rules
            .role(role)
            .and_then(|vital| self.reading(slot, vital))
            .unwrap_or(Reading { value: 100.0, max: 100.0 })
    }

    /// The pool as an entity without a kit would start with it.
    pub(crate) fn fresh_reading(self, vital: VitalIx) -> Option<Reading> {
        let max = number::max(self.own(None, &self.rules.vitals[vital].max, 0.0), 0.0);
        Some(Reading { value: self.start(None, vital, max), max })
    }

    /// What its `regen` gives now. A pool that rests at a band or at its `toward` has a rate of 0 instead.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn wanted_rate(self, slot: Slot, vital: VitalIx) -> f64 {
        let rate = self.own(Some(slot), &self.rules.vitals[vital].regen, 0.0);
        if rate.is_finite() { number::tidy(rate) } else { 0.0 }
    }

    pub(crate) fn start(self, slot: Option<Slot>, vital: VitalIx, max: f64) -> f64 {
        self.rules.vitals[vital]
            .start
            .as_ref()
            .map_or(max, |start| number::clamp(self.own(slot, start, 0.0), 0.0, max))
    }

    pub(crate) fn anchor(self, slot: Slot, vital: VitalIx) -> Option<Anchor> {
        let pool = self.state.pool(slot, vital)?;
        let time_scale = self.state.time_scale(slot);
        // Before the time scale last changed, the pool moved at another rate in the world's time.
        let since = time_scale.map_or(pool.since, |time_scale| pool.since.max(time_scale.own));
        let rate = if pool.is(PoolFlag::Still) {
            0.0
        } else {
            pool.rate * time_scale.map_or(1.0, |time_scale| time::to_seconds(time_scale.rate))
        };
        Some(Anchor {
            value: pool.value_at(since),
            since: Duration::from_nanos(self.state.world_time(slot, Clock::Own, since)),
            rate: number::tidy(rate),
            max: pool.max,
        })
    }

    #[inline]
    pub(crate) fn pool_timer(self, slot: Slot, vital: VitalIx) -> Option<Timer> {
        let pool = self.state.item::<Pool>(self.state.pool_place(slot, vital)?);
        Some(self.state.pool_timer_at(slot, vital, pool.wake))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn check_alive(self, slot: Slot) -> Result<(), Error> {
        if self.state.is_dead(slot) { Err(Error::plain(ErrorKind::Dead)) } else { Ok(()) }
    }

    /// Whether the pool can be changed.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn check_pool(self, slot: Slot, vital: VitalIx) -> Result<(), Error> {
        self.check_alive(slot)?;
        match self.state.pool_position(slot, vital) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::named(ErrorKind::NoVital, &self.rules.names.vitals[vital])),
        }
    }

    pub(crate) fn check_payable(self, slot: Slot, vital: VitalIx, cost: f64) -> Result<(), Error> {
        match self.reading(slot, vital) {
            Some(reading) if number::at_least(reading.value, cost) => Ok(()),
            _ => Err(Error::named(ErrorKind::Unpaid, &self.rules.names.vitals[vital])),
        }
    }

    /// Whether the entity's health has been emptied, and `lethal` triggers may still restore it.
    pub(crate) fn is_dying(self, slot: Slot) -> bool {
        self.rules
            .health
            .and_then(|health| self.state.pool(slot, health))
            .is_some_and(|pool| pool.is(PoolFlag::Dying))
    }
}
