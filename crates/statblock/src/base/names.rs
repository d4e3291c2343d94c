//! The names in a ruleset, and finding one or its nearest match.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::base::ids::*;
use crate::base::sort;

/// Cloning one allocates nothing, so errors can carry names on hot paths.
pub(crate) type Name = Arc<str>;

/// The names of one kind, sorted so that a dotted name is followed at once by everything below it.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameList<I> {
    names: Table<I, Name>,
    keys: Table<I, NameKey>,
    /// Each key's bits with the name's position. Sorted, for names and for the ids that arrive as bits.
    by_key: Vec<(u64, usize)>,
}

fn by_segments(a: &str, b: &str) -> Ordering {
    let rank = |byte: u8| if byte == b'.' { 0 } else { u16::from(byte) + 1 };
    a.bytes().map(rank).cmp(b.bytes().map(rank))
}

fn in_order(names: &mut dyn Iterator<Item = Name>) -> Vec<Name> {
    let mut names: Vec<Name> = names.collect();
    sort::by(&mut names, |a, b| by_segments(a, b));
    names.dedup();
    names
}

fn keys_of(names: &[Name]) -> Vec<NameKey> {
    names.iter().map(|name| NameKey::of(name)).collect()
}

fn sorted_keys(keys: &[NameKey]) -> Vec<(u64, usize)> {
    let mut by_key: Vec<_> = keys.iter().map(|key| key.name_bits()).zip(0..).collect();
    by_key.sort_unstable();
    by_key
}

impl<I: Ix> NameList<I> {
    /// Sorts the names and drops repeats.
    pub(crate) fn new(names: impl IntoIterator<Item = Name>) -> Self {
        let names = in_order(&mut names.into_iter());
        let keys = keys_of(&names);
        Self { by_key: sorted_keys(&keys), names: names.into(), keys: keys.into() }
    }

    #[inline]
    pub(crate) fn key(&self, index: I) -> NameKey {
        self.keys[index]
    }

    /// Whether the key is that of the name at `index`, in this ruleset.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn has_key(&self, index: I, key: NameKey, ruleset: u16) -> bool {
        self.keys.rows().get(index.get()).is_some_and(|known| known.in_ruleset(ruleset) == key)
    }

    /// For a key of no ruleset. Tries `likely` before searching.
    pub(crate) fn find_key(&self, key: NameKey, likely: I) -> Option<I> {
        if self.keys.rows().get(likely.get()) == Some(&key) {
            return Some(likely);
        }
        let position = self.by_key.binary_search_by_key(&key.name_bits(), |&(known, _)| known).ok()?;
        Some(I::new(self.by_key[position].1))
    }

    pub(crate) fn find(&self, name: &str) -> Option<I> {
        // A search among the names themselves would miss the cache at every step in a large ruleset.
        let key = NameKey::of(name).name_bits();
        let from_first = &self.by_key[self.by_key.partition_point(|&(known, _)| known < key)..];
        let same_key = from_first.iter().take_while(|&&(known, _)| known == key);
        same_key.map(|&(_, position)| I::new(position)).find(|&index| *self.names[index] == *name)
    }

    /// The known name that `name` is most likely a slip for.
    pub(crate) fn nearest(&self, name: &str) -> Option<&str> {
        nearest(name, self.texts())
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.names.rows().iter().map(|name| &**name)
    }
}

impl<I> std::ops::Deref for NameList<I> {
    type Target = Table<I, Name>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.names
    }
}

/// Every name that a ruleset defines.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub attributes: NameList<AttributeIx>,
    pub vitals: NameList<VitalIx>,
    pub tags: NameList<TagIx>,
    pub effects: NameList<EffectIx>,
    pub kits: NameList<KitIx>,
    pub items: NameList<ItemIx>,
    pub areas: NameList<AreaIx>,
    pub surfaces: NameList<SurfaceIx>,
    pub cross_affects: NameList<CrossAffectIx>,
    pub abilities: NameList<AbilityIx>,
    pub damage_types: NameList<DamageTypeIx>,
    /// Of effects, abilities and hits together.
    pub params: NameList<ParamIx>,
    /// Without the built-in `world`.
    pub clocks: NameList<ClockIx>,
    pub cues: NameList<CueIx>,
    pub functions: NameList<FunctionIx>,
    pub calculations: NameList<CalculationIx>,
    pub curves: NameList<CurveIx>,
    pub groups: NameList<GroupIx>,
    pub diminishing: NameList<DiminishingIx>,
    /// `group:<cooldown_group>`, or `ability:<name>` for an ability without a group.
    pub cooldowns: NameList<CooldownIx>,
}

