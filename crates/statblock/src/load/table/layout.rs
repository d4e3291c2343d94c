//! Finds the table on a sheet: its headings, and the named row of each definition.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use super::csv::SEPARATORS;
use super::number::{self, Decimal, Reading, is_digits};
use super::sheet::{Cell, Content, Row, Sheet, address};
use crate::base::limits;
use crate::load::code::Code;
use crate::load::report::Report;

/// Headings of columns that are for people, unless they name something in the rules.
const NOTES: [&str; 5] = ["note", "notes", "comment", "comments", "description"];
/// Names of rows that sum up the others.
const SUMMARIES: [&str; 4] = ["total", "totals", "sum", "average"];
pub(super) const SKIP: &str = "to have it skipped, begin it with `#`";

/// Where a header has the heading of the names, which may be blank.
#[derive(Clone, Copy)]
pub(in crate::load) struct Corner {
    /// An index of the sheet's rows, which leave out the empty ones.
    pub row: usize,
    pub column: usize,
}

impl Corner {
    /// The first such heading that has another beside it, which a title has not.
    pub(in crate::load) fn find(sheet: &Sheet, is_corner: impl Fn(&str) -> bool) -> Option<Self> {
        let rows = sheet.rows.iter().take(limits::HEADER_ROWS).enumerate();
        let mut rows = rows.filter(|(_, row)| row.cells.iter().filter(|cell| !cell.is_remark()).count() > 1);
        rows.find_map(|(row, Row { cells, .. })| {
            Some(Self { row, column: cells.iter().find(|cell| is_corner(&fold(&cell.text)))?.column })
        })
    }

    /// Above the sheet's first column, in the first row that has more than a title, if there are rows below that.
    pub(in crate::load) fn top_left(sheet: &Sheet) -> Option<Self> {
        let top = || {
            sheet
                .rows
                .iter()
                .take(limits::HEADER_ROWS)
                .enumerate()
                .filter(|(_, row)| !row.cells[0].is_remark())
        };
        let column = top().map(|(_, row)| row.cells[0].column).min()?;
        let (row, header) = top().find(|(_, row)| row.cells.iter().any(|cell| cell.column > column))?;
        // A corner that holds a separator has been split at the wrong one.
        let is_missplit = header.cell(column).is_some_and(|cell| cell.text.contains(SEPARATORS));
        // A number after empty columns is the first x of a table whose names are missing.
        let is_x = column > 0 && header.cell(column).is_some_and(is_plain_number);
        (row + 1 < sheet.rows.len() && !is_missplit && !is_x).then_some(Self { row, column })
    }

    /// Of a header that does not say what its table holds. A first row with a number is more likely a definition.
    pub(super) fn of_unknown_kind(sheet: &Sheet) -> Option<Self> {
        let has_words_only = |corner: &Self| !corner.headings(sheet).any(is_plain_number);
        Self::top_left(sheet).filter(has_words_only).or_else(|| Self::of_unreal(sheet))
    }

    /// Of a header as Unreal exports it.
    pub(in crate::load) fn of_unreal(sheet: &Sheet) -> Option<Self> {
        Self::find(sheet, |folded| matches!(folded, "---" | "name" | "rowname"))
    }

    /// `None` if it is blank.
    pub(in crate::load) fn text(self, sheet: &Sheet) -> Option<&str> {
        sheet.rows[self.row].cell(self.column).map(|cell| &*cell.text)
    }

    /// The cell to point at: the corner, or the first heading if the corner is blank.
    pub(in crate::load) fn cell(self, sheet: &Sheet) -> &Cell {
        let header = &sheet.rows[self.row];
        header.cell(self.column).unwrap_or(&header.cells[0])
    }

    pub(in crate::load) fn headings(self, sheet: &Sheet) -> impl Iterator<Item = &Cell> {
        sheet.rows[self.row].cells.iter().filter(move |cell| cell.column != self.column)
    }
}

/// Whether a cell is a number with either decimal sign.
pub(in crate::load) fn is_plain_number(cell: &Cell) -> bool {
    number::read(&cell.text, None) != Reading::NoNumber
}

/// A heading without what does not matter in it: letter case, spaces and underscores.
pub fn fold(heading: &str) -> String {
    heading.chars().filter(|c| !c.is_whitespace() && *c != '_').flat_map(char::to_lowercase).collect()
}

pub(in crate::load) fn is_notes(heading: &Cell) -> bool {
    heading.is_remark() || NOTES.contains(&&*fold(&heading.text))
}

/// Cells are matched with their headings by lane, which is the column unless the table was turned.
pub(in crate::load) struct Table<'a> {
    pub headings: BTreeMap<usize, &'a Cell>,
    lines: Vec<Line<'a>>,
    pub(super) decimal: Option<Decimal>,
    source: usize,
}

#[derive(Default)]
struct Line<'a> {
    name: Option<&'a Cell>,
    cells: Vec<(usize, &'a Cell)>,
}

