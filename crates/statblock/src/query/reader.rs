//! Read-only access to a world, shared by the host's queries and by formulas.

use super::{Frame, FrameEnv, Host};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, EntityRef, WorldMark};
use crate::base::ids::{FunctionIx, Id};
use crate::base::random::Dice;
use crate::base::time;
use crate::formula::{Env, Formula, Query, Var, Who};
use crate::rules::{Book, Listed};
use crate::state::{Owner, Slot, State, Touches};

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub book: &'a Book,
    pub host: &'a Host,
    pub state: &'a State,
    /// While a transaction is staged: the effects that it has changed, as they were before.
    pub before: Option<&'a Touches>,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(book: &'a Book, host: &'a Host, state: &'a State) -> Self {
        Self { book, host, state, before: None }
    }

    #[inline(always)]
    pub(crate) fn accepts(self, mark: WorldMark) -> bool {
        mark == self.host.mark || mark == WorldMark::NONE || self.host.accepts_any_mark
    }

    #[inline(always)]
    pub(crate) fn check_mark(self, mark: WorldMark) -> Result<(), Error> {
        if self.accepts(mark) { Ok(()) } else { Err(Error::plain(ErrorKind::Foreign)) }
    }

    #[inline(always)]
    pub(crate) fn slot(self, entity: Entity) -> Result<Slot, Error> {
        self.check_mark(entity.world)?;
        self.state.find(entity.reference()).ok_or_else(|| Error::plain(ErrorKind::Stale))
    }

    /// Checks an optional party that the host named.
    #[inline(always)]
    pub(crate) fn party(self, entity: Option<Entity>) -> Result<EntityRef, Error> {
        entity.map_or(Ok(EntityRef::NONE), |entity| self.slot(entity).map(|_| entity.reference()))
    }

    #[inline(always)]
    pub(crate) fn index<I: Listed>(self, id: I) -> Result<I::Ix, Error> {
        self.book.index(id).or_else(|| self.earlier_index(id)).ok_or_else(|| Error::plain(ErrorKind::Foreign))
    }

    #[cold]
    fn earlier_index<I: Listed>(self, id: I) -> Option<I::Ix> {
        let name = self.host.earlier.iter().rev().find_map(|rules| rules.book().name(id))?;
        self.book.find_renamed::<I>(name)
    }

    #[inline(always)]
    pub(crate) fn entity(self, slot: Slot) -> Entity {
        Entity::new(self.state.reference(slot), self.host.mark)
    }

    #[inline(always)]
    pub(crate) fn handle(self, entity: EntityRef) -> Option<Entity> {
        (!entity.is_none()).then(|| Entity::new(entity, self.host.mark))
    }

    pub(crate) fn ask<I: Listed + Id>(
        self,
        entity: Entity,
        id: I,
        query: fn(I::Ix) -> Query,
    ) -> Result<f64, Error> {
        Ok(self.answer(Some(self.slot(entity)?), query(self.index(id)?)))
    }

    /// Without an entity, it answers as a newly spawned one without a kit would.
    #[inline(always)]
    pub(crate) fn answer(&self, slot: Option<Slot>, query: Query) -> f64 {
        match (slot, query) {
            (Some(slot), Query::Attribute(attribute)) => self.attribute(slot, attribute),
            _ => self.answer_any(slot, query),
        }
    }

    #[inline(never)]
    fn answer_any(&self, slot: Option<Slot>, query: Query) -> f64 {
        let reading =
            |vital| slot.map_or_else(|| self.fresh_reading(vital), |slot| self.reading(slot, vital));
        let summary = |effect| slot.map(|slot| self.summary(slot, effect)).unwrap_or_default();
        match query {
            Query::Attribute(attribute) => {
                slot.map_or(self.book.attributes[attribute].default, |slot| self.attribute(slot, attribute))
            }
            Query::Base(attribute) => self.base(slot, attribute),
            Query::Has(tag) => slot.is_some_and(|slot| self.has(slot, tag)).into(),
            Query::Vital(vital) => reading(vital).unwrap_or_default().value,
            Query::Max(vital) => reading(vital).unwrap_or_default().max,
            Query::Fraction(vital) => reading(vital).unwrap_or_default().fraction(),
            Query::Stacks(effect) => summary(effect).stacks as f64,
            Query::Total(effect) => summary(effect).total,
            Query::Remaining(effect) => time::to_seconds(summary(effect).remaining),
            Query::Shield(effect) => summary(effect).shield,
        }
    }

    /// An answer that is to be stored. Only one kind of non-number may be, as a save cannot tell them apart.
    pub(crate) fn kept_answer(self, slot: Option<Slot>, query: Query) -> f64 {
        crate::base::number::keepable(self.answer(slot, query))
    }

    /// Evaluates a formula whose bare names are the entity's own.
    #[inline(always)]
    pub(crate) fn own(self, slot: Option<Slot>, formula: &Formula, input: f64) -> f64 {
        formula.as_constant().unwrap_or_else(|| self.evaluate_own(slot, formula, input))
    }

    #[inline(never)]
    fn evaluate_own(&self, slot: Option<Slot>, formula: &Formula, input: f64) -> f64 {
        formula.evaluate(&mut OwnEnv { reader: *self, slot, input })
    }

    pub(crate) fn call(self, slot: Slot, function: FunctionIx, arguments: &[f64]) -> Result<f64, Error> {
        let name = &self.book.names.functions[function];
        let definition =
            self.book.functions[function].as_ref().filter(|known| known.arity == arguments.len());
        let definition = definition.ok_or_else(|| {
            Error::invalid(format_args!("`{name}` does not take {} arguments", arguments.len()))
        })?;
        let value = definition.call(&mut OwnEnv { reader: self, slot: Some(slot), input: 0.0 }, arguments);
        Owner::Function(function).key("formula").check(self.book, value)
    }

    /// For formulas outside a transaction, which have no event and cannot roll.
    pub(crate) fn env(self, frame: &'a Frame, cells: &'a [u64]) -> FrameEnv<'a> {
        FrameEnv {
            reader: self,
            frame,
            target: frame.target,
            event: frame.event,
            cells,
            happenings: &[],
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
    #[inline(always)]
    fn read(&self, _: Who, query: Query) -> f64 {
        self.reader.answer(self.slot, query)
    }

    #[inline]
    fn var(&self, _: Var) -> f64 {
        self.input
    }
}
