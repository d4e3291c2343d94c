//! Spreadsheets as rule files.
//!
//! A file becomes sheets of cells, a sheet's header lays out a table, and the table's rows become definitions.

mod csv;
mod definitions;
pub(super) mod layout;
mod number;
#[cfg(feature = "xlsx")]
mod package;
pub(super) mod sheet;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::sync::Arc;

pub(super) use definitions::{Attributes, Definitions};

use super::file::{File, Refusal, refusal};
use super::report::Report;
use layout::Corner;
use sheet::Sheet;

/// The tables of kits, attributes and curves in a file.
pub(super) fn find(file: &File, report: &mut Report) -> Result<Vec<Definitions>, Refusal> {
    let help = "a table's header has `Kit`, `Attribute` or `Curve` above the names, and other headings beside it; \
                for Unreal's tables, use `statblock import`";
    let sheets = with_header(file, definitions::corner, help, report)?;
    Ok(sheets.into_iter().filter_map(|(sheet, source)| Definitions::new(sheet, source)).collect())
}

/// The sheets of a file on which `corner` finds a header, each with its source in the report.
/// `help` says what a header is.
pub(super) fn with_header(
    file: &File,
    corner: fn(&Sheet) -> Option<Corner>,
    help: &str,
    report: &mut Report,
) -> Result<Vec<(Arc<Sheet>, usize)>, Refusal> {
    let has_header = |sheet: &Sheet| corner(sheet).is_some();
    let (name, mut sheets) = match file {
        File::Toml(source) => (&source.name, Vec::new()),
        File::Csv(name, text) => (name, vec![csv::read(name, text, has_header)?]),
        File::Workbook(name, bytes) => (name, workbook(name, bytes)?),
        File::Refused(error) => return Err(error.clone()),
    };
    sheets.retain(|sheet| !sheet.rows.is_empty());
    if !sheets.iter().any(has_header) {
        let message =
            if sheets.is_empty() { "this file has no cells to read" } else { "this file has no header" };
        return Err(refusal(name, message, help));
    }
    let mut found = Vec::new();
    for sheet in sheets.into_iter().map(Arc::new) {
        let source = report.add_grid(sheet.name.clone(), sheet.clone());
        if has_header(&sheet) {
            found.push((sheet, source));
        } else {
            let help = format!("if that is meant, begin its name with `#`; {help}");
            report.note(sheet::whole(source), "this sheet has no header, so it is skipped", &help);
        }
    }
    Ok(found)
}

#[cfg(feature = "xlsx")]
use xlsx::read as workbook;

#[cfg(not(feature = "xlsx"))]
fn workbook(name: &str, _: &[u8]) -> Result<Vec<Sheet>, Refusal> {
    let help = "turn on the cargo feature `xlsx` of statblock, or save each sheet as CSV";
    Err(refusal(name, "this build of statblock cannot read xlsx workbooks", help))
}
