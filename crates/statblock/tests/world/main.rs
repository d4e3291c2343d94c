//! The runtime, through its public interface.
//!
//! Property tests play `STATBLOCK_SEEDS` random games each, from `STATBLOCK_FIRST_SEED` on.

// Tools.
#[path = "../cap/mod.rs"]
mod cap;
mod generate;
mod ledger;
mod observe;
mod scene;

// Properties.
mod atomicity;
mod consistency;

mod restoration;
mod step_size;
mod vocabulary;

// Examples.
mod abilities;
mod bad_input;
mod batches;
mod calculations;
mod consequences;
mod events;
mod history;
mod inspection;
mod piles;
mod runaway;
mod time;
