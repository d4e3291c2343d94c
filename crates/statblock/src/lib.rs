#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]

mod ability;
mod attribute;
pub mod build;
mod bulk;
mod calculation;
mod command;
mod damage;
mod effect;
mod engine;
mod error;
mod event;
mod formula;
mod handle;
mod hash;
mod hold;
mod ids;
mod limits;
mod load;
mod names;
mod number;

mod random;
#[cfg(feature = "save")]
mod record;
#[cfg(feature = "replica")]
#[doc(hidden)]
pub mod replica;
mod rules;
mod save;

mod store;
mod tag;
mod time;
mod vital;
mod world;

pub use attribute::{Contribution, Contributor, Explanation};
pub use bulk::BulkEffect;
pub use calculation::{CalculationContext, NativeCalculation, WorldView};
pub use command::{
    Activation, Aim, BatchError, Command, CommandQueue, CustomHold, Hit, HitData, Outcome, Ticket, With,
};
pub use damage::HitResult;
pub use effect::{Inactive, InstanceView};
pub use error::{Error, ErrorKind, Failure, Place, Reason};
pub use event::{Detail, Event, EventKind, Field, Limit, NamedEvent, RemovalCause, SourceKind};
pub use handle::{BulkId, Entity, HoldId, InstanceId};
pub use hold::{HoldSource, HoldView};
pub use ids::{
    AbilityId, AreaId, AttributeId, CalculationId, ClockId, CueId, DamageTypeId, EffectId, FunctionId,
    ItemId, KitId, ParamId, SurfaceId, TagId, VitalId,
};
/// What `statblock-scenario` prints its failures with.
#[doc(hidden)]
pub use load::printout;
/// How `statblock-scenario` reads its files.
#[doc(hidden)]
pub use load::text;
pub use load::{Diagnostic, Layer, LoadError, Severity, UnrealImport};
#[cfg(feature = "save")]
pub use record::{Checks, Divergence, Recording, Replay, ReplayError};
pub use rules::{Definition, Label, Operation, Role, Rules, UnknownName};
pub use save::{Change, Changes, SaveError, SaveErrorKind};
pub use vital::{Anchor, Reading};
pub use world::{Bindings, Comparison, Evaluation, EvaluationError, Preview, Snapshot, World};
