//! The loop over the columns. It has no branch per entity, so the compiler turns it into vector instructions.
//!
//! A row is *quiet* if the program only changes its numbers. The tests for that err on the side of loud, and for
//! a quiet row the arithmetic is the ordinary path's, operation for operation.

use crate::base::limits::BULK_LANES;
use crate::base::number::{DUST, RELATIVE_DUST};
use crate::rules::{BulkStep, Change, Lane, Program};
use crate::state::{BLOCK, Block};

/// The same blocks of each of a program's columns.
#[derive(Default)]
pub(super) struct Rows<'a> {
    pub values: [&'a mut [Block]; BULK_LANES],
    pub limits: [&'a [Block]; BULK_LANES],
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
        let blocks = self.loud.len() / 2;
        let mut first = Self::default();
        let mut second = Self::default();
        (first.loud, second.loud) = self.loud.split_at_mut(blocks);
        for (lane, (values, limits)) in self.values.into_iter().zip(self.limits).enumerate().take(lanes) {
            (first.values[lane], second.values[lane]) = values.split_at_mut(blocks);
            (first.limits[lane], second.limits[lane]) = limits.split_at(blocks);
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

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn sweep_blocks(program: &Program, mut rows: Rows<'_>) {
    // A single step without thresholds never changes a loud row, so it needs no backup.
    if let [step] = &program.steps[..]
        && step.thresholds.is_empty()
    {
        for ((values, limits), loud) in rows.values[0].iter_mut().zip(rows.limits[0]).zip(rows.loud) {
            *loud = step.run(&mut values.0, &limits.0);
        }
        return;
    }
    let mut backups = [[0.0; BLOCK]; BULK_LANES];
    for block in 0..rows.loud.len() {
        rows.loud[block] = run_rows(program, &mut rows, (block, 0), &mut backups);
    }
}

/// Runs the program on one row if that is quiet, and says whether it was.
#[inline]
pub(super) fn run_row(program: &Program, rows: &mut Rows<'_>, row: usize) -> bool {
    run_rows(program, rows, (row / BLOCK, row % BLOCK), &mut [[0.0]; BULK_LANES]) == 0
}

/// Changes one `N`-row part of a block in place and then puts the loud rows back, since those are few.
/// Gives their bits.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn run_rows<const N: usize>(
    program: &Program,
    rows: &mut Rows<'_>,
    (block, part): (usize, usize),
    backups: &mut [[f64; N]; BULK_LANES],
) -> u64 {
    let backups = &mut backups[..program.lanes.len()];
    for (backup, values) in backups.iter_mut().zip(&rows.values) {
        *backup = values[block].0.as_chunks().0[part];
    }
    let mut loud = 0;
    for step in &program.steps {
        let values = &mut rows.values[step.column][block].0.as_chunks_mut::<N>().0[part];
        loud |= step.run(values, &rows.limits[step.column][block].0.as_chunks().0[part]);
    }
    for bit in set_bits(loud) {
        for (backup, values) in backups.iter().zip(&mut rows.values) {
            values[block].0[part * N + bit] = backup[bit];
        }
    }
    loud
}

/// The positions of the ones, lowest first.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

impl BulkStep {
    /// Changes the values, and gives a bit for each loud row. A row without a lease is NaN, and so is loud. A step
    /// without thresholds leaves the loud rows unchanged.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn run<const N: usize>(&self, values: &mut [f64; N], limits: &[f64; N]) -> u64 {
        let amount = self.amount;
        // One form for all three changes, which is exact for finite values.
        let (scale, offset) = match self.change {
            Change::Add => (1.0, amount),
            Change::Multiply => (amount, 0.0),
            Change::Set => (0.0, amount),
        };
        match (self.lane, self.change) {
            (Lane::Base(_), _) => self.run_on_bases(values, limits, |base| base * scale + offset),
            // An addition can pass only one bound.
            (_, Change::Add) if amount > 0.0 => {
                self.run_on_pools(values, limits, |old, max| lesser(old + amount, max))
            }
            (_, Change::Add) => self.run_on_pools(values, limits, |old, _| greater(old + amount, 0.0)),
            _ => {
                self.run_on_pools(values, limits, |old, max| greater(lesser(old * scale + offset, max), 0.0))
            }
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn run_on_bases<const N: usize>(
        &self,
        values: &mut [f64; N],
        limits: &[f64; N],
        change: impl Fn(f64) -> f64,
    ) -> u64 {
        let (min, max) = self.bounds;
        change_quiet(values, limits, |old, base| {
            let wanted = greater(lesser(change(base + old), max), min);
            let new = wanted - base + 0.0;
            // A column cannot store `BaseChange::remainder`, so a row that needs one is loud.
            let is_exact = (base + new - wanted).abs() <= greater(wanted.abs() * RELATIVE_DUST, DUST);
            (new, (old.abs() < HUGE) & (new.abs() < HUGE) & is_exact)
        })
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn run_on_pools<const N: usize>(
        &self,
        values: &mut [f64; N],
        limits: &[f64; N],
        change: impl Fn(f64, f64) -> f64,
    ) -> u64 {
        let mut loud = 0;
        for &fraction in &self.thresholds {
            loud |= change_quiet(values, limits, |old, max| {
                let new = change(old, max);
                let threshold = fraction * max;
                let distance = greater(lesser(old, new) - threshold, threshold - greater(old, new));
                (old, (new == old) | (distance > margin(max)))
            });
        }
        loud | change_quiet(values, limits, |old, max| {
            let new = change(old, max);
            (new, (new == old) | (lesser(old, room(new, max)) > margin(max)))
        })
    }
}

/// `change` gives a row's new value and whether it is quiet. The result has a bit for each that is not.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn change_quiet<const N: usize>(
    values: &mut [f64; N],
    limits: &[f64; N],
    change: impl Fn(f64, f64) -> (f64, bool),
) -> u64 {
    let mut loud = 0;
    for row in 0..N {
        let (new, is_quiet) = change(values[row], limits[row]);
        // Adding 0 keeps this from becoming a masked store, which is slow on AMD processors.
        values[row] = std::hint::select_unpredictable(is_quiet, new, values[row] + 0.0);
        loud |= u64::from(!is_quiet) << row;
    }
    loud
}

/// Sums of numbers below this cannot overflow.
pub(super) const HUGE: f64 = 1e300;

/// Whether a pool is at a bound or well clear of both, so that a change by nothing leaves it as it is.
/// Only such pools are leased, and a quiet change keeps them so.
pub(super) fn is_clear_of_dust(value: f64, max: f64) -> bool {
    max > margin(max) && (value == 0.0 || value == max || room(value, max) > margin(max))
}

/// More than the dust of any value in a pool of this size.
#[inline]
fn margin(max: f64) -> f64 {
    max * 2e-12 + 2.0 * DUST
}

/// The distance to the nearer bound.
#[inline]
fn room(value: f64, max: f64) -> f64 {
    lesser(value, max - value)
}

/// One instruction, unlike `number::min`, because it passes on only a NaN in `a`.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn greater(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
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
        Drain.on_apply = [{ vital = "Mana", add = -7.3 }]
        Promote.on_apply = [{ base = "Rank", add = -50 }]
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
        let blocks = |number: &dyn Fn(usize) -> f64| -> Vec<_> {
            let block = |block| Block(std::array::from_fn(|row| number(block * BLOCK + row)));
            (0..program.lanes.len() * BLOCKS).map(block).collect()
        };
        let (mut values, limits) = (blocks(&value), blocks(&limit));
        let mut loud = [0; BLOCKS];
        let mut rows = Rows { loud: &mut loud, ..Rows::default() };
        for (lane, column) in values.chunks_mut(BLOCKS).zip(limits.chunks(BLOCKS)).enumerate() {
            (rows.values[lane], rows.limits[lane]) = column;
        }
        kernel(program, rows);
        (values.iter().flat_map(|block| block.0).map(f64::to_bits).collect(), loud)
    }

    fn row_by_row(program: &Program, mut rows: Rows<'_>) {
        for row in 0..BLOCKS * BLOCK {
            rows.loud[row / BLOCK] |= u64::from(!run_row(program, &mut rows, row)) << (row % BLOCK);
        }
    }

    #[test]
    fn every_variant_agrees_with_one_row_at_a_time() {
        let rules = Rules::from_toml(RULES).unwrap();
        for name in ["Add", "Drain", "Promote", "Set", "Mixed"] {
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
