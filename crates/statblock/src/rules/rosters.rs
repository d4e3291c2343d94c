//! Short lists that let the world pass over a mechanic at no cost where the rules do not use it.

use super::{Book, Effect};
use crate::base::ids::{DiminishingIx, EffectIx, Table, TagIx, VitalIx};

/// Lists of effects and vitals are sorted.
#[derive(Debug, Default)]
pub(crate) struct Rosters {
    /// The root of the `Immune.` tags.
    pub immune: Option<TagIx>,
    /// What a kit without a list has: all but those whose constant maximum is 0 or less.
    pub vitals: Vec<VitalIx>,
    pub triggered: Vec<EffectIx>,
    pub shields: Vec<EffectIx>,
    /// Effects with a live magnitude, a live modifier or an `active_if`.
    pub following: Vec<EffectIx>,
    /// Effects that grant abilities.
    pub granting: Vec<EffectIx>,
    pub diminished: Table<DiminishingIx, Vec<EffectIx>>,
}

impl Rosters {
    pub(crate) fn of(book: &Book) -> Self {
        let effects = |matches: fn(&Effect) -> bool| {
            book.effects.iter().filter(|(_, effect)| matches(effect)).map(|(index, _)| index).collect()
        };
        let mut diminished: Table<_, Vec<_>> = book.diminishing.indices().map(|_| Vec::new()).collect();
        for (index, effect) in book.effects.iter() {
            effect.diminishing.iter().for_each(|&table| diminished[table].push(index));
        }
        let vitals =
            book.vitals.iter().filter(|(_, vital)| vital.max.as_constant().is_none_or(|max| max > 0.0));
        let immune = book.names.tags.find("Immune");
        Self {
            immune,
            vitals: vitals.map(|(index, _)| index).collect(),
            triggered: effects(|effect| !effect.triggers.is_empty()),
            shields: effects(|effect| effect.absorb.is_some()),
            following: effects(|effect| effect.layout.follows || effect.active_if.is_some()),
            granting: effects(|effect| !effect.abilities.is_empty()),
            diminished,
        }
    }
}
