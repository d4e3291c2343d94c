//! The inspector's place in a frame.

use bevy_ecs::prelude::ResMut;
use statblock_inspector::{Inspector, Options};

use crate::{StatWorld, StatblockPlugin};

impl StatblockPlugin {
    /// Serves a local page that shows the stats, from the moment that the rules have loaded. Its address is printed on
    /// standard error. If the page cannot be served, the log says why and the game runs on.
    ///
    /// ```
    /// # use bevy_statblock::{InspectorOptions, prelude::*};
    /// # let rules = Rules::pack("adventure")?;
    /// bevy_app::App::new().add_plugins(StatblockPlugin::new(rules).with_inspector(InspectorOptions::default()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_inspector(mut self, options: Options) -> Self {
        self.setup.inspector = Some(options);
        self
    }
}

impl StatWorld {
    /// The address of the [inspector's](StatblockPlugin::with_inspector) page, if that is being served.
    pub fn inspector_address(&self) -> Option<&str> {
        self.inspector.as_ref().map(Inspector::address)
    }

    pub(super) fn show_events_to_inspector(&mut self) {
        if let Some(inspector) = &mut self.inspector {
            inspector.copy_events(&self.world);
        }
    }
}

pub(super) fn start(options: Options) -> Option<Inspector> {
    Inspector::start(options).inspect_err(|error| log::error!("{error}")).ok()
}

pub(crate) fn update_inspector(stats: Option<ResMut<'_, StatWorld>>) {
    if let Some(StatWorld { inspector: Some(inspector), world, .. }) = stats.map(ResMut::into_inner) {
        inspector.update(world);
    }
}
