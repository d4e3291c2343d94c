//! Asking early for the records that a command or a timer will need, in a world too large for the cache.

use super::Engine;
use crate::api::Hit;
use crate::base::ids::EffectId;
use crate::formula::Who;
use crate::rules::Effect;
use crate::state::{Cooldown, Counter, InstanceRef, Phase, Pool, Slot, SparseRecord};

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
        self.state.prefetch_attributes(user);
        self.state.prefetch_attributes(target);
        self.state.prefetch_instances(target);
        self.state.prefetch_instances(user);
    }

    /// Fetches for the next few timers, and gives how many. It takes several rounds, since the records of one round
    /// hold the addresses for the next.
    #[inline(never)]
    pub(super) fn prefetch_for_timers(&self) -> usize {
        const GROUP: usize = 32;
        let state = &*self.state;
        let batch = state.timers.batch().rchunks(GROUP).next().unwrap_or_default();
        for timer in batch.iter().rev() {
            match timer.order.phase() {
                Phase::Pulse => {
                    state.prefetch_instance(timer.subject);
                    state.prefetch_hot(timer.slot);
                    state.prefetch_likely_pool(timer.slot);
                }
                Phase::Expiry => {
                    state.prefetch_instance(timer.subject);
                    state.prefetch_entity(timer.slot);
                }
                Phase::Vital | Phase::AbilityEnd => state.prefetch_entity(timer.slot),
                Phase::Bulk => {}
            }
        }
        let mut has_third_round = false;
        for timer in batch.iter().rev() {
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
                    self.prefetch_modified(
                        timer.slot,
                        &self.rules.effects[state.instance(timer.subject).effect],
                    );
                    has_third_round = true;
                }
                Phase::Vital => state.prefetch_list::<Pool>(timer.slot),
                Phase::AbilityEnd => {
                    state.prefetch_list::<SparseRecord>(timer.slot);
                    state.prefetch_attributes(timer.slot);
                }
                Phase::Bulk => {}
            }
        }
        if has_third_round {
            for timer in batch.iter().rev().filter(|timer| timer.order.phase() == Phase::Expiry) {
                state.prefetch_instances(timer.slot);
            }
        }
        batch.len()
    }

    /// What an effect changes on its holder as it comes or goes.
    #[inline(always)]
    fn prefetch_modified(&self, slot: Slot, effect: &Effect) {
        for modifier in effect.modifiers.iter().take(4) {
            self.state.prefetch_attribute(slot, modifier.attribute);
        }
        if !effect.layout.counters.is_empty() {
            self.state.prefetch_list::<Counter>(slot);
        }
    }
}
