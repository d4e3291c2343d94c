//! What the loader has to say about a ruleset.

use std::fmt;
use std::ops::Range;

use super::code::Code;
use super::printout::{Excerpt, Printout, printable};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The rules do not load.
    Error,
    /// The rules load, but probably do not say what was meant.
    Warning,
    /// Something to know.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// A [`Severity`], with the code that every warning has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Level {
    Error,
    Warning(Code),
    Note,
}

/// One finding about a ruleset. It prints like a compiler's:
///
/// ```text
/// effects.toml:2:28: error: unknown attribute `Powr`
///   2 | modifiers = [{ attribute = "Powr", add = 10 }]
///     |                            ^^^^^^
///   help: did you mean `Power`?
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    level: Level,
    file: String,
    message: String,
    help: Option<String>,
    pub(super) excerpt: Option<Excerpt>,
}

impl Diagnostic {
    /// Whether it stops the rules from loading.
    pub fn severity(&self) -> Severity {
        match self.level {
            Level::Error => Severity::Error,
            Level::Warning(_) => Severity::Warning,
            Level::Note => Severity::Note,
        }
    }

    /// The word that silences a warning in the comment `# allow: CODE`. Errors and notes have none.
    pub fn code(&self) -> Option<&str> {
        match self.level {
            Level::Warning(code) => Some(code.word()),
            Level::Error | Level::Note => None,
        }
    }

    /// The name of the file. For rules built in Rust, the path of the value: `effects.Slow.duration`.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1; or 0 where there is no text to point at.
    pub fn line(&self) -> usize {
        self.excerpt.as_ref().map_or(0, |excerpt| excerpt.line)
    }

    /// The column in characters, counted from 1; or 0 where there is no text to point at.
    pub fn column(&self) -> usize {
        self.excerpt.as_ref().map_or(0, |excerpt| excerpt.column)
    }

    /// The cell of a table, such as `C4`. [`Self::line`] and [`Self::column`] are then its row and column.
    pub fn cell(&self) -> Option<&str> {
        self.excerpt.as_ref()?.cell.as_deref()
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The line that it points at. A very long one is cut down to the part around the place.
    pub fn source_line(&self) -> Option<&str> {
        self.excerpt.as_ref().map(|excerpt| &*excerpt.text)
    }

    pub(super) fn new(level: Level, file: &str, message: &str, help: Option<&str>) -> Self {
        Self {
            level,
            file: file.to_owned(),
            message: printable(message),
            help: help.map(printable),
            excerpt: None,
        }
    }

    /// Points at `bytes` of a text whose first line has the number `first_line`.
    pub(super) fn pointing(self, text: &str, first_line: usize, bytes: Range<usize>) -> Self {
        Self { excerpt: Some(Excerpt::new(text, first_line, bytes)), ..self }
    }

    /// Says that what it points at is a cell, in a column that is counted from 1.
    pub(super) fn in_cell(mut self, column: usize, address: String) -> Self {
        if let Some(excerpt) = &mut self.excerpt {
            excerpt.column = column;
            excerpt.cell = Some(address);
        }
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printout = Printout {
            file: &self.file,
            excerpt: self.excerpt.as_ref(),
            severity: self.severity(),
            message: &self.message,
            notes: &[],
            help: self.help(),
        };
        write!(f, "{printout}")?;
        if let Some((code, excerpt)) = self.code().zip(self.excerpt.as_ref()) {
            let advice =
                if excerpt.cell.is_some() { "add a row that begins with" } else { "end the line with" };
            write!(f, "\n  note: if it is meant, {advice} `# allow: {code}`")?;
        }
        Ok(())
    }
}

/// Rules did not load. Both `{}` and `{:?}` print every diagnostic.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError {
    diagnostics: Vec<Diagnostic>,
}

impl LoadError {
    /// At least one error, with any warnings and notes, in the order of files and lines.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(super) fn new(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, diagnostic) in self.diagnostics.iter().enumerate() {
            write!(f, "{}{diagnostic}", if position == 0 { "" } else { "\n\n" })?;
        }
        Ok(())
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the rules did not load\n\n{self}")
    }
}

impl std::error::Error for LoadError {}
