//! The repository's cases, examples and manual.

use std::fs;
use std::path::Path;

use statblock_scenario::{Case, Disk, Options};

use crate::assert_none;

fn run_folder(folder: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| Case::is_case_file(path));
    let cases: Vec<_> =
        paths.flat_map(|path| Case::parse(&path, &fs::read_to_string(&path).unwrap())).collect();
    assert!(!cases.is_empty());
    for options in [Options::default(), Options::default().step("0.016".parse().unwrap())] {
        let reports = cases.iter().map(|case| case.run(&Disk, options, &mut |_| {}));
        assert_none(&reports.flat_map(|report| report.failures().to_vec()).collect::<Vec<_>>());
    }
}

#[test]
fn cases_pass_at_once_and_in_steps() {
    run_folder("tests/cases");
}

#[test]
fn examples_pass_at_once_and_in_steps() {
    run_folder("examples");
}

#[test]
fn docs_pass_at_once_and_in_steps() {
    run_folder("docs");
}
