//! Working out the levels that formulas set or watch in a pool.

use crate::base::ids::VitalIx;
use crate::base::number;
use crate::base::time::{NEVER, Nanos};
use crate::formula::{Formula, Query};
use crate::query::Reader;
use crate::rules::Audience;
use crate::state::{Pool, Slot};

impl Reader<'_> {
    pub(crate) fn stepped_fraction(self, slot: Option<Slot>, vital: VitalIx, steps: u16) -> f64 {
        let Some(slot) = slot else {
            let fraction = self.fresh_reading(vital).unwrap_or_default().fraction();
            return Query::SteppedFraction(vital, steps).answer_from_capture(fraction);
        };
        let now = self.state.own_now(slot);
        let step =
            self.state.pool(slot, vital).map_or(0, |pool| pool.step(&self.rules.vitals[vital], steps, now));
        f64::from(step) / f64::from(steps)
    }

    /// Where `toward` puts the rest of a pool that has this maximum. A formula that fails gives [`Pool::NO_REST`].
    pub(crate) fn rest_level(self, slot: Slot, pool: &Pool, max: f64) -> f64 {
        let level = match &self.rules.vitals[pool.vital].toward {
            Some(toward) if self.knows_inputs(toward) => self.own(Some(slot), toward, 0.0),
            _ => pool.rest,
        };
        if level.is_finite() { number::tidy(number::clamp(level, 0.0, max)) } else { Pool::NO_REST }
    }

    /// One bit for each moving band that holds now, and when that next changes. A band whose formula fails does not
    /// hold.
    #[cold]
    pub(crate) fn moving_bands(self, slot: Slot, pool: &Pool, now: Nanos) -> (u32, Nanos) {
        let mut bands = 0;
        let mut changes = NEVER;
        for (index, ends) in self.rules.vitals[pool.vital].moving_ends() {
            if !ends.formulas().all(|end| self.knows_inputs(end)) {
                bands |= pool.bands & 1 << index;
                continue;
            }
            let mut is_inside = true;
            for (end, is_lower) in [(&ends.at_least, true), (&ends.at_most, false)] {
                let Some(end) = end else { continue };
                let end = self.own(Some(slot), end, 0.0);
                let level = if ends.are_fractions { pool.level_of(end) } else { end };
                let (holds, flips) =
                    if level.is_finite() { pool.is_within(level, is_lower, now) } else { (false, NEVER) };
                is_inside &= holds;
                changes = changes.min(flips);
            }
            bands |= u32::from(is_inside) << index;
        }
        (bands, changes)
    }

    /// Whether the pool's rate, rest and moving bands are those that the formulas give. A `regen` that fails keeps its
    /// last value, which cannot be checked.
    pub(crate) fn is_on_course(self, slot: Slot, pool: &Pool, regen: f64) -> bool {
        let vital = &self.rules.vitals[pool.vital];
        let now = self.state.own_now(slot);
        let rest = self.rest_level(slot, pool, pool.max);
        let rate =
            if vital.toward.is_some() { Pool::rate_toward(rest, pool.anchored(), regen) } else { regen };
        let has_rate = !regen.is_finite() || rate == pool.rate || pool.anchored() == rest;
        // The timer of a pool that is due at this instant may still be waiting, and the pool's bands with it.
        let has_bands =
            pool.wake <= now || self.moving_bands(slot, pool, now).0 == pool.bands & vital.moving_bands;
        has_rate && has_bands && rest.to_bits() == pool.rest.to_bits()
    }

    /// False on a client if the formula reads one of the server's secrets. The client then keeps what it was sent.
    fn knows_inputs(self, formula: &Formula) -> bool {
        let visibility = &self.rules.visibility;
        let is_secret = |&(_, query): &(_, Query)| match query {
            Query::Attribute(attribute) | Query::Base(attribute) => {
                visibility.attributes[attribute] == Audience::Server
            }
            Query::SteppedFraction(vital, _) => visibility.vitals[vital] == Audience::Server,
            Query::Has(tag) => visibility.tags.rows()[tag.0 as usize..self.rules.tags[tag].end.0 as usize]
                .contains(&Audience::Server),
            other => other.effect().is_some_and(|effect| visibility.effects[effect] == Audience::Server),
        };
        !self.host.is_replica() || !formula.reads.iter().any(is_secret)
    }
}
