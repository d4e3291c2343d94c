//! The arguments and options of one call, and the words for a mistake in them.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use statblock_values::Names;

use crate::fault::{Fault, Result};
use crate::from_python::FromPython;
use crate::to_python::Object;

/// The most characters of the user's text that a message quotes, or compares for a suggestion.
const QUOTED: usize = 80;

pub(crate) struct Arguments<'a, 'py> {
    positional: &'a Bound<'py, PyTuple>,
    next: usize,
    options: Option<&'a Bound<'py, PyDict>>,
    /// The options that the row has asked for.
    known: Vec<&'static str>,
    /// Options of the row's builder that make no sense for the row.
    omitted: &'static [&'static str],
}

impl<'a, 'py> Arguments<'a, 'py> {
    pub(crate) fn new(positional: &'a Bound<'py, PyTuple>, options: Option<&'a Bound<'py, PyDict>>) -> Self {
        let options = options.filter(|options| !options.is_empty());
        Self { positional, next: 0, options, known: Vec::new(), omitted: &[] }
    }

    pub(crate) fn py(&self) -> Python<'py> {
        self.positional.py()
    }

    pub(crate) fn take<T: FromPython>(&mut self, name: &str, names: Names<'_>) -> Result<T> {
        let value = self.positional.get_item(self.next)?;
        self.next += 1;
        T::from_python(name, &value, names)
    }

    pub(crate) fn omit(&mut self, keys: &'static [&'static str]) {
        self.omitted = keys;
    }

    pub(crate) fn option<T: FromPython>(&mut self, key: &'static str, names: Names<'_>) -> Result<Option<T>> {
        let Some(options) = self.options.filter(|_| !self.omitted.contains(&key)) else { return Ok(None) };
        self.known.push(key);
        options.get_item(key)?.map_or(Ok(None), |value| Option::from_python(key, &value, names))
    }

    /// Refuses an option that nothing has asked for, so that a typo does not pass in silence.
    pub(crate) fn refuse_other_options(&self) -> Result<()> {
        for (key, _) in self.options.into_iter().flatten() {
            let key = key.to_string();
            if !self.known.contains(&key.as_str()) {
                return Err(PyTypeError::new_err(unknown("option", &key, &self.known)).into());
            }
        }
        Ok(())
    }
}

pub(crate) fn wrong_type(name: &str, expected: &str, value: &Object<'_>) -> Fault {
    let class = value.get_type().name().map_or("that".into(), |class| class.to_string());
    let found = if value.is_none() { "None" } else { &class };
    PyTypeError::new_err(format!("`{name}` must be {expected}, not {found}")).into()
}

pub(crate) fn wrong_value(name: &str, expected: &str, value: &Object<'_>) -> Fault {
    let found = value.str().map_or("that".into(), |text| shortened(&text.to_string_lossy()).to_owned());
    PyValueError::new_err(format!("`{name}` must be {expected}, not {found}")).into()
}

/// The value that goes by this name.
pub(crate) fn one_of<T: Copy>(what: &str, name: &str, all: &[(T, &str)]) -> Result<T> {
    let found = all.iter().find(|(_, known)| *known == name);
    found.map(|&(value, _)| value).ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|&(_, name)| name).collect();
        PyValueError::new_err(unknown(what, name, &names)).into()
    })
}

pub(crate) fn no_such_row(name: &str) -> Fault {
    PyValueError::new_err(format!("there is no command or read {:?}", shortened(name))).into()
}

fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let name = shortened(name);
    let lower = name.to_lowercase();
    let nearest = known.iter().map(|known| (strsim::osa_distance(&lower, known), known)).min();
    match nearest.filter(|&(edits, _)| edits <= name.len() / 4 + 1) {
        Some((_, close)) => format!("unknown {what} {name:?}; did you mean {close:?}?"),
        None => format!("unknown {what} {name:?}; write one of {}", known.join(", ")),
    }
}

fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(QUOTED)]
}
