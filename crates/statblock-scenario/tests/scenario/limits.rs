//! Huge scenarios, under a cap on memory and time.

use statblock_scenario::Case;

use crate::cap::cap;
use crate::failures;

#[track_caller]
fn refuses(text: &str, message: &str) {
    let found = failures("test.scenario", text);
    assert_eq!(found.iter().map(|failure| failure.message()).collect::<Vec<_>>(), [message]);
}

#[test]
fn lines_in_a_file() {
    cap!();
    refuses(&"\n".repeat(32 << 20), "this file has more than 1000000 lines");
    assert!(Case::parse("test.scenario", &"\n".repeat(1_000_000)).is_empty());
}

#[test]
fn keys_on_a_line() {
    cap!();
    let keys: String = (0..500_000).map(|n| format!(" k{n}=1")).collect();
    refuses(&format!("apply hero Haste{keys}"), "this line has more than 100 keys");
}

#[test]
fn mistakes_in_a_case() {
    cap!();
    assert_eq!(failures("test.scenario", &"?\n".repeat(100_000)).len(), 200);
}

#[test]
fn blocks_of_rules_in_a_case() {
    cap!();
    let blocks: String = (0..100_000).map(|n| format!("```toml name=v{n}\n```\n")).collect();
    let cases = Case::parse("test.md", &format!("```scenario\n```\n{blocks}"));
    assert!(cases[0].block(Some("v99999")).is_some());
}
