//! Reads the rows of a table into the tree that TOML would give.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cell::{Cells, is_comma_list, unquoted};
use super::column::{self, Column, Header, Stats};
use super::layout::{Corner, Entry, Record, Table, is_plain_number};
use super::sheet::{Cell, Sheet};
use super::subject::Subject;
use super::{Headed, translations};
use crate::base::names::Name;
use crate::base::sort;
use crate::load::code::Code;
use crate::load::merge;
use crate::load::report::Report;
use crate::load::schema::{Form, Shape};
use crate::load::tree::{Fields, Node, Value};

/// A sheet that has a header.
pub(in crate::load) struct Definitions {
    pub(super) sheet: Arc<Sheet>,
    pub(super) corner: Corner,
    pub(super) source: usize,
    pub(super) subject: Subject,
}

impl Definitions {
    pub(super) fn new(Headed { sheet, corner, source }: Headed) -> Option<Self> {
        let subject = Subject::of(&corner.cell(&sheet).text)?;
        Some(Self { sheet, corner, source, subject })
    }

    pub(in crate::load) fn name(&self) -> &str {
        &self.sheet.name
    }

    /// Whether its headings may name attributes or vitals.
    pub(in crate::load) fn needs_stats(&self) -> bool {
        !matches!(self.subject.form, Form::Attribute | Form::Curve)
    }

    /// Whether the first release skipped such a sheet.
    pub(in crate::load) fn is_later(&self) -> bool {
        self.subject.is_later
    }

    pub(in crate::load) fn add_to(&self, layer: &mut Node, stats: &Stats, report: &mut Report) {
        let (Subject { form, section, is_later, .. }, source) = (self.subject, self.source);
        let mut table = Table::new(&self.sheet, self.corner, source, report);
        if form == Form::Translation {
            return translations::add_to(layer, &table, source, report);
        }
        if form == Form::Curve && !table.headings.values().any(|heading| table.is_number(heading)) {
            table = table.turned();
        }
        let header = Header { table: &table, form, section, stats, source };
        let records = table.records(report, |heading, report| header.column(heading, report));
        let has_comma_lists =
            records.iter().flat_map(|record| &record.values).any(|entry| is_comma_list(entry.cell));
        let reader = Reader {
            cells: Cells {
                table: &table,
                source,
                decimal: table.decimal,
                has_ranks: is_later,
                has_comma_lists,
            },
            form,
        };
        reader.check_data_columns(&records, report);
        let corner = self.corner.cell(&self.sheet);
        for record in &records {
            if self.begins_second_table(record) {
                let message = format!("`{}` begins a second table", record.name.text);
                report.error(record.name.place(source), message, "give each a sheet or a file of its own");
                continue;
            }
            let definition = reader.table([(&*record.name.text, reader.definition(record, report))], corner);
            merge::add_file(layer, reader.table([(section, definition)], corner), report);
        }
    }

    /// A second header, with the rows below it, would otherwise be read as definitions.
    fn begins_second_table(&self, record: &Record<'_, Column>) -> bool {
        Subject::of(&record.name.text).is_some_and(|other| match self.subject.is_later {
            false => !other.is_later,
            true => !record.values.iter().any(|entry| is_plain_number(entry.cell)),
        })
    }
}

struct Reader<'a> {
    cells: Cells<'a>,
    form: Form,
}

