//! Questions that change nothing.

use std::time::Duration;

use super::World;
use crate::api::{Aim, Anchor, NameOr, Reading};
use crate::base::error::{self, Error};
use crate::base::handle::Entity;
use crate::base::ids::*;
use crate::base::time;
use crate::formula::Query;
use crate::query::{Explanation, HoldView, InstanceView};
use crate::rules::{CounterKind, Role};

/// Entities.
impl World {
    /// Whether the handle is from this world and its entity has not despawned.
    pub fn contains(&self, entity: Entity) -> bool {
        self.reader().slot(entity).is_ok()
    }

    /// How many entities there are.
    pub fn entity_count(&self) -> usize {
        self.state.entity_count()
    }

    /// Every entity, in an order that is the same on every machine.
    pub fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.state.slots().map(|slot| self.reader().entity(slot))
    }

    /// The entity's kit.
    pub fn kit(&self, entity: Entity) -> Result<Option<KitId>, Error> {
        Ok(self.state.kit(self.reader().slot(entity)?).map(|kit| self.rules.compiled().id(kit)))
    }

    /// Whether it has died and not been revived.
    pub fn is_dead(&self, entity: Entity) -> Result<bool, Error> {
        Ok(self.state.is_dead(self.reader().slot(entity)?))
    }

    /// Whether it has opted in to bulk effects.
    pub fn is_bulk(&self, entity: Entity) -> Result<bool, Error> {
        Ok(self.state.swarm_row(self.reader().slot(entity)?).is_some())
    }

    /// How fast its own time runs: the host's time scale, times the attribute that `[roles]` names for it.
    pub fn time_scale(&self, entity: Entity) -> Result<f64, Error> {
        Ok(self
            .state
            .time_scale(self.reader().slot(entity)?)
            .map_or(1.0, |time_scale| time::to_seconds(time_scale.rate)))
    }
}

/// Attributes and tags.
impl World {
    /// An attribute's current value. It is cached, so reading it every frame is fine.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn value(&self, entity: Entity, attribute: AttributeId) -> Result<f64, Error> {
        let (reader, (index, key)) = (self.reader(), attribute.unpack());
        // No column has a value for an unused slot, so that needs no check here.
        if reader.accepts(entity.world)
            && reader.rules.names.attributes.has_key(index, key, reader.rules.ruleset as u16)
            && let Some(value) = self.state.in_dense_column_of(entity.reference(), index)
        {
            return Ok(value);
        }
        self.any_value(entity, attribute)
    }

    /// Kept apart so that the few instructions of the usual read are all that a caller's loop contains, and
    /// marked cold so that the loop keeps its numbers in registers.
    #[cold]
    #[inline(never)]
    fn any_value(&self, entity: Entity, attribute: AttributeId) -> Result<f64, Error> {
        let reader = self.reader();
        Ok(reader.attribute(reader.slot(entity)?, reader.index(attribute)?))
    }

    /// An attribute's base with its permanent changes, and without modifiers.
    pub fn base(&self, entity: Entity, attribute: AttributeId) -> Result<f64, Error> {
        self.reader().ask(entity, attribute, Query::Base)
    }

    /// How an attribute comes to its value, and what does not count toward it and why.
    pub fn explain(&self, entity: Entity, attribute: AttributeId) -> Result<Explanation, Error> {
        let reader = self.reader();
        Ok(reader.explain(reader.slot(entity)?, reader.index(attribute)?))
    }

    /// Calls one of the rules' named functions on the entity.
    pub fn call(&self, entity: Entity, function: FunctionId, arguments: &[f64]) -> Result<f64, Error> {
        let reader = self.reader();
        arguments.iter().try_for_each(|&argument| error::finite("an argument", argument).map(drop))?;
        reader.call(reader.slot(entity)?, reader.index(function)?, arguments)
    }

    /// Whether the entity has this tag or one below it.
    pub fn has_tag(&self, entity: Entity, tag: TagId) -> Result<bool, Error> {
        let reader = self.reader();
        Ok(reader.has(reader.slot(entity)?, reader.index(tag)?))
    }

    /// The tags that it holds, without their parents, each with its count.
    pub fn tags(&self, entity: Entity) -> Result<impl Iterator<Item = (TagId, u32)> + '_, Error> {
        let counters = self.state.counters_of(self.reader().slot(entity)?, CounterKind::Tag);
        Ok(counters.iter().map(|held| (self.rules.compiled().id(TagIx(held.counter.index())), held.count)))
    }

    /// The lasting cues that are on.
    pub fn cues(&self, entity: Entity) -> Result<impl Iterator<Item = CueId> + '_, Error> {
        let counters = self.state.counters_of(self.reader().slot(entity)?, CounterKind::Cue);
        Ok(counters.iter().map(|held| self.rules.compiled().id(CueIx(held.counter.index()))))
    }
}

/// Vitals.
impl World {
    /// A pool as it is now. An entity without it reads 0 throughout.
    #[inline]
    pub fn vital(&self, entity: Entity, vital: VitalId) -> Result<Reading, Error> {
        let reader = self.reader();
        Ok(reader.reading(reader.slot(entity)?, reader.index(vital)?).unwrap_or_default())
    }

    /// The pool that plays a role. An entity without it reads 100 of 100.
    pub fn vital_by_role(&self, entity: Entity, role: Role) -> Result<Reading, Error> {
        let reader = self.reader();
        Ok(reader.role_reading(reader.slot(entity)?, role))
    }

