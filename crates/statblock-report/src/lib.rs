#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]

mod exposure;
mod hit;
mod log;
mod markup;
mod plot;
mod pool;
mod recorder;
mod row;
mod sample;
mod segment;
mod shadow;
mod track;

// For `statblock-sim`, which pins the exact version.
#[doc(hidden)]
pub use markup::escape;
pub use markup::{SCRIPT, STYLE, page};
pub use recorder::Recorder;
