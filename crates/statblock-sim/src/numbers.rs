//! Finds the numbers in the rules by their paths, and writes others in their place.

use std::ops::Range;

use statblock::{Layer, Rules};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, hint, refuse};

/// Keys whose text is no formula, whatever digits it has.
const WORDS: [&str; 8] =
    ["name", "description", "icon", "reason", "cooldown_group", "apply", "remove", "effect"];

/// Every number that the rules hold, those inside formulas included, with the path that a [`Sweep`](crate::Sweep)
/// takes.
pub fn numbers(rules: &Rules) -> Vec<(String, f64)> {
    nodes(rules).into_iter().filter_map(|node| Some((node.path, node.number?))).collect()
}

/// The merged rules, which is the only view of them that has every key.
pub(crate) fn outline(rules: &Rules) -> DeTable<'_> {
    DeTable::parse_recoverable(rules.to_toml()).0.into_inner()
}

/// Where a sweep writes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Slot {
    /// Over these bytes of the merged rules.
    Written { span: Range<usize>, is_in_formula: bool },
    /// To this dotted key, in a layer above.
    Above(String),
}

struct Node {
    path: String,
    number: Option<f64>,
    slot: Option<Slot>,
    /// The path as a TOML key, unless it leads through a list.
    key: Option<String>,
    is_definition: bool,
}

impl Slot {
    pub(crate) fn find(rules: &Rules, path: &str) -> Result<Self, Error> {
        let nodes = nodes(rules);
        let dotted = path.replace('[', ".").replace(']', "");
        let numbers = || nodes.iter().filter(|node| node.number.is_some()).map(|node| node.path.as_str());
        if let Some(node) = nodes.iter().find(|node| node.path == path || node.path == dotted) {
            let prefix = format!("{}.", node.path);
            return node.slot.clone().ok_or_else(|| {
                let below: Vec<_> = numbers().filter(|known| known.starts_with(&prefix)).take(8).collect();
                let help =
                    if below.is_empty() { String::new() } else { format!("; it has {}", below.join(", ")) };
                Error(format!("`{path}` is not a number{help}"))
            });
        }
        // A key that is left at its default may be set, but a misspelt name must not make a new definition.
        let rest = |node: &Node| dotted.strip_prefix(&node.path)?.strip_prefix('.');
        let parent = nodes.iter().rfind(|node| node.is_definition && rest(node).is_some());
        match parent.and_then(|node| node.key.as_ref().zip(rest(node))) {
            Some((key, rest)) if rest.split('.').all(|part| part.parse::<u32>().is_err()) => Ok(Self::Above(
                rest.split('.').fold(key.clone(), |key, part| format!("{key}.{}", quoted(part))),
            )),
            _ => refuse!(
                "the rules have no number `{path}`{}",
                hint(&dotted, nodes.iter().filter(|node| node.slot.is_some()).map(|node| node.path.as_str()))
            ),
        }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Written { span: a, .. }, Self::Written { span: b, .. }) => {
                a.start < b.end && b.start < a.end
            }
            _ => self == other,
        }
    }
}

/// The rules with a value in each slot. The slots must not overlap.
pub(crate) fn rewrite(rules: &Rules, slots: &[Slot], values: &[f64]) -> Result<Rules, Error> {
    let (mut text, mut above, mut splices) = (rules.to_toml().to_owned(), String::new(), Vec::new());
    for (slot, value) in slots.iter().zip(values) {
        match slot {
            Slot::Written { span, is_in_formula: true } if *value < 0.0 => {
                splices.push((span, format!("({value:?})")))
            }
            Slot::Written { span, .. } => splices.push((span, format!("{value:?}"))),
            Slot::Above(key) => above += &format!("{key} = {value:?}\n"),
        }
    }
    splices.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
    splices.into_iter().for_each(|(span, number)| text.replace_range(span.clone(), &number));
    Rules::from_layers([text, above].map(|text| Layer::new().file("sweep", text))).map_err(|error| {
        // Positions are left out: the diagnostics point into generated TOML that the user has never seen.
        let errors = error.diagnostics().iter().find(|found| found.severity() == statblock::Severity::Error);
        let words = errors.into_iter().flat_map(|found| [Some(found.message()), found.help()]).flatten();
        Error(words.collect::<Vec<_>>().join("; "))
    })
}

