//! Questions about cooldowns and running abilities.

use std::time::Duration;

use super::World;
use crate::api::{Activation, HitData};
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::ids::{AbilityId, ClockId};
use crate::base::time;
use crate::rules::Clock;
use crate::state::{Launch, Running, Slot};

/// One use of an ability with `active`, as a cast bar or an animation needs it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cast {
    /// The ability.
    pub ability: AbilityId,
    /// The time left; `None` if it runs until it is cancelled.
    pub remaining: Option<Duration>,
    /// The whole running time; `None` if it runs until it is cancelled.
    pub duration: Option<Duration>,
    /// The named clock that it runs on, where each second is one tick.
    pub clock: Option<ClockId>,
    /// Whom it is aimed at. Some may have despawned since.
    pub targets: Vec<Entity>,
    /// What [`Aim::origin`](crate::Aim::origin) gave.
    pub origin: Option<[f64; 3]>,
    /// What [`Aim::hit_data`](crate::Aim::hit_data) gave. Its `position` is the point aimed at.
    pub hit_data: Option<HitData>,
    /// What [`World::activate`] gave, for [`World::report_hit`].
    pub activation: Activation,
}

/// A use that an `activate` action or `on_event` made, of an ability with `on_hit`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RuleActivation {
    /// The world's time of the use, which its `activated` event has too.
    pub time: Duration,
    /// For [`World::report_hit`]. It names the ability and the user.
    pub activation: Activation,
    /// Whom it was aimed at; `None` for an ability that went without a target.
    pub target: Option<Entity>,
}

impl World {
    /// The whole of which [`World::cooldown`] is the rest, at the present speed; zero if no charge is away.
    pub fn cooldown_duration(&self, entity: Entity, ability: AbilityId) -> Result<Duration, Error> {
        let reader = self.reader();
        Ok(reader.cooldown_duration(reader.slot(entity)?, reader.index(ability)?))
    }

    /// The entity's use of an ability, or `None` if that is not running.
    ///
    /// ```
    /// # use std::time::Duration;
    /// let rules = statblock::Rules::from_toml("abilities.Meteor.active = 2 \n kits.Mage.abilities = ['Meteor']")?;
    /// let mut world = statblock::World::new(rules.clone());
    /// let mage = world.spawn_kit(rules.kit("Mage")?)?;
    /// world.activate(mage, rules.ability("Meteor")?)?;
    /// world.advance(Duration::from_millis(500));
    /// let cast = world.cast(mage, rules.ability("Meteor")?)?.unwrap();
    /// assert_eq!(cast.remaining.unwrap().div_duration_f64(cast.duration.unwrap()), 0.75);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn cast(&self, entity: Entity, ability: AbilityId) -> Result<Option<Cast>, Error> {
        let slot = self.reader().slot(entity)?;
        Ok(self
            .state
            .running(slot, self.reader().index(ability)?)
            .map(|running| self.describe_cast(slot, &running)))
    }

    /// The entity's running abilities, in the order of their names.
    pub fn casts(&self, entity: Entity) -> Result<impl Iterator<Item = Cast> + '_, Error> {
        let slot = self.reader().slot(entity)?;
        Ok(self.state.running_abilities(slot).map(move |running| self.describe_cast(slot, &running)))
    }

    /// Takes the activations that the rules have made since the last call, oldest first, so that the game can launch
    /// their projectiles. Only those of abilities with `on_hit` are kept, and of these the latest 100,000.
    /// A load, a reload and a restore discard them.
    pub fn drain_activations(&mut self) -> impl ExactSizeIterator<Item = RuleActivation> + '_ {
        self.state.launches.drain(..).map(|Launch { time, activation, target }| RuleActivation {
            time: Duration::from_nanos(time),
            activation,
            target,
        })
    }

    fn describe_cast(&self, slot: Slot, running: &Running) -> Cast {
        let reader = self.reader();
        let rules = reader.rules;
        let ability = &rules.abilities[running.ability];
        let now = self.state.clock_now(slot, ability.active_clock);
        let remaining = time::to_duration(time::until(running.ends, now));
        let hit_context = running.hit_context(ability, &self.state);
        let kept = if ability.on_hit.is_empty() { 0 } else { running.layout(ability).captures.end };
        let targets = running.named_targets(ability, &self.state);
        Cast {
            ability: rules.id(running.ability),
            remaining,
            duration: remaining.map(|remaining| remaining.max(Duration::from_nanos(running.duration))),
            clock: if let Clock::Named(clock) = ability.active_clock { Some(rules.id(clock)) } else { None },
            targets: targets.filter_map(|target| reader.handle(target)).collect(),
            origin: hit_context.and_then(|hit_context| hit_context.origin),
            hit_data: hit_context.and_then(|hit_context| hit_context.hit_data),
            activation: Activation {
                ability: rules.id(running.ability),
                user: reader.entity(slot),
                rules: rules.fingerprint,
                values: self.state.items(running.cells)[..kept].iter().copied().map(f64::from_bits).collect(),
                hit_context: hit_context.map(Box::new),
            },
        }
    }
}
