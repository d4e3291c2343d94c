#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]

mod body;
mod exposure;
mod log;
mod markup;
mod plot;
mod recorder;
mod row;
mod take;

pub use markup::{SCRIPT, STYLE, escape, page};
pub use recorder::Recorder;
