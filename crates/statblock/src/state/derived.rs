//! What an entity stores only to spare a search, and how that follows from its records.

use super::{Cached, Flags, Held, InstanceRef, Part, Slot, SparseRecord, State};
use crate::base::ids::{EffectIx, TagIx};
use crate::rules::{CounterKey, CounterKind, Listens, RuleSet};

impl State {
    /// Works out an entity's flags afresh. Call it once the records of a load, an import, a client or a preview are
    /// in place; the engine keeps them up to date from there.
    pub(crate) fn rebuild_derived(&mut self, rules: &RuleSet, slot: Slot) {
        let flags = self.derived_flags(rules, slot);
        self.hot_mut(slot).flags = self.flags(slot).difference(Self::DERIVED_FLAGS) | flags;
        self.rebuild_listens(rules, slot);
    }

    /// The flags that follow from the records alone.
    pub(crate) const DERIVED_FLAGS: Flags = Flags::all()
        .difference(Flags::DEAD.union(Flags::REMOTE).union(Flags::LEASED).union(Flags::UNSETTLED));

    pub(crate) fn derived_flags(&self, rules: &RuleSet, slot: Slot) -> Flags {
        let mut flags: Flags =
            self.list::<SparseRecord>(slot).iter().map(|record| record.key().flag()).collect();
        let mut parts = self.list::<Held>(slot).iter().flat_map(|held| self.items(held.parts));
        flags.set(Flags::CUSTOM_MODIFIERS, parts.any(|part| matches!(part, Part::Modifier { .. })));
        flags.set(
            Flags::IMMUNE,
            rules.effect_index.immune.is_some_and(|immune| self.has_tag(rules, slot, immune)),
        );
        flags.set(Flags::BLOCKED, self.has_counter_in(slot, CounterKey::all(CounterKind::Block)));
        flags.set(Flags::LISTS_VALUES, !self.list::<Cached>(slot).is_empty());
        flags
    }

    pub(crate) fn rebuild_listens(&mut self, rules: &RuleSet, slot: Slot) {
        self.hot_mut(slot).listens = self.derived_listens(rules, slot);
    }

    pub(crate) fn derived_listens(&self, rules: &RuleSet, slot: Slot) -> Listens {
        self.list::<InstanceRef>(slot)
            .iter()
            .map(|reference| rules.effect_index.listens[reference.effect])
            .collect()
    }

    /// Call when the entity has gained an instance of this effect.
    #[inline]
    pub(crate) fn start_listening(&mut self, rules: &RuleSet, slot: Slot, effect: EffectIx) {
        let listens = rules.effect_index.listens[effect];
        if !self.hot[slot.get()].listens.contains(listens) {
            self.hot_mut(slot).listens |= listens;
        }
    }

    /// Call when the entity has lost instances of this effect.
    #[inline]
    pub(crate) fn stop_listening(&mut self, rules: &RuleSet, slot: Slot, effect: EffectIx) {
        if !rules.effect_index.listens[effect].is_empty() && self.positions(slot, effect).is_empty() {
            self.rebuild_listens(rules, slot);
        }
    }

    /// Whether the entity holds the tag or one below it.
    #[inline]
    pub(crate) fn has_tag(&self, rules: &RuleSet, slot: Slot, tag: TagIx) -> bool {
        self.has_counter_in(slot, CounterKey::tag(tag)..CounterKey::tag(rules.tags[tag].end))
    }
}
