//! Finds the tag that another is a slip for, without comparing every pair.

use super::PAIRS;

/// Shorter words differ by one letter on purpose: `Hot` and `Dot`, `Cold` and `Gold`.
const SHORTEST_SLIP: usize = 5;

pub(super) struct Slips<'a> {
    /// Each tag under each of its [`keys`]. Sorted.
    by_key: Vec<(u64, &'a str)>,
    comparisons_left: usize,
}

impl<'a> Slips<'a> {
    pub(super) fn among(tags: impl Iterator<Item = &'a str>) -> Self {
        let mut by_key: Vec<_> = tags.flat_map(|tag| keys(tag).map(move |key| (key, tag))).collect();
        by_key.sort_unstable();
        Self { by_key, comparisons_left: PAIRS }
    }

    /// Of several, the first by name.
    pub(super) fn meant_by(&mut self, tag: &str) -> Option<&'a str> {
        let mut meant: Option<&str> = None;
        for key in keys(tag) {
            let from_first = &self.by_key[self.by_key.partition_point(|&(known, _)| known < key)..];
            for &(_, candidate) in from_first.iter().take_while(|&&(known, _)| known == key) {
                self.comparisons_left = self.comparisons_left.checked_sub(1)?;
                if is_slip(tag, candidate) && meant.is_none_or(|first| candidate < first) {
                    meant = Some(candidate);
                }
            }
        }
        meant
    }
}

/// Hashes of the tag in lower case: whole, and without each of its small letters. Two tags of which one is a slip for
/// the other share a key.
///
/// The hash is the sum of each byte times a power of `FACTOR`, so leaving a byte out takes one step.
fn keys(tag: &str) -> impl Iterator<Item = u64> {
    const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
    let terms = || {
        tag.bytes().scan(1_u64, |power, byte| {
            *power = power.wrapping_mul(FACTOR);
            Some((byte, power.wrapping_mul(byte.to_ascii_lowercase().into())))
        })
    };
    let whole = terms().fold(0_u64, |sum, (_, term)| sum.wrapping_add(term));
    let mut before = 0_u64;
    let without_one = terms().filter_map(move |(byte, term)| {
        // The bytes after the gap have a power too many, so all other terms get one too.
        let key = before.wrapping_mul(FACTOR).wrapping_add(whole.wrapping_sub(before).wrapping_sub(term));
        before = before.wrapping_add(term);
        byte.is_ascii_lowercase().then_some(key)
    });
    without_one.chain([whole.wrapping_mul(FACTOR)])
}

/// Whether they differ only in letter case, or by one letter added, changed or swapped inside a longer word.
fn is_slip(a: &str, b: &str) -> bool {
    if a.len().abs_diff(b.len()) > 1 {
        return false;
    }
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let is_same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
    let head = a.iter().zip(b).take_while(is_same).count();
    let tail = a[head..].iter().rev().zip(b[head..].iter().rev()).take_while(is_same).count();
    let is_near = match (&a[head..a.len() - tail], &b[head..b.len() - tail]) {
        ([], []) => return true,
        // Digits and capitals set siblings apart: `Rank1`, `TeamA`.
        ([only], []) | ([], [only]) => only.is_ascii_lowercase(),
        ([a], [b]) => a.is_ascii_lowercase() && b.is_ascii_lowercase(),
        ([a, b], [c, d]) => (a, b) == (d, c) && a.is_ascii_lowercase(),
        _ => false,
    };
    let word_length = |tag: &[u8]| {
        let is_in_word = |byte: &&u8| **byte != b'.';
        tag[..head].iter().rev().take_while(is_in_word).count()
            + tag[head..].iter().take_while(is_in_word).count()
    };
    is_near && word_length(a).max(word_length(b)) >= SHORTEST_SLIP
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::random::{Dice, Generator};

    #[test]
    fn it_finds_what_comparing_every_pair_finds() {
        let mut dice = Dice { generator: Some(Generator(3)), drew: false };
        let mut word = || -> String {
            (0..dice.roll(5.0, 7.0) as usize)
                .map(|_| char::from(b"abcAB1."[dice.roll(0.0, 6.0) as usize]))
                .collect()
        };
        let tags: BTreeSet<String> = (0..500).map(|_| word()).collect();
        let mut slips = Slips::among(tags.iter().map(String::as_str));
        let mut found = 0;
        for tag in (0..1000).map(|_| word()) {
            let expected = tags.iter().map(String::as_str).find(|known| is_slip(&tag, known));
            assert_eq!(slips.meant_by(&tag), expected, "{tag}");
            found += usize::from(expected.is_some());
        }
        assert!((100..900).contains(&found), "{found}");
    }

    #[test]
    fn ten_times_the_tags_take_ten_times_the_comparisons() {
        let comparisons = |count: usize| {
            let tested: Vec<_> = (0..count).map(|n| format!("State{n}.Stunned")).collect();
            let mut slips = Slips::among(tested.iter().map(String::as_str));
            for (n, meant) in tested.iter().enumerate() {
                assert_eq!(slips.meant_by(&format!("State{n}.Stuned")), Some(&**meant));
            }
            PAIRS - slips.comparisons_left
        };
        assert_eq!(comparisons(5000), 10 * comparisons(500));
    }
}
