//! Statuses and the last error
//!
//! A call that fails changes nothing, and leaves its results unwritten unless it says otherwise.

use std::cell::RefCell;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use statblock::{BatchError, ErrorKind, LoadError, ReplayError, SaveError, SaveErrorKind, UnknownName};

use crate::handles::Time;
use crate::memory::{Out, Text};

enums! {
    /// How a call went. From 1 to 99 the game said no, which happens in normal play. From 100 the call was a
    /// mistake, and from 200 its data could not be used.
    pub enum Status {
        /// It was done.
        Ok = 0,
        /// The entity has despawned, or the instance, hold or bulk run has ended.
        Stale = 1,
        /// The target is immune. This is the one refusal that raises an event.
        Immune = 2,
        /// A required tag is missing, a blocking one is present, or an `if` is false.
        Requirements = 3,
        /// The effect's stacking refuses, or the change does not apply to the entity's state.
        Denied = 4,
        /// A spend or a cost cannot be paid in full.
        Unpaid = 5,
        /// The entity does not have that vital.
        NoVital = 6,
        /// The entity is dead.
        Dead = 7,
        /// The area does not affect this entity.
        Unaffected = 8,
        /// Nothing grants the ability.
        NotGranted = 9,
        /// The ability is running, or one that blocks it is.
        Busy = 10,
        /// One of the ability's gates is shut.
        Gated = 11,
        /// The ability has no charge left.
        Cooldown = 12,
        /// A formula or a calculation failed.
        CalculationFailed = 13,
        /// It would pass one of the library's limits.
        LimitReached = 14,
        /// The world is a client's, which only its server changes; or the client does not own the entity.
        NotAuthority = 15,
        /// An argument makes no sense: NaN, negative, an id of the wrong kind, or not for this call.
        Invalid = 100,
        /// The id, activation or snapshot is from other rules.
        Foreign = 101,
        /// A pointer that is needed is null.
        NullPointer = 102,
        /// An object's handle is 0, freed, or of another kind.
        BadHandle = 103,
        /// Text is not UTF-8.
        BadText = 104,
        /// A callback called into a world or a server, other than to read the world that it was given.
        Reentrant = 105,
        /// The buffer is too small. The count or length that is needed has been written.
        TooSmall = 106,
        /// The library has a bug, and caught it. An object that it was changing can only be freed.
        Panicked = 107,
        /// The rules have errors. The message lists them with their files and lines.
        BadRules = 200,
        /// The rules define nothing of that kind and name.
        UnknownName = 201,
        /// It is another kind of data.
        WrongFormat = 202,
        /// The data, or a field that is set, is from a later release.
        Newer = 203,
        /// The data ends early.
        Truncated = 204,
        /// The data fails its checksum, or does not decode.
        Corrupted = 205,
        /// The data is over a limit.
        TooLarge = 206,
        /// The data decodes, but cannot be true.
        Contradictory = 207,
        /// The data needs something that these rules lack.
        Incompatible = 208,
        /// A packet was damaged or not for this connection, and has been dropped. It is safe to carry on.
        BadPacket = 209,
        /// A replay did not reach the state that was recorded.
        Diverged = 210,
    }
}

/// The last failure on a thread. Its text is the library's, and lasts until the next failure on that thread.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ErrorInfo {
    size: u32,
    /// What the call returned.
    status: Status,
    /// For a cooldown, the time until the next charge returns.
    wait: Time,
    /// Which command of a batch was refused; -1 if it was no single one.
    index: i64,
    /// What went wrong, in words.
    message: Text,
    /// The name of the tag, vital, effect, area or ability that stood in the way; or empty.
    subject: Text,
}

growable!(ErrorInfo);

/// What the last failure on this thread was, in words; never null. It lasts until the next failure on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_last_message() -> Text {
    last().message
}

/// Everything about the last failure on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_last_error(error: Out<ErrorInfo>) -> Status {
    guard(|| error.write("error", last()))
}

pub(crate) type Result<T = ()> = std::result::Result<T, Fault>;

/// The first two happen in normal play, so they are kept as they come, without allocating.
pub enum Fault {
    Refused { error: statblock::Error, index: Option<usize> },
    TooSmall { name: &'static str, needed: usize, capacity: usize },
    Other { status: Status, message: String },
}

/// Runs the body of an exported function.
#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Result) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => Status::Ok,
        Ok(Err(fault)) => record(&fault),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            record(&Fault::new(Status::Panicked, format_args!("a bug in statblock: {}", text.unwrap_or("?"))))
        }
    }
}

