//! What went wrong, and where.

use std::fmt;
use std::ops::Range;

use statblock::Diagnostic;
use unicode_width::UnicodeWidthStr;

use crate::line::Line;
use crate::text::{hidden_difference, printable};

// These keep an enormous line from flooding the terminal.
const CONTEXT_BYTES: usize = 200;
const MESSAGE_BYTES: usize = 1000;

/// A mistake in a scenario, rules that do not load, or a result that was not the expected one.
///
/// It prints with its place, its line and everything known of the cause, safe for a terminal.
#[derive(Clone, Debug)]
pub struct Failure {
    line: Line,
    problem: Problem,
}

impl Failure {
    /// The line that failed.
    pub fn line(&self) -> &Line {
        &self.line
    }

    /// The bytes of that line's text that are to blame.
    pub fn span(&self) -> Range<usize> {
        self.problem.0.span.clone()
    }

    /// Where the span starts, in characters from 1.
    pub fn column(&self) -> usize {
        self.line.text[..self.span().start].chars().count() + 1
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.problem.0.message
    }

    /// What else is known, such as explanations of the values involved. Each may have several lines.
    pub fn notes(&self) -> &[String] {
        &self.problem.0.notes
    }

    /// What to write instead.
    pub fn help(&self) -> Option<&str> {
        self.problem.0.help.as_deref()
    }

    /// The loader's errors and warnings, if the rules did not load.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.problem.0.diagnostics
    }

    /// Whether the world is now other than later lines assume, so that their failures would mean nothing.
    pub fn is_fatal(&self) -> bool {
        self.problem.0.is_fatal
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The loader's errors have places of their own, which say more than the line that set off the loading.
        if !self.diagnostics().is_empty() {
            return f.write_str(
                &self.diagnostics().iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"),
            );
        }
        let (text, span, number) = (&self.line.text, self.span(), self.line.number.to_string());
        let margin = " ".repeat(number.len());
        let [before, blamed, after] = excerpt(&text[..span.start], &text[span.clone()], &text[span.end..]);
        let file = printable(&self.line.file.to_string_lossy());
        writeln!(
            f,
            "{file}:{number}:{}: error: {}",
            self.column(),
            printable(&shortened(self.message(), MESSAGE_BYTES))
        )?;
        writeln!(f, "  {number} | {}", format!("{before}{blamed}{after}").trim_end())?;
        write!(f, "  {margin} | {}{}", " ".repeat(before.width()), "^".repeat(blamed.width().max(1)))?;
        for note in self.notes() {
            write!(f, "\n  note: {}", printable(note).replace('\n', "\n        "))?;
        }
        if let Some(help) = self.help() {
            write!(f, "\n  help: {}", printable(&shortened(help, MESSAGE_BYTES)))?;
        }
        Ok(())
    }
}

impl std::error::Error for Failure {}

fn excerpt(before: &str, blamed: &str, after: &str) -> [String; 3] {
    let start = before.ceil_char_boundary(before.len().saturating_sub(CONTEXT_BYTES));
    let lead = format!("{}{}", if start > 0 { "..." } else { "" }, &before[start..]);
    [lead, shortened(blamed, CONTEXT_BYTES), shortened(after, CONTEXT_BYTES)].map(|part| printable(&part))
}

fn shortened(text: &str, bytes: usize) -> String {
    let end = text.floor_char_boundary(bytes);
    format!("{}{}", &text[..end], if end < text.len() { "..." } else { "" })
}

/// A failure that does not know its line yet.
#[derive(Clone, Debug)]
pub(crate) struct Problem(Box<Parts>);

#[derive(Clone, Debug, Default)]
struct Parts {
    span: Range<usize>,
    message: String,
    notes: Vec<String>,
    help: Option<String>,
    diagnostics: Vec<Diagnostic>,
    is_fatal: bool,
}

impl Problem {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self(Box::new(Parts { span, message: message.into(), is_fatal: true, ..Parts::default() }))
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.0.notes.extend(notes);
        self
    }

    pub(crate) fn diagnostics(mut self, diagnostics: Vec<Diagnostic>) -> Self {
        self.0.diagnostics = diagnostics;
        self
    }

    /// Lets the scenario go on after it.
    pub(crate) fn harmless(mut self) -> Self {
        self.0.is_fatal = false;
        self
    }

    pub(crate) fn on(self, line: &Line) -> Failure {
        let blamed = line.text.get(self.0.span.clone()).unwrap_or_default();
        let note = self.0.help.as_deref().and_then(|help| hidden_difference(blamed, help));
        Failure { line: line.clone(), problem: self.notes(note) }
    }
}
