//! An entity as sorted rows of numbers, and the edits that turn one such sheet into another.

use std::cmp::Ordering;
use std::ops::Range;

use super::wire::{Input, Malformed, Output, Words, word_at, write_words};
use crate::base::time::Nanos;
use crate::state::prefetch_all;

/// The kinds of row, in the order in which rows are placed in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Body,
    TimeScale,
    Pool,
    Instance,
    Attribute,
    /// The counts that the sheet's instances and pools do not account for.
    Counter,
    Base,
    Hold,
    Cooldown,
    Running,
    Diminished,
}

const KINDS: [Kind; 11] = {
    use Kind::*;
    [Body, TimeScale, Pool, Instance, Attribute, Counter, Base, Hold, Cooldown, Running, Diminished]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub kind: Kind,
    /// The position in the rules' table for this kind of row.
    pub index: u32,
    /// 0 unless the row is an instance or a hold.
    pub serial: u64,
}

impl Key {
    pub(crate) fn new(kind: Kind, index: impl Into<u32>) -> Self {
        Self { kind, index: index.into(), serial: 0 }
    }

    pub(crate) fn with_serial(self, serial: u64) -> Self {
        Self { serial, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Row<'a> {
    pub key: Key,
    /// Without trailing zeros, so that rows which read the same compare equal.
    pub words: &'a [u64],
}

impl Row<'_> {
    pub(crate) fn word(self, index: usize) -> u64 {
        word_at(self.words, index)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Sheet {
    rows: Vec<(Key, Place)>,
    words: Vec<u64>,
}

/// Where a row lies in a sheet's `words`.
#[derive(Clone, Copy)]
struct Place {
    start: u32,
    end: u32,
}

impl PartialEq for Sheet {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.rows().eq(other.rows())
    }
}

impl std::fmt::Debug for Sheet {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.rows()).finish()
    }
}

/// Reading.
impl Sheet {
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(crate) fn row(&self, position: usize) -> Row<'_> {
        let (key, place) = self.rows[position];
        self.row_at(key, place)
    }

    #[inline]
    fn row_at(&self, key: Key, Place { start, end }: Place) -> Row<'_> {
        Row { key, words: &self.words[start as usize..end as usize] }
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows.iter().map(|&(key, place)| self.row_at(key, place))
    }

    /// Searches from the start, where the kinds that are asked for lie.
    pub(crate) fn positions(&self, kind: Kind) -> Range<usize> {
        let start = self.rows.iter().take_while(|(key, _)| key.kind < kind).count();
        start..start + self.rows[start..].iter().take_while(|(key, _)| key.kind == kind).count()
    }

    #[inline]
    pub(crate) fn of(&self, kind: Kind) -> impl Iterator<Item = Row<'_>> {
        let rows = self.rows.iter().skip_while(move |(key, _)| key.kind < kind);
        rows.take_while(move |(key, _)| key.kind == kind).map(|&(key, place)| self.row_at(key, place))
    }

    /// Starts loading the sheet into the cache.
    pub(crate) fn prefetch(&self) {
        prefetch_all(&self.rows);
        prefetch_all(&self.words);
    }
}

/// Writing.
impl Sheet {
    pub(crate) fn clear(&mut self) {
        self.rows.clear();
        self.words.clear();
    }

    /// Uses this sheet's memory again.
    pub(crate) fn copy_from(&mut self, source: &Self) {
        self.rows.clone_from(&source.rows);
        self.words.clone_from(&source.words);
    }

    /// [`Self::sort`] must follow, unless the keys come in order.
    #[inline]
    pub(crate) fn push(&mut self, key: Key, words: impl IntoIterator<Item = u64>) {
        self.push_with_tail(key, words, &[]);
    }

    /// As [`Self::push`], for a row with a fixed head and any number of further words.
    #[inline]
    pub(crate) fn push_with_tail(&mut self, key: Key, head: impl IntoIterator<Item = u64>, tail: &[u64]) {
        let place = self.add_words(head, tail);
        self.rows.push((key, place));
    }

