//! Whose world it is: the app's own, or the copy that a client keeps of a server's.

use std::ops::{Deref, DerefMut};

use statblock::World;
#[cfg(feature = "net")]
use statblock_net::{Client, Server};

/// Derefs to the world that the game sees.
pub(crate) struct Role {
    /// Empty while the app is a client, but for the rules that it goes back to.
    pub own: World,
    #[cfg(feature = "net")]
    pub end: Option<Endpoint>,
}

/// The app's end of a connection.
#[cfg(feature = "net")]
pub(crate) enum Endpoint {
    Server(Box<Server>),
    Client(Box<Client>),
}

impl Role {
    pub(super) fn alone(own: World) -> Self {
        Self {
            own,
            #[cfg(feature = "net")]
            end: None,
        }
    }

    pub(crate) fn is_client(&self) -> bool {
        #[cfg(feature = "net")]
        if let Some(Endpoint::Client(_)) = self.end {
            return true;
        }
        false
    }
}

impl Deref for Role {
    type Target = World;

    #[inline]
    fn deref(&self) -> &World {
        #[cfg(feature = "net")]
        if let Some(Endpoint::Client(client)) = &self.end {
            return client.world();
        }
        &self.own
    }
}

impl DerefMut for Role {
    #[inline]
    fn deref_mut(&mut self) -> &mut World {
        #[cfg(feature = "net")]
        if let Some(Endpoint::Client(client)) = &mut self.end {
            return client.world_mut();
        }
        &mut self.own
    }
}
