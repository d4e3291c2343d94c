//! Sorting that costs little code.
//!
//! The standard library compiles its sorts anew for each caller, at several kilobytes each.
//! In a small build every caller shares one.

use std::cmp::Ordering;

use super::IS_SMALL;

pub(crate) trait Sort<T> {
    /// Stable.
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Stable.
    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// Stable. It works each key out once.
    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    /// For items that never tie unless they are the same. It allocates nothing, except in a small build.
    fn order_distinct_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// As [`Self::order_distinct_by`].
    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_distinct_by(T::cmp);
    }
}

impl<T> Sort<T> for [T] {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        if IS_SMALL { shared_sort(self, compare) } else { self.sort_by(compare) }
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<_> = self.iter().map(key).collect();
        swaps(keys.len(), &mut |a, b| keys[a].cmp(&keys[b])).into_iter().for_each(|(a, b)| self.swap(a, b));
    }

    #[inline]
    fn order_distinct_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        if IS_SMALL { shared_sort(self, compare) } else { self.sort_unstable_by(compare) }
    }
}

fn shared_sort<T>(items: &mut [T], mut compare: impl FnMut(&T, &T) -> Ordering) {
    for (a, b) in swaps(items.len(), &mut |a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

/// The swaps that sort a list, which it knows only by positions.
#[inline(never)]
fn swaps(len: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..len).all(|at| compare(at - 1, at).is_le()) {
        return swaps;
    }
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    for start in 0..len {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start || source == at {
                break;
            }
            swaps.push((at, source));
            at = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shared_sort_agrees_with_the_stable_one() {
        for digits in 0..4_u32.pow(6) {
            let mut ours: Vec<_> = (0..6).map(|at| (digits >> (2 * at) & 3, at)).collect();
            let mut expected = ours.clone();
            expected.sort_by_key(|item| item.0);
            super::shared_sort(&mut ours, |a, b| a.0.cmp(&b.0));
            assert_eq!(ours, expected);
        }
    }
}
