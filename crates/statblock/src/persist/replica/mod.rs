//! The wire format of an entity as one audience may see it, and of the entity's changes.

pub(crate) mod anchors;
pub(crate) mod capture;
pub(crate) mod change;
pub(crate) mod place;
pub(crate) mod records;
pub(crate) mod sheet;
pub(crate) mod wire;
pub(crate) mod wire_event;
mod wire_labels;
