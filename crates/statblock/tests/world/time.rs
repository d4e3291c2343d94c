//! Long absences, and clocks that change speed.

use std::time::Duration;

use statblock::{ErrorKind, EventKind};

use crate::cap::cap;
use crate::scene::{drain_kind, refusal, scene, seconds};

#[test]
fn catching_up_finishes_what_one_advance_does_not() {
    let (mut world, names, hero, _) =
        scene("effects.Hum = { period = 0.001, duration = 1200, grants = ['Humming'] }");
    world.set_recorded_events(&[EventKind::LimitReached]);
    world.apply(hero, names.effect("Hum")).unwrap();
    assert!(!world.clone().advance(seconds(1200.0)).is_zero());
    assert_eq!(world.catch_up(seconds(1200.0)), Ok(()));
    assert_eq!((world.now(), world.events()), (seconds(1200.0), &[][..]));
    assert_eq!(world.has_tag(hero, names.tag("Humming")), Ok(false));
}

#[test]
fn catching_up_says_when_it_cannot_finish() {
    cap!();
    let (mut world, names, hero, _) = scene("effects.Buzz.period = 1e-9");
    world.set_recorded_events(&[]);
    let buzz = world.apply(hero, names.effect("Buzz")).unwrap().unwrap();
    let error = world.catch_up(seconds(3600.0)).unwrap_err();
    assert_eq!(
        error.to_string(),
        format!("limit_reached: only {:?} of 3600s could pass in one call", world.now())
    );
    world.remove(buzz).unwrap();
    assert_eq!(refusal(world.catch_up(Duration::MAX)), ErrorKind::LimitReached);
}

#[test]
fn no_pulse_is_lost_when_several_entities_change_speed_at_one_instant() {
    // At 1,000 times the speed, the pulse of `Beat` and that of `Switch` fall on one nanosecond of the world.
    let (mut world, names, hero, foe) = scene(
        r#"attributes.Tempo = 1
        roles.time_scale = "Tempo"
        effects.Switch = { period = 1.0000009, on_pulse = [{ apply = "Brake" }, { apply = "Brake", to = "source" }] }
        effects.Brake = { duration = 100, grants = ["Go"], modifiers = [{ attribute = "Tempo", multiply = 0.5 }] }
        effects.Beat = { period = 1.0000005, active_while = ["Go"] }"#,
    );
    world.apply(hero, names.effect("Switch").with().source(foe)).unwrap();
    for entity in [hero, foe] {
        world.set_time_scale(entity, 1000.0).unwrap();
        world.apply(entity, names.effect("Beat")).unwrap();
    }
    world.advance(Duration::from_nanos(1_000_001));
    let pulsed: Vec<_> =
        drain_kind(&mut world, EventKind::Pulse).iter().map(|event| event.entity()).collect();
    assert_eq!(pulsed, [hero, hero, foe]);
}
