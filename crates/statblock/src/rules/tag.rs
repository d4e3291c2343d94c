//! Tags, and the other things that are counted per entity.

use super::Followers;
use crate::base::ids::{AbilityIx, CrossAffectIx, CueIx, EffectIx, TagIx};

/// Tags are numbered so that each is followed at once by those below it.
#[derive(Debug)]
pub(crate) struct Tag {
    /// One past its last descendant.
    pub end: TagIx,
    pub parent: Option<TagIx>,
    /// Its twin `Immune.<tag>`; tags under `Immune` have none.
    pub immunity: Option<TagIx>,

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
    pub followers: Followers,
}

/// Something counted per entity. One sorted list of marks holds them all, each kind in a range of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MarkKind {
    Tag,
    /// How many of a tag's counts come from vitals with `cross_affects = false`.
    Quiet,
    /// How many of a tag's counts are loose.
    Loose,
    /// An effect blocks abilities under this tag.
    Block,
    Cue,
    Ability,
}

impl MarkKind {
    /// In the order declared. A kind that is missing here fails at its first use.
    const ALL: [Self; 6] = [Self::Tag, Self::Quiet, Self::Loose, Self::Block, Self::Cue, Self::Ability];
}

impl Mark {
    const INDEX_BITS: u32 = 28;

    #[inline]
    pub(crate) fn of_tag(kind: MarkKind, tag: TagIx) -> Self {
        Self((kind as u32) << Self::INDEX_BITS | tag.0)
    }

    #[inline]
    pub(crate) fn tag(tag: TagIx) -> Self {
        Self::of_tag(MarkKind::Tag, tag)
    }

    pub(crate) fn cue(cue: CueIx) -> Self {
        Self::of_tag(MarkKind::Cue, TagIx(cue.0))
    }

    pub(crate) fn ability(ability: AbilityIx) -> Self {
        Self::of_tag(MarkKind::Ability, TagIx(ability.0.into()))
    }

    /// Every mark of one kind.
    pub(crate) fn all(kind: MarkKind) -> std::ops::Range<Self> {
        Self((kind as u32) << Self::INDEX_BITS)..Self((kind as u32 + 1) << Self::INDEX_BITS)
    }

    #[inline]
    pub(crate) fn kind(self) -> MarkKind {
        MarkKind::ALL[(self.0 >> Self::INDEX_BITS) as usize]
    }

    #[inline]
    pub(crate) fn is(self, kind: MarkKind) -> bool {
        self.0 >> Self::INDEX_BITS == kind as u32
    }

    /// The tag, cue or ability, by its kind.
    #[inline]
    pub(crate) fn index(self) -> u32 {
        self.0 & ((1 << Self::INDEX_BITS) - 1)
    }
}
