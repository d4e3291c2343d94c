//! Whether an ability can be used. It only reads, so the query and the activation cannot disagree.

use std::time::Duration;

use smallvec::SmallVec;

use super::{EvalContext, Reader};
use crate::api::Aim;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{AbilityIx, ParamIx, TagIx};
use crate::base::{number, time};
use crate::formula::Formula;
use crate::rules::{Ability, Clock, CounterKey, CounterKind, Gauge, Grant};
use crate::state::{
    Cooldown, Flags, Held, InstanceFlag, InstanceRef, Owner, Part, Phase, Running, Slot, Timer, TimerOrder,
};

pub(crate) type Targets = SmallVec<[EntityRef; 8]>;
pub(crate) type ParamCells = SmallVec<[u64; 8]>;

/// What the formulas of an ability's checks can see.
pub(crate) struct AbilityUse<'a> {
    pub ability: AbilityIx,
    pub user: Slot,
    pub target: EntityRef,
    pub params: &'a [u64],
}

impl Reader<'_> {
    pub(crate) fn can_activate(self, user: Entity, aim: &Aim) -> Result<(), Error> {
        let (slot, ability) = self.aimed(user, aim)?;
        let params = self.granted_params(slot, ability);
        self.check_ability(
            &AbilityUse { ability, user: slot, target: aim.first_target(user).reference(), params: &params },
            aim,
        )
    }

    pub(crate) fn check_ability(self, usage: &AbilityUse<'_>, aim: &Aim) -> Result<(), Error> {
        self.check_ready(usage, aim.other_targets())?;
        let costs = &self.rules.abilities[usage.ability].costs;
        costs
            .iter()
            .try_for_each(|(vital, cost)| self.check_payable(usage.user, *vital, self.cost(cost, usage)?))
    }

    #[inline(always)]
    pub(crate) fn cost(self, formula: &Formula, usage: &AbilityUse<'_>) -> Result<f64, Error> {
        Ok(number::max(self.ability_number(formula, usage, "costs")?, 0.0))
    }

    /// Checks the handles.
    #[inline(always)]
    pub(crate) fn aimed(self, user: Entity, aim: &Aim) -> Result<(Slot, AbilityIx), Error> {
        let slot = self.slot(user)?;
        let index = self.index(aim.ability)?;
        for &target in &aim.targets {
            self.slot(target)?;
        }
        Ok((slot, index))
    }

    /// The checks that a running ability must keep passing.
    #[inline(always)]
    pub(crate) fn check_usable(self, slot: Slot, index: AbilityIx) -> Result<(), Error> {
        let rules = self.rules;
        if self.state.count(slot, CounterKey::ability(index)) == 0 {
            return Err(Error::named(ErrorKind::NotGranted, &rules.names.abilities[index]));
        }
        self.check_alive(slot)?;
        if self.state.flag(slot, Flags::BLOCKED) { self.check_blocks(slot, index) } else { Ok(()) }
    }

    #[inline(never)]
    fn check_blocks(self, slot: Slot, index: AbilityIx) -> Result<(), Error> {
        let rules = self.rules;
        let mut blocks =
            self.state.counters_of(slot, CounterKind::Block).iter().map(|held| TagIx(held.counter.index()));
        let Some(block) = blocks.find(|&block| rules.any_under(&rules.abilities[index].tags, &[block]))
        else {
            return Ok(());
        };
        let blocker = self.state.list::<InstanceRef>(slot).iter().find(|reference| {
            rules.effects[reference.effect].blocks.contains(&block)
                && self.state.instance(reference.at).is(InstanceFlag::Counts)
        });
        Err(Error::named(
            ErrorKind::Requirements,
            blocker.map_or(&rules.names.tags[block], |reference| &rules.names.effects[reference.effect]),
        ))
    }

    /// Every check but the costs, which come last.
    #[inline(always)]
    pub(crate) fn check_ready(self, usage: &AbilityUse<'_>, other_targets: &[Entity]) -> Result<(), Error> {
        let slot = usage.user;
        let ability = &self.rules.abilities[usage.ability];
        self.check_usable(slot, usage.ability)?;
        let has_requirements = !ability.requires.is_empty()
            || !ability.blocked_by.is_empty()
            || !ability.target_requires.is_empty()
            || ability.condition.is_some();
        if has_requirements {
            self.check_requirements(ability, usage, other_targets)?;
        }
        if self.state.flag(slot, Flags::RUNNING) {
            self.check_not_busy(slot, usage.ability)?;
        }
        if !ability.gates.is_empty() {
            self.check_gates(ability, usage)?;
        }
        let most = number::count(self.ability_number(&ability.charges, usage, "charges")?);
        let cooldown = self.state.cooldown(slot, ability.cooldown_key);
        if most <= cooldown.map_or(0, |cooldown| cooldown.missing) {
            return Err(Error::cooldown(self.wait_for(slot, cooldown)));
        }
        Ok(())
    }

    #[inline(never)]
    fn check_requirements(
        self,
        ability: &Ability,
        usage: &AbilityUse<'_>,
        other_targets: &[Entity],
    ) -> Result<(), Error> {
        self.check_tags(usage.user, &ability.requires, &ability.blocked_by)?;
        self.check_target(ability, usage)?;
        other_targets.iter().try_for_each(|target| {
            self.check_target(ability, &AbilityUse { target: target.reference(), ..*usage })
        })
    }

    #[inline(never)]
    fn check_not_busy(self, slot: Slot, index: AbilityIx) -> Result<(), Error> {
        let rules = self.rules;
        let blocks_it = |running: AbilityIx| {
            running == index
                || rules.any_under(&rules.abilities[index].tags, &rules.abilities[running].blocks)
        };
        match self.state.running_abilities(slot).find(|running| blocks_it(running.ability)) {
            Some(running) => Err(Error::named(ErrorKind::Busy, &rules.names.abilities[running.ability])),
            None => Ok(()),
        }
    }

    fn check_target(self, ability: &Ability, usage: &AbilityUse<'_>) -> Result<(), Error> {
        if let Some(target) = self.state.find(usage.target) {
            self.check_tags(target, &ability.target_requires, &[])?;
        }
        match &ability.condition {
            Some(condition) if number::equal(self.ability_number(condition, usage, "if")?, 0.0) => {
                Err(Error::false_if(&self.rules.names.abilities[usage.ability]))
            }
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn check_gates(self, ability: &Ability, usage: &AbilityUse<'_>) -> Result<(), Error> {
        for gate in &ability.gates {
            let Some(level) = self.gauge(usage.user, gate.gauge, gate.fraction) else { continue };
            let bound = |bound: &Option<Formula>| {
                bound.as_ref().map(|bound| self.ability_number(bound, usage, "gates")).transpose()
            };
            let is_open = bound(&gate.min)?.is_none_or(|min| number::at_least(level, min))
                && bound(&gate.max)?.is_none_or(|max| number::at_most(level, max));
            if !is_open {
                let vital = match gate.gauge {
                    Gauge::Vital(vital) => Some(vital),
                    Gauge::Role(role) => self.rules.role(role),
                };
                return Err(match vital {
                    Some(vital) => Error::named(ErrorKind::Gated, &self.rules.names.vitals[vital]),
                    None => Error::fixed(ErrorKind::Gated, "a gate is shut on a role that no vital has"),
                });
            }
        }
        Ok(())
    }

    /// `None` if the gauge names a vital that the entity lacks.
    pub(crate) fn gauge(self, slot: Slot, gauge: Gauge, fraction: bool) -> Option<f64> {
        let reading = match gauge {
            Gauge::Vital(vital) => self.reading(slot, vital)?,
            Gauge::Role(role) => self.role_reading(slot, role),
        };
        Some(if fraction { reading.fraction() } else { reading.value })
    }

    pub(crate) fn charges(self, slot: Slot, index: AbilityIx) -> Result<u32, Error> {
        let ability = &self.rules.abilities[index];
        let params = self.granted_params(slot, index);
        let usage =
            AbilityUse { ability: index, user: slot, target: self.state.reference(slot), params: &params };
        let most = number::count(self.ability_number(&ability.charges, &usage, "charges")?);
        Ok(most.saturating_sub(
            self.state.cooldown(slot, ability.cooldown_key).map_or(0, |cooldown| cooldown.missing),
        ))
    }

    pub(crate) fn cooldown(self, slot: Slot, index: AbilityIx) -> Duration {
        self.wait_for(slot, self.state.cooldown(slot, self.rules.abilities[index].cooldown_key))
    }

    /// The time until the next charge returns.
    #[inline(always)]
    fn wait_for(self, slot: Slot, cooldown: Option<Cooldown>) -> Duration {
        Duration::from_nanos(
            cooldown.map_or(0, |cooldown| {
                cooldown.ready.saturating_sub(self.state.clock_now(slot, cooldown.clock))
            }),
        )
    }

    #[inline(always)]
    pub(crate) fn ability_number(
        self,
        formula: &Formula,
        usage: &AbilityUse<'_>,
        key: &'static str,
    ) -> Result<f64, Error> {
        let value = formula.as_constant().unwrap_or_else(|| self.evaluate_for_use(formula, usage));
        Owner::Ability(usage.ability).key(key).check(self.rules, value)
    }

    #[inline(never)]
    fn evaluate_for_use(self, formula: &Formula, usage: &AbilityUse<'_>) -> f64 {
        let context =
            EvalContext::of_ability(usage.ability, self.state.reference(usage.user), usage.target, 0);
        formula.evaluate(&mut self.env(&context, usage.params))
    }

    /// Empty if the activation will be refused for its handles.
    pub(crate) fn params_for(self, user: Entity, aim: &Aim) -> ParamCells {
        let found = self.slot(user).and_then(|slot| Ok(self.granted_params(slot, self.index(aim.ability)?)));
        found.unwrap_or_default()
    }

    /// The ability's params, as its latest grant sets them.
    pub(crate) fn granted_params(self, slot: Slot, index: AbilityIx) -> ParamCells {
        let rules = self.rules;
        let declared = &self.rules.abilities[index].params;
        let mut cells: ParamCells = declared.0.iter().map(|&(_, default)| default.to_bits()).collect();
        if cells.is_empty() {
            return cells;
        }
        let mut set = |param: ParamIx, value: f64| {
            if let Some(position) = declared.position(param) {
                cells[position] = value.to_bits();
            }
        };
        let find = |grants| find_grant(grants, index);
        let is_custom_grant = |held: &Held| {
            self.state
                .items(held.parts)
                .iter()
                .any(|part| matches!(part, Part::Ability(ability) if *ability == index))
        };
        let by_rules = |held: &Held| held.kind.contents(rules).and_then(|hold| find(&hold.abilities));
        let hold = self
            .state
            .list::<Held>(slot)
            .iter()
            .rfind(|held| by_rules(held).is_some() || is_custom_grant(held));
        let instances = self
            .state
            .among(slot, &rules.effect_index.granting)
            .map(|reference| self.state.instance(reference.at));
        let by_effect = instances
            .filter(|instance| {
                instance.is(InstanceFlag::Counts) && hold.is_none_or(|held| instance.serial > held.serial)
            })
            .filter_map(|instance| Some((instance.serial, find(&rules.effects[instance.effect].abilities)?)))
            .max_by_key(|&(serial, _)| serial);
        if let Some(grant) = by_effect.map(|(_, grant)| grant).or_else(|| by_rules(hold?)) {
            grant.params.iter().for_each(|&(param, value)| set(param, value));
        } else {
            for part in hold.into_iter().flat_map(|held| self.state.items(held.parts)) {
                if let Part::AbilityParam(ability, param, value) = *part
                    && ability == index
                {
                    set(param, value);
                }
            }
        }
        cells
    }
}

fn find_grant(grants: &[Grant], ability: AbilityIx) -> Option<&Grant> {
    grants.iter().rfind(|grant| grant.ability == ability)
}

impl Reader<'_> {
    pub(crate) fn running(self, slot: Slot, ability: AbilityIx) -> Option<Duration> {
        let left = time::until(self.state.running(slot, ability)?.ends, self.state.own_now(slot));
        Some(time::to_duration(left).unwrap_or(Duration::MAX))
    }

    pub(crate) fn running_timer(self, slot: Slot, ability: AbilityIx) -> Option<Timer> {
        let Running { ends, serial, .. } = self.state.running(slot, ability)?;
        let time = self.state.world_time(slot, Clock::Own, ends);
        Some(Timer {
            time,
            order: TimerOrder::new(Phase::AbilityEnd, serial),
            slot,
            subject: ability.0.into(),
        })
    }
}
