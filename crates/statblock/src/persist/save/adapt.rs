//! Bringing placed state in line with the rules in force.

use std::collections::BTreeMap;

use crate::api::RemovalCause;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::{AttributeIx, EffectIx, TagIx};
use crate::base::time::{self, NEVER};
use crate::engine::{Engine, OnFault, Retry, Values};
use crate::formula::{Formula, Who};
use crate::query::Frame;
use crate::rules::{Book, Cell, CellRole, Effect, Entry, Mark, MarkKind};
use crate::state::{
    Held, HoldKind, InstanceFlag, InstanceKey, InstanceRef, Note, NoteKey, Owner, Part, Slot, State, Tell,
    TouchIx, TouchedAttribute, TouchedMark,
};

/// What placing an image has left to do.
#[derive(Default)]
pub(crate) struct Arrival {
    pub has_new_rules: bool,
    pub is_import: bool,
    /// For a reload: the attributes that stood at a baseline which has moved, each with its old value.
    pub moved_baselines: BTreeMap<Slot, Vec<(AttributeIx, f64)>>,
    /// Each entity with the sorted tags and cues that it had in the image. `None` if no event need report them.
    pub(super) entities: Vec<(Slot, Option<Vec<Mark>>)>,
    /// The entities that have opted in to bulk effects.
    pub(super) members: Vec<Slot>,
    /// Instances to adapt, each with the cells that must be worked out.
    pub(super) gaps: Vec<(InstanceKey, Vec<Cell>)>,
}

