//! Reads a table that has a row for each text, and a column for each language.

use super::layout::{Entry, Table, fold, is_notes};
use super::sheet::Cell;
use crate::base::names::Name;
use crate::load::conform::alternatives;
use crate::load::merge;
use crate::load::report::Report;
use crate::load::schema::Form;
use crate::load::tree::{Node, Value};

pub(super) fn add_to(layer: &mut Node, table: &Table<'_>, source: usize, report: &mut Report) {
    for record in table.records(report, |heading, _| (!is_notes(heading)).then(|| heading.text.clone())) {
        let Some([section, name, key]) = path(record.name, source, report) else { continue };
        for Entry { meaning: language, heading, cell } in record.values {
            let Some(text) = table.text(cell, report) else { continue };
            let text = Node::new(Value::Text(text.replace("\r\n", "\n").into()), cell.place(source));
            let outwards = [
                (&key, cell),
                (&name, record.name),
                (&section, record.name),
                (&language, heading),
                (&"translations".into(), heading),
            ];
            let file = outwards.into_iter().fold(text, |inner, (key, cell)| {
                let place = cell.place(source);
                Node::new(Value::Table([(Name::clone(key), Node { key: place, ..inner })].into()), place)
            });
            merge::add_file(layer, file, report);
        }
    }
}

/// The parts of `abilities.Fireball.name`. If the cell has no such text, that is reported.
fn path(cell: &Cell, source: usize, report: &mut Report) -> Option<[Name; 3]> {
    let keys = |form: Form| form.outline().keys.iter().map(|key| key.name);
    let find = |form, word: &str| keys(form).find(|key| *key == fold(word));
    let parts = cell.text.split_once('.').and_then(|(section, rest)| {
        let (name, key) = rest.rsplit_once('.')?;
        Some([find(Form::Translation, section)?, name.trim(), find(Form::Texts, key)?].map(Name::from))
    });
    if parts.is_none() {
        let (sections, keys) = (alternatives(keys(Form::Translation)), alternatives(keys(Form::Texts)));
        let help = format!("write {sections}, the name, and {keys}, as in `abilities.Fireball.name`");
        report.error(cell.place(source), format!("`{}` names no text", cell.text), help);
    }
    parts
}
