//! Who may learn of each thing in a networked game.

use crate::base::ids::{AbilityIx, AttributeIx, CooldownIx, CueIx, EffectIx, Table, TagIx, VitalIx};

/// Ordered from the widest to the narrowest, so an audience sees every definition whose level is at most its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    /// Any client that has the entity in view.
    #[default]
    Public,
    /// A client that owns the entity.
    Owner,
    /// The server, and a client that inspects the entity.
    Server,
}

/// `[visibility]`, with the defaults and the levels that each entry implies filled in.
#[derive(Debug, Default)]
#[cfg_attr(not(feature = "replica"), expect(dead_code, reason = "only replication asks"))]
pub(crate) struct Visibility {
    pub attributes: Table<AttributeIx, Audience>,
    pub vitals: Table<VitalIx, Audience>,
    pub effects: Table<EffectIx, Audience>,
    pub abilities: Table<AbilityIx, Audience>,
    pub tags: Table<TagIx, Audience>,
    pub cues: Table<CueIx, Audience>,
    /// A cooldown has the level of the most visible ability that uses the cooldown.
    pub cooldowns: Table<CooldownIx, Audience>,
}
