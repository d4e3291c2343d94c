//! The system parameters.

use std::ops::{Deref, DerefMut};

use bevy_ecs::system::{If, Res, ResMut, SystemParam};

use crate::StatWorld;

/// Reads stats, with the methods of [`StatWorld`]. Systems that only read run in parallel.
///
/// A system or an observer that takes it is skipped until the rules have loaded.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_statblock::prelude::*;
/// fn report(bodies: Query<Entity, With<StatBlock>>, stats: Stats) -> Result {
///     for body in bodies {
///         println!("{}", stats.value(body, "MoveSpeed")?);
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct Stats<'w> {
    stats: If<Res<'w, StatWorld>>,
}

/// Reads stats and gives commands, with the methods of [`StatWorld`]. A command takes effect at once.
///
/// A system or an observer that takes it is skipped until the rules have loaded.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use bevy_statblock::prelude::*;
/// fn flinch(hit: On<Damaged>, mut stats: StatsMut) -> Result {
///     stats.apply(hit.entity, "Slow")?;
///     Ok(())
/// }
/// ```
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