/// One definition. `T` is what a heading means.
pub(in crate::load) struct Record<'a, T> {
    pub name: &'a Cell,
    pub values: Vec<Entry<'a, T>>,
}

pub(in crate::load) struct Entry<'a, T> {
    pub meaning: T,
    pub heading: &'a Cell,
    pub cell: &'a Cell,
}

impl<'a> Table<'a> {
    pub(in crate::load) fn new(sheet: &'a Sheet, corner: Corner, source: usize, report: &mut Report) -> Self {
        let (header, names) = (&sheet.rows[corner.row], corner.column);
        let line = |row: &'a Row| Line {
            name: row.cell(names),
            cells: row
                .cells
                .iter()
                .filter(|cell| cell.column != names)
                .map(|cell| (cell.column, cell))
                .collect(),
        };
        let texts = |row: &'a Row| row.cells.iter().map(|cell| (cell.column, &cell.text));
        let counts = |row: &&'a Row| !row.cell(names).unwrap_or(&row.cells[0]).is_remark();
        let below = sheet.rows[corner.row + 1..].iter().filter(counts);
        // Exports that were joined repeat their header.
        let body: Vec<&Row> = below.filter(|row| !texts(row).eq(texts(header))).collect();
        let mut headings = BTreeMap::new();
        headings.extend(line(header).cells);
        let mut table =
            Self { headings, lines: body.iter().copied().map(line).collect(), decimal: None, source };

        let values = table.lines.iter().flat_map(|line| &line.cells);
        let values =
            values.filter(|(lane, _)| table.headings.get(lane).is_some_and(|heading| !is_notes(heading)));
        let cells = values.map(|(_, cell)| *cell).chain(&header.cells);
        let typed = cells.filter(|cell| matches!(cell.content, Content::Text)).map(|cell| &*cell.text);
        table.decimal = Decimal::shown_by(typed, sheet.is_comma_separated.then_some(Decimal::Point));

