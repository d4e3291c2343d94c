//! The command line.

use std::ops::RangeInclusive;

use crate::Result;
use crate::workload::Workload;
use crate::workloads;

const ENTITIES: RangeInclusive<usize> = 100..=1_000_000;

pub enum Request {
    Help,
    Run(Options),
}

#[derive(Default)]
pub struct Options {
    pub workloads: Vec<&'static Workload>,
    pub entities: Option<usize>,
    pub only: Option<String>,
    pub json: bool,
}

impl Request {
    pub fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Self> {
        let mut options = Options::default();
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or_else(|| format!("{argument} needs a value"));
            match argument.as_str() {
                "-h" | "--help" => return Ok(Self::Help),
                "--json" => options.json = true,
                "--entities" => options.entities = Some(parse_entities(&value()?)?),
                "--only" => options.only = Some(value()?),
                flag if flag.starts_with('-') => return Err(format!("unknown option `{flag}`").into()),
                name => options.workloads.push(find_workload(name)?),
            }
        }
        options.workloads = select(options.workloads, options.only.as_deref())?;
        Ok(Self::Run(options))
    }
}

pub fn help() -> String {
    let (least, most) = ENTITIES.into_inner();
    let sides = side_names(workloads::ALL);
    let summaries: String = workloads::ALL
        .iter()
        .map(|workload| format!("  {:<14}{}\n", workload.name, workload.summary))
        .collect();
    format!(
        "Usage: statblock-bench [WORKLOAD...] [--entities N] [--only SIDE] [--json]

Workloads (all, if none is named):
{summaries}
Options:
  --entities N  From {least} to {most}, in place of each workload's own number
  --only SIDE   Run one side alone: {sides}
  --json        Print one object per line, not a table
  -h, --help    Print this
"
    )
}

fn parse_entities(text: &str) -> Result<usize> {
    let (least, most) = ENTITIES.into_inner();
    let count = text.parse().ok().filter(|count| ENTITIES.contains(count));
    count
        .ok_or_else(|| format!("--entities takes a whole number from {least} to {most}, not `{text}`").into())
}

fn find_workload(name: &str) -> Result<&'static Workload> {
    workloads::ALL.iter().copied().find(|workload| workload.name == name).ok_or_else(|| {
        let names: Vec<_> = workloads::ALL.iter().map(|workload| workload.name).collect();
        format!("unknown workload `{name}`; there are {}", names.join(", ")).into()
    })
}

/// A workload without the side is an error if it was asked for by name, and is skipped otherwise.
fn select(named: Vec<&'static Workload>, only: Option<&str>) -> Result<Vec<&'static Workload>> {
    let has_side = |workload: &Workload| workload.sides(only).next().is_some();
    let side = only.unwrap_or_default();
    if let Some(lacking) = named.iter().find(|workload| !has_side(workload)) {
        return Err(
            format!("{} has no side `{side}`; it has {}", lacking.name, side_names(&[lacking])).into()
        );
    }
    if !named.is_empty() {
        return Ok(named);
    }
    let all: Vec<_> = workloads::ALL.iter().copied().filter(|workload| has_side(workload)).collect();
    if all.is_empty() {
        return Err(format!("unknown side `{side}`; there are {}", side_names(workloads::ALL)).into());
    }
    Ok(all)
}

fn side_names(workloads: &[&Workload]) -> String {
    let mut names = Vec::new();
    for side in workloads.iter().flat_map(|workload| workload.sides) {
        if !names.contains(&side.name) {
            names.push(side.name);
        }
    }
    names.join(", ")
}
