//! Telling a request that is late from one that a jump of the world's time has overtaken.

use std::collections::VecDeque;

use crate::Nanos;
use crate::limits::{LATEST, MILLISECOND};

/// Updates that are closer together share an entry, which bounds their number.
const SPACING: Nanos = 10 * MILLISECOND;

/// The connections' time and the world's at recent updates, from the last that is [`LATEST`] old.
#[derive(Debug, Default)]
pub(super) struct Lateness(VecDeque<(Nanos, Nanos)>);

impl Lateness {
    pub(super) fn note(&mut self, now: Nanos, world_time: Nanos) {
        if self.0.back().is_none_or(|&(last, _)| now - last >= SPACING) {
            self.0.push_back((now, world_time));
        }
        while self.0.get(1).is_some_and(|&(second, _)| now - second >= LATEST) {
            self.0.pop_front();
        }
    }

    /// A request for a world's time before this one is too late on both clocks.
    pub(super) fn cutoff(&self, world_time: Nanos) -> Nanos {
        let back_then = self.0.front().map_or(0, |&(_, world_time)| world_time);
        back_then.min(world_time.saturating_sub(LATEST))
    }
}
