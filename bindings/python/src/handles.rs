//! Entities and the other handles. Each remembers its world, so that another world refuses it as `foreign`.

use pyo3::prelude::*;
use pyo3::types::PyType;
use statblock_values::Names;

use crate::arguments::wrong_type;
use crate::fault::Result;
use crate::from_python::FromPython;
use crate::to_python::{Object, ToPython};

macro_rules! handles {
    ($($(#[doc = $doc:literal])* $name:ident $expected:literal;)*) => {$(
        $(#[doc = $doc])*
        #[pyclass(module = "statblock", frozen, eq, ord, hash)]
        #[derive(PartialEq, Eq, PartialOrd, Hash)]
        pub(crate) struct $name(statblock::$name);

        #[pymethods]
        impl $name {
            /// A number that is the same on every machine that ran the same commands, and stays valid across a save.
            fn to_bits(&self) -> u64 {
                self.0.to_bits()
            }

            /// The handle that `to_bits` packed. Other numbers give one that is stale.
            #[classmethod]
            fn from_bits(_class: &Bound<'_, PyType>, bits: u64) -> Self {
                Self(statblock::$name::from_bits(bits))
            }

            fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, (u64,))> {
                Ok((py.get_type::<Self>().getattr("from_bits")?, (self.0.to_bits(),)))
            }

            fn __repr__(&self) -> String {
                format!("{:?}", self.0)
            }
        }

        impl ToPython for statblock::$name {
            fn to_python<'py>(&self, py: Python<'py>, _: Names<'_>) -> Result<Object<'py>> {
                Ok(Bound::new(py, $name(*self))?.into_any())
            }
        }

        impl FromPython for statblock::$name {
            fn from_python(name: &str, value: &Object<'_>, _: Names<'_>) -> Result<Self> {
                let handle = value.cast::<$name>().map_err(|_| wrong_type(name, $expected, value))?;
                Ok(handle.get().0)
            }
        }
    )*};
}

handles! {
    /// One body with a stat block. It is stale once it has despawned.
    Entity "an Entity";
    /// One lasting application of an effect. It is stale once that has ended.
    InstanceId "an InstanceId";
    /// A kit, item, area, surface or other hold. It is stale once that has been released.
    HoldId "a HoldId";
    /// A periodic bulk effect that is running.
    BulkId "a BulkId";
}
