//! The entities that have opted in to bulk effects, and the columns that hold some of their numbers.

use std::sync::Arc;

use super::journal::Undo;
use super::{BaseChange, Flags, Phase, Pool, Slot, State, Timer, TimerOrder};
use crate::base::handle::Entity;
use crate::base::time::{NEVER, Nanos};
use crate::rules::{Lane, Program, RuleSet};

/// Columns grow by this many rows, which the kernel handles at a time.
pub(crate) const BLOCK: usize = 64;

/// Which row a member has is no part of the state.
#[derive(Debug, Default)]
pub(crate) struct Swarm {
    /// By row.
    members: Vec<Slot>,
    /// One bit for each row that had an `Immune.` tag when it was last leased.
    guarded: Vec<u64>,
    /// Sorted by lane. One is made when a bulk effect first needs it.
    columns: Vec<Column>,
    /// Oldest first.
    runs: Vec<Run>,
}

#[derive(Debug)]
struct Column {
    lane: Lane,
    /// NaN where the entity's own records have the value.
    values: Vec<Block>,
    limits: Vec<Block>,
}

impl Column {
    #[inline]
    fn get(&self, row: usize) -> (f64, f64) {
        (self.values[row / BLOCK].0[row % BLOCK], self.limits[row / BLOCK].0[row % BLOCK])
    }

    fn set(&mut self, row: usize, (value, limit): (f64, f64)) {
        *self.value_mut(row) = value;
        self.limits[row / BLOCK].0[row % BLOCK] = limit;
    }

    fn value_mut(&mut self, row: usize) -> &mut f64 {
        &mut self.values[row / BLOCK].0[row % BLOCK]
    }

    fn resize(&mut self, blocks: usize) {
        self.values.resize(blocks, Block([f64::NAN; BLOCK]));
        self.limits.resize(blocks, Block([0.0; BLOCK]));
    }
}

impl Clone for Column {
    fn clone(&self) -> Self {
        Self { lane: self.lane, values: self.values.clone(), limits: self.limits.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.lane = source.lane;
        self.values.clone_from(&source.values);
        self.limits.clone_from(&source.limits);
    }
}

impl Swarm {
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.members.clone_from(&source.members);
        self.guarded.clone_from(&source.guarded);
        self.columns.clone_from(&source.columns);
        self.runs.clone_from(&source.runs);
    }

    pub(super) fn bytes(&self) -> usize {
        let columns = self.columns.iter().map(|column| 2 * size_of_val(&column.values[..])).sum::<usize>();
        columns
            + size_of_val(&self.members[..])
            + size_of_val(&self.guarded[..])
            + size_of_val(&self.runs[..])
    }

    pub(crate) fn members(&self) -> &[Slot] {
        &self.members
    }

    pub(crate) fn runs(&self) -> &[Run] {
        &self.runs
    }

    pub(crate) fn run(&self, serial: u64) -> Option<&Run> {
        self.runs.binary_search_by_key(&serial, |run| run.serial).ok().map(|position| &self.runs[position])
    }

    pub(crate) fn column_count(&self) -> usize {
        self.columns.len()
    }

    pub(crate) fn add_columns(&mut self, lanes: &[Lane]) {
        for &lane in lanes {
            if let Err(position) = self.find(lane) {
                self.columns.insert(position, Column { lane, values: Vec::new(), limits: Vec::new() });
                self.columns[position].resize(self.guarded.len());
            }
        }
    }

    /// The values and limits of these lanes, which are sorted.
    pub(crate) fn columns_mut(&mut self, lanes: &[Lane]) -> impl Iterator<Item = (&mut [Block], &[Block])> {
        let wanted = self.columns.iter_mut().filter(|column| lanes.contains(&column.lane));
        wanted.map(|column| (&mut column.values[..], &column.limits[..]))
    }

    /// The first member from this row on that may be immune to something.
    pub(crate) fn next_guarded(&self, from: usize) -> Option<(usize, Slot)> {
        let mut blocks = self.guarded.iter().enumerate().skip(from / BLOCK);
        let row = blocks.find_map(|(block, &bits)| {
            let bits = if block == from / BLOCK { bits & u64::MAX << (from % BLOCK) } else { bits };
            (bits != 0).then(|| block * BLOCK + bits.trailing_zeros() as usize)
        })?;
        Some((row, *self.members.get(row)?))
    }

    pub(super) fn undo_end_of_lease(&mut self, column: u32, row: u32, value: f64) {
        *self.columns[column as usize].value_mut(row as usize) = value;
    }

    fn find(&self, lane: Lane) -> Result<usize, usize> {
        self.columns.binary_search_by_key(&lane, |column| column.lane)
    }

    fn set_guarded(&mut self, row: usize, is_guarded: bool) {
        let bits = &mut self.guarded[row / BLOCK];
        *bits = *bits & !(1 << (row % BLOCK)) | u64::from(is_guarded) << (row % BLOCK);
    }
}

impl State {
    #[inline]
    pub(crate) fn swarm_row(&self, slot: Slot) -> Option<usize> {
        (self.hot[slot.get()].swarm_row as usize).checked_sub(1)
    }

    pub(crate) fn join_swarm(&mut self, slot: Slot) {
        if self.swarm_row(slot).is_none() {
            self.swarm.members.push(slot);
            self.hot[slot.get()].swarm_row = self.swarm.members.len() as u32;
            self.fit_columns();
        }
    }

