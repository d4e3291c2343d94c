//! What is due when.

use std::cmp::{Ordering, Reverse};
use std::collections::binary_heap::PeekMut;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;

use super::Slot;
use super::arena::growth;
use crate::base::sort;
use crate::base::time::{NEVER, Nanos};

/// Things due at one instant run in this order. Charges return before `AbilityEnd`, and need no timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Vital,
    Pulse,
    /// The pulse of a bulk effect.
    Bulk,
    Expiry,
    /// A var or a fading shield ends its instance.
    Spent,
    AbilityEnd,
}

impl Phase {
    /// In the order declared. A phase that is missing here fails at its first use.
    const ALL: [Self; 6] =
        [Self::Vital, Self::Pulse, Self::Bulk, Self::Expiry, Self::Spent, Self::AbilityEnd];
}

/// The order of timers within an instant: the phase, then the serial of the subject's creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimerOrder(u64);

impl TimerOrder {
    const SERIAL_BITS: u32 = 60;

    #[inline]
    pub(crate) fn new(phase: Phase, serial: u64) -> Self {
        Self((phase as u64) << Self::SERIAL_BITS | serial)
    }

    #[inline]
    pub(crate) fn phase(self) -> Phase {
        Phase::ALL[(self.0 >> Self::SERIAL_BITS) as usize]
    }

    #[inline]
    pub(crate) fn serial(self) -> u64 {
        self.0 & ((1 << Self::SERIAL_BITS) - 1)
    }
}

/// A timer is never cancelled: when it comes up, it is dropped unless its subject is still due then.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Timer {
    /// In the world's time.
    pub time: Nanos,
    pub order: TimerOrder,
    pub slot: Slot,
    /// By phase: the vital, the instance's place or the ability.
    pub subject: u32,
}

impl Timer {
    /// The order within an instant.
    #[inline]
    fn rest(&self) -> u128 {
        u128::from(self.order.0) << 64 | u128::from(self.subject) << 32 | u128::from(self.slot.0)
    }
}

impl Ord for Timer {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.time, self.rest()).cmp(&(other.time, other.rest()))
    }
}

impl PartialOrd for Timer {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// Sorts and heaps call `lt` and `le`, so both skip `rest` in the usual case that the times differ.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn lt(&self, other: &Self) -> bool {
        if self.time == other.time { self.rest() < other.rest() } else { self.time < other.time }
    }

    #[inline]
    fn le(&self, other: &Self) -> bool {
        !other.lt(self)
    }
}

const LANES: usize = 8;
/// About how many timers a batch takes from each lane. It always takes whole instants.
const BATCH: usize = 32;
/// A sweep starts once the queue has doubled, or grown by this many.
const LEAST_GROWTH: isize = 1024;
/// During a sweep, this many timers are checked for each timer set, in one burst per `SWEEP_PAUSE` timers set.
const SWEEP_SPEED: usize = 4;
const SWEEP_PAUSE: usize = 8;

/// A priority queue that is usually constant time.
///
/// Games use few distinct durations, and timers of one duration are set in the order in which they are due.
/// So each timer joins the end of a sorted lane if one fits, and only the rest go to a heap.
///
/// Timers that no longer hold are swept out a few at a time, so that refreshing a long effect neither fills
/// memory nor makes one frame long.
#[derive(Debug)]
pub(crate) struct Timers {
    /// The next timers, latest first: all that were due by `batch_end` when they were gathered.
    batch: Vec<Timer>,
    /// 0 once the batch is used up.
    batch_end: Nanos,
    /// Timers that were set after the batch was gathered, and are due by `batch_end`.
    latecomers: BinaryHeap<Reverse<Timer>>,
    /// By falling `last`, so that choosing the first lane that fits keeps the others open for shorter durations.
    lanes: Vec<Lane>,
    heap: BinaryHeap<Reverse<Timer>>,
    /// What the running sweep has yet to look at of the heap.
    unswept: BinaryHeap<Reverse<Timer>>,
    /// No timer is due before this.
    not_before: Nanos,
    /// The lane that is being swept; after the last lane comes the heap.
    sweeping: Option<usize>,
    /// How many more timers may be set than taken before the next bit of sweeping.
    until_sweep: isize,
}

