//! Crosses any span of time in bounded memory.

use std::time::Duration;

use statblock::{Detail, Limit, World};

use crate::number::format_time;

/// Most waits are shorter, and so take one call, as a game's catching up would.
const FIRST_STRIDE: Duration = Duration::from_secs(24 * 3600);
/// Rules that are too much for this stride have run away.
const SHORTEST_STRIDE: Duration = Duration::from_secs(1);
/// Strides grow and shrink toward this many events.
const EVENTS_AIMED_AT: usize = 1 << 14;
/// A longer stride that gives more events than this is taken back.
const EVENTS_PER_STRIDE: usize = 1 << 18;
const EVENTS_PER_SECOND: usize = 4_000_000;
/// Several times what a year of pulses, one a second, gives.
const EVENTS_PER_WAIT: usize = 500_000_000;

/// One `at`, cut into strides whose events fit in memory.
pub(crate) struct Wait {
    end: Duration,
    stride: Duration,
    events: usize,
}

impl Wait {
    pub(crate) fn until(end: Duration) -> Self {
        Self { end, stride: FIRST_STRIDE, events: 0 }
    }

    /// Takes the next stride and leaves its events in the world, or says how the rules ran away.
    pub(crate) fn advance(&mut self, world: &mut World) -> Result<(), String> {
        let (start, span) = (world.now(), self.stride.min(self.end - world.now()));
        if span > SHORTEST_STRIDE {
            // A stride with few events may be followed by one with too many, so a long stride must be undoable.
            let before = world.clone();
            if !attempt(world, span, EVENTS_PER_STRIDE) {
                (*world, self.stride) = (before, SHORTEST_STRIDE);
                return self.advance(world);
            }
        } else if !attempt(world, span, EVENTS_PER_SECOND) {
            let busy = format!("the second after {} holds millions of events", format_time(start));
            return Err(format!("the rules ran away: {busy}"));
        }
        let events = world.events().len();
        self.stride =
            if events < EVENTS_AIMED_AT { self.stride * 2 } else { SHORTEST_STRIDE.max(self.stride / 2) };
        self.events += events;
        if self.events > EVENTS_PER_WAIT {
            let time = format_time(world.now());
            return Err(format!(
                "the rules ran away: by {time} this wait holds over {EVENTS_PER_WAIT} events"
            ));
        }
        Ok(())
    }
}

/// Whether the world crossed the whole span and kept every event.
fn attempt(world: &mut World, span: Duration, most_events: usize) -> bool {
    world.set_event_limit(most_events);
    let left = world.advance(span);
    world.set_event_limit(EVENTS_PER_SECOND);
    let last = world.events().last().map(|event| event.detail());
    left.is_zero() && !matches!(last, Some(Detail::LimitReached { limit: Limit::Events, .. }))
}
