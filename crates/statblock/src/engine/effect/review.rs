//! Which instances count: suspension, dormancy and competition.

use std::ops::Range;

use crate::api::Detail;
use crate::base::handle::EntityRef;
use crate::base::ids::EffectIx;
use crate::base::number;
use crate::base::sorted;
use crate::engine::{Engine, Rank, Routine, Task};
use crate::query::Reader;
use crate::rules::{Effect, OnResume};
use crate::state::{Focus, InstanceFlag, InstanceKey, InstanceRef, Slot, Tell, TouchIx, TouchedEffect};

impl Engine<'_> {
    /// Call before changing an effect's instances: it keeps what they were, and queues them for review.
    #[inline]
    pub(crate) fn touch_effect(&mut self, slot: Slot, effect: EffectIx) {
        self.touch_with(slot, effect, Focus::All, true);
    }

    /// The same for a change to one instance, which spares looking at a thousand others.
    /// A new one is touched before it has a place, so the key's `at` is not used.
    #[inline]
    pub(super) fn touch_instance(&mut self, effect: EffectIx, key: InstanceKey, magnitude: f64) {
        let definition = &self.book.effects[effect];
        if definition.stacking.mode.competes() {
            return self.touch_effect(key.slot, effect);
        }
        self.touch_with(
            key.slot,
            effect,
            Focus::One(InstanceKey { at: 0, ..key }),
            magnitude != 0.0 || definition.is_queried,
        );
    }

    /// The positions of the instances in focus.
    #[inline]
    fn focused(&self, slot: Slot, effect: EffectIx, focus: Focus) -> Range<usize> {
        let Focus::One(key) = focus else { return self.state.positions(slot, effect) };
        let position = self.state.position(effect, key);
        let found = self.state.list::<InstanceRef>(slot).get(position);
        position
            ..position
                + usize::from(found.is_some_and(|known| self.state.instance(known.at).serial == key.serial))
    }

    #[inline(always)]
    fn touch_with(&mut self, slot: Slot, effect: EffectIx, focus: Focus, needs_before: bool) {
        let index = self.touch(slot);
        let touch = &mut self.transaction.touches[index];
        let position = touch.find_effect(effect).unwrap_or_else(|position| {
            sorted::insert(
                &mut touch.effects,
                position,
                TouchedEffect { effect, before: None, focus, is_queued: false },
            );
            position
        });
        let touched = &mut touch.effects[position];
        if needs_before && touched.before.is_none() {
            touched.before =
                Some(Reader::new(self.book, self.host, self.state).summary_to_keep(slot, effect));
        }
        if touched.focus != focus {
            touched.focus = Focus::All;
        }
        if !std::mem::replace(&mut touched.is_queued, true) {
            touch.effects_to_review.push_back(effect);
        }
    }

    /// Brings an effect's marks in line with which of its instances count, and marks what they modify as stale.
    #[inline]
    pub(crate) fn review_effect(&mut self, index: TouchIx, effect: EffectIx) {
        let (book, touch) = (self.book, &mut self.transaction.touches[index]);
        let (definition, slot) = (&book.effects[effect], touch.slot);
        let focus = touch.find_effect(effect).map_or(Focus::All, |position| {
            touch.effects[position].is_queued = false;
            touch.effects[position].focus
        });
        definition.modifiers.iter().for_each(|modifier| touch.stale_attribute(book, modifier.attribute));
        touch.tell(book, &definition.followers);
        // An `active_if` is decided with the live values, once the attributes that it reads are fresh.
        touch.has_stale_live |= definition.active_if.is_some() && !touch.is_cut_off;
        let is_cut_off = touch.is_cut_off;
        let positions = self.focused(slot, effect, focus);
        self.decide_which_count(slot, effect, positions.clone(), is_cut_off);
        if definition.layout.marks.is_empty() {
            return;
        }
        for position in positions {
            let at = self.state.list::<InstanceRef>(slot)[position].at;
            let instance = *self.state.instance(at);
            let counts = instance.is(InstanceFlag::Counts);
            if counts != instance.is(InstanceFlag::Granting) {
                self.state.instance_mut(at).set(InstanceFlag::Granting, counts);
                let by = Tell { source: instance.source, magnitude: instance.magnitude };
                for &mark in &definition.layout.marks {
                    self.change_mark(index, mark, counts, by);
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn decide_which_count(
        &mut self,
        slot: Slot,
        index: EffectIx,
        positions: Range<usize>,
        stays_paused: bool,
    ) {
        let effect = &self.book.effects[index];
        let is_suspended = self.reader().suspension(slot, effect).is_some();
        let competes = effect.stacking.mode.competes() && positions.len() > 1;
        let mut is_dormant = None;
        self.scratch.rivals.clear();
        for position in positions {
            let at = self.state.list::<InstanceRef>(slot)[position].at;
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
            self.set_flags(at, instance.flags);
        }
        if competes {
            self.choose_strongest(effect);
        }
    }

    fn choose_strongest(&mut self, effect: &Effect) {
        let mut rivals = std::mem::take(&mut self.scratch.rivals);
        rivals.sort_unstable();
        for set in rivals.chunk_by(|a, b| a.0 == b.0) {
            let strength = |at| self.state.strength(effect, self.state.instance(at));
            let places = set.iter().map(|&(_, _, at)| at);
            let strongest = places
                .clone()
                .reduce(|best, at| if number::at_most(strength(at), strength(best)) { best } else { at });
            for at in places {
                let mut instance = *self.state.instance(at);
                instance.set(InstanceFlag::Counts, Some(at) == strongest);
                self.set_flags(at, instance.flags);
            }
        }
        self.scratch.rivals = rivals;
    }

    #[inline]
    fn set_flags(&mut self, at: u32, flags: u16) {
        if self.state.instance(at).flags != flags {
            self.state.instance_mut(at).flags = flags;
        }
    }

    /// Acts on the net change to each touched effect, now that everything has settled.
    #[inline]
    pub(crate) fn report_effects(&mut self, index: TouchIx) {
        let slot = self.transaction.touches[index].slot;
        for touched in 0..self.transaction.touches[index].effects.len() {
            let TouchedEffect { effect, before, focus, .. } =
                self.transaction.touches[index].effects[touched];
            for position in self.focused(slot, effect, focus) {
                let key = self.state.key_at(slot, position);
                let instance = self.state.instance(key.at);
                let counts = instance.is(InstanceFlag::Counts);
                let is_unchanged = counts == instance.is(InstanceFlag::WasCounting)
                    && instance.is_paused() == instance.is(InstanceFlag::WasPaused)
                    && (instance.is(InstanceFlag::Started) || instance.is(InstanceFlag::Dormant))
                    && !instance.is(InstanceFlag::Retimed);
                if !is_unchanged && !instance.is(InstanceFlag::Spent) {
                    self.conclude_instance(key);
                }
            }
            let totals = before.map(|before| (before.total, self.reader().current_total(slot, effect)));
            if let Some((_, total)) = totals.filter(|(old, new)| old != new) {
                let effect = self.book.id(effect);
                self.record_in_place(slot, || Detail::TotalChanged { effect, total });
            }
        }
    }

    #[inline]
    fn conclude_instance(&mut self, key: InstanceKey) {
        let mut instance = *self.state.instance(key.at);
        let effect = &self.book.effects[instance.effect];
        let counts = instance.is(InstanceFlag::Counts);
        let wakes = !instance.is(InstanceFlag::Started) && !instance.is(InstanceFlag::Dormant);
        if wakes {
            instance.set(InstanceFlag::Started, true);
            self.announce(key);
            if !effect.on_apply.is_empty() {
                let frame = self.instance_frame(key);
                self.follow_up_with(key.slot, Rank::Effect, Routine::Apply(instance.effect), frame);
            }
        }
        if effect.period.is_some() {
            let resumes = instance.is(InstanceFlag::WasPaused) && !instance.is_paused();
            if resumes && effect.on_resume != OnResume::Keep {
                let period = effect.period_in(self.state.cells(effect, &instance));
                instance.next_pulse = self.state.clock_now(key.slot, effect.clock).saturating_add(period);
            } else if counts && !instance.is(InstanceFlag::WasCounting) {
                instance.next_pulse = self.next_pulse_in_rhythm(key.slot, &instance);
            }
            let is_new = wakes || instance.is(InstanceFlag::New);
            if counts
                && ((is_new && effect.pulse_on_apply) || (resumes && effect.on_resume == OnResume::Pulse))
            {
                self.follow_up(key.slot, Rank::Effect, Task::Pulse(key));
            }
        }
        let needs_timer = instance.is(InstanceFlag::Retimed) || effect.period.is_some();
        instance.set(InstanceFlag::WasCounting, counts);
        instance.set(InstanceFlag::WasPaused, instance.is_paused());
        instance.set(InstanceFlag::New, false);
        instance.set(InstanceFlag::Retimed, false);
        *self.state.instance_mut(key.at) = instance;
        if needs_timer {
            self.set_timer(self.reader().instance_timer(key));
        }
    }
}
