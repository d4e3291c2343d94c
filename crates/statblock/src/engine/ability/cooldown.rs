//! Cooldowns and charges. They belong to the entity, so they outlive the grant.

use crate::base::error::Error;
use crate::base::ids::{AbilityIx, CooldownIx};
use crate::base::time::one_tick_closer;
use crate::base::time::{self, Nanos};
use crate::engine::Engine;
use crate::query::Frame;
use crate::rules::{Ability, Clock};
use crate::state::{Cooldown, Note, NoteKey, Slot};

impl Engine<'_> {
    pub(super) fn spend_charge(&mut self, slot: Slot, ability: &Ability, frame: &Frame) -> Result<(), Error> {
        let Some(formula) = &ability.cooldown else { return Ok(()) };
        let (key, clock, length) =
            (ability.cooldown_key, ability.clock, self.seconds(formula, frame, frame.owner.key("cooldown"))?);
        match self.state.cooldown(slot, key) {
            _ if length == 0 => {}
            Some(running) => {
                let length = if running.clock == clock { length } else { running.length };
                self.state.set_note(
                    slot,
                    Note::Cooldown(Cooldown {
                        missing: running.missing.saturating_add(1),
                        length,
                        ..running
                    }),
                );
            }
            None => {
                let (ready, serial) =
                    (self.state.clock_now(slot, clock).saturating_add(length), self.state.next_serial()?);
                self.store_cooldown(slot, Cooldown { key, clock, missing: 1, ready, length, serial }, 0);
            }
        }
        Ok(())
    }

    pub(crate) fn move_cooldown(&mut self, slot: Slot, ability: AbilityIx, seconds: f64) {
        let Some(cooldown) = self.state.cooldown(slot, self.book.abilities[ability].cooldown_key) else {
            return;
        };
        let ready = cooldown.ready.saturating_add(time::from_seconds(seconds));
        self.store_cooldown(slot, Cooldown { ready, ..cooldown }, time::from_seconds(-seconds));
    }

    pub(crate) fn return_charges(&mut self, slot: Slot, key: CooldownIx) {
        if let Some(cooldown) = self.state.cooldown(slot, key) {
            self.store_cooldown(slot, cooldown, 0);
        }
    }

    /// Gives back the charges that are due once it is `sooner`, and waits for the next.
    fn store_cooldown(&mut self, slot: Slot, cooldown: Cooldown, sooner: Nanos) {
        let now = u128::from(self.state.clock_now(slot, cooldown.clock)) + u128::from(sooner);
        let (ready, length) = (u128::from(cooldown.ready), u128::from(cooldown.length));
        let returned = now.checked_sub(ready).map_or(0, |overdue| overdue / length + 1);
        if returned >= cooldown.missing.into() {
            return self.state.remove_note(slot, NoteKey::Cooldown(cooldown.key));
        }
        let ready = (ready + returned * length - u128::from(sooner)).try_into().unwrap_or(time::NEVER);
        self.state.set_note(
            slot,
            Note::Cooldown(Cooldown { missing: cooldown.missing - returned as u32, ready, ..cooldown }),
        );
        self.set_timer(self.reader().charge_timer(slot, cooldown.key));
    }

    pub(crate) fn tick_cooldowns(&mut self, slot: Slot, clock: Clock) {
        self.each_cooldown(slot, clock, |engine, cooldown| {
            engine.state.set_note(
                slot,
                Note::Cooldown(Cooldown { ready: one_tick_closer(cooldown.ready), ..cooldown }),
            );
        });
    }

    pub(crate) fn return_ticked_charges(&mut self, slot: Slot, clock: Clock) {
        self.each_cooldown(slot, clock, |engine, cooldown| engine.store_cooldown(slot, cooldown, 0));
    }

    /// From the last, so that one may be removed on the way.
    fn each_cooldown(&mut self, slot: Slot, clock: Clock, mut visit: impl FnMut(&mut Self, Cooldown)) {
        for position in (0..self.state.list::<Note>(slot).len()).rev() {
            if let Note::Cooldown(cooldown) = self.state.list::<Note>(slot)[position]
                && cooldown.clock == clock
            {
                visit(self, cooldown);
            }
        }
    }
}
