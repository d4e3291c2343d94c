//! What a transaction has overwritten, so that a failure can put all of it back.

use super::arena::Arena;
use super::attributes::Cached;
use super::entity::{Counter, Flags, Hot, SparseRecord};
use super::lists::OldSpan;
use super::{Cooldown, Held, Instance, InstanceKey, InstanceRef, Part, Pool, Slot, State};
use crate::base::ids::AttributeIx;
use crate::rules::Listens;

/// One change to an arena, with what undoes it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ArenaUndo<T> {
    Wrote(u32, T),
    /// The start and end of some items, and by how many places they were rotated to the left.
    Rotated(u32, u32, u32),
    /// A block's class and start.
    Took(u32, u32),
    Released(u32),
}

/// Empty and closed between transactions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    is_open: bool,
    entries: Vec<Undo>,
}

impl Journal {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn record<T: Journaled>(&mut self, step: impl FnOnce() -> ArenaUndo<T>) {
        self.push(|| T::entry(step()));
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn push(&mut self, entry: impl FnOnce() -> Undo) {
        if self.is_open {
            self.entries.push(entry());
        }
    }
}

/// A kind of record that has an arena in the state.
pub(crate) trait Journaled: Copy {
    fn entry(step: ArenaUndo<Self>) -> Undo;
    fn arena(arenas: &Arenas) -> &Arena<Self>;
    fn arena_mut(arenas: &mut Arenas) -> &mut Arena<Self>;
}

macro_rules! arenas {
    ($($field:ident: $variant:ident($type:ty),)*) => {
        #[derive(Debug, Default)]
        pub(crate) struct Arenas {
            $($field: Arena<$type>,)*
        }

        impl Clone for Arenas {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone(),)* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }

        impl Arenas {
            pub(super) fn bytes(&self) -> usize {
                0 $(+ self.$field.bytes())*
            }
        }

        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Undo {
            Hot { slot: Slot, kit: u16, flags: Flags, listens: Listens },
            Value { attribute: AttributeIx, slot: Slot, value: f64 },
            Span(Slot, OldSpan),
            Birth(Slot, u64),
            InstanceFlags { at: u32, flags: u16 },
            EndOfLease { column: u32, row: u32, value: f64 },
            $($variant(ArenaUndo<$type>),)*
        }

        $(impl Journaled for $type {
            #[inline]
            fn entry(step: ArenaUndo<Self>) -> Undo {
                Undo::$variant(step)
            }

            #[inline]
            fn arena(arenas: &Arenas) -> &Arena<Self> {
                &arenas.$field
            }

            #[inline]
            fn arena_mut(arenas: &mut Arenas) -> &mut Arena<Self> {
                &mut arenas.$field
            }
        })*

        impl State {
            fn undo(&mut self, entry: Undo) {
                match entry {
                    Undo::Hot { slot, kit, flags, listens } => {
                        let hot = &mut self.hot[slot.get()];
                        *hot = Hot { kit, flags, listens, ..*hot };
                    }
                    Undo::Value { attribute, slot, value } => self.values.undo(attribute, slot, value),
                    Undo::Span(slot, old) => self.restore_span(slot, old),
                    Undo::Birth(slot, old) => self.cold[slot.get()].birth = old,
                    Undo::InstanceFlags { at, flags } => self.arenas.instances.get_unjournaled(at).flags = flags,
                    Undo::EndOfLease { column, row, value } => self.swarm.undo_end_of_lease(column, row, value),
                    $(Undo::$variant(step) => self.arenas.$field.undo(step),)*
                }
            }
        }
    };
}

arenas! {
    cached: Cached(Cached),
    pools: Pool(Pool),
    counters: Counter(Counter),
    instance_refs: InstanceRef(InstanceRef),
    instances: Instance(Instance),
    cells: Cell(u64),
    sourced_instances: SourcedInstance(InstanceKey),
    holds: Held(Held),
    parts: Part(Part),
    labels: Label(u8),
    sparse_records: SparseRecord(SparseRecord),
    cooldowns: Cooldown(Cooldown),
}

impl State {
    #[inline]
    pub(crate) fn open_journal(&mut self) {
        self.journal.is_open = true;
    }

    /// From here on nothing can be taken back.
    #[inline]
    pub(crate) fn close_journal(&mut self) {
        self.journal.is_open = false;
        self.journal.entries.clear();
    }

    /// Undoes every change to an entity since the journal was opened, and closes it.
    #[inline]
    pub(crate) fn roll_back(&mut self) {
        if !self.journal.entries.is_empty() {
            self.undo_to(0);
        }
        self.close_journal();
    }

    #[inline(never)]
    pub(crate) fn undo_to(&mut self, length: usize) {
        while self.journal.entries.len() > length
            && let Some(entry) = self.journal.entries.pop()
        {
            self.undo(entry);
        }
    }

    /// For [`Self::undo_to`].
    pub(crate) fn journal_length(&self) -> usize {
        self.journal.entries.len()
    }
}
