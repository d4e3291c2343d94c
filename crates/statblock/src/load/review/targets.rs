//! Abilities that harm their user when the game names no target.

use std::collections::BTreeSet;

use super::{Context, PAIRS, Review};
use crate::base::ids::EffectIx;
use crate::formula::Who;
use crate::load::code::Code;
use crate::rules::{Ability, Action, ActionKind, RuleSet};

impl Review<'_> {
    pub(super) fn unstated_targets(&mut self, Context { lower, .. }: &Context<'_>) {
        let rules = self.rules;
        let mut steps_left = PAIRS;
        for (index, ability) in rules.abilities.iter() {
            let name = &rules.names.abilities[index];
            let node = self.tree.at("abilities").at(name);
            // An event's ability is meant for its user, and a requirement may rule the user out.
            let may_be_meant = node.has("target")
                || ability.on_event.is_some()
                || ability.condition.is_some()
                || !ability.target_requires.is_empty();
            if may_be_meant || lower.at("abilities").has(name) {
                continue;
            }
            let Some(is_harmful) = harms_target(rules, ability, &mut steps_left) else { return };
            if is_harmful {
                let message = format!("`{name}` harms its own user when it is used without a target");
                let help = "write `target = \"required\"`, or `\"optional\"` if it may go without one, \
                            or `\"self\"` if it is meant for the user";
                self.report.warning(Code::NoTarget, node.key, message, help);
            }
        }
    }
}

/// Whether an activation damages, kills or debuffs its target. `None` once the review has taken too many steps.
///
/// `on_hit` does not count, since the game names the victim of each hit.
fn harms_target(rules: &RuleSet, ability: &Ability, steps_left: &mut usize) -> Option<bool> {
    let mut lists: Vec<&[Action]> = vec![&ability.actions, &ability.on_end];
    lists.extend(ability.timeline.iter().map(|(_, actions)| &actions[..]));
    let mut effects: Vec<EffectIx> = ability.target_hold.effects.iter().map(|entry| entry.effect).collect();
    let mut seen = BTreeSet::new();
    loop {
        if let Some(actions) = lists.pop() {
            *steps_left = steps_left.checked_sub(1 + actions.len())?;
            for action in
                actions.iter().filter(|action| action.to == Who::Target && action.condition.is_none())
            {
                match &action.kind {
                    ActionKind::Damage { .. } | ActionKind::Kill => return Some(true),
                    ActionKind::Apply(entry) => effects.push(entry.effect),
                    ActionKind::Then(actions) => lists.push(actions),
                    _ => {}
                }
            }
        } else if let Some(index) = effects.pop() {
            let effect = &rules.effects[index];
            if !seen.insert(index) || effect.condition.is_some() || !effect.requires.is_empty() {
                continue;
            }
            *steps_left = steps_left.checked_sub(effect.tags.len())?;
            if effect.tags.iter().any(|&tag| rules.names.tags[tag].split('.').any(|part| part == "Debuff")) {
                return Some(true);
            }
            lists.extend([&effect.on_apply[..], &effect.on_pulse, &effect.on_expire]);
        } else {
            return Some(false);
        }
    }
}
