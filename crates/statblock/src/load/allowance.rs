//! `# allow: CODE` comments, which silence warnings.

use std::ops::RangeInclusive;

use super::code::Code;

/// Where in one source a code is allowed.
pub(super) struct Allowance {
    pub code: Code,
    /// In order, and without overlaps.
    ranges: Vec<RangeInclusive<usize>>,
}

impl Allowance {
    /// A comment at the end of a line covers that line. A comment on its own line covers the rest of the text.
    pub(super) fn in_text(code: Code, text: &str) -> Self {
        let mut ranges = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            if allows(line, code) {
                if line.trim_start().starts_with('#') {
                    ranges.push(start..=usize::MAX);
                    break;
                }
                ranges.push(start..=start + line.len() - 1);
            }
            start += line.len();
        }
        Self { code, ranges }
    }

    /// Rows get sorted, so a comment covers its whole sheet wherever the comment stands.
    pub(super) fn in_sheet(code: Code, comments: &[String]) -> Self {
        let is_allowed = comments.iter().any(|comment| allows(comment, code));
        Self { code, ranges: Vec::from_iter(is_allowed.then_some(0..=usize::MAX)) }
    }

    pub(super) fn covers(&self, position: usize) -> bool {
        let next = self.ranges.partition_point(|range| *range.end() < position);
        self.ranges.get(next).is_some_and(|range| range.contains(&position))
    }
}

fn allows(line: &str, code: Code) -> bool {
    let lists = line.split('#').skip(1).filter_map(|comment| comment.trim_start().strip_prefix("allow:"));
    // Words after a code may give the reason.
    lists.flat_map(|list| list.split(',')).any(|item| item.split_whitespace().next() == Some(code.word()))
}
