//! What the loader has to say about a ruleset, and how that is printed.

use std::fmt::{self, Write};
use std::ops::Range;

use super::code::Code;

/// Characters of a long line that are kept on each side of the place.
const CONTEXT: usize = 100;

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
    spot: Option<Spot>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Spot {
    line: usize,
    column: usize,
    text: String,
    /// Bytes of `text`.
    marked: Range<usize>,
    /// Its address, in a table.
    cell: Option<String>,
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
        self.spot.as_ref().map_or(0, |spot| spot.line)
    }

    /// The column in characters, counted from 1; or 0 where there is no text to point at.
    pub fn column(&self) -> usize {
        self.spot.as_ref().map_or(0, |spot| spot.column)
    }

    /// The cell of a table, such as `C4`. [`Self::line`] and [`Self::column`] are then its row and column.
    pub fn cell(&self) -> Option<&str> {
        self.spot.as_ref()?.cell.as_deref()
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
        self.spot.as_ref().map(|spot| &*spot.text)
    }

    pub(super) fn new(level: Level, file: &str, message: &str, help: Option<&str>) -> Self {
        Self {
            level,
            file: file.to_owned(),
            message: printable(message),
            help: help.map(printable),
            spot: None,
        }
    }

    /// Points at `bytes` of a text whose first line has the number `first_line`.
    pub(super) fn pointing(self, text: &str, first_line: usize, bytes: Range<usize>) -> Self {
        let start = text.floor_char_boundary(bytes.start);
        let line = line_around(text, start);
        let (before, rest) = (&text[line.start..start], text[start..line.end].trim_end_matches('\r'));
        let skipped = before.char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at);
        let kept = rest.char_indices().nth(CONTEXT).map_or(rest.len(), |(at, _)| at);
        let ellipsis = |is_cut: bool| if is_cut { "..." } else { "" };
        let lead = format!("{}{}", ellipsis(skipped > 0), &before[skipped..]);
        let width = rest.floor_char_boundary(bytes.end.saturating_sub(start).min(kept));
        let spot = Spot {
            line: first_line.saturating_add(text[..start].matches('\n').count()),
            column: before.chars().count() + 1,
            marked: lead.len()..lead.len() + width,
            text: format!("{lead}{}{}", &rest[..kept], ellipsis(kept < rest.len())),
            cell: None,
        };
        Self { spot: Some(spot), ..self }
    }

    /// Says that what it points at is a cell, in a column that is counted from 1.
    pub(super) fn in_cell(self, column: usize, address: String) -> Self {
        Self { spot: self.spot.map(|spot| Spot { column, cell: Some(address), ..spot }), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&escaped(&self.file))?;
        match &self.spot {
            Some(Spot { cell: Some(cell), .. }) => write!(f, ":{cell}")?,
            Some(spot) => write!(f, ":{}:{}", spot.line, spot.column)?,
            None => {}
        }
        write!(f, ": {}: {}", self.severity(), self.message)?;
        if let Some(Spot { line, text, marked, .. }) = &self.spot {
            let shown = |text: &str| escaped(&text.replace('\t', "    "));
            let indent = " ".repeat(shown(&text[..marked.start]).chars().count());
            let carets = "^".repeat(shown(&text[marked.clone()]).chars().count().max(1));
            let gutter = " ".repeat(line.to_string().len());
            write!(f, "\n  {line} | {}\n  {gutter} | {indent}{carets}", shown(text))?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))?;
        if let Some((code, spot)) = self.code().zip(self.spot.as_ref()) {
            let advice = if spot.cell.is_some() { "add a row that begins with" } else { "end the line with" };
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

/// The line that holds byte `at`, without its line feed.
pub(super) fn line_around(text: &str, at: usize) -> Range<usize> {
    let at = text.floor_char_boundary(at);
    let start = text[..at].rfind('\n').map_or(0, |feed| feed + 1);
    start..text[at..].find('\n').map_or(text.len(), |feed| at + feed)
}

/// Messages quote the user's text, which may be of any length.
fn printable(text: &str) -> String {
    match text.char_indices().nth(10 * CONTEXT) {
        Some((cut, _)) => escaped(&text[..cut]) + "...",
        None => escaped(text),
    }
}

/// Spells out the characters that a terminal would obey, and those that reorder text.
fn escaped(text: &str) -> String {
    text.chars().fold(String::new(), |mut all, c| {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            let _ = write!(all, "{}", c.escape_default());
        } else {
            all.push(c);
        }
        all
    })
}
