//! Whether an ability can be used. It only reads, so the query and the activation cannot disagree.

use std::time::Duration;

use smallvec::SmallVec;

use super::{Frame, Reader};
use crate::api::Aim;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::CooldownIx;
use crate::base::ids::{AbilityIx, ParamIx, TagIx};
use crate::base::number;
use crate::base::time;
use crate::formula::Formula;
use crate::rules::Clock;
use crate::rules::{Ability, Gauge, Grant, Mark, MarkKind};
use crate::state::{Cooldown, Held, InstanceFlag, Part, Phase, Running, Slot, Timer, Turn};

pub(crate) type Targets = SmallVec<[EntityRef; 8]>;
pub(crate) type ParamCells = SmallVec<[u64; 8]>;

/// The numbers that the checks worked out on their way.
pub(crate) struct Checked {
    pub params: ParamCells,
    /// In the order of the ability's `costs`.
    pub costs: SmallVec<[f64; 4]>,
}

impl Reader<'_> {
    pub(crate) fn can_activate(self, user: Entity, aim: &Aim) -> Result<(), Error> {
        let (slot, index, targets) = self.aimed(user, aim)?;
        self.check_ability(slot, index, &targets, None).map(drop)
    }

    /// The targets are never empty: with none named, the user is the target.
    pub(crate) fn aimed(self, user: Entity, aim: &Aim) -> Result<(Slot, AbilityIx, Targets), Error> {
        let (slot, index) = (self.slot(user)?, self.index(aim.ability)?);
        let named = if aim.targets.is_empty() { &[user][..] } else { &aim.targets };
        Ok((slot, index, named.iter().map(|&target| self.party(Some(target))).collect::<Result<_, _>>()?))
    }

    /// The checks that a running ability must keep passing.
    pub(crate) fn check_usable(self, slot: Slot, index: AbilityIx) -> Result<(), Error> {
        let book = self.book;
        if self.state.count(slot, Mark::ability(index)) == 0 {
            return Err(Error::named(ErrorKind::NotGranted, &book.names.abilities[index]));
        }
        self.check_alive(slot)?;
        let mut blocks =
            self.state.marks_of(slot, MarkKind::Block).iter().map(|held| TagIx(held.mark.index()));
        let Some(block) = blocks.find(|&block| book.any_under(&book.abilities[index].tags, &[block])) else {
            return Ok(());
        };
        let mut instances = self.instance_views(slot).filter(|instance| instance.inactive().is_none());
        let blocker = instances.find_map(|instance| {
            book.index(instance.effect()).filter(|&effect| book.effects[effect].blocks.contains(&block))
        });
        Err(Error::named(
            ErrorKind::Requirements,
            blocker.map_or(&book.names.tags[block], |effect| &book.names.effects[effect]),
        ))
    }

    /// A batch gives the params from before it began, and leaves the costs to the commit, where its earlier
    /// commands have had their effect.
    pub(crate) fn check_ability(
        self,
        slot: Slot,
        index: AbilityIx,
        targets: &[EntityRef],
        in_batch: Option<ParamCells>,
    ) -> Result<Checked, Error> {
        let (book, user) = (self.book, self.state.reference(slot));
        let ability = &book.abilities[index];
        self.check_usable(slot, index)?;
        self.check_tags(slot, &ability.requires, &ability.blocked_by)?;
        let check_costs = in_batch.is_none();
        let params = in_batch.unwrap_or_else(|| self.granted_params(slot, index));
        let frame = |target| Frame::of_ability(index, user, target, 0);
        for &target in targets {
            self.state
                .find(target)
                .map_or(Ok(()), |slot| self.check_tags(slot, &ability.target_requires, &[]))?;
            if let Some(condition) = &ability.condition
                && number::equal(self.number(condition, &frame(target), &params, "if")?, 0.0)
            {
                return Err(Error::text(
                    ErrorKind::Requirements,
                    format_args!("the `if` of `{}` is false", book.names.abilities[index]),
                ));
            }
        }
        let blocks_it = |running: AbilityIx| {
            running == index || book.any_under(&ability.tags, &book.abilities[running].blocks)
        };
        if let Some(running) = self.state.running_abilities(slot).find(|running| blocks_it(running.ability)) {
            return Err(Error::named(ErrorKind::Busy, &book.names.abilities[running.ability]));
        }
        let frame = frame(targets[0]);
        self.check_gates(slot, ability, &frame, &params)?;
        if self.ready_charges(slot, ability, &frame, &params)? == 0 {
            return Err(Error::cooldown(self.cooldown(slot, index)));
        }
        let mut costs = SmallVec::new();
        for (vital, cost) in &ability.costs {
            let cost = number::max(self.number(cost, &frame, &params, "costs")?, 0.0);
            self.check_payable(slot, *vital, if check_costs { cost } else { 0.0 })?;
            costs.push(cost);
        }
        Ok(Checked { params, costs })
    }

    fn check_gates(self, slot: Slot, ability: &Ability, frame: &Frame, params: &[u64]) -> Result<(), Error> {
        for gate in &ability.gates {
            let Some(level) = self.gauge(slot, gate.gauge, gate.fraction) else { continue };
            let bound = |bound: &Option<Formula>| {
                bound.as_ref().map(|bound| self.number(bound, frame, params, "gates")).transpose()
            };
            let is_open = bound(&gate.min)?.is_none_or(|min| number::at_least(level, min))
                && bound(&gate.max)?.is_none_or(|max| number::at_most(level, max));
            if !is_open {
                let vital = match gate.gauge {
                    Gauge::Vital(vital) => Some(vital),
                    Gauge::Role(role) => self.book.role(role),
                };
                return Err(match vital {
                    Some(vital) => Error::named(ErrorKind::Gated, &self.book.names.vitals[vital]),
                    None => Error::text(ErrorKind::Gated, "a gate is shut on a role that no vital has"),
                });
            }
        }
        Ok(())
    }

    /// `None` if it names a vital that the entity lacks.
    pub(crate) fn gauge(self, slot: Slot, gauge: Gauge, fraction: bool) -> Option<f64> {
        let reading = match gauge {
            Gauge::Vital(vital) => self.reading(slot, vital)?,
            Gauge::Role(role) => self.role_reading(slot, role),
        };
        Some(if fraction { reading.fraction() } else { reading.value })
    }

    pub(crate) fn charges(self, slot: Slot, index: AbilityIx) -> Result<u32, Error> {
        let user = self.state.reference(slot);
        self.ready_charges(
            slot,
            &self.book.abilities[index],
            &Frame::of_ability(index, user, user, 0),
            &self.granted_params(slot, index),
        )
    }

    fn ready_charges(
        self,
        slot: Slot,
        ability: &Ability,
        frame: &Frame,
        params: &[u64],
    ) -> Result<u32, Error> {
        let most = number::count(self.number(&ability.charges, frame, params, "charges")?);
        Ok(most.saturating_sub(
            self.state.cooldown(slot, ability.cooldown_key).map_or(0, |cooldown| cooldown.missing),
        ))
    }

    pub(crate) fn cooldown(self, slot: Slot, index: AbilityIx) -> Duration {
        let cooldown = self.state.cooldown(slot, self.book.abilities[index].cooldown_key);
        Duration::from_nanos(
            cooldown.map_or(0, |cooldown| {
                cooldown.ready.saturating_sub(self.state.clock_now(slot, cooldown.clock))
            }),
        )
    }

    pub(crate) fn number(
        self,
        formula: &Formula,
        frame: &Frame,
        params: &[u64],
        key: &'static str,
    ) -> Result<f64, Error> {
        frame.owner.key(key).check(
            self.book,
            formula.as_constant().unwrap_or_else(|| formula.evaluate(&mut self.env(frame, params))),
        )
    }

    /// Empty if the activation will be refused for its handles.
    pub(crate) fn params_for(self, user: Entity, aim: &Aim) -> ParamCells {
        let found = self.slot(user).and_then(|slot| Ok(self.granted_params(slot, self.index(aim.ability)?)));
        found.unwrap_or_default()
    }

    /// The ability's params, as its latest grant sets them.
    fn granted_params(self, slot: Slot, index: AbilityIx) -> ParamCells {
        let (book, declared) = (self.book, &self.book.abilities[index].params);
        let mut cells: ParamCells = declared.0.iter().map(|&(_, default)| default.to_bits()).collect();
        if cells.is_empty() {
            return cells;
        }
        let mut set = |param: ParamIx, value: f64| {
            declared.position(param).into_iter().for_each(|position| cells[position] = value.to_bits())
        };
        let find = |grants| find_grant(grants, index);
        let is_custom_grant = |held: &Held| {
            self.state
                .items(held.parts)
                .iter()
                .any(|part| matches!(part, Part::Ability(ability) if *ability == index))
        };
        let by_rules = |held: &Held| held.kind.contents(book).and_then(|hold| find(&hold.abilities));
        let hold = self
            .state
            .list::<Held>(slot)
            .iter()
            .rfind(|held| by_rules(held).is_some() || is_custom_grant(held));
        let instances =
            self.state.among(slot, &book.rosters.granting).map(|reference| self.state.instance(reference.at));
        let by_effect = instances
            .filter(|instance| {
                instance.is(InstanceFlag::Counts) && hold.is_none_or(|held| instance.serial > held.serial)
            })
            .filter_map(|instance| Some((instance.serial, find(&book.effects[instance.effect].abilities)?)))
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
        Some(Timer { time, turn: Turn::new(Phase::AbilityEnd, serial), slot, subject: ability.0.into() })
    }
}

impl Reader<'_> {
    pub(crate) fn charge_timer(self, slot: Slot, key: CooldownIx) -> Option<Timer> {
        let Cooldown { clock, ready, serial, .. } = self.state.cooldown(slot, key)?;
        let time = self.state.world_time(slot, clock, ready);
        Some(Timer { time, turn: Turn::new(Phase::Charge, serial), slot, subject: key.0.into() })
    }
}
