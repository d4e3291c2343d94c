//! Sums that are exact, so that no order of adding and no split into parts can change a bit of them.

use num_bigint::BigUint;
use num_traits::{FromPrimitive, ToPrimitive};
use serde::{Deserialize, Serialize};

/// Each fight's figure is rounded to a whole number of these before it is added.
const UNITS: f64 = 1e9;
/// Of a fight's figure. Its square is still a float.
const LARGEST: f64 = 1e100;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sums {
    /// The fights that added something.
    pub fights: u64,
    #[serde(with = "digits")]
    sum: BigUint,
    #[serde(with = "digits")]
    squares: BigUint,
}

impl Sums {
    pub(crate) fn add(&mut self, figure: f64) {
        let units = (figure.clamp(0.0, LARGEST) * UNITS).round();
        self.fights += 1;
        // Nearly every figure fits in 64 bits, and adding those allocates nothing.
        if let Some(units) = units.to_u64() {
            self.squares += u128::from(units) * u128::from(units);
            self.sum += units;
        } else {
            let units = BigUint::from_f64(units).unwrap_or_default();
            self.squares += &units * &units;
            self.sum += units;
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.fights += other.fights;
        self.sum += &other.sum;
        self.squares += &other.squares;
    }

    /// Whether any figures could have these sums. The rest of this type relies on it.
    pub(crate) fn is_possible(&self) -> bool {
        let square = &self.sum * &self.sum;
        self.fights > 0 && self.squares <= square && square <= &self.squares * self.fights
    }

    /// Over `count` fights, of which those that added nothing count as 0.
    pub(crate) fn mean(&self, count: u64) -> f64 {
        float(&self.sum) / count as f64 / UNITS
    }

    /// The sample's standard deviation, over at least 2 fights.
    pub(crate) fn deviation(&self, count: u64) -> f64 {
        let spread = &self.squares * count - &self.sum * &self.sum;
        (float(&spread) / count as f64 / (count - 1) as f64).sqrt() / UNITS
    }
}

fn float(number: &BigUint) -> f64 {
    number.to_f64().unwrap_or(f64::INFINITY)
}

/// As text, because other readers of JSON would round a long number.
mod digits {
    use num_bigint::BigUint;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    /// More than the largest sum of squares has.
    const LONGEST: usize = 240;

    pub(super) fn serialize<S: Serializer>(number: &BigUint, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(number)
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<BigUint, D::Error> {
        let digits = String::deserialize(deserializer)?;
        if digits.len() > LONGEST {
            return Err(D::Error::custom("a sum is too long"));
        }
        digits.parse().map_err(D::Error::custom)
    }
}
