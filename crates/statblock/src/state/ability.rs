//! The records of cooldowns and running abilities.

use super::{Phase, Slot, Span, SparseKey, SparseRecord, State};
use crate::base::ids::{AbilityIx, CooldownIx};
use crate::base::sorted;
use crate::base::time::{NEVER, Nanos};
use crate::rules::{Ability, Clock, Effect};

/// Charges return without a timer, so a stored cooldown may be out of date: [`State::cooldown`] gives the current one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cooldown {
    pub key: CooldownIx,
    pub clock: Clock,
    pub missing: u32,
    /// When the next charge returns.
    pub ready: Nanos,
    /// How long each further charge takes; above 0.
    pub length: Nanos,
    pub serial: u64,
}

impl State {
    /// `None` unless a charge is missing.
    #[inline(always)]
    pub(crate) fn cooldown(&self, slot: Slot, key: CooldownIx) -> Option<Cooldown> {
        let stored = self.list::<Cooldown>(slot);
        self.recharged(slot, &stored[sorted::search(stored, key, |cooldown| cooldown.key).ok()?])
    }

    /// The cooldowns with a charge missing, sorted by key.
    pub(crate) fn cooldowns(&self, slot: Slot) -> impl Iterator<Item = Cooldown> {
        self.list(slot).iter().filter_map(move |stored| self.recharged(slot, stored))
    }

    #[inline(always)]
    pub(crate) fn set_cooldown(&mut self, slot: Slot, cooldown: Cooldown) {
        match sorted::search(self.list::<Cooldown>(slot), cooldown.key, |known| known.key) {
            Ok(position) => *self.entry_mut(slot, position) = cooldown,
            Err(position) => self.insert(slot, position, cooldown),
        }
    }

    #[inline(always)]
    fn recharged(&self, slot: Slot, stored: &Cooldown) -> Option<Cooldown> {
        let now = match stored.clock {
            // A tick returns its charges itself, after its pulses and expiries.
            Clock::Named(_) => return Some(*stored).filter(|stored| stored.missing > 0),
            clock
                if self.running_timer.is_some_and(|running| {
                    !running.is_tick && running.timer.order.phase() < Phase::AbilityEnd
                }) =>
            {
                // The charges of this instant return after its pulses and expiries, and before abilities end.
                self.first_of_instant(slot, clock).saturating_sub(1)
            }
            clock => self.clock_now(slot, clock),
        };
        Some(stored.after(now, 0)).filter(|cooldown| cooldown.missing > 0)
    }
}

/// An ability with `active`, until it ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Running {
    pub ability: AbilityIx,
    pub has_hit_context: bool,
    pub serial: u64,
    /// In its user's own time.
    pub ends: Nanos,
    /// The ability's params, then the [`Effect::CONTEXT_CELLS`] of a hit context if the host gave one, then the
    /// targets.
    pub cells: Span<u64>,
}

impl Running {
    /// The cells that hold its targets.
    pub(crate) fn targets<'a>(&self, ability: &Ability, state: &'a State) -> &'a [u64] {
        &state.items(self.cells)
            [ability.params.len() + usize::from(self.has_hit_context) * Effect::CONTEXT_CELLS..]
    }
}

impl State {
    /// In the order of their names.
    pub(crate) fn running_abilities(&self, slot: Slot) -> impl Iterator<Item = Running> {
        self.running_from(slot, AbilityIx(0))
    }

    pub(crate) fn running_from(&self, slot: Slot, first: AbilityIx) -> impl Iterator<Item = Running> {
        let sparse_records = self.sparse_records_from(slot, SparseKey::Running(first)).iter();
        sparse_records.map_while(|record| {
            if let SparseRecord::Running(running) = record { Some(*running) } else { None }
        })
    }

    pub(crate) fn running(&self, slot: Slot, ability: AbilityIx) -> Option<Running> {
        self.running_from(slot, ability).next().filter(|running| running.ability == ability)
    }
}

impl Cooldown {
    /// The cooldown after moving every charge `sooner` and returning the charges that are due by `now`.
    #[inline(always)]
    pub(crate) fn after(&self, now: Nanos, sooner: Nanos) -> Self {
        let (missing, ready) = if sooner == 0 && now < self.ready {
            (self.missing, self.ready)
        } else if sooner == 0 && self.missing <= 1 {
            (0, self.ready)
        } else {
            self.after_several(now, sooner)
        };
        Self { missing, ready, ..*self }
    }

    /// Gives `missing` and `ready`.
    #[cold]
    fn after_several(&self, now: Nanos, sooner: Nanos) -> (u32, Nanos) {
        let sooner = u128::from(sooner);
        let ready = u128::from(self.ready);
        let length = u128::from(self.length);
        let returned =
            (u128::from(now) + sooner).checked_sub(ready).map_or(0, |overdue| overdue / length + 1);
        let missing = self.missing.saturating_sub(returned.try_into().unwrap_or(u32::MAX));
        (missing, (ready + returned * length - sooner).try_into().unwrap_or(NEVER))
    }
}
