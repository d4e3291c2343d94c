//! Whether an ability can be used. It only reads, so the query and the activation cannot disagree.

use std::time::Duration;

use smallvec::SmallVec;

use super::{EvalContext, Reader, ScopedSum};
use crate::api::Aim;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{AbilityIx, ParamIx, TagIx, VitalIx};
use crate::base::time::{NEVER, Nanos};
use crate::base::{number, time};
use crate::formula::Formula;
use crate::rules::{Ability, CounterKey, CounterKind, Gauge, Grant, Let, Subject};
use crate::state::{
    Cooldown, Flags, Held, InstanceFlag, InstanceRef, Owner, Part, Phase, Running, Slot, Timer, TimerOrder,
    at_speed,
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

/// How long one use runs.
#[derive(Clone, Copy)]
pub(crate) struct ActiveTime {
    /// What the key `active` gives. The times of the `timeline` are written for this length.
    pub written: Nanos,
    pub actual: Nanos,
}

impl ActiveTime {
    /// A time of the `timeline`, in proportion. An endless or empty span has no proportions.
    pub(crate) fn scale(self, at: Nanos) -> Nanos {
        if self.written == 0 || self.written == NEVER || self.actual == NEVER {
            return at;
        }
        (u128::from(at) * u128::from(self.actual) / u128::from(self.written)).try_into().unwrap_or(NEVER)
    }
}

impl Reader<'_> {
    pub(crate) fn can_activate(self, user: Entity, aim: &Aim) -> Result<(), Error> {
        let (slot, ability) = self.aimed(user, aim)?;
        let params = self.aimed_params(slot, ability, aim);
        let target = self.first_target(ability, user.reference(), &aim.targets);
        self.check_ability(&AbilityUse { ability, user: slot, target, params: &params }, aim)
    }

    /// With no target named, the user stands in, unless the ability can go without a target.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn first_target(self, ability: AbilityIx, user: EntityRef, named: &[Entity]) -> EntityRef {
        match named.first() {
            Some(target) => target.reference(),
            None if self.rules.abilities[ability].may_lack_target => EntityRef::NONE,
            None => user,
        }
    }

    pub(crate) fn check_ability(self, usage: &AbilityUse<'_>, aim: &Aim) -> Result<(), Error> {
        self.check_ready(usage.user, usage.ability, usage.params, aim, false)?;
        let costs = &self.rules.abilities[usage.ability].costs;
        costs.iter().try_for_each(|cost| self.check_payable(usage.user, cost.0, self.cost(cost, usage)?))
    }

    /// What one of the ability's `costs` comes to.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn cost(
        self,
        (vital, formula): &(VitalIx, Formula),
        usage: &AbilityUse<'_>,
    ) -> Result<f64, Error> {
        let written = number::max(self.ability_number(formula, usage, "costs")?, 0.0);
        if !self.may_modify(Subject::Cost(None)) {
            return Ok(written);
        }
        let cost = self
            .sum_for_ability(usage.user, Subject::Cost(Some(*vital)), usage.ability)
            .at_least_zero(written);
        Owner::Ability(usage.ability).key("costs").check(self.rules, cost)
    }

    #[inline(never)]
    fn sum_for_ability(self, user: Slot, subject: Subject, ability: AbilityIx) -> ScopedSum {
        self.scoped_sum(user, subject, &self.rules.abilities[ability].tags)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn modified_time(self, subject: Subject, usage: &AbilityUse<'_>, written: Nanos) -> Nanos {
        if self.may_modify(subject) {
            self.sum_for_ability(usage.user, subject, usage.ability).of_time(written)
        } else {
            written
        }
    }

    /// How long the charge that this use takes needs to return, at speed 1. It is 0 without `cooldown`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn cooldown_length(self, usage: &AbilityUse<'_>) -> Result<Nanos, Error> {
        let Some(formula) = &self.rules.abilities[usage.ability].cooldown else { return Ok(0) };
        let written = match formula.as_constant_time() {
            Some(written) => written,
            None => time::from_seconds(self.ability_number(formula, usage, "cooldown")?),
        };
        Ok(self.modified_time(Subject::Cooldown, usage, written))
    }

    /// `None` without `active`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn active_time(self, usage: &AbilityUse<'_>) -> Result<Option<ActiveTime>, Error> {
        let Some(formula) = &self.rules.abilities[usage.ability].active else { return Ok(None) };
        let written = match formula.as_constant() {
            Some(f64::INFINITY) => NEVER,
            None if formula.may_be_endless && self.evaluate_for_use(formula, usage) == f64::INFINITY => NEVER,
            _ => time::from_seconds(self.ability_number(formula, usage, "active")?),
        };
        Ok(Some(ActiveTime { written, actual: self.modified_time(Subject::Active, usage, written) }))
    }

    /// How fast the entity's cooldown returns if this ability started it: 1 is normal, and 0 stops it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn recharge_speed(self, slot: Slot, ability: AbilityIx) -> f64 {
        if self.may_modify(Subject::Recharge) {
            self.sum_for_ability(slot, Subject::Recharge, ability).at_least_zero(1.0)
        } else {
            1.0
        }
    }

    /// Checks the handles.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn aimed(self, user: Entity, aim: &Aim) -> Result<(Slot, AbilityIx), Error> {
        let slot = self.slot(user)?;
        let index = self.index(aim.ability)?;
        for &target in &aim.targets {
            self.slot(target)?;
        }
        aim.rank.map(|rank| crate::base::error::finite("a rank", rank)).transpose()?;
        Ok((slot, index))
    }

    /// The checks that a running ability must keep passing.
    pub(crate) fn check_usable(self, slot: Slot, index: AbilityIx) -> Result<(), Error> {
        let is_free = self.state.running(slot, index).is_some_and(|running| running.is_free);
        self.check_user(slot, self.state.flags(slot), index, is_free)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn check_user(self, slot: Slot, flags: Flags, index: AbilityIx, is_free: bool) -> Result<(), Error> {
        if !is_free && self.state.count(slot, CounterKey::ability(index)) == 0 {
            return Err(Error::named(ErrorKind::NotGranted, &self.rules.names.abilities[index]));
        }
        if !flags.intersects(Flags::DEAD | Flags::BLOCKED) {
            return Ok(());
        }
        self.check_alive(slot)?;
        self.check_blocks(slot, index)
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
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn check_ready(
        self,
        slot: Slot,
        index: AbilityIx,
        params: &[u64],
        aim: &Aim,
        is_free: bool,
    ) -> Result<(), Error> {
        let ability = &self.rules.abilities[index];
        let flags = self.state.flags(slot);
        // Only requirements, gates and a formula for charges read the target, so the target is looked up on demand.
        let usage = || {
            let target = self.first_target(index, self.state.reference(slot), &aim.targets);
            AbilityUse { ability: index, user: slot, target, params }
        };
        self.check_user(slot, flags, index, is_free)?;
        if ability.has_requirements {
            self.check_requirements(ability, &usage(), aim)?;
        }
        if flags.contains(Flags::RUNNING) {
            self.check_not_busy(slot, index)?;
        }
        if !ability.gates.is_empty() {
            self.check_gates(ability, &usage())?;
        }
        if is_free {
            return Ok(());
        }
        let most = if ability.has_one_charge { 1 } else { self.most_charges(ability, &usage())? };
        let cooldown = self.state.cooldown(slot, ability.cooldown_key);
        let mut away = cooldown.map_or(0, |cooldown| cooldown.missing);
        if flags.contains(Flags::RUNNING) {
            // A restart cancels the running use, which may give its charge back.
            let is_given_back = |held: &Running| held.ability == index && ability.cancel_returns_charge;
            let held = self.holding_charges(slot, ability).filter(|held| !is_given_back(held));
            away = away.saturating_add(held.count() as u32);
        }
        if most <= away {
            return Err(Error::cooldown(self.wait_for(slot, ability, cooldown)));
        }
        Ok(())
    }

    fn most_charges(self, ability: &Ability, usage: &AbilityUse<'_>) -> Result<u32, Error> {
        self.ability_number(&ability.charges, usage, "charges").map(number::count)
    }

    #[inline(never)]
    fn check_requirements(self, ability: &Ability, usage: &AbilityUse<'_>, aim: &Aim) -> Result<(), Error> {
        self.check_tags(usage.user, &ability.requires, &ability.blocked_by)?;
        let user = self.state.reference(usage.user);
        if ability.needs_target && aim.targets.is_empty() {
            return Err(Error::fixed(ErrorKind::Requirements, "the ability needs a target"));
        }
        if ability.is_self_only && aim.targets.iter().any(|target| target.reference() != user) {
            return Err(Error::fixed(ErrorKind::Requirements, "the ability can only be aimed at its user"));
        }
        if ability.target_requires.is_empty() && ability.condition.is_none() {
            return Ok(());
        }
        if !usage.target.is_none() {
            self.check_target(ability, usage)?;
        }
        aim.other_targets().iter().try_for_each(|target| {
            self.check_target(ability, &AbilityUse { target: target.reference(), ..*usage })
        })
    }

    #[inline(never)]
    fn check_not_busy(self, slot: Slot, index: AbilityIx) -> Result<(), Error> {
        let rules = self.rules;
        let blocks_it = |running: AbilityIx| {
            if running == index {
                !rules.abilities[index].restarts
            } else {
                rules.any_under(&rules.abilities[index].tags, &rules.abilities[running].blocks)
            }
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
        let most = self.most_charges(ability, &usage)?;
        let returning =
            self.state.cooldown(slot, ability.cooldown_key).map_or(0, |cooldown| cooldown.missing);
        Ok(most.saturating_sub(returning).saturating_sub(self.holding_charges(slot, ability).count() as u32))
    }

    pub(crate) fn cooldown(self, slot: Slot, index: AbilityIx) -> Duration {
        let ability = &self.rules.abilities[index];
        Duration::from_nanos(self.wait_for(slot, ability, self.state.cooldown(slot, ability.cooldown_key)))
    }

    /// The whole of which [`Self::cooldown`] is the rest.
    pub(crate) fn cooldown_duration(self, slot: Slot, index: AbilityIx) -> Duration {
        let cooldown = self.state.cooldown(slot, self.rules.abilities[index].cooldown_key);
        let length = cooldown.map_or(0, |cooldown| at_speed(cooldown.length, cooldown.speed));
        Duration::from_nanos(length).max(self.cooldown(slot, index))
    }

    /// The running abilities that hold a charge of this ability's cooldown.
    fn holding_charges(self, slot: Slot, ability: &Ability) -> impl Iterator<Item = Running> {
        self.state.running_abilities(slot).filter(move |running| {
            running.held_charge.length > 0
                && self.rules.abilities[running.ability].cooldown_key == ability.cooldown_key
        })
    }

    /// The time until the next charge returns. A charge whose time has not begun counts in full.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn wait_for(self, slot: Slot, ability: &Ability, cooldown: Option<Cooldown>) -> Nanos {
        match cooldown {
            Some(cooldown) => cooldown.wait(self.state.clock_now(slot, cooldown.clock)),
            None => {
                let held = self.holding_charges(slot, ability).map(|running| running.held_charge);
                held.map(|charge| at_speed(charge.length, charge.speed)).min().unwrap_or(0)
            }
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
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
        let ability = &self.rules.abilities[usage.ability];
        if ability.lets.is_empty() {
            return formula.evaluate(&mut self.env(&context, usage.params));
        }
        // An ability's `let` values are stored only once its use begins, so a check computes those that it reads.
        let mut cells = ParamCells::from(&usage.params[..ability.params.len()]);
        for named in Let::needed_by(&ability.lets, formula) {
            let offset = usize::from(named.offset);
            if f64::from_bits(cells[offset]).is_nan() {
                let base = named.formula.evaluate(&mut self.env(&context, &cells));
                let sum = named.param.map_or(ScopedSum::NONE, |name| {
                    self.sum_for_ability(usage.user, Subject::Let(name), usage.ability)
                });
                cells[offset] = number::tidy(sum.apply(base)).to_bits();
            }
        }
        formula.evaluate(&mut self.env(&context, &cells))
    }

    /// As [`Self::granted_params`], with the number of targets and the rank that the use gives.
    pub(crate) fn aimed_params(self, slot: Slot, index: AbilityIx, aim: &Aim) -> ParamCells {
        let mut cells = self.granted_params(slot, index);
        let ability = &self.rules.abilities[index];
        if let Some((rank, position)) =
            aim.rank.zip(self.rules.rank.and_then(|param| ability.params.position(param)))
        {
            cells[position] = rank.to_bits();
        }
        if let Some(offset) = ability.target_count {
            cells[offset] = (aim.targets.len().max(usize::from(!ability.may_lack_target)) as f64).to_bits();
        }
        cells
    }

    /// Empty if the activation will be refused for its handles.
    pub(crate) fn params_for(self, user: Entity, aim: &Aim) -> ParamCells {
        let found =
            self.slot(user).and_then(|slot| Ok(self.aimed_params(slot, self.index(aim.ability)?, aim)));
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
        let now = self.state.clock_now(slot, self.rules.abilities[ability].active_clock);
        let left = time::until(self.state.running(slot, ability)?.ends, now);
        Some(time::to_duration(left).unwrap_or(Duration::MAX))
    }

    pub(crate) fn running_timer(self, slot: Slot, ability: AbilityIx) -> Option<Timer> {
        let running = self.state.running(slot, ability)?;
        let definition = &self.rules.abilities[ability];
        let time =
            self.state.world_time(slot, definition.active_clock, running.due(definition, self.state).0);
        Some(Timer {
            time,
            order: TimerOrder::new(Phase::AbilityEnd, running.serial),
            slot,
            subject: ability.0.into(),
        })
    }
}
