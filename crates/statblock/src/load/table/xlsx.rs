//! From an Excel workbook to sheets. Formulas are not calculated: a cell is the result that was saved with it.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::package::{self, Element, Package, Step, damaged};
use super::sheet::{Cell, Content, Row, Sheet, Usage, tidy};
use crate::limits;
use crate::load::file::{Refusal, refusal};
use crate::names::Name;

/// The sheets, but for those whose name begins with `#`.
pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Vec<Sheet>, Refusal> {
    let archive = package::open(name, bytes)?;
    let mut package = Package::new(name, &archive)?;
    let main = package.links("")?.into_values().find(|link| link.kind == "officeDocument");
    let main = main.ok_or_else(|| damaged(name, "it lists no sheets"))?.path;
    let links = package.links(&main)?;
    let part = |kind: &str| links.values().find(|link| link.kind == kind).map(|link| &link.path);
    let mut book = Book { name, strings: Vec::new(), is_date: Vec::new(), usage: Usage::default() };
    if let Some(path) = part("sharedStrings") {
        book.read_strings(&mut package, path)?;
    }
    if let Some(path) = part("styles") {
        book.read_styles(&mut package, path)?;
    }
    let mut sheets = Vec::new();
    for (tab, id) in tabs(name, &mut package, &main)? {
        let link = links.get(&id).ok_or_else(|| damaged(name, &format!("the sheet `{tab}` is missing")))?;
        if link.kind == "worksheet" && !tab.trim_start().starts_with('#') {
            let rows = book.rows(&mut package, &link.path)?;
            sheets.push(Sheet { name: format!("{name}[{tab}]").into(), rows, is_comma_separated: false });
        }
    }
    Ok(sheets)
}

/// The name and the link of each sheet.
fn tabs(name: &str, package: &mut Package<'_>, path: &str) -> Result<Vec<(String, String)>, Refusal> {
    let mut tabs = Vec::new();
    package.walk(path, |step| {
        if let Step::Open("sheet", sheet) = step {
            let tab = sheet.get("name").filter(|tab| tab.len() <= limits::NAME_BYTES);
            tabs.push(tab.zip(sheet.get("id")).ok_or_else(|| damaged(name, "a sheet has no valid name"))?);
        }
        if tabs.len() > limits::SHEETS {
            let message = format!("this workbook has more than {} sheets", limits::SHEETS);
            return Err(refusal(name, &message, "split it into several files"));
        }
        Ok(())
    })?;
    Ok(tabs)
}

struct Book<'a> {
    name: &'a str,
    /// Texts that cells refer to by number.
    strings: Vec<Name>,
    /// By style. A date is stored as a plain number, such as the 45413 that `1.5` becomes in a German Excel.
    is_date: Vec<bool>,
    usage: Usage,
}

/// A cell while its element is open.
#[derive(Default)]
struct Pending {
    kind: Option<String>,
    style: usize,
    has_formula: bool,
}

