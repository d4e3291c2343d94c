//! Moving the world's clock on, and running what comes due.

use super::Engine;
use crate::api::{Detail, Limit};
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityIx, VitalIx};
use crate::base::limits;
use crate::base::time::{END_OF_TIME, Nanos, SECOND};
use crate::state::{BLOCK, InstanceKey, Phase, RunningTimer, Timer};

/// What to do when an advance has used up its allowance of steps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overrun {
    Stop,
    /// Go on if, at the rate so far, the whole span fits within [`limits::CATCH_UP_STEPS`].
    FinishIfFeasible,
}

impl Engine<'_> {
    /// Gives `false` if the advance had to stop early.
    #[inline]
    pub(crate) fn advance(&mut self, to: Nanos, overrun: Overrun) -> bool {
        let to = to.min(END_OF_TIME);
        let is_done = !self.state.timers.may_be_due(to) || self.run_timers(to, overrun);
        if is_done {
            self.state.globals.now = to;
        }
        is_done
    }

    #[inline(never)]
    fn run_timers(&mut self, to: Nanos, overrun: Overrun) -> bool {
        let waiting =
            self.state.timers.len() + self.state.swarm.runs().len() * (self.state.entity_count() / BLOCK);
        let start = self.state.now();
        let mut steps = 0;
        let mut allowed = 0;
        while let Some(timer) = self.state.timers.take_due(to) {
            if self.state.needs_prefetch() {
                self.prefetch_for_timers();
            }
            // An instant is always finished, so the host never sees half of one.
            if steps >= allowed && timer.time > self.state.now() {
                allowed = limits::advance_steps(waiting, (timer.time - start) / SECOND);
                let projected = u128::from(steps) * u128::from(to - start) / u128::from(timer.time - start);
                if overrun == Overrun::FinishIfFeasible && projected <= limits::CATCH_UP_STEPS.into() {
                    allowed = allowed.max(steps + limits::advance_steps(0, 0));
                }
                if steps >= allowed && self.timer_holds(&timer) {
                    self.state.timers.set(timer);
                    self.state.running_timer = None;
                    self.record_about(
                        Some(timer.slot).filter(|_| timer.order.phase() != Phase::Bulk),
                        Detail::LimitReached { limit: Limit::Advance },
                    );
                    return false;
                }
            }
            self.state.globals.now = self.state.now().max(timer.time);
            steps += self.run_timer(timer);
        }
        self.state.running_timer = None;
        true
    }

    /// Gives how many steps the timer's work counts as.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn run_timer(&mut self, timer: Timer) -> u64 {
        if !self.timer_holds(&timer) {
            return 0;
        }
        self.state.running_timer = Some(RunningTimer { timer, is_tick: false });
        let effort = self.command.effort;
        let members = self.fire(timer);
        self.finish_command();
        // A member of a swarm costs a small part of what a timer does.
        1 + (members / BLOCK) as u64 + (self.command.effort - effort) / limits::EFFORT_PER_TIMER
    }

    /// Gives how many entities a bulk pulse went over, or else 0.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn fire(&mut self, Timer { order, slot, subject, .. }: Timer) -> usize {
        let instance = InstanceKey { slot, at: subject, serial: order.serial() };
        self.state.note_change(slot);
        match order.phase() {
            Phase::Pulse => self.pulse_in_rhythm(instance),
            Phase::Bulk => return self.pulse_bulk(order.serial()),
            Phase::Expiry => self.expire(instance, false, EntityRef::NONE),
            Phase::Spent => self.spend_if_due(instance),
            Phase::Vital => self.run_pool_timer(slot, VitalIx(subject as u16)),
            Phase::AbilityEnd => self.finish_ability(slot, AbilityIx(subject as u16)),
        }
        0
    }
}
