//! Quiet applications and endings: an instance comes or goes, and nothing watches what it changes.

use super::UNUSUAL;
use crate::command::With;
use crate::effect::{Instance, InstanceFlag, InstanceKey, InstanceRef};
use crate::engine::{Engine, Tell};
use crate::event::{Detail, RemovalCause, SourceKind};
use crate::handle::{Entity, EntityRef, InstanceId};
use crate::ids::{AttributeIx, EffectId, TagIx};
use crate::rules::{Book, Clock, Effect, Mark, Mode, Tag};
use crate::small::Sort;
use crate::store::{Flag, Note, Slot, Timer};
use crate::time::{self, Nanos};
use crate::{limits, number};

/// The most attributes that a quiet effect modifies.
const MOST_ATTRIBUTES: usize = 4;

/// What the rules say of an effect whose instances can come and go quietly.
#[derive(Debug)]
pub(crate) struct QuietEffect {
    duration: Nanos,
    magnitude: f64,
    /// Sorted and without repeats, as the full path reports them.
    attributes: Vec<AttributeIx>,
    /// Sorted.
    marks: Vec<Mark>,
    /// Whether its instances have no bearing on each other.
    is_independent: bool,
    /// Whether no tag but an immunity can keep it from counting.
    is_unconditional: bool,
}

impl QuietEffect {
    pub(crate) fn of(book: &Book, effect: &Effect, immune: Option<TagIx>) -> Option<Self> {
        let layout = &effect.layout;
        let mut attributes: Vec<_> = effect.modifiers.iter().map(|modifier| modifier.attribute).collect();
        attributes.order();
        attributes.dedup();
        let mut marks = layout.marks.clone();
        marks.order();
        let is_unwatched = |tag: &Tag| {
            tag.conditions.is_empty()
                && tag.removes.is_empty()
                && tag.cross_affects.is_empty()
                && tag.followers.is_empty()
        };
        let mut tags = effect.grants.iter().flat_map(|&tag| book.lineage(tag));
        let sets_nothing_off = effect.on_apply.is_empty()
            && effect.on_expire.is_empty()
            && !effect.pulse_on_apply
            && effect.blocks.is_empty()
            && effect.abilities.is_empty()
            && effect.followers.is_empty()
            && tags.all(|tag| is_unwatched(&book.tags[tag]) && Some(tag) != immune)
            && attributes.iter().all(|&attribute| {
                book.attributes[attribute].followers.is_empty() && Some(attribute) != book.time_scale
            });
        let needs_no_formula = layout.len
            == usize::from(layout.resistance.is_some()) + usize::from(layout.applied.is_some())
            && !layout.tied_to_source
            && effect.condition.is_none()
            && effect.active_if.is_none()
            && effect.diminishing.is_empty()
            && effect.stacking.limit.as_ref().is_none_or(|limit| limit.as_constant().is_some())
            && effect.period.as_ref().is_none_or(|period| {
                period.as_constant().map(time::period_from_seconds) >= Some(effect.shortest_period())
            })
            && effect
                .modifiers
                .iter()
                .all(|modifier| modifier.value.as_constant().is_none_or(f64::is_finite));
        let quiet = Self {
            duration: time::from_seconds(effect.duration.as_ref()?.as_constant()?),
            magnitude: effect.magnitude.as_constant()?,
            attributes,
            marks,
            is_independent: effect.stacking.mode == Mode::Independent && effect.stacking.limit.is_none(),
            is_unconditional: [
                &effect.requires,
                &effect.blocked_by,
                &effect.suspended_by,
                &effect.active_while,
            ]
            .iter()
            .all(|tags| tags.is_empty()),
        };
        (sets_nothing_off && needs_no_formula && quiet.attributes.len() <= MOST_ATTRIBUTES).then_some(quiet)
    }
}

