//! A world uses the same few thousand names millions of times, so each name is looked up as text only once.

/// Names at later positions are looked up every time, so that a save with a huge list of names takes no more memory.
const MOST_POSITIONS: usize = 1 << 18;

/// A number for each name, by the name's section and by its position in some list.
#[derive(Default)]
pub(super) struct NameCache(Vec<(&'static str, Vec<Option<u32>>)>);

impl NameCache {
    #[inline]
    pub(super) fn get(&self, section: &'static str, position: usize) -> Option<u32> {
        *self.0[self.find(section)?].1.get(position)?
    }

    /// Compares addresses, which is quicker than comparing text. If the compiler has made two copies of a section's
    /// name, each copy gets a list of its own.
    #[inline]
    fn find(&self, section: &'static str) -> Option<usize> {
        self.0.iter().position(|&(known, _)| std::ptr::eq(known, section))
    }

    pub(super) fn insert(&mut self, section: &'static str, position: usize, number: u32) {
        if position >= MOST_POSITIONS {
            return;
        }
        let index = self.find(section).unwrap_or_else(|| {
            self.0.push((section, Vec::new()));
            self.0.len() - 1
        });
        let numbers = &mut self.0[index].1;
        numbers.resize(numbers.len().max(position + 1), None);
        numbers[position] = Some(number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_sections_apart_and_forgets_far_positions() {
        let (effects, cues) = ("effects", "cues");
        let mut cache = NameCache::default();
        cache.insert(effects, 5, 1);
        cache.insert(cues, 5, 2);
        cache.insert(effects, 2, 3);
        cache.insert(effects, MOST_POSITIONS, 4);
        let numbers = [2, 3, 5, 6, MOST_POSITIONS].map(|position| cache.get(effects, position));
        assert_eq!(numbers, [Some(3), None, Some(1), None, None]);
        assert_eq!((cache.get(cues, 5), cache.get("tags", 5)), (Some(2), None));
    }
}
