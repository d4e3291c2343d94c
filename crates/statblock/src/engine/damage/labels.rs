//! The tags and params that the event of a hit carries. Like hits share their lists, so that a fight allocates none.

use smallvec::SmallVec;

use crate::api::EventList;
use crate::base::ids::{Ix, ParamId, TagId};
use crate::base::sort;
use crate::query::EventPayload;
use crate::rules::RuleSet;

#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    pub tags: EventList<TagId>,
    pub params: EventList<(ParamId, f64)>,
}

/// All that decides a hit's labels: its origin, and the numbers that the hit was given.
#[derive(Debug, Default)]
struct Entry {
    /// 0 in an entry that is not in use.
    origin: u64,
    given: SmallVec<[u64; 4]>,
    labels: Labels,
}

#[derive(Debug, Default)]
pub(crate) struct LabelCache {
    /// The fingerprint of the rules that the entries are for.
    rules: u64,
    /// Empty until the first hit. An entry's place follows from its key, and a newcomer takes the place over.
    entries: Vec<Entry>,
}

impl LabelCache {
    const BITS: u32 = 9;
    /// Set in the origin of a hit with given tags, types or params, so that a plain hit matches by its origin alone.
    const HAS_GIVEN: u64 = 1 << 63;
    /// Odd, and with its bits well mixed.
    const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn of(&mut self, rules: &RuleSet, payload: &EventPayload, cells: &[u64]) -> &Labels {
        let number = |index: Option<usize>| index.map_or(0, |index| index as u64 + 1);
        let ability = payload.ability.filter(|_| payload.has_ability_tags);
        let origin = number(payload.kind.map(Ix::get)) << 40
            | number(payload.effect.map(Ix::get)) << 21
            | number(ability.map(Ix::get)) << 2
            | u64::from(payload.is_damage) << 1
            | 1;
        let is_plain = payload.tags.1 == 0 && payload.types.1 == 0 && payload.params.is_none();
        let place = Self::place(origin);
        let is_known = |entry: &Entry| entry.origin == origin;
        if is_plain && self.rules == rules.fingerprint && self.entries.get(place).is_some_and(is_known) {
            return &self.entries[place].labels;
        }
        self.find_or_make(rules, payload, cells, if is_plain { origin } else { origin | Self::HAS_GIVEN })
    }

    #[inline]
    fn place(key: u64) -> usize {
        (key.wrapping_mul(Self::SCATTER) >> (u64::BITS - Self::BITS)) as usize
    }

    #[inline(never)]
    fn find_or_make(
        &mut self,
        rules: &RuleSet,
        payload: &EventPayload,
        cells: &[u64],
        origin: u64,
    ) -> &Labels {
        if self.entries.is_empty() || self.rules != rules.fingerprint {
            self.rules = rules.fingerprint;
            self.entries.clear();
            self.entries.resize_with(1 << Self::BITS, Entry::default);
        }
        let params =
            (payload.params.unwrap_or(0), payload.params.map_or(0, |_| rules.funnel.params.len() as u32));
        let mut given = SmallVec::<[u64; 16]>::new();
        for (which, (start, len)) in
            (0..).zip([payload.tags, payload.types, params]).filter(|(_, (_, len))| *len > 0)
        {
            given.push(u64::from(len) << 2 | which);
            given.extend_from_slice(&cells[start as usize..][..len as usize]);
        }
        let key =
            given.iter().fold(origin, |key, word| key.wrapping_mul(Self::SCATTER).rotate_left(23) ^ word);
        let entry = &mut self.entries[Self::place(key)];
        if entry.origin != origin || entry.given[..] != given[..] {
            let mut tags = payload.all_tags(rules, cells);
            sort::ascending(&mut tags);
            tags.dedup();
            let params = rules.funnel.params.names();
            let labels = Labels {
                tags: tags.into_iter().map(|tag| rules.id(tag)).collect(),
                params: params
                    .map(|param| (rules.id(param), EventPayload::param(Some(payload), rules, cells, param)))
                    .collect(),
            };
            *entry = Entry { origin, given: given[..].into(), labels };
        }
        &entry.labels
    }
}
