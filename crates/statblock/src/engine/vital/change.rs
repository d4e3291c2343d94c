//! Changing pools, and telling of it.

use crate::api::Detail;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::VitalIx;
use crate::base::time::{self, NEVER, Nanos};
use crate::engine::{Emptied, Engine, Rank, Retry, Routine, Task};
use crate::query::Frame;
use crate::rules::Change;
use crate::state::{Bound, Flag, Owner, Pool, PoolFlag, Slot, Tell};

/// A staged change to a pool. All are made in order, once the maxima have settled.
#[derive(Clone, Copy)]
pub(crate) struct PoolChange {
    pub slot: Slot,
    pub vital: VitalIx,
    pub change: Move,
    /// Who gets the credit if it empties the pool.
    pub by: EntityRef,
    /// Once made: what the pool gained.
    pub moved: f64,
    /// Whether it is the spend that made its batch fail.
    pub is_unpaid: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Move {
    Change(Change, f64),
    /// All or nothing.
    Spend(f64),
    /// What is left of damage (negative) or healing after the funnel, and its happening.
    Hit(f64, u32),
    Kill,
    Revive(f64),
}

/// Where a change began, and who made it.
#[derive(Clone, Copy)]
pub(super) struct Before {
    pub value: f64,
    pub max: f64,
    pub by: EntityRef,
    pub happening: Option<u32>,
}

impl Engine<'_> {
    #[inline]
    pub(crate) fn stage_move(&mut self, slot: Slot, vital: VitalIx, change: Move, by: EntityRef) {
        self.work.pool_changes.push(PoolChange { slot, vital, change, by, moved: 0.0, is_unpaid: false });
    }

