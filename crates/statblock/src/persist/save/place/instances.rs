//! Placing an instance and the numbers that it keeps.

use super::Placer;
use crate::base::ids::*;
use crate::base::time::NEVER;
use crate::persist::save::SaveError;
use crate::persist::save::adapt::Gaps;
use crate::persist::save::capture::FLAGS;
use crate::persist::save::error::ensure;
use crate::persist::save::image::{self, Value};
use crate::persist::save::resolve::{Spelling, finite};
use crate::rules::{Clock, Effect, Occasion};
use crate::state::{HoldKind, Instance, InstanceFlag, Part, Slot};

impl<N: Spelling> Placer<'_, N> {
    pub(super) fn instance(
        &mut self,
        slot: Slot,
        stored: &image::Instance<N>,
        later_values: &[Value<N>],
    ) -> Result<(), SaveError> {
        let Some(index) = self.resolver.find::<EffectId>(&stored.effect)? else { return Ok(()) };
        let effect = &self.book.effects[index];
        let mut instance = Instance {
            serial: self.new_serial(stored.serial)?,
            magnitude: finite(stored.magnitude)?,
            source: self.party(stored.source)?,
            term: self.retime(slot, stored.ends, &stored.clock, effect.clock)?,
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
            flags: 0,
            source_kind: self.resolver.source_kind(&stored.source_kind)?,
        };
        FLAGS.iter().for_each(|(stored_flag, flag)| instance.set(*flag, stored.is.contains(stored_flag)));
        let (counts, is_spent) = (instance.is(InstanceFlag::Counts), instance.is(InstanceFlag::Spent));
        let now = self.state.clock_now(slot, effect.clock);
        ensure!(instance.term > now && stored.began <= self.then, "it has ended, or has not begun");
        ensure!(!counts || instance.next_pulse > now, "it has missed a pulse");
        ensure!(
            !counts || !(instance.is_paused() || is_spent),
            "it counts though it is suspended, dormant or spent"
        );
        ensure!((stored.stacks == 0) == is_spent, "it has {} stacks", stored.stacks);
        if let Some(hold) = stored.hold {
            ensure!(stored.ends.is_none(), "it is held, yet has an end");
            instance.term = self.holder_of(slot, hold, index)?;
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
        self.add_marks(slot, effect.layout.marks.iter().copied().filter(|_| counts));
        let (cells, gaps) = self.cells(slot, effect, stored.values.iter().chain(later_values))?;
        instance.set(InstanceFlag::Pinned, cells.len() > effect.layout.len);
        // The last beat of one that does not count may lie before this clock began; a later one keeps the rhythm.
        if let Some(beat) = stored.next_pulse.filter(|_| instance.next_pulse == 0) {
            let beat = i128::from(beat) + self.shift(slot, &stored.clock, effect.clock)?;
            instance.next_pulse = beat.rem_euclid(effect.period_in(&cells).max(1).into()) as u64;
        }
        let key = self.state.add_instance(slot, instance, &cells);
        if !is_spent
            && (self.arrival.has_new_rules
                || !gaps.is_empty()
                || (effect.period.is_some() && instance.next_pulse == NEVER))
        {
            self.arrival.gaps.push((key, gaps));
        }
        Ok(())
    }

    /// The serial of the hold that an instance names, which must be one that would release it.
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
        let is_listed = kind.effects(self.book).any(|known| known == effect)
            || parts.iter().any(|part| matches!(part, Part::Effect(known) if *known == effect));
        // New rules may have taken it out of the hold; adapting releases it then.
        ensure!(
            is_listed || (self.arrival.has_new_rules && kind.contents(self.book).is_some()),
            "its hold does not have this effect"
        );
        Ok(serial)
    }

    /// Lays an instance's numbers out as its effect now wants them, and notes those that are missing or outdated.
    fn cells<'v>(
        &mut self,
        slot: Slot,
        effect: &Effect,
        values: impl Iterator<Item = &'v Value<N>>,
    ) -> Result<(Vec<u64>, Gaps), SaveError>
    where
        N: 'v,
    {
        let (layout, has_new_rules) = (&effect.layout, self.arrival.has_new_rules);
        let (mut cells, mut gaps) = Gaps::for_blank_cells(effect);
        let mut matched = vec![false; effect.modifiers.len()];
        for value in values {
            let (offset, bits) = match value {
                Value::Param { name, value, given } => {
                    let position =
                        self.resolver.find::<ParamId>(name)?.and_then(|param| effect.params.position(param));
                    if let Some((position, mask)) = position.zip(layout.given_params) {
                        cells[mask] |= u64::from(*given) << position;
                    }
                    (position.filter(|_| *given || !has_new_rules), finite(*value)?.to_bits())
                }
                Value::Modifier { attribute, operation, value, fixed } => {
                    let wanted =
                        (self.resolver.find::<AttributeId>(attribute)?, self.resolver.operation(operation)?);
                    let candidates = effect.modifiers.iter().enumerate().filter(|&(index, modifier)| {
                        !matched[index] && (Some(modifier.attribute), modifier.operation) == wanted
                    });
                    let index = candidates
                        .map(|(index, _)| index)
                        .min_by_key(|&index| layout.modifiers[index].is_none());
                    let Some(index) = index.filter(|&index| *fixed || layout.modifiers[index].is_some())
                    else {
                        continue;
                    };
                    matched[index] = true;
                    if layout.modifiers[index].is_none() {
                        cells.resize(layout.len + effect.modifiers.len(), f64::NAN.to_bits());
                    }
                    if !has_new_rules || *fixed || effect.modifiers[index].follows() {
                        gaps.modifiers.retain(|&gap| gap != index);
                    }
                    (layout.modifiers[index].or(Some(layout.len + index)), finite(*value)?.to_bits())
                }
                Value::Capture(capture) => {
                    let Some(position) = self
                        .resolver
                        .query(&capture.query)?
                        .and_then(|query| effect.captures.binary_search(&query).ok())
                    else {
                        continue;
                    };
                    gaps.captures.retain(|&gap| gap != position);
                    let bits = |answer: Option<f64>| answer.map_or(Ok(f64::NAN), finite).map(f64::to_bits);
                    cells[layout.last_seen + position] = bits(capture.last_seen)?;
                    (Some(layout.captures + position), bits(capture.snapshot)?)
                }
                Value::Period(period) => {
                    ensure!(*period > 0, "its period is 0");
                    gaps.period = false;
                    (layout.period, *period)
                }
                Value::Duration(duration) => {
                    ensure!(*duration > 0, "its duration is 0");
                    gaps.duration = false;
                    (layout.duration, *duration)
                }
                Value::Shield(amount) => {
                    ensure!(*amount >= 0.0, "its shield is {amount}");
                    gaps.shield = false;
                    (layout.shield, finite(*amount)?.to_bits())
                }
                Value::Resistance(share) => (layout.resistance, finite(*share)?.to_bits()),
                Value::Applied(serial) => (layout.applied, self.serial(*serial)?),
                Value::Scene(scene) => {
                    if let Some(offset) = layout.context {
                        cells[offset..][..Effect::CONTEXT_CELLS]
                            .copy_from_slice(&scene.checked()?.to_cells());
                    }
                    continue;
                }
                Value::TriggerReady { on, nth, clock, time } => {
                    let on = self.resolver.text(on)?;
                    let tag = self.book.find_renamed::<TagId>(on).map(Occasion::Event);
                    let triggers = effect.triggers.iter().zip(&layout.triggers);
                    let mut alike = triggers
                        .filter(|(trigger, _)| trigger.on.name(self.book) == on || Some(trigger.on) == tag);
                    let Some((trigger, offset)) = alike.nth(*nth as usize) else { continue };
                    (*offset, self.retime(slot, Some(*time), clock, trigger.clock)?)
                }
            };
            offset.into_iter().for_each(|offset| cells[offset] = bits);
        }
        Ok((cells, gaps))
    }
}