#[derive(Debug, Default)]
struct Lane {
    timers: VecDeque<Timer>,
    /// The time of the latest timer that has joined. Those of one instant are in any order.
    last: Nanos,
    /// During a sweep: the unused places between the timers kept and those still to be looked at.
    /// A gap never starts at the front.
    gap: Range<usize>,
}

impl Clone for Lane {
    fn clone(&self) -> Self {
        Self { timers: self.timers.clone(), last: self.last, gap: self.gap.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        let (front, back) = source.timers.as_slices();
        self.timers.clear();
        self.timers.extend(front);
        self.timers.extend(back);
        self.last = source.last;
        self.gap = source.gap.clone();
    }
}

impl Lane {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn pop(&mut self) {
        self.timers.pop_front();
        if self.gap.start > 0 {
            self.shift_gap();
        }
    }

    #[inline(never)]
    fn shift_gap(&mut self) {
        self.gap = self.gap.start - 1..self.gap.end - 1;
        if self.gap.start == 0 {
            self.timers.drain(..self.gap.end);
            self.gap = 0..0;
        }
    }

    /// Looks at one more timer, and says whether the lane is done.
    fn sweep_one(&mut self, holds: impl Fn(&Timer) -> bool) -> bool {
        if let Some(&timer) = self.timers.get(self.gap.end) {
            let is_repeat = self.gap.start > 0 && self.timers[self.gap.start - 1] == timer;
            if !is_repeat && holds(&timer) {
                self.timers[self.gap.start] = timer;
                self.gap = self.gap.start + 1..self.gap.end + 1;
            } else if self.gap.start == 0 {
                self.timers.pop_front();
            } else {
                self.gap.end += 1;
            }
        }
        let is_done = self.gap.end == self.timers.len();
        if is_done {
            self.timers.truncate(self.gap.start);
            self.gap = 0..0;
            self.last = self.timers.back().map_or(0, |timer| timer.time);
        }
        is_done
    }
}

impl Default for Timers {
    fn default() -> Self {
        Self {
            batch: Vec::new(),
            batch_end: 0,
            latecomers: BinaryHeap::new(),
            lanes: Vec::new(),
            heap: BinaryHeap::new(),
            unswept: BinaryHeap::new(),
            not_before: NEVER,
            sweeping: None,
            until_sweep: LEAST_GROWTH,
        }
    }
}

impl Timers {
    /// Keeps every buffer, so that restoring a snapshot allocates nothing.
    pub(super) fn copy_from(&mut self, source: &Self) {
        if self.lanes.len() < source.lanes.len() {
            self.lanes.resize_with(source.lanes.len(), Lane::default);
        }
        let empty = Lane::default();
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            lane.clone_from(source.lanes.get(index).unwrap_or(&empty));
        }
        self.batch.clone_from(&source.batch);
        self.batch_end = source.batch_end;
        self.latecomers.clone_from(&source.latecomers);
        self.heap.clone_from(&source.heap);
        self.unswept.clone_from(&source.unswept);
        self.not_before = source.not_before;
        self.sweeping = source.sweeping;
        self.until_sweep = source.until_sweep;
    }

    #[inline]
    pub(crate) fn may_be_due(&self, time: Nanos) -> bool {
        self.not_before <= time
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn set(&mut self, timer: Timer) {
        if timer.time == NEVER {
            return;
        }
        self.not_before = self.not_before.min(timer.time);
        self.until_sweep -= 1;
        // A pool's timer has no usual duration, and would only close a lane to others.
        if timer.time > self.batch_end
            && timer.order >= TimerOrder::new(Phase::Pulse, 0)
            && let Some(lane) = self.lanes.iter_mut().find(|lane| lane.last <= timer.time)
            && lane.timers.len() < lane.timers.capacity()
        {
            lane.timers.push_back(timer);
            lane.last = timer.time;
        } else {
            self.set_slowly(timer);
        }
    }

    #[inline(never)]
    fn set_slowly(&mut self, timer: Timer) {
        if timer.time <= self.batch_end {
            return self.latecomers.push(Reverse(timer));
        }
        let fit = || self.lanes.iter().position(|lane| lane.last <= timer.time).unwrap_or(self.lanes.len());
        let fit = if timer.order < TimerOrder::new(Phase::Pulse, 0) { LANES } else { fit() };
        if fit == LANES {
            return self.heap.push(Reverse(timer));
        }
        if fit == self.lanes.len() {
            self.lanes.push(Lane::default());
        }
        let lane = &mut self.lanes[fit];
        if lane.timers.len() == lane.timers.capacity() {
            lane.timers.reserve_exact(growth(lane.timers.len()));
        }
        lane.timers.push_back(timer);
        lane.last = timer.time;
    }

    /// Takes the next timer, if it is due by `time`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn take_due(&mut self, time: Nanos) -> Option<Timer> {
        if self.latecomers.is_empty()
            && let Some(timer) = self.batch.pop_if(|next| next.time <= time)
        {
            return Some(timer);
        }
        self.take_slowly(time)
    }

