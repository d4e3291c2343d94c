//! Short lists that let the world pass over a mechanic at no cost where the rules do not use it.

use super::{Book, Effect};
use crate::ids::{AttributeIx, DiminishingIx, EffectIx, Table, TagIx, VitalIx};
use crate::quiet::{PlainSum, QuietEffect, QuietPulse};
use crate::small::IS_SMALL;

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
    pub plain_sums: Table<AttributeIx, Option<PlainSum>>,
    /// By effect.
    pub quiet: Table<EffectIx, Option<QuietEffect>>,
    pub quiet_pulses: Table<EffectIx, Option<QuietPulse>>,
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
        let mut by_kit: Table<AttributeIx, bool> = book.attributes.indices().map(|_| false).collect();
        book.kits
            .rows()
            .iter()
            .flat_map(|kit| &kit.bases)
            .for_each(|&(attribute, _)| by_kit[attribute] = true);
        let immune = book.names.tags.find("Immune");
        let rosters = Self {
            immune,
            vitals: vitals.map(|(index, _)| index).collect(),
            triggered: effects(|effect| !effect.triggers.is_empty()),
            shields: effects(|effect| effect.absorb.is_some()),
            following: effects(|effect| effect.layout.follows || effect.active_if.is_some()),
            granting: effects(|effect| !effect.abilities.is_empty()),
            diminished,
            ..Self::default()
        };
        if IS_SMALL {
            return rosters;
        }
        Self {
            quiet_pulses: book.effects.rows().iter().map(|effect| QuietPulse::of(book, effect)).collect(),
            plain_sums: by_kit.iter().map(|(index, &by_kit)| PlainSum::of(book, index, by_kit)).collect(),
            quiet: book.effects.rows().iter().map(|effect| QuietEffect::of(book, effect, immune)).collect(),
            ..rosters
        }
    }
}
