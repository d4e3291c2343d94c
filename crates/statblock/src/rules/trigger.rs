//! Triggers, which react to what has happened, and hooks, which change a thing on its way.

use super::{Action, Change, Clock, Let, RuleSet};
use crate::base::ids::TagIx;
use crate::formula::Formula;

/// A trigger or a hook. The two have the same conditions, cooldowns and names.
#[derive(Debug)]
pub(crate) struct Trigger {
    pub on: TriggerKind,
    /// The key `for`. Sorted.
    pub tags: Vec<TagIx>,
    /// In the order in which they are worked out.
    pub lets: Vec<Let>,
    /// The key `if`.
    pub condition: Option<Formula>,
    pub chance: Option<Formula>,
    pub cooldown: Option<Formula>,
    pub clock: Clock,
    pub chain: Chain,
    /// The key `do`.
    pub actions: Vec<Action>,
    /// Only hooks have these two.
    pub priority: i32,
    pub change: HookChange,
}

/// Whether what triggers do can set a trigger off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Chain {
    Never,
    /// Unless this trigger of this instance has led to it.
    Once,
    Always,
}

#[derive(Debug)]
pub(crate) enum HookChange {
    Nothing,
    Amount(Change, Formula),
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TriggerKind {
    Damaged,
    DamageBlocked,
    DealtDamage,
    Healed,
    DealtKill,
    Died,
    Activated,
    Lethal,
    DealtHealing,
    Applied,
    Received,
    Event(TagIx),
    Hook(HookPoint),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HookPoint {
    Dealing,
    Incoming,
    Mitigated,
    Unshielded,
    Healing,
    Effect,
    Ability,
}

impl HookPoint {
    /// In the order declared, each with its name in saves. The dot keeps the name apart from any tag's, and `on` spells
    /// the name without it.
    pub(crate) const ALL: [(&'static str, Self); 7] = [
        (".dealing", Self::Dealing),
        (".incoming", Self::Incoming),
        (".mitigated", Self::Mitigated),
        (".unshielded", Self::Unshielded),
        (".healing", Self::Healing),
        (".effect", Self::Effect),
        (".ability", Self::Ability),
    ];
}

impl TriggerKind {
    pub(crate) const WORDS: [(&'static str, Self); 11] = [
        ("damaged", Self::Damaged),
        ("damage_blocked", Self::DamageBlocked),
        ("dealt_damage", Self::DealtDamage),
        ("healed", Self::Healed),
        ("dealt_kill", Self::DealtKill),
        ("died", Self::Died),
        ("activated", Self::Activated),
        ("lethal", Self::Lethal),
        ("dealt_healing", Self::DealtHealing),
        ("applied", Self::Applied),
        ("received", Self::Received),
    ];

    /// So many of [`Self::WORDS`] were in the first release. An event tag of the same name wins over the others.
    pub(crate) const RESERVED: usize = 8;

    /// Its name in saves, which for a trigger is as `on` spells it.
    pub(crate) fn name(self, rules: &RuleSet) -> &str {
        match self {
            Self::Event(tag) => &rules.names.tags[tag],
            Self::Hook(point) => HookPoint::ALL[point as usize].0,
            _ => Self::WORDS.iter().find(|(_, known)| *known == self).map_or("", |(word, _)| word),
        }
    }

    pub(crate) fn is_hook(self) -> bool {
        matches!(self, Self::Hook(_))
    }
}

impl Trigger {
    pub(crate) fn answers(&self, rules: &RuleSet, trigger_kind: TriggerKind) -> bool {
        match (self.on, trigger_kind) {
            (TriggerKind::Event(wanted), TriggerKind::Event(tag)) => rules.is_under(tag, wanted),
            (wanted, trigger_kind) => wanted == trigger_kind,
        }
    }
}
