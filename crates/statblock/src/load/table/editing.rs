//! A table file as an editor needs it: what the file says, and in which cells.

use std::sync::Arc;

use super::{Stats, column, csv, subject};
use crate::load::Layer;
use crate::load::report::Report;
use crate::load::schema::Form;
use crate::load::tree::{Node, Place, Value};

pub struct Tables {
    /// As the top of a TOML file would say it. A place is a sheet's `source`, a row and a column.
    pub tree: Node,
    pub sheets: Vec<Cells>,
    /// Of a CSV file, with the byte at which its rows begin.
    pub separator: Option<(char, usize)>,
}

/// A sheet that has a header. Rows and columns count from 0.
pub struct Cells {
    pub name: Arc<str>,
    pub source: usize,
    /// Of each row.
    pub form: Form,
    pub header_row: usize,
    pub names_column: usize,
    /// The row, column and text of each cell that is not empty.
    pub cells: Vec<(usize, usize, Arc<str>)>,
}

/// Whether a column can give this key of a definition.
pub fn fits_cell(form: Form, key: &str) -> bool {
    column::cell_at(form, &[key.into()]).is_some()
}

/// Reads the one file of a layer, as far as its mistakes allow. `declared` has what its headings may name, each as the
/// keys that lead to it from the top of a file.
pub fn tables(layer: &Layer, declared: &[Vec<Box<str>>]) -> Option<Tables> {
    let file = layer.first_file()?;
    let report = &mut Report::default();
    let table = |inner, key: &str| Node::new(Value::Table([(key.into(), inner)].into()), Place::NOWHERE);
    let declared: Vec<Node> = declared
        .iter()
        .map(|path| path.iter().rev().fold(Node::empty_table(), |inner, key| table(inner, key)))
        .collect();
    let stats = Stats::of(declared.iter());
    let mut tree = Node::empty_table();
    let mut sheets = Vec::new();
    for found in super::find(file, report).ok()? {
        found.add_to(&mut tree, &stats, report);
        let cells = found.sheet.rows.iter().flat_map(|row| &row.cells);
        sheets.push(Cells {
            name: found.sheet.name.clone(),
            source: found.source,
            form: found.subject.form,
            header_row: found.corner.cell(&found.sheet).row,
            names_column: found.corner.column,
            cells: cells.map(|cell| (cell.row, cell.column, cell.text.clone())).collect(),
        });
    }
    let separator = file.name_and_text().map(|(_, text)| {
        let separator = csv::separator(text, &[subject::corner]).unwrap_or(',');
        (separator, text.len() - csv::without_hint(text).len())
    });
    Some(Tables { tree, sheets, separator })
}
