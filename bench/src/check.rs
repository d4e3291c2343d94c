//! Compares what a side did with what it should have done.

use std::fmt::Display;

use crate::Result;
use crate::data::ATTRIBUTES;
use crate::scenes::Scene;

/// Above the rounding that a pool gathers in a run, and far below one frame's regeneration or one hit.
const TOLERANCE: f64 = 1e-3;

pub fn count(what: &str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(format!("{found} {what}, expected {expected}").into()) }
}

pub fn value(what: impl Display, found: f64, expected: f64) -> Result<()> {
    if (found - expected).abs() <= TOLERANCE {
        Ok(())
    } else {
        Err(format!("{what} is {found}, expected {expected}").into())
    }
}

/// Every attribute of every entity.
pub fn attributes(scene: &impl Scene, expected: impl Fn(usize, usize) -> f64) -> Result<()> {
    for entity in 0..scene.entity_count() {
        for (attribute, name) in ATTRIBUTES.iter().enumerate() {
            let found = scene.attribute(entity, attribute)?;
            value(format_args!("{name} of entity {entity}"), found, expected(entity, attribute))?;
        }
    }
    Ok(())
}

/// The health of every entity.
pub fn health(scene: &impl Scene, expected: impl Fn(usize) -> f64) -> Result<()> {
    (0..scene.entity_count()).try_for_each(|entity| {
        value(format_args!("Health of entity {entity}"), scene.health(entity)?, expected(entity))
    })
}
