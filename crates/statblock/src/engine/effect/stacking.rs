//! What a second application does: the eight stacking modes.

use super::apply::Application;
use crate::api::RemovalCause;
use crate::base::error::{Error, ErrorKind};
use crate::base::number;
use crate::base::time::{self, NEVER, Nanos};
use crate::engine::Engine;
use crate::query::{EvalContext, Reader};
use crate::rules::{Effect, Mode};
use crate::state::{Instance, InstanceFlag, InstanceKey, InstanceRef, PackedAbility};

/// Where an application will land.
#[derive(Clone, Copy, Default)]
pub(super) struct Landing {
    existing: Option<InstanceKey>,
    pub overflows: bool,
}

impl<'a> Reader<'a> {
    /// The instances that an application stacks with, oldest first. Held ones are never among them.
    #[inline]
    fn set_of(
        self,
        application: &Application<'_>,
    ) -> impl Iterator<Item = (InstanceKey, &'a Instance)> + use<'a> {
        let source = application.effect.stacking.per_source.then_some(application.context.source);
        let instances = self.state.instances_of(application.slot, application.index);
        instances.filter(move |(_, instance)| {
            instance.hold().is_none() && source.is_none_or(|source| instance.source == source)
        })
    }
}

impl Engine<'_> {
    /// Decides what can be known before any number is resolved, and sets `stacks` to the count afterwards.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn plan_landing(&mut self, application: &mut Application<'_>) -> Result<Landing, Error> {
        let stacking = &application.effect.stacking;
        if matches!(stacking.mode, Mode::Independent | Mode::Strongest) || application.context.stacks == 0 {
            return Ok(Landing::default());
        }
        let limit = self.stack_limit(application.effect, &application.context)?;
        let mut set = self.reader().set_of(application);
        let existing = set.find(|(_, instance)| stacking.mode != Mode::Merge || instance.ends() != NEVER);
        let stacks = &mut application.context.stacks;
        let before = existing.map(|(_, instance)| instance.stacks);
        *stacks = match stacking.mode {
            Mode::Count => stacks.saturating_add(before.unwrap_or(0)),
            Mode::Extend => before.unwrap_or(*stacks),
            _ => *stacks,
        };
        let overflows = *stacks > limit;
        if (overflows && stacking.deny) || (stacking.mode == Mode::Ignore && existing.is_some()) {
            return Err(Error::named(ErrorKind::Denied, &self.rules.names.effects[application.index]));
        }
        *stacks = limit.min(*stacks);
        Ok(Landing { existing: existing.map(|(key, _)| key), overflows })
    }

    /// The most stacks that one instance can have.
    pub(crate) fn stack_limit(&mut self, effect: &Effect, context: &EvalContext) -> Result<u32, Error> {
        if effect.stacking.mode == Mode::Count { self.limit(effect, context) } else { Ok(u32::MAX) }
    }

    fn limit(&mut self, effect: &Effect, context: &EvalContext) -> Result<u32, Error> {
        let Some(formula) = &effect.stacking.limit else { return Ok(u32::MAX) };
        let limit = self.number(formula, context, &context.owner.key("stacking.limit"))?;
        Ok(number::count(limit).max(1))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn land(
        &mut self,
        application: &mut Application<'_>,
        landing: Landing,
        duration: Nanos,
    ) -> Result<InstanceKey, Error> {
        let effect = application.effect;
        let mode = application.effect.stacking.mode;
        let existing = landing.existing.filter(|_| mode != Mode::Merge || duration != NEVER);
        application.context.instance = existing.filter(|_| mode != Mode::Replace);
        if existing.is_none() || mode != Mode::Extend {
            self.resolve_lasting(application, duration)?;
        }
        match existing {
            Some(old) if mode == Mode::Replace => self.end_instance(old, RemovalCause::Replaced),
            Some(key) => {
                self.reapply(application, key, duration)?;
                self.announce(key);
                return Ok(key);
            }
            None => {}
        }
        let ends = self.state.clock_now(application.slot, effect.clock).saturating_add(duration);
        let key = self.create_instance(application, ends, InstanceFlag::Started as u16)?;
        // A hook no longer sees the replaced instance, and so has taken the new one for the effect's first.
        if effect.active_if.is_some() && existing.is_some() && self.transaction.dirty_entities.is_in_hook {
            let is_unmet = self.reader().is_unmet(key.slot, effect);
            self.state.instance_mut(key.at).set(InstanceFlag::Unmet, is_unmet);
        }
        self.announce(key);
        if effect.stacking.limit.is_some() && matches!(mode, Mode::Independent | Mode::Strongest) {
            self.keep_within_limit(application)?;
        }
        Ok(key)
    }

    #[inline(never)]
    fn reapply(
        &mut self,
        application: &mut Application<'_>,
        key: InstanceKey,
        duration: Nanos,
    ) -> Result<(), Error> {
        let effect = application.effect;
        let context = application.context;
        let stacking = &application.effect.stacking;
        let old = *self.state.instance(key.at);
        let now = self.state.clock_now(key.slot, effect.clock);
        let left = time::until(old.ends(), now);
        let (adopts, remaining) = match stacking.mode {
            Mode::Merge => {
                let shield = effect
                    .layout
                    .shield
                    .map_or(0.0, |offset| self.command.cells.number(context.params, offset));
                let strength = effect.strength(context.magnitude, shield);
                (number::at_least(strength, self.state.strength(key.slot, effect, &old)), left.max(duration))
            }
            Mode::Refresh => {
                let share =
                    self.optional(&stacking.carry_over, &context, &context.owner.key("stacking.carry_over"))?;
                (
                    true,
                    duration.saturating_add(share.map_or(0, |share| left.min(time::scale(duration, share)))),
                )
            }
            Mode::Extend => {
                let location = context.owner.key("stacking.max_duration");
                let longest = stacking
                    .max_duration
                    .as_ref()
                    .map_or(Ok(NEVER), |longest| self.seconds(longest, &context, &location))?;
                (false, left.saturating_add(duration).min(longest).max(left))
            }
            _ => (true, if stacking.restart { duration } else { left }),
        };

        let larger_magnitude = number::max(old.magnitude.abs(), context.magnitude.abs());
        self.mark_instance_dirty(application.index, key, larger_magnitude);
        // A fast clock may be just past an expiry whose timer has not run yet, and that expiry must not move.
        let expires_or_hold =
            if remaining == left { old.expires_or_hold } else { now.saturating_add(remaining) };
        let is_retimed = remaining != left || remaining == duration;
        let mut instance =
            Instance { expires_or_hold, duration: if is_retimed { remaining } else { old.duration }, ..old };

        // Pulses missed while the instance did not count are skipped by the old period, before the new period replaces
        // it.
        if effect.period.is_some() && !old.is(InstanceFlag::WasCounting) {
            instance.next_pulse = self.next_pulse_in_rhythm(key.slot, &old);
        }
        if adopts {
            for offset in 0..effect.layout.values {
                self.state.set_cell(key.at, offset, self.command.cells.0[context.params as usize + offset]);
            }
            for index in (0..effect.modifiers.len()).filter(|_| old.is(InstanceFlag::Pinned)) {
                self.state.set_cell(key.at, effect.layout.len + index, f64::NAN.to_bits());
            }
            let replaced = InstanceFlag::GivenMagnitude as u16
                | InstanceFlag::FixedMagnitude as u16
                | InstanceFlag::Failing as u16;
            instance.flags = instance.flags & !replaced | application.flags;
            instance.magnitude = context.magnitude;
            instance.stacks = context.stacks;
            instance.source = context.source;
            instance.source_kind = context.source_kind;
            instance.ability = PackedAbility::new(context.ability);
        }
        if stacking.restart_period {
            instance.next_pulse = now.saturating_add(effect.period_in(self.state.cells(effect, &old)));
        }
        // An unchanged due time needs no new timer.
        if instance.due() != old.due() || !effect.layout.gauges.is_empty() {
            instance.set(InstanceFlag::Retimed, true);
        }
        *self.state.instance_mut(key.at) = instance;
        application.context.stacks = instance.stacks;
        if let Some(offset) = effect.layout.applied {
            let serial = self.state.next_serial()?;
            self.state.set_cell(key.at, offset, serial);
        }
        if effect.layout.tied_to_source && instance.source != old.source {
            self.follow_source(key);
            if !effect.holder_dependents.is_empty() {
                self.recount_holders(old.source, old.effect);
            }
        }
        // The application's own formulas go on with the named values and vars that the instance has now.
        if !effect.lets.is_empty() || !effect.vars.is_empty() {
            let lets = effect.lets.iter().map(|named| usize::from(named.offset));
            for offset in lets.chain(effect.layout.values..effect.layout.len) {
                self.command.cells.set(context.params, offset, self.state.cell(&instance, offset));
            }
        }
        Ok(())
    }

    fn keep_within_limit(&mut self, application: &Application<'_>) -> Result<(), Error> {
        let effect = application.effect;
        let limit = self.limit(effect, &application.context)? as usize;
        if self.state.list::<InstanceRef>(application.slot).len() <= limit {
            return Ok(());
        }
        for _ in limit..self.reader().set_of(application).count() {
            let set = || self.reader().set_of(application);
            let evicted = if effect.stacking.mode == Mode::Strongest {
                let strength = |instance| self.state.strength(application.slot, effect, instance);
                let least = set().map(|(_, instance)| strength(instance)).fold(f64::INFINITY, number::min);
                // Among equally weak instances, evicting the one that ends first loses least.
                let weakest = set().filter(|(_, instance)| number::at_most(strength(instance), least));
                weakest.min_by_key(|(_, instance)| instance.ends())
            } else {
                set().next()
            };
            if let Some((key, _)) = evicted {
                self.end_instance(key, RemovalCause::Replaced);
            }
        }
        Ok(())
    }
}
