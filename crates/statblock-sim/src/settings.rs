//! What the user asks for.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::aim::AimedAt;
use crate::error::{Error, refuse};

/// Over all sweeps together.
pub(crate) const POINTS: usize = 1_000;
pub(crate) const SWEEPS: usize = 3;
/// Times [`POINTS`], it still fits any counter.
pub(crate) const SEEDS: u64 = 1_000_000_000_000;

/// How to fight. By default the teams of the scenario fight for up to two minutes.
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings {
    pub(crate) sides: Vec<Vec<String>>,
    pub(crate) aims: Vec<(String, AimedAt)>,
    pub(crate) sweeps: Vec<Sweep>,
    pub(crate) time_limit: Duration,
    pub(crate) reaction: Duration,
    pub(crate) takes_best: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sides: Vec::new(),
            aims: Vec::new(),
            sweeps: Vec::new(),
            time_limit: Duration::from_secs(120),
            reaction: Duration::from_millis(250),
            takes_best: false,
        }
    }
}

impl Settings {
    /// Adds a side: entities by name, or all those with a tag. Whoever is on no side stands by.
    pub fn side(mut self, members: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.sides.push(members.into_iter().map(Into::into).collect());
        self
    }

    /// Says at whom an ability is aimed, in place of what its actions suggest.
    pub fn aim(mut self, ability: &str, aim: AimedAt) -> Self {
        self.aims.push((ability.to_owned(), aim));
        self
    }

    /// Fights with each value of a number. Several sweeps give every combination.
    pub fn sweep(mut self, sweep: Sweep) -> Self {
        self.sweeps.push(sweep);
        self
    }

    /// A fight that lasts this long is a draw.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = limit;
        self
    }

    /// The mean time between a fighter's decisions.
    pub fn reaction(mut self, reaction: Duration) -> Self {
        self.reaction = reaction;
        self
    }

    /// Fighters take the ability with the highest score, instead of drawing one in proportion to its score.
    pub fn best(mut self) -> Self {
        self.takes_best = true;
        self
    }
}

/// A number of the rules and its values, parsed from `PATH=10,20,50` or `PATH=10..50:5`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    pub(crate) path: String,
    /// Rising.
    pub(crate) values: Vec<f64>,
}

impl FromStr for Sweep {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let Some((path, list)) = text.rsplit_once('=') else {
            refuse!("write `PATH=10,20,50` or `PATH=10..50:5`");
        };
        let mut values = Vec::new();
        for item in list.split(',') {
            values.extend(range(item)?);
            if values.len() > POINTS {
                refuse!("a sweep has at most {POINTS} values");
            }
        }
        values.sort_by(f64::total_cmp);
        values.dedup();
        Ok(Self { path: path.trim().to_owned(), values })
    }
}

pub(crate) fn number(text: &str) -> Result<f64, Error> {
    match text.trim().parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(value + 0.0),
        _ => refuse!("`{text}` is not a number"),
    }
}

/// One number, or `FROM..TO:STEP` with both ends.
fn range(text: &str) -> Result<Vec<f64>, Error> {
    let Some((from, rest)) = text.split_once("..") else { return Ok(vec![number(text)?]) };
    let Some((to, step)) = rest.split_once(':') else {
        refuse!("`{text}` needs a step, as in `10..50:5`");
    };
    let (from, to, step) = (number(from)?, number(to)?, number(step)?);
    if step <= 0.0 || to < from {
        refuse!("`{text}` must go upward, by a step above 0");
    }
    let steps = ((to - from) / step + 1e-9).floor();
    if steps >= POINTS as f64 {
        refuse!("a sweep has at most {POINTS} values");
    }
    // Rounded, so that three steps of 0.1 are the 0.3 that a rule file would hold.
    let tidy = |value: f64| number(&format!("{:.11e}", if value.abs() < step * 1e-9 { 0.0 } else { value }));
    (0..=steps as u32).map(|count| tidy(from + f64::from(count) * step)).collect()
}

/// The seeds to fight with, parsed from `1001..2000` with both ends, or from a count: `1000` is `1..1000`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "[u64; 2]", into = "[u64; 2]")]
pub struct Seeds {
    pub(crate) first: u64,
    pub(crate) last: u64,
}

impl Seeds {
    pub(crate) fn count(self) -> u64 {
        self.last - self.first + 1
    }
}

impl TryFrom<[u64; 2]> for Seeds {
    type Error = Error;

    fn try_from([first, last]: [u64; 2]) -> Result<Self, Error> {
        match last.checked_sub(first) {
            None => refuse!("there are no seeds from {first} to {last}"),
            Some(SEEDS..) => refuse!("there may be at most {SEEDS} seeds"),
            Some(_) => Ok(Self { first, last }),
        }
    }
}

impl From<Seeds> for [u64; 2] {
    fn from(seeds: Seeds) -> Self {
        [seeds.first, seeds.last]
    }
}

impl FromStr for Seeds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (first, last) = text.split_once("..").unwrap_or(("1", text));
        match [first, last].map(|end| end.trim().replace('_', "").parse()) {
            [Ok(first), Ok(last)] => [first, last].try_into(),
            _ => refuse!("write a count such as `1000`, or a range such as `1001..2000`"),
        }
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.first, self.last)
    }
}
