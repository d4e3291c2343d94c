//! The library's results as Python's values. `generated.rs` adds the ids, the enums, the events and most records.
//!
//! `statblock-values` would lose what Python can keep: whole numbers, and the world that a handle is from.

use std::time::Duration;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyTuple};
use statblock::*;
use statblock_values::{Describe, Names, Value};

use crate::fault::Result;

pub(crate) type Object<'py> = Bound<'py, PyAny>;

pub(crate) trait ToPython {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>>;
}

/// An instance of a class in a module of the package, from its members in order.
macro_rules! record {
    ($py:expr, $module:literal, $class:literal, [$($member:expr),* $(,)?]) => {{
        static CLASS: pyo3::sync::PyOnceLock<Py<pyo3::types::PyType>> = pyo3::sync::PyOnceLock::new();
        let members = vec![$(pyo3::IntoPyObjectExt::into_bound_py_any($member, $py)?),*];
        crate::to_python::construct(CLASS.import($py, concat!("statblock.", $module), $class)?, members)
    }};
}

pub(crate) fn construct<'py>(class: &Object<'py>, members: Vec<Object<'py>>) -> Result<Object<'py>> {
    Ok(class.call1(PyTuple::new(class.py(), members)?)?)
}

pub(crate) fn list<'py>(
    py: Python<'py>,
    items: impl Iterator<Item = Result<Object<'py>>>,
) -> Result<Object<'py>> {
    Ok(PyList::new(py, items.collect::<Result<Vec<_>>>()?)?.into_any())
}

pub(crate) fn tuple<'py>(py: Python<'py>, items: Vec<Object<'py>>) -> Result<Object<'py>> {
    Ok(PyTuple::new(py, items)?.into_any())
}

pub(crate) fn dict<'py, K: ToPython, V: ToPython>(
    py: Python<'py>,
    names: Names<'_>,
    pairs: impl Iterator<Item = (K, V)>,
) -> Result<Object<'py>> {
    let dict = PyDict::new(py);
    for (key, value) in pairs {
        dict.set_item(key.to_python(py, names)?, value.to_python(py, names)?)?;
    }
    Ok(dict.into_any())
}

pub(crate) fn bytes<'py>(py: Python<'py>, bytes: &[u8]) -> Result<Object<'py>> {
    Ok(PyBytes::new(py, bytes).into_any())
}

pub(crate) fn seconds(span: Duration) -> f64 {
    if span == Duration::MAX { f64::INFINITY } else { span.as_secs_f64() }
}

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl ToPython for $type {
            fn to_python<'py>(&self, py: Python<'py>, _: Names<'_>) -> Result<Object<'py>> {
                Ok(self.into_bound_py_any(py)?)
            }
        }
    )*};
}

plain!(bool, f64, u8, i32, u32, u64, usize, str, String);

impl ToPython for () {
    fn to_python<'py>(&self, py: Python<'py>, _: Names<'_>) -> Result<Object<'py>> {
        Ok(py.None().into_bound(py))
    }
}

impl ToPython for Duration {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        seconds(*self).to_python(py, names)
    }
}

impl ToPython for [f64; 3] {
    fn to_python<'py>(&self, py: Python<'py>, _: Names<'_>) -> Result<Object<'py>> {
        Ok(PyTuple::new(py, self)?.into_any())
    }
}

impl<T: ToPython + ?Sized> ToPython for &T {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        T::to_python(self, py, names)
    }
}

impl<T: ToPython> ToPython for Option<T> {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        self.as_ref().map_or_else(|| ().to_python(py, names), |value| value.to_python(py, names))
    }
}

impl<T: ToPython> ToPython for [T] {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        list(py, self.iter().map(|item| item.to_python(py, names)))
    }
}

impl ToPython for RuleValue {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        match self {
            Self::Flag(flag) => flag.to_python(py, names),
            Self::Number(number) => number.to_python(py, names),
            Self::Text(text) => text.to_python(py, names),
            Self::List(items) => items.to_python(py, names),
            Self::Table(fields) => dict(py, names, fields.iter().map(|(key, value)| (key.as_str(), value))),
            _ => ().to_python(py, names),
        }
    }
}

/// It crosses as its saved bytes, which pickle and stay valid after a reload.
impl ToPython for Activation {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        let data = names.world.map(|world| world.save_activation(self)).transpose()?.unwrap_or_default();
        let (ability, user) = (self.ability().to_python(py, names)?, self.user().to_python(py, names)?);
        record!(py, "_types", "Activation", [ability, user, bytes(py, &data)?])
    }
}

impl ToPython for HitData {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        let (position, normal) = (self.position.to_python(py, names)?, self.normal.to_python(py, names)?);
        record!(py, "_types", "HitData", [position, normal, self.part])
    }
}

impl ToPython for Label<'_> {
    fn to_python<'py>(&self, py: Python<'py>, _: Names<'_>) -> Result<Object<'py>> {
        record!(py, "_types", "Label", [self.name, self.description, self.icon])
    }
}

pub(crate) fn failure<'py>(py: Python<'py>, failure: &Failure) -> Result<Object<'py>> {
    let (place, reason) = (failure.place().to_string(), failure.reason().to_string());
    record!(py, "_types", "Failure", [place, failure.calculation(), reason])
}

impl ToPython for Failure {
    fn to_python<'py>(&self, py: Python<'py>, _: Names<'_>) -> Result<Object<'py>> {
        failure(py, self)
    }
}

impl ToPython for HoldView<'_> {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        let (id, source) = (self.id().to_python(py, names)?, self.source().to_python(py, names)?);
        record!(py, "_types", "Hold", [id, hold_kind(self, names), self.name(), source])
    }
}

/// In the word that the other languages have.
fn hold_kind(hold: &HoldView<'_>, names: Names<'_>) -> Option<String> {
    let Value::Object(members) = hold.describe(names) else { return None };
    members.into_iter().find_map(|(key, value)| match value {
        Value::Text(kind) if key == "kind" => Some(kind),
        _ => None,
    })
}

impl ToPython for Explanation {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        let contributions = self.contributions.to_python(py, names)?;
        let Self { attribute, base, kit, permanent, combined, finished, min, max, value, .. } = self;
        let text = self.to_string();
        record!(
            py,
            "_types",
            "Explanation",
            [attribute, base, kit, permanent, contributions, combined, finished, min, max, value, text]
        )
    }
}

impl ToPython for Contribution {
    fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {
        record!(
            py,
            "_types",
            "Contribution",
            [
                self.operation.name(),
                self.value,
                &self.from.name,
                self.from.instance.to_python(py, names)?,
                self.from.stacks,
                self.from.hold.to_python(py, names)?,
                &self.from.held_by,
                self.from.source.to_python(py, names)?,
                &self.group,
                self.inactive.map(Inactive::name),
                &self.tag,
            ]
        )
    }
}

pub(crate) fn changes<'py>(py: Python<'py>, changes: &Changes) -> Result<Object<'py>> {
    list(py, changes.iter().map(|it| record!(py, "_types", "Change", [it.section, it.old, it.new])))
}

pub(crate) fn diagnostics<'py>(py: Python<'py>, all: &[Diagnostic]) -> Result<Object<'py>> {
    let diagnostic = |it: &Diagnostic| {
        let (severity, text) = (it.severity().to_string(), it.to_string());
        record!(
            py,
            "_types",
            "Diagnostic",
            [severity, it.code(), it.file(), it.line(), it.column(), it.message(), it.help(), text]
        )
    };
    list(py, all.iter().map(diagnostic))
}
