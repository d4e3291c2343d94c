//! Asking early for the records that a command or a timer will need, in a world too large for the cache.

use super::Engine;
use crate::api::Hit;
use crate::base::ids::EffectId;
use crate::formula::Who;
use crate::rules::Effect;
use crate::state::{Cooldown, Counter, InstanceRef, Phase, Pool, Slot, SparseRecord, Timer};

impl Engine<'_> {
    /// `target` may be any slot, here and below: the handles have not been checked yet.
    #[inline]
    pub(super) fn prefetch_for_hit(&self, target: Slot, hit: &Hit) {
        let source = hit.source.map_or(target, |source| Slot(source.index));
        self.state.prefetch_likely_pool(target);
        self.state.prefetch_hot(target);
        self.state.prefetch_hot(source);
        let Some(kind) = hit.damage_type.and_then(|kind| self.rules.index(kind)) else { return };
        for &(who, attribute) in &self.rules.effect_index.funnel_reads[kind] {
            self.state.prefetch_attribute(if who == Who::Source { source } else { target }, attribute);
        }
    }

    #[inline]
    pub(super) fn prefetch_for_effect(&self, target: Slot, effect: EffectId) {
        self.state.prefetch_entity(target);
        let Some(effect) = self.rules.index(effect).map(|effect| &self.rules.effects[effect]) else { return };
        self.prefetch_modified(target, effect);
        self.state.prefetch_instances(target);
    }

    /// Fetches what an activation's checks need, and the first round of records for its actions.
    #[inline]
    pub(super) fn prefetch_for_checks(&self, user: Slot, target: Slot) {
        self.state.prefetch_entity(user);
        self.state.prefetch_entity(target);
        self.state.prefetch_list::<Counter>(user);
        self.state.prefetch_list::<Cooldown>(user);
    }

    /// An ability's actions can need almost anything of either party.
    #[inline(never)]
    pub(super) fn prefetch_for_actions(&self, user: Slot, target: Slot) {
        for slot in [user, target] {
            self.state.prefetch_list::<Pool>(slot);
            self.state.prefetch_list::<InstanceRef>(slot);
        }
        self.state.prefetch_list::<Counter>(target);
        self.state.prefetch_instance(self.state.next_instance_place());
        self.state.prefetch_attributes(user);
        self.state.prefetch_attributes(target);
        self.state.prefetch_instances(target);
        self.state.prefetch_instances(user);
    }

    /// Call before each timer. A coming timer passes through three rounds, a few timers apart, since each round
    /// tells where the records of the next are.
    #[inline(never)]
    pub(super) fn prefetch_for_timers(&self) {
        const TIMERS_APART: usize = 2;
        let timers = &self.state.timers;
        if let Some(timer) = timers.coming(3 * TIMERS_APART) {
            self.prefetch_first_round(timer);
        }
        if let Some(timer) = timers.coming(2 * TIMERS_APART) {
            self.prefetch_second_round(timer);
        }
        if let Some(timer) = timers.coming(TIMERS_APART).filter(|timer| timer.order.phase() == Phase::Expiry)
        {
            self.state.prefetch_instances(timer.slot);
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn prefetch_first_round(&self, timer: &Timer) {
        match timer.order.phase() {
            Phase::Pulse => {
                self.state.prefetch_instance(timer.subject);
                self.state.prefetch_hot(timer.slot);
                self.state.prefetch_likely_pool(timer.slot);
            }
            Phase::Expiry => {
                self.state.prefetch_instance(timer.subject);
                self.state.prefetch_entity(timer.slot);
            }
            Phase::Vital | Phase::AbilityEnd => self.state.prefetch_entity(timer.slot),
            Phase::Spent | Phase::Bulk => {}
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn prefetch_second_round(&self, timer: &Timer) {
        let state = &*self.state;
        match timer.order.phase() {
            Phase::Pulse => {
                let instance = state.instance(timer.subject);
                if !instance.source.is_none() {
                    state.prefetch_cells(instance);
                    state.prefetch_hot(Slot(instance.source.index));
                    state.prefetch_attributes(timer.slot);
                }
            }
            Phase::Expiry => {
                state.prefetch_list::<InstanceRef>(timer.slot);
                self.prefetch_modified(timer.slot, &self.rules.effects[state.instance(timer.subject).effect]);
            }
            Phase::Vital => state.prefetch_list::<Pool>(timer.slot),
            Phase::AbilityEnd => {
                state.prefetch_list::<SparseRecord>(timer.slot);
                state.prefetch_attributes(timer.slot);
            }
            Phase::Spent | Phase::Bulk => {}
        }
    }

    /// What an effect changes on its holder as it comes or goes.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn prefetch_modified(&self, slot: Slot, effect: &Effect) {
        for attribute in effect.modified_attributes().take(4) {
            self.state.prefetch_attribute(slot, attribute);
        }
        if !effect.layout.counters.is_empty() {
            self.state.prefetch_list::<Counter>(slot);
        }
    }
}
