//! The library's errors as the exceptions of `statblock._errors` and `statblock._refusals`.

use pyo3::prelude::*;
use statblock::{BatchError, Error, EvaluationError, LoadError, SaveError, SaveErrorKind, UnknownName};

use crate::to_python::{Object, diagnostics, failure};

/// An exception. The type exists so that `?` converts the library's errors.
pub(crate) struct Fault(PyErr);

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub(crate) fn simulation(message: impl ToString) -> Self {
        Self::of_class("SimulationError", message, |_| Ok(()))
    }

    fn of_class(class: &str, message: impl ToString, fill: impl FnOnce(&Object<'_>) -> Result<()>) -> Self {
        Self::build(|py| {
            let exception = py.import("statblock._errors")?.getattr(class)?.call1((message.to_string(),))?;
            fill(&exception)?;
            Ok(exception)
        })
    }

    /// An exception that cannot be built gives way to the one that says why.
    fn build(make: impl for<'py> FnOnce(Python<'py>) -> Result<Object<'py>>) -> Self {
        Python::attach(|py| make(py).map_or_else(|fault| fault, |made| Self(PyErr::from_value(made))))
    }

    fn refusal(error: &Error, message: String, index: Option<usize>) -> Self {
        Self::build(|py| {
            let classes = py.import("statblock._refusals")?.getattr("BY_KIND")?;
            let exception = classes.get_item(error.kind().name())?.call1((message,))?;
            exception.setattr("subject", error.subject())?;
            exception.setattr("wait", error.wait().map(crate::to_python::seconds))?;
            exception.setattr("failure", error.failure().map(|it| failure(py, it)).transpose()?)?;
            exception.setattr("index", index)?;
            Ok(exception)
        })
    }

    pub(crate) fn into_object(self, py: Python<'_>) -> Object<'_> {
        self.0.into_value(py).into_bound(py).into_any()
    }
}

impl From<Fault> for PyErr {
    fn from(fault: Fault) -> Self {
        fault.0
    }
}

impl From<PyErr> for Fault {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::refusal(&error, error.to_string(), None)
    }
}

impl From<BatchError> for Fault {
    fn from(error: BatchError) -> Self {
        Self::refusal(error.error(), error.to_string(), error.index())
    }
}

impl From<EvaluationError> for Fault {
    fn from(error: EvaluationError) -> Self {
        Error::from(error).into()
    }
}

impl From<UnknownName> for Fault {
    fn from(error: UnknownName) -> Self {
        Self::of_class("UnknownNameError", &error, |made| Ok(made.setattr("suggestion", error.suggestion())?))
    }
}

impl From<LoadError> for Fault {
    fn from(error: LoadError) -> Self {
        Self::of_class("RulesError", &error, |made| {
            Ok(made.setattr("diagnostics", diagnostics(made.py(), error.diagnostics())?)?)
        })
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
        Self::of_class("SaveError", error, |made| Ok(made.setattr("kind", kind)?))
    }
}

impl From<statblock_sim::Error> for Fault {
    fn from(error: statblock_sim::Error) -> Self {
        Self::simulation(error)
    }
}
