//! The table of keys as a JSON Schema, for editors.
//!
//! It is draft 7, which TOML editors know best. It judges one file, which may be a layer that changes part of a
//! definition, so only a table inside a list must be complete.

use std::fmt::{self, Write};

use super::keys::Verb;
use super::merge::FORMAT;
use super::schema::{self, Form, Key, Shape};

pub(super) fn text() -> String {
    let mut writer = Writer::default();
    let mut root = vec![
        ("$schema", Json::Text("http://json-schema.org/draft-07/schema#")),
        ("title", Json::Text("statblock rules")),
    ];
    let format =
        [("description", Json::Text("The version of the rules format.")), ("const", Json::Number(FORMAT))];
    root.extend(writer.table(
        Form::Layer,
        Role::Setting,
        None,
        vec![("format", Json::Object(format.into()))],
    ));
    let mut definitions = Vec::new();
    while let Some(&(form, role)) = writer.forms.get(definitions.len()) {
        definitions.push((form.name(), Json::Object(writer.definition(form, role))));
    }
    root.push(("definitions", Json::Object(definitions)));
    let mut text = String::new();
    // Writing to a string cannot fail.
    let _ = Json::Object(root).write(&mut text, 0);
    text + "\n"
}

/// Where a form stands. Each form has one such place.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Under a name of the author's choice.
    Definition,
    /// In a list, which a higher layer replaces whole.
    Item,
    Setting,
}

type Members = Vec<(&'static str, Json)>;

#[derive(Default)]
struct Writer {
    /// Those that have been referred to.
    forms: Vec<(Form, Role)>,
}

impl Writer {
    fn definition(&mut self, form: Form, role: Role) -> Members {
        if form == Form::Action {
            let verbs =
                Verb::ALL.iter().map(|&verb| Json::Object(self.table(form, role, Some(verb), Vec::new())));
            return vec![("anyOf", Json::List(verbs.collect()))];
        }
        let delete = (role == Role::Definition).then(|| {
            let description = Json::Text("Drops the definition that a lower layer has.");
            ("delete", Json::Object(vec![("description", description), kind("boolean")]))
        });
        let table = self.table(form, role, None, Vec::from_iter(delete));
        match form.described_keys().find(|(key, _)| Some(key.name) == form.outline().short) {
            Some(short) => vec![("anyOf", Json::List(vec![self.key(short), Json::Object(table)]))],
            None => table,
        }
    }

    fn table(&mut self, form: Form, role: Role, verb: Option<Verb>, mut properties: Members) -> Members {
        let outline = form.outline();
        let keys = form
            .described_keys()
            .filter(|(key, _)| verb.is_none_or(|verb| schema::goes_with(verb, key.name)));
        let keys: Vec<_> = keys.collect();
        for rows in keys.chunk_by(|one, next| one.0.name == next.0.name) {
            let mut choices: Vec<Json> = rows.iter().map(|&row| self.key(row)).collect();
            if verb == Some(Verb::Apply) && rows[0].0.name == "from" {
                // The effect may have a param of this name.
                choices.push(Json::Object(vec![kind("number")]));
            }
            let schema = match rows {
                [_] => choices.remove(0),
                _ => {
                    Json::Object(vec![("description", Json::Text(rows[0].1)), ("anyOf", Json::List(choices))])
                }
            };
            properties.push((rows[0].0.name, schema));
        }
        let others = match form.key("params").map(|key| key.shape) {
            Some(Shape::Map(param)) if schema::has_inline_params(form, verb) => {
                Json::Object(self.shape(*param, Role::Setting))
            }
            _ => Json::False,
        };
        let mut table =
            vec![kind("object"), ("properties", Json::Object(properties)), ("additionalProperties", others)];
        let needs: Vec<_> =
            outline.needs.iter().copied().chain(verb.map(Verb::name)).map(Json::Text).collect();
        if role == Role::Item && !needs.is_empty() {
            table.push(("required", Json::List(needs)));
        }
        table
    }

    fn key(&mut self, (key, description): (&Key, &'static str)) -> Json {
        let mut members = self.shape(key.shape, Role::Setting);
        // In draft 7, a reference hides whatever stands beside it.
        if matches!(key.shape, Shape::Table(_)) {
            members = vec![("allOf", Json::List(vec![Json::Object(members)]))];
        }
        members.insert(0, ("description", Json::Text(description)));
        Json::Object(members)
    }

    fn shape(&mut self, shape: Shape, role: Role) -> Members {
        let mut inner = |shape, role| Json::Object(self.shape(shape, role));
        match shape {
            // TOML has no null, but that is how an editor hands `inf` to a schema.
            Shape::Constant => {
                vec![("type", Json::List(["number", "string", "null"].map(Json::Text).into()))]
            }
            // Whether a list has a rank to pick by is a matter of meaning, which the schema leaves to the loader.
            Shape::Formula => {
                let kinds = ["number", "string", "null", "array"].map(Json::Text);
                vec![("type", Json::List(kinds.into())), ("items", inner(Shape::Constant, Role::Item))]
            }
            Shape::Flag => vec![kind("boolean")],
            Shape::Data => Vec::new(),
            Shape::Text | Shape::Name | Shape::Tag | Shape::NewTag | Shape::Cue => vec![kind("string")],
            Shape::OneOf(words) => {
                vec![("enum", Json::List(words.iter().copied().map(Json::Text).collect()))]
            }
            Shape::List(item) => vec![kind("array"), ("items", inner(*item, Role::Item))],
            Shape::Map(value) => vec![kind("object"), ("additionalProperties", inner(*value, Role::Setting))],
            Shape::Each(form) => {
                vec![kind("object"), ("additionalProperties", inner(Shape::Table(form), Role::Definition))]
            }
            Shape::Table(form) => {
                if !self.forms.contains(&(form, role)) {
                    self.forms.push((form, role));
                }
                vec![("$ref", Json::Reference(form))]
            }
        }
    }
}

fn kind(name: &'static str) -> (&'static str, Json) {
    ("type", Json::Text(name))
}

/// As much of JSON as a schema needs, since `serde_json` is an optional dependency.
enum Json {
    False,
    Number(f64),
    /// From the table of keys, so without control characters.
    Text(&'static str),
    Reference(Form),
    List(Vec<Json>),
    Object(Members),
}

impl Json {
    fn write(&self, out: &mut String, indent: usize) -> fmt::Result {
        match self {
            Self::False => out.write_str("false"),
            Self::Number(value) => write!(out, "{value}"),
            Self::Text(text) => write!(out, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            Self::Reference(form) => write!(out, "\"#/definitions/{}\"", form.name()),
            Self::List(items) => {
                out.push('[');
                for (position, item) in items.iter().enumerate() {
                    out.push_str(if position == 0 { "" } else { ", " });
                    item.write(out, indent)?;
                }
                out.write_str("]")
            }
            Self::Object(members) => {
                out.push('{');
                for (position, (key, value)) in members.iter().enumerate() {
                    write!(out, "{}\n{:indent$}  \"{key}\": ", if position == 0 { "" } else { "," }, "")?;
                    value.write(out, indent + 2)?;
                }
                write!(out, "\n{:indent$}}}", "")
            }
        }
    }
}
