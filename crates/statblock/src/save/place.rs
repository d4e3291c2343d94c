//! Building state from an image, and refusing one that contradicts itself.

use std::collections::{BTreeMap, BTreeSet};

use super::adapt::{Arrival, Gaps};
use super::capture::FLAGS;
use super::error::ensure;
use super::image::{self, HoldOf, Value};
use super::resolve::{Resolver, Spelling, finite};
use super::{Changes, SaveError, SaveErrorKind};
use crate::ability::{Cooldown, Running};
use crate::bulk::{Program, Run};
use crate::effect::{Instance, InstanceFlag};
use crate::handle::{Entity, EntityRef};
use crate::hold::{Held, HoldKind, Part};
use crate::ids::*;
use crate::limits;
use crate::rules::{Book, Clock, Effect, Mark, MarkKind};
use crate::store::{Flag, Globals, Note, NoteKey, Slot, State};
use crate::time::{self, END_OF_TIME, NEVER, Nanos, Pace, SECOND, TICK_NOW};
use crate::vital::{Pool, PoolFlag};

/// Far beyond any game, and below what a timer's turn can hold.
const LAST_SERIAL: u64 = 1 << 60;

pub(crate) struct Placer<'a, N: Spelling> {
    book: &'a Book,
    state: &'a mut State,
    resolver: Resolver<'a, N>,
    arrival: Arrival,
    /// The world's time in the image.
    then: Nanos,
    /// For an entity from another world: what its serials and the handles in it are here.
    foreign: Option<Foreign>,
    serials: Vec<u64>,
    /// The clock of each cooldown, once one is needed.
    cooldown_clocks: BTreeMap<CooldownIx, Clock>,
}

struct Foreign {
    serials: BTreeMap<u64, u64>,
    handles: BTreeMap<u64, EntityRef>,
}

impl<'a, N: Spelling> Placer<'a, N> {
    pub(crate) fn new(book: &'a Book, state: &'a mut State, names: &'a N::List) -> Self {
        let (resolver, arrival) = (Resolver::new(book, names), Arrival::default());
        Self {
            book,
            state,
            resolver,
            arrival,
            then: 0,
            foreign: None,
            serials: Vec::new(),
            cooldown_clocks: BTreeMap::new(),
        }
    }

    /// Fills an empty state.
    pub(crate) fn world(mut self, image: &image::World<N>) -> Result<(Arrival, Changes), SaveError> {
        ensure!(
            image.now <= END_OF_TIME && image.serial < LAST_SERIAL,
            "its clock or its serial is out of range"
        );
        let generator = crate::random::Generator(image.generator);
        self.state.globals =
            Globals { now: image.now, serial: image.serial, generator, cross_affects: image.cross_affects };
        (self.then, self.arrival.has_new_rules) = (image.now, image.rules != self.book.fingerprint);
        self.lay_out_slots(image)?;
        for body in &image.entities {
            let entity = Entity::from_bits(body.handle);
            self.body(Slot(entity.index), body).map_err(|error| error.within(format_args!("{entity:?}")))?;
        }
        image
            .bulk_runs
            .iter()
            .try_for_each(|run| self.bulk_run(run).map_err(|error| error.within("a bulk effect")))?;
        self.finish()
    }

