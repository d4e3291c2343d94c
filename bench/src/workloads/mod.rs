//! One file per workload.

mod churn;
mod hit;
mod idle;
mod memory;
mod pulse;
mod read;

use crate::workload::Workload;

pub const ALL: &[&Workload] = &[
    &idle::WORKLOAD,
    &churn::WORKLOAD,
    &pulse::WORKLOAD,
    &read::WORKLOAD,
    &hit::WORKLOAD,
    &memory::WORKLOAD,
];
