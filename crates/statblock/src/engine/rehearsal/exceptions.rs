//! Where the mechanics ask a rehearsal to step in. Outside a rehearsal, each costs one test of a pointer.

use super::Applied;
use crate::api::RemovalCause;
use crate::base::ids::{AbilityIx, EffectIx, VitalIx};
use crate::base::time::{NEVER, Nanos};
use crate::engine::Engine;
use crate::query::EvalContext;
use crate::state::{InstanceFlag, InstanceKey, Slot};

impl Engine<'_> {
    #[inline(always)]
    pub(crate) fn is_rehearsing(&self) -> bool {
        self.rehearsal.is_some()
    }

    /// The entity's ability that is asked about. That ability needs no grant, and can always be paid for.
    #[inline(always)]
    pub(crate) fn rehearsed_ability(&self, slot: Slot) -> Option<AbilityIx> {
        let (user, ability) = self.rehearsal.as_ref()?.run.subject?;
        (user == slot).then_some(ability)
    }

    /// Call before an activation's checks. Says whether to skip the checks, as the use that is asked about does.
    #[inline(always)]
    pub(crate) fn waives_checks(&mut self, slot: Slot, ability: AbilityIx) -> bool {
        self.is_rehearsing() && self.note_activation(slot, ability)
    }

    #[cold]
    fn note_activation(&mut self, slot: Slot, ability: AbilityIx) -> bool {
        let Some(rehearsal) = &mut self.rehearsal else { return false };
        let run = &mut rehearsal.run;
        let is_by_user = run.subject.is_none_or(|(user, _)| user == slot);
        let is_subject = run.subject.is_some() && run.abilities.is_empty();
        if is_by_user && !self.command.cause.is_triggered && !run.abilities.contains(&ability) {
            run.abilities.push(ability);
        }
        is_subject
    }

    /// Call before an application looks at the instances that are there.
    #[inline(always)]
    pub(crate) fn before_application(&mut self, slot: Slot, effect: EffectIx, from: &EvalContext) {
        if self.is_rehearsing() {
            self.make_room(slot, effect, from);
        }
    }

    /// An effect that acts over time lands as if it were the first of its kind, since an instance from before the
    /// rehearsal could outrank it or stack with it. The formulas of this transaction still see the old instances.
    #[cold]
    fn make_room(&mut self, slot: Slot, index: EffectIx, from: &EvalContext) {
        let Some(rehearsal) = &mut self.rehearsal else { return };
        let run = &mut rehearsal.run;
        let is_subject = run.subject.is_none() && run.effects.is_empty();
        if !is_subject && !run.counts(from.owner.effect(), from.ability) {
            return;
        }
        if !run.effects.contains(&index) {
            run.effects.push(index);
        }
        let effect = &self.rules.effects[index];
        if !is_subject && effect.period.is_none() && effect.on_expire.is_empty() {
            return;
        }
        let old: Vec<InstanceKey> = self
            .state
            .instances_of(slot, index)
            .filter(|(key, instance)| key.serial <= run.old_serial && !instance.is(InstanceFlag::Spent))
            .map(|(key, _)| key)
            .collect();
        for key in old {
            // An instance that never started ends unnoticed.
            self.state.instance_mut(key.at).set(InstanceFlag::Started, false);
            self.end_instance(key, RemovalCause::Replaced);
        }
    }

    /// Call once an application has its numbers and its instance, before its actions run.
    #[inline(always)]
    pub(crate) fn after_landing(&mut self, effect: EffectIx, context: &EvalContext, duration: Option<Nanos>) {
        if self.is_rehearsing() {
            self.note_landing(effect, context, duration);
        }
    }

    #[cold]
    fn note_landing(&mut self, index: EffectIx, context: &EvalContext, duration: Option<Nanos>) {
        let Some(rehearsal) = &mut self.rehearsal else { return };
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
    #[inline(always)]
    pub(crate) fn spares(&self, vital: VitalIx) -> bool {
        self.is_rehearsing() && self.rules.health == Some(vital)
    }
}
