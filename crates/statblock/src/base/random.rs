//! The world's generator, and its stand-ins during a preview, an estimate or a test.

mod forced;
mod loaded;

use forced::Forced;
pub use forced::ForcedDice;
pub(crate) use loaded::{Counted, Extreme, Stratified};

use crate::base::number;

/// SplitMix64. Its output is part of the save format: a saved state must go on with the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Generator(pub u64);

impl Generator {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}

/// Gives dice their numbers.
pub(crate) trait Draw {
    /// From 0 up to, but not including, 1.
    fn fraction(&mut self) -> f64;

    /// A whole number from 0 up to, but not including, `faces`. The roll is that plus `lowest`.
    fn face(&mut self, faces: f64, _lowest: f64) -> f64 {
        libm::floor(self.fraction() * faces)
    }
}

impl Draw for Generator {
    fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// The numbers of a preview.
struct Middle;

impl Draw for Middle {
    /// Just under a half, so that even odds succeed and an even range gives its lower middle.
    fn fraction(&mut self) -> f64 {
        0.5 - f64::EPSILON
    }
}

/// The world's own numbers, or those that an estimate or a test has chosen.
#[derive(Clone, Copy)]
pub(crate) enum Numbers {
    World(Generator),
    Counted(Counted),
    Stratified(Stratified),
    Extreme(Extreme),
    Forced(Forced),
}

impl Draw for Numbers {
    #[inline]
    fn fraction(&mut self) -> f64 {
        match self {
            Self::World(generator) => generator.fraction(),
            Self::Counted(counted) => counted.fraction(),
            Self::Stratified(stratified) => stratified.fraction(),
            Self::Extreme(extreme) => extreme.fraction(),
            Self::Forced(forced) => forced.fraction(),
        }
    }

    #[inline]
    fn face(&mut self, faces: f64, lowest: f64) -> f64 {
        match self {
            Self::World(generator) => generator.face(faces, lowest),
            Self::Counted(counted) => counted.face(faces, lowest),
            Self::Stratified(stratified) => stratified.face(faces, lowest),
            Self::Extreme(extreme) => extreme.face(faces, lowest),
            Self::Forced(forced) => forced.face(faces, lowest),
        }
    }
}

/// Draws numbers for one formula or chance. A roll or chance with a certain outcome draws no number.
#[derive(Clone, Copy)]
pub(crate) struct Dice<G = Numbers> {
    /// `None` in a preview, which takes the middle roll and the likelier side of a chance.
    pub generator: Option<G>,
    pub drew: bool,
}

impl Default for Dice {
    #[inline]
    fn default() -> Self {
        Self { generator: None, drew: false }
    }
}

impl<G: Draw> Dice<G> {
    /// From 0 up to, but not including, 1.
    pub(crate) fn draw(&mut self) -> f64 {
        self.drew = true;
        self.generator.as_mut().map_or_else(|| Middle.fraction(), G::fraction)
    }

    fn draw_face(&mut self, faces: f64, lowest: f64) -> f64 {
        self.drew = true;
        self.generator
            .as_mut()
            .map_or_else(|| Middle.face(faces, lowest), |generator| generator.face(faces, lowest))
    }

    /// A whole number between the bounds, or NaN if there is none.
    pub(crate) fn roll(&mut self, a: f64, b: f64) -> f64 {
        let (low, high) = (number::ceil(number::min(a, b)), number::floor(number::max(a, b)));
        if low == high {
            low
        } else if low < high {
            number::min(low + self.draw_face(high - low + 1.0, low), high)
        } else {
            f64::NAN
        }
    }

    /// From 0 up to, but not including, 1.
    pub(crate) fn random(&mut self) -> f64 {
        self.draw()
    }

    pub(crate) fn happens(&mut self, chance: f64) -> bool {
        number::at_least(chance, 1.0) || (!number::at_most(chance, 0.0) && self.draw() < chance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_published_sequence() {
        assert_eq!(Generator(0).next(), 0xe220_a839_7b1d_cdaf);
    }

    #[test]
    fn every_face_comes_up_about_as_often() {
        let mut dice = Dice { generator: Some(Generator(1)), drew: false };
        let mut faces = [0; 6];
        (0..60_000).for_each(|_| faces[dice.roll(1.0, 6.0) as usize - 1] += 1);
        assert!(faces.iter().all(|count| (9_600..10_400).contains(count)), "{faces:?}");
    }

    #[test]
    fn certainty_draws_nothing() {
        let mut dice = Dice::default();
        assert!(dice.happens(1.0) && !dice.happens(0.0) && dice.roll(3.0, 3.0) == 3.0 && !dice.drew);
    }
}
