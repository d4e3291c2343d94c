//! A server and its clients, over a line that the tests control and on a clock that they move.

// The core's own tests use more of its generator than these do.
#[allow(dead_code, unused_imports)]
#[path = "../../../statblock/tests/world"]
mod shared {
    pub mod generate;
}

mod authority;
mod casts;
mod changes;
mod game;
mod interface;
mod joining;
mod jumps;
mod ledger;
mod misprediction;
mod prediction;
mod random_rules;
mod replication;
mod secrets;
mod simulation;
mod trust;
mod visibility;
