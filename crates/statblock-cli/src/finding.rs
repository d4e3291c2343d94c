//! What `statblock check` has to say, for people and as JSON.

use std::fmt;
use std::path::PathBuf;

use serde_json::Value;
use statblock::{Diagnostic, Severity};
use statblock_scenario::{Failure, printable};

pub enum Finding {
    Rules(Diagnostic),
    Scenario(Failure),
    /// One that cannot be read, with an error that is ready to print.
    File(PathBuf, String),
}

impl Finding {
    pub fn severity(&self) -> Severity {
        if let Self::Rules(diagnostic) = self { diagnostic.severity() } else { Severity::Error }
    }

    /// The same for one finding by whatever path its file was reached.
    pub fn identity(&self) -> (PathBuf, String) {
        let Self::Rules(found) = self else { return (PathBuf::new(), self.to_string()) };
        let file = std::fs::canonicalize(found.file()).unwrap_or_else(|_| found.file().into());
        (file, format!("{}:{}: {}", found.line(), found.column(), found.message()))
    }

    /// An object that always has the same keys, with `null` for what does not apply.
    pub fn to_json(&self) -> String {
        let (file, [line, column], message, help) = match self {
            Self::Rules(found) => {
                (found.file().into(), [found.line(), found.column()], found.message(), found.help())
            }
            Self::Scenario(found) => {
                let place = [found.line().number(), found.column()];
                (found.line().file().to_string_lossy(), place, found.message(), found.help())
            }
            Self::File(path, error) => {
                (path.to_string_lossy(), [0, 0], error.trim_start_matches("error: "), None)
            }
        };
        let diagnostic = if let Self::Rules(diagnostic) = self { Some(diagnostic) } else { None };
        let text = |text: Option<&str>| Value::from(text.map(printable));
        let position = |number: usize| Value::from((number > 0).then_some(number));
        let members = [
            ("severity", self.severity().to_string().into()),
            ("code", text(diagnostic.and_then(Diagnostic::code))),
            ("file", text(Some(&file))),
            ("line", position(line)),
            ("column", position(column)),
            ("cell", text(diagnostic.and_then(Diagnostic::cell))),
            ("message", text(Some(message))),
            ("help", text(help)),
        ];
        format!("{{{}}}", members.map(|(key, value)| format!("\"{key}\":{value}")).join(","))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rules(diagnostic) => diagnostic.fmt(f),
            Self::Scenario(failure) => failure.fmt(f),
            Self::File(_, error) => error.fmt(f),
        }
    }
}
