//! Reads that change nothing, shared by the host, by formulas and by the engine.

mod ability_check;
mod ability_score;
mod aggregate;
mod attribute;
mod calculation_context;
mod context;
mod effect;
mod explain;
mod hold;
mod host;
mod instance_view;

mod native;
mod payload;
mod reader;
mod scoped;
mod seen;
mod tag;
mod tooltip;
mod unsettled;
#[cfg(feature = "validate")]
mod validate;
mod vital;

pub(crate) use ability_check::{AbilityUse, ParamCells, Targets};
pub(crate) use aggregate::{Origin, Recorder, Term};
pub use calculation_context::{CalculationContext, HitView, WorldView};
pub(crate) use context::{Captured, Cells, ContextEnv, EvalContext};
pub use explain::{Contribution, Contributor, Explanation};
pub use hold::{HoldSource, HoldView};
pub(crate) use host::Host;
pub use instance_view::{Inactive, InstanceView};
pub use native::NativeCalculation;
pub(crate) use native::{Feeds, Natives};
pub(crate) use payload::{EventPayload, Landing};
pub(crate) use reader::Reader;
pub(crate) use scoped::ScopedSum;
pub(crate) use tooltip::Imagined;
