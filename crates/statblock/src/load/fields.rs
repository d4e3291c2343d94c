//! The keys of a table with their values, in the order of the keys.

use std::collections::{BTreeMap, btree_map};
use std::iter::Chain;
use std::{slice, vec};

use super::tree::Node;
use crate::base::names::Name;

/// The most keys that are kept in a list.
const FEW: usize = 32;

/// Nearly every table has a few keys, and a `BTreeMap` of nodes takes over a kilobyte even for one. A section may have
/// tens of thousands, which would make inserting into a list slow.
#[derive(Clone, Debug, Default)]
pub struct Fields {
    /// Sorted, with no spare room. Empty if there are `many`.
    few: Box<[(Name, Node)]>,
    #[expect(
        clippy::box_collection,
        reason = "every node has room for these fields, and few tables use this one"
    )]
    many: Option<Box<BTreeMap<Name, Node>>>,
}

impl Fields {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    fn from_list(fields: Vec<(Name, Node)>) -> Self {
        if fields.len() > FEW {
            Self { few: Box::default(), many: Some(Box::new(BTreeMap::from_iter(fields))) }
        } else if fields.is_sorted_by(|(one, _), (next, _)| one < next) {
            Self { few: fields.into(), many: None }
        } else {
            Self { few: BTreeMap::from_iter(fields).into_iter().collect(), many: None }
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.many.as_ref().map_or(self.few.len(), |many| many.len())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.few.iter().position(|(known, _)| **known == *key)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        match &self.many {
            Some(many) => many.get(key),
            None => Some(&self.few[self.position(key)?].1),
        }
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let position = self.position(key);
        match &mut self.many {
            Some(many) => many.get_mut(key),
            None => Some(&mut self.few[position?].1),
        }
    }

    /// The value under `key`, which becomes `default` if there is none.
    pub(crate) fn get_or(&mut self, key: Name, default: Node) -> &mut Node {
        if self.few.len() == FEW {
            self.many = Some(Box::new(BTreeMap::from_iter(std::mem::take(&mut self.few).into_vec())));
        }
        if let Some(many) = &mut self.many {
            return many.entry(key).or_insert(default);
        }
        let position = self.few.binary_search_by(|(known, _)| known.cmp(&key)).unwrap_or_else(|position| {
            let mut few = std::mem::take(&mut self.few).into_vec();
            few.reserve_exact(1);
            few.insert(position, (key, default));
            self.few = few.into();
            position
        });
        &mut self.few[position].1
    }

    /// Gives the value that `key` had.
    pub(crate) fn insert(&mut self, key: Name, node: Node) -> Option<Node> {
        if let Some(known) = self.get_mut(&key) {
            return Some(std::mem::replace(known, node));
        }
        self.get_or(key, node);
        None
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<Node> {
        if let Some(many) = &mut self.many {
            return many.remove(key);
        }
        let position = self.position(key)?;
        let mut few = std::mem::take(&mut self.few).into_vec();
        let (_, node) = few.remove(position);
        self.few = few.into();
        Some(node)
    }

    /// Keeps the fields that `keep` accepts, and gives the others.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&Name, &mut Node) -> bool) -> Self {
        if let Some(many) = &mut self.many {
            return many.extract_if(.., |key, node| !keep(key, node)).collect();
        }
        let mut few = std::mem::take(&mut self.few).into_vec();
        let others = few.extract_if(.., |(key, node)| !keep(key, node)).collect();
        self.few = few.into();
        others
    }

    pub(crate) fn iter(&self) -> Iter<'_> {
        Iter { few: self.few.iter(), many: self.many.as_deref().map(BTreeMap::iter).unwrap_or_default() }
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&Name, &mut Node)> {
        let few = self.few.iter_mut().map(|(key, node)| (&*key, node));
        few.chain(self.many.as_deref_mut().map(BTreeMap::iter_mut).unwrap_or_default())
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &Name> {
        self.iter().map(|(key, _)| key)
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.iter_mut().map(|(_, node)| node)
    }
}

/// The fields of a table, in the order of their keys.
#[derive(Default)]
pub(crate) struct Iter<'a> {
    few: slice::Iter<'a, (Name, Node)>,
    many: btree_map::Iter<'a, Name, Node>,
}

impl<'a> Iterator for Iter<'a> {
    type Item = (&'a Name, &'a Node);

    fn next(&mut self) -> Option<Self::Item> {
        self.few.next().map(|(key, node)| (key, node)).or_else(|| self.many.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.few.len() + self.many.len();
        (len, Some(len))
    }
}

impl IntoIterator for Fields {
    type Item = (Name, Node);
    type IntoIter = Chain<vec::IntoIter<Self::Item>, btree_map::IntoIter<Name, Node>>;

    fn into_iter(self) -> Self::IntoIter {
        self.few.into_iter().chain(self.many.map(|many| (*many).into_iter()).unwrap_or_default())
    }
}

/// Of two fields with one key, the later stays.
impl FromIterator<(Name, Node)> for Fields {
    fn from_iter<T: IntoIterator<Item = (Name, Node)>>(fields: T) -> Self {
        Self::from_list(fields.into_iter().collect())
    }
}

impl<const N: usize> From<[(Name, Node); N]> for Fields {
    fn from(fields: [(Name, Node); N]) -> Self {
        Self::from_list(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Dice, Generator};
    use crate::load::tree::{Place, Value};

    #[test]
    fn it_behaves_as_a_map_on_both_sides_of_the_switch() {
        let mut dice = Dice { generator: Some(Generator(1)), drew: false };
        for keys in [3.0, 40.0, 60.0, 200.0] {
            let (mut fields, mut map) = (Fields::new(), BTreeMap::<Name, usize>::new());
            let number = |node: &Node| node.place.start;
            for step in 0..2000 {
                let key: Name = dice.roll(1.0, keys).to_string().into();
                let node = Node::new(Value::Missing, Place { source: 0, start: step, end: 0 });
                match dice.roll(0.0, 40.0) as u8 {
                    0 => fields = fields.into_iter().collect::<Vec<_>>().into_iter().rev().collect(),
                    1 => {
                        let dropped = fields.retain(|known, _| *known != key);
                        assert_eq!(dropped.get(&key).map(number), map.remove(&key));
                    }
                    2..10 => assert_eq!(fields.remove(&key).as_ref().map(number), map.remove(&key)),
                    10..20 => {
                        assert_eq!(number(fields.get_or(key.clone(), node)), *map.entry(key).or_insert(step))
                    }
                    _ => assert_eq!(
                        fields.insert(key.clone(), node).as_ref().map(number),
                        map.insert(key, step)
                    ),
                }
                assert_eq!(fields.len(), map.len());
                assert!(
                    fields
                        .iter()
                        .map(|(key, node)| (key, number(node)))
                        .eq(map.iter().map(|(key, step)| (key, *step)))
                );
            }
        }
    }
}
