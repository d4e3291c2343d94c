//! Stats, status effects, vitals and abilities for games.

pub mod build;
mod formula;
mod hash;
mod ids;
mod limits;
mod load;
mod names;
mod number;
mod rules;

pub use ids::{
    AbilityId, AreaId, AttributeId, CalculationId, ClockId, CueId, DamageTypeId, EffectId, FunctionId,
    ItemId, KitId, ParamId, SurfaceId, TagId, VitalId,
};
pub use load::{Diagnostic, Layer, LoadError, Severity};
pub use rules::{Definition, Operation, Role, Rules, UnknownName};
