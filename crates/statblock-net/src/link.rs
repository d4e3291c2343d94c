//! Messages that arrive once and in order, over packets that may not.
//!
//! The stream of messages is cut into numbered chunks. Each packet tells which of the other side's chunks have
//! arrived, and carries those of its own that are new or overdue.

use std::collections::{BTreeMap, VecDeque};

use statblock::Trim;
use statblock::replica::{Input, Malformed, Output};

use crate::limits::{MILLISECOND, SECOND};
use crate::{MAX_PACKET, Nanos};

/// Chunks on their way at once; one bit each acknowledges them. It is also the most packets of data in a burst,
/// which then fits renet's default budget of 60,000 bytes a tick.
const WINDOW: usize = 48;
/// What a packet's head, its acknowledgement and one chunk's head can take.
const OVERHEAD: usize = 72;
const CHUNK_BYTES: usize = MAX_PACKET - OVERHEAD;
/// A chunk's number and length.
const CHUNK_HEAD: usize = 12;

/// When a chunk is sent again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Resend {
    /// Once its acknowledgement is overdue.
    WhenOverdue,
    /// Without waiting for that, since it is small and a round trip's delay would be felt.
    Eagerly,
}

#[derive(Debug)]
pub(crate) struct Link {
    resend: Resend,
    unsent: VecDeque<u8>,
    /// Memory that the length of each message uses again.
    header: Vec<u8>,
    /// From the chunk numbered `first` on.
    in_flight: VecDeque<Chunk>,
    first: u64,
    round_trip: Option<Nanos>,

    /// The number of the first chunk that has not arrived, and those after it that have.
    expected: u64,
    early: BTreeMap<u64, Vec<u8>>,
    /// The stream, of which `taken` bytes have been read.
    arrived: Vec<u8>,
    taken: usize,
    longest_message: usize,
    owes_acknowledgement: bool,
    last_heard: Nanos,
    /// Whether a packet has arrived since the last [`Link::count_arrivals`].
    has_heard: bool,

    unsent_usage: Usage,
    arrived_usage: Usage,
}

/// How much of a byte buffer has been needed lately.
#[derive(Debug, Default)]
struct Usage {
    /// The bytes of whole messages since the last [`Link::trim`].
    bytes: usize,
    trim: Trim,
}

#[derive(Debug)]
struct Chunk {
    /// Empty once it is acknowledged.
    bytes: Vec<u8>,
    first_sent: Nanos,
    last_sent: Nanos,
}

impl Link {
    pub(crate) fn new(resend: Resend, longest_message: usize, now: Nanos) -> Self {
        Self {
            resend,
            unsent: VecDeque::new(),
            header: Vec::new(),
            in_flight: VecDeque::new(),
            first: 0,
            round_trip: None,
            expected: 0,
            early: BTreeMap::new(),
            arrived: Vec::new(),
            taken: 0,
            longest_message,
            owes_acknowledgement: false,
            last_heard: now,
            has_heard: false,
            unsent_usage: Usage::default(),
            arrived_usage: Usage::default(),
        }
    }

    /// Gives the bytes that it takes in the stream.
    pub(crate) fn send(&mut self, message: &[u8]) -> usize {
        self.header.clear();
        self.header.number(message.len() as u64);
        self.unsent.extend(&self.header);
        self.unsent.extend(message);
        let bytes = self.header.len() + message.len();
        self.unsent_usage.bytes += bytes;
        bytes
    }

    /// Gives back the memory that a jump of the world's time has left in the buffers. Call it once an update.
    pub(crate) fn trim(&mut self, world_time: Nanos) {
        let Usage { bytes, trim } = &mut self.unsent_usage;
        trim.record_use(&mut self.unsent, std::mem::take(bytes), world_time);
        self.arrived.drain(..std::mem::take(&mut self.taken));
        let Usage { bytes, trim } = &mut self.arrived_usage;
        trim.record_use(&mut self.arrived, std::mem::take(bytes), world_time);
    }

