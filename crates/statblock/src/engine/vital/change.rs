//! Changing pools, and raising the events for that.

use crate::api::Detail;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::VitalIx;
use crate::base::time::{self, NEVER, Nanos};
use crate::engine::{Emptied, Engine, InBatch, Rank, Retry, Routine};
use crate::query::EvalContext;
use crate::rules::Change;
use crate::state::{Bound, CueSource, Flags, Owner, Pool, PoolFlag, Slot};

/// A staged change to a pool. All are made in order, once the maxima have settled.
#[derive(Clone, Copy)]
pub(crate) struct PoolChange {
    pub slot: Slot,
    pub vital: VitalIx,
    pub change: Move,
    /// Who gets the credit if it empties the pool.
    pub by: EntityRef,
    /// What the pool gained; set once the change is made.
    pub moved: f64,
    /// Whether it is the spend that made its batch fail.
    pub is_unpaid: bool,
    /// The hooks and triggers that led to the change, as in `Cause`.
    pub lineage: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Move {
    Change(Change, f64),
    /// In a batch, whether a spend can be paid is known only once the earlier changes are made.
    UncheckedSpend(f64),
    /// What is left of damage (negative) or healing after the funnel, and the position of the hit's payload.
    Hit(f64, u32),
    /// Damage of several parts or on several pools, by the position of its payload.
    Landings(u32),
    Kill,
    Revive(f64),
}

impl Move {
    /// Outside a batch, the caller has checked that the pool can pay.
    #[inline]
    pub(crate) fn spend(cost: f64, batch: Option<InBatch<'_>>) -> Self {
        if batch.is_some() { Self::UncheckedSpend(cost) } else { Self::Change(Change::Add, -cost) }
    }
}

/// Who made a change to a pool.
#[derive(Clone, Copy)]
pub(super) struct ChangeCause {
    /// Who gets the credit if it empties the pool.
    pub by: EntityRef,
    /// The position of the hit's payload, if the change is a hit.
    pub payload: Option<u32>,
    pub kind: ChangeKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChangeKind {
    /// With a payload, the change is the whole hit, and reports it.
    Whole,
    /// One of several changes of a hit.
    Part,
    /// As `Part`, on one of a type's `vitals`. The delay restarts even if the pool loses nothing.
    Layer,
}

impl ChangeCause {
    /// Time passing, or a new maximum.
    pub(super) const NOBODY: Self = Self { by: EntityRef::NONE, payload: None, kind: ChangeKind::Whole };
}

impl Engine<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn stage_move(&mut self, slot: Slot, vital: VitalIx, change: Move, by: EntityRef) {
        if let Move::UncheckedSpend(_) = change {
            self.transaction.has_unchecked_spend = true;
        }
        self.transaction.pool_changes.push(PoolChange {
            slot,
            vital,
            change,
            by,
            moved: 0.0,
            is_unpaid: false,
            lineage: self.command.cause.lineage,
        });
    }

    /// Closes the journal as soon as nothing can fail any more: only a spend in a batch can.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn change_pools(&mut self) -> Result<(), Error> {
        if !self.transaction.has_unchecked_spend {
            self.state.close_journal();
        }
        let outer = self.command.cause.lineage;
        for index in 0..self.transaction.pool_changes.len() {
            let PoolChange { slot, vital, change, by, lineage, .. } = self.transaction.pool_changes[index];
            self.command.cause.lineage = lineage;
            let (change, amount, payload) = match change {
                Move::Change(change, amount) => (change, amount, None),
                Move::Hit(amount, payload) => (Change::Add, amount, Some(payload)),
                Move::UncheckedSpend(cost) => {
                    let payable = self.reader().check_payable(slot, vital, cost);
                    self.transaction.pool_changes[index].is_unpaid = payable.is_err();
                    payable?;
                    (Change::Add, -cost, None)
                }
                Move::Landings(payload) => {
                    self.land_on_pools(slot, payload, by);
                    continue;
                }
                Move::Kill => {
                    self.kill(slot, by);
                    continue;
                }
                Move::Revive(fraction) => {
                    self.revive(slot, fraction);
                    continue;
                }
            };
            if !self.state.is_dead(slot) {
                self.transaction.pool_changes[index].moved = self.change_pool(
                    slot,
                    vital,
                    change,
                    amount,
                    &ChangeCause { by, payload, kind: ChangeKind::Whole },
                );
            }
        }
        self.command.cause.lineage = outer;
        self.state.close_journal();
        Ok(())
    }

    /// Takes up to `wanted` for one landing of a hit, and gives what the pool lost.
    pub(crate) fn drain_for_hit(
        &mut self,
        slot: Slot,
        vital: VitalIx,
        wanted: f64,
        by: EntityRef,
        payload: u32,
        is_layer: bool,
    ) -> f64 {
        let kind = if is_layer { ChangeKind::Layer } else { ChangeKind::Part };
        self.change_pool(slot, vital, Change::Add, -wanted, &ChangeCause { by, payload: Some(payload), kind })
            .abs()
    }

