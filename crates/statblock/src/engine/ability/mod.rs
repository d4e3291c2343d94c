//! Abilities: activating them, running them, and the hits that come of them later.

pub(super) mod cooldown;

use smallvec::SmallVec;

use crate::api::{Activation, Aim, Detail, HitContext};
use crate::base::error::Error;
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{AbilityId, AbilityIx};
use crate::base::time::Nanos;
use crate::engine::{Engine, InBatch, Move, OnFault, Rank, ResolvedArgs, Routine, Task};
use crate::formula::Who;
use crate::query::{AbilityUse, Captured, EvalContext, EventPayload, Reader, Targets};
use crate::rules::{Ability, Effect, Listens, TriggerKind};
use crate::state::{CueSource, Flags, Held, HoldKind, Owner, Running, Slot, SparseKey, SparseRecord};

/// A request that has passed [`Engine::check_activation`].
pub(crate) struct CheckedActivation {
    ability: AbilityIx,
    user: Entity,
    slot: Slot,
    /// Where the ability's params start in the command's cells.
    params: u32,
    hit_context: Option<u32>,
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
    #[inline(always)]
    pub(crate) fn check_activation(
        &mut self,
        user: Entity,
        aim: &Aim,
        batch: Option<InBatch<'_>>,
    ) -> Result<CheckedActivation, Error> {
        let target = aim.first_target(user).reference();
        if self.state.needs_prefetch() {
            self.prefetch_for_checks(Slot(user.index), Slot(target.index));
        }
        let (slot, ability) = self.reader().aimed(user, aim)?;
        let hit_context = self.hit_context(aim.hit_context.as_deref())?;
        let params = self.command.cells.end();
        if self.rules.abilities[ability].params.len() > 0 {
            self.store_granted_params(slot, ability, batch);
        }
        let usage =
            AbilityUse { ability, user: slot, target, params: &self.command.cells.0[params as usize..] };
        self.reader().check_ready(&usage, aim.other_targets())?;
        Ok(CheckedActivation { ability, user, slot, params, hit_context })
    }

    #[inline(never)]
    fn store_granted_params(&mut self, slot: Slot, ability: AbilityIx, batch: Option<InBatch<'_>>) {
        let params =
            batch.map_or_else(|| self.reader().granted_params(slot, ability), |batch| batch.params.into());
        self.command.cells.add(params);
    }

    /// Activates an ability with `on_event`. The user is also the target.
    pub(crate) fn activate_by_event(&mut self, slot: Slot, ability: AbilityIx) -> Result<(), Error> {
        let aim = Aim::from(self.rules.id::<AbilityId>(ability));
        let checked = self.check_activation(self.reader().entity(slot), &aim, None)?;
        self.stage_activation(&checked, &aim, None).map(drop)
    }

    #[inline(never)]
    pub(crate) fn stage_activation(
        &mut self,
        checked: &CheckedActivation,
        aim: &Aim,
        batch: Option<InBatch<'_>>,
    ) -> Result<StagedActivation, Error> {
        let &CheckedActivation { ability: index, user, slot, params, hit_context } = checked;
        let ability = &self.rules.abilities[index];
        let target = aim.first_target(user).reference();
        if self.state.needs_prefetch() {
            self.prefetch_for_actions(slot, Slot(target.index));
        }
        for (vital, cost) in &ability.costs {
            let usage = AbilityUse {
                ability: index,
                user: slot,
                target,
                params: &self.command.cells.0[params as usize..],
            };
            let cost = self.reader().cost(cost, &usage)?;
            // A batch leaves the costs to the commit, where its earlier commands have had their effect.
            self.reader().check_payable(slot, *vital, if batch.is_some() { 0.0 } else { cost })?;
            self.stage_move(slot, *vital, Move::spend(cost, batch), user.reference());
        }
        let mut context = EvalContext::of_ability(index, user.reference(), target, params);
        context.hit_context = hit_context;
        if aim.targets.len() <= 1 {
            self.use_ability(slot, index, &[target], &context)?;
        } else {
            self.use_ability(
                slot,
                index,
                &aim.targets.iter().map(|target| target.reference()).collect::<Targets>(),
                &context,
            )?;
        }
        let values = self.command.cells.end();
        if !ability.on_hit.is_empty() {
            self.command.cells.0.extend_from_within(params as usize..params as usize + ability.params.len());
            for &query in &ability.captures {
                let answer = self.reader().kept_answer(Some(slot), query);
                self.command.cells.0.push(answer.to_bits());
            }
        }
        Ok(StagedActivation { ability: index, user, values, hit_context })
    }

