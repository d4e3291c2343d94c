//! What must hold of the library's world after every step, whatever the model makes of that step.

use statblock::{Entity, World};

use crate::fact::is_close;
use crate::naive::formula::{Scope, greater};
use crate::naive::rules::{Rules, Vital};
use crate::naive::tree::Name;

/// Answers the model's formulas from the library's attributes.
struct Attributes<'a>(&'a World, Entity);

impl Scope for Attributes<'_> {
    fn word(&self, _: Name) -> Option<f64> {
        None
    }

    fn ask(&self, _: Option<Name>, question: Name, subject: Name) -> f64 {
        assert_eq!(question, "value", "the generated pools read only attributes");
        self.0.value(self.1, self.0.rules().attribute(subject).unwrap()).unwrap()
    }
}

/// Every pool has its `max`, and moves at its `regen` unless one of its own tags keeps turning it round.
pub fn pools_follow_their_formulas(rules: &Rules, world: &World) -> Result<(), String> {
    for entity in world.entities() {
        for vital in rules.vitals.values() {
            let Some(anchor) = world.anchor(entity, world.rules().vital(vital.name).unwrap()).unwrap() else {
                continue;
            };
            let scope = Attributes(world, entity);
            let max = greater(vital.max.value(rules, &scope), 0.0);
            let rate = vital.regen.value(rules, &scope) * world.time_scale(entity).unwrap();
            let may_stand_still =
                world.is_dead(entity).unwrap() || max == 0.0 || is_on_an_edge(vital, anchor.value / max);
            let follows_rate = is_close(anchor.rate, rate) || (anchor.rate == 0.0 && may_stand_still);
            if !(is_close(anchor.max, max) && follows_rate) {
                return Err(format!(
                    "{} of {entity:?} is {anchor:?}, with a max of {max} and a regen of {rate}",
                    vital.name
                ));
            }
        }
    }
    Ok(())
}

fn is_on_an_edge(vital: &Vital, fraction: f64) -> bool {
    let mut edges = vital.bands.iter().flat_map(|band| [band.at_least, band.at_most]);
    fraction == 0.0 || edges.any(|edge| is_close(edge, fraction))
}
