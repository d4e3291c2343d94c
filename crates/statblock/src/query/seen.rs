//! Questions about single instances and their sources. While a transaction is staged, they are answered as of before it.

use smallvec::SmallVec;

use super::Reader;
use crate::base::handle::EntityRef;
use crate::base::ids::EffectIx;
use crate::base::time::{self, NEVER};
use crate::formula::{Matcher, Query};
use crate::state::{DirtyEntity, Instance, InstanceFlag, InstanceKey, Slot};

/// Each entity with the serial of its oldest instance that links it, in the order of those serials.
pub(crate) type Holders = SmallVec<[(u64, Slot); 16]>;

impl<'a> Reader<'a> {
    /// What the transaction has done to the entity, unless formulas are to see that.
    pub(super) fn unseen_changes(self, slot: Slot) -> Option<&'a DirtyEntity> {
        let dirty_entities = self.before.filter(|dirty_entities| !dirty_entities.is_in_hook)?;
        Some(&dirty_entities[dirty_entities.find(self.state, slot)?])
    }

    /// Visits the entity's instances of the effects in a sorted list, each with a slice that starts with its cells.
    /// Only effects that are `is_read_by_instance` are seen as of before the transaction.
    pub(crate) fn visit_seen(
        self,
        slot: Slot,
        effects: &[EffectIx],
        mut visit: impl FnMut(&Instance, &[u64]),
    ) {
        let changes = self.unseen_changes(slot);
        let is_kept = |effect| {
            changes.is_some_and(|dirty| {
                dirty.find_effect(effect).is_ok_and(|at| dirty.effects[at].earlier.is_some())
            })
        };
        for reference in self.state.among(slot, effects).filter(|reference| !is_kept(reference.effect)) {
            let instance = self.state.instance(reference.at);
            visit(instance, self.state.cells(&self.rules.effects[reference.effect], instance));
        }
        let Some((changes, all)) = changes.zip(self.before) else { return };
        let wanted = changes.effects.iter().filter(|changed| effects.binary_search(&changed.effect).is_ok());
        for (start, end) in wanted.filter_map(|changed| changed.earlier) {
            for instance in &all.earlier[start as usize..end as usize] {
                visit(instance, &all.earlier_cells[instance.cells as usize..]);
            }
        }
    }

    /// `stacks`, `total`, `remaining`, `shield` or `effects`, over the instances that `by` applied, or over all.
    pub(crate) fn answer_by(self, slot: Option<Slot>, query: Query, by: Option<EntityRef>) -> f64 {
        let matcher = if let Query::Effects(matcher) = query {
            Some(matcher)
        } else {
            query.effect().map(Matcher::Effect)
        };
        let Some((slot, matcher)) = slot.zip(matcher).filter(|_| by != Some(EntityRef::NONE)) else {
            return 0.0;
        };
        let mut answer = 0.0;
        self.visit_seen(slot, self.rules.matching(&matcher), |instance, cells| {
            let effect = &self.rules.effects[instance.effect];
            let counts = instance.is(InstanceFlag::Counts);
            match query {
                _ if by.is_some_and(|by| instance.source != by) => {}
                Query::Stacks(_) => answer += f64::from(instance.stacks),
                Query::Remaining(_) if instance.ends() != NEVER => {
                    let left = time::until(instance.ends(), self.state.clock_now(slot, effect.clock));
                    answer = crate::base::number::max(answer, time::to_seconds(left));
                }
                Query::Total(_) if counts => answer += instance.magnitude * f64::from(instance.stacks),
                Query::Shield(_) if counts => answer += effect.shield_in(cells, || self.state.own_now(slot)),
                Query::Effects(_) if counts => answer += 1.0,
                _ => {}
            }
        });
        answer
    }

    /// The living entities that hold a matching instance in force from `source`.
    pub(crate) fn holders(self, source: Slot, matcher: Matcher) -> Holders {
        let effects = self.rules.matching(&matcher);
        let mut slots: SmallVec<[Slot; 16]> = SmallVec::new();
        if effects.iter().all(|&effect| self.rules.effects[effect].has_counted_holders)
            && !self.host.is_replica()
        {
            slots.extend(self.state.list::<InstanceKey>(source).iter().map(|key| key.slot).chain([source]));
            slots.sort_unstable();
            slots.dedup();
        } else {
            // Only a console asks about an effect that the rules never ask about, and a client links no remote holder.
            slots.extend(self.state.slots());
        }
        let source = self.state.reference(source);
        let mut holders = Holders::new();
        for &slot in
            slots.iter().filter(|&&slot| slot.0 < self.state.slot_count() && !self.state.is_dead(slot))
        {
            let mut oldest = None;
            self.visit_seen(slot, effects, |instance, _| {
                if instance.is(InstanceFlag::Counts) && instance.source == source {
                    oldest = Some(instance.serial.min(oldest.unwrap_or(u64::MAX)));
                }
            });
            if let Some(serial) = oldest {
                holders.push((serial, slot));
            }
        }
        holders.sort_unstable();
        holders
    }

    /// The source of the holder's newest matching instance in force. It may have despawned, or be nobody.
    pub(crate) fn source_of(self, holder: EntityRef, matcher: Matcher) -> EntityRef {
        let mut newest = (0, EntityRef::NONE);
        if let Some(slot) = self.state.find(holder) {
            self.visit_seen(slot, self.rules.matching(&matcher), |instance, _| {
                if instance.is(InstanceFlag::Counts) && instance.serial > newest.0 {
                    newest = (instance.serial, instance.source);
                }
            });
        }
        newest.1
    }
}
