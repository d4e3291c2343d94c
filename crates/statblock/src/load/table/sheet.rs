//! A grid of cells, whichever kind of file it came from.

use crate::base::limits;
use crate::base::names::Name;
use crate::load::diagnostic::Diagnostic;
use crate::load::file::{Refusal, refusal};
use crate::load::report::Grid;
use crate::load::tree::Place;

/// Cells on each side of a place, and bytes of each, that are more than a diagnostic shows of a row.
const SHOWN_CELLS: usize = 32;
const SHOWN_BYTES: usize = 512;

pub(in crate::load) struct Sheet {
    /// The file, and for a workbook the tab: `book.xlsx[Kits]`.
    pub name: Name,
    /// In order, and only those with something in them.
    pub rows: Vec<Row>,
    pub is_comma_separated: bool,
}

pub(in crate::load) struct Row {
    /// In order, without the empty ones. There is at least one.
    pub cells: Vec<Cell>,
    /// How many fields a CSV file has in this row, empty ones included.
    pub fields: usize,
}

pub(in crate::load) struct Cell {
    /// From 0, as is `column`.
    pub row: usize,
    pub column: usize,
    /// Trimmed, and never empty.
    pub text: Name,
    pub content: Content,
}

/// A CSV file has only text.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "xlsx"), expect(dead_code))]
pub(in crate::load) enum Content {
    Text,
    Number(f64),
    Date,
    /// A formula that was saved without its result.
    Uncalculated,
    /// A formula that was saved with 0 in place of its result.
    Placeholder,
    Merged,
}

impl Cell {
    /// A place in a sheet is a row and a column, where one in a text is a range of bytes.
    pub(in crate::load) fn place(&self, source: usize) -> Place {
        Place { source, start: self.row, end: self.column }
    }

    /// Whether it is what a spreadsheet shows for a failed formula, in any language: `#REF!`, `#WERT!`, `#N/A`.
    pub(super) fn is_error(&self) -> bool {
        self.text.strip_prefix('#').is_some_and(|code| {
            let is_unavailable = code == "NV" || code.chars().count() == 3 && code.contains('/');
            (code.ends_with(['!', '?']) || is_unavailable)
                && !code.contains(|c: char| c.is_lowercase() || c == ' ')
        })
    }

    pub(in crate::load) fn is_remark(&self) -> bool {
        self.text.starts_with('#') && !self.is_error()
    }
}

impl Row {
    /// `cells` are in the order of their rows, and then of their columns.
    #[cfg(any(feature = "save", feature = "xlsx"))]
    pub(in crate::load) fn group(cells: impl Iterator<Item = Cell>) -> Vec<Self> {
        let mut rows: Vec<Self> = Vec::new();
        for cell in cells {
            match rows.last_mut() {
                Some(last) if last.cells[0].row == cell.row => last.cells.push(cell),
                _ => rows.push(Self { cells: vec![cell], fields: 0 }),
            }
        }
        rows
    }

    pub(in crate::load) fn cell(&self, column: usize) -> Option<&Cell> {
        self.cells.binary_search_by_key(&column, |cell| cell.column).ok().map(|at| &self.cells[at])
    }
}

/// The place of a sheet as a whole.
pub(in crate::load) fn whole(source: usize) -> Place {
    Place { source, start: usize::MAX, end: 0 }
}

impl Grid for Sheet {
    fn point(&self, diagnostic: Diagnostic, place: Place) -> Diagnostic {
        let Ok(row) = self.rows.binary_search_by_key(&place.start, |row| row.cells[0].row) else {
            return diagnostic;
        };
        let (mut line, mut marked) = (String::new(), 0..0);
        let cells = &self.rows[row].cells;
        let first = cells.partition_point(|cell| cell.column < place.end).saturating_sub(SHOWN_CELLS);
        for cell in cells[first..].iter().take(2 * SHOWN_CELLS) {
            line += if line.is_empty() { "" } else { " | " };
            let start = line.len();
            line += &cell.text[..cell.text.floor_char_boundary(SHOWN_BYTES)].replace(['\r', '\n'], " ");
            if cell.column == place.end {
                marked = start..line.len();
            }
        }
        diagnostic
            .pointing(&line, place.start + 1, marked)
            .in_cell(place.end + 1, address(place.start, place.end))
    }

    fn comments(&self) -> Vec<String> {
        // A CSV file splits a typed list of codes at its commas.
        let joined = |row: &Row| row.cells.iter().map(|cell| &*cell.text).collect::<Vec<_>>().join(",");
        self.rows.iter().filter(|row| row.cells[0].is_remark()).map(joined).collect()
    }
}

/// `C4` for row 3 and column 2.
pub fn address(row: usize, column: usize) -> String {
    let (mut address, mut rest) = ((row + 1).to_string(), Some(column));
    while let Some(column) = rest {
        address.insert(0, char::from(b'A' + (column % 26) as u8));
        rest = (column / 26).checked_sub(1);
    }
    address
}

/// Takes away what pasting from a web page or a chat leaves in a cell unseen.
fn tidy(text: &str) -> Name {
    let is_blank =
        |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}');
    text.trim_matches(is_blank).replace(['\u{a0}', '\u{202f}', '\u{2009}'], " ").into()
}

/// What one file has used of its limits.
#[derive(Default)]
pub(in crate::load) struct Usage {
    cells: usize,
    bytes: usize,
}

impl Usage {
    /// Counts a cell, and gives its text unless it is blank.
    pub(in crate::load) fn admit(&mut self, file: &str, saved: &str) -> Result<Option<Name>, Refusal> {
        if saved.is_empty() {
            return Ok(None);
        }
        let text = Some(tidy(saved)).filter(|text| !text.is_empty());
        self.cells += usize::from(text.is_some());
        // Spaces count, or millions of a workbook's cells could share one long run of them.
        self.bytes += saved.len();
        let message = if self.cells > limits::CELLS {
            format!("this file has more than {} filled cells", limits::CELLS)
        } else if self.bytes > limits::FILE_BYTES {
            format!("the cells of this file hold more than {} MiB of text", limits::FILE_BYTES >> 20)
        } else {
            return Ok(text);
        };
        Err(refusal(file, &message, "split it into several files"))
    }
}
