//! The record of a cooldown, and how its charges return.

use super::{Phase, Slot, State};
use crate::base::ids::{AbilityIx, CooldownIx};
use crate::base::sorted;
use crate::base::time::{NEVER, Nanos, SECOND, TICK_NOW, TimeScale};
use crate::rules::Clock;

/// Charges return without a timer, so a stored cooldown may be out of date: [`State::cooldown`] gives the current one.
///
/// `ready` and `length` are in the cooldown's own time, which [`Cooldown::progress`] gives. At speed 1 that time is
/// the clock's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cooldown {
    pub key: CooldownIx,
    /// The ability that started the cooldown, whose recharge speed a whole group follows.
    pub ability: AbilityIx,
    pub clock: Clock,
    pub missing: u32,
    /// When the next charge returns.
    pub ready: Nanos,
    /// How long each further charge takes; above 0.
    pub length: Nanos,
    pub serial: u64,
    /// Nanoseconds of progress in each second or tick of the clock.
    pub speed: u64,
    /// The clock's reading when `speed` was set, or 0 at speed 1. A named clock has no such reading, so there the
    /// field holds the progress that the running tick has yet to add.
    pub since: Nanos,
}

impl State {
    /// `None` unless a charge is missing.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn cooldown(&self, slot: Slot, key: CooldownIx) -> Option<Cooldown> {
        self.cooldown_with_place(slot, key).0
    }

    /// Also gives what [`Self::put_cooldown`] needs, which spares a second search.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn cooldown_with_place(
        &self,
        slot: Slot,
        key: CooldownIx,
    ) -> (Option<Cooldown>, Result<usize, usize>) {
        let stored = self.list::<Cooldown>(slot);
        let place = sorted::search(stored, key, |cooldown| cooldown.key);
        (place.ok().and_then(|position| self.recharged(slot, &stored[position])), place)
    }

    /// The cooldowns with a charge missing, sorted by key.
    pub(crate) fn cooldowns(&self, slot: Slot) -> impl Iterator<Item = Cooldown> {
        self.list(slot).iter().filter_map(move |stored| self.recharged(slot, stored))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn set_cooldown(&mut self, slot: Slot, cooldown: Cooldown) {
        self.put_cooldown(
            slot,
            sorted::search(self.list::<Cooldown>(slot), cooldown.key, |known| known.key),
            cooldown,
        );
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn put_cooldown(&mut self, slot: Slot, place: Result<usize, usize>, cooldown: Cooldown) {
        match place {
            Ok(position) => *self.entry_mut(slot, position) = cooldown,
            Err(position) => self.insert(slot, position, cooldown),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn recharged(&self, slot: Slot, stored: &Cooldown) -> Option<Cooldown> {
        let now = match stored.clock {
            // A tick returns its charges itself, after its pulses and expiries.
            Clock::Named(_) => return Some(*stored).filter(|stored| stored.missing > 0),
            clock
                if self.running_timer.is_some_and(|running| {
                    !running.is_tick && running.timer.order.phase() < Phase::AbilityEnd
                }) =>
            {
                // The charges of this instant return after its pulses and expiries, and before abilities end.
                self.first_of_instant(slot, clock).saturating_sub(1)
            }
            clock => self.clock_now(slot, clock),
        };
        Some(stored.after(stored.progress(now), 0)).filter(|cooldown| cooldown.missing > 0)
    }
}

impl Cooldown {
    /// The cooldown's own time when its clock reads `now`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn progress(&self, now: Nanos) -> Nanos {
        if self.speed == SECOND || now <= self.since || matches!(self.clock, Clock::Named(_)) {
            now
        } else {
            self.time_scale().own_at(now)
        }
    }

    fn time_scale(&self) -> TimeScale {
        TimeScale::new(self.since, self.since, self.speed, self.speed)
    }

    /// The time to the next charge at speed 1.
    #[inline]
    pub(crate) fn left(&self, now: Nanos) -> Nanos {
        self.ready.saturating_sub(self.progress(now))
    }

    /// The time to the next charge at the present speed.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn wait(&self, now: Nanos) -> Nanos {
        if self.speed == SECOND || self.speed == 0 || matches!(self.clock, Clock::Named(_)) {
            at_speed(self.left(now), self.speed)
        } else {
            self.time_scale().world_at(self.ready).saturating_sub(now)
        }
    }

    /// The same time left, returning at another speed from `now` on.
    pub(crate) fn with_speed(&self, speed: u64, now: Nanos) -> Self {
        if let Clock::Named(_) = self.clock {
            return Self { speed, ..*self };
        }
        let ready = (u128::from(self.ready) + u128::from(now)).saturating_sub(self.progress(now).into());
        let since = if speed == SECOND { 0 } else { now };
        Self { ready: ready.try_into().unwrap_or(NEVER), speed, since, ..*self }
    }

    /// The first half of a tick of the cooldown's named clock. No charge returns yet.
    pub(crate) fn ticked(&self) -> Self {
        let at_once = self.speed.min(SECOND);
        let ready = if self.ready == NEVER { NEVER } else { self.ready.saturating_sub(at_once) };
        Self { ready, since: self.speed - at_once, ..*self }
    }

    /// The second half of a tick, which returns the charges that are due.
    pub(crate) fn after_tick(&self) -> Self {
        Self { since: 0, ..self.after(TICK_NOW, self.since) }
    }

    /// The cooldown after moving every charge `sooner` and returning the charges that are due by `now`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn after(&self, now: Nanos, sooner: Nanos) -> Self {
        let (missing, ready) = if sooner == 0 && now < self.ready {
            (self.missing, self.ready)
        } else if sooner == 0 && self.missing <= 1 {
            (0, self.ready)
        } else {
            self.after_several(now, sooner)
        };
        Self { missing, ready, ..*self }
    }

    /// Gives `missing` and `ready`.
    #[cold]
    fn after_several(&self, now: Nanos, sooner: Nanos) -> (u32, Nanos) {
        let sooner = u128::from(sooner);
        let ready = u128::from(self.ready);
        let length = u128::from(self.length);
        let returned =
            (u128::from(now) + sooner).checked_sub(ready).map_or(0, |overdue| overdue / length + 1);
        let missing = self.missing.saturating_sub(returned.try_into().unwrap_or(u32::MAX));
        (missing, (ready + returned * length - sooner).try_into().unwrap_or(NEVER))
    }
}

