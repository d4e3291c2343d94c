//! Holds the merged tree against the table of keys, and brings it into one spelling.
//!
//! Afterwards every value has its key's shape or is broken, short forms are tables, and inline params are
//! under `params`. So the readers look at meaning alone, and equal rules have equal digests.

use std::collections::HashSet;

use super::code::Code;
use super::keys::Verb;
use super::report::Report;
use super::schema::{self, Form, Key, Shape};
use super::tree::{Fields, Node, Place, Value};
use crate::base::limits;
use crate::base::names::{Name, did_you_mean, nearest};

/// The names that exist by being mentioned.
#[derive(Default)]
pub(super) struct Mentions {
    pub tags: Vec<(Name, Place)>,
    pub cues: Vec<Name>,
    pub has_ranks: bool,
}

/// `templates` are the abstract definitions. Their keys are checked too, but their tags exist only through an heir.
pub(super) fn conform(rules: &mut Node, mut templates: Node, report: &mut Report) -> Mentions {
    let mut hiding_params = HashSet::new();
    for section in ["effects", "abilities"] {
        for (name, definition) in rules.at(section).fields() {
            let hidden = LATER_KEYS.into_iter().filter(|key| definition.at("params").has(key));
            hiding_params.extend(hidden.map(|key| (section, name.clone(), key)));
        }
    }
    let mut checker = Checker { report, mentions: Mentions::default(), hiding_params };
    checker.table(&mut templates, Form::Layer);
    checker.mentions = Mentions::default();
    checker.table(rules, Form::Layer);
    if let Some(sections) = rules.fields_mut() {
        sections.retain(|_, section| !section.is_empty());
        for section in sections.values_mut() {
            if let Value::List(set) = &mut section.value {
                set.sort_by_cached_key(Node::digest);
                set.dedup_by_key(|item| item.digest());
            }
        }
    }
    checker.mentions
}

pub(super) fn too_deep(place: Place, report: &mut Report) -> Value {
    let message = format!("this nests more than {} deep", limits::NESTING);
    report.error(place, message, "move the inner part into an effect of its own");
    Value::Broken
}

/// Whether `name` can be shown, saved and split at its dots. If not, that is reported.
pub(super) fn check_name(name: &str, place: Place, report: &mut Report) -> bool {
    if name.len() > limits::NAME_BYTES {
        report.error(place, format!("this name is longer than {} bytes", limits::NAME_BYTES), "shorten it");
    } else if name.contains(char::is_control)
        || name.split('.').any(|part| part.is_empty() || part != part.trim())
    {
        let help = "write words with single dots between them, and no spaces around the dots";
        report.error(place, format!("`{name}` is not a valid name"), help);
    } else {
        return true;
    }
    false
}

/// `` `a`, `b` or `c` ``
pub(super) fn alternatives<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    join_alternatives(&mut words.into_iter())
}

fn join_alternatives(words: &mut dyn Iterator<Item = &str>) -> String {
    let mut words: Vec<String> = words.map(|word| format!("`{word}`")).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}

struct Checker<'a> {
    report: &'a mut Report,
    mentions: Mentions,
    /// Each section and definition that declares a param named as one of [`LATER_KEYS`], with that key.
    hiding_params: HashSet<(&'static str, Name, &'static str)>,
}

/// The keys that came after the first release to tables with inline params. Beside a definition with a param of such a
/// name, the key is that param.
const LATER_KEYS: [&str; 2] = ["from", "rank"];

