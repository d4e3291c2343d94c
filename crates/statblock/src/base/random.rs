//! The world's generator, and its stand-in during a preview.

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

    /// From 0 up to, but not including, 1.
    fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Draws numbers for one formula or chance. A roll or chance with a certain outcome draws no number.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dice {
    /// `None` in a preview, which takes the middle roll and the likelier side of a chance.
    pub generator: Option<Generator>,
    pub drew: bool,
}

impl Dice {
    fn draw(&mut self) -> f64 {
        /// Just under a half, so that even odds succeed and an even range gives its lower middle.
        const MIDDLE: f64 = 0.5 - f64::EPSILON;
        self.drew = true;
        self.generator.as_mut().map_or(MIDDLE, Generator::fraction)
    }

    /// A whole number between the bounds, or NaN if there is none.
    pub(crate) fn roll(&mut self, a: f64, b: f64) -> f64 {
        let (low, high) = (number::ceil(number::min(a, b)), number::floor(number::max(a, b)));
        if low == high {
            low
        } else if low < high {
            number::min(low + libm::floor(self.draw() * (high - low + 1.0)), high)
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
