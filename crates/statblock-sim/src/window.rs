//! Levels of a pool outside which an ability is sure to score 0. Reading a pool costs a fraction of scoring.

use statblock::{Entity, Rules, VitalId, World};
use toml::de::DeValue;

use crate::aim::{field, items};

/// Wider than the library's tolerance, so that the library decides every close case.
const MARGIN: f64 = 1e-6;

#[derive(Clone)]
pub(crate) struct Window {
    vital: VitalId,
    is_fraction: bool,
    low: f64,
    high: f64,
}

impl Window {
    fn new(rules: &Rules, vital: &str, is_fraction: bool, low: f64, high: f64) -> Option<Self> {
        let (low, high) = (low - MARGIN * (1.0 + low.abs()), high + MARGIN * (1.0 + high.abs()));
        Some(Self { vital: rules.vital(vital).ok()?, is_fraction, low, high })
    }

    /// From an ability's constant costs. They hold only if no modifier can change a cost.
    pub(crate) fn of_costs(ability: &DeValue<'_>, rules: &Rules) -> Vec<Self> {
        let costs = field(ability, "costs").and_then(DeValue::as_table).into_iter().flatten();
        let windows = costs.filter_map(|(vital, cost)| {
            Self::new(rules, vital.get_ref(), false, constant(cost.get_ref())?, f64::INFINITY)
        });
        windows.collect()
    }

    /// From the ranges of an ability's scorers that name a vital.
    pub(crate) fn of_scorers(ability: &DeValue<'_>, rules: &Rules) -> Vec<Self> {
        let windows = items(ability, "scorers").filter_map(|scorer| {
            let is_fraction = field(scorer, "fraction").and_then(DeValue::as_bool).unwrap_or(true);
            let (low, high) = (items(scorer, "range").next()?, items(scorer, "range").last()?);
            Self::new(rules, field(scorer, "vital")?.as_str()?, is_fraction, constant(low)?, constant(high)?)
        });
        windows.collect()
    }

    pub(crate) fn is_shut(&self, world: &World, user: Entity) -> bool {
        world.vital(user, self.vital).is_ok_and(|pool| {
            let level = if self.is_fraction { pool.fraction() } else { pool.value };
            // A pool that the user lacks reads 0 of 0, and its scorers are ignored.
            pool.max > 0.0 && (level < self.low || level > self.high)
        })
    }
}

pub(crate) fn constant(number: &DeValue<'_>) -> Option<f64> {
    let integer = number.as_integer().map(|number| number.as_str());
    integer.or(number.as_float().map(|number| number.as_str()))?.parse().ok()
}
