//! Taking an image of the state.

use super::image::{self, Extension, Flag, HoldOf, Image, List, Version};
use super::implied;
use super::resolve::{NameWriter, Spelling, end};
use crate::base::handle::{Entity, EntityRef, WorldId};
use crate::base::ids::*;
use crate::base::time::NEVER;
use crate::query::Reader;
use crate::rules::CounterKind;
use crate::state::{
    BaseChange, Held, HoldKind, Instance, InstanceFlag, InstanceRef, Part, Slot, SparseRecord,
};

/// Each stored flag with the one in memory. Between commands, the flags that are not stored follow from these.
pub(super) const FLAGS: [(Flag, InstanceFlag); 9] = [
    (Flag::Started, InstanceFlag::Started),
    (Flag::Counting, InstanceFlag::Counts),
    (Flag::Suspended, InstanceFlag::Suspended),
    (Flag::Dormant, InstanceFlag::Dormant),
    (Flag::Spent, InstanceFlag::Spent),
    (Flag::GivenMagnitude, InstanceFlag::GivenMagnitude),
    (Flag::FixedMagnitude, InstanceFlag::FixedMagnitude),
    (Flag::Failing, InstanceFlag::Failing),
    (Flag::Unmet, InstanceFlag::Unmet),
];

/// Equal states give equal images, wherever their lists lie in memory.
pub(crate) struct Capturer<'a, N: Spelling> {
    pub(super) reader: Reader<'a>,
    pub name_writer: NameWriter<'a, N>,
    /// Takes the names of the trial runs in [`Self::extend`].
    spare_writer: NameWriter<'a, N>,
    /// For an export: the entities that travel, sorted. All other sources stay behind.
    pub(super) exported: Option<Vec<Slot>>,
    /// Extensions of later versions are left out.
    version: Version,
    /// Whether the image is for the state's hash, which leaves some kinds of extension out.
    is_for_hash: bool,
    /// From [`usual_starters`](super::implied::usual_starters). Empty until a group's cooldown is captured.
    pub(super) usual_starters: Table<CooldownIx, AbilityIx>,
    extensions: List<Extension<N>>,
}

pub(super) fn handle(entity: EntityRef) -> u64 {
    Entity::new(entity, WorldId::NONE).to_bits()
}

fn party(entity: EntityRef) -> Option<u64> {
    (!entity.is_none()).then(|| handle(entity))
}

impl<'a, N: Spelling> Capturer<'a, N> {
    pub(crate) fn new(reader: Reader<'a>) -> Self {
        Self { is_for_hash: false, ..Self::for_hash(reader, image::LATEST) }
    }

    /// A capturer of what the state's hash covers in a release of that `version`.
    pub(crate) fn for_hash(reader: Reader<'a>, version: Version) -> Self {
        Self {
            reader,
            name_writer: NameWriter::new(reader.rules),
            spare_writer: NameWriter::new(reader.rules),
            exported: None,
            version,
            is_for_hash: true,
            usual_starters: Table::default(),
            extensions: List::default(),
        }
    }

