//! The records of cooldowns and running abilities.

use super::{Note, NoteKey, Slot, Span, State};
use crate::base::ids::{AbilityIx, CooldownIx};
use crate::base::time::Nanos;
use crate::rules::{Ability, Clock, Effect};

/// It exists while at least one charge is away.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cooldown {
    pub key: CooldownIx,
    pub clock: Clock,
    pub missing: u32,
    /// When the next charge returns.
    pub ready: Nanos,
    /// How long each one after that takes; above 0.
    pub length: Nanos,
    pub serial: u64,
}

impl State {
    pub(crate) fn cooldown(&self, slot: Slot, key: CooldownIx) -> Option<Cooldown> {
        if let Note::Cooldown(cooldown) = self.note(slot, NoteKey::Cooldown(key))? {
            Some(cooldown)
        } else {
            None
        }
    }
}

/// An ability with `active`, until it ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Running {
    pub ability: AbilityIx,
    pub has_scene: bool,
    pub serial: u64,
    /// In its user's own time.
    pub ends: Nanos,
    /// Its params, then the host's scene if it gave one, then its targets.
    pub cells: Span<u64>,
}

impl Running {
    /// The cells that hold its targets.
    pub(crate) fn targets<'a>(&self, ability: &Ability, state: &'a State) -> &'a [u64] {
        &state.items(self.cells)[ability.params.len() + usize::from(self.has_scene) * Effect::CONTEXT_CELLS..]
    }
}

impl State {
    /// In the order of their names.
    pub(crate) fn running_abilities(&self, slot: Slot) -> impl Iterator<Item = Running> {
        self.running_from(slot, AbilityIx(0))
    }

    pub(crate) fn running_from(&self, slot: Slot, first: AbilityIx) -> impl Iterator<Item = Running> {
        let notes = self.notes_from(slot, NoteKey::Running(first)).iter();
        notes.map_while(|note| if let Note::Running(running) = note { Some(*running) } else { None })
    }

    pub(crate) fn running(&self, slot: Slot, ability: AbilityIx) -> Option<Running> {
        self.running_from(slot, ability).next().filter(|running| running.ability == ability)
    }
}
