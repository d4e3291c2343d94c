//! The two editors' texts. As in a Markdown case, the rules are the top layer, above the scenario's `use` lines.

use std::path::Path;

use serde_json::{Value, json};
use statblock::{Diagnostic, Layer, Rules, Severity};
use statblock_scenario::{Case, Failure, Files};

use crate::playback;

pub(crate) const RULES_FILE: &str = "rules.toml";

pub(crate) struct Document<'a> {
    top: Layer,
    scenario: &'a str,
    /// A blank scenario has none.
    case: Option<Case>,
}

impl<'a> Document<'a> {
    pub(crate) fn new(rules: &str, scenario: &'a str) -> Self {
        Self {
            top: Layer::new().file(RULES_FILE, rules),
            scenario,
            case: Case::parse("scenario", scenario).pop(),
        }
    }

    /// All that can be said without running it, and the rules if they load.
    pub(crate) fn check<'b>(&'b self, used: impl Iterator<Item = &'b str>) -> Value {
        let mut problems: Vec<_> =
            self.case.iter().flat_map(Case::mistakes).map(|it| of_failure(&it, "error")).collect();
        let (rules, diagnostics) = match self.layers() {
            Ok(layers) => Rules::review(layers, self.case.iter().flat_map(Case::names).chain(used)),
            Err(failure) => {
                problems.push(of_failure(&failure, "error"));
                (None, Vec::new())
            }
        };
        problems.extend(diagnostics.iter().filter_map(of_diagnostic));
        let uses_packs = self.layers().is_ok_and(|layers| layers.len() > 1);
        json!({ "problems": problems, "toml": rules.as_ref().map(Rules::to_toml), "usesPacks": uses_packs })
    }

    /// For texts in which [`Self::check`] found no error. The drawing ends after the line `last_drawn`.
    pub(crate) fn run(self, last_drawn: usize) -> Value {
        let rules = self.layers().ok().and_then(|layers| Rules::from_layers(layers).ok());
        match self.case.zip(rules) {
            Some((case, rules)) => playback::play(&case.with_rules(rules), self.scenario, last_drawn),
            None => json!({ "problems": [], "html": "", "steps": [], "stoppedAt": null, "stacks": [] }),
        }
    }

    fn layers(&self) -> Result<Vec<Layer>, Failure> {
        let mut layers = self.case.as_ref().map_or(Ok(Vec::new()), |case| case.layers(&NoFiles))?;
        layers.push(self.top.clone());
        Ok(layers)
    }
}

pub(crate) struct NoFiles;

impl Files for NoFiles {
    fn layer(&self, _: &Path) -> Result<Layer, String> {
        Err("the playground has no files; the rules in its editor are always used".into())
    }
}

pub(crate) fn of_failure(failure: &Failure, severity: &str) -> Value {
    let line = failure.line();
    json!({
        "editor": "scenario",
        "severity": severity,
        "line": line.number(),
        "column": failure.column(),
        "length": line.text()[failure.span()].chars().count(),
        "message": failure.message(),
        "help": failure.help(),
        "notes": failure.notes(),
    })
}

/// An edit can break a pack below it. That error goes on the first line; a warning about a pack is left out.
fn of_diagnostic(found: &Diagnostic) -> Option<Value> {
    let (is_own, is_error) = (found.file() == RULES_FILE, found.severity() == Severity::Error);
    let (line, column, message) = match (is_own, found.severity()) {
        (true, Severity::Error | Severity::Warning) => {
            (found.line(), found.column(), found.message().to_owned())
        }
        (false, Severity::Error) => (1, 1, format!("{}:{}: {}", found.file(), found.line(), found.message())),
        _ => return None,
    };
    Some(json!({
        "editor": "rules",
        "severity": if is_error { "error" } else { "warning" },
        "line": line,
        "column": column,
        "length": null,
        "message": message,
        "help": found.help(),
        "notes": [],
    }))
}
