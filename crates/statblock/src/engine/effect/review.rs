//! Which instances count: suspension, dormancy and competition.

use std::ops::Range;

use crate::api::Detail;
use crate::base::handle::EntityRef;
use crate::base::ids::EffectIx;
use crate::base::{number, sorted};
use crate::engine::{Engine, Rank, Routine, Task};
use crate::query::Reader;
use crate::rules::{Effect, Listens, OnResume};
use crate::state::{
    CueSource, DirtyEffect, DirtyIx, EffectCursor, Focus, InstanceFlag, InstanceKey, InstanceRef, Slot, State,
};

/// The instances of a [`Focus`] that still exist.
#[derive(Clone)]
pub(crate) enum Focused {
    /// The instance's place in the arena.
    One(Option<u32>),
    /// The instances' positions in the entity's list.
    Listed(Range<usize>),
}

impl Focused {
    /// Gives the next instance's place in the arena.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn next(&mut self, state: &State, slot: Slot) -> Option<u32> {
        match self {
            Self::One(at) => at.take(),
            Self::Listed(positions) => {
                positions.next().map(|position| state.list::<InstanceRef>(slot)[position].at)
            }
        }
    }
}

impl Engine<'_> {
    /// Call before changing an effect's instances: saves their summary, and queues the effect for review.
    #[inline]
    pub(crate) fn mark_effect_dirty(&mut self, slot: Slot, effect: EffectIx) {
        self.mark_dirty_with(slot, effect, None, 0.0);
    }

    /// As [`Self::mark_effect_dirty`] for one instance, so that the review can skip the effect's other instances.
    #[inline]
    pub(crate) fn mark_instance_dirty(&mut self, effect: EffectIx, key: InstanceKey, magnitude: f64) {
        self.mark_dirty_with(key.slot, effect, Some(&key), magnitude);
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn focused(&self, slot: Slot, effect: EffectIx, focus: Focus) -> Focused {
        match focus {
            Focus::One { serial, at } => {
                Focused::One((self.state.instance(at).serial == serial).then_some(at))
            }
            Focus::All => Focused::Listed(self.state.positions(slot, effect)),
        }
    }

    /// `magnitude` is that of the `changed` instance. Without an instance, any of the effect's instances may change.
    #[inline(never)]
    fn mark_dirty_with(
        &mut self,
        slot: Slot,
        effect: EffectIx,
        changed: Option<&InstanceKey>,
        magnitude: f64,
    ) {
        let definition = &self.rules.effects[effect];
        let has_rivals = |key: &InstanceKey| {
            definition.stacking.mode.competes() && self.state.has_other_instance(effect, *key)
        };
        let focus = match changed {
            Some(key) if !has_rivals(key) => Focus::One { serial: key.serial, at: key.at },
            _ => Focus::All,
        };
        let needs_before = focus == Focus::All || magnitude != 0.0 || definition.is_queried;
        let index = self.mark_dirty(slot);
        let dirty = &mut self.transaction.dirty_entities[index];
        let position = dirty.find_effect(effect).unwrap_or_else(|position| {
            sorted::insert(
                &mut dirty.effects,
                position,
                DirtyEffect { effect, before: None, earlier: None, focus, is_queued: false },
            );
            position
        });
        let dirty_effect = &mut dirty.effects[position];
        if needs_before && dirty_effect.before.is_none() {
            dirty_effect.before =
                Some(Reader::new(self.rules, self.host, self.state).summary_to_keep(slot, effect));
        }
        if dirty_effect.focus != focus {
            dirty_effect.focus = Focus::All;
        }
        let lacks_earlier = needs_before && dirty_effect.earlier.is_none();
        if !std::mem::replace(&mut dirty_effect.is_queued, true) {
            dirty.effects_to_review.push_back(effect);
        }
        if lacks_earlier && definition.is_read_by_instance && self.transaction.is_staging {
            let earlier = self.transaction.dirty_entities.keep_earlier(self.rules, self.state, slot, effect);
            self.transaction.dirty_entities[index].effects[position].earlier = Some(earlier);
        }
        if self.rules.effect_index.all_listens.intersects(Listens::ANY_HOOK) && self.transaction.is_staging {
            self.transaction.changed_effects.push((slot, effect));
        }
    }

    /// Decides which instances count of the changed effects that a hook's formulas may ask about.
    pub(crate) fn review_for_hooks(&mut self) {
        let mut last = None;
        while let Some(&(slot, effect)) = self.transaction.changed_effects.get(self.transaction.decided) {
            self.transaction.decided += 1;
            if self.rules.effects[effect].is_queried && last.replace((slot, effect)) != Some((slot, effect)) {
                let all = Focused::Listed(self.state.positions(slot, effect));
                self.decide_which_count(slot, effect, all, false);
            }
        }
    }

    /// A formula that is read while one entity settles counts the holders that have yet to settle, too.
    #[cold]
    pub(crate) fn review_holders_elsewhere(&mut self, settling: Slot) {
        for dirty_index in self.transaction.dirty_entities.indices() {
            let dirty = &self.transaction.dirty_entities[dirty_index];
            let (slot, is_cut_off) = (dirty.slot, dirty.is_cut_off);
            for position in (0..dirty.effects.len()).filter(|_| slot != settling) {
                let DirtyEffect { effect, is_queued, .. } =
                    self.transaction.dirty_entities[dirty_index].effects[position];
                if is_queued && self.rules.effects[effect].has_counted_holders {
                    let all = Focused::Listed(self.state.positions(slot, effect));
                    self.decide_which_count(slot, effect, all, is_cut_off);
                }
            }
        }
    }

    /// Decides which instances count of the effects that listen for this, where the transaction has changed them.
    #[inline]
    pub(crate) fn review_early(&mut self, slot: Slot, listens: Listens) {
        self.review_early_among(slot, self.rules.effect_index.listeners(listens));
    }

    /// Shields and hooks meet a hit while it is staged, and so before the review. `effects` is sorted.
    pub(crate) fn review_early_among(&mut self, slot: Slot, effects: &[EffectIx]) {
        let Some(dirty_index) = self.transaction.dirty_entities.find(self.state, slot) else { return };
        let mut cursor = EffectCursor::new(effects);
        while let Some(effect) = cursor.next_effect(self.state, slot) {
            if self.transaction.dirty_entities[dirty_index].find_effect(effect).is_ok() {
                self.decide_which_count(
                    slot,
                    effect,
                    Focused::Listed(self.state.positions(slot, effect)),
                    false,
                );
            }
        }
    }

    /// Brings an effect's counters in line with which instances count, and marks the attributes that it modifies as
    /// stale.
    #[inline(never)]
    pub(crate) fn review_effect(&mut self, index: DirtyIx, effect: EffectIx) {
        let rules = self.rules;
        let dirty = &mut self.transaction.dirty_entities[index];
        let definition = &rules.effects[effect];
        let slot = dirty.slot;
        let focus = dirty.find_effect(effect).map_or(Focus::All, |position| {
            dirty.effects[position].is_queued = false;
            dirty.effects[position].focus
        });
        definition.modified_attributes().for_each(|attribute| dirty.stale_attribute(rules, attribute));
        dirty.invalidate(rules, &definition.dependents);
        // An `active_if` is decided with the live values, once the attributes that it reads are fresh.
        dirty.has_stale_live |= definition.active_if.is_some() && !dirty.is_cut_off;
        let is_cut_off = dirty.is_cut_off;
        let mut focused = self.focused(slot, effect, focus);
        if matches!(focused, Focused::One(None)) {
            return;
        }
        self.decide_which_count(slot, effect, focused.clone(), is_cut_off);
        if definition.has_counted_holders && !definition.holder_dependents.is_empty() {
            let mut all = focused.clone();
            while let Some(at) = all.next(self.state, slot) {
                self.recount_holders(self.state.instance(at).source, effect);
            }
        }
        if definition.layout.counters.is_empty() {
            return;
        }
        while let Some(at) = focused.next(self.state, slot) {
            let instance = *self.state.instance(at);
            let counts = instance.is(InstanceFlag::Counts);
            if counts != instance.is(InstanceFlag::Granting) {
                self.state.set_instance_flags(at, instance.flags ^ InstanceFlag::Granting as u16);
                let by = CueSource { source: instance.source, magnitude: instance.magnitude };
                for &counter in &definition.layout.counters {
                    self.change_counter(index, counter, counts, by);
                }
            }
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn decide_which_count(
        &mut self,
        slot: Slot,
        index: EffectIx,
        mut focused: Focused,
        stays_paused: bool,
    ) {
        let effect = &self.rules.effects[index];
        let is_suspended = self.reader().suspension(slot, effect).is_some();
        let competes = effect.stacking.mode.competes()
            && matches!(&focused, Focused::Listed(positions) if positions.len() > 1);
        let mut is_dormant = None;

        while let Some(at) = focused.next(self.state, slot) {
            let mut instance = *self.state.instance(at);
            let is_held = instance.hold().is_some();
            let is_dormant =
                is_held && *is_dormant.get_or_insert_with(|| self.reader().dormancy(slot, effect).is_some());
            let was = |flag| stays_paused && instance.is(flag);
            let is_dormant = is_dormant || was(InstanceFlag::Dormant);
            let is_suspended =
                is_suspended || instance.is(InstanceFlag::Unmet) || was(InstanceFlag::Suspended);
            let may_count = !is_suspended && !is_dormant && !instance.is(InstanceFlag::Spent);
            instance.set(InstanceFlag::Suspended, is_suspended);
            instance.set(InstanceFlag::Dormant, is_dormant);
            if competes && may_count {
                let set = if effect.stacking.per_source { instance.source } else { EntityRef::NONE };
                self.scratch.rivals.push((set, instance.serial, at));
            } else {
                instance.set(InstanceFlag::Counts, may_count);
            }
            self.state.set_instance_flags(at, instance.flags);
        }
        if competes {
            self.choose_strongest(slot, effect);
        }
    }

    #[inline(never)]
    fn choose_strongest(&mut self, slot: Slot, effect: &Effect) {
        let mut rivals = std::mem::take(&mut self.scratch.rivals);
        rivals.sort_unstable();
        for set in rivals.chunk_by(|a, b| a.0 == b.0) {
            let strength = |at| self.state.strength(slot, effect, self.state.instance(at));
            let places = set.iter().map(|&(_, _, at)| at);
            let strongest = places
                .clone()
                .reduce(|best, at| if number::at_most(strength(at), strength(best)) { best } else { at });
            for at in places {
                let mut instance = *self.state.instance(at);
                instance.set(InstanceFlag::Counts, Some(at) == strongest);
                self.state.set_instance_flags(at, instance.flags);
            }
        }
        rivals.clear();
        self.scratch.rivals = rivals;
    }

    /// Acts on the net change to each dirty effect, once everything has settled.
    #[inline(never)]
    pub(crate) fn report_effects(&mut self, index: DirtyIx) {
        let slot = self.transaction.dirty_entities[index].slot;
        for position in 0..self.transaction.dirty_entities[index].effects.len() {
            let dirty_effect = &self.transaction.dirty_entities[index].effects[position];
            let DirtyEffect { effect, focus, .. } = *dirty_effect;
            let old_total = dirty_effect.before.as_ref().map(|before| before.total);
            let mut focused = self.focused(slot, effect, focus);
            while let Some(at) = focused.next(self.state, slot) {
                let instance = self.state.instance(at);
                let key = InstanceKey { slot, at, serial: instance.serial };
                let counts = instance.is(InstanceFlag::Counts);
                let is_unchanged = counts == instance.is(InstanceFlag::WasCounting)
                    && instance.is_paused() == instance.is(InstanceFlag::WasPaused)
                    && (instance.is(InstanceFlag::Started) || instance.is(InstanceFlag::Dormant))
                    && !instance.is(InstanceFlag::Retimed);
                if !is_unchanged && !instance.is(InstanceFlag::Spent) {
                    self.conclude_instance(key);
                }
            }
            let totals = old_total.map(|old| (old, self.reader().current_total(slot, effect)));
            if let Some((_, total)) = totals.filter(|(old, new)| old != new) {
                let effect = self.rules.id(effect);
                self.record_in_place(slot, || Detail::TotalChanged { effect, total });
            }
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn conclude_instance(&mut self, key: InstanceKey) {
        let instance = self.state.instance(key.at);
        let effect = &self.rules.effects[instance.effect];
        let wakes = !instance.is(InstanceFlag::Started) && !instance.is(InstanceFlag::Dormant);
        let mut needs_timer = instance.is(InstanceFlag::Retimed);
        if wakes {
            self.wake_instance(key);
        }
        if effect.period.is_some() {
            needs_timer |= self.conclude_pulses(key, wakes);
        }
        let instance = self.state.instance_mut(key.at);
        instance.set(InstanceFlag::WasCounting, instance.is(InstanceFlag::Counts));
        instance.set(InstanceFlag::WasPaused, instance.is_paused());
        instance.set(InstanceFlag::New, false);
        instance.set(InstanceFlag::Retimed, false);
        if needs_timer {
            self.set_timer(self.reader().instance_timer(key));
            if !effect.layout.gauges.is_empty() {
                self.watch_gauges(key);
            }
        }
    }

    /// Starts a held instance that was dormant, or whose hold could not run actions.
    #[inline(never)]
    fn wake_instance(&mut self, key: InstanceKey) {
        let instance = self.state.instance_mut(key.at);
        instance.set(InstanceFlag::Started, true);
        let effect = instance.effect;
        self.announce(key);
        if !self.rules.effects[effect].on_apply.is_empty() {
            let context = self.instance_context(key);
            self.follow_up_with(key.slot, Rank::Effect, Routine::Apply(effect), context);
        }
    }

    /// Says whether the instance needs another timer for its pulses.
    #[inline(never)]
    fn conclude_pulses(&mut self, key: InstanceKey, wakes: bool) -> bool {
        let instance = *self.state.instance(key.at);
        let effect = &self.rules.effects[instance.effect];
        let counts = instance.is(InstanceFlag::Counts);
        let resumes = instance.is(InstanceFlag::WasPaused) && !instance.is_paused();
        if resumes && effect.on_resume != OnResume::Keep {
            let period = effect.period_in(self.state.cells(effect, &instance));
            self.state.instance_mut(key.at).next_pulse =
                self.state.clock_now(key.slot, effect.clock).saturating_add(period);
        } else if counts && !instance.is(InstanceFlag::WasCounting) {
            self.state.instance_mut(key.at).next_pulse = self.next_pulse_in_rhythm(key.slot, &instance);
        }
        let is_new = wakes || instance.is(InstanceFlag::New);
        if counts && ((is_new && effect.pulse_on_apply) || (resumes && effect.on_resume == OnResume::Pulse)) {
            let mut cause = self.command.cause;
            if let Ok(position) =
                self.transaction.lineages.binary_search_by_key(&key.serial, |&(serial, _)| serial)
            {
                cause.lineage = self.transaction.lineages[position].1;
            }
            let place = Self::place_of(instance.effect, key.serial);
            self.transaction.follow_up(cause, key.slot, Rank::Effect, place, Task::Pulse(key));
        }
        resumes || counts != instance.is(InstanceFlag::WasCounting)
    }
}
