//! Moving time on: the world's clock, an entity's time scale, and named clocks.

use super::{Engine, OnFault, RunningTurn};
use crate::bulk::Run;
use crate::effect::{InstanceKey, InstanceRef};
use crate::error::{Error, non_negative};
use crate::event::{Detail, Limit};
use crate::handle::Entity;
use crate::ids::{AbilityIx, ClockId, CooldownIx, VitalIx};
use crate::limits;
use crate::rules::Clock;
use crate::store::{BLOCK, Note, Phase, Slot, Timer, Turn};
use crate::time::{self, END_OF_TIME, Nanos, Pace, SECOND};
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
    fn fire(&mut self, Timer { turn, slot, subject, .. }: Timer) -> usize {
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

    /// Whether its subject would set the same timer now.
    #[inline(always)]
    fn timer_holds(&self, timer: &Timer) -> bool {
        let (reader, Timer { slot, subject, .. }) = (self.reader(), *timer);
        let instance = InstanceKey { slot, at: subject, serial: timer.turn.serial() };
        let current = match timer.turn.phase() {
            Phase::Pulse | Phase::Expiry => reader.instance_timer(instance),
            Phase::Bulk => self.state.swarm.run(timer.turn.serial()).map(Run::timer),
            // A refused spawn takes its slot back, and may leave a timer behind.
            _ if slot.0 >= self.state.slot_count() => None,
            Phase::Vital => reader.pool_timer(slot, VitalIx(subject as u16)),
            Phase::Charge => reader.charge_timer(slot, CooldownIx(subject as u16)),
            Phase::AbilityEnd => reader.running_timer(slot, AbilityIx(subject as u16)),
        };
        current.as_ref() == Some(timer)
    }

    #[inline(always)]
    pub(crate) fn set_timer(&mut self, timer: Option<Timer>) {
        if let Some(timer) = timer {
            self.state.timers.set(timer);
        }
    }

    #[inline(never)]
    pub(crate) fn set_pool_timer(&mut self, slot: Slot, vital: VitalIx) {
        self.set_timer(self.reader().pool_timer(slot, vital));
    }

    #[cold]
    pub(super) fn sweep_timers(&mut self) {
        let mut timers = std::mem::take(&mut self.state.timers);
        timers.sweep(|timer| self.timer_holds(timer));
        self.state.timers = timers;
    }

    /// Sets a timer for everything on the entity that is waiting for its time.
    pub(crate) fn set_all_timers(&mut self, slot: Slot) {
        for position in 0..self.state.list::<crate::vital::Pool>(slot).len() {
            let vital = self.state.list::<crate::vital::Pool>(slot)[position].vital;
            self.set_pool_timer(slot, vital);
        }
        for position in 0..self.state.list::<InstanceRef>(slot).len() {
            let instance = self.state.key_at(slot, position);
            self.set_timer(self.reader().instance_timer(instance));
        }
        for position in 0..self.state.list::<Note>(slot).len() {
            self.set_timer(match self.state.list::<Note>(slot)[position] {
                Note::Cooldown(cooldown) => self.reader().charge_timer(slot, cooldown.key),
                Note::Running(running) => self.reader().running_timer(slot, running.ability),
                _ => None,
            });
        }
    }

    pub(super) fn set_time_scale(&mut self, entity: Entity, scale: f64) -> Result<(), Error> {
        let slot = self.reader().slot(entity)?;
        if non_negative("a time scale", scale)? > limits::TIME_SCALE {
            return Err(Error::invalid(format_args!(
                "a time scale is at most {}, not {scale}",
                limits::TIME_SCALE
            )));
        }
        self.set_pace(slot, time::from_seconds(scale));
        Ok(())
    }

    /// Brings the entity's own time in line with the attribute that `[roles]` names, if it names one.
    #[inline]
    pub(super) fn follow_time_scale(&mut self, slot: Slot) {
        if self.book.time_scale.is_some() {
            self.set_pace(slot, self.state.pace(slot).map_or(SECOND, |pace| pace.host_rate));
        }
    }

    pub(crate) fn set_pace(&mut self, slot: Slot, host_rate: u64) {
        let factor = self.book.time_scale.map_or(1.0, |attribute| self.reader().attribute(slot, attribute));
        let rate = time::scale(host_rate, factor).min(time::from_seconds(limits::TIME_SCALE));
        if (rate, host_rate)
            != self.state.pace(slot).map_or((SECOND, SECOND), |pace| (pace.rate, pace.host_rate))
        {
            let pace = Pace { world: self.state.now(), own: self.state.own_now(slot), rate, host_rate };
            self.state.set_note(slot, Note::Pace(pace));
            self.set_all_timers(slot);
        }
    }

    pub(super) fn tick(&mut self, entity: Entity, clock: ClockId) -> Result<(), Error> {
        let (slot, clock) = (self.reader().slot(entity)?, Clock::Named(self.reader().index(clock)?));
        let instances = self.tick_instances(slot, clock);
        self.tick_cooldowns(slot, clock);
        // Each pass runs what is due first, so several pulses in one tick come in the order of their times.
        while let Some(first) = instances
            .iter()
            .filter_map(|&instance| self.reader().due_on_tick(instance))
            .map(|due| due.0)
            .min()
        {
            for phase in [Phase::Pulse, Phase::Expiry] {
                for &instance in &instances {
                    if self.reader().due_on_tick(instance) == Some((first, phase)) {
                        let turn = Turn::new(phase, instance.serial);
                        self.work.turn = Some(RunningTurn { turn, in_tick: Some(first) });
                        self.fire(Timer { time: first, turn, slot: instance.slot, subject: instance.at });
                        self.finish_command();
                    }
                }
            }
        }
        self.work.turn = None;
        instances.iter().for_each(|&instance| self.skip_missed_pulses(instance));
        self.work.keys = instances;
        self.return_ticked_charges(slot, clock);
        Ok(())
    }
}
