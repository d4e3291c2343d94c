//! Moving the world's clock on, and running what comes due.

use super::{Engine, OnFault, RunningTurn, Woken};
use crate::api::{Detail, Limit};
use crate::base::ids::{AbilityIx, CooldownIx, VitalIx};
use crate::base::limits;
use crate::base::time::{END_OF_TIME, Nanos, SECOND};
use crate::state::{BLOCK, InstanceKey, Phase, Timer};

/// Timers between two rounds of fetching, which take about as long as a read from memory.
const FETCH_AHEAD: usize = 8;

/// What to do once a span has used up the work that a frame may take.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overrun {
    Stop,
    /// Go on if, at the rate so far, the whole span fits within [`limits::CATCH_UP_STEPS`].
    FinishIfFeasible,
}

impl Engine<'_> {
    /// Gives `false` if it had to stop early.
    #[inline]
    pub(crate) fn advance(&mut self, to: Nanos, overrun: Overrun) -> bool {
        let to = to.min(END_OF_TIME);
        let is_done = !self.state.timers.may_be_due(to) || self.run_timers(to, overrun);
        if is_done {
            self.state.globals.now = to;
        }
        is_done
    }

    fn run_timers(&mut self, to: Nanos, overrun: Overrun) -> bool {
        let waiting =
            self.state.timers.len() + self.state.swarm.runs().len() * (self.state.entity_count() / BLOCK);
        let (start, mut steps, mut allowed) = (self.state.now(), 0, 0);

        while let Some(timer) = self.state.timers.take_due(to) {
            self.fetch_ahead();
            // An instant is always finished, so the host never sees half of one.
            if steps >= allowed && timer.time > self.state.now() {
                allowed = limits::advance_steps(waiting, (timer.time - start) / SECOND);
                let projected = u128::from(steps) * u128::from(to - start) / u128::from(timer.time - start);
                if overrun == Overrun::FinishIfFeasible && projected <= limits::CATCH_UP_STEPS.into() {
                    allowed = allowed.max(steps + limits::advance_steps(0, 0));
                }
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
            steps += self.run_timer(timer);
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
        self.work.turn = Some(RunningTurn { turn: timer.turn, in_tick: None, has_turned_pool: false });
        let (effort, members) = (self.work.effort, self.fire(timer));
        self.finish_command();
        // A member of a swarm costs a small part of what a timer does.
        1 + (members / BLOCK) as u64 + (self.work.effort - effort) / limits::EFFORT_PER_TIMER
    }

    /// Fetches what later timers will need, in rounds, since each round tells where the next one's records are.
    #[inline(always)]
    fn fetch_ahead(&self) -> Option<()> {
        let state = &*self.state;
        let round = |left| state.timers.upcoming(left * FETCH_AHEAD).map(|timer| (timer, timer.turn.phase()));
        let (timer, phase) = round(3)?;
        if matches!(phase, Phase::Pulse | Phase::Expiry) {
            state.fetch_instance(timer.subject);
            state.fetch_entity(timer.slot);
        }
        if phase == Phase::Expiry {
            state.fetch_lists(timer.slot);
        }
        match round(2)? {
            (timer, Phase::Pulse) => state.fetch_first_pool(timer.slot),
            (timer, Phase::Expiry) => {
                state.fetch_instance_list(timer.slot);
                if let Some(first) = self.book.effects[state.instance(timer.subject).effect].modifiers.first()
                {
                    state.fetch_attribute(timer.slot, first.attribute);
                }
                if let (timer, Phase::Expiry) = round(1)? {
                    state.fetch_instances(timer.slot);
                }
            }
            _ => {}
        }
        Some(())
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
