//! A table file as a tree. The loader says what each cell means, and this finds the bytes of each.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use statblock::Layer;
use statblock::editing::{self, Cells, Form, Place, Tables, Value, fold};

use crate::tree::{Entry, Node, Quoting, Text};

/// A name that a heading may have, as the keys that lead to it from the top of a file.
pub(crate) type Declared = Vec<Box<str>>;

/// On average. An edit has its run of rows read again.
const ROWS_PER_RUN: u32 = 29;

/// A sheet's source, a row and a column.
type Address = (usize, usize, usize);

#[derive(Debug, Default)]
pub(crate) struct Sheet {
    /// The bytes of each cell that has some, without its quotes.
    cells: BTreeMap<Address, Range<usize>>,
    /// By source.
    headers: BTreeMap<usize, Header>,
    /// Of a CSV file.
    separator: char,
    /// A workbook has no text of its own. This stands in, with a line for each cell.
    pub listing: Option<String>,
}

#[derive(Debug)]
struct Header {
    name: String,
    row: usize,
    names_column: usize,
    form: Form,
}

/// `layer` has the one file, and `text` is the text of that file unless the file is a workbook.
pub(crate) fn read(layer: &Layer, text: &str, declared: &[Declared]) -> Option<(Sheet, Node)> {
    let tables = |layer: &Layer| editing::tables(layer, declared);
    let mut text = Cow::Borrowed(text);
    let Tables { tree, sheets, separator } = tables(layer).or_else(|| {
        text = without_lone_quotes(&text).into();
        tables(&Layer::new().file(layer.files().next()?.0, &text))
    })?;
    let text = &*text;
    let mut sheet = Sheet::default();
    for Cells { name, source, form, header_row, names_column, cells } in sheets {
        sheet.headers.insert(source, Header { name: name.to_string(), row: header_row, names_column, form });
        if let Some((separator, start)) = separator {
            sheet.separator = separator;
            let mark = text.len() - text.trim_start_matches('\u{feff}').len();
            let fields = fields(text, mark + start, separator).into_iter();
            sheet.cells.extend(fields.map(|(row, column, span)| ((source, row, column), span)));
            continue;
        }
        let listing = sheet.listing.get_or_insert_default();
        for (row, column, text) in cells {
            sheet.cells.insert((source, row, column), listing.len()..listing.len() + text.len());
            listing.extend([&*text.replace(['\r', '\n'], " "), "\n"]);
        }
    }
    let tree =
        Locator { sheet: &sheet, text: sheet.listing.as_deref().unwrap_or(text) }.node(&tree, &mut None);
    Some((sheet, tree))
}

/// The loader refuses a whole file for one quote that is not closed yet. A space keeps every byte in its place.
fn without_lone_quotes(text: &str) -> String {
    let mend = |line: &str| match line.rsplit_once('"') {
        Some((before, after)) if before.matches('"').count() % 2 == 0 => [before, after].join(" "),
        _ => line.to_owned(),
    };
    text.split_inclusive('\n').map(mend).collect()
}

/// The row, the column and the bytes of each field that is not blank.
fn fields(text: &str, start: usize, separator: char) -> Vec<(usize, usize, Range<usize>)> {
    let mut fields = Vec::new();
    let (mut row, mut column, mut at) = (0, 0, start);
    while at < text.len() {
        let first = text.len() - text[at..].trim_start_matches(' ').len();
        let mut end = first;
        while let Some(length) = text[end..].strip_prefix('"').and_then(|inside| inside.find('"')) {
            end += length + 2;
        }
        end = text[end..].find([separator, '\r', '\n']).map_or(text.len(), |length| end + length);
        let field = text[first..end].trim_end();
        let inside = field.strip_prefix('"').and_then(|field| field.strip_suffix('"'));
        if !field.is_empty() {
            let start = first + usize::from(inside.is_some());
            fields.push((row, column, start..start + inside.unwrap_or(field).len()));
        }
        (row, column) = if text[end..].starts_with(separator) { (row, column + 1) } else { (row + 1, 0) };
        at = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
    }
    fields
}

