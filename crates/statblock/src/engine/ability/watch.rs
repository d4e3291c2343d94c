//! `ends_with_target`. Each target has a record of the uses that watch it, so a death costs no search.

use smallvec::SmallVec;

use crate::base::handle::EntityRef;
use crate::engine::{Engine, Rank, Task};
use crate::state::{Flags, Running, Slot, SparseKey, SparseRecord, Watcher};

impl Engine<'_> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn watch_targets(&mut self, slot: Slot, running: &Running) {
        if self.rules.abilities[running.ability].ends_with_target {
            let watcher = Watcher {
                serial: running.serial,
                user: self.state.reference(slot),
                ability: running.ability,
            };
            for target in self.local_targets(running) {
                self.state.set_sparse_record(target, SparseRecord::Watcher(watcher));
            }
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn unwatch_targets(&mut self, running: &Running) {
        if self.rules.abilities[running.ability].ends_with_target {
            for target in self.local_targets(running) {
                self.state.remove_sparse_record(target, SparseKey::Watcher(running.serial));
            }
        }
    }

    #[cold]
    fn local_targets(&self, running: &Running) -> SmallVec<[Slot; 8]> {
        let targets = running.named_targets(&self.rules.abilities[running.ability], self.state);
        targets.filter_map(|target| self.state.find_local(target)).collect()
    }

    /// The uses that watch the entity are looked at after the `died` and `dealt_kill` triggers, which may revive it.
    #[inline(never)]
    pub(crate) fn tell_watchers_of_death(&mut self, dead: EntityRef) {
        let Some(slot) = self.state.find_local(dead).filter(|&slot| self.state.flag(slot, Flags::WATCHED))
        else {
            return;
        };
        for watcher in self.state.watchers(slot) {
            let place = (u32::MAX, u64::MAX);
            self.transaction.follow_up(
                self.command.cause,
                slot,
                Rank::Trigger,
                place,
                Task::LoseTarget(watcher),
            );
        }
    }

    /// Cancels the use unless a target is left. After the loss of a living target only the living count, so that
    /// an ability which is aimed at corpses runs on while one of those is there.
    pub(crate) fn lose_target(&mut self, watcher: Watcher, was_alive: bool) {
        let Some(slot) = self.state.find_local(watcher.user) else { return };
        let Some(running) = self.state.running_use(slot, watcher.ability, watcher.serial) else { return };
        if self.has_lost_targets(&running, was_alive) {
            self.transact_surely(|engine| _ = engine.cancel_ability(slot, watcher.ability));
        }
    }

    /// Whether the use has `ends_with_target`, had a target, and has none left.
    pub(crate) fn has_lost_targets(&self, running: &Running, only_living_count: bool) -> bool {
        let ability = &self.rules.abilities[running.ability];
        let mut targets = running.named_targets(ability, self.state).peekable();
        let counts = |slot| !(only_living_count && self.state.is_dead(slot));
        ability.ends_with_target
            && targets.peek().is_some()
            && !targets.any(|target| self.state.find(target).is_some_and(counts))
    }
}
