//! Reads exported DataTables and CurveTables, which are told apart by their headings.

use super::classes::{Curve, CurveTable, class_of};
use super::stats::{Stats, Values};
use super::tags::Tags;
use super::{Gathered, UnrealImport};
use crate::load::code::Code;
use crate::load::conform::check_name;
use crate::load::file::{File, Refusal};
use crate::load::report::Report;
use crate::load::table::layout::{Corner, Record, Table, fold, is_notes, is_plain_number};
use crate::load::table::sheet::{Cell, Sheet};
use crate::load::table::{self, FindCorner, Headed};

const HEADER: &str =
    "a header begins with `---` or `Name`, and goes on with `BaseValue`, with `Tag`, or with numbers";

/// Unreal writes `---` or `Name` in the corner, but reads any text there, or none.
const FINDERS: [FindCorner; 2] = [Corner::of_unreal, |sheet| {
    Corner::top_left(sheet).filter(|&corner| Subject::of(sheet, corner).is_some())
}];

enum Subject {
    Attributes,
    Tags,
    Curves,
}

impl Subject {
    fn of(sheet: &Sheet, corner: Corner) -> Option<Self> {
        let has = |word: &str| corner.headings(sheet).any(|heading| fold(&heading.text) == word);
        if has("basevalue") {
            Some(Self::Attributes)
        } else if has("tag") {
            Some(Self::Tags)
        } else {
            corner.headings(sheet).any(is_plain_number).then_some(Self::Curves)
        }
    }
}

/// The tables in a CSV file or a workbook.
pub(super) fn find(file: &File, report: &mut Report) -> Result<Vec<Headed>, Refusal> {
    table::with_header(file, table::sheets(file, &FINDERS)?, &FINDERS, HEADER, report)
}

/// A folder holds tables of every sort, so a table from one is not an error for being of no use.
pub(super) fn read(
    Headed { sheet, corner, source }: Headed,
    is_from_folder: bool,
    import: &UnrealImport,
    gathered: &mut Gathered,
    report: &mut Report,
) {
    let place = corner.cell(&sheet).place(source);
    let Some(subject) = Subject::of(&sheet, corner) else {
        let message = "this table holds neither attributes, tags nor curves";
        if is_from_folder {
            return report.warning(Code::NotImported, place, format!("{message}, so it is skipped"), HEADER);
        }
        return report.error(place, message, HEADER);
    };
    let table = Table::new(&sheet, corner, source, report);
    let mut reader = Reader { table: &table, source, report };
    match subject {
        Subject::Attributes => reader.attributes(import.with_bounds, &mut gathered.stats),
        Subject::Tags => reader.tags(&mut gathered.tags),
        Subject::Curves => {
            if let Some(text) = corner.text(&sheet).filter(|_| Corner::of_unreal(&sheet).is_none()) {
                let message = format!("the row `{text}` is read as the header, not as a curve");
                reader.report.note(place, &message, "if it is a curve, put a row of x values above it");
            }
            let curves = reader.curves(import.is_stepped, corner.cell(&sheet));
            gathered.curve_tables.push(CurveTable { class: class_of(&sheet.name), place, curves });
        }
    }
}

/// The tags in a cell. A column of the type `GameplayTag` is exported as `(TagName="A.B")`, or in JSON as an object,
/// and a container as a list of those. `None` for a struct of another kind.
fn tags_in(cell: &str) -> Option<Vec<&str>> {
    if !cell.starts_with(['(', '{']) {
        return Some(vec![cell]);
    }
    let values = cell.split("TagName").skip(1).map(|rest| {
        let value = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"\\=:".contains(c));
        value.split(['"', '\\', ')', ',', '}']).next().unwrap_or_default().trim()
    });
    let is_known = cell == "()" || cell.contains("TagName") || cell.contains("GameplayTags");
    // `None` is Unreal's empty name.
    is_known.then(|| values.filter(|value| !matches!(*value, "" | "None")).collect())
}

struct Reader<'a, 'r> {
    table: &'a Table<'a>,
    source: usize,
    report: &'r mut Report,
}

impl<'a> Reader<'a, '_> {
    /// The rows with their cells in the columns that `meaning` knows. The others are noted.
    fn records<T: Clone + Eq + std::hash::Hash>(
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
            let place = tag.unwrap_or(name).place(self.source);
            let found = match tag {
                None => Vec::new(),
                Some(cell) => {
                    let Some(text) = self.table.text(cell, self.report) else { continue };
                    let Some(found) = tags_in(text) else {
                        self.report.error(
                            place,
                            format!("`{text}` is not a tag"),
                            "write one such as `State.Stun`",
                        );
                        continue;
                    };
                    found
                }
            };
            if found.is_empty() {
                self.report.warning(Code::NotImported, place, "this row is not imported", "it has no tag");
            }
            for tag in found {
                tags.add(tag, comment.map_or("", |cell| &cell.text), place, self.report);
            }
        }
    }

    fn curves(&mut self, is_stepped: bool, corner: &Cell) -> Vec<Curve> {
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
        let mut curves = Vec::new();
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
            curves.push(Curve { name: name.text.to_string(), points, place });
        }
        curves
    }
}
