//! The steps of each damage and healing.

use std::time::Duration;

use statblock::{DamageTypeId, Detail, Entity, Event, HitExplanation, HitResult, HitStage, HitStep, Rules};
use statblock_scenario::{HISTORY_LENGTH, format_number};

#[derive(Debug)]
pub(crate) struct Hit {
    time: Duration,
    pub target: Entity,
    source: Option<Entity>,
    damage_type: Option<DamageTypeId>,
    is_healing: bool,
    result: HitResult,
    /// Each an amount and its meaning. A world keeps them only for the latest hits on each entity.
    steps: Option<Vec<(f64, String)>>,
}

impl Hit {
    pub(crate) fn of(event: &Event) -> Option<Self> {
        let (result, source, damage_type, is_healing) = match *event.detail() {
            Detail::Damaged { result, source, damage_type, .. }
            | Detail::DamageBlocked { result, source, damage_type, .. } => {
                (result, source, damage_type, false)
            }
            Detail::Healed { result, source, .. } | Detail::HealingBlocked { result, source, .. } => {
                (result, source, None, true)
            }
            _ => return None,
        };
        let (time, target) = (event.time(), event.entity());
        Some(Self { time, target, source, damage_type, is_healing, result, steps: None })
    }

    /// Takes this hit's steps from the target's history, and leaves only the earlier hits there.
    pub(crate) fn take_steps(&mut self, history: &mut Vec<&HitExplanation>, rules: &Rules) {
        let Some(position) = history.iter().rposition(|known| self.is(known)) else { return };
        let steps = history[position].steps.iter().map(|step| (step.amount, self.describe(step, rules)));
        self.steps = Some(steps.collect());
        history.truncate(position);
    }

    /// A line for each step.
    pub(crate) fn note(&self) -> String {
        let mut steps = self.steps.clone().unwrap_or_else(|| self.totals());
        if self.result.overkill > 0.0 {
            steps
                .push((self.result.overkill, if self.is_healing { "wasted" } else { "overkill" }.to_owned()));
        }
        let width = steps.iter().map(|(amount, _)| format_number(*amount).len()).max().unwrap_or(0);
        let line = |(amount, words): &(f64, String)| format!("{:>width$}  {words}", format_number(*amount));
        let mut lines: Vec<_> = steps.iter().map(line).collect();
        if self.steps.is_none() {
            lines.push(format!(
                "These are totals. Steps are kept for an entity's last {HISTORY_LENGTH} hits of a moment."
            ));
        }
        lines.join("\n")
    }

    fn is(&self, other: &HitExplanation) -> bool {
        let has_type = |wanted| other.steps.iter().any(|step| step.damage_type == Some(wanted));
        (self.time, self.source, self.is_healing) == (other.time, other.source, other.is_healing)
            && self.result == other.result
            && self.damage_type.is_none_or(has_type)
    }

    /// What the event alone tells.
    fn totals(&self) -> Vec<(f64, String)> {
        let HitResult { requested, after_mitigation, absorbed, dealt, .. } = self.result;
        let totals = [
            Some((requested, "requested")),
            (after_mitigation != requested).then_some((after_mitigation, "after all changes to the amount")),
            (absorbed > 0.0).then_some((absorbed, "absorbed by shields")),
            Some((dealt, if self.is_healing { "gained" } else { "lost" })),
        ];
        totals.into_iter().flatten().map(|(amount, words)| (amount, words.to_owned())).collect()
    }

    fn describe(&self, step: &HitStep, rules: &Rules) -> String {
        let effect = step.effect.and_then(|effect| rules.name(effect));
        let vital = step.vital.and_then(|vital| rules.name(vital)).unwrap_or("a pool");
        let words = match (step.stage, effect) {
            (HitStage::Requested, _) => "requested".to_owned(),
            (HitStage::Converted, _) => "after conversions".to_owned(),
            (HitStage::Immune, _) => "after an immunity".to_owned(),
            (HitStage::Modifiers, _) => "after the source's modifiers".to_owned(),
            (HitStage::Outgoing, _) => "after the outgoing formula".to_owned(),
            (HitStage::Mitigation, _) if self.is_healing => "after the healing formula".to_owned(),
            (HitStage::ModifiersTaken, _) => "after the target's modifiers".to_owned(),
            (HitStage::Shield, Some(effect)) => format!("after the shield of {effect}"),
            (HitStage::Blocked, effect) => format!("after a block by {}", effect.unwrap_or("a hook")),
            (HitStage::Pool, _) if self.is_healing => format!("gained by {vital}"),
            (HitStage::Pool, _) => format!("lost from {vital}"),
            (stage, Some(effect)) => format!("after the {} hook of {effect}", stage.name()),
            (stage, None) => format!("after {}", stage.name()),
        };
        match step.damage_type.and_then(|damage_type| rules.name(damage_type)) {
            Some(damage_type) => format!("{damage_type} {words}"),
            None => words,
        }
    }
}
