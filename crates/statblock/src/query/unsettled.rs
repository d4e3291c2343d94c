//! Finding what a cut-off has left out of line with the rules.

use super::Reader;
use crate::base::number;
use crate::state::{Instance, InstanceFlag, InstanceRef, Pool, Slot};

impl Reader<'_> {
    /// Whether a cut-off has left anything on the entity out of line with the rules.
    pub(crate) fn is_unsettled(self, slot: Slot) -> bool {
        self.has_stopped_effects(slot) || self.state.pools(slot).any(|pool| self.is_out_of_line(slot, &pool))
    }

    /// A formula that fails keeps its last value, which is no reason to try again.
    pub(crate) fn is_out_of_line(self, slot: Slot, pool: &Pool) -> bool {
        let vital = &self.rules.vitals[pool.vital];
        let max = self.own(Some(slot), &vital.max, 0.0);
        let rate = self.own(Some(slot), &vital.regen, 0.0);
        (max.is_finite() && number::max(max, 0.0) != pool.max) || !self.is_on_course(slot, pool, rate)
    }

    /// Whether an instance's flags contradict each other or its holder's tags. Only an edited save has such flags.
    pub(crate) fn has_wrong_flags(self, slot: Slot, instance: &Instance) -> bool {
        let effect = &self.rules.effects[instance.effect];
        let should_be_suspended =
            !instance.is(InstanceFlag::Suspended) && self.suspension(slot, effect).is_some();
        let counts_wrongly = if instance.is(InstanceFlag::Counts) {
            instance.is_paused()
        } else {
            !instance.is_paused() && !effect.stacking.mode.competes()
        };
        should_be_suspended || counts_wrongly
    }

    pub(crate) fn has_stopped_effects(self, slot: Slot) -> bool {
        let is_stopped = |reference: &InstanceRef| {
            let instance = self.state.instance(reference.at);
            let effect = &self.rules.effects[reference.effect];
            let should_suspend = || self.suspension(slot, effect).is_some() || self.is_unmet(slot, effect);
            !instance.is(InstanceFlag::Spent)
                && (instance.is(InstanceFlag::Suspended) && !should_suspend()
                    || instance.is(InstanceFlag::Dormant) && self.dormancy(slot, effect).is_none())
        };
        self.state.list(slot).iter().any(is_stopped) || self.lacks_cross_affect(slot)
    }
}
