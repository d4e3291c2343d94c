//! `# allow: CODE` comments, which silence warnings.

use std::collections::BTreeMap;

use super::code::Code;

/// The first and last position of each range, none of which overlap.
type Ranges = BTreeMap<usize, usize>;

/// Where in one source each code is allowed.
#[derive(Default)]
pub(super) struct Allowances(BTreeMap<String, Ranges>);

impl Allowances {
    /// A comment at the end of a line covers that line. A comment on its own line covers the rest of the text.
    pub(super) fn in_text(text: &str) -> Self {
        let mut allowances = Self::default();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let last = if line.trim_start().starts_with('#') { usize::MAX } else { start + line.len() - 1 };
            allowances.add(line, start, last);
            start += line.len();
        }
        allowances
    }

    /// Rows get sorted, so a comment covers its whole sheet wherever the comment stands.
    pub(super) fn in_sheet(comments: &[String]) -> Self {
        let mut allowances = Self::default();
        for comment in comments {
            allowances.add(comment, 0, usize::MAX);
        }
        allowances
    }

    pub(super) fn cover(&self, code: Code, position: usize) -> bool {
        self.0.get(code.word()).is_some_and(|ranges| contain(ranges, position))
    }

    fn add(&mut self, line: &str, first: usize, last: usize) {
        let lists = line.split('#').skip(1).filter_map(|comment| comment.trim_start().strip_prefix("allow:"));
        // Words after a code may give the reason.
        for code in lists.flat_map(|list| list.split(',')).filter_map(|item| item.split_whitespace().next()) {
            let ranges = self.0.entry(code.to_owned()).or_default();
            if !contain(ranges, first) {
                ranges.insert(first, last);
            }
        }
    }
}

fn contain(ranges: &Ranges, position: usize) -> bool {
    ranges.range(..=position).next_back().is_some_and(|(_, &last)| position <= last)
}
