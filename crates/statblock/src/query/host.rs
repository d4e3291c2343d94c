//! What the host has told a world, apart from its state.

use std::collections::BTreeMap;

use super::Natives;
use crate::base::error::{Error, ErrorKind};
use crate::base::handle::WorldId;
use crate::base::random::ForcedDice;
use crate::rules::Rules;

/// What the host has told a world, apart from its state. It survives loading and restoring.
#[derive(Clone)]
pub(crate) struct Host {
    pub world_id: WorldId,
    /// A loaded save is meant to be used with handles that another world issued.
    pub accepts_any_world: bool,
    /// Of tooltips.
    pub language: String,
    /// The first release switched cross-affects in the order of the slots, which its recordings depend on.
    pub replays_version_1: bool,
    /// The most memory that decoding stored data may take, in bytes.
    #[cfg(feature = "save")]
    pub decode_limit: usize,
    pub natives: Natives,
    /// The rules from before reloads, oldest first, so that ids and activations made with them still work.
    pub earlier: Vec<Rules>,
    /// In a client's world: by serial, the handle that an instance had while it was only predicted.
    pub replica: Option<Box<Aliases>>,
    pub forced_dice: Option<Box<ForcedDice>>,
}

pub(crate) type Aliases = BTreeMap<u64, u32>;

impl Host {
    /// Keeps replaced rules: all recent ones, for activations, and of older ones only one per set of names, for ids.
    pub(crate) fn retire(&mut self, rules: Rules) {
        const RECENT: usize = 16;
        self.earlier.push(rules);
        if let Some(position) = self.earlier.len().checked_sub(RECENT + 1) {
            let ruleset = self.earlier[position].compiled().ruleset;
            if self.earlier[position + 1..].iter().any(|later| later.compiled().ruleset == ruleset) {
                self.earlier.remove(position);
            }
        }
    }

    pub(crate) fn new() -> Self {
        Self {
            world_id: WorldId::unique(),
            accepts_any_world: false,
            #[cfg(feature = "save")]
            decode_limit: usize::MAX,
            natives: Natives::default(),
            earlier: Vec::new(),
            language: String::new(),
            replays_version_1: false,
            replica: None,
            forced_dice: None,
        }
    }

    #[inline]
    pub(crate) fn is_replica(&self) -> bool {
        cfg!(feature = "replica") && self.replica.is_some()
    }

    #[inline]
    pub(crate) fn check_authority(&self) -> Result<(), Error> {
        if self.is_replica() { Err(Error::plain(ErrorKind::NotAuthority)) } else { Ok(()) }
    }
}
