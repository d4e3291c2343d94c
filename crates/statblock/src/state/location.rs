//! Where in the rules a formula stands, for the error that names it.

use super::HoldKind;
use crate::base::error::{Error, Failure, Place, Reason};
use crate::base::ids::{AbilityIx, AttributeIx, CalculationIx, DamageTypeIx, EffectIx, FunctionIx, VitalIx};
use crate::formula::Query;
use crate::rules::{Book, Params};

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
    pub(crate) fn params(self, book: &Book) -> Option<&Params> {
        match self {
            Self::Effect(effect) => Some(&book.effects[effect].params),
            Self::Ability(ability) => Some(&book.abilities[ability].params),
            _ => None,
        }
    }

    pub(crate) fn captures(self, book: &Book) -> &[Query] {
        match self {
            Self::Effect(effect) => &book.effects[effect].captures,
            Self::Ability(ability) => &book.abilities[ability].captures,
            _ => &[],
        }
    }

    pub(crate) fn effect(self) -> Option<EffectIx> {
        if let Self::Effect(effect) = self { Some(effect) } else { None }
    }

    pub(crate) fn key(self, key: &'static str) -> Spot {
        Spot { owner: self, key, index: None }
    }
}

/// A [`Place`] before its names are looked up.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    pub owner: Owner,
    pub key: &'static str,
    pub index: Option<u32>,
}

impl Spot {
    #[inline]
    pub(crate) fn at(self, index: usize) -> Self {
        Self { index: Some(index as u32), ..self }
    }

    pub(crate) fn place(self, book: &Book) -> Place {
        let names = &book.names;
        let (section, name) = match self.owner {
            Owner::Host => ("host", None),
            Owner::Attribute(attribute) => ("attributes", Some(&names.attributes[attribute])),
            Owner::Vital(vital) => ("vitals", Some(&names.vitals[vital])),
            Owner::Effect(effect) => ("effects", Some(&names.effects[effect])),
            Owner::Ability(ability) => ("abilities", Some(&names.abilities[ability])),
            Owner::Hold(kind) => kind.definition(book),
            Owner::Function(function) => ("functions", Some(&names.functions[function])),
            Owner::Damage(Some(kind)) => ("damage.types", Some(&names.damage_types[kind])),
            Owner::Damage(None) => ("damage", None),
            Owner::Healing => ("healing", None),
        };
        Place { section, name: name.cloned(), key: self.key, index: self.index.map(|index| index as usize) }
    }

    #[cold]
    pub(crate) fn failed(self, book: &Book, calculation: Option<CalculationIx>, reason: Reason) -> Error {
        let calculation = calculation.map(|index| book.names.calculations[index].clone());
        Failure { place: self.place(book), calculation, reason }.into()
    }

    #[inline(always)]
    pub(crate) fn check(self, book: &Book, value: f64) -> Result<f64, Error> {
        if value.is_finite() {
            Ok(crate::base::number::tidy(value))
        } else {
            Err(self.failed(book, None, Reason::NotFinite))
        }
    }
}
