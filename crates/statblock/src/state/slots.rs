//! Making and freeing entities.

use super::arena::{self, Span};
use super::entity::{Cold, Hot, Line};
use super::{Counted, Flag, Held, InstanceKey, InstanceRef, Note, Pool, Slot, State};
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
        self.generations[slot.get()] += 1;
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
        self.cold = vec![Line::default(); self.generations.len()];
        self.free = unused;
    }

    pub(crate) fn set_birth(&mut self, slot: Slot, birth: u64) {
        self.cold_mut(slot).birth = birth;
    }

    /// Undoes the latest [`Self::make`], so that a refused spawn does not change the next handle.
    pub(crate) fn unmake(&mut self, slot: Slot) {
        self.generations[slot.get()] -= 1;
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
        self.replace::<Pool>(slot, &[]);
        self.replace::<InstanceRef>(slot, &[]);
        self.replace::<Counted>(slot, &[]);
        self.replace::<Held>(slot, &[]);
        self.replace::<Note>(slot, &[]);
        self.replace::<InstanceKey>(slot, &[]);
        (self.hot[slot.get()], self.cold[slot.get()]) = Default::default();
        if let Some(entity) = self.borrowed.get_mut(slot.get()) {
            entity.generation = 0;
        } else {
            self.generations[slot.get()] = self.generations[slot.get()].wrapping_add(1);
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
        self.generations[entity.index as usize] = entity.generation;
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
            let Hot { kit, flags, .. } = self.hot[slot.get()];
            let flags = flags & !(Flag::Leased as u16 | Flag::ListsValues as u16 | Flag::Remote as u16);
            sandbox.generations.push(0);
            sandbox.hot.push(Hot { kit, flags, pools: Span::default() });
            sandbox.cold.push(Line(Cold { birth: self.birth(slot), ..Cold::default() }));
            sandbox.borrowed.push(self.reference(slot));
            self.all_cached(slot)
                .for_each(|cached| sandbox.set_cached(copy, cached.attribute, Some(cached.value)));
            sandbox.replace::<Counted>(copy, self.list(slot));
        }
        sandbox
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
        self.cold.push(Line::default());
    }
}