/// How long a span of a cooldown's own time takes. At speed 0 the span is given as it is kept.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn at_speed(span: Nanos, speed: u64) -> Nanos {
    if speed == SECOND || speed == 0 { span } else { TimeScale::new(0, 0, speed, speed).world_at(span) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn two_charges(clock: Clock, now: Nanos) -> Cooldown {
        Cooldown {
            key: CooldownIx(0),
            ability: AbilityIx(0),
            clock,
            missing: 2,
            ready: now + 12 * SECOND,
            length: 12 * SECOND,
            serial: 1,
            speed: SECOND,
            since: 0,
        }
    }

    #[test]
    fn the_time_left_passes_from_one_speed_to_the_next() {
        let fast = two_charges(Clock::Own, 0).with_speed(2 * SECOND, 2 * SECOND);
        assert_eq!([2, 4].map(|now| fast.wait(now * SECOND) / SECOND), [5, 3]);
        let frozen = fast.with_speed(0, 5 * SECOND);
        assert_eq!(frozen.wait(100 * SECOND), 4 * SECOND);
        let plain = frozen.with_speed(SECOND, 100 * SECOND);
        assert_eq!((plain.ready, plain.since), (104 * SECOND, 0));
    }

    #[test]
    fn a_charge_returns_exactly_when_its_wait_is_over() {
        for speed in [1, 333_333_333, 1_100_000_000, 7 * SECOND] {
            let cooldown = two_charges(Clock::Own, 0).with_speed(speed, 17);
            let back = 1_000 + cooldown.wait(1_000);
            let missing = |now| cooldown.after(cooldown.progress(now), 0).missing;
            assert_eq!([missing(back - 1), missing(back)], [2, 1], "{speed}");
        }
    }

    #[test]
    fn a_fast_tick_carries_over_to_the_next_charge() {
        let clock = Clock::Named(crate::base::ids::ClockIx(0));
        let cooldown = two_charges(clock, TICK_NOW).with_speed(15 * SECOND, TICK_NOW).ticked().after_tick();
        assert_eq!((cooldown.missing, cooldown.left(TICK_NOW)), (1, 9 * SECOND));
    }
}
