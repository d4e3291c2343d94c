//! Shields meeting a hit.

use super::{HitPart, Passing};
use crate::api::{HitStage, RemovalCause};
use crate::base::ids::DamageTypeIx;
use crate::base::number;
use crate::engine::Engine;
use crate::rules::Listens;
use crate::state::{InstanceFlag, InstanceKey, Slot};

impl Engine<'_> {
    /// Spends shields on each part in turn, and leaves in the part what gets through.
    #[inline(never)]
    pub(super) fn absorb(&mut self, hit: &Passing<'_>, parts: &mut [HitPart]) {
        let rules = self.rules;
        for part in
            parts.iter_mut().filter(|part| part.kind.is_none_or(|kind| rules.damage_types[kind].shields))
        {
            self.review_early(hit.victim, Listens::SHIELD);
            while part.amount > 0.0
                && let Some((key, offset)) = self.next_shield(hit.victim, part.kind)
            {
                let instance = *self.state.instance(key.at);
                let effect = &rules.effects[instance.effect];
                let shield = self.state.shield(key.slot, effect, &instance);
                let is_used_up = number::at_least(part.amount, shield);
                let left = if is_used_up { 0.0 } else { shield - part.amount };
                self.mark_instance_dirty(instance.effect, key, instance.magnitude);
                match effect.moving_shield() {
                    Some(gauge) => self.set_gauge(key, gauge, left),
                    None => self.state.set_cell(key.at, offset, left.to_bits()),
                }
                part.amount = if number::at_most(part.amount, shield) { 0.0 } else { part.amount - shield };
                self.note_step(hit.payload, HitStage::Shield, part.kind, Some(instance.effect), part.amount);
                if is_used_up && instance.hold().is_none() {
                    self.transaction.actor = hit.from.source;
                    self.end_instance(key, RemovalCause::Spent);
                }
            }
        }
    }

    /// The shield that is spent next, and which of its cells has the amount.
    fn next_shield(&self, slot: Slot, kind: Option<DamageTypeIx>) -> Option<(InstanceKey, usize)> {
        let candidates = self
            .state
            .among(slot, self.rules.effect_index.listeners(Listens::SHIELD))
            .filter_map(|reference| {
                let effect = &self.rules.effects[reference.effect];
                let instance = self.state.instance(reference.at);
                let (absorb, offset) = effect.absorb.as_ref().zip(effect.layout.shield)?;
                let takes_type =
                    absorb.types.is_empty() || kind.is_some_and(|kind| absorb.types.contains(&kind));
                let is_spent = instance.hold().is_some() && self.state.shield(slot, effect, instance) == 0.0;
                let key = InstanceKey { slot, at: reference.at, serial: instance.serial };
                (takes_type && !is_spent && instance.is(InstanceFlag::Counts)).then_some((
                    std::cmp::Reverse(absorb.priority),
                    key,
                    offset,
                ))
            });
        candidates.min().map(|(_, key, offset)| (key, offset))
    }
}
