//! Reads the tags and redirects of an ini file.

use std::collections::{BTreeMap, BTreeSet};

use super::tags::Tags;
use crate::load::code::Code;
use crate::load::file::TextFile;
use crate::load::report::Report;
use crate::load::tree::Place;

const SECTIONS: [&str; 2] =
    ["/Script/GameplayTags.GameplayTagsSettings", "/Script/GameplayTags.GameplayTagsList"];

/// One item of an array: a tag and its comment, or an old name and a new one.
struct Item {
    name: String,
    detail: String,
    place: Place,
}

pub(super) fn read(file: &TextFile, tags: &mut Tags, report: &mut Report) {
    let text = &*file.text;
    let source = report.add_source(file.source());
    let foreign = text.find(|c: char| !c.is_ascii()).unwrap_or(0);
    file.check_encoding(Place { source, start: foreign, end: foreign }, report);
    let (mut listed, mut redirects) = (BTreeMap::new(), BTreeMap::new());
    let (mut skipped, mut first_skipped) = (BTreeSet::new(), None);
    // Lines that were copied out of a file come without their section.
    let (mut is_about_tags, mut end) = (true, 0);
    for line in text.split_inclusive(['\n', '\r']) {
        end += line.len();
        let start = end - line.trim_start().len();
        let line = line.split_once("# allow:").map_or(line, |(setting, _)| setting).trim();
        let place = Place { source, start, end: start + line.len() };
        if line.is_empty() || line.starts_with([';', '#']) {
            continue;
        }
        if let Some((section, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            is_about_tags = SECTIONS.iter().any(|known| known.eq_ignore_ascii_case(section.trim()));
            continue;
        }
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        let key = key.trim_start_matches(['+', '-', '.', '!']).trim();
        let (items, names) = match &*key.to_ascii_lowercase() {
            "gameplaytaglist" if is_about_tags => (&mut listed, ["Tag", "DevComment"]),
            "gameplaytagredirects" if is_about_tags => (&mut redirects, ["OldTagName", "NewTagName"]),
            other => {
                if let Some(help) = lost_tags(other) {
                    report.warning(Code::NotImported, place, "what this line declares is not imported", help);
                } else {
                    skipped.insert(key);
                    first_skipped.get_or_insert(place);
                }
                continue;
            }
        };
        if line.starts_with('!') {
            items.clear();
        } else if let Some([Some(name), detail]) = fields(value, names)
            && !name.contains('"')
        {
            if line.starts_with('-') {
                items.remove(&name);
            } else {
                let item = Item { name: name.clone(), detail: detail.unwrap_or_default(), place };
                items.entry(name).or_insert_with(Vec::new).push(item);
            }
        } else {
            let help = format!("write `+{key}=({}=\"...\",{}=\"...\")` on one line", names[0], names[1]);
            report.error(place, format!("cannot read this `{key}`"), help);
        }
    }
    in_order(listed).for_each(|item| tags.add(&item.name, &item.detail, item.place, report));
    in_order(redirects).for_each(|item| tags.redirect(&item.name, &item.detail, item.place, report));
    if let Some(place) = first_skipped {
        let message = format!("settings are not imported: {}", Vec::from_iter(skipped).join(", "));
        report.note(place, &message, "they have no counterpart in rules");
    }
}

fn in_order(items: BTreeMap<String, Vec<Item>>) -> impl Iterator<Item = Item> {
    let mut items: Vec<Item> = items.into_values().flatten().collect();
    items.sort_by_key(|item| item.place);
    items.into_iter()
}

/// What to do about a skipped key, if tags go missing with it.
fn lost_tags(key: &str) -> Option<&'static str> {
    match key {
        "gameplaytaglist" | "gameplaytagredirects" => {
            Some("move it to `[/Script/GameplayTags.GameplayTagsList]`")
        }
        "gameplaytagtablelist" => Some("export that DataTable as CSV or JSON, and import it too"),
        "restrictedgameplaytaglist" => Some("add the tag to `tags` if the rules need it"),
        _ => None,
    }
}

/// The values that `(Key="value", Key=value)` has for these keys, or `None` if it is malformed.
fn fields(text: &str, keys: [&str; 2]) -> Option<[Option<String>; 2]> {
    let mut rest = text.trim().strip_prefix('(')?;
    let mut found = [None, None];
    loop {
        let (key, after) = rest.split_once('=')?;
        let (value, after) = match after.trim_start().strip_prefix('"') {
            Some(inside) => quoted(inside)?,
            None => {
                let (value, after) = after.split_at(after.find([',', ')'])?);
                (value.to_owned(), after)
            }
        };
        if let Some(position) = keys.iter().position(|known| known.eq_ignore_ascii_case(key.trim())) {
            found[position] = Some(value.trim().to_owned());
        }
        match after.trim_start().strip_prefix(',') {
            Some(more) => rest = more,
            None => return Some(found),
        }
    }
}

/// A string's value and what follows it. Quotes inside are not always escaped, so one ends the string only
/// if the end of the line or another field comes next.
fn quoted(text: &str) -> Option<(String, &str)> {
    let ends = |after: &str| {
        let after = after.trim_start();
        let is_last = |rest: &str| rest.is_empty() || rest.starts_with(';');
        let is_field =
            |rest: &str| rest.trim_start_matches(char::is_alphanumeric).trim_start().starts_with('=');
        after.strip_prefix(')').map(str::trim_start).is_some_and(is_last)
            || after.strip_prefix(',').map(str::trim_start).is_some_and(is_field)
    };
    let (mut value, mut chars) = (String::new(), text.chars());
    loop {
        match chars.next()? {
            '"' if ends(chars.as_str()) => return Some((value, chars.as_str())),
            '\\' if chars.as_str() == "\")" => value.push('\\'),
            '\\' => match chars.next()? {
                'n' | 'r' | 't' => value.push(' '),
                escaped @ ('"' | '\'' | '\\') => value.push(escaped),
                other => value.extend(['\\', other]),
            },
            c => value.push(c),
        }
    }
}