    /// The bytes that the other side has not acknowledged.
    pub(crate) fn backlog(&self) -> usize {
        self.unsent.len() + self.in_flight.iter().map(|chunk| chunk.bytes.len()).sum::<usize>()
    }

    /// Call it when time has moved on. Packets that the host handed in before may have arrived at any moment of
    /// that span, so a host that stalls does not blame the other side.
    pub(crate) fn count_arrivals(&mut self, now: Nanos) {
        if std::mem::take(&mut self.has_heard) {
            self.last_heard = now;
        }
    }

    pub(crate) fn silence(&self, now: Nanos) -> Nanos {
        now.saturating_sub(self.last_heard)
    }

    /// The link's part of the next packet, if there is anything to say or `is_forced`.
    pub(crate) fn poll(&mut self, now: Nanos, is_forced: bool) -> Option<Vec<u8>> {
        let wait = self.wait(now);
        let is_overdue = |chunk: &Chunk| now.saturating_sub(chunk.last_sent) >= wait;
        let must_answer = std::mem::take(&mut self.owes_acknowledgement) || is_forced;
        if !must_answer && self.unsent.is_empty() && !self.in_flight.iter().any(is_overdue) {
            return None;
        }
        let mut out = Vec::with_capacity(OVERHEAD + self.unsent.len().min(CHUNK_BYTES));
        out.number(self.expected);
        out.number(self.early.keys().fold(0, |bits, number| bits | 1 << (number - self.expected - 1)));
        let header = out.len();
        let room = |out: &Vec<u8>| (CHUNK_BYTES + header).saturating_sub(out.len());
        let write = |out: &mut Vec<u8>, number: u64, bytes: &[u8]| {
            out.number(number);
            out.number(bytes.len() as u64);
            out.extend(bytes);
        };
        for (number, chunk) in (self.first..).zip(&mut self.in_flight) {
            if (1..=room(&out)).contains(&chunk.bytes.len()) && is_overdue(chunk) {
                write(&mut out, number, &chunk.bytes);
                chunk.last_sent = now;
            }
        }
        let len = self.unsent.len().min(room(&out));
        if self.in_flight.len() < WINDOW && len > 0 && (len == self.unsent.len() || len > CHUNK_HEAD) {
            let bytes = self.take_unsent(len);
            write(&mut out, self.first + self.in_flight.len() as u64, &bytes);
            self.in_flight.push_back(Chunk { bytes, first_sent: now, last_sent: now });
        }
        (must_answer || out.len() > header).then_some(out)
    }

    fn take_unsent(&mut self, len: usize) -> Vec<u8> {
        let (front, back) = self.unsent.as_slices();
        let from_front = len.min(front.len());
        let bytes = [&front[..from_front], &back[..len - from_front]].concat();
        self.unsent.drain(..len);
        bytes
    }

    /// The longer the other side says nothing, the less is sent into the void.
    fn wait(&self, now: Nanos) -> Nanos {
        let usual = match self.resend {
            Resend::WhenOverdue => {
                self.round_trip.map_or(200 * MILLISECOND, |time| time.saturating_add(time / 4))
            }
            Resend::Eagerly => 0,
        };
        usual.saturating_add(15 * MILLISECOND).max(self.silence(now).saturating_sub(500 * MILLISECOND) / 8)
    }

