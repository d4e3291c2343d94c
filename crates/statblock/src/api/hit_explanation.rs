//! How a hit came to its result.

use std::fmt;
use std::time::Duration;

use crate::api::{HitResult, HitStage};
use crate::base::handle::Entity;
use crate::base::ids::{AbilityId, DamageTypeId, EffectId, VitalId};
use crate::rules::Rules;

/// Damage or healing, step by step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitExplanation {
    /// The world's time at which it landed.
    pub time: Duration,
    /// Who took it.
    pub target: Entity,
    /// Who dealt it.
    pub source: Option<Entity>,
    /// The effect whose action dealt it.
    pub effect: Option<EffectId>,
    /// The ability behind it.
    pub ability: Option<AbilityId>,
    /// Whether it was healing.
    pub is_healing: bool,
    /// What became of the amount.
    pub result: HitResult,
    /// The steps in order. Formulas and modifiers that changed nothing are left out.
    pub steps: Vec<HitStep>,
}

/// One step of a [`HitExplanation`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HitStep {
    /// Which step it is.
    pub stage: HitStage,
    /// The part that it is about; `None` for a hook, which sees the whole hit, and for a hit without a type.
    pub damage_type: Option<DamageTypeId>,
    /// The effect of a hook or a shield.
    pub effect: Option<EffectId>,
    /// The pool, at the stage `pool`.
    pub vital: Option<VitalId>,
    /// The amount after the step.
    pub amount: f64,
}

impl HitExplanation {
    /// A line for each step, with names from the rules that the world had when the hit landed.
    pub fn to_text(&self, rules: &Rules) -> String {
        let title = if self.is_healing { "healing" } else { "damage" };
        let lines = self.steps.iter().map(|step| format!("\n  {}", NamedStep { step, rules }));
        format!("{title} = {}{}", self.result.dealt, lines.collect::<String>())
    }
}

struct NamedStep<'a> {
    step: &'a HitStep,
    rules: &'a Rules,
}

impl fmt::Display for NamedStep<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { step, rules } = self;
        f.write_str(step.stage.name())?;
        let names = [
            step.damage_type.and_then(|id| rules.name(id)),
            step.effect.and_then(|id| rules.name(id)),
            step.vital.and_then(|id| rules.name(id)),
        ];
        names.into_iter().flatten().try_for_each(|name| write!(f, " {name}"))?;
        write!(f, ": {}", step.amount)
    }
}
