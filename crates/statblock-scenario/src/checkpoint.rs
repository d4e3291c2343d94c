//! What `save` keeps and `load` brings back.

use statblock::{Changes, SaveError, World};

use crate::roster::{Handle, Roster};

/// What a game would write to disk: the world, the activations in flight, and its own names for things.
pub(crate) struct Checkpoint {
    world: Vec<u8>,
    activations: Vec<(String, Vec<u8>)>,
    roster: Roster,
}

impl Checkpoint {
    pub(crate) fn take(world: &World, roster: &Roster) -> Self {
        let activations = roster.activations().filter_map(|(name, activation)| {
            Some((name.to_owned(), world.save_activation(activation).ok()?))
        });
        Self { world: world.save(), activations: activations.collect(), roster: roster.clone() }
    }

    pub(crate) fn load_into(&self, world: &mut World) -> Result<Changes, SaveError> {
        world.load(&self.world)
    }

    /// The names, for a world that has loaded it.
    pub(crate) fn roster(&self, world: &World) -> Roster {
        let mut roster = self.roster.clone();
        for (name, bytes) in &self.activations {
            // An activation whose ability is gone keeps its old handle, and the world refuses any hit with it.
            if let Ok(activation) = world.load_activation(bytes) {
                roster.add_handle(name, Handle::Activation(activation));
            }
        }
        roster
    }
}
