//! Effects on entities: applying, stacking, suspending, pulsing, triggering and ending.

mod apply;
mod end;
mod instance;
mod live;
mod review;
mod stacking;
mod timing;
mod trigger;
mod view;

pub(crate) use apply::{ParamValues, Values};
pub(crate) use instance::{Among, Instance, InstanceFlag, InstanceKey, InstanceRef, Summary};
pub(crate) use timing::one_tick_closer;
pub(crate) use trigger::Raised;
pub use view::{Inactive, InstanceView};
