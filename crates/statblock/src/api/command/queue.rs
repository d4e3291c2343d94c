//! Commands sent from any thread, to run when the host says.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Command, Outcome};
use crate::base::error::Error;

/// Collects commands from any thread until [`World::run_queue`](crate::World::run_queue) runs them in the
/// order in which they arrived. A clone is the same queue.
///
/// ```
/// # use statblock::{Command, CommandQueue, Rules, World};
/// # let mut world = World::new(Rules::pack("adventure")?);
/// # let hero = world.spawn();
/// let queue = CommandQueue::new();
/// let sender = queue.clone();
/// let ticket = std::thread::spawn(move || sender.push(Command::damage(hero, 10.0))).join().unwrap();
/// assert!(ticket.result().is_none());
/// world.run_queue(&queue);
/// assert!(ticket.result().unwrap().is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CommandQueue {
    waiting: Arc<Mutex<Vec<(Command, Ticket)>>>,
}

/// Where a queued command's result arrives. Dropping it is fine: the command still runs.
#[derive(Clone, Debug)]
pub struct Ticket {
    result: Arc<OnceLock<Result<Outcome, Error>>>,
}

impl CommandQueue {
    /// An empty queue.
    pub fn new() -> Self {
        Self::default()
    }

    /// Nothing is checked or read until the queue runs.
    pub fn push(&self, command: Command) -> Ticket {
        let ticket = Ticket { result: Arc::default() };
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).push((command, ticket.clone()));
        ticket
    }

    /// Commands pushed meanwhile wait for the next run, so a busy sender cannot hold the world up.
    pub(crate) fn run(&self, mut run: impl FnMut(&Command) -> Result<Outcome, Error>) -> usize {
        let waiting = std::mem::take(&mut *self.waiting.lock().unwrap_or_else(PoisonError::into_inner));
        for (command, ticket) in &waiting {
            ticket.result.get_or_init(|| run(command));
        }
        waiting.len()
    }
}

impl Ticket {
    /// `None` until the queue has run the command.
    pub fn result(&self) -> Option<&Result<Outcome, Error>> {
        self.result.get()
    }
}
