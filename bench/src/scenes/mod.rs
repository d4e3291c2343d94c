//! The entities of [`crate::data`], as each side keeps them.

pub mod alchemy;
pub mod floor;
pub mod game_stat;
pub mod ours;
pub mod plugin;

use crate::Result;

/// What checks read. Entities are numbered in the order of spawning. Nothing timed goes through this.
pub trait Scene {
    fn entity_count(&self) -> usize;
    fn attribute(&self, entity: usize, attribute: usize) -> Result<f64>;
    fn health(&self, entity: usize) -> Result<f64>;
}