    /// Drops the entity's leased values; take the leases back first if the entity lives on.
    pub(crate) fn leave_swarm(&mut self, slot: Slot) {
        let Some(row) = self.swarm_row(slot) else { return };
        let last = self.swarm.members.len() - 1;
        let swarm = &mut self.swarm;
        let moved = swarm.members[last];
        swarm.members.swap_remove(row);
        for column in &mut swarm.columns {
            column.set(row, column.get(last));
            *column.value_mut(last) = f64::NAN;
        }
        swarm.set_guarded(row, swarm.guarded[last / BLOCK] >> (last % BLOCK) & 1 == 1);
        swarm.set_guarded(last, false);
        self.hot[moved.get()].swarm_row = row as u32 + 1;
        self.hot[slot.get()].swarm_row = 0;
        self.fit_columns();
    }

    fn fit_columns(&mut self) {
        let blocks = self.swarm.members.len().div_ceil(BLOCK);
        self.swarm.guarded.resize(blocks, 0);
        self.swarm.columns.iter_mut().for_each(|column| column.resize(blocks));
    }

    /// The value and the limit in a column, if the entity's own records are out of date.
    #[inline]
    pub(crate) fn leased(&self, slot: Slot, lane: Lane) -> Option<(f64, f64)> {
        if !self.flag(slot, Flags::LEASED) {
            return None;
        }
        self.in_column(slot, self.swarm.find(lane).ok()?).map(|(_, numbers)| numbers)
    }

    pub(crate) fn leases(&self, slot: Slot) -> impl Iterator<Item = (Lane, (f64, f64))> {
        (0..self.swarm.columns.len()).filter_map(move |column| self.in_column(slot, column))
    }

    fn in_column(&self, slot: Slot, column: usize) -> Option<(Lane, (f64, f64))> {
        let row = self.swarm_row(slot)?;
        let column = &self.swarm.columns[column];
        Some((column.lane, column.get(row))).filter(|(_, (value, _))| !value.is_nan())
    }

    /// Only between transactions, since it is not journaled.
    pub(crate) fn lease(&mut self, slot: Slot, lane: Lane, numbers: (f64, f64)) {
        if let Some((row, column)) = self.swarm_row(slot).zip(self.swarm.find(lane).ok()) {
            self.swarm.columns[column].set(row, numbers);
            self.swarm.set_guarded(row, self.flag(slot, Flags::IMMUNE));
            self.set_flag(slot, Flags::LEASED, true);
            // A cached value would hide the leased base, since a read stops at the first value that it finds.
            if let Lane::Base(attribute) = lane {
                self.set_cached(slot, attribute, None);
            }
        }
    }

    pub(crate) fn end_lease(&mut self, slot: Slot, column: usize) -> Option<(Lane, (f64, f64))> {
        let (row, lease) = self.swarm_row(slot).zip(self.in_column(slot, column))?;
        let value = std::mem::replace(self.swarm.columns[column].value_mut(row), f64::NAN);
        self.journal.push(|| Undo::EndOfLease { column: column as u32, row: row as u32, value });
        Some(lease)
    }

    /// Keeps a run and sets its timer, unless it has no pulse left.
    pub(crate) fn start_run(&mut self, run: Run) {
        if run.next_pulse <= run.ends && run.next_pulse != NEVER {
            self.timers.set(run.timer());
            self.swarm.runs.insert(self.swarm.runs.partition_point(|known| known.serial < run.serial), run);
        }
    }

    pub(crate) fn take_run(&mut self, serial: u64) -> Option<Run> {
        let position = self.swarm.runs.binary_search_by_key(&serial, |run| run.serial).ok()?;
        Some(self.swarm.runs.remove(position))
    }
}

/// A periodic bulk effect that is running. Its times are the world's, and a pulse is always still to come.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub serial: u64,
    pub program: Arc<Program>,
    pub next_pulse: Nanos,
    pub ends: Nanos,
    /// `None` is whoever has opted in at each pulse.
    pub targets: Option<Arc<[Entity]>>,
}

impl Run {
    pub(crate) fn timer(&self) -> Timer {
        Timer {
            time: self.next_pulse,
            order: TimerOrder::new(Phase::Bulk, self.serial),
            slot: Slot::default(),
            subject: 0,
        }
    }
}

/// Some rows of a column. It is aligned so that no vector load spans two cache lines.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Block(pub [f64; BLOCK]);

impl State {
    /// Puts a column's numbers into the entity's own records.
    pub(crate) fn write_back(&mut self, rules: &RuleSet, slot: Slot, lane: Lane, (value, limit): (f64, f64)) {
        match lane {
            Lane::Vital(vital) => {
                if let Ok(position) = self.pool_position(slot, vital) {
                    self.entry_mut::<Pool>(slot, position).value = value;
                }
            }
            Lane::Base(attribute) => {
                self.set_base_change(slot, attribute, BaseChange::by(value));
                let value = rules.attributes[attribute].leased_value(value, limit);
                self.set_cached(
                    slot,
                    attribute,
                    (value != rules.kit_value(self.kit(slot), attribute)).then_some(value),
                );
            }
        }
    }
}
