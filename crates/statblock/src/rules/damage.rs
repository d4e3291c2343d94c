//! The funnel for damage and healing.

use super::Params;
use crate::base::ids::{TagIx, VitalIx};
use crate::formula::Formula;

/// `[damage]` and `[healing]`.
#[derive(Debug)]
pub(crate) struct Funnel {
    pub outgoing: Option<Formula>,
    pub healing: Option<Formula>,
    pub params: Params,
}

#[derive(Debug)]
pub(crate) struct DamageType {
    /// `Damage.<Type>`.
    pub tag: TagIx,
    /// The damage type's formula, or else that of `[damage]`.
    pub outgoing: Option<Formula>,
    pub mitigation: Option<Formula>,
    pub shields: bool,
    /// The damage type's vital, or else the vital with the health role.
    pub vital: Option<VitalIx>,
}
