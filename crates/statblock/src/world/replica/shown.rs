//! What a client's host has been told of an entity. Events of instances, tags, cues and attributes come from
//! comparing that with the present state, so a prediction, its confirmation, its undoing and a late join all need no
//! code of their own.

use std::time::Duration;

use crate::api::{Detail, RemovalCause};
use crate::base::handle::{EntityRef, InstanceId};
use crate::base::ids::{AttributeId, CueId, CueIx, EffectId, TagId, TagIx};
use crate::base::time;
use crate::persist::replica::change::usual_cause;
use crate::persist::replica::records::FIRST_PREDICTED;
use crate::query::Reader;
use crate::rules::{Audience, CounterKind};
use crate::state::{Instance, InstanceFlag, InstanceRef, Slot};

/// Holds ids instead of indices, so that two of these can be compared across a reload. Each list is sorted.
#[derive(Debug, Default)]
pub(super) struct Shown {
    instances: Vec<ShownInstance>,
    totals: Vec<(EffectId, f64)>,
    tags: Vec<TagId>,
    /// Each cue with the source and magnitude of the instance or ability that keeps the cue on.
    cues: Vec<(CueId, (EntityRef, f64))>,
    /// The attributes that may differ from the rules' default.
    attributes: Vec<(AttributeId, f64)>,
}

#[derive(Debug)]
struct ShownInstance {
    effect: EffectId,
    status: Option<TagId>,
    record: Instance,
    /// The serial in the handle that the host knows, which may be that of a predicted instance.
    handle: u32,
    /// When the instance ends, in the world's time.
    ends: time::Nanos,
}

/// The context for turning an entity's changes into events.
pub(super) struct EventDiff<'a, F> {
    pub reader: Reader<'a>,
    pub entity: EntityRef,
    /// By the low bits of the serial: the causes that the server or a prediction gave.
    pub causes: &'a [(u32, RemovalCause)],
    pub report: F,
}

impl Shown {
    pub(super) fn of(reader: Reader<'_>, slot: Slot, audience: Audience) -> Self {
        let Reader { rules, state, .. } = reader;
        let records = state.list::<InstanceRef>(slot).iter().map(|reference| state.instance(reference.at));
        let records = records.filter(|record| rules.visibility.effects[record.effect] <= audience);
        let instances = records.clone().filter(|record| record.is(InstanceFlag::Started)).map(|&record| {
            let effect = &rules.effects[record.effect];
            ShownInstance {
                effect: rules.id(record.effect),
                status: effect.status.map(|tag| rules.id(tag)),
                record,
                handle: record.serial as u32,
                ends: state.world_time(slot, effect.clock, record.ends()),
            }
        });
        let mut effects: Vec<_> = records.clone().map(|record| record.effect).collect();
        effects.dedup();
        let counters = |kind| {
            let counters = state.counters_of(slot, kind).iter().map(|held| held.counter);
            counters.filter(|&counter| rules.shows_counter(audience, counter)).map(|counter| counter.index())
        };
        let cue = |cue| {
            let gives = |record: &&Instance| {
                record.is(InstanceFlag::Granting) && rules.effects[record.effect].cue == Some(cue)
            };
            let of_ability = (state.reference(slot), 0.0);
            (
                rules.id(cue),
                records.clone().find(gives).map_or(of_ability, |record| (record.source, record.magnitude)),
            )
        };
        let mut attributes = reader.own_attributes(slot).into_vec();
        attributes
            .extend(state.kit(slot).iter().flat_map(|&kit| &rules.kits[kit].values).map(|&(known, _)| known));
        attributes.retain(|&attribute| rules.visibility.attributes[attribute] <= audience);
        attributes.sort_unstable();
        attributes.dedup();
        Self {
            instances: instances.collect(),
            totals: effects
                .into_iter()
                .map(|effect| (rules.id(effect), reader.current_total(slot, effect)))
                .collect(),
            tags: counters(CounterKind::Tag).map(|tag| rules.id(TagIx(tag))).collect(),
            cues: counters(CounterKind::Cue).map(CueIx).map(cue).collect(),
            attributes: attributes
                .into_iter()
                .map(|known| (rules.id(known), reader.attribute(slot, known)))
                .collect(),
        }
    }

    /// The handle that the host knows an instance by.
    pub(super) fn handle_of(&self, instance: InstanceId) -> Option<InstanceId> {
        let known = self.instances.iter().find(|known| known.record.serial as u32 == instance.serial)?;
        Some(InstanceId { serial: known.handle, ..instance })
    }

    /// The instances whose handles are not their serials.
    pub(super) fn aliases(&self) -> impl Iterator<Item = (u64, u32)> {
        let renamed = self.instances.iter().filter(|known| known.handle != known.record.serial as u32);
        renamed.map(|known| (known.record.serial, known.handle))
    }

