//! statblock inside a Bevy app, with a Bevy entity for each of its own.

use bevy_app::App;
use bevy_ecs::entity::Entity;
use bevy_statblock::{StatBlock, StatWorld, StatblockPlugin};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};

use super::Scene;
use super::ours::Ours;
use crate::Result;
use crate::data::{ATTRIBUTES, FRAME};

pub struct Plugin {
    pub app: App,
    entities: Vec<Entity>,
}

impl Plugin {
    /// Each update of the app is one fixed step.
    pub fn holding(scene: Ours) -> Result<Self> {
        let mut app = App::new();
        app.add_plugins((TimePlugin, StatblockPlugin::new(scene.world.rules().clone())))
            .insert_resource(Time::<Fixed>::from_duration(FRAME))
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        app.world_mut().resource_mut::<StatWorld>().load(&scene.world.save())?;
        let entities =
            app.world_mut().spawn_batch(scene.handles.into_iter().map(StatBlock::existing)).collect();
        // No time passes in Bevy's first frame.
        app.update();
        Ok(Self { app, entities })
    }

    fn stats(&self) -> &StatWorld {
        self.app.world().resource()
    }
}

impl Scene for Plugin {
    fn entity_count(&self) -> usize {
        self.entities.len()
    }

    fn attribute(&self, entity: usize, attribute: usize) -> Result<f64> {
        Ok(self.stats().value(self.entities[entity], ATTRIBUTES[attribute])?)
    }

    fn health(&self, entity: usize) -> Result<f64> {
        Ok(self.stats().vital(self.entities[entity], "Health")?.value)
    }
}
