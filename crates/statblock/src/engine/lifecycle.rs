//! Spawning and despawning.

use smallvec::SmallVec;

use super::{Engine, OnFault, ResolvedArgs};
use crate::api::{Detail, RemovalCause, With};
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::{Entity, EntityRef};
use crate::base::ids::{CueIx, KitId};
use crate::base::limits;
use crate::query::{EvalContext, Reader};
use crate::rules::CounterKind;
use crate::state::{HoldKind, InstanceKey, Owner, Slot, Watcher};

impl Engine<'_> {
    pub(super) fn spawn(&mut self, kit: Option<&With<KitId>>) -> Result<Entity, Error> {
        let full = || {
            Error::text(ErrorKind::LimitReached, format_args!("a world holds {} entities", limits::ENTITIES))
        };
        let slot = self.state.make().ok_or_else(full)?;
        let on_fault = if kit.is_some() { OnFault::Refuse } else { OnFault::Report };
        match self.transact(on_fault, |engine| engine.stage_spawn(slot, kit)) {
            Ok(()) => Ok(self.reader().entity(slot)),
            Err(error) => {
                self.state.unmake(slot);
                self.events.history.forget(slot.0);
                Err(error)
            }
        }
    }

    fn stage_spawn(&mut self, slot: Slot, kit: Option<&With<KitId>>) -> Result<(), Error> {
        let birth = self.state.next_serial()?;
        self.state.set_birth(slot, birth);
        let dirty_index = self.mark_dirty(slot);
        self.transaction.dirty_entities[dirty_index].is_spawning = true;
        let index = kit.map(|kit| self.reader().index(kit.what)).transpose()?;
        self.state.set_kit(slot, index);
        self.fit_pools_to_kit(dirty_index);
        if let Some((kit, index)) = kit.zip(index) {
            let kind = HoldKind::Kit(index);
            let (values, context) = self.given(slot, &kit.given, kind)?;
            let serial = self.add_hold(slot, kind, &values, context.source)?;
            // There is no state from before a spawn, so the kit's effects see the kit's own tags.
            self.commit_deferred(dirty_index, OnFault::Refuse)?;
            self.hold_entries(slot, kind, serial, &values, &context, OnFault::Refuse)?;
        }
        let context =
            EvalContext::new(Owner::Hold(HoldKind::Innate), EntityRef::NONE, self.state.reference(slot));
        self.hold_entries(
            slot,
            HoldKind::Innate,
            HoldKind::INNATE_SERIAL,
            &ResolvedArgs::default(),
            &context,
            OnFault::Report,
        )
    }

    pub(super) fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        let slot = self.reader().slot(entity)?;
        let was_alive = !self.state.is_dead(slot);
        let watchers: SmallVec<[Watcher; 4]> = self.state.watchers(slot).collect();
        self.with_sourced_instances(slot, |engine, sourced_instances| {
            for &sourced in &*sourced_instances {
                engine.remember_source(slot, sourced);
            }
            engine.discard(slot);
            engine.end_bound_to(entity.reference(), sourced_instances);
        });
        for watcher in watchers {
            self.lose_target(watcher, was_alive);
            self.finish_command();
        }
        Ok(())
    }

    /// Frees an entity with all that is on it, and releases its abilities' holds on others.
    fn discard(&mut self, slot: Slot) {
        let user = self.state.reference(slot);
        let counting_sources = self.counting_sources(slot);
        self.discard_instances(slot);
        self.discard_holds(slot);
        let aimed = self.discard_running(slot);
        for position in 0..self.state.counters_of(slot, CounterKind::Cue).len() {
            let cue = self
                .rules
                .id(CueIx(self.state.counters_of(slot, CounterKind::Cue)[position].counter.index()));
            self.record(slot, Detail::CueStopped { cue, source: None, magnitude: 0.0 });
        }
        self.state.free(slot);
        if !counting_sources.is_empty() {
            self.transact_surely(|engine| {
                counting_sources.iter().for_each(|&(source, effect)| engine.recount_holders(source, effect))
            });
            self.finish_command();
        }
        for (kind, target) in aimed {
            if self.state.find(target).is_some() {
                self.transact_surely(|engine| engine.release_ability_hold(kind, user, target));
                self.finish_command();
            }
        }
    }

    /// Ends the instances that are bound to a despawned source. One transaction each keeps the scratch space small.
    fn end_bound_to(&mut self, source: EntityRef, sourced_instances: &[InstanceKey]) {
        let is_bound = |reader: Reader<'_>, key| {
            reader.state.live_instance(key).is_some_and(|instance| {
                instance.source == source && reader.rules.effects[instance.effect].is_bound_to_source()
            })
        };
        let may_be_many = sourced_instances.len() > limits::SEPARATE_ENDINGS;
        for &sourced in sourced_instances {
            if is_bound(self.reader(), sourced) {
                self.end_without_actions(sourced, RemovalCause::Despawned, may_be_many, is_bound);
                self.finish_command();
            }
        }
    }
}