#[derive(Default)]
struct LastError {
    info: ErrorInfo,
    /// What `info` points into: the message and the subject, each with a zero.
    text: String,
}

thread_local! {
    static LAST: RefCell<Option<LastError>> = const { RefCell::new(None) };
}

/// A thread that is ending has no last error, but still gets its status.
#[cold]
fn record(fault: &Fault) -> Status {
    let (error, index) = match fault {
        Fault::Refused { error, index } => (Some(error), *index),
        _ => (None, None),
    };
    _ = LAST.try_with(|last| {
        let mut last = last.borrow_mut();
        let LastError { info, text } = last.get_or_insert_default();
        text.clear();
        _ = write!(text, "{fault}\0");
        let subject_start = text.len();
        _ = write!(text, "{}\0", error.and_then(|error| error.subject()).unwrap_or(""));
        *info = ErrorInfo {
            size: 0,
            status: fault.status(),
            wait: error.and_then(|error| error.wait()).unwrap_or_default().into(),
            index: index.map_or(-1, |index| index as i64),
            message: Text::lend(text),
            subject: Text::lend(&text[subject_start..]),
        };
    });
    fault.status()
}

fn last() -> ErrorInfo {
    let none =
        ErrorInfo { index: -1, message: Text::lend("\0"), subject: Text::lend("\0"), ..Default::default() };
    LAST.try_with(|last| last.borrow().as_ref().map(|last| last.info)).ok().flatten().unwrap_or(none)
}

impl Fault {
    #[cold]
    pub(crate) fn new(status: Status, message: impl fmt::Display) -> Self {
        Self::Other { status, message: message.to_string() }
    }

    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::new(Status::Invalid, message)
    }

    /// Says which element of a list it was found in.
    pub(crate) fn within(self, list: &str, index: usize) -> Self {
        Self::new(self.status(), format_args!("{list}[{index}]: {self}"))
    }

    fn status(&self) -> Status {
        match self {
            Self::Refused { error, .. } => error.kind().into(),
            Self::TooSmall { .. } => Status::TooSmall,
            Self::Other { status, .. } => *status,
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { error, index: None } => error.fmt(f),
            Self::Refused { error, index: Some(index) } => write!(f, "command {index} of the batch: {error}"),
            Self::TooSmall { name, needed, capacity } => {
                write!(f, "`{name}` has room for {capacity}, and needs it for {needed}")
            }
            Self::Other { message, .. } => f.write_str(message),
        }
    }
}

macro_rules! statuses {
    ($kind:ident: $($variant:ident)*; else $other:ident) => {
        impl From<$kind> for Status {
            fn from(kind: $kind) -> Self {
                match kind { $($kind::$variant => Self::$variant,)* _ => Self::$other }
            }
        }
    };
}

statuses!(ErrorKind: Stale Foreign Invalid Immune Requirements Denied Unpaid NoVital Dead Unaffected NotGranted Busy
    Gated Cooldown CalculationFailed LimitReached NotAuthority; else Denied);
statuses!(SaveErrorKind: WrongFormat Newer Truncated Corrupted TooLarge Contradictory Incompatible NotAuthority; else Corrupted);

impl From<statblock::Error> for Fault {
    fn from(error: statblock::Error) -> Self {
        Self::Refused { error, index: None }
    }
}

impl From<BatchError> for Fault {
    fn from(error: BatchError) -> Self {
        Self::Refused { error: error.error().clone(), index: error.index() }
    }
}

impl From<SaveError> for Fault {
    fn from(error: SaveError) -> Self {
        Self::new(error.kind().into(), error)
    }
}

impl From<ReplayError> for Fault {
    fn from(error: ReplayError) -> Self {
        match error {
            ReplayError::Unreadable(error) => error.into(),
            error => Self::new(Status::Diverged, error),
        }
    }
}

impl From<LoadError> for Fault {
    fn from(error: LoadError) -> Self {
        Self::new(Status::BadRules, error)
    }
}

impl From<statblock_net::PacketError> for Fault {
    fn from(error: statblock_net::PacketError) -> Self {
        Self::new(Status::BadPacket, error)
    }
}

impl From<UnknownName> for Fault {
    fn from(error: UnknownName) -> Self {
        Self::new(Status::UnknownName, error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_refusal_has_a_status_of_its_name() {
        for &kind in ErrorKind::ALL {
            assert_eq!(format!("{:?}", Status::from(kind)), format!("{kind:?}"));
        }
    }
}
