//! Completion in either editor, as if their texts were two files of a project.

use std::path::Path;

use serde_json::{Value, json};
use statblock_editor::{Candidate, Project};

use crate::document::RULES_FILE;

const SCENARIO_FILE: &str = "playground.scenario";

/// `before` and `after` are the text of `editor` on each side of its cursor, and `other` is the other editor's.
pub(crate) fn complete(editor: &str, before: &str, after: &str, other: &str) -> Value {
    // Here a scenario has the rules without naming them.
    let use_line = format!("use \"{RULES_FILE}\"\n");
    let own = [before, after].concat();
    let (file, offset, rules, scenario) = match editor {
        "rules" => (RULES_FILE, before.len(), &*own, other),
        _ => (SCENARIO_FILE, use_line.len() + before.len(), other, &*own),
    };
    let mut project = Project::default();
    project.set_text(Path::new(RULES_FILE), rules.to_owned());
    project.set_text(Path::new(SCENARIO_FILE), use_line + scenario);
    let found = project.complete(Path::new(file), offset);
    let text = project.text(Path::new(file)).unwrap_or_default();
    let candidates = found.candidates.iter();
    let candidates: Vec<Value> = candidates
        .map(
            |Candidate { label, text, detail, .. }| json!({ "label": label, "text": text, "detail": detail }),
        )
        .collect();
    json!({ "typed": text[found.span.start..offset], "rest": text[offset..found.span.end], "candidates": candidates })
}