    #[inline(always)]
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

    /// All that follows once the checks have passed and the costs are staged.
    #[inline(never)]
    fn use_ability(
        &mut self,
        slot: Slot,
        index: AbilityIx,
        targets: &[EntityRef],
        context: &EvalContext,
    ) -> Result<(), Error> {
        let rules = self.rules;
        let ability = &rules.abilities[index];
        let user = context.source;
        let target = self.handle(targets[0]);
        self.record_in_place(slot, || Detail::Activated { ability: rules.id(index), target });
        if rules.effect_index.all_listens.contains(Listens::ACTIVATED) {
            let payload =
                self.add_payload(EventPayload { ability: Some(index), ..EventPayload::new(targets[0]) });
            self.raise(user, TriggerKind::Activated, targets[0], Some(payload));
        }

        self.spend_charge(slot, ability, context)?;
        if !ability.cancels.is_empty() {
            self.cancel_where(slot, |_, _, running| rules.any_under(&running.tags, &ability.cancels));
        }
        if let Some(active) = &ability.active {
            let duration = self.seconds(active, context, &context.owner.key("active"))?;
            self.start_running(slot, index, context, targets, duration)?;
            self.take_ability_hold(HoldKind::User(index), context, &[user])?;
            self.take_ability_hold(HoldKind::Target(index), context, targets)?;
        } else if let Some(cue) = ability.cue {
            self.play_cue(slot, cue, CueSource { source: user, magnitude: 0.0 });
        }
        self.run_actions_on(&ability.actions, context, targets, "do")
    }

    fn start_running(
        &mut self,
        slot: Slot,
        index: AbilityIx,
        context: &EvalContext,
        targets: &[EntityRef],
        duration: Nanos,
    ) -> Result<(), Error> {
        let ability = &self.rules.abilities[index];
        let cells = &mut self.command.cells;
        let start = cells.end() as usize;
        cells.0.extend_from_within(context.params as usize..context.params as usize + ability.params.len());
        if let Some(hit_context) = context.hit_context {
            cells.0.extend_from_within(hit_context as usize..hit_context as usize + Effect::CONTEXT_CELLS);
        }
        cells.add(targets.iter().map(|target| target.to_bits()));
        let running = Running {
            ability: index,
            has_hit_context: context.hit_context.is_some(),
            serial: self.state.next_serial()?,
            ends: self.state.own_now(slot).saturating_add(duration),
            cells: self.state.add(&cells.0[start..]),
        };
        self.state.set_sparse_record(slot, SparseRecord::Running(running));
        self.defer_counters(
            slot,
            ability.counters(),
            true,
            CueSource { source: context.source, magnitude: 0.0 },
        );
        if duration == 0 {
            self.follow_up(slot, Rank::Then, Task::Finish(index));
        } else {
            self.set_timer(self.reader().running_timer(slot, index));
        }
        Ok(())
    }

    fn take_ability_hold(
        &mut self,
        kind: HoldKind,
        context: &EvalContext,
        holders: &[EntityRef],
    ) -> Result<(), Error> {
        for &target in holders.iter().filter(|_| kind.effects(self.rules).next().is_some()) {
            if let Some(slot) = self.state.find_local(target) {
                self.take_hold(slot, kind, &ResolvedArgs::default(), &EvalContext { target, ..*context })?;
            }
        }
        Ok(())
    }

    /// Looks for the hold even if the rules give it no effects, since a reload may have removed them after it was
    /// taken.
    pub(crate) fn release_ability_hold(&mut self, kind: HoldKind, user: EntityRef, holder: EntityRef) {
        let Some(slot) = self.state.find_local(holder) else { return };
        if let Some(position) =
            self.state.list::<Held>(slot).iter().rposition(|held| held.kind == kind && held.source == user)
        {
            self.release_hold(slot, position);
        }
    }

