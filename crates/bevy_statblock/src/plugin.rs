//! The plugin and its place in the schedules.

use std::sync::Arc;

use bevy_app::{App, FixedPostUpdate, FixedPreUpdate, Plugin, PostUpdate, PreUpdate};
use bevy_ecs::prelude::{IntoScheduleConfigs, SystemSet, World};
use bevy_time::{Fixed, Time};
use statblock::{CalculationContext, Reason, Rules};

#[cfg(feature = "asset")]
use crate::RuleAssets;
use crate::block::Backlog;
use crate::publish::publish;
use crate::world::Setup;
use crate::{StatWorld, events};

/// Keeps a [`StatWorld`] in step with the app. Add it after Bevy's `MinimalPlugins` or `DefaultPlugins`.
///
/// ```
/// # use bevy_statblock::prelude::*;
/// bevy_app::App::new().add_plugins((bevy_time::TimePlugin, StatblockPlugin::new(Rules::pack("adventure")?)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct StatblockPlugin {
    rules: Source,
    pub(crate) setup: Setup,
}

enum Source {
    Ready(Rules),
    #[cfg(feature = "asset")]
    Assets(RuleAssets),
}

/// The plugin's systems, to order yours against or to put a run condition on.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StatblockSystems {
    /// In `PreUpdate`, before `Publish`: takes in rule assets that have loaded or changed.
    Reload,
    /// In `FixedPreUpdate`, before `Publish`: moves the stat world on by the fixed timestep.
    Advance,
    /// With the feature `net`, before `Publish`. In `PreUpdate` it moves a client on, so hand in packets before it.
    /// In `PostUpdate` it keeps a paused server's connections alive, so send packets after it.
    Network,
    /// In `PreUpdate`, `FixedPreUpdate`, `FixedPostUpdate` and `PostUpdate`: writes messages and runs observers.
    Publish,
}

impl StatblockPlugin {
    /// With rules that are at hand, so that every system has stats from `Startup` on.
    pub fn new(rules: Rules) -> Self {
        Self { rules: Source::Ready(rules), setup: Setup::default() }
    }

    /// With rules that Bevy's asset server loads, and reloads when they change.
    #[cfg(feature = "asset")]
    pub fn from_assets(assets: RuleAssets) -> Self {
        Self { rules: Source::Assets(assets), setup: Setup::default() }
    }

    /// Where rolls and chances start from; otherwise 0.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.setup.seed = seed;
        self
    }

    /// Supplies the code of a calculation that the rules declare with `native = true`, now or after a reload.
    #[must_use]
    pub fn with_calculation(
        mut self,
        name: impl Into<String>,
        calculation: impl Fn(&CalculationContext<'_>) -> Result<f64, Reason> + Send + Sync + 'static,
    ) -> Self {
        self.setup.calculations.push((name.into(), Arc::new(calculation)));
        self
    }
}

impl Plugin for StatblockPlugin {
    fn build(&self, app: &mut App) {
        use StatblockSystems::{Advance, Publish, Reload};

        events::register(app);
        #[cfg(feature = "net")]
        crate::net::register(app);
        #[cfg(feature = "inspector")]
        if self.setup.inspector.is_some() {
            app.add_systems(PostUpdate, crate::world::update_inspector.before(Publish));
        }
        let backlog = Backlog::new(app.world());
        app.insert_resource(backlog)
            .configure_sets(PreUpdate, Reload.before(Publish))
            .configure_sets(FixedPreUpdate, Advance.before(Publish))
            .add_systems(PreUpdate, publish.in_set(Publish))
            .add_systems(FixedPreUpdate, (advance.in_set(Advance), publish.in_set(Publish)))
            .add_systems(FixedPostUpdate, publish.in_set(Publish))
            .add_systems(PostUpdate, publish.in_set(Publish));
        match &self.rules {
            Source::Ready(rules) => StatWorld::start(app.world_mut(), rules.clone(), &self.setup),
            #[cfg(feature = "asset")]
            Source::Assets(assets) => crate::asset::watch(app, assets, self.setup.clone()),
        }
    }
}

fn advance(world: &mut World) {
    let Some(span) = world.get_resource::<Time<Fixed>>().map(Time::delta) else { return };
    #[cfg(feature = "net")]
    if crate::net::step_server(world, span) {
        return;
    }
    if let Some(mut stats) = world.get_resource_mut::<StatWorld>() {
        stats.advance(span);
    }
}
