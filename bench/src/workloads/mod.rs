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
    &growth::WORKLOAD,
];
