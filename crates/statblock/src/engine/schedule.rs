//! Moving the world's clock on, and running what comes due.

use super::{Engine, OnFault, RunningTurn};
use crate::effect::InstanceKey;
use crate::event::{Detail, Limit};
use crate::ids::{AbilityIx, CooldownIx, VitalIx};
use crate::limits;
use crate::small::IS_SMALL;
use crate::store::{BLOCK, Phase, Timer};
use crate::time::{END_OF_TIME, Nanos, SECOND};
use crate::vital::Woken;

/// More reads than a processor can wait for at once, and few enough to stay in its first cache.
const FETCH_AHEAD: usize = 48;

impl Engine<'_> {
    /// Gives `false` if it had to stop early.
    #[inline]
    pub(crate) fn advance(&mut self, to: Nanos) -> bool {
        let to = to.min(END_OF_TIME);
        let is_done = !self.state.timers.may_be_due(to) || self.run_timers(to);
        if is_done {
            self.state.globals.now = to;
        }
        is_done
    }

    fn run_timers(&mut self, to: Nanos) -> bool {
        let waiting =
            self.state.timers.len() + self.state.swarm.runs().len() * (self.state.entity_count() / BLOCK);
        let (start, mut steps, mut allowed) = (self.state.now(), 0, 0);
        self.work.repaced = None;
        // A lone timer is not worth looking ahead for.
        let mut fetched = 2;
        while let Some(timer) = self.state.timers.take_due(to) {
            if fetched == 0 {
                self.fetch_ahead(to);
                fetched = FETCH_AHEAD;
            }
            fetched -= 1;
            // An instant is always finished, so the host never sees half of one.
            if steps >= allowed && timer.time > self.state.now() {
                allowed = limits::advance_steps(waiting, (timer.time - start) / SECOND);
                if steps >= allowed && self.timer_holds(&timer) {
                    self.state.timers.set(timer);
                    self.work.turn = None;
                    self.record_about(
                        Some(timer.slot).filter(|_| timer.turn.phase() != Phase::Bulk),
                        Detail::LimitReached { limit: Limit::Advance },
                    );
                    return false;
                }
            }
            self.state.globals.now = self.state.now().max(timer.time);
            let is_quiet = match timer.turn.phase() {
                _ if IS_SMALL => false,
                Phase::Pulse => self.pulse_quietly(timer).is_some(),
                Phase::Expiry => self.expire_quietly(timer).is_some(),
                _ => false,
            };
            steps += if is_quiet { 1 } else { self.run_timer(timer) };
        }
        self.work.turn = None;
        true
    }

    /// Gives how many steps that counts as.
    #[inline(never)]
    fn run_timer(&mut self, timer: Timer) -> u64 {
        if !self.timer_holds(&timer) {
            return 0;
        }
        self.work.turn = Some(RunningTurn { turn: timer.turn, in_tick: None });
        let (effort, members) = (self.work.effort, self.fire(timer));
        self.finish_command();
        // A member of a swarm costs a small part of what a timer does.
        1 + (members / BLOCK) as u64 + (self.work.effort - effort) / limits::EFFORT_PER_TIMER
    }

    /// Reads what the next timers will need, in rounds, since each round tells where the next one's records are.
    #[inline(never)]
    fn fetch_ahead(&self, to: Nanos) {
        let (state, timers, mut bits) = (&*self.state, self.state.timers.upcoming(FETCH_AHEAD, to), 0);
        let of = |phase| timers.iter().filter(move |timer| timer.turn.phase() == phase);
        for timer in of(Phase::Pulse) {
            bits ^= state.fetch_instance(timer.subject) ^ state.fetch_entity(timer.slot);
        }
        for timer in of(Phase::Pulse) {
            bits ^= state.fetch_first_pool(timer.slot);
        }
        if of(Phase::Expiry).next().is_some() {
            for timer in of(Phase::Expiry) {
                bits ^= state.fetch_instance(timer.subject)
                    ^ state.fetch_entity(timer.slot)
                    ^ state.fetch_lists(timer.slot);
            }
            for timer in of(Phase::Expiry) {
                let modifier = self.book.effects[state.instance(timer.subject).effect].modifiers.first();
                bits ^= state.fetch_instance_list(timer.slot)
                    ^ modifier.map_or(0, |first| state.fetch_attribute(timer.slot, first.attribute));
            }
            for timer in of(Phase::Expiry) {
                bits ^= state.fetch_instances(timer.slot);
            }
        }
        std::hint::black_box(bits);
    }

    /// Gives how many entities a bulk pulse went over, or else 0.
    #[inline]
    pub(super) fn fire(&mut self, Timer { turn, slot, subject, .. }: Timer) -> usize {
        let instance = InstanceKey { slot, at: subject, serial: turn.serial() };
        match turn.phase() {
            Phase::Pulse => self.pulse_in_rhythm(instance),
            Phase::Bulk => return self.pulse_bulk(turn.serial()),
            Phase::Expiry => self.expire(instance),
            Phase::Vital => {
                self.work.woken = Some(Woken { slot, vital: VitalIx(subject as u16), is_stopped: false });
                self.transact_or_report(slot, OnFault::Report, |engine| {
                    engine.wake_pool(slot, VitalIx(subject as u16));
                    Ok(())
                });
                self.work.woken = None;
            }
            Phase::Charge => self.return_charges(slot, CooldownIx(subject as u16)),
            Phase::AbilityEnd => self.finish_ability(slot, AbilityIx(subject as u16)),
        }
        0
    }
}
