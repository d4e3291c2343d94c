//! Abilities that stop themselves as soon as they start.

use std::collections::BTreeSet;

use super::{PAIRS, Review};
use crate::base::ids::{EffectIx, TagIx};
use crate::formula::Who;
use crate::load::code::Code;
use crate::rules::{Ability, Action, ActionKind, Effect, RuleSet};

impl Review<'_> {
    pub(super) fn interruptions(&mut self) {
        let rules = self.rules;
        let mut steps_left = PAIRS;
        for (index, ability) in rules.abilities.iter() {
            if ability.active.as_ref().is_none_or(|active| active.as_constant() == Some(0.0)) {
                continue;
            }
            let name = &rules.names.abilities[index];
            let node = self.tree.at("abilities").at(name);
            let Some(gains) = Gains::of(rules, ability, &mut steps_left) else { return };
            let blocks_it =
                |effect: &&EffectIx| rules.any_under(&ability.tags, &rules.effects[**effect].blocks);
            if let Some(&blocker) = gains.effects.iter().find(blocks_it) {
                let blocker = &rules.names.effects[blocker];
                let message =
                    format!("`{name}` is cancelled as it starts: its own effect `{blocker}` blocks it");
                let help = "an effect's `blocks` also stops what is running; \
                            let the effect grant a tag instead, and put that tag in the ability's `blocked_by`";
                self.report.warning(Code::SelfCancel, node.key, message, help);
            } else if let Some(&tag) =
                gains.tags.iter().find(|&&tag| rules.any_under(&[tag], &ability.cancelled_by))
            {
                let tag = &rules.names.tags[tag];
                let message = format!("`{name}` is cancelled as it starts: it gives `{tag}` to its own user");
                let help = "take the tag out of `cancelled_by`; to refuse a start, put it in `blocked_by`";
                self.report.warning(Code::SelfCancel, node.key, message, help);
            }
        }
    }
}

/// What the user of an ability is sure to gain by activating it.
struct Gains<'a> {
    rules: &'a RuleSet,
    ability: &'a Ability,
    effects: BTreeSet<EffectIx>,
    tags: BTreeSet<TagIx>,
    /// Each effect that was followed, and whether it was on the user.
    seen: BTreeSet<(EffectIx, bool)>,
    /// Actions to follow, and whether their target is the user. Their source always is.
    pending: Vec<(&'a [Action], bool)>,
}

impl<'a> Gains<'a> {
    /// `None` once the review has taken too many steps.
    fn of(rules: &'a RuleSet, ability: &'a Ability, steps_left: &mut usize) -> Option<Self> {
        let mut gains = Self {
            rules,
            ability,
            effects: BTreeSet::new(),
            tags: ability.grants.iter().copied().collect(),
            seen: BTreeSet::new(),
            // The target may be the user too, but only the game knows that.
            pending: vec![(&ability.actions, false)],
        };
        for (hold, is_on_user) in [(&ability.user_hold, true), (&ability.target_hold, false)] {
            hold.effects.iter().for_each(|entry| gains.add_effect(entry.effect, is_on_user));
        }
        while let Some((actions, targets_user)) = gains.pending.pop() {
            *steps_left = steps_left.checked_sub(1 + actions.len())?;
            for action in
                actions.iter().filter(|action| action.condition.is_none() && action.chance.is_none())
            {
                let is_on_user = targets_user || action.to == Who::Source;
                match &action.kind {
                    ActionKind::Apply(entry) => gains.add_effect(entry.effect, is_on_user),
                    ActionKind::Then(actions) => gains.pending.push((actions, is_on_user)),
                    ActionKind::Tag(tag) if is_on_user => _ = gains.tags.insert(*tag),
                    _ => {}
                }
            }
        }
        *steps_left = steps_left.checked_sub(gains.tags.len())?;
        Some(gains)
    }

    fn add_effect(&mut self, index: EffectIx, is_on_user: bool) {
        let effect = &self.rules.effects[index];
        if !self.seen.insert((index, is_on_user)) || self.may_be_idle(effect) {
            return;
        }
        if is_on_user {
            self.effects.insert(index);
            self.tags.extend(&effect.grants);
        }
        self.pending.push((&effect.on_apply, is_on_user));
        if effect.pulse_on_apply {
            self.pending.push((&effect.on_pulse, is_on_user));
        }
    }

    /// Whether the effect has a condition, or waits for the ability to end.
    fn may_be_idle(&self, effect: &Effect) -> bool {
        let is_granted = |tags: &[TagIx]| self.rules.any_under(&self.ability.grants, tags);
        effect.condition.is_some()
            || effect.active_if.is_some()
            || !effect.requires.is_empty()
            || !effect.active_while.is_empty()
            || is_granted(&effect.suspended_by)
            || is_granted(&effect.blocked_by)
    }
}
