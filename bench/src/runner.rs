//! Runs the sides of a workload in turn.

use crate::Result;
use crate::workload::{Side, Workload};

pub struct Median {
    pub side: &'static Side,
    pub value: f64,
}

/// Every round visits every side, so that a slow spell of the machine falls on all of them.
pub fn run(workload: &Workload, entities: usize, only: Option<&str>) -> Result<Vec<Median>> {
    let blame = |side: &Side, error| format!("{} on {}: {error}", workload.name, side.name);
    let mut running = Vec::new();
    for side in workload.sides(only) {
        let trial = (side.prepare)(entities).map_err(|error| blame(side, error))?;
        running.push((side, trial, Vec::new()));
    }
    for _ in 0..workload.rounds.total() {
        for (side, trial, samples) in &mut running {
            samples.push(trial.round().map_err(|error| blame(side, error))?);
        }
    }
    let mut medians = Vec::new();
    for (side, trial, mut samples) in running {
        trial.check().map_err(|error| blame(side, error))?;
        medians.push(Median { side, value: median(&mut samples[workload.rounds.warm_up..]) });
    }
    Ok(medians)
}

fn median(samples: &mut [f64]) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