    /// Ends a running ability, and gives the context and targets for its last actions.
    fn stop_running(&mut self, slot: Slot, running: Running, cancelled: bool) -> (EvalContext, Targets) {
        let ability = &self.rules.abilities[running.ability];
        let user = self.state.reference(slot);
        let targets: Targets =
            running.targets(ability, self.state).iter().copied().map(EntityRef::from_bits).collect();
        let params = self.command.cells.add(self.state.items(running.cells).iter().copied());
        let hit_context = running.has_hit_context.then_some(params + ability.params.len() as u32);
        let context =
            EvalContext::of_ability(running.ability, user, targets.first().copied().unwrap_or(user), params);
        self.state.release(running.cells);
        self.state.remove_sparse_record(slot, SparseKey::Running(running.ability));
        self.defer_counters(slot, ability.counters(), false, CueSource { source: user, magnitude: 0.0 });
        self.record(slot, Detail::AbilityEnded { ability: self.rules.id(running.ability), cancelled });
        self.release_ability_hold(HoldKind::User(running.ability), user, user);
        targets
            .iter()
            .for_each(|&target| self.release_ability_hold(HoldKind::Target(running.ability), user, target));
        (EvalContext { hit_context, ..context }, targets)
    }

    /// Ends a running ability whose `active` time is up.
    #[inline(never)]
    pub(crate) fn finish_ability(&mut self, slot: Slot, index: AbilityIx) {
        let Some(running) = self.state.running(slot, index) else { return };
        let actions = &self.rules.abilities[index].on_end;
        let has_acted = !actions.is_empty()
            && self.transact_or_report(slot, OnFault::Report, |engine| {
                let (context, targets) = engine.stop_running(slot, running, false);
                engine.run_actions_on(actions, &context, &targets, "on_end")
            });
        // If `on_end` fails, the ability ends without those actions.
        if !has_acted {
            self.transact_surely(|engine| drop(engine.stop_running(slot, running, false)));
        }
    }

    /// Says whether the ability was running.
    pub(crate) fn cancel_ability(&mut self, slot: Slot, index: AbilityIx) -> bool {
        let Some(running) = self.state.running(slot, index) else { return false };
        let (context, targets) = self.stop_running(slot, running, true);
        if !self.rules.abilities[index].on_cancel.is_empty() {
            let start = self.command.cells.add(targets.iter().map(|target| target.to_bits()));
            let routine = Routine::Cancel { ability: index, targets: (start, targets.len() as u32) };
            self.follow_up_with(slot, Rank::Effect, routine, context);
        }
        true
    }

    #[inline]
    pub(crate) fn cancel_where(
        &mut self,
        slot: Slot,
        matches: impl Fn(Reader<'_>, AbilityIx, &Ability) -> bool,
    ) {
        let mut next = AbilityIx(0);
        while self.state.flag(slot, Flags::RUNNING) {
            let Some(Running { ability, .. }) = self.state.running_from(slot, next).next() else { return };
            if matches(self.reader(), ability, &self.rules.abilities[ability]) {
                self.cancel_ability(slot, ability);
            }
            next = AbilityIx(ability.0 + 1);
        }
    }

    /// Ends the running abilities of an entity that is despawning. Nobody is left for `on_cancel` to act as.
    /// Gives the holds that they may have on their targets.
    pub(crate) fn discard_running(&mut self, slot: Slot) -> SmallVec<[(HoldKind, EntityRef); 8]> {
        let mut holds = SmallVec::new();
        loop {
            let Some(running) = self.state.running_abilities(slot).next() else { return holds };
            let targets = running.targets(&self.rules.abilities[running.ability], self.state).iter();
            holds
                .extend(targets.map(|&bits| (HoldKind::Target(running.ability), EntityRef::from_bits(bits))));
            self.record(
                slot,
                Detail::AbilityEnded { ability: self.rules.id(running.ability), cancelled: true },
            );
            self.state.release(running.cells);
            self.state.remove_sparse_record(slot, SparseKey::Running(running.ability));
        }
    }

    pub(crate) fn land_hit(&mut self, activation: &Activation, target: Entity) -> Result<(), Error> {
        let reader = self.reader();
        reader.check_world(activation.user.world)?;
        reader.slot(target)?;
        let index = reader.index(activation.ability)?;
        let ability = &self.rules.abilities[index];
        let values = reader.activation_values(activation)?;
        let params = self.command.cells.add_numbers(values);
        let at = params + ability.params.len() as u32;
        let context = EvalContext {
            captured: Some(Captured { owner: Owner::Ability(index), who: Who::Source, at, last_seen: at }),
            hit_context: self.hit_context(activation.hit_context.as_deref())?,
            ..EvalContext::of_ability(index, activation.user.reference(), target.reference(), params)
        };
        self.run_actions(&ability.on_hit, &context, "on_hit")
    }
}
