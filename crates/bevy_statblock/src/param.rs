//! The system parameters.

use std::ops::{Deref, DerefMut};

use bevy_ecs::system::{If, Res, ResMut, SystemParam};

use crate::StatWorld;

/// Reads stats, with the methods of [`StatWorld`]. Systems that only read run in parallel.
///
/// A system or an observer that takes it is skipped until the rules have loaded.
#[derive(SystemParam)]
pub struct Stats<'w> {
    stats: If<Res<'w, StatWorld>>,
}

/// Reads stats and gives commands, with the methods of [`StatWorld`]. A command takes effect at once.
///
/// A system or an observer that takes it is skipped until the rules have loaded.
#[derive(SystemParam)]
pub struct StatsMut<'w> {
    stats: If<ResMut<'w, StatWorld>>,
}

impl Deref for Stats<'_> {
    type Target = StatWorld;

    fn deref(&self) -> &StatWorld {
        &self.stats
    }
}

impl Deref for StatsMut<'_> {
    type Target = StatWorld;

    fn deref(&self) -> &StatWorld {
        &self.stats
    }
}

impl DerefMut for StatsMut<'_> {
    fn deref_mut(&mut self) -> &mut StatWorld {
        &mut self.stats
    }
}