    #[inline(never)]
    fn take_slowly(&mut self, time: Nanos) -> Option<Timer> {
        if self.batch.is_empty() && self.latecomers.is_empty() && self.batch_end < time {
            self.gather_batch(time);
        }
        let latecomer = self.latecomers.peek().map(|first| first.0);
        let Some(next) = self.batch.last().copied().into_iter().chain(latecomer).min() else {
            let firsts = self.lanes.iter().filter_map(|lane| lane.timers.front());
            let firsts = firsts.chain(self.heap.peek().max(self.unswept.peek()).map(|first| &first.0));
            self.not_before = firsts.map(|first| first.time).min().unwrap_or(NEVER);
            self.batch_end = 0;
            return None;
        };
        if next.time > time {
            self.not_before = next.time;
            return None;
        }
        if latecomer == Some(next) { self.latecomers.pop().map(|first| first.0) } else { self.batch.pop() }
    }

    fn gather_batch(&mut self, mut end: Nanos) {
        for lane in &self.lanes {
            // The places of a gap hold earlier timers, which only makes the batch shorter.
            let far = lane.timers.get(BATCH).filter(|far| far.time < end);
            end = far.map_or(end, |far| far.time.max(lane.timers[0].time));
        }
        loop {
            let heap =
                if self.unswept.peek() > self.heap.peek() { &mut self.unswept } else { &mut self.heap };
            let Some(first) = heap.peek_mut().filter(|first| first.0.time <= end) else { break };
            let Reverse(timer) = PeekMut::pop(first);
            self.batch.push(timer);
            if self.batch.len() == BATCH {
                end = timer.time;
            }
        }
        for lane in &mut self.lanes {
            while let Some(&timer) = lane.timers.front().filter(|timer| timer.time <= end) {
                self.batch.push(timer);
                lane.pop();
            }
        }
        self.batch_end = end;
        self.until_sweep += self.batch.len() as isize;
        self.batch.sort_unstable();
        self.batch.reverse();
    }

    /// About the timer that comes after so many others, if the batch reaches that far.
    #[inline]
    pub(crate) fn coming(&self, after: usize) -> Option<&Timer> {
        self.batch.iter().nth_back(after)
    }

