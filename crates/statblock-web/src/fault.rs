//! Why a request failed. `js/errors.ts` makes an exception of each class.

use statblock::{BatchError, Error, SaveError, SaveErrorKind, UnknownName};
use statblock_values::{Value, object};

/// Boxed, because a `?` then compiles to far less.
#[derive(Debug)]
pub(crate) struct Fault(Box<Value>);

impl Fault {
    /// A call that TypeScript would not have let through, or that can never be right.
    pub(crate) fn misuse(message: String) -> Self {
        Self::of(object! { "class": "misuse", "message": message })
    }

    pub(crate) fn refusal(kind: &str, message: String) -> Self {
        Self::of(object! {
            "class": "refusal", "message": message, "kind": kind, "subject": (), "wait": (), "index": (),
        })
    }

    pub(crate) fn save(kind: &str, message: String) -> Self {
        Self::of(object! { "class": "save", "message": message, "kind": kind })
    }

    fn of(value: Value) -> Self {
        Self(Box::new(value))
    }

    fn refused(error: &Error, message: String, index: Option<usize>) -> Self {
        Self::of(object! {
            "class": "refusal",
            "message": message,
            "kind": error.kind().name(),
            "subject": error.subject(),
            "wait": error.wait(),
            "index": index,
        })
    }
}

impl From<Fault> for Value {
    fn from(fault: Fault) -> Self {
        *fault.0
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::refused(&error, error.to_string(), None)
    }
}

impl From<BatchError> for Fault {
    fn from(error: BatchError) -> Self {
        Self::refused(error.error(), error.to_string(), error.index())
    }
}

impl From<UnknownName> for Fault {
    fn from(error: UnknownName) -> Self {
        Self::of(object! { "class": "name", "message": error.to_string(), "suggestion": error.suggestion() })
    }
}

impl From<SaveError> for Fault {
    fn from(error: SaveError) -> Self {
        let kind = match error.kind() {
            SaveErrorKind::WrongFormat => "wrong_format",
            SaveErrorKind::Newer => "newer",
            SaveErrorKind::Truncated => "truncated",
            SaveErrorKind::Corrupted => "corrupted",
            SaveErrorKind::TooLarge => "too_large",
            SaveErrorKind::Contradictory => "contradictory",
            _ => "incompatible",
        };
        Self::save(kind, error.to_string())
    }
}

#[cfg(test)]
mod tests {
    /// A kind that the library gains would otherwise reach JavaScript without a type.
    #[test]
    fn typescript_declares_every_kind_of_refusal() {
        let names = statblock::ErrorKind::ALL.iter().map(|kind| format!("{:?}", kind.name()));
        assert_eq!(
            names.filter(|name| !include_str!("../js/errors.ts").contains(name)).collect::<Vec<_>>(),
            [""; 0]
        );
    }
}
