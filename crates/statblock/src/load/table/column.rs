//! What the heading of a column means.

use std::collections::{BTreeSet, HashMap};

use super::layout::{SKIP, Table, fold, is_notes};
use super::sheet::Cell;
use crate::base::limits;
use crate::base::names::{Name, did_you_mean, nearest};
use crate::load::conform::alternatives;
use crate::load::report::Report;
use crate::load::schema::{Form, Key, Shape};
use crate::load::tree::Node;

/// Keys that kits gained after the first release. A heading that can mean an attribute never means one of these.
const LATER_KEYS: [&str; 2] = ["extends", "abstract"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Column {
    /// A key, after the keys of the tables that it is in.
    Key(Vec<Name>),
    /// Of a kit: the base of this attribute. Of an item: what it adds.
    Attribute(Name),
    /// Of a curve: the bits of an x.
    Point(u64),
}

/// Names by their folded spelling.
type Spellings = HashMap<String, BTreeSet<Name>>;

/// The names that a heading may mean.
#[derive(Default)]
pub(in crate::load) struct Stats {
    attributes: Spellings,
    vitals: Spellings,
    /// By section and key: the names that any definition has in a table such as `let` or `data`.
    chosen: HashMap<(Name, Name), Spellings>,
}

impl Stats {
    pub(in crate::load) fn of<'a>(layers: impl Iterator<Item = &'a Node>) -> Self {
        let add = |names: &mut Spellings, table: &Node| {
            table
                .fields()
                .for_each(|(name, _)| _ = names.entry(fold(name)).or_default().insert(name.clone()));
        };
        let mut known = Self::default();
        for layer in layers {
            add(&mut known.attributes, layer.at("attributes"));
            add(&mut known.vitals, layer.at("vitals"));
            for (section, definitions) in layer.fields() {
                let keys = definitions.fields().flat_map(|(_, definition)| definition.fields());
                for (key, table) in
                    keys.filter(|(key, _)| matches!(&***key, "let" | "params" | "vars" | "data"))
                {
                    add(known.chosen.entry((section.clone(), key.clone())).or_default(), table);
                }
            }
        }
        known
    }
}

/// The shape in which one cell gives a value of this shape, if it can.
fn in_cell(shape: Shape) -> Option<Shape> {
    match shape {
        Shape::Table(form) => in_cell(shape.field(form.outline().short?)?),
        Shape::List(Shape::List(_)) | Shape::Map(_) | Shape::Each(_) => None,
        Shape::List(item) => in_cell(*item).map(|_| shape),
        _ => Some(shape),
    }
}

/// The shapes that a table of this shape takes under `key`.
fn shapes_under(shape: Shape, key: &str) -> Vec<Shape> {
    match shape {
        Shape::Table(form) => {
            form.outline().keys.iter().filter(|row| row.name == key).map(|row| row.shape).collect()
        }
        Shape::Data => vec![Shape::Data],
        _ => Vec::from_iter(shape.field(key)),
    }
}

fn has_keys(shape: &Shape) -> bool {
    matches!(shape, Shape::Table(_) | Shape::Map(_) | Shape::Data)
}

/// The shape of the table at `path` in a definition.
pub(super) fn table_at(form: Form, path: &[Name]) -> Option<Shape> {
    path.iter().try_fold(Shape::Table(form), |shape, key| shapes_under(shape, key).into_iter().find(has_keys))
}

/// The shape of a cell for the key at `path`. Of a key that takes a name or a list of them, that is the list.
pub(super) fn cell_at(form: Form, path: &[Name]) -> Option<Shape> {
    match path {
        [only] if &**only == "delete" => Some(Shape::Flag),
        [tables @ .., key] => shapes_under(table_at(form, tables)?, key).into_iter().rev().find_map(in_cell),
        [] => None,
    }
}

pub(super) struct Header<'a> {
    pub table: &'a Table<'a>,
    pub form: Form,
    pub section: &'static str,
    pub stats: &'a Stats,
    pub source: usize,
}

