//! Named clocks, which move only when the host ticks them.

use super::Engine;
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::ids::ClockId;
use crate::rules::Clock;
use crate::state::{InstanceKey, Phase, RunningTimer, Timer, TimerOrder};

impl Engine<'_> {
    pub(super) fn tick(&mut self, entity: Entity, clock: ClockId) -> Result<(), Error> {
        let slot = self.reader().slot(entity)?;
        let clock = Clock::Named(self.reader().index(clock)?);
        self.with_sourced_instances(slot, |engine, instances| {
            engine.tick_instances(slot, clock, instances);
            engine.state.note_change(slot);
            instances.iter().for_each(|instance| engine.state.note_change(instance.slot));
            engine.tick_cooldowns(slot, clock);
            engine.tick_running(slot, clock);
            engine.run_ticked(instances);
        });
        self.return_ticked_charges(slot, clock);
        self.run_ticked_abilities(slot, clock);
        Ok(())
    }

    fn run_ticked(&mut self, instances: &[InstanceKey]) {
        // Each pass runs what is due first, so several pulses in one tick come in the order of their times.
        while let Some((time, _)) =
            instances.iter().filter_map(|&instance| self.reader().due_on_tick(instance)).min()
        {
            for phase in [Phase::Pulse, Phase::Expiry] {
                for &instance in instances {
                    if self.reader().due_on_tick(instance) == Some((time, phase)) {
                        let order = TimerOrder::new(phase, instance.serial);
                        let timer = Timer { time, order, slot: instance.slot, subject: instance.at };
                        self.state.running_timer = Some(RunningTimer { timer, is_tick: true });
                        self.fire(timer);
                        self.finish_command();
                    }
                }
            }
        }
        self.state.running_timer = None;
        for &instance in instances {
            self.skip_missed_pulses(instance);
        }
    }
}
