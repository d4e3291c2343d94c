//! Random games use every key of the schema, every command and the formula words of rules about rules, so that the
//! properties cover all of those.

use std::collections::BTreeSet;

use serde_json::Value as Json;
use statblock::Rules;
use toml::de::{DeTable, DeValue};

use crate::generate::{DEFAULT_SEEDS, Game, STEPS, Step, Style, ruleset};

/// Keys that change no game by themselves. The tests of layers, reloads and clients write them.
const KEYS_LEFT_OUT: [&str; 6] =
    ["Layer.format", "Layer.visibility", "Layer.renames", "Visibility.", "Renames.", ".delete"];
/// The tests of bulk effects play these.
const COMMANDS_LEFT_OUT: [&str; 4] = ["SetBulk", "ApplyBulk", "ApplyBulkTo", "StopBulk"];

const FORMULA_WORDS: [&str; 21] = [
    "', source)",
    "', applier)",
    ".effects('",
    ".holders('",
    ".is(",
    "(targets",
    "(amount",
    "event.requested",
    "event.after_outgoing",
    "event.part('",
    "event.dealt_to('",
    "event.killed",
    "ended('",
    "pulse.share",
    ".cooldown('",
    ".charges('",
    "random()",
    ".lucky()",
    "vars.charge",
    "vars.gauge",
    ".fraction('Health', ",
];

/// The schemas that a schema leaves a choice of, each with the name of the latest form that was referred to.
fn choices<'a>(root: &'a Json, form: &'a str, schema: &'a Json) -> Vec<(&'a str, &'a Json)> {
    if let Some(reference) = schema["$ref"].as_str() {
        let form = reference.trim_start_matches("#/definitions/");
        return choices(root, form, &root["definitions"][form]);
    }
    match schema["anyOf"].as_array().or(schema["allOf"].as_array()) {
        Some(all) => all.iter().flat_map(|choice| choices(root, form, choice)).collect(),
        None => vec![(form, schema)],
    }
}

/// Each key as `Form.key`, and each word that a key takes as `Form.key=word`.
fn keys_of_schema(root: &Json) -> BTreeSet<String> {
    let definitions = root["definitions"].as_object().unwrap().iter().map(|(form, it)| (form.as_str(), it));
    let tables = definitions.chain([("Layer", root)]).flat_map(|(form, it)| choices(root, form, it));
    let mut keys = BTreeSet::new();
    for (form, table) in tables {
        for (key, schema) in table["properties"].as_object().into_iter().flatten() {
            keys.insert(format!("{form}.{key}"));
            // The words of a short form count under the key that the short form stands for.
            let own = choices(root, form, schema).into_iter().filter(|choice| choice.0 == form);
            let words = own.filter_map(|(_, it)| it["enum"].as_array());
            keys.extend(words.flatten().map(|word| format!("{form}.{key}={}", word.as_str().unwrap())));
        }
    }
    keys
}

/// Adds the keys under `value`, spelt as [`keys_of_schema`] spells them.
fn collect_keys(root: &Json, form: &str, schema: &Json, value: &DeValue, found: &mut BTreeSet<String>) {
    for (form, schema) in choices(root, form, schema) {
        match value {
            DeValue::Array(items) if schema["type"] == "array" => {
                items
                    .iter()
                    .for_each(|item| collect_keys(root, form, &schema["items"], item.get_ref(), found));
            }
            DeValue::Table(table) if schema["type"] == "object" => {
                let mut needed = schema["required"].as_array().into_iter().flatten();
                if !needed.all(|key| table.contains_key(key.as_str().unwrap())) {
                    continue;
                }
                for (key, value) in table {
                    let (key, value): (&str, _) = (key.get_ref(), value.get_ref());
                    let known = schema["properties"].get(key);
                    if known.is_some() {
                        found.insert(format!("{form}.{key}"));
                        found.extend(value.as_str().map(|word| format!("{form}.{key}={word}")));
                    }
                    collect_keys(root, form, known.unwrap_or(&schema["additionalProperties"]), value, found);
                }
            }
            _ => {}
        }
    }
}

#[test]
fn the_default_seeds_use_every_key_of_the_schema_and_every_listed_word() {
    let schema: Json = serde_json::from_str(&Rules::schema()).unwrap();
    let texts: Vec<String> = (0..DEFAULT_SEEDS).map(|seed| ruleset(seed, Style::Wild).0).collect();
    let mut found = BTreeSet::new();
    for text in &texts {
        let table = DeValue::Table(DeTable::parse(text).unwrap().into_inner());
        collect_keys(&schema, "Layer", &schema, &table, &mut found);
    }
    let mut missing = keys_of_schema(&schema);
    assert!(missing.contains("Hook.on=unshielded") && missing.contains("Action.raw"));
    missing.retain(|key| !found.contains(key) && !KEYS_LEFT_OUT.iter().any(|part| key.contains(part)));
    let unused = FORMULA_WORDS.into_iter().filter(|word| !texts.iter().any(|text| text.contains(word)));
    missing.extend(unused.map(String::from));
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn every_command_succeeds_in_some_game_of_the_default_seeds() {
    let rows = include_str!("../../src/api/table/commands.rs").lines();
    let rows = rows.filter_map(|line| line.trim().strip_prefix("#[command("));
    let variants = rows.filter_map(|row| row.split([' ', ',', ')', ';']).nth(2));
    let mut missing: BTreeSet<_> = variants.filter(|name| !COMMANDS_LEFT_OUT.contains(name)).collect();
    assert!(missing.contains("ReportHitWith"));
    for seed in 0..DEFAULT_SEEDS {
        let mut game = Game::new(seed, Style::Wild);
        for _ in 0..STEPS {
            let step = game.choose();
            if let (None, Step::Run(command)) = (game.play(&step).reply.error(), &step) {
                missing.remove(format!("{command:?}").split(['(', ')']).nth(1).unwrap());
            }
        }
    }
    assert_eq!(missing, BTreeSet::new());
}
