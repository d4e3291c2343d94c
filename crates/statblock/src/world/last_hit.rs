//! Asking how a hit came to its result.

use super::World;
use crate::api::HitExplanation;
use crate::base::error::Error;
use crate::base::handle::Entity;

impl World {
    /// Starts or stops keeping the steps of the latest hit on each entity, for [`World::last_hit`]. It is off at
    /// first, since it allocates for every hit. The steps are no part of a save, and the game plays the same.
    pub fn set_explain_hits(&mut self, on: bool) {
        self.events.last_hits.is_on = on;
        if !on {
            self.events.last_hits.clear();
        }
    }

    /// The steps of the latest damage or healing that the entity took or blocked since [`World::set_explain_hits`].
    /// A load, a reload or a restore forgets them.
    ///
    /// ```
    /// # use statblock::{Hit, HitStage, Rules, World};
    /// # let rules = Rules::pack("adventure")?;
    /// # let mut world = World::new(rules.clone());
    /// let warrior = world.spawn_kit("Warrior")?;
    /// world.set_explain_hits(true);
    /// world.damage(warrior, Hit::new(50.0).damage_type(rules.damage_type("Physical")?))?;
    /// let steps = &world.last_hit(warrior)?.unwrap().steps;
    /// assert_eq!((steps[1].stage, steps[1].amount), (HitStage::Mitigation, 40.0));
    /// # Ok::<(), statblock::Error>(())
    /// ```
    pub fn last_hit(&self, entity: Entity) -> Result<Option<&HitExplanation>, Error> {
        self.reader().slot(entity)?;
        Ok(self.events.last_hits.of(entity))
    }
}