impl Engine<'_> {
    /// Every instance gets its numbers before any entity settles, since settling one can reach another.
    pub(crate) fn adapt(&mut self, arrival: &Arrival) {
        arrival.members.iter().for_each(|&slot| self.state.join_swarm(slot));
        let mut totals = BTreeMap::new();
        for (key, gaps) in &arrival.gaps {
            let effect = self.state.instance(key.at).effect;
            totals
                .entry((key.slot, effect))
                .or_insert_with(|| self.reader().current_summary(key.slot, effect).total);
            self.fill_gaps(*key, gaps, arrival.has_new_rules);
            self.command.cells.0.clear();
        }
        for &(slot, _) in &arrival.entities {
            self.start_entity(slot);
        }
        for (slot, stored_marks) in &arrival.entities {
            self.transact_or_report(*slot, OnFault::Report, |engine| {
                let touch = engine.touch(*slot);
                engine.transaction.touches[touch].is_spawning = arrival.is_import;
                engine.doubt_attributes(touch);
                for &(attribute, old) in arrival.moved_baselines.get(slot).into_iter().flatten() {
                    let new = engine.reader().attribute(*slot, attribute);
                    engine.transaction.touches[touch].attributes.push(TouchedAttribute {
                        attribute,
                        old,
                        new,
                    });
                }
                if arrival.has_new_rules || arrival.is_import {
                    engine.tell_of_marks(touch, stored_marks.as_deref(), arrival.is_import);
                    engine.doubt_all(touch, &totals);
                }
                Ok(())
            });
            self.finish_command();
        }
        for &(slot, _) in &arrival.entities {
            if self.reader().is_unsettled(slot) {
                self.command.retries.push((slot, Retry::Pools));
                self.finish_command();
            }
        }
    }

    fn fill_gaps(&mut self, key: InstanceKey, gaps: &[Cell], has_new_rules: bool) {
        let instance = *self.state.instance(key.at);
        let effect = &self.book.effects[instance.effect];
        let now = self.state.clock_now(key.slot, effect.clock);
        // The captures come first, since the formulas of the magnitude and of the other cells read them.
        for cell in gaps {
            if let CellRole::Capture(position) | CellRole::LastSeen(position) = cell.role {
                let answer =
                    self.reader().kept_answer(self.state.find(instance.source), effect.captures[position]);
                self.state.set_cell(key.at, cell.offset, answer.to_bits());
            }
        }
        if has_new_rules {
            self.renew_values(key).unwrap_or_else(|error| self.report_fault(key.slot, &error));
        }
        let frame = self.instance_frame(key);
        for cell in gaps {
            let resolved = match cell.role {
                CellRole::Modifier(index) => self.resolve_modifier(effect, index, &frame).map(f64::to_bits),
                CellRole::Period => self.resolve_period(effect, &frame),
                CellRole::Shield => self.resolve_shield(effect, &frame).map(f64::to_bits),
                CellRole::Duration => {
                    let stated =
                        effect.duration.as_ref().and_then(Formula::as_constant).map(time::from_seconds);
                    Ok(stated.unwrap_or(time::until(instance.ends(), now)).max(1))
                }
                CellRole::Named(name) => {
                    let Some(named) = effect.layout.named.iter().find(|named| named.name == name) else {
                        continue;
                    };
                    self.number(&named.start, &frame, frame.owner.key(name)).map(f64::to_bits)
                }
                CellRole::Capture(_) | CellRole::LastSeen(_) => continue,
                // No formula gives these, so they keep their defaults.
                CellRole::Param(_)
                | CellRole::GivenParams
                | CellRole::PinnedModifier(_)
                | CellRole::Resistance
                | CellRole::Scene
                | CellRole::Applied
                | CellRole::TriggerReady(_) => continue,
            };
            match resolved {
                Ok(bits) => self.state.set_cell(key.at, cell.offset, bits),
                Err(error) => self.report_fault(key.slot, &error),
            }
        }
        // A new or shorter period must not wait out the old one.
        if instance.next_pulse == NEVER || effect.layout.period.is_none() {
            let period = effect.period_in(self.state.cells(effect, &instance));
            self.state.instance_mut(key.at).next_pulse = instance.next_pulse.min(now.saturating_add(period));
        }
    }

    /// Takes the params and the magnitude from the new rules, wherever they came from the old ones.
    fn renew_values(&mut self, key: InstanceKey) -> Result<(), Error> {
        let mut instance = *self.state.instance(key.at);
        let effect = &self.book.effects[instance.effect];
        let mut formula = Some(&effect.magnitude).filter(|_| !instance.is(InstanceFlag::GivenMagnitude));
        let mut frame = None;
        if let Some((entry, given, hold_frame)) = self.entry_of(key) {
            self.renew_params(key, effect, entry, &given);
            formula =
                entry.magnitude.as_ref().or(Some(&effect.magnitude)).filter(|_| given.magnitude.is_none());
            frame = entry.magnitude.as_ref().map(|_| hold_frame);
            instance
                .set(InstanceFlag::GivenMagnitude, entry.magnitude.is_some() || given.magnitude.is_some());
            if let Some(stacks) = entry
                .stacks
                .as_ref()
                .map_or(Some(1.0), Formula::as_constant)
                .filter(|_| !effect.layout.counts_itself)
            {
                let frame = self.instance_frame(key);
                let mut limit = self.stack_limit(effect, &frame)?;
                // The source that allowed the present stacks may have changed or gone.
                if effect.stacking.limit.as_ref().is_some_and(|limit| limit.reads_from(Who::Source)) {
                    limit = limit.max(instance.stacks);
                }
                instance.stacks = crate::base::number::count(stacks).clamp(1, limit);
            }
        }
        let share =
            effect.layout.resistance.map_or(1.0, |offset| f64::from_bits(self.state.cell(&instance, offset)));
        // A resisted magnitude depended on the target, so a timed instance keeps it. A held instance takes the new
        // magnitude, resisted by the same share.
        let stands = instance.is(InstanceFlag::FixedMagnitude) || (share != 1.0 && instance.hold().is_none());
        *self.state.instance_mut(key.at) = instance;
        if let Some(formula) = formula.filter(|_| !stands) {
            let (frame, spot) = (
                frame.unwrap_or_else(|| self.instance_frame(key)),
                Owner::Effect(instance.effect).key("magnitude"),
            );
            let magnitude = self.number(formula, &frame, spot)?;
            instance.magnitude = spot.check(self.book, effect.resisted(magnitude, share))?;
            instance.set(InstanceFlag::FixedMagnitude, formula.is_fixed_once_resolved());
            *self.state.instance_mut(key.at) = instance;
        }
        Ok(())
    }

    fn renew_params(&mut self, key: InstanceKey, effect: &Effect, entry: &Entry, given: &Values) {
        let Some(mask) = effect.layout.given_params else { return };
        let mut are_given = 0;
        for (position, &(param, default)) in effect.params.0.iter().enumerate() {
            let by_host =
                given.params.iter().find(|(known, _)| *known == param).map(|&(_, value)| Some(value));
            let by_entry = entry
                .params
                .iter()
                .find(|(known, _)| *known == param)
                .map(|(_, formula)| formula.as_constant());
            are_given |= u64::from(by_host.or(by_entry).is_some()) << position;
            if let Some(value) =
                by_host.or(by_entry).unwrap_or(Some(default)).filter(|value| value.is_finite())
            {
                self.state.set_cell(key.at, position, value.to_bits());
            }
        }
        self.state.set_cell(key.at, mask, are_given);
    }

    /// A hold's kind, what it was taken with, and the frame of its entries' formulas.
    fn taken_with(&self, slot: Slot, serial: u64) -> (HoldKind, Values, Frame) {
        let (held, mut given) = (self.state.held(slot, serial), Values::default());
        for part in held.into_iter().flat_map(|held| self.state.items(held.parts)) {
            match *part {
                Part::Magnitude(magnitude) => given.magnitude = Some(magnitude),
                Part::Param(param, value) => given.params.push((param, value)),
                _ => {}
            }
        }
        let (kind, source) =
            held.map_or((HoldKind::Innate, EntityRef::NONE), |held| (held.kind, held.source));
        let frame = Frame {
            source_kind: kind.source_kind(),
            ..Frame::new(Owner::Hold(kind), source, self.state.reference(slot))
        };
        (kind, given, frame)
    }
}

