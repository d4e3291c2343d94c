//! Evaluating formulas inside a transaction, with its dice.

use std::borrow::Cow;

use super::{Engine, RunMode};
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::random::{Dice, ForcedDice, Generator, Numbers};
use crate::base::time::{self, NEVER, Nanos};
use crate::formula::{Formula, Who};
use crate::query::{Captured, ContextEnv, EvalContext};
use crate::state::{InstanceKey, Owner, RuleLocation};

impl Engine<'_> {
    /// A finite number, or the failure that names `location`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn number(
        &mut self,
        formula: &Formula,
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<f64, Error> {
        self.number_of(formula, context, 0.0, location)
    }

    /// As [`Self::number`], with the running `amount` or `input`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn number_of(
        &mut self,
        formula: &Formula,
        context: &EvalContext,
        input: f64,
        location: &RuleLocation,
    ) -> Result<f64, Error> {
        let value = match formula.as_constant() {
            Some(value) => value,
            None if formula.rolls => {
                let (value, drew) = self.evaluate_with_dice(formula, context, input);
                self.note_draw(drew, location);
                value
            }
            None => self.evaluate(formula, context, input),
        };
        location.check(self.rules, value)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn optional(
        &mut self,
        formula: &Option<Formula>,
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<Option<f64>, Error> {
        formula.as_ref().map(|formula| self.number(formula, context, location)).transpose()
    }

    /// Only a written `inf` is endless; a formula that overflows has failed.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn seconds(
        &mut self,
        formula: &Formula,
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<Nanos, Error> {
        if let Some(nanos) = formula.as_constant_time() {
            return Ok(nanos);
        }
        match formula.as_constant() {
            Some(f64::INFINITY) => Ok(NEVER),
            None if formula.may_be_endless && self.evaluate(formula, context, 0.0) == f64::INFINITY => {
                Ok(NEVER)
            }
            _ => self.number(formula, context, location).map(time::from_seconds),
        }
    }

    /// Whether an `if` holds and then a `chance` comes up; either may be absent.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn passes(
        &mut self,
        condition: &Option<Formula>,
        chance: &Option<Formula>,
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<bool, Error> {
        if self
            .optional(condition, context, location)?
            .is_some_and(|value| crate::base::number::equal(value, 0.0))
        {
            return Ok(false);
        }
        let Some(chance) = chance else { return Ok(true) };
        let odds = self.number(chance, context, location)?;
        let (happens, drew) = self.happens(chance, odds);
        self.note_draw(drew, location);
        Ok(happens)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn env<'e>(&'e self, context: &'e EvalContext, input: f64) -> ContextEnv<'e> {
        ContextEnv {
            payloads: &self.command.payloads,
            input,
            ..self.reader().env(context, &self.command.cells.0)
        }
    }

    /// With `live`, a context that reads the source itself instead of the snapshot, as `capture = "live"` asks.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn viewed<'f>(&self, context: &'f EvalContext, live: bool) -> Cow<'f, EvalContext> {
        if live && context.captured.is_some() {
            Cow::Owned(self.live_context(context))
        } else {
            Cow::Borrowed(context)
        }
    }

    #[inline(never)]
    fn live_context(&self, context: &EvalContext) -> EvalContext {
        let of_gone_source =
            context.captured.filter(|captured| self.state.find(context.party(captured.who)).is_none());
        EvalContext {
            captured: of_gone_source.map(|captured| Captured { at: captured.last_seen, ..captured }),
            ..*context
        }
    }

    #[inline(never)]
    fn evaluate(&self, formula: &Formula, context: &EvalContext, input: f64) -> f64 {
        formula.evaluate(&mut self.env(context, input))
    }

    /// Gives the value, and whether a random number was drawn.
    #[inline(never)]
    fn evaluate_with_dice(&mut self, formula: &Formula, context: &EvalContext, input: f64) -> (f64, bool) {
        if self.is_rehearsing() {
            return (self.evaluate_by_script(formula, context, input), false);
        }
        let mut env = self.env(context, input);
        env.dice = self.take_dice(ForcedDice::for_formula);
        let value = formula.evaluate(&mut env);
        (value, self.return_dice(env.dice))
    }

    #[cold]
    fn evaluate_by_script(&mut self, formula: &Formula, context: &EvalContext, input: f64) -> f64 {
        let Some(rehearsal) = self.rehearsal.take() else { return self.evaluate(formula, context, input) };
        let value = rehearsal.script.value(formula, |dice| {
            let mut env = self.env(context, input);
            env.dice = *dice;
            let value = formula.evaluate(&mut env);
            *dice = env.dice;
            value
        });
        self.rehearsal = Some(rehearsal);
        value
    }

    /// One of the funnel's formulas, which cannot roll.
    #[inline(never)]
    pub(super) fn evaluate_for_hit(
        &self,
        formula: &Formula,
        from: &EvalContext,
        payload: u32,
        target: EntityRef,
        amount: f64,
    ) -> f64 {
        let mut env = self.env(from, amount);
        env.target = target;
        env.event = Some(payload);
        formula.evaluate(&mut env)
    }

    #[inline(never)]
    fn happens(&mut self, formula: &Formula, chance: f64) -> (bool, bool) {
        if let Some(rehearsal) = &mut self.rehearsal {
            return (rehearsal.script.happens(formula, chance), false);
        }
        let mut dice = self.take_dice(ForcedDice::for_chance);
        let happens = dice.happens(chance);
        (happens, self.return_dice(dice))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn take_dice(&self, force: impl FnOnce(&ForcedDice, Generator) -> Numbers) -> Dice {
        let generator = self.state.globals.generator;
        let numbers = || match &self.host.forced_dice {
            None => Numbers::World(generator),
            Some(forced) => force(forced, generator),
        };
        Dice { generator: matches!(self.mode, RunMode::Live).then(numbers), drew: false }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn return_dice(&mut self, dice: Dice) -> bool {
        match dice.generator {
            Some(Numbers::World(generator)) => self.state.globals.generator = generator,
            Some(Numbers::Forced(forced)) => self.state.globals.generator = forced.generator,
            _ => {}
        }
        dice.drew
    }

    /// A preview lists the places where the real command may go another way.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn note_draw(&mut self, drew: bool, location: &RuleLocation) {
        if drew && matches!(self.mode, RunMode::Preview { .. }) {
            self.command.chances.push(location.place(self.rules));
        }
    }

    /// The context for an instance's later formulas, over a copy of the instance's cells.
    #[inline(never)]
    pub(crate) fn instance_context(&mut self, key: InstanceKey) -> EvalContext {
        let instance = self.state.instance(key.at);
        let owner = Owner::Effect(instance.effect);
        let effect = &self.rules.effects[instance.effect];
        let layout = &effect.layout;
        let start = self.command.cells.end();
        if layout.len > 0 {
            self.command.cells.0.extend_from_slice(self.state.cells(effect, instance));
        }
        let place = |offset: usize| start + offset as u32;
        let captured = Captured {
            owner,
            who: Who::Source,
            at: place(layout.captures),
            last_seen: place(layout.last_seen),
        };
        EvalContext {
            source_kind: instance.source_kind,
            magnitude: instance.magnitude,
            stacks: instance.stacks,
            params: start,
            captured: (!effect.captures.is_empty()).then_some(captured),
            hit_context: layout.context.filter(|&offset| self.state.cell(instance, offset) != 0).map(place),
            instance: Some(key),
            ability: instance.ability.get(),
            has_ability_tags: false,
            ..EvalContext::new(owner, instance.source, self.state.reference(key.slot))
        }
    }
}
