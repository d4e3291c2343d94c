//! `# allow: CODE` comments. At the end of a line one covers that line; on its own, the rest of the file.

use std::collections::BTreeMap;

use crate::load::report::Report;
use crate::load::tree::Place;

/// The first and last byte of each range, none of which overlap.
type Ranges = BTreeMap<usize, usize>;

/// By source and code. A source is searched when the first warning points into it.
#[derive(Default)]
pub(super) struct Allowances(BTreeMap<usize, BTreeMap<String, Ranges>>);

impl Allowances {
    pub(super) fn cover(&mut self, code: &str, place: Place, report: &Report) -> bool {
        let codes = self.0.entry(place.source).or_insert_with(|| search(report.text(place.source)));
        codes.get(code).is_some_and(|ranges| contain(ranges, place.start))
    }
}

fn contain(ranges: &Ranges, byte: usize) -> bool {
    ranges.range(..=byte).next_back().is_some_and(|(_, &last)| byte <= last)
}

fn search(text: &str) -> BTreeMap<String, Ranges> {
    let (mut found, mut start) = (BTreeMap::<String, Ranges>::new(), 0);
    for line in text.split_inclusive('\n') {
        let last = if line.trim_start().starts_with('#') { usize::MAX } else { start + line.len() - 1 };
        let lists = line.split('#').skip(1).filter_map(|comment| comment.trim_start().strip_prefix("allow:"));
        // Words after a code may give the reason.
        for code in lists.flat_map(|list| list.split(',')).filter_map(|item| item.split_whitespace().next()) {
            let ranges = found.entry(code.to_owned()).or_default();
            if !contain(ranges, start) {
                ranges.insert(start, last);
            }
        }
        start += line.len();
    }
    found
}
