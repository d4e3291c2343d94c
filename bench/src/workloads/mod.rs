//! One file per workload.

mod bulk;
mod churn;
mod growth;
mod hit;
mod idle;
mod memory;
mod pulse;
mod read;
mod snapshot;
mod wire;

use crate::workload::Workload;

pub const ALL: &[&Workload] = &[
    &idle::WORKLOAD,
    &churn::WORKLOAD,
    &pulse::WORKLOAD,
    &read::WORKLOAD,
    &hit::WORKLOAD,
    &memory::WORKLOAD,
    &bulk::WORKLOAD,
    &snapshot::WORKLOAD,
    &wire::WORKLOAD,
    &wire::SERVING,
    &growth::WORKLOAD,
];
