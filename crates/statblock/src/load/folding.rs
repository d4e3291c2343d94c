//! Folds the repeats of one kind of warning or note into a count, so that no kind crowds out another.

use std::collections::BTreeMap;

use super::code::Code;
use super::diagnostic::Level;
use super::tree::Place;
use crate::base::limits;

/// By their help, which is the same for all of a kind.
#[derive(Default)]
pub(super) struct Folding(BTreeMap<String, Repeats>);

#[derive(Default)]
struct Repeats {
    count: usize,
    first_folded: Option<(Level, Place, String)>,
}

/// The remark that stands for all the folded ones of its kind.
pub(super) struct Summary {
    pub level: Level,
    pub place: Place,
    pub message: String,
    pub help: String,
}

impl Folding {
    /// Counts a remark, and tells whether it is still to be shown by itself.
    pub(super) fn shows(&mut self, level: Level, place: Place, message: &str, help: &str) -> bool {
        let repeats = self.0.entry(help.to_owned()).or_default();
        repeats.count += 1;
        let is_shown = repeats.count <= most_shown(level);
        if !is_shown {
            repeats.first_folded.get_or_insert_with(|| (level, place, message.to_owned()));
        }
        is_shown
    }

    pub(super) fn summaries(self) -> impl Iterator<Item = Summary> {
        self.0.into_iter().filter_map(|(help, repeats)| {
            let (level, place, mut message) = repeats.first_folded?;
            let others = repeats.count - most_shown(level) - 1;
            if others > 0 {
                message += &format!(", and {others} more like it");
            }
            Some(Summary { level, place, message, help })
        })
    }
}

/// Each loss has to be made good by hand, so many more of those are named.
fn most_shown(level: Level) -> usize {
    if level == Level::Warning(Code::NotImported) { limits::DIAGNOSTICS } else { limits::REPEATS }
}
