//! Why there are no results.

use std::fmt;

/// Settings, a scenario, a fight or a stored part that cannot be used. It prints the cause and what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<statblock::Error> for Error {
    fn from(error: statblock::Error) -> Self {
        Self(error.to_string())
    }
}

macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Error(format!($($message)*)))
    };
}
pub(crate) use refuse;

/// `; did you mean …?` if any candidate is close.
pub(crate) fn hint<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    /// Longer text is no slip of the finger, and comparing it would be slow.
    const LONGEST: usize = 256;
    let wanted = name.to_lowercase();
    let candidates = candidates.filter(|known| name.len() <= LONGEST && known.len() <= LONGEST);
    let nearest = candidates.map(|known| (strsim::osa_distance(&wanted, &known.to_lowercase()), known)).min();
    let close = nearest.filter(|&(edits, _)| edits <= name.chars().count() / 4 + 1);
    close.map(|(_, known)| format!("; did you mean `{known}`?")).unwrap_or_default()
}
