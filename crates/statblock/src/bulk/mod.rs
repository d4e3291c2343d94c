//! The bulk path: one simple effect on very many entities.
//!
//! A member's pool or base is *leased* to a column while nothing else depends on its exact value. The kernel
//! changes the columns, and passes over each entity for which anything more would happen: a threshold, an
//! immunity, a pool that regenerates. Those take the ordinary path, so the two cannot disagree. Any ordinary
//! change to an entity takes its leases back first.

mod kernel;
mod lease;
mod program;
mod run;

pub(crate) use kernel::Block;
pub use program::BulkEffect;
pub(crate) use program::{Lane, Program};
pub(crate) use run::Run;
