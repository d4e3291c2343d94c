//! How fast an entity's own time runs.

use super::Engine;
use crate::base::error::{Error, non_negative};
use crate::base::handle::Entity;
use crate::base::limits;
use crate::base::time::{self, SECOND, TimeScale};
use crate::rules::Clock;
use crate::state::{Slot, SparseRecord};

impl Engine<'_> {
    pub(super) fn set_time_scale(&mut self, entity: Entity, scale: f64) -> Result<(), Error> {
        let slot = self.reader().slot(entity)?;
        if non_negative("a time scale", scale)? > limits::TIME_SCALE {
            return Err(Error::invalid(format_args!(
                "a time scale is at most {}, not {scale}",
                limits::TIME_SCALE
            )));
        }
        self.store_time_scale(slot, time::from_seconds(scale));
        Ok(())
    }

    /// Brings the entity's own time in line with the attribute that `[roles]` names, if it names one.
    #[inline]
    pub(super) fn follow_time_scale(&mut self, slot: Slot) {
        if self.rules.time_scale.is_some() {
            self.store_time_scale(
                slot,
                self.state.time_scale(slot).map_or(SECOND, |time_scale| time_scale.host_rate),
            );
        }
    }

    #[inline(never)]
    pub(crate) fn store_time_scale(&mut self, slot: Slot, host_rate: u64) {
        let factor = self.rules.time_scale.map_or(1.0, |attribute| self.reader().attribute(slot, attribute));
        let rate = time::scale(host_rate, factor).min(time::from_seconds(limits::TIME_SCALE));
        if (rate, host_rate)
            != self
                .state
                .time_scale(slot)
                .map_or((SECOND, SECOND), |time_scale| (time_scale.rate, time_scale.host_rate))
        {
            let mut time_scale = TimeScale::new(self.state.now(), self.state.own_now(slot), rate, host_rate);
            if self.state.running_timer.is_some_and(|running| !running.is_tick) {
                time_scale.first_due = self.state.first_of_instant(slot, Clock::Own);
            }
            self.state.set_sparse_record(slot, SparseRecord::TimeScale(time_scale));
            self.set_all_timers(slot);
        }
    }
}
