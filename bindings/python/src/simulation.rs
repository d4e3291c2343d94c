//! Scenarios, their fights and the results. `statblock._runner` splits a simulation into short calls of `run`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use statblock_scenario::{Case, Disk, Files, decode};
use statblock_sim::{Settings, Sweep};

use crate::fault::{Fault, Result};
use crate::from_python::duration;
use crate::rules::Rules;
use crate::to_python::Object;

#[pyclass(module = "statblock._native", frozen)]
pub(crate) struct Scenario(Case);

#[pymethods]
impl Scenario {
    #[new]
    fn new(path: PathBuf, text: &str) -> Result<Self> {
        match <[Case; 1]>::try_from(Case::parse(&path, text)) {
            Ok([case]) => Ok(Self(case)),
            Err(cases) => Err(Fault::simulation(format_args!(
                "{} holds {} cases, and a simulation takes one",
                path.display(),
                cases.len()
            ))),
        }
    }

    /// The text of a file.
    #[staticmethod]
    fn decode(path: PathBuf, bytes: &[u8]) -> Result<String> {
        decode(bytes).map_err(|error| Fault::simulation(format_args!("cannot read {}: {error}", path.display())))
    }

    /// Reads the files that its `use` lines name, and gives the rules with their diagnostics.
    fn rules(&self, py: Python<'_>) -> Result<(Rules, Vec<String>)> {
        let layers = py.detach(|| self.0.layers(&Disk)).map_err(Fault::simulation)?;
        let (rules, diagnostics) = py.detach(|| statblock::Rules::check(layers.clone()));
        // Loading again gives the error that holds the diagnostics.
        let rules = rules.map_or_else(|| statblock::Rules::from_layers(layers), Ok)?;
        Ok((Rules(rules), diagnostics.iter().map(ToString::to_string).collect()))
    }
}

/// For a scenario that has been given its rules, and may be on a machine without their files.
struct NoFiles;

impl Files for NoFiles {
    fn layer(&self, _: &Path) -> std::result::Result<statblock::Layer, String> {
        Ok(statblock::Layer::new())
    }
}

/// The attributes of `statblock._job.Tactics`.
#[derive(FromPyObject)]
struct Tactics<'py> {
    sides: Vec<Vec<String>>,
    aims: Vec<(String, String)>,
    limit: Option<Object<'py>>,
    reaction: Option<Object<'py>>,
    best: bool,
}

impl Tactics<'_> {
    fn settings(self) -> Result<Settings> {
        let mut settings = self.sides.into_iter().fold(Settings::default(), Settings::side);
        for (ability, aim) in &self.aims {
            settings = settings.aim(ability, aim.parse()?);
        }
        if let Some(limit) = &self.limit {
            settings = settings.time_limit(duration("limit", limit)?);
        }
        if let Some(reaction) = &self.reaction {
            settings = settings.reaction(duration("reaction", reaction)?);
        }
        Ok(if self.best { settings.best() } else { settings })
    }
}

#[pyclass(module = "statblock._native", frozen)]
pub(crate) struct Simulation(statblock_sim::Simulation);

#[pymethods]
impl Simulation {
    /// Each sweep is written as for the program.
    #[new]
    fn new(py: Python<'_>, scenario: &Scenario, rules: &Rules, tactics: Tactics<'_>, sweeps: Vec<String>) -> Result<Self> {
        let mut settings = tactics.settings()?;
        for sweep in sweeps {
            settings = settings.sweep(sweep.parse()?);
        }
        let case = scenario.0.clone().with_rules(rules.0.clone());
        Ok(Self(py.detach(|| statblock_sim::Simulation::new(&case, &NoFiles, &settings))?))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn run(&self, py: Python<'_>, first: u64, last: u64) -> Result<Results> {
        let seeds = [first, last].try_into()?;
        Ok(Results(py.detach(|| self.0.run(seeds, NonZeroUsize::MIN, |_| {}))?))
    }
}

/// The values of a sweep that is written as for the program, rising.
#[pyfunction]
pub(crate) fn sweep_values(sweep: &str) -> Result<Vec<f64>> {
    let mut stored = serde_json::to_value(sweep.parse::<Sweep>()?).map_err(Fault::simulation)?;
    serde_json::from_value(stored["values"].take()).map_err(Fault::simulation)
}

#[pyclass(module = "statblock._native", frozen, eq)]
#[derive(PartialEq)]
pub(crate) struct Results(statblock_sim::Results);

#[pymethods]
impl Results {
    #[new]
    fn new(part: &str) -> Result<Self> {
        Ok(Self(statblock_sim::Results::from_part(part)?))
    }

    fn merged(&self, other: &Self) -> Result<Self> {
        let mut whole = self.0.clone();
        whole.merge(&other.0)?;
        Ok(Self(whole))
    }

    /// Each range with both ends.
    fn seeds(&self) -> Vec<(u64, u64)> {
        self.0.seeds().iter().map(|&seeds| <[u64; 2]>::from(seeds).into()).collect()
    }

    fn to_part(&self) -> String {
        self.0.to_part()
    }

    fn to_text(&self) -> String {
        self.0.to_text()
    }

    fn to_csv(&self) -> String {
        self.0.to_csv()
    }

    fn to_html(&self) -> String {
        self.0.to_html()
    }

    /// The charts without the page around them, whose styles would change a notebook's own.
    fn to_fragment(&self) -> String {
        let page = self.0.to_html();
        let body = page.split_once("</h1>").and_then(|(_, rest)| rest.rsplit_once("<script"));
        format!("<style>{}</style>{}", statblock_report::STYLE, body.unwrap_or_default().0)
    }
}
