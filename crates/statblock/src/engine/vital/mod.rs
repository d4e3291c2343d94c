//! Vitals: pools that are stored as an anchor and computed when read.

pub(super) mod change;
pub(super) mod death;
pub(super) mod fit;
mod levels;
