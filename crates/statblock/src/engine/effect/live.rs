//! Live capture: instances that keep reading their source and their holder.

use crate::base::error::Error;
use crate::base::ids::EffectIx;
use crate::engine::Engine;
use crate::rules::Listens;
use crate::state::{DirtyIx, EffectCursor, InstanceFlag, InstanceKey, Slot};

impl Engine<'_> {
    /// Adds an instance to its source's list of sourced instances, unless the source is also the holder.
    pub(crate) fn follow_source(&mut self, key: InstanceKey) {
        let Some(source) =
            self.state.find(self.state.instance(key.at).source).filter(|&source| source != key.slot)
        else {
            return;
        };
        // Links are not removed when an instance ends, but weeded out when their list is full.
        if self.state.is_full::<InstanceKey>(source) {
            self.with_sourced_instances(source, |engine, sourced_instances| {
                sourced_instances.retain(|sourced| *sourced != key);
                engine.state.replace(source, sourced_instances);
                engine.state.reserve::<InstanceKey>(source, sourced_instances.len(), key);
            });
        }
        self.state.push(source, key);
    }

    /// Lends `visit` a list of the instances elsewhere that are tied to this source, oldest first.
    pub(crate) fn with_sourced_instances(
        &mut self,
        slot: Slot,
        visit: impl FnOnce(&mut Self, &mut Vec<InstanceKey>),
    ) {
        let source = self.state.reference(slot);
        let mut sourced_instances = std::mem::take(&mut self.scratch.keys);
        let is_still_sourced = |key: &&InstanceKey| {
            self.state.live_instance(**key).is_some_and(|instance| instance.source == source)
        };
        sourced_instances.clear();
        sourced_instances.extend(self.state.list::<InstanceKey>(slot).iter().filter(is_still_sourced));
        sourced_instances.sort_unstable();
        sourced_instances.dedup();
        if sourced_instances.len() * 2 < self.state.list::<InstanceKey>(slot).len() {
            self.state.replace(slot, &sourced_instances);
        }
        visit(self, &mut sourced_instances);
        self.scratch.keys = sourced_instances;
    }

    #[inline(never)]
    pub(crate) fn invalidate_sourced(&mut self, slot: Slot) {
        self.with_sourced_instances(slot, |engine, sourced_instances| {
            for sourced in &*sourced_instances {
                if engine.rules.effects[engine.state.instance(sourced.at).effect].layout.follows {
                    let dirty_index = engine.mark_dirty(sourced.slot);
                    let dirty = &mut engine.transaction.dirty_entities[dirty_index];
                    dirty.has_stale_live = !dirty.is_cut_off;
                }
            }
        });
    }

    /// Stores the source's current values in the instance, for live formulas to read after the source despawns.
    pub(crate) fn remember_source(&mut self, source: Slot, key: InstanceKey) {
        let effect = &self.rules.effects[self.state.instance(key.at).effect];
        if effect.layout.last_seen != effect.layout.captures {
            self.state.note_change(key.slot);
            for (position, &query) in effect.captures.iter().enumerate() {
                let answer = self.reader().kept_answer(Some(source), query);
                self.state.set_cell(key.at, effect.layout.last_seen + position, answer.to_bits());
            }
        }
    }

    /// Evaluates the entity's live magnitudes, live modifiers and `active_if` conditions again.
    #[inline(never)]
    pub(crate) fn follow_live(&mut self, dirty_index: DirtyIx) {
        let slot = self.transaction.dirty_entities[dirty_index].slot;
        if !self.state.listens(slot, Listens::LIVE) {
            return;
        }
        let mut following = EffectCursor::new(self.rules.effect_index.listeners(Listens::LIVE));
        while let Some(effect) = following.next_effect(self.state, slot) {
            let definition = &self.rules.effects[effect];
            if definition.active_if.is_some() {
                self.set_unmet(slot, effect, self.reader().is_unmet(slot, definition));
            }
            for position in self.state.positions(slot, effect).filter(|_| definition.layout.follows) {
                let key = self.state.key_at(slot, position);
                let cells = self.command.cells.end();
                let Some(was_failing) =
                    self.state.live_instance(key).map(|instance| instance.is(InstanceFlag::Failing))
                else {
                    continue;
                };
                let followed = self.follow(key);
                self.command.cells.0.truncate(cells as usize);
                if followed.is_err() != was_failing {
                    self.state.instance_mut(key.at).set(InstanceFlag::Failing, !was_failing);
                    followed.unwrap_or_else(|error| self.report_fault(slot, &error));
                }
            }
        }
    }

    fn set_unmet(&mut self, slot: Slot, effect: EffectIx, is_unmet: bool) {
        for position in self.state.positions(slot, effect) {
            let at = self.state.key_at(slot, position).at;
            if self.state.instance(at).is(InstanceFlag::Unmet) != is_unmet {
                self.mark_effect_dirty(slot, effect);
                self.state.instance_mut(at).set(InstanceFlag::Unmet, is_unmet);
            }
        }
    }

    /// A formula that fails keeps its last value, and the others go on.
    fn follow(&mut self, key: InstanceKey) -> Result<(), Error> {
        let instance = *self.state.instance(key.at);
        let effect = &self.rules.effects[instance.effect];
        let mut context = self.instance_context(key);
        let mut result = Ok(());
        if effect.magnitude_follows() && !instance.is(InstanceFlag::GivenMagnitude) {
            let share = effect
                .layout
                .resistance
                .map_or(1.0, |offset| self.command.cells.number(context.params, offset));
            let location = context.owner.key("magnitude");
            let magnitude = self.number(&effect.magnitude, &self.viewed(&context, true), &location);
            match magnitude
                .and_then(|magnitude| self.modified_magnitude(effect, magnitude, &context))
                .and_then(|magnitude| location.check(self.rules, effect.resisted(magnitude, share)))
            {
                Ok(magnitude) if magnitude != instance.magnitude => {
                    self.mark_effect_dirty(key.slot, instance.effect);
                    self.state.instance_mut(key.at).magnitude = magnitude;
                    context.magnitude = magnitude;
                }
                unchanged => result = unchanged.map(drop),
            }
        }
        for (index, modifier) in effect.modifiers.iter().enumerate() {
            let Some(offset) = effect.layout.modifiers[index].filter(|_| modifier.live) else { continue };
            match self.resolve_modifier(effect, index, &context) {
                Ok(value) if value.to_bits() != self.state.cell(&instance, offset) => {
                    self.mark_effect_dirty(key.slot, instance.effect);
                    self.state.set_cell(key.at, offset, value.to_bits());
                }
                unchanged => result = result.and(unchanged.map(drop)),
            }
        }
        result
    }
}
