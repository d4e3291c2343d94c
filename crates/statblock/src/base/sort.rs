//! Stable sorts for lists that are short or rarely sorted.
//!
//! Each call of a standard sort compiles to a few kilobytes of its own, which a browser has to download. These functions
//! hand the standard sort a list of positions, so they all share one copy. They allocate only for more than 32 items.

use std::cmp::Ordering;

use smallvec::SmallVec;

type Positions = SmallVec<[usize; 32]>;

pub(crate) fn ascending<T: Ord>(items: &mut [T]) {
    by(items, T::cmp);
}

/// Sorts, and drops repeats.
pub(crate) fn distinct<T: Ord>(items: &mut Vec<T>) {
    ascending(items);
    items.dedup();
}

pub(crate) fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

pub(crate) fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() > 1
        && let Some(order) = order(items.len(), &|a, b| compare(&items[a], &items[b]))
    {
        rearrange(items, order);
    }
}

/// For each place in the sorted list, the position of the item that belongs there. `None` if the list is sorted.
fn order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Option<Positions> {
    if (1..len).all(|position| compare(position - 1, position).is_le()) {
        return None;
    }
    let mut order: Positions = (0..len).collect();
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    Some(order)
}

fn rearrange<T>(items: &mut [T], mut order: Positions) {
    let order = order.as_mut_slice();
    for start in 0..items.len() {
        // Follows one cycle. A place that has its item names itself, so a later start passes over that place.
        let mut place = start;
        loop {
            let from = std::mem::replace(&mut order[place], place);
            if from == start {
                break;
            }
            items.swap(place, from);
            place = from;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{Dice, Generator};

    #[test]
    fn it_gives_the_order_of_the_standard_stable_sort() {
        let mut dice = Dice { generator: Some(Generator(1)), drew: false };
        for len in (0..70).chain([1000]) {
            let mut items: Vec<_> = (0..len).map(|position| (dice.roll(0.0, 9.0) as u8, position)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|&(key, _)| key);
            by_key(&mut items, |&(key, _)| key);
            assert_eq!(items, expected);
        }
    }
}