impl Sheet {
    /// The bytes of a CSV file up to its first row, and then those of each run of rows. Each run can be read with only
    /// the first part before it. A table of curves has no runs, as its names may be its headings.
    pub(crate) fn runs(&self, text: &str) -> Option<Vec<Range<usize>>> {
        let header = self.headers.values().next().filter(|header| header.form != Form::Curve)?;
        let names = self
            .cells
            .iter()
            .filter(|&(&(_, row, column), _)| row > header.row && column == header.names_column);
        // Where a run begins depends on its first name alone, so a new row leaves the other runs as they were.
        let begins_run = |name: &str| {
            name.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
                % ROWS_PER_RUN
                == 0
        };
        let rows = names.filter(|(_, name)| begins_run(&text[(*name).clone()])).map(|(&(_, row, _), _)| row);
        let start_of = |row: usize| {
            let (_, first) = self.cells.range((0, row, 0)..).next()?;
            Some(line_start(text, first.start))
        };
        let starts = [header.row + 1].into_iter().chain(rows).map(|row| start_of(row).unwrap_or(text.len()));
        let mut bounds: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
        bounds.dedup();
        Some(bounds.array_windows().map(|&[start, end]| start..end).collect())
    }

    /// A row with a value under every heading. The loader says what a heading means only if it has a value.
    pub(crate) fn full_row(&self) -> String {
        let header = self.headers.values().next().map(|header| header.row);
        let headings = self.cells.keys().take_while(|&&(_, row, _)| Some(row) <= header);
        let columns = headings.map(|&(_, _, column)| column + 1).max().unwrap_or(0);
        vec!["1"; columns].join(&self.separator.to_string())
    }

    pub(crate) fn has_header(&self) -> bool {
        !self.headers.is_empty()
    }

    /// Rows and columns count from 0. A workbook's sheets are called `book.xlsx[Kits]`.
    pub(crate) fn cell(&self, sheet: &str, row: usize, column: usize) -> Option<Range<usize>> {
        let (&source, _) = self.headers.iter().find(|(_, header)| header.name == sheet)?;
        self.cells.get(&(source, row, column)).cloned()
    }

    /// The name of the sheet that has a byte, and the byte's cell as `C4`.
    pub(crate) fn address(&self, offset: usize) -> Option<(&str, String)> {
        let (&(source, row, column), _) = self.cells.iter().find(|(_, span)| span.contains(&offset))?;
        Some((&self.headers.get(&source)?.name, editing::address(row, column)))
    }

    /// If the byte is in a heading: the form of the table's rows, and the heading's bytes.
    pub(crate) fn heading_at(&self, offset: usize) -> Option<(Form, Range<usize>)> {
        self.headers.iter().find_map(|(&source, header)| {
            let mut headings = self.cells.range((source, header.row, 0)..(source, header.row + 1, 0));
            let (_, span) = headings.find(|(_, span)| span.start <= offset && offset <= span.end)?;
            Some((header.form, span.clone()))
        })
    }

    /// The whole rows between the header and the row that has a byte. That row can be read without them.
    pub(crate) fn rows_before(&self, text: &str, offset: usize) -> Range<usize> {
        let Some(header) = self.headers.values().next() else { return 0..0 };
        let body = self.cells.iter().filter(|&(&(_, row, _), span)| row > header.row && span.start <= offset);

        let mut row_starts = body.map(|(&(_, row, _), span)| (row, span.start)).collect::<Vec<_>>();
        row_starts.dedup_by_key(|(row, _)| *row);
        match row_starts[..] {
            [(_, first), .., (_, last)] => line_start(text, first)..line_start(text, last),
            _ => 0..0,
        }
    }

    /// The end of the row that has a byte. A quoted cell may have several lines.
    pub(crate) fn row_end(&self, text: &str, offset: usize) -> usize {
        let row = self.cells.iter().rev().find(|(_, span)| span.start <= offset).map(|(&(_, row, _), _)| row);
        let ends =
            self.cells.iter().filter(|&(&(_, known, _), _)| Some(known) == row).map(|(_, span)| span.end);
        let last = ends.fold(offset, usize::max);
        text[last..].find(['\r', '\n']).map_or(text.len(), |length| last + length)
    }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind(['\r', '\n']).map_or(0, |end| end + 1)
}

struct Locator<'a> {
    sheet: &'a Sheet,
    text: &'a str,
}

