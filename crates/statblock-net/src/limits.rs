//! Every limit and interval in one place. `docs/multiplayer.md` tells users of them.

use crate::Nanos;

/// The most bytes in a packet. It fits in one UDP datagram on any network.
pub const MAX_PACKET: usize = 1200;

pub(crate) const MILLISECOND: Nanos = 1_000_000;
pub(crate) const SECOND: Nanos = 1_000 * MILLISECOND;

pub(crate) const TARGETS: usize = 64;
/// Bytes in a request, which the most targets and a full scene stay under.
pub(crate) const REQUEST_BYTES: usize = 1024;
/// Bytes in a frame, with the rules and every entity after a reload.
pub(crate) const FRAME_BYTES: usize = 64 << 20;
pub(crate) const REASON_BYTES: usize = 256;
/// One client's requests that have no answer yet.
pub(crate) const OPEN_REQUESTS: usize = 64;
/// Requests from one client between two updates, refused ones included, beyond which it is dropped.
pub(crate) const FLOOD: usize = 1024;
pub(crate) const UNPOLLED_EVENTS: usize = 1_000_000;
/// Entities come into view while fewer bytes than this wait for a client.
pub(crate) const ENTRY_BACKLOG: usize = 128 << 10;
/// The entities that come into view in one update, shared equally among the clients that wait for any.
pub(crate) const ENTRIES: usize = 10_000;
/// An update takes at least one of this many parts of a client's queue of newcomers, so the queue cannot grow for ever.
pub(crate) const ENTRY_QUEUE_PARTS: usize = 16;

/// The longest that a side says nothing. A world whose time stands for this long is taken as paused.
pub(crate) const HEARTBEAT: Nanos = 250 * MILLISECOND;
/// A step of the game's time that is longer than this is a jump, such as a night's sleep, and not a frame.
pub(crate) const JUMP: Nanos = SECOND;
/// How long after its time a request may wait for a cooldown, a cost or a running ability.
pub(crate) const REQUEST_GRACE: Nanos = 250 * MILLISECOND;
/// How far ahead of the server a request's time may be.
pub(crate) const EARLIEST: Nanos = SECOND;
/// How far behind it may be.
pub(crate) const LATEST: Nanos = 2 * SECOND;
/// How long a client keeps a predicted surface that the server has not confirmed.
pub(crate) const SURFACE_TIMEOUT: Nanos = 500 * MILLISECOND;
/// How far a client's world runs past the server's last frame.
pub(crate) const EXTRAPOLATION: Nanos = 10 * SECOND;
