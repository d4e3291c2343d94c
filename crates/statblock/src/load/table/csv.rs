//! From separated text to a sheet, with its rows numbered as a spreadsheet program shows them.

use super::FindCorner;
use super::sheet::{Cell, Content, Row, Sheet, Usage, address};
use crate::base::limits;
use crate::base::names::Name;
use crate::load::file::{Refusal, refusal};

pub(in crate::load) const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

pub(super) fn read(name: &Name, text: &str, finders: &[FindCorner]) -> Result<Sheet, Refusal> {
    let (sheet, outcome) =
        parse(name, without_hint(text), separator(text, finders).unwrap_or(','), usize::MAX);
    outcome.map(|()| sheet)
}

/// The separator under which a header is found, by the earliest of `finders` that finds any. Counting separators
/// would be misled by decimal commas, lists and formulas.
pub(super) fn separator(text: &str, finders: &[FindCorner]) -> Option<char> {
    let text = without_hint(text);
    finders.iter().find_map(|find| {
        let top = |separator| parse(&"".into(), text, separator, limits::HEADER_ROWS).0;
        SEPARATORS.into_iter().find(|&separator| text.contains(separator) && find(&top(separator)).is_some())
    })
}

/// Excel's `sep=` line is not one of the rows that it shows.
pub(super) fn without_hint(text: &str) -> &str {
    match text.strip_prefix("sep=") {
        Some(rest) => after_line_end(rest.trim_start_matches(|c| c != '\r' && c != '\n')),
        None => text,
    }
}

/// The rows up to the first fault, and that fault.
fn parse(name: &Name, text: &str, separator: char, most_rows: usize) -> (Sheet, Result<(), Refusal>) {
    let mut parser = Parser { name, rest: text, separator, row: 0, usage: Usage::default() };
    let (mut rows, mut outcome) = (Vec::new(), Ok(()));
    while !parser.rest.is_empty() && rows.len() < most_rows && outcome.is_ok() {
        outcome = parser.row().map(|row| rows.extend((!row.cells.is_empty()).then_some(row)));
    }
    (Sheet { name: name.clone(), rows, is_comma_separated: separator == ',' }, outcome)
}

struct Parser<'a> {
    name: &'a str,
    rest: &'a str,
    separator: char,
    row: usize,
    usage: Usage,
}

impl Parser<'_> {
    fn row(&mut self) -> Result<Row, Refusal> {
        let mut row = Row { cells: Vec::new(), fields: 0 };
        loop {
            self.skip_blanks(&mut row);
            let field = self.field(row.fields)?;
            if let Some(text) = self.usage.admit(self.name, &field)? {
                row.cells.push(Cell { row: self.row, column: row.fields, text, content: Content::Text });
            }
            row.fields += 1;
            let Some(rest) = self.rest.strip_prefix(self.separator) else { break };
            self.rest = rest;
        }
        self.rest = after_line_end(self.rest);
        self.row += 1;
        Ok(row)
    }

    /// Passes spaces and empty fields, and empty rows until this one has a cell. An export can hold millions.
    fn skip_blanks(&mut self, row: &mut Row) {
        let (mut rest, separator, is_empty) =
            (self.rest.as_bytes(), self.separator as u8, row.cells.is_empty());
        loop {
            rest = match rest {
                [b' ', after @ ..] => after,
                [byte, after @ ..] if *byte == separator => {
                    row.fields += 1;
                    after
                }
                [b'\r', b'\n', after @ ..] | [b'\r' | b'\n', after @ ..] if is_empty => {
                    (self.row, row.fields) = (self.row + 1, 0);
                    after
                }
                _ => break,
            };
        }
        self.rest = &self.rest[self.rest.len() - rest.len()..];
    }

    fn field(&mut self, column: usize) -> Result<String, Refusal> {
        let start = self.rest;
        let (mut field, mut rest) = (String::new(), start);
        // Two quotes in a row end one part and begin the next, and stand for one quote.
        while let Some(inside) = rest.strip_prefix('"') {
            let (part, after) = inside.split_once('"').ok_or_else(|| self.unclosed(start, column))?;
            field += part;
            field.extend(after.starts_with('"').then_some('"'));
            rest = after;
        }
        let (tail, after) = rest.split_at(rest.find([self.separator, '\r', '\n']).unwrap_or(rest.len()));
        // A stray quote has run on to the start of a later field, and swallowed the rows between.
        if !tail.trim().is_empty() && field.contains(['\r', '\n']) {
            return Err(self.unclosed(start, column));
        }
        self.rest = after;
        Ok(field + tail)
    }

    fn unclosed(&self, field: &str, column: usize) -> Refusal {
        let error =
            refusal(self.name, "this quote is never closed", "end the cell with `\"`, or remove the quote");
        let line = field.split(['\r', '\n']).next().unwrap_or_default();
        Box::new(error.pointing(line, self.row + 1, 0..1).in_cell(column + 1, address(self.row, column)))
    }
}

fn after_line_end(text: &str) -> &str {
    text.strip_prefix("\r\n").or(text.strip_prefix(['\r', '\n'])).unwrap_or(text)
}
