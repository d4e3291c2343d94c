//! Modifiers of hits, abilities and effects, and the index that finds such modifiers and hooks by a thing's tags.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{HookPoint, Listens, Modified, RuleSet, TriggerKind};
use crate::base::ids::{EffectIx, ParamIx, Table, TagIx, VitalIx};
use crate::base::{sort, sorted};

/// The tags of a hit, an ability or an effect.
pub(crate) type TagList = SmallVec<[TagIx; 16]>;

/// The number that a modifier with `of` changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Damage,
    Healing,
    DamageTaken,
    HealingTaken,
    /// On a modifier, `None` stands for every pool.
    Cost(Option<VitalIx>),
    Cooldown,
    Active,
    Recharge,
    Duration,
    Period,
    Magnitude,
    DurationTaken,
    /// The named values of this name, which is listed among the params.
    Let(ParamIx),
}

impl Subject {
    /// The spellings of `of`, but for `let.NAME`.
    pub(crate) const WORDS: [(&'static str, Self); 12] = [
        ("damage", Self::Damage),
        ("healing", Self::Healing),
        ("damage_taken", Self::DamageTaken),
        ("healing_taken", Self::HealingTaken),
        ("cost", Self::Cost(None)),
        ("cooldown", Self::Cooldown),
        ("active", Self::Active),
        ("recharge", Self::Recharge),
        ("duration", Self::Duration),
        ("period", Self::Period),
        ("magnitude", Self::Magnitude),
        ("duration_taken", Self::DurationTaken),
    ];

    pub(crate) fn find(names: &crate::base::names::Names, word: &str) -> Option<Self> {
        let plain = Self::WORDS.iter().find(|(known, _)| *known == word).map(|&(_, subject)| subject);
        plain.or_else(|| {
            names.params.find(word).filter(|_| word.starts_with(super::Let::PREFIX)).map(Self::Let)
        })
    }

    /// As `of` spells it.
    pub(crate) fn name(self, rules: &RuleSet) -> &str {
        match self {
            Self::Let(param) => &rules.names.params[param],
            _ => Self::WORDS.iter().find(|(_, known)| *known == self.family()).map_or("", |(word, _)| word),
        }
    }

    /// The costs of all pools share an index, since one modifier may change all of them.
    fn family(self) -> Self {
        if let Self::Cost(_) = self { Self::Cost(None) } else { self }
    }
}

/// Modifiers or hooks that have the same `for`, so that one test of the tags settles all of them.
#[derive(Debug)]
pub(crate) struct TaggedSet {
    tags: Vec<TagIx>,
    /// Sorted, without repeats.
    pub effects: Vec<EffectIx>,
    /// Each effect with a position in its modifiers or triggers. Sorted.
    members: Vec<(EffectIx, u16)>,
}

impl TaggedSet {
    /// The positions of the effect's modifiers or triggers that are in the set.
    pub(crate) fn members_in(&self, effect: EffectIx) -> impl Iterator<Item = usize> {
        let from_first = &self.members[self.members.partition_point(|&(known, _)| known < effect)..];
        from_first
            .iter()
            .take_while(move |&&(known, _)| known == effect)
            .map(|&(_, position)| position.into())
    }
}

/// Finds the sets whose `for` a thing meets, without a look at the others.
#[derive(Debug, Default)]
pub(crate) struct SetsByTag {
    /// A set without a `for` comes first.
    sets: Vec<TaggedSet>,
    /// Each set that has a `for`, under the tag of its own that the fewest sets have. Sorted.
    by_tag: Vec<(TagIx, u32)>,
    /// Every tag of any `for`. Sorted.
    tested: Vec<TagIx>,
}

type Members<'a> = BTreeMap<&'a [TagIx], Vec<(EffectIx, u16)>>;

impl SetsByTag {
    fn new(members: Members<'_>) -> Self {
        let mut uses = BTreeMap::<TagIx, usize>::new();
        for &tag in members.keys().copied().flatten() {
            *uses.entry(tag).or_default() += 1;
        }
        let rarest = |tags: &[TagIx]| tags.iter().copied().min_by_key(|tag| uses[tag]);
        let mut by_tag: Vec<_> =
            members.keys().zip(0..).filter_map(|(tags, set)| Some((rarest(tags)?, set))).collect();
        sort::ascending(&mut by_tag);
        let sets = members.into_iter().map(|(tags, members)| {
            let mut effects: Vec<_> = members.iter().map(|&(effect, _)| effect).collect();
            effects.dedup();
            TaggedSet { tags: tags.to_vec(), effects, members }
        });
        Self { sets: sets.collect(), by_tag, tested: uses.into_keys().collect() }
    }

    /// The tags that decide which sets a thing with these tags meets, parents included. Sorted.
    pub(crate) fn deciding(&self, rules: &RuleSet, tags: &[TagIx]) -> TagList {
        let mut deciding = TagList::new();
        if self.tested.is_empty() {
            return deciding;
        }
        for &own in tags {
            for tag in rules.lineage(own) {
                if self.tested.binary_search(&tag).is_ok() {
                    deciding.push(tag);
                }
            }
        }
        deciding.sort_unstable();
        deciding.dedup();
        deciding
    }

