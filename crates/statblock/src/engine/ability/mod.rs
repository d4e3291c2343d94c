//! Abilities: activating them, running them, and the hits that come of them later.

mod by_rules;
mod cooldown;
mod running;
mod targets;
mod timeline;
mod watch;

pub(crate) use by_rules::RuleUse;
use smallvec::SmallVec;

use crate::api::{Activation, Aim, Detail, HitContext};
use crate::base::error::{Error, ParamTaker};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{AbilityIx, ParamId};
use crate::engine::{Engine, InBatch, Move, ParamValues, hook};
use crate::formula::Who;
use crate::query::{AbilityUse, Captured, EvalContext, EventPayload};
use crate::rules::{Ability, Effect, HookPoint, Listens, TriggerKind};
use crate::state::{CueSource, Owner, Running, Slot, Span};

/// A request that has passed [`Engine::check_activation`].
pub(crate) struct CheckedActivation {
    ability: AbilityIx,
    user: Entity,
    slot: Slot,
    /// Where the ability's params start in the command's cells.
    params: u32,
    hit_context: Option<u32>,
    /// The use pays nothing, and takes no charge.
    is_free: bool,
}

/// An [`Activation`] whose numbers are still in the command's cells.
#[derive(Clone, Copy)]
pub(crate) struct StagedActivation {
    ability: AbilityIx,
    user: Entity,
    /// Where the ability's params and captures start in the cells, if the ability has an `on_hit`.
    values: u32,
    hit_context: Option<u32>,
}

