//! What each clock reads.

use super::{Flags, Slot, State, Timer};
use crate::base::time::{Nanos, TICK_NOW};
use crate::rules::Clock;

/// The timer or tick being run. Timers due at the same instant are still to come if their `TimerOrder` is later.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunningTimer {
    pub timer: Timer,
    /// Whether it belongs to a tick of a named clock, and so has a time on that clock.
    pub is_tick: bool,
}

impl State {
    #[inline]
    pub(crate) fn now(&self) -> Nanos {
        self.globals.now
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn own_now(&self, slot: Slot) -> Nanos {
        if self.flag(slot, Flags::TIME_SCALED) { self.scaled_now(slot) } else { self.now() }
    }

    #[inline(never)]
    fn scaled_now(&self, slot: Slot) -> Nanos {
        self.time_scale(slot).map_or(self.now(), |time_scale| time_scale.own_at(self.now()))
    }

    #[inline(never)]
    fn scaled_world_time(&self, slot: Slot, time: Nanos) -> Nanos {
        self.time_scale(slot).map_or(time, |time_scale| time_scale.world_at(time))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn clock_now(&self, slot: Slot, clock: Clock) -> Nanos {
        match clock {
            Clock::Own => self.own_now(slot),
            Clock::World => self.now(),
            Clock::Named(_) => TICK_NOW,
        }
    }

    /// The world's time at which a clock will read `time`. A named clock never gets there by itself.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn world_time(&self, slot: Slot, clock: Clock, time: Nanos) -> Nanos {
        match clock {
            Clock::Own if self.flag(slot, Flags::TIME_SCALED) => self.scaled_world_time(slot, time),
            Clock::Own | Clock::World => time,
            Clock::Named(_) => crate::base::time::NEVER,
        }
    }

    /// The earliest reading of a clock that comes due at this instant. A fast clock passes several at once.
    #[inline(never)]
    pub(crate) fn first_of_instant(&self, slot: Slot, clock: Clock) -> Nanos {
        let now = self.now();
        match self.time_scale(slot).filter(|_| clock == Clock::Own) {
            Some(time_scale) if time_scale.world < now => time_scale.own_at(now - 1) + 1,
            Some(time_scale) => time_scale.first_due,
            None => self.clock_now(slot, clock),
        }
    }
}
