//! Spreadsheets as rule files.
//!
//! A file becomes sheets of cells, a sheet's header lays out a table, and the table's rows become definitions.

#[cfg(feature = "xlsx")]
mod archive;
mod cell;
mod column;
mod csv;
mod definitions;
#[doc(hidden)]
pub(super) mod editing;
pub(super) mod layout;
mod number;
mod ranks;
pub(super) mod sheet;
mod subject;
mod translations;
#[cfg(feature = "xlsx")]
mod trim;
#[cfg(feature = "xlsx")]
mod xlsx;

use std::sync::Arc;

pub(super) use column::Stats;
pub(super) use definitions::Definitions;
use layout::Corner;
use sheet::Sheet;

use super::file::{File, Refusal, refusal};
use super::report::Report;

/// One way to find the header of a sheet.
pub(super) type FindCorner = fn(&Sheet) -> Option<Corner>;

/// A sheet that has a header.
pub(super) struct Headed {
    pub sheet: Arc<Sheet>,
    pub corner: Corner,
    /// Its index in the report.
    pub source: usize,
}

/// The tables of definitions in a file.
pub(super) fn find(file: &File, report: &mut Report) -> Result<Vec<Definitions>, Refusal> {
    let help = &format!(
        "a table's header has {} above the names, and other headings beside it; \
         for Unreal's tables, use `statblock import`",
        subject::HEADINGS
    );
    let sheets = sheets(file, &[subject::corner, Corner::of_unknown_kind])?;
    if !sheets.iter().any(|sheet| subject::corner(sheet).is_some())
        && let Some(error) = sheets.iter().find_map(subject::refusal_of_unknown_kind)
    {
        return Err(error);
    }
    let tables = with_header(file, sheets, &[subject::corner], help, report)?;
    Ok(tables.into_iter().filter_map(Definitions::new).collect())
}

/// Whether the start of a text has a header, with its headings separated as a CSV file's may be.
pub(super) fn looks_like_table(start: &str) -> bool {
    // Prose has commas too, so a header with unknown words needs a row of its width with a number.
    let has_regular_rows = |sheet: &Sheet| {
        let fields = sheet.rows.first().map(|row| row.fields);
        let mut rows = sheet.rows.iter().skip(1);
        let has_number = |row: &sheet::Row| row.cells.iter().any(layout::is_plain_number);
        Corner::of_unknown_kind(sheet)
            .filter(|_| rows.any(|row| Some(row.fields) == fields && has_number(row)))
    };
    let has_header =
        |sheet: &Sheet| subject::corner(sheet).filter(|corner| !sheet.rows[corner.row].cells[0].is_remark());
    csv::separator(start, &[has_header, has_regular_rows]).is_some()
}

/// The sheets of a file that have cells. The first of `finders` that finds a header decides a CSV file's separator.
pub(super) fn sheets(file: &File, finders: &[FindCorner]) -> Result<Vec<Sheet>, Refusal> {
    let mut sheets = match file {
        File::Toml(_) => Vec::new(),
        File::Csv(file) => vec![csv::read(&file.name, &file.text, finders)?],
        File::Workbook(name, bytes) => workbook(name, bytes)?,
        File::Refused(error) => return Err(error.clone()),
    };
    sheets.retain(|sheet| !sheet.rows.is_empty());
    Ok(sheets)
}

/// Those of a file's sheets that have a header, by the earliest of `finders` that finds any. `help` says what a
/// header is.
pub(super) fn with_header(
    file: &File,
    sheets: Vec<Sheet>,
    finders: &[FindCorner],
    help: &str,
    report: &mut Report,
) -> Result<Vec<Headed>, Refusal> {
    let Some(find_corner) = finders.iter().find(|find| sheets.iter().any(|sheet| find(sheet).is_some()))
    else {
        let message =
            if sheets.is_empty() { "this file has no cells to read" } else { "this file has no header" };
        return Err(refusal(file.name(), message, help));
    };
    let mut found = Vec::new();
    for sheet in sheets.into_iter().map(Arc::new) {
        let source = report.add_grid(sheet.name.clone(), sheet.clone());
        if let File::Csv(file) = file {
            let first = sheet.rows.iter().flat_map(|row| &row.cells).find(|cell| !cell.text.is_ascii());
            file.check_encoding(first.map_or(sheet::whole(source), |cell| cell.place(source)), report);
        }
        if let Some(corner) = find_corner(&sheet) {
            found.push(Headed { sheet, corner, source });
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
