//! Setting timers, and checking which are still valid.

use smallvec::SmallVec;

use super::Engine;
use crate::base::ids::{AbilityIx, VitalIx};
use crate::state::{InstanceKey, InstanceRef, Phase, Pool, Run, Running, Slot, SparseRecord, Timer};

impl Engine<'_> {
    /// Whether the timer is still valid: its subject would set the same timer at this moment.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn timer_holds(&self, timer: &Timer) -> bool {
        let reader = self.reader();
        let Timer { slot, subject, .. } = *timer;
        let instance = InstanceKey { slot, at: subject, serial: timer.order.serial() };
        let current = match timer.order.phase() {
            Phase::Pulse | Phase::Expiry => reader.instance_timer(instance),
            Phase::Spent => reader.spent_timer(instance),
            Phase::Bulk => self.state.swarm.run(timer.order.serial()).map(Run::timer),
            // A refused spawn takes its slot back, and may leave a timer behind.
            _ if slot.0 >= self.state.slot_count() => None,
            Phase::Vital => reader.pool_timer(slot, VitalIx(subject as u16)),
            Phase::AbilityEnd => reader.running_timer(slot, AbilityIx(subject as u16)),
        };
        current.as_ref() == Some(timer)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn set_timer(&mut self, timer: Option<Timer>) {
        if let Some(timer) = timer {
            self.state.timers.set(timer);
        }
    }

    #[inline(never)]
    pub(crate) fn set_pool_timer(&mut self, slot: Slot, vital: VitalIx) {
        self.set_timer(self.reader().pool_timer(slot, vital));
    }

    #[cold]
    pub(super) fn sweep_timers(&mut self) {
        let mut timers = std::mem::take(&mut self.state.timers);
        timers.sweep(|timer| self.timer_holds(timer));
        self.state.timers = timers;
    }

    /// Links sources and targets, and sets timers for an entity that a load or a server has placed. Call once all entities are in
    /// place.
    pub(crate) fn start_entity(&mut self, slot: Slot) {
        for position in 0..self.state.list::<InstanceRef>(slot).len() {
            let key = self.state.key_at(slot, position);
            let instance = self.state.instance(key.at);
            if self.rules.effects[instance.effect].layout.tied_to_source
                && self.state.find_local(instance.source).is_some()
            {
                self.follow_source(key);
            }
        }
        let running: SmallVec<[Running; 4]> = self.state.running_abilities(slot).collect();
        running.iter().for_each(|running| self.watch_targets(slot, running));
        self.watch_moving_bands(slot);
        self.set_all_timers(slot);
    }

    /// Sets a timer for everything on the entity that is waiting for its time.
    pub(crate) fn set_all_timers(&mut self, slot: Slot) {
        for position in 0..self.state.list::<Pool>(slot).len() {
            let vital = self.state.list::<Pool>(slot)[position].vital;
            self.set_pool_timer(slot, vital);
        }
        for position in 0..self.state.list::<InstanceRef>(slot).len() {
            let instance = self.state.key_at(slot, position);
            self.set_timer(self.reader().instance_timer(instance));
            self.set_timer(self.reader().spent_timer(instance));
        }
        for position in 0..self.state.list::<SparseRecord>(slot).len() {
            if let SparseRecord::Running(running) = self.state.list::<SparseRecord>(slot)[position] {
                self.set_timer(self.reader().running_timer(slot, running.ability));
            }
        }
    }
}
