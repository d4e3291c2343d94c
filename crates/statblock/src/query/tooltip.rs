//! Working out the numbers of a tooltip. It only reads, and takes the middle of every roll.

use super::{AbilityUse, ContextEnv, EvalContext, EventPayload, Reader};
use crate::api::Aim;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityIx, DamageTypeIx, EffectIx, ParamIx, TagIx};
use crate::base::number;
use crate::base::random::Dice;
use crate::base::time::{self, NEVER, Nanos};
use crate::formula::{Env, Formula, Query, Var, Who};
use crate::rules::{Let, LetStage, Subject};
use crate::state::{Owner, Slot};

/// A use or an application as it would be now, for a tooltip's formulas to read.
pub(crate) struct Imagined<'a> {
    reader: Reader<'a>,
    context: EvalContext,
    cells: Vec<u64>,
}

impl<'a> Imagined<'a> {
    pub(crate) fn new(reader: Reader<'a>, owner: Owner, source: EntityRef, target: EntityRef) -> Self {
        Self { reader, context: EvalContext::new(owner, source, target), cells: Vec::new() }
    }

    pub(crate) fn use_of(reader: Reader<'a>, user: Slot, index: AbilityIx, aim: &Aim) -> Result<Self, Error> {
        let ability = &reader.rules.abilities[index];
        let source = reader.state.reference(user);
        let target = aim.targets.first().map_or(source, |target| target.reference());
        let cells = reader.aimed_params(user, index, aim).to_vec();
        let mut imagined = Self { reader, context: EvalContext::of_ability(index, source, target, 0), cells };
        for named in &ability.lets {
            if f64::from_bits(imagined.cells[usize::from(named.offset)]).is_nan() {
                imagined.resolve(named, &ability.tags);
            }
        }
        let usage = AbilityUse { ability: index, user, target, params: &imagined.cells };
        let speed = Some(reader.recharge_speed(user, index)).filter(|&speed| speed > 0.0).unwrap_or(1.0);
        let cooldown = seconds(reader.cooldown_length(&usage)?) / speed;
        let active = reader.active_time(&usage)?.map_or(0.0, |active| seconds(active.actual));
        let mut costs = vec![0.0; reader.rules.vitals.len()];
        for cost in &ability.costs {
            costs[usize::from(cost.0.0)] = reader.cost(cost, &usage)?;
        }
        imagined.add_locals([cooldown, active].into_iter().chain(costs));
        Ok(imagined)
    }

    /// The source's modifiers count, and the target's resistances do not. `params` may include the rank.
    pub(crate) fn applied(
        mut self,
        index: EffectIx,
        params: &[(ParamIx, f64)],
        magnitude: Option<f64>,
        duration: Option<Nanos>,
        stacks: u32,
    ) -> Self {
        let effect = &self.reader.rules.effects[index];
        let given = |param| params.iter().rfind(|(known, _)| *known == param).map(|&(_, value)| value);
        self.cells = effect
            .params
            .0
            .iter()
            .map(|&(param, default)| given(param).unwrap_or(default).to_bits())
            .collect();
        self.cells.resize(effect.params.len() + effect.lets.len(), 0);
        self.context.stacks = stacks;
        if let Some(rank) =
            effect.rank.as_ref().filter(|rank| given(effect.params.0[rank.position].0).is_none())
            && let Some(formula) = &rank.formula
        {
            self.cells[rank.position] = self.evaluate(formula).to_bits();
        }
        let (later, earlier): (Vec<&Let>, _) =
            effect.lets.iter().partition(|named| named.stage == LetStage::AfterMagnitude);
        earlier.into_iter().for_each(|named| self.resolve(named, &effect.tags));
        let magnitude = magnitude.unwrap_or_else(|| self.evaluate(&effect.magnitude));
        self.context.magnitude =
            self.sum(Subject::Magnitude, &effect.tags).of_magnitude(magnitude, effect.neutral);
        later.into_iter().for_each(|named| self.resolve(named, &effect.tags));

        let stated = effect.duration.as_ref().map(|formula| time::from_seconds(self.evaluate(formula)));
        let duration = duration
            .or(stated)
            .map_or(0.0, |nanos| seconds(self.sum(Subject::Duration, &effect.tags).of_time(nanos)));
        let period = effect.period.as_ref().map_or(0.0, |formula| {
            let stated = self.evaluate(formula);
            Some(self.sum(Subject::Period, &effect.tags).apply(stated))
                .filter(|&modified| modified > 0.0)
                .unwrap_or(stated)
        });
        self.add_locals([duration, period]);
        self
    }

    /// `None` if the definition has no rank.
    pub(crate) fn rank(&self) -> Option<f64> {
        self.context.param(self.reader.rules, &self.cells, self.reader.rules.rank?)
    }

    pub(crate) fn evaluate(&self, formula: &Formula) -> f64 {
        number::tidy(formula.evaluate(&mut &*self))
    }

    fn resolve(&mut self, named: &Let, tags: &[TagIx]) {
        let base = self.evaluate(&named.formula);
        let value = named.param.map_or(base, |name| self.sum(Subject::Let(name), tags).apply(base));
        self.cells[usize::from(named.offset)] = value.to_bits();
    }

    fn add_locals(&mut self, locals: impl IntoIterator<Item = f64>) {
        self.context.locals = self.cells.len() as u32;
        self.cells.extend(locals.into_iter().map(f64::to_bits));
    }

    fn sum(&self, subject: Subject, tags: &[TagIx]) -> super::ScopedSum {
        self.env().scoped_sum_of_source(subject, tags)
    }

    fn env(&self) -> ContextEnv<'_> {
        self.reader.env(&self.context, &self.cells)
    }
}

impl Env for &Imagined<'_> {
    fn read(&self, who: Who, query: Query) -> f64 {
        self.env().read(who, query)
    }

    fn var(&self, var: Var) -> f64 {
        self.env().var(var)
    }

    fn read_by(&self, who: Who, query: Query, by: Who) -> f64 {
        self.env().read_by(who, query, by)
    }

    fn is_same(&self, one: Who, other: Who) -> bool {
        self.env().is_same(one, other)
    }

    fn outgoing(&self, amount: f64, kind: Option<DamageTypeIx>) -> f64 {
        let rules = self.reader.rules;
        let context = &self.context;
        let payload = EventPayload {
            is_damage: true,
            kind,
            effect: context.owner.effect(),
            ability: context.ability,
            ..EventPayload::new(context.target)
        };
        let amount = self.sum(Subject::Damage, &payload.all_tags(rules, &[])).at_least_zero(amount);
        let Some(formula) = kind.map_or(&rules.funnel.outgoing, |kind| &rules.damage_types[kind].outgoing)
        else {
            return amount;
        };
        number::max(
            formula.evaluate(&mut ContextEnv {
                input: amount,
                event: Some(0),
                payloads: &[payload],
                ..self.env()
            }),
            0.0,
        )
    }

    fn random(&mut self) -> f64 {
        0.5
    }

    fn roll(&mut self, low: f64, high: f64) -> f64 {
        Dice::default().roll(low, high)
    }
}

fn seconds(nanos: Nanos) -> f64 {
    if nanos == NEVER { f64::INFINITY } else { time::to_seconds(nanos) }
}