impl Checker<'_> {
    fn value(&mut self, node: &mut Node, shape: Shape, key: &str) {
        if let Shape::Table(form) = shape
            && let Some(short) = form.outline().short
        {
            node.expand(short);
            let is_by_rank = form.key(short).is_some_and(|key| key.shape == Shape::Formula);
            if is_by_rank && matches!(node.value, Value::List(_)) {
                node.value = Value::Table(Fields::from([(short.into(), node.clone())]));
            }
        }
        match (shape, &mut node.value) {
            // The reader knows whether there is a rank to pick by.
            (Shape::Formula, Value::List(by_rank)) => {
                by_rank.iter_mut().for_each(|item| self.value(item, Shape::Constant, key));
            }
            (_, Value::Broken)
            | (Shape::Formula | Shape::Constant, Value::Number(_) | Value::Text(_))
            | (Shape::Flag, Value::Flag(_))
            | (Shape::Text | Shape::Name | Shape::Tag, Value::Text(_)) => {}
            (Shape::Data, _) => super::data::check(node, self.report),
            (Shape::NewTag | Shape::Cue, Value::Text(name)) => {
                if !check_name(name, node.place, self.report) {
                    self.discard(node);
                } else if shape == Shape::Cue {
                    self.mentions.cues.push(name.clone());
                } else {
                    self.mentions.tags.push((name.clone(), node.place));
                }
            }
            (Shape::OneOf(words), Value::Text(word)) => {
                if !words.contains(&&**word) {
                    let help =
                        did_you_mean(nearest(word, words.iter().copied().filter(|_| !self.report.is_full())))
                            .unwrap_or_else(|| format!("write {}", example(shape)));
                    self.report.error(node.place, format!("`{key}` cannot be `{word}`"), help);
                    node.value = Value::Broken;
                }
            }
            (Shape::List(shape), Value::List(items)) => {
                items.iter_mut().for_each(|item| self.value(item, *shape, key));
            }
            (Shape::Map(shape), Value::Table(fields)) => {
                fields.iter_mut().for_each(|(key, field)| self.value(field, *shape, key));
            }
            (Shape::Each(form), Value::Table(definitions)) => {
                for (name, definition) in definitions.iter_mut() {
                    check_name(name, definition.key, self.report);

                    self.value(definition, Shape::Table(form), name);
                }
            }
            (Shape::Table(form), Value::Table(_)) => self.table(node, form),
            (_, found) => {
                let message = format!("expected {} for `{key}`, found {}", expected(shape), describe(found));
                self.report.error(node.place, message, format!("write {}", example(shape)));
                self.discard(node);
            }
        }
    }

    fn discard(&mut self, node: &mut Node) {
        self.report.excuse(node);
        node.value = Value::Broken;
    }

    fn table(&mut self, node: &mut Node, form: Form) {
        let outline = form.outline();
        let verb = if form == Form::Action { schema::verb(node) } else { None };
        let taker = match form {
            Form::Action => node.at("apply").text().map(|name| ("effects", name)),
            Form::HeldEffect => node.at("effect").text().map(|name| ("effects", name)),
            Form::Grant => node.at("ability").text().map(|name| ("abilities", name)),
            _ => None,
        };
        let mut hidden = Vec::new();
        for key in LATER_KEYS.into_iter().filter(|key| form.key(key).is_some()) {
            if taker.is_some_and(|(section, name)| self.hiding_params.contains(&(section, name.clone(), key)))
            {
                hidden.push(key);
                if let Some(given) = node.get(key).filter(|_| !node.at("params").has(key)) {
                    let message = format!("the param `{key}` hides this {}'s key `{key}`", outline.noun);
                    let help = format!(
                        "write `params = {{ {key} = ... }}` for the param; rename the param to have the key"
                    );
                    self.report.warning(Code::HiddenWord, given.key, message, help);
                }
            }
        }
        // A number is no party, so it can only be meant for a param.
        if verb == Some(Verb::Apply) && matches!(node.at("from").value, Value::Number(_)) {
            hidden.push("from");
        }
        let fits = |key: &&Key| {
            !hidden.contains(&key.name) && verb.is_none_or(|verb| schema::goes_with(verb, key.name))
        };
        let has_inline_params =
            schema::has_inline_params(form, verb) && outline.needs.iter().all(|key| node.has(key));
        let Some(fields) = node.fields_mut() else { return };
        let strays: Fields = fields.retain(|key, _| form.key(key).filter(fits).is_some());
        if has_inline_params {
            self.gather_params(fields, strays);
        } else if !strays.is_empty() {
            let mut known: Vec<&str> = outline.keys.iter().filter(fits).map(|key| key.name).collect();
            known.dedup();
            strays.iter().for_each(|(key, stray)| self.stray(key, stray, form, verb, &known));
            node.incomplete = true;
        }
        let Value::Table(fields) = &mut node.value else { return };
        fields.retain(|name, field| {
            let Some(key) = form.key_for(name, &field.value) else { return false };
            self.value(field, key.shape, name);
            !(field.is_empty()
                && matches!(form.key(name).map(|key| key.shape), Some(Shape::Map(_) | Shape::Each(_))))
        });
        for key in outline.needs.iter().filter(|key| node.lacks(key)).filter_map(|key| form.key(key)) {
            let help = format!("add `{}`: {}", key.name, key.reminder);
            self.report.error(node.key, format!("this {} has no `{}`", outline.noun, key.name), help);
        }
        if form == Form::Action && Verb::ALL.iter().all(|verb| node.lacks(verb.name())) {
            let help = format!("add {}", alternatives(Verb::ALL.iter().map(|verb| verb.name())));
            self.report.error(node.place, "this action does not say what to do", help);
        }
    }

    fn gather_params(&mut self, fields: &mut Fields, inline: Fields) {
        for (name, node) in inline {
            let place = node.key;
            let params = fields.get_or("params".into(), Node::empty_table()).fields_mut();
            if params.is_some_and(|params| params.insert(name.clone(), node).is_some()) {
                self.report.error(place, format!("`{name}` is given twice"), "keep it here or in `params`");
            }
        }
    }

    fn stray(&mut self, key: &str, node: &Node, form: Form, verb: Option<Verb>, known: &[&str]) {
        // Suggestions are slow, and would not be shown.
        if self.report.is_full() {
            return;
        }
        let offer = || format!("here a key is {}", alternatives(known.iter().copied()));
        let (message, help) = match verb.map(Verb::name) {
            Some(verb) if Verb::ALL.iter().any(|other| other.name() == key) => (
                format!("this action has both `{verb}` and `{key}`"),
                "an action does one thing; give each a table of its own".to_owned(),
            ),
            Some(verb) if form.key(key).is_some() => (format!("`{key}` does not go with `{verb}`"), offer()),
            _ => (
                format!("unknown key `{key}` in this {}", form.outline().noun),
                did_you_mean(nearest(key, known.iter().copied())).unwrap_or_else(offer),
            ),
        };
        self.report.error(node.key, message, help);
        // Under a misspelt section or list there may be definitions; a lone name or formula only uses them.
        let meant = nearest(key, known.iter().copied()).and_then(|key| form.key(key));
        if node.text().is_none() || meant.is_none_or(|key| key.shape == Shape::NewTag) {
            self.report.excuse(node);
        }
    }
}

