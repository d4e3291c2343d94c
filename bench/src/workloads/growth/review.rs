//! What `statblock check` costs for each definition.

#[path = "../../../../crates/statblock/tests/large/mod.rs"]
mod large;

use statblock::{EffectId, Layer, Rules};

use crate::workload::time_per;
use crate::{Result, check, heap};

pub fn time(definitions: usize) -> Result<f64> {
    let layer = large::layer(definitions);
    time_per(definitions, || review(layer, definitions))
}

pub fn peak_bytes(definitions: usize) -> Result<f64> {
    let layer = large::layer(definitions);
    let (outcome, bytes) = heap::peak_of(|| review(layer, definitions));
    outcome.map(|()| bytes as f64 / definitions as f64)
}

fn review(layer: Layer, definitions: usize) -> Result<()> {
    let (rules, diagnostics) = Rules::review([layer], []);
    check::count("diagnostics", diagnostics.len(), 0)?;
    check::count("effects", rules.map_or(0, |rules| rules.all::<EffectId>().len()), definitions / 7 * 5)
}
