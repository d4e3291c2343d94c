//! A periodic bulk effect does what holding the effect on each entity does.

use std::time::Duration;

use statblock::{Command, Detail, Entity, ErrorKind, Event, EventKind, Rules, World};

use crate::rng::Rng;
use crate::twins::{RULES, Twins, assert_same_events};

fn millis(count: usize) -> Duration {
    Duration::from_millis(count as u64)
}

fn army(seed: u64, rng: &mut Rng) -> Twins {
    let mut twins = Twins::new(seed);
    for _ in 0..80 {
        let member = twins.enlist(rng.below(12));
        twins.run(&Command::damage(member, rng.below(60) as f64));
        twins.run(&Command::drain(member, twins.rules.vital("Mana").unwrap(), rng.below(60) as f64));
    }
    twins.take_events();
    twins
}

/// Without the events of instances, made or blocked, since a run has none. By entity within an instant.
fn thresholds(mut events: Vec<Event>) -> Vec<Event> {
    use EventKind::*;
    events.retain(|event| {
        ![StatusApplied, StatusBlocked, CuePlayed, StatusRemoved, TotalChanged].contains(&event.kind())
    });
    events.sort_by_key(|event| (event.time(), event.entity()));
    events
}

#[test]
fn a_run_equals_a_hold_on_each_member() {
    for seed in 0..12 {
        let mut rng = Rng::new(seed, "periodic");
        let mut twins = army(seed, &mut rng);
        let (rules, mut members) = (twins.rules.clone(), twins.members());
        let name = ["Blight", "Tide"][seed as usize % 2];
        let effect = rules.effect(name).unwrap().with().magnitude(rng.pick(&[-9.0, -2.5, 4.0]));
        let compiled = rules.compile_bulk(effect.clone()).unwrap();
        let run = if seed % 3 == 0 {
            members.retain(|_| rng.percent(50));
            twins.bulk.apply_bulk_to(&compiled, members.clone())
        } else {
            twins.bulk.apply_bulk(&compiled)
        };
        let holds: Vec<_> =
            members.iter().map(|&member| twins.plain.hold(member, effect.clone()).unwrap()).collect();
        for turn in 0..30 {
            if turn == 25 {
                twins.bulk.stop_bulk(run.clone().unwrap().unwrap()).unwrap();
                holds.iter().for_each(|&hold| twins.plain.release(hold).unwrap());
            }
            let other = rules.effect(rng.pick(&["Warded", "Vigour", "Mending"])).unwrap();
            let (member, span) = (rng.pick(&members), millis(rng.below(700)));
            for world in [&mut twins.bulk, &mut twins.plain] {
                world.apply(member, other).unwrap();
                world.advance(span);
            }
            let context = format!("seed {seed}, turn {turn}");
            assert_same_events(&twins.take_events().map(thresholds), &context);
            twins.assert_same_values(&context);
            if rng.percent(15) {
                twins.bulk.load(&twins.bulk.save()).unwrap();
            }
        }
        assert!(twins.seen.contains(&EventKind::VitalDepleted) || twins.seen.contains(&EventKind::VitalFull));
    }
}

#[test]
fn the_size_of_the_steps_changes_nothing() {
    let mut rng = Rng::new(0, "steps");
    let Twins { bulk: mut start, rules, .. } = army(0, &mut rng);
    for (name, magnitude) in [("Blight", -6.0), ("Tide", 1.5)] {
        let effect = rules.effect(name).unwrap().with().magnitude(magnitude).duration(millis(9_000));
        start.apply_bulk(&rules.compile_bulk(effect).unwrap()).unwrap();
    }
    let [whole, parts @ ..] = [12_000, 1, 16, 500, 750].map(|step| {
        let mut world = start.clone();
        (0..12_000 / step).for_each(|_| assert!(world.advance(millis(step)).is_zero()));
        (world.events().to_vec(), world.state_hash())
    });
    assert!(whole.0.iter().any(|event| matches!(event.detail(), Detail::Died { .. })));
    assert!(parts.iter().all(|part| *part == whole));
}

fn lone_member() -> (Rules, World, Entity) {
    let mut twins = Twins::new(0);
    let member = twins.enlist(99);
    (twins.rules, twins.bulk, member)
}

fn health(world: &World, entity: Entity) -> f64 {
    world.vital(entity, world.rules().vital("Health").unwrap()).unwrap().value
}

#[test]
fn a_run_pulses_at_its_end_and_is_then_stale() {
    let (rules, mut world, member) = lone_member();
    let blight = rules.effect("Blight").unwrap().with().magnitude(-1.0).duration(millis(2_000));
    let run = world.apply_bulk(&rules.compile_bulk(blight).unwrap()).unwrap().unwrap();
    world.advance(millis(60_000));
    assert_eq!(health(&world, member), 96.0);
    assert_eq!(world.stop_bulk(run).unwrap_err().kind(), ErrorKind::Stale);
}

#[test]
fn each_pulse_reaches_the_members_of_that_moment() {
    let (rules, mut world, leaver) = lone_member();
    world
        .apply_bulk(&rules.compile_bulk(rules.effect("Blight").unwrap().with().magnitude(-1.0)).unwrap())
        .unwrap();
    let joiner = world.spawn();
    world.advance(millis(1_000));
    world.set_bulk(leaver, false).unwrap();
    world.set_bulk(joiner, true).unwrap();
    world.advance(millis(1_500));
    assert_eq!([health(&world, leaver), health(&world, joiner)], [98.0, 97.0]);
}

#[test]
fn a_run_and_a_compiled_effect_follow_a_reload() {
    let (rules, mut world, member) = lone_member();
    let blight = rules.compile_bulk(rules.effect("Blight").unwrap().with().magnitude(-1.0)).unwrap();
    world.apply_bulk(&blight).unwrap();
    world.advance(millis(500));
    let harsher = RULES
        .replace(r#"add = "magnitude" }, { base = "Gold""#, r#"add = "3 * magnitude" }, { base = "Gold""#);
    world.reload(Rules::from_toml(&harsher).unwrap()).unwrap();
    world.apply_bulk(&blight).unwrap();
    world.advance(millis(500));
    assert_eq!(health(&world, member), 93.0);

    let unfit = RULES.replace("[effects.Blight]", "[effects.Blight]\nstatus = \"Blighted\"");
    assert!(!world.reload(Rules::from_toml(&unfit).unwrap()).unwrap().is_empty());
    assert_eq!(world.apply_bulk(&blight).unwrap_err().kind(), ErrorKind::Invalid);
    world.advance(millis(5_000));
    assert_eq!(health(&world, member), 93.0);
}
