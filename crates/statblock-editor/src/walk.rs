//! Holds a tree against the table of keys, and says what each word of the tree is.

use statblock::editing::{Form, Key, Kind, Role, Shape, Verb, goes_with, has_inline_params};

use crate::tree::{Node, Quoting, Text};

/// A key or a value as it is written.
pub(crate) struct Slot<'a, 'w> {
    pub text: &'a Text,
    pub expects: Expects,
    pub is_key: bool,
    /// Of a key, its value. Of a value, all that its key holds.
    pub held: &'a Node,
    /// The keys that lead here, outermost first. A [`Expects::Key`] is not among them.
    pub steps: &'w [Step<'a>],
    /// The definition that it is in.
    pub owner: Option<(Kind, &'a str)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub form: Form,
    pub key: &'static Key,
    /// The table that has the key.
    pub table: &'a Node,
}

#[derive(Clone, Copy)]
pub(crate) enum Expects {
    /// A key of a table of this form. [`Slot::held`] is then the table.
    Key(Form),
    /// What the naming of the last step says.
    Name,
    /// In `[renames]`.
    FormerName,
    OneOf(&'static [&'static str]),
    Formula,
    /// Text with formulas in braces.
    Tooltip,
}

pub(crate) fn walk<'a>(root: &'a Node, visit: &mut dyn FnMut(Slot<'a, '_>)) {
    Walker { steps: Vec::new(), owner: None, visit }.table(root, Form::Layer);
}

/// The keys that may stand in a table, with their descriptions.
pub(crate) fn keys(form: Form, table: &Node) -> impl Iterator<Item = (&'static Key, &'static str)> {
    let verb = verb(form, table);
    form.described_keys().filter(move |(key, _)| verb.is_none_or(|verb| goes_with(verb, key.name)))
}

/// The key `params`, if the table may have its params inline.
pub(crate) fn inline_params(form: Form, table: &Node) -> Option<&'static Key> {
    form.key("params").filter(|_| has_inline_params(form, verb(form, table)))
}

/// Of a key with two rows, the one for this value.
pub(crate) fn row(form: Form, name: &str, value: &Node) -> Option<(&'static Key, &'static str)> {
    let rows = || form.described_keys().filter(|(key, _)| key.name == name);
    let fits = |(key, _): &(&Key, &str)| match (key.shape, value) {
        (Shape::Table(_) | Shape::Map(_), _) => matches!(value, Node::Table(_)),
        (Shape::List(_), _) => matches!(value, Node::List(_)),
        (Shape::Flag, Node::Text(text)) => text.quoting == Quoting::Bare,
        _ => matches!(value, Node::Text(_)),
    };
    rows().find(fits).or_else(|| rows().next())
}

/// If the key has tables that add to definitions, as a translation's have: the kind of those definitions.
pub(crate) fn adds_to(key: &Key) -> Option<Kind> {
    let has_tables = matches!(key.shape, Shape::Map(Shape::Table(_))) && key.naming.role == Role::Names;
    key.naming.kinds.first().copied().filter(|_| has_tables)
}

fn verb(form: Form, table: &Node) -> Option<Verb> {
    let verbs = if form == Form::Action { Verb::ALL } else { &[] };
    verbs
        .iter()
        .copied()
        .find(|verb| table.get(verb.name()).is_some_and(|value| !matches!(value, Node::Missing)))
}

struct Walker<'a, 'v> {
    steps: Vec<Step<'a>>,
    owner: Option<(Kind, &'a str)>,
    visit: &'v mut dyn FnMut(Slot<'a, '_>),
}

impl<'a> Walker<'a, '_> {
    fn emit(&mut self, text: &'a Text, expects: Expects, is_key: bool, held: &'a Node) {
        if text.quoting != Quoting::Unwritten {
            (self.visit)(Slot { text, expects, is_key, held, steps: &self.steps, owner: self.owner });
        }
    }

    fn under(&mut self, step: Step<'a>, walk: impl FnOnce(&mut Self)) {
        self.steps.push(step);
        walk(self);
        self.steps.pop();
    }

    fn table(&mut self, table: &'a Node, form: Form) {
        let verb = verb(form, table);
        for entry in table.entries() {
            entry.keys.iter().for_each(|key| self.emit(key, Expects::Key(form), true, table));
            let value = &entry.value;
            let fits = |key: &&Key| verb.is_none_or(|verb| goes_with(verb, key.name));
            if let Some(key) = row(form, &entry.name, value).map(|(key, _)| key).filter(fits) {
                self.under(Step { form, key, table }, |walker| walker.value(value, key.shape, value));
            } else if let Some(key) = inline_params(form, table) {
                self.under(Step { form, key, table }, |walker| {
                    entry.keys.iter().for_each(|name| walker.emit(name, Expects::Name, true, value));
                    walker.value(value, Shape::Formula, value);
                });
            }
        }
    }

    /// A list where one value belongs is read as that many values, and one value where a list belongs as an item.
    fn value(&mut self, node: &'a Node, shape: Shape, held: &'a Node) {
        let Some(&Step { key, .. }) = self.steps.last() else { return };
        match (shape, node) {
            (Shape::List(item), Node::List(items)) => {
                items.iter().for_each(|node| self.value(node, *item, held))
            }
            (Shape::List(item), _) => self.value(node, *item, held),
            (_, Node::List(items)) => items.iter().for_each(|node| self.value(node, shape, held)),
            (Shape::Table(form), Node::Table(_)) => self.table(node, form),
            (Shape::Table(form), Node::Text(_)) => {
                if let Some(key) = form.outline().short.and_then(|short| form.key(short)) {
                    self.under(Step { form, key, table: node }, |walker| walker.value(node, key.shape, node));
                }
            }
            (Shape::Each(form), Node::Table(entries)) => {
                for entry in entries {
                    let outer = self.owner.replace((key.naming.kinds[0], &entry.name));
                    entry.keys.iter().for_each(|name| self.emit(name, Expects::Name, true, &entry.value));
                    self.value(&entry.value, Shape::Table(form), &entry.value);
                    self.owner = outer;
                }
            }
            (Shape::Map(inner), Node::Table(entries)) => {
                let expects = if *inner == Shape::Name { Expects::FormerName } else { Expects::Name };
                for entry in entries {
                    entry.keys.iter().for_each(|name| self.emit(name, expects, true, &entry.value));
                    let outer = self.owner;
                    self.owner = adds_to(key).map(|kind| (kind, &*entry.name)).or(outer);
                    self.value(&entry.value, *inner, &entry.value);
                    self.owner = outer;
                }
            }
            (_, Node::Text(text)) => {
                let expects = match shape {
                    Shape::Formula | Shape::Constant => Expects::Formula,
                    Shape::Flag => Expects::OneOf(FLAG),
                    Shape::OneOf(words) => Expects::OneOf(words),
                    Shape::Name | Shape::Tag | Shape::NewTag | Shape::Cue => Expects::Name,
                    Shape::Text if key.naming.kinds == [Kind::Formula] => Expects::Tooltip,
                    Shape::Text if key.naming.role == Role::Defines => Expects::Name,
                    Shape::Text
                    | Shape::Data
                    | Shape::List(_)
                    | Shape::Map(_)
                    | Shape::Table(_)
                    | Shape::Each(_) => return,
                };
                self.emit(text, expects, false, held);
            }
            (_, Node::Missing | Node::Table(_)) => {}
        }
    }
}

pub(crate) const FLAG: &[&str] = &["true", "false"];
