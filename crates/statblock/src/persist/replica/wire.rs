//! Encoding numbers in few bytes.

use smallvec::SmallVec;

use crate::base::time::Nanos;

/// Bytes that this protocol never writes, and what is wrong with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed(pub &'static str);

/// Numbers of any meaning: counts, times, the bits of a float. A word past the end reads as 0.
pub(crate) type Words = SmallVec<[u64; 8]>;

/// A word's lowest two bits on the wire say which of these ways it is written in. A short one is chosen.
const COUNT: u64 = 0;
const TIME: u64 = 1;
const DECIMAL: u64 = 2;
const RAW: u64 = 3;
const ALL_ONES: u64 = 1 << 2 | RAW;

/// A time is counted in nanoseconds times a power of this, up to [`SECONDS`].
const TIME_STEP: i64 = 1_000;
const SECONDS: u64 = 3;
const DECIMAL_UNITS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
/// Numbers below this leave room for the bits that say how they are written.
const ROOMY: u64 = 1 << 48;
/// A count below this takes one byte, so no other way of writing it is shorter.
const ONE_BYTE_COUNTS: u64 = 1 << 5;

pub trait Output {
    /// Seven bits to a byte, lowest first.
    fn number(&mut self, number: u64);
    fn fixed(&mut self, number: u64);
    fn text(&mut self, text: &str);
    /// Any 64 bits. Small numbers, short decimals and round spans from `around` take a byte or two.
    fn word(&mut self, word: u64, around: Nanos);
}

impl Output for Vec<u8> {
    #[inline]
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.push(number as u8);
    }

    fn fixed(&mut self, number: u64) {
        self.extend(number.to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.number(text.len() as u64);
        self.extend(text.as_bytes());
    }

    fn word(&mut self, word: u64, around: Nanos) {
        let count = word << 2 | COUNT;
        let code = match word {
            0..ONE_BYTE_COUNTS => Some(count),
            ONE_BYTE_COUNTS..ROOMY => Some(as_time(word, around).map_or(count, |time| time.min(count))),
            u64::MAX => Some(ALL_ONES),
            _ => as_decimal(word).or_else(|| as_time(word, around)),
        };
        match code {
            Some(code) => self.number(code),
            None => {
                self.number(RAW);
                self.fixed(word);
            }
        }
    }
}

fn as_time(word: u64, around: Nanos) -> Option<u64> {
    let mut span = word.wrapping_sub(around) as i64;
    let mut unit = 0;
    while unit < SECONDS && span % TIME_STEP == 0 {
        span /= TIME_STEP;
        unit += 1;
    }
    let count = fold_sign(span);
    (count < ROOMY).then_some((count << 2 | unit) << 2 | TIME)
}

fn as_decimal(word: u64) -> Option<u64> {
    let value = f64::from_bits(word);
    let with_places = |places: usize| {
        let unit = DECIMAL_UNITS[places];
        let digits = (value * unit + 0.5_f64.copysign(value)) as i64;
        let is_exact = (digits as f64 / unit).to_bits() == word && fold_sign(digits) < ROOMY;
        is_exact.then_some((fold_sign(digits) << 3 | places as u64) << 2 | DECIMAL)
    };
    // A count or a time, read as a float, is far smaller than any decimal of seven places, so the search is skipped.
    if value.abs() < 1e-8 {
        return None;
    }
    // Below a million, a value that seven decimal places cannot hold exactly is not exact with fewer places either.
    if value.abs() < 1e6 {
        with_places(DECIMAL_UNITS.len() - 1)?;
    }
    (0..DECIMAL_UNITS.len()).find_map(with_places)
}

/// 0, -1, 1, -2 become 0, 1, 2, 3.
fn fold_sign(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

fn unfold_sign(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

/// Writes the words that differ, in runs of seven. Each run starts with a byte that has a bit for each changed word,
/// and a top bit that is set if another run follows.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(crate) fn write_words(out: &mut Vec<u8>, old: &[u64], new: &[u64], around: Nanos) {
    let mut run = out.len();
    let mut run_start = 0;
    out.push(0);
    for index in 0..old.len().max(new.len()) {
        let word = word_at(new, index);
        if word == word_at(old, index) {
            continue;
        }
        while index >= run_start + 7 {
            out[run] |= 0x80;
            run = out.len();
            run_start += 7;
            out.push(0);
        }
        out[run] |= 1 << (index - run_start);
        out.word(word, around);
    }
}

pub(crate) fn word_at(words: &[u64], index: usize) -> u64 {
    words.get(index).copied().unwrap_or(0)
}

/// The bytes that are still to be read.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8], Malformed> {
        self.0.split_off(..count).ok_or(Malformed("it ends too soon"))
    }

    pub fn byte(&mut self) -> Result<u8, Malformed> {
        Ok(self.bytes(1)?[0])
    }

    pub fn number(&mut self) -> Result<u64, Malformed> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Malformed("a number is too long"))
    }

    pub fn fixed(&mut self) -> Result<u64, Malformed> {
        Ok(self.bytes(8)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    pub fn text(&mut self) -> Result<&'a str, Malformed> {
        let len = usize::try_from(self.number()?).unwrap_or(usize::MAX);
        str::from_utf8(self.bytes(len)?).map_err(|_| Malformed("text is not UTF-8"))
    }

    pub fn word(&mut self, around: Nanos) -> Result<u64, Malformed> {
        let code = self.number()?;
        let rest = code >> 2;
        Ok(match code & 3 {
            COUNT => rest,
            TIME => around
                .wrapping_add_signed(unfold_sign(rest >> 2).wrapping_mul(TIME_STEP.pow(rest as u32 & 3))),
            DECIMAL => (unfold_sign(rest >> 3) as f64 / DECIMAL_UNITS[rest as usize & 7]).to_bits(),
            _ if code == ALL_ONES => u64::MAX,
            _ => self.fixed()?,
        })
    }

    /// Reads what [`write_words`] wrote, over the old words.
    pub(crate) fn words(&mut self, words: &mut Words, around: Nanos) -> Result<(), Malformed> {
        for start in (0..).step_by(7) {
            let mask = self.byte()?;
            for index in (start..start + 7).filter(|index| mask >> (index % 7) & 1 == 1) {
                words.resize(words.len().max(index + 1), 0);
                words[index] = self.word(around)?;
            }
            if mask < 0x80 {
                break;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_comes_back_and_the_usual_ones_are_short() {
        let around = 123_456_789_012;
        let floats = [0.7, -0.0, 1e300, -12.5, f64::NAN, 0.1 + 0.2, f64::MIN_POSITIVE].map(f64::to_bits);
        let edges = (0..64).flat_map(|bit| [1 << bit, (1 << bit) - 1, !(1 << bit)]);
        for word in edges.chain(floats).chain([u64::MAX, around - 1]) {
            let mut out = Vec::new();
            out.word(word, around);
            assert_eq!(Input(&out).word(around), Ok(word));
        }
        for word in [0.7_f64.to_bits(), 100_f64.to_bits(), around + 5_000_000_000, 31, u64::MAX] {
            let mut out = Vec::new();
            out.word(word, around);
            assert!(out.len() <= 2, "{word}");
        }
    }
}
