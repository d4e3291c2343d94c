//! Cooldowns and charges. They belong to the entity, so they outlive the grant.

use crate::base::error::Error;
use crate::base::ids::AbilityIx;
use crate::base::time::{self, Nanos, SECOND};
use crate::base::{limits, number};
use crate::engine::Engine;
use crate::rules::{Change, Clock, Subject};
use crate::state::{Cooldown, HeldCharge, Running, Slot, SparseRecord};

impl Engine<'_> {
    /// Takes a charge that needs `length` to return. Gives the charge if its time begins only when the ability ends.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn spend_charge(
        &mut self,
        slot: Slot,
        index: AbilityIx,
        length: Nanos,
    ) -> Result<HeldCharge, Error> {
        if length == 0 {
            return Ok(HeldCharge::default());
        }
        let ability = &self.rules.abilities[index];
        if ability.cooldown_waits {
            return Ok(HeldCharge { length, speed: self.stored_speed(slot, index) });
        }
        let (running, place) = self.state.cooldown_with_place(slot, ability.cooldown_key);
        let cooldown = match running {
            Some(running) => self.joined(running, index, length),
            None => {
                let serial = self.state.next_serial()?;
                self.new_cooldown(slot, index, length, serial)
            }
        };
        self.state.put_cooldown(slot, place, cooldown);
        Ok(HeldCharge::default())
    }

    /// Begins the time of the charge that an ability held while it ran. The cooldown takes over the use's serial.
    #[cold]
    pub(super) fn release_charge(&mut self, slot: Slot, ended: &Running) {
        let length = ended.held_charge.length;
        let cooldown = match self.state.cooldown(slot, self.rules.abilities[ended.ability].cooldown_key) {
            Some(running) => self.joined(running, ended.ability, length),
            None => self.new_cooldown(slot, ended.ability, length, ended.serial),
        };
        self.state.set_cooldown(slot, cooldown);
    }

    /// The cooldown with one more charge behind those that are already returning.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn joined(&self, running: Cooldown, index: AbilityIx, length: Nanos) -> Cooldown {
        let length = if running.clock == self.rules.abilities[index].clock { length } else { running.length };
        Cooldown { missing: running.missing.saturating_add(1), length, ..running }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn new_cooldown(&self, slot: Slot, index: AbilityIx, length: Nanos, serial: u64) -> Cooldown {
        let ability = &self.rules.abilities[index];
        let now = self.state.clock_now(slot, ability.clock);
        let cooldown = Cooldown {
            key: ability.cooldown_key,
            ability: index,
            clock: ability.clock,
            missing: 1,
            ready: now.saturating_add(length),
            length,
            serial,
            speed: SECOND,
            since: 0,
        };
        let speed = self.stored_speed(slot, index);
        if speed == SECOND { cooldown } else { cooldown.with_speed(speed, now) }
    }

    /// The recharge speed in the unit of [`Cooldown::speed`].
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn stored_speed(&self, slot: Slot, ability: AbilityIx) -> u64 {
        if !self.reader().may_modify(Subject::Recharge) {
            return SECOND;
        }
        time::from_seconds(number::min(self.reader().recharge_speed(slot, ability), limits::RECHARGE_SPEED))
    }

    /// Call when the entity's recharge speeds may have changed. Each cooldown keeps its time left at speed 1.
    pub(crate) fn follow_recharge_speeds(&mut self, slot: Slot) {
        for position in 0..self.state.list::<Cooldown>(slot).len() {
            let key = self.state.list::<Cooldown>(slot)[position].key;
            let Some(cooldown) = self.state.cooldown(slot, key) else { continue };
            let speed = self.stored_speed(slot, cooldown.ability);
            if speed != cooldown.speed {
                let now = self.state.clock_now(slot, cooldown.clock);
                self.state.set_cooldown(slot, cooldown.with_speed(speed, now));
            }
        }
        for position in 0..self.state.list::<SparseRecord>(slot).len() {
            if let SparseRecord::Running(mut running) = self.state.list(slot)[position]
                && running.held_charge.length > 0
            {
                running.held_charge.speed = self.stored_speed(slot, running.ability);
                *self.state.entry_mut(slot, position) = SparseRecord::Running(running);
            }
        }
    }

    /// Changes the time to the ability's next charge, as counted at speed 1. Says whether the cooldown was running.
    /// Only a negative `Add` carries over to further charges.
    pub(crate) fn change_cooldown(
        &mut self,
        slot: Slot,
        ability: AbilityIx,
        change: Change,
        amount: f64,
    ) -> bool {
        let Some(mut cooldown) = self.state.cooldown(slot, self.rules.abilities[ability].cooldown_key) else {
            return false;
        };
        let now = self.state.clock_now(slot, cooldown.clock);
        let progress = cooldown.progress(now);
        let mut sooner = 0;
        cooldown.ready = match change {
            Change::Add => {
                sooner = time::from_seconds(-amount);
                cooldown.ready.saturating_add(time::from_seconds(amount))
            }
            Change::Set | Change::Multiply => {
                let left = change.apply(time::to_seconds(cooldown.left(now)), amount);
                progress.saturating_add(time::from_seconds(left))
            }
        };
        self.state.set_cooldown(slot, cooldown.after(progress, sooner));
        true
    }

    /// Takes a charge if none is away. Later charges of that cooldown take as long.
    pub(crate) fn set_cooldown(&mut self, slot: Slot, ability: AbilityIx, left: Nanos) -> Result<(), Error> {
        match self.state.cooldown(slot, self.rules.abilities[ability].cooldown_key) {
            Some(running) => {
                let progress = running.progress(self.state.clock_now(slot, running.clock));
                let changed = Cooldown { ready: progress.saturating_add(left), ..running };
                self.state.set_cooldown(slot, changed.after(progress, 0));
            }
            None if left > 0 => {
                let serial = self.state.next_serial()?;
                self.state.set_cooldown(slot, self.new_cooldown(slot, ability, left, serial));
            }
            None => {}
        }
        Ok(())
    }

    /// As [`Self::change_cooldown`], once for each running cooldown that belongs to an ability that `matches`.
    pub(crate) fn change_cooldowns(
        &mut self,
        slot: Slot,
        matches: impl Fn(AbilityIx) -> bool,
        change: Change,
        amount: f64,
    ) {
        let abilities = &self.rules.abilities;
        for position in 0..self.state.list::<Cooldown>(slot).len() {
            let Cooldown { key, ability, missing, .. } = self.state.list(slot)[position];
            let mut group = abilities.indices().filter(|&member| abilities[member].cooldown_key == key);
            if missing > 0
                && (matches(ability) || (abilities[ability].has_cooldown_group && group.any(&matches)))
            {
                self.change_cooldown(slot, ability, change, amount);
            }
        }
    }

    pub(crate) fn tick_cooldowns(&mut self, slot: Slot, clock: Clock) {
        self.update_cooldowns_on(slot, clock, Cooldown::ticked);
    }

    pub(crate) fn return_ticked_charges(&mut self, slot: Slot, clock: Clock) {
        self.update_cooldowns_on(slot, clock, Cooldown::after_tick);
    }

    fn update_cooldowns_on(&mut self, slot: Slot, clock: Clock, update: impl Fn(&Cooldown) -> Cooldown) {
        for position in 0..self.state.list::<Cooldown>(slot).len() {
            let cooldown = self.state.list::<Cooldown>(slot)[position];
            if cooldown.clock == clock && cooldown.missing > 0 {
                *self.state.entry_mut(slot, position) = update(&cooldown);
            }
        }
    }
}