    /// Fills a slot that has just been made.
    #[cfg(feature = "save")]
    pub(crate) fn traveller(
        mut self,
        slot: Slot,
        image: &image::Traveller<N>,
    ) -> Result<(Arrival, Changes), SaveError> {
        let body = &image.entity;
        ensure!(image.now <= END_OF_TIME, "its clock is out of range");
        let applied = body.instances.iter().flat_map(|instance| &instance.values);
        let old_serials: BTreeSet<u64> =
            (body.holds.iter().map(|hold| hold.serial))
                .chain(body.instances.iter().map(|instance| instance.serial))
                .chain(applied.filter_map(|value| {
                    if let Value::Applied(serial) = value { Some(*serial) } else { None }
                }))
                .chain(body.cooldowns.iter().map(|cooldown| cooldown.serial))
                .chain(body.running.iter().map(|running| running.serial))
                .chain([body.birth])
                .collect();
        let serials = old_serials
            .into_iter()
            .filter(|&old| old > 0)
            .map(|old| (old, self.state.next_serial()))
            .collect();
        self.foreign =
            Some(Foreign { serials, handles: BTreeMap::from([(body.handle, self.state.reference(slot))]) });
        (self.then, self.arrival.has_new_rules, self.arrival.is_import) =
            (image.now, image.rules != self.book.fingerprint, true);
        self.body(slot, body)?;
        self.finish()
    }

