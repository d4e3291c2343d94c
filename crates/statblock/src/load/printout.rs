//! How a finding is printed, whether it is about rules or about a scenario.

use std::fmt::{self, Write};
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::diagnostic::Severity;

/// Characters of a long line that are kept on each side of the place.
const CONTEXT: usize = 100;
/// Characters that are kept of a message, which may quote any amount of the user's text.
const LONGEST_MESSAGE: usize = 1000;

/// A finding in the form of a compiler's, safe for a terminal.
#[derive(Clone, Copy, Debug)]
pub struct Printout<'a> {
    /// The name of the file.
    pub file: &'a str,
    /// The place in the file, if there is one.
    pub excerpt: Option<&'a Excerpt>,
    /// The word before the message.
    pub severity: Severity,
    /// What is wrong.
    pub message: &'a str,
    /// What else is known. A note may have several lines.
    pub notes: &'a [String],
    /// What to do.
    pub help: Option<&'a str>,
}

/// A line of a file, with a part of the line marked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub(super) line: usize,
    pub(super) column: usize,
    pub(super) text: String,
    /// Bytes of `text`.
    pub(super) marked: Range<usize>,
    /// In a table, the address of the marked cell.
    pub(super) cell: Option<String>,
}

impl Excerpt {
    /// Marks `bytes` of a text whose first line has the number `first_line`.
    pub fn new(text: &str, first_line: usize, bytes: Range<usize>) -> Self {
        let start = text.floor_char_boundary(bytes.start);
        let line = line_around(text, start);
        let before = &text[line.start..start];
        let rest = text[start..line.end].trim_end_matches('\r');
        let skipped = before.char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at);
        let kept = rest.char_indices().nth(CONTEXT).map_or(rest.len(), |(at, _)| at);
        let ellipsis = |is_cut: bool| if is_cut { "..." } else { "" };
        let lead = format!("{}{}", ellipsis(skipped > 0), &before[skipped..]);
        let length = rest.floor_char_boundary(bytes.end.saturating_sub(start).min(kept));
        Self {
            line: first_line.saturating_add(text[..start].matches('\n').count()),
            column: before.chars().count() + 1,
            marked: lead.len()..lead.len() + length,
            text: format!("{lead}{}{}", &rest[..kept], ellipsis(kept < rest.len())),
            cell: None,
        }
    }

    /// The line, and carets under the marked part. A terminal gives some characters two columns, and some none.
    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |text: &str| escaped(&text.replace('\t', "    "));
        let indent = " ".repeat(shown(&self.text[..self.marked.start]).width());
        let carets = "^".repeat(shown(&self.text[self.marked.clone()]).width().max(1));
        let gutter = " ".repeat(self.line.to_string().len());
        write!(f, "\n  {} | {}", self.line, shown(&self.text).trim_end_matches(' '))?;
        write!(f, "\n  {gutter} | {indent}{carets}")
    }
}

impl fmt::Display for Printout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&escaped(self.file))?;
        match self.excerpt {
            Some(Excerpt { cell: Some(cell), .. }) => write!(f, ":{cell}")?,
            Some(excerpt) => write!(f, ":{}:{}", excerpt.line, excerpt.column)?,
            None => {}
        }
        write!(f, ": {}: {}", self.severity, printable(self.message))?;
        if let Some(excerpt) = self.excerpt {
            excerpt.write(f)?;
        }
        for note in self.notes {
            let lines: Vec<String> = note.lines().map(escaped).collect();
            write!(f, "\n  note: {}", lines.join("\n        "))?;
        }
        if let Some(help) = self.help {
            write!(f, "\n  help: {}", printable(help))?;
        }
        Ok(())
    }
}

/// The line that holds byte `at`, without its line feed.
pub(super) fn line_around(text: &str, at: usize) -> Range<usize> {
    let at = text.floor_char_boundary(at);
    let start = text[..at].rfind('\n').map_or(0, |feed| feed + 1);
    start..text[at..].find('\n').map_or(text.len(), |feed| at + feed)
}

/// A message as one line of a bounded length.
pub(super) fn printable(text: &str) -> String {
    match text.char_indices().nth(LONGEST_MESSAGE) {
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
