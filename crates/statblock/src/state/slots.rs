//! Making and freeing entities.

use super::entity::{Cold, Hot};
use super::journal::Undo;
use super::{
    Cooldown, Counter, Flags, Held, InstanceKey, InstanceRef, Pool, Slot, SparseRecord, State, arena,
};
use crate::base::handle::EntityRef;
use crate::base::limits;

impl State {
    /// An empty entity, or `None` if the world is full. It is not journaled: [`Self::unmake`] takes it back.
    pub(crate) fn make(&mut self) -> Option<Slot> {
        if self.free.is_empty() && self.hot.len() < limits::ENTITIES {
            self.free.push(self.slot_count());
            self.push_slot();
        }
        let slot = Slot(self.free.pop()?);
        self.set_generation(slot, self.generations[slot.get()] + 1);
        Some(slot)
    }

    /// The handles that the next spawns will get, last first.
    pub(crate) fn unused(&self) -> impl Iterator<Item = EntityRef> {
        self.free.iter().map(|&index| EntityRef { index, generation: self.generations[index as usize] + 1 })
    }

    /// Gives an empty state its slots, each by its generation, and the order in which the unused ones are taken.
    pub(crate) fn lay_out(&mut self, generations: impl Iterator<Item = u32>, unused: Vec<u32>) {
        self.generations = generations.collect();
        self.hot = vec![Hot::default(); self.generations.len()];
        self.cold = vec![Cold::default(); self.generations.len()];
        for slot in (0..self.slot_count()).map(Slot) {
            self.set_generation(slot, self.generations[slot.get()]);
        }
        self.free = unused;
    }

    pub(crate) fn set_birth(&mut self, slot: Slot, birth: u64) {
        let old = std::mem::replace(&mut self.cold[slot.get()].birth, birth);
        self.journal.push(|| Undo::Birth(slot, old));
    }

    /// Undoes the latest [`Self::make`], so that a refused spawn does not change the next handle.
    pub(crate) fn unmake(&mut self, slot: Slot) {
        self.clear_label(slot);
        self.set_generation(slot, self.generations[slot.get()] - 1);
        if self.generations[slot.get()] == 0 && slot.0 + 1 == self.slot_count() {
            self.generations.pop();
            self.hot.pop();
            self.cold.pop();
        } else {
            self.free.push(slot.0);
        }
    }

    /// Frees an entity, once its instances, holds and running abilities have released what they own.
    pub(crate) fn free(&mut self, slot: Slot) {
        self.leave_swarm(slot);
        self.clear_values(slot);
        self.clear_label(slot);
        self.replace::<Pool>(slot, &[]);
        self.replace::<InstanceRef>(slot, &[]);
        self.replace::<Counter>(slot, &[]);
        self.replace::<Held>(slot, &[]);
        self.replace::<SparseRecord>(slot, &[]);
        self.replace::<InstanceKey>(slot, &[]);
        self.replace::<Cooldown>(slot, &[]);
        self.hot[slot.get()] = Hot::default();
        self.cold[slot.get()] = Cold::default();
        if !self.is_sandbox() {
            self.set_generation(slot, self.generations[slot.get()].wrapping_add(1));
            self.free.push(slot.0);
        }
    }

    /// Makes an empty entity in the slot that the server gave it, which must be unused.
    #[cfg(feature = "replica")]
    pub(crate) fn occupy(&mut self, entity: EntityRef) -> Slot {
        while self.slot_count() <= entity.index {
            self.push_slot();
            self.vacant += 1;
        }
        self.vacant -= 1;
        self.set_generation(Slot(entity.index), entity.generation);
        Slot(entity.index)
    }

    /// As [`Self::free`], for a slot from [`Self::occupy`].
    #[cfg(feature = "replica")]
    pub(crate) fn vacate(&mut self, slot: Slot) {
        self.free(slot);
        self.free.pop();
        self.vacant += 1;
    }

    /// A sandbox with an empty slot for each of these entities of `self`, which are sorted, and their fixed fields.
    pub(crate) fn sandbox(&self, slots: &[Slot]) -> Self {
        let mut sandbox = Self { globals: self.globals, ..Self::new(0) };
        for (copy, &slot) in (0..).map(Slot).zip(slots) {
            let real = self.hot[slot.get()];
            let flags = real.flags & (Flags::DEAD | Flags::UNSETTLED);
            sandbox.generations.push(0);
            sandbox.hot.push(Hot { id: real.id, kit: real.kit, flags, ..Hot::default() });
            sandbox.cold.push(Cold { birth: self.birth(slot), ..Cold::default() });
            sandbox.borrowed.push(self.reference(slot));
            for cached in self.all_cached(slot) {
                sandbox.set_cached(copy, cached.attribute, Some(cached.value));
            }
            sandbox.replace::<Counter>(copy, self.list(slot));
            sandbox.replace::<Cooldown>(copy, self.list(slot));
        }
        sandbox
    }

    fn set_generation(&mut self, slot: Slot, generation: u32) {
        self.note_change(slot);
        self.generations[slot.get()] = generation;
        let is_alive = generation % 2 == 1;
        self.hot[slot.get()].id =
            if is_alive { EntityRef { index: slot.0, generation } } else { EntityRef::NONE };
    }

    fn push_slot(&mut self) {
        if self.hot.len() == self.hot.capacity() {
            let more = arena::growth(self.hot.len());
            self.generations.reserve_exact(more);
            self.hot.reserve_exact(more);
            self.cold.reserve_exact(more);
        }
        self.generations.push(0);
        self.hot.push(Hot::default());
        self.cold.push(Cold::default());
    }
}
