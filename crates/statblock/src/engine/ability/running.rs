//! An ability with `active`, from its start to its end.

use smallvec::SmallVec;

use crate::api::Detail;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityIx, VitalIx};
use crate::base::time::NEVER;
use crate::engine::{Engine, Move, OnFault, Rank, ResolvedArgs, Routine, Task};
use crate::query::{EvalContext, Reader, Targets};
use crate::rules::{Ability, Effect};
use crate::state::{CueSource, Flags, Held, HoldKind, Running, Slot, SparseKey, SparseRecord};

impl Engine<'_> {
    /// Stores `running`, which has no cells yet. `owed` and `steps` are where the use's costs and the times of its
    /// timeline start in the command's cells.
    pub(super) fn start_running(
        &mut self,
        slot: Slot,
        mut running: Running,
        context: &EvalContext,
        targets: &[EntityRef],
        (owed, steps): (u32, u32),
    ) -> Result<(), Error> {
        let index = running.ability;
        let ability = &self.rules.abilities[index];
        let layout = running.layout(ability);
        let start = self.keep_values(slot, ability, context.params);
        let cells = &mut self.command.cells;
        let mut copy = |from: u32, len: usize| cells.0.extend_from_within(from as usize..from as usize + len);
        copy(owed, layout.costs.len());
        copy(steps, layout.steps.len());
        if let Some(hit_context) = context.hit_context {
            copy(hit_context, Effect::CONTEXT_CELLS);
        }
        cells.add(targets.iter().map(|target| target.to_bits()));
        let first = context.params as usize;
        cells.0.extend_from_within(
            first + ability.cells_per_target..first + targets.len() * ability.cells_per_target,
        );
        // An entry at 0 is a follow-up, and one past the end never runs.
        let now = self.state.clock_now(slot, ability.active_clock);
        for at in &mut cells.0[start as usize..][layout.steps] {
            *at = if (1..=running.duration).contains(at) { now.saturating_add(*at) } else { NEVER };
        }
        running.cells = self.state.add(&cells.0[start as usize..]);
        self.state.set_sparse_record(slot, SparseRecord::Running(running));
        self.defer_counters(
            slot,
            ability.counters(),
            true,
            CueSource { source: context.source, magnitude: 0.0 },
        );
        if running.duration > 0 {
            self.set_timer(self.reader().running_timer(slot, index));
        } else if ability.timeline.is_empty() {
            self.follow_up(slot, Rank::Then, Task::Finish { ability: index, serial: running.serial });
        }
        self.watch_targets(slot, &running);
        if !ability.user_hold.effects.is_empty() {
            self.take_ability_hold(&running, HoldKind::User(index), context, &[context.source])?;
        }
        if !ability.target_hold.effects.is_empty() {
            self.take_ability_hold(&running, HoldKind::Target(index), context, targets)?;
        }
        Ok(())
    }

    /// Stops once the `on_apply` of a held effect has cancelled the use.
    fn take_ability_hold(
        &mut self,
        running: &Running,
        kind: HoldKind,
        context: &EvalContext,
        holders: &[EntityRef],
    ) -> Result<(), Error> {
        for (position, &target) in holders.iter().enumerate() {
            let user = self.state.find(context.source);
            if user.is_none_or(|user| self.state.running_use(user, running.ability, running.serial).is_none())
            {
                break;
            }
            if let Some(slot) = self.state.find_local(target) {
                self.take_hold(
                    slot,
                    kind,
                    &ResolvedArgs::default(),
                    &self.for_target(context, position, target),
                )?;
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

    /// The context and the targets for a running ability's actions, over a copy of its cells.
    pub(super) fn running_context(&mut self, slot: Slot, running: &Running) -> (EvalContext, Targets) {
        let ability = &self.rules.abilities[running.ability];
        let targets: Targets =
            running.targets(ability, self.state).iter().copied().map(EntityRef::from_bits).collect();
        let params = self.command.cells.add(self.state.items(running.cells).iter().copied());
        let hit_context =
            running.has_hit_context.then(|| params + running.layout(ability).hit_context.start as u32);
        let context =
            EvalContext::of_ability(running.ability, self.state.reference(slot), targets[0], params);
        let mut context = EvalContext { hit_context, ..context };
        if !ability.lets.is_empty() {
            self.restore_lets(running, &mut context, &targets);
        }
        (context, targets)
    }

    /// Lays the copies of the params side by side, as [`Self::for_target`] needs them.
    #[cold]
    fn restore_lets(&mut self, running: &Running, context: &mut EvalContext, targets: &[EntityRef]) {
        let ability = &self.rules.abilities[running.ability];
        let first = &self.state.items(running.cells)[..ability.params.len()];
        context.params =
            self.command.cells.add(first.iter().chain(running.later_params(ability, self.state)).copied());
        for (position, &target) in targets.iter().enumerate() {
            // A value that fails stays NaN, and so fails the action that reads the value.
            _ = self.renew_lets(ability, &self.for_target(context, position, target), |_| false);
        }
    }

    /// Ends a running ability, and gives the context and targets for its last actions.
    fn stop_running(&mut self, slot: Slot, running: Running, cancelled: bool) -> (EvalContext, Targets) {
        let ability = &self.rules.abilities[running.ability];
        let user = self.state.reference(slot);
        let (context, targets) = self.running_context(slot, &running);
        if ability.pays_at_finish && !cancelled {
            for (vital, cost) in self.owed_costs(&running) {
                self.stage_move(slot, vital, Move::spend(cost, None), user);
            }
        }
        if running.held_charge.length > 0 && !(cancelled && ability.cancel_returns_charge) {
            self.release_charge(slot, &running);
        }
        self.unwatch_targets(&running);
        self.state.release(running.cells);
        self.state.remove_sparse_record(slot, SparseKey::Running(running.ability));
        self.defer_counters(slot, ability.counters(), false, CueSource { source: user, magnitude: 0.0 });
        self.record(slot, Detail::AbilityEnded { ability: self.rules.id(running.ability), cancelled });
        self.release_ability_hold(HoldKind::User(running.ability), user, user);
        for &target in &targets {
            self.release_ability_hold(HoldKind::Target(running.ability), user, target);
        }
        (context, targets)
    }

    #[cold]
    fn owed_costs(&self, running: &Running) -> SmallVec<[(VitalIx, f64); 4]> {
        let ability = &self.rules.abilities[running.ability];
        let owed = &self.state.items(running.cells)[running.layout(ability).costs];
        let costs = ability.costs.iter().zip(owed).map(|(&(vital, _), &bits)| (vital, f64::from_bits(bits)));
        costs.filter(|&(_, cost)| cost > 0.0).collect()
    }

    /// Ends a running ability whose `active` time is up.
    #[inline(never)]
    pub(crate) fn end_in_full(&mut self, slot: Slot, running: Running) {
        let ability = &self.rules.abilities[running.ability];
        let is_unpayable =
            |&(vital, cost): &(VitalIx, f64)| self.reader().check_payable(slot, vital, cost).is_err();
        if ability.pays_at_finish && self.owed_costs(&running).iter().any(is_unpayable) {
            return self.transact_surely(|engine| _ = engine.cancel_ability(slot, running.ability));
        }
        let has_acted = !ability.on_end.is_empty()
            && self.transact_or_report(slot, OnFault::Report, |engine| {
                let (context, targets) = engine.stop_running(slot, running, false);
                engine.run_actions_on(&ability.on_end, &context, &targets, "on_end")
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
            self.unwatch_targets(&running);
            self.state.release(running.cells);
            self.state.remove_sparse_record(slot, SparseKey::Running(running.ability));
        }
    }
}
