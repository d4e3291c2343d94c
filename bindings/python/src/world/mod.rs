//! The methods of a world.

mod advance;
mod commands;
mod other_methods;

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use statblock::CalculationId;
use statblock_values::Names;

use crate::arguments::Arguments;
use crate::calculation::{PythonCalculation, WORLD_CALL, WorldCall};
use crate::fault::Result;
use crate::from_python::{self, FromPython};
use crate::generated;
use crate::rules::Rules;
use crate::to_python::{self, Object, ToPython, changes, list};

/// A world's state at one moment, in memory, for `World.restore`.
#[pyclass(module = "statblock", frozen)]
pub(crate) struct Snapshot(statblock::Snapshot);

#[pyclass(module = "statblock._native", frozen)]
pub(crate) struct World {
    world: Mutex<statblock::World>,
    /// The functions of its native calculations, by name.
    #[pyo3(get)]
    calculations: Py<PyDict>,
}

#[pymethods]
impl World {
    #[new]
    fn new(rules: &Rules, seed: &Object<'_>) -> Result<Self> {
        let calculations = PyDict::new(seed.py()).unbind();
        let seed = u64::from_python("seed", seed, Names::of_rules(&rules.0))?;
        Ok(Self { world: Mutex::new(statblock::World::with_seed(rules.0.clone(), seed)), calculations })
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        visit.call(&self.calculations)
    }

    fn copy(&self, py: Python<'_>) -> Result<Self> {
        let world = self.enter(py, |world| Ok(py.detach(|| world.clone())))?;
        Ok(Self { world: Mutex::new(world), calculations: self.calculations.bind(py).copy()?.unbind() })
    }

    fn rules(&self, py: Python<'_>) -> Result<Rules> {
        self.enter(py, |world| Ok(Rules(world.rules().clone())))
    }

    /// A read or a setting of the table.
    #[pyo3(signature = (name, arguments, options=None))]
    fn read<'py>(
        &self,
        name: &str,
        arguments: &Bound<'py, PyTuple>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        self.enter(arguments.py(), |world| {
            generated::read(world, name, &mut Arguments::new(arguments, options))
        })
    }

    /// One of the methods that the table lacks.
    fn call<'py>(&self, name: &str, arguments: &Bound<'py, PyTuple>) -> Result<Object<'py>> {
        self.enter(arguments.py(), |world| {
            other_methods::call(world, name, &mut Arguments::new(arguments, None))
        })
    }

    /// A command of the table.
    #[pyo3(signature = (name, arguments, options=None))]
    fn run<'py>(
        &self,
        name: &str,
        arguments: &Bound<'py, PyTuple>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        self.enter(arguments.py(), |world| {
            commands::run(world, name, &mut Arguments::new(arguments, options))
        })
    }

    fn batch<'py>(&self, given: &Object<'py>) -> Result<Object<'py>> {
        self.enter(given.py(), |world| commands::batch(world, given))
    }

    fn preview<'py>(&self, given: &Object<'py>) -> Result<Object<'py>> {
        self.enter(given.py(), |world| commands::preview(world, given))
    }

    fn preview_batch<'py>(&self, given: &Object<'py>) -> Result<Object<'py>> {
        self.enter(given.py(), |world| commands::preview_batch(world, given))
    }

    fn advance(&self, seconds: &Object<'_>, is_in_one_piece: bool) -> Result<f64> {
        let span = from_python::duration("seconds", seconds)?;
        self.advance_in_pieces(seconds.py(), span, is_in_one_piece).map(to_python::seconds)
    }

    /// `old` are the rules from before a reload. Only those can name the events that end what the reload dropped.
    fn events<'py>(&self, py: Python<'py>, drain: bool, old: Option<&Rules>) -> Result<Object<'py>> {
        self.enter(py, |world| {
            let current = world.rules();
            let events = world.events().iter().map(|event| {
                let can_name = |rules: &statblock::Rules| event.named(rules).subject().is_some();
                let old = old.map(|old| &old.0).filter(|old| can_name(old) && !can_name(current));
                event.to_python(py, Names::of_rules(old.unwrap_or(current)))
            });
            // The drain comes last, so that Ctrl+C during the conversion loses no event.
            let events = list(py, events)?;
            if drain {
                drop(world.drain_events());
            }
            Ok(events)
        })
    }

    fn register(&self, name: &Object<'_>, function: &Object<'_>) -> Result<()> {
        self.enter(name.py(), |world| {
            CalculationId::from_python("name", name, Names::of(world))?;
            let text = from_python::text("name", name)?;
            world.register(text, PythonCalculation(text.to_owned()))?;
            Ok(self.calculations.bind(name.py()).set_item(text, function)?)
        })
    }

    fn reload<'py>(&self, py: Python<'py>, rules: &Rules) -> Result<Object<'py>> {
        let rules = &rules.0;
        self.enter_under(py, Some(rules), |world| changes(py, &py.detach(|| world.reload(rules.clone()))?))
    }

    fn snapshot(&self, py: Python<'_>) -> Result<Snapshot> {
        self.enter(py, |world| Ok(Snapshot(py.detach(|| world.snapshot()))))
    }

    fn restore(&self, py: Python<'_>, snapshot: &Snapshot) -> Result<()> {
        self.enter(py, |world| Ok(py.detach(|| world.restore(&snapshot.0))?))
    }
}

impl World {
    fn enter<T>(&self, py: Python<'_>, work: impl FnOnce(&mut statblock::World) -> Result<T>) -> Result<T> {
        self.enter_under(py, None, work)
    }

    /// Waits for the world, and raises what its calculations raised meanwhile. `next_rules` are those of a reload.
    fn enter_under<T>(
        &self,
        py: Python<'_>,
        next_rules: Option<&statblock::Rules>,
        work: impl FnOnce(&mut statblock::World) -> Result<T>,
    ) -> Result<T> {
        // Waiting would deadlock: on this world at once, and on another whose calculation waits for this one.
        if WORLD_CALL.is_set() {
            let message =
                "a world cannot be called in the middle of a call; a calculation reads `context.world`";
            return Err(PyRuntimeError::new_err(message).into());
        }
        let mut world = self.world.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner);
        let call = WorldCall {
            rules: next_rules.unwrap_or(world.rules()).clone(),
            functions: &self.calculations,
            raised: Default::default(),
            running: Default::default(),
        };
        let result = WORLD_CALL.set(&call, || work(&mut world));
        call.raised.take().map_or(result, |raised| Err(raised.into()))
    }
}
