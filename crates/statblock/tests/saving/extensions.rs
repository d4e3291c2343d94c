//! State that version 1 of the formats has no place for.

use statblock::{Checks, Recording, Rules, SaveErrorKind, World};

use crate::scene::expect;
use crate::{assert_same_state, seconds};

const RULES: &str = include_str!("../fixtures/v2/rules.toml");

macro_rules! fixture {
    ($name:literal) => {
        &include_bytes!(concat!("../fixtures/", $name))[..]
    };
}

fn version(bytes: &[u8]) -> u8 {
    bytes[8]
}

fn empty_world() -> World {
    World::new(Rules::from_toml(RULES).unwrap())
}

fn loaded(bytes: &[u8]) -> World {
    let mut world = empty_world();
    assert!(world.load(bytes).unwrap().is_empty());
    world
}

/// Gives one entity each kind of extension.
fn play(world: &mut World) {
    let rules = world.rules().clone();
    let mage = world.spawn_kit(rules.kit("Mage").unwrap()).unwrap();
    let debtor = world.spawn();
    world.apply(debtor, rules.effect("Forgive").unwrap()).unwrap();
    world.apply(debtor, rules.effect("Rot").unwrap().with().source(mage)).unwrap();
    world.despawn(mage).unwrap();
}

fn check(mut world: World) {
    let debtor = world.entities().next().unwrap();
    world.advance(seconds(8.0));
    expect(&world, debtor, &["it.Debt == 25", "it.stacks('Rot') == 5"]);
}

#[test]
fn data_states_the_earliest_version_that_holds_it() {
    let mut world = empty_world();
    let plain = world.spawn();
    world.start_recording(Checks::AtEnd);
    let recording = world.clone().stop_recording().unwrap();
    assert_eq!([version(&world.save()), version(&recording.to_bytes())], [1, 1]);
    assert!(!world.save_json().contains("extensions"));

    play(&mut world);
    let recording = world.stop_recording().unwrap();
    assert_eq!([version(&world.save()), version(&recording.to_bytes())], [2, 2]);
    assert_eq!(version(&world.export(plain).unwrap()), 1);
    assert_same_state(&world, &loaded(world.save_json().as_bytes()));
}

#[test]
fn version_2_opens() {
    for bytes in [fixture!("v2/world.save"), fixture!("v2/world.json")] {
        check(loaded(bytes));
    }
    for bytes in [fixture!("v2/entity.save"), fixture!("v2/entity.json")] {
        let mut world = empty_world();
        world.import(bytes).unwrap();
        check(world);
    }
    check(Recording::from_bytes(fixture!("v2/game.recording")).unwrap().replay().unwrap());
}

/// The first release recorded this game, in which `Rot` kept nothing of its source.
#[test]
fn a_recording_of_version_1_replays_though_the_world_now_keeps_more() {
    let world = Recording::from_bytes(fixture!("v1/stack_limit.recording")).unwrap().replay().unwrap();
    assert_eq!(version(&world.save()), 2);
}

#[test]
fn an_extension_without_its_subject_is_refused() {
    let json = str::from_utf8(fixture!("v2/world.json")).unwrap();
    for (key, cause) in
        [("\"entity\": ", "an entity that is missing"), ("\"instance\": ", "an instance that is missing")]
    {
        let error = empty_world().load(json.replace(key, &format!("{key}7")).as_bytes()).unwrap_err();
        assert_eq!(error.kind(), SaveErrorKind::Contradictory);
        assert!(error.to_string().contains(cause), "{error}");
    }
}
