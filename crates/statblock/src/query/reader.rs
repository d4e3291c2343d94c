//! Read-only access to a world, shared by the host's queries and by formulas.

use super::{ContextEnv, EvalContext, Host, ScopedSum};
use crate::api::Reading;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, EntityRef, WorldId};
use crate::base::ids::{FunctionIx, Id, VitalIx};
use crate::base::random::Dice;
use crate::base::time;
use crate::formula::{Env, Formula, Query, Var, Who};
use crate::rules::{Listed, RuleSet, ScopedSnapshot};
use crate::state::{DirtyEntities, Owner, Slot, State};

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub rules: &'a RuleSet,
    pub host: &'a Host,
    pub state: &'a State,
    /// While a transaction is staged: the effects that it has changed, as they were before.
    pub before: Option<&'a DirtyEntities>,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(rules: &'a RuleSet, host: &'a Host, state: &'a State) -> Self {
        Self { rules, host, state, before: None }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn accepts(self, world_id: WorldId) -> bool {
        world_id == self.host.world_id || world_id == WorldId::NONE || self.host.accepts_any_world
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn check_world(self, world_id: WorldId) -> Result<(), Error> {
        if self.accepts(world_id) { Ok(()) } else { Err(Error::plain(ErrorKind::Foreign)) }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn slot(self, entity: Entity) -> Result<Slot, Error> {
        self.check_world(entity.world)?;
        self.state.find(entity.reference()).ok_or_else(|| Error::plain(ErrorKind::Stale))
    }

    /// Checks an optional party that the host named.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn party(self, entity: Option<Entity>) -> Result<EntityRef, Error> {
        entity.map_or(Ok(EntityRef::NONE), |entity| self.slot(entity).map(|_| entity.reference()))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn index<I: Listed>(self, id: I) -> Result<I::Ix, Error> {
        self.rules
            .index(id)
            .or_else(|| self.earlier_index(id))
            .ok_or_else(|| Error::plain(ErrorKind::Foreign))
    }

    #[cold]
    fn earlier_index<I: Listed>(self, id: I) -> Option<I::Ix> {
        let name = self.host.earlier.iter().rev().find_map(|rules| rules.compiled().name(id))?;
        self.rules.find_renamed::<I>(name)
    }

    #[inline]
    pub(crate) fn entity(self, slot: Slot) -> Entity {
        Entity::new(self.state.reference(slot), self.host.world_id)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn handle(self, entity: EntityRef) -> Option<Entity> {
        (!entity.is_none()).then(|| Entity::new(entity, self.host.world_id))
    }

    pub(crate) fn ask<I: Listed + Id>(
        self,
        entity: Entity,
        id: I,
        query: fn(I::Ix) -> Query,
    ) -> Result<f64, Error> {
        Ok(self.answer(Some(self.slot(entity)?), query(self.index(id)?)))
    }

    /// Without a slot, gives the answer of a newly spawned entity that has no kit.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn answer(&self, slot: Option<Slot>, query: Query) -> f64 {
        match (slot, query) {
            (Some(slot), Query::Attribute(attribute)) => self.attribute(slot, attribute),
            _ => self.answer_any(slot, query),
        }
    }

    #[inline(never)]
    fn answer_any(&self, slot: Option<Slot>, query: Query) -> f64 {
        let reading =
            |vital| slot.map_or_else(|| self.fresh_reading(vital), |slot| self.seen_reading(slot, vital));
        let summary = |effect| slot.map(|slot| self.summary(slot, effect)).unwrap_or_default();
        match query {
            Query::Attribute(attribute) => {
                slot.map_or(self.rules.attributes[attribute].default, |slot| self.attribute(slot, attribute))
            }
            Query::Base(attribute) => self.base(slot, attribute),
            Query::Has(tag) => slot.is_some_and(|slot| self.has(slot, tag)).into(),
            Query::Vital(vital) => reading(vital).unwrap_or_default().value,
            Query::Max(vital) => reading(vital).unwrap_or_default().max,
            Query::Fraction(vital) => reading(vital).unwrap_or_default().fraction(),
            Query::SteppedFraction(vital, steps) => self.stepped_fraction(slot, vital, steps),
            Query::Stacks(effect) => summary(effect).stacks as f64,
            Query::Total(effect) => summary(effect).total,
            Query::Remaining(effect) => time::to_seconds(summary(effect).remaining),
            Query::Shield(effect) => summary(effect).shield,
            Query::Effects(_) => self.answer_by(slot, query, None),
            Query::Holders(matcher) => slot.map_or(0.0, |slot| self.holders(slot, matcher).len() as f64),
            Query::Cooldown(ability) => slot.map_or(0.0, |slot| self.cooldown(slot, ability).as_secs_f64()),
            Query::Charges(ability) => {
                slot.map_or(0.0, |slot| self.charges(slot, ability).map_or(f64::NAN, f64::from))
            }
            Query::Scoped(snapshot, field) => {
                let ScopedSnapshot { subject, tags } = &self.rules.scoped.snapshots[snapshot as usize];
                slot.map_or(ScopedSum::NONE, |slot| self.scoped_sum(slot, *subject, tags)).field(field)
            }
        }
    }

    /// A pool as formulas see it. In a hook, that is with the changes that earlier actions have staged.
    pub(crate) fn seen_reading(self, slot: Slot, vital: VitalIx) -> Option<Reading> {
        let staged =
            self.before.filter(|dirty_entities| dirty_entities.is_in_hook).and_then(|dirty_entities| {
                let levels = &dirty_entities[dirty_entities.find(self.state, slot)?].staged_levels;
                levels.iter().find(|(known, _)| *known == vital).map(|&(_, level)| level)
            });
        self.reading(slot, vital).map(|reading| Reading { value: staged.unwrap_or(reading.value), ..reading })
    }

    /// An answer that is to be stored. An infinity becomes NaN, since a save cannot tell the two apart.
    pub(crate) fn kept_answer(self, slot: Option<Slot>, query: Query) -> f64 {
        crate::base::number::keepable(self.answer(slot, query))
    }

    /// Evaluates a formula whose bare names are the entity's own.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn own(self, slot: Option<Slot>, formula: &Formula, input: f64) -> f64 {
        formula.as_constant().unwrap_or_else(|| self.evaluate_own(slot, formula, input))
    }

    #[inline(never)]
    fn evaluate_own(&self, slot: Option<Slot>, formula: &Formula, input: f64) -> f64 {
        formula.evaluate(&mut OwnEnv { reader: *self, slot, input })
    }

    pub(crate) fn call(self, slot: Slot, function: FunctionIx, arguments: &[f64]) -> Result<f64, Error> {
        let name = &self.rules.names.functions[function];
        let definition =
            self.rules.functions[function].as_ref().filter(|known| known.arity == arguments.len());
        let definition = definition.ok_or_else(|| {
            Error::invalid(format_args!("`{name}` does not take {} arguments", arguments.len()))
        })?;
        if definition.body.rolls {
            return Err(Error::invalid(format_args!(
                "`{name}` draws a random number, which only actions and `let` can"
            )));
        }
        let value = definition.call(&mut OwnEnv { reader: self, slot: Some(slot), input: 0.0 }, arguments);
        Owner::Function(function).key("formula").check(self.rules, value)
    }

    /// For formulas outside a transaction, which have no event and cannot roll.
    pub(crate) fn env(self, context: &'a EvalContext, cells: &'a [u64]) -> ContextEnv<'a> {
        ContextEnv {
            reader: self,
            context,
            target: context.target,
            event: context.event,
            cells,
            payloads: &[],
            input: 0.0,
            dice: Dice::default(),
        }
    }
}

struct OwnEnv<'a> {
    reader: Reader<'a>,
    slot: Option<Slot>,
    input: f64,
}

impl Env for OwnEnv<'_> {
    #[inline]
    fn read(&self, _: Who, query: Query) -> f64 {
        self.reader.answer(self.slot, query)
    }

    #[inline]
    fn var(&self, _: Var) -> f64 {
        self.input
    }
}
