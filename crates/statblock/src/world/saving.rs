//! Saves of the whole world, of one entity and of an activation.

use super::World;
use crate::api::Activation;
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::limits;
use crate::persist::record::Step;
use crate::persist::save::file::{self, Kind};
use crate::persist::save::image::Image;
use crate::persist::save::{Capturer, Changes, Placer, SaveError, SaveErrorKind, Spelling, image};

impl World {
    /// The whole state, in a compact format that every later release opens. It holds names, not the rules.
    ///
    /// ```
    /// # use statblock::{Rules, World};
    /// # use std::time::Duration;
    /// # let rules = Rules::pack("adventure")?;
    /// # let mut world = World::new(rules.clone());
    /// # let hero = world.spawn();
    /// world.apply(hero, rules.effect("Haste")?)?;
    /// let bytes = world.save();
    ///
    /// let mut later = World::new(rules.clone());
    /// later.load(&bytes)?;
    /// assert_eq!(later.value(hero, rules.attribute("MoveSpeed")?)?, 1.3);
    /// later.catch_up(Duration::from_secs(8 * 3600))?; // the time that the player was away
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> Vec<u8> {
        self.reader().whole_save()
    }

    /// The same as [`World::save`], as JSON for people and tools. [`World::load`] opens both.
    pub fn save_json(&self) -> String {
        file::encode_json(Kind::World, Capturer::<String>::new(self.reader()).world())
    }

    /// A hash of the whole state and the rules, which is the same on every platform. It costs as much as a save.
    pub fn state_hash(&self) -> u64 {
        file::stated_checksum(&self.reader().save(image::LATEST))
    }

    /// Replaces the state with a save's, under this world's rules, and discards the undrained events.
    /// A save made under other rules is adapted as by [`World::reload`].
    ///
    /// The handles that the saved world had issued are valid. So from here on, no handle is refused as `foreign`.
    pub fn load(&mut self, bytes: &[u8]) -> Result<Changes, SaveError> {
        let Some(text) = file::as_json(bytes) else { return self.load_compact(bytes) };
        self.take_up::<String>(&file::decode_json(Kind::World, text)?, &())
    }

    /// As [`World::load`], without the code that reads JSON, for builds whose size counts.
    pub fn load_compact(&mut self, bytes: &[u8]) -> Result<Changes, SaveError> {
        let (image, names) = file::decode_image(Kind::World, bytes)?;
        self.take_up::<u32>(&image, &names)
    }

    /// One entity, for [`World::import`] into another world. It stays in this one until you despawn it.
    pub fn export(&self, entity: Entity) -> Result<Vec<u8>, Error> {
        let mut capturer = Capturer::<u32>::new(self.reader());
        Ok(file::encode_image(
            Kind::Entity,
            &capturer.exported_entity(self.reader().slot(entity)?),
            &capturer.name_writer.list,
        ))
    }

    /// The same as [`World::export`], as JSON. [`World::import`] opens both.
    pub fn export_json(&self, entity: Entity) -> Result<String, Error> {
        Ok(file::encode_json(
            Kind::Entity,
            Capturer::<String>::new(self.reader()).exported_entity(self.reader().slot(entity)?),
        ))
    }

    /// Spawns an exported entity, with new handles and the times that it had left.
    ///
    /// Sources other than itself count as despawned: their effects go on, reading them as they were at the
    /// export, except those that end with their source.
    pub fn import(&mut self, bytes: &[u8]) -> Result<(Entity, Changes), SaveError> {
        let Some(text) = file::as_json(bytes) else { return self.import_compact(bytes) };
        self.admit::<String>(&file::decode_json(Kind::Entity, text)?, &(), bytes)
    }

    /// As [`World::import`], without the code that reads JSON, for builds whose size counts.
    pub fn import_compact(&mut self, bytes: &[u8]) -> Result<(Entity, Changes), SaveError> {
        let (image, names) = file::decode_image(Kind::Entity, bytes)?;
        self.admit::<u32>(&image, &names, bytes)
    }

    /// An activation, to store with a projectile that is in flight when the game is saved.
    pub fn save_activation(&self, activation: &Activation) -> Result<Vec<u8>, Error> {
        self.reader().save_activation(activation)
    }

    /// Opens what [`World::save_activation`] gave, under this world's rules.
    pub fn load_activation(&self, bytes: &[u8]) -> Result<Activation, SaveError> {
        self.reader().load_activation(bytes)
    }

    fn take_up<N: Spelling>(
        &mut self,
        image: &Image<image::World<N>, N>,
        names: &N::List,
    ) -> Result<Changes, SaveError> {
        self.check_loadable()?;
        let changes = self.replace(self.rules.clone(), image, names, None)?;
        self.host.accepts_any_world = true;
        self.record_jump();
        Ok(changes)
    }

    fn admit<N: Spelling>(
        &mut self,
        image: &Image<image::ExportedEntity<N>, N>,
        names: &N::List,
        bytes: &[u8],
    ) -> Result<(Entity, Changes), SaveError> {
        self.check_loadable()?;
        let full = || {
            SaveError::new(
                SaveErrorKind::TooLarge,
                format_args!("a world holds {} entities", limits::ENTITIES),
            )
        };
        let globals = self.state.globals;
        let slot = self.state.make().ok_or_else(full)?;
        self.state.open_journal();
        let placed = Placer::new(self.rules.compiled(), &mut self.state, names).exported_entity(slot, image);
        if placed.is_err() {
            self.state.roll_back();
            self.state.unmake(slot);
            self.state.globals = globals;
        }
        self.state.close_journal();
        let (fixups, changes) = placed?;
        self.engine().adapt(&fixups);
        self.record_step(|_| Some(Step::Import(bytes.to_vec())));
        Ok((self.reader().entity(slot), changes))
    }
}
