//! The funnel for damage and healing.

use super::Params;
use crate::base::ids::{DamageTypeIx, TagIx, VitalIx};
use crate::formula::Formula;

/// `[damage]` and `[healing]`.
#[derive(Debug)]
pub(crate) struct Funnel {
    pub outgoing: Option<Formula>,
    pub healing: Option<Formula>,
    pub params: Params,
    pub conversions: Vec<Conversion>,
}

#[derive(Debug)]
pub(crate) struct Conversion {
    pub from: DamageTypeIx,
    pub to: DamageTypeIx,
    pub share: Formula,
    pub extra: Formula,
}

impl Funnel {
    /// Whether any conversion takes damage of this type.
    #[inline]
    pub(crate) fn converts(&self, kind: Option<DamageTypeIx>) -> bool {
        self.conversions.iter().any(|conversion| Some(conversion.from) == kind)
    }

    /// Each type that damage of this type may end up as, with a bit for each conversion on its way there. The list
    /// stops just past `most`.
    pub(crate) fn outcomes(&self, kind: DamageTypeIx, most: usize) -> Vec<(DamageTypeIx, u64)> {
        let mut outcomes = vec![(kind, 0)];
        for (position, conversion) in self.conversions.iter().enumerate() {
            let converted = outcomes.iter().filter(|&&(kind, _)| kind == conversion.from);
            let converted: Vec<_> = converted.map(|&(_, via)| (conversion.to, via | 1 << position)).collect();
            outcomes.extend(converted);
            outcomes.truncate(most + 1);
        }
        outcomes
    }

    /// The types that a part has been before the conversions whose bits are in `via`.
    pub(crate) fn earlier_types(&self, via: u64) -> impl Iterator<Item = DamageTypeIx> {
        let taken = self.conversions.iter().enumerate().filter(move |(position, _)| via >> position & 1 == 1);
        taken.map(|(_, conversion)| conversion.from)
    }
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
    /// The key `vitals`: each pool with its factor. If there are any, `vital` is the first of them.
    pub layers: Vec<(VitalIx, f64)>,
}
