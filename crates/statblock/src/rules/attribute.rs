//! Attributes, and the modifiers that act on them.

use super::{Dependents, RuleSet, Subject};
use crate::base::ids::{AttributeIx, CalculationIx, EffectIx, GroupIx, KitIx, TagIx};
use crate::base::{number, sorted};
use crate::formula::{Formula, Query};

#[derive(Debug)]
pub(crate) struct Attribute {
    pub base: Formula,
    /// Negative infinity if the rules give none.
    pub min: Formula,
    /// Infinity if the rules give none.
    pub max: Formula,
    /// The key `final`, a formula of `value`.
    pub finish: Option<Formula>,

    /// Linked: its value on an entity without a kit or effects.
    pub default: f64,
    /// Linked: greater than the rank of every attribute that its formulas read, in any kit.
    pub rank: u32,
    /// Linked: the effects with a modifier on it. Sorted, without repeats.
    pub modified_by: Vec<EffectIx>,
    /// Linked: what reads its value.
    pub dependents: Dependents,
    /// Linked: what reads `base("It")`.
    pub base_dependents: Dependents,
}

impl Attribute {
    /// Whether its base reads other attributes, so that it can have no permanent change.
    pub(crate) fn is_derived(&self) -> bool {
        self.base.reads.iter().any(|(_, query)| matches!(query, Query::Attribute(_) | Query::Base(_)))
    }

    /// Its formulas other than the base.
    pub(crate) fn around_base(&self) -> impl Iterator<Item = &Formula> {
        [&self.min, &self.max].into_iter().chain(&self.finish)
    }
}

/// How a modifier's number enters its attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// Added to the base.
    Add,
    /// A percentage that sums with others of its kind: 0.25 is +25%.
    Increase,
    /// A factor that compounds with others of its kind: 1.25 is +25%.
    Multiply,
    /// Added after the multiplications.
    AddFinal,
    /// Replaces everything inside the clamp.
    Override,
}

impl Operation {
    pub(crate) const ALL: [Self; 5] =
        [Self::Add, Self::Increase, Self::Multiply, Self::AddFinal, Self::Override];

    /// Its key in a rule file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Increase => "increase",
            Self::Multiply => "multiply",
            Self::AddFinal => "add_final",
            Self::Override => "override",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Modifier {
    pub of: Modified,
    pub operation: Operation,
    pub value: Formula,
    pub priority: i32,
    pub calculation: Option<CalculationIx>,
    pub group: Option<GroupIx>,
    /// Its own `capture`, or else its effect's.
    pub live: bool,
}

#[derive(Debug)]
pub(crate) enum Modified {
    Attribute(AttributeIx),
    /// A number of the hits, abilities or effects that have all these tags. The tags are sorted.
    Scoped {
        subject: Subject,
        tags: Vec<TagIx>,
    },
}

impl Modifier {
    #[inline]
    pub(crate) fn attribute(&self) -> Option<AttributeIx> {
        if let Modified::Attribute(attribute) = self.of { Some(attribute) } else { None }
    }

    pub(crate) fn subject(&self) -> Option<Subject> {
        if let Modified::Scoped { subject, .. } = self.of { Some(subject) } else { None }
    }
}

/// A `[groups.Name]` definition.
#[derive(Debug)]
pub(crate) struct Group {
    pub weights: Vec<f64>,
}

impl RuleSet {
    /// An attribute's value on an entity that has this kit and nothing else.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn kit_value(&self, kit: Option<KitIx>, attribute: AttributeIx) -> f64 {
        if let Some(kit) = kit.filter(|_| self.effect_index.sums[attribute].has_kit_values) {
            let values = &self.kits[kit].values;
            if let Ok(position) = sorted::search(values, attribute, |&(known, _)| known) {
                return values[position].1;
            }
        }
        self.attributes[attribute].default
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn base_formula(&self, kit: Option<KitIx>, attribute: AttributeIx) -> &Formula {
        if let Some(kit) = kit.filter(|_| self.effect_index.sums[attribute].has_kit_bases) {
            let bases = &self.kits[kit].bases;
            if let Ok(position) = sorted::search(bases, attribute, |&(known, _)| known) {
                return &bases[position].1;
            }
        }
        &self.attributes[attribute].base
    }
}

impl Attribute {
    pub(crate) fn constant_bounds(&self) -> Option<(f64, f64)> {
        self.min.as_constant().zip(self.max.as_constant())
    }

    /// The attribute's value while a bulk column holds its permanent change, when no modifier acts on the attribute.
    pub(crate) fn leased_value(&self, change: f64, base: f64) -> f64 {
        let (min, max) = self.constant_bounds().unwrap_or_default();
        number::tidy(number::clamp(base + change, min, max))
    }
}
