//! The runtime, through its public interface.
//!
//! Property tests play `STATBLOCK_SEEDS` random games each, from `STATBLOCK_FIRST_SEED` on.

mod generate;
mod ledger;
mod observe;

mod atomicity;
mod consistency;
mod restoration;
mod step_size;
