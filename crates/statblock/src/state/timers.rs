//! What is due when.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::Slot;
use super::arena::growth;
use crate::base::time::{NEVER, Nanos};

/// Things due at one instant run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Vital,
    Pulse,
    /// The pulse of a bulk effect.
    Bulk,
    Expiry,
    Charge,
    AbilityEnd,
}

/// A phase, then the serial of the thing's creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Turn(u64);

impl Turn {
    const SERIAL_BITS: u32 = 61;

    #[inline]
    pub(crate) fn new(phase: Phase, serial: u64) -> Self {
        Self((phase as u64) << Self::SERIAL_BITS | serial)
    }

    #[inline]
    pub(crate) fn phase(self) -> Phase {
        match self.0 >> Self::SERIAL_BITS {
            0 => Phase::Vital,
            1 => Phase::Pulse,
            2 => Phase::Bulk,
            3 => Phase::Expiry,
            4 => Phase::Charge,
            _ => Phase::AbilityEnd,
        }
    }

    #[inline]
    pub(crate) fn serial(self) -> u64 {
        self.0 & ((1 << Self::SERIAL_BITS) - 1)
    }
}

/// A timer is never cancelled: when it comes up, it is dropped unless its subject is still due then.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Timer {
    /// In the world's time.
    pub time: Nanos,
    pub turn: Turn,
    pub slot: Slot,
    /// By phase: the vital, the instance's place, the cooldown or the ability.
    pub subject: u32,
}

impl Timer {
    /// Orders timers, except those of one entity's vitals at one instant. It is never 0.
    #[inline(always)]
    fn key(&self) -> u128 {
        u128::from(self.time) << 64 | u128::from(self.turn.0)
    }

    #[inline(always)]
    fn precedes(&self, other: &Self) -> bool {
        self.key() < other.key() || (self.key() == other.key() && self.subject < other.subject)
    }
}

/// A priority queue that is usually constant time.
///
/// Games use few distinct durations, and timers of one duration are set in the order in which they are due.
/// So each timer joins the end of a sorted lane if one fits, and only the rest go to a heap.
#[derive(Debug)]
pub(crate) struct Timers {
    lanes: Vec<VecDeque<Timer>>,
    /// The key of each lane's last timer, or 0 if it is empty.
    lasts: [u128; LANES],
    /// The lane that the latest timer was taken from.
    current: usize,
    heap: BinaryHeap<Reverse<Timer>>,
    /// No timer is due before this.
    not_before: Nanos,
    /// How many more may be set before it is worth sweeping out those that no longer hold.
    credit: isize,
}

const LANES: usize = 8;
const LEAST_CREDIT: isize = 1024;

impl Default for Timers {
    fn default() -> Self {
        Self {
            lanes: Vec::new(),
            lasts: [0; LANES],
            current: 0,
            heap: BinaryHeap::new(),
            not_before: NEVER,
            credit: LEAST_CREDIT,
        }
    }
}

impl Clone for Timers {
    fn clone(&self) -> Self {
        Self { lanes: self.lanes.clone(), heap: self.heap.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        if self.lanes.len() < source.lanes.len() {
            self.lanes.resize_with(source.lanes.len(), VecDeque::new);
        }
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            lane.clear();
            if let Some((front, back)) = source.lanes.get(index).map(VecDeque::as_slices) {
                lane.extend(front);
                lane.extend(back);
            }
        }
        self.heap.clone_from(&source.heap);
        (self.lasts, self.current) = (source.lasts, source.current);
        (self.not_before, self.credit) = (source.not_before, source.credit);
    }
}

impl Timers {
    #[inline]
    pub(crate) fn may_be_due(&self, time: Nanos) -> bool {
        self.not_before <= time
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, timer: Timer) {
        if timer.time == NEVER {
            return;
        }
        self.not_before = self.not_before.min(timer.time);
        self.credit -= 1;
        // The lane that ends latest, which keeps the others open for shorter durations.
        let (key, mut fit, mut latest) = (timer.key(), LANES, 0);
        for (index, &last) in self.lasts.iter().enumerate().take(self.lanes.len()) {
            if latest <= last && last <= key {
                (fit, latest) = (index, last);
            }
        }
        match self.lanes.get_mut(fit) {
            Some(lane) if latest < key && lane.len() < lane.capacity() => {
                lane.push_back(timer);
                self.lasts[fit] = key;
            }
            _ => self.set_rarely(timer, fit),
        }
    }

