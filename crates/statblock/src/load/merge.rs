//! Joins the files of a layer, and lays layers over each other.

use std::mem;

use super::report::Report;
use super::schema::{Form, Shape};
use super::tree::{Node, Place, Value};

/// The version of the rules format that this library reads.
pub(super) const FORMAT: f64 = 1.0;
const TOP: Shape = Shape::Table(Form::Layer);

/// Takes `format` out of a file. A file of another format is not worth checking further.
pub(super) fn is_readable(file: &mut Node, report: &mut Report) -> bool {
    let Some(format) = file.fields_mut().and_then(|fields| fields.remove("format")) else { return true };
    match format.value {
        Value::Number(FORMAT) | Value::Broken => {}
        Value::Number(newer) if newer > FORMAT && newer.fract() == 0.0 => {
            let message = format!("this file has format {newer}, and this statblock reads format {FORMAT}");
            report.error(format.place, message, "update statblock");
            report.excuse(file);
            return false;
        }
        _ => report.error(format.place, "there is no such format", format!("write `format = {FORMAT}`")),
    }
    true
}

pub(super) fn add_file(layer: &mut Node, file: Node, report: &mut Report) {
    join(layer, file, "", TOP, report);
}

pub(super) fn add_layer(rules: &mut Node, mut layer: Node, report: &mut Report) {
    for key in ["tags", "clocks"] {
        if let Some(Value::List(items)) =
            layer.fields_mut().and_then(|top| Some(&mut top.get_mut(key)?.value))
        {
            items.extend_from_slice(rules.at(key).items());
        }
    }
    overlay(rules, layer, Some(TOP), report);
}

/// Sections, languages and the lists at the top gather what each file adds; anything else may be said once.
fn join(known: &mut Node, added: Node, key: &str, shape: Shape, report: &mut Report) {
    match (&mut known.value, added.value) {
        (Value::List(items), Value::List(more)) => items.extend(more),
        (Value::Table(fields), Value::Table(more)) => {
            for (key, node) in more {
                match (fields.get_mut(&key), shape.field(&key)) {
                    (None, _) => drop(fields.insert(key, node)),
                    (Some(first), _) if matches!(shape, Shape::Each(form) if form != Form::Translation) => {
                        defined_twice(&key, first.key, &node, report)
                    }
                    (Some(first), Some(shape)) => join(first, node, &key, shape, report),
                    // The key is unknown, which will be reported where it first stands.
                    (Some(_), None) => report.excuse(&node),
                }
            }
        }
        (_, value) => defined_twice(key, known.key, &Node { value, ..added }, report),
    }
}

fn defined_twice(key: &str, first: Place, second: &Node, report: &mut Report) {
    let help = format!("it is also at {}; only a higher layer can change it", report.describe(first));
    report.error(second.key, format!("`{key}` is defined twice"), help);
    report.excuse(second);
}

pub(super) fn overlay(lower: &mut Node, upper: Node, shape: Option<Shape>, report: &mut Report) {
    // Only a table with definitions in it has `delete` to look for.
    let is_new = matches!(lower.value, Value::Missing) && !shape.is_some_and(has_definitions);
    let changes = match upper.value {
        Value::Table(changes) if !is_new => changes,
        _ => return *lower = upper,
    };
    // `{ max = 5 }` over a bare `10` keeps the 10 as the base.
    if let Some(Shape::Table(form)) = shape
        && let Some(short) = form.outline().short
    {
        lower.expand(short);
    }
    let mut fields = lower.fields_mut().map(mem::take).unwrap_or_default();
    for (key, mut node) in changes {
        if let Some(Shape::Each(form)) = shape
            && is_deletion(&mut node, report)
        {
            if fields.remove(&key).is_none() {
                let known = fields.keys().map(|name| &**name);
                report.unknown(node.key, form.outline().noun, &key, known, "no lower layer has it to delete");
            }
            continue;
        }
        let shape = shape.and_then(|shape| shape.field(&key));
        overlay(fields.get_or(key, Node::new(Value::Missing, node.place)), node, shape, report);
    }
    *lower = Node { value: Value::Table(fields), incomplete: lower.incomplete || upper.incomplete, ..upper };
}

fn has_definitions(shape: Shape) -> bool {
    match shape {
        Shape::Table(form) => form.outline().keys.iter().any(|key| matches!(key.shape, Shape::Each(_))),
        _ => matches!(shape, Shape::Each(_)),
    }
}

/// Takes `delete` out of a definition.
fn is_deletion(definition: &mut Node, report: &mut Report) -> bool {
    let Some(delete) = definition.fields_mut().and_then(|fields| fields.remove("delete")) else {
        return false;
    };
    if !matches!(delete.value, Value::Flag(_) | Value::Broken) {
        report.error(delete.place, "`delete` takes true or false", "write `delete = true`");
        definition.incomplete = true;
    }
    delete.flag_or(false)
}