    pub(crate) fn set_words(&mut self, position: usize, words: impl IntoIterator<Item = u64>) {
        self.rows[position].1 = self.add_words(words, &[]);
    }

    #[inline]
    fn add_words(&mut self, head: impl IntoIterator<Item = u64>, tail: &[u64]) -> Place {
        let start = self.words.len();
        self.words.extend(head);
        if !tail.is_empty() {
            self.words.extend_from_slice(tail);
        }
        let len = self.words[start..].iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        self.words.truncate(start + len);
        Place { start: start as u32, end: (start + len) as u32 }
    }

    pub(crate) fn sort(&mut self) {
        self.rows.sort_unstable_by_key(|&(key, _)| key);
    }
}

/// An edit starts with a number: odd adds a row with that key, and even names an old row by its position.
const ADD: u64 = 1;
const REMOVE: u64 = 0;
const CHANGE: u64 = 2;

/// Edits.
impl Sheet {
    /// Gives how many edits it wrote.
    pub(crate) fn write_edits(&self, new: &Self, around: Nanos, out: &mut Vec<u8>) -> u64 {
        let mut count = 0;
        let mut position = 0;
        let mut next = 0;
        loop {
            let order = match (self.rows.get(position), new.rows.get(next)) {
                (Some((old, _)), Some((new, _))) => old.cmp(new),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return count,
            };
            match order {
                Ordering::Less => {
                    out.number((position as u64) << 2 | REMOVE);
                    count += 1;
                }
                Ordering::Greater => {
                    let Row { key, words } = new.row(next);
                    out.number((u64::from(key.index) * KINDS.len() as u64 + key.kind as u64) << 1 | ADD);
                    if let Kind::Instance | Kind::Hold = key.kind {
                        out.number(key.serial);
                    }
                    write_words(out, &[], words, around);
                    count += 1;
                }
                Ordering::Equal => {
                    let (old_words, new_words) = (self.row(position).words, new.row(next).words);
                    if old_words != new_words {
                        out.number((position as u64) << 2 | CHANGE);
                        write_words(out, old_words, new_words, around);
                        count += 1;
                    }
                }
            }
            position += usize::from(order.is_le());
            next += usize::from(order.is_ge());
        }
    }

    pub(crate) fn edited(&self, count: u64, around: Nanos, input: &mut Input<'_>) -> Result<Self, Malformed> {
        let mut new =
            Self { rows: Vec::with_capacity(self.len()), words: Vec::with_capacity(self.words.len()) };
        let mut next = 0;
        for _ in 0..count {
            let code = input.number()?;
            if code & 1 == ADD {
                let (index, kind) = ((code >> 1) / KINDS.len() as u64, (code >> 1) % KINDS.len() as u64);
                let index = u32::try_from(index).map_err(|_| Malformed("an index is out of range"))?;
                let kind = KINDS[kind as usize];
                let serial = if let Kind::Instance | Kind::Hold = kind { input.number()? } else { 0 };
                new.read_row(Row { key: Key { kind, index, serial }, words: &[] }, around, input)?;
                continue;
            }
            let position = usize::try_from(code >> 2).unwrap_or(usize::MAX);
            if !(next..self.len()).contains(&position) {
                return Err(Malformed("an edit names no row"));
            }
            new.copy_rows(self, next..position);
            if code & 3 == CHANGE {
                new.read_row(self.row(position), around, input)?;
            }
            next = position + 1;
        }
        new.copy_rows(self, next..self.len());
        new.sort();
        match new.rows.is_sorted_by(|(a, _), (b, _)| a < b) {
            true => Ok(new),
            false => Err(Malformed("a row is there twice")),
        }
    }

    fn copy_rows(&mut self, source: &Self, positions: Range<usize>) {
        for row in positions.map(|position| source.row(position)) {
            self.push_with_tail(row.key, [], row.words);
        }
    }

    /// Adds the row `old`, with the changes that `input` has for it.
    fn read_row(&mut self, old: Row<'_>, around: Nanos, input: &mut Input<'_>) -> Result<(), Malformed> {
        let mut words = Words::from_slice(old.words);
        input.words(&mut words, around)?;
        self.push(old.key, words);
        Ok(())
    }
}
