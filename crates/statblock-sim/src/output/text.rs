//! Tables for a terminal.

use statblock_scenario::printable;
use unicode_width::UnicodeWidthStr;

use super::Section;
use crate::results::Part;

/// A sweep's table is continued below when it would be wider.
const WIDTH: usize = 110;
const GAP: &str = "  ";

struct Column {
    /// Padded to the width.
    cells: Vec<String>,
    width: usize,
}

pub(super) fn write(part: &Part) -> String {
    let sections = part.sections();
    let body = |section| if part.plan.sweeps.is_empty() { list(section) } else { grid(part, section) };
    let bodies: Vec<_> = sections.iter().map(|section| (section.title.to_owned(), body(section))).collect();
    report(&part.plan.title(), &part.preamble(&sections), &bodies)
}

/// Each section is a heading and its lines.
pub(super) fn report(title: &str, preamble: &[String], sections: &[(String, String)]) -> String {
    let sections: String = sections.iter().map(|(heading, body)| format!("\n{heading}\n{body}")).collect();
    printable(&format!("{title}\n{}\n{sections}", preamble.join("\n")))
}

pub(super) fn table<const N: usize>(heads: [&str; N], rows: &[[String; N]]) -> String {
    let column = |position: usize| {
        let cells = rows.iter().map(|row| row[position].clone());
        Column::new([heads[position].to_owned()].into_iter().chain(cells), false)
    };
    lay_out(&std::array::from_fn::<_, N, _>(column).each_ref())
}

/// A row for each series.
fn list(section: &Section) -> String {
    let series = || section.series.iter();
    lay_out(&[
        &Column::new(series().map(|series| series.name.clone()), false),
        &Column::new(series().map(|series| section.unit.value(&series.estimates[0])), true),
        &Column::new(series().map(|series| section.unit.interval(&series.estimates[0])), false),
    ])
}

/// A row for each point, and a column for each series.
fn grid(part: &Part, section: &Section) -> String {
    let sweeps = part.plan.sweeps.iter().enumerate().map(|(position, sweep)| {
        let values = (0..part.points.len()).map(|point| part.plan.values(point)[position].to_string());
        Column::new([sweep.path.clone()].into_iter().chain(values), true)
    });
    let sweeps: Vec<_> = sweeps.collect();
    let figures = section.series.iter().map(|series| {
        let values = Column::new(series.estimates.iter().map(|estimate| section.unit.value(estimate)), true);
        let cells = series.estimates.iter().enumerate().map(|(point, estimate)| {
            let interval = estimate.interval.map(|_| format!(" ({})", section.unit.interval(estimate)));
            values.cells[point].clone() + &interval.unwrap_or_default()
        });
        Column::new([series.name.clone()].into_iter().chain(cells), false)
    });
    let figures: Vec<_> = figures.collect();
    let mut tables: Vec<Vec<&Column>> = Vec::new();
    for column in &figures {
        let width =
            |table: &[&Column]| table.iter().chain([&column]).map(|it| GAP.len() + it.width).sum::<usize>();
        match tables.last_mut() {
            Some(table) if width(table) <= WIDTH => table.push(column),
            _ => tables.push(sweeps.iter().chain([column]).collect()),
        }
    }
    tables.iter().map(|table| lay_out(table)).collect::<Vec<_>>().join("\n")
}

fn lay_out(columns: &[&Column]) -> String {
    let line = |row: usize| {
        let cells: String = columns.iter().map(|column| GAP.to_owned() + &column.cells[row]).collect();
        cells.trim_end().to_owned() + "\n"
    };
    (0..columns[0].cells.len()).map(line).collect()
}

impl Column {
    fn new(cells: impl Iterator<Item = String>, is_numeric: bool) -> Self {
        let cells: Vec<_> = cells.map(|cell| printable(&cell).replace('\n', " ")).collect();
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
        let pad = |cell: String| {
            let padding = " ".repeat(width - cell.width());
            if is_numeric { padding + &cell } else { cell + &padding }
        };
        Self { cells: cells.into_iter().map(pad).collect(), width }
    }
}
