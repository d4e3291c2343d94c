//! The attribute values that differ from an entity's kit.
//!
//! A value starts out in its entity's own short list, so an entity pays only for what it uses. Once an eighth of
//! the entities have one for an attribute, that gets a column by slot, where a read touches 8 bytes of memory.
//! Which of the two holds a value is no part of the state.

use super::arena::growth;
use super::journal::Undo;
use super::{Flags, Slot, State};
use crate::base::handle::EntityRef;
use crate::base::ids::{AttributeIx, Ix};
use crate::base::sorted;

/// A column has a value for at least one in this many of its rows when it is made or lengthened.
const SPARSEST: usize = 8;
/// Despawning and saving look into each column, so there are few.
const MOST_COLUMNS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cached {
    pub attribute: AttributeIx,
    pub value: f64,
}

#[derive(Debug, Default)]
pub(super) struct AttributeStore {
    /// By attribute, up to the highest attribute that has had a value.
    columns: Vec<Column>,
    /// The attributes whose columns are not empty. Sorted.
    dense: Vec<AttributeIx>,
    /// An attribute that needs a longer column. The move waits until no transaction is open.
    crowded: Option<AttributeIx>,
}

#[derive(Debug, Default)]
struct Column {
    /// By slot. NaN where the entity has none, or has it in its list.
    values: Vec<f64>,
    /// About how many entities have the attribute in their lists.
    listed: u32,
}

impl Clone for Column {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), listed: self.listed }
    }

    fn clone_from(&mut self, source: &Self) {
        self.values.clone_from(&source.values);
        self.listed = source.listed;
    }
}

impl Column {
    fn lengthen(&mut self, len: usize) {
        if self.values.capacity() < len {
            self.values.reserve_exact(len - self.values.len() + growth(len));
        }
        self.values.resize(len.max(self.values.len()), f64::NAN);
    }
}

impl AttributeStore {
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.columns.clone_from(&source.columns);
        self.dense.clone_from(&source.dense);
        self.crowded = source.crowded;
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.columns[..])
            + self.columns.iter().map(|column| size_of_val(&column.values[..])).sum::<usize>()
    }

    pub(super) fn undo(&mut self, attribute: AttributeIx, slot: Slot, value: f64) {
        self.columns[attribute.get()].values[slot.get()] = value;
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn cell(&self, slot: Slot, attribute: AttributeIx) -> Option<&f64> {
        self.columns.get(attribute.get())?.values.get(slot.get())
    }

    #[inline]
    pub(super) fn dense(&self) -> &[AttributeIx] {
        &self.dense
    }
}

impl State {
    /// The fast path of reading an attribute. After `None`, the value may still be in the entity's list, a lease or the
    /// kit.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn in_dense_column(&self, slot: Slot, attribute: AttributeIx) -> Option<f64> {
        self.values.cell(slot, attribute).copied().filter(|value| !value.is_nan())
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn in_dense_column_of(&self, entity: EntityRef, attribute: AttributeIx) -> Option<f64> {
        let is_current = *self.generations.get(entity.index as usize)? == entity.generation;
        self.in_dense_column(Slot(entity.index), attribute).filter(|_| is_current)
    }

    #[inline]
    pub(crate) fn in_own_list(&self, slot: Slot, attribute: AttributeIx) -> Option<f64> {
        let position =
            self.flag(slot, Flags::LISTS_VALUES).then(|| self.find_listed(slot, attribute).ok())??;
        Some(self.list::<Cached>(slot)[position].value)
    }

    pub(crate) fn all_cached(&self, slot: Slot) -> impl Iterator<Item = Cached> {
        let dense = self.values.dense.iter().filter_map(move |&attribute| {
            Some(Cached { attribute, value: self.in_dense_column(slot, attribute)? })
        });
        dense.chain(self.list(slot).iter().copied())
    }

