//! The fixed clock, and the system sets.

use std::time::Duration;

use bevy_app::{FixedPreUpdate, FixedUpdate};
use bevy_ecs::prelude::*;
use bevy_statblock::prelude::*;
use bevy_time::{Fixed, Time, TimeUpdateStrategy, Virtual};

use crate::{STEP, Seen, Testing, adventure, app_from_toml};

#[test]
fn the_frame_rate_changes_no_event_and_no_bit() {
    let play = |frame: Duration| {
        let mut app = adventure();
        app.insert_resource(TimeUpdateStrategy::ManualDuration(frame)).listen::<Damaged>();
        // Commands from an observer must not depend on how steps fall into frames either.
        app.add_observer(|hit: On<Damaged>, mut stats: StatsMut| drop(stats.apply(hit.entity, "Slow")));
        let goblin = app.spawn("Goblin");
        app.stats().apply(goblin, "Poisoned").unwrap();
        app.frames((6_000 / frame.as_millis()) as usize);
        let hits: Vec<_> = app.seen::<Damaged>().iter().map(|hit| hit.time).collect();
        assert_eq!(hits, [1, 2, 3, 4, 5].map(Duration::from_secs));
        app.stats().world().state_hash()
    };
    let hashes = [30, 100, 250].map(|millis| play(Duration::from_millis(millis)));
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn fixed_update_sees_its_own_time_and_what_fell_due_by_then() -> Result {
    let mut app = adventure();
    app.insert_resource(Seen::<Duration>(Vec::new())).add_systems(
        FixedUpdate,
        |time: Res<Time<Fixed>>,
         stats: Stats,
         mut ends: MessageReader<StatusRemoved>,
         mut seen: ResMut<Seen<Duration>>| {
            assert_eq!(stats.world().now(), time.elapsed());
            seen.0.extend(ends.read().map(|_| time.elapsed()));
        },
    );
    let goblin = app.spawn("Goblin");
    let slow = app.stats().rules().effect("Slow")?.with().duration(STEP * 3);
    app.stats().apply(goblin, slow)?;
    app.frames(6);
    assert_eq!(app.seen::<Duration>(), [STEP * 3]);
    Ok(())
}

#[test]
fn a_pause_stops_time_but_not_commands_or_events() -> Result {
    let mut app = adventure();
    app.listen::<CueStarted>().world_mut().resource_mut::<Time<Virtual>>().pause();
    let goblin = app.spawn("Goblin");
    app.stats().apply(goblin, "Slow")?;
    app.frames(10);
    assert_eq!(app.stats().remaining(goblin, "Slow")?, Duration::from_secs(5));
    assert_eq!(app.seen::<CueStarted>().len(), 1);
    Ok(())
}

#[test]
fn a_game_can_move_time_itself() {
    let mut app = adventure();
    app.configure_sets(FixedPreUpdate, StatblockSystems::Advance.run_if(|| false)).frames(3);
    app.stats().advance(Duration::from_secs(6));
    assert_eq!(app.stats().world().now(), Duration::from_secs(6));
}

#[test]
fn time_that_runaway_rules_hold_up_is_made_good() -> Result {
    let mut app = app_from_toml("effects.Buzz = { period = 1e-9, duration = 0.0011 }");
    app.stats().world_mut().set_recorded_events(&[statblock::EventKind::LimitReached]);
    let bee = app.world_mut().spawn(StatBlock::default()).id();
    app.stats().apply(bee, "Buzz")?;
    app.update();
    assert!(app.stats().world().now() < STEP);
    app.update();
    assert_eq!(app.stats().world().now(), STEP * 2);
    Ok(())
}
