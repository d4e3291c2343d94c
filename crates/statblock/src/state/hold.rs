//! The record of one hold, and ways to find and describe it.

use super::{Slot, Span, State};
use crate::api::SourceKind;
use crate::base::handle::EntityRef;
use crate::base::ids::*;
use crate::base::names::Name;
use crate::rules::{CounterKey, Hold, Operation, RuleSet};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Held {
    pub serial: u64,
    pub kind: HoldKind,
    pub source: EntityRef,
    /// The values that the hold was taken with, or the contents of a custom hold.
    pub parts: Span<Part>,
    /// A custom hold's label, in UTF-8.
    pub label: Span<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HoldKind {
    /// Every entity has the innate hold, so no entity stores it.
    Innate,
    Kit(KitIx),
    Item(ItemIx),
    Area(AreaIx),
    Surface(SurfaceIx),
    CrossAffect(CrossAffectIx),
    /// On the user of a running ability.
    User(AbilityIx),
    /// On one of its targets; the source is the user.
    Target(AbilityIx),
    Effect(EffectIx),
    Custom(SourceKind),
}

/// A value that a hold was taken with, or a piece of a custom hold.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Magnitude(f64),
    Param(ParamIx, f64),
    Effect(EffectIx),
    Modifier { attribute: AttributeIx, operation: Operation, value: f64 },
    Tag(TagIx),
    Ability(AbilityIx),
    AbilityParam(AbilityIx, ParamIx, f64),
}

impl Part {
    pub(crate) fn counter(self) -> Option<CounterKey> {
        match self {
            Self::Tag(tag) => Some(CounterKey::tag(tag)),
            Self::Ability(ability) => Some(CounterKey::ability(ability)),
            _ => None,
        }
    }
}

impl HoldKind {
    /// What an innate instance has for the serial of its hold; real serials start at 1.
    pub(crate) const INNATE_SERIAL: u64 = 0;

    pub(crate) fn contents(self, rules: &RuleSet) -> Option<&Hold> {
        Some(match self {
            Self::Innate => &rules.innate,
            Self::Kit(kit) => &rules.kits[kit].hold,
            Self::Item(item) => &rules.items[item],
            Self::Area(area) => &rules.areas[area].hold,
            Self::Surface(surface) => &rules.surfaces[surface],
            Self::CrossAffect(cross_affect) => &rules.cross_affects[cross_affect].hold,
            Self::User(ability) => &rules.abilities[ability].user_hold,
            Self::Target(ability) => &rules.abilities[ability].target_hold,
            Self::Effect(_) | Self::Custom(_) => return None,
        })
    }

    /// The effects that the rules give it.
    pub(crate) fn effects(self, rules: &RuleSet) -> impl Iterator<Item = EffectIx> {
        let listed =
            self.contents(rules).into_iter().flat_map(|hold| &hold.effects).map(|entry| entry.effect);
        listed.chain(if let Self::Effect(effect) = self { Some(effect) } else { None })
    }

    #[inline]
    pub(crate) fn source_kind(self) -> SourceKind {
        match self {
            Self::Item(_) => SourceKind::Item,
            Self::Area(_) => SourceKind::Area,
            Self::Surface(_) => SourceKind::Surface,
            Self::User(_) | Self::Target(_) => SourceKind::Ability,
            Self::Custom(kind) => kind,
            _ => SourceKind::World,
        }
    }

    /// Its section of the rules, and its name there.
    pub(crate) fn definition(self, rules: &RuleSet) -> (&'static str, Option<&Name>) {
        let names = &rules.names;
        match self {
            Self::Innate => ("innate", None),
            Self::Kit(kit) => ("kits", Some(&names.kits[kit])),
            Self::Item(item) => ("items", Some(&names.items[item])),
            Self::Area(area) => ("areas", Some(&names.areas[area])),
            Self::Surface(surface) => ("surfaces", Some(&names.surfaces[surface])),
            Self::CrossAffect(cross_affect) => ("cross_affects", Some(&names.cross_affects[cross_affect])),
            Self::User(ability) | Self::Target(ability) => ("abilities", Some(&names.abilities[ability])),
            Self::Effect(effect) => ("effects", Some(&names.effects[effect])),
            Self::Custom(_) => ("custom", None),
        }
    }
}

impl State {
    pub(crate) fn held(&self, slot: Slot, serial: u64) -> Option<&Held> {
        let holds = self.list::<Held>(slot);
        holds.binary_search_by_key(&serial, |held| held.serial).ok().map(|position| &holds[position])
    }
}
