//! The loop over the columns. It has no branch per entity, so the compiler turns it into vector instructions.
//!
//! A row is *quiet* if the program only changes its numbers. The tests for that err on the side of loud, and for
//! a quiet row the arithmetic is the ordinary path's, operation for operation.

use super::program::{Lane, Program, Step};
use crate::limits::BULK_LANES;
use crate::number::DUST;
use crate::rules::Change;
use crate::store::BLOCK;

/// The same rows of each of a program's columns, in whole blocks.
#[derive(Default)]
pub(super) struct Rows<'a> {
    pub values: [&'a mut [f64]; BULK_LANES],
    pub limits: [&'a [f64]; BULK_LANES],
    /// The result: for each block, one bit for each row that is loud and was left alone.
    pub loud: &'a mut [u64],
}

/// Runs the program on every quiet row.
pub(super) fn sweep(program: &Program, rows: Rows<'_>) {
    #[cfg(feature = "rayon")]
    if rows.loud.len() > BLOCKS_PER_TASK && rayon::current_num_threads() > 1 {
        let (first, second) = rows.halves(program.lanes.len());
        rayon::join(|| sweep(program, first), || sweep(program, second));
        return;
    }
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "the only way to choose instructions at run time")]
    if is_x86_feature_detected!("avx512f") {
        // SAFETY: the processor has the one feature that the function is compiled with.
        return unsafe { sweep_avx512(program, rows) };
    } else if is_x86_feature_detected!("avx2") {
        // SAFETY: likewise.
        return unsafe { sweep_avx2(program, rows) };
    }
    sweep_blocks(program, rows);
}

/// Smaller tasks cost more to hand to a thread than to do.
#[cfg(feature = "rayon")]
const BLOCKS_PER_TASK: usize = 512;

