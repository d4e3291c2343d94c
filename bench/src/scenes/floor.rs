//! No library: a vector of structs.

use super::Scene;
use crate::Result;
use crate::data::{ATTRIBUTES, START_HEALTH, buffed_value};

pub struct Unit {
    pub attributes: [f64; ATTRIBUTES.len()],
    pub health: f64,
}

pub struct Floor {
    pub units: Vec<Unit>,
}

impl Floor {
    /// It has no effects, so it holds the values that the buffs lead to.
    pub fn buffed(entities: usize) -> Self {
        let unit = |entity| Unit {
            attributes: std::array::from_fn(|attribute| buffed_value(entity, attribute)),
            health: START_HEALTH,
        };
        Self { units: (0..entities).map(unit).collect() }
    }
}

impl Scene for Floor {
    fn entity_count(&self) -> usize {
        self.units.len()
    }

    fn attribute(&self, entity: usize, attribute: usize) -> Result<f64> {
        Ok(self.units[entity].attributes[attribute])
    }

    fn health(&self, entity: usize) -> Result<f64> {
        Ok(self.units[entity].health)
    }
}
