#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]

mod aim;
mod arena;
mod error;
mod estimate;
mod fight;
mod numbers;
mod output;
mod plan;
mod results;
mod scoreboard;
mod settings;
mod simulation;
mod sums;
mod window;

pub use aim::AimedAt;
pub use error::Error;
pub use numbers::numbers;
pub use results::Results;
pub use settings::{Seeds, Settings, Sweep};
pub use simulation::Simulation;
