//! Named clocks, which move only when the host ticks them.

use super::{Engine, RunningTurn};
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::ids::ClockId;
use crate::rules::Clock;
use crate::state::{Phase, Timer, Turn};

impl Engine<'_> {
    pub(super) fn tick(&mut self, entity: Entity, clock: ClockId) -> Result<(), Error> {
        let (slot, clock) = (self.reader().slot(entity)?, Clock::Named(self.reader().index(clock)?));
        let instances = self.tick_instances(slot, clock);
        self.tick_cooldowns(slot, clock);
        // Each pass runs what is due first, so several pulses in one tick come in the order of their times.
        while let Some(first) = instances
            .iter()
            .filter_map(|&instance| self.reader().due_on_tick(instance))
            .map(|due| due.0)
            .min()
        {
            for phase in [Phase::Pulse, Phase::Expiry] {
                for &instance in &instances {
                    if self.reader().due_on_tick(instance) == Some((first, phase)) {
                        let turn = Turn::new(phase, instance.serial);
                        self.work.turn =
                            Some(RunningTurn { turn, in_tick: Some(first), has_turned_pool: false });
                        self.fire(Timer { time: first, turn, slot: instance.slot, subject: instance.at });
                        self.finish_command();
                    }
                }
            }
        }
        self.work.turn = None;
        instances.iter().for_each(|&instance| self.skip_missed_pulses(instance));
        self.work.keys = instances;
        self.return_ticked_charges(slot, clock);
        Ok(())
    }
}
