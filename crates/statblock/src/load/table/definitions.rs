//! Reads a table of kits, attributes or curves into the tree that TOML would give.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Headed;
use super::layout::{Corner, Entry, Record, SKIP, Table, fold, is_notes};
use super::number::false_friend;
use super::sheet::{Cell, Sheet};
use crate::base::names::{Name, did_you_mean, nearest};
use crate::load::conform::alternatives;
use crate::load::file::{Refusal, refusal};
use crate::load::merge;
use crate::load::report::{Grid, Report};
use crate::load::schema::{Form, Shape};
use crate::load::tree::{Fields, Node, Value};

/// The heading of the names, the section that the rows go to, and their form.
const SUBJECTS: [(&str, &str, Form); 3] = [
    ("kit", "kits", Form::Kit),
    ("attribute", "attributes", Form::Attribute),
    ("curve", "curves", Form::Curve),
];

fn subject(folded: &str) -> Option<(&'static str, Form)> {
    let subject = SUBJECTS.into_iter().find(|(word, section, _)| folded == *word || folded == *section);
    subject.map(|(_, section, form)| (section, form))
}

/// The plural is more often a title, so it comes second.
pub(super) fn corner(sheet: &Sheet) -> Option<Corner> {
    Corner::find(sheet, |folded| SUBJECTS.iter().any(|(word, ..)| folded == *word))
        .or_else(|| Corner::find(sheet, |folded| subject(folded).is_some()))
}

/// Says how to mend a header that has something else above the names.
pub(super) fn refusal_of_unknown_kind(sheet: &Sheet) -> Option<Refusal> {
    let corner = Corner::of_unknown_kind(sheet)?;
    let (message, remedy) = match corner.text(sheet) {
        Some(text) => (
            format!("the heading `{text}` does not say what this table holds"),
            format!("rename `{text}` to"),
        ),
        None => ("the names in this table have no heading".to_owned(), "head them".to_owned()),
    };
    let help = format!("{remedy} `Kit`, `Attribute` or `Curve`; for Unreal's tables, use `statblock import`");
    Some(Box::new(sheet.point(*refusal(&sheet.name, &message, &help), corner.cell(sheet).place(0))))
}

/// The names that the heading of a kit's column may mean.
#[derive(Default)]
pub(in crate::load) struct Attributes {
    by_folded: BTreeMap<String, BTreeSet<Name>>,
    /// Folded. They cannot head a column, but people will try.
    vitals: BTreeSet<String>,
}

impl Attributes {
    pub(in crate::load) fn of<'a>(layers: impl Iterator<Item = &'a Node>) -> Self {
        let mut known = Self::default();
        for layer in layers {
            for (name, _) in layer.at("attributes").fields() {
                known.by_folded.entry(fold(name)).or_default().insert(name.clone());
            }
            known.vitals.extend(layer.at("vitals").keys().map(fold));
        }
        known
    }
}

/// A sheet that has a header.
pub(in crate::load) struct Definitions {
    pub(super) sheet: Arc<Sheet>,
    pub(super) corner: Corner,
    pub(super) source: usize,
    section: &'static str,
    pub(super) form: Form,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Column {
    Key(&'static str),
    /// Of a kit: the base of this attribute.
    Base(Name),
    /// Of a curve: the bits of an x.
    Point(u64),
}

impl Definitions {
    pub(super) fn new(Headed { sheet, corner, source }: Headed) -> Option<Self> {
        let (section, form) = subject(&fold(&corner.cell(&sheet).text))?;
        Some(Self { sheet, corner, source, section, form })
    }

    pub(in crate::load) fn is_of_kits(&self) -> bool {
        self.form == Form::Kit
    }

    pub(in crate::load) fn add_to(&self, layer: &mut Node, attributes: &Attributes, report: &mut Report) {
        let mut table = Table::new(&self.sheet, self.corner, self.source, report);
        if self.form == Form::Curve && !table.headings.values().any(|heading| table.is_number(heading)) {
            table = table.turned();
        }
        let reader = Reader { table, form: self.form, source: self.source, attributes };
        let corner = self.corner.cell(&self.sheet);
        for record in reader.table.records(report, |heading, report| reader.column(heading, report)) {
            if reader.is_definition(record.name, report) {
                let definition = (record.name.text.clone(), reader.definition(&record, report));
                let section = (self.section.into(), reader.node(Value::Table([definition].into()), corner));
                merge::add_file(layer, reader.node(Value::Table([section].into()), corner), report);
            }
        }
    }
}

struct Reader<'a> {
    table: Table<'a>,
    form: Form,
    source: usize,
    attributes: &'a Attributes,
}

impl Reader<'_> {
    fn node(&self, value: Value, cell: &Cell) -> Node {
        Node::new(value, cell.place(self.source))
    }

