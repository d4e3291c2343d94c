//! Between bytes and lines.

use std::ops::Range;

/// The lines of a text, counted from 0. A line ends in LF, CRLF or CR.
#[derive(Debug)]
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    /// Finds where each line begins.
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends_line =
            |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        let starts = [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at + 1));
        Self { text, starts: starts.collect() }
    }

    /// The bytes of a line, without its ending. Past the last line, that is the end of the text.
    pub fn span(&self, line: usize) -> Range<usize> {
        let start_of = |line: usize| self.starts.get(line).copied().unwrap_or(self.text.len());
        let start = start_of(line);
        start..start + self.text[start..start_of(line.saturating_add(1))].trim_end_matches(['\r', '\n']).len()
    }

    /// The line that holds a byte, with the part of that line before the byte.
    pub fn find(&self, offset: usize) -> (usize, &'a str) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        (line, &self.text[self.starts[line]..offset])
    }

    /// The byte at a column, where `width` gives the columns of a character. A column past the end of its line is the
    /// end of the line.
    pub fn offset(&self, line: usize, column: usize, width: fn(char) -> usize) -> usize {
        let span = self.span(line);
        let mut passed = 0;
        let mut characters = self.text[span.clone()].char_indices();
        let found = characters.find(|&(_, c)| {
            passed += width(c);
            passed > column
        });
        found.map_or(span.end, |(at, _)| span.start + at)
    }

    pub(crate) fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.starts.len()).map(|line| self.span(line))
    }
}
