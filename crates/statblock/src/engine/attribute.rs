//! Attributes: cached values, recomputed from scratch whenever something under them changes.

use super::{Engine, OnFault};
use crate::api::Detail;
use crate::base::error::Error;
use crate::base::error::Reason;
use crate::base::ids::{AttributeIx, KitIx};
use crate::base::number;
use crate::rules::Change;
use crate::state::{BaseChange, Owner, Slot, Spot, TouchIx};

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
            .map_err(|key| Owner::Attribute(attribute).key(key).failed(book, None, Reason::NotFinite));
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
