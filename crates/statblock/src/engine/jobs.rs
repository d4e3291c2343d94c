//! Follow-ups: what a transaction sets off, each to run as a transaction of its own.

use std::cmp::Reverse;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::ability::RuleUse;
use super::{Emptied, Engine, OnFault, Transaction};
use crate::api::{Detail, Limit};
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityIx, EffectIx, VitalIx};
use crate::base::limits;
use crate::query::EvalContext;
use crate::rules::{Action, RuleSet};
use crate::state::{InstanceKey, Slot, Watcher};

pub(crate) struct Job {
    slot: Slot,
    task: Task,
    /// The rank, then the order within the rank.
    order: (Rank, u32, u64, u32),
    cause: Cause,
}

/// The follow-ups of one transaction run in this order, depth first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    Lethal,
    Death,
    Vital,
    Effect,
    Then,
    Trigger,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Cause {
    /// How many follow-ups lie between the transaction and the command or timer.
    pub depth: u32,
    /// Whether any of those follow-ups is a trigger.
    pub is_triggered: bool,
    /// Whether the chain has been cut off, so that no trigger will run.
    pub is_over: bool,
    /// The latest of the hooks and `chain = "once"` triggers that led here: one more than its position in the command's
    /// list, or 0.
    pub lineage: u32,
}

pub(crate) enum Task {
    /// The `u32` here, like `context` below, is a position in the command's list of contexts.
    Actions(Routine, u32),
    /// `for_each` is set when an ability ran the `then` for each of several targets.
    Then {
        actions: Arc<[Action]>,
        context: u32,
        for_each: bool,
    },
    Trigger {
        instance: InstanceKey,
        index: usize,
        other: EntityRef,
        payload: Option<u32>,
        is_lethal: bool,
    },
    Pulse(InstanceKey),
    /// An instance's time is up. With `has_pulsed`, its partial pulse has run. `by` is who cut the time short.
    Expire {
        instance: InstanceKey,
        has_pulsed: bool,
        by: EntityRef,
    },
    /// A var or a fading shield has reached its end.
    Spend(InstanceKey),
    /// Health is depleted, unless a `lethal` trigger has restored it.
    ResolveDeath(Emptied),
    Activate(RuleUse),
    /// An entry of a timeline. Here and below, `serial` tells the use from a later one of the same ability.
    Step {
        ability: AbilityIx,
        serial: u64,
        position: usize,
    },
    Finish {
        ability: AbilityIx,
        serial: u64,
    },
    /// A target of an ability with `ends_with_target` has died.
    LoseTarget(Watcher),
}

/// A list of actions in the rules.
#[derive(Clone, Copy)]
pub(crate) enum Routine {
    Depleted(VitalIx),
    Full(VitalIx),
    Apply(EffectIx),
    Remove(EffectIx),
    /// `targets` is the start and number of the targets in the cells.
    Cancel {
        ability: AbilityIx,
        targets: (u32, u32),
    },
}

impl Routine {
    fn actions(self, rules: &RuleSet) -> (&'static str, &[Action]) {
        match self {
            Self::Depleted(vital) => ("on_depleted", &rules.vitals[vital].on_depleted),
            Self::Full(vital) => ("on_full", &rules.vitals[vital].on_full),
            Self::Remove(effect) => ("on_remove", &rules.effects[effect].on_remove),
            Self::Apply(effect) => ("on_apply", &rules.effects[effect].on_apply),
            Self::Cancel { ability, .. } => ("on_cancel", &rules.abilities[ability].on_cancel),
        }
    }
}

impl Transaction {
    /// `earlier` is what led to this transaction.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn follow_up(
        &mut self,
        earlier: Cause,
        slot: Slot,
        rank: Rank,
        place: (u32, u64),
        task: Task,
    ) {
        let is_triggered = earlier.is_triggered || matches!(task, Task::Trigger { .. });
        let cause =
            Cause { depth: earlier.depth + 1, is_triggered, is_over: false, lineage: earlier.lineage };
        let order = (rank, place.0, place.1, self.follow_ups.len() as u32);
        self.follow_ups.push(Job { slot, task, order, cause });
    }
}

