//! The bulk path: one simple effect on very many entities.
//!
//! A member's pool or base is *leased* to a column while nothing else depends on its exact value. The kernel
//! changes the columns, and passes over each entity for which anything more would happen: a threshold, an
//! immunity, a pool that regenerates. Those take the ordinary path, so the two cannot disagree. Any ordinary
//! change to an entity takes its leases back first.

pub(super) mod kernel;
pub(super) mod lease;
pub(super) mod run;
