//! Medians as a table or as JSON.

use crate::runner::Median;
use crate::workload::{OURS, Workload};

pub fn table_header() -> String {
    row(["workload", "entities", "side", "median", "ours is"])
}

pub fn table_rows(workload: &Workload, entities: usize, medians: &[Median]) -> String {
    let ours = ours(medians);
    let rows = medians.iter().map(|Median { side, value }| {
        let figure = format!("{value:.1} {:<2}", workload.unit);
        let ratio = ours.filter(|_| side.name != OURS).map(|ours| ratio(ours, *value)).unwrap_or_default();
        row([workload.name, &entities.to_string(), side.name, &figure, &ratio])
    });
    rows.collect::<Vec<_>>().join("\n")
}

pub fn json_line(workload: &Workload, entities: usize, medians: &[Median]) -> String {
    let Workload { name, unit, .. } = workload;
    let ours = ours(medians).map_or("null".to_owned(), |value| format!("{value:.2}"));
    let peers = medians
        .iter()
        .filter(|median| median.side.name != OURS)
        .map(|Median { side, value }| format!(r#""{}": {value:.2}"#, side.name))
        .collect::<Vec<_>>()
        .join(", ");
    format!(
        r#"{{"workload": "{name}", "entities": {entities}, "unit": "{unit}", "ours": {ours}, "peers": {{{peers}}}}}"#
    )
}

fn ours(medians: &[Median]) -> Option<f64> {
    medians.iter().find(|median| median.side.name == OURS).map(|median| median.value)
}

fn row([workload, entities, side, median, ratio]: [&str; 5]) -> String {
    let row = format!("{workload:<10}{entities:>8}  {side:<15}{median:>15}{ratio:>20}");
    row.trim_end().to_owned()
}

fn ratio(ours: f64, peer: f64) -> String {
    if ours <= peer { format!("{:.2}x better", peer / ours) } else { format!("{:.2}x worse ", ours / peer) }
}
