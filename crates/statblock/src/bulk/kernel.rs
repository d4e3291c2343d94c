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
    let lanes = program.lanes.len();
    let mut results = [[0.0; BLOCK]; BULK_LANES];
    for block in 0..rows.loud.len() {
        let mut all_quiet = true;
        for (lane, result) in results.iter_mut().enumerate().take(lanes) {
            *result = rows.values[lane].as_chunks().0[block];
        }
        for step in &program.steps {
            all_quiet &= step.run(&mut results[step.column], &rows.limits[step.column].as_chunks().0[block]);
        }
        rows.loud[block] = 0;
        if all_quiet {
            for (lane, result) in results.iter().enumerate().take(lanes) {
                rows.values[lane].as_chunks_mut().0[block] = *result;
            }
        } else {
            sort_out(program, &mut rows, block);
        }
    }
}

/// Does a block that has loud rows one row at a time.
#[inline(never)]
fn sort_out(program: &Program, rows: &mut Rows<'_>, block: usize) {
    for bit in 0..BLOCK {
        rows.loud[block] |= u64::from(!run_row(program, rows, block * BLOCK + bit)) << bit;
    }
}

/// Runs the program on one row if that is quiet, and says whether it was.
#[inline]
pub(super) fn run_row(program: &Program, rows: &mut Rows<'_>, row: usize) -> bool {
    let mut results = [[0.0]; BULK_LANES];
    let lanes = 0..program.lanes.len();
    lanes.clone().for_each(|lane| results[lane] = [rows.values[lane][row]]);
    let is_quiet = program
        .steps
        .iter()
        .all(|step| step.run(&mut results[step.column], &[rows.limits[step.column][row]]));
    if is_quiet {
        lanes.for_each(|lane| rows.values[lane][row] = results[lane][0]);
    }
    is_quiet
}

impl Step {
    /// Changes the values, and says whether all were quiet. A row without a lease is NaN, and so is loud.
    #[inline(always)]
    fn run<const N: usize>(&self, values: &mut [f64; N], limits: &[f64; N]) -> bool {
        let amount = self.amount;
        match self.change {
            Change::Add => self.run_with(values, limits, |old| old + amount),
            Change::Multiply => self.run_with(values, limits, |old| old * amount),
            Change::Set => self.run_with(values, limits, |_| amount),
        }
    }

    #[inline(always)]
    fn run_with<const N: usize>(
        &self,
        values: &mut [f64; N],
        limits: &[f64; N],
        change: impl Fn(f64) -> f64,
    ) -> bool {
        let mut quiet = true;
        if let Lane::Base(_) = self.lane {
            let (min, max) = self.bounds;
            for (difference, &base) in values.iter_mut().zip(limits) {
                let (old, wanted) = (*difference, change(base + *difference));
                let below_max = if wanted > max { max } else { wanted };
                *difference = (if below_max < min { min } else { below_max }) - base + 0.0;
                quiet &= (old.abs() < HUGE) & (difference.abs() < HUGE);
            }
            return quiet;
        }
        for &fraction in &self.thresholds {
            for (&old, &max) in values.iter().zip(limits) {
                let (wanted, margin, threshold) = (change(old), margin(max), fraction * max);
                let stays_above = (old > threshold + margin) & (wanted > threshold + margin);
                let stays_below = (old < threshold - margin) & (wanted < threshold - margin);
                quiet &= stays_above | stays_below | rests(old, wanted, max);
            }
        }
        for (value, &max) in values.iter_mut().zip(limits) {
            let (old, wanted, margin) = (*value, change(*value), margin(max));
            let stays_inside = (old > 0.0) & (wanted > margin) & (wanted < max - margin);
            *value = if stays_inside { wanted } else { old };
            quiet &= stays_inside | rests(old, wanted, max);
        }
        quiet
    }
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
