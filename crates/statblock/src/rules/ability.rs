//! Abilities, with the gates and scorers that an AI chooses them by.

use super::{Action, Clock, CounterKey, Hold, Let, Params, Role};
use crate::base::ids::{CooldownIx, CueIx, ParamIx, TagIx, VitalIx};
use crate::base::names::Name;
use crate::formula::{Formula, Query};

#[derive(Debug)]
pub(crate) struct Ability {
    /// Its `tags`, and `Ability`.
    pub tags: Vec<TagIx>,
    /// The declared params, then the named values, then `targets`, so that a use keeps and stores all of them alike.
    /// A named value is NaN until it is worked out.
    pub params: Params,
    /// In the order in which they are worked out.
    pub lets: Vec<Let>,
    /// The position of `targets` in `params`, if a formula reads it.
    pub target_count: Option<usize>,
    /// If a named value reads `target`, each target has a copy of `params`, and this is the copy's length. Otherwise 0.
    pub cells_per_target: usize,
    /// Sorted by vital.
    pub costs: Vec<(VitalIx, Formula)>,
    /// `pay_at = "finish"`, on an ability with `active`.
    pub pays_at_finish: bool,
    pub cooldown: Option<Formula>,
    /// `cooldown_from` is `end` or `finish`, on an ability with `active`.
    pub cooldown_waits: bool,
    /// `cooldown_from = "finish"`.
    pub cancel_returns_charge: bool,
    pub has_cooldown_group: bool,
    /// Shared by the abilities of one `cooldown_group`.
    pub cooldown_key: CooldownIx,
    pub charges: Formula,
    pub clock: Clock,
    pub requires: Vec<TagIx>,
    pub blocked_by: Vec<TagIx>,
    /// `target = "self"`.
    pub is_self_only: bool,
    /// `target = "required"`.
    pub needs_target: bool,
    /// `target = "optional"`.
    pub may_lack_target: bool,
    pub target_requires: Vec<TagIx>,
    /// The key `if`, checked with the requirements for each target.
    pub condition: Option<Formula>,
    /// The key `do`.
    pub actions: Vec<Action>,
    /// Seconds, which may be infinite.
    pub active: Option<Formula>,
    pub active_clock: Clock,
    /// `recast = "restart"`.
    pub restarts: bool,
    /// Each entry's `at` and `do`, as written.
    pub timeline: Vec<(Formula, Vec<Action>)>,
    pub ends_with_target: bool,
    pub grants: Vec<TagIx>,
    /// The key `effects`.
    pub user_hold: Hold,
    /// The key `target_effects`.
    pub target_hold: Hold,
    pub blocks: Vec<TagIx>,
    pub cancels: Vec<TagIx>,
    pub cancelled_by: Vec<TagIx>,
    pub on_end: Vec<Action>,
    pub on_cancel: Vec<Action>,
    pub on_hit: Vec<Action>,
    pub on_event: Option<TagIx>,
    pub gates: Vec<Gate>,
    pub scorers: Vec<Scorer>,
    pub weight: Formula,
    /// Played on activation, or started and stopped with a running ability.
    pub cue: Option<CueIx>,
    /// The key `name`.
    pub label: Option<Name>,
    pub description: Option<Name>,
    pub icon: Option<Name>,

    /// Linked: what `on_hit` asks of `source`, gathered as for an effect's `captures`.
    pub captures: Vec<Query>,
    /// Linked: whether it asks anything of its user's tags or of its targets.
    pub has_requirements: bool,
    /// Linked: whether `charges` is the constant 1.
    pub has_one_charge: bool,
}

/// The pool that a gate or a scorer looks at.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Gauge {
    Vital(VitalIx),
    Role(Role),
}

#[derive(Debug)]
pub(crate) struct Gate {
    pub gauge: Gauge,
    pub fraction: bool,
    pub min: Option<Formula>,
    pub max: Option<Formula>,
}

#[derive(Debug)]
pub(crate) struct Scorer {
    pub gauge: Gauge,
    pub fraction: bool,
    /// Four levels, each at least the one before: where the score leaves 0, reaches its best, leaves its best, and is
    /// back at 0.
    pub range: Option<[f64; 4]>,
    pub exponent: f64,
}

impl Ability {
    /// Works out which checks a use can skip.
    pub(crate) fn link_checks(&mut self) {
        self.has_requirements = !self.requires.is_empty()
            || !self.blocked_by.is_empty()
            || !self.target_requires.is_empty()
            || self.condition.is_some()
            || self.is_self_only
            || self.needs_target;
        self.has_one_charge = self.charges.as_constant() == Some(1.0);
    }

    /// The params that a grant or a reported hit can set.
    pub(crate) fn declared_params(&self) -> &[(ParamIx, f64)] {
        &self.params.0[..self.params.len() - self.lets.len() - usize::from(self.target_count.is_some())]
    }

    pub(crate) fn declares(&self, param: ParamIx) -> bool {
        self.declared_params().iter().any(|&(known, _)| known == param)
    }

    /// Whether an activation does anything to its targets, before any hit is reported.
    pub(crate) fn acts_on_targets(&self) -> bool {
        let steps = self.timeline.iter().flat_map(|(_, actions)| actions);
        !self.target_hold.effects.is_empty()
            || self.actions.iter().chain(steps).chain(&self.on_end).any(Action::aims_at_target)
    }

    /// The counters that the ability adds to its user while running.
    pub(crate) fn counters(&self) -> impl Iterator<Item = CounterKey> {
        self.grants.iter().copied().map(CounterKey::tag).chain(self.cue.map(CounterKey::cue))
    }
}
