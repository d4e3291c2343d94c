//! Running, batching and previewing commands.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use statblock::{Command, Preview, World};
use statblock_values::Names;

use crate::arguments::{Arguments, wrong_type};
use crate::fault::{Fault, Result};
use crate::from_python::{FromPython, text};
use crate::generated;
use crate::to_python::{Object, ToPython};

pub(super) fn run<'py>(
    world: &mut World,
    name: &str,
    arguments: &mut Arguments<'_, 'py>,
) -> Result<Object<'py>> {
    let (py, command) = (arguments.py(), generated::command(name, arguments, Names::of(world))?);
    // Any other command is over sooner than a busy thread would give the interpreter back.
    let is_long = name.starts_with("apply_bulk");
    let outcome = if is_long { py.detach(|| world.run(&command)) } else { world.run(&command) };
    outcome?.to_python(py, Names::of(world))
}

pub(super) fn batch<'py>(world: &mut World, given: &Object<'py>) -> Result<Object<'py>> {
    let (py, commands) = (given.py(), Vec::from_python("commands", given, Names::of(world))?);
    py.detach(|| world.batch(&commands))?.to_python(py, Names::of(world))
}

pub(super) fn preview<'py>(world: &World, given: &Object<'py>) -> Result<Object<'py>> {
    let (py, names) = (given.py(), Names::of(world));
    let command = Command::from_python("command", given, names)?;
    let seen = py.detach(|| world.preview(&command));
    match seen.result() {
        Ok(outcome) => describe(py, &seen, Ok(outcome.to_python(py, names)?), names),
        Err(error) => describe(py, &seen, Err(error.clone().into()), names),
    }
}

pub(super) fn preview_batch<'py>(world: &World, given: &Object<'py>) -> Result<Object<'py>> {
    let (py, names) = (given.py(), Names::of(world));
    let commands = Vec::from_python("commands", given, names)?;
    let seen = py.detach(|| world.preview_batch(&commands));
    match seen.result() {
        Ok(outcomes) => describe(py, &seen, Ok(outcomes.to_python(py, names)?), names),
        Err(error) => describe(py, &seen, Err(error.clone().into()), names),
    }
}

fn describe<'py, R>(
    py: Python<'py>,
    seen: &Preview<R>,
    result: Result<Object<'py>>,
    names: Names<'_>,
) -> Result<Object<'py>> {
    let (value, refusal) = match result {
        Ok(value) => (Some(value), None),
        Err(refusal) => (None, Some(Fault::into_object(refusal, py))),
    };
    let chances: Vec<String> = seen.chances().iter().map(ToString::to_string).collect();
    let (events, hits) = (seen.events().to_python(py, names)?, seen.hits().to_python(py, names)?);
    record!(py, "_world", "Preview", [value, refusal, events, chances, hits])
}

impl FromPython for Command {
    fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {
        let parts = || -> PyResult<(Object<'_>, Bound<'_, PyTuple>, Bound<'_, PyDict>)> {
            let (arguments, options) = (value.getattr("arguments")?, value.getattr("options")?);
            Ok((value.getattr("name")?, arguments.cast_into()?, options.cast_into()?))
        };
        let (row, arguments, options) = parts().map_err(|_| wrong_type(name, "a Command", value))?;
        generated::command(text("name", &row)?, &mut Arguments::new(&arguments, Some(&options)), names)
    }
}
