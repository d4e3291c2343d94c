//! Why a read or a command gave no result.

use std::fmt;

use bevy_ecs::entity::Entity;
use statblock::{BatchError, Error, ErrorKind, SaveError, UnknownName};

/// A read or a command that did not go through, and so changed nothing.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub enum StatError {
    /// The entity has no [`StatBlock`](crate::StatBlock), or the command that inserts it has not been applied yet.
    NoStatBlock(Entity),
    /// The entity's block was replaced by a load, or undone by a restore.
    Unlinked(Entity),
    /// The block given to [`StatBlock::existing`](crate::StatBlock::existing) belongs to this other entity.
    Taken(Entity),
    /// The rules define nothing of that name.
    UnknownName(UnknownName),
    /// The stat world said no.
    World(Error),
    /// The stat world said no to a batch.
    Batch(BatchError),
    /// Stored data or new rules could not be used.
    Save(SaveError),
    /// Only a server can do that, and none has been started.
    NoServer,
    /// Only a client can do that, and none has been started.
    NoClient,
}

impl StatError {
    /// The stat world's reason, if it was the one to say no.
    pub fn kind(&self) -> Option<ErrorKind> {
        match self {
            Self::World(error) => Some(error.kind()),
            Self::Batch(batch) => Some(batch.error().kind()),
            _ => None,
        }
    }

    /// Whether it is a part of play, such as an immunity or a cooldown, and no mistake in code or rules.
    pub fn is_refusal(&self) -> bool {
        use ErrorKind::*;
        self.kind().is_some_and(|kind| {
            !matches!(kind, Stale | Foreign | Invalid | NotAuthority | CalculationFailed | LimitReached)
        })
    }
}

/// Keeps refusals away from `?`, which in a system is a panic unless the app has another error handler.
pub trait RefusalExt<T> {
    /// Turns a [refusal](StatError::is_refusal) into `Ok(None)`. Mistakes stay errors.
    fn allow_refusal(self) -> Result<Option<T>, StatError>;
}

impl<T> RefusalExt<T> for Result<T, StatError> {
    fn allow_refusal(self) -> Result<Option<T>, StatError> {
        self.map(Some).or_else(|error| if error.is_refusal() { Ok(None) } else { Err(error) })
    }
}

macro_rules! conversions {
    ($($variant:ident($cause:ty)),*) => {$(
        impl From<$cause> for StatError {
            fn from(cause: $cause) -> Self {
                Self::$variant(cause)
            }
        }
    )*};
}

conversions!(UnknownName(UnknownName), World(Error), Batch(BatchError), Save(SaveError));

impl fmt::Display for StatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoStatBlock(entity) => write!(
                f,
                "entity {entity} has no `StatBlock`; one inserted through `Commands` counts once they are applied"
            ),
            Self::Unlinked(entity) => write!(
                f,
                "entity {entity} lost its stat block in a load or a restore; insert `StatBlock::existing` to give it one"
            ),
            Self::Taken(owner) => write!(f, "the stat block already belongs to entity {owner}"),
            Self::NoServer => f.write_str("there is no server; call `start_server` first"),
            Self::NoClient => f.write_str("there is no client; call `start_client` first"),
            Self::UnknownName(cause) => cause.fmt(f),
            Self::World(cause) => cause.fmt(f),
            Self::Batch(cause) => cause.fmt(f),
            Self::Save(cause) => cause.fmt(f),
        }
    }
}

/// The same as `Display`, so that `unwrap` reads well.
impl fmt::Debug for StatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for StatError {}