    #[inline(never)]
    fn set_rarely(&mut self, timer: Timer, mut fit: usize) {
        if fit == LANES && self.lanes.len() < LANES {
            fit = self.lanes.len();
            self.lanes.push(VecDeque::new());
        }
        match self.lanes.get_mut(fit) {
            Some(lane) if lane.back() == Some(&timer) => self.credit += 1,
            Some(lane) if lane.back().is_none_or(|last| last.precedes(&timer)) => {
                if lane.len() == lane.capacity() {
                    lane.reserve_exact(growth(lane.len()));
                }
                lane.push_back(timer);
                self.lasts[fit] = timer.key();
            }
            _ => self.heap.push(Reverse(timer)),
        }
    }

    /// Takes the first timer, if it is due by `time`.
    #[inline(always)]
    pub(crate) fn take_due(&mut self, time: Nanos) -> Option<Timer> {
        let (mut first, mut index) = (self.heap.peek().map(|Reverse(timer)| timer), LANES);
        for (position, lane) in self.lanes.iter().enumerate() {
            if let Some(timer) = lane.front()
                && first.is_none_or(|first| timer.precedes(first))
            {
                (first, index) = (Some(timer), position);
            }
        }
        let Some(&timer) = first.filter(|timer| timer.time <= time) else {
            self.not_before = first.map_or(NEVER, |timer| timer.time);
            return None;
        };
        (self.credit, self.current) = (self.credit + 1, index);
        match self.lanes.get_mut(index) {
            Some(lane) => {
                lane.pop_front();
                if lane.is_empty() {
                    self.lasts[index] = 0;
                }
            }
            None => drop(self.heap.pop()),
        }
        Some(timer)
    }

    /// The timer so many places on in the lane of the one just taken.
    #[inline(always)]
    pub(crate) fn upcoming(&self, places: usize) -> Option<&Timer> {
        self.lanes.get(self.current)?.get(places)
    }

    #[inline]
    pub(crate) fn needs_sweep(&self) -> bool {
        self.credit < 0
    }

    /// Drops repeats and the timers that no longer hold, so that refreshing a long effect cannot fill memory.
    pub(crate) fn sweep(&mut self, holds: impl Fn(&Timer) -> bool) {
        for (lane, last) in self.lanes.iter_mut().zip(&mut self.lasts) {
            lane.retain(&holds);
            *last = lane.back().map_or(0, Timer::key);
        }
        let mut rest = std::mem::take(&mut self.heap).into_vec();
        rest.retain(|Reverse(timer)| holds(timer));
        rest.sort_unstable();
        rest.dedup();
        self.heap = rest.into();
        self.credit = (self.len() as isize).max(LEAST_CREDIT);
    }

    pub(crate) fn len(&self) -> usize {
        self.heap.len() + self.lanes.iter().map(VecDeque::len).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Dice, Generator};

    #[test]
    fn timers_come_up_in_order_however_they_were_set() {
        let mut dice = Dice { generator: Some(Generator(7)), drew: false };
        let (mut timers, mut expected, mut taken) = (Timers::default(), Vec::new(), Vec::new());
        for now in 0..2000 {
            let time = now + dice.roll(1.0, 300.0) as u64;
            let timer = Timer { time, turn: Turn::new(Phase::Expiry, now), slot: Slot(0), subject: 0 };
            timers.set(timer);
            expected.push(timer);
            taken.extend(std::iter::from_fn(|| timers.take_due(now)));
        }
        assert!(!timers.heap.is_empty(), "the lanes must have overflowed for this to test the heap");
        taken.extend(std::iter::from_fn(|| timers.take_due(NEVER)));
        expected.sort();
        assert_eq!(taken, expected);
    }
}