    /// `deciding` comes from [`Self::deciding`]. The order of the sets does not depend on that of the thing's tags.
    pub(crate) fn matching<'a>(&'a self, deciding: &'a [TagIx]) -> impl Iterator<Item = &'a TaggedSet> {
        let mut unconditional = self.sets.first().filter(|set| set.tags.is_empty());
        // `deciding` and `by_tag` are both sorted by tag, so one pass over the two finds every set that may match.
        let mut tags = deciding;
        let mut candidates = &self.by_tag[..];
        std::iter::from_fn(move || {
            if unconditional.is_some() {
                return unconditional.take();
            }
            loop {
                let tag = *tags.first()?;
                candidates = &candidates[sorted::leading(candidates, |&(known, _)| known < tag)..];
                let &(known, position) = candidates.first()?;
                if known > tag {
                    tags = &tags[1..];
                    continue;
                }
                candidates = &candidates[1..];
                let set = &self.sets[position as usize];
                if set.tags.iter().all(|tag| deciding.contains(tag)) {
                    return Some(set);
                }
            }
        })
    }
}

/// What a snapshot keeps of its source's modifiers: those of one subject that meet these tags.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScopedSnapshot {
    pub subject: Subject,
    /// From [`SetsByTag::deciding`].
    pub tags: Vec<TagIx>,
}

#[derive(Debug, Default)]
pub(crate) struct ScopedIndex {
    /// Sorted by subject.
    modifiers: Vec<(Subject, SetsByTag)>,
    hooks: [SetsByTag; HookPoint::ALL.len()],
    /// The kinds of modifier and hook of which the rules have one without a `for`.
    met_by_all: Listens,
    /// The kinds of modifier and hook of which one may match a thing that has the tag.
    met_by_tag: Table<TagIx, Listens>,
    /// All that any effect or ability keeps. Sorted.
    pub snapshots: Vec<ScopedSnapshot>,
}

impl ScopedIndex {
    pub(crate) fn of(rules: &RuleSet) -> Self {
        let mut modifiers = BTreeMap::<Subject, Members<'_>>::new();
        let mut hooks: [Members<'_>; HookPoint::ALL.len()] = Default::default();
        for (index, effect) in rules.effects.iter() {
            for (modifier, position) in effect.modifiers.iter().zip(0..=u16::MAX) {
                if let Modified::Scoped { subject, tags } = &modifier.of {
                    let members = modifiers.entry(subject.family()).or_default();
                    members.entry(tags).or_default().push((index, position));
                }
            }
            for (trigger, position) in effect.triggers.iter().zip(0..=u16::MAX) {
                if let TriggerKind::Hook(point) = trigger.on {
                    hooks[point as usize].entry(&trigger.tags).or_default().push((index, position));
                }
            }
        }
        let modifiers: Vec<_> =
            modifiers.into_iter().map(|(subject, members)| (subject, SetsByTag::new(members))).collect();
        let hooks = hooks.map(SetsByTag::new);
        let of_modifiers = modifiers.iter().map(|(subject, sets)| (Listens::for_subject(*subject), sets));
        let of_hooks = HookPoint::ALL
            .into_iter()
            .map(|(_, point)| (Listens::for_trigger(TriggerKind::Hook(point)), &hooks[point as usize]));
        let mut met_by_all = Listens::empty();
        let mut met_by_tag: Table<TagIx, Listens> = rules.tags.indices().map(|_| Listens::empty()).collect();
        for (kind, sets) in of_modifiers.chain(of_hooks) {
            if sets.sets.first().is_some_and(|set| set.tags.is_empty()) {
                met_by_all |= kind;
            }
            sets.by_tag.iter().for_each(|&(tag, _)| met_by_tag[tag] |= kind);
        }
        // A parent comes before its children.
        for (index, tag) in rules.tags.iter() {
            let inherited = tag.parent.map_or(Listens::empty(), |parent| met_by_tag[parent]);
            met_by_tag[index] |= inherited;
        }
        Self { modifiers, hooks, met_by_all, met_by_tag, snapshots: Vec::new() }
    }

    /// The kinds of modifier and hook that a thing with these tags need be shown to. No other can match it.
    #[inline]
    pub(crate) fn met_by(&self, tags: impl Iterator<Item = TagIx>) -> Listens {
        tags.fold(self.met_by_all, |met, tag| met | self.met_by_tag[tag])
    }

    /// `None` if no modifier in the rules has this subject.
    #[inline]
    pub(crate) fn modifiers(&self, subject: Subject) -> Option<&SetsByTag> {
        let position = self.modifiers.binary_search_by_key(&subject.family(), |&(known, _)| known).ok()?;
        Some(&self.modifiers[position].1)
    }

    /// The effects whose modifiers can be part of the snapshot at this position.
    #[cfg(feature = "replica")]
    pub(crate) fn effects_behind(&self, snapshot: u32) -> impl Iterator<Item = EffectIx> {
        let ScopedSnapshot { subject, tags } = &self.snapshots[snapshot as usize];
        let sets = self.modifiers(*subject).into_iter().flat_map(|sets| sets.matching(tags));
        sets.flat_map(|set| set.effects.iter().copied())
    }

    pub(crate) fn hooks(&self, point: HookPoint) -> &SetsByTag {
        &self.hooks[point as usize]
    }

    /// Whether any modifier in the rules could change this number of a thing with these tags.
    pub(crate) fn can_change(&self, rules: &RuleSet, subject: Subject, tags: &[TagIx]) -> bool {
        self.modifiers(subject)
            .is_some_and(|sets| sets.matching(&sets.deciding(rules, tags)).next().is_some())
    }
}