    /// Whether the entity has this pool.
    pub fn has_vital(&self, entity: Entity, vital: VitalId) -> Result<bool, Error> {
        Ok(self.anchor(entity, vital)?.is_some())
    }

    /// What a pool's value is computed from, or `None` if the entity lacks it.
    pub fn anchor(&self, entity: Entity, vital: VitalId) -> Result<Option<Anchor>, Error> {
        let reader = self.reader();
        Ok(reader.anchor(reader.slot(entity)?, reader.index(vital)?))
    }
}

/// Effects and holds.
impl World {
    /// What a HUD shows: each instance that has a status and counts. It allocates nothing.
    ///
    /// ```
    /// # use statblock::{Rules, World};
    /// # let rules = Rules::pack("adventure")?;
    /// # let mut world = World::new(rules.clone());
    /// # let hero = world.spawn();
    /// world.apply(hero, rules.effect("Slow")?)?;
    /// for status in world.statuses(hero)? {
    ///     println!("{:?} {} x{} {:?}", status.icon(), status.name(), status.stacks(), status.remaining());
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn statuses(&self, entity: Entity) -> Result<impl Iterator<Item = InstanceView<'_>>, Error> {
        Ok(self
            .instances(entity)?
            .filter(|instance| instance.status().is_some() && instance.inactive().is_none()))
    }

    /// Every instance on the entity, counting or not, by effect and then by age.
    pub fn instances(&self, entity: Entity) -> Result<impl Iterator<Item = InstanceView<'_>>, Error> {
        let reader = self.reader();
        Ok(reader.instance_views(reader.slot(entity)?))
    }

    /// Every hold on the entity but the innate one, oldest first.
    pub fn holds(&self, entity: Entity) -> Result<impl Iterator<Item = HoldView<'_>>, Error> {
        let reader = self.reader();
        Ok(reader.hold_views(reader.slot(entity)?))
    }

    /// An effect's stacks, summed over all its instances.
    pub fn stacks(&self, entity: Entity, effect: EffectId) -> Result<u32, Error> {
        Ok(self.reader().ask(entity, effect, Query::Stacks)? as u32)
    }

    /// The longest remaining time among an effect's timed instances; zero if there is none.
    pub fn remaining(&self, entity: Entity, effect: EffectId) -> Result<Duration, Error> {
        let reader = self.reader();
        Ok(Duration::from_nanos(reader.summary(reader.slot(entity)?, reader.index(effect)?).remaining))
    }

    /// Magnitude × stacks, summed over an effect's instances that count.
    pub fn total(&self, entity: Entity, effect: EffectId) -> Result<f64, Error> {
        self.reader().ask(entity, effect, Query::Total)
    }

    /// What an effect's instances that count can still absorb.
    pub fn shield(&self, entity: Entity, effect: EffectId) -> Result<f64, Error> {
        self.reader().ask(entity, effect, Query::Shield)
    }
}

/// Abilities.
impl World {
    /// The abilities that the entity has been granted, in the order of their names.
    pub fn abilities(&self, entity: Entity) -> Result<impl Iterator<Item = AbilityId> + '_, Error> {
        let counters = self.state.counters_of(self.reader().slot(entity)?, CounterKind::Ability);
        Ok(counters.iter().map(|held| self.rules.compiled().id(AbilityIx(held.counter.index() as u16))))
    }

    /// Why the entity cannot use the ability now: the error that [`World::activate`] would give from its checks.
    /// The actions are not tried; [`World::preview`] does that.
    pub fn can_activate(&self, entity: Entity, ability: impl NameOr<Aim>) -> Result<(), Error> {
        self.reader().can_activate(entity, &ability.resolve(&self.rules)?)
    }

    /// How much an AI should want to use the ability now; 0 if it cannot.
    pub fn score(&self, entity: Entity, ability: impl NameOr<Aim>) -> Result<f64, Error> {
        self.reader().score(entity, &ability.resolve(&self.rules)?)
    }

    /// The granted ability with the highest score above 0, against a target or else on the entity itself.
    /// The first by name wins a tie.
    pub fn best_ability(
        &self,
        entity: Entity,
        target: Option<Entity>,
    ) -> Result<Option<(AbilityId, f64)>, Error> {
        let mut best = None;
        for ability in self.abilities(entity)? {
            let score = self.score(entity, ability.at(target.unwrap_or(entity)))?;
            if score > best.map_or(0.0, |(_, highest)| highest) {
                best = Some((ability, score));
            }
        }
        Ok(best)
    }

    /// How many charges of the ability are ready.
    pub fn charges(&self, entity: Entity, ability: AbilityId) -> Result<u32, Error> {
        let reader = self.reader();
        reader.charges(reader.slot(entity)?, reader.index(ability)?)
    }

    /// The time until its next charge returns; zero if none is away. On a named clock a second is a tick.
    pub fn cooldown(&self, entity: Entity, ability: AbilityId) -> Result<Duration, Error> {
        let reader = self.reader();
        Ok(reader.cooldown(reader.slot(entity)?, reader.index(ability)?))
    }

    /// How long a running ability has left, or `None` if it is not running. [`Duration::MAX`] has no end.
    pub fn running(&self, entity: Entity, ability: AbilityId) -> Result<Option<Duration>, Error> {
        let reader = self.reader();
        Ok(reader.running(reader.slot(entity)?, reader.index(ability)?))
    }
}
