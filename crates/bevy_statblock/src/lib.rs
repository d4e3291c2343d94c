#![doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]

#[macro_use]
mod argument;
#[cfg(feature = "asset")]
mod asset;
mod block;
mod error;
pub mod events;
mod links;
#[cfg(feature = "net")]
pub mod net;
mod param;
mod plugin;
mod publish;
mod world;

pub use argument::{Against, AimExt, By, SourceExt, StatArg};
#[cfg(feature = "asset")]
pub use asset::RuleAssets;
pub use block::{StatBlock, StatCommandsExt};
pub use error::{RefusalExt, StatError};
pub use param::{Stats, StatsMut};
pub use plugin::{StatblockPlugin, StatblockSystems};
pub use statblock;
#[cfg(feature = "inspector")]
pub use statblock_inspector::Options as InspectorOptions;
pub use world::StatWorld;

/// The name in the stat world of the block that a Bevy entity has. Saves, peers and calculations know only these.
pub type StatHandle = statblock::Entity;

/// What most games use. It can be imported beside Bevy's own prelude.
pub mod prelude {
    pub use statblock::{ErrorKind, Hit, Rules};

    #[cfg(feature = "asset")]
    pub use crate::RuleAssets;
    pub use crate::events::*;
    pub use crate::{
        AimExt, RefusalExt, SourceExt, StatBlock, StatCommandsExt, StatError, StatHandle, StatWorld,
        StatblockPlugin, StatblockSystems, Stats, StatsMut,
    };
}
