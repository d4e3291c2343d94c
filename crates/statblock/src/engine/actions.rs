//! Staging the actions of effects, abilities, triggers and vitals.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Engine, HitPart, HitSpec, Move, ParamValues, Rank, ResolvedArgs, Task};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::EntityRef;
use crate::base::ids::{DamageTypeIx, ParamIx, TagIx};
use crate::base::{limits, number};
use crate::formula::{Formula, Who};
use crate::query::{EvalContext, Feeds};
use crate::rules::{Action, ActionKind, Entry, Link};
use crate::state::{Deferred, RuleLocation, Slot};

impl Engine<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn run_actions(
        &mut self,
        actions: &[Action],
        context: &EvalContext,
        key: &'static str,
    ) -> Result<(), Error> {
        for (index, action) in actions.iter().enumerate() {
            self.run_action(action, context, &context.owner.key(key).at(index), false)?;
        }
        Ok(())
    }

    /// Runs an action that is aimed at the target once per target, and any other action once.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn run_actions_on(
        &mut self,
        actions: &[Action],
        context: &EvalContext,
        targets: &[EntityRef],
        key: &'static str,
    ) -> Result<(), Error> {
        if let [only] = targets
            && *only == context.target
        {
            return self.run_actions(actions, context, key);
        }
        self.run_actions_on_each(actions, context, targets, key)
    }

    #[inline(never)]
    fn run_actions_on_each(
        &mut self,
        actions: &[Action],
        context: &EvalContext,
        targets: &[EntityRef],
        key: &'static str,
    ) -> Result<(), Error> {
        for (index, action) in actions.iter().enumerate() {
            let count = if action.to == Who::Target { targets.len() } else { 1 };
            for (position, &target) in targets.iter().enumerate().take(count) {
                self.run_action(
                    action,
                    &self.for_target(context, position, target),
                    &context.owner.key(key).at(index),
                    count > 1,
                )?;
            }
        }
        Ok(())
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn count_action(&mut self) -> Result<(), Error> {
        self.transaction.actions += 1;
        self.command.effort += 1;
        if self.transaction.actions > limits::ACTIONS { Err(too_many_actions()) } else { Ok(()) }
    }

    /// Runs an application or a hook inside the action that has led to it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if self.transaction.nesting >= limits::NESTED_EFFECTS {
            return Err(too_deep());
        }
        self.transaction.nesting += 1;
        let result = run(self);
        self.transaction.nesting -= 1;
        result
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn run_action(
        &mut self,
        action: &Action,
        context: &EvalContext,
        location: &RuleLocation,
        for_each: bool,
    ) -> Result<(), Error> {
        match action.link {
            None => self.act_on(context.party(action.to), action, context, location, for_each),
            Some(link) => self.act_along(link, action, context, location),
        }
    }

    #[cold]
    fn act_along(
        &mut self,
        link: Link,
        action: &Action,
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<(), Error> {
        self.count_action()?;
        if self.transaction.dirty_entities.is_in_hook {
            self.show_staged_changes();
        }
        match (link, self.state.find(context.source)) {
            (Link::SourceOf(matcher), _) => {
                let source = self.reader().source_of(context.source, matcher);
                self.state
                    .find(source)
                    .map_or(Ok(()), |_| self.act_on(source, action, context, location, false))
            }
            (Link::Holders(matcher), Some(actor)) => {
                self.reader().holders(actor, matcher).into_iter().try_for_each(|(_, holder)| {
                    let target = self.state.reference(holder);
                    self.act_on(target, action, &EvalContext { target, ..*context }, location, true)
                })
            }
            (Link::Holders(_), None) => Ok(()),
        }
    }

    #[inline(never)]
    fn act_on(
        &mut self,
        recipient: EntityRef,
        action: &Action,
        context: &EvalContext,
        location: &RuleLocation,
        for_each: bool,
    ) -> Result<(), Error> {
        self.count_action()?;
        self.transaction.actor = context.source;
        if self.transaction.dirty_entities.is_in_hook {
            self.show_staged_changes();
        }
        let viewed;
        let seen = if action.live {
            viewed = self.viewed(context, true);
            &*viewed
        } else {
            context
        };
        if let ActionKind::Then(actions) = &action.kind {
            return self.stage_then(recipient, action, actions, context, location, for_each);
        }
        if let ActionKind::Activate { ability, is_free, ref rank } = action.kind {
            return self.stage_rule_use(action, (ability, is_free, rank), recipient, seen, location);
        }
        let Some(slot) = self.state.find_local(recipient) else { return Ok(()) };
        if !self.passes(&action.condition, &action.chance, seen, location)? {
            if self.keeps_refusals() {
                self.note_skipped_action(slot, action, context.source, location);
            }
            return Ok(());
        }
        let of_other;
        let doer = match action.from {
            None => seen,
            Some(from) => {
                of_other = self.in_name_of(from, seen);
                &of_other
            }
        };
        let Err(error) = self.stage_action(action, slot, seen, doer, location) else { return Ok(()) };
        if self.keeps_refusals() {
            self.note_refused_action(slot, action, doer.source, location, &error);
        }
        if error.is_refusal() { Ok(()) } else { Err(error) }
    }

    #[inline(never)]
    fn stage_then(
        &mut self,
        target: EntityRef,
        action: &Action,
        actions: &Arc<[Action]>,
        context: &EvalContext,
        location: &RuleLocation,
        for_each: bool,
    ) -> Result<(), Error> {
        // A `then` goes on without its target, since its own actions may be aimed elsewhere.
        if let Some(slot) = self.state.find_local(target).or_else(|| self.state.find_local(context.source))
            && self.passes(&action.condition, &action.chance, &self.viewed(context, action.live), location)?
        {
            let context = self.keep_context(EvalContext { target, ..*context });
            self.follow_up(slot, Rank::Then, Task::Then { actions: actions.clone(), context, for_each });
        }
        Ok(())
    }

    /// The action's formulas are read in `context`. `doer` is the same, but with the party of `from` as the source.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn stage_action(
        &mut self,
        action: &Action,
        slot: Slot,
        context: &EvalContext,
        doer: &EvalContext,
        location: &RuleLocation,
    ) -> Result<(), Error> {
        let resolve = |engine: &mut Self, formula: &Formula, feeds| {
            engine.action_number(action, formula, context, location, feeds)
        };
        let optional = |engine: &mut Self, formula: &Option<Formula>| {
            formula.as_ref().map(|formula| resolve(engine, formula, Feeds::Instant)).transpose()
        };
        match &action.kind {
            ActionKind::Vital { vital, change, amount } => {
                self.reader().check_pool(slot, *vital)?;
                let amount = resolve(self, amount, Feeds::Vital(*vital))?;
                self.stage_move(slot, *vital, Move::Change(*change, amount), context.source);
            }
            ActionKind::Damage { parts, is_raw, tags, params } => {
                self.reader().check_alive(slot)?;
                let (mut one, mut several);
                let resolved: &mut [HitPart] = if let [(kind, amount)] = &parts[..] {
                    one = [HitPart::new(*kind, self.number(amount, context, location)?)];
                    &mut one
                } else {
                    several = self.resolve_parts(parts, context, location)?;
                    &mut several
                };
                let params = self.resolve_hit_params(params, context, location)?;
                self.finish_amounts(action, resolved, (tags, params), context, location)?;
                self.damage(slot, &HitSpec { parts: resolved, tags, params, is_raw: *is_raw }, doer)?;
            }
            ActionKind::Heal { amount, is_raw, tags, params } => {
                self.reader().check_alive(slot)?;
                let parts = &mut [HitPart::new(None, self.number(amount, context, location)?)];
                let params = self.resolve_hit_params(params, context, location)?;
                self.finish_amounts(action, parts, (tags, params), context, location)?;
                self.heal(slot, &HitSpec { parts, tags, params, is_raw: *is_raw }, doer)?;
            }
            &ActionKind::Base { attribute, change, ref amount } => {
                let amount = resolve(self, amount, Feeds::Base(attribute))?;
                self.defer(slot, Deferred::Base { attribute, change, amount, location: *location });
            }
            ActionKind::Apply(entry) => {
                let mut values = ResolvedArgs {
                    calculation: action.calculation.map(|index| (index, *location)),
                    ..ResolvedArgs::default()
                };
                self.resolve_entry(entry, context, location, &mut values)?;
                self.nested(|engine| engine.apply(slot, entry.effect, &values, doer))?;
            }
            ActionKind::Remove { effect, stacks, by } => {
                let stacks = optional(self, stacks)?.map(number::count);
                self.remove_stacks(slot, *effect, stacks, self.sources_for(*by, context))?;
            }
            &ActionKind::Cooldown { abilities, change, ref amount } => {
                let amount = resolve(self, amount, Feeds::Instant)?;
                let rules = self.rules;
                match abilities.only() {
                    Some(ability) => _ = self.change_cooldown(slot, ability, change, amount),
                    None => self.change_cooldowns(
                        slot,
                        |ability| abilities.matches(rules, ability),
                        change,
                        amount,
                    ),
                }
            }
            ActionKind::Cancel(abilities) => {
                self.cancel_where(slot, |reader, ability, _| abilities.matches(reader.rules, ability));
            }
            ActionKind::Cleanse { tag, count, by } => {
                let count = optional(self, count)?.map(number::count);
                self.cleanse(slot, *tag, count, self.sources_for(*by, context));
            }
            ActionKind::Tag(tag) => self.add_loose_tag(slot, *tag),
            ActionKind::Untag(tag) => drop(self.take_loose_tag(slot, *tag)),
            ActionKind::Emit { tag, magnitude } => {
                let magnitude =
                    resolve(self, magnitude.as_ref().unwrap_or(&Formula::constant(0.0)), Feeds::Instant)?;
                self.emit(slot, *tag, doer.source, magnitude);
            }
            ActionKind::Stacks(change) => {
                let change = resolve(self, change, Feeds::Instant)?;
                if let Some(instance) = context.instance {
                    self.change_stacks(instance, number::round(change) as i64)?;
                }
            }
            ActionKind::Retime { matcher, change, amount, by } => {
                let seconds = resolve(self, amount, Feeds::Instant)?;
                self.retime(
                    slot,
                    self.rules.matching(matcher),
                    self.sources_for(*by, context),
                    *change,
                    seconds,
                );
            }
            ActionKind::Var { var, change, amount } => {
                let amount = resolve(self, amount, Feeds::Instant)?;
                self.change_var(context, *var, *change, amount)?;
            }
            ActionKind::Kill => self.stage_kill(slot, doer.source)?,
            ActionKind::Revive(fraction) => {
                let fraction = resolve(self, fraction, Feeds::Instant)?;
                if fraction > 0.0 {
                    self.stage_revival(slot, number::min(fraction, 1.0))?;
                }
            }
            ActionKind::Then(_) | ActionKind::Activate { .. } => {}
        }
        Ok(())
    }

    #[inline(never)]
    fn resolve_parts(
        &mut self,
        parts: &[(Option<DamageTypeIx>, Formula)],
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<SmallVec<[HitPart; 4]>, Error> {
        parts
            .iter()
            .map(|(kind, amount)| Ok(HitPart::new(*kind, self.number(amount, context, location)?)))
            .collect()
    }

    /// No part is left below 0.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn finish_amounts(
        &mut self,
        action: &Action,
        parts: &mut [HitPart],
        labels: (&[TagIx], Option<u32>),
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<(), Error> {
        if action.calculation.is_some() {
            self.calculate_parts(action, parts, labels, context, location)?;
        }
        for part in parts.iter_mut().filter(|part| part.amount < 0.0) {
            part.amount = 0.0;
        }
        Ok(())
    }

    /// Passes each part of a hit through the action's calculation, which can see the hit's tags and params.
    #[inline(never)]
    fn calculate_parts(
        &mut self,
        action: &Action,
        parts: &mut [HitPart],
        (tags, params): (&[TagIx], Option<u32>),
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<(), Error> {
        let is_damage = matches!(action.kind, ActionKind::Damage { .. });
        for part in parts {
            let spec = HitSpec { parts: &[*part], tags, params, is_raw: false };
            let payload = self.describe_hit(context.target, &spec, context, is_damage);
            let amount =
                self.calculate(action.calculation, part.amount, context, location, Feeds::Hit(payload));
            self.command.payloads.pop();
            part.amount = amount?;
        }
        Ok(())
    }

    /// One of an action's numbers, after its calculation.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn action_number(
        &mut self,
        action: &Action,
        formula: &Formula,
        context: &EvalContext,
        location: &RuleLocation,
        feeds: Feeds,
    ) -> Result<f64, Error> {
        let input = self.number(formula, context, location)?;
        self.calculate(action.calculation, input, context, location, feeds)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn resolve_hit_params(
        &mut self,
        params: &[(ParamIx, Formula)],
        context: &EvalContext,
        location: &RuleLocation,
    ) -> Result<Option<u32>, Error> {
        if params.is_empty() {
            return Ok(None);
        }
        let mut values = ParamValues::new();
        self.resolve_params(params, context, location, &mut values)?;
        Ok(Some(self.store_hit_params(&values)))
    }

    /// Evaluates what an `apply` action or a hold gives its effect.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn resolve_entry(
        &mut self,
        entry: &Entry,
        context: &EvalContext,
        location: &RuleLocation,
        values: &mut ResolvedArgs,
    ) -> Result<(), Error> {
        values.magnitude = self.optional(&entry.magnitude, context, location)?;
        if let Some(duration) = &entry.duration {
            values.duration = Some(self.seconds(duration, context, location)?);
        }
        values.stacks = self.optional(&entry.stacks, context, location)?.map(number::count);
        self.resolve_params(&entry.params, context, location, &mut values.params)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn resolve_params(
        &mut self,
        params: &[(ParamIx, Formula)],
        context: &EvalContext,
        location: &RuleLocation,
        values: &mut ParamValues,
    ) -> Result<(), Error> {
        for (param, formula) in params {
            values.push((*param, self.number(formula, context, location)?));
        }
        Ok(())
    }
}

#[cold]
fn too_many_actions() -> Error {
    Error::text(ErrorKind::LimitReached, format_args!("one transaction ran over {} actions", limits::ACTIONS))
}

#[cold]
fn too_deep() -> Error {
    Error::text(
        ErrorKind::LimitReached,
        format_args!("effects and hooks applied each other over {} deep", limits::NESTED_EFFECTS),
    )
}