fn nodes(rules: &Rules) -> Vec<Node> {
    let mut nodes = Vec::new();
    for (section, value) in &outline(rules) {
        visit(rules.to_toml(), value, &[section.get_ref()], false, &mut nodes);
    }
    nodes
}

fn visit(text: &str, value: &Spanned<DeValue<'_>>, keys: &[&str], is_listed: bool, nodes: &mut Vec<Node>) {
    let (path, span) = (keys.join("."), value.span());
    let is_formula = value.get_ref().is_str() && (keys.len() < 3 || !WORDS.contains(&keys[keys.len() - 1]));
    let number = value.get_ref().is_integer() || value.get_ref().is_float();
    nodes.push(Node {
        path: path.clone(),
        number: number.then(|| text[span.clone()].parse().ok()).flatten(),
        slot: (number || is_formula).then(|| Slot::Written { span: span.clone(), is_in_formula: false }),
        key: (!is_listed).then(|| keys.iter().copied().map(quoted).collect::<Vec<_>>().join(".")),
        is_definition: keys.len() == if keys[0] == "damage" { 3 } else { 2 },
    });
    match value.get_ref() {
        DeValue::Table(fields) => {
            let own = nodes.len() - 1;
            for (key, field) in fields {
                visit(text, field, &[keys, &[key.get_ref()]].concat(), is_listed, nodes);
            }
            // The merged rules spell out `Power = 1` as `Power = { base = 1 }`.
            if fields.len() == 1 && keys.len() > 1 {
                nodes[own].slot = nodes[own + 1].slot.clone();
            }
        }
        DeValue::Array(items) => {
            for (position, item) in items.iter().enumerate() {
                visit(text, item, &[keys, &[&position.to_string()]].concat(), true, nodes);
            }
        }
        _ if is_formula => {
            for (position, (within, number)) in literals(&text[span.clone()]).into_iter().enumerate() {
                let span = span.start + within.start..span.start + within.end;
                let slot = Some(Slot::Written { span, is_in_formula: true });
                let path = format!("{path}.{position}");
                nodes.push(Node { path, number: Some(number), slot, key: None, is_definition: false });
            }
        }
        _ => {}
    }
}

/// The numbers in a formula, as the merged rules write it: in quotes, and with escapes.
fn literals(written: &str) -> Vec<(Range<usize>, f64)> {
    let (mut found, mut at) = (Vec::new(), 1);
    while let Some(first) = written[at..].chars().next() {
        let rest = &written[at..];
        let is_number = rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
        let mut previous = ' ';
        let word = rest.find(|c: char| {
            let is_exponent_sign = is_number && matches!((previous, c), ('e' | 'E', '+' | '-'));
            previous = c;
            c.is_ascii() && !(c.is_ascii_alphanumeric() || "_.".contains(c) || is_exponent_sign)
        });
        let quote = ["'", "\\\""].into_iter().find(|quote| rest.starts_with(quote));
        let length = match (quote, word) {
            (Some(quote), _) => {
                rest[quote.len()..].find(quote).map_or(rest.len(), |end| end + 2 * quote.len())
            }
            _ if rest.starts_with("\\u") => "\\u0000".len(),
            _ if rest.starts_with("\\\\") => 2,
            (None, word) => word.unwrap_or(rest.len()).max(first.len_utf8()),
        };
        if is_number && let Ok(number) = rest[..length].replace('_', "").parse() {
            found.push((at..at + length, number));
        }
        at += length;
    }
    found
}

/// JSON's escapes are all TOML's too.
fn quoted(key: &str) -> String {
    serde_json::Value::from(key).to_string()
}