    /// Adds an extension, unless the image leaves its kind out. A trial run of `make` on a spare list of names finds the
    /// kind, so that an extension which is left out adds no names to the image.
    pub(super) fn extend(&mut self, make: impl Fn(&mut NameWriter<'a, N>) -> Extension<N>) {
        let trial = make(&mut self.spare_writer);
        if trial.version() <= self.version && (trial.is_hashed() || !self.is_for_hash) {
            self.extensions.push(make(&mut self.name_writer));
        }
    }

    fn finish<T>(&mut self, contents: T) -> Image<T, N> {
        Image { contents, extensions: std::mem::take(&mut self.extensions) }
    }

    pub(crate) fn world(&mut self) -> Image<image::World<N>, N> {
        let Reader { rules, state, .. } = self.reader;
        let crate::state::Globals { now, serial, generator, cross_affects } = state.globals;
        let world = image::World {
            rules: rules.fingerprint,
            now,
            serial,
            generator: generator.0,
            cross_affects,
            unused: state.unused().map(handle).collect(),
            entities: state.slots().map(|slot| self.body(slot)).collect(),
            bulk_runs: state.swarm.runs().iter().map(|run| self.bulk_run(run)).collect(),
        };
        self.finish(world)
    }

    #[cfg(feature = "save")]
    pub(crate) fn exported_entity(&mut self, slot: Slot) -> Image<image::ExportedEntity<N>, N> {
        self.exported = Some(vec![slot]);
        let exported_entity = image::ExportedEntity {
            rules: self.reader.rules.fingerprint,
            now: self.reader.state.now(),
            entity: self.body(slot),
        };
        self.finish(exported_entity)
    }

    /// `slots` are sorted, and without repeats.
    #[cfg(feature = "save")]
    pub(crate) fn group(&mut self, slots: &[Slot]) -> Image<image::Group<N>, N> {
        self.exported = Some(slots.to_vec());
        let group = image::Group {
            rules: self.reader.rules.fingerprint,
            now: self.reader.state.now(),
            entities: slots.iter().map(|&slot| self.body(slot)).collect(),
        };
        self.finish(group)
    }

    fn body(&mut self, slot: Slot) -> image::Body<N> {
        let Reader { rules, state, .. } = self.reader;
        state.prefetch_effects_on(rules, slot);
        let name_writer = &mut self.name_writer;
        let own = self.reader.own_attributes(slot);
        let changes = own.iter().map(|&attribute| (attribute, self.reader.permanent_change(slot, attribute)));
        let values = own.iter().map(|&attribute| (attribute, self.reader.attribute(slot, attribute)));
        let values =
            values.filter(|&(attribute, value)| value != rules.kit_value(state.kit(slot), attribute));
        let counters =
            |kind| state.counters_of(slot, kind).iter().map(|held| (held.counter.index(), held.count));
        let mut body = image::Body {
            handle: handle(state.reference(slot)),
            birth: state.birth(slot),
            dead: state.is_dead(slot),
            bulk: state.swarm_row(slot).is_some(),
            pace: state.time_scale(slot).map(|time_scale| image::Pace {
                world: time_scale.world,
                own: time_scale.own,
                rate: time_scale.rate,
                host_rate: time_scale.host_rate,
            }),
            bases: changes
                .filter(|(_, change)| !change.is_none())
                .map(|(known, change)| (name_writer.name::<AttributeId>(known), change.difference))
                .collect(),
            attributes: values
                .map(|(known, value)| (name_writer.name::<AttributeId>(known), value))
                .collect(),
            vitals: (state.pools(slot))
                .map(|pool| image::Pool {
                    vital: name_writer.name::<VitalId>(pool.vital),
                    value: pool.value,
                    since: pool.since,
                    rate: pool.rate,
                    max: pool.max,
                })
                .collect(),
            loose_tags: counters(CounterKind::Loose)
                .map(|(tag, count)| (name_writer.name::<TagId>(TagIx(tag)), count))
                .collect(),
            tags: counters(CounterKind::Tag).map(|(tag, _)| name_writer.name::<TagId>(TagIx(tag))).collect(),
            cues: counters(CounterKind::Cue).map(|(cue, _)| name_writer.name::<CueId>(CueIx(cue))).collect(),
            holds: state.list::<Held>(slot).iter().map(|held| self.hold(held)).collect(),
            instances: state
                .list::<InstanceRef>(slot)
                .iter()
                .map(|known| self.instance(slot, state.instance(known.at)))
                .collect(),
            cooldowns: List::default(),
            running: List::default(),
            diminished: List::default(),
        };
        body.cooldowns = state.cooldowns(slot).map(|cooldown| self.cooldown(body.handle, cooldown)).collect();
        let label = state.label(slot);
        if !label.is_empty() {
            self.extend(|_| Extension::Label { entity: body.handle, label: label.to_owned() });
        }
        for &record in state.list::<SparseRecord>(slot) {
            let name_writer = &mut self.name_writer;
            match record {
                SparseRecord::Base(attribute, BaseChange { remainder, .. }) if remainder != 0.0 => {
                    self.extend(|name_writer| Extension::BaseRemainder {
                        entity: body.handle,
                        attribute: name_writer.name::<AttributeId>(attribute),
                        remainder,
                    });
                }
                SparseRecord::TimeScale(_) | SparseRecord::Base(..) | SparseRecord::Watcher(_) => {}
                SparseRecord::Running(running) => body.running.push(self.running(slot, running)),
                SparseRecord::Diminished { table, count, resets } => {
                    body.diminished.push(image::Diminished {
                        table: name_writer.text(&rules.names.diminishing[table]),
                        count,
                        resets,
                    });
                }
            }
        }
        body
    }

    fn hold(&mut self, held: &Held) -> image::Hold<N> {
        let label = self.reader.label(held);
        let name_writer = &mut self.name_writer;
        let of = match held.kind {
            HoldKind::Kit(kit) => HoldOf::Kit(name_writer.name::<KitId>(kit)),
            HoldKind::Item(item) => HoldOf::Item(name_writer.name::<ItemId>(item)),
            HoldKind::Area(area) => HoldOf::Area(name_writer.name::<AreaId>(area)),
            HoldKind::Surface(surface) => HoldOf::Surface(name_writer.name::<SurfaceId>(surface)),
            HoldKind::CrossAffect(_) => HoldOf::CrossAffect(name_writer.text(label)),
            HoldKind::User(ability) => HoldOf::User(name_writer.name::<AbilityId>(ability)),
            HoldKind::Target(ability) => HoldOf::Target(name_writer.name::<AbilityId>(ability)),
            HoldKind::Effect(effect) => HoldOf::Effect(name_writer.name::<EffectId>(effect)),
            kind => {
                HoldOf::Custom { label: label.to_owned(), kind: name_writer.source_kind(kind.source_kind()) }
            }
        };
        let parts = self.reader.state.items(held.parts).iter().map(|&part| match part {
            Part::Magnitude(magnitude) => image::Part::Magnitude(magnitude),
            Part::Param(param, value) => image::Part::Param(name_writer.name::<ParamId>(param), value),
            Part::Effect(effect) => image::Part::Effect(name_writer.name::<EffectId>(effect)),
            Part::Modifier { attribute, operation, value } => image::Part::Modifier(
                name_writer.name::<AttributeId>(attribute),
                name_writer.operation(operation),
                value,
            ),
            Part::Tag(tag) => image::Part::Tag(name_writer.name::<TagId>(tag)),
            Part::Ability(ability) => image::Part::Ability(name_writer.name::<AbilityId>(ability)),
            Part::AbilityParam(ability, param, value) => image::Part::AbilityParam(
                name_writer.name::<AbilityId>(ability),
                name_writer.name::<ParamId>(param),
                value,
            ),
        });
        image::Hold { serial: held.serial, of, source: party(held.source), parts: parts.collect() }
    }

    fn instance(&mut self, slot: Slot, instance: &Instance) -> image::Instance<N> {
        let effect = &self.reader.rules.effects[instance.effect];
        let is_spent = instance.is(InstanceFlag::Spent);
        if instance.ends() != NEVER {
            let state = self.reader.state;
            let rest = instance.ends().saturating_sub(state.clock_now(slot, effect.clock));
            let implied =
                implied::instance_duration(effect, rest, state.now().saturating_sub(instance.began));
            self.add_duration(slot, instance.serial, instance.duration.max(rest), implied);
        }
        if let Some(ability) = instance.ability.get().filter(|_| !is_spent) {
            let entity = handle(self.reader.state.reference(slot));
            self.extend(|name_writer| Extension::Ability {
                entity,
                instance: instance.serial,
                ability: name_writer.name::<AbilityId>(ability),
            });
        }
        let flags = FLAGS
            .iter()
            .filter(|(stored, flag)| if is_spent { *stored == Flag::Spent } else { instance.is(*flag) });
        image::Instance {
            effect: self.name_writer.name::<EffectId>(instance.effect),
            serial: instance.serial,
            hold: instance.hold(),
            source: party(instance.source),
            source_kind: self.name_writer.source_kind(instance.source_kind),
            magnitude: instance.magnitude,
            stacks: instance.stacks,
            is: flags.map(|&(stored, _)| stored).collect(),
            began: instance.began,
            clock: self.name_writer.clock(effect.clock),
            ends: end(instance.ends()),
            next_pulse: end(instance.next_pulse).filter(|_| !is_spent),
            values: if is_spent { List::default() } else { self.cells(slot, effect, instance) },
        }
    }

    fn bulk_run(&mut self, run: &crate::state::Run) -> image::BulkRun<N> {
        image::BulkRun {
            effect: self.name_writer.name::<EffectId>(run.program.effect),
            serial: run.serial,
            magnitude: run.program.magnitude,
            params: self.name_writer.params(run.program.params.iter().copied()),
            next_pulse: run.next_pulse,
            ends: end(run.ends),
            targets: run
                .targets
                .as_ref()
                .map(|targets| targets.iter().map(|target| target.to_bits()).collect()),
        }
    }
}