impl Engine<'_> {
    /// Every check but the costs. It changes nothing but the command's cells.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn check_activation(
        &mut self,
        user: Entity,
        aim: &Aim,
        batch: Option<InBatch<'_>>,
    ) -> Result<CheckedActivation, Error> {
        self.check_use(user, aim, batch, false)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn check_use(
        &mut self,
        user: Entity,
        aim: &Aim,
        batch: Option<InBatch<'_>>,
        is_free: bool,
    ) -> Result<CheckedActivation, Error> {
        let checked = self.prepare_use(user, aim, batch, is_free)?;
        let params = &self.command.cells.0[checked.params as usize..];
        self.reader().check_ready(checked.slot, checked.ability, params, aim, is_free)?;
        Ok(checked)
    }

    /// Checks only the handles. An estimate makes no other check.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn prepare_use(
        &mut self,
        user: Entity,
        aim: &Aim,
        batch: Option<InBatch<'_>>,
        is_free: bool,
    ) -> Result<CheckedActivation, Error> {
        if self.state.needs_prefetch() {
            self.prefetch_for_checks(Slot(user.index), Slot(aim.first_target(user).index));
        }
        let (slot, ability) = self.reader().aimed(user, aim)?;
        let hit_context = self.hit_context(aim.hit_context.as_deref())?;
        let params = self.command.cells.end();
        if self.rules.abilities[ability].params.len() > 0 {
            self.store_granted_params(slot, ability, aim, batch);
        }
        Ok(CheckedActivation { ability, user, slot, params, hit_context, is_free })
    }

    #[inline(never)]
    fn store_granted_params(
        &mut self,
        slot: Slot,
        ability: AbilityIx,
        aim: &Aim,
        batch: Option<InBatch<'_>>,
    ) {
        let params =
            batch.map_or_else(|| self.reader().aimed_params(slot, ability, aim), |batch| batch.params.into());
        self.command.cells.add(params);
    }

    #[inline(never)]
    pub(crate) fn stage_activation(
        &mut self,
        checked: &CheckedActivation,
        aim: &Aim,
        batch: Option<InBatch<'_>>,
    ) -> Result<StagedActivation, Error> {
        let &CheckedActivation { ability: index, user, slot, params, hit_context, is_free } = checked;
        let ability = &self.rules.abilities[index];
        if self.state.needs_prefetch() {
            self.prefetch_for_actions(slot, Slot(aim.first_target(user).index));
        }
        let target = self.reader().first_target(index, user.reference(), &aim.targets);
        let context =
            EvalContext { hit_context, ..EvalContext::of_ability(index, user.reference(), target, params) };
        if !ability.lets.is_empty() {
            self.renew_lets(ability, &context, |_| false)?;
        }
        let owed = self.command.cells.end();
        for cost @ &(vital, _) in &ability.costs {
            let mut amount = 0.0;
            if !is_free {
                amount = self.reader().cost(cost, &self.usage(checked, target))?;
                // A batch leaves the costs to the commit, where its earlier commands have had their effect.
                let is_checked_later = batch.is_some() && !ability.pays_at_finish;
                self.reader().check_payable(slot, vital, if is_checked_later { 0.0 } else { amount })?;
            }
            if ability.pays_at_finish {
                self.command.cells.add_numbers([amount]);
            } else if !is_free {
                self.stage_move(slot, vital, Move::spend(amount, batch), user.reference());
            }
        }
        self.use_ability(checked, aim.other_targets(), &context, owed)?;
        let values = if ability.on_hit.is_empty() { 0 } else { self.keep_values(slot, ability, params) };
        Ok(StagedActivation { ability: index, user, values, hit_context })
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn usage(&self, checked: &CheckedActivation, target: EntityRef) -> AbilityUse<'_> {
        let params = &self.command.cells.0[checked.params as usize..];
        AbilityUse { ability: checked.ability, user: checked.slot, target, params }
    }

    /// Adds the use's params and then its captures to the command's cells, and gives where those start.
    fn keep_values(&mut self, slot: Slot, ability: &Ability, params: u32) -> u32 {
        let start = self.command.cells.end();
        self.command.cells.0.extend_from_within(params as usize..params as usize + ability.params.len());
        for &query in &ability.captures {
            let answer = self.reader().kept_answer(Some(slot), query);
            self.command.cells.0.push(answer.to_bits());
        }
        start
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn activation(&self, staged: StagedActivation) -> Activation {
        let ability = &self.rules.abilities[staged.ability];
        let cells = &self.command.cells;
        let mut values = SmallVec::new();
        if !ability.on_hit.is_empty() {
            values.extend(
                (0..ability.params.len() + ability.captures.len())
                    .map(|position| cells.number(staged.values, position)),
            );
        }
        let hit_context = staged
            .hit_context
            .map(|start| Box::new(HitContext::from_cells(cells.slice(start, Effect::CONTEXT_CELLS))));
        Activation {
            ability: self.rules.id(staged.ability),
            user: staged.user,
            rules: self.rules.fingerprint,
            values,
            hit_context,
        }
    }

    /// All that follows once the checks have passed and the costs are staged. `owed` is where the costs that are left
    /// for the finish start in the command's cells.
    #[inline(never)]
    fn use_ability(
        &mut self,
        checked: &CheckedActivation,
        other_targets: &[Entity],
        context: &EvalContext,
        owed: u32,
    ) -> Result<(), Error> {
        let &CheckedActivation { ability: index, slot, is_free, .. } = checked;
        let rules = self.rules;
        let ability = &rules.abilities[index];
        let user = context.source;
        if ability.restarts {
            self.cancel_ability(slot, index);
        }
        let target = self.handle(context.target);
        self.record_in_place(slot, || Detail::Activated { ability: rules.id(index), target });
        if rules.effect_index.all_listens.contains(Listens::ACTIVATED) {
            let payload =
                self.add_payload(EventPayload { ability: Some(index), ..EventPayload::new(context.target) });
            self.raise(user, TriggerKind::Activated, context.target, Some(payload));
        }

        let length =
            if is_free { 0 } else { self.reader().cooldown_length(&self.usage(checked, context.target))? };
        let held_charge = self.spend_charge(slot, index, length)?;
        if !ability.cancels.is_empty() {
            self.cancel_where(slot, |_, _, running| rules.any_under(&running.tags, &ability.cancels));
        }
        let active = if ability.active.is_some() {
            self.reader().active_time(&self.usage(checked, context.target))?
        } else {
            None
        };
        let is_plain = other_targets.is_empty()
            && ability.cells_per_target == 0
            && !rules.effect_index.all_listens.contains(Listens::HOOK_ABILITY);
        let narrowed;
        let (context, targets) = if is_plain {
            (context, std::slice::from_ref(&context.target))
        } else {
            narrowed = self.narrow_targets(index, context, other_targets)?;
            (&narrowed.0, &narrowed.1[..])
        };
        let Some(active) = active else {
            if let Some(cue) = ability.cue {
                self.play_cue(slot, cue, CueSource { source: user, magnitude: 0.0 });
            }
            return self.run_actions_on(&ability.actions, context, targets, "do");
        };
        let steps = self.command.cells.end();
        self.time_steps(index, context, |at| active.scale(at))?;
        let running = Running {
            ability: index,
            has_hit_context: context.hit_context.is_some(),
            is_free,
            serial: self.state.next_serial()?,
            ends: self.state.clock_now(slot, ability.active_clock).saturating_add(active.actual),
            duration: active.actual,
            held_charge,
            cells: Span::default(),
        };
        self.start_running(slot, running, context, targets, (owed, steps))?;
        self.run_actions_on(&ability.actions, context, targets, "do")?;
        if !ability.timeline.is_empty() {
            self.queue_first_steps(slot, &running, steps);
        }
        Ok(())
    }

    /// `given` are params that take the place of the activation's.
    pub(crate) fn land_hit(
        &mut self,
        activation: &Activation,
        target: Entity,
        given: &[(ParamId, f64)],
    ) -> Result<(), Error> {
        let reader = self.reader();
        reader.check_world(activation.user.world)?;
        let slot = reader.slot(target)?;
        let index = reader.index(activation.ability)?;
        let ability = &self.rules.abilities[index];
        let values = reader.activation_values(activation)?;
        let mut renewed = ParamValues::new();
        if !given.is_empty() {
            self.check_params(given, ParamTaker::Ability, |param| ability.declares(param), &mut renewed)?;
        }
        let params = self.command.cells.add_numbers(values);
        let at = params + ability.params.len() as u32;
        let context = EvalContext {
            captured: Some(Captured { owner: Owner::Ability(index), who: Who::Source, at, last_seen: at }),
            hit_context: self.hit_context(activation.hit_context.as_deref())?,
            ..EvalContext::of_ability(index, activation.user.reference(), target.reference(), params)
        };
        if self.has_hooks(slot, HookPoint::Ability) && !self.passes_ability_hooks(slot, index, &context)? {
            return Err(hook::blocked());
        }
        if !ability.on_hit.is_empty() && ability.params.len() > 0 {
            self.renew_for_hit(ability, &renewed, &context)?;
        }
        self.run_actions(&ability.on_hit, &context, "on_hit")
    }
}
