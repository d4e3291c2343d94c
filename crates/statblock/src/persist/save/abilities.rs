//! Saving cooldowns and running abilities.

use super::capture::{Capturer, handle};
use super::image::{self, Extension, List};
use super::implied;
use super::resolve::{Spelling, end};
use crate::base::ids::{AbilityId, VitalId};
use crate::base::time::{NEVER, Nanos, SECOND};
use crate::query::Reader;
use crate::rules::Clock;
use crate::state::{Cooldown, HeldCharge, Running, Slot};

impl<N: Spelling> Capturer<'_, N> {
    pub(super) fn add_duration(&mut self, slot: Slot, serial: u64, whole: Nanos, implied: Nanos) {
        if whole != implied {
            let entity = handle(self.reader.state.reference(slot));
            self.extend(|_| Extension::Duration { entity, serial, whole });
        }
    }

    pub(super) fn cooldown(&mut self, entity: u64, cooldown: Cooldown) -> image::Cooldown<N> {
        let rules = self.reader.rules;
        let Cooldown { key, ability, clock, missing, ready, length, serial, speed, since } = cooldown;
        if rules.abilities[ability].has_cooldown_group {
            if self.usual_starters.rows().is_empty() {
                self.usual_starters = implied::usual_starters(rules);
            }
            // Abilities with the same tags have the same recharge speed.
            if rules.abilities[self.usual_starters[key]].tags != rules.abilities[ability].tags {
                self.extend(|name_writer| Extension::CooldownStarter {
                    entity,
                    serial,
                    ability: name_writer.name::<AbilityId>(ability),
                });
            }
        }
        if speed != SECOND {
            self.extend(|_| Extension::CooldownSpeed { entity, serial, speed, since });
        }
        let key = self.name_writer.name_in("cooldowns", &rules.names.cooldowns, key);
        image::Cooldown { key, serial, missing, clock: self.name_writer.clock(clock), ready, length }
    }

    pub(super) fn running(&mut self, slot: Slot, running: Running) -> image::Running<N> {
        let Reader { rules, state, .. } = self.reader;
        let ability = &rules.abilities[running.ability];
        let params = ability.params.0.iter().zip(state.items(running.cells));
        self.extend_running(slot, &running);
        image::Running {
            ability: self.name_writer.name::<AbilityId>(running.ability),
            serial: running.serial,
            ends: end(running.ends),
            params: self.name_writer.params(params.map(|(&(param, _), &bits)| (param, f64::from_bits(bits)))),
            scene: running.hit_context(ability, state).map(Into::into),
            targets: running.named_targets(ability, state).map(handle).collect(),
        }
    }

    fn extend_running(&mut self, slot: Slot, running: &Running) {
        let Reader { rules, state, .. } = self.reader;
        let &Running { serial, is_free, ends, held_charge: HeldCharge { length, speed }, .. } = running;
        let ability = &rules.abilities[running.ability];
        let entity = handle(state.reference(slot));
        let layout = running.layout(ability);
        let cells = state.items(running.cells);
        let numbers = |cells: &[u64]| cells.iter().copied().map(f64::from_bits).collect::<Vec<_>>();

        if ends != NEVER {
            let rest = ends.saturating_sub(state.clock_now(slot, ability.active_clock));
            self.add_duration(
                slot,
                serial,
                running.duration.max(rest),
                implied::cast_duration(ability, rest),
            );
        }
        if !ability.captures.is_empty() {
            let answers = numbers(&cells[layout.captures]);
            self.extend(|name_writer| {
                let answers = ability.captures.iter().zip(&answers);
                let captures = answers.map(|(&query, &answer)| name_writer.capture(query, answer, answer));
                Extension::CastCaptures { entity, serial, captures: captures.collect() }
            });
        }

        let costs = ability.costs.iter().map(|&(vital, _)| vital).zip(numbers(&cells[layout.costs]));
        let owed: Vec<_> = costs.filter(|&(_, cost)| cost > 0.0).collect();
        let steps: List<_> =
            (0..).zip(cells[layout.steps].iter().copied()).filter(|&(_, due)| due != NEVER).collect();
        let has_no_target = running.named_targets(ability, state).next().is_none();
        let later_params = running.later_params(ability, state).chunks(ability.cells_per_target.max(1));
        let fits_version_1 = later_params.len() == 0
            && ability.active_clock == Clock::Own
            && !is_free
            && !has_no_target
            && length == 0
            && owed.is_empty()
            && steps.is_empty();
        if !fits_version_1 {
            self.extend(|name_writer| {
                let cast = image::Cast {
                    clock: name_writer.clock(ability.active_clock),
                    is_free,
                    has_no_target,
                    held_charge: (length > 0).then_some((length, speed)),
                    owed: owed
                        .iter()
                        .map(|&(vital, cost)| (name_writer.name::<VitalId>(vital), cost))
                        .collect(),
                    steps: steps.clone(),
                    later_params: later_params
                        .clone()
                        .map(|cells| name_writer.params(ability.params.names().zip(numbers(cells))))
                        .collect(),
                };
                Extension::Cast { entity, serial, cast }
            });
        }
    }
}