impl<'a> Engine<'a> {
    /// The entry in the rules that a held instance stands for. A hold's nth instance of an effect belongs to the
    /// hold's nth entry for that effect.
    fn entry_of(&self, key: InstanceKey) -> Option<(&'a Entry, Values, Frame)> {
        let instance = self.state.instance(key.at);
        let (kind, given, frame) = self.taken_with(key.slot, instance.hold()?);
        let mut entries =
            kind.contents(self.book)?.effects.iter().filter(|entry| entry.effect == instance.effect);
        let siblings = self
            .state
            .instances_of(key.slot, instance.effect)
            .filter(|(_, other)| other.hold() == instance.hold());
        let earlier = siblings.take_while(|(other, _)| other.serial < key.serial).count();
        Some((entries.nth(earlier)?, given, frame))
    }

    /// Marks as stale every attribute that may differ from the kit's. The stored values are only a fallback.
    fn doubt_attributes(&mut self, index: TouchIx) {
        let (book, slot) = (self.book, self.transaction.touches[index].slot);
        let mut doubted: Vec<AttributeIx> = self.reader().own_attributes(slot);
        let mut followers: Vec<_> = doubted
            .iter()
            .flat_map(|&known| [&book.attributes[known].followers, &book.attributes[known].base_followers])
            .collect();
        for reference in self.state.list::<InstanceRef>(slot) {
            doubted
                .extend(book.effects[reference.effect].modifiers.iter().map(|modifier| modifier.attribute));
            followers.push(&book.effects[reference.effect].followers);
        }
        let parts = self.state.list::<Held>(slot).iter().flat_map(|held| self.state.items(held.parts));
        doubted.extend(parts.filter_map(|part| {
            if let Part::Modifier { attribute, .. } = part { Some(*attribute) } else { None }
        }));
        let tags = self
            .state
            .marks_of(slot, MarkKind::Tag)
            .iter()
            .flat_map(|held| book.lineage(TagIx(held.mark.index())));
        followers.extend(tags.map(|tag| &book.tags[tag].followers));
        for &attribute in doubted.iter().chain(followers.iter().flat_map(|followers| &followers.attributes)) {
            self.transaction.touches[index].stale_attribute(book, attribute);
        }
    }

    /// Makes the transaction report the difference between the image's tags and cues and those that there are now.
    /// An import reports every tag and cue as gained, but those that the image had do not set off `removed_by`.
    fn tell_of_marks(&mut self, index: TouchIx, stored: Option<&[Mark]>, is_import: bool) {
        let Some(stored) = stored else { return };
        let touch = &mut self.transaction.touches[index];
        let slot = touch.slot;
        let held =
            [MarkKind::Tag, MarkKind::Cue].into_iter().flat_map(|kind| self.state.marks_of(slot, kind));
        touch.marks.extend(held.map(|held| held.mark).chain(stored.iter().copied()).map(|mark| {
            let was_stored = stored.binary_search(&mark).is_ok();
            let is_held = self.state.count(slot, mark) > 0;
            TouchedMark {
                mark,
                is_held,
                was_held: was_stored && !is_import,
                is_noticed: was_stored,
                by: Tell::NONE,
            }
        }));
        touch.marks.sort_unstable_by_key(|touched| touched.mark);
        touch.marks.dedup_by_key(|touched| touched.mark);
    }

