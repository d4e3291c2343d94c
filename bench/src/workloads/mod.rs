//! One module per workload.

mod battle;
mod bulk;
mod churn;
mod editor;
mod growth;
mod hit;
mod idle;
mod memory;
mod pulse;
mod raid;
mod read;
mod refresh;
mod saves;
mod snapshot;
mod unmatched;
mod wire;
mod zone;

use crate::workload::Workload;

pub const ALL: &[&Workload] = &[
    &battle::WORKLOAD,
    &raid::WORKLOAD,
    &idle::WORKLOAD,
    &churn::WORKLOAD,
    &pulse::WORKLOAD,
    &refresh::WORKLOAD,
    &read::WORKLOAD,
    &hit::WORKLOAD,
    &unmatched::WORKLOAD,
    &memory::WORKLOAD,
    &bulk::WORKLOAD,
    &snapshot::WORKLOAD,
    &saves::WORKLOAD,
    &wire::WORKLOAD,
    &zone::serve::WORKLOAD,
    &zone::join::WORKLOAD,
    &zone::WORKLOAD,
    &growth::WORKLOAD,
    &editor::WORKLOAD,
];
