//! The transcript is worth comparing only if it uses everything.

use statblock_transcript::{ROWS, in_rust};

#[test]
fn every_row_succeeds_and_every_kind_of_event_happens() {
    let used = in_rust().used;
    let kinds = statblock::EventKind::ALL.iter().map(|kind| kind.name());
    let unused: Vec<_> = ROWS.iter().copied().chain(kinds).filter(|name| !used.contains(name)).collect();
    assert!(unused.is_empty(), "add a case to script.txt for each of {unused:?}");
}