impl Engine<'_> {
    pub(crate) fn follow_up(&mut self, slot: Slot, rank: Rank, task: Task) {
        self.follow_up_at(slot, rank, (0, 0), task);
    }

    /// Keeps a context for a follow-up until the command ends, and gives its position.
    pub(crate) fn keep_context(&mut self, context: EvalContext) -> u32 {
        self.command.contexts.push(context);
        self.command.contexts.len() as u32 - 1
    }

    pub(crate) fn follow_up_with(&mut self, slot: Slot, rank: Rank, routine: Routine, context: EvalContext) {
        let instance = context.instance;
        let context = self.keep_context(context);
        let place = match routine {
            Routine::Apply(effect) | Routine::Remove(effect) => {
                Self::place_of(effect, instance.map_or(0, |key| key.serial))
            }
            Routine::Depleted(_) | Routine::Full(_) | Routine::Cancel { .. } => (0, self.state.birth(slot)),
        };
        self.follow_up_at(slot, rank, place, Task::Actions(routine, context));
    }

    /// Where an instance's follow-up stands in [`Rank::Effect`]: after `on_cancel`, by effect name and then by age.
    pub(crate) fn place_of(effect: EffectIx, serial: u64) -> (u32, u64) {
        (1 + u32::from(effect.0), serial)
    }

    /// Has a task run after the follow-ups of the next transaction.
    pub(crate) fn do_afterwards(&mut self, slot: Slot, task: Task) {
        self.command.jobs.push(Job { slot, task, order: (Rank::Effect, 0, 0, 0), cause: self.command.cause });
    }

    /// Within a rank, follow-ups run in the order of `place`, and then in the order of the calls.
    pub(crate) fn follow_up_at(&mut self, slot: Slot, rank: Rank, place: (u32, u64), task: Task) {
        self.transaction.follow_up(self.command.cause, slot, rank, place, task);
    }

    #[inline(never)]
    pub(super) fn queue_follow_ups(&mut self, first_payload: usize) {
        let follow_ups = &mut self.transaction.follow_ups;
        for job in &*follow_ups {
            if let Task::Then { context, for_each, .. } = job.task {
                let context = &mut self.command.contexts[context as usize];
                let payloads = (first_payload as u32..).zip(&self.command.payloads[first_payload..]);
                let hits =
                    payloads.filter(|(_, hit)| hit.is_damage && (!for_each || hit.target == context.target));
                // A hit lands after the hits of its hooks, though those have later payloads.
                let last =
                    hits.max_by_key(|&(position, hit)| (hit.inner_end.max(position + 1), Reverse(position)));
                context.event = last.map(|(position, _)| position).or(context.event);
            }
        }
        follow_ups.sort_unstable_by_key(|job| Reverse(job.order));
        self.command.jobs.append(follow_ups);
    }

    /// Runs the follow-ups of a command or a timer, and then forgets all that they could refer to.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn finish_command(&mut self) {
        if !self.command.jobs.is_empty() {
            self.run_jobs();
        }
        if !self.command.retries.is_empty() {
            self.run_retries();
        }
        let command = &mut *self.command;
        command.cells.0.clear();
        command.payloads.clear();
        command.contexts.clear();
        if !command.lineage.is_empty() {
            command.lineage.clear();
            self.transaction.lineages.clear();
        }
        self.tidy_up();
    }

    /// Housekeeping that moves things about in memory, and so waits until no transaction is open.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn tidy_up(&mut self) {
        self.state.tidy_values();
        if self.state.timers.needs_sweep() {
            self.sweep_timers();
        }
    }

    #[inline(never)]
    pub(super) fn run_jobs(&mut self) {
        let mut allowed = limits::FOLLOW_UPS + limits::CHAIN_DEPTH as usize * self.command.jobs.len();
        let mut is_reported = false;
        while let Some(job) = self.command.jobs.pop() {
            let is_over = job.cause.depth > limits::CHAIN_DEPTH || allowed == 0;
            allowed = allowed.saturating_sub(1);
            // Deaths and endings run even past the limit, since skipping one would leave the entity stuck. An expiry
            // then loses its actions.
            let runs_whole = !is_over
                || matches!(
                    job.task,
                    Task::ResolveDeath(_) | Task::Finish { .. } | Task::LoseTarget(_) | Task::Spend(_)
                );
            if !runs_whole && !std::mem::replace(&mut is_reported, true) {
                self.record(job.slot, Detail::LimitReached { limit: Limit::Chain });
            }
            if runs_whole || matches!(job.task, Task::Expire { .. }) {
                self.command.cause = Cause { is_over, ..job.cause };
                let effort = self.command.effort;
                self.run_job(job.slot, job.task);
                allowed = allowed
                    .saturating_sub(((self.command.effort - effort) / limits::EFFORT_PER_FOLLOW_UP) as usize);
            }
        }
        self.command.cause = Cause::default();
    }

    fn run_job(&mut self, slot: Slot, task: Task) {
        match task {
            Task::Actions(routine, context) => {
                let context = self.command.contexts[context as usize];
                let (key, actions) = routine.actions(self.rules);
                let targets: SmallVec<[EntityRef; 8]> = match routine {
                    Routine::Cancel { targets: (start, count), .. } => self
                        .command
                        .cells
                        .slice(start, count as usize)
                        .iter()
                        .copied()
                        .map(EntityRef::from_bits)
                        .collect(),
                    _ => smallvec![context.target],
                };
                self.transact_or_report(slot, OnFault::Refuse, |engine| {
                    engine.run_actions_on(actions, &context, &targets, key)
                });
            }
            Task::Then { actions, context, .. } => {
                let context = self.command.contexts[context as usize];
                self.transact_or_report(slot, OnFault::Refuse, |engine| {
                    engine.run_actions(&actions, &context, "then")
                });
            }
            Task::Trigger { instance, index, other, payload, is_lethal } => {
                self.transact_or_report(slot, OnFault::Refuse, |engine| {
                    engine.run_trigger(instance, index, other, payload, is_lethal)
                });
            }
            Task::Pulse(instance) => self.pulse(instance, 1.0),
            Task::Expire { instance, has_pulsed, by } => self.expire_if_due(instance, has_pulsed, by),
            Task::Spend(instance) => self.spend_if_due(instance),
            Task::ResolveDeath(emptied) => self.transact_surely(|engine| engine.resolve_death(emptied)),
            Task::Activate(rule_use) => self.run_rule_use(slot, rule_use),
            Task::Step { ability, serial, position } => {
                if let Some(running) = self.state.running_use(slot, ability, serial) {
                    self.run_step(slot, &running, position);
                }
            }
            Task::Finish { ability, serial } => {
                if let Some(running) = self.state.running_use(slot, ability, serial) {
                    self.end_in_full(slot, running);
                }
            }
            Task::LoseTarget(watcher) => self.lose_target(watcher, true),
        }
    }
}
