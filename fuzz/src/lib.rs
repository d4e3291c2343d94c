//! What the fuzz targets share.

pub mod envelope;
pub mod network;
pub mod play;
pub mod rules;
pub mod seeds;

use std::fmt::Display;
use std::hint::black_box;

/// Formats what a user would be shown, since that code can panic too.
pub fn show(value: impl Display) {
    black_box(value.to_string());
}