impl Engine<'_> {
    pub(crate) fn apply_quietly(
        &mut self,
        entity: Entity,
        With { what, given }: &With<EffectId>,
    ) -> Option<InstanceId> {
        let (book, reader) = (self.book, self.reader());
        let index = book.index(*what)?;
        // The full path needs these records too.
        let (effect, likely) = (&book.effects[index], Slot(entity.index));
        self.state.fetch_lists(likely);
        self.state.fetch_entity(likely);
        effect.modifiers.first().inspect(|first| self.state.fetch_attribute(likely, first.attribute));
        let slot = reader.quick_slot(entity)?;
        self.state.fetch_instance_list(slot);
        let quiet = book.rosters.quiet[index].as_ref()?;
        let source = match given.source {
            Some(source) => reader.quick_slot(source).map(|_| source.reference())?,
            None => EntityRef::NONE,
        };
        let is_plain = given.stacks.is_none() && given.params.is_empty() && given.scene.is_none();
        let is_welcome = !self.state.has_any_flag(slot, UNUSUAL)
            && self.state.globals.serial < limits::SERIALS
            && self.state.list::<InstanceRef>(slot).len() < limits::INSTANCES
            && (quiet.is_unconditional && !self.state.flag(slot, Flag::Immune)
                || reader.dormancy(slot, effect).is_none() && reader.suspension(slot, effect).is_none())
            && (quiet.is_independent || self.state.positions(slot, index).is_empty());
        let resistance = |attribute: Option<AttributeIx>| {
            attribute.map_or(1.0, |attribute| 1.0 - reader.attribute(slot, attribute))
        };
        let share = resistance(effect.resisted_by);
        let magnitude = number::tidy(effect.resisted(given.magnitude.unwrap_or(quiet.magnitude), share));
        let duration =
            time::scale(given.duration.unwrap_or(quiet.duration), resistance(effect.duration_resisted_by));
        if !(is_plain && is_welcome && duration > 0 && magnitude.abs() < limits::SAFE_MAGNITUDE) {
            return None;
        }

        let (now, mut cells) = (self.state.clock_now(slot, effect.clock), [0; 2]);
        effect.layout.resistance.into_iter().for_each(|offset| cells[offset] = share.to_bits());
        let given_flag = if given.magnitude.is_some() { InstanceFlag::GivenMagnitude as u16 } else { 0 };
        let instance = Instance {
            serial: self.state.globals.serial + 1,
            magnitude,
            source,
            term: now.saturating_add(duration),
            began: self.state.now(),
            next_pulse: now.saturating_add(effect.period_in(&[])),
            cells: 0,
            stacks: 1,
            effect: index,
            flags: given_flag
                | InstanceFlag::Started as u16
                | InstanceFlag::Granting as u16
                | InstanceFlag::WasCounting as u16,
            source_kind: given.source_kind.unwrap_or(SourceKind::World),
        };
        self.state.fetch_instances(slot);
        let key = self.state.add_instance(slot, instance, &cells[..effect.layout.len]);
        if self.switch(key, quiet, true, |engine| engine.announce(key)).is_none() {
            self.state.remove_instance(effect, key);
            return None;
        }
        self.state.globals.serial += 1;
        self.set_timer(self.reader().instance_timer(key));
        self.tidy_up();
        Some(self.reader().instance_id(key))
    }

    /// Runs an expiry's timer that is due now, if it still holds.
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn expire_quietly(&mut self, timer: Timer) -> Option<()> {
        let key = InstanceKey { slot: timer.slot, at: timer.subject, serial: timer.turn.serial() };
        let instance = self.state.live_instance(key)?;
        let is_due = instance.ends() == timer.time && instance.next_pulse > timer.time;
        if !is_due || matches!(self.book.effects[instance.effect].clock, Clock::Named(_)) {
            return None;
        }
        self.end_quietly(key, RemovalCause::Expired)?;
        self.tidy_up();
        Some(())
    }

    /// Ends an instance that is not held.
    #[inline(never)]
    pub(crate) fn end_quietly(&mut self, key: InstanceKey, cause: RemovalCause) -> Option<()> {
        let (book, instance) = (self.book, self.state.instance(key.at));
        let quiet = book.rosters.quiet[instance.effect].as_ref()?;
        let effect = &book.effects[instance.effect];
        let is_alone = quiet.is_independent || self.state.positions(key.slot, instance.effect).len() == 1;
        if !is_alone || !instance.is(InstanceFlag::Counts) || self.state.has_any_flag(key.slot, UNUSUAL) {
            return None;
        }
        self.switch(key, quiet, false, |engine| engine.announce_end(key, cause))?;
        self.state.remove_instance(effect, key);
        Some(())
    }

    /// Makes an instance start or stop counting, and reports what comes of that after `announce`.
    #[cfg_attr(not(statblock_small), inline(always))]
    fn switch(
        &mut self,
        key: InstanceKey,
        quiet: &QuietEffect,
        on: bool,
        announce: impl FnOnce(&mut Self),
    ) -> Option<()> {
        let (book, slot) = (self.book, key.slot);
        let &Instance { effect, source, magnitude, .. } = self.state.instance(key.at);
        // A new tag may cancel a running ability.
        if on
            && !quiet.marks.is_empty()
            && self.state.list::<Note>(slot).iter().any(|note| matches!(note, Note::Running(_)))
        {
            return None;
        }
        let total = |engine: &Self| {
            if magnitude == 0.0 { 0.0 } else { engine.reader().current_total(slot, effect) }
        };
        let old_total = total(self);
        self.state.instance_mut(key.at).set(InstanceFlag::Counts, on);
        let mut values = [0.0; MOST_ATTRIBUTES];
        for (value, &attribute) in values.iter_mut().zip(&quiet.attributes) {
            let plain = book.rosters.plain_sums[attribute]
                .as_ref()
                .and_then(|sum| sum.value(book, self.state, slot, attribute));
            let Some(computed) = plain.or_else(|| self.reader().computed(slot, attribute)) else {
                self.state.instance_mut(key.at).set(InstanceFlag::Counts, !on);
                return None;
            };
            *value = computed;
        }

        announce(self);
        let total = total(self);
        if total != old_total {
            self.record(slot, Detail::TotalChanged { effect: book.id(effect), total });
        }
        for &mark in &quiet.marks {
            if self.state.change_count(slot, mark, on) == u32::from(!on) {
                self.report_mark(slot, mark, on, Tell { source, magnitude });
            }
        }
        for (&new, &attribute) in values.iter().zip(&quiet.attributes) {
            let old = self.store_attribute(slot, attribute, new);
            if new != old {
                self.record_in_place(self.reader().entity(slot), || Detail::AttributeChanged {
                    attribute: book.id(attribute),
                    old,
                    new,
                });
            }
        }
        Some(())
    }
}
