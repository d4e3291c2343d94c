//! Loading rules, and asking them what they define.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};
use statblock::EffectId;
use statblock_values::{AnyId, Names};

use crate::arguments::Arguments;
use crate::fault::Result;
use crate::from_python::FromPython;
use crate::generated;
use crate::to_python::{Object, ToPython, diagnostics};

#[pyclass(module = "statblock._native", frozen)]
pub(crate) struct Layer(statblock::Layer);

#[pymethods]
impl Layer {
    #[new]
    fn new(files: Vec<(String, String)>) -> Self {
        Self(files.iter().fold(statblock::Layer::new(), |layer, (name, text)| layer.file(name, text)))
    }

    #[staticmethod]
    fn pack(name: &str) -> Result<Self> {
        Ok(Self(statblock::Layer::pack(name)?))
    }

    #[staticmethod]
    fn from_path(py: Python<'_>, path: PathBuf) -> Result<Self> {
        Ok(Self(py.detach(|| statblock::Layer::from_path(path))?))
    }
}

/// An effect that is ready for `World.apply_bulk`, from `Rules.compile_bulk`.
#[pyclass(module = "statblock", frozen)]
pub(crate) struct BulkEffect(pub statblock::BulkEffect);

#[pyclass(module = "statblock._native", frozen)]
pub(crate) struct Rules(pub statblock::Rules);

#[pymethods]
impl Rules {
    #[new]
    fn new(py: Python<'_>, layers: Vec<Py<Layer>>) -> Result<Self> {
        let layers = unwrapped(&layers);
        Ok(Self(py.detach(|| statblock::Rules::from_layers(layers))?))
    }

    #[pyo3(signature = (name, arguments, options=None))]
    fn read<'py>(
        &self,
        name: &str,
        arguments: &Bound<'py, PyTuple>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let (py, rules, names) = (arguments.py(), &self.0, Names::of_rules(&self.0));
        let mut arguments = Arguments::new(arguments, options);
        match name {
            "effect_label" => rules.effect_label(arguments.take("effect", names)?).to_python(py, names),
            "ability_label" => rules.ability_label(arguments.take("ability", names)?).to_python(py, names),
            "role" => rules.role(arguments.take("role", names)?).to_python(py, names),
            _ => generated::ask_rules(rules, name, &mut arguments),
        }
    }

    fn names(&self, kind: u32) -> Vec<&str> {
        generated::names_of_kind(&self.0, kind)
    }

    /// Raises an error unless the rules define the id's name.
    fn check_id(&self, id: &Object<'_>) -> Result<()> {
        AnyId::from_python("id", id, Names::of_rules(&self.0)).map(drop)
    }

    fn compile_bulk<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        options: &Bound<'py, PyDict>,
    ) -> Result<BulkEffect> {
        let (mut arguments, names) = (Arguments::new(arguments, Some(options)), Names::of_rules(&self.0));
        let effect = arguments.take::<EffectId>("effect", names)?.with();
        let effect = generated::with_effect_options(effect, &mut arguments, names)?;
        Ok(BulkEffect(self.0.compile_bulk(effect)?))
    }

    fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }

    fn to_toml(&self) -> &str {
        self.0.to_toml()
    }

    fn numbers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        statblock_sim::numbers(&self.0).into_py_dict(py)
    }
}

#[pyfunction]
pub(crate) fn check(py: Python<'_>, layers: Vec<Py<Layer>>) -> Result<(Option<Rules>, Object<'_>)> {
    let layers = unwrapped(&layers);
    let (rules, found) = py.detach(|| statblock::Rules::check(layers));
    Ok((rules.map(Rules), diagnostics(py, &found)?))
}

#[pyfunction]
pub(crate) fn packs() -> Vec<&'static str> {
    statblock::Rules::packs().collect()
}

fn unwrapped(layers: &[Py<Layer>]) -> Vec<statblock::Layer> {
    layers.iter().map(|layer| layer.get().0.clone()).collect()
}