    /// Gives what the pool gained.
    #[inline(never)]
    pub(super) fn change_pool(
        &mut self,
        slot: Slot,
        vital: VitalIx,
        change: Change,
        amount: f64,
        cause: &ChangeCause,
    ) -> f64 {
        let now = self.state.own_now(slot);
        let Some(at) = self.current_pool(slot, vital, now) else { return 0.0 };
        let pool = self.state.item::<Pool>(at);
        let old = pool.value_at(now);
        let wanted = change.apply(old, amount);
        let mut new = pool.bounded(old, wanted);
        // An unclamped addition reports the amount itself, since `new - old` has rounding error.
        let mut moved = if change == Change::Add && new == wanted { amount } else { new - old };
        if new == 0.0 && self.spares(vital) {
            new = old;
            moved = wanted - old;
        }
        if let Some(payload) = cause.payload.filter(|_| cause.kind == ChangeKind::Whole) {
            self.report_hit(slot, payload, cause.by, amount.abs(), moved.abs());
        }
        if new == old && change != Change::Set && cause.kind != ChangeKind::Layer {
            return moved;
        }

        let definition = &self.rules.vitals[vital];
        // A delay that began under earlier rules still runs out, even if the vital has no delay any more.
        let restarts_delay = definition.has_delay()
            && (new < old || !definition.delay_on_loss_only || cause.kind == ChangeKind::Layer);
        let delay = restarts_delay.then(|| self.regen_delay(slot, vital));
        let steps = if definition.is_plain { None } else { self.steps_reached(at, now) };
        let pool = self.state.item_mut::<Pool>(at);
        let since = delay.map_or(pool.since.max(now), |delay| now.saturating_add(delay));
        let max = pool.max;
        let mut is_on_schedule = pool.move_to(definition, old, new, since);
        self.report_change(slot, at, old, max, cause);
        if self.state.flag(slot, Flags::UNSETTLED) {
            self.end_rest(slot, at);
            is_on_schedule = false;
        }
        if !definition.is_plain {
            self.turn_toward_rest(slot, at);
            self.reschedule_pool(slot, at, now);
            self.notice_steps(slot, at, steps, now);
        } else if !is_on_schedule {
            self.reschedule_pool(slot, at, now);
        }
        moved
    }

    /// A change lets a pool that rested on an edge move again.
    #[cold]
    fn end_rest(&mut self, slot: Slot, at: u32) {
        let &Pool { vital, rate, .. } = self.state.item(at);
        if rate == 0.0 {
            self.state.item_mut::<Pool>(at).rate = self.reader().wanted_rate(slot, vital);
        }
        self.command.retries.push((slot, Retry::Effects));
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn regen_delay(&mut self, slot: Slot, vital: VitalIx) -> Nanos {
        let formula = &self.rules.vitals[vital].regen_delay;
        if let Some(delay) = formula.as_constant_time() {
            return delay;
        }
        let delay = self.reader().own(Some(slot), formula, 0.0);
        let delay = Owner::Vital(vital).key("regen_delay").check(self.rules, delay);
        time::from_seconds(delay.map_err(|error| self.report_fault(slot, &error)).unwrap_or(0.0))
    }

    /// The pool's place in the arena, after running whatever was due for the pool at this instant.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn current_pool(&mut self, slot: Slot, vital: VitalIx, now: Nanos) -> Option<u32> {
        self.take_leases_back(slot);
        self.state.note_change(slot);
        let at = self.state.pool_place(slot, vital)?;
        if self.state.item::<Pool>(at).wake <= now {
            self.wake_pool(slot, at, now);
        }
        Some(at)
    }

    #[inline(never)]
    pub(crate) fn run_pool_timer(&mut self, slot: Slot, vital: VitalIx) {
        self.transact_surely(|engine| {
            engine.current_pool(slot, vital, engine.state.own_now(slot));
        });
        self.finish_command();
        self.command.has_turned_pool = false;
    }

    /// The pool's timer has come: it may have arrived, crossed a band or a step, or begun to rise.
    #[inline(never)]
    fn wake_pool(&mut self, slot: Slot, at: u32, now: Nanos) {
        let steps = self.steps_reached(at, now);
        let pool = self.state.item_mut::<Pool>(at);
        pool.wake = NEVER;
        if let Some((goal, time)) = pool.arrival()
            && time <= now
        {
            let Pool { value, max, .. } = *pool;
            pool.arrive(goal, now);
            self.report_change(slot, at, value, max, &ChangeCause::NOBODY);
        }
        self.reschedule_pool(slot, at, now);
        self.notice_steps(slot, at, steps, now);
    }

