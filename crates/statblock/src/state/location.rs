//! Where in the rules a formula stands, for the error that names it.

use super::HoldKind;
use crate::base::error::{Error, Failure, Place, Reason};
use crate::base::ids::{AbilityIx, AttributeIx, CalculationIx, DamageTypeIx, EffectIx, FunctionIx, VitalIx};
use crate::formula::Query;
use crate::rules::{Params, RuleSet};

/// The definition that a formula belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Host,
    Attribute(AttributeIx),
    Vital(VitalIx),
    Effect(EffectIx),
    Ability(AbilityIx),
    Hold(HoldKind),
    Function(FunctionIx),
    Damage(Option<DamageTypeIx>),
    Healing,
}

impl Owner {
    pub(crate) fn params(self, rules: &RuleSet) -> Option<&Params> {
        match self {
            Self::Effect(effect) => Some(&rules.effects[effect].params),
            Self::Ability(ability) => Some(&rules.abilities[ability].params),
            _ => None,
        }
    }

    pub(crate) fn captures(self, rules: &RuleSet) -> &[Query] {
        match self {
            Self::Effect(effect) => &rules.effects[effect].captures,
            Self::Ability(ability) => &rules.abilities[ability].captures,
            _ => &[],
        }
    }

    pub(crate) fn effect(self) -> Option<EffectIx> {
        if let Self::Effect(effect) = self { Some(effect) } else { None }
    }

    pub(crate) fn key(self, key: &'static str) -> RuleLocation {
        RuleLocation { owner: self, key, index: None }
    }
}

/// A [`Place`] before its names are looked up.
#[derive(Clone, Copy)]
pub(crate) struct RuleLocation {
    pub owner: Owner,
    pub key: &'static str,
    pub index: Option<u32>,
}

impl RuleLocation {
    #[inline]
    pub(crate) fn at(self, index: usize) -> Self {
        Self { index: Some(index as u32), ..self }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn place(&self, rules: &RuleSet) -> Place {
        place(rules, self.owner, self.key, self.index)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn failed(
        &self,
        rules: &RuleSet,
        calculation: Option<CalculationIx>,
        reason: Reason,
    ) -> Error {
        failure(rules, self.place(rules), calculation, reason)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn check(&self, rules: &RuleSet, value: f64) -> Result<f64, Error> {
        if value.is_finite() {
            Ok(crate::base::number::tidy(value))
        } else {
            Err(self.failed(rules, None, Reason::NotFinite))
        }
    }
}

/// Takes the fields one by one, so that a location is put together only once something has failed.
#[cold]
#[inline(never)]
fn place(rules: &RuleSet, owner: Owner, key: &'static str, index: Option<u32>) -> Place {
    let names = &rules.names;
    let (section, name) = match owner {
        Owner::Host => ("host", None),
        Owner::Attribute(attribute) => ("attributes", Some(&names.attributes[attribute])),
        Owner::Vital(vital) => ("vitals", Some(&names.vitals[vital])),
        Owner::Effect(effect) => ("effects", Some(&names.effects[effect])),
        Owner::Ability(ability) => ("abilities", Some(&names.abilities[ability])),
        Owner::Hold(kind) => kind.definition(rules),
        Owner::Function(function) => ("functions", Some(&names.functions[function])),
        Owner::Damage(Some(kind)) => ("damage.types", Some(&names.damage_types[kind])),
        Owner::Damage(None) => ("damage", None),
        Owner::Healing => ("healing", None),
    };
    Place { section, name: name.cloned(), key, index: index.map(|index| index as usize) }
}

#[cold]
#[inline(never)]
fn failure(rules: &RuleSet, place: Place, calculation: Option<CalculationIx>, reason: Reason) -> Error {
    let calculation = calculation.map(|index| rules.names.calculations[index].clone());
    Failure { place, calculation, reason }.into()
}
