//! Visiting what a definition evaluates: its formulas and actions, and when each is read.
//!
//! The visitors here and [`Effect::evaluated_keys`](super::Effect::evaluated_keys) destructure without `..`, so
//! a new field does not compile until it is listed.

use super::{Action, ActionKind, Entry, Let};
use crate::base::ids::{CalculationIx, DamageTypeIx, EffectIx, ParamIx};
use crate::formula::{Formula, Who};

/// When a key of an effect is read. `docs/rules/effects.md` has the same facts as a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moment {
    /// Only while the effect is being applied.
    Application,
    /// On application, or when a held instance that was dormant first wakes.
    Start,
    /// On application, and again when the instance's stacks change.
    StacksChange,
    /// On application, and again whenever something that the formula reads changes.
    Followed,
    Pulse,
    Trigger,
    /// After the instance has run out of time and ended.
    Expiry,
    /// After the instance has ended in any way.
    Ending,
}

impl Moment {
    /// Whether it can come after the application, when the source may have changed or despawned.
    pub(crate) fn can_be_later(self) -> bool {
        match self {
            Self::Application => false,
            Self::Start
            | Self::StacksChange
            | Self::Followed
            | Self::Pulse
            | Self::Trigger
            | Self::Expiry
            | Self::Ending => true,
        }
    }

    /// Whether the instance still exists, so that a `stacks` action changes its count.
    pub(crate) fn has_instance(self) -> bool {
        match self {
            Self::Expiry | Self::Ending => false,
            Self::Application
            | Self::Start
            | Self::StacksChange
            | Self::Followed
            | Self::Pulse
            | Self::Trigger => true,
        }
    }
}

/// A key of an effect that holds a formula or a list of actions.
pub(crate) struct EvaluatedKey<'a> {
    /// As rule files spell it, such as `stacking.limit`.
    pub name: &'static str,
    pub moment: Moment,
    /// What the key's formulas call the instance's source. `None` if they cannot read the source.
    pub source: Option<Who>,
    /// Empty if the rules leave the key out.
    pub elements: Vec<Element<'a>>,
}

/// One thing that reading a key evaluates or runs.
#[derive(Clone, Copy)]
pub(crate) enum Element<'a> {
    Formula(&'a Formula),
    Calculation(CalculationIx),
    /// The action's formulas, and the actions in its `then`, are elements of their own.
    Action(&'a Action),
    /// The formulas of the funnel for damage of this type.
    DamageFunnel(Option<DamageTypeIx>),
    HealingFunnel,
    /// Everything that applying this effect evaluates.
    AppliedEffect(EffectIx),
}

impl<'a> EvaluatedKey<'a> {
    pub(crate) const STACK_LIMIT: &'static str = "stacking.limit";

    /// Those written under the key, without the formulas of calculations, the funnel and applied effects.
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &'a Formula> {
        self.elements.iter().filter_map(|element| match *element {
            Element::Formula(formula) => Some(formula),
            _ => None,
        })
    }

    /// Includes the actions in a `then`.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &'a Action> {
        self.elements.iter().filter_map(|element| match *element {
            Element::Action(action) => Some(action),
            _ => None,
        })
    }

    /// Whether running the key can change the stacks of its own instance.
    pub(crate) fn changes_stacks(&self) -> bool {
        self.moment.has_instance()
            && self.actions().any(|action| matches!(action.kind, ActionKind::Stacks(_)))
    }
}

impl<'a> Element<'a> {
    pub(crate) fn of_formulas(formulas: impl IntoIterator<Item = &'a Formula>) -> Vec<Self> {
        formulas.into_iter().map(Self::Formula).collect()
    }

    pub(crate) fn of_lets(lets: &'a [Let]) -> Vec<Self> {
        Self::of_formulas(lets.iter().map(|named| &named.formula))
    }

    pub(crate) fn of_actions(actions: &'a [Action]) -> Vec<Self> {
        let mut elements = Vec::new();
        actions.iter().for_each(|action| add_action(action, &mut elements));
        elements
    }
}

fn add_action<'a>(action: &'a Action, elements: &mut Vec<Element<'a>>) {
    let Action { kind, to: _, link: _, from: _, condition, chance, calculation, live: _ } = action;
    let values = |params: &'a [(ParamIx, Formula)]| params.iter().map(|(_, value)| Element::Formula(value));
    elements.push(Element::Action(action));
    elements.extend(condition.iter().chain(chance).map(Element::Formula));
    elements.extend(calculation.map(Element::Calculation));
    match kind {
        ActionKind::Damage { parts, is_raw: _, tags: _, params } => {
            elements.extend(values(params));
            for (kind, amount) in parts {
                elements.extend([Element::Formula(amount), Element::DamageFunnel(*kind)]);
            }
        }
        ActionKind::Heal { amount, is_raw: _, tags: _, params } => {
            elements.extend(values(params).chain([Element::Formula(amount), Element::HealingFunnel]));
        }
        ActionKind::Apply(entry) => {
            let Entry { effect, magnitude, duration, stacks, params } = &**entry;
            elements.extend(magnitude.iter().chain(duration).chain(stacks).map(Element::Formula));
            elements.extend(values(params).chain([Element::AppliedEffect(*effect)]));
        }
        ActionKind::Vital { vital: _, change: _, amount }
        | ActionKind::Base { attribute: _, change: _, amount }
        | ActionKind::Cooldown { abilities: _, change: _, amount }
        | ActionKind::Retime { matcher: _, change: _, amount, by: _ }
        | ActionKind::Var { var: _, change: _, amount }
        | ActionKind::Revive(amount)
        | ActionKind::Stacks(amount) => elements.push(Element::Formula(amount)),
        ActionKind::Remove { effect: _, stacks: amount, by: _ }
        | ActionKind::Cleanse { tag: _, count: amount, by: _ }
        | ActionKind::Emit { tag: _, magnitude: amount } => {
            elements.extend(amount.iter().map(Element::Formula))
        }
        ActionKind::Then(actions) => actions.iter().for_each(|action| add_action(action, elements)),
        ActionKind::Kill | ActionKind::Tag(_) | ActionKind::Untag(_) | ActionKind::Cancel(_) => {}
        ActionKind::Activate { rank, ability: _, is_free: _ } => elements.extend(Element::of_formulas(rank)),
    }
}
