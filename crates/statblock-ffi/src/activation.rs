//! Activations that no command gives

use crate::error::{Status, guard};
use crate::handles::*;
use crate::memory::{Out, OutList};
use crate::run::ACTIVATIONS;

/// A use that an `activate` action or `on_event` made, of an ability with `on_hit`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RuleActivation {
    size: u32,
    reserved: u32,
    /// The world's time of the use, which its event has too.
    time: Time,
    /// For reporting a hit. Free it.
    activation: Activation,
    /// Whom it was aimed at, if anyone.
    target: Entity,
}

growable!(RuleActivation);

/// Takes up to `capacity` of the activations that the rules have made, oldest first, so that the game can launch their
/// projectiles. When `count` is less than that, none is left. A load, a reload and a restore discard them.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_drain_activations(
    world: World,
    activations: OutList<RuleActivation>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    guard(|| {
        let (room, count) = (activations.open(capacity, "activations")?, count.open("count")?);
        world.with_world_mut(|parts| {
            let waiting = &mut parts.inbox.activations;
            // While these can fill the buffer, newer ones stay in the world, which limits their number.
            if waiting.len() < capacity {
                waiting.extend(parts.world.drain_activations());
            }
            let taken = waiting.len().min(capacity);
            for (index, made) in waiting.drain(..taken).enumerate() {
                let activation = Activation(ACTIVATIONS.insert(made.activation)?);
                let (time, target) = (made.time.into(), made.target.into());
                room.put(index, RuleActivation { time, activation, target, ..Default::default() });
            }
            count.set(taken);
            Ok(())
        })
    })
}

/// The activation of an ability that is running, or else 0. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_cast_activation(
    world: World,
    entity: Entity,
    ability: AbilityId,
    activation: Out<Activation>,
) -> Status {
    guard(|| {
        let out = activation.open("activation")?;
        let cast = world.read(|world| Ok(world.cast(entity.get(), ability.try_into()?)?))?;
        out.set(Activation(cast.map_or(Ok(0), |cast| ACTIVATIONS.insert(cast.activation))?));
        Ok(())
    })
}
