//! Placing an instance.

use super::Placer;
use super::cells::{InstanceExtensions, LoadedCells};
use crate::base::ids::*;
use crate::base::time::NEVER;
use crate::persist::save::capture::FLAGS;
use crate::persist::save::error::ensure;
use crate::persist::save::resolve::{Spelling, finite};
use crate::persist::save::{SaveError, image, implied};
use crate::rules::Clock;
use crate::state::{HoldKind, Instance, InstanceFlag, PackedAbility, Part, Slot};

impl<N: Spelling> Placer<'_, N> {
    pub(super) fn instance(
        &mut self,
        slot: Slot,
        stored: &image::Instance<N>,
        extensions: &InstanceExtensions<N>,
    ) -> Result<(), SaveError> {
        let Some(index) = self.resolver.find::<EffectId>(&stored.effect)? else { return Ok(()) };
        let effect = &self.rules.effects[index];
        let ability =
            extensions.ability.as_ref().map(|name| self.resolver.find::<AbilityId>(name)).transpose()?;
        let mut instance = Instance {
            serial: self.new_serial(stored.serial)?,
            magnitude: finite(stored.magnitude)?,
            source: self.party(stored.source)?,
            expires_or_hold: self.retime(slot, stored.ends, &stored.clock, effect.clock)?,
            duration: NEVER,
            began: self.retime(slot, Some(stored.began), &image::Clock::World, Clock::World)?,
            next_pulse: self.retime(
                slot,
                stored.next_pulse.filter(|_| effect.period.is_some()),
                &stored.clock,
                effect.clock,
            )?,
            cells: 0,
            stacks: stored.stacks,
            effect: index,
            ability: PackedAbility::new(ability.flatten()),
            flags: 0,
            source_kind: self.resolver.source_kind(&stored.source_kind)?,
        };
        FLAGS.iter().for_each(|(stored_flag, flag)| instance.set(*flag, stored.is.contains(stored_flag)));
        let counts = instance.is(InstanceFlag::Counts);
        let is_spent = instance.is(InstanceFlag::Spent);
        let now = self.state.clock_now(slot, effect.clock);
        ensure!(
            instance.expires_or_hold > now && stored.began <= self.then,
            "it has ended, or has not begun"
        );
        let implied =
            implied::instance_duration(effect, instance.expires_or_hold - now, self.then - stored.began);
        instance.duration = self.timers.get(&stored.serial).and_then(|timer| timer.whole).unwrap_or(implied);
        ensure!(!counts || instance.next_pulse > now, "it has missed a pulse");
        ensure!(
            !counts || !(instance.is_paused() || is_spent),
            "it counts though it is suspended, dormant or spent"
        );
        ensure!((stored.stacks == 0) == is_spent, "it has {} stacks", stored.stacks);
        if let Some(hold) = stored.hold {
            ensure!(stored.ends.is_none(), "it is held, yet has an end");
            instance.expires_or_hold = self.holder_of(slot, hold, index)?;
            instance.set(InstanceFlag::Held, true);
        } else {
            ensure!(
                instance.is(InstanceFlag::Started) && !instance.is(InstanceFlag::Dormant) && !is_spent,
                "only a held one can be dormant or spent"
            );
        }
        let may_be_unmet = effect.active_if.is_some() && instance.is(InstanceFlag::Suspended);
        instance.set(InstanceFlag::Unmet, may_be_unmet && instance.is(InstanceFlag::Unmet));
        instance.set(InstanceFlag::Granting, counts);
        instance.set(InstanceFlag::WasCounting, counts);
        instance.set(InstanceFlag::WasPaused, instance.is_paused());
        self.add_counters(slot, effect.layout.counters.iter().copied().filter(|_| counts));
        let LoadedCells { cells, missing_cells, .. } =
            self.cells(slot, effect, &stored.values, extensions)?;
        instance.set(InstanceFlag::Pinned, cells.len() > effect.layout.len);
        // An instance that does not count may have a pulse due before this clock's time 0. Moving that pulse on by
        // whole periods keeps the rhythm.
        if let Some(beat) = stored.next_pulse.filter(|_| instance.next_pulse == 0) {
            let beat = i128::from(beat) + self.shift(slot, &stored.clock, effect.clock)?;
            instance.next_pulse = beat.rem_euclid(effect.period_in(&cells).max(1).into()) as u64;
        }
        let key = self.state.add_instance(slot, instance, &cells);
        if !is_spent
            && (self.fixups.has_new_rules
                || !missing_cells.is_empty()
                || (effect.period.is_some() && instance.next_pulse == NEVER))
        {
            self.fixups.missing_cells.push((key, missing_cells));
        }
        Ok(())
    }

    /// The serial of the hold that a stored instance names. The hold must list the effect, or else releasing the hold
    /// would not end the instance.
    fn holder_of(&self, slot: Slot, stored: u64, effect: EffectIx) -> Result<u64, SaveError> {
        let (serial, kind, parts) = if stored == HoldKind::INNATE_SERIAL {
            (stored, HoldKind::Innate, &[][..])
        } else {
            let held = self
                .state
                .held(slot, self.serial(stored)?)
                .ok_or_else(|| SaveError::contradiction("its hold is missing"))?;
            (held.serial, held.kind, self.state.items(held.parts))
        };
        let is_listed = kind.effects(self.rules).any(|known| known == effect)
            || parts.iter().any(|part| matches!(part, Part::Effect(known) if *known == effect));
        // New rules may have taken the effect out of the hold. Adapting then releases the instance.
        ensure!(
            is_listed || (self.fixups.has_new_rules && kind.contents(self.rules).is_some()),
            "its hold does not have this effect"
        );
        Ok(serial)
    }
}