        sheet.rows[..corner.row].iter().filter(counts).for_each(|row| table.check_title(&line(row), report));
        if sheet.is_comma_separated && body.iter().any(|row| row.fields <= header.fields) {
            let long = body.iter().filter(|row| row.fields > header.fields);
            long.for_each(|row| table.check_split_number(row, report));
        }
        table
    }

    /// Sorting a sheet together with its header leaves definitions above it.
    fn check_title(&self, line: &Line<'_>, report: &mut Report) {
        let is_value =
            |(lane, cell): &(usize, &Cell)| self.headings.contains_key(lane) && self.is_number(cell);
        if let Some(name) = line.name.filter(|_| line.cells.iter().any(is_value)) {
            let help = "move it below the header, or begin it with `#` if it is a title";
            report.warning(
                Code::StrayRow,
                name.place(self.source),
                "this row is above the header, so it is skipped",
                help,
            );
        }
    }

    /// A bare `1,5` in a comma-separated row is two cells, and pushes the rest under the wrong headings.
    fn check_split_number(&self, row: &Row, report: &mut Report) {
        let is_split = |[whole, fraction]: &&[Cell; 2]| {
            whole.column + 1 == fraction.column
                && is_digits(whole.text.trim_start_matches('-'))
                && is_digits(fraction.text.trim_end_matches('%'))
        };
        if let Some([whole, _]) = row.cells.array_windows().find(is_split) {
            let help =
                "if a number in it has a comma, put the number in quotes; otherwise remove the extra cells";
            report.error(whole.place(self.source), "this row has more cells than the header", help);
        }
    }

    /// The same table with its rows as columns.
    pub(super) fn turned(self) -> Self {
        let lanes =
            self.headings.iter().map(|(lane, name)| (*lane, Line { name: Some(name), cells: Vec::new() }));
        let mut lines = BTreeMap::<usize, Line<'_>>::new();
        lines.extend(lanes);
        let mut headings = BTreeMap::new();
        for (position, line) in self.lines.into_iter().enumerate() {
            headings.extend(line.name.map(|name| (position, name)));
            for (lane, cell) in line.cells {
                lines.entry(lane).or_default().cells.push((position, cell));
            }
        }
        let lines = lines.into_values().filter(|line| !line.name.is_some_and(is_notes)).collect();
        Self { headings, lines, ..self }
    }

    /// `meaning` gives `None` for a heading whose cells are to be skipped.
    pub(in crate::load) fn records<T: Clone + Eq + Hash>(
        &self,
        report: &mut Report,
        mut meaning: impl FnMut(&Cell, &mut Report) -> Option<T>,
    ) -> Vec<Record<'a, T>> {
        let (mut lanes, mut first_with) = (HashMap::new(), HashMap::new());
        for (&lane, &heading) in &self.headings {
            let meant = if heading.is_remark() { None } else { meaning(heading, report) };
            let first = meant.clone().map(|meant| *first_with.entry(meant).or_insert(heading));
            let earlier = first.filter(|first| !std::ptr::eq(*first, heading));
            if let Some(first) = earlier {
                let message =
                    format!("`{}` repeats the heading in {}", heading.text, address(first.row, first.column));
                report.error(heading.place(self.source), message, "remove one, or begin it with `#`");
            }
            lanes.insert(lane, meant.filter(|_| earlier.is_none()).map(|meant| (meant, heading)));
        }
        let mut records = Vec::new();
        for line in &self.lines {
            let mut values = Vec::new();
            for &(lane, cell) in line.cells.iter() {
                if !lanes.contains_key(&lane) && cell.is_remark() {
                    continue;
                }
                let known = lanes.entry(lane).or_insert_with(|| {
                    let help = "give it a heading; one that begins with `#` has its cells skipped";
                    report.error(cell.place(self.source), format!("`{}` has no heading", cell.text), help);
                    None
                });
                values.extend(known.clone().map(|(meaning, heading)| Entry { meaning, heading, cell }));
            }
            match (line.name, values.first()) {
                (Some(name), _) if self.is_sound(name, report) => {
                    self.check_footer(name, values.is_empty(), report);
                    records.push(Record { name, values });
                }
                (None, Some(Entry { cell, .. })) => {
                    let help = "name what it belongs to, or put `#` in place of a name to have it skipped";
                    report.error(
                        cell.place(self.source),
                        format!("`{}` belongs to no name", cell.text),
                        help,
                    );
                }
                _ => {}
            }
        }
        records
    }

    fn check_footer(&self, name: &Cell, is_alone: bool, report: &mut Report) {
        let is_phrase = is_alone && !name.text.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
        if is_phrase || SUMMARIES.contains(&fold(&name.text).trim_end_matches(':')) {
            let message = format!("`{}` looks like a remark, but is read as a definition", name.text);
            report.warning(Code::StrayRow, name.place(self.source), message, SKIP);
        }
    }

    /// Whether a cell holds what it seems to. If not, that is reported.
    fn is_sound(&self, cell: &Cell, report: &mut Report) -> bool {
        let (message, help) = match cell.content {
            _ if cell.is_error() => ("this cell holds a spreadsheet's error", "correct its formula"),
            Content::Date => ("this cell holds a date or a time", "format it as a number, and type it again"),
            Content::Uncalculated => (
                "this cell's formula was saved without its result",
                "open the workbook in a spreadsheet program, and save it",
            ),
            _ if cell.text.starts_with('=') => {
                ("this cell holds a spreadsheet's formula as text", "export its result, or remove the `=`")
            }
            Content::Placeholder => {
                let message = "this cell's formula was never worked out, so it is read as 0";
                let help = "open the workbook in a spreadsheet program, recalculate it, and save it";
                report.warning(Code::Uncalculated, cell.place(self.source), message, help);
                return true;
            }
            Content::Text | Content::Number(_) | Content::Merged => return true,
        };
        report.error(cell.place(self.source), message, help);
        false
    }

    /// `None` if the cell has a mistake, which is reported.
    pub(in crate::load) fn text<'c>(&self, cell: &'c Cell, report: &mut Report) -> Option<&'c str> {
        if let Content::Merged = cell.content {
            let help = "unmerge it, and fill in each cell that the value is meant for";
            report.error(cell.place(self.source), "this cell is merged with others", help);
            return None;
        }
        self.is_sound(cell, report).then_some(&cell.text)
    }

    pub(in crate::load) fn is_number(&self, cell: &Cell) -> bool {
        number::read(&cell.text, self.decimal) != Reading::NoNumber
    }

    /// The bits of the x that heads a curve's values. Adding 0 makes -0 and 0 one heading.
    pub(in crate::load) fn x(&self, heading: &Cell, report: &mut Report) -> Option<u64> {
        self.number(heading, report).map(|x| (x + 0.0).to_bits())
    }

    /// `None` if the cell holds no number or has a mistake, which is reported.
    pub(in crate::load) fn number(&self, cell: &Cell, report: &mut Report) -> Option<f64> {
        self.number_with(cell, self.decimal, report)
    }

    pub(super) fn number_with(
        &self,
        cell: &Cell,
        decimal: Option<Decimal>,
        report: &mut Report,
    ) -> Option<f64> {
        let (text, place) = (self.text(cell, report)?, cell.place(self.source));
        match (cell.content, number::read(text, decimal)) {
            (Content::Number(number), _) | (_, Reading::Number(number)) => return Some(number),
            (_, Reading::Ambiguous { fraction, whole }) => {
                let help = "leave out the thousands separator, or give the fraction a fourth digit";
                report.error(place, format!("`{text}` could be {fraction} or {whole}"), help);
            }
            (_, Reading::NoNumber) => {
                report.error(place, format!("`{text}` is not a number"), "write one such as 1.5 or 25%");
            }
        }
        None
    }
}
