//! The world that the game sees: its own, or the copy that a client keeps of a server's.

use std::time::Duration;

use statblock::{Rules, World};

use crate::network::{Guest, Host};

pub struct Game {
    /// Empty while the game is a client, but for the rules that it goes back to.
    pub own: World,
    pub role: Role,
    /// The part of earlier frames that the world has not yet got through.
    pub owed: Duration,
}

pub enum Role {
    Alone,
    Server(Box<Host>),
    Client(Box<Guest>),
}

impl Game {
    pub fn new(rules: Rules, seed: u64) -> Self {
        Self { own: World::with_seed(rules, seed), role: Role::Alone, owed: Duration::ZERO }
    }

    pub fn world(&self) -> &World {
        if let Role::Client(guest) = &self.role { guest.client.world() } else { &self.own }
    }

    pub fn world_mut(&mut self) -> &mut World {
        if let Role::Client(guest) = &mut self.role { guest.client.world_mut() } else { &mut self.own }
    }

    pub fn host(&mut self) -> Option<&mut Host> {
        if let Role::Server(host) = &mut self.role { Some(host) } else { None }
    }

    pub fn guest(&mut self) -> Option<&mut Guest> {
        if let Role::Client(guest) = &mut self.role { Some(guest) } else { None }
    }

    /// Lets a frame pass. While the game `is_held`, only its connections do.
    pub fn advance(&mut self, frame: Duration, is_held: bool) {
        let span = self.owed.saturating_add(frame);
        match &mut self.role {
            Role::Alone if is_held => {}
            Role::Alone => self.owed = self.own.advance(span),
            Role::Server(host) if is_held => host.update(&mut self.own, frame),
            Role::Server(host) => self.owed = host.advance(&mut self.own, span),
            Role::Client(guest) => guest.client.advance(frame),
        }
    }
}