#[cfg(feature = "rayon")]
impl Rows<'_> {
    fn halves(self, lanes: usize) -> (Self, Self) {
        let (blocks, mut first, mut second) = (self.loud.len() / 2, Self::default(), Self::default());
        (first.loud, second.loud) = self.loud.split_at_mut(blocks);
        for (lane, (values, limits)) in self.values.into_iter().zip(self.limits).enumerate().take(lanes) {
            (first.values[lane], second.values[lane]) = values.split_at_mut(blocks * BLOCK);
            (first.limits[lane], second.limits[lane]) = limits.split_at(blocks * BLOCK);
        }
        (first, second)
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
fn sweep_avx512(program: &Program, rows: Rows<'_>) {
    sweep_blocks(program, rows);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn sweep_avx2(program: &Program, rows: Rows<'_>) {
    sweep_blocks(program, rows);
}

#[inline(always)]
fn sweep_blocks(program: &Program, mut rows: Rows<'_>) {
    let mut backups = [[0.0; BLOCK]; BULK_LANES];
    for block in 0..rows.loud.len() {
        rows.loud[block] = run_block(program, &mut rows, block, &mut backups);
    }
}

/// Runs the program on one row if that is quiet, and says whether it was.
#[inline]
pub(super) fn run_row(program: &Program, rows: &mut Rows<'_>, row: usize) -> bool {
    run_block(program, rows, row, &mut [[0.0]; BULK_LANES]) == 0
}

/// Changes `N` rows in place and then puts the loud ones back, since those are few. Gives their bits.
#[inline(always)]
fn run_block<const N: usize>(
    program: &Program,
    rows: &mut Rows<'_>,
    block: usize,
    backups: &mut [[f64; N]; BULK_LANES],
) -> u64 {
    let backups = &mut backups[..program.lanes.len()];
    for (backup, values) in backups.iter_mut().zip(&rows.values) {
        *backup = values.as_chunks().0[block];
    }
    let mut loud = 0;
    for step in &program.steps {
        let values = &mut rows.values[step.column].as_chunks_mut::<N>().0[block];
        loud |= step.run(values, &rows.limits[step.column].as_chunks().0[block]);
    }
    for bit in set_bits(loud) {
        for (backup, values) in backups.iter().zip(&mut rows.values) {
            values[block * N + bit] = backup[bit];
        }
    }
    loud
}

/// The positions of the ones, lowest first.
#[inline(always)]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

impl Step {
    /// Changes the values, and gives a bit for each that is loud. A row without a lease is NaN, and so is loud.
    #[inline(always)]
    fn run<const N: usize>(&self, values: &mut [f64; N], limits: &[f64; N]) -> u64 {
        // One form for all three changes spares a dispatch, and is exact for finite values.
        let (scale, offset) = match self.change {
            Change::Add => (1.0, self.amount),
            Change::Multiply => (self.amount, 0.0),
            Change::Set => (0.0, self.amount),
        };
        let change = |old: f64| old * scale + offset;
        if let Lane::Base(_) = self.lane {
            let (min, max) = self.bounds;
            return loud_among(values, limits, |difference, base| {
                let (old, wanted) = (*difference, change(base + *difference));
                let below_max = if wanted > max { max } else { wanted };
                *difference = (if below_max < min { min } else { below_max }) - base + 0.0;
                (old.abs() < HUGE) & (difference.abs() < HUGE)
            });
        }
        let mut loud = 0;
        for &fraction in &self.thresholds {
            loud |= loud_among(values, limits, |&mut old, max| {
                let (wanted, margin, threshold) = (change(old), margin(max), fraction * max);
                let stays_above = (old > threshold + margin) & (wanted > threshold + margin);
                let stays_below = (old < threshold - margin) & (wanted < threshold - margin);
                stays_above | stays_below | rests(old, wanted, max)
            });
        }
        loud | loud_among(values, limits, |value, max| {
            let (old, wanted, margin) = (*value, change(*value), margin(max));
            let stays_inside = (old > 0.0) & (wanted > margin) & (wanted < max - margin);
            *value = if stays_inside { wanted } else { old };
            stays_inside | rests(old, wanted, max)
        })
    }
}

#[inline(always)]
fn loud_among<const N: usize>(
    values: &mut [f64; N],
    limits: &[f64; N],
    is_quiet: impl Fn(&mut f64, f64) -> bool,
) -> u64 {
    let mut loud = 0;
    for row in 0..N {
        loud |= u64::from(!is_quiet(&mut values[row], limits[row])) << row;
    }
    loud
}

/// Sums of numbers below this cannot overflow.
pub(super) const HUGE: f64 = 1e300;

/// More than the dust of any value in a pool of this size.
#[inline(always)]
pub(super) fn margin(max: f64) -> f64 {
    max * 2e-12 + 2.0 * DUST
}

/// Whether a pool at a bound is only pushed against it.
#[inline(always)]
fn rests(old: f64, wanted: f64, max: f64) -> bool {
    ((old == max) & (wanted >= max)) | ((old == 0.0) & (wanted <= 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rules;

    const RULES: &str = r#"
        attributes.Rank = { base = 3, min = -20, max = 20 }
        vitals.Health = { max = 100, bands = [{ tag = "Hurt", at_most = 0.5 }] }
        vitals.Mana = 100
        [effects]
        Add.on_apply = [{ vital = "Mana", add = 7.3 }]
        Set.on_apply = [{ vital = "Health", set = 30 }]
        Mixed.on_apply = [
            { vital = "Health", multiply = 0.9 },
            { base = "Rank", multiply = -1.7 },
            { vital = "Mana", add = -2.1 },
            { vital = "Health", add = 3 },
        ]
    "#;
    const BLOCKS: usize = 20;

    /// The bits of the values that a kernel leaves in the same mixed columns, and its loud rows.
    fn outcome(program: &Program, kernel: impl Fn(&Program, Rows<'_>)) -> (Vec<u64>, [u64; BLOCKS]) {
        let limit = |cell: usize| 40.0 + (cell * 7 % 61) as f64;
        let value = |cell: usize| match cell % 23 {
            0 => f64::NAN,
            1 => 0.0,
            2 => limit(cell),
            _ => limit(cell) * (cell * 31 % 101) as f64 / 101.0,
        };
        let cells = 0..program.lanes.len() * BLOCKS * BLOCK;
        let (mut values, limits): (Vec<_>, Vec<_>) = cells.map(|cell| (value(cell), limit(cell))).unzip();
        let mut loud = [0; BLOCKS];
        let mut rows = Rows { loud: &mut loud, ..Rows::default() };
        for (lane, column) in values.chunks_mut(BLOCKS * BLOCK).zip(limits.chunks(BLOCKS * BLOCK)).enumerate()
        {
            (rows.values[lane], rows.limits[lane]) = column;
        }
        kernel(program, rows);
        (values.into_iter().map(f64::to_bits).collect(), loud)
    }

    fn row_by_row(program: &Program, mut rows: Rows<'_>) {
        for row in 0..BLOCKS * BLOCK {
            rows.loud[row / BLOCK] |= u64::from(!run_row(program, &mut rows, row)) << (row % BLOCK);
        }
    }

    #[test]
    fn every_variant_agrees_with_one_row_at_a_time() {
        let rules = Rules::from_toml(RULES).unwrap();
        for name in ["Add", "Set", "Mixed"] {
            let program = rules.compile_bulk(rules.effect(name).unwrap()).unwrap().program;
            let expected = outcome(&program, row_by_row);
            let loud: usize = expected.1.iter().map(|&bits| set_bits(bits).count()).sum();
            assert!((BLOCKS..BLOCKS * BLOCK * 3 / 4).contains(&loud), "{name} has {loud} loud rows");
            assert_ne!(expected.0, outcome(&program, |_, _| ()).0, "{name} changes nothing");
            assert_eq!(outcome(&program, sweep_blocks), expected, "{name}, portable");
            #[cfg(target_arch = "x86_64")]
            #[expect(unsafe_code, reason = "as in `sweep`")]
            {
                if is_x86_feature_detected!("avx2") {
                    // SAFETY: the processor has the feature.
                    let found = outcome(&program, |program, rows| unsafe { sweep_avx2(program, rows) });
                    assert_eq!(found, expected, "{name}, AVX2");
                }
                if is_x86_feature_detected!("avx512f") {
                    // SAFETY: likewise.
                    let found = outcome(&program, |program, rows| unsafe { sweep_avx512(program, rows) });
                    assert_eq!(found, expected, "{name}, AVX-512");
                }
            }
        }
    }
}
