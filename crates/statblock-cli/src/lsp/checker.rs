//! Finds and publishes diagnostics on a thread of its own, so that completion never waits for them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use lsp_server::Notification;
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{Diagnostic, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams};
use statblock::Severity;
use statblock_editor::{Lines, Problem, Project};

use super::{OpenFiles, convert};

/// A check waits for this pause in the typing.
const PAUSE: Duration = Duration::from_millis(50);

/// Its thread ends when it is dropped.
pub struct Checker(Sender<(Project, OpenFiles)>);

impl Checker {
    pub fn start(send: impl Fn(Notification) + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel::<(Project, OpenFiles)>();
        thread::spawn(move || {
            let mut published = BTreeMap::new();
            while let Ok(mut latest) = receiver.recv() {
                while let Ok(newer) = receiver.recv_timeout(PAUSE) {
                    latest = newer;
                }
                let current = diagnostics(&latest.0, &latest.1);
                let notify = |parameters: &PublishDiagnosticsParams| {
                    send(Notification::new(PublishDiagnostics::METHOD.into(), parameters));
                };
                for (path, earlier) in &published {
                    let PublishDiagnosticsParams { uri, .. } = earlier;
                    if !current.contains_key(path) {
                        notify(&PublishDiagnosticsParams::new(uri.clone(), Vec::new(), None));
                    }
                }
                current
                    .iter()
                    .filter(|&(path, now)| published.get(path) != Some(now))
                    .for_each(|(_, now)| notify(now));
                published = current;
            }
        });
        Self(sender)
    }

    pub fn check(&self, project: &Project, open: &OpenFiles) {
        // Without the thread there are no diagnostics, and all else still works.
        let _ = self.0.send((project.clone(), open.clone()));
    }
}

/// For each file that is open or has a problem.
fn diagnostics(project: &Project, open: &OpenFiles) -> BTreeMap<PathBuf, PublishDiagnosticsParams> {
    let mut by_file: BTreeMap<PathBuf, Vec<Problem>> =
        open.keys().map(|path| (path.clone(), Vec::new())).collect();
    for problem in project.problems() {
        by_file.entry(problem.path.clone()).or_default().push(problem);
    }
    let files = by_file.into_iter().filter_map(|(path, problems)| {
        let lines = Lines::new(project.text(&path)?);
        let diagnostics = problems.into_iter().map(|problem| diagnostic(&lines, problem)).collect();
        let version = open.get(&path).map(|&(_, version)| version);
        let parameters = PublishDiagnosticsParams::new(convert::uri(&path, open)?, diagnostics, version);
        Some((path, parameters))
    });
    files.collect()
}

fn diagnostic(lines: &Lines<'_>, Problem { span, severity, code, message, help, .. }: Problem) -> Diagnostic {
    Diagnostic {
        range: convert::range(lines, &span),
        severity: Some(match severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            _ => DiagnosticSeverity::INFORMATION,
        }),
        code: code.map(NumberOrString::String),
        source: Some("statblock".into()),
        message: help.map_or(message.clone(), |help| format!("{message}; {help}")),
        ..Diagnostic::default()
    }
}
