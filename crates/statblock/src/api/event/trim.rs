//! Giving back the memory that a burst of events has left in a buffer.

use std::collections::VecDeque;

use crate::base::time::{Nanos, SECOND};

/// Room for this many items is always kept.
const LEAST_ROOM: usize = 8_192;
/// A buffer is judged by its fullest drain over this much game time, or over `WINDOW_DRAINS` drains of a paused game.
const WINDOW: Nanos = 3 * SECOND;
const WINDOW_DRAINS: u32 = 240;
/// The most game time that the drain of an ordinary frame covers.
const LONGEST_FRAME: Nanos = SECOND;

/// Watches how full a buffer is when drained, and shrinks one that has stayed nearly empty.
///
/// A game that needs the room again in an ordinary frame has shown that its bursts recur. It keeps that much for
/// good, so that a warm world does not allocate.
#[derive(Clone, Debug, Default)]
pub struct Trim {
    last_drain: Nanos,
    window_start: Nanos,
    window_drains: u32,
    window_peak: usize,
    has_shrunk: bool,
    recurring_peak: usize,
}

impl Trim {
    /// Call before each drain, with the world's time in nanoseconds.
    #[inline]
    pub fn before_drain(&mut self, buffer: &mut impl Buffer, now: Nanos) {
        self.record_use(buffer, buffer.item_count(), now);
    }

    /// For a buffer that takes many frames to empty. `used` counts only the items that are new since the last call,
    /// so that the rest of one burst is not taken for another.
    #[inline]
    pub fn record_use(&mut self, buffer: &mut impl Buffer, used: usize, now: Nanos) {
        if buffer.room() > LEAST_ROOM {
            self.watch(buffer, used, now);
        }
        self.last_drain = now;
    }

    fn watch(&mut self, buffer: &mut impl Buffer, used: usize, now: Nanos) {
        if self.has_shrunk && now.abs_diff(self.last_drain) <= LONGEST_FRAME {
            self.recurring_peak = self.recurring_peak.max(used);
        }
        self.window_peak = self.window_peak.max(used);
        self.window_drains += 1;
        if now.abs_diff(self.window_start) < WINDOW && self.window_drains < WINDOW_DRAINS {
            return;
        }
        let needed = self.window_peak.max(self.recurring_peak);
        if buffer.room() > 4 * needed {
            buffer.shrink_room(LEAST_ROOM.max(2 * needed));
            self.has_shrunk = true;
        }
        self.window_start = now;
        self.window_drains = 0;
        self.window_peak = 0;
    }
}

/// What a [`Trim`] can shrink.
pub trait Buffer {
    fn item_count(&self) -> usize;
    fn room(&self) -> usize;
    /// Never drops an item.
    fn shrink_room(&mut self, room: usize);
}

macro_rules! impl_buffer {
    ($($collection:ident),*) => {$(
        impl<T> Buffer for $collection<T> {
            fn item_count(&self) -> usize {
                self.len()
            }

            fn room(&self) -> usize {
                self.capacity()
            }

            fn shrink_room(&mut self, room: usize) {
                self.shrink_to(room);
            }
        }
    )*};
}

impl_buffer!(Vec, VecDeque);