    fn finish(mut self) -> Result<(Arrival, Changes), SaveError> {
        self.serials.sort_unstable();
        if let Some(pair) = self.serials.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(SaveError::contradiction(format_args!("two things have the serial {}", pair[0])));
        }
        if let Some(change) = self.resolver.changes.iter().next().filter(|_| !self.arrival.has_new_rules) {
            let (old, section) = (change.old, change.section);
            return Err(SaveError::contradiction(format_args!(
                "`{old}` is not among the {section} of the rules that it was saved under"
            )));
        }
        Ok((self.arrival, self.resolver.changes))
    }

    fn lay_out_slots(&mut self, image: &image::World<N>) -> Result<(), SaveError> {
        let count = image.entities.len() + image.unused.len();
        if count > limits::ENTITIES {
            return Err(SaveError::new(
                SaveErrorKind::TooLarge,
                format_args!("a world holds {} entities", limits::ENTITIES),
            ));
        }
        let mut generations = vec![None; count];
        let living = image.entities.iter().map(|body| (body.handle, true));
        for (bits, is_alive) in living.chain(image.unused.iter().map(|&bits| (bits, false))) {
            let entity = Entity::from_bits(bits);
            let place = generations
                .get_mut(entity.index as usize)
                .filter(|known| known.is_none() && entity.generation % 2 == 1);
            let place = place.ok_or_else(|| {
                SaveError::contradiction(format_args!("the handle {bits} is repeated or out of range"))
            })?;
            *place = Some(entity.generation - u32::from(!is_alive));
        }
        let unused = image.unused.iter().map(|&bits| Entity::from_bits(bits).index);
        self.state.lay_out(generations.into_iter().flatten(), unused.collect());
        Ok(())
    }

    fn body(&mut self, slot: Slot, body: &image::Body<N>) -> Result<(), SaveError> {
        ensure!(
            body.instances.len() <= limits::INSTANCES && body.holds.len() <= limits::HOLDS,
            "it has too many instances or holds"
        );
        let birth = self.new_serial(body.birth)?;
        self.state.set_birth(slot, birth);
        self.state.set_flag(slot, Flag::Dead, body.dead);
        self.add_marks(slot, body.dead.then_some(Mark::tag(self.book.builtin.dead)));
        self.pace(slot, body.pace.as_ref())?;
        self.stats(slot, body)?;
        let mut dropped_holds = BTreeSet::new();
        for hold in &body.holds {
            if !self.hold(slot, hold).map_err(|error| error.within(format_args!("hold {}", hold.serial)))? {
                dropped_holds.insert(hold.serial);
            }
        }
        let mut instances: Vec<_> = body
            .instances
            .iter()
            .filter(|known| known.hold.is_none_or(|hold| !dropped_holds.contains(&hold)))
            .collect();
        instances.sort_by_key(|instance| instance.serial);
        for instance in instances {
            self.instance(slot, instance)
                .map_err(|error| error.within(format_args!("instance {}", instance.serial)))?;
        }
        self.abilities(slot, body)?;
        for stored in &body.diminished {
            if let Some(table) =
                self.resolver.find_in("diminishing", &self.book.names.diminishing, &stored.table)?
            {
                self.state
                    .set_note(slot, Note::Diminished { table, count: stored.count, resets: stored.resets });
            }
        }
        self.tags(slot, body)?;
        if body.bulk {
            self.arrival.members.push(slot);
        }
        Ok(())
    }

    /// An entity from another world keeps its own time, so that only what is on the world's clock needs moving.
    fn pace(&mut self, slot: Slot, stored: Option<&image::Pace>) -> Result<(), SaveError> {
        let mut pace =
            stored.map(|&image::Pace { world, own, rate, host_rate }| Pace { world, own, rate, host_rate });
        let is_sound = |pace: Pace| {
            pace.world <= self.then
                && pace.own < NEVER
                && pace.rate.max(pace.host_rate) <= time::from_seconds(limits::TIME_SCALE)
        };
        ensure!(pace.is_none_or(is_sound), "its time scale is out of range");
        if self.then != self.state.now() {
            let old = pace.unwrap_or(Pace { world: 0, own: 0, rate: SECOND, host_rate: SECOND });
            pace = Some(Pace { world: self.state.now(), own: old.own_at(self.then), ..old });
        }
        pace.into_iter().for_each(|pace| self.state.set_note(slot, Note::Pace(pace)));
        Ok(())
    }

    /// Where renames have merged two names, the first stands.
    fn stats(&mut self, slot: Slot, body: &image::Body<N>) -> Result<(), SaveError> {
        let (has_new_rules, now) = (self.arrival.has_new_rules, self.state.own_now(slot));
        for (name, change) in body.bases.iter().rev() {
            if let Some(attribute) = self.resolver.find::<AttributeId>(name)? {
                ensure!(
                    has_new_rules || self.state.note(slot, NoteKey::Base(attribute)).is_none(),
                    "a base is listed twice"
                );
                self.state.set_note(slot, Note::Base(attribute, finite(*change)?));
            }
        }
        for (name, value) in body.attributes.iter().rev() {
            if let Some(attribute) = self.resolver.find::<AttributeId>(name)? {
                self.state.set_cached(slot, attribute, Some(finite(*value)?));
            }
        }
        for stored in &body.vitals {
            let Some(vital) = self.resolver.find::<VitalId>(&stored.vital)? else { continue };
            let (value, rate, max, name) = (
                finite(stored.value)?,
                finite(stored.rate)?,
                finite(stored.max)?,
                &self.book.names.vitals[vital],
            );
            ensure!(
                max >= 0.0 && (0.0..=if max > 0.0 { max } else { 1.0 }).contains(&value),
                "`{name}` is {value} of {max}"
            );
            let Err(position) = self.state.pool_position(slot, vital) else {
                ensure!(has_new_rules, "`{name}` is listed twice");
                continue;
            };
            let definition = &self.book.vitals[vital];
            let mut pool =
                Pool { value, since: stored.since, rate, max, wake: NEVER, bands: 0, vital, flags: 0 };
            pool.update_motion(definition, body.dead);
            let standing = pool.standing(definition, now);
            ensure!(has_new_rules || standing.changes > now, "`{name}` has moved past its bound");
            (pool.bands, pool.wake) = (standing.bands, standing.changes);
            pool.set(PoolFlag::Tagged, standing.is_depleted);
            let bands = definition
                .bands
                .iter()
                .enumerate()
                .filter(|(index, _)| pool.bands >> index & 1 == 1)
                .map(|(_, band)| band.tag);
            let tags = bands.chain(definition.depleted_tag.filter(|_| standing.is_depleted));
            self.add_marks(slot, tags.flat_map(|tag| definition.marks(tag)));
            self.state.insert(slot, position, pool);
        }
        Ok(())
    }

    /// Says whether the rules still define it.
    fn hold(&mut self, slot: Slot, stored: &image::Hold<N>) -> Result<bool, SaveError> {
        let (book, resolver, mut label) = (self.book, &mut self.resolver, "");
        let kind = match &stored.of {
            HoldOf::Kit(name) => resolver.find::<KitId>(name)?.map(HoldKind::Kit),
            HoldOf::Item(name) => resolver.find::<ItemId>(name)?.map(HoldKind::Item),
            HoldOf::Area(name) => resolver.find::<AreaId>(name)?.map(HoldKind::Area),
            HoldOf::Surface(name) => resolver.find::<SurfaceId>(name)?.map(HoldKind::Surface),
            HoldOf::CrossAffect(name) => {
                resolver.find_in("cross_affects", &book.names.cross_affects, name)?.map(HoldKind::CrossAffect)
            }
            HoldOf::User(name) => resolver.find::<AbilityId>(name)?.map(HoldKind::User),
            HoldOf::Target(name) => resolver.find::<AbilityId>(name)?.map(HoldKind::Target),
            HoldOf::Effect(name) => resolver.find::<EffectId>(name)?.map(HoldKind::Effect),
            HoldOf::Custom { label: text, kind } => {
                label = text;
                Some(HoldKind::Custom(resolver.source_kind(kind)?))
            }
        };
        let Some(kind) = kind else { return Ok(false) };
        ensure!(
            stored.parts.len() <= limits::CUSTOM_PARTS && label.len() <= limits::LABEL_BYTES,
            "it is too large"
        );
        let parts = stored
            .parts
            .iter()
            .filter_map(|part| self.part(part).transpose())
            .collect::<Result<Vec<_>, _>>()?;
        let (serial, source) = (self.new_serial(stored.serial)?, self.party(stored.source)?);
        let holds = self.state.list::<Held>(slot);
        ensure!(holds.last().is_none_or(|last| last.serial < serial), "it is out of order");
        if let HoldKind::Kit(_) | HoldKind::Surface(_) = kind {
            let is_alike = |held: &Held| std::mem::discriminant(&held.kind) == std::mem::discriminant(&kind);
            ensure!(!holds.iter().any(is_alike), "it is a second kit or surface");
        }
        if let HoldKind::Kit(kit) = kind {
            self.state.set_kit(slot, Some(kit));
        }
        if parts.iter().any(|part| matches!(part, Part::Modifier { .. })) {
            self.state.set_flag(slot, Flag::CustomModifiers, true);
        }
        self.add_marks(
            slot,
            kind.contents(book)
                .into_iter()
                .flat_map(|hold| hold.marks())
                .chain(parts.iter().filter_map(|part| part.mark())),
        );
        let held = Held {
            serial,
            kind,
            source,
            parts: self.state.add(&parts),
            label: self.state.add(label.as_bytes()),
        };
        self.state.push(slot, held);
        Ok(true)
    }

    fn part(&mut self, stored: &image::Part<N>) -> Result<Option<Part>, SaveError> {
        let resolver = &mut self.resolver;
        Ok(match stored {
            image::Part::Magnitude(magnitude) => Some(Part::Magnitude(finite(*magnitude)?)),
            image::Part::Param(param, value) => {
                let value = finite(*value)?;
                resolver.find::<ParamId>(param)?.map(|param| Part::Param(param, value))
            }
            image::Part::Effect(effect) => resolver.find::<EffectId>(effect)?.map(Part::Effect),
            image::Part::Modifier(attribute, operation, value) => {
                let (operation, value) = (resolver.operation(operation)?, finite(*value)?);
                resolver.find::<AttributeId>(attribute)?.map(|attribute| Part::Modifier {
                    attribute,
                    operation,
                    value,
                })
            }
            image::Part::Tag(tag) => resolver.find::<TagId>(tag)?.map(Part::Tag),
            image::Part::Ability(ability) => resolver.find::<AbilityId>(ability)?.map(Part::Ability),
            image::Part::AbilityParam(ability, param, value) => {
                let (value, both) = (
                    finite(*value)?,
                    resolver.find::<AbilityId>(ability)?.zip(resolver.find::<ParamId>(param)?),
                );
                both.map(|(ability, param)| Part::AbilityParam(ability, param, value))
            }
        })
    }

    fn instance(&mut self, slot: Slot, stored: &image::Instance<N>) -> Result<(), SaveError> {
        let Some(index) = self.resolver.find::<EffectId>(&stored.effect)? else { return Ok(()) };
        let effect = &self.book.effects[index];
        let mut instance = Instance {
            serial: self.new_serial(stored.serial)?,
            magnitude: finite(stored.magnitude)?,
            source: self.party(stored.source)?,
            term: self.retime(slot, stored.ends, &stored.clock, effect.clock),
            began: self.retime(slot, Some(stored.began), &image::Clock::World, Clock::World),
            next_pulse: self.retime(
                slot,
                stored.next_pulse.filter(|_| effect.period.is_some()),
                &stored.clock,
                effect.clock,
            ),
            cells: 0,
            stacks: stored.stacks,
            effect: index,
            flags: 0,
            source_kind: self.resolver.source_kind(&stored.source_kind)?,
        };
        FLAGS.iter().for_each(|(stored_flag, flag)| instance.set(*flag, stored.is.contains(stored_flag)));
        let (counts, is_spent) = (instance.is(InstanceFlag::Counts), instance.is(InstanceFlag::Spent));
        let now = self.state.clock_now(slot, effect.clock);
        ensure!(instance.term > now && stored.began <= self.then, "it has ended, or has not begun");
        ensure!(!counts || instance.next_pulse > now, "it has missed a pulse");
        ensure!(
            !counts || !(instance.is_paused() || is_spent),
            "it counts though it is suspended, dormant or spent"
        );
        ensure!((stored.stacks == 0) == is_spent, "it has {} stacks", stored.stacks);
        if let Some(hold) = stored.hold {
            ensure!(stored.ends.is_none(), "it is held, yet has an end");
            instance.term = self.holder_of(slot, hold, index)?;
            instance.set(InstanceFlag::Held, true);
        } else {
            ensure!(
                instance.is(InstanceFlag::Started) && !instance.is(InstanceFlag::Dormant) && !is_spent,
                "only a held one can be dormant or spent"
            );
        }
        instance.set(InstanceFlag::Granting, counts);
        instance.set(InstanceFlag::WasCounting, counts);
        instance.set(InstanceFlag::WasPaused, instance.is_paused());
        self.add_marks(slot, effect.layout.marks.iter().copied().filter(|_| counts));
        let (cells, gaps) = self.cells(slot, effect, &stored.values)?;
        let key = self.state.add_instance(slot, instance, &cells);
        if !is_spent
            && (self.arrival.has_new_rules
                || !gaps.is_empty()
                || (effect.period.is_some() && instance.next_pulse == NEVER))
        {
            self.arrival.gaps.push((key, gaps));
        }
        Ok(())
    }

    /// The serial of the hold that an instance names, which must be one that would release it.
    fn holder_of(&self, slot: Slot, stored: u64, effect: EffectIx) -> Result<u64, SaveError> {
        let (serial, kind, parts) = if stored == HoldKind::INNATE_SERIAL {
            (stored, HoldKind::Innate, &[][..])
        } else {
            let held = self
                .state
                .held(slot, self.serial(stored)?)
                .ok_or_else(|| SaveError::contradiction("its hold is missing"))?;
            (held.serial, held.kind, self.state.items(held.parts))
        };
        let is_listed = kind.effects(self.book).any(|known| known == effect)
            || parts.iter().any(|part| matches!(part, Part::Effect(known) if *known == effect));
        // New rules may have taken it out of the hold; adapting releases it then.
        ensure!(
            is_listed || (self.arrival.has_new_rules && kind.contents(self.book).is_some()),
            "its hold does not have this effect"
        );
        Ok(serial)
    }

    /// Lays an instance's numbers out as its effect now wants them, and notes those that are missing or outdated.
    fn cells(
        &mut self,
        slot: Slot,
        effect: &Effect,
        values: &[Value<N>],
    ) -> Result<(Vec<u64>, Gaps), SaveError> {
        let (layout, has_new_rules) = (&effect.layout, self.arrival.has_new_rules);
        let (mut cells, mut gaps) = Gaps::for_blank_cells(effect);
        let mut matched = vec![false; effect.modifiers.len()];
        for value in values {
            let (offset, bits) = match value {
                Value::Param { name, value, given } => {
                    let position =
                        self.resolver.find::<ParamId>(name)?.and_then(|param| effect.params.position(param));
                    if let Some((position, mask)) = position.zip(layout.given_params) {
                        cells[mask] |= u64::from(*given) << position;
                    }
                    (position.filter(|_| *given || !has_new_rules), finite(*value)?.to_bits())
                }
                Value::Modifier { attribute, operation, value, fixed } => {
                    let wanted =
                        (self.resolver.find::<AttributeId>(attribute)?, self.resolver.operation(operation)?);
                    let index = effect.modifiers.iter().enumerate().position(|(index, modifier)| {
                        !matched[index]
                            && layout.modifiers[index].is_some()
                            && (Some(modifier.attribute), modifier.operation) == wanted
                    });
                    let Some(index) = index else { continue };
                    matched[index] = true;
                    if !has_new_rules || *fixed || effect.modifiers[index].follows() {
                        gaps.modifiers.retain(|&gap| gap != index);
                    }
                    (layout.modifiers[index], finite(*value)?.to_bits())
                }
                Value::Capture(capture) => {
                    let Some(position) = self
                        .resolver
                        .query(&capture.query)?
                        .and_then(|query| effect.captures.binary_search(&query).ok())
                    else {
                        continue;
                    };
                    gaps.captures.retain(|&gap| gap != position);
                    let bits = |answer: Option<f64>| answer.map_or(Ok(f64::NAN), finite).map(f64::to_bits);
                    cells[layout.last_seen + position] = bits(capture.last_seen)?;
                    (Some(layout.captures + position), bits(capture.snapshot)?)
                }
                Value::Period(period) => {
                    ensure!(*period > 0, "its period is 0");
                    gaps.period = false;
                    (layout.period, *period)
                }
                Value::Duration(duration) => {
                    ensure!(*duration > 0, "its duration is 0");
                    gaps.duration = false;
                    (layout.duration, *duration)
                }
                Value::Shield(amount) => {
                    ensure!(*amount >= 0.0, "its shield is {amount}");
                    gaps.shield = false;
                    (layout.shield, finite(*amount)?.to_bits())
                }
                Value::Resistance(share) => (layout.resistance, finite(*share)?.to_bits()),
                Value::Applied(serial) => (layout.applied, self.serial(*serial)?),
                Value::Scene(scene) => {
                    if let Some(offset) = layout.context {
                        cells[offset..][..Effect::CONTEXT_CELLS]
                            .copy_from_slice(&scene.checked()?.to_cells());
                    }
                    continue;
                }
                Value::TriggerReady { index, clock, time } => {
                    let Some(trigger) = effect.triggers.get(*index as usize) else { continue };
                    (layout.triggers[*index as usize], self.retime(slot, Some(*time), clock, trigger.clock))
                }
            };
            offset.into_iter().for_each(|offset| cells[offset] = bits);
        }
        Ok((cells, gaps))
    }

    fn abilities(&mut self, slot: Slot, body: &image::Body<N>) -> Result<(), SaveError> {
        let (book, has_new_rules) = (self.book, self.arrival.has_new_rules);
        for stored in &body.cooldowns {
            let Some(key) = self.resolver.cooldown(&stored.key)? else { continue };
            if self.cooldown_clocks.is_empty() {
                let timed = book.abilities.rows().iter().filter(|ability| ability.cooldown.is_some());
                self.cooldown_clocks = book
                    .abilities
                    .rows()
                    .iter()
                    .chain(timed)
                    .map(|ability| (ability.cooldown_key, ability.clock))
                    .collect();
            }
            let clock = self.cooldown_clocks.get(&key).copied().unwrap_or(Clock::Own);
            let (ready, serial) = (
                self.retime(slot, Some(stored.ready), &stored.clock, clock),
                self.new_serial(stored.serial)?,
            );
            let is_new = self.state.note(slot, NoteKey::Cooldown(key)).is_none();
            let is_sound =
                stored.missing > 0 && stored.length > 0 && ready > self.state.clock_now(slot, clock);
            ensure!(
                is_sound && (is_new || has_new_rules),
                "the cooldown `{}` is over or repeated",
                book.names.cooldowns[key]
            );
            self.state.set_note(
                slot,
                Note::Cooldown(Cooldown {
                    key,
                    clock,
                    missing: stored.missing,
                    ready,
                    length: stored.length,
                    serial,
                }),
            );
        }
        for stored in &body.running {
            let Some(index) = self.resolver.find::<AbilityId>(&stored.ability)? else { continue };
            let (ability, ends) = (&book.abilities[index], stored.ends.unwrap_or(NEVER));
            let is_new = self.state.note(slot, NoteKey::Running(index)).is_none();
            let is_sound =
                ends > self.state.own_now(slot) && !stored.targets.is_empty() && (is_new || has_new_rules);
            ensure!(
                is_sound,
                "the running ability `{}` is over, repeated or has no target",
                book.names.abilities[index]
            );
            if !is_new {
                continue;
            }
            let mut cells: Vec<u64> = self
                .resolver
                .params(&ability.params, &stored.params)?
                .into_iter()
                .map(f64::to_bits)
                .collect();
            cells.extend(
                stored
                    .scene
                    .as_ref()
                    .map(image::Scene::checked)
                    .transpose()?
                    .into_iter()
                    .flat_map(|scene| scene.to_cells()),
            );
            for &target in &stored.targets {
                cells.push(self.party(Some(target))?.to_bits());
            }
            let (has_scene, serial) = (stored.scene.is_some(), self.new_serial(stored.serial)?);
            let running = Running { ability: index, has_scene, serial, ends, cells: self.state.add(&cells) };
            self.state.set_note(slot, Note::Running(running));
            self.add_marks(slot, ability.marks());
        }
        Ok(())
    }

    /// Adds the loose tags, and holds all that the entity has come to have against what the image says it had.
    fn tags(&mut self, slot: Slot, body: &image::Body<N>) -> Result<(), SaveError> {
        for (name, count) in &body.loose_tags {
            ensure!(*count > 0, "a loose tag has no count");
            if let Some(tag) = self.resolver.find::<TagId>(name)? {
                self.state.add_count(slot, Mark::tag(tag), *count);
                self.state.add_count(slot, Mark::of_tag(MarkKind::Loose, tag), *count);
            }
        }
        let immune =
            self.book.rosters.immune.map(|immune| Mark::tag(immune)..Mark::tag(self.book.tags[immune].end));
        self.state.set_flag(
            slot,
            Flag::Immune,
            immune.is_some_and(|range| !self.state.marks_in(slot, range).is_empty()),
        );
        let mut stored = Vec::new();
        for tag in &body.tags {
            stored.extend(self.resolver.find::<TagId>(tag)?.map(Mark::tag));
        }
        for cue in &body.cues {
            stored.extend(self.resolver.find::<CueId>(cue)?.map(Mark::cue));
        }
        stored.sort_unstable();
        stored.dedup();
        let held =
            [MarkKind::Tag, MarkKind::Cue].into_iter().flat_map(|kind| self.state.marks_of(slot, kind));
        let agree = held.map(|held| held.mark).eq(stored.iter().copied());
        ensure!(
            agree || self.arrival.has_new_rules,
            "its tags or cues are not those that its effects, holds and vitals give"
        );
        self.arrival
            .entities
            .push((slot, if agree && !self.arrival.is_import { None } else { Some(stored) }));
        Ok(())
    }

    fn bulk_run(&mut self, stored: &image::BulkRun<N>) -> Result<(), SaveError> {
        let Some(effect) = self.resolver.find::<EffectId>(&stored.effect)? else { return Ok(()) };
        let mut params = Vec::new();
        for (name, value) in &stored.params {
            params.extend(self.resolver.find::<ParamId>(name)?.zip(Some(finite(*value)?)));
        }
        let program =
            Program::compile(self.book, effect, stored.magnitude.map(finite).transpose()?, params, None);
        let Some(program) = program.ok().filter(|program| program.period.is_some()) else {
            self.resolver
                .changes
                .names
                .insert(("bulk effects", self.book.names.effects[effect].to_string()), None);
            return Ok(());
        };
        let (serial, next_pulse, ends) =
            (self.new_serial(stored.serial)?, stored.next_pulse, stored.ends.unwrap_or(NEVER));
        let is_in_order = self.state.swarm.runs().last().is_none_or(|last| last.serial < serial);
        ensure!(is_in_order && self.then < next_pulse && next_pulse <= ends, "it is over or out of order");
        let targets = stored
            .targets
            .as_ref()
            .map(|targets| targets.iter().map(|&bits| Entity::from_bits(bits)).collect());
        self.state.start_run(Run { serial, program: program.into(), next_pulse, ends, targets });
        Ok(())
    }

    fn add_marks(&mut self, slot: Slot, marks: impl IntoIterator<Item = Mark>) {
        marks.into_iter().for_each(|mark| self.state.add_count(slot, mark, 1));
    }

    fn serial(&self, stored: u64) -> Result<u64, SaveError> {
        let serial = self
            .foreign
            .as_ref()
            .map_or(stored, |foreign| foreign.serials.get(&stored).copied().unwrap_or(0));
        ensure!((1..=self.state.globals.serial).contains(&serial), "the serial {stored} was never given out");
        Ok(serial)
    }

    /// The serial of something's creation, which nothing else may have.
    fn new_serial(&mut self, stored: u64) -> Result<u64, SaveError> {
        self.serial(stored).inspect(|&serial| self.serials.push(serial))
    }

    /// Whoever did not travel becomes a handle that is stale here, one for each, so that their sets stay apart.
    fn party(&mut self, stored: Option<u64>) -> Result<EntityRef, SaveError> {
        let Some(bits) = stored else { return Ok(EntityRef::NONE) };
        let entity = Entity::from_bits(bits).reference();
        ensure!(!entity.is_none(), "{bits} is not the handle of an entity");
        let Some(Foreign { handles, .. }) = &mut self.foreign else { return Ok(entity) };
        let absent = EntityRef { index: limits::ENTITIES as u32 + handles.len() as u32, generation: 1 };
        Ok(*handles.entry(bits).or_insert(absent))
    }

    /// Moves a time to a clock here, as far from now as it was in the image.
    fn retime(&self, slot: Slot, time: Option<u64>, from: &image::Clock<N>, to: Clock) -> Nanos {
        let Some(time) = time.filter(|&time| time != NEVER) else { return NEVER };
        let then = match from {
            image::Clock::Own => self.state.own_now(slot),
            image::Clock::World => self.then,
            image::Clock::Named(_) => TICK_NOW,
        };
        (i128::from(time) - i128::from(then) + i128::from(self.state.clock_now(slot, to)))
            .clamp(0, NEVER.into()) as Nanos
    }
}
