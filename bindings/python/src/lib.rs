//! `statblock._native`, on which the classes in `python/statblock` build. Those have the types and the documentation.
//!
//! A row of the API table is one call here, with the row's name, a tuple of arguments and a dictionary of options.

#[macro_use]
mod to_python;

mod arguments;
mod calculation;
mod fault;
mod from_python;
mod generated;
mod handles;
mod reports;
mod rules;
mod simulation;
mod world;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `statblock` program, and tells whether it succeeded.
#[pyfunction]
fn run_program(py: Python<'_>, arguments: Vec<OsString>) -> bool {
    py.detach(|| statblock_cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::calculation::Context;
    #[pymodule_export]
    use crate::handles::{BulkId, Entity, HoldId, InstanceId};
    #[pymodule_export]
    use crate::reports::{Results, fragment};
    #[pymodule_export]
    use crate::rules::{BulkEffect, Layer, Rules, check, packs};
    #[pymodule_export]
    use crate::run_program;
    #[pymodule_export]
    use crate::simulation::{Run, Scenario, Simulation, sweep_values};
    #[pymodule_export]
    use crate::world::{Snapshot, World};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
