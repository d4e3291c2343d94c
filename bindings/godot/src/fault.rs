//! Why a call did not go through.

use std::fmt::{self, Display};

use godot::prelude::*;
use statblock::{Error, ErrorKind, SaveError, UnknownName};

use crate::names::{Names, word};
use crate::results::{ToScript, record};

pub enum Fault {
    /// The world said no.
    World(Error),
    /// The add-on said no, as a part of play.
    Refusal(ErrorKind, &'static str),
    /// A mistake in a script, or in stored data.
    Mistake(String),
}

impl Fault {
    pub const NOT_SPAWNED: Self = Self::Refusal(ErrorKind::Stale, "the StatBlock is not spawned");

    /// Names the nearest of the `known` words, or else all of them.
    pub fn unknown<'a>(what: &str, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let (known, given): (Vec<_>, _) = (known.into_iter().collect(), shortened(given));
        let distances = known.iter().map(|word| (strsim::osa_distance(&given.to_lowercase(), word), word));
        Self::Mistake(match distances.min() {
            Some((..=2, nearest)) => format!("unknown {what} `{given}`; did you mean `{nearest}`?"),
            _ => format!("unknown {what} `{given}`; write one of {}", known.join(", ")),
        })
    }

    /// Pushes a Godot error, unless the fault is a part of play.
    pub fn report(&self, place: &str) {
        let is_mistake = matches!(
            self.kind(),
            ErrorKind::Invalid | ErrorKind::CalculationFailed | ErrorKind::LimitReached
        );
        if is_mistake {
            push_error(format_args!("{place}: {self}"));
        }
    }

    fn kind(&self) -> ErrorKind {
        match self {
            Self::World(error) => error.kind(),
            Self::Refusal(kind, _) => *kind,
            Self::Mistake(_) => ErrorKind::Invalid,
        }
    }
}

/// Unlike `godot_error!`, this leaves the script's line as the error's place.
pub fn push_error(message: impl Display) {
    godot::global::push_error(&[message.to_string().to_variant()]);
}

/// Enough of a user's text for a message.
pub fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(80)]
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::World(error) => error.fmt(f),
            Self::Refusal(_, message) => f.write_str(message),
            Self::Mistake(message) => f.write_str(message),
        }
    }
}

impl ToScript for Fault {
    fn to_script(&self, names: &Names) -> Variant {
        let error = if let Self::World(error) = self { Some(error) } else { None };
        record(&[
            ("kind", word(self.kind().name()).variant.clone()),
            ("message", self.to_string().to_variant()),
            ("subject", error.and_then(Error::subject).to_script(names)),
            ("wait", error.and_then(Error::wait).to_script(names)),
        ])
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::World(error)
    }
}

impl From<UnknownName> for Fault {
    fn from(error: UnknownName) -> Self {
        Self::Mistake(error.to_string())
    }
}

impl From<SaveError> for Fault {
    fn from(error: SaveError) -> Self {
        Self::Mistake(error.to_string())
    }
}
