//! The language, through its public API.

#[path = "../../../statblock/tests/cap/mod.rs"]
mod cap;
mod completion;
mod corpus;
mod language;
mod limits;
mod markdown;
mod mistakes;
mod repeats;
mod saves;
mod time;
mod typing;

use statblock_scenario::{Case, Disk, Failure, Options, Row, Timeline};

fn failures_with(path: &str, text: &str, options: Options) -> Vec<Failure> {
    let cases = Case::parse(path, text);
    assert!(!cases.is_empty(), "no case in:\n{text}");
    cases.iter().flat_map(|case| case.run(&Disk, options, &mut |_| {}).failures().to_vec()).collect()
}

fn failures(path: &str, text: &str) -> Vec<Failure> {
    failures_with(path, text, Options::default())
}

#[track_caller]
fn assert_none(failures: &[Failure]) {
    assert!(
        failures.is_empty(),
        "{}",
        failures.iter().map(|failure| format!("\n{failure}\n")).collect::<String>()
    );
}

#[track_caller]
fn assert_passes(text: &str) {
    assert_none(&failures("test.scenario", text));
}

/// A page with one case.
fn page(rules: &str, scenario: &str) -> String {
    format!("## Case\n```toml\n{rules}\n```\n```scenario\n{scenario}\n```\n")
}

fn rows(path: &str, text: &str, mut timeline: Timeline) -> Vec<Row> {
    let report =
        Case::parse(path, text)[0].run(&Disk, Options::default(), &mut |entry| timeline.record(entry));
    assert_none(report.failures());
    timeline.finish()
}
