#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]

mod command;
mod entity;
mod event_log;
mod explain;
mod guard;
mod listing;
mod question;
mod rules;
mod server;

use std::collections::VecDeque;
use std::io::{self, Write};
use std::{fmt, iter};

use statblock::World;

use crate::event_log::EventLog;
use crate::listing::Listing;
use crate::question::{Answer, Question, Reply, Request};
use crate::server::Server;

/// A browser asks at most six questions at once, so one update serves a whole page.
const REQUESTS_PER_UPDATE: usize = 8;
/// How many hits and refusals each entity keeps, unless the game has chosen a length.
const HISTORY_LENGTH: u32 = 16;

/// How an [`Inspector`] starts. By default the page is read-only, and the system picks a free port.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    allows_commands: bool,
    port: u16,
}

impl Options {
    /// Lets the page change the world.
    #[must_use]
    pub fn allow_commands(self) -> Self {
        Self { allows_commands: true, ..self }
    }

    /// Listens on this port of `127.0.0.1`. With 0, the system picks one.
    #[must_use]
    pub fn port(self, port: u16) -> Self {
        Self { port, ..self }
    }
}

/// Serves the page from a thread of its own. Dropping the inspector ends that thread and frees the port.
pub struct Inspector {
    server: Server,
    events: EventLog,
    /// Only the first is worked on, so that an update makes at most one pass over the entities.
    listings: VecDeque<(Listing, Reply)>,
}

impl Inspector {
    /// Starts to listen, and prints the page's address on standard error.
    pub fn start(options: Options) -> io::Result<Self> {
        let server = Server::start(options).map_err(|error| {
            let message = format!("the inspector cannot listen on 127.0.0.1:{}: {error}", options.port);
            io::Error::new(error.kind(), message)
        })?;
        // A game without a console can still ask for the address.
        _ = writeln!(io::stderr(), "statblock inspector: {}", server.address());
        Ok(Self { server, events: EventLog::default(), listings: VecDeque::new() })
    }

    /// The page's address. It contains the token, so whoever has the address can use the page.
    pub fn address(&self) -> &str {
        self.server.address()
    }

    /// Answers the page, runs its commands and copies the undrained events. Call it in every frame, just before you
    /// drain the events. It never waits.
    pub fn update(&mut self, world: &mut World) {
        if world.history_length() == 0 {
            // The length is within the limit, so this cannot fail.
            _ = world.set_history_length(HISTORY_LENGTH);
        }
        self.copy_events(world);
        for _ in 0..REQUESTS_PER_UPDATE {
            let Some(request) = self.server.next_request() else { break };
            self.answer(request, world);
        }
        self.continue_listing(world);
    }

    /// Copies the undrained events that the inspector has not seen, and does nothing else. A game that drains more
    /// than once in a frame calls this before its other drains.
    pub fn copy_events(&mut self, world: &World) {
        self.events.copy(world.events());
    }

    fn answer(&mut self, Request { question, reply }: Request, world: &mut World) {
        let result = match question {
            Question::Entities(query) => return self.listings.push_back((Listing::new(query), reply)),
            Question::Rules => return drop(reply.send(Answer::Rules(world.rules().clone()))),
            Question::Rows { entities } => {
                Ok(listing::rows(world, entities.into_iter().map(|handle| handle.0)))
            }
            Question::Entity { entity, filter } => entity::describe(world, entity.0, &filter),
            Question::Attribute { entity, name } => explain::attribute(world, entity.0, &name),
            Question::Events { after, entity } => {
                Ok(self.events.describe(world, after, entity.map(|handle| handle.0)))
            }
            Question::Hit { event } => Ok(explain::hit(world, self.events.get(event))),
            Question::Command(command) => {
                let result = command.run(world);
                self.copy_events(world);
                result
            }
        };
        drop(reply.send(Answer::new(world, result)));
    }

    fn continue_listing(&mut self, world: &World) {
        let mut waiting = iter::from_fn(|| self.listings.pop_front());
        let Some((mut listing, reply)) = waiting.find(|(_, reply)| !reply.is_closed()) else { return };
        match listing.advance(world) {
            Some(page) => drop(reply.send(Answer::new(world, Ok(page)))),
            None => self.listings.push_front((listing, reply)),
        }
    }
}

/// Leaves out the address, so that the token does not reach a log by accident.
impl fmt::Debug for Inspector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inspector").finish_non_exhaustive()
    }
}
