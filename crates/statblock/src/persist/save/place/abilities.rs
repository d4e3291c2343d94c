//! Placing cooldowns and running abilities.

use super::Placer;
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityId, AbilityIx, VitalId};
use crate::base::limits;
use crate::base::time::{self, NEVER, Nanos, SECOND};
use crate::persist::save::adapt::orphaned_holds;
use crate::persist::save::error::ensure;
use crate::persist::save::resolve::{Spelling, finite};
use crate::persist::save::{SaveError, image, implied};
use crate::rules::Clock;
use crate::state::{Cooldown, Held, HeldCharge, Running, RunningLayout, Slot, SparseRecord};

/// What the extensions of an image hold about the time of one instance, cooldown or running ability.
pub(super) struct TimerExtensions<'a, N> {
    pub whole: Option<Nanos>,
    pub captures: &'a [image::Capture<N>],
    pub cast: Option<&'a image::Cast<N>>,
    pub starter: Option<&'a N>,
    /// A cooldown's `speed` and `since`.
    pub speed: Option<(u64, Nanos)>,
}

impl<N> Default for TimerExtensions<'_, N> {
    fn default() -> Self {
        Self { whole: None, captures: &[], cast: None, starter: None, speed: None }
    }
}

impl<N: Spelling> Placer<'_, N> {
    pub(super) fn cooldowns(&mut self, slot: Slot, body: &image::Body<N>) -> Result<(), SaveError> {
        let rules = self.rules;
        for stored in &body.cooldowns {
            let Some(key) = self.resolver.cooldown(&stored.key)? else { continue };
            if self.usual_starters.rows().is_empty() {
                self.usual_starters = implied::usual_starters(rules);
            }
            let usual = self.usual_starters[key];
            let extensions = self.timers.remove(&stored.serial).unwrap_or_default();
            let starter = extensions.starter.map(|name| self.resolver.find::<AbilityId>(name)).transpose()?;
            let (speed, since) = extensions.speed.unwrap_or((SECOND, 0));
            let clock = rules.abilities[usual].clock;
            let mut cooldown = Cooldown {
                key,
                ability: starter
                    .flatten()
                    .filter(|&starter| rules.abilities[starter].cooldown_key == key)
                    .unwrap_or(usual),
                clock,
                missing: stored.missing,
                ready: stored.ready,
                length: stored.length,
                serial: self.new_serial(stored.serial)?,
                speed: checked_speed(speed)?,
                since,
            };
            let now = self.state.clock_now(slot, clock);
            let shift = self.shift(slot, &stored.clock, clock)?;
            let then = (i128::from(now) - shift) as Nanos;
            let was_named = matches!(stored.clock, image::Clock::Named(_));
            ensure!(since <= if was_named { 0 } else { then }, "a cooldown's speed was set in the future");
            if shift != 0 || was_named != matches!(clock, Clock::Named(_)) {
                // The time left moves to this world's clock by way of speed 1, at which it is a plain span.
                let ready = if was_named {
                    stored.ready
                } else {
                    Cooldown { clock: Clock::Own, ..cooldown }.with_speed(SECOND, then).ready
                };
                let ready = self.retime(slot, Some(ready), &stored.clock, clock)?;
                cooldown = Cooldown { ready, speed: SECOND, since: 0, ..cooldown }.with_speed(speed, now);
            }
            let is_new = self.state.cooldown(slot, key).is_none();
            let is_sound = stored.missing > 0 && stored.length > 0 && cooldown.left(now) > 0;
            ensure!(
                is_sound && (is_new || self.fixups.has_new_rules),
                "the cooldown `{}` is over or repeated",
                rules.names.cooldowns[key]
            );
            self.state.set_cooldown(slot, cooldown);
        }
        Ok(())
    }

    /// Refuses a hold of an ability that is not running. Renames that merge two abilities can leave such a hold, as
    /// can an import without the ability's user; in those cases adapting releases the hold instead.
    pub(super) fn check_ability_holds(&self) -> Result<(), SaveError> {
        for &(slot, _) in self.fixups.entities.iter().filter(|_| !self.fixups.has_new_rules) {
            if let Some(&position) = orphaned_holds(self.rules, self.state, slot).first() {
                let serial = self.state.list::<Held>(slot)[position].serial;
                let message = format_args!("hold {serial} is of an ability, but no such ability is running");
                return Err(SaveError::contradiction(message));
            }
        }
        Ok(())
    }

    pub(super) fn running(&mut self, slot: Slot, body: &image::Body<N>) -> Result<(), SaveError> {
        let rules = self.rules;
        for stored in &body.running {
            let Some(index) = self.resolver.find::<AbilityId>(&stored.ability)? else { continue };
            let ability = &rules.abilities[index];
            let extensions = self.timers.remove(&stored.serial).unwrap_or_default();
            let cast = extensions.cast;
            let clock = cast.map_or(&image::Clock::Own, |cast| &cast.clock);
            let ends = self.retime(slot, stored.ends, clock, ability.active_clock)?;
            let rest = time::until(ends, self.state.clock_now(slot, ability.active_clock));
            let is_new = self.state.running(slot, index).is_none();
            let has_no_target = cast.is_some_and(|cast| cast.has_no_target);
            ensure!(
                rest > 0
                    && stored.targets.is_empty() == has_no_target
                    && (is_new || self.fixups.has_new_rules),
                "the running ability `{}` is over, repeated or has no target",
                rules.names.abilities[index]
            );
            if !is_new {
                continue;
            }
            let cells = self.running_cells(slot, index, stored, &extensions)?;
            let (length, speed) = cast.and_then(|cast| cast.held_charge).unwrap_or_default();
            let running = Running {
                ability: index,
                has_hit_context: stored.scene.is_some(),
                is_free: cast.is_some_and(|cast| cast.is_free),
                serial: self.new_serial(stored.serial)?,
                ends,
                duration: extensions.whole.unwrap_or_else(|| implied::cast_duration(ability, rest)),
                held_charge: HeldCharge { length, speed: checked_speed(speed)? },
                cells: self.state.add(&cells),
            };
            self.state.set_sparse_record(slot, SparseRecord::Running(running));
            self.add_counters(slot, ability.counters());
        }
        Ok(())
    }

    /// Under new rules, a cost or an entry of the timeline that the use did not start with is not due.
    fn running_cells(
        &mut self,
        slot: Slot,
        index: AbilityIx,
        stored: &image::Running<N>,
        extensions: &TimerExtensions<'_, N>,
    ) -> Result<Vec<u64>, SaveError> {
        let ability = &self.rules.abilities[index];
        let layout = RunningLayout::of(ability, stored.scene.is_some());
        let params = self.resolver.params(&ability.params, &stored.params)?;
        let mut cells: Vec<u64> = params.into_iter().map(f64::to_bits).collect();
        cells.resize(layout.steps.start, 0);
        cells.resize(layout.steps.end, NEVER);

        let mut missing: Vec<usize> = (0..ability.captures.len()).collect();
        for capture in extensions.captures {
            if let Some(position) = self.resolver.capture_position(&ability.captures, &capture.query)? {
                let answer = capture.snapshot.map(finite).transpose()?.unwrap_or(f64::NAN);
                cells[layout.captures.start + position] = answer.to_bits();
                missing.retain(|&other| other != position);
            }
        }
        self.fixups.missing_captures.extend(missing.into_iter().map(|position| (slot, index, position)));

        if let Some(cast) = extensions.cast {
            for (name, cost) in &cast.owed {
                ensure!(finite(*cost)? >= 0.0, "a cost is {cost}");
                let vital = self.resolver.find::<VitalId>(name)?;
                let position = ability.costs.iter().position(|&(known, _)| Some(known) == vital);
                if let Some(cell) =
                    position.and_then(|position| cells[layout.costs.clone()].get_mut(position))
                {
                    *cell = cost.to_bits();
                }
            }
            for &(position, due) in &cast.steps {
                let due = self.retime(slot, Some(due), &cast.clock, ability.active_clock)?;
                ensure!(
                    due > self.state.clock_now(slot, ability.active_clock),
                    "a timeline has missed an entry"
                );
                match cells[layout.steps.clone()].get_mut(position as usize) {
                    Some(cell) => *cell = due,
                    None => ensure!(self.fixups.has_new_rules, "a timeline has no entry {position}"),
                }
            }
        }

        if let Some(scene) = &stored.scene {
            cells.extend(scene.checked()?.to_cells());
        }
        for &target in &stored.targets {
            cells.push(self.party(Some(target))?.to_bits());
        }
        if stored.targets.is_empty() {
            cells.push(EntityRef::NONE.to_bits());
        }
        let later_params = extensions.cast.map_or(&[][..], |cast| &cast.later_params);
        for later in (0..stored.targets.len().saturating_sub(1)).filter(|_| ability.cells_per_target > 0) {
            let params =
                self.resolver.params(&ability.params, later_params.get(later).unwrap_or(&stored.params))?;
            cells.extend(params.into_iter().map(f64::to_bits));
        }
        Ok(cells)
    }
}

fn checked_speed(speed: u64) -> Result<u64, SaveError> {
    ensure!(speed <= time::from_seconds(limits::RECHARGE_SPEED), "a cooldown's speed is out of range");
    Ok(speed)
}
