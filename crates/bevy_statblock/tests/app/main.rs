//! The plugin in headless apps.

mod assets;
mod blocks;
mod events;
mod inspector;
mod memory;
mod network;
mod runtime;
mod saving;
mod time;
mod transcript;

use std::time::Duration;

use bevy_app::{App, Last, TaskPoolPlugin};
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_statblock::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};

/// The fixed timestep, and the length of a frame unless a test sets another.
const STEP: Duration = Duration::from_millis(100);

/// What `MinimalPlugins` gives, on a clock that only frames move.
fn bare_app() -> App {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin))
        .insert_resource(Time::<Fixed>::from_duration(STEP))
        .insert_resource(TimeUpdateStrategy::ManualDuration(STEP));
    app
}

/// Past its first frame, in which Bevy lets no time pass.
fn app_with(plugin: StatblockPlugin) -> App {
    let mut app = bare_app();
    app.add_plugins(plugin).update();
    app
}

fn adventure() -> App {
    app_with(StatblockPlugin::new(Rules::pack("adventure").unwrap()))
}

fn app_from_toml(rules: &str) -> App {
    app_with(StatblockPlugin::new(Rules::from_toml(rules).unwrap()))
}

#[derive(Resource)]
struct Seen<T: Send + Sync + 'static>(Vec<T>);

trait Testing {
    fn stats(&mut self) -> Mut<'_, StatWorld>;
    fn spawn(&mut self, kit: &'static str) -> Entity;
    fn frames(&mut self, count: usize);
    fn run_once<T: 'static, M>(&mut self, system: impl IntoSystem<(), T, M>) -> T;
    /// Starts reading messages of a type at the end of each frame, for `seen`.
    fn listen<M: Message + Clone>(&mut self) -> &mut Self;
    fn seen<T: Send + Sync + 'static>(&mut self) -> Vec<T>;
}

impl Testing for App {
    fn stats(&mut self) -> Mut<'_, StatWorld> {
        self.world_mut().resource_mut()
    }

    fn spawn(&mut self, kit: &'static str) -> Entity {
        self.world_mut().spawn(StatBlock::kit(kit)).id()
    }

    fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.update());
    }

    fn run_once<T: 'static, M>(&mut self, system: impl IntoSystem<(), T, M>) -> T {
        self.world_mut().run_system_once(system).unwrap()
    }

    fn listen<M: Message + Clone>(&mut self) -> &mut Self {
        let keep = |mut messages: MessageReader<M>, mut seen: ResMut<Seen<M>>| {
            seen.0.extend(messages.read().cloned())
        };
        self.insert_resource(Seen::<M>(Vec::new())).add_systems(Last, keep)
    }

    fn seen<T: Send + Sync + 'static>(&mut self) -> Vec<T> {
        std::mem::take(&mut self.world_mut().resource_mut::<Seen<T>>().0)
    }
}
