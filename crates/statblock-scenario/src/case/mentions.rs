//! What a case's lines name, for tools that do not run them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Case;
use crate::line::Line;
use crate::statement::Statement;

impl Case {
    /// Its lines, with the blank ones and the comments.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The words that its commands are given, and the quoted names in its formulas: what
    /// [`Rules::review`](statblock::Rules::review) should count as used.
    pub fn names(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for call in self.lines.iter().filter_map(|line| Statement::parse(&line.text).ok()?.call) {
            let values = call.settings.iter().flat_map(|(_, values)| values);
            names.extend(call.words().iter().chain(values).map(|word| word.text));
            names.extend(
                call.formula().iter().flat_map(|formula| formula.text.split(['"', '\'']).skip(1).step_by(2)),
            );
        }
        names
    }

    /// The files and folders that its `use` and `reload` lines read.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.lines.iter().filter_map(|line| Some(line.path()?.1)).collect()
    }
}
