//! A world's state by names instead of indices.
//!
//! Saving, exporting, hashing and reloading all take an [`image`] of the state. Loading, importing and reloading
//! all [`place`] one under some rules, and then [`adapt`] it to whatever those rules now say.

mod abilities;
mod activation;
mod adapt;
#[cfg(feature = "save")]
mod bytes;
mod capture;
mod cells;
mod changes;
#[cfg(feature = "save")]
mod decode_limit;
mod error;
#[cfg(feature = "save")]
pub(crate) mod file;
pub(crate) mod image;
mod implied;
mod later_names;
mod name_cache;
mod place;
mod resolve;

pub(crate) use capture::Capturer;
pub use changes::{Change, Changes};
pub use error::{SaveError, SaveErrorKind};
pub(crate) use place::Placer;
pub(crate) use resolve::{NameWriter, Resolver, Spelling};