    /// Raises the events of a pool that has been anchored anew.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn report_change(&mut self, slot: Slot, at: u32, old: f64, old_max: f64, cause: &ChangeCause) {
        let pool = self.state.item_mut::<Pool>(at);
        let new = pool.anchored();
        let max = pool.max;
        if new != old {
            pool.set(PoolFlag::Dying, false);
            let vital = self.rules.id(pool.vital);
            self.record_in_place(slot, || Detail::VitalChanged { vital, old, new, max });
            if new == 0.0 || new == max {
                self.reach_bound(slot, at, old, old_max, *cause);
            }
        }
    }

    #[inline(never)]
    fn reach_bound(
        &mut self,
        slot: Slot,
        at: u32,
        old: f64,
        old_max: f64,
        ChangeCause { by, payload, .. }: ChangeCause,
    ) {
        let pool = self.state.item_mut::<Pool>(at);
        let vital = pool.vital;
        let max = pool.max;
        let bound = pool.bound_reached(old, old_max);
        if bound == Some(Bound::Empty) {
            let emptied = Emptied { slot, vital, old, by, payload, lineage: self.command.cause.lineage };
            if self.rules.health == Some(vital) {
                pool.set(PoolFlag::Dying, true);
                // Health emptied, restored and emptied again in one transaction is credited to the last hit only.
                self.transaction.emptied.retain(|earlier| earlier.slot != slot);
                self.transaction.emptied.push(emptied);
            } else {
                self.deplete(emptied, max);
            }
        } else if bound == Some(Bound::Full) {
            self.record(slot, Detail::VitalFull { vital: self.rules.id(vital), old, new: max, max });
            if !self.rules.vitals[vital].on_full.is_empty() {
                self.run_next(slot, vital, Routine::Full(vital));
            }
        }
    }

    pub(super) fn deplete(&mut self, Emptied { slot, vital, old, by, .. }: Emptied, max: f64) {
        let definition = &self.rules.vitals[vital];
        self.record(slot, Detail::VitalDepleted { vital: self.rules.id(vital), old, new: 0.0, max });
        if !definition.on_depleted.is_empty() {
            self.run_next(slot, vital, Routine::Depleted(vital));
        }
        if let Some(event) = definition.depleted_event.filter(|_| !self.host.is_replica()) {
            self.emit(slot, event, by, 0.0);
        }
    }

    fn run_next(&mut self, slot: Slot, vital: VitalIx, routine: Routine) {
        let holder = self.state.reference(slot);
        self.follow_up_with(
            slot,
            Rank::Vital,
            routine,
            EvalContext::new(Owner::Vital(vital), holder, holder),
        );
    }

    /// Brings a pool's tags and timer in line with its anchor.
    #[inline(never)]
    pub(super) fn reschedule_pool(&mut self, slot: Slot, at: u32, now: Nanos) {
        let is_dead = self.state.is_dead(slot);
        let pool = self.state.item_mut::<Pool>(at);
        let vital = pool.vital;
        let definition = &self.rules.vitals[vital];
        pool.update_motion(definition, is_dead);
        let mut standing = pool.standing(definition, now);
        if definition.moving_bands != 0 {
            let (bands, changes) = self.settle_moving_bands(slot, at, now);
            standing.bands = standing.bands & !definition.moving_bands | bands;
            standing.changes = standing.changes.min(changes);
        }
        let pool = self.state.item_mut::<Pool>(at);
        let wakes_sooner = standing.changes < pool.wake;
        pool.wake = pool.wake.min(standing.changes);
        if standing.bands != pool.bands || standing.is_depleted != pool.is(PoolFlag::Tagged) {
            self.retag(slot, at, standing.bands, standing.is_depleted);
        }
        if wakes_sooner {
            self.state.timers.set(self.state.pool_timer_at(slot, vital, standing.changes));
        }
    }

    #[inline(never)]
    pub(super) fn retag(&mut self, slot: Slot, at: u32, bands: u32, is_depleted: bool) {
        let pool = *self.state.item::<Pool>(at);
        let definition = &self.rules.vitals[pool.vital];
        let changed =
            definition.bands.iter().enumerate().filter(|&(index, _)| (bands ^ pool.bands) >> index & 1 == 1);
        let changed = changed.map(|(index, band)| (band.tag, bands >> index & 1 == 1));
        let depletion = definition.depleted_tag.filter(|_| is_depleted != pool.is(PoolFlag::Tagged));
        for (tag, add) in changed.chain(depletion.map(|tag| (tag, is_depleted))) {
            self.defer_counters(slot, definition.counters(tag), add, CueSource::NONE);
        }
        let pool = self.state.item_mut::<Pool>(at);
        pool.bands = bands;
        pool.set(PoolFlag::Tagged, is_depleted);
    }
}
