//! The commands of the page. Spawning and despawning are left to the game, which keeps its own record of entities.

use std::time::Duration;

use serde::Deserialize;
use statblock::{Aim, Command, Error, Hit, Rules, With, World};
use statblock_values::{Describe, Names, Value};

use crate::question::Handle;

#[derive(Deserialize)]
pub(crate) struct PageCommand {
    entity: Handle,
    #[serde(flatten)]
    verb: Verb,
}

#[derive(Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
enum Verb {
    Damage { number: f64, name: Option<String>, other: Option<Handle> },
    Heal { number: f64, other: Option<Handle> },
    Set { name: String, number: f64 },
    SetBase { name: String, number: f64 },
    Apply { name: String, number: Option<f64>, other: Option<Handle> },
    RemoveEffect { name: String },
    Activate { name: String, other: Option<Handle> },
    ResetCooldown { name: String },
    Equip { name: String },
    Unequip { name: String },
    Tag { name: String },
    Untag { name: String },
    Kill,
    Revive,
}

impl PageCommand {
    pub(crate) fn run(self, world: &mut World) -> Result<Value, Error> {
        let outcome = world.run(&self.resolve(world.rules())?)?;
        Ok(outcome.describe(Names::of_rules(world.rules())))
    }

    fn resolve(self, rules: &Rules) -> Result<Command, Error> {
        let entity = self.entity.0;
        let party = |other: Option<Handle>| other.map(|handle| handle.0).into_iter();
        let hit = |amount, source| party(source).fold(Hit::new(amount), Hit::source);
        Ok(match self.verb {
            Verb::Damage { number, name, other } => {
                let damage_type = name.map(|name| rules.damage_type(&name)).transpose()?;
                Command::damage(entity, damage_type.into_iter().fold(hit(number, other), Hit::damage_type))
            }
            Verb::Heal { number, other } => Command::heal(entity, hit(number, other)),
            Verb::Set { name, number } => Command::set(entity, rules.vital(&name)?, number),
            Verb::SetBase { name, number } => Command::set_base(entity, rules.attribute(&name)?, number),
            Verb::Apply { name, number, other } => {
                let effect = number.into_iter().fold(rules.effect(&name)?.with(), With::magnitude);
                Command::apply(entity, party(other).fold(effect, With::source))
            }
            Verb::RemoveEffect { name } => Command::remove_effect(entity, rules.effect(&name)?, None),
            Verb::Activate { name, other } => {
                Command::activate(entity, party(other).fold(Aim::from(rules.ability(&name)?), Aim::at))
            }
            Verb::ResetCooldown { name } => {
                Command::set_cooldown(entity, rules.ability(&name)?, Duration::ZERO)
            }
            Verb::Equip { name } => Command::equip(entity, rules.item(&name)?),
            Verb::Unequip { name } => Command::unequip(entity, rules.item(&name)?),
            Verb::Tag { name } => Command::tag(entity, rules.tag(&name)?),
            Verb::Untag { name } => Command::untag(entity, rules.tag(&name)?),
            Verb::Kill => Command::kill(entity, None),
            Verb::Revive => Command::revive(entity, 1.0),
        })
    }
}
