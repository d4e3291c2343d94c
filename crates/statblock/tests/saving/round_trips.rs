//! A world that has been through a save or a snapshot plays on as if it had not.

use std::time::Duration;

use statblock::{Command, ErrorKind, EventKind, Outcome, Rules, World};

use crate::generate::{Game, Reply, Rng, STEPS, Style, assert_exercised, new_world, seeds};
use crate::observe::{assert_same, observe, observe_with_future};
use crate::scene::{RULES, Scene, empty_world, expect};
use crate::{assert_same_state, reopen, seconds};

/// Plays each game a second time, in a world that is replaced at random points.
fn check_replacing(mut replace: impl FnMut(&World) -> World) {
    /// Its settling is cut off with an effect suspended although its `active_if` holds.
    const CUT_OFF: u64 = 2508;
    for seed in seeds().chain([CUT_OFF]) {
        let (mut game, mut rng) = (Game::new(seed, Style::Wild), Rng::new(seed, "saves"));
        let mut copy = game.world.clone();
        for _ in 0..STEPS {
            if rng.percent(12) {
                copy = replace(&copy);
                assert_same_state(&game.world, &copy);
                assert_same("the values differ", &observe(&game.world), &observe(&copy));
            }
            let step = game.choose();
            assert_eq!(game.play(&step), step.play(&mut copy));
            assert_same_state(&game.world, &copy);
        }
        assert_same("the futures differ", &observe_with_future(&game.world), &observe_with_future(&copy));
    }
}

#[test]
fn a_binary_save_changes_no_later_byte() {
    check_replacing(|world| reopen(world, &world.save()));
}

#[test]
fn a_json_save_changes_no_later_byte() {
    check_replacing(|world| reopen(world, world.save_json().as_bytes()));
}

#[test]
fn a_snapshot_saves_the_bytes_of_its_moment_on_another_thread() {
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        (0..STEPS / 2).for_each(|_| drop(game.play_next()));
        let expected = game.world.save();
        let snapshot = game.world.snapshot();
        let saving = std::thread::spawn(move || snapshot.save());
        game.play_next();
        assert_eq!(saving.join().unwrap(), expected);
    }
}

#[test]
fn reloading_unchanged_rules_changes_no_byte() {
    check_replacing(|world| {
        let mut world = world.clone();
        assert!(world.reload(world.rules().clone()).unwrap().is_empty());
        assert_eq!(world.events(), []);
        world
    });
}

#[test]
fn a_save_among_bulk_pulses_changes_no_later_byte() {
    let mut world = Scene::new().world;
    let [frost, train] = ["Frost", "Train"]
        .map(|name| world.rules().compile_bulk(world.rules().effect(name).unwrap()).unwrap());
    for entity in world.entities().collect::<Vec<_>>() {
        world.set_bulk(entity, true).unwrap();
    }
    let mut copy = world.clone();
    for round in 0..40 {
        let bytes = copy.save();
        copy = empty_world(RULES);
        copy.load(&bytes).unwrap();
        for world in [&mut world, &mut copy] {
            world.drain_events().for_each(drop);
            world.apply_bulk(if round % 3 == 0 { &frost } else { &train }).unwrap();
            world.advance(seconds(1.25));
        }
        assert_eq!(world.events(), copy.events());
        assert_same_state(&world, &copy);
    }
}

#[test]
fn restoring_a_snapshot_plays_the_same_steps_the_same_way() {
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        let mut snapshot = game.world.snapshot();
        for _ in 0..STEPS / 15 {
            game.world.snapshot_into(&mut snapshot);
            let mut played = Vec::new();
            for _ in 0..15 {
                let step = game.choose();
                played.push((game.play(&step), game.world.state_hash(), step));
            }
            game.world.restore(&snapshot).unwrap();
            for (record, hash, step) in played {
                assert_eq!((step.play(&mut game.world), game.world.state_hash()), (record, hash));
            }
        }
    }
}

#[test]
fn a_snapshot_from_other_rules_is_refused() {
    let mut world = Scene::new().world;
    let before = world.save();
    let snapshot = World::new(Rules::from_toml("").unwrap()).snapshot();
    assert_eq!(world.restore(&snapshot).unwrap_err().kind(), ErrorKind::Foreign);
    assert_eq!(world.save(), before);
}

#[test]
fn a_stored_activation_hits_as_the_original_does() {
    let mut hits = 0;
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        for _ in 0..STEPS {
            let Reply::Ran(Ok(Outcome::Activated(activation))) = game.play_next().reply else { continue };
            let (mut original, mut copy) = (game.world.clone(), reopen(&game.world, &game.world.save()));
            let stored = copy.load_activation(&original.save_activation(&activation).unwrap()).unwrap();
            let target = original.entities().last().unwrap();
            assert_eq!(
                original.run(&Command::report_hit(&activation, target)),
                copy.run(&Command::report_hit(&stored, target))
            );
            assert_eq!(original.events(), copy.events());
            hits += original.events().len();
        }
    }
    assert_exercised("hits", hits);
}

#[test]
fn handles_stay_valid_and_the_next_ones_are_the_same() {
    let Scene { mut world, knight, mage, .. } = Scene::new();
    let luck = world.rules().effect("Luck").unwrap();
    let (instance, hold) = (world.apply(knight, luck).unwrap().unwrap(), world.hold(knight, luck).unwrap());
    world.despawn(mage).unwrap();
    let mut loaded = empty_world(RULES);
    loaded.load(&world.save()).unwrap();
    let [next, next_loaded] = [world, loaded].map(|mut world| {
        assert_eq!((world.remove(instance), world.release(hold)), (Ok(()), Ok(())));
        let newcomers = [(); 3].map(|()| world.spawn());
        assert!(!world.contains(mage));
        (newcomers, world.apply(knight, luck), world.hold(knight, luck), world.total(knight, luck))
    });
    assert_eq!(next, next_loaded);
}

#[test]
fn ten_years_offline_pass_in_one_call() {
    let rules = Rules::from_toml(
        "attributes.Gold = 0
        vitals.Food = { max = 100, regen = -0.001 }
        effects.Rent = { period = 3600, on_pulse = [{ base = 'Gold', add = 1 }] }
        effects.Rested = { duration = 86400 }",
    )
    .unwrap();
    let mut world = World::new(rules.clone());
    let hero = world.spawn();
    for name in ["Rent", "Rested"] {
        world.apply(hero, rules.effect(name).unwrap()).unwrap();
    }
    world.advance(seconds(1800.0));
    let mut later = World::new(rules);
    later.load(&world.save()).unwrap();
    assert_eq!(later.advance(Duration::from_secs(3650 * 86_400 - 1800)), Duration::ZERO);
    expect(&later, hero, &["it.Gold == 87600", "it.Food == 0", "it.stacks('Rested') == 0"]);
    let time =
        |kind| later.events().iter().find(|event| event.kind() == kind).unwrap().time().as_secs_f64().round();
    assert_eq!((time(EventKind::StatusRemoved), time(EventKind::VitalDepleted)), (86_400.0, 100_000.0));
}

#[test]
fn a_world_whose_rules_ran_away_saves_where_it_stopped() {
    let rules = "calculations.Native.native = true\neffects.Buzz = { period = 1e-9 }";
    let mut world = new_world(Rules::from_toml(rules).unwrap(), 0);
    world.set_recorded_events(&[]);
    for _ in 0..7 {
        let entity = world.spawn();
        world.apply(entity, world.rules().effect("Buzz").unwrap()).unwrap();
    }
    assert!(!world.advance(seconds(1.0)).is_zero());
    assert_same_state(&world, &reopen(&world, &world.save()));
}
