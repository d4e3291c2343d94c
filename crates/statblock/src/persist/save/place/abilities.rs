//! Placing cooldowns and running abilities.

use super::Placer;
use crate::base::ids::AbilityId;
use crate::base::time::NEVER;
use crate::persist::save::adapt::orphaned_holds;
use crate::persist::save::error::ensure;
use crate::persist::save::resolve::Spelling;
use crate::persist::save::{SaveError, image};
use crate::rules::Clock;
use crate::state::{Cooldown, Held, Running, Slot, SparseKey, SparseRecord};

impl<N: Spelling> Placer<'_, N> {
    pub(super) fn cooldowns(&mut self, slot: Slot, body: &image::Body<N>) -> Result<(), SaveError> {
        let rules = self.rules;
        let has_new_rules = self.fixups.has_new_rules;
        for stored in &body.cooldowns {
            let Some(key) = self.resolver.cooldown(&stored.key)? else { continue };
            if self.cooldown_clocks.is_empty() {
                let timed = rules.abilities.rows().iter().filter(|ability| ability.cooldown.is_some());
                self.cooldown_clocks = rules
                    .abilities
                    .rows()
                    .iter()
                    .chain(timed)
                    .map(|ability| (ability.cooldown_key, ability.clock))
                    .collect();
            }
            let clock = self.cooldown_clocks.get(&key).copied().unwrap_or(Clock::Own);
            let ready = self.retime(slot, Some(stored.ready), &stored.clock, clock)?;
            let serial = self.new_serial(stored.serial)?;
            let is_new = self.state.cooldown(slot, key).is_none();
            let is_sound =
                stored.missing > 0 && stored.length > 0 && ready > self.state.clock_now(slot, clock);
            ensure!(
                is_sound && (is_new || has_new_rules),
                "the cooldown `{}` is over or repeated",
                rules.names.cooldowns[key]
            );
            self.state.set_cooldown(
                slot,
                Cooldown { key, clock, missing: stored.missing, ready, length: stored.length, serial },
            );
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
        let has_new_rules = self.fixups.has_new_rules;
        for stored in &body.running {
            let Some(index) = self.resolver.find::<AbilityId>(&stored.ability)? else { continue };
            let ability = &rules.abilities[index];
            let ends = stored.ends.unwrap_or(NEVER);
            let is_new = self.state.sparse_record(slot, SparseKey::Running(index)).is_none();
            let is_sound =
                ends > self.state.own_now(slot) && !stored.targets.is_empty() && (is_new || has_new_rules);
            ensure!(
                is_sound,
                "the running ability `{}` is over, repeated or has no target",
                rules.names.abilities[index]
            );
            if !is_new {
                continue;
            }
            let mut cells: Vec<u64> = self
                .resolver
                .params(&ability.params, &stored.params)?
                .into_iter()
                .map(f64::to_bits)
                .collect();
            cells.extend(
                stored
                    .scene
                    .as_ref()
                    .map(image::Scene::checked)
                    .transpose()?
                    .into_iter()
                    .flat_map(|hit_context| hit_context.to_cells()),
            );
            for &target in &stored.targets {
                cells.push(self.party(Some(target))?.to_bits());
            }
            let has_hit_context = stored.scene.is_some();
            let serial = self.new_serial(stored.serial)?;
            let running =
                Running { ability: index, has_hit_context, serial, ends, cells: self.state.add(&cells) };
            self.state.set_sparse_record(slot, SparseRecord::Running(running));
            self.add_counters(slot, ability.counters());
        }
        Ok(())
    }
}
