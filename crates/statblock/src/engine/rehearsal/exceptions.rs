//! Where the mechanics ask a rehearsal to step in. Outside a rehearsal, each costs one test of a pointer.

use super::Applied;
use crate::api::RemovalCause;
use crate::base::ids::{AbilityIx, EffectIx, VitalIx};
use crate::base::time::{NEVER, Nanos};
use crate::engine::Engine;
use crate::query::EvalContext;
use crate::rules::Mode;
use crate::state::{InstanceFlag, InstanceKey, Slot};

impl Engine<'_> {
    #[inline]
    pub(crate) fn is_rehearsing(&self) -> bool {
        self.rehearsal.is_some()
    }

    /// The entity's ability that is the subject. That ability runs on even if the entity is dead or stunned.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn rehearsed_ability(&self, slot: Slot) -> Option<AbilityIx> {
        let subject = &self.rehearsal.as_ref()?.subject;
        subject.ability.filter(|_| subject.actor == self.state.reference(slot))
    }

    /// Call before an application looks at the instances that are there.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn before_application(&mut self, slot: Slot, effect: EffectIx) {
        if let Some(rehearsal) = &self.rehearsal {
            self.make_room(slot, effect, rehearsal.run.old_serial);
        }
    }

    /// An effect that acts later lands as if it were the first of its kind. An old instance, for which no time passes,
    /// could otherwise outrank the new one or take its place. This transaction's formulas still see the old instances.
    #[cold]
    fn make_room(&mut self, slot: Slot, index: EffectIx, old_serial: u64) {
        let effect = &self.rules.effects[index];
        let acts_later =
            effect.period.is_some() || !effect.on_expire.is_empty() || !effect.on_remove.is_empty();
        if acts_later && effect.stacking.mode != Mode::Independent {
            self.end_old_instances(slot, index, old_serial);
        }
    }

    pub(super) fn end_old_instances(&mut self, slot: Slot, effect: EffectIx, old_serial: u64) {
        let old: Vec<InstanceKey> = self
            .state
            .instances_of(slot, effect)
            .filter(|(key, instance)| key.serial <= old_serial && !instance.is(InstanceFlag::Spent))
            .map(|(key, _)| key)
            .collect();
        for key in old {
            // An instance that never started ends unnoticed.
            self.state.instance_mut(key.at).set(InstanceFlag::Started, false);
            self.end_instance(key, RemovalCause::Replaced);
        }
    }

    /// Call once an application has its numbers and its instance, before its actions run.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn after_landing(&mut self, effect: EffectIx, context: &EvalContext, duration: Option<Nanos>) {
        if self.is_rehearsing() {
            self.note_landing(effect, context, duration);
        }
    }

    #[cold]
    fn note_landing(&mut self, index: EffectIx, context: &EvalContext, duration: Option<Nanos>) {
        // A hook that the subject meets can apply an effect first, but that application is nested.
        let Some(rehearsal) = self.rehearsal.as_mut().filter(|_| self.transaction.nesting == 0) else {
            return;
        };
        let effect = &self.rules.effects[index];
        let cells = &self.command.cells;
        rehearsal.run.applied.get_or_insert_with(|| Applied {
            magnitude: context.magnitude,
            duration,
            period: context
                .instance
                .map_or(NEVER, |_| effect.period_in(cells.slice(context.params, effect.layout.len))),
            params: (0..effect.params.len()).map(|position| cells.number(context.params, position)).collect(),
        });
    }

    /// Whether a loss that would empty this pool leaves the pool as it is, and counts as dealt in full. That way
    /// nobody dies before all the hits have come.
    #[inline]
    pub(crate) fn spares(&self, vital: VitalIx) -> bool {
        self.is_rehearsing() && self.rules.health == Some(vital)
    }
}
