//! Pulses and expiry.

use crate::api::{Detail, RemovalCause};
use crate::base::handle::EntityRef;
use crate::base::ids::EffectIx;
use crate::base::time::{self, NEVER, Nanos, one_tick_closer};
use crate::base::{limits, sort};
use crate::engine::{Engine, OnFault, Rank, Sources, Task};
use crate::query::EvalContext;
use crate::rules::{Change, Clock};
use crate::state::{EffectCursor, Instance, InstanceFlag, InstanceKey, InstanceRef, Phase, Slot, TimerOrder};

impl Engine<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn pulse_in_rhythm(&mut self, key: InstanceKey) {
        let effect = &self.rules.effects[self.state.instance(key.at).effect];
        if effect.has_live_period {
            self.renew_period(key);
        }
        let instance = self.state.instance(key.at);
        let next = instance.next_pulse.saturating_add(effect.period_in(self.state.cells(effect, instance)));
        self.state.instance_mut(key.at).next_pulse = next;
        self.set_timer(self.reader().instance_timer(key));
        self.pulse(key, 1.0);
    }

    /// Works a live period out anew. It keeps its length if the source has despawned or the formula fails.
    #[cold]
    fn renew_period(&mut self, key: InstanceKey) {
        let Instance { effect, source, .. } = *self.state.instance(key.at);
        let effect = &self.rules.effects[effect];
        let has_lost_source = !source.is_none() && self.state.find(source).is_none();
        let Some(offset) = effect.layout.period.filter(|_| !has_lost_source) else { return };
        let context = EvalContext { captured: None, ..self.instance_context(key) };
        match self.resolve_period(effect, &context) {
            Ok(period) => self.state.set_cell(key.at, offset, period),
            Err(error) => self.report_fault(key.slot, &error),
        }
    }

    /// `share` is the part of a period that the pulse is for.
    #[inline(never)]
    pub(crate) fn pulse(&mut self, key: InstanceKey, share: f64) {
        let Some(instance) =
            self.state.live_instance(key).filter(|instance| instance.is(InstanceFlag::Counts))
        else {
            return;
        };
        let definition = &self.rules.effects[instance.effect];
        let effect = self.rules.id(instance.effect);
        let pulsed = self.transact(OnFault::Refuse, |engine| {
            engine.record_in_place(key.slot, || Detail::Pulse { effect });
            let mut context = engine.instance_context(key);
            if definition.has_partial_pulse {
                context.locals = engine.command.cells.add_numbers([share]);
            }
            engine.run_actions(&definition.on_pulse, &context, "on_pulse")
        });
        if let Err(error) = pulsed {
            match error.failure() {
                Some(failure) => {
                    self.record(key.slot, Detail::PulseFailed { effect, failure: Box::new(failure.clone()) })
                }
                None => self.report_fault(key.slot, &error),
            }
        }
    }

    /// Changes the time left of the timed instances of these effects. `effects` is sorted.
    pub(crate) fn retime(
        &mut self,
        slot: Slot,
        effects: &[EffectIx],
        by: Sources,
        change: Change,
        seconds: f64,
    ) {
        let mut cursor = EffectCursor::new(effects);
        while let Some(effect) = cursor.next_effect(self.state, slot) {
            for position in self.state.positions(slot, effect) {
                let key = self.state.key_at(slot, position);
                if by.include(self.state.instance(key.at).source) {
                    self.retime_instance(key, change, seconds);
                }
            }
        }
    }

    /// Leaves a held or endless instance alone. At 0 the instance expires, as a follow-up.
    pub(crate) fn retime_instance(&mut self, key: InstanceKey, change: Change, seconds: f64) {
        let instance = *self.state.instance(key.at);
        if instance.ends() == NEVER {
            return;
        }
        let now = self.state.clock_now(key.slot, self.rules.effects[instance.effect].clock);
        let before = time::until(instance.ends(), now);
        let left = match change {
            Change::Add => before
                .saturating_add(time::from_seconds(seconds))
                .saturating_sub(time::from_seconds(-seconds)),
            Change::Set => time::from_seconds(seconds),
            Change::Multiply => time::scale(before, seconds),
        };
        self.set_time_left(key, left);
    }

    /// The instance must be timed.
    pub(crate) fn set_time_left(&mut self, key: InstanceKey, left: Nanos) {
        let instance = *self.state.instance(key.at);
        let now = self.state.clock_now(key.slot, self.rules.effects[instance.effect].clock);
        if left == time::until(instance.ends(), now) {
            return;
        }
        self.mark_instance_dirty(instance.effect, key, instance.magnitude);
        let retimed = self.state.instance_mut(key.at);
        retimed.expires_or_hold = now.saturating_add(left).min(NEVER - 1);
        retimed.duration = retimed.duration.max(left.min(NEVER - 1));
        retimed.set(InstanceFlag::Retimed, true);
        if left == 0 {
            let task = Task::Expire { instance: key, has_pulsed: false, by: self.transaction.actor };
            self.follow_up_at(key.slot, Rank::Effect, Self::place_of(instance.effect, key.serial), task);
        }
    }

    /// For a follow-up, since whatever ran before it may have ended the instance or given it more time.
    pub(crate) fn expire_if_due(&mut self, key: InstanceKey, has_pulsed: bool, by: EntityRef) {
        let is_due = |instance: &Instance| {
            instance.ends() <= self.state.clock_now(key.slot, self.rules.effects[instance.effect].clock)
        };
        if self.state.live_instance(key).is_some_and(is_due) {
            self.expire(key, has_pulsed, by);
        }
    }

    /// The part of a period that has passed at the instance's end, if it is to have a pulse for that.
    fn partial_share(&self, instance: &Instance) -> Option<f64> {
        let effect = &self.rules.effects[instance.effect];
        let period = effect.period_in(self.state.cells(effect, instance));
        let passed = period.saturating_sub(instance.next_pulse.saturating_sub(instance.ends()));
        (passed > 0 && instance.is(InstanceFlag::Counts)).then(|| passed as f64 / period as f64)
    }

    /// `has_pulsed` says that a partial pulse has run already. `by` is who cut the time short, if anyone did.
    #[inline(never)]
    pub(crate) fn expire(&mut self, key: InstanceKey, has_pulsed: bool, by: EntityRef) {
        let instance = *self.state.instance(key.at);
        let effect = &self.rules.effects[instance.effect];
        if let Some(offset) = effect.layout.duration.filter(|_| instance.stacks > 1) {
            self.transact_or_report(key.slot, OnFault::Report, |engine| {
                engine.restack(key, instance.stacks - 1, OnFault::Report)?;
                let duration = engine.state.cell(&instance, offset).max(effect.shortest_period());
                let instance = engine.state.instance_mut(key.at);
                instance.expires_or_hold = instance.expires_or_hold.saturating_add(duration);
                instance.duration = duration;
                instance.set(InstanceFlag::Retimed, true);
                Ok(())
            });
            return;
        }
        // Once a chain has been cut off, actions could bring on one more expiry after another.
        let may_act = !self.command.cause.is_over;
        if let Some(share) = (effect.has_partial_pulse && !has_pulsed && may_act)
            .then(|| self.partial_share(&instance))
            .flatten()
        {
            self.do_afterwards(key.slot, Task::Expire { instance: key, has_pulsed: true, by });
            return self.pulse(key, share);
        }
        self.transaction.actor = by;
        let has_acted = !effect.on_expire.is_empty()
            && may_act
            && self.transact_or_report(key.slot, OnFault::Report, |engine| {
                let context = engine.instance_context(key);
                engine.end_instance(key, RemovalCause::Expired);
                engine.run_actions(&effect.on_expire, &context, "on_expire")
            });
        // If `on_expire` fails, the instance ends without those actions.
        if !has_acted {
            self.transaction.actor = by;
            let may_be_many = self.state.timers.may_have_due(limits::SEPARATE_ENDINGS, self.state.now());
            self.end_without_actions(key, RemovalCause::Expired, may_be_many, |reader, other| {
                other == key || reader.expires_plainly_now(other)
            });
        }
    }

    /// The time of the instance's next pulse, skipping the pulses that it missed while it did not count.
    pub(super) fn next_pulse_in_rhythm(&self, slot: Slot, instance: &Instance) -> Nanos {
        let effect = &self.rules.effects[instance.effect];
        let is_on_ticks = matches!(effect.clock, Clock::Named(_));
        let running = self.state.running_timer.filter(|running| running.is_tick == is_on_ticks);
        let in_tick = running.filter(|running| running.is_tick).map(|running| running.timer.time);
        // A pulse due at this instant is still to come if its `TimerOrder` is after the running timer's.
        let is_still_to_come = running
            .is_some_and(|running| running.timer.order < TimerOrder::new(Phase::Pulse, instance.serial));
        let period = effect.period_in(self.state.cells(effect, instance));
        let earliest = if is_still_to_come {
            in_tick.unwrap_or_else(|| self.state.first_of_instant(slot, effect.clock))
        } else {
            in_tick.unwrap_or_else(|| self.state.clock_now(slot, effect.clock)) + 1
        };
        let missed = earliest.saturating_sub(instance.next_pulse).div_ceil(period);
        instance.next_pulse.saturating_add(missed.saturating_mul(period))
    }

    /// Moves everything on an entity's named clock one tick closer. On entry `ticked` holds the entity's sourced
    /// instances; on return it holds the instances that this clock times.
    pub(crate) fn tick_instances(&mut self, slot: Slot, clock: Clock, ticked: &mut Vec<InstanceKey>) {
        let rules = self.rules;
        ticked.retain(|key| {
            let effect = &rules.effects[self.state.instance(key.at).effect];
            effect.clock == clock && effect.on_source_clock
        });
        for position in 0..self.state.list::<InstanceRef>(slot).len() {
            let key = self.state.key_at(slot, position);
            let instance = *self.state.instance(key.at);
            let effect = &rules.effects[instance.effect];
            let is_sources = effect.on_source_clock
                && self.state.find(instance.source).is_some_and(|source| source != slot);
            if effect.clock == clock && !is_sources {
                ticked.push(key);
            }
            for (trigger, offset) in effect.triggers.iter().zip(&effect.layout.triggers) {
                if let Some(offset) = offset.filter(|_| trigger.clock == clock) {
                    self.state.set_cell(key.at, offset, one_tick_closer(self.state.cell(&instance, offset)));
                }
            }
        }
        sort::ascending(ticked);
        for key in ticked {
            let instance = self.state.instance_mut(key.at);
            instance.next_pulse = one_tick_closer(instance.next_pulse);
            if instance.hold().is_none() {
                instance.expires_or_hold = one_tick_closer(instance.expires_or_hold);
            }
        }
    }

    /// Keeps the rhythm of an instance on a named clock that did not count during a tick.
    pub(crate) fn skip_missed_pulses(&mut self, key: InstanceKey) {
        if let Some(instance) = self.state.live_instance(key) {
            self.state.instance_mut(key.at).next_pulse = self.next_pulse_in_rhythm(key.slot, instance);
        }
    }
}
