//! TOML as a plain tree. The generated rules are valid, so anything unexpected panics.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use toml::de::{DeTable, DeValue};

pub type Name = &'static str;

/// Every ruleset uses the same few names, so keeping them for good costs little.
pub fn name(text: &str) -> Name {
    thread_local!(static NAMES: RefCell<BTreeSet<Name>> = RefCell::default());
    NAMES.with_borrow_mut(|names| {
        names.get(text).copied().unwrap_or_else(|| {
            let name: Name = String::from(text).leak();
            names.insert(name);
            name
        })
    })
}

#[derive(Debug)]
pub enum Node {
    Absent,
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Table(BTreeMap<Name, Node>),
}

impl Node {
    pub fn parse(text: &str) -> Self {
        Self::from(&DeValue::Table(DeTable::parse(text).unwrap().into_inner()))
    }

    fn from(value: &DeValue) -> Self {
        match value {
            DeValue::String(text) => Self::Text(text.to_string()),
            DeValue::Integer(number) => Self::Number(number.as_str().parse().unwrap()),
            DeValue::Float(number) => Self::Number(number.as_str().parse().unwrap()),
            DeValue::Boolean(flag) => Self::Flag(*flag),
            DeValue::Array(items) => {
                Self::List(items.iter().map(|item| Self::from(item.get_ref())).collect())
            }
            DeValue::Table(table) => Self::Table(
                table.iter().map(|(key, value)| (name(key.get_ref()), Self::from(value.get_ref()))).collect(),
            ),
            DeValue::Datetime(_) => panic!("rules have no dates"),
        }
    }

    pub fn get(&self, key: &str) -> &Self {
        match self {
            Self::Table(table) => table.get(key).unwrap_or(&Self::Absent),
            _ => &Self::Absent,
        }
    }

    /// The key that a short form stands for.
    pub fn main(&self, key: &str) -> &Self {
        if let Self::Table(_) = self { self.get(key) } else { self }
    }

    pub fn given(&self) -> Option<&Self> {
        (!matches!(self, Self::Absent)).then_some(self)
    }

    /// In the order of their names.
    pub fn entries(&self) -> Vec<(Name, &Self)> {
        match self {
            Self::Table(table) => table.iter().map(|(key, value)| (*key, value)).collect(),
            _ => Vec::new(),
        }
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn word(&self) -> Option<Name> {
        if let Self::Text(text) = self { Some(name(text)) } else { None }
    }

    pub fn words(&self) -> Vec<Name> {
        self.items().iter().map(|item| item.word().unwrap()).collect()
    }

    pub fn flag(&self) -> Option<bool> {
        if let Self::Flag(flag) = self { Some(*flag) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        self.given().map(|node| if let Self::Number(number) = node { *number } else { panic!("{node:?}") })
    }

    pub fn numbers(&self) -> Vec<f64> {
        self.items().iter().map(|item| item.number().unwrap()).collect()
    }
}
