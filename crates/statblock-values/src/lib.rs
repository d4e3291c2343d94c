//! The results of statblock as plain values with names in place of ids. JavaScript gets them as objects, and C as JSON.
//!
//! It is for the project's own bindings, which pin its version.

#[macro_use]
mod kinds;
mod describe;
mod generated;
mod json;
mod value;

pub use describe::{Describe, Names};
pub use generated::AnyId;
pub use kinds::{IdKind, Named};
pub use value::{Key, Value};
