//! An entity as sorted rows of numbers, and the edits that turn one such sheet into another.

use std::cmp::Ordering;
use std::ops::Range;

use super::wire::{Input, Malformed, Output, Words, word_at, write_words};
use crate::base::time::Nanos;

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
    /// Each row's key, and its place in `words`.
    rows: Vec<(Key, Range<usize>)>,
    words: Vec<u64>,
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

    pub(crate) fn row(&self, position: usize) -> Row<'_> {
        let (key, words) = &self.rows[position];
        Row { key: *key, words: &self.words[words.clone()] }
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|position| self.row(position))
    }

    /// Searches from the start, where the kinds that are asked for lie.
    pub(crate) fn positions(&self, kind: Kind) -> Range<usize> {
        let start = self.rows.iter().take_while(|(key, _)| key.kind < kind).count();
        start..start + self.rows[start..].iter().take_while(|(key, _)| key.kind == kind).count()
    }

    pub(crate) fn of(&self, kind: Kind) -> impl Iterator<Item = Row<'_>> {
        self.positions(kind).map(|position| self.row(position))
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
        let words = self.add_words(words);
        self.rows.push((key, words));
    }

    pub(crate) fn set_words(&mut self, position: usize, words: impl IntoIterator<Item = u64>) {
        self.rows[position].1 = self.add_words(words);
    }

    #[inline]
    fn add_words(&mut self, words: impl IntoIterator<Item = u64>) -> Range<usize> {
        let start = self.words.len();
        self.words.extend(words);
        let len = self.words[start..].iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        self.words.truncate(start + len);
        start..start + len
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
                Ordering::Equal if self.row(position).words == new.row(next).words => {}
                Ordering::Equal => {
                    out.number((position as u64) << 2 | CHANGE);
                    write_words(out, self.row(position).words, new.row(next).words, around);
                    count += 1;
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
            self.push(row.key, row.words.iter().copied());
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