    /// Takes the link's part of a packet. A malformed one changes nothing.
    pub(crate) fn receive(&mut self, now: Nanos, bytes: &[u8]) -> Result<(), Malformed> {
        let mut input = Input(bytes);
        let (acknowledged, bits, mut chunks) = (input.number()?, input.number()?, Vec::new());
        if acknowledged > self.first + self.in_flight.len() as u64 {
            return Err(Malformed("it acknowledges what was never sent"));
        }
        while !input.0.is_empty() {
            let (number, len) = (input.number()?, usize::try_from(input.number()?).unwrap_or(usize::MAX));
            if number >= self.expected + WINDOW as u64 {
                return Err(Malformed("it is too far ahead"));
            }
            chunks.push((number, input.bytes(len)?));
        }
        self.last_heard = now;
        self.has_heard = true;
        self.acknowledge(now, acknowledged, bits);
        self.arrived.drain(..std::mem::take(&mut self.taken));
        // A reader that is this far behind gets the chunks again later.
        if self.arrived.len() <= self.longest_message + CHUNK_HEAD {
            self.owes_acknowledgement |= !chunks.is_empty();
            for (number, bytes) in chunks.into_iter().filter(|&(number, _)| number >= self.expected) {
                self.early.entry(number).or_insert_with(|| bytes.to_vec());
            }
            while let Some(bytes) = self.early.remove(&self.expected) {
                self.arrived.extend(bytes);
                self.expected += 1;
            }
        }
        Ok(())
    }

    fn acknowledge(&mut self, now: Nanos, below: u64, bits: u64) {
        let has_arrived = |number: u64| {
            number < below
                || (number - below).checked_sub(1).is_some_and(|bit| bit < 64 && bits >> bit & 1 == 1)
        };
        let mut newest = None;
        for (number, chunk) in (self.first..).zip(&mut self.in_flight) {
            if has_arrived(number) && !std::mem::take(&mut chunk.bytes).is_empty() {
                newest = Some((now - chunk.first_sent, chunk.last_sent == chunk.first_sent));
            }
        }
        if let Some((time, was_sent_once)) = newest {
            // Of a chunk that was sent twice, nobody knows which copy arrived. After an outage its time is seconds
            // too long, and believing that would slow every later repeat.
            let (known, weight) = (self.round_trip.unwrap_or(time), if was_sent_once { 8 } else { 64 });
            let time = time.min(known.saturating_mul(2).saturating_add(100 * MILLISECOND));
            self.round_trip = Some((known - known / weight + time / weight).min(SECOND));
        }
        // Only the cumulative acknowledgement moves the send window, so it never runs ahead of the receive window.
        while self.first < below && self.in_flight.pop_front().is_some() {
            self.first += 1;
        }
    }

    /// The next whole message.
    pub(crate) fn message(&mut self) -> Result<Option<Vec<u8>>, Malformed> {
        let mut input = Input(&self.arrived[self.taken..]);
        let len = match input.number() {
            Ok(len) if len <= self.longest_message as u64 => len as usize,
            Err(_) if self.arrived.len() - self.taken < CHUNK_HEAD => return Ok(None),
            _ => return Err(Malformed("a message is too long")),
        };
        let Ok(message) = input.bytes(len) else { return Ok(None) };
        let message = message.to_vec();
        self.arrived_usage.bytes += message.len();
        self.taken = self.arrived.len() - input.0.len();
        Ok(Some(message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_give_back_the_memory_of_each_jump() {
        const BURST: usize = 500_000;
        const STEP: Nanos = 100 * MILLISECOND;
        let mut sender = Link::new(Resend::WhenOverdue, BURST, 0);
        let mut receiver = Link::new(Resend::Eagerly, BURST, 0);
        let mut now = 0;
        for jumps in 1..=2 {
            let jumped = jumps * 3600 * SECOND;
            sender.send(&vec![7; BURST]);
            let mut received = Vec::new();
            for _ in 0..100 {
                now += STEP;
                sender.trim(jumped + now);
                while let Some(packet) = sender.poll(now, false) {
                    receiver.receive(now, &packet).unwrap();
                }
                received.extend(receiver.message().unwrap());
                // A client learns of the jump from the message.
                let known_jumps = if received.is_empty() { jumps - 1 } else { jumps };
                receiver.trim(known_jumps * 3600 * SECOND + now);
                sender.receive(now, &receiver.poll(now, true).unwrap()).unwrap();
            }
            assert!(received == [vec![7; BURST]]);
            assert!(sender.unsent.capacity() < BURST / 10, "{}", sender.unsent.capacity());
            assert!(receiver.arrived.capacity() < BURST / 10, "{}", receiver.arrived.capacity());
        }
    }
}
