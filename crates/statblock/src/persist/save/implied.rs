//! What a load takes for granted where an image has no extension. Saving asks the same functions, and writes an
//! extension only where the answer would be wrong. Stored data relies on these answers, so they never change.

use crate::base::ids::{AbilityIx, CooldownIx, Table};
use crate::base::time::{self, NEVER, Nanos};
use crate::formula::Formula;
use crate::rules::{Ability, Clock, Effect, RuleSet};

/// The whole time of an instance that has `rest` left, and began `age` ago in the world's time. A first application
/// has run for its age, and a refreshed one has the effect's constant duration.
pub(super) fn instance_duration(effect: &Effect, rest: Nanos, age: Nanos) -> Nanos {
    let stated = constant_time(effect.duration.as_ref(), rest);
    match effect.clock {
        Clock::Named(_) => stated.unwrap_or(rest),
        Clock::Own | Clock::World => rest.saturating_add(age).min(stated.unwrap_or(NEVER)),
    }
}

/// The whole time of a running ability that has `rest` left.
pub(super) fn cast_duration(ability: &Ability, rest: Nanos) -> Nanos {
    constant_time(ability.active.as_ref(), rest).unwrap_or(rest)
}

/// `None` unless the formula is a finite constant of which `rest` can be the rest.
fn constant_time(formula: Option<&Formula>, rest: Nanos) -> Option<Nanos> {
    Some(time::from_seconds(formula?.as_constant()?)).filter(|whole| (rest..NEVER).contains(whole))
}

/// For each cooldown, the ability that counts as having started it: the last by name, and if possible one with a
/// `cooldown`.
pub(super) fn usual_starters(rules: &RuleSet) -> Table<CooldownIx, AbilityIx> {
    let timed = rules.abilities.iter().filter(|(_, ability)| ability.cooldown.is_some());
    let mut starters = Table::from(vec![AbilityIx::default(); rules.names.cooldowns.len()]);
    for (index, ability) in rules.abilities.iter().chain(timed) {
        starters[ability.cooldown_key] = index;
    }
    starters
}
