//! Vitals: pools that move on their own between changes.

use super::{Action, CounterKey, CounterKind, Dependents};
use crate::base::ids::TagIx;
use crate::formula::Formula;

#[derive(Debug)]
pub(crate) struct Vital {
    pub max: Formula,
    /// Per second.
    pub regen: Formula,
    /// The level at which it rests. With one, only the size of `regen` counts.
    pub toward: Option<Formula>,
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
    /// One bit for each band that has `moving_ends`.
    pub moving_bands: u32,
    pub on_depleted: Vec<Action>,
    pub on_full: Vec<Action>,
    pub cross_affects: bool,

    /// Linked: each number of steps in which a formula that is kept up to date reads its fraction. Sorted.
    pub followed_steps: Vec<u16>,
    /// Linked: those formulas.
    pub step_dependents: Dependents,
    /// Linked: it has no `toward`, no moving bands and no followed steps.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "they are spelt as in rule files")]
pub(crate) enum OnMaxChange {
    KeepFraction,
    KeepValue,
    KeepMissing,
}

/// It has at least one end: a constant fraction of the maximum, or one in `moving_ends`.
#[derive(Debug)]
pub(crate) struct Band {
    pub tag: TagIx,
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
    pub moving_ends: Option<MovingEnds>,
}

/// The ends of a band that are formulas or levels, and so lie elsewhere in each entity's pool.
#[derive(Debug)]
pub(crate) struct MovingEnds {
    pub at_least: Option<Formula>,
    pub at_most: Option<Formula>,
    /// Otherwise they are levels.
    pub are_fractions: bool,
}

impl MovingEnds {
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.at_least.iter().chain(&self.at_most)
    }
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
    /// Each band that has moving ends, by its position in `bands`.
    pub(crate) fn moving_ends(&self) -> impl Iterator<Item = (usize, &MovingEnds)> {
        self.bands.iter().enumerate().filter_map(|(index, band)| Some((index, band.moving_ends.as_ref()?)))
    }

    /// The formulas that its pools are kept in line with.
    pub(crate) fn followed_formulas(&self) -> impl Iterator<Item = &Formula> {
        let ends = self.moving_ends().flat_map(|(_, ends)| ends.formulas());
        [&self.max, &self.regen].into_iter().chain(&self.toward).chain(ends)
    }

    /// Makes its pools wake at each of so many steps, and gives the list of what then goes stale.
    pub(crate) fn follow_steps(&mut self, steps: u16) -> &mut Dependents {
        if let Err(position) = self.followed_steps.binary_search(&steps) {
            self.followed_steps.insert(position, steps);
        }
        self.is_plain = false;
        &mut self.step_dependents
    }

    /// Whether it has bands or followed steps, on whose edges a pool can be brought to rest.
    pub(crate) fn has_edges(&self) -> bool {
        !self.bands.is_empty() || !self.followed_steps.is_empty()
    }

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
