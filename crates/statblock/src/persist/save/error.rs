//! Why stored data was refused.

use std::fmt;

/// Stored data that cannot be used. The world is as it was.
#[derive(Clone, PartialEq, Eq)]
pub struct SaveError(Box<Flaw>);

#[derive(Clone, PartialEq, Eq)]
struct Flaw {
    kind: SaveErrorKind,
    message: String,
}

/// The kinds of [`SaveError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveErrorKind {
    /// It is not this kind of data: another file, or an entity where a world was wanted.
    WrongFormat,
    /// A later release wrote it.
    Newer,
    /// Its end is missing.
    Truncated,
    /// Its checksum is wrong, or it cannot be decoded.
    Corrupted,
    /// It is over a limit.
    TooLarge,
    /// It decodes, but its contents contradict each other.
    Contradictory,
    /// It needs something that these rules do not define.
    Incompatible,
    /// The world is a client's copy, which only the server changes.
    NotAuthority,
}

impl SaveError {
    /// What went wrong, for code to branch on.
    pub fn kind(&self) -> SaveErrorKind {
        self.0.kind
    }

    pub(crate) fn new(kind: SaveErrorKind, message: impl fmt::Display) -> Self {
        Self::of(kind, &message)
    }

    fn of(kind: SaveErrorKind, message: &dyn fmt::Display) -> Self {
        // The message may quote the data, and must be safe to print.
        let message = message
            .to_string()
            .chars()
            .map(|c| if c.is_control() { '\u{fffd}' } else { c })
            .take(600)
            .collect();
        Self(Box::new(Flaw { kind, message }))
    }

    pub(crate) fn contradiction(message: impl fmt::Display) -> Self {
        Self::new(SaveErrorKind::Contradictory, message)
    }

    /// Prefixes the message with the place in the data where the error was found.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.0.kind, format_args!("{place}: {}", self.0.message))
    }
}

/// Fails with a contradiction unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::persist::save::SaveError::contradiction(format_args!($($message)+))),
        }
    };
}
pub(crate) use ensure;

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = match self.0.kind {
            SaveErrorKind::WrongFormat => "wrong format",
            SaveErrorKind::Newer => "written by a newer release",
            SaveErrorKind::Truncated => "truncated",
            SaveErrorKind::Corrupted => "corrupted",
            SaveErrorKind::TooLarge => "too large",
            SaveErrorKind::Contradictory => "the contents contradict each other",
            SaveErrorKind::Incompatible => "does not fit these rules",
            SaveErrorKind::NotAuthority => "not the authority",
        };
        write!(f, "{summary}: {}", self.0.message)
    }
}

/// The same as `Display`, so that `?` in `main` and `unwrap` read well.
impl fmt::Debug for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for SaveError {}
