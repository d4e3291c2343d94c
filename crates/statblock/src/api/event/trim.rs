//! Giving back the memory that a burst of events has left in a buffer.

use crate::base::time::{Nanos, SECOND};

/// Room for this many events is always kept.
const LEAST_ROOM: usize = 8_192;
/// A buffer is judged by its fullest drain over this much game time, or so many drains of a paused game.
const WINDOW: Nanos = 3 * SECOND;
const WINDOW_DRAINS: u32 = 240;
/// The most game time that the drain of an ordinary frame covers.
const LONGEST_FRAME: Nanos = SECOND;

/// Watches how full a buffer is when drained, and shrinks one that has stayed nearly empty.
///
/// A game that needs the room again in an ordinary frame has shown that its bursts recur. It keeps that much for
/// good, so that a warm world does not allocate.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trim {
    last_drain: Nanos,
    window_start: Nanos,
    window_drains: u32,
    window_peak: usize,
    has_shrunk: bool,
    recurring_peak: usize,
}

impl Trim {
    /// Call before each drain.
    #[inline]
    pub(crate) fn before_drain<T>(&mut self, buffer: &mut Vec<T>, now: Nanos) {
        if buffer.capacity() > LEAST_ROOM {
            self.watch(buffer, now);
        }
        self.last_drain = now;
    }

    fn watch<T>(&mut self, buffer: &mut Vec<T>, now: Nanos) {
        if self.has_shrunk && now.abs_diff(self.last_drain) <= LONGEST_FRAME {
            self.recurring_peak = self.recurring_peak.max(buffer.len());
        }
        self.window_peak = self.window_peak.max(buffer.len());
        self.window_drains += 1;
        if now.abs_diff(self.window_start) < WINDOW && self.window_drains < WINDOW_DRAINS {
            return;
        }
        let needed = self.window_peak.max(self.recurring_peak);
        if buffer.capacity() > 4 * needed {
            buffer.shrink_to(LEAST_ROOM.max(2 * needed));
            self.has_shrunk = true;
        }
        self.window_start = now;
        self.window_drains = 0;
        self.window_peak = 0;
    }
}
