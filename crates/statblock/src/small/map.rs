//! As much of `BTreeMap` and `BTreeSet` as the library uses. Those compile to kilobytes for each type of entry;
//! these keep their entries in a vector, and share the code that knows their order.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::ops::RangeFull;

/// Keeps the cost of an insertion low for millions of entries.
const LONGEST_RUN: usize = 1024;

/// The places of entries, sorted by their keys. No run is empty.
#[derive(Clone, Debug, Default)]
struct Order {
    runs: Vec<Vec<usize>>,
    len: usize,
}

/// A run, and a position in it.
type Spot = (usize, usize);

impl Order {
    #[inline(never)]
    fn search(&self, compare: &dyn Fn(usize) -> Ordering) -> Result<Spot, Spot> {
        let run = self.runs.partition_point(|run| compare(run[0]).is_le()).saturating_sub(1);
        let found =
            self.runs.get(run).map_or(Err(0), |places| places.binary_search_by(|&place| compare(place)));
        found.map(|position| (run, position)).map_err(|position| (run, position))
    }

    fn at(&self, (run, position): Spot) -> usize {
        self.runs[run][position]
    }

    #[inline(never)]
    fn insert(&mut self, (run, position): Spot, place: usize) {
        if self.runs.is_empty() {
            self.runs.push(Vec::new());
        }
        self.len += 1;
        self.runs[run].insert(position, place);
        if self.runs[run].len() > LONGEST_RUN {
            let upper = self.runs[run].split_off(LONGEST_RUN / 2);
            self.runs.insert(run + 1, upper);
        }
    }

    #[inline(never)]
    fn remove(&mut self, (run, position): Spot) -> usize {
        self.len -= 1;
        let place = self.runs[run].remove(position);
        if self.runs[run].is_empty() {
            self.runs.remove(run);
        }
        place
    }

    /// Moves the spot on.
    #[inline(never)]
    fn next(&self, (run, position): &mut Spot) -> Option<usize> {
        let places = self.runs.get(*run)?;
        let place = places[*position];
        (*run, *position) = if *position + 1 < places.len() { (*run, *position + 1) } else { (*run + 1, 0) };
        Some(place)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Map<K, V> {
    /// A removed one leaves a gap.
    entries: Vec<Option<(K, V)>>,
    order: Order,
}

impl<K, V> Map<K, V> {
    pub(crate) const fn new() -> Self {
        Self { entries: Vec::new(), order: Order { runs: Vec::new(), len: 0 } }
    }

    pub(crate) fn len(&self) -> usize {
        self.order.len
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn iter(&self) -> Iter<'_, K, V> {
        Iter { map: self, spot: (0, 0), left: self.len() }
    }

    pub(crate) fn iter_mut(&mut self) -> IterMut<'_, K, V> {
        IterMut {
            entries: self.entries.iter_mut().map(Option::as_mut).collect(),
            order: &self.order,
            spot: (0, 0),
        }
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.iter_mut().map(|(_, value)| value)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    pub(crate) fn pop_first(&mut self) -> Option<(K, V)> {
        self.order.runs.first()?;
        self.entries[self.order.remove((0, 0))].take()
    }
}

impl<K: Ord, V> Map<K, V> {
    fn search<Q: Ord + ?Sized>(&self, key: &Q) -> Result<Spot, Spot>
    where
        K: Borrow<Q>,
    {
        self.order
            .search(&|place| self.entries[place].as_ref().map_or(Ordering::Less, |it| it.0.borrow().cmp(key)))
    }

    pub(crate) fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.entries[self.order.at(self.search(key).ok()?)].as_ref().map(|(_, value)| value)
    }

    pub(crate) fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let place = self.order.at(self.search(key).ok()?);
        self.entries[place].as_mut().map(|(_, value)| value)
    }

    pub(crate) fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        let spot = self.search(key).ok()?;
        self.entries[self.order.remove(spot)].take().map(|(_, value)| value)
    }

    pub(crate) fn contains_key(&self, key: &K) -> bool {
        self.search(key).is_ok()
    }

    pub(crate) fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.room_for(&key).replace((key, value)).map(|(_, old)| old)
    }

    /// The caller fills it if it is empty.
    fn room_for(&mut self, key: &K) -> &mut Option<(K, V)> {
        let place = self.search(key).map(|spot| self.order.at(spot)).unwrap_or_else(|spot| {
            self.order.insert(spot, self.entries.len());
            self.entries.push(None);
            self.entries.len() - 1
        });
        &mut self.entries[place]
    }

    pub(crate) fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        Entry { map: self, key }
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&K, &mut V) -> bool) {
        self.take_where(&mut |key, value| !keep(key, value));
    }

    pub(crate) fn extract_if(
        &mut self,
        _: RangeFull,
        mut goes: impl FnMut(&K, &mut V) -> bool,
    ) -> IntoIter<K, V> {
        self.take_where(&mut goes).into_iter()
    }

    fn take_where(&mut self, goes: &mut dyn FnMut(&K, &mut V) -> bool) -> Self {
        let mut taken = Self::new();
        for (key, mut value) in std::mem::take(self) {
            if goes(&key, &mut value) { &mut taken } else { &mut *self }.insert(key, value);
        }
        taken
    }
}

