//! What an ability or an effect would cost and do.

mod runs;
mod totals;

use std::time::Duration;

pub use totals::{EstimatedDamage, EstimatedTotals, Spread};

use self::runs::Sandbox;
use super::World;
use crate::api::{Aim, Command, With};
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::ids::{EffectId, ParamId, VitalId};
use crate::base::time::{self, Nanos};
use crate::query::AbilityUse;
use crate::rules::Params;

/// What one use of an ability would cost and do. On a named clock, each second of a time is one tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityEstimate {
    /// In the order of the vitals' names.
    pub costs: Vec<EstimatedCost>,
    /// The whole time that a charge takes to return; zero without a cooldown.
    pub cooldown: Duration,
    /// Its casting time, or how long it runs; zero if it is instant, and [`Duration::MAX`] if it has no end.
    pub active: Duration,
    /// How many uses it stores when none is missing.
    pub charges: u32,
    /// Each param that it declares, as the user's grant sets it.
    pub params: Vec<EstimatedParam>,
    /// What it would deal and heal.
    pub totals: EstimatedTotals,
}

/// What one application of an effect would do. On a named clock, each second of a time is one tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectEstimate {
    /// After resistance and diminishing returns; zero if it is instant, and [`Duration::MAX`] if it has no end.
    pub duration: Duration,
    /// The time between its pulses, if it has any.
    pub period: Option<Duration>,
    /// Its strength, after resistance.
    pub magnitude: f64,
    /// Each param that it declares, as given or by default.
    pub params: Vec<EstimatedParam>,
    /// What it would deal and heal.
    pub totals: EstimatedTotals,
}

/// What an ability would take from one pool.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EstimatedCost {
    /// The pool.
    pub vital: VitalId,
    /// At least 0, whatever the pool has.
    pub amount: f64,
}

/// The value that a param would have.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EstimatedParam {
    /// The param.
    pub param: ParamId,
    /// Its value.
    pub value: f64,
}

/// Estimates.
impl World {
    /// What an ability would cost and do, whether or not the user could use it now. It changes nothing, uses no
    /// random number, and works in a client's world.
    ///
    /// ```
    /// let rules = statblock::Rules::from_toml(r#"
    ///     vitals.Health = 100
    ///     abilities.Strike = { cooldown = 3, do = [{ damage = 30 }, { damage = 30, chance = 0.25 }] }
    /// "#)?;
    /// let mut world = statblock::World::new(rules.clone());
    /// let (hero, troll) = (world.spawn(), world.spawn());
    /// let damage = world.estimate_ability(hero, rules.ability("Strike")?.at(troll))?.totals.damage;
    /// assert_eq!((damage.least, damage.mean, damage.most), (30.0, 37.5, 60.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn estimate_ability(&self, user: Entity, aim: impl Into<Aim>) -> Result<AbilityEstimate, Error> {
        self.estimate_aimed(user, &aim.into())
    }

    /// What an effect would do to a target that does not have it yet. If the target would refuse the effect, say
    /// for an immunity, that is the error. Otherwise as [`World::estimate_ability`].
    pub fn estimate_effect(
        &self,
        target: Entity,
        effect: impl Into<With<EffectId>>,
    ) -> Result<EffectEstimate, Error> {
        self.estimate_applied(target, &effect.into())
    }

    fn estimate_aimed(&self, user: Entity, aim: &Aim) -> Result<AbilityEstimate, Error> {
        let rules = self.rules.compiled();
        self.reader().aimed(user, aim)?;
        let mut sandbox = Sandbox::new(self, Command::activate(user, aim.clone()));
        let mut engine = sandbox.engine();
        let (slot, index) = engine.reader().aimed(user, aim)?;
        engine.forget_uses(slot, index);

        let reader = engine.reader();
        let ability = &rules.abilities[index];
        let params = reader.granted_params(slot, index);
        let usage = AbilityUse {
            ability: index,
            user: slot,
            target: aim.first_target(user).reference(),
            params: &params,
        };
        let mut costs = Vec::new();
        for cost @ (vital, _) in &ability.costs {
            costs.push(EstimatedCost { vital: rules.id(*vital), amount: reader.cost(cost, &usage)? });
        }
        let charges = reader.charges(slot, index)?;

        let is_own_target =
            aim.targets.is_empty() || aim.targets.iter().any(|target| target.reference() == user.reference());
        let bystander = (!is_own_target).then_some(user);
        let (middle, totals) = sandbox.explore(bystander, |engine| engine.rehearse_ability(user, aim))?;
        Ok(AbilityEstimate {
            costs,
            cooldown: whole(middle.result.cooldown),
            active: whole(middle.result.active.unwrap_or(0)),
            charges,
            params: self.estimated_params(&ability.params, params.into_iter().map(f64::from_bits)),
            totals,
        })
    }

    fn estimate_applied(&self, target: Entity, effect: &With<EffectId>) -> Result<EffectEstimate, Error> {
        let reader = self.reader();
        reader.slot(target)?;
        let definition = &reader.rules.effects[reader.index(effect.what)?];
        let bystander = effect.given.source.filter(|source| source.reference() != target.reference());
        let sandbox = Sandbox::new(self, Command::apply(target, effect.clone()));
        let (middle, totals) = sandbox.explore(bystander, |engine| engine.rehearse_effect(target, effect))?;
        let applied = middle.applied.ok_or_else(|| Error::invalid("the effect was not applied"))?;
        Ok(EffectEstimate {
            duration: whole(applied.duration.unwrap_or(0)),
            period: time::to_duration(applied.period),
            magnitude: applied.magnitude,
            params: self.estimated_params(&definition.params, applied.params.into_iter()),
            totals,
        })
    }

    fn estimated_params(&self, declared: &Params, values: impl Iterator<Item = f64>) -> Vec<EstimatedParam> {
        let ids = declared.0.iter().map(|&(param, _)| self.rules.compiled().id(param));
        ids.zip(values).map(|(param, value)| EstimatedParam { param, value }).collect()
    }
}

fn whole(nanos: Nanos) -> Duration {
    time::to_duration(nanos).unwrap_or(Duration::MAX)
}
