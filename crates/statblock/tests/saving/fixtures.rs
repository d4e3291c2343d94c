//! Data that version 1 of each format wrote, from the game in `scene.rs`. It must open in every later release,
//! so the files are never written again: a new version gets a folder of its own.

use statblock::{Entity, EventKind, Recording, Replay, World};

use crate::scene::{RULES, empty_world, expect, far};
use crate::seconds;

macro_rules! fixture {
    ($name:literal) => {
        &include_bytes!(concat!("../fixtures/v1/", $name))[..]
    };
}

fn loaded(bytes: &[u8]) -> World {
    let mut world = empty_world(RULES);
    assert!(world.load(bytes).unwrap().is_empty());
    world
}

/// What holds of the knight wherever he is.
fn check_knight(world: &World, it: Entity) {
    expect(
        world,
        it,
        &["it.base('Power') == 12", "it.Power == 27", "it.Speed == 0.75", "it.has('State.Cold')"],
    );
    expect(
        world,
        it,
        &["it.Health == 94", "it.max('Health') == 117", "it.Mana == 40", "it.shield('Ward') == 16"],
    );
    expect(
        world,
        it,
        &[
            "it.total('Luck') == 390",
            "it.stacks('Rage') == 3",
            "it.stacks('Charm') == 0",
            "it.remaining('Doom') == 37.5",
        ],
    );
    expect(
        world,
        it,
        &["it.remaining('Guard') == 2", "it.charges('Bolt') == 1", "it.cooldown('Bolt') == 4.5"],
    );
    let holds: Vec<_> = world.holds(it).unwrap().map(|hold| hold.name()).take(7).collect();
    assert_eq!(holds, ["Knight", "Ward", "Ring", "Rain", "Mud", "Chill", "Sword of Dawn"]);
    let wet = world.rules().tag("Mark.Wet").unwrap();
    assert!(world.tags(it).unwrap().any(|held| held == (wet, 2)));
}

fn check_world(mut world: World) {
    let [knight, mage, corpse, soldier] = world.entities().collect::<Vec<_>>()[..] else {
        panic!("{world:?}")
    };
    let rules = world.rules().clone();
    assert_eq!((world.now(), world.is_dead(corpse)), (seconds(3.5), Ok(true)));
    check_knight(&world, knight);
    expect(&world, knight, &["it.Armour == 6.4", "it.has('State.Leashed')"]);
    expect(&world, mage, &["it.Power == 24", "it.has('State.Channelling')", "it.cooldown('Beam') == 7.5"]);
    expect(&world, soldier, &["it.Armour == 2", "it.remaining('Link') == 28.25"]);
    assert_eq!(format!("{:?}", [(); 2].map(|()| world.spawn())), "[Entity(2v3), Entity(5v1)]");
    world.apply(corpse, rules.effect("Luck").unwrap()).unwrap();
    expect(&world, corpse, &["it.total('Luck') == 17"]);
    world.apply(knight, rules.effect("Stun").unwrap()).unwrap();
    expect(&world, knight, &["it.remaining('Stun') == 0.5"]);

    // Two pulses of the burn, the end of the beam, and one pulse of each bulk effect.
    world.advance(seconds(4.5));
    expect(&world, knight, &["it.Health == 74", "it.stacks('Guard') == 2"]);
    expect(&world, soldier, &["it.Health == 93"]);
    // The thorns were cooling down until 7 s, when the burn's pulse set them off.
    expect(&world, mage, &["it.Health == 109", "not it.has('State.Channelling')"]);
    world.advance(seconds(13.0));
    expect(&world, knight, &["it.stacks('Rage') == 1", "it.Mana == 47"]);
    expect(&world, soldier, &["it.Health == 72"]);
}

#[test]
fn a_world_opens() {
    check_world(loaded(fixture!("world.save")));
    check_world(loaded(fixture!("world.json")));
}

#[test]
fn an_entity_opens() {
    for bytes in [fixture!("entity.save"), fixture!("entity.json")] {
        let mut world = empty_world(RULES);
        let (knight, changes) = world.import(bytes).unwrap();
        assert!(changes.is_empty());
        check_knight(&world, knight);
        expect(&world, knight, &["it.Armour == 4.4", "not it.has('State.Leashed')"]);
    }
}

#[test]
fn an_activation_opens() {
    let mut world = loaded(fixture!("world.save"));
    let bolt = world.load_activation(fixture!("activation.save")).unwrap();
    // By now the mage's might has run out, but the bolt has the power of 24 that it left with.
    world.advance(seconds(20.0));
    let target = world.spawn();
    world.report_hit(&bolt, target).unwrap();
    expect(&world, target, &["it.Health == 52"]);
    assert_eq!(world.kit(bolt.user()), Ok(world.rules().kit("Mage").ok()));
}

#[test]
fn a_recording_opens_and_replays() {
    let recording = Recording::from_bytes(fixture!("game.recording")).unwrap();
    let steps: Vec<String> = recording.steps().map(|step| step.to_string()).collect();
    assert_eq!(steps[0], "spawn Knight");
    assert_eq!(steps[steps.len() - 4..], ["reseed 9", "import", "reload", "load"]);

    let (mut replay, mut deaths) = (Replay::new(&recording).unwrap(), 0);
    replay.register("Far", far).unwrap();
    while let Some(events) = replay.step().unwrap() {
        deaths += events.iter().filter(|event| event.kind() == EventKind::Died).count();
    }
    assert_eq!(deaths, 1);
    check_world(replay.world().clone());
}
