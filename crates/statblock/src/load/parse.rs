//! From TOML text to a tree.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::report::{Report, Source};
use super::tree::{Node, Place, Value};
use super::{conform, recover, size};
use crate::base::limits;

pub(super) fn parse(file: &Source, report: &mut Report) -> Node {
    let text = file.text.as_deref().unwrap_or_default();
    let source = report.add_source(file.clone());
    if let Some(message) = size::excess(text) {
        report.error(Place { source, start: 0, end: 0 }, message, "split it into several files");
        return Node::empty_table();
    }
    let (table, errors) = DeTable::parse_recoverable(text);
    if errors.is_empty() {
        return Converter { source, report, incomplete: false }.file(table);
    }
    dismantle(DeValue::Table(table.into_inner()));
    let repaired = recover::repair(text, source, report);
    let (table, clashes) = DeTable::parse_recoverable(&repaired);
    recover::report_clashes(clashes, &repaired, source, report);
    if let Some(error) = errors.first().filter(|_| !report.has_errors()) {
        recover::report_error(error, text, 0, source, report);
    }
    Converter { source, report, incomplete: true }.file(table)
}

struct Converter<'a> {
    source: usize,
    report: &'a mut Report,
    /// The file has syntax errors, and any of its tables may have lost a key to them.
    incomplete: bool,
}

impl Converter<'_> {
    fn file(mut self, table: Spanned<DeTable<'_>>) -> Node {
        self.node(Spanned::new(0..0, DeValue::Table(table.into_inner())), 0)
    }

    fn place(&self, span: Range<usize>) -> Place {
        Place { source: self.source, start: span.start, end: span.end }
    }

    fn node(&mut self, value: Spanned<DeValue<'_>>, depth: usize) -> Node {
        let place = self.place(value.span());
        let value = match value.into_inner() {
            deep if depth > limits::NESTING => {
                dismantle(deep);
                conform::too_deep(place, self.report)
            }
            DeValue::Table(table) => {
                let fields = table.into_iter().map(|(key, value)| {
                    let node = Node { key: self.place(key.span()), ..self.node(value, depth + 1) };
                    (key.get_ref().as_ref().into(), node)
                });
                Value::Table(fields.collect())
            }
            DeValue::Array(items) => {
                Value::List(items.into_iter().map(|item| self.node(item, depth + 1)).collect())
            }
            DeValue::String(text) => Value::Text(text.as_ref().into()),
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::Integer(whole) => {
                self.number(i128::from_str_radix(whole.as_str(), whole.radix()).ok().map(|n| n as f64), place)
            }
            DeValue::Float(float) => {
                let fits = |value: &f64| !value.is_infinite() || float.as_str().contains("inf");
                self.number(float.as_str().parse().ok().filter(fits), place)
            }
            DeValue::Datetime(_) => {
                self.report.error(
                    place,
                    "rules have no use for a date or a time",
                    "write a number of seconds",
                );
                Value::Broken
            }
        };
        Node { incomplete: self.incomplete, ..Node::new(value, place) }
    }

    fn number(&mut self, number: Option<f64>, place: Place) -> Value {
        number.map(Value::Number).unwrap_or_else(|| {
            self.report.error(place, "this number is too large", "stay below 1e308, and write it as 1e40");
            Value::Broken
        })
    }
}

/// Drops a value without recursion: dotted keys inside inline tables can nest thousands deep.
pub(super) fn dismantle(value: DeValue<'_>) {
    let mut parts = vec![value];
    while let Some(part) = parts.pop() {
        match part {
            DeValue::Table(table) => parts.extend(table.into_iter().map(|(_, value)| value.into_inner())),
            DeValue::Array(items) => parts.extend(items.into_iter().map(Spanned::into_inner)),
            _ => {}
        }
    }
}
