//! Estimating the server's clock.
//!
//! Each ping gives two offsets between the world's time and the client's own: one as it arrived there, and one as
//! it came back. The true offset lies between them. The first needs no guess at all at which way is slower, and
//! is the one that predictions go by.

use std::collections::VecDeque;

use crate::Nanos;
use crate::limits::{self, HEARTBEAT, MILLISECOND};
use crate::packet::Ping;

const SAMPLES: usize = 16;
/// With fewer samples than this, pings go out more often.
const ENOUGH: usize = 8;
const EARLY_PINGS: Nanos = 100 * MILLISECOND;
/// A sample this far from the others means that the server's clock has jumped.
const JUMP: i128 = limits::JUMP as i128;
/// Smaller errors are made up by running a tenth faster or slower. Going back undoes what has been shown.
const SKIP_AHEAD: i128 = 50 * MILLISECOND as i128;
const SKIP_BACK: i128 = 500 * MILLISECOND as i128;

#[derive(Clone, Copy, Debug)]
struct Sample {
    out: i128,
    back: i128,
}

#[derive(Debug, Default)]
pub(super) struct Clock {
    /// The sum of the host's spans.
    local: Nanos,
    samples: VecDeque<Sample>,
    /// A ping that was sent before this has a jump of either clock in its round trip.
    steady_since: Nanos,
    /// Whether its only sample was taken from a frame, since no later ping has returned.
    is_guess: bool,
    next_ping: Nanos,
}

impl Clock {
    pub(super) fn advance(&mut self, span: Nanos) {
        self.local = self.local.saturating_add(span);
        if span > limits::JUMP {
            self.steady_since = self.local;
        }
    }

    /// Whether a frame that has just arrived is so far ahead that the server's clock must have jumped.
    pub(super) fn is_overtaken_by(&self, world_time: Nanos) -> bool {
        let (_, back) = self.bounds();
        i128::from(world_time) - i128::from(self.local) > back + JUMP
    }

    /// Starts again from a frame that has just arrived.
    pub(super) fn set(&mut self, world_time: Nanos, round_trip: Nanos) {
        let back = i128::from(world_time) - i128::from(self.local);
        self.samples = [Sample { out: back + i128::from(round_trip), back }].into();
        (self.steady_since, self.is_guess, self.next_ping) = (self.local, true, 0);
    }

    pub(super) fn take_ping(&mut self) -> Option<Ping> {
        (self.local >= self.next_ping).then(|| {
            self.next_ping =
                self.local.saturating_add(if self.samples.len() < ENOUGH { EARLY_PINGS } else { HEARTBEAT });
            Ping { sent: self.local, arrived: 0, returned: 0 }
        })
    }

    pub(super) fn add(&mut self, Ping { sent, arrived, returned }: Ping) {
        if !(self.steady_since..=self.local).contains(&sent) || returned.abs_diff(arrived) > limits::JUMP {
            return;
        }
        let sample = Sample {
            out: i128::from(arrived) - i128::from(sent),
            back: i128::from(returned) - i128::from(self.local),
        };
        let offset = self.offset();
        if std::mem::take(&mut self.is_guess) || sample.out < offset - JUMP || sample.back > offset + JUMP {
            self.samples.clear();
        } else if self.samples.len() == SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(sample);
    }

    /// The offsets of the quickest way out and the quickest way back.
    fn bounds(&self) -> (i128, i128) {
        let (outs, backs) =
            (self.samples.iter().map(|sample| sample.out), self.samples.iter().map(|sample| sample.back));
        (outs.min().unwrap_or(0), backs.max().unwrap_or(0))
    }

    fn offset(&self) -> i128 {
        let (out, back) = self.bounds();
        out.midpoint(back)
    }

    pub(super) fn round_trip(&self) -> Nanos {
        let (out, back) = self.bounds();
        bounded(out - back)
    }

    pub(super) fn server_time(&self) -> Nanos {
        bounded(i128::from(self.local) + self.offset())
    }

    /// The world's time by which a request sent now has most likely arrived. One slow ping is passed over.
    pub(super) fn arrival_time(&self) -> Nanos {
        let mut outs: Vec<_> = self.samples.iter().map(|sample| sample.out).collect();
        outs.sort_unstable();
        let slow = outs.iter().nth_back(usize::from(outs.len() >= ENOUGH));
        bounded(i128::from(self.local) + slow.copied().unwrap_or(0))
    }
}

/// The time to show next, given the last, the span since, and the time that it should be.
pub(super) fn steer(shown: Nanos, span: Nanos, wanted: Nanos) -> Nanos {
    let (steady, slack) = (i128::from(shown) + i128::from(span), i128::from(span / 10));
    match i128::from(wanted) - steady {
        error if (-SKIP_BACK..=SKIP_AHEAD).contains(&error) => bounded(steady + error.clamp(-slack, slack)),
        _ => wanted,
    }
}

fn bounded(time: i128) -> Nanos {
    time.clamp(0, Nanos::MAX.into()) as Nanos
}
