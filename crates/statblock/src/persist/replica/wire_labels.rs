//! The tags and params of a hit's event, as words. What follows from the hit's origin is left out, so most hits add
//! no byte.

use std::collections::BTreeSet;

use super::records::{ensure, float, index};
use super::wire::{Malformed, word_at};
use super::wire_event::EventWords;
use crate::api::{Detail, EventList};
use crate::base::ids::{AbilityId, DamageTypeId, EffectId, ParamId, TagId, TagIx};
use crate::rules::{Audience, RuleSet};

/// The position of the first word: whether the hit lacks its ability's tags. The numbers of further tags and of
/// params follow, then those tags, and then each param's position and value.
const START: usize = 10;

/// What a hit's event names already.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    /// `None` for healing.
    pub damage: Option<Option<DamageTypeId>>,
    pub effect: Option<EffectId>,
    pub ability: Option<AbilityId>,
}

impl Origin {
    fn ability_tags(self, rules: &RuleSet) -> &[TagIx] {
        self.ability.and_then(|id| rules.index(id)).map_or(&[], |ability| &rules.abilities[ability].tags)
    }

    fn other_tags(self, rules: &RuleSet) -> impl Iterator<Item = TagIx> {
        let of_type =
            self.damage.flatten().and_then(|id| rules.index(id)).map(|kind| rules.damage_types[kind].tag);
        let effect = self.effect.and_then(|id| rules.index(id));
        effect.into_iter().flat_map(|effect| &rules.effects[effect].tags).copied().chain(of_type)
    }
}

/// A tag that `audience` may not see is left out, as are those of an effect or an ability that it may not see.
pub(super) fn appended(
    mut words: EventWords,
    rules: &RuleSet,
    audience: Audience,
    detail: &Detail,
) -> EventWords {
    let (origin, tags, params) = match *detail {
        Detail::Damaged { damage_type, effect, ability, ref tags, ref params, .. } => {
            (Origin { damage: Some(damage_type), effect, ability }, tags, params)
        }
        Detail::Healed { effect, ability, ref tags, ref params, .. } => {
            (Origin { damage: None, effect, ability }, tags, params)
        }
        _ => return words,
    };
    let tags = || tags.iter().filter_map(|&id| rules.index(id));
    let has_ability_tags = origin.ability_tags(rules).iter().all(|&wanted| tags().any(|tag| tag == wanted));
    let is_implied = |tag: TagIx| {
        origin.other_tags(rules).any(|known| known == tag)
            || (has_ability_tags && origin.ability_tags(rules).contains(&tag))
    };
    let ability = origin.ability.and_then(|id| rules.index(id));
    let shows_ability = ability.is_some_and(|ability| rules.visibility.abilities[ability] <= audience);
    words.extend([u64::from(shows_ability && !has_ability_tags), 0, 0]);
    for tag in tags().filter(|&tag| !is_implied(tag) && rules.visibility.tags[tag] <= audience) {
        words[START + 1] += 1;
        words.push(tag.0.into());
    }
    for (position, (&(_, value), &(_, default))) in (0..).zip(params.iter().zip(&rules.funnel.params.0)) {
        if value != default {
            words[START + 2] += 1;
            words.extend([position, value.to_bits()]);
        }
    }
    words
}

type Labels = (EventList<TagId>, EventList<(ParamId, f64)>);

pub(super) fn read(rules: &RuleSet, words: &[u64], origin: Origin) -> Result<Labels, Malformed> {
    let [lacks_ability_tags, tag_count, param_count] = [0, 1, 2].map(|offset| word_at(words, START + offset));
    let mut params = rules.funnel.params.0.clone();
    ensure(tag_count <= words.len() as u64 && param_count <= params.len() as u64)?;
    let mut rest = (START + 3..).map(|position| word_at(words, position));
    let mut tags: BTreeSet<TagIx> = origin.other_tags(rules).collect();
    tags.extend(origin.ability_tags(rules).iter().filter(|_| lacks_ability_tags == 0));
    for word in rest.by_ref().take(tag_count as usize) {
        tags.insert(index(&rules.tags, word)?);
    }
    for _ in 0..param_count {
        let [position, value] = [(); 2].map(|()| rest.next().unwrap_or(0));
        ensure(position < params.len() as u64)?;
        params[position as usize].1 = float(value)?;
    }
    let params = params.into_iter().map(|(param, value)| (rules.id(param), value));
    Ok((tags.into_iter().map(|tag| rules.id(tag)).collect(), params.collect()))
}