/// The candidate that `name` is most likely a slip for, if any is close.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest_of(name, &mut candidates.into_iter())
}

fn nearest_of<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    /// Longer text is no slip of the finger, and comparing it would be slow.
    const LONGEST: usize = 256;
    if name.len() > LONGEST {
        return None;
    }
    let wanted = name.to_lowercase();
    let allowed = wanted.chars().count() / 3 + 1;
    let likeness = |candidate: &str| {
        let known = candidate.to_lowercase();
        let is_near = known.len().abs_diff(wanted.len()) <= allowed * 3;
        let edits = if is_near { strsim::osa_distance(&wanted, &known) } else { usize::MAX };
        let is_part = wanted.len() >= 4 && (known.ends_with(&wanted) || known.starts_with(&wanted));
        if edits == 0 {
            Some(Likeness::OtherCase)
        } else if leaves_out_parents(&wanted, &known) {
            Some(Likeness::ParentsLeftOut { length: known.len() })
        } else if edits <= allowed {
            Some(Likeness::Misspelt { edits })
        } else {
            is_part.then_some(Likeness::Part { length: known.len() })
        }
    };
    candidates.filter_map(|known| Some((likeness(known)?, known))).min().map(|(_, known)| known)
}

/// How a wrong name resembles a known one, the likeliest first. Shorter names win, so a tag beats its `Immune.` twin.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    OtherCase,
    ParentsLeftOut { length: usize },
    Misspelt { edits: usize },
    Part { length: usize },
}

/// Whether `short` is `full` without some of the words before the last, as `Status.Venom` is `Status.Debuff.Venom`.
fn leaves_out_parents(short: &str, full: &str) -> bool {
    let mut short = short.rsplit('.');
    let mut full = full.rsplit('.');
    short.next() == full.next() && short.all(|word| full.any(|other| other == word))
}

/// The help line for an unknown name.
pub(crate) fn did_you_mean(suggestion: Option<&str>) -> Option<String> {
    suggestion.map(|name| format!("did you mean `{name}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn descendants_follow_their_parent() {
        let list = NameList::<TagIx>::new(["A-b", "A.B", "A", "A b", "A.B.C", "A.C"].map(Name::from));
        assert_eq!(list.texts().collect::<Vec<_>>(), ["A", "A.B", "A.B.C", "A.C", "A b", "A-b"]);
        assert_eq!(list.find("A.C"), Some(TagIx(3)));
    }

    #[test]
    fn suggests_slips_and_parts_but_not_strangers() {
        let known = ["MoveSpeed", "Power", "Status.Debuff.Slow"];
        assert_eq!(nearest("Powr", known), Some("Power"));
        assert_eq!(nearest("movespeed", known), Some("MoveSpeed"));
        assert_eq!(nearest("Slow", known), Some("Status.Debuff.Slow"));
        assert_eq!(nearest("Banana", known), None);
    }

    #[test]
    fn suggests_the_full_tag_before_its_immunity_and_before_other_words() {
        let tags = ["Status.Debuff.Venom", "State.Wet", "Status.Slow", "Flow", "Damage"];
        let known: Vec<String> =
            tags.iter().flat_map(|tag| [format!("Immune.{tag}"), (*tag).to_owned()]).collect();
        for (wrong, meant) in [
            ("Venom", "Status.Debuff.Venom"),
            ("enom", "Status.Debuff.Venom"),
            ("Debuff.Venom", "Status.Debuff.Venom"),
            ("status.venom", "Status.Debuff.Venom"),
            ("Immune.Venom", "Immune.Status.Debuff.Venom"),
            ("Wet", "State.Wet"),
            ("Slow", "Status.Slow"),
        ] {
            assert_eq!(nearest(wrong, known.iter().map(String::as_str)), Some(meant));
        }
    }
}
