//! Finding an instance or a hold by its handle, and reading a custom hold back.

mod contents;
#[cfg(feature = "save")]
mod stored_hold;

pub use contents::{CustomEffect, CustomGrant, CustomModifier};

use super::World;
use crate::api::{CustomHold, With};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, HoldId, InstanceId};
use crate::base::ids::{AbilityId, EffectId, EffectIx};
use crate::query::{HoldView, InstanceView, Reader};
use crate::state::{Held, HoldKind, Instance, InstanceFlag, Part, Slot};

impl World {
    /// An instance, and the entity that has it. An instance that has ended is `stale`.
    pub fn find_instance(&self, instance: InstanceId) -> Result<(Entity, InstanceView<'_>), Error> {
        let reader = self.reader();
        reader.check_world(instance.world)?;
        let found = self.state.find_index(instance.index).and_then(|slot| {
            // On a client, a predicted instance keeps its handle when the server confirms it. Only a view knows that.
            let view = reader.instance_views(slot).find(|view| view.id() == instance)?;
            Some((reader.entity(slot), view))
        });
        found.ok_or_else(|| Error::plain(ErrorKind::Stale))
    }

    /// A hold, and the entity that has it. A hold that has been released is `stale`.
    pub fn find_hold(&self, hold: HoldId) -> Result<(Entity, HoldView<'_>), Error> {
        let reader = self.reader();
        let (slot, position) = reader.find_hold(hold)?;
        Ok((reader.entity(slot), reader.hold_view(slot, position)))
    }

    /// Reads a custom hold back, to show it, store it or give it to another entity. Any other hold is `invalid`.
    ///
    /// Each effect has its present stacks, and the magnitude and params that it was given, by itself or through the
    /// hold. Sources and hit data are left out. An entity keeps no magnitude of an effect whose `if` failed or that
    /// it resisted wholly, so such an effect comes back without one.
    ///
    /// ```
    /// # use statblock::{CustomHold, Operation, Rules, SourceKind, World};
    /// # let rules = Rules::pack("adventure")?;
    /// # let mut world = World::new(rules.clone());
    /// # let (hero, armour) = (world.spawn(), rules.attribute("Armour")?);
    /// let helm = CustomHold::new("Helm", SourceKind::Item).modifier(armour, Operation::Add, 17.0);
    /// let worn = world.hold_custom(hero, helm.clone())?;
    /// assert_eq!(world.custom_hold(worn)?, helm);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn custom_hold(&self, hold: HoldId) -> Result<CustomHold, Error> {
        let reader = self.reader();
        let (slot, position) = reader.find_hold(hold)?;
        reader.custom_hold(slot, &self.state.list::<Held>(slot)[position])
    }
}

impl Reader<'_> {
    fn custom_hold(self, slot: Slot, held: &Held) -> Result<CustomHold, Error> {
        let rules = self.rules;
        let HoldKind::Custom(kind) = held.kind else {
            return Err(Error::invalid(format_args!("`{}` is not a custom hold", self.label(held))));
        };
        let mut hold = CustomHold::new(self.label(held), kind);
        for &part in self.state.items(held.parts) {
            match part {
                Part::Effect(effect) => {
                    // The hold's nth instance of an effect belongs to the hold's nth entry for that effect.
                    let id: EffectId = rules.id(effect);
                    let earlier = hold.effects.iter().filter(|known| known.what == id).count();
                    let instances = self.state.instances_of(slot, effect).map(|(_, instance)| instance);
                    let instance = instances.filter(|known| known.hold() == Some(held.serial)).nth(earlier);
                    hold.effects
                        .push(instance.map_or(id.with(), |known| self.given_values(held, effect, known)));
                }
                Part::Modifier { attribute, operation, value } => {
                    hold.modifiers.push((rules.id(attribute), operation, value));
                }
                Part::Tag(tag) => hold.tags.push(rules.id(tag)),
                Part::Ability(ability) => hold.abilities.push((rules.id(ability), Vec::new())),
                Part::AbilityParam(ability, param, value) => {
                    let id: AbilityId = rules.id(ability);
                    // A reload may have taken the param from the ability.
                    let is_declared = rules.abilities[ability].declares(param);
                    if let Some((_, params)) =
                        hold.abilities.last_mut().filter(|last| last.0 == id && is_declared)
                    {
                        params.push((rules.id(param), value));
                    }
                }
                // Only holds of the rules have these.
                Part::Magnitude(_) | Part::Param(..) => {}
            }
        }
        Ok(hold)
    }

    fn given_values(self, held: &Held, index: EffectIx, instance: &Instance) -> With<EffectId> {
        let effect = &self.rules.effects[index];
        let cell = |offset| self.state.cell(instance, offset);
        let mut with = self.rules.id::<EffectId>(index).with();
        if instance.is(InstanceFlag::GivenMagnitude) {
            let share = effect.layout.resistance.map_or(1.0, |offset| f64::from_bits(cell(offset)));
            let unresisted = effect.resisted(instance.magnitude, 1.0 / share);
            with.given.magnitude = Some(unresisted).filter(|magnitude| magnitude.is_finite());
        }
        with.given.stacks = Some(instance.stacks).filter(|&stacks| stacks > 1);
        with.given.source_kind = Some(instance.source_kind).filter(|&kind| kind != held.kind.source_kind());
        let given_params = effect.layout.given_params.map_or(0, cell);
        for (position, &(param, _)) in effect.params.0.iter().enumerate() {
            if given_params >> position & 1 == 1 {
                let value = f64::from_bits(cell(position));
                with = if Some(param) == self.rules.rank {
                    with.rank(value)
                } else {
                    with.param(self.rules.id(param), value)
                };
            }
        }
        with
    }
}
