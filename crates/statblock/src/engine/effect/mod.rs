//! Effects on entities: applying, stacking, suspending, pulsing, triggering and ending.

pub(super) mod apply;
pub(super) mod end;
mod gauge;
pub(super) mod live;
mod modify;
mod resolve;
pub(super) mod review;
pub(super) mod stacking;
pub(super) mod timing;
pub(super) mod trigger;
