//! Reads exported DataTables and CurveTables, which are told apart by their headings.

use super::UnrealImport;
use super::stats::{Stats, Values};
use super::tags::Tags;
use crate::load::code::Code;
use crate::load::conform::check_name;
use crate::load::file::File;
use crate::load::report::Report;
use crate::load::table::layout::{Corner, Record, Table, fold, is_notes};
use crate::load::table::sheet::{Cell, Sheet};
use crate::load::table::with_header;

const HEADER: &str =
    "a header begins with `---` or `Name`, and goes on with `BaseValue`, with `Tag`, or with numbers";

fn corner(sheet: &Sheet) -> Option<Corner> {
    Corner::find(sheet, |folded| matches!(folded, "---" | "name" | "rowname"))
}

pub(super) fn read(
    file: &File,
    import: &UnrealImport,
    tags: &mut Tags,
    stats: &mut Stats,
    report: &mut Report,
) {
    let sheets = with_header(file, corner, HEADER, report).map_err(|error| report.reject(*error));
    for (sheet, source) in sheets.unwrap_or_default() {
        let Some(corner) = corner(&sheet) else { continue };
        let table = Table::new(&sheet, corner, source, report);
        let has = |word: &str| table.headings.values().any(|heading| fold(&heading.text) == word);
        let mut reader = Reader { table: &table, source, report };
        if has("basevalue") {
            reader.attributes(import.with_bounds, stats);
        } else if has("tag") {
            reader.tags(tags);
        } else if table.headings.values().any(|heading| table.is_number(heading)) {
            reader.curves(import.is_stepped, corner.cell(&sheet), stats);
        } else {
            let message = "this table holds neither attributes, tags nor curves";
            report.error(corner.cell(&sheet).place(source), message, HEADER);
        }
    }
}

struct Reader<'a, 'r> {
    table: &'a Table<'a>,
    source: usize,
    report: &'r mut Report,
}

impl<'a> Reader<'a, '_> {
    /// The rows with their cells in the columns that `meaning` knows. The others are noted.
    fn records<T: Clone + Ord>(
        &mut self,
        mut meaning: impl FnMut(&Cell, &mut Report) -> Option<T>,
    ) -> Vec<Record<'a, T>> {
        let (mut skipped, mut first) = (Vec::new(), None);
        let mut records = self.table.records(self.report, |heading, report| {
            let meant = meaning(heading, report);
            if meant.is_none() {
                skipped.push(heading.text.to_string());
                first.get_or_insert(heading.place(self.source));
            }
            meant
        });
        if let Some(place) = first {
            let help = if skipped.iter().any(|heading| matches!(&*fold(heading), "minvalue" | "maxvalue")) {
                "Unreal does not enforce the minimum and maximum; `--bounds` imports them"
            } else {
                "they have no counterpart in rules"
            };
            self.report.note(place, &format!("columns are not imported: {}", skipped.join(", ")), help);
        }
        records.retain(|record| check_name(&record.name.text, record.name.place(self.source), self.report));
        records
    }

    /// Each row's name, and its cells under these headings.
    fn columns<const N: usize>(&mut self, headings: &[&str]) -> Vec<(&'a Cell, [Option<&'a Cell>; N])> {
        let records =
            self.records(|heading, _| headings.iter().position(|known| fold(&heading.text) == *known));
        let cell = |record: &Record<'a, usize>, at| {
            Some(record.values.iter().find(|entry| entry.meaning == at)?.cell)
        };
        records.iter().map(|record| (record.name, std::array::from_fn(|at| cell(record, at)))).collect()
    }

    fn attributes(&mut self, with_bounds: bool, stats: &mut Stats) {
        let headings = ["basevalue", "minvalue", "maxvalue"];
        for (name, cells) in self.columns::<3>(&headings[..if with_bounds { 3 } else { 1 }]) {
            let [base, mut min, mut max] = cells.map(|cell| self.table.number(cell?, self.report));
            let (place, base) = (name.place(self.source), base.unwrap_or(0.0));
            if cells[0].is_none() {
                self.report.warning(
                    Code::Altered,
                    place,
                    format!("`{}` has no `BaseValue`", name.text),
                    "its base is 0",
                );
            }
            if min.zip(max).is_some_and(|(min, max)| min > max) {
                let message = format!("the bounds of `{}` are not imported", name.text);
                self.report.warning(Code::NotImported, place, message, "its minimum is above its maximum");
                (min, max) = (None, None);
            } else if let Some(bound) = min.filter(|min| base < *min).or(max.filter(|max| base > *max)) {
                let message = format!("the bounds of `{}` turn its base of {base} into {bound}", name.text);
                self.report.warning(
                    Code::Altered,
                    place,
                    message,
                    "Unreal does not enforce them; correct or remove them",
                );
            }
            stats.add_attribute(&name.text, Values { base, min, max }, place, self.report);
        }
    }

    fn tags(&mut self, tags: &mut Tags) {
        for (name, [tag, comment]) in self.columns(&["tag", "devcomment"]) {
            let Some(cell) = tag else {
                self.report.warning(
                    Code::NotImported,
                    name.place(self.source),
                    "this row is not imported",
                    "it has no tag",
                );
                continue;
            };
            if let Some(tag) = self.table.text(cell, self.report) {
                tags.add(tag, comment.map_or("", |cell| &cell.text), cell.place(self.source), self.report);
            }
        }
    }

    fn curves(&mut self, is_stepped: bool, corner: &Cell, stats: &mut Stats) {
        let table = self.table;
        if !is_stepped {
            let help =
                "if Unreal has them as constant, import this file with `--step`; cubic has no counterpart";
            let message = "the file does not say how its curves are interpolated, so they are linear";
            self.report.note(corner.place(self.source), message, help);
        }
        // Any other heading is a mistaken x, and skipping it would change the curves.
        let x = |heading: &Cell, report: &mut Report| {
            if is_notes(heading) { None } else { table.x(heading, report) }
        };
        for Record { name, values } in self.records(x) {
            let place = name.place(self.source);
            if values.is_empty() {
                self.report.warning(
                    Code::NotImported,
                    place,
                    format!("`{}` is not imported", name.text),
                    "it has no values",
                );
                continue;
            }
            let points = values
                .iter()
                .map(|entry| Some((f64::from_bits(entry.meaning), table.number(entry.cell, self.report)?)));
            let mut points: Vec<_> = points.flatten().collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            stats.add_curve(&name.text, points, place, self.report);
        }
    }
}
