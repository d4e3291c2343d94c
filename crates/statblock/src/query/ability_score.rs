//! How much an AI should want an ability.

use super::Reader;
use super::{AbilityUse, Checked, Targets};
use crate::api::Aim;
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::number;
use crate::rules::Scorer;

impl Reader<'_> {
    pub(crate) fn score(self, user: Entity, aim: &Aim) -> Result<f64, Error> {
        let mut targets = Targets::new();
        let (slot, index) = self.aimed(user, aim, &mut targets)?;
        let mut checked = Checked::default();
        if self.check_ability(slot, index, &targets, None, &mut checked).is_err() {
            return Ok(0.0);
        }
        let ability = &self.book.abilities[index];
        let usage = AbilityUse { ability: index, user: slot, target: targets[0], params: &checked.params };
        let weight = self.ability_number(&ability.weight, &usage, "weight").unwrap_or(0.0);
        let scores = ability
            .scorers
            .iter()
            .filter_map(|scorer| Some(scorer.at(self.gauge(slot, scorer.gauge, scorer.fraction)?)));
        Ok(number::tidy(scores.fold(weight, |score, factor| score * factor)))
    }
}

impl Scorer {
    fn at(&self, level: f64) -> f64 {
        let Some([low, best_from, best_to, high]) = self.range else { return 1.0 };
        let ramp = match (number::at_least(level, best_from), number::at_most(level, best_to)) {
            (true, true) => return 1.0,
            _ if number::at_most(level, low) || number::at_least(level, high) => return 0.0,
            (false, _) => (level - low) / (best_from - low),
            (true, false) => (high - level) / (high - best_to),
        };
        libm::pow(ramp, self.exponent)
    }
}
