//! Time in a rehearsal. It passes only for what the rehearsal has started: older instances neither pulse nor expire.

use crate::base::ids::{ClockId, ClockIx};
use crate::base::time::{END_OF_TIME, NEVER, Nanos, SECOND};
use crate::engine::Engine;
use crate::rules::Clock;
use crate::state::{InstanceRef, Phase, Pool, RunningTimer, Slot, Timer};

/// For how many seconds, or ticks of a named clock, something without an end is followed.
const ENDLESS_SECONDS: u64 = 60;
/// The most transactions and actions in one run.
const RUN_EFFORT: u64 = 20_000;

/// Something that the run has started, and that still has a pulse or an end to come.
struct Pending {
    clock: Clock,
    has_end: bool,
}

impl Engine<'_> {
    /// Runs timers and ticks until nothing that the run has started is left, or until a limit.
    pub(super) fn run_out(&mut self) {
        let Some(old_serial) = self.rehearsal.as_ref().map(|rehearsal| rehearsal.run.old_serial) else {
            return;
        };
        let horizon = self.state.now().saturating_add(ENDLESS_SECONDS * SECOND);
        let mut ticks = 0;
        while self.command.effort < RUN_EFFORT {
            if let Some(timer) = self.state.timers.take_due(END_OF_TIME) {
                let is_new = timer.order.serial() > old_serial && self.timer_holds(&timer);
                if is_new && (timer.time <= horizon || !self.is_endless(&timer, old_serial)) {
                    self.run_rehearsed_timer(timer);
                }
                continue;
            }
            let mut clocks: Vec<ClockIx> = self
                .pending(old_serial)
                .filter(|pending| pending.has_end || ticks < ENDLESS_SECONDS)
                .filter_map(
                    |pending| if let Clock::Named(clock) = pending.clock { Some(clock) } else { None },
                )
                .collect();
            if clocks.is_empty() {
                break;
            }
            clocks.sort_unstable();
            clocks.dedup();
            clocks.into_iter().for_each(|clock| self.tick_everyone(clock, old_serial));
            ticks += 1;
        }
        let is_cut_off = self.pending(old_serial).next().is_some();
        if let Some(rehearsal) = &mut self.rehearsal {
            rehearsal.run.is_cut_off = is_cut_off;
        }
    }

    fn everyone(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.state.slot_count()).map(Slot)
    }

    fn pending(&self, old_serial: u64) -> impl Iterator<Item = Pending> {
        let instances = self
            .everyone()
            .flat_map(|slot| self.state.list::<InstanceRef>(slot))
            .map(|reference| self.state.instance(reference.at))
            .filter(move |instance| instance.serial > old_serial && instance.due().0 != NEVER)
            .map(|instance| Pending {
                clock: self.rules.effects[instance.effect].clock,
                has_end: instance.ends() != NEVER,
            });
        instances.chain(self.pending_abilities(old_serial))
    }

    fn pending_abilities(&self, old_serial: u64) -> impl Iterator<Item = Pending> {
        self.everyone()
            .flat_map(|slot| self.state.running_abilities(slot))
            .filter(move |running| running.serial > old_serial && running.ends != NEVER)
            .map(|_| Pending { clock: Clock::Own, has_end: true })
    }

    /// Whether the timer is a pulse of an instance that neither expires nor is held by an ability that will end.
    fn is_endless(&self, timer: &Timer, old_serial: u64) -> bool {
        if timer.order.phase() != Phase::Pulse {
            return false;
        }
        let instance = self.state.instance(timer.subject);
        let is_channelled =
            instance.hold().is_some() && self.pending_abilities(old_serial).any(|pending| pending.has_end);
        instance.ends() == NEVER && !is_channelled
    }

    fn run_rehearsed_timer(&mut self, timer: Timer) {
        self.move_clock(timer.time);
        self.state.running_timer = Some(RunningTimer { timer, is_tick: false });
        self.command.effort += 1;
        self.fire(timer);
        self.finish_command();
        self.state.running_timer = None;
    }

    /// Health that decays stays where it is meanwhile, so that nobody dies of the wait.
    fn move_clock(&mut self, to: Nanos) {
        let before = self.state.now();
        let after = before.max(to);
        for slot in self.everyone() {
            let Some(at) = self.rules.health.and_then(|health| self.state.pool_place(slot, health)) else {
                continue;
            };
            let pool = *self.state.item::<Pool>(at);
            if pool.rate < 0.0 {
                self.state.globals.now = before;
                let value = pool.value_at(self.state.own_now(slot));
                self.state.globals.now = after;
                let now = self.state.own_now(slot);
                self.state.item_mut::<Pool>(at).anchor(value, now);
            }
        }
        self.state.globals.now = after;
    }

    fn tick_everyone(&mut self, clock: ClockIx, old_serial: u64) {
        // A tick moves every instance on its clock, so the old instances are first given nothing to wait for.
        for slot in self.everyone() {
            for position in 0..self.state.list::<InstanceRef>(slot).len() {
                let key = self.state.key_at(slot, position);
                let instance = self.state.instance_mut(key.at);
                if key.serial <= old_serial
                    && self.rules.effects[instance.effect].clock == Clock::Named(clock)
                {
                    instance.next_pulse = NEVER;
                    instance.expires_or_hold = instance.hold().unwrap_or(NEVER);
                }
            }
        }
        for slot in self.everyone() {
            self.command.effort += 1;
            let ticked = self.tick(self.reader().entity(slot), self.rules.id::<ClockId>(clock));
            debug_assert!(ticked.is_ok(), "nothing despawns in a rehearsal");
        }
    }
}
