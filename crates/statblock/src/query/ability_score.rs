//! How much an AI should want an ability.

use super::{AbilityUse, Reader};
use crate::api::Aim;
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::number;
use crate::rules::Scorer;

impl Reader<'_> {
    pub(crate) fn score(self, user: Entity, aim: &Aim) -> Result<f64, Error> {
        let (slot, index) = self.aimed(user, aim)?;
        let params = self.aimed_params(slot, index, aim);
        let usage = AbilityUse {
            ability: index,
            user: slot,
            target: self.first_target(index, user.reference(), &aim.targets),
            params: &params,
        };
        if self.check_ability(&usage, aim).is_err() {
            return Ok(0.0);
        }
        let ability = &self.rules.abilities[index];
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
