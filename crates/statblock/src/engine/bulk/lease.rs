//! Lending an entity's numbers to the columns, and taking them back.

use super::kernel::{HUGE, is_clear_of_dust};
use crate::base::ids::{AttributeIx, VitalIx};
use crate::engine::Engine;
use crate::query::Reader;
use crate::rules::Lane;
use crate::state::{Flags, Held, Part, Slot};

impl Engine<'_> {
    /// Leases all of these lanes, and says whether that was possible. Their columns must exist.
    pub(super) fn lease(&mut self, slot: Slot, lanes: &[Lane]) -> bool {
        !self.state.flag(slot, Flags::UNSETTLED)
            && lanes.iter().all(|&lane| {
                self.state.leased(slot, lane).is_some()
                    || self
                        .reader()
                        .leasable(slot, lane)
                        .inspect(|&numbers| self.state.lease(slot, lane, numbers))
                        .is_some()
            })
    }

    /// Call before changing an entity in the ordinary way.
    #[inline]
    pub(crate) fn take_leases_back(&mut self, slot: Slot) {
        if self.state.flag(slot, Flags::LEASED) {
            self.end_leases(slot);
        }
    }

    #[inline(never)]
    fn end_leases(&mut self, slot: Slot) {
        for column in 0..self.state.swarm.column_count() {
            if let Some((lane, numbers)) = self.state.end_lease(slot, column) {
                self.state.write_back(self.rules, slot, lane, numbers);
            }
        }
        self.state.set_flag(slot, Flags::LEASED, false);
    }
}

impl Reader<'_> {
    /// What a column would hold, if the lane can change without anything else needing to know.
    fn leasable(self, slot: Slot, lane: Lane) -> Option<(f64, f64)> {
        match lane {
            Lane::Vital(vital) => self.leasable_pool(slot, vital),
            Lane::Base(attribute) => self.leasable_base(slot, attribute),
        }
    }

    fn leasable_pool(self, slot: Slot, vital: VitalIx) -> Option<(f64, f64)> {
        let definition = &self.rules.vitals[vital];
        let pool = self.state.pool(slot, vital)?;
        let is_plain = definition.is_plain && pool.rate == 0.0
            && self.wanted_rate(slot, vital) == 0.0
            && is_clear_of_dust(pool.value, pool.max)
            // A change restarts the regeneration delay, which a column cannot store.
            && !definition.has_delay()
            && !self.state.is_dead(slot);
        is_plain.then_some((pool.value, pool.max))
    }

    fn leasable_base(self, slot: Slot, attribute: AttributeIx) -> Option<(f64, f64)> {
        let definition = &self.rules.attributes[attribute];
        let mut parts = self.state.list::<Held>(slot).iter().flat_map(|held| self.state.items(held.parts));
        let is_plain = definition.finish.is_none()
            && self.rules.time_scale != Some(attribute)
            && definition.constant_bounds().is_some()
            && definition.dependents.is_empty()
            && definition.base_dependents.is_empty()
            && self.state.among(slot, &definition.modified_by).next().is_none()
            && !parts.any(
                |part| matches!(part, Part::Modifier { attribute: modified, .. } if *modified == attribute),
            );
        let base = self
            .rules
            .base_formula(self.state.kit(slot), attribute)
            .as_constant()
            .filter(|base| is_plain && base.abs() < HUGE)?;
        let change = self.permanent_change(slot, attribute);
        (change.remainder == 0.0).then_some((change.difference, base))
    }
}
