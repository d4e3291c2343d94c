//! Actions, and the calculations that their numbers may pass through.

use std::sync::Arc;

use super::RuleSet;
use crate::base::ids::{
    AbilityIx, AttributeIx, CalculationIx, DamageTypeIx, EffectIx, ParamIx, TagIx, VitalIx,
};
use crate::base::names::Name;
use crate::formula::{Formula, Matcher, Query, Who};

#[derive(Debug)]
pub(crate) struct Action {
    pub kind: ActionKind,
    /// `Target` or `Source`; in a trigger also `Other` or `Applier`.
    pub to: Who,
    /// A `to` that is a table. The action starts from its actor, so `to` is then `Source`.
    pub link: Option<Link>,
    /// `None` for the actor.
    pub from: Option<Party>,
    /// The key `if`.
    pub condition: Option<Formula>,
    pub chance: Option<Formula>,
    /// Takes the action's one number: for `apply` and `emit` the magnitude. An action without a number has none.
    pub calculation: Option<CalculationIx>,
    /// Its own `capture`, or else that of the `then` or effect around it.
    pub live: bool,
}

impl Action {
    pub(crate) fn aims_at_target(&self) -> bool {
        match &self.kind {
            ActionKind::Then(actions) => self.to == Who::Target && actions.iter().any(Self::aims_at_target),
            _ => self.to == Who::Target,
        }
    }
}

/// The entities that instances in force link to the actor.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Link {
    Holders(Matcher),
    SourceOf(Matcher),
}

/// What `from` and `by` name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Party {
    Nobody,
    Named(Who),
    SourceOf(Matcher),
}

#[derive(Debug)]
#[repr(u8)] // A tag of its own is quicker to dispatch on than one folded into the fields.
pub(crate) enum ActionKind {
    Damage {
        /// At least one, in the order of the types' names.
        parts: Vec<(Option<DamageTypeIx>, Formula)>,
        is_raw: bool,
        tags: Vec<TagIx>,
        params: Vec<(ParamIx, Formula)>,
    },
    Heal {
        amount: Formula,
        is_raw: bool,
        tags: Vec<TagIx>,
        params: Vec<(ParamIx, Formula)>,
    },
    Vital {
        vital: VitalIx,
        change: Change,
        amount: Formula,
    },
    Base {
        attribute: AttributeIx,
        change: Change,
        amount: Formula,
    },
    Apply(Box<Entry>),
    Remove {
        effect: EffectIx,
        stacks: Option<Formula>,
        by: Option<Party>,
    },
    Cooldown {
        abilities: AbilityFilter,
        change: Change,
        amount: Formula,
    },
    Cancel(AbilityFilter),
    Activate {
        ability: AbilityIx,
        is_free: bool,
        rank: Option<Formula>,
    },
    /// Shared, so that a follow-up can hold it without borrowing the rules.
    Then(Arc<[Action]>),
    Cleanse {
        tag: TagIx,
        count: Option<Formula>,
        by: Option<Party>,
    },
    Tag(TagIx),
    Untag(TagIx),
    Emit {
        tag: TagIx,
        magnitude: Option<Formula>,
    },
    Stacks(Formula),
    Retime {
        matcher: Matcher,
        change: Change,
        amount: Formula,
        by: Option<Party>,
    },
    /// `var` is a position in the effect's `vars`.
    Var {
        var: usize,
        change: Change,
        amount: Formula,
    },
    Kill,
    Revive(Formula),
}

/// The abilities that a `cooldown` or `cancel` action names.
#[derive(Clone, Copy, Debug)]
pub(crate) enum AbilityFilter {
    One(AbilityIx),
    Under(TagIx),
}

impl AbilityFilter {
    pub(crate) fn only(self) -> Option<AbilityIx> {
        if let Self::One(ability) = self { Some(ability) } else { None }
    }

    pub(crate) fn matches(self, rules: &RuleSet, ability: AbilityIx) -> bool {
        match self {
            Self::One(named) => named == ability,
            Self::Under(tag) => rules.any_under(&rules.abilities[ability].tags, &[tag]),
        }
    }
}

impl From<AbilityIx> for AbilityFilter {
    fn from(ability: AbilityIx) -> Self {
        Self::One(ability)
    }
}

impl From<TagIx> for AbilityFilter {
    fn from(tag: TagIx) -> Self {
        Self::Under(tag)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    Add,
    Set,
    Multiply,
}

impl Change {
    #[inline]
    pub(crate) fn apply(self, old: f64, amount: f64) -> f64 {
        match self {
            Self::Add => old + amount,
            Self::Set => amount,
            Self::Multiply => old * amount,
        }
    }
}

/// An effect with the values that an `apply` action or a hold gives it.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub effect: EffectIx,
    pub magnitude: Option<Formula>,
    /// Seconds; never in a hold.
    pub duration: Option<Formula>,
    pub stacks: Option<Formula>,
    /// Only params that the effect has, its rank among them.
    pub params: Vec<(ParamIx, Formula)>,
}

/// A `[calculations.Name]` definition.
#[derive(Debug)]
pub(crate) struct Calculation {
    pub method: Method,
    pub reject_if: Option<Formula>,
    pub reason: Option<Name>,
}

impl Calculation {
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let result = if let Method::Formula(formula) = &self.method { Some(formula) } else { None };
        result.into_iter().chain(&self.reject_if)
    }
}

#[derive(Debug)]
pub(crate) enum Method {
    Linear {
        scale: f64,
        bias: f64,
    },
    Formula(Formula),
    /// `captures` lists the source's attributes and vitals that a snapshot keeps for the host's code.
    Native {
        captures: Vec<Query>,
    },
}
