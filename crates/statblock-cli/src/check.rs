//! `statblock check`.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use statblock::{Layer, Rules, Severity};
use statblock_scenario::{Case, Disk};

use crate::sources;
use crate::terminal::{BAD, GOOD, Terminal};

pub fn check(paths: &[PathBuf], terminal: &mut Terminal) -> bool {
    let mut findings = Findings { terminal, errors: 0, warnings: 0, shown: BTreeSet::new() };
    let (scenarios, rules): (Vec<_>, Vec<_>) = paths.iter().partition(|path| Case::is_case_file(path));
    let layers: Vec<_> = rules.iter().filter_map(|path| findings.or_report(layer(path))).collect();
    // Without one of its layers, the others would be blamed for every name that it defines.
    if !layers.is_empty() && layers.len() == rules.len() {
        findings.load(layers);
    }
    for path in scenarios {
        for case in findings.or_report(sources::read_some(path)).unwrap_or_default() {
            case.mistakes().iter().for_each(|mistake| findings.add(Severity::Error, mistake));
            if let Some(layers) = findings.or_report(case.layers(&Disk)) {
                findings.load(layers);
            }
        }
    }
    findings.summarize()
}

/// A file or folder of that name comes before a pack.
fn layer(path: &Path) -> Result<Layer, String> {
    let name = path.to_string_lossy();
    if path.exists() || name.contains(['.', '/', '\\']) {
        return Layer::from_path(path).map_err(|error| error.to_string());
    }
    Layer::pack(&name).map_err(|_| {
        let packs = Rules::packs().collect::<Vec<_>>().join(", ");
        format!("error: there is no file, folder or pack `{name}`; the packs are: {packs}")
    })
}

struct Findings<'a> {
    terminal: &'a mut Terminal,
    errors: usize,
    warnings: usize,
    /// Cases often share their rules, and so their mistakes.
    shown: BTreeSet<String>,
}

impl Findings<'_> {
    fn load(&mut self, layers: Vec<Layer>) {
        let (_, diagnostics) = Rules::check(layers);
        diagnostics.iter().for_each(|diagnostic| self.add(diagnostic.severity(), diagnostic));
    }

    fn or_report<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.add(Severity::Error, error)).ok()
    }

    fn add(&mut self, severity: Severity, finding: impl Display) {
        if self.shown.insert(finding.to_string()) {
            self.errors += usize::from(severity == Severity::Error);
            self.warnings += usize::from(severity == Severity::Warning);
            self.terminal.complain(finding);
        }
    }

    fn summarize(self) -> bool {
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let summary = format!("{}, {}", count(self.errors, "error"), count(self.warnings, "warning"));
        self.terminal.line(&[(if self.errors == 0 { GOOD } else { BAD }, &summary)]);
        self.errors == 0
    }
}
