//! The context that a formula is evaluated in: who is involved, and which numbers came with the command.

use super::{EventPayload, Reader};
use crate::api::{HitContext, HitData, SourceKind};
use crate::base::handle::EntityRef;
use crate::base::ids::*;
use crate::base::random::Dice;
use crate::formula::{Env, Query, Var, Who};
use crate::rules::{Effect, RuleSet};
use crate::state::{InstanceKey, Owner};

/// Values that were read from the source earlier, and stored.
#[derive(Clone, Copy)]
pub(crate) struct Captured {
    /// The definition whose `captures` list gives the order of the values.
    pub owner: Owner,
    /// `Source`, or in a trigger `Applier`.
    pub who: Who,
    /// Where the values start in the cells.
    pub at: u32,
    /// Where the values start that a live formula reads once the source has despawned.
    pub last_seen: u32,
}

/// Positions refer to the command's cells, except `event`, which refers to the command's payloads.
#[derive(Clone, Copy)]
pub(crate) struct EvalContext {
    pub owner: Owner,
    pub source: EntityRef,
    pub target: EntityRef,
    pub other: EntityRef,
    pub applier: EntityRef,
    pub source_kind: SourceKind,
    pub magnitude: f64,
    pub stacks: u32,
    /// Where the owner's params start.
    pub params: u32,
    pub captured: Option<Captured>,
    pub hit_context: Option<u32>,
    pub event: Option<u32>,
    /// The instance whose actions these are.
    pub instance: Option<InstanceKey>,
    /// The ability that set all this off.
    pub ability: Option<AbilityIx>,
    /// Whether hits have that ability's tags, as they do in the ability's own transaction and its `then`.
    pub has_ability_tags: bool,
    /// Where the numbers start that formulas read as [`Var::Local`].
    pub locals: u32,
}

impl EvalContext {
    #[inline]
    pub(crate) fn new(owner: Owner, source: EntityRef, target: EntityRef) -> Self {
        Self {
            owner,
            source,
            target,
            other: EntityRef::NONE,
            applier: EntityRef::NONE,
            source_kind: SourceKind::World,
            magnitude: 0.0,
            stacks: 1,
            params: 0,
            captured: None,
            hit_context: None,
            event: None,
            instance: None,
            ability: None,
            has_ability_tags: true,
            locals: 0,
        }
    }

    #[inline]
    pub(crate) fn party(&self, who: Who) -> EntityRef {
        match who {
            Who::Source => self.source,
            Who::Other => self.other,
            Who::Applier => self.applier,
            Who::Target | Who::This | Who::Named(_) => self.target,
        }
    }

    pub(crate) fn param(&self, rules: &RuleSet, cells: &[u64], param: ParamIx) -> Option<f64> {
        let position = self.owner.params(rules)?.position(param)?;
        Some(f64::from_bits(cells[self.params as usize + position]))
    }
}

/// Numbers of any type, as bits. An instance's own cells have the same layout, so they copy over as they are.
#[derive(Default)]
pub(crate) struct Cells(pub Vec<u64>);

impl Cells {
    #[inline]
    pub(crate) fn end(&self) -> u32 {
        self.0.len() as u32
    }

    /// Adds these, and gives where they start.
    #[inline]
    pub(crate) fn add(&mut self, cells: impl IntoIterator<Item = u64>) -> u32 {
        let start = self.end();
        self.0.extend(cells);
        start
    }

    pub(crate) fn add_numbers(&mut self, numbers: impl IntoIterator<Item = f64>) -> u32 {
        self.add(numbers.into_iter().map(f64::to_bits))
    }

    #[inline]
    pub(crate) fn slice(&self, start: u32, len: usize) -> &[u64] {
        &self.0[start as usize..][..len]
    }

    #[inline]
    pub(crate) fn number(&self, start: u32, offset: usize) -> f64 {
        f64::from_bits(self.0[start as usize + offset])
    }

    #[inline]
    pub(crate) fn set(&mut self, start: u32, offset: usize, bits: u64) {
        self.0[start as usize + offset] = bits;
    }
}

impl HitContext {
    pub(crate) fn to_cells(self) -> [u64; Effect::CONTEXT_CELLS] {
        let present = u64::from(self.origin.is_some()) | u64::from(self.hit_data.is_some()) << 1;
        let origin = self.origin.unwrap_or_default();
        let hit = self.hit_data.unwrap_or_default();
        let mut cells = [present; Effect::CONTEXT_CELLS];
        let numbers = origin.into_iter().chain(hit.position).chain(hit.normal).map(f64::to_bits);
        cells[1..].iter_mut().zip(numbers.chain([hit.part])).for_each(|(cell, bits)| *cell = bits);
        cells
    }

