//! From an Excel workbook to sheets. Formulas are not calculated: a cell is the result that was saved with it.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use super::archive::damaged;
use super::sheet::{Cell, Content, Row, Sheet, Usage};
use super::trim::trim;
use crate::load::file::Refusal;

/// The sheets, but for those whose name begins with `#`.
pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Vec<Sheet>, Refusal> {
    let trimmed = trim(name, bytes)?;
    let xlsx = Xlsx::new(Cursor::new(trimmed.bytes)).map_err(|error| damaged(name, &error.to_string()))?;
    let mut book =
        Book { name, xlsx, awaits_calculation: trimmed.awaits_calculation, usage: Usage::default() };
    let mut sheets = Vec::new();
    for (index, title) in trimmed.sheet_names.iter().enumerate() {
        let rows = book.rows(&index.to_string(), title)?;
        sheets.push(Sheet { name: format!("{name}[{title}]").into(), rows, is_comma_separated: false });
    }
    Ok(sheets)
}

struct Book<'a> {
    name: &'a str,
    xlsx: Xlsx<Cursor<Vec<u8>>>,
    awaits_calculation: bool,
    usage: Usage,
}

impl Book<'_> {
    /// Takes one cell at a time. A range would allocate every empty cell between the first and the last.
    fn rows(&mut self, key: &str, title: &str) -> Result<Vec<Row>, Refusal> {
        let name = self.name;
        let unreadable =
            |error: XlsxError| damaged(name, &format!("the sheet `{title}` is damaged ({error})"));
        let mut reader = self.xlsx.worksheet_cells_reader(key).map_err(unreadable)?;
        let mut cells = BTreeMap::new();
        while let Some(record) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
            let (saved, content) = match record.value {
                DataRef::Empty if record.formula.is_some() => ("=".into(), Content::Uncalculated),
                DataRef::Float(0.0) if record.formula.is_some() && self.awaits_calculation => {
                    ("0".into(), Content::Placeholder)
                }
                value => text_and_content(value),
            };
            if let Some(text) = self.usage.admit(name, &saved)? {
                let (row, column) = record.pos;
                cells.insert(record.pos, Cell { row: row as usize, column: column as usize, text, content });
            }
        }
        drop(reader);
        for merged in self.xlsx.merge_cells_by_sheet_name(key).map_err(unreadable)? {
            if let Some(cell) = cells.get_mut(&merged.start).filter(|_| merged.start != merged.end) {
                cell.content = Content::Merged;
            }
        }
        Ok(Row::group(cells.into_values()))
    }
}

fn text_and_content(value: DataRef<'_>) -> (String, Content) {
    match value {
        DataRef::Empty => (String::new(), Content::Text),
        DataRef::String(text) => (text, Content::Text),
        DataRef::SharedString(text) => (text.to_owned(), Content::Text),
        DataRef::Bool(flag) => (if flag { "TRUE" } else { "FALSE" }.into(), Content::Text),
        DataRef::Int(number) => (number.to_string(), Content::Number(number as f64)),
        DataRef::Float(number) if number.is_finite() => (number.to_string(), Content::Number(number)),
        // What a spreadsheet shows for a number that it cannot hold.
        DataRef::Float(_) => ("#NUM!".into(), Content::Text),
        DataRef::Error(error) => (error.to_string(), Content::Text),
        DataRef::DateTime(time) => (time.as_f64().to_string(), Content::Date),
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => (text, Content::Date),
    }
}
