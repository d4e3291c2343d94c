//! Time in a rehearsal. It passes only for what the rehearsal has started: older instances neither pulse nor expire,
//! older casts never finish, and pools stand still.

use crate::base::ids::{ClockId, ClockIx};
use crate::base::sort;
use crate::base::time::{END_OF_TIME, NEVER, Nanos, SECOND};
use crate::engine::Engine;
use crate::rules::Clock;
use crate::state::{
    InstanceKey, InstanceRef, Launch, Phase, Pool, Running, RunningTimer, Slot, SparseRecord, Timer,
};

/// For how many seconds, or ticks of a named clock, something without an end is followed.
const ENDLESS_SECONDS: u64 = 60;
/// The most transactions and actions in one run.
const RUN_EFFORT: u64 = 10_000;
/// Looking at this many entities counts as one action.
const ENTITIES_PER_EFFORT: u32 = 8;

/// Something that the run has started, and that still has a pulse or an end to come.
struct Pending {
    clock: Clock,
    has_end: bool,
}

impl Engine<'_> {
    /// Runs hits, timers and ticks until nothing that the run has started is left, or until a limit.
    pub(super) fn run_out(&mut self) {
        let Some(old_serial) = self.rehearsal.as_ref().map(|rehearsal| rehearsal.run.old_serial) else {
            return;
        };
        let horizon = self.state.now().saturating_add(ENDLESS_SECONDS * SECOND);
        let mut ticks = 0;
        while self.command.effort < RUN_EFFORT {
            if let Some(Launch { activation, target, .. }) = self.state.launches.pop_front() {
                // As in the game, a hit that fails spoils nothing else.
                _ = target.map(|target| self.rehearse_hit(activation, target));
            } else if let Some(timer) = self.state.timers.take_due(END_OF_TIME) {
                let is_new = timer.order.serial() > old_serial && self.timer_holds(&timer);
                if is_new && (timer.time <= horizon || !self.is_endless(&timer, old_serial)) {
                    self.run_rehearsed_timer(timer);
                }
            } else {
                let clocks = self.clocks_to_tick(old_serial, ticks < ENDLESS_SECONDS);
                if clocks.is_empty() {
                    break;
                }
                clocks.into_iter().for_each(|clock| self.tick_everyone(clock, old_serial));
                ticks += 1;
            }
        }
        let is_cut_off = !self.state.launches.is_empty() || self.pending(old_serial).next().is_some();
        if let Some(rehearsal) = &mut self.rehearsal {
            rehearsal.run.sums.is_cut_off = is_cut_off;
        }
    }

    fn clocks_to_tick(&self, old_serial: u64, follows_endless: bool) -> Vec<ClockIx> {
        let mut clocks: Vec<ClockIx> = self
            .pending(old_serial)
            .filter(|pending| pending.has_end || follows_endless)
            .filter_map(|pending| if let Clock::Named(clock) = pending.clock { Some(clock) } else { None })
            .collect();
        sort::distinct(&mut clocks);
        clocks
    }

    fn instance_keys(&self, slot: Slot) -> impl Iterator<Item = InstanceKey> {
        (0..self.state.list::<InstanceRef>(slot).len()).map(move |position| self.state.key_at(slot, position))
    }

    fn pending(&self, old_serial: u64) -> impl Iterator<Item = Pending> {
        let instances = self
            .everyone()
            .flat_map(|slot| self.instance_keys(slot))
            .filter(move |key| key.serial > old_serial)
            .map(|key| self.state.instance(key.at))
            .filter(|instance| instance.due().0 != NEVER)
            .map(|instance| Pending {
                clock: self.rules.effects[instance.effect].clock,
                has_end: instance.ends() != NEVER,
            });
        instances.chain(self.pending_abilities(old_serial))
    }

    fn pending_abilities(&self, old_serial: u64) -> impl Iterator<Item = Pending> {
        let abilities = &self.rules.abilities;
        self.everyone()
            .flat_map(|slot| self.state.running_abilities(slot))
            .filter(move |running| running.serial > old_serial)
            .filter(|running| running.due(&abilities[running.ability], self.state).0 != NEVER)
            .map(|running| Pending { clock: abilities[running.ability].active_clock, has_end: true })
    }

    /// Whether the timer is a pulse of an instance that neither time nor the end of an ability will end.
    fn is_endless(&self, timer: &Timer, old_serial: u64) -> bool {
        if timer.order.phase() != Phase::Pulse {
            return false;
        }
        let key = InstanceKey { slot: timer.slot, at: timer.subject, serial: timer.order.serial() };
        let instance = self.state.instance(key.at);
        let is_channelled = || {
            let mut abilities = self.pending_abilities(old_serial);
            instance.hold().is_some() && abilities.any(|pending| !matches!(pending.clock, Clock::Named(_)))
        };
        instance.ends() == NEVER && self.reader().spent_timer(key).is_none() && !is_channelled()
    }

    fn run_rehearsed_timer(&mut self, timer: Timer) {
        self.move_clock(timer.time);
        self.state.running_timer = Some(RunningTimer { timer, is_tick: false });
        self.command.effort += u64::from(1 + self.state.slot_count() / ENTITIES_PER_EFFORT);
        self.fire(timer);
        self.finish_command();
        self.state.running_timer = None;
    }

    /// Every pool's anchor moves along with the clock, so that the pool keeps its level.
    fn move_clock(&mut self, to: Nanos) {
        let before = self.state.now();
        let after = before.max(to);
        for slot in self.everyone() {
            self.state.globals.now = before;
            let start = self.state.own_now(slot);
            self.state.globals.now = after;
            let span = self.state.own_now(slot) - start;
            for at in self.state.pool_places(slot) {
                let pool = self.state.item_mut::<Pool>(at);
                pool.since = pool.since.saturating_add(span);
                pool.wake = pool.wake.saturating_add(span);
            }
        }
    }

    fn tick_everyone(&mut self, clock: ClockIx, old_serial: u64) {
        for slot in self.everyone() {
            self.put_off_old(slot, Clock::Named(clock), old_serial);
        }
        for slot in self.everyone() {
            self.command.effort += 1;
            let ticked = self.tick(self.reader().entity(slot), self.rules.id::<ClockId>(clock));
            debug_assert!(ticked.is_ok(), "nothing despawns in a rehearsal");
        }
    }

    /// A tick moves everything on its clock, so all that is older than the run first moves one tick away.
    fn put_off_old(&mut self, slot: Slot, clock: Clock, old_serial: u64) {
        let put_off = |due: &mut Nanos| *due = due.saturating_add(SECOND);
        for position in 0..self.state.list::<InstanceRef>(slot).len() {
            let key = self.state.key_at(slot, position);
            let instance = self.state.instance_mut(key.at);
            if key.serial <= old_serial && self.rules.effects[instance.effect].clock == clock {
                put_off(&mut instance.next_pulse);
                if instance.hold().is_none() {
                    put_off(&mut instance.expires_or_hold);
                }
            }
        }
        let running: Vec<Running> = self.state.running_abilities(slot).collect();
        for mut running in running.into_iter().filter(|running| running.serial <= old_serial) {
            let ability = &self.rules.abilities[running.ability];
            if ability.active_clock == clock {
                for offset in running.layout(ability).steps {
                    put_off(self.state.item_mut(running.cells.start() + offset as u32));
                }
                put_off(&mut running.ends);
                self.state.set_sparse_record(slot, SparseRecord::Running(running));
            }
        }
    }
}
