//! Attributes: cached values, recomputed from scratch whenever something under them changes.

mod aggregate;
mod explain;

pub use explain::{Contribution, Contributor, Explanation};

use crate::bulk::Lane;
use crate::engine::{Engine, OnFault, Owner, Reader, Spot, TouchIx};
use crate::error::Error;
use crate::event::Detail;
use crate::formula::Formula;
use crate::ids::{AttributeIx, KitIx};
use crate::number;
use crate::rules::{Book, Change};
use crate::store::{BaseChange, Flag, Note, NoteKey, Slot};

impl Book {
    /// An attribute's value on an entity that has this kit and nothing else.
    #[inline(always)]
    pub(crate) fn kit_value(&self, kit: Option<KitIx>, attribute: AttributeIx) -> f64 {
        let values = kit.map_or(&[][..], |kit| &self.kits[kit].values);
        match values.binary_search_by_key(&attribute, |&(known, _)| known) {
            Ok(position) => values[position].1,
            Err(_) => self.attributes[attribute].default,
        }
    }

    #[inline(always)]
    pub(crate) fn base_formula(&self, kit: Option<KitIx>, attribute: AttributeIx) -> &Formula {
        let bases = kit.map_or(&[][..], |kit| &self.kits[kit].bases);
        match bases.binary_search_by_key(&attribute, |&(known, _)| known) {
            Ok(position) => &bases[position].1,
            Err(_) => &self.attributes[attribute].base,
        }
    }
}

impl Reader<'_> {
    #[inline(always)]
    pub(crate) fn attribute(self, slot: Slot, attribute: AttributeIx) -> f64 {
        self.state
            .in_dense_column(slot, attribute)
            .unwrap_or_else(|| self.attribute_elsewhere(slot, attribute))
    }

    #[inline]
    fn attribute_elsewhere(self, slot: Slot, attribute: AttributeIx) -> f64 {
        let leased =
            self.state.flag(slot, Flag::Leased).then(|| self.leased_attribute(slot, attribute)).flatten();
        let own = leased.or_else(|| self.state.in_own_list(slot, attribute));
        own.unwrap_or_else(|| self.book.kit_value(self.state.kit(slot), attribute))
    }

    /// The attributes that the entity stores a value or a permanent change for. Sorted.
    pub(crate) fn own_attributes(self, slot: Slot) -> Vec<AttributeIx> {
        let notes = self
            .state
            .list::<Note>(slot)
            .iter()
            .filter_map(|note| if let Note::Base(attribute, _) = note { Some(*attribute) } else { None });
        let leases = self
            .state
            .leases(slot)
            .filter_map(|(lane, _)| if let Lane::Base(attribute) = lane { Some(attribute) } else { None });
        let mut attributes: Vec<_> =
            self.state.all_cached(slot).map(|cached| cached.attribute).chain(notes).chain(leases).collect();
        attributes.sort_unstable();
        attributes.dedup();
        attributes
    }

    #[inline(always)]
    pub(crate) fn base(self, slot: Option<Slot>, attribute: AttributeIx) -> f64 {
        let change = slot.map(|slot| self.permanent_change(slot, attribute)).unwrap_or_default();
        change.applied_to(self.rules_base(slot, attribute))
    }

    #[inline(always)]
    fn rules_base(self, slot: Option<Slot>, attribute: AttributeIx) -> f64 {
        self.own(slot, self.book.base_formula(slot.and_then(|slot| self.state.kit(slot)), attribute), 0.0)
    }

    #[inline(always)]
    pub(crate) fn permanent_change(self, slot: Slot, attribute: AttributeIx) -> BaseChange {
        if let Some((difference, _)) = self.state.leased(slot, Lane::Base(attribute)) {
            return BaseChange::by(difference);
        }
        if let Some(Note::Base(_, change)) = self.state.note(slot, NoteKey::Base(attribute)) {
            change
        } else {
            BaseChange::default()
        }
    }

    #[inline(always)]
    fn bounds(self, slot: Slot, attribute: AttributeIx) -> (f64, f64) {
        let definition = &self.book.attributes[attribute];
        (self.own(Some(slot), &definition.min, 0.0), self.own(Some(slot), &definition.max, 0.0))
    }
}