    /// Only a batch can fail here.
    #[inline]
    pub(crate) fn change_pools(&mut self) -> Result<(), Error> {
        for index in 0..self.work.pool_changes.len() {
            let PoolChange { slot, vital, change, by, .. } = self.work.pool_changes[index];
            let (change, amount, happening) = match change {
                Move::Change(change, amount) => (change, amount, None),
                Move::Hit(amount, happening) => (Change::Add, amount, Some(happening)),
                Move::Spend(cost) => {
                    if self.work.is_batch {
                        let payable = self.reader().check_payable(slot, vital, cost);
                        self.work.pool_changes[index].is_unpaid = payable.is_err();
                        payable?;
                    }
                    (Change::Add, -cost, None)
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
                self.work.pool_changes[index].moved =
                    self.change_pool(slot, vital, change, amount, by, happening);
            }
        }
        Ok(())
    }

    /// Gives what the pool gained.
    #[inline]
    pub(super) fn change_pool(
        &mut self,
        slot: Slot,
        vital: VitalIx,
        change: Change,
        amount: f64,
        by: EntityRef,
        happening: Option<u32>,
    ) -> f64 {
        let now = self.state.own_now(slot);
        let Some((position, mut pool)) = self.current_pool(slot, vital, now) else { return 0.0 };
        let (definition, old) = (&self.book.vitals[vital], pool.value_at(now));
        let wanted = change.apply(old, amount);
        let new = pool.bounded(old, wanted);
        // The amount itself where it fitted, since the difference of the two values has rounding in it.
        let moved = if change == Change::Add && new == wanted { amount } else { new - old };
        if let Some(happening) = happening {
            self.report_hit(slot, happening, by, amount.abs(), moved.abs());
        }
        if new != old || change == Change::Set {
            pool.anchor(new, now);
            pool.set(PoolFlag::Fresh, false);
            pool = self.reader().with_wanted_rate(slot, pool);
            // Without a delay to restart, one that earlier rules began runs out, as it does on the short cuts.
            if definition.has_delay() && (new < old || !definition.delay_on_loss_only) {
                pool.since = now.saturating_add(self.regen_delay(slot, vital));
            }
            let before = Before { value: old, max: pool.max, by, happening };
            self.finish_change(slot, position, pool, before, now);
            if self.state.flag(slot, Flag::Unsettled) {
                self.work.retries.push((slot, Retry::Effects));
            }
        }
        moved
    }

    #[inline]
    fn regen_delay(&mut self, slot: Slot, vital: VitalIx) -> Nanos {
        let delay = self.reader().own(Some(slot), &self.book.vitals[vital].regen_delay, 0.0);
        if delay == 0.0 {
            return 0;
        }
        let delay = Owner::Vital(vital).key("regen_delay").check(self.book, delay);
        time::from_seconds(delay.map_err(|error| self.report_fault(slot, &error)).unwrap_or(0.0))
    }

    /// The pool and its position, after whatever was due for it this instant.
    #[inline]
    pub(super) fn current_pool(&mut self, slot: Slot, vital: VitalIx, now: Nanos) -> Option<(usize, Pool)> {
        self.take_leases_back(slot);
        let position = self.state.pool_position(slot, vital).ok()?;
        if self.state.list::<Pool>(slot)[position].wake <= now {
            self.wake_pool(slot, vital);
        }
        Some((position, self.state.list::<Pool>(slot)[position]))
    }

    /// Its timer has come: it may have arrived at a bound, crossed a band or begun to rise.
    #[inline(never)]
    pub(crate) fn wake_pool(&mut self, slot: Slot, vital: VitalIx) {
        self.take_leases_back(slot);
        let Ok(position) = self.state.pool_position(slot, vital) else { return };
        let (mut pool, now) =
            (Pool { wake: NEVER, ..self.state.list::<Pool>(slot)[position] }, self.state.own_now(slot));
        match pool.arrival() {
            Some((bound, time)) if time <= now => {
                let before =
                    Before { value: pool.value, max: pool.max, by: EntityRef::NONE, happening: None };
                pool.anchor(bound, now);
                self.finish_change(slot, position, pool, before, now);
            }
            _ => self.store_pool(slot, position, pool, now),
        }
    }

    /// Raises the events of a pool that has been anchored anew, and stores it.
    #[inline]
    pub(super) fn finish_change(
        &mut self,
        slot: Slot,
        position: usize,
        mut pool: Pool,
        before: Before,
        now: Nanos,
    ) {
        let (old, new, max) = (before.value, pool.anchored(), pool.max);
        if new != old {
            self.record(slot, Detail::VitalChanged { vital: self.book.id(pool.vital), old, new, max });
            pool.set(PoolFlag::Dying, false);
            if new == 0.0 || new == max {
                self.reach_bound(slot, &mut pool, before);
            }
        }
        self.store_pool(slot, position, pool, now);
    }

    #[inline(never)]
    fn reach_bound(
        &mut self,
        slot: Slot,
        pool: &mut Pool,
        Before { value: old, max: old_max, by, happening }: Before,
    ) {
        let (vital, max) = (pool.vital, pool.max);
        let bound = pool.bound_reached(old, old_max);
        if bound == Some(Bound::Empty) {
            let emptied = Emptied { slot, vital, old, by, happening };
            if self.book.health == Some(vital) {
                pool.set(PoolFlag::Dying, true);
                // Health that was restored since then owes nothing to an earlier hit.
                self.work.emptied.retain(|earlier| earlier.slot != slot);
                self.work.emptied.push(emptied);
            } else {
                self.deplete(emptied, max);
            }
        } else if bound == Some(Bound::Full) {
            self.record(slot, Detail::VitalFull { vital: self.book.id(vital), old, new: max, max });
            if !self.book.vitals[vital].on_full.is_empty() {
                self.run_next(slot, vital, Routine::Full(vital));
            }
        }
    }

    pub(super) fn deplete(&mut self, Emptied { slot, vital, old, by, .. }: Emptied, max: f64) {
        let definition = &self.book.vitals[vital];
        self.record(slot, Detail::VitalDepleted { vital: self.book.id(vital), old, new: 0.0, max });
        if !definition.on_depleted.is_empty() {
            self.run_next(slot, vital, Routine::Depleted(vital));
        }
        if let Some(event) = definition.depleted_event.filter(|_| !self.host.is_replica()) {
            self.emit(slot, event, by, 0.0);
        }
    }

    fn run_next(&mut self, slot: Slot, vital: VitalIx, routine: Routine) {
        let holder = self.state.reference(slot);
        self.follow_up(
            slot,
            Rank::Vital,
            Task::Actions(routine, Frame::new(Owner::Vital(vital), holder, holder)),
        );
    }

    /// Stores a pool, with its tags and its timer brought in line with its anchor.
    #[inline]
    pub(crate) fn store_pool(&mut self, slot: Slot, position: usize, mut pool: Pool, now: Nanos) {
        let definition = &self.book.vitals[pool.vital];
        pool.update_motion(definition, self.state.is_dead(slot));
        let standing = pool.standing(definition, now);
        if standing.bands != pool.bands || standing.is_depleted != pool.is(PoolFlag::Tagged) {
            self.retag(slot, &mut pool, standing.bands, standing.is_depleted);
        }
        let wakes_sooner = standing.changes < pool.wake;
        pool.wake = pool.wake.min(standing.changes);
        *self.state.entry_mut(slot, position) = pool;
        if wakes_sooner {
            self.set_pool_timer(slot, pool.vital);
        }
    }

    #[inline(never)]
    pub(super) fn retag(&mut self, slot: Slot, pool: &mut Pool, bands: u32, is_depleted: bool) {
        let definition = &self.book.vitals[pool.vital];
        let changed =
            definition.bands.iter().enumerate().filter(|&(index, _)| (bands ^ pool.bands) >> index & 1 == 1);
        let changed = changed.map(|(index, band)| (band.tag, bands >> index & 1 == 1));
        let depletion = definition.depleted_tag.filter(|_| is_depleted != pool.is(PoolFlag::Tagged));
        for (tag, add) in changed.chain(depletion.map(|tag| (tag, is_depleted))) {
            self.defer_marks(slot, definition.marks(tag), add, Tell::NONE);
        }
        pool.bands = bands;
        pool.set(PoolFlag::Tagged, is_depleted);
    }
}
