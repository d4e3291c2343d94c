//! The state in other forms: saves, recordings, and what a server sends.

#[cfg(feature = "save")]
pub(crate) mod record;
#[cfg(feature = "replica")]
#[doc(hidden)]
pub(crate) mod replica;
pub(crate) mod save;
