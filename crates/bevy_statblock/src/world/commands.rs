//! Commands as values. `generated.rs` has a method for each command and read.

use statblock::{BatchError, Command, CommandQueue, Outcome, Preview};

use crate::{StatError, StatWorld};

/// A [`Command`] takes [handles](Self::handle).
impl StatWorld {
    /// As [`statblock::World::run`].
    pub fn run(&mut self, command: &Command) -> Result<Outcome, StatError> {
        Ok(self.world_mut().run(command)?)
    }

    /// As [`statblock::World::batch`].
    pub fn batch(&mut self, commands: &[Command]) -> Result<Vec<Outcome>, StatError> {
        Ok(self.world_mut().batch(commands)?)
    }

    /// As [`statblock::World::run_queue`]. A `par_iter` can fill the queue while it reads [`Stats`](crate::Stats).
    pub fn run_queue(&mut self, queue: &CommandQueue) -> usize {
        self.world_mut().run_queue(queue)
    }

    /// As [`statblock::World::preview`].
    pub fn preview(&self, command: &Command) -> Preview {
        self.world().preview(command)
    }

    /// As [`statblock::World::preview_batch`].
    pub fn preview_batch(&self, commands: &[Command]) -> Preview<Result<Vec<Outcome>, BatchError>> {
        self.world().preview_batch(commands)
    }
}
