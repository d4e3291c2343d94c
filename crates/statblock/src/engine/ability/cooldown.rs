//! Cooldowns and charges. They belong to the entity, so they outlive the grant.

use crate::base::error::Error;
use crate::base::ids::AbilityIx;
use crate::base::time;
use crate::base::time::{TICK_NOW, one_tick_closer};
use crate::engine::Engine;
use crate::query::EvalContext;
use crate::rules::{Ability, Clock};
use crate::state::{Cooldown, Slot};

impl Engine<'_> {
    #[inline(always)]
    pub(super) fn spend_charge(
        &mut self,
        slot: Slot,
        ability: &Ability,
        context: &EvalContext,
    ) -> Result<(), Error> {
        let Some(formula) = &ability.cooldown else { return Ok(()) };
        let length = self.seconds(formula, context, &context.owner.key("cooldown"))?;
        if length == 0 {
            return Ok(());
        }
        let clock = ability.clock;
        let cooldown = match self.state.cooldown(slot, ability.cooldown_key) {
            Some(running) => Cooldown {
                missing: running.missing.saturating_add(1),
                length: if running.clock == clock { length } else { running.length },
                ..running
            },
            None => Cooldown {
                key: ability.cooldown_key,
                clock,
                missing: 1,
                ready: self.state.clock_now(slot, clock).saturating_add(length),
                length,
                serial: self.state.next_serial()?,
            },
        };
        self.state.set_cooldown(slot, cooldown);
        Ok(())
    }

    pub(crate) fn move_cooldown(&mut self, slot: Slot, ability: AbilityIx, seconds: f64) {
        let Some(mut cooldown) = self.state.cooldown(slot, self.rules.abilities[ability].cooldown_key) else {
            return;
        };
        cooldown.ready = cooldown.ready.saturating_add(time::from_seconds(seconds));
        let now = self.state.clock_now(slot, cooldown.clock);
        self.state.set_cooldown(slot, cooldown.after(now, time::from_seconds(-seconds)));
    }

    pub(crate) fn tick_cooldowns(&mut self, slot: Slot, clock: Clock) {
        self.change_cooldowns(slot, clock, |cooldown| Cooldown {
            ready: one_tick_closer(cooldown.ready),
            ..cooldown
        });
    }

    pub(crate) fn return_ticked_charges(&mut self, slot: Slot, clock: Clock) {
        self.change_cooldowns(slot, clock, |cooldown| cooldown.after(TICK_NOW, 0));
    }

    fn change_cooldowns(&mut self, slot: Slot, clock: Clock, change: impl Fn(Cooldown) -> Cooldown) {
        for position in 0..self.state.list::<Cooldown>(slot).len() {
            let cooldown = self.state.list::<Cooldown>(slot)[position];
            if cooldown.clock == clock && cooldown.missing > 0 {
                *self.state.entry_mut(slot, position) = change(cooldown);
            }
        }
    }
}
