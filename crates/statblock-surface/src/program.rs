//! The commands and flags of the `statblock` program, and the keys of a rule file.

use std::process::Command;

use serde_json::Value;

use crate::{Listing, Result};

pub fn flags(program: &str) -> Result<Listing> {
    let (help, mut listing) = (output(program, &["-h"])?, Listing::new());
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = lines.map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help");
    for command in commands.map(Some).chain([None]) {
        let words: Vec<_> = command.into_iter().chain(["-h"]).collect();
        let start = command.map_or("statblock".into(), |command| format!("statblock {command}"));
        for line in output(program, &words)?.lines().map(str::trim).filter(|line| line.starts_with('-')) {
            let flags = line.split_whitespace().take_while(|word| word.starts_with('-'));
            listing.extend(flags.map(|flag| format!("{start} {}", flag.trim_end_matches([',', '.']))));
        }
        listing.insert(start);
    }
    Ok(listing)
}

pub fn keys(program: &str) -> Result<Listing> {
    let mut schema: Value = serde_json::from_str(&output(program, &["schema"])?)?;
    let (definitions, mut listing) = (schema["definitions"].take(), Listing::new());
    add_keys("file", &schema, &mut listing);
    for (name, definition) in definitions.as_object().ok_or("the schema has no definitions")? {
        add_keys(name, definition, &mut listing);
    }
    Ok(listing)
}

/// Each key with each type or word that it takes.
fn add_keys(path: &str, schema: &Value, listing: &mut Listing) {
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        let each = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        match keyword.as_str() {
            "properties" => {
                for (key, inner) in value.as_object().into_iter().flatten() {
                    add_keys(&format!("{path}.{key}"), inner, listing);
                }
            }
            "additionalProperties" => add_keys(&format!("{path}.*"), value, listing),
            "items" => each.iter().for_each(|inner| add_keys(&format!("{path}[]"), inner, listing)),
            "anyOf" | "allOf" => each.iter().for_each(|inner| add_keys(path, inner, listing)),
            "type" | "$ref" => listing.extend(
                each.iter()
                    .filter_map(Value::as_str)
                    .map(|kind| format!("{path}: {}", kind.trim_start_matches("#/definitions/"))),
            ),
            "enum" | "const" => listing.extend(each.iter().map(|word| format!("{path} = {word}"))),
            _ => {}
        }
    }
}

/// Python's own parser reads the package.
pub fn python() -> Result<Listing> {
    Ok(output("python3", &["bindings/python/scripts/surface.py"])?.lines().map(Into::into).collect())
}

fn output(program: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program).args(arguments).env("NO_COLOR", "1").output();
    Ok(String::from_utf8(output.map_err(|error| format!("{program}: {error}"))?.stdout)?)
}
