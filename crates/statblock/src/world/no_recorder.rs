//! Without the `save` feature there are no recordings, so there is nothing to note.

use std::time::Duration;

use super::World;
use crate::api::{Command, Outcome};
use crate::base::error::Error;

impl World {
    #[inline]
    pub(super) fn is_recording(&self) -> bool {
        false
    }

    pub(super) fn note_command(&mut self, _: &Command, _: &Result<Outcome, Error>) {}
    pub(super) fn note_batch(&mut self, _: &[Command], _: Option<&Error>) {}
    pub(super) fn note_advance(&mut self, _: Duration) {}
    pub(super) fn note_reseed(&mut self, _: u64) {}
    pub(super) fn note_reload(&mut self) {}
    pub(super) fn note_jump(&mut self) {}
}
