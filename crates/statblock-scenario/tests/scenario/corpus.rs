//! The repository's cases, examples and manual: at once, in steps, through saves, and with clients.

use std::fs;
use std::path::Path;

use statblock_scenario::{Case, Disk, Options};

use crate::assert_none;

fn cases_under(path: &Path) -> Vec<Case> {
    if path.is_dir() {
        fs::read_dir(path).unwrap().flat_map(|entry| cases_under(&entry.unwrap().path())).collect()
    } else if Case::is_case_file(path) {
        Case::parse(path, &fs::read_to_string(path).unwrap())
    } else {
        Vec::new()
    }
}

fn run_folder(folder: &str) {
    let cases = cases_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder));
    assert!(!cases.is_empty());
    let plain = Options::default();
    for options in [plain, plain.step("0.016".parse().unwrap()), plain.roundtrip(), plain.replicate()] {
        let reports = cases.iter().map(|case| case.run(&Disk, options, &mut |_| {}));
        assert_none(&reports.flat_map(|report| report.failures().to_vec()).collect::<Vec<_>>());
    }
    for case in &cases {
        let mut world = case.run(&Disk, plain.record(), &mut |_| {}).into_world().unwrap();
        let replayed = world.stop_recording().unwrap().replay().map(|world| world.state_hash());
        assert_eq!(replayed, Ok(world.state_hash()), "{:?}", case.start());
    }
}

#[test]
fn cases_pass_every_way() {
    run_folder("tests/cases");
}

#[test]
fn examples_pass_every_way() {
    run_folder("examples");
}

#[test]
fn docs_pass_every_way() {
    run_folder("docs");
}

/// These files are never edited: a new version of the language gets a folder of its own.
#[test]
fn scenarios_of_version_1_pass_every_way() {
    run_folder("crates/statblock-scenario/tests/fixtures/v1");
}
