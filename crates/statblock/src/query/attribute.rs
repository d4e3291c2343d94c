//! Reading attributes and their bases.

use smallvec::SmallVec;

use super::Reader;
use crate::base::ids::AttributeIx;
use crate::base::{number, sort};
use crate::rules::{Attribute, Lane};
use crate::state::{BaseChange, Flags, Slot, SparseRecord};

impl Reader<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn attribute(&self, slot: Slot, attribute: AttributeIx) -> f64 {
        self.state
            .in_dense_column(slot, attribute)
            .unwrap_or_else(|| self.attribute_elsewhere(slot, attribute))
    }

    #[inline(never)]
    fn attribute_elsewhere(&self, slot: Slot, attribute: AttributeIx) -> f64 {
        if self.state.flag(slot, Flags::LEASED | Flags::LISTS_VALUES) {
            self.attribute_in_records(slot, attribute)
        } else {
            self.rules.kit_value(self.state.kit(slot), attribute)
        }
    }

    /// The attributes that the entity stores a value or a permanent change for. Sorted.
    pub(crate) fn own_attributes(self, slot: Slot) -> SmallVec<[AttributeIx; 64]> {
        let mut attributes = SmallVec::new();
        self.state.all_cached(slot).for_each(|cached| attributes.push(cached.attribute));
        for record in self.state.list::<SparseRecord>(slot) {
            if let SparseRecord::Base(attribute, _) = record {
                attributes.push(*attribute);
            }
        }
        for (lane, _) in self.state.leases(slot) {
            if let Lane::Base(attribute) = lane {
                attributes.push(attribute);
            }
        }
        if !attributes.is_sorted_by(|a, b| a < b) {
            sort::ascending(&mut attributes);
            attributes.dedup();
        }
        attributes
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn base(self, slot: Option<Slot>, attribute: AttributeIx) -> f64 {
        let Some(own) = slot else { return number::tidy(self.rules_base(None, attribute)) };
        let change = self.permanent_change(own, attribute);
        change.applied_to(self.rules_base(slot, attribute))
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn rules_base(self, slot: Option<Slot>, attribute: AttributeIx) -> f64 {
        self.own(slot, self.rules.base_formula(slot.and_then(|slot| self.state.kit(slot)), attribute), 0.0)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn permanent_change(self, slot: Slot, attribute: AttributeIx) -> BaseChange {
        if self.state.flag(slot, Flags::LEASED | Flags::CHANGED_BASE) {
            self.state.base_change(slot, attribute)
        } else {
            BaseChange::default()
        }
    }

    #[inline]
    pub(crate) fn bounds(self, slot: Slot, definition: &Attribute) -> (f64, f64) {
        (self.own(Some(slot), &definition.min, 0.0), self.own(Some(slot), &definition.max, 0.0))
    }

    #[inline(never)]
    fn attribute_in_records(&self, slot: Slot, attribute: AttributeIx) -> f64 {
        if let Some((change, base)) = self.state.leased(slot, Lane::Base(attribute)) {
            return self.rules.attributes[attribute].leased_value(change, base);
        }
        let listed = self.state.in_own_list(slot, attribute);
        listed.unwrap_or_else(|| self.rules.kit_value(self.state.kit(slot), attribute))
    }
}
