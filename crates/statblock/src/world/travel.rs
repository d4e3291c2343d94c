//! Moving entities from one world to another.

use super::World;
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::limits;
use crate::persist::record::Step;
use crate::persist::save::file::{self, Kind};
use crate::persist::save::image::{ExportedEntity, Group, Image};
use crate::persist::save::{Capturer, Changes, Placer, SaveError, SaveErrorKind, Spelling};
use crate::state::Slot;

/// What [`World::import_group`] has brought in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImportedGroup {
    /// Each entity's handle in the old world, as [`Entity::to_bits`] gave it there, and its handle in this one.
    pub handles: Vec<(u64, Entity)>,
    /// The names that were renamed or dropped.
    pub changes: Changes,
}

impl ImportedGroup {
    /// The new handle of an entity of the old world. `None` if that entity was not in the group.
    pub fn new_handle(&self, old: Entity) -> Option<Entity> {
        self.handles.iter().find(|(bits, _)| *bits == old.to_bits()).map(|&(_, new)| new)
    }
}

impl World {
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
        self.admit_one::<String>(file::decode_json(Kind::Entity, text, self.host.decode_limit)?, &(), bytes)
    }

    /// As [`World::import`], without the code that reads JSON, for builds whose size counts.
    pub fn import_compact(&mut self, bytes: &[u8]) -> Result<(Entity, Changes), SaveError> {
        let (image, names) = file::decode_image(Kind::Entity, bytes, self.host.decode_limit)?;
        self.admit_one::<u32>(image, &names, bytes)
    }

    /// Several entities with the effects between them, for [`World::import_group`]. Their order and any repeats make
    /// no difference. They stay in this world until you despawn them.
    pub fn export_group(&self, entities: impl IntoIterator<Item = Entity>) -> Result<Vec<u8>, Error> {
        let reader = self.reader();
        let mut slots =
            entities.into_iter().map(|entity| reader.slot(entity)).collect::<Result<Vec<_>, _>>()?;
        slots.sort_unstable();
        slots.dedup();
        let mut capturer = Capturer::<u32>::new(reader);
        Ok(file::encode_image(Kind::Group, &capturer.group(&slots), &capturer.name_writer.list))
    }

    /// Spawns all entities of an exported group, or none. Sources and targets within the group are the new entities;
    /// all others count as despawned, as for [`World::import`].
    pub fn import_group(&mut self, bytes: &[u8]) -> Result<ImportedGroup, SaveError> {
        let (image, names) = file::decode_image::<Group<u32>>(Kind::Group, bytes, self.host.decode_limit)?;
        let (entities, changes) = self.admit(&image, &names)?;
        self.record_step(|_| Some(Step::ImportGroup(bytes.to_vec())));
        let old_handles = image.contents.entities.iter().map(|body| body.handle);
        Ok(ImportedGroup { handles: old_handles.zip(entities).collect(), changes })
    }

    fn admit_one<N: Spelling>(
        &mut self,
        image: Image<ExportedEntity<N>, N>,
        names: &N::List,
        bytes: &[u8],
    ) -> Result<(Entity, Changes), SaveError> {
        let (entities, changes) = self.admit(&image.into(), names)?;
        self.record_step(|_| Some(Step::Import(bytes.to_vec())));
        Ok((entities[0], changes))
    }

    /// Gives a handle for each entity of the group, in the group's order.
    fn admit<N: Spelling>(
        &mut self,
        image: &Image<Group<N>, N>,
        names: &N::List,
    ) -> Result<(Vec<Entity>, Changes), SaveError> {
        self.check_loadable()?;
        let globals = self.state.globals;
        let count = image.contents.entities.len();
        let slots: Vec<Slot> = (0..count).map_while(|_| self.state.make()).collect();
        self.state.open_journal();
        let placed = if slots.len() == count {
            Placer::new(self.rules.compiled(), &mut self.state, names).group(&slots, image)
        } else {
            let limit = format_args!("a world holds {} entities", limits::ENTITIES);
            Err(SaveError::new(SaveErrorKind::TooLarge, limit))
        };
        if placed.is_err() {
            self.state.roll_back();
            slots.iter().rev().for_each(|&slot| self.state.unmake(slot));
            self.state.globals = globals;
        }
        self.state.close_journal();
        let (fixups, changes) = placed?;
        self.engine().adapt(&fixups);
        Ok((slots.iter().map(|&slot| self.reader().entity(slot)).collect(), changes))
    }
}
