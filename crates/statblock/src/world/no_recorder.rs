//! Without the `save` feature there are no recordings, so these methods do nothing.

use std::time::Duration;

use super::World;
use crate::api::{Command, Outcome};
use crate::base::error::Error;
use crate::base::handle::Entity;

impl World {
    #[inline]
    pub(super) fn is_recording(&self) -> bool {
        false
    }

    pub(super) fn record_command(&mut self, _: &Command, _: &Result<Outcome, Error>) {}
    pub(super) fn record_batch(&mut self, _: &[Command], _: Option<&Error>) {}
    pub(super) fn record_advance(&mut self, _: Duration) {}
    pub(super) fn record_reseed(&mut self, _: u64) {}
    pub(super) fn record_forced_dice(&mut self) {}
    pub(super) fn record_label(&mut self, _: Entity, _: &str) {}
    pub(super) fn record_reload(&mut self) {}
    pub(super) fn record_jump(&mut self) {}
}
