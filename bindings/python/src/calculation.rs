//! Native calculations whose code is a Python function.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU64, Ordering};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use scoped_tls_hkt::scoped_thread_local;
use statblock::{CalculationContext, HitView, NativeCalculation, Reason, Rules};
use statblock_values::Names;

use crate::arguments::{Arguments, wrong_type};
use crate::fault::Result;
use crate::generated;
use crate::to_python::{Object, ToPython, list};

/// What the calculations need during one call to a world.
pub(crate) struct WorldCall<'a> {
    /// A context has ids, and Python wants names.
    pub rules: Rules,
    /// By name. They are kept in Python's memory, where the garbage collector can see a cycle through them.
    pub functions: &'a Py<PyDict>,
    /// The exception that the call ends with.
    pub raised: RefCell<Option<PyErr>>,
    /// The serial of the `Context` whose calculation is running.
    pub running: Cell<u64>,
}

scoped_thread_local!(pub(crate) static WORLD_CALL: for<'a> &'a WorldCall<'a>);
scoped_thread_local!(static CONTEXT: for<'a> &'a CalculationContext<'a>);

/// By the name that the world keeps the function under.
pub(crate) struct PythonCalculation(pub String);

impl NativeCalculation for PythonCalculation {
    fn calculate(&self, context: &CalculationContext<'_>) -> std::result::Result<f64, Reason> {
        WORLD_CALL.with(|call| {
            Python::attach(|py| {
                self.ask(py, call, context).map_err(|fault| {
                    let error = PyErr::from(fault);
                    let reason = Reason::Rejected(error.to_string());
                    call.keep(py, error);
                    reason
                })
            })
        })
    }
}

impl PythonCalculation {
    fn ask(&self, py: Python<'_>, call: &WorldCall<'_>, context: &CalculationContext<'_>) -> Result<f64> {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        let serial = SERIALS.fetch_add(1, Ordering::Relaxed);
        call.running.set(serial);
        let argument = describe(&Bound::new(py, Context { serial })?, context, Names::of_rules(&call.rules))?;
        let function = call.functions.bind(py).as_any().get_item(&self.0)?;
        let answer = CONTEXT.set(context, || function.call1((argument,)))?;
        answer.extract().map_err(|_| wrong_type(&format!("{}(context)", self.0), "a number", &answer))
    }
}

impl WorldCall<'_> {
    /// Keeps the first exception, unless a later one is an interruption.
    fn keep(&self, py: Python<'_>, error: PyErr) {
        if self.raised.borrow().is_none() || is_interruption(py, &error) {
            self.raised.replace(Some(error));
        }
    }
}

/// Such as `KeyboardInterrupt` and `SystemExit`.
pub(crate) fn is_interruption(py: Python<'_>, error: &PyErr) -> bool {
    !error.is_instance_of::<pyo3::exceptions::PyException>(py)
}

fn describe<'py>(
    core: &Bound<'py, Context>,
    context: &CalculationContext<'_>,
    names: Names<'_>,
) -> Result<Object<'py>> {
    let py = core.py();
    let view = |which: &str, hit: Option<HitView<'_>>| {
        let Some(hit) = hit else { return ().to_python(py, names) };
        let tags = list(py, hit.tags().map(|tag| tag.to_python(py, names)))?;
        record!(py, "_calculation", "HitView", [core, which, tags, hit.ability().to_python(py, names)?])
    };
    record!(
        py,
        "_calculation",
        "CalculationContext",
        [
            core,
            context.input(),
            context.source().to_python(py, names)?,
            context.target().to_python(py, names)?,
            context.effect().to_python(py, names)?,
            context.ability().to_python(py, names)?,
            context.index(),
            context.attribute().to_python(py, names)?,
            context.vital().to_python(py, names)?,
            context.is_lasting(),
            context.magnitude(),
            context.stacks(),
            context.origin().to_python(py, names)?,
            context.hit_data().to_python(py, names)?,
            view("hit", context.hit())?,
            view("event", context.event())?,
        ]
    )
}

/// Answers a calculation's questions, until the calculation returns.
#[pyclass(module = "statblock._native", frozen)]
pub(crate) struct Context {
    serial: u64,
}

#[pymethods]
impl Context {
    #[pyo3(signature = (name, arguments, options=None))]
    fn read<'py>(
        &self,
        name: &str,
        arguments: &Bound<'py, PyTuple>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        if !CONTEXT.is_set() || WORLD_CALL.with(|call| call.running.get()) != self.serial {
            let message = "a context answers only until its calculation returns, and only on that thread";
            return Err(PyRuntimeError::new_err(message).into());
        }
        let mut arguments = Arguments::new(arguments, options);
        WORLD_CALL.with(|call| {
            CONTEXT.with(|context| answer(context, name, &mut arguments, Names::of_rules(&call.rules)))
        })
    }
}

fn answer<'py>(
    context: &CalculationContext<'_>,
    name: &str,
    arguments: &mut Arguments<'_, 'py>,
    names: Names<'_>,
) -> Result<Object<'py>> {
    let py = arguments.py();
    let hit = || if name.starts_with("hit.") { context.hit() } else { context.event() };
    match name {
        "context.param" => context.param(arguments.take("param", names)?).to_python(py, names),
        "context.captured" => context.captured(arguments.take("attribute", names)?)?.to_python(py, names),
        "context.captured_vital" => {
            context.captured_vital(arguments.take("vital", names)?)?.to_python(py, names)
        }
        "hit.has" | "event.has" => {
            let tag = arguments.take("tag", names)?;
            hit().is_some_and(|hit| hit.has(tag)).to_python(py, names)
        }
        "hit.param" | "event.param" => {
            let param = arguments.take("param", names)?;
            hit().and_then(|hit| hit.param(param)).to_python(py, names)
        }
        _ => generated::read_in_calculation(context.world(), name, arguments, names),
    }
}
