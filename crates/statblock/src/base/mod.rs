//! What every layer builds on: ids, handles, time, numbers, names, limits, hashing, dice and errors.

pub(crate) mod error;
pub(crate) mod handle;
pub(crate) mod hash;
pub(crate) mod ids;
pub(crate) mod limits;
pub(crate) mod names;
pub(crate) mod number;
pub(crate) mod random;
pub(crate) mod sort;
pub(crate) mod sorted;
pub(crate) mod time;
