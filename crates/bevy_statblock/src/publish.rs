//! From the stat world's buffer to messages and observers.

use bevy_ecs::prelude::{Event, Message, World};

use crate::StatWorld;
use crate::block::Backlog;
use crate::events::{RulesLoaded, StatEvent};

/// How often in a row observers may answer events with commands. What is left waits for the next publishing.
const ROUNDS: usize = 64;

/// Something that waits to be published.
pub(crate) enum PendingMessage {
    Event(StatEvent),
    Rules(RulesLoaded),
    #[cfg(feature = "net")]
    Server(crate::net::StatServerEvent),
    #[cfg(feature = "net")]
    Client(crate::net::StatClientEvent),
}

pub(crate) fn publish(world: &mut World) {
    Backlog::clear(world.into());
    for _ in 0..ROUNDS {
        let stats = world.get_resource_mut::<StatWorld>();
        let Some(mut batch) = stats.and_then(|mut stats| stats.take_pending()) else { break };
        for pending in batch.drain(..) {
            match pending {
                PendingMessage::Event(event) => event.publish(world),
                PendingMessage::Rules(loaded) => announce(world, loaded),
                #[cfg(feature = "net")]
                PendingMessage::Server(event) => announce(world, event),
                #[cfg(feature = "net")]
                PendingMessage::Client(event) => announce(world, event),
            }
        }
        if let Some(mut stats) = world.get_resource_mut::<StatWorld>() {
            stats.reuse_buffer(batch);
        }
    }
}

/// Applies the observers' commands too, so that the next event meets the world as they left it.
pub(crate) fn announce<E>(world: &mut World, mut event: E)
where
    E: Message + for<'a> Event<Trigger<'a>: Default>,
{
    world.trigger_ref(&mut event);
    world.write_message(event);
    world.flush();
}
