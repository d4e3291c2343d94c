//! Hooks, which change a hit, a heal, an effect or an ability while its transaction is staged.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{Engine, HitPart, Move, PoolChange};
use crate::api::HitStage;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::EntityRef;
use crate::base::ids::VitalIx;
use crate::base::number;
use crate::base::random::Generator;
use crate::rules::{Change, HookChange, HookPoint, Listens, Mode, TriggerKind};
use crate::state::{Focus, Instance, InstanceFlag, InstanceKey, Slot};

/// One hook of one instance. Hooks run in the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    priority: Reverse<i32>,
    instance: InstanceKey,
    /// The position in the effect's `triggers`.
    index: usize,
}

/// What hooks are meeting.
#[derive(Clone, Copy)]
struct Met {
    point: HookPoint,
    other: EntityRef,
    payload: u32,
}

/// How long the lists were before a hook ran, so that a hook which fails can be taken back alone.
struct Savepoint {
    journal: usize,
    events: usize,
    deferred: usize,
    pool_changes: usize,
    raised: usize,
    follow_ups: usize,
    hit_steps: usize,
    payloads: usize,
    leveled: usize,
    old_levels: usize,
    changed_effects: usize,
    decided: usize,
    generator: Generator,
}

/// The refusal of whatever a hook has blocked.
pub(super) fn blocked() -> Error {
    Error::fixed(ErrorKind::Immune, "a hook has blocked it")
}

