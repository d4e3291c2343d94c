//! `statblock run`.

use std::path::Path;

use statblock_scenario::{Case, Disk, Entry, Options, Timeline};

use crate::table::Table;
use crate::terminal::{BOLD, Terminal};
use crate::{json, sources};

pub fn timeline(file: &Path, shows_all: bool, terminal: &mut Terminal) -> bool {
    each_case(file, terminal, |case, terminal| {
        if !case.title().is_empty() {
            terminal.line(&[(BOLD, "## "), (BOLD, case.title()), (BOLD, "\n")]);
        }
        let mut timeline = if shows_all { Timeline::complete() } else { Timeline::default() };
        let mut table = Table::default();
        let report = case.run(&Disk, Options::default(), &mut |entry| {
            timeline.record(entry);
            table.add(timeline.take_rows(), terminal);
        });
        table.add(timeline.finish(), terminal);
        table.print(terminal);
        if !case.title().is_empty() {
            terminal.line(&[]);
        }
        report.passed()
    })
}

pub fn events(file: &Path, terminal: &mut Terminal) -> bool {
    each_case(file, terminal, |case, terminal| {
        let report = case.run(&Disk, Options::default(), &mut |entry| match entry {
            Entry::Events(events) => {
                events.iter().for_each(|event| terminal.verbatim(&json::line(&event, case.title())))
            }
            Entry::Warning(warning) => terminal.complain(warning),
            Entry::Failure(failure) => terminal.complain(failure),
            _ => {}
        });
        report.passed()
    })
}

/// Whether the file could be read and every case passed.
fn each_case(
    file: &Path,
    terminal: &mut Terminal,
    mut run: impl FnMut(&Case, &mut Terminal) -> bool,
) -> bool {
    match sources::read_some(file) {
        Ok(cases) => cases.iter().filter(|case| !run(case, terminal)).count() == 0,
        Err(error) => {
            terminal.complain(error);
            false
        }
    }
}
