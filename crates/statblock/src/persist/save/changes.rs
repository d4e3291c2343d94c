//! The report of a load, an import or a reload.

use std::collections::BTreeMap;
use std::fmt;

/// The names that the state used and the rules no longer define. It prints a line for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub(super) names: BTreeMap<(&'static str, String), Option<String>>,
}

/// One name that was renamed or dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change<'a> {
    /// Its kind, as `[renames]` spells it: `effects`, `attributes` and so on.
    pub section: &'a str,
    /// The name in the state.
    pub old: &'a str,
    /// The name that `[renames]` carried it over to; `None` if it was dropped.
    pub new: Option<&'a str>,
}

impl Changes {
    /// Whether everything was found under its own name.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// By section, then by name.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Change<'_>> {
        self.names.iter().map(|((section, old), new)| Change { section, old, new: new.as_deref() })
    }
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let section = self.section;
        let old = self.old.escape_debug();
        match self.new {
            Some(new) => write!(f, "{section}: `{old}` is now `{}`", new.escape_debug()),
            None => write!(f, "{section}: `{old}` no longer exists and was dropped"),
        }
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|change| writeln!(f, "{change}"))
    }
}
