//! Events as JSON Lines.

use serde_json::Value;
use statblock::Field;
use statblock_scenario::Happening;

/// `time`, `entity`, `kind` and `subject`, then the event's fields, and `case` if it has a title.
pub fn line(happening: &Happening<'_>, title: &str) -> String {
    let event = happening.event();
    let head = [
        ("time", number(event.time().as_nanos() as f64 / 1e9)),
        ("entity", happening.entity().into()),
        ("kind", event.kind().name().into()),
        ("subject", happening.subject().into()),
    ];
    let fields = happening.fields().into_iter().map(|(key, field)| (key, value(field)));
    let case = (!title.is_empty()).then(|| ("case", title.into()));
    let members: Vec<_> =
        head.into_iter().chain(fields).chain(case).map(|(key, value)| format!("\"{key}\":{value}")).collect();
    // JSON allows some control characters in a string that a terminal would obey.
    let escape = |c: char| if c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    let line = format!("{{{}}}", members.join(","));
    if line.contains(char::is_control) { line.chars().map(escape).collect() } else { line }
}

fn value(field: Field<'_>) -> Value {
    match field {
        Field::Number(value) => number(value),
        Field::Flag(flag) => flag.into(),
        Field::Text(text) => text.into(),
        Field::Instance(instance) => instance.to_bits().into(),
        _ => Value::Null,
    }
}

/// Whole numbers are written without a point.
fn number(value: f64) -> Value {
    if f64::from(value as i32) == value { (value as i32).into() } else { value.into() }
}