impl Header<'_> {
    /// `None` if its cells are to be skipped.
    pub(super) fn column(&self, heading: &Cell, report: &mut Report) -> Option<Column> {
        if self.form == Form::Curve && self.table.is_number(heading) {
            return self.table.x(heading, report).map(Column::Point);
        }
        let (text, folded) = (&*heading.text, fold(&heading.text));
        let attributes = self.stats.attributes.get(&folded).filter(|_| self.has_attributes());
        let is_hidden = |key: &str| attributes.is_some() && LATER_KEYS.contains(&key);
        let keys = self.keys().into_iter().filter(|key| fold(key) == folded && !is_hidden(key));
        let keys = keys.map(|key| (key, Column::Key(vec![key.into()])));
        let attributes =
            attributes.into_iter().flatten().map(|name| (&**name, Column::Attribute(name.clone())));
        let matches: Vec<_> = attributes.chain(keys).collect();
        if !matches.is_empty() {
            return self.choose(heading, text, matches, report);
        }
        if let Some((key, rest)) = text.split_once('.')
            && let Some(key) = find_key(self.form, key).filter(|key| self.is_table(key.name))
        {
            return self.inner_column(heading, key.name, rest, report);
        }
        if !is_notes(heading) && !report.is_full() {
            self.unknown_heading(heading, report);
        }
        None
    }

    fn has_attributes(&self) -> bool {
        matches!(self.form, Form::Kit | Form::Item)
    }

    /// Whether a heading can name a key inside this one. A kit's bases have their own headings.
    fn is_table(&self, key: &str) -> bool {
        key != "base" && table_at(self.form, &[key.into()]).is_some()
    }

    /// The keys that fit in one cell.
    fn keys(&self) -> Vec<&'static str> {
        let keys = self.form.outline().keys.iter().filter(|key| in_cell(key.shape).is_some());
        let mut keys: Vec<_> = keys.map(|key| key.name).chain(["delete"]).collect();
        keys.dedup();
        keys
    }

    /// The one of `matches` that `text` means.
    fn choose<T>(
        &self,
        heading: &Cell,
        text: &str,
        mut matches: Vec<(&str, T)>,
        report: &mut Report,
    ) -> Option<T> {
        let exact = matches.iter().position(|(name, _)| *name == text);
        let chosen = exact.or((matches.len() == 1).then_some(0));
        if chosen.is_none() {
            let message =
                format!("`{text}` could be {}", alternatives(matches.iter().map(|(name, _)| *name)));
            report.error(heading.place(self.source), message, "spell it exactly like one of them");
        }
        Some(matches.swap_remove(chosen?).1)
    }

    /// For a heading such as `costs.Mana` or `stacking.limit`. `rest` follows the first dot.
    fn inner_column(&self, heading: &Cell, key: &str, rest: &str, report: &mut Report) -> Option<Column> {
        let (place, mut path) = (heading.place(self.source), vec![Name::from(key)]);
        if key == "costs" {
            path.push(self.vital(heading, rest.trim(), report)?);
            return Some(Column::Key(path));
        }
        let chosen = self.stats.chosen.get(&(self.section.into(), key.into()));
        for word in rest.split('.').map(str::trim) {
            match table_at(self.form, &path) {
                Some(Shape::Table(form)) => {
                    let Some(key) = find_key(form, word) else {
                        let keys = || form.outline().keys.iter().map(|key| key.name);
                        let help = format!("after `{}.` comes {}", path.join("."), alternatives(keys()));
                        report.unknown(place, "key", word, keys(), &help);
                        return None;
                    };
                    path.push(key.name.into());
                }
                Some(_) if !word.is_empty() && path.len() < limits::NESTING / 2 => {
                    let known = chosen.filter(|_| path.len() == 1).and_then(|names| names.get(&fold(word)));
                    path.push(match known {
                        Some(matches) => self.choose_name(heading, word, matches, report)?,
                        None => word.into(),
                    });
                }
                _ => {
                    report.error(place, format!("unknown heading `{}`", heading.text), SKIP);
                    return None;
                }
            }
        }
        if cell_at(self.form, &path).is_none() {
            self.refuse_key(heading, &path.join("."), report);
            return None;
        }
        Some(Column::Key(path))
    }

    fn vital(&self, heading: &Cell, text: &str, report: &mut Report) -> Option<Name> {
        let Some(matches) = self.stats.vitals.get(&fold(text)) else {
            let vitals = self.stats.vitals.values().flatten().map(|name| &**name);
            report.unknown(
                heading.place(self.source),
                "vital",
                text,
                vitals,
                "the rules define no vital like it",
            );
            return None;
        };
        self.choose_name(heading, text, matches, report)
    }

    fn choose_name(
        &self,
        heading: &Cell,
        text: &str,
        matches: &BTreeSet<Name>,
        report: &mut Report,
    ) -> Option<Name> {
        self.choose(heading, text, matches.iter().map(|name| (&**name, name.clone())).collect(), report)
    }

    fn refuse_key(&self, heading: &Cell, key: &str, report: &mut Report) {
        let help = "write it in TOML, in a template that the rows name under `Extends`";
        report.error(heading.place(self.source), format!("`{key}` does not fit in a cell"), help);
    }

    fn unknown_heading(&self, heading: &Cell, report: &mut Report) {
        let (text, place) = (&*heading.text, heading.place(self.source));
        let is_vital = self.stats.vitals.contains_key(&fold(text));
        let (message, help) = match (self.form, find_key(self.form, text)) {
            (Form::Kit | Form::Item, _) if is_vital => {
                let does = if self.form == Form::Kit { "a kit sets" } else { "an item adds to" };
                let help = "make the vital's `max` an attribute, and name that here";
                (format!("`{text}` is a vital, and {does} attributes"), help.to_owned())
            }
            (Form::Ability, _) if is_vital => {
                (format!("`{text}` is a vital"), format!("for its cost, write `costs.{text}`"))
            }
            (_, Some(Key { name, .. })) if self.is_table(name) => {
                (format!("`{name}` is a table"), format!("give each of its keys a column: `{name}.NAME`"))
            }
            (Form::Ability | Form::Effect | Form::Item, Some(key)) => {
                return self.refuse_key(heading, key.name, report);
            }
            _ => (format!("unknown heading `{text}`"), self.suggest(text)),
        };
        report.error(place, message, help);
    }

    fn suggest(&self, text: &str) -> String {
        let attributes = self.stats.attributes.values().filter(|_| self.has_attributes()).flatten();
        let keys = self.keys().into_iter().map(|key| key as &str);
        let slip = match text.split_once('.') {
            Some((key, rest)) => {
                let tables =
                    self.form.outline().keys.iter().map(|key| key.name).filter(|key| self.is_table(key));
                nearest(key, tables).map(|key| format!("{key}.{rest}"))
            }
            None => None,
        };
        let slip = slip.as_deref().or_else(|| nearest(text, attributes.map(|name| &**name).chain(keys)));
        did_you_mean(slip).unwrap_or_else(|| {
            let keys = alternatives(self.keys());
            match self.form {
                Form::Kit | Form::Item => format!("here a heading is an attribute, {keys}; {SKIP}"),
                Form::Curve => format!("here a heading is a number, {keys}; {SKIP}"),
                Form::Attribute => format!("here a heading is {keys}; {SKIP}"),
                _ => format!("write `let.{text}` for a number that formulas read, or `data.{text}` for the game; {SKIP}"),
            }
        })
    }
}

fn find_key(form: Form, text: &str) -> Option<&'static Key> {
    let folded = fold(text);
    form.outline().keys.iter().find(|key| fold(key.name) == folded)
}
