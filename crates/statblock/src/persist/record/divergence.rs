//! Where two runs of a game diverge.

use std::fmt;

use super::Step;

/// The first place at which two runs differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    step: Option<usize>,
    what: String,
}

impl Divergence {
    /// The step's position in [`Recording::steps`](crate::Recording::steps); `None` at the start, or where only the ends were hashed.
    pub fn step(&self) -> Option<usize> {
        self.step
    }

    pub(crate) fn new(step: Option<usize>, what: impl fmt::Display) -> Self {
        Self { step, what: what.to_string() }
    }

    pub(crate) fn after(index: usize, step: &Step) -> Self {
        Self::new(Some(index), format_args!("the states differ after `{step}`"))
    }

    pub(crate) fn at_end() -> Self {
        Self::new(None, "the states differ at the end; record with a check at every step to find where")
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.step.iter().try_for_each(|step| write!(f, "step {step}: "))?;
        f.write_str(&self.what)
    }
}