    /// The keys that fit in one cell.
    fn keys(&self) -> impl Iterator<Item = &'static str> {
        let keys = self.form.outline().keys.iter();
        let keys = keys.filter(|key| !matches!(key.shape, Shape::Map(_) | Shape::List(Shape::List(_))));
        keys.map(|key| key.name).chain(["delete"])
    }

    fn column(&self, heading: &Cell, report: &mut Report) -> Option<Column> {
        if self.form == Form::Curve && self.table.is_number(heading) {
            return self.table.x(heading, report).map(Column::Point);
        }
        let (text, folded) = (&*heading.text, fold(&heading.text));
        let attributes = self.attributes.by_folded.get(&folded).into_iter().flatten();
        let attributes = attributes.map(|name| (&**name, Column::Base(name.clone())));
        let keys = self.keys().filter(|key| fold(key) == folded).map(|key| (key, Column::Key(key)));
        let matches: Vec<_> = attributes.chain(keys).collect();
        let exact = matches.iter().find(|(name, _)| *name == text);
        match (exact, &matches[..]) {
            (Some((_, column)), _) | (None, [(_, column)]) => return Some(column.clone()),
            (None, []) if is_notes(heading) => {}
            (None, []) => self.unknown_heading(heading, report),
            (None, _) => {
                let message =
                    format!("`{text}` could be {}", alternatives(matches.iter().map(|(name, _)| *name)));
                report.error(heading.place(self.source), message, "spell it exactly like one of them");
            }
        }
        None
    }

    fn unknown_heading(&self, heading: &Cell, report: &mut Report) {
        let (text, place) = (&*heading.text, heading.place(self.source));
        if report.is_full() {
            return;
        }
        if self.attributes.vitals.contains(&fold(text)) {
            let help = "make the vital's `max` an attribute, and name that here";
            return report.error(place, format!("`{text}` is a vital, and a kit sets attributes"), help);
        }
        let attributes = self.attributes.by_folded.values().flatten().map(|name| &**name);
        let help = did_you_mean(nearest(text, attributes.chain(self.keys().map(|key| key as &str))))
            .unwrap_or_else(|| {
                let others = match self.form {
                    Form::Kit => "an attribute, ",
                    Form::Curve => "a number, ",
                    _ => "",
                };
                format!("here a heading is {others}{}; {SKIP}", alternatives(self.keys()))
            });
        report.error(place, format!("unknown heading `{text}`"), help);
    }

    /// A second header, with the rows below it, would otherwise be read as definitions.
    fn is_definition(&self, name: &Cell, report: &mut Report) -> bool {
        let is_header = subject(&fold(&name.text)).is_some();
        if is_header {
            let help = "give each a sheet or a file of its own";
            report.error(name.place(self.source), format!("`{}` begins a second table", name.text), help);
        }
        !is_header
    }

    fn definition(&self, record: &Record<'_, Column>, report: &mut Report) -> Node {
        let (mut fields, mut bases, mut points) = (Fields::new(), Fields::new(), Vec::new());
        for Entry { meaning, heading, cell } in &record.values {
            let shape = match meaning {
                Column::Key(key) => self.form.key(key).map_or(Shape::Flag, |key| key.shape),
                Column::Base(_) | Column::Point(_) => Shape::Formula,
            };
            let node = self.node(self.value(cell, shape, report).unwrap_or(Value::Broken), cell);
            match meaning {
                Column::Key(key) => drop(fields.insert((*key).into(), node)),
                Column::Base(attribute) => drop(bases.insert(attribute.clone(), node)),
                Column::Point(bits) => {
                    let x = f64::from_bits(*bits);
                    points.push((
                        x,
                        self.node(Value::List(vec![self.node(Value::Number(x), heading), node]), cell),
                    ));
                }
            }
        }
        if !bases.is_empty() {
            fields.insert("base".into(), self.node(Value::Table(bases), record.name));
        }
        if !points.is_empty() {
            points.sort_by(|(a, _), (b, _)| a.total_cmp(b));
            let points = points.into_iter().map(|(_, point)| point).collect();
            fields.insert("points".into(), self.node(Value::List(points), record.name));
        }
        self.node(Value::Table(fields), record.name)
    }

    /// `None` if the cell has a mistake, which is reported.
    fn value(&self, cell: &Cell, shape: Shape, report: &mut Report) -> Option<Value> {
        let (text, place) = (self.table.text(cell, report)?, cell.place(self.source));
        match shape {
            Shape::Flag => match &*fold(text) {
                "true" | "yes" | "1" => Some(Value::Flag(true)),
                "false" | "no" | "0" => Some(Value::Flag(false)),
                _ => {
                    report.error(place, format!("`{text}` is neither true nor false"), "write `yes` or `no`");
                    None
                }
            },
            Shape::OneOf(words) => {
                let word = words.iter().find(|word| word.eq_ignore_ascii_case(text));
                Some(Value::Text(word.copied().unwrap_or(text).into()))
            }
            Shape::List(_) => {
                let items =
                    text.split([',', ';', '\n']).map(str::trim).filter(|item| !matches!(*item, "" | "[]"));
                Some(Value::List(items.map(|item| self.node(Value::Text(item.into()), cell)).collect()))
            }
            _ if text.eq_ignore_ascii_case("inf") => Some(Value::Number(f64::INFINITY)),
            _ if text.eq_ignore_ascii_case("-inf") => Some(Value::Number(f64::NEG_INFINITY)),
            _ if self.table.is_number(cell) => self.table.number(cell, report).map(Value::Number),
            _ => match false_friend(text) {
                None => Some(Value::Text(cell.text.clone())),
                Some(meaning) => {
                    report.error(
                        place,
                        format!("`{text}` could be {meaning} or a formula"),
                        "write one number",
                    );
                    None
                }
            },
        }
    }
}
