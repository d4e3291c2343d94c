//! All or nothing, and the events that tell a transaction's net change.

use std::collections::{BTreeSet, VecDeque};
use std::mem::take;
use std::rc::Rc;

use super::death::Emptied;
use super::pools::PoolChange;
use super::reactions::{Occasion, Reaction, Responder};
use super::scope::Happening;
use super::settle::MOST_ROUNDS;
use super::sheet::{Line, Sheet};
use super::state::{Serial, State};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::{Value, values};

/// What a transaction has gathered.
#[derive(Clone, Default)]
pub struct Pending<'r> {
    pub pool_changes: Vec<PoolChange<'r>>,
    /// What became of each.
    pub results: Vec<Rc<Happening>>,
    /// Each with the triggers and hooks that have led to it, as each occasion is.
    pub reactions: Vec<(Reaction<'r>, Vec<Responder>)>,
    /// The command of the batch that is being run.
    pub command: Option<usize>,
    pub occasions: Vec<(Occasion, Vec<Responder>)>,
    /// Each hit of damage, with its target.
    pub damage: Vec<(Serial, Rc<Happening>)>,
    pub emptied: Vec<Emptied>,
    /// The tags that `removed_by` and `cancelled_by` have answered.
    pub answered: Vec<(Serial, Name)>,
    /// The entities that have been given an effect.
    pub applied_to: Vec<Serial>,

    /// The entities that have something to settle, in the order in which they came to.
    pub touched: Vec<Serial>,
    /// Each new instance with the triggers and hooks that have led to it, and so to its first pulse.
    pub births: Vec<(Serial, Vec<Responder>)>,
    /// For each `dealt_kill` among the occasions, how many links lie between its holder and the killer.
    pub distances: VecDeque<Serial>,
    /// The entity that is taking a cross-affect. Others may have yet to settle.
    pub taker: Option<Serial>,
    pub is_batch: bool,
    /// The world as a batch found it.
    pub start: Option<State<'r>>,
    pub nesting: usize,
    /// While a hook runs, formulas see instances and pools as earlier actions left them.
    pub is_in_hook: bool,
    pub newborn: Option<Serial>,
}

/// What is left of a transaction for its caller.
pub struct Receipt<T> {
    pub outcome: Outcome<T>,
    pub results: Vec<Rc<Happening>>,
    pub failed_command: Option<usize>,
}

impl<'r> Model<'r> {
    /// Makes a change that nothing can refuse.
    pub fn force(&mut self, change: impl FnOnce(&mut Self)) {
        let receipt = self.transact(|model| {
            change(model);
            Ok(())
        });
        receipt.outcome.unwrap();
    }

    /// Makes a change that can be refused, and then runs what it sets off.
    pub fn transact<T>(&mut self, change: impl FnOnce(&mut Self) -> Outcome<T>) -> Receipt<T> {
        let (state, dice, events) = (self.state.clone(), self.dice.get(), self.events.len());
        let sheets = self.before.clone();
        let outcome = change(self).and_then(|result| self.commit().map(|()| result));
        let mut pending = take(&mut self.pending);
        if outcome.is_err() {
            (self.state, self.before, pending.reactions) = (state, sheets, Vec::new());
            self.dice.set(dice);
            self.events.truncate(events);
        }
        self.react(pending.reactions, &pending.damage);
        Receipt { outcome, results: pending.results, failed_command: pending.command }
    }

    fn commit(&mut self) -> Outcome {
        self.pending.command = None;
        let mut start = self.before.clone();
        start.extend(self.pending.newborn.map(|id| (id, Rc::default())));
        self.settle(&start);
        let mut has_moved = self.fit_pools() || !self.pending.pool_changes.is_empty();
        for change in take(&mut self.pending.pool_changes) {
            self.change_pool(change)?;
        }
        for round in 0.. {
            if round == MOST_ROUNDS {
                self.run_away();
            }
            if self.is_running_away() || !(has_moved || self.face_emptied()) {
                break;
            }
            self.settle(&start);
            has_moved = self.fit_pools();
        }
        self.conclude();
        self.gather_triggers();
        for (id, new) in self.before.clone() {
            self.report_difference(id, &start[&id], &new);
        }
        Ok(())
    }

    fn report_difference(&mut self, id: Serial, old: &Sheet, new: &Sheet) {
        for (old, new) in old.attributes.iter().zip(&new.attributes).filter(|(old, new)| old.1 != new.1) {
            self.raise("attribute_changed", id, values![old.0, old.1, new.1]);
        }
        for (kind, from, to) in [("tag_gained", old, new), ("tag_lost", new, old)] {
            for tag in to.tags.iter().filter(|tag| !from.tags.contains(tag)).collect::<BTreeSet<_>>() {
                self.raise(kind, id, values![*tag]);
            }
        }
        for (kind, from, to) in [("cue_started", old, new), ("cue_stopped", new, old)] {
            let changed =
                to.cues.iter().map(|cue| cue.0).filter(|cue| !from.cues.iter().any(|had| had.0 == *cue));
            for cue in changed.collect::<BTreeSet<_>>() {
                let &(_, source, magnitude) = to.cues.iter().find(|cause| cause.0 == cue).unwrap();
                // Which of several was the last to keep a cue on depends on the order inside the transaction.
                let may_cue = |line: &&Line| self.rules.effects[line.effect].cue == Some(cue);
                let is_clear = kind == "cue_started"
                    || self.pending.applied_to.iter().all(|&target| target != id)
                        && !self.events.iter().any(|event| (event.kind, event.entity) == ("activated", id))
                        && old.instances.iter().filter(may_cue).count()
                            + usize::from(old.cues.contains(&(cue, Some(id), 0.0)))
                            == 1
                        && !old
                            .instances
                            .iter()
                            .filter(may_cue)
                            .any(|line| self.rules.effects[line.effect].live);
                let values = if is_clear {
                    values![cue, source, magnitude]
                } else {
                    values![cue, Value::Any, Value::Any]
                };
                self.raise(kind, id, values);
            }
        }
        let is_unchanged = old.instances == new.instances;
        let effects =
            old.instances.iter().chain(&new.instances).filter(|_| !is_unchanged).map(|line| line.effect);
        for effect in effects.collect::<BTreeSet<_>>() {
            if old.answer("total", effect) != new.answer("total", effect) {
                self.raise("total_changed", id, values![effect, new.answer("total", effect)]);
            }
        }
    }
}
