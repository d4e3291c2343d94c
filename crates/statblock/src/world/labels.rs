//! The host's own names for entities.

use super::World;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::Entity;
use crate::base::limits;

impl World {
    /// Gives an entity a label of up to 1,024 bytes, for people and tools. Empty text takes the label away.
    ///
    /// Saves, exports, snapshots and recordings keep it. No rule reads it, the state's hash leaves it out, and clients
    /// do not get it. Labels need not be unique.
    ///
    /// ```
    /// # let mut world = statblock::World::new(statblock::Rules::pack("adventure")?);
    /// let boss = world.spawn_kit("Goblin")?;
    /// world.set_label(boss, "Goblin king")?;
    /// assert_eq!(world.label(boss)?, "Goblin king");
    /// # Ok::<(), statblock::Error>(())
    /// ```
    pub fn set_label(&mut self, entity: Entity, label: &str) -> Result<(), Error> {
        self.host.check_authority()?;
        let slot = self.reader().slot(entity)?;
        if label.len() > limits::LABEL_BYTES {
            let limit = format_args!("a label has at most {} bytes", limits::LABEL_BYTES);
            return Err(Error::text(ErrorKind::LimitReached, limit));
        }
        if self.state.label(slot) != label {
            self.state.set_label(slot, label);
            self.record_label(entity, label);
        }
        Ok(())
    }

    /// What [`World::set_label`] has given the entity, or else empty text.
    pub fn label(&self, entity: Entity) -> Result<&str, Error> {
        Ok(self.state.label(self.reader().slot(entity)?))
    }
}
