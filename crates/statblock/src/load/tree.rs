//! Rules as plain values that remember where they were written. Every way of writing rules ends here.

pub(crate) use super::fields::Fields;
use crate::base::hash::StableHasher;
use crate::base::names::Name;
use crate::base::number;

/// A range of bytes in one of a report's sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub source: usize,
    pub start: usize,
    pub end: usize,
}

impl Place {
    /// For what is about the rules as a whole.
    pub(crate) const NOWHERE: Self = Self { source: usize::MAX, start: 0, end: 0 };
}

#[derive(Clone, Debug)]
pub enum Value {
    /// What `Node::at` gives for a key that is not there.
    Missing,
    /// Something was written, and its mistake has been reported.
    Broken,
    Flag(bool),
    Number(f64),
    Text(Name),
    List(Vec<Node>),
    Table(Fields),
}

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub place: Place,
    /// Of its key; in a list, of the node itself.
    pub key: Place,
    /// A reported mistake may have cost this table a key, so nothing follows from a key's absence.
    pub incomplete: bool,
}

static MISSING: Node = Node::new(Value::Missing, Place::NOWHERE);

impl Node {
    pub(crate) const fn new(value: Value, place: Place) -> Self {
        Self { value, place, key: place, incomplete: false }
    }

    pub(crate) fn empty_table() -> Self {
        Self::new(Value::Table(Fields::new()), Place::NOWHERE)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        if let Value::Table(fields) = &self.value { fields.get(key) } else { None }
    }

    pub(crate) fn at(&self, key: &str) -> &Node {
        self.get(key).unwrap_or(&MISSING)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// Whether it is certain that its author left the key out.
    pub(crate) fn lacks(&self, key: &str) -> bool {
        !self.incomplete && matches!(self.value, Value::Table(_)) && !self.has(key)
    }

    pub(crate) fn text(&self) -> Option<&Name> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub(crate) fn is(&self, word: &str) -> bool {
        self.text().is_some_and(|text| &**text == word)
    }

    pub(crate) fn flag_or(&self, default: bool) -> bool {
        if let Value::Flag(flag) = self.value { flag } else { default }
    }

    pub(crate) fn items(&self) -> &[Node] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Name, &Node)> {
        if let Value::Table(fields) = &self.value { fields.iter() } else { Default::default() }
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields().map(|(key, _)| &**key)
    }

    pub(crate) fn fields_mut(&mut self) -> Option<&mut Fields> {
        if let Value::Table(fields) = &mut self.value { Some(fields) } else { None }
    }

    pub(crate) fn is_empty(&self) -> bool {
        match &self.value {
            Value::List(items) => items.is_empty(),
            Value::Table(fields) => fields.is_empty(),
            _ => false,
        }
    }

    /// Turns a bare number or text into a table that has it under `key`.
    pub(crate) fn expand(&mut self, key: &str) {
        if let Value::Number(_) | Value::Text(_) = self.value {
            self.value = Value::Table(Fields::from([(key.into(), self.clone())]));
        }
    }

    /// A hash of what it says, whatever the places.
    pub(crate) fn digest(&self) -> u64 {
        let mut hasher = StableHasher::new();
        self.feed(&mut hasher);
        hasher.finish()
    }

    fn feed(&self, hasher: &mut StableHasher) {
        match &self.value {
            Value::Missing | Value::Broken => hasher.bytes(b"?"),
            Value::Flag(flag) => hasher.bytes(if *flag { b"y" } else { b"n" }),
            Value::Number(value) => {
                hasher.bytes(b"#");
                hasher.number(number::tidy(*value).to_bits());
            }
            Value::Text(text) => {
                hasher.bytes(b"'");
                hasher.text(text);
            }
            Value::List(items) => {
                hasher.bytes(b"[");
                items.iter().for_each(|item| item.feed(hasher));
                hasher.bytes(b"]");
            }
            Value::Table(fields) => {
                hasher.bytes(b"{");
                hasher.number(fields.len() as u64);
                for (key, node) in fields.iter() {
                    hasher.text(key);
                    node.feed(hasher);
                }
            }
        }
    }
}
