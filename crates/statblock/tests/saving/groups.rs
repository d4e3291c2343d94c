//! Several entities that travel together, with the effects between them.

use statblock::{Checks, Entity, ErrorKind, EventKind, Recording, Replay, SaveErrorKind, World};

use crate::generate::{Game, STEPS, Style, assert_exercised, new_world, seeds};
use crate::scene::{RULES, Scene, empty_world, expect, far};
use crate::{assert_same_state, reopen, seconds};

/// A world with another clock, where others have the handles that the travellers had.
fn other_zone() -> World {
    let mut world = empty_world(RULES);
    (0..5).for_each(|_| _ = world.spawn());
    world.advance(seconds(50.0));
    world
}

/// What holds only if the mage is still the source of the knight's effects, and the knight the target of her beam.
fn check_together(mut world: World, knight: Entity, mage: Entity) {
    expect(&world, knight, &["it.Armour == 6.4", "it.has('State.Leashed')", "it.stacks('Guard') == 3"]);
    let burn = world.rules().effect("Burn").unwrap();
    let source = world.instances(knight).unwrap().find(|view| view.effect() == burn).unwrap().source();
    assert_eq!(source, Some(mage));
    world.advance(seconds(4.5));
    expect(&world, knight, &["it.Health == 74", "it.stacks('Guard') == 2"]);
    expect(&world, mage, &["it.Health == 109", "not it.has('State.Channelling')"]);
    world.despawn(mage).unwrap();
    expect(&world, knight, &["not it.has('State.Leashed')"]);
}

#[test]
fn effects_and_a_running_ability_stay_between_those_who_travel() {
    let Scene { world: home, knight, mage, .. } = Scene::new();
    let bytes = home.export_group([mage, knight, mage]).unwrap();
    assert_eq!(bytes, home.export_group([knight, mage]).unwrap());
    let mut world = other_zone();
    let group = world.import_group(&bytes).unwrap();
    assert!(group.changes.is_empty());
    assert_eq!((group.handles.len(), world.entity_count()), (2, 7));
    assert_eq!(group.new_handle(home.entities().last().unwrap()), None);
    check_together(world, group.new_handle(knight).unwrap(), group.new_handle(mage).unwrap());
}

/// The knight and the mage of `scene.rs`, as version 2 wrote them. The file is never written again.
#[test]
fn the_stored_group_opens() {
    let mut world = other_zone();
    let group = world.import_group(include_bytes!("../fixtures/v2/group.save")).unwrap();
    let [(_, knight), (_, mage)] = group.handles[..] else { panic!("{group:?}") };
    check_together(world, knight, mage);
}

#[test]
fn a_group_of_one_arrives_as_a_single_entity_does() {
    let Scene { world: home, knight, .. } = Scene::new();
    let mut alone = other_zone();
    let mut as_group = other_zone();
    alone.import(&home.export(knight).unwrap()).unwrap();
    as_group.import_group(&home.export_group([knight]).unwrap()).unwrap();
    assert_same_state(&alone, &as_group);
}

#[test]
fn an_empty_group_changes_nothing_and_a_stale_member_is_refused() {
    let Scene { world: mut home, knight, mage, .. } = Scene::new();
    let mut world = other_zone();
    assert_eq!(world.import_group(&home.export_group([]).unwrap()).unwrap().handles, []);
    assert_same_state(&world, &other_zone());
    let single = home.export(knight).unwrap();
    assert_eq!(world.import_group(&single).unwrap_err().kind(), SaveErrorKind::WrongFormat);
    home.despawn(mage).unwrap();
    assert_eq!(home.export_group([knight, mage]).unwrap_err().kind(), ErrorKind::Stale);
}

#[test]
fn a_group_with_any_byte_changed_arrives_whole_or_leaves_no_trace() {
    const HEADER: usize = 28;
    let home = Scene::new().world;
    let sound = home.export_group(home.entities()).unwrap();
    let mut untouched = other_zone();
    let vacated = untouched.spawn();
    untouched.despawn(vacated).unwrap();
    let mut contradictions = 0;
    for position in HEADER..sound.len() {
        let mut bytes = sound.clone();
        bytes[position] ^= 1;
        let hashed = bytes[..HEADER - 8].iter().chain(&bytes[HEADER..]);
        let sum = hashed.fold(0xcbf2_9ce4_8422_2325_u64, |sum, &byte| {
            (sum ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        bytes[HEADER - 8..HEADER].copy_from_slice(&sum.to_le_bytes());
        let mut world = untouched.clone();
        match world.import_group(&bytes) {
            Ok(group) => assert!(group.handles.iter().all(|&(_, entity)| world.contains(entity))),
            Err(error) => {
                contradictions += usize::from(error.kind() == SaveErrorKind::Contradictory);
                assert_same_state(&world, &untouched);
            }
        }
    }
    assert_exercised("a contradiction", contradictions);
}

#[test]
fn a_recording_replays_the_arrival() {
    let home = Scene::new().world;
    let mut world = other_zone();
    world.start_recording(Checks::EveryStep);
    world.import_group(&home.export_group(home.entities()).unwrap()).unwrap();
    world.advance(seconds(2.0));
    let recording = Recording::from_bytes(&world.stop_recording().unwrap().to_bytes()).unwrap();
    let mut replay = Replay::new(&recording).unwrap();
    replay.register("Far", far).unwrap();
    assert_eq!(replay.finish().unwrap().state_hash(), world.state_hash());
}

#[test]
fn a_whole_random_game_travels_with_its_effects_and_their_sources() {
    let mut links = 0;
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        (0..STEPS).for_each(|_| drop(game.play_next()));
        let home = &game.world;
        let mut world = new_world(home.rules().clone(), 0);
        world.advance(seconds(12_345.678));
        let group = world.import_group(&home.export_group(home.entities()).unwrap()).unwrap();
        assert_same_state(&world, &reopen(&world, &world.save()));
        // An arrival settles afresh, which may start or end effects.
        if world
            .events()
            .iter()
            .any(|event| matches!(event.kind(), EventKind::StatusApplied | EventKind::StatusRemoved))
        {
            continue;
        }
        for old in home.entities() {
            let new = group.new_handle(old).unwrap();
            for view in home.instances(old).unwrap() {
                let Some(source) = view.source().and_then(|source| group.new_handle(source)) else {
                    continue;
                };
                let mut arrived = world.instances(new).unwrap();
                assert!(arrived.any(|it| (it.effect(), it.source(), it.remaining())
                    == (view.effect(), Some(source), view.remaining())));
                links += usize::from(source != new);
            }
        }
    }
    assert_exercised("an effect between two entities", links);
}