impl Locator<'_> {
    /// In a list, `passed` is where the item before ended.
    fn node(&self, node: &editing::Node, passed: &mut Option<usize>) -> Node {
        match &node.value {
            Value::Table(_) => {
                let entry = |(name, field): (&std::sync::Arc<str>, &editing::Node)| Entry {
                    name: name.to_string(),
                    keys: Vec::from_iter(self.key(name, field)),
                    value: self.node(field, &mut None),
                };
                Node::Table(node.fields().map(entry).collect())
            }
            Value::List(items) => {
                let passed = &mut Some(0);
                Node::List(items.iter().map(|item| self.node(item, passed)).collect())
            }
            Value::Number(number) if passed.is_some() => {
                let value = Value::Text(number.to_string().into());
                self.node(&editing::Node { value, ..*node }, passed)
            }
            Value::Text(value) => {
                let found = self.in_cell(value, node.place, passed.unwrap_or(0));
                *passed = found.as_ref().map(|text| text.span.end).or(*passed);
                let found = found.or_else(|| self.in_heading(value, node.place));
                Node::Text(found.unwrap_or_else(|| Text::plain(value, 0, Quoting::Unwritten)))
            }
            Value::Flag(true) => Node::Text(Text::plain("true", 0, Quoting::Unwritten)),

            _ => self.cell(node.place).map_or(Node::Missing, Node::Text),
        }
    }

    /// A heading is the key of its cells. The name of a definition is in a cell itself.
    fn key(&self, name: &str, field: &editing::Node) -> Option<Text> {
        let place = field.key;
        let header = self.sheet.headers.get(&place.source)?;
        if place.end != header.names_column {
            return self.in_heading(name, place);
        }
        let cell = self.cell(place).filter(|_| place.start != header.row)?;
        // The row of a translation is named as in `abilities.Fireball.name`.
        let own = match header.form {
            Form::Translation => cell.value.find('.')? + 1..cell.value.rfind('.')?,
            _ => 0..cell.value.len(),
        };
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
        let is_name = letters(cell.value.get(own.clone())?) == letters(name);
        self.in_cell(name, place, cell.locate(own).start).filter(|_| is_name)
    }

    fn cell(&self, place: Place) -> Option<Text> {
        let span = self.sheet.cells.get(&(place.source, place.start, place.end))?;
        let written = &self.text[span.clone()];
        let mut cell = Text::plain(written, span.start, Quoting::Cell);
        let is_quoted = self.text[..span.start].ends_with('"');
        if written.contains(['"', '\u{a0}', '\u{202f}', '\u{2009}']) {
            cell.value.clear();
            let mut characters = written.char_indices().peekable();
            while let Some((at, c)) = characters.next() {
                characters.next_if(|&(_, next)| is_quoted && c == '"' && next == '"');
                cell.value.push(if matches!(c, '\u{a0}' | '\u{202f}' | '\u{2009}') { ' ' } else { c });
                cell.offsets.resize(cell.value.len(), span.start + at);
            }
        }
        Some(cell)
    }

    fn in_cell(&self, value: &str, place: Place, passed: usize) -> Option<Text> {
        let cell = self.cell(place)?;
        let from = cell.position(passed).unwrap_or(0);
        let start = from + cell.value.get(from..)?.find(value)?;
        let bytes = start..start + value.len();
        let offsets = cell.offsets.get(bytes.clone()).unwrap_or_default().to_vec();
        Some(Text { value: value.to_owned(), span: cell.locate(bytes), offsets, ..cell })
    }

    /// The heading above a cell, or the part of it beside a dot, that spells the name in any case and spacing.
    fn in_heading(&self, name: &str, place: Place) -> Option<Text> {
        let heading = self.cell(Place { start: self.sheet.headers.get(&place.source)?.row, ..place })?;
        let (written, folded) = (&heading.value, fold(name));
        let halves = written.find('.').into_iter().flat_map(|dot| [dot + 1..written.len(), 0..dot]);
        let part = std::iter::once(0..written.len())
            .chain(halves)
            .find(|part| fold(&written[part.clone()]) == folded)?;
        let span = heading.locate(part);
        Some(Text { value: name.to_owned(), offsets: vec![span.start; name.len()], span, ..heading })
    }
}
