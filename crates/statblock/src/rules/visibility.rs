//! Who may learn of each thing in a networked game.

use crate::base::ids::{AbilityIx, AttributeIx, CooldownIx, CueIx, EffectIx, Table, TagIx, VitalIx};

/// From the widest to the narrowest, so an audience sees what is marked with its own level or a lower one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Audience {
    #[default]
    Public,
    Owner,
    Server,
}

/// `[visibility]`, with the defaults and what follows from each mark filled in.
#[derive(Debug, Default)]
#[cfg_attr(not(feature = "replica"), expect(dead_code, reason = "only replication asks"))]
pub(crate) struct Visibility {
    pub attributes: Table<AttributeIx, Audience>,
    pub vitals: Table<VitalIx, Audience>,
    pub effects: Table<EffectIx, Audience>,
    pub abilities: Table<AbilityIx, Audience>,
    pub tags: Table<TagIx, Audience>,
    pub cues: Table<CueIx, Audience>,
    /// That of the most visible ability which uses it.
    pub cooldowns: Table<CooldownIx, Audience>,
}
