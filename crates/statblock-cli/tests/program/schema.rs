//! The JSON Schema agrees with the loader: it takes all rules that load, and judges each key's shape as the loader does.

use serde_json::{Value, json};
use statblock::{Layer, Rules};
use statblock_scenario::{Case, Disk};
use toml::de::{DeTable, DeValue};

use crate::repository;

/// The keywords that the schema uses. Any other fails the test.
struct Schema(Value);

impl Schema {
    fn new() -> Self {
        Self(serde_json::from_str(&Rules::schema()).unwrap())
    }

    fn target(&self, reference: &Value) -> &Value {
        self.0.pointer(&reference.as_str().unwrap()[1..]).unwrap()
    }

    fn accepts(&self, schema: &Value, value: &Value) -> bool {
        let Some(keywords) = schema.as_object() else { return schema.as_bool().unwrap() };
        let members = || value.as_object().into_iter().flatten();
        keywords.iter().all(|(keyword, rule)| {
            let mut parts = rule.as_array().map_or(std::slice::from_ref(rule), Vec::as_slice).iter();
            match keyword.as_str() {
                "$schema" | "title" | "description" | "definitions" => true,
                "$ref" => self.accepts(self.target(rule), value),
                "allOf" => parts.all(|part| self.accepts(part, value)),
                "anyOf" => parts.any(|part| self.accepts(part, value)),
                "enum" | "const" => parts.any(|part| part == value),
                "type" => parts.any(|part| part == kind(value)),
                "required" => parts.all(|key| value.get(key.as_str().unwrap()).is_some()),
                "items" => value.as_array().into_iter().flatten().all(|item| self.accepts(rule, item)),
                "properties" => {
                    members().all(|(key, field)| rule.get(key).is_none_or(|rule| self.accepts(rule, field)))
                }
                "additionalProperties" => members()
                    .all(|(key, field)| schema["properties"].get(key).is_some() || self.accepts(rule, field)),
                other => panic!("unknown keyword {other}"),
            }
        })
    }

    /// Calls `visit` for each place in a file, with its schema and a way to make a file that has a value there.
    fn walk(&self, schema: &Value, file: &Filler<'_>, trail: &[&Value], visit: &mut Visitor<'_>) {
        visit(schema, file);
        if let Some(reference) = schema.get("$ref").filter(|reference| !trail.contains(reference)) {
            self.walk(self.target(reference), file, &[trail, &[reference]].concat(), visit);
        }
        for part in ["allOf", "anyOf"].iter().filter_map(|keyword| schema[keyword].as_array()).flatten() {
            self.walk(part, file, trail, visit);
        }
        if let Some(items) = schema.get("items") {
            self.walk(items, &|value| file(json!([value])), trail, visit);
        }
        let others = schema.get("additionalProperties").filter(|others| others.is_object());
        let keys =
            schema["properties"].as_object().into_iter().flatten().map(|(key, rule)| (key.as_str(), rule));
        for (key, rule) in keys.chain(others.map(|rule| ("Name", rule))) {
            self.walk(rule, &|value| file(self.table(schema, key, value)), trail, visit);
        }
    }

    /// A table with that key, and with those that it must have.
    fn table(&self, schema: &Value, key: &str, value: Value) -> Value {
        let mut table = json!({});
        for needed in schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            let rule = &schema["properties"][needed];
            let words = rule["enum"].as_array().into_iter().flatten().cloned();
            table[needed] =
                samples().into_iter().chain(words).find(|sample| self.accepts(rule, sample)).unwrap();
        }
        table[key] = value;
        table
    }
}

type Filler<'a> = dyn Fn(Value) -> Value + 'a;
type Visitor<'a> = dyn FnMut(&Value, &Filler<'_>) + 'a;

fn samples() -> [Value; 5] {
    [json!(1), json!("word"), json!(false), json!([]), json!({})]
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn from_toml(value: &DeValue<'_>) -> Value {
    match value {
        DeValue::String(text) => json!(text),
        DeValue::Boolean(flag) => json!(flag),
        DeValue::Array(items) => items.iter().map(|item| from_toml(item.get_ref())).collect(),
        DeValue::Table(table) => {
            table.iter().map(|(key, field)| (key.get_ref().to_string(), from_toml(field.get_ref()))).collect()
        }
        DeValue::Float(number) if number.as_str().ends_with("inf") => Value::Null,
        _ => json!(1),
    }
}

fn to_toml(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(to_toml).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => format!("{{ {} }}", pairs(value).join(", ")),
        _ => value.to_string(),
    }
}

