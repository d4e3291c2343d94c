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
    /// Its own, or else that of `[damage]`.
    pub outgoing: Option<Formula>,
    pub mitigation: Option<Formula>,
    pub shields: bool,
    /// Its own, or else the health role's.
    pub vital: Option<VitalIx>,
}
