//! Why a packet was dropped, a request refused or a connection ended.

use std::fmt;

use statblock::ErrorKind;
use statblock::replica::{Input, Malformed, Output};

use crate::limits;

/// A packet that was dropped. Nothing has changed, so it is safe to ignore or only to log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PacketError(pub(crate) &'static str);

impl fmt::Display for PacketError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a packet was dropped: {}", self.0)
    }
}

impl std::error::Error for PacketError {}

impl PacketError {
    pub(crate) fn malformed(Malformed(cause): Malformed) -> Self {
        Self(cause)
    }
}

/// Why a request did not happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The server's world refused it.
    Rules(ErrorKind),
    /// The client does not own the entity.
    NotOwner,
    /// The client does not see a target, or the host's check said no.
    Target,
    /// The client has asked too often.
    TooFrequent,
    /// It reached the server too long after it was made.
    TooLate,
    /// The connection ended before the answer came, so the server may or may not have run it.
    Disconnected,
}

impl Refusal {
    /// Their codes on the wire are their positions, and those of [`ErrorKind`] follow.
    const PLAIN: [Self; 4] = [Self::NotOwner, Self::Target, Self::TooFrequent, Self::TooLate];

    /// Its name in logs: that of the [`ErrorKind`], or one such as `too_late`.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Rules(kind) => (kind.name(), "the server's world refused it"),
            Self::NotOwner => ("not_owner", "the client does not own the entity"),
            Self::Target => ("target", "the server does not allow this target"),
            Self::TooFrequent => ("too_frequent", "the client has asked too often"),
            Self::TooLate => ("too_late", "it reached the server too late"),
            Self::Disconnected => ("disconnected", "the connection ended before the answer came"),
        }
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Self::PLAIN.into_iter().chain(ErrorKind::ALL.iter().copied().map(Self::Rules))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, words) = self.words();
        write!(f, "{name}: {words}")
    }
}

/// Why a connection ended. Text in it has no control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Disconnect {
    /// The two speak different versions of the protocol.
    Version,
    /// The two have different rules.
    Rules,
    /// The client left.
    Left,
    /// The server's host ended it, with this reason.
    Kicked(String),
    /// Nothing came from the other side for too long.
    TimedOut,
    /// The client fell too far behind in reading.
    TooSlow,
    /// The client sent far more requests than it may.
    Flooding,
    /// One side could not make sense of the other's messages, for this reason.
    Protocol(String),
}

impl Disconnect {
    /// Its name in logs, such as `timed_out`.
    pub fn name(&self) -> &'static str {
        self.words().1
    }

    /// Its code on the wire comes first.
    fn words(&self) -> (u8, &'static str, &str) {
        match self {
            Self::Version => (0, "version", "the client and the server have different protocol versions"),
            Self::Rules => (1, "rules", "the client and the server have different rules"),
            Self::Left => (2, "left", "the client left"),
            Self::Kicked(reason) => (3, "kicked", reason),
            Self::TimedOut => (4, "timed_out", "nothing came from the other side for too long"),
            Self::TooSlow => (5, "too_slow", "the client fell too far behind"),
            Self::Flooding => (6, "flooding", "the client sent too many requests"),
            Self::Protocol(cause) => (7, "protocol", cause),
        }
    }

    pub(crate) fn malformed(Malformed(cause): Malformed) -> Self {
        Self::Protocol(cause.to_owned())
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.push(self.words().0);
        out.text(if let Self::Kicked(text) | Self::Protocol(text) = self { text } else { "" });
    }

    pub(crate) fn read(input: &mut Input<'_>) -> Result<Self, Malformed> {
        let (code, text) = (input.byte()?, printable(input.text()?));
        let plain = [Self::Version, Self::Rules, Self::Left, Self::TimedOut, Self::TooSlow, Self::Flooding];
        let mut known = plain.into_iter().chain([Self::Kicked(text.clone())]);
        Ok(known.find(|reason| reason.words().0 == code).unwrap_or(Self::Protocol(text)))
    }
}

impl fmt::Display for Disconnect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, name, words) = self.words();
        write!(f, "{name}: {words}")
    }
}

/// Short enough for a packet, and safe for a terminal.
pub(crate) fn printable(text: &str) -> String {
    let text = &text[..text.floor_char_boundary(limits::REASON_BYTES)];
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}