impl Book<'_> {
    fn read_strings(&mut self, package: &mut Package<'_>, path: &str) -> Result<(), Refusal> {
        let (mut value, mut usage) = (Gathered::default(), Usage::default());
        package.walk(path, |step| {
            value.follow(&step);
            if let Step::Close("si") = step {
                let text = value.take();
                usage.count(self.name, &text)?;
                self.strings.push(text);
            }
            Ok(())
        })
    }

    fn read_styles(&mut self, package: &mut Package<'_>, path: &str) -> Result<(), Refusal> {
        let (mut custom, mut section) = (BTreeMap::new(), String::new());
        let id = |element: &Element<'_>| element.get("numFmtId").and_then(|id| id.parse::<u32>().ok());
        package.walk(path, |step| {
            match step {
                Step::Open(name @ ("numFmts" | "cellStyleXfs" | "cellXfs" | "dxfs"), _) => {
                    name.clone_into(&mut section)
                }
                Step::Open("numFmt", format) if section == "numFmts" => {
                    custom.extend(id(&format).zip(format.get("formatCode").as_deref().map(shows_date)));
                }
                Step::Open("xf", style) if section == "cellXfs" => {
                    let id = id(&style).unwrap_or(0);
                    let built_in = matches!(id, 14..=22 | 27..=36 | 45..=47 | 50..=58);
                    self.is_date.push(custom.get(&id).copied().unwrap_or(built_in));
                }
                _ => {}
            }
            Ok(())
        })
    }

    fn rows(&mut self, package: &mut Package<'_>, path: &str) -> Result<Vec<Row>, Refusal> {
        let (mut cells, mut merged) = (BTreeMap::new(), BTreeSet::new());
        let (mut pending, mut value) = (Pending::default(), Gathered::default());
        // Counted from 1. A row or a cell without an address follows the one before.
        let (mut row, mut column) = (0, 0);
        let name = self.name;
        let misplaced = || damaged(name, &format!("`{path}` has a cell without a valid address"));
        package.walk(path, |step| {
            value.follow(&step);
            match step {
                Step::Open("row", element) => {
                    row = element.get("r").map_or(Some(row + 1), |r| row_number(&r)).ok_or_else(misplaced)?;
                    column = 0;
                }
                Step::Open("c", element) => {
                    let at = element.get("r").map_or(Some((row, column + 1)), |r| position(&r));
                    (row, column) = at.filter(|(row, _)| *row > 0).ok_or_else(misplaced)?;
                    let style = element.get("s").and_then(|style| style.parse().ok()).unwrap_or(0);
                    pending = Pending { kind: element.get("t"), style, has_formula: false };
                    value = Gathered::default();
                }
                Step::Open("f", _) => pending.has_formula = true,
                Step::Close("c") => {
                    let (text, content) = self.content(&pending, value.take())?;
                    let (row, column) =
                        row.checked_sub(1).zip(column.checked_sub(1)).ok_or_else(misplaced)?;
                    if !text.is_empty() {
                        self.usage.count(name, &text)?;
                        cells.insert((row, column), Cell { row, column, text, content });
                    }
                }
                Step::Open("mergeCell", element) => {
                    let first = element.get("ref").and_then(|range| position(range.split_once(':')?.0));
                    merged.extend(first.map(|(row, column)| (row - 1, column - 1)));
                }
                _ => {}
            }
            Ok(())
        })?;
        let mut rows: Vec<Row> = Vec::new();
        for (at, mut cell) in cells {
            if merged.contains(&at) {
                cell.content = Content::Merged;
            }
            match rows.last_mut() {
                Some(last) if last.cells[0].row == cell.row => last.cells.push(cell),
                _ => rows.push(Row { cells: vec![cell], fields: 0 }),
            }
        }
        Ok(rows)
    }

    fn content(&self, cell: &Pending, saved: Name) -> Result<(Name, Content), Refusal> {
        let invalid = || damaged(self.name, &format!("a cell has the invalid value `{saved}`"));
        Ok(match cell.kind.as_deref().unwrap_or("n") {
            "str" | "inlineStr" | "e" => (saved, Content::Text),
            _ if saved.is_empty() && cell.has_formula => ("=".into(), Content::Uncalculated),
            _ if saved.is_empty() => (saved, Content::Text),
            "s" => {
                let text = saved.parse().ok().and_then(|index: usize| self.strings.get(index));
                (text.ok_or_else(invalid)?.clone(), Content::Text)
            }
            "b" => (if matches!(&*saved, "0" | "false") { "FALSE" } else { "TRUE" }.into(), Content::Text),
            "d" => (saved, Content::Date),
            _ if self.is_date.get(cell.style) == Some(&true) => (saved, Content::Date),
            _ => {
                let number =
                    saved.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(invalid)?;
                (number.to_string().into(), Content::Number(number))
            }
        })
    }
}

/// Gathers a cell's value, or a text from its runs.
#[derive(Default)]
struct Gathered {
    text: String,
    is_open: bool,
    /// In the reading aid of a Japanese text.
    is_phonetic: bool,
}

impl Gathered {
    fn follow(&mut self, step: &Step<'_>) {
        match step {
            Step::Open("v" | "t", _) => self.is_open = true,
            Step::Close("v" | "t") => self.is_open = false,
            Step::Open("rPh", _) => self.is_phonetic = true,
            Step::Close("rPh") => self.is_phonetic = false,
            Step::Text(text) if self.is_open && !self.is_phonetic => self.text += text,
            _ => {}
        }
    }

    fn take(&mut self) -> Name {
        // Excel spells out a carriage return.
        tidy(&mem::take(&mut self.text).replace("_x000D_", "\r"))
    }
}

/// The row and column of an address such as `C4`, counted from 1.
fn position(address: &str) -> Option<(usize, usize)> {
    let (letters, digits) = address.split_at(address.find(|c: char| !c.is_ascii_uppercase())?);
    let column = || letters.bytes().fold(0, |column, letter| column * 26 + usize::from(letter - b'A') + 1);
    row_number(digits).zip((1..=3).contains(&letters.len()).then(column))
}

fn row_number(digits: &str) -> Option<usize> {
    digits.parse().ok().filter(|row| (1..1 << 30).contains(row))
}

/// Whether a number format has a part of a date or a time, outside its literal text, colours and conditions.
fn shows_date(format: &str) -> bool {
    let mut chars = format.chars().map(|c| c.to_ascii_lowercase());
    while let Some(c) = chars.next() {
        match c {
            'd' | 'm' | 'y' | 'h' | 's' => return true,
            '"' => _ = chars.find(|&c| c == '"'),
            '[' => _ = chars.find(|&c| c == ']'),
            '\\' | '_' | '*' => _ = chars.next(),
            _ => {}
        }
    }
    false
}