    pub(crate) fn from_cells(cells: &[u64]) -> Self {
        let vector = |start: usize| [0, 1, 2].map(|axis| f64::from_bits(cells[start + axis]));
        Self {
            origin: (cells[0] & 1 != 0).then(|| vector(1)),
            hit_data: (cells[0] & 2 != 0).then(|| HitData::new(vector(4), vector(7), cells[10])),
        }
    }
}

/// Answers a formula's questions from an [`EvalContext`].
pub(crate) struct ContextEnv<'a> {
    pub reader: Reader<'a>,
    pub context: &'a EvalContext,
    /// `target` and `event` are the context's, except in the damage funnel, where they are the hit's.
    pub target: EntityRef,
    pub event: Option<u32>,
    pub cells: &'a [u64],
    pub payloads: &'a [EventPayload],
    pub input: f64,
    pub dice: Dice,
}

impl ContextEnv<'_> {
    #[inline(never)]
    fn captured(&self, captured: &Captured, query: Query) -> Option<f64> {
        let position = captured
            .owner
            .captures(self.reader.rules)
            .iter()
            .position(|&known| known == query.captured_as())?;
        Some(query.answer_from_capture(f64::from_bits(self.cells[captured.at as usize + position])))
    }

    #[inline(never)]
    fn rare_var(&self, var: Var) -> f64 {
        let rules = self.reader.rules;
        let event = self.event.map(|position| &self.payloads[position as usize]);
        match var {
            Var::Input => self.input,
            Var::Magnitude => self.context.magnitude,
            Var::Stacks => self.context.stacks.into(),
            Var::Param(param) => self.context.param(rules, self.cells, param).unwrap_or(f64::NAN),
            Var::Event(field) => event.map_or(0.0, |event| event.field(field)),
            Var::EventHas(tag) => event.is_some_and(|event| event.has(rules, self.cells, tag)).into(),
            Var::EventParam(param) => EventPayload::param(event, rules, self.cells, param),
            Var::EventPart(wanted) => {
                event.map_or(0.0, |event| event.lost(rules, self.cells, |kind, _| kind == Some(wanted)))
            }
            Var::EventDealtTo(wanted) => {
                event.map_or(0.0, |event| event.lost(rules, self.cells, |_, vital| vital == Some(wanted)))
            }
            Var::Let(offset) => {
                f64::from_bits(self.cells[self.context.params as usize + usize::from(offset)])
            }
            Var::Local(offset) => {
                f64::from_bits(self.cells[self.context.locals as usize + usize::from(offset)])
            }
            Var::Memory(var) => self.memory(var.into()).unwrap_or(f64::NAN),
        }
    }

    /// A var as it is now. The context's copy of the cells answers for an instance that has ended or is not there yet.
    fn memory(&self, var: usize) -> Option<f64> {
        let Reader { rules, state, .. } = self.reader;
        let effect = &rules.effects[self.context.owner.effect()?];
        let holder = self.context.instance.map(|key| key.slot).or_else(|| state.find(self.context.target))?;
        let instance = self.context.instance.and_then(|key| state.live_instance(key));
        let cells = instance
            .map_or(&self.cells[self.context.params as usize..], |instance| state.cells(effect, instance));
        Some(effect.var_in(cells, var, state.own_now(holder)))
    }

    fn party(&self, who: Who) -> EntityRef {
        if who == Who::Target { self.target } else { self.context.party(who) }
    }
}

impl Env for ContextEnv<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn read(&self, who: Who, query: Query) -> f64 {
        if who == Who::Target {
            return self.reader.answer(self.reader.state.find(self.target), query);
        }
        if let Some(captured) = &self.context.captured
            && captured.who == who
            && let Some(value) = self.captured(captured, query)
        {
            return value;
        }
        self.reader.answer(self.reader.state.find(self.context.party(who)), query)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn var(&self, var: Var) -> f64 {
        if var == Var::Input { self.input } else { self.rare_var(var) }
    }

    fn read_by(&self, who: Who, query: Query, by: Who) -> f64 {
        self.reader.answer_by(self.reader.state.find(self.party(who)), query, Some(self.party(by)))
    }

    fn is_same(&self, one: Who, other: Who) -> bool {
        !self.party(one).is_none() && self.party(one) == self.party(other)
    }

    fn random(&mut self) -> f64 {
        self.dice.random()
    }

    fn roll(&mut self, low: f64, high: f64) -> f64 {
        self.dice.roll(low, high)
    }
}

impl EvalContext {
    /// `params` is where the ability's params start in the cells.
    pub(crate) fn of_ability(ability: AbilityIx, user: EntityRef, target: EntityRef, params: u32) -> Self {
        let context = Self::new(Owner::Ability(ability), user, target);
        Self { source_kind: SourceKind::Ability, ability: Some(ability), params, ..context }
    }
}
