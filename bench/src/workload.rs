//! What a workload is made of.

use std::time::Instant;

use crate::Result;

pub const OURS: &str = "ours";
pub const BEVY_ALCHEMY: &str = "bevy_alchemy";
pub const GAME_STAT: &str = "game_stat";
pub const FLOOR: &str = "floor";

pub struct Workload {
    pub name: &'static str,
    pub summary: &'static str,
    pub unit: &'static str,
    /// The number of entities, unless `--entities` gives another.
    pub entities: usize,
    pub rounds: Rounds,
    pub sides: &'static [Side],
}

impl Workload {
    /// Every side, or only the one of that name.
    pub fn sides(&self, only: Option<&str>) -> impl Iterator<Item = &'static Side> {
        self.sides.iter().filter(move |side| only.is_none_or(|name| side.name == name))
    }
}

#[derive(Clone, Copy)]
pub struct Rounds {
    pub warm_up: usize,
    /// Odd, so that the median is one of the samples.
    pub measured: usize,
}

impl Rounds {
    pub const TIMED: Self = Self { warm_up: 2, measured: 11 };
    /// For a count, which is the same every time.
    pub const ONCE: Self = Self { warm_up: 0, measured: 1 };

    pub const fn total(self) -> usize {
        self.warm_up + self.measured
    }
}

/// One library's way of doing a workload.
pub struct Side {
    pub name: &'static str,
    pub prepare: fn(entities: usize) -> Result<Box<dyn Trial>>,
}

impl Side {
    pub const fn new<T: Trial + 'static>(name: &'static str) -> Self {
        Self { name, prepare: |entities| Ok(Box::new(T::prepare(entities)?)) }
    }
}

/// A side while it runs.
pub trait Trial {
    fn prepare(entities: usize) -> Result<Self>
    where
        Self: Sized;

    /// Runs one round and gives its figure, in the workload's unit.
    fn round(&mut self) -> Result<f64>;

    /// Fails unless the state is what the rounds should have left.
    fn check(&self) -> Result<()>;
}

/// Nanoseconds per operation. Never inlined, so that a profiler can collect this function alone.
#[inline(never)]
pub fn time_per(operations: usize, work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_nanos() as f64 / operations as f64)
}
