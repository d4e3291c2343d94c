//! Holds: kits, items, areas, surfaces and the like, which keep effects, tags and abilities on an entity.

pub(super) mod cross_affect;
pub(super) mod custom;

use crate::api::RemovalCause;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::EntityRef;
use crate::base::limits;
use crate::engine::{Engine, OnFault, ResolvedArgs};
use crate::query::EvalContext;
use crate::state::{CueSource, Deferred, Held, HoldKind, Part, Slot, Span};

impl Engine<'_> {
    /// Gives the serial of the hold.
    pub(crate) fn take_hold(
        &mut self,
        slot: Slot,
        kind: HoldKind,
        values: &ResolvedArgs,
        from: &EvalContext,
    ) -> Result<u64, Error> {
        let rules = self.rules;
        match kind {
            HoldKind::Effect(effect) => self.check_holdable(effect)?,
            HoldKind::Area(area) => {
                let affects = &rules.areas[area].affects;
                if !affects.is_empty() && self.reader().first_held(slot, affects).is_none() {
                    return Err(Error::named(ErrorKind::Unaffected, &rules.names.areas[area]));
                }
            }
            HoldKind::Surface(_) => {
                if let Some(same) = self.state.list::<Held>(slot).iter().rfind(|held| held.kind == kind) {
                    return Ok(same.serial);
                }
                self.release_newest(slot, |held| matches!(held.kind, HoldKind::Surface(_)));
            }
            HoldKind::Kit(kit) => {
                self.release_newest(slot, |held| matches!(held.kind, HoldKind::Kit(_)));
                self.defer(slot, Deferred::Kit(Some(kit)));
            }
            _ => {}
        }
        let serial = self.add_hold(slot, kind, values, from.source)?;
        self.hold_entries(slot, kind, serial, values, from, OnFault::Refuse)?;
        Ok(serial)
    }

    fn check_holdable(&self, effect: crate::base::ids::EffectIx) -> Result<(), Error> {
        match self.rules.effects[effect].duration {
            Some(_) => Ok(()),
            None => Err(Error::invalid(format_args!(
                "`{}` is instant, so it cannot be held",
                self.rules.names.effects[effect]
            ))),
        }
    }

    /// Records a hold of the rules and stages its tags and abilities, without its effects.
    pub(crate) fn add_hold(
        &mut self,
        slot: Slot,
        kind: HoldKind,
        values: &ResolvedArgs,
        source: EntityRef,
    ) -> Result<u64, Error> {
        // The hold keeps its magnitude and params, so that an effect which a reload adds to the hold gets them too.
        let params = values.params.iter().map(|&(param, value)| Part::Param(param, value));
        let parts: smallvec::SmallVec<[Part; 4]> =
            values.magnitude.map(Part::Magnitude).into_iter().chain(params).collect();
        self.record_hold(slot, kind, source, &parts, "")
    }

    fn record_hold(
        &mut self,
        slot: Slot,
        kind: HoldKind,
        source: EntityRef,
        parts: &[Part],
        label: &str,
    ) -> Result<u64, Error> {
        if self.state.list::<Held>(slot).len() >= limits::HOLDS {
            return Err(Error::text(
                ErrorKind::LimitReached,
                format_args!("an entity has {} holds", limits::HOLDS),
            ));
        }
        let serial = self.state.next_serial()?;
        let held = Held {
            serial,
            kind,
            source,
            parts: self.state.add(parts),
            label: self.state.add(label.as_bytes()),
        };
        self.state.push(slot, held);
        self.stage_hold_counters(slot, &held, true);
        Ok(serial)
    }

    /// Stages a hold's own tags, abilities and modifiers, or their removal.
    pub(crate) fn stage_hold_counters(&mut self, slot: Slot, held: &Held, add: bool) {
        let rules = self.rules;
        self.defer_counters(
            slot,
            held.kind.contents(rules).into_iter().flat_map(|hold| hold.counters()),
            add,
            CueSource::NONE,
        );
        for position in 0..held.parts.len() {
            let part = self.state.items(held.parts)[position];
            self.defer_counters(slot, part.counter(), add, CueSource::NONE);
            if let Part::Modifier { attribute, .. } = part {
                self.state.set_flag(slot, crate::state::Flags::CUSTOM_MODIFIERS, true);
                let dirty_index = self.mark_dirty(slot);
                self.transaction.dirty_entities[dirty_index].stale_attribute(rules, attribute);
            }
        }
    }

    /// Holds the effects that the rules list for the hold. With [`OnFault::Report`], an effect that fails is left out.
    pub(crate) fn hold_entries(
        &mut self,
        slot: Slot,
        kind: HoldKind,
        serial: u64,
        given: &ResolvedArgs,
        from: &EvalContext,
        on_fault: OnFault,
    ) -> Result<(), Error> {
        let start_now = on_fault == OnFault::Refuse;
        if let HoldKind::Effect(effect) = kind {
            return self.hold_effect(slot, effect, serial, given, from, start_now);
        }
        for (index, entry) in kind.contents(self.rules).into_iter().flat_map(|hold| &hold.effects).enumerate()
        {
            // An earlier effect's `on_apply` may have cancelled the ability, and so released the hold.
            if matches!(kind, HoldKind::User(_) | HoldKind::Target(_))
                && self.state.held(slot, serial).is_none()
            {
                break;
            }
            let held = self
                .entry_values(entry, index, given, from)
                .and_then(|values| self.hold_effect(slot, entry.effect, serial, &values, from, start_now));
            self.tolerate(slot, held, on_fault)?;
        }
        Ok(())
    }

    /// What one of a hold's effects gets: the values that the hold was taken with, over those in the rules.
    pub(crate) fn entry_values(
        &mut self,
        entry: &crate::rules::Entry,
        index: usize,
        given: &ResolvedArgs,
        from: &EvalContext,
    ) -> Result<ResolvedArgs, Error> {
        let mut values = ResolvedArgs::default();
        self.resolve_entry(entry, from, &from.owner.key("effects").at(index), &mut values)?;
        values.is_fixed = given.magnitude.is_none()
            && entry.magnitude.as_ref().is_some_and(|formula| formula.as_constant().is_none());
        values.magnitude = given.magnitude.or(values.magnitude);
        values.params.extend_from_slice(&given.params);
        Ok(values)
    }

    /// Says whether any hold matched.
    pub(crate) fn release_newest(&mut self, slot: Slot, matches: impl Fn(&Held) -> bool) -> bool {
        let position = self.state.list::<Held>(slot).iter().rposition(matches);
        position.inspect(|&position| self.release_hold(slot, position)).is_some()
    }

    pub(crate) fn release_hold(&mut self, slot: Slot, position: usize) {
        let held = self.state.list::<Held>(slot)[position];
        let release = |engine: &mut Self, effect| {
            engine.end_where(slot, effect, RemovalCause::Released, |instance| {
                instance.hold() == Some(held.serial)
            });
        };
        held.kind.effects(self.rules).for_each(|effect| release(self, effect));
        for position in 0..held.parts.len() {
            if let Part::Effect(effect) = self.state.items(held.parts)[position] {
                release(self, effect);
            }
        }
        self.stage_hold_counters(slot, &held, false);
        if let HoldKind::Kit(_) = held.kind {
            self.defer(slot, Deferred::Kit(None));
        }
        self.state.remove::<Held>(slot, position);
        self.free_hold(held.parts, held.label);
    }

    /// Frees the holds of an entity that is despawning.
    pub(crate) fn discard_holds(&mut self, slot: Slot) {
        for position in 0..self.state.list::<Held>(slot).len() {
            let held = self.state.list::<Held>(slot)[position];
            self.free_hold(held.parts, held.label);
        }
    }

    fn free_hold(&mut self, parts: Span<Part>, label: Span<u8>) {
        self.state.release(parts);
        self.state.release(label);
    }
}