    /// Queues everything on the entity for review, and gives its holds the contents that the rules now list.
    fn doubt_all(&mut self, index: TouchIx, totals: &BTreeMap<(Slot, EffectIx), f64>) {
        let slot = self.transaction.touches[index].slot;
        let keys: Vec<_> = (0..self.state.list::<InstanceRef>(slot).len())
            .map(|position| self.state.key_at(slot, position))
            .collect();
        for &key in keys.iter().rev() {
            let instance = *self.state.instance(key.at);
            self.touch_effect(slot, instance.effect);
            let is_unlisted = instance
                .hold()
                .is_some_and(|hold| self.taken_with(slot, hold).0.contents(self.book).is_some())
                && self.entry_of(key).is_none();
            let has_lost_source = !instance.source.is_none() && self.state.find(instance.source).is_none();
            if is_unlisted {
                self.end_instance(key, RemovalCause::Released);
            } else if has_lost_source
                && self.book.effects[instance.effect].is_bound_to_source()
                && !instance.is(InstanceFlag::Spent)
            {
                self.end_instance(key, RemovalCause::Despawned);
            }
        }
        for touched in &mut self.transaction.touches[index].effects {
            if let Some((before, &total)) = touched.before.as_mut().zip(totals.get(&(slot, touched.effect))) {
                before.total = total;
            }
        }
        let holds: Vec<u64> = self.state.list::<Held>(slot).iter().map(|held| held.serial).collect();
        holds.into_iter().chain([HoldKind::INNATE_SERIAL]).for_each(|hold| self.hold_new_entries(slot, hold));

        if self.book.time_scale.is_none() {
            self.set_pace(slot, self.state.pace(slot).map_or(time::SECOND, |pace| pace.host_rate));
        }
        for position in orphaned_holds(self.book, self.state, slot).into_iter().rev() {
            self.release_hold(slot, position);
        }
        self.fit_pools_to_kit(index);
        self.queue_cross_affects(slot);
        let touch = &mut self.transaction.touches[index];
        self.state.pools(slot).for_each(|pool| touch.stale_vital(pool.vital));
        touch.has_stale_live = true;
        touch.has_new_marks = true;
        touch.has_watched_marks = true;
    }

    fn hold_new_entries(&mut self, slot: Slot, hold: u64) {
        let (kind, given, frame) = self.taken_with(slot, hold);
        let mut seen = BTreeMap::new();
        for (index, entry) in
            kind.contents(self.book).into_iter().flat_map(|contents| &contents.effects).enumerate()
        {
            let wanted = seen.entry(entry.effect).or_default();
            *wanted += 1;
            if self
                .state
                .instances_of(slot, entry.effect)
                .filter(|(_, instance)| instance.hold() == Some(hold))
                .count()
                < *wanted
            {
                let values = self.entry_values(entry, index, &given, &frame);
                let held = values
                    .and_then(|values| self.hold_effect(slot, entry.effect, hold, &values, &frame, false));
                held.unwrap_or_else(|error| self.report_fault(slot, &error));
            }
        }
    }
}

/// The positions of the holds that wait for the end of an ability which is not running.
pub(super) fn orphaned_holds(book: &Book, state: &State, slot: Slot) -> Vec<usize> {
    let (holder, mut unclaimed) = (state.reference(slot), BTreeMap::new());
    let mut is_orphan = |held: &Held| {
        let (HoldKind::User(ability) | HoldKind::Target(ability)) = held.kind else { return false };
        let is_on_target = held.kind == HoldKind::Target(ability);
        // A target that was named twice has two holds.
        let left = unclaimed.entry((ability, is_on_target, held.source)).or_insert_with(|| {
            match state.find(held.source).and_then(|user| state.note(user, NoteKey::Running(ability))) {
                Some(Note::Running(running)) if is_on_target => {
                    let targets = running.targets(&book.abilities[ability], state);
                    targets.iter().filter(|&&target| target == holder.to_bits()).count()
                }
                run => usize::from(run.is_some() && held.source == holder),
            }
        });
        std::mem::replace(left, left.saturating_sub(1)) == 0
    };
    let holds = state.list::<Held>(slot);
    (0..holds.len()).filter(|&position| is_orphan(&holds[position])).collect()
}
