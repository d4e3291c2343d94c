//! Adding up the hits of an estimate's runs.

use crate::base::ids::{DamageTypeId, DamageTypeIx};
use crate::base::{number, sort};
use crate::engine::rehearsal::Sums;
use crate::rules::RuleSet;

/// The range of an amount that may depend on chance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Spread {
    /// With the worst luck.
    pub least: f64,
    /// The average, by the odds.
    pub mean: f64,
    /// With the best luck.
    pub most: f64,
}

/// The damage of one type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EstimatedDamage {
    /// `None` for damage without a type.
    pub damage_type: Option<DamageTypeId>,
    /// How much of that type.
    pub amount: Spread,
}

/// All that an ability or an effect would deal and heal, from its start to its last pulse.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct EstimatedTotals {
    /// After mitigation, with what shields would absorb and with overkill. Recoil on the user is left out.
    pub damage: Spread,
    /// Each type that can be dealt: damage without a type first, then in the order of the types' names.
    pub damage_by_type: Vec<EstimatedDamage>,
    /// On anyone, with what a full pool would waste.
    pub healing: Spread,
    /// Whether there were too many outcomes to try them all. The means are then close rather than exact, and a rare
    /// outcome may lie outside the ranges.
    pub is_sampled: bool,
    /// Whether something would still go on where the estimate stopped, so that the totals cover only its start.
    pub is_cut_off: bool,
}

/// The runs so far, each with its weight in the mean. A run of no weight only widens the ranges.
#[derive(Default)]
pub(super) struct Tally(Vec<(Sums, f64)>);

impl Tally {
    pub(super) fn add(&mut self, sums: Sums, weight: f64) {
        self.0.push((sums, weight));
    }

    /// Keeps the runs so far for the ranges alone.
    pub(super) fn drop_weights(&mut self) {
        self.0.iter_mut().for_each(|(_, weight)| *weight = 0.0);
    }

    pub(super) fn totals(&self, rules: &RuleSet, is_sampled: bool) -> EstimatedTotals {
        let dealt = self.0.iter().flat_map(|(sums, _)| &sums.damage).filter(|(_, amount)| **amount > 0.0);
        let mut types: Vec<_> = dealt.map(|(damage_type, _)| *damage_type).collect();
        sort::distinct(&mut types);
        let of_type = |kind: Option<DamageTypeIx>| EstimatedDamage {
            damage_type: kind.map(|kind| rules.id(kind)),
            amount: self.spread(|sums| sums.damage.get(&kind).copied().unwrap_or(0.0)),
        };
        EstimatedTotals {
            damage: self.spread(|sums| sums.damage.values().sum()),
            damage_by_type: types.into_iter().map(of_type).collect(),
            healing: self.spread(|sums| sums.healing),
            is_sampled,
            is_cut_off: self.0.iter().any(|(sums, _)| sums.is_cut_off),
        }
    }

    fn spread(&self, amount: impl Fn(&Sums) -> f64) -> Spread {
        let mut least = f64::MAX;
        let mut most = 0.0;
        let mut weighted = 0.0;
        let mut weights = 0.0;
        for (sums, weight) in &self.0 {
            // A sum of finite hits can overflow.
            let amount = number::tidy(number::min(amount(sums), f64::MAX));
            least = number::min(least, amount);
            most = number::max(most, amount);
            weighted += amount * weight;
            weights += weight;
        }
        Spread { least, mean: number::clamp(weighted / weights, least, most), most }
    }
}