pub(crate) struct Entry<'a, K, V> {
    map: &'a mut Map<K, V>,
    key: K,
}

impl<'a, K: Ord, V> Entry<'a, K, V> {
    pub(crate) fn or_insert(self, value: V) -> &'a mut V {
        self.or_insert_with(|| value)
    }

    pub(crate) fn or_insert_with(self, value: impl FnOnce() -> V) -> &'a mut V {
        &mut self.map.room_for(&self.key).get_or_insert_with(|| (self.key, value())).1
    }

    pub(crate) fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

pub(crate) struct Iter<'a, K, V> {
    map: &'a Map<K, V>,
    spot: Spot,
    left: usize,
}

impl<K, V> ExactSizeIterator for Iter<'_, K, V> {}

impl<'a, K, V> Iterator for Iter<'a, K, V> {
    type Item = (&'a K, &'a V);

    fn next(&mut self) -> Option<Self::Item> {
        self.left = self.left.checked_sub(1)?;
        self.map.entries[self.map.order.next(&mut self.spot)?].as_ref().map(|(key, value)| (key, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

pub(crate) struct IterMut<'a, K, V> {
    entries: Vec<Option<&'a mut (K, V)>>,
    order: &'a Order,
    spot: Spot,
}

impl<'a, K, V> Iterator for IterMut<'a, K, V> {
    type Item = (&'a K, &'a mut V);

    fn next(&mut self) -> Option<Self::Item> {
        self.entries[self.order.next(&mut self.spot)?].take().map(|(key, value)| (&*key, value))
    }
}

impl<'a, K, V> IntoIterator for &'a mut Map<K, V> {
    type Item = (&'a K, &'a mut V);
    type IntoIter = IterMut<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<'a, K, V> IntoIterator for &'a Map<K, V> {
    type Item = (&'a K, &'a V);
    type IntoIter = Iter<'a, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

pub(crate) struct IntoIter<K, V>(Map<K, V>);

impl<K, V> Iterator for IntoIter<K, V> {
    type Item = (K, V);

    fn next(&mut self) -> Option<Self::Item> {
        self.0.pop_first()
    }
}

impl<K, V> IntoIterator for Map<K, V> {
    type Item = (K, V);
    type IntoIter = IntoIter<K, V>;

    fn into_iter(self) -> Self::IntoIter {
        IntoIter(self)
    }
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Ord, V> FromIterator<(K, V)> for Map<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

impl<K: Ord, V> Extend<(K, V)> for Map<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K: Ord, V, const N: usize> From<[(K, V); N]> for Map<K, V> {
    fn from(entries: [(K, V); N]) -> Self {
        entries.into_iter().collect()
    }
}

impl<K: PartialEq, V: PartialEq> PartialEq for Map<K, V> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other)
    }
}

impl<K: Eq, V: Eq> Eq for Map<K, V> {}

#[derive(Clone, Debug)]
pub(crate) struct Set<K>(Map<K, ()>);

impl<K: Ord> Set<K> {
    pub(crate) const fn new() -> Self {
        Self(Map::new())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &K> {
        self.0.keys()
    }

    pub(crate) fn contains<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.0.search(key).is_ok()
    }

    pub(crate) fn insert(&mut self, key: K) -> bool {
        self.0.insert(key, ()).is_none()
    }

    pub(crate) fn pop_first(&mut self) -> Option<K> {
        self.0.pop_first().map(|(key, ())| key)
    }
}

impl<K> IntoIterator for Set<K> {
    type Item = K;
    type IntoIter = std::iter::Map<IntoIter<K, ()>, fn((K, ())) -> K>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter().map(|(key, ())| key)
    }
}

impl<K> Default for Set<K> {
    fn default() -> Self {
        Self(Map::new())
    }
}

impl<K: Ord> Extend<K> for Set<K> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        for key in keys {
            self.insert(key);
        }
    }
}

impl<'a, K: Ord + Copy> Extend<&'a K> for Set<K> {
    fn extend<I: IntoIterator<Item = &'a K>>(&mut self, keys: I) {
        self.extend(keys.into_iter().copied());
    }
}

impl<K: Ord> FromIterator<K> for Set<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut set = Self::new();
        set.extend(keys);
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    #[test]
    fn it_agrees_with_a_b_tree_across_many_runs() {
        let (mut ours, mut tree) = (super::Map::new(), BTreeMap::new());
        for step in 0..30_000_u64 {
            let key = (step.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % 9000;
            match step % 7 {
                0 => assert_eq!(ours.remove(&key), tree.remove(&key)),
                1 => assert_eq!(ours.get(&key), tree.get(&key)),
                2 => assert_eq!(ours.pop_first(), tree.pop_first()),
                3 => assert_eq!(ours.entry(key).or_insert(step), tree.entry(key).or_insert(step)),
                _ => assert_eq!(ours.insert(key, step), tree.insert(key, step)),
            }
        }
        assert!(ours.order.runs.len() > 3 && ours.len() == tree.len());
        assert!(ours.iter().eq(&tree) && ours.iter_mut().eq(&mut tree));
        assert!(ours.extract_if(.., |key, _| key % 3 == 0).eq(tree.extract_if(.., |key, _| key % 3 == 0)));
        assert!(ours.into_iter().eq(tree));
    }
}
