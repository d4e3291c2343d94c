//! Scenarios and their fights. `statblock._runner` splits a simulation into short calls of `run`.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use pyo3::prelude::*;
use statblock_scenario::{Case, Disk, Files, decode};
use statblock_sim::{Goal, Seeds, Settings, Sweep};

use crate::fault::{Fault, Result};
use crate::from_python::duration;
use crate::reports::{self, Results};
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
        decode(bytes)
            .map_err(|error| Fault::simulation(format_args!("cannot read {}: {error}", path.display())))
    }

    /// Reads the files that its `use` lines name, and gives the rules with their diagnostics.
    fn rules(&self, py: Python<'_>) -> Result<(Rules, Vec<String>)> {
        let layers = py.detach(|| self.0.layers(&Disk)).map_err(Fault::simulation)?;
        let (rules, diagnostics) = py.detach(|| statblock::Rules::check(layers.clone()));
        // `check` gives no `LoadError`, so rules with mistakes are loaded again to get one for Python's exception.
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

/// The attributes of `statblock._job.FightSettings`.
#[derive(FromPyObject)]
struct FightSettings<'py> {
    sides: Vec<Vec<String>>,
    aims: Vec<(String, String)>,
    limit: Option<Object<'py>>,
    reaction: Option<Object<'py>>,
    best: bool,
}

impl FightSettings<'_> {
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
    fn new(
        py: Python<'_>,
        scenario: &Scenario,
        rules: &Rules,
        given: FightSettings<'_>,
        sweeps: Vec<String>,
    ) -> Result<Self> {
        let mut settings = given.settings()?;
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

    /// Looks for a win rate of a side, by default the first, unless there is a `length`.
    fn solve<'py>(
        &self,
        run: &Bound<'py, Run>,
        search: (String, String),
        win_rate: (Option<String>, f64),
        length: Option<Object<'py>>,
    ) -> Result<Object<'py>> {
        let (py, run, (path, range), (side, share)) = (run.py(), run.get(), search, win_rate);
        let goal = match length {
            Some(length) => Goal::Length(duration("length", &length)?),
            None => Goal::WinRate(side.unwrap_or_else(|| self.0.sides().take(1).collect()), share),
        };
        let search = format!("{path}={range}").parse()?;
        let found =
            py.detach(|| self.0.solve(&search, &goal, run.seeds, run.threads, |fights| run.count(fights)))?;
        reports::solution(py, &path, &found)
    }

    fn worth<'py>(
        &self,
        run: &Bound<'py, Run>,
        fighter: &str,
        gains: Vec<(String, f64)>,
    ) -> Result<Object<'py>> {
        let (py, run) = (run.py(), run.get());
        let found =
            py.detach(|| self.0.worth(fighter, &gains, run.seeds, run.threads, |fights| run.count(fights)))?;
        reports::worth(py, &found)
    }
}

/// A search or a ranking, which another thread can watch and stop.
#[pyclass(module = "statblock._native", frozen)]
pub(crate) struct Run {
    seeds: Seeds,
    threads: NonZeroUsize,
    new_fights: AtomicU64,
    is_stopped: AtomicBool,
}

#[pymethods]
impl Run {
    #[new]
    fn new(first: u64, last: u64, threads: NonZeroUsize) -> Result<Self> {
        Ok(Self { seeds: [first, last].try_into()?, threads, new_fights: 0.into(), is_stopped: false.into() })
    }

    /// How many fights have finished since the last call.
    fn take_fights(&self) -> u64 {
        self.new_fights.swap(0, Ordering::Relaxed)
    }

    fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }
}

impl Run {
    fn count(&self, fights: u64) -> ControlFlow<()> {
        self.new_fights.fetch_add(fights, Ordering::Relaxed);
        if self.is_stopped.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

/// The values of a sweep that is written as for the program, rising.
#[pyfunction]
pub(crate) fn sweep_values(sweep: &str) -> Result<Vec<f64>> {
    let mut stored = serde_json::to_value(sweep.parse::<Sweep>()?).map_err(Fault::simulation)?;
    serde_json::from_value(stored["values"].take()).map_err(Fault::simulation)
}
