//! `statblock check`.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use statblock::{Layer, Rules, Severity};
use statblock_scenario::Case;

use crate::finding::Finding;
use crate::sources::{self, TidyDisk};
use crate::terminal::{BAD, GOOD, Terminal};
use crate::watch;

/// Find the mistakes in rules and scenarios, and warn of what is probably not meant
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "\
Exits with 1 if there are errors. What a scenario among the paths uses does not count as unused.

Examples:
  statblock check rules scenarios
  statblock check adventure my_rules/ my_mod.toml
  statblock check examples/duel.scenario --json
  statblock check rules --watch")]
pub struct Arguments {
    /// Layers of rules, lowest first: files, folders or packs. A .scenario or .md file, also in a folder, is checked
    /// with the rules that its cases use
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Print the findings as one line of JSON
    #[arg(long)]
    json: bool,
}

pub fn check(Arguments { paths, json }: &Arguments, terminal: &mut Terminal) -> bool {
    let findings = Findings::in_paths(paths).list;
    let count = |severity| findings.iter().filter(|finding| finding.severity() == severity).count();
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    if *json {
        let findings: Vec<_> = findings.iter().map(Finding::to_json).collect();
        let findings = findings.join(",");
        terminal.verbatim(&format!(r#"{{"errors":{errors},"warnings":{warnings},"findings":[{findings}]}}"#));
    } else {
        findings.iter().for_each(|finding| terminal.complain(finding));
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let summary = format!("{}, {}", count(errors, "error"), count(warnings, "warning"));
        terminal.line(&[(if errors == 0 { GOOD } else { BAD }, &summary)]);
    }
    errors == 0
}

#[derive(Default)]
struct Findings {
    list: Vec<Finding>,
    /// Cases often share their rules, and so their mistakes.
    seen: BTreeSet<(PathBuf, String)>,
}

impl Findings {
    fn in_paths(paths: &[PathBuf]) -> Self {
        let mut findings = Self::default();
        let (mut cases, mut layers) = (Vec::new(), Vec::new());
        for path in paths {
            let found = findings.cases(path);
            if !Case::is_case_file(path) && is_layer(path, &found, paths.len() == 1) {
                layers.push(findings.layer(path));
            }
            cases.extend(found);
        }
        let used: BTreeSet<&str> = cases.iter().flat_map(Case::names).collect();
        // Without one of its layers, the others would be blamed for every name that it defines.
        if let Some(layers) = layers.into_iter().collect() {
            findings.review(layers, &used);
        }
        let mut reviewed = BTreeSet::new();
        for case in &cases {
            case.mistakes().into_iter().for_each(|mistake| findings.add(Finding::Scenario(mistake)));
            match case.layers(&TidyDisk) {
                Ok(layers) if case.block(None).is_none() && !reviewed.insert(identity(case, &layers)) => {}
                Ok(layers) => findings.review(layers, &used),
                Err(failure) => findings.add(Finding::Scenario(failure)),
            }
        }
        findings
    }

    /// Those of a scenario file, or of all such files in a folder.
    fn cases(&mut self, path: &Path) -> Vec<Case> {
        if Case::is_case_file(path) {
            return self.or_report(path, sources::read_some(path));
        }
        let files = if path.is_dir() { self.or_report(path, sources::find(path)) } else { Vec::new() };
        files.iter().flat_map(|file| self.or_report(file, sources::read(file))).collect()
    }

    fn layer(&mut self, path: &Path) -> Option<Layer> {
        let layer = match sources::pack(path) {
            Ok(Some(pack)) => Layer::pack(pack),
            Ok(None) => Layer::from_path(path),
            Err(error) => {
                self.add(Finding::File(path.to_owned(), error));
                return None;
            }
        };
        let diagnostics = layer.as_ref().err().into_iter().flat_map(|error| error.diagnostics());
        diagnostics.for_each(|diagnostic| self.add(Finding::Rules(diagnostic.clone())));
        layer.ok()
    }

    fn review(&mut self, layers: Vec<Layer>, used: &BTreeSet<&str>) {
        for diagnostic in Rules::review(layers, used.iter().copied()).1 {
            // Rules inside a page show or test one mechanic, and no player sees them.
            if diagnostic.code() != Some("no-tell") || !sources::is_page(diagnostic.file().as_ref()) {
                self.add(Finding::Rules(diagnostic));
            }
        }
    }

    fn or_report<T>(&mut self, path: &Path, result: Result<Vec<T>, String>) -> Vec<T> {
        result.map_err(|error| self.add(Finding::File(path.to_owned(), error))).unwrap_or_default()
    }

    fn add(&mut self, finding: Finding) {
        if self.seen.insert(finding.identity()) {
            self.list.push(finding);
        }
    }
}

/// The same for two cases that use the same rules, which a project's scenarios mostly do. One review then serves all.
fn identity(case: &Case, layers: &[Layer]) -> (Vec<PathBuf>, Vec<Option<OsString>>) {
    let paths = case.paths().into_iter().map(|path| path.canonicalize().unwrap_or(path));
    // A built-in pack has no path on disk, so the name of each layer's first file tells packs apart.
    let first_file = |layer: &Layer| Some(Path::new(layer.files().next()?.0).file_name()?.to_owned());
    (paths.collect(), layers.iter().map(first_file).collect())
}

/// A folder with scenarios is no layer if it has no rules. Nor is a whole project, whose scenarios know better what
/// goes on top of what.
fn is_layer(path: &Path, cases: &[Case], is_alone: bool) -> bool {
    let used: Vec<_> =
        cases.iter().flat_map(Case::paths).filter_map(|path| path.canonicalize().ok()).collect();
    let is_used =
        |file: &Path| file.canonicalize().is_ok_and(|file| used.iter().any(|path| file.starts_with(path)));
    let needs_it = |file: &PathBuf| Layer::is_rule_file(file) && !(is_alone && is_used(file));
    cases.is_empty() || watch::files(&[path.to_owned()]).iter().any(needs_it)
}
