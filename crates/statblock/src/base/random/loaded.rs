//! Loaded dice, with which an estimate chooses how a formula's rolls fall.

use super::{Draw, Generator};
use crate::base::number;

/// How far a loaded fraction stays from 0 and 1. Any closer, and the tolerance of comparisons would let
/// `random() < 1` fail.
pub(super) const MARGIN: f64 = 10.0 * number::DUST;

/// One way for the rolls of a formula to fall. Counting `rest` up from 0 goes through all of them.
#[derive(Clone, Copy)]
pub(crate) struct Counted {
    /// Each roll takes its face from this number as a digit, in the base of its number of faces.
    pub rest: u32,
    /// The product of the faces of the rolls so far.
    pub ways: u32,
    /// What every draw of a fraction gives.
    fraction: f64,
    /// How many fractions have been drawn.
    pub fractions: u32,
}

impl Counted {
    pub(crate) fn new(way: u32, fraction: f64) -> Self {
        Self { rest: way, ways: 1, fraction: number::clamp(fraction, MARGIN, 1.0 - MARGIN), fractions: 0 }
    }
}

impl Draw for Counted {
    fn fraction(&mut self) -> f64 {
        self.fractions += 1;
        self.fraction
    }

    fn face(&mut self, faces: f64, _: f64) -> f64 {
        let faces = (faces as u32).max(1);
        let face = self.rest % faces;
        self.rest /= faces;
        self.ways = self.ways.saturating_mul(faces);
        face.into()
    }
}

/// One sample of a Latin hypercube: over all the samples, each draw falls once in each equal part of its range.
#[derive(Clone, Copy)]
pub(crate) struct Stratified {
    /// Below [`Self::SAMPLES`].
    pub sample: u8,
    /// Names the next draw. Draws with different names go through the parts in unrelated orders.
    pub draw: u64,
}

impl Stratified {
    /// With this many, odds in whole or half percents come up exactly as often as they should.
    pub(crate) const SAMPLES: u8 = 200;

    /// A permutation of all bytes: a Feistel network, whose rounds look half a byte up in a random table.
    fn shuffle(&self, mut byte: u8) -> u8 {
        let mut tables = Generator(self.draw);
        for _ in 0..4 {
            let low = byte & 0xf;
            let looked_up = (tables.next() >> (4 * low)) as u8 & 0xf;
            byte = low << 4 | (byte >> 4 ^ looked_up);
        }
        byte
    }
}

impl Draw for Stratified {
    #[inline(never)]
    fn fraction(&mut self) -> f64 {
        // The cycle of the permutation leads back to the sample itself, so this ends.
        let mut part = self.shuffle(self.sample);
        while part >= Self::SAMPLES {
            part = self.shuffle(part);
        }
        self.draw += 1;
        (f64::from(part) + 0.5) / f64::from(Self::SAMPLES)
    }
}

/// Every draw is as low or as high as it can be.
#[derive(Clone, Copy)]
pub(crate) struct Extreme {
    /// One bit for each draw, set if the draw is high. The bits repeat after [`Self::BITS`].
    pub highs: u32,
    /// The bit of the next draw.
    pub draw: u32,
}

impl Extreme {
    pub(crate) const BITS: u32 = 6;

    fn is_high(&mut self) -> bool {
        let bit = self.draw % Self::BITS;
        self.draw += 1;
        self.highs >> bit & 1 == 1
    }
}

impl Draw for Extreme {
    fn fraction(&mut self) -> f64 {
        if self.is_high() { 1.0 - MARGIN } else { MARGIN }
    }

    fn face(&mut self, faces: f64, _: f64) -> f64 {
        if self.is_high() { faces - 1.0 } else { 0.0 }
    }
}
