//! How a pool is moving, and when its value last changed. An anchor alone cannot tell, since the library sets a new
//! one whenever the rate, the delay or the maximum changes.

use std::ops::Range;
use std::time::Duration;

use statblock::Anchor;
use statblock_scenario::{format_number, format_time};

#[derive(Debug)]
pub(crate) struct PoolHistory {
    pub anchor: Anchor,
    first_seen: Duration,
    now: Duration,
    last_jump: Option<Jump>,
    /// The latest time up to which the pool has moved at a rate, if it has since the last jump.
    moved_until: Option<Duration>,
}

/// A change of the value in no time.
#[derive(Debug)]
struct Jump {
    time: Duration,
    from: f64,
    to: f64,
    /// The command and the events of that moment, as lines.
    context: String,
}

impl PoolHistory {
    pub(crate) fn new(anchor: Anchor, now: Duration) -> Self {
        Self { anchor, first_seen: now, now, last_jump: None, moved_until: None }
    }

    /// The next time, up to `limit`, at which the pool starts to move or arrives at a bound.
    pub(crate) fn next_bend(&self, limit: Duration) -> Option<Duration> {
        let motion = motion(&self.anchor)?;
        [motion.start, motion.end].into_iter().find(|&time| self.now < time && time <= limit)
    }

    pub(crate) fn advance_to(&mut self, time: Duration) {
        if let Some(motion) = motion(&self.anchor)
            && motion.start.max(self.now) < motion.end.min(time)
        {
            self.moved_until = Some(motion.end.min(time));
        }
        self.now = time;
    }

    pub(crate) fn set_anchor(&mut self, anchor: Anchor, context: &str) {
        let (from, to) = (value_at(&self.anchor, self.now), value_at(&anchor, self.now));
        // The library rounds a moving pool's value and its times, so a new anchor may differ from the old line by dust.
        let dust = if from == self.anchor.value {
            0.0
        } else {
            1e-9 * (from - self.anchor.value).abs() + 1e-14 * from + 1e-8 * self.anchor.rate.abs()
        };
        if (to - from).abs() > dust {
            self.last_jump = Some(Jump { time: self.now, from, to, context: context.to_owned() });
            self.moved_until = None;
        }
        self.anchor = anchor;
    }

    /// True until the next bend or anchor. The script puts the value at the cursor above it.
    pub(crate) fn note(&self) -> String {
        let motion = motion(&self.anchor).filter(|motion| self.now < motion.end);
        let is_moving = motion.as_ref().is_some_and(|motion| motion.start <= self.now);
        let sign = if self.anchor.rate > 0.0 { "+" } else { "" };
        let rate = format!("{sign}{} a second", format_number(self.anchor.rate));
        let mut note = match motion {
            Some(_) if is_moving => format!("  moving {rate}"),
            Some(motion) => format!("  not moving: {rate} is delayed until {}", format_time(motion.start)),
            None => "  not moving".to_owned(),
        };
        if !is_moving {
            if let Some(time) = self.moved_until {
                note += &format!("\n  last changed at {}, when it stopped moving", format_time(time));
            } else if self.last_jump.is_none() {
                note += &format!("\n  unchanged since {}", format_time(self.first_seen));
            }
        }
        if let Some(Jump { time, from, to, context }) = &self.last_jump {
            let verb = if is_moving || self.moved_until.is_some() { "jumped" } else { "changed" };
            let (time, from, to) = (format_time(*time), format_number(*from), format_number(*to));
            note += &format!("\n  last {verb} at {time}, from {from} to {to}{context}");
        }
        note
    }
}

pub(crate) fn value_at(anchor: &Anchor, time: Duration) -> f64 {
    (anchor.value + anchor.rate * time.saturating_sub(anchor.since).as_secs_f64()).clamp(0.0, anchor.max)
}

/// From the end of the delay to the arrival at a bound.
fn motion(anchor: &Anchor) -> Option<Range<Duration>> {
    let bound = if anchor.rate > 0.0 { anchor.max } else { 0.0 };
    if anchor.rate == 0.0 || anchor.value == bound {
        return None;
    }
    let travel = Duration::try_from_secs_f64((bound - anchor.value) / anchor.rate).unwrap_or(Duration::MAX);
    Some(anchor.since..anchor.since.saturating_add(travel))
}
