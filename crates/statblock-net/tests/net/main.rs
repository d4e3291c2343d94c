//! A server and its clients, over a line that the tests control and on a clock that they move.

mod authority;
mod game;
mod ledger;
mod prediction;
mod replication;
mod simulation;
mod trust;
mod visibility;
