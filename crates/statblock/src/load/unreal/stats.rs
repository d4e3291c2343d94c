//! The attributes and curves of all files together, and the names that they get in rules.

use std::collections::BTreeMap;

use super::{comment, section};
use crate::formula::{is_identifier, is_reserved};
use crate::load::code::Code;
use crate::load::print::{Key, Number};
use crate::load::report::Report;
use crate::load::tree::Place;

/// The group whose curves hold for everyone, in lower case.
pub(super) const FALLBACK: &str = "default";

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Values {
    pub base: f64,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

struct Row<T> {
    name: String,
    content: T,
    place: Place,
}

/// Rows are kept by their name in lower case, since Unreal ignores case.
#[derive(Default)]
pub(super) struct Stats {
    /// Without values if only a curve names it.
    attributes: BTreeMap<String, Row<Option<Values>>>,
    curves: BTreeMap<String, Row<Vec<(f64, f64)>>>,
}

/// `Group` and `Set.Attribute`, if a curve's name has these three parts.
pub(super) fn by_level(name: &str) -> Option<(&str, &str)> {
    name.split_once('.').filter(|(_, attribute)| attribute.matches('.').count() == 1)
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn differs<T>(name: &str, first: &Row<T>, place: Place, report: &mut Report) {
    let help = format!("it is also at {}; keep one, or import the files apart", report.describe(first.place));
    report.error(place, format!("`{name}` is given twice, with different values"), help);
}

impl Stats {
    fn attribute(&mut self, name: &str, place: Place) -> &mut Row<Option<Values>> {
        self.attributes.entry(name.to_lowercase()).or_insert(Row {
            name: name.to_owned(),
            content: None,
            place,
        })
    }

    pub(super) fn add_attribute(&mut self, name: &str, values: Values, place: Place, report: &mut Report) {
        let row = self.attribute(name, place);
        match row.content {
            None => *row = Row { name: name.to_owned(), content: Some(values), place },
            Some(first) if first != values => differs(name, row, place, report),
            Some(_) => {}
        }
    }

    pub(super) fn add_curve(
        &mut self,
        name: &str,
        points: Vec<(f64, f64)>,
        place: Place,
        report: &mut Report,
    ) {
        if let Some((_, attribute)) = by_level(name) {
            self.attribute(attribute, place);
        }
        let row = Row { name: name.to_owned(), content: points.clone(), place };
        let first = self.curves.entry(name.to_lowercase()).or_insert(row);
        if first.content != points {
            differs(name, first, place, report);
        }
    }

    pub(super) fn to_toml(&self, is_stepped: bool, report: &mut Report) -> String {
        let (mut attribute_words, mut curve_words) = (Words::default(), Words::default());
        let names = self.attribute_names(&mut attribute_words, report);
        let level = self.level(&names, &mut attribute_words);
        let (mut curves, mut fallbacks, mut kits) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        for Row { name: written, content, .. } in self.curves.values() {
            let name = curve_words.claim(written);
            let points: Vec<_> =
                content.iter().map(|&(x, y)| format!("[{}, {}]", Number(x), Number(y))).collect();
            let step = if is_stepped { ", interpolation = \"step\"" } else { "" };
            let origin = if name == *written { String::new() } else { comment(written) };
            curves.push(format!("{} = {{ points = [{}]{step} }}{origin}", Key(&name), points.join(", ")));
            let Some((group, attribute)) = by_level(written) else { continue };
            let (attribute, formula) = (attribute.to_lowercase(), format!("\"{name}({level})\""));
            if group.eq_ignore_ascii_case(FALLBACK) {
                fallbacks.insert(attribute, formula);
            } else if let Some(attribute) = names.get(&*attribute) {
                let (_, bases) = kits.entry(group.to_lowercase()).or_insert((group, Vec::new()));
                bases.push(format!("{} = {formula}", Key(attribute)));
            }
        }
        let is_levelled = !fallbacks.is_empty() || !kits.is_empty();
        let own_level =
            (is_levelled && !names.values().any(|name| *name == level)).then(|| format!("{level} = 1"));
        let attributes = self.attributes.iter().zip(names.values());
        let attributes =
            attributes.map(|((key, row), name)| attribute_line(name, row, fallbacks.get(key), report));
        let kits = kits
            .into_values()
            .map(|(kit, bases)| section(&format!("kits.{}.base", Key(kit)), bases.into_iter()));
        section("attributes", own_level.into_iter().chain(attributes))
            + &String::from_iter(kits)
            + &section("curves", curves.into_iter())
    }

    /// By row. An attribute keeps the last part of its name, unless another has that too.
    fn attribute_names(&self, words: &mut Words, report: &mut Report) -> BTreeMap<&str, String> {
        let mut uses = BTreeMap::new();
        self.attributes.keys().for_each(|key| *uses.entry(last_part(key)).or_insert(0) += 1);
        let mut names = BTreeMap::new();
        for (key, row) in &self.attributes {
            let is_shared = uses.get(last_part(key)).is_some_and(|uses| *uses > 1);
            let name = words.claim(if is_shared { &row.name } else { last_part(&row.name) });
            if name != last_part(&row.name) {
                let help = if is_shared {
                    "another set has an attribute of that name"
                } else {
                    "formulas need that"
                };
                report.note(row.place, &format!("`{}` is imported as `{name}`", row.name), help);
            }
            names.insert(&**key, name);
        }
        names
    }

    /// The attribute that curves are read at: the project's own `Level`, unless that has a curve itself.
    fn level(&self, names: &BTreeMap<&str, String>, words: &mut Words) -> String {
        let has_curve =
            |key: &str| self.curves.keys().any(|curve| by_level(curve).is_some_and(|(_, of)| of == key));
        let own = names.iter().find(|(key, name)| *name == "Level" && !has_curve(key));
        own.map_or_else(|| words.claim("Level"), |(_, name)| name.clone())
    }
}

fn attribute_line(
    name: &str,
    row: &Row<Option<Values>>,
    curve: Option<&String>,
    report: &mut Report,
) -> String {
    if curve.is_some() && row.content.is_some() {
        let message = format!("the `BaseValue` of `{}` is not imported", row.name);
        report.warning(
            Code::NotImported,
            row.place,
            message,
            "its curve in the group `Default` gives the base",
        );
    }
    if curve.is_none() && row.content.is_none() {
        let message = format!("`{name}` is 0 for all but the kits that set it");
        report.note(
            row.place,
            &message,
            "no `BaseValue` and no curve in the group `Default` gives it a base",
        );
    }
    let Values { base, min, max } = row.content.unwrap_or_default();
    let base = curve.cloned().unwrap_or_else(|| Number(base).to_string());
    let bounds = [("min", min), ("max", max)].into_iter();
    let bounds: String =
        bounds.filter_map(|(key, bound)| Some(format!(", {key} = {}", Number(bound?)))).collect();
    let value = if bounds.is_empty() { base } else { format!("{{ base = {base}{bounds} }}") };
    format!("{} = {value}{}", Key(name), if name == row.name { String::new() } else { comment(&row.name) })
}

/// Hands out names that formulas can spell, each once.
#[derive(Default)]
struct Words {
    /// How often each has been asked for.
    claims: BTreeMap<String, usize>,
}

impl Words {
    fn claim(&mut self, text: &str) -> String {
        let is_spelt = |c: char| c.is_ascii_digit() || is_identifier(c.encode_utf8(&mut [0; 4]));
        let mut word = text.replace(|c| !is_spelt(c), "_");
        if !is_identifier(&word) || is_reserved(&word) {
            word.insert(0, '_');
        }
        loop {
            let claims = self.claims.entry(word.clone()).or_default();
            *claims += 1;
            if *claims == 1 {
                return word;
            }
            word = format!("{word}_{claims}");
        }
    }
}
