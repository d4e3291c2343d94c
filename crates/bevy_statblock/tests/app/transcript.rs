//! The transcript of every command, read and event, through `StatWorld`.

use bevy_app::App;
use bevy_ecs::entity::Entity;
use bevy_statblock::{StatBlock, StatHandle, StatWorld, StatblockPlugin};

struct Host(App);

impl Host {
    fn new(rules: statblock::Rules) -> Self {
        let mut app = crate::bare_app();
        app.add_plugins(StatblockPlugin::new(rules)).update();
        Self(app)
    }

    fn api(&mut self) -> &mut StatWorld {
        self.0.world_mut().resource_mut::<StatWorld>().into_inner()
    }

    fn world(&mut self) -> &mut statblock::World {
        self.api().world_mut()
    }

    fn entity(&mut self, handle: StatHandle) -> Entity {
        let linked = self.api().entity(handle);
        linked.unwrap_or_else(|| self.0.world_mut().spawn(StatBlock::existing(handle)).id())
    }
}

statblock_transcript::calls!();

#[test]
fn it_reads_as_the_librarys_own() {
    let (ours, expected) = (play().unwrap().text, statblock_transcript::in_rust().text);
    assert_eq!(ours.lines().zip(expected.lines()).find(|(ours, expected)| ours != expected), None);
    assert_eq!(ours.len(), expected.len());
}