impl Engine<'_> {
    #[inline]
    pub(crate) fn recompute(
        &mut self,
        index: TouchIx,
        attribute: AttributeIx,
        on_fault: OnFault,
    ) -> Result<(), Error> {
        let book = self.book;
        let slot = self.work.touches[index].slot;
        let computed = self.reader().aggregate(slot, attribute, &mut ());
        let computed = computed
            .map_err(|key| Owner::Attribute(attribute).key(key).failed(book, None, crate::Reason::NotFinite));
        let new = self
            .tolerate(slot, computed, on_fault)?
            .unwrap_or_else(|| self.reader().attribute(slot, attribute));
        let old = self.store_attribute(slot, attribute, new);
        if new != old {
            let touch = &mut self.work.touches[index];
            if let Err(position) = touch.attributes.binary_search_by_key(&attribute, |&(known, _)| known) {
                touch.attributes.insert(position, (attribute, old));
            }
            touch.tell(book, &book.attributes[attribute].followers);
        }
        Ok(())
    }

    /// Gives the value before.
    #[inline(always)]
    pub(crate) fn store_attribute(&mut self, slot: Slot, attribute: AttributeIx, value: f64) -> f64 {
        let of_kit = self.book.kit_value(self.state.kit(slot), attribute);
        let own = (value != of_kit).then_some(value);
        match self.state.swap_in_column(slot, attribute, own) {
            Some(old) => old.unwrap_or(of_kit),
            None => self.store_attribute_anywhere(slot, attribute, own),
        }
    }

    #[inline(never)]
    fn store_attribute_anywhere(&mut self, slot: Slot, attribute: AttributeIx, own: Option<f64>) -> f64 {
        let old = self.reader().attribute(slot, attribute);
        self.state.set_cached(slot, attribute, own);
        old
    }

    pub(crate) fn change_base(
        &mut self,
        index: TouchIx,
        attribute: AttributeIx,
        change: Change,
        amount: f64,
        spot: Spot,
    ) -> Result<(), Error> {
        let (book, reader, slot) = (self.book, self.reader(), self.work.touches[index].slot);
        let (min, max) = reader.bounds(slot, attribute);
        let base = number::clamp(change.apply(reader.base(Some(slot), attribute), amount), min, max);
        let change = BaseChange::between(reader.rules_base(Some(slot), attribute), spot.check(book, base)?);
        spot.check(book, change.difference)?;
        self.state.set_base_change(slot, attribute, change);
        self.stale_base(index, attribute);
        Ok(())
    }

    fn stale_base(&mut self, index: TouchIx, attribute: AttributeIx) {
        let touch = &mut self.work.touches[index];
        touch.stale_attribute(self.book, attribute);
        touch.tell(self.book, &self.book.attributes[attribute].base_followers);
    }

    pub(crate) fn change_kit(&mut self, index: TouchIx, kit: Option<KitIx>) {
        let book = self.book;
        let slot = self.work.touches[index].slot;
        for changed in [self.state.kit(slot), kit].into_iter().flatten().map(|kit| &book.kits[kit]) {
            // Pinning the old value lets the recomputation see the change and pass it on.
            for &(attribute, _) in &changed.values {
                self.state.set_cached(slot, attribute, Some(self.reader().attribute(slot, attribute)));
                self.work.touches[index].stale_attribute(book, attribute);
            }
            changed.bases.iter().for_each(|&(attribute, _)| self.stale_base(index, attribute));
        }
        self.state.set_kit(slot, kit);
        self.fit_pools_to_kit(index);
    }

    #[inline]
    pub(crate) fn report_attributes(&mut self, index: TouchIx) {
        let touch = &self.work.touches[index];
        let slot = touch.slot;
        for position in 0..if touch.is_spawning { 0 } else { touch.attributes.len() } {
            let (attribute, old) = self.work.touches[index].attributes[position];
            let new = self.reader().attribute(slot, attribute);
            if new != old {
                self.record(slot, Detail::AttributeChanged { attribute: self.book.id(attribute), old, new });
            }
        }
    }
}