impl Engine<'_> {
    #[inline]
    pub(crate) fn has_hooks(&self, slot: Slot, point: HookPoint) -> bool {
        self.state.listens(slot, Listens::for_trigger(TriggerKind::Hook(point)))
    }

    /// Gives what the holder's hooks make of `amount`, or `None` if one blocks. The payload has the thing's tags.
    /// Each change is shared among `parts`, which only a hit has.
    pub(crate) fn run_hooks(
        &mut self,
        holder: Slot,
        point: HookPoint,
        other: EntityRef,
        payload: u32,
        mut amount: f64,
        parts: &mut [HitPart],
    ) -> Result<Option<f64>, Error> {
        let met = Met { point, other, payload };
        for turn in self.hooks_for(holder, met) {
            let outer = (self.command.cause.lineage, self.transaction.actor);
            let was_in_hook = std::mem::replace(&mut self.transaction.dirty_entities.is_in_hook, true);
            // Before the savepoint, so that a failure does not leave this work to the next hook again.
            self.show_staged_changes();
            let savepoint = self.savepoint();
            let result = self.nested(|engine| engine.run_hook(turn, met, amount));
            self.transaction.dirty_entities.is_in_hook = was_in_hook;
            (self.command.cause.lineage, self.transaction.actor) = outer;
            if let Err(error) = &result
                && error.failure().is_some()
            {
                self.return_to(&savepoint);
                self.report_fault(holder, error);
                continue;
            }
            if was_in_hook {
                // The thing is an outer hook's doing, so its later steps see what this hook has done.
                self.show_staged_changes();
            } else {
                self.transaction.dirty_entities.deferred_in_hook.clear();
            }
            let Some(changed) = result? else { return Ok(None) };
            if std::mem::replace(&mut amount, changed) != changed {
                HitPart::share_out(parts, changed);
            }
        }
        Ok(Some(amount))
    }

    fn hooks_for(&mut self, holder: Slot, met: Met) -> SmallVec<[Turn; 8]> {
        let rules = self.rules;
        let sets = rules.scoped.hooks(met.point);
        let tags = self.command.payloads[met.payload as usize].all_tags(rules, &self.command.cells.0);
        let deciding = sets.deciding(rules, &tags);
        let mut turns = SmallVec::new();
        for set in sets.matching(&deciding) {
            self.review_early_among(holder, &set.effects);
            let mut last_pooled = None;
            for reference in self.state.among(holder, &set.effects) {
                let instance = self.state.instance(reference.at);
                if !instance.is(InstanceFlag::Counts) {
                    continue;
                }
                // The oldest of the pooled instances runs the hook for all of them.
                if self.is_pooled(instance) && last_pooled.replace(reference.effect) == Some(reference.effect)
                {
                    continue;
                }
                let key = InstanceKey { slot: holder, at: reference.at, serial: instance.serial };
                turns.extend(set.members_in(reference.effect).map(|index| Turn {
                    priority: Reverse(rules.effects[reference.effect].triggers[index].priority),
                    instance: key,
                    index,
                }));
            }
        }
        turns.sort_unstable();
        turns
    }

    /// Whether the instance shares its hooks with the other held instances of its effect.
    fn is_pooled(&self, instance: &Instance) -> bool {
        instance.hold().is_some() && self.rules.effects[instance.effect].stacking.mode == Mode::Count
    }

    fn run_hook(&mut self, turn: Turn, met: Met, amount: f64) -> Result<Option<f64>, Error> {
        let Turn { instance: key, index, .. } = turn;
        self.count_action()?;
        let is_own_doing = self.has_led_to(self.command.cause.lineage, key, index);
        let Some(instance) = self.ready_to_react(key, index).filter(|_| !is_own_doing) else {
            return Ok(Some(amount));
        };
        let effect = &self.rules.effects[instance.effect];
        let hook = &effect.triggers[index];
        let mut context = self.reaction_context(key, met.other, Some(met.payload));
        context.locals = self.command.cells.add_numbers([amount]);
        if self.is_pooled(&instance) {
            let all = self.state.instances_of(key.slot, instance.effect).map(|(_, instance)| instance);
            let pooled = all.filter(|other| other.hold().is_some() && other.is(InstanceFlag::Counts));
            context.stacks = pooled.fold(0, |sum, other| other.stacks.saturating_add(sum));
        }
        let first_hook = effect.triggers.partition_point(|trigger| !trigger.on.is_hook());
        let location = context.owner.key("hooks").at(index - first_hook);
        let seen = *self.viewed(&context, effect.live);
        if !self.is_reacting(hook, &seen, &location)? {
            return Ok(Some(amount));
        }
        let changed = match &hook.change {
            HookChange::Nothing => Some(amount),
            HookChange::Block => None,
            HookChange::Amount(_, number) if number.as_constant() == Some(f64::INFINITY) => {
                Some(f64::INFINITY)
            }
            HookChange::Amount(change, number) if amount.is_infinite() && *change != Change::Set => {
                self.number(number, &seen, &location)?;
                Some(amount)
            }
            HookChange::Amount(change, number) => {
                let result = change.apply(amount, self.number(number, &seen, &location)?);
                Some(number::max(location.check(self.rules, result)?, 0.0))
            }
        };
        self.start_reaction_cooldown(key, effect, index, &seen, &location)?;
        if !hook.actions.is_empty() {
            self.join_lineage(key, index);
            self.run_actions(&hook.actions, &context, "hooks.do")?;
        }
        if let Some(stage) = stage_of(met.point) {
            let stage = if changed.is_some() { stage } else { HitStage::Blocked };
            self.note_step(met.payload, stage, None, Some(instance.effect), changed.unwrap_or(0.0));
        }
        Ok(changed)
    }

    /// Brings the instances and levels that a hook's formulas see up to date with the earlier actions.
    pub(super) fn show_staged_changes(&mut self) {
        self.review_for_hooks();
        while let Some(&PoolChange { slot, vital, change, .. }) =
            self.transaction.pool_changes.get(self.transaction.leveled)
        {
            self.transaction.leveled += 1;
            let health = self.rules.health.unwrap_or_default();
            match change {
                Move::Change(change, amount) => {
                    self.stage_level(slot, vital, |level, _| change.apply(level, amount))
                }
                Move::UncheckedSpend(cost) => self.stage_level(slot, vital, |level, _| level - cost),
                Move::Hit(amount, _) => self.stage_level(slot, vital, |level, _| level + amount),
                Move::Kill => self.stage_level(slot, health, |_, _| 0.0),
                Move::Revive(fraction) => self.stage_level(slot, health, |_, max| fraction * max),
                Move::Landings(payload) => self.walk_landings(slot, payload, |engine, landing, wanted| {
                    engine.stage_level(slot, landing.vital, |level, _| level - wanted)
                }),
            };
        }
    }

    /// `change` takes the level and the maximum. Gives what the pool loses.
    fn stage_level(&mut self, slot: Slot, vital: VitalIx, change: impl FnOnce(f64, f64) -> f64) -> f64 {
        let Some(before) = self.reader().seen_reading(slot, vital) else { return 0.0 };
        let level = number::clamp(change(before.value, before.max), 0.0, before.max);
        // A look at a pool must not move the entity forward in the order of settling.
        let dirty_index = self.transaction.dirty_entities.record_of(self.state, slot);
        let levels = &mut self.transaction.dirty_entities[dirty_index].staged_levels;
        let old = replace_level(levels, vital, Some(level));
        self.transaction.old_levels.push((dirty_index, vital, old));
        before.value - level
    }

    fn savepoint(&self) -> Savepoint {
        let transaction = &*self.transaction;
        Savepoint {
            journal: self.state.journal_length(),
            events: self.events.events().len(),
            deferred: transaction.dirty_entities.deferred_in_hook.len(),
            pool_changes: transaction.pool_changes.len(),
            raised: transaction.raised.len(),
            follow_ups: transaction.follow_ups.len(),
            hit_steps: transaction.hit_steps.len(),
            payloads: self.command.payloads.len(),
            leveled: transaction.leveled,
            old_levels: transaction.old_levels.len(),
            changed_effects: transaction.changed_effects.len(),
            decided: transaction.decided,
            generator: self.state.globals.generator,
        }
    }

    #[cold]
    fn return_to(&mut self, savepoint: &Savepoint) {
        let transaction = &mut *self.transaction;
        self.state.undo_to(savepoint.journal);
        self.events.truncate(savepoint.events);
        transaction.pool_changes.truncate(savepoint.pool_changes);
        transaction.raised.truncate(savepoint.raised);
        transaction.follow_ups.truncate(savepoint.follow_ups);
        transaction.hit_steps.truncate(savepoint.hit_steps);
        transaction.decided = savepoint.decided;
        self.command.payloads.truncate(savepoint.payloads);
        self.state.globals.generator = savepoint.generator;
        let dirty_entities = &mut transaction.dirty_entities;
        for dirty_index in dirty_entities.deferred_in_hook.split_off(savepoint.deferred) {
            dirty_entities[dirty_index].deferred.pop();
        }
        transaction.leveled = savepoint.leveled;
        for (dirty_index, vital, old) in transaction.old_levels.drain(savepoint.old_levels..).rev() {
            replace_level(&mut dirty_entities[dirty_index].staged_levels, vital, old);
        }
        // A focus may name an instance that no longer has a place.
        for (slot, effect) in transaction.changed_effects.drain(savepoint.changed_effects..) {
            if let Some(dirty_index) = dirty_entities.find(self.state, slot)
                && let Ok(position) = dirty_entities[dirty_index].find_effect(effect)
            {
                dirty_entities[dirty_index].effects[position].focus = Focus::All;
            }
        }
    }
}

/// Gives the level that the list had for the vital.
fn replace_level(levels: &mut Vec<(VitalIx, f64)>, vital: VitalIx, level: Option<f64>) -> Option<f64> {
    let position = levels.iter().position(|&(known, _)| known == vital);
    let old = position.map(|position| levels.swap_remove(position).1);
    levels.extend(level.map(|level| (vital, level)));
    old
}

/// `None` for the hooks that do not meet a hit.
fn stage_of(point: HookPoint) -> Option<HitStage> {
    match point {
        HookPoint::Dealing => Some(HitStage::Dealing),
        HookPoint::Incoming => Some(HitStage::Incoming),
        HookPoint::Mitigated => Some(HitStage::Mitigated),
        HookPoint::Unshielded => Some(HitStage::Unshielded),
        HookPoint::Healing => Some(HitStage::Healing),
        HookPoint::Effect | HookPoint::Ability => None,
    }
}