impl Reader<'_> {
    fn table<const N: usize>(&self, fields: [(&str, Node); N], cell: &Cell) -> Node {
        self.cells
            .node(Value::Table(fields.into_iter().map(|(key, node)| (key.into(), node)).collect()), cell)
    }

    /// `data` takes any text, so nothing else would find a `300 g` or an `n/a` among numbers.
    fn check_data_columns(&self, records: &[Record<'_, Column>], report: &mut Report) {
        let mut columns = BTreeMap::<_, Vec<&Cell>>::new();
        for Entry { meaning, cell, .. } in records.iter().flat_map(|record| &record.values) {
            if matches!(meaning, Column::Key(path) if &*path[0] == "data") {
                columns.entry(meaning).or_default().push(cell);
            }
        }
        for cells in columns.values() {
            if 2 * cells.iter().filter(|cell| is_plain_number(cell)).count() <= cells.len() {
                continue;
            }
            for cell in cells.iter().filter(|cell| unquoted(&cell.text).is_none()) {
                if let Value::Text(text) = self.cells.read(cell, Shape::Data, &mut Report::default()).value {
                    let message = format!("`{text}` is read as text, and most of its column is numbers");
                    let help = format!("write a plain number, or `'{text}'` if it is text");
                    report.warning(Code::OddCell, cell.place(self.cells.source), message, help);
                }
            }
        }
    }

    fn definition(&self, record: &Record<'_, Column>, report: &mut Report) -> Node {
        let mut definition = self.table([], record.name);
        let (mut attributes, mut points) = (Fields::new(), Vec::new());
        // `stacking` comes before `stacking.limit`, which adds to it.
        let mut entries: Vec<_> = record.values.iter().collect();
        sort::by_key(&mut entries, |&entry| &entry.meaning);
        for Entry { meaning, heading, cell } in entries {
            let shape = if let Column::Key(path) = meaning { column::cell_at(self.form, path) } else { None };
            let node = self.cells.read(cell, shape.unwrap_or(Shape::Formula), report);
            match meaning {
                Column::Key(path) => self.set(&mut definition, path, node, report),
                Column::Attribute(attribute) => drop(attributes.insert(attribute.clone(), node)),
                Column::Point(bits) => {
                    let x = f64::from_bits(*bits);
                    let pair = vec![self.cells.node(Value::Number(x), heading), node];
                    points.push((x, self.cells.node(Value::List(pair), cell)));
                }
            }
        }
        let (key, value) = match self.form {
            Form::Kit if !attributes.is_empty() => ("base", Value::Table(attributes)),
            Form::Item if !attributes.is_empty() => {
                ("modifiers", Value::List(attributes.into_iter().map(addition).collect()))
            }
            Form::Curve if !points.is_empty() => {
                sort::by(&mut points, |(a, _), (b, _)| a.total_cmp(b));
                ("points", Value::List(points.into_iter().map(|(_, point)| point).collect()))
            }
            _ => return definition,
        };
        self.set(&mut definition, &[key.into()], self.cells.node(value, record.name), report);
        definition
    }

    /// Puts `node` at `path`, and makes the tables on the way.
    fn set(&self, definition: &mut Node, path: &[Name], node: Node, report: &mut Report) {
        let mut inner = definition;
        for (depth, key) in path.iter().enumerate() {
            if let Some(Shape::Table(form)) = column::table_at(self.form, &path[..depth])
                && let Some(main) = form.outline().short.or(form.outline().needs.first().copied())
            {
                expand(inner, main);
            }
            let is_reported = matches!(inner.value, Value::Broken);
            let Value::Table(fields) = &mut inner.value else {
                if !is_reported {
                    let message =
                        format!("`{}` has a value, so it cannot have keys too", path[..depth].join("."));
                    report.error(node.place, message, "empty one of the two cells");
                }
                return;
            };
            inner = fields.get_or(key.clone(), Node::new(Value::Table(Fields::new()), node.place));
        }
        *inner = node;
    }
}

/// As [`Node::expand`], for a list by rank too.
fn expand(node: &mut Node, key: &str) {
    if let Value::Number(_) | Value::Text(_) | Value::List(_) = node.value {
        node.value = Value::Table(Fields::from([(key.into(), node.clone())]));
    }
}

/// The modifier that an item's cell stands for.
fn addition((attribute, amount): (Name, Node)) -> Node {
    let place = amount.place;
    let fields = [("attribute".into(), Node::new(Value::Text(attribute), place)), ("add".into(), amount)];
    Node::new(Value::Table(fields.into()), place)
}