    /// Reports an event for each difference from `old`, which is `None` for an entity that has just appeared.
    pub(super) fn report(&mut self, old: Option<&Self>, diff: &mut EventDiff<'_, impl FnMut(Detail)>) {
        let is_new = old.is_none();
        let nothing = Self::default();
        let old = old.unwrap_or(&nothing);
        let reader = diff.reader;
        self.report_instances(old, diff);
        let report = &mut diff.report;
        for (effect, _, total) in differences(&old.totals, &self.totals, |_| 0.0) {
            report(Detail::TotalChanged { effect, total });
        }
        let lacks_tag = |shown: &Self, tag| shown.tags.binary_search(tag).is_err();
        old.tags.iter().filter(|tag| lacks_tag(self, tag)).for_each(|&tag| report(Detail::TagLost { tag }));
        self.tags.iter().filter(|tag| lacks_tag(old, tag)).for_each(|&tag| report(Detail::TagGained { tag }));
        let lacks_cue =
            |shown: &Self, cue| shown.cues.binary_search_by_key(cue, |&(known, _)| known).is_err();
        for &(cue, (source, magnitude)) in old.cues.iter().filter(|(cue, _)| lacks_cue(self, cue)) {
            report(Detail::CueStopped { cue, source: reader.handle(source), magnitude });
        }
        for &(cue, (source, magnitude)) in self.cues.iter().filter(|(cue, _)| lacks_cue(old, cue)) {
            report(Detail::CueStarted { cue, source: reader.handle(source), magnitude });
        }
        let default =
            |id| reader.rules.index(id).map_or(0.0, |attribute| reader.rules.attributes[attribute].default);
        for (attribute, old, new) in differences(&old.attributes, &self.attributes, default) {
            if !is_new && reader.rules.index(attribute).is_some() {
                report(Detail::AttributeChanged { attribute, old, new });
            }
        }
    }

    /// Reports the end of every status and cue, as a despawn does.
    pub(super) fn report_removal(&self, diff: &mut EventDiff<'_, impl FnMut(Detail)>) {
        self.instances.iter().for_each(|ended| diff.removed(ended, RemovalCause::Despawned));
        for &(cue, _) in &self.cues {
            (diff.report)(Detail::CueStopped { cue, source: None, magnitude: 0.0 });
        }
    }

    /// When a predicted instance is gone and a new instance of the same effect has appeared, the new instance takes
    /// over the handle, so the host sees one instance throughout.
    fn report_instances(&mut self, old: &Self, diff: &mut EventDiff<'_, impl FnMut(Detail)>) {
        let key = |known: &ShownInstance| (known.effect, known.record.serial);
        let mut ended: Vec<_> = old
            .instances
            .iter()
            .filter(|known| self.instances.binary_search_by_key(&key(known), key).is_err())
            .collect();
        let mut started = Vec::new();
        for (position, instance) in self.instances.iter_mut().enumerate() {
            let same =
                old.instances.binary_search_by_key(&key(instance), key).map(|found| &old.instances[found]);
            let is_forerunner = |known: &&ShownInstance| {
                let serial = known.record.serial;
                known.effect == instance.effect && serial >= FIRST_PREDICTED && diff.cause(serial).is_none()
            };
            match same.ok().or_else(|| ended.iter().position(is_forerunner).map(|found| ended.remove(found)))
            {
                Some(known) => instance.handle = known.handle,
                None => started.push(position),
            }
        }
        let Reader { rules, state, .. } = diff.reader;
        for instance in ended {
            let is_undone = instance.record.serial >= FIRST_PREDICTED && instance.ends > state.now();
            let usual =
                if is_undone { RemovalCause::Removed } else { usual_cause(instance.record.hold().is_some()) };
            diff.removed(instance, diff.cause(instance.record.serial).unwrap_or(usual));
        }
        for instance in started.into_iter().map(|position| &self.instances[position]) {
            let (ShownInstance { effect, status, record, .. }, slot) = (instance, Slot(diff.entity.index));
            let left = time::until(record.ends(), state.clock_now(slot, rules.effects[record.effect].clock));
            let detail = Detail::StatusApplied {
                effect: *effect,
                status: *status,
                instance: diff.handle(instance),
                magnitude: record.magnitude,
                duration: time::to_duration(left),
                source: diff.reader.handle(record.source),
                source_kind: record.source_kind,
                target_kind: state.kit(slot).map(|kit| rules.id(kit)),
            };
            (diff.report)(detail);
        }
    }
}

impl<F: FnMut(Detail)> EventDiff<'_, F> {
    fn handle(&self, instance: &ShownInstance) -> InstanceId {
        InstanceId { index: self.entity.index, serial: instance.handle, world: self.reader.host.world_id }
    }

    fn cause(&self, serial: u64) -> Option<RemovalCause> {
        self.causes.iter().find(|(known, _)| *known == serial as u32).map(|&(_, cause)| cause)
    }

    fn removed(&mut self, ended: &ShownInstance, cause: RemovalCause) {
        let effect = ended.effect;
        let status = ended.status;
        let instance = self.handle(ended);
        let time_active =
            Duration::from_nanos(self.reader.state.now().min(ended.ends).saturating_sub(ended.record.began));
        (self.report)(Detail::StatusRemoved { effect, status, instance, cause, time_active });
    }
}

/// Each key whose number differs between two sorted lists, with the old number and the new.
fn differences<K: Copy + Ord>(
    old: &[(K, f64)],
    new: &[(K, f64)],
    default: impl Fn(K) -> f64,
) -> Vec<(K, f64, f64)> {
    let mut keys: Vec<K> = old.iter().chain(new).map(|&(key, _)| key).collect();
    keys.sort_unstable();
    keys.dedup();
    let value = |list: &[(K, f64)], key| {
        list.binary_search_by_key(&key, |&(known, _)| known)
            .map_or_else(|_| default(key), |found| list[found].1)
    };
    keys.into_iter()
        .map(|key| (key, value(old, key), value(new, key)))
        .filter(|(_, old, new)| old != new)
        .collect()
}
