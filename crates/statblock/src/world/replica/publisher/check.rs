//! For tests: finding changes the slow way, by capturing every entity in view again.

use super::Publisher;
use crate::base::handle::EntityRef;
use crate::persist::replica::capture::Capturer;
use crate::persist::replica::sheet::Sheet;
use crate::query::Reader;
use crate::world::replica::AUDIENCES;

impl Publisher {
    /// Panics if the round has missed a change, a spawn or a despawn.
    pub(super) fn check(&self, reader: Reader<'_>) {
        let mut sheet = Sheet::default();
        for index in 0..reader.state.slot_count().max(self.generations.len() as u32) {
            let slot = reader.state.find_index(index);
            let entity = slot.map_or(EntityRef::NONE, |slot| reader.state.reference(slot));
            let known = self.generations.get(index as usize).copied().unwrap_or(0);
            assert_eq!(known, entity.generation, "the server has missed a spawn or a despawn at {index}");
            for audience in AUDIENCES {
                let Some(track) = self.tracks.at(index, audience) else { continue };
                assert_eq!(track.entity, entity, "the server still shows an entity that has despawned");
                let captured = slot.map(|slot| Capturer { reader, slot, audience }.fill(&mut sheet));
                assert_eq!(captured, Some(Ok(())));
                assert_eq!(
                    track.sheet, sheet,
                    "the server has missed a change of {entity:?} for {audience:?}"
                );
            }
        }
    }
}
