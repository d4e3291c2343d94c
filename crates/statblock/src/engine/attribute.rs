//! Attributes: cached values, recomputed from scratch whenever something under them changes.

use super::{Engine, OnFault};
use crate::api::Detail;
use crate::base::error::{Error, Reason};
use crate::base::ids::{AttributeIx, KitIx};
use crate::base::{number, sorted};
use crate::query::Reader;
use crate::rules::Change;
use crate::state::{BaseChange, DirtyAttribute, DirtyIx, Owner, RuleLocation};

impl Engine<'_> {
    #[inline(never)]
    pub(crate) fn recompute(
        &mut self,
        index: DirtyIx,
        attribute: AttributeIx,
        on_fault: OnFault,
    ) -> Result<(), Error> {
        let rules = self.rules;
        let slot = self.transaction.dirty_entities[index].slot;
        let new = match self.reader().aggregate(slot, attribute, &mut ()) {
            Ok(value) => value,
            Err(key) => {
                let error = Owner::Attribute(attribute).key(key).failed(rules, None, Reason::NotFinite);
                self.tolerate::<()>(slot, Err(error), on_fault)?;
                self.reader().attribute(slot, attribute)
            }
        };
        let of_kit = rules.kit_value(self.state.kit(slot), attribute);
        let old = self.state.set_cached(slot, attribute, (new != of_kit).then_some(new)).unwrap_or(of_kit);
        if new != old {
            let dirty = &mut self.transaction.dirty_entities[index];
            match sorted::search(&dirty.attributes, attribute, |changed| changed.attribute) {
                Ok(position) => dirty.attributes[position].new = new,
                Err(position) => {
                    sorted::insert(&mut dirty.attributes, position, DirtyAttribute { attribute, old, new })
                }
            }
            dirty.invalidate(rules, &rules.attributes[attribute].dependents);
        }
        Ok(())
    }

    pub(crate) fn change_base(
        &mut self,
        index: DirtyIx,
        attribute: AttributeIx,
        change: Change,
        amount: f64,
        location: RuleLocation,
    ) -> Result<(), Error> {
        let rules = self.rules;
        let reader = self.reader();
        let slot = self.transaction.dirty_entities[index].slot;
        let (min, max) = reader.bounds(slot, &rules.attributes[attribute]);
        let base = number::clamp(change.apply(reader.base(Some(slot), attribute), amount), min, max);
        let change =
            BaseChange::between(reader.rules_base(Some(slot), attribute), location.check(rules, base)?);
        location.check(rules, change.difference)?;
        self.state.set_base_change(slot, attribute, change);
        self.stale_base(index, attribute);
        Ok(())
    }

    fn stale_base(&mut self, index: DirtyIx, attribute: AttributeIx) {
        let dirty = &mut self.transaction.dirty_entities[index];
        dirty.stale_attribute(self.rules, attribute);
        dirty.invalidate(self.rules, &self.rules.attributes[attribute].base_dependents);
    }

    pub(crate) fn change_kit(&mut self, index: DirtyIx, kit: Option<KitIx>) {
        let rules = self.rules;
        let slot = self.transaction.dirty_entities[index].slot;
        for changed in [self.state.kit(slot), kit].into_iter().flatten().map(|kit| &rules.kits[kit]) {
            // Pinning the old value lets the recomputation see the change and pass it on.
            for &(attribute, _) in &changed.values {
                self.state.set_cached(slot, attribute, Some(self.reader().attribute(slot, attribute)));
                self.transaction.dirty_entities[index].stale_attribute(rules, attribute);
            }
            changed.bases.iter().for_each(|&(attribute, _)| self.stale_base(index, attribute));
        }
        self.state.set_kit(slot, kit);
        self.fit_pools_to_kit(index);
    }

    #[inline(never)]
    pub(crate) fn report_attributes(&mut self, index: DirtyIx) {
        let dirty = &self.transaction.dirty_entities[index];
        let reader = Reader::new(self.rules, self.host, self.state);
        let entity = reader.entity(dirty.slot);
        for &DirtyAttribute { attribute, old, new } in &dirty.attributes {
            if new != old {
                let attribute = self.rules.id(attribute);
                self.events.push_in_place(self.state.now(), entity, || Detail::AttributeChanged {
                    attribute,
                    old,
                    new,
                });
            }
        }
    }
}
