//! Tags, and the other things that are counted per entity.

use super::Dependents;
use crate::base::ids::{AbilityIx, CrossAffectIx, CueIx, EffectIx, TagIx};

/// Tags are numbered so that each is followed at once by those below it.
#[derive(Debug)]
pub(crate) struct Tag {
    /// One past its last descendant.
    pub end: TagIx,
    pub parent: Option<TagIx>,
    /// Its twin `Immune.<tag>`; tags under `Immune` have none.
    pub immunity: Option<TagIx>,

    /// Linked: effects whose `status` or `tags` has this tag or one below it. Sorted.
    pub effects: Vec<EffectIx>,
    /// Linked: effects that name exactly this tag in `suspended_by`, `active_while`, `requires` or
    /// `blocked_by`, or that list it in `immunities`. Sorted, without repeats.
    pub conditions: Vec<EffectIx>,
    /// Linked: effects that name exactly this tag in `removed_by`. Sorted, without repeats.
    pub removes: Vec<EffectIx>,
    /// Linked: cross-affects whose `when` is exactly this tag.
    pub cross_affects: Vec<CrossAffectIx>,
    /// Linked: abilities whose `on_event` is exactly this tag.
    pub activates: Vec<AbilityIx>,
    /// Linked: what reads `has("It")`.
    pub dependents: Dependents,
}

/// Names something that is counted per entity. One sorted list holds an entity's counters, each kind in a range of
/// its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CounterKey(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CounterKind {
    Tag,
    /// How many of a tag's counts come from vitals with `cross_affects = false`.
    NoCrossAffect,
    /// How many of a tag's counts are loose.
    Loose,
    /// An effect blocks abilities under this tag.
    Block,
    Cue,
    Ability,
}

impl CounterKind {
    /// In the order declared. A kind that is missing here fails at its first use.
    const ALL: [Self; 6] =
        [Self::Tag, Self::NoCrossAffect, Self::Loose, Self::Block, Self::Cue, Self::Ability];
}

impl CounterKey {
    const INDEX_BITS: u32 = 28;

    #[inline]
    pub(crate) fn of_tag(kind: CounterKind, tag: TagIx) -> Self {
        Self((kind as u32) << Self::INDEX_BITS | tag.0)
    }

    #[inline]
    pub(crate) fn tag(tag: TagIx) -> Self {
        Self::of_tag(CounterKind::Tag, tag)
    }

    pub(crate) fn cue(cue: CueIx) -> Self {
        Self::of_tag(CounterKind::Cue, TagIx(cue.0))
    }

    pub(crate) fn ability(ability: AbilityIx) -> Self {
        Self::of_tag(CounterKind::Ability, TagIx(ability.0.into()))
    }

    /// The range of all keys of one kind.
    pub(crate) fn all(kind: CounterKind) -> std::ops::Range<Self> {
        Self((kind as u32) << Self::INDEX_BITS)..Self((kind as u32 + 1) << Self::INDEX_BITS)
    }

    #[inline]
    pub(crate) fn kind(self) -> CounterKind {
        CounterKind::ALL[(self.0 >> Self::INDEX_BITS) as usize]
    }

    #[inline]
    pub(crate) fn is(self, kind: CounterKind) -> bool {
        self.0 >> Self::INDEX_BITS == kind as u32
    }

    /// The index of the tag, cue or ability, depending on the key's kind.
    #[inline]
    pub(crate) fn index(self) -> u32 {
        self.0 & ((1 << Self::INDEX_BITS) - 1)
    }
}
