//! Ending instances and taking stacks from them.

use std::ops::Range;

use crate::api::RemovalCause;
use crate::base::error::Error;
use crate::base::ids::{EffectIx, TagIx};
use crate::base::{limits, sort, time};
use crate::engine::{Engine, OnFault, Rank, Routine, Sources};
use crate::formula::Var;
use crate::query::Reader;
use crate::rules::{Effect, Listens, Mode};
use crate::state::{
    CueSource, Instance, InstanceFlag, InstanceKey, InstanceRef, Owner, Slot, SparseKey, SparseRecord,
};

impl Engine<'_> {
    #[inline]
    pub(crate) fn end_instance(&mut self, key: InstanceKey, cause: RemovalCause) {
        let effect = self.state.instance(key.at).effect;
        let position = self.state.position(effect, key);
        if self.retire(key, cause) {
            self.state.remove::<InstanceRef>(key.slot, position);
            self.state.stop_listening(self.rules, key.slot, effect);
        }
    }

    /// Ends an instance in a transaction of its own. If many instances on the holder match `alike`, that transaction
    /// ends them all. `may_be_many` spares the search where the caller knows that few can match.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn end_without_actions(
        &mut self,
        key: InstanceKey,
        cause: RemovalCause,
        may_be_many: bool,
        alike: impl Fn(Reader<'_>, InstanceKey) -> bool,
    ) {
        let slot = key.slot;
        let count = self.state.list::<InstanceRef>(slot).len();
        let is_pile = may_be_many && count > limits::SEPARATE_ENDINGS && self.is_pile(key, &alike);
        self.transact_surely(|engine| {
            if is_pile {
                engine.end_at(slot, 0..count, cause, &alike)
            } else {
                engine.end_instance(key, cause)
            }
        });
    }

    /// Whether enough instances match `alike` to end them together. The search pays only for an instance that is part
    /// of a sum, since ending such an instance visits the others anyway.
    #[cold]
    fn is_pile(&self, key: InstanceKey, alike: impl Fn(Reader<'_>, InstanceKey) -> bool) -> bool {
        let instance = self.state.instance(key.at);
        let effect = &self.rules.effects[instance.effect];
        let is_summed = !effect.modifiers.is_empty() || instance.magnitude != 0.0 || effect.is_queried;
        let positions = 0..self.state.list::<InstanceRef>(key.slot).len();
        let mut ending =
            positions.filter(|&position| alike(self.reader(), self.state.key_at(key.slot, position)));
        is_summed && ending.nth(limits::SEPARATE_ENDINGS).is_some()
    }

    /// Ends the matching instances at these positions of the entity's list, in that order.
    fn end_at(
        &mut self,
        slot: Slot,
        positions: Range<usize>,
        cause: RemovalCause,
        matches: impl Fn(Reader<'_>, InstanceKey) -> bool,
    ) {
        let mut listened = Listens::empty();
        let mut has_freed = false;
        for position in positions.clone() {
            let key = self.state.key_at(slot, position);
            if matches(self.reader(), key) && self.retire(key, cause) {
                has_freed = true;
                listened |= self.rules.effect_index.listens[self.state.instance(key.at).effect];
            }
        }
        if has_freed {
            self.state.unlist_freed(slot, positions);
        }
        if !listened.is_empty() {
            self.state.rebuild_listens(self.rules, slot);
        }
    }

    /// Ends an instance, but leaves its entry in the entity's list. Says whether the instance was freed: a held
    /// instance stays, spent, until its hold is released.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn retire(&mut self, key: InstanceKey, cause: RemovalCause) -> bool {
        let rules = self.rules;
        let instance = *self.state.instance(key.at);
        let effect = &rules.effects[instance.effect];
        self.mark_instance_dirty(instance.effect, key, instance.magnitude);
        if instance.is(InstanceFlag::Granting) {
            let by = CueSource { source: instance.source, magnitude: instance.magnitude };
            self.defer_counters(key.slot, effect.layout.counters.iter().copied(), false, by);
        }
        self.announce_end(key, cause);
        if effect.layout.commands_reach_source {
            self.after_ending(key, cause);
        }
        let stays = instance.hold().is_some() && cause != RemovalCause::Released;
        if stays {
            let flags = InstanceFlag::Held as u16 | InstanceFlag::Spent as u16;
            let spent = self.state.instance_mut(key.at);
            spent.flags = flags;
            spent.stacks = 0;
        } else {
            self.state.free_instance(effect, key.at);
        }
        for &table in effect.diminishing.iter().filter(|_| instance.hold().is_none()) {
            if let Some(SparseRecord::Diminished { count, .. }) =
                self.state.sparse_record(key.slot, SparseKey::Diminished(table))
            {
                let resets = self
                    .state
                    .own_now(key.slot)
                    .saturating_add(time::from_seconds(rules.diminishing[table].reset));
                self.state.set_sparse_record(key.slot, SparseRecord::Diminished { table, count, resets });
            }
        }
        !stays
    }

    /// What an ending sets off beyond its holder. Call while the instance is still there.
    #[inline(never)]
    fn after_ending(&mut self, key: InstanceKey, cause: RemovalCause) {
        let instance = *self.state.instance(key.at);
        let effect = &self.rules.effects[instance.effect];
        if !effect.holder_dependents.is_empty() {
            self.recount_holders(instance.source, instance.effect);
        }
        if !effect.on_remove.is_empty() && instance.is(InstanceFlag::Started) {
            let mut context = self.instance_context(key);
            context.other = self.transaction.actor;
            let number = Effect::ENDINGS.iter().position(|&name| name == cause.name());
            context.locals =
                self.command.cells.add_numbers([number.map_or(f64::NAN, |number| number as f64)]);
            self.follow_up_with(key.slot, Rank::Effect, Routine::Remove(instance.effect), context);
        }
    }

    pub(crate) fn announce_end(&mut self, key: InstanceKey, cause: RemovalCause) {
        let rules = self.rules;
        let instance = self.state.instance(key.at);
        if instance.is(InstanceFlag::Started) {
            let handle = self.reader().instance_id(key);
            let entity = self.reader().entity(key.slot);
            let now = self.state.now();
            self.events.push_in_place(now, entity, move || instance.end_event(rules, handle, cause, now));
        }
    }

    /// Frees the instances of an entity that is despawning. Nothing on it needs to settle.
    pub(crate) fn discard_instances(&mut self, slot: Slot) {
        for position in 0..self.state.list::<InstanceRef>(slot).len() {
            let key = self.state.key_at(slot, position);
            self.announce_end(key, RemovalCause::Despawned);
            self.state.free_instance(&self.rules.effects[self.state.instance(key.at).effect], key.at);
        }
    }

    /// Ends those of an effect's instances that match, oldest first.
    pub(crate) fn end_where(
        &mut self,
        slot: Slot,
        effect: EffectIx,
        cause: RemovalCause,
        matches: impl Fn(&Instance) -> bool,
    ) {
        let positions = self.state.positions(slot, effect);
        self.end_at(slot, positions, cause, |reader, key| matches(reader.state.instance(key.at)));
    }

    pub(crate) fn end_unheld(&mut self, slot: Slot, effect: EffectIx, by: Sources, cause: RemovalCause) {
        self.end_where(slot, effect, cause, |instance| {
            instance.hold().is_none() && by.include(instance.source)
        });
    }

    /// Gives how many effects were removed.
    pub(crate) fn cleanse(&mut self, slot: Slot, tag: TagIx, count: Option<u32>, by: Sources) -> u32 {
        let rules = self.rules;
        let mut found = std::mem::take(&mut self.scratch.applied);
        found.clear();
        for reference in self.state.list::<InstanceRef>(slot) {
            let effect = &rules.effects[reference.effect];
            let instance = self.state.instance(reference.at);
            if instance.hold().is_none()
                && by.include(instance.source)
                && rules.any_under(&effect.tags, &[tag])
            {
                let applied = self.state.last_applied(effect, instance);
                match found.last_mut() {
                    Some((latest, same)) if *same == reference.effect => *latest = applied.max(*latest),
                    _ => found.push((applied, reference.effect)),
                }
            }
        }
        sort::by(&mut found, |a, b| b.cmp(a));
        found.truncate(count.map_or(usize::MAX, |count| count as usize));
        found.iter().for_each(|&(_, effect)| self.end_unheld(slot, effect, by, RemovalCause::Cleansed));
        let removed = found.len() as u32;
        self.scratch.applied = found;
        removed
    }

    /// Takes stacks from the oldest unheld instances first. `None` takes all stacks.
    pub(crate) fn remove_stacks(
        &mut self,
        slot: Slot,
        effect: EffectIx,
        stacks: Option<u32>,
        by: Sources,
    ) -> Result<(), Error> {
        let Some(mut left) = stacks else {
            self.end_unheld(slot, effect, by, RemovalCause::Removed);
            return Ok(());
        };
        while left > 0 {
            let oldest = self
                .state
                .instances_of(slot, effect)
                .find(|(_, instance)| instance.hold().is_none() && by.include(instance.source));
            let Some((key, &Instance { stacks, .. })) = oldest else { break };
            if stacks > left {
                return self.restack(key, stacks - left, OnFault::Refuse);
            }
            left -= stacks;
            self.end_instance(key, RemovalCause::Removed);
        }
        Ok(())
    }

    pub(crate) fn change_stacks(&mut self, key: InstanceKey, change: i64) -> Result<(), Error> {
        let Some(&instance) = self.state.live_instance(key) else { return Ok(()) };
        let effect = &self.rules.effects[instance.effect];
        let mut stacks = i64::from(instance.stacks).saturating_add(change).clamp(0, u32::MAX.into()) as u32;
        if change > 0 && effect.stacking.mode == Mode::Count {
            let context = self.instance_context(key);
            stacks = stacks
                .min(self.stack_limit(effect, &self.viewed(&context, effect.live))?)
                .max(instance.stacks);
        }
        if stacks == 0 {
            self.end_instance(key, RemovalCause::Spent);
        } else if stacks != instance.stacks {
            self.restack(key, stacks, OnFault::Refuse)?;
        }
        Ok(())
    }

    /// Fails if magnitude × stacks, summed over the effect's instances, could overflow now that this one has changed.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn check_total(&self, key: InstanceKey) -> Result<(), Error> {
        let &Instance { effect, magnitude, .. } = self.state.instance(key.at);
        if magnitude.abs() < limits::SAFE_MAGNITUDE {
            Ok(())
        } else {
            self.check_large_total(key.slot, effect)
        }
    }

    #[cold]
    fn check_large_total(&self, slot: Slot, effect: EffectIx) -> Result<(), Error> {
        let sizes = self
            .state
            .instances_of(slot, effect)
            .map(|(_, known)| known.magnitude.abs() * f64::from(known.stacks));
        Owner::Effect(effect).key("magnitude").check(self.rules, sizes.sum()).map(drop)
    }

    /// Sets the stack count, and evaluates the modifiers that read `stacks` again.
    pub(super) fn restack(&mut self, key: InstanceKey, stacks: u32, on_fault: OnFault) -> Result<(), Error> {
        let index = self.state.instance(key.at).effect;
        let effect = &self.rules.effects[index];
        self.mark_instance_dirty(index, key, self.state.instance(key.at).magnitude);
        if std::mem::replace(&mut self.state.instance_mut(key.at).stacks, stacks) < stacks {
            self.check_total(key)?;
        }
        for (position, modifier) in effect.modifiers.iter().enumerate() {
            if let Some(offset) =
                effect.layout.modifiers[position].filter(|_| modifier.value.names(Var::Stacks))
            {
                let context = self.instance_context(key);
                let resolved = self.resolve_modifier(effect, position, &context);
                if let Some(value) = self.tolerate(key.slot, resolved, on_fault)? {
                    self.state.set_cell(key.at, offset, value.to_bits());
                }
            }
        }
        Ok(())
    }
}
