//! What a custom hold contains, for a tooltip.

use crate::api::{CustomHold, SourceKind};
use crate::base::ids::{AbilityId, AttributeId, EffectId, ParamId, TagId};
use crate::rules::Operation;

/// An effect of a [`CustomHold`], with the values that the hold gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomEffect {
    /// The effect.
    pub effect: EffectId,
    /// Before resistance. `None` leaves it to the effect's own `magnitude`.
    pub magnitude: Option<f64>,
    /// 1 unless it was given more.
    pub stacks: u32,
    /// `None` leaves it to the rules.
    pub rank: Option<f64>,
    /// The params that the hold sets.
    pub params: Vec<(ParamId, f64)>,
}

/// A plain modifier of a [`CustomHold`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomModifier {
    /// What it changes.
    pub attribute: AttributeId,
    /// How its number enters the attribute.
    pub operation: Operation,
    /// Its number.
    pub value: f64,
}

/// An ability that a [`CustomHold`] grants.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomGrant {
    /// The ability.
    pub ability: AbilityId,
    /// The params that the hold sets.
    pub params: Vec<(ParamId, f64)>,
}

impl CustomHold {
    /// What explanations call it.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// What its events say that they came from.
    pub fn kind(&self) -> SourceKind {
        self.kind
    }

    /// Its effects, in the order added.
    pub fn effects(&self) -> impl ExactSizeIterator<Item = CustomEffect> {
        self.effects.iter().map(|with| CustomEffect {
            effect: with.what,
            magnitude: with.given.magnitude,
            stacks: with.given.stacks.unwrap_or(1),
            rank: with.given.rank,
            params: with.given.params.to_vec(),
        })
    }

    /// Its plain modifiers, in the order added.
    pub fn modifiers(&self) -> impl ExactSizeIterator<Item = CustomModifier> {
        self.modifiers.iter().map(|&(attribute, operation, value)| CustomModifier {
            attribute,
            operation,
            value,
        })
    }

    /// The tags that it grants, in the order added.
    pub fn tags(&self) -> impl ExactSizeIterator<Item = TagId> {
        self.tags.iter().copied()
    }

    /// The abilities that it grants, in the order added.
    pub fn abilities(&self) -> impl ExactSizeIterator<Item = CustomGrant> {
        self.abilities
            .iter()
            .map(|(ability, params)| CustomGrant { ability: *ability, params: params.clone() })
    }
}