    /// `None` stands for the kit's value. Gives what was stored before.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn set_cached(
        &mut self,
        slot: Slot,
        attribute: AttributeIx,
        value: Option<f64>,
    ) -> Option<f64> {
        let column = self.values.columns.get_mut(attribute.get());
        let Some(cell) = column.and_then(|column| column.values.get_mut(slot.get())) else {
            return self.set_beyond_column(slot, attribute, value);
        };
        let old = std::mem::replace(cell, value.unwrap_or(f64::NAN));
        self.journal.push(|| Undo::Value { attribute, slot, value: old });
        if !old.is_nan() {
            Some(old)
        } else if self.flag(slot, Flags::LISTS_VALUES) {
            self.set_listed(slot, attribute, None)
        } else {
            None
        }
    }

    #[inline(never)]
    fn set_beyond_column(&mut self, slot: Slot, attribute: AttributeIx, value: Option<f64>) -> Option<f64> {
        let rows = self.values.columns.get(attribute.get()).map_or(0, |column| column.values.len());
        if rows > 0 && value.is_some() && slot.get() < rows + SPARSEST {
            self.values.columns[attribute.get()].lengthen(slot.get() + 1);
            self.set_cached(slot, attribute, value)
        } else {
            self.set_listed(slot, attribute, value)
        }
    }

    #[inline(never)]
    fn set_listed(&mut self, slot: Slot, attribute: AttributeIx, value: Option<f64>) -> Option<f64> {
        let found = self.find_listed(slot, attribute);
        let old = found.ok().map(|position| self.list::<Cached>(slot)[position].value);
        match (found, value) {
            (Ok(position), Some(value)) => self.entry_mut::<Cached>(slot, position).value = value,
            (Ok(position), None) => {
                self.remove::<Cached>(slot, position);
                self.count_listed(attribute, -1);
            }
            (Err(position), Some(value)) => {
                self.insert(slot, position, Cached { attribute, value });
                self.count_listed(attribute, 1);
            }
            (Err(_), None) => {}
        }
        self.set_flag(slot, Flags::LISTS_VALUES, !self.list::<Cached>(slot).is_empty());
        old
    }

    #[inline]
    fn find_listed(&self, slot: Slot, attribute: AttributeIx) -> Result<usize, usize> {
        sorted::search(self.list::<Cached>(slot), attribute, |cached| cached.attribute)
    }

    fn count_listed(&mut self, attribute: AttributeIx, change: i32) {
        // A preview's sandbox is dropped after one command, so allocating a column for each attribute cannot pay.
        if self.is_sandbox() {
            return;
        }
        let store = &mut self.values;
        if store.columns.len() <= attribute.get() {
            store.columns.resize_with(attribute.get() + 1, Column::default);
        }
        let column = &mut store.columns[attribute.get()];
        column.listed = column.listed.saturating_add_signed(change);
        let uncovered = self.generations.len().saturating_sub(column.values.len());
        let is_crowded = change > 0 && uncovered > 0 && column.listed as usize * SPARSEST >= uncovered;
        if is_crowded && (!column.values.is_empty() || store.dense.len() < MOST_COLUMNS) {
            store.crowded = Some(attribute);
        }
    }

    /// Moves an attribute that many entities list into its column. Only between transactions.
    #[inline]
    pub(crate) fn tidy_values(&mut self) {
        if let Some(attribute) = self.values.crowded {
            self.move_to_column(attribute);
        }
    }

    #[cold]
    fn move_to_column(&mut self, attribute: AttributeIx) {
        let column = &mut self.values.columns[attribute.get()];
        let first = column.values.len() as u32;
        column.lengthen(self.generations.len());
        if first == 0 && !column.values.is_empty() {
            let position = self.values.dense.partition_point(|&known| known < attribute);
            self.values.dense.insert(position, attribute);
        }
        for slot in (first..self.slot_count()).map(Slot) {
            if let Some(value) = self.in_own_list(slot, attribute) {
                self.set_cached(slot, attribute, Some(value));
            }
        }
        self.values.columns[attribute.get()].listed = 0;
        self.values.crowded = None;
    }

    pub(super) fn clear_values(&mut self, slot: Slot) {
        for attribute in &self.values.dense {
            if let Some(value) = self.values.columns[attribute.get()].values.get_mut(slot.get()) {
                *value = f64::NAN;
            }
        }
        while let Some(&Cached { attribute, .. }) = self.list(slot).last() {
            self.set_listed(slot, attribute, None);
        }
    }
}
