//! Dice whose results a test has chosen.

use super::loaded::MARGIN;
use super::{Draw, Generator, Numbers};
use crate::base::number;

/// The results that [`World::force_dice`](crate::World::force_dice) gives chances and rolls. `None` leaves that kind
/// to the generator, as the default does for all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ForcedDice {
    /// Whether every `chance` happens. One of 0 still never does, and one of 1 always.
    pub chance: Option<bool>,
    /// What every `roll` gives, or the nearest that it can. `i32::MIN` and `i32::MAX` are always its ends.
    pub roll: Option<i32>,
    /// What every `random()` gives, or the nearest that it can.
    pub random: Option<f64>,
}

impl ForcedDice {
    /// The same results, with a `random` that is from 0 to just under 1.
    pub(crate) fn within_range(self) -> Self {
        let within = |value: f64| if value > 0.0 { number::min(value, 1.0 - MARGIN) } else { 0.0 };
        Self { random: self.random.map(within), ..self }
    }

    #[cold]
    pub(crate) fn for_formula(&self, generator: Generator) -> Numbers {
        Numbers::Forced(Forced { generator, fraction: self.random.unwrap_or(UNFORCED), roll: self.roll })
    }

    #[cold]
    pub(crate) fn for_chance(&self, generator: Generator) -> Numbers {
        let fraction = self.chance.map_or(UNFORCED, |happens| if happens { 0.0 } else { 1.0 });
        Numbers::Forced(Forced { generator, fraction, roll: None })
    }
}

/// An `Option` would make all dice larger, which every formula that rolls copies.
const UNFORCED: f64 = -1.0;

/// The world's generator, which a forced draw leaves where it is.
#[derive(Clone, Copy)]
pub(crate) struct Forced {
    pub generator: Generator,
    fraction: f64,
    roll: Option<i32>,
}

impl Draw for Forced {
    fn fraction(&mut self) -> f64 {
        if self.fraction == UNFORCED { self.generator.fraction() } else { self.fraction }
    }

    fn face(&mut self, faces: f64, lowest: f64) -> f64 {
        match self.roll {
            Some(i32::MIN) => 0.0,
            Some(i32::MAX) => faces - 1.0,
            Some(roll) => number::clamp(f64::from(roll) - lowest, 0.0, faces - 1.0),
            None => self.generator.face(faces, lowest),
        }
    }
}
