//! A HUD that is kept by events alone, and must end up showing what the reads say.

use std::collections::BTreeSet;

use statblock::{Detail, Event, World};

/// Each lasting thing starts once and ends once, and those that are left are the world's.
pub fn assert_balanced(events: &[Event], world: &World) {
    let mut open = BTreeSet::new();
    for event in events {
        let entity = event.entity();
        let (is_sound, what) = match *event.detail() {
            // A status may be applied again.
            Detail::StatusApplied { instance, .. } => {
                open.insert((entity, 0, instance.to_bits()));
                continue;
            }
            Detail::StatusRemoved { instance, .. } => {
                (open.remove(&(entity, 0, instance.to_bits())), "status")
            }
            Detail::CueStarted { cue, .. } => (open.insert((entity, 1, cue.to_bits())), "cue"),
            Detail::CueStopped { cue, .. } => (open.remove(&(entity, 1, cue.to_bits())), "cue"),
            _ => continue,
        };
        assert!(is_sound, "a {what} is out of turn: {}", event.named(world.rules()));
    }
    let mut expected = BTreeSet::new();
    for entity in world.entities() {
        let started = world.instances(entity).unwrap().map(|view| (entity, 0, view.id().to_bits()));
        let dormant = |id| {
            world
                .instances(entity)
                .unwrap()
                .any(|view| view.id().to_bits() == id && view.inactive().is_some())
        };
        // A held effect that has been dormant from its start has not been announced.
        expected.extend(started.filter(|key| open.contains(key) || !dormant(key.2)));
        expected.extend(world.cues(entity).unwrap().map(|cue| (entity, 1, cue.to_bits())));
    }
    assert_eq!(open, expected);
}