fn pairs(table: &Value) -> Vec<String> {
    table.as_object().unwrap().iter().map(|(key, value)| format!("{key} = {}", to_toml(value))).collect()
}

/// What the loader says of the file's shape, whatever it makes of the names and numbers in it.
fn complaints(file: &Value) -> Vec<(String, String)> {
    let found = Rules::check([Layer::new().file("rules.toml", pairs(file).join("\n"))]).1;
    let is_of_shape = |message: &str| {
        let signs =
            ["unknown key", "` cannot be `", "does not go with", "action has both", "does not say what"];
        let of_items = [
            "band",
            "trigger",
            "hook",
            "held effect",
            "ability grant",
            "timeline entry",
            "conversion",
            "drained vital",
        ];
        message.starts_with("expected") && message.contains(" for `")
            || signs
                .iter()
                .chain(&["no such format", "takes true or false"])
                .any(|sign| message.contains(sign))
            || of_items.iter().any(|item| message.starts_with(&format!("this {item} has no")))
    };
    let found = found.iter().filter(|found| is_of_shape(found.message()));
    found.map(|found| (found.message().to_owned(), found.help().unwrap().to_owned())).collect()
}

#[test]
fn the_schema_and_the_loader_take_the_same_shapes_at_every_key() {
    let (schema, mut tried) = (Schema::new(), std::collections::BTreeSet::new());
    let mut visited = std::collections::BTreeSet::new();
    schema.walk(&schema.0, &|file| file, &[], &mut |rule, file| {
        // An action stands in many places, and its keys are the same in each.
        if !visited.insert(std::ptr::from_ref(rule)) {
            return;
        }
        let words = rule["enum"].as_array().into_iter().flatten().cloned();
        for file in samples().into_iter().chain(words).map(file).filter(Value::is_object) {
            if tried.insert(file.to_string()) {
                let complaints = complaints(&file);
                assert_eq!(schema.accepts(&schema.0, &file), complaints.is_empty(), "{file}: {complaints:?}");
            }
        }
        let Some(keys) = rule["properties"].as_object() else { return };
        assert!(keys.values().all(|key| key["description"].as_str().is_some_and(|text| text.ends_with('.'))));
        // For a stray key, the loader lists those that it knows.
        if rule["additionalProperties"] == false {
            let [(_, help)] = &complaints(&file(schema.table(rule, "qqqqqqqq", json!(1))))[..] else {
                panic!("{rule}")
            };
            let mut known: Vec<_> = help.split('`').skip(1).step_by(2).collect();
            known.sort_unstable();
            let mut ours: Vec<_> =
                keys.keys().filter(|key| !["delete", "format"].contains(&key.as_str())).collect();
            ours.sort_unstable();
            assert_eq!(ours, known);
        }
    });
    assert!(tried.len() > 1500, "{}", tried.len());
}

#[test]
fn the_schema_takes_every_file_of_the_packs_the_manual_and_the_cases() {
    let (schema, mut files) = (Schema::new(), std::collections::BTreeSet::new());
    for folder in [
        "docs",
        "docs/rules",
        "docs/cookbook",
        "examples",
        "examples/heroes/scenarios",
        "tests/cases",
        "tests/cases/rules",
    ] {
        let paths =
            std::fs::read_dir(repository().0.join(folder)).unwrap().map(|entry| entry.unwrap().path());
        for path in paths.filter(|path| Case::is_case_file(path)) {
            for case in Case::parse(&path, &std::fs::read_to_string(&path).unwrap()) {
                let layers = case.layers(&Disk).unwrap();
                let texts = layers.iter().flat_map(Layer::files).filter(|(name, _)| !name.ends_with("sv"));
                files.extend(texts.map(|(_, text)| text.to_owned()));
            }
        }
    }
    assert!(files.len() > 200, "{}", files.len());
    for text in files {
        let file = from_toml(&DeValue::Table(DeTable::parse(&text).unwrap().into_inner()));
        assert!(schema.accepts(&schema.0, &file), "{text}");
    }
}
