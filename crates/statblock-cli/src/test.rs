//! `statblock test`.

use std::path::PathBuf;

use statblock_scenario::{Case, Disk, Options, Step};

use crate::sources;
use crate::terminal::{BAD, BOLD, GOOD, PLAIN, Terminal};

/// Run every scenario under the paths and report those that fail
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "\
Ends with the line `N passed, M failed`. Exits with 0 only if at least one case ran and none failed.

Examples:
  statblock test examples docs/scenarios.md
  statblock test scenarios --watch
  statblock test examples --step 0.016 --roundtrip --replicate")]
pub struct Arguments {
    /// .scenario files, .md files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Also run each case with time cut into steps of this size, and fail it if anything differs
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    step: Option<Step>,
    /// Also run each case with the world saved, dropped and loaded after every line, and fail it if anything
    /// differs
    #[arg(long)]
    roundtrip: bool,
    /// Also run each case with clients attached through the wire format, and fail it if their values differ
    /// after any line
    #[arg(long)]
    replicate: bool,
}

pub fn test(Arguments { paths, step, roundtrip, replicate }: &Arguments, terminal: &mut Terminal) -> bool {
    let options = step.iter().copied().fold(Options::default(), Options::step);
    let options = if *roundtrip { options.roundtrip() } else { options };
    let options = if *replicate { options.replicate() } else { options };
    let (mut passed, mut failed) = (0, 0);
    for case in cases(paths) {
        let is_pass = match case {
            Ok(case) => run(&case, options, terminal),
            // An unreadable file may hold failing cases, so it fails the run.
            Err(error) => {
                terminal.complain(error);
                false
            }
        };
        *if is_pass { &mut passed } else { &mut failed } += 1;
    }
    if passed + failed == 0 {
        terminal.complain("error: found no .scenario file, and no .md file with a `scenario` block");
    }
    let succeeded = passed > 0 && failed == 0;
    terminal.line(&[(if succeeded { GOOD } else { BAD }, &format!("{passed} passed, {failed} failed"))]);
    succeeded
}

fn cases(paths: &[PathBuf]) -> impl Iterator<Item = Result<Case, String>> {
    let files = paths.iter().flat_map(|path| spread(sources::find(path)));
    files.flat_map(|file| spread(file.and_then(|file| sources::read(&file))))
}

fn spread<T>(list: Result<Vec<T>, String>) -> Vec<Result<T, String>> {
    list.map_or_else(|error| vec![Err(error)], |items| items.into_iter().map(Ok).collect())
}

fn run(case: &Case, options: Options, terminal: &mut Terminal) -> bool {
    let report = case.run(&Disk, options, &mut |_| {});
    if report.passed() {
        terminal.line(&[(GOOD, "ok   "), (PLAIN, &sources::label(case))]);
    } else {
        terminal.line(&[(BAD, "FAIL "), (BOLD, &sources::label(case)), (PLAIN, "\n")]);
        report.failures().iter().for_each(|failure| terminal.report(failure));
    }
    terminal.flush();
    report.passed()
}
