//! Attributes: cached values, recomputed from scratch whenever something under them changes.

use super::{Engine, OnFault};
use crate::api::Detail;
use crate::base::error::Error;
use crate::base::error::Reason;
use crate::base::ids::{AttributeIx, KitIx};
use crate::base::number;
use crate::base::sorted;
use crate::query::Reader;
use crate::rules::Change;
use crate::state::TouchedAttribute;
use crate::state::{BaseChange, Owner, Spot, TouchIx};

impl Engine<'_> {
    #[inline(never)]
    pub(crate) fn recompute(
        &mut self,
        index: TouchIx,
        attribute: AttributeIx,
        on_fault: OnFault,
    ) -> Result<(), Error> {
        let book = self.book;
        let slot = self.transaction.touches[index].slot;
        let new = match self.reader().aggregate(slot, attribute, &mut ()) {
            Ok(value) => value,
            Err(key) => {
                let error = Owner::Attribute(attribute).key(key).failed(book, None, Reason::NotFinite);
                self.tolerate::<()>(slot, Err(error), on_fault)?;
                self.reader().attribute(slot, attribute)
            }
        };
        let of_kit = book.kit_value(self.state.kit(slot), attribute);
        let old = self.state.set_cached(slot, attribute, (new != of_kit).then_some(new)).unwrap_or(of_kit);
        if new != old {
            let touch = &mut self.transaction.touches[index];
            match sorted::search(&touch.attributes, attribute, |touched| touched.attribute) {
                Ok(position) => touch.attributes[position].new = new,
                Err(position) => {
                    sorted::insert(&mut touch.attributes, position, TouchedAttribute { attribute, old, new })
                }
            }
            touch.tell(book, &book.attributes[attribute].followers);
        }
        Ok(())
    }

    pub(crate) fn change_base(
        &mut self,
        index: TouchIx,
        attribute: AttributeIx,
        change: Change,
        amount: f64,
        spot: Spot,
    ) -> Result<(), Error> {
        let (book, reader, slot) = (self.book, self.reader(), self.transaction.touches[index].slot);
        let (min, max) = reader.bounds(slot, attribute);
        let base = number::clamp(change.apply(reader.base(Some(slot), attribute), amount), min, max);
        let change = BaseChange::between(reader.rules_base(Some(slot), attribute), spot.check(book, base)?);
        spot.check(book, change.difference)?;
        self.state.set_base_change(slot, attribute, change);
        self.stale_base(index, attribute);
        Ok(())
    }

    fn stale_base(&mut self, index: TouchIx, attribute: AttributeIx) {
        let touch = &mut self.transaction.touches[index];
        touch.stale_attribute(self.book, attribute);
        touch.tell(self.book, &self.book.attributes[attribute].base_followers);
    }

    pub(crate) fn change_kit(&mut self, index: TouchIx, kit: Option<KitIx>) {
        let book = self.book;
        let slot = self.transaction.touches[index].slot;
        for changed in [self.state.kit(slot), kit].into_iter().flatten().map(|kit| &book.kits[kit]) {
            // Pinning the old value lets the recomputation see the change and pass it on.
            for &(attribute, _) in &changed.values {
                self.state.set_cached(slot, attribute, Some(self.reader().attribute(slot, attribute)));
                self.transaction.touches[index].stale_attribute(book, attribute);
            }
            changed.bases.iter().for_each(|&(attribute, _)| self.stale_base(index, attribute));
        }
        self.state.set_kit(slot, kit);
        self.fit_pools_to_kit(index);
    }

    #[inline(never)]
    pub(crate) fn report_attributes(&mut self, index: TouchIx) {
        let touch = &self.transaction.touches[index];
        let reader = Reader::new(self.book, self.host, self.state);
        let entity = reader.entity(touch.slot);
        for &TouchedAttribute { attribute, old, new } in &touch.attributes {
            if new != old {
                let attribute = self.book.id(attribute);
                self.events.push_in_place(self.state.now(), entity, || Detail::AttributeChanged {
                    attribute,
                    old,
                    new,
                });
            }
        }
    }
}
