//! What an ability or an effect would cost and do.

mod runs;
mod totals;

use std::time::Duration;

pub use totals::{EstimatedDamage, EstimatedTotals, Spread};

use self::runs::Sandbox;
use super::World;
use crate::api::{Aim, Command, NameOr, With};
use crate::base::error::Error;
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{EffectId, ParamId, ParamIx, VitalId};
use crate::base::number;
use crate::base::time::{self, Nanos};
use crate::engine::rehearsal::Subject;
use crate::query::AbilityUse;
use crate::state::at_speed;

/// What one use of an ability would cost and do. On a named clock, each second of a time is one tick.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityEstimate {
    /// In the order of the vitals' names.
    pub costs: Vec<EstimatedCost>,
    /// The whole time that a charge takes to return, at the present speed; zero without a cooldown.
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
    pub fn estimate_ability(
        &self,
        user: Entity,
        ability: impl NameOr<Aim>,
    ) -> Result<AbilityEstimate, Error> {
        self.estimate_aimed(user, &ability.resolve(&self.rules)?)
    }

    /// What an effect would do to a target that does not have it yet. If the target would refuse the effect, say
    /// for an immunity, that is the error. Otherwise as [`World::estimate_ability`].
    pub fn estimate_effect(
        &self,
        target: Entity,
        effect: impl NameOr<With<EffectId>>,
    ) -> Result<EffectEstimate, Error> {
        self.estimate_applied(target, &effect.resolve(&self.rules)?)
    }

    fn estimate_aimed(&self, user: Entity, aim: &Aim) -> Result<AbilityEstimate, Error> {
        let rules = self.rules.compiled();
        self.reader().aimed(user, aim)?;
        let mut sandbox = Sandbox::new(self, Command::activate(user, aim.clone()));
        let mut engine = sandbox.engine();
        let (slot, index) = engine.reader().aimed(user, aim)?;
        engine.forget_use(slot, index);

        let reader = engine.reader();
        let ability = &rules.abilities[index];
        let actor = user.reference();
        let target = reader.first_target(index, actor, &aim.targets);
        let params = reader.aimed_params(slot, index, aim);
        let usage = AbilityUse { ability: index, user: slot, target, params: &params };
        let mut costs = Vec::new();
        for cost @ &(vital, _) in &ability.costs {
            costs.push((vital, reader.cost(cost, &usage)?));
        }
        let cooldown = at_speed(reader.cooldown_length(&usage)?, engine.stored_speed(slot, index));
        let active = reader.active_time(&usage)?.map_or(0, |active| active.actual);
        let charges = number::count(reader.ability_number(&ability.charges, &usage, "charges")?);

        let is_on_actor = target == actor || aim.targets.iter().any(|target| target.reference() == actor);
        let subject = Subject { ability: Some(index), effect: None, actor, is_on_actor };
        let (totals, _) = sandbox.explore(subject, |engine| engine.rehearse_ability(user, aim, &costs))?;
        let estimated_cost = |(vital, amount)| EstimatedCost { vital: rules.id(vital), amount };
        Ok(AbilityEstimate {
            costs: costs.into_iter().map(estimated_cost).collect(),
            cooldown: whole(cooldown),
            active: whole(active),
            charges,
            params: self.estimated_params(ability.declared_params(), params.into_iter().map(f64::from_bits)),
            totals,
        })
    }

    fn estimate_applied(&self, target: Entity, effect: &With<EffectId>) -> Result<EffectEstimate, Error> {
        self.reader().slot(target)?;
        let index = self.reader().index(effect.what)?;
        let mut sandbox = Sandbox::new(self, Command::apply(target, effect.clone()));
        let mut engine = sandbox.engine();
        let slot = engine.reader().slot(target)?;
        engine.forget_instances(slot, index);

        let actor = effect.given.source.map_or(EntityRef::NONE, Entity::reference);
        let is_on_actor = actor == target.reference();
        let subject = Subject { ability: None, effect: Some(index), actor, is_on_actor };
        let (totals, applied) = sandbox.explore(subject, |engine| engine.rehearse_effect(target, effect))?;
        let applied = applied.ok_or_else(|| Error::invalid("the effect was not applied"))?;
        let declared = self.rules.compiled().effects[index].declared_params();
        Ok(EffectEstimate {
            duration: whole(applied.duration.unwrap_or(0)),
            period: time::to_duration(applied.period),
            magnitude: applied.magnitude,
            params: self.estimated_params(declared, applied.params.into_iter()),
            totals,
        })
    }

    fn estimated_params(
        &self,
        declared: &[(ParamIx, f64)],
        values: impl Iterator<Item = f64>,
    ) -> Vec<EstimatedParam> {
        let ids = declared.iter().map(|&(param, _)| self.rules.compiled().id(param));
        ids.zip(values).map(|(param, value)| EstimatedParam { param, value }).collect()
    }
}

fn whole(nanos: Nanos) -> Duration {
    time::to_duration(nanos).unwrap_or(Duration::MAX)
}
