//! What `save` keeps and `load` brings back.

use statblock::{Changes, SaveError, World};

use crate::cast::{Cast, Handle};

/// What a game would write to disk: the world, the activations in flight, and its own names for things.
pub(crate) struct Checkpoint {
    world: Vec<u8>,
    activations: Vec<(String, Vec<u8>)>,
    cast: Cast,
}

impl Checkpoint {
    pub(crate) fn take(world: &World, cast: &Cast) -> Self {
        let activations = cast.activations().filter_map(|(name, activation)| {
            Some((name.to_owned(), world.save_activation(activation).ok()?))
        });
        Self { world: world.save(), activations: activations.collect(), cast: cast.clone() }
    }

    pub(crate) fn load_into(&self, world: &mut World) -> Result<Changes, SaveError> {
        world.load(&self.world)
    }

    /// The names, for a world that has loaded it.
    pub(crate) fn cast(&self, world: &World) -> Cast {
        let mut cast = self.cast.clone();
        for (name, bytes) in &self.activations {
            // One whose ability is gone stays as it was, for the world to refuse if it ever hits.
            if let Ok(activation) = world.load_activation(bytes) {
                cast.add_handle(name, Handle::Activation(activation));
            }
        }
        cast
    }
}
