//! An entity as sorted rows of numbers, and the edits that turn one such sheet into another.

use super::wire::{Input, Malformed, Output, Words, trimmed, word_at, write_words};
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

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub key: Key,
    pub words: Words,
}

impl Row {
    pub(crate) fn new(kind: Kind, index: impl Into<u32>, words: impl AsRef<[u64]>) -> Self {
        let words = Words::from_slice(trimmed(words.as_ref()));
        Self { key: Key { kind, index: index.into(), serial: 0 }, words }
    }

    pub(crate) fn with_serial(self, serial: u64) -> Self {
        Self { key: Key { serial, ..self.key }, ..self }
    }

    pub(crate) fn word(&self, index: usize) -> u64 {
        word_at(&self.words, index)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sheet(pub Vec<Row>);

/// An edit starts with a number: odd adds a row with that key, and even names an old row by its position.
const ADD: u64 = 1;
const REMOVE: u64 = 0;
const CHANGE: u64 = 2;

impl Sheet {
    pub(crate) fn positions(&self, kind: Kind) -> std::ops::Range<usize> {
        self.0.partition_point(|row| row.key.kind < kind)..self.0.partition_point(|row| row.key.kind <= kind)
    }

    pub(crate) fn of(&self, kind: Kind) -> &[Row] {
        &self.0[self.positions(kind)]
    }

    /// Gives how many edits it wrote.
    pub(crate) fn write_edits(&self, new: &Self, around: Nanos, out: &mut Vec<u8>) -> u64 {
        let mut count = 0;
        let mut added = new.0.iter().peekable();
        for position in 0..=self.0.len() {
            let old = self.0.get(position);
            while let Some(Row { key, words }) = added.next_if(|row| old.is_none_or(|old| row.key < old.key))
            {
                out.number((u64::from(key.index) * KINDS.len() as u64 + key.kind as u64) << 1 | ADD);
                if let Kind::Instance | Kind::Hold = key.kind {
                    out.number(key.serial);
                }
                write_words(out, &[], words, around);
                count += 1;
            }
            let Some(old) = old else { break };
            match added.next_if(|row| row.key == old.key) {
                Some(same) if same.words == old.words => continue,
                Some(changed) => {
                    out.number((position as u64) << 2 | CHANGE);
                    write_words(out, &old.words, &changed.words, around);
                }
                None => out.number((position as u64) << 2 | REMOVE),
            }
            count += 1;
        }
        count
    }

    pub(crate) fn edited(&self, count: u64, around: Nanos, input: &mut Input<'_>) -> Result<Self, Malformed> {
        let mut rows = Vec::with_capacity(self.0.len() + 2);
        let mut next = 0;
        for _ in 0..count {
            let code = input.number()?;
            if code & 1 == ADD {
                let (index, kind) = ((code >> 1) / KINDS.len() as u64, (code >> 1) % KINDS.len() as u64);
                let index = u32::try_from(index).map_err(|_| Malformed("an index is out of range"))?;
                let kind = KINDS[kind as usize];
                let serial = if let Kind::Instance | Kind::Hold = kind { input.number()? } else { 0 };
                let mut row = Row::new(kind, index, []).with_serial(serial);
                input.words(&mut row.words, around)?;
                rows.push(row);
                continue;
            }
            let position = usize::try_from(code >> 2).unwrap_or(usize::MAX);
            let rest = self.0.get(next..=position).and_then(<[_]>::split_last);
            let (old, untouched) = rest.ok_or(Malformed("an edit names no row"))?;
            rows.extend_from_slice(untouched);
            if code & 3 == CHANGE {
                let mut row = old.clone();
                input.words(&mut row.words, around)?;
                rows.push(row);
            }
            next = position + 1;
        }
        rows.extend_from_slice(&self.0[next..]);
        rows.sort_by_key(|row| row.key);
        match rows.is_sorted_by(|a, b| a.key < b.key) {
            true => Ok(Self(rows)),
            false => Err(Malformed("a row is there twice")),
        }
    }
}
