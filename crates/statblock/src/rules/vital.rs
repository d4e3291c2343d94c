//! Vitals: pools that move on their own between changes.

use super::{Action, CounterKey, CounterKind};
use crate::base::ids::TagIx;
use crate::formula::Formula;

#[derive(Debug)]
pub(crate) struct Vital {
    pub max: Formula,
    /// Per second.
    pub regen: Formula,
    /// Seconds; evaluated at each change.
    pub regen_delay: Formula,
    pub delay_on_loss_only: bool,
    pub regen_from_empty: bool,
    /// The starting value. `None` starts the pool full.
    pub start: Option<Formula>,
    pub on_max_change: OnMaxChange,
    pub depleted_tag: Option<TagIx>,
    pub depleted_event: Option<TagIx>,
    pub bands: Vec<Band>,
    pub on_depleted: Vec<Action>,
    pub on_full: Vec<Action>,
    pub cross_affects: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "they are spelt as in rule files")]
pub(crate) enum OnMaxChange {
    KeepFraction,
    KeepValue,
    KeepMissing,
}

/// Bounds are fractions of the maximum, and at least one is given.
#[derive(Debug)]
pub(crate) struct Band {
    pub tag: TagIx,
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
}

/// The part that a vital plays in `[roles]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Takes damage and healing; emptying it kills.
    Health,
    /// Pays for effort.
    Stamina,
}

impl Vital {
    pub(crate) fn has_delay(&self) -> bool {
        self.regen_delay.as_constant() != Some(0.0)
    }

    /// The counters that the vital adds while it grants `tag`, which is a band's tag or the depleted tag.
    pub(crate) fn counters(&self, tag: TagIx) -> impl Iterator<Item = CounterKey> + use<> {
        [
            Some(CounterKey::tag(tag)),
            (!self.cross_affects).then(|| CounterKey::of_tag(CounterKind::NoCrossAffect, tag)),
        ]
        .into_iter()
        .flatten()
    }
}
