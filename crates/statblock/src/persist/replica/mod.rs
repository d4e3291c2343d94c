//! An entity as one audience may see it, and the changes to that, in the form in which they travel.

pub(crate) mod anchors;
pub(crate) mod capture;
pub(crate) mod change;
pub(crate) mod happening;
pub(crate) mod place;
pub(crate) mod records;
pub(crate) mod sheet;
pub(crate) mod wire;
