//! Tags and the other counters, and what gaining or losing one sets off.

use super::Engine;
use crate::api::{Detail, RemovalCause};
use crate::base::ids::{CueIx, TagIx};
use crate::base::sorted;
use crate::query::Reader;
use crate::rules::{CounterKey, CounterKind};
use crate::state::{CueSource, Deferred, DirtyCounter, DirtyIx, EffectCursor, Flags, Slot};

impl Engine<'_> {
    #[inline]
    pub(crate) fn defer_counters(
        &mut self,
        slot: Slot,
        counters: impl IntoIterator<Item = CounterKey>,
        add: bool,
        by: CueSource,
    ) {
        let mut dirty_index = None;
        for counter in counters {
            let index = *dirty_index.get_or_insert_with(|| self.mark_dirty(slot));
            self.transaction.dirty_entities.defer(index, Deferred::Counter { counter, add, by });
        }
    }

    pub(crate) fn add_loose_tag(&mut self, slot: Slot, tag: TagIx) {
        self.state.change_count(slot, CounterKey::of_tag(CounterKind::Loose, tag), true);
        self.defer_counters(slot, [CounterKey::tag(tag)], true, CueSource::NONE);
    }

    /// Says whether the entity had the loose tag.
    pub(crate) fn take_loose_tag(&mut self, slot: Slot, tag: TagIx) -> bool {
        let had_one = self.state.change_count(slot, CounterKey::of_tag(CounterKind::Loose, tag), false) > 0;
        self.defer_counters(slot, had_one.then_some(CounterKey::tag(tag)), false, CueSource::NONE);
        had_one
    }

    #[inline(never)]
    pub(crate) fn change_counter(&mut self, index: DirtyIx, counter: CounterKey, add: bool, by: CueSource) {
        let rules = self.rules;
        let slot = self.transaction.dirty_entities[index].slot;
        let before = self.state.change_count(slot, counter, add);
        let kind = counter.kind();
        let tag = TagIx(counter.index());
        let dirty = &mut self.transaction.dirty_entities[index];
        // A cross-affect compares a tag's count with its `NoCrossAffect` count, so any change to either can start or
        // end it.
        let is_watched = matches!(kind, CounterKind::Tag | CounterKind::NoCrossAffect)
            && rules.effect_index.is_watched[tag];
        if is_watched && rules.cross_affects.len() > 0 {
            let cross_affects = rules.lineage(tag).flat_map(|tag| &rules.tags[tag].cross_affects);
            dirty.cross_affects_to_review.extend(cross_affects);
        }
        if before != u32::from(!add) || kind == CounterKind::NoCrossAffect {
            return;
        }
        match sorted::search(&dirty.counters, counter, |changed| changed.counter) {
            Ok(position) => {
                dirty.counters[position].is_held = add;
                dirty.counters[position].by = by;
            }
            Err(position) => {
                let changed = DirtyCounter { counter, was_held: !add, is_held: add, is_noticed: false, by };
                sorted::insert(&mut dirty.counters, position, changed);
            }
        }
        dirty.has_new_counters = true;
        dirty.has_watched_counters |= is_watched;
        if is_watched {
            self.tag_flipped(index, tag);
        }
    }

    #[inline(never)]
    fn tag_flipped(&mut self, index: DirtyIx, flipped: TagIx) {
        let rules = self.rules;
        let slot = self.transaction.dirty_entities[index].slot;
        if let Some(immune) = rules.effect_index.immune.filter(|&immune| rules.is_under(flipped, immune)) {
            self.state.set_flag(slot, Flags::IMMUNE, self.reader().has(slot, immune));
        }
        for tag in rules.lineage(flipped).map(|tag| &rules.tags[tag]) {
            self.transaction.dirty_entities[index].invalidate(rules, &tag.dependents);
            let mut conditional = EffectCursor::new(&tag.conditions);
            while let Some(effect) = conditional.next_effect(self.state, slot) {
                self.mark_effect_dirty(slot, effect);
            }
        }
    }

    /// Ends the effects that a newly gained tag removes, and cancels the running abilities that the changed counters
    /// rule out.
    #[inline(never)]
    pub(crate) fn notice_counters(&mut self, index: DirtyIx) {
        let rules = self.rules;
        let slot = self.transaction.dirty_entities[index].slot;
        for position in 0..self.transaction.dirty_entities[index].counters.len() {
            let changed = &mut self.transaction.dirty_entities[index].counters[position];
            let is_gained = !changed.was_held && changed.is_held && changed.counter.is(CounterKind::Tag);
            if !is_gained || std::mem::replace(&mut changed.is_noticed, true) {
                continue;
            }
            let gained = TagIx(changed.counter.index());
            for tag in rules.lineage(gained).take_while(|&tag| rules.effect_index.is_watched[tag]) {
                let mut removed = EffectCursor::new(&rules.tags[tag].removes);
                while let Some(effect) = removed.next_effect(self.state, slot) {
                    self.end_unheld(slot, effect, super::Sources::Any, RemovalCause::Removed);
                }
            }
            self.cancel_where(slot, |_, _, ability| rules.any_under(&[gained], &ability.cancelled_by));
        }
        let rehearsed = self.rehearsed_ability(slot);
        self.cancel_where(slot, |reader, index, _| {
            reader.check_usable(slot, index).is_err() && rehearsed != Some(index)
        });
    }

    #[inline(never)]
    pub(crate) fn report_counters(&mut self, index: DirtyIx) {
        let dirty = &self.transaction.dirty_entities[index];
        let reader = Reader::new(self.rules, self.host, self.state);
        let entity = reader.entity(dirty.slot);
        let now = self.state.now();
        for changed in dirty.counters.iter().filter(|changed| changed.was_held != changed.is_held) {
            if changed.counter.is(CounterKind::Tag) {
                let tag = self.rules.id(TagIx(changed.counter.index()));
                if changed.is_held {
                    self.events.push_in_place(now, entity, || Detail::TagGained { tag });
                } else {
                    self.events.push_in_place(now, entity, || Detail::TagLost { tag });
                }
            } else if changed.counter.is(CounterKind::Cue) {
                let index = CueIx(changed.counter.index());
                let cue = self.rules.id(index);
                let CueSource { source, magnitude } =
                    if changed.is_held { reader.behind_cue(dirty.slot, index) } else { changed.by };
                let source = reader.handle(source);
                if changed.is_held {
                    self.events.push_in_place(now, entity, || Detail::CueStarted { cue, source, magnitude });
                } else {
                    self.events.push_in_place(now, entity, || Detail::CueStopped { cue, source, magnitude });
                }
            }
        }
    }

    pub(crate) fn play_cue(&mut self, slot: Slot, cue: CueIx, CueSource { source, magnitude }: CueSource) {
        self.record(
            slot,
            Detail::CuePlayed { cue: self.rules.id(cue), source: self.handle(source), magnitude },
        );
    }
}
