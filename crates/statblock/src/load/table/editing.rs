//! A table file as an editor needs it: what the file says, and in which cells.

use std::sync::Arc;

use super::{Attributes, csv, definitions};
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
    /// The row, column and text of each cell that is not empty.
    pub cells: Vec<(usize, usize, Arc<str>)>,
}

/// Reads the one file of a layer, as far as its mistakes allow. Its headings may name any of `attributes`.
pub fn tables<'a>(layer: &Layer, attributes: impl Iterator<Item = &'a str>) -> Option<Tables> {
    let file = layer.first_file()?;
    let report = &mut Report::default();
    let table = |fields| Node::new(Value::Table(fields), Place::NOWHERE);
    let attributes = table(attributes.map(|name| (name.into(), Node::empty_table())).collect());
    let declared = table([("attributes".into(), attributes)].into());
    let attributes = Attributes::of([&declared].into_iter());
    let mut tree = Node::empty_table();
    let mut sheets = Vec::new();
    for found in super::find(file, report).ok()? {
        found.add_to(&mut tree, &attributes, report);
        let cells = found.sheet.rows.iter().flat_map(|row| &row.cells);
        sheets.push(Cells {
            name: found.sheet.name.clone(),
            source: found.source,
            form: found.form,
            header_row: found.corner.cell(&found.sheet).row,
            cells: cells.map(|cell| (cell.row, cell.column, cell.text.clone())).collect(),
        });
    }
    let separator = file.name_and_text().map(|(_, text)| {
        let separator = csv::separator(text, &[definitions::corner]).unwrap_or(',');
        (separator, text.len() - csv::without_hint(text).len())
    });
    Some(Tables { tree, sheets, separator })
}
