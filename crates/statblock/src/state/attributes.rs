//! The attribute values that differ from an entity's kit.
//!
//! A value starts out in its entity's own short list, so an entity pays only for what it uses. Once an eighth of
//! the entities have one for an attribute, that gets a column by slot, where a read touches 8 bytes of memory.
//! Which of the two holds a value is no part of the state.

use super::arena::growth;
use super::journal::Undo;
use super::{Flag, Slot, State};
use crate::base::handle::EntityRef;
use crate::base::ids::{AttributeIx, Ix};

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
    /// By attribute, as far as any has had a value.
    usage: Vec<Usage>,
    columns: Vec<Column>,
    /// An attribute that has earned a longer column, which must wait until no transaction is open.
    crowded: Option<AttributeIx>,
}

#[derive(Clone, Copy, Debug)]
struct Usage {
    /// Past the end of the columns if it has none.
    column: u32,
    /// About how many entities have it in their lists.
    listed: u32,
}

#[derive(Debug)]
struct Column {
    attribute: AttributeIx,
    /// NaN where the entity has none, or has it in its list.
    values: Vec<f64>,
}

impl Clone for Column {
    fn clone(&self) -> Self {
        Self { attribute: self.attribute, values: self.values.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.attribute = source.attribute;
        self.values.clone_from(&source.values);
    }
}

impl AttributeStore {
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.usage.clone_from(&source.usage);
        self.columns.clone_from(&source.columns);
        self.crowded = source.crowded;
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.usage[..])
            + self.columns.iter().map(|column| size_of_val(&column.values[..])).sum::<usize>()
    }

    pub(super) fn undo(&mut self, column: u32, slot: Slot, value: f64) {
        self.columns[column as usize].values[slot.get()] = value;
    }

    #[inline(always)]
    fn column(&self, attribute: AttributeIx) -> Option<(usize, &[f64])> {
        let column = self.usage.get(attribute.get())?.column as usize;
        Some((column, &self.columns.get(column)?.values))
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

impl State {
    /// The quick half of reading an attribute; `None` says nothing.
    #[inline(always)]
    pub(crate) fn in_dense_column(&self, slot: Slot, attribute: AttributeIx) -> Option<f64> {
        self.column_cell(slot, attribute).copied().filter(|value| !value.is_nan())
    }

    #[inline(always)]
    pub(crate) fn in_dense_column_of(&self, entity: EntityRef, attribute: AttributeIx) -> Option<f64> {
        let is_current = *self.generations.get(entity.index as usize)? == entity.generation;
        self.in_dense_column(Slot(entity.index), attribute).filter(|_| is_current)
    }

    #[inline(always)]
    pub(super) fn column_cell(&self, slot: Slot, attribute: AttributeIx) -> Option<&f64> {
        self.values.column(attribute)?.1.get(slot.get())
    }

    #[inline]
    pub(crate) fn in_own_list(&self, slot: Slot, attribute: AttributeIx) -> Option<f64> {
        let position =
            self.flag(slot, Flag::ListsValues).then(|| self.find_listed(slot, attribute).ok())??;
        Some(self.list::<Cached>(slot)[position].value)
    }

    pub(crate) fn all_cached(&self, slot: Slot) -> impl Iterator<Item = Cached> {
        let dense = self.values.columns.iter().filter_map(move |&Column { attribute, .. }| {
            Some(Cached { attribute, value: self.in_dense_column(slot, attribute)? })
        });
        dense.chain(self.list(slot).iter().copied())
    }

    /// As [`Self::set_cached`] where only a column can have the value, and gives what that had. Otherwise `None`.
    #[inline(always)]
    pub(crate) fn swap_in_column(
        &mut self,
        slot: Slot,
        attribute: AttributeIx,
        value: Option<f64>,
    ) -> Option<Option<f64>> {
        if self.has_any_flag(slot, Flag::ListsValues as u16 | Flag::Leased as u16) {
            return None;
        }
        let column = self.values.usage.get(attribute.get())?.column;
        let cell = self.values.columns.get_mut(column as usize)?.values.get_mut(slot.get())?;
        let old = std::mem::replace(cell, value.unwrap_or(f64::NAN));
        self.journal.push(|| Undo::Value { column, slot, value: old });
        Some(Some(old).filter(|old| !old.is_nan()))
    }

    #[inline]
    pub(crate) fn set_cached(&mut self, slot: Slot, attribute: AttributeIx, value: Option<f64>) {
        match self.values.column(attribute) {
            Some((column, values)) if slot.get() < values.len() => {
                let old = std::mem::replace(
                    &mut self.values.columns[column].values[slot.get()],
                    value.unwrap_or(f64::NAN),
                );
                self.journal.push(|| Undo::Value { column: column as u32, slot, value: old });
                if self.flag(slot, Flag::ListsValues) {
                    self.set_listed(slot, attribute, None);
                }
            }
            Some((column, values)) if value.is_some() && slot.get() < values.len() + SPARSEST => {
                self.values.columns[column].lengthen(slot.get() + 1);
                self.set_cached(slot, attribute, value);
            }
            _ => self.set_listed(slot, attribute, value),
        }
    }

    #[inline(never)]
    fn set_listed(&mut self, slot: Slot, attribute: AttributeIx, value: Option<f64>) {
        match (self.find_listed(slot, attribute), value) {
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
        self.set_flag(slot, Flag::ListsValues, !self.list::<Cached>(slot).is_empty());
    }

    fn find_listed(&self, slot: Slot, attribute: AttributeIx) -> Result<usize, usize> {
        self.list::<Cached>(slot).binary_search_by_key(&attribute, |cached| cached.attribute)
    }

    fn count_listed(&mut self, attribute: AttributeIx, change: i32) {
        // A sandbox lasts for one command, and this list can be as long as the rules' attributes.
        if !self.borrowed.is_empty() {
            return;
        }
        let (slots, values) = (self.generations.len(), &mut self.values);
        if values.usage.len() <= attribute.get() {
            values.usage.resize(attribute.get() + 1, Usage { column: u32::MAX, listed: 0 });
        }
        let listed = values.usage[attribute.get()].listed.saturating_add_signed(change);
        values.usage[attribute.get()].listed = listed;
        let rows = values.column(attribute).map(|(_, values)| values.len());
        let uncovered = slots.saturating_sub(rows.unwrap_or(0));
        if change > 0
            && uncovered > 0
            && listed as usize * SPARSEST >= uncovered
            && (rows.is_some() || values.columns.len() < MOST_COLUMNS)
        {
            values.crowded = Some(attribute);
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
        let values = &mut self.values;
        let column = values.column(attribute).map_or(values.columns.len(), |(column, _)| column);
        if column == values.columns.len() {
            values.columns.push(Column { attribute, values: Vec::new() });
        }
        let first = values.columns[column].values.len() as u32;
        values.columns[column].lengthen(self.generations.len());
        values.usage[attribute.get()].column = column as u32;
        for slot in (first..self.slot_count()).map(Slot) {
            if let Some(value) = self.in_own_list(slot, attribute) {
                self.set_cached(slot, attribute, Some(value));
            }
        }
        (self.values.usage[attribute.get()].listed, self.values.crowded) = (0, None);
    }

    pub(super) fn clear_values(&mut self, slot: Slot) {
        for column in &mut self.values.columns {
            column.values.get_mut(slot.get()).into_iter().for_each(|value| *value = f64::NAN);
        }
        while let Some(&Cached { attribute, .. }) = self.list(slot).last() {
            self.set_listed(slot, attribute, None);
        }
    }
}
