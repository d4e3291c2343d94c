//! One line of a scenario, and the tokens in it.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use statblock::editing::is_word_char;

use crate::failure::Problem;
use crate::grammar::Verb;
use crate::statement::Statement;

/// A line of a scenario, with the place that messages name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub(crate) file: Arc<Path>,
    pub(crate) number: usize,
    pub(crate) text: String,
}

impl Line {
    /// Lines are counted from 1. Paths in the line are relative to the folder of `file`.
    pub fn new(file: impl AsRef<Path>, number: usize, text: impl Into<String>) -> Self {
        Self { file: file.as_ref().into(), number, text: text.into() }
    }

    /// The file that it is in.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Its number in that file.
    pub fn number(&self) -> usize {
        self.number
    }

    /// All of it, as written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The file or folder that it reads, with the bytes that name it.
    pub(crate) fn path(&self) -> Option<(Range<usize>, PathBuf)> {
        let call = Statement::parse(&self.text).ok()?.call?;
        let word = call.arguments.first().filter(|_| matches!(call.form.verb, Verb::Use | Verb::Reload))?;
        Some((word.span.clone(), self.resolve(word)?))
    }

    /// The path that one of its words stands for, if that is quoted or plainly one.
    pub(crate) fn resolve(&self, word: &Word<'_>) -> Option<PathBuf> {
        let folder = self.file.parent().unwrap_or(Path::new(""));
        (word.is_quoted || word.text.contains(['.', '/', '\\']))
            .then(|| folder.join(word.text.replace('\\', "/")))
    }

    /// The bytes between its leading and trailing space.
    pub(crate) fn span(&self) -> Range<usize> {
        let end = self.text.trim_end().len();
        end - self.text.trim().len()..end
    }
}

/// A name, a number or a formula.
#[derive(Clone, Debug)]
pub(crate) struct Word<'a> {
    /// Without its quotes.
    pub text: &'a str,
    /// Bytes of the line, quotes included.
    pub span: Range<usize>,
    pub is_quoted: bool,
}

impl Word<'_> {
    /// Quotes make a keyword an ordinary name.
    pub(crate) fn is(&self, keyword: &str) -> bool {
        !self.is_quoted && self.text == keyword
    }

    pub(crate) fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.span.clone(), message)
    }
}

/// Reads a line from left to right, up to its comment.
pub(crate) struct Cursor<'a> {
    text: &'a str,
    /// The end of the last token taken.
    at: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub(crate) fn position(&self) -> usize {
        self.at
    }

    pub(crate) fn is_done(&self) -> bool {
        self.rest().is_empty() || self.comment().is_some()
    }

    /// The comment, if nothing else is left.
    pub(crate) fn comment(&self) -> Option<&'a str> {
        self.rest().strip_prefix('#').map(str::trim)
    }

    pub(crate) fn sees(&self, symbol: &str) -> bool {
        self.rest().starts_with(symbol)
    }

    /// Takes `=>`, `=` or `,`.
    pub(crate) fn eat(&mut self, symbol: &str) -> bool {
        let found = self.sees(symbol) && (symbol == "=>" || !self.sees("=>"));
        if found {
            self.at = self.start() + symbol.len();
        }
        found
    }

    /// Takes a keyword, which a bracket may follow without a space.
    pub(crate) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let after = self.rest().strip_prefix(keyword);
        after.is_some_and(|after| !after.starts_with(is_word_char)) && self.eat(keyword)
    }

    /// Takes a word, unless a symbol or the end is next. Quotes have no escapes, so Windows paths work.
    pub(crate) fn word(&mut self) -> Result<Option<Word<'a>>, Problem> {
        let (rest, start) = (self.rest(), self.start());
        let (text, length) = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => {
                let unclosed = || {
                    Problem::new(start..start + 1, "this quote is never closed")
                        .help(format!("add a closing {quote}"))
                };
                let (inside, _) = rest[1..].split_once(quote).ok_or_else(unclosed)?;
                (inside, inside.len() + 2)
            }
            _ => {
                let length =
                    rest.find(|c: char| c.is_whitespace() || "#=,".contains(c)).unwrap_or(rest.len());
                (&rest[..length], length)
            }
        };
        if length == 0 {
            return Ok(None);
        }
        self.at = start + length;
        Ok(Some(Word { text, span: start..self.at, is_quoted: length != text.len() }))
    }

    /// Takes everything up to `=>` or the comment.
    pub(crate) fn formula(&mut self) -> Option<Word<'a>> {
        let (rest, start) = (self.rest(), self.start());
        let mut quote = None;
        let end = rest.char_indices().find(|&(at, c)| {
            match quote {
                Some(open) if c == open => quote = None,
                None if c == '"' || c == '\'' => quote = Some(c),
                _ => {}
            }
            quote.is_none() && (c == '#' || rest[at..].starts_with("=>"))
        });
        let text = rest[..end.map_or(rest.len(), |(at, _)| at)].trim_end();
        if text.is_empty() {
            return None;
        }
        self.at = start + text.len();
        Some(Word { text, span: start..self.at, is_quoted: false })
    }

    /// Points at whatever comes next.
    pub(crate) fn expected(&self, wanted: &str) -> Problem {
        match self.rest().split_whitespace().next().filter(|_| !self.is_done()) {
            Some(found) => Problem::new(
                self.start()..self.start() + found.len(),
                format!("expected {wanted}, found `{found}`"),
            ),
            None => Problem::new(self.at..self.at, format!("expected {wanted}, found the end of the line")),
        }
    }

    fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start()
    }

    fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }
}