fn describe(value: &Value) -> &'static str {
    match value {
        Value::Flag(_) => "true or false",
        Value::Number(_) => "a number",
        Value::Text(_) => "text",
        Value::List(_) => "a list",
        Value::Table(_) => "a table",
        Value::Missing | Value::Broken => "nothing",
    }
}

fn expected(shape: Shape) -> &'static str {
    match shape {
        Shape::Formula => "a number or a formula",
        Shape::Constant => "a number",
        Shape::Flag => "true or false",
        Shape::Text | Shape::OneOf(_) => "text",
        Shape::Name | Shape::Cue => "a name",
        Shape::Tag | Shape::NewTag => "a tag",
        Shape::Data => "a value",
        Shape::List(_) => "a list",
        Shape::Map(_) | Shape::Table(_) | Shape::Each(_) => "a table",
    }
}

fn example(shape: Shape) -> String {
    match shape {
        Shape::Formula => "a number such as 1.5, or a formula in quotes".to_owned(),
        Shape::Constant | Shape::Data => "a number such as 1.5".to_owned(),
        Shape::Flag => "`true` or `false`, without quotes".to_owned(),
        Shape::Text | Shape::Name | Shape::Cue | Shape::Tag | Shape::NewTag => "it in quotes".to_owned(),
        Shape::OneOf(words) => alternatives(words.iter().copied()),
        Shape::List(_) => "it in square brackets, even if there is only one: `[...]`".to_owned(),
        Shape::Map(_) | Shape::Each(_) => "`{ Name = ... }`".to_owned(),
        Shape::Table(form) => format!("`{{ {} = ... }}`", form.outline().keys[0].name),
    }
}