    /// While timers run: `false` if fewer than `count` of the others are due by `now`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn may_have_due(&self, count: usize, now: Nanos) -> bool {
        let in_batch = count.saturating_sub(self.latecomers.len());
        in_batch == 0 || self.coming(in_batch - 1).is_some_and(|timer| timer.time <= now)
    }

    #[inline]
    pub(crate) fn needs_sweep(&self) -> bool {
        self.until_sweep < 0
    }

    /// Drops some of the repeats and of the timers that no longer hold, in proportion to how many were set.
    pub(crate) fn sweep(&mut self, holds: impl Fn(&Timer) -> bool) {
        let mut part = self.sweeping.unwrap_or(0);
        for _ in 0..SWEEP_SPEED * (SWEEP_PAUSE + self.until_sweep.unsigned_abs()) {
            if part < LANES {
                if self.lanes.get_mut(part).is_none_or(|lane| lane.sweep_one(&holds)) {
                    part += 1;
                }
                if part == LANES {
                    std::mem::swap(&mut self.heap, &mut self.unswept);
                }
            } else if let Some(first) = self.unswept.pop() {
                if self.unswept.peek() != Some(&first) && holds(&first.0) {
                    self.heap.push(first);
                }
            } else {
                sort::by_key(&mut self.lanes, |lane| Reverse(lane.last));
                self.sweeping = None;
                self.until_sweep = (self.len() as isize).max(LEAST_GROWTH);
                return;
            }
        }
        self.sweeping = Some(part);
        self.until_sweep = SWEEP_PAUSE as isize;
    }

    pub(crate) fn len(&self) -> usize {
        let in_lanes: usize = self.lanes.iter().map(|lane| lane.timers.len() - lane.gap.len()).sum();
        self.batch.len() + self.latecomers.len() + in_lanes + self.heap.len() + self.unswept.len()
    }

    #[cfg(feature = "validate")]
    pub(crate) fn contains(&self, timer: &Timer) -> bool {
        let in_lane = |lane: &Lane| {
            lane.timers
                .range(..lane.gap.start)
                .chain(lane.timers.range(lane.gap.end..))
                .any(|known| known == timer)
        };
        self.batch.contains(timer)
            || self.lanes.iter().any(in_lane)
            || self.heap.iter().chain(&self.unswept).chain(&self.latecomers).any(|known| known.0 == *timer)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::random::{Dice, Generator};

    /// Timers of usual and of random durations, some set from within a batch, while most of them stop holding.
    #[test]
    fn timers_come_up_in_order_however_they_were_set_and_swept() {
        let mut dice = Dice { generator: Some(Generator(7)), drew: false };
        let mut timers = Timers::default();
        let mut waiting = BTreeSet::new();
        let mut serial = 0;
        let mut sweeps = 0;
        let holds = |timer: &Timer| timer.order.serial().is_multiple_of(4);
        let mut set = |timers: &mut Timers, waiting: &mut BTreeSet<Timer>, now: Nanos, longest: f64| {
            serial += 1;
            let phase = Phase::ALL[dice.roll(0.0, 4.0) as usize];
            let duration =
                if serial % 3 == 0 { dice.roll(1.0, longest) } else { longest / dice.roll(1.0, 2.0) };
            let timer = Timer {
                time: now + duration as Nanos,
                order: TimerOrder::new(phase, serial),
                slot: Slot(0),
                subject: 0,
            };
            timers.set(timer);
            waiting.extend(Some(timer).filter(holds));
        };
        for now in (0..40_000).step_by(20) {
            for _ in 0..if now < 20_000 { 20 } else { 0 } {
                set(&mut timers, &mut waiting, now, 10_000.0);
            }
            if timers.needs_sweep() {
                timers.sweep(holds);
                sweeps += 1;
            }
            while let Some(timer) = timers.may_be_due(now + 20).then(|| timers.take_due(now + 20)).flatten() {
                if holds(&timer) {
                    assert_eq!(Some(timer), waiting.pop_first());
                    set(&mut timers, &mut waiting, timer.time, 10.0);
                }
            }
            assert!(waiting.first().is_none_or(|next| next.time > now + 20));
        }
        assert!(sweeps > 100, "{sweeps} bits of sweeping");
        assert_eq!((timers.len(), waiting.len()), (0, 0));
    }

    #[test]
    fn repeats_and_stale_timers_do_not_pile_up() {
        let mut timers = Timers::default();
        let mut most_looks = 0;
        for serial in 0..200_000 {
            let timer = |serial| Timer {
                time: 1 << 40,
                order: TimerOrder::new(Phase::Expiry, serial),
                slot: Slot(0),
                subject: 0,
            };
            timers.set(Timer { order: TimerOrder::new(Phase::Vital, 1), ..timer(1) });
            timers.set(timer(serial + 2));
            if timers.needs_sweep() {
                let looks = std::cell::Cell::new(0);
                timers.sweep(|timer| {
                    looks.set(looks.get() + 1);
                    timer.order.serial() == 1
                });
                most_looks = looks.get().max(most_looks);
            }
            assert!(timers.len() < 3_000);
        }
        assert!((1..50).contains(&most_looks), "{most_looks}");
    }
}
