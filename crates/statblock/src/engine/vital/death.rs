//! Emptied health, death and revival.

use super::change::ChangeCause;
use crate::api::Detail;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::EntityRef;
use crate::base::ids::VitalIx;
use crate::engine::{Engine, Move, Rank, Task};
use crate::rules::{Change, CounterKey, Listens, TriggerKind};
use crate::state::{CueSource, Flags, Pool, PoolFlag, Slot};

/// A pool that has fallen to zero.
#[derive(Clone, Copy)]
pub(crate) struct Emptied {
    pub slot: Slot,
    pub vital: VitalIx,
    pub old: f64,
    pub by: EntityRef,
    /// The position of the payload of the hit that emptied the pool.
    pub payload: Option<u32>,
    /// The hooks and triggers that led to the change, as in `Cause`.
    pub lineage: u32,
}

impl Engine<'_> {
    /// Lets `lethal` triggers try first where there are any; other emptied health is depleted at once.
    #[inline(never)]
    pub(crate) fn resolve_depleted_health(&mut self) {
        let outer = self.command.cause.lineage;
        let mut position = 0;
        while let Some(&emptied) = self.transaction.emptied.get(position) {
            position += 1;
            self.command.cause.lineage = emptied.lineage;
            if !self.command.cause.is_over && self.reader().has_trigger(emptied.slot, TriggerKind::Lethal) {
                self.raise(
                    self.state.reference(emptied.slot),
                    TriggerKind::Lethal,
                    emptied.by,
                    emptied.payload,
                );
                let place = (0, self.state.birth(emptied.slot));
                self.follow_up_at(emptied.slot, Rank::Death, place, Task::ResolveDeath(emptied));
            } else {
                self.resolve_death(emptied);
            }
        }
        self.command.cause.lineage = outer;
        self.transaction.emptied.clear();
    }

    pub(crate) fn resolve_death(&mut self, emptied: Emptied) {
        let Emptied { slot, vital, by, payload, .. } = emptied;
        let Some(at) = self.state.pool_place(slot, vital) else { return };
        let pool = *self.state.item::<Pool>(at);
        if !pool.is(PoolFlag::Dying) {
            return;
        }
        self.state.item_mut::<Pool>(at).set(PoolFlag::Dying, false);
        self.reschedule_pool(slot, at, self.state.own_now(slot));
        // A death is too costly to roll back, so a predicting client waits for the server.
        if self.is_predicting() {
            return;
        }
        self.deplete(emptied, pool.max);
        if self.state.kit(slot).map_or(self.rules.auto_death, |kit| self.rules.kits[kit].auto_death) {
            self.die(slot, by, payload);
        }
    }

    pub(crate) fn stage_kill(&mut self, slot: Slot, killer: EntityRef) -> Result<(), Error> {
        self.reader().check_alive(slot)?;
        self.stage_move(slot, VitalIx::default(), Move::Kill, killer);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn kill(&mut self, slot: Slot, killer: EntityRef) {
        if let Some(health) = self.rules.health {
            self.change_pool(
                slot,
                health,
                Change::Set,
                0.0,
                &ChangeCause { by: killer, ..ChangeCause::NOBODY },
            );
            if let Some(position) = self.transaction.emptied.iter().position(|emptied| emptied.slot == slot) {
                let emptied = self.transaction.emptied.remove(position);
                self.resolve_death(emptied);
            }
        }
        self.die(slot, killer, None);
    }

    fn die(&mut self, slot: Slot, killer: EntityRef, payload: Option<u32>) {
        if !self.state.is_dead(slot) {
            let holder = self.state.reference(slot);
            self.set_dead(slot, true);
            self.record(slot, Detail::Died { killer: self.handle(killer) });
            self.raise(holder, TriggerKind::Died, killer, payload);
            self.raise(killer, TriggerKind::DealtKill, holder, payload);
            if let Some(payload) = payload {
                self.command.payloads[payload as usize].has_killed = true;
            }
            if self.rules.effect_index.all_listens.contains(Listens::SHARES_KILLS) {
                self.share_kill(killer, holder, payload);
            }
        }
    }

    pub(crate) fn stage_revival(&mut self, slot: Slot, fraction: f64) -> Result<(), Error> {
        if !(fraction > 0.0 && fraction <= 1.0) {
            return Err(Error::invalid(format_args!(
                "a fraction of health is above 0 and at most 1, not {fraction}"
            )));
        }
        let health = self.rules.health.and_then(|health| self.reader().reading(slot, health));
        if !self.state.is_dead(slot) && health.is_none_or(|health| health.value > 0.0) {
            return Err(Error::text(ErrorKind::Denied, "the entity is neither dead nor out of health"));
        }
        self.stage_move(slot, VitalIx::default(), Move::Revive(fraction), EntityRef::NONE);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn revive(&mut self, slot: Slot, fraction: f64) {
        if self.state.is_dead(slot) {
            self.set_dead(slot, false);
        }
        self.record(slot, Detail::Revived {});
        if let Some(Pool { vital, max, .. }) =
            self.rules.health.and_then(|health| self.state.pool(slot, health))
        {
            self.change_pool(slot, vital, Change::Set, fraction * max, &ChangeCause::NOBODY);
        }
    }

    /// Stops or restarts every pool where it stands.
    fn set_dead(&mut self, slot: Slot, is_dead: bool) {
        let now = self.state.own_now(slot);
        // Wake due pools before the flag changes: a pool that arrives at this instant must still count as moving.
        for position in 0..self.state.list::<Pool>(slot).len() {
            self.current_pool(slot, self.state.list::<Pool>(slot)[position].vital, now);
        }
        self.state.set_flag(slot, Flags::DEAD, is_dead);
        for (source, effect) in self.counting_sources(slot) {
            self.recount_holders(source, effect);
        }
        for at in self.state.pool_places(slot) {
            let steps = self.steps_reached(at, now);
            let pool = self.state.item_mut::<Pool>(at);
            pool.anchor(pool.value_at(now), now);
            self.reschedule_pool(slot, at, now);
            self.notice_steps(slot, at, steps, now);
        }
        self.defer_counters(slot, [CounterKey::tag(self.rules.builtin.dead)], is_dead, CueSource::NONE);
        // Death cancels running abilities even if `State.Dead` was already there as a loose tag.
        let dirty_index = self.mark_dirty(slot);
        self.transaction.dirty_entities[dirty_index].has_new_counters = true;
    }
}
