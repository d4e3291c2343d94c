//! One entity, exported from one world and imported into another.

use statblock::{Entity, ErrorKind, EventKind, World};

use crate::generate::{Game, Rng, STEPS, Style, new_world, seeds};
use crate::scene::{RULES, Scene, empty_world, expect};
use crate::{assert_same_state, reopen, seconds};

/// The entity in a world whose clock reads `now`, and where others have the handles that its sources had.
fn arrive(bytes: &[u8], now: f64) -> (World, Entity) {
    let mut world = empty_world(RULES);
    (0..5).for_each(|_| _ = world.spawn());
    world.advance(seconds(now));
    world.drain_events().for_each(drop);
    let (entity, changes) = world.import(bytes).unwrap();
    assert!(changes.is_empty());
    (world, entity)
}

#[test]
fn times_and_rhythms_carry_over_to_any_clock() {
    let Scene { world, knight, .. } = Scene::new();
    for bytes in [world.export(knight).unwrap(), world.export_json(knight).unwrap().into_bytes()] {
        for now in [0.0, 3.5, 1e6] {
            let (mut world, it) = arrive(&bytes, now);
            let times =
                ["it.remaining('Burn') == 9.5", "it.remaining('Doom') == 37.5", "it.remaining('Guard') == 2"];
            expect(&world, it, &times);
            expect(&world, it, &["it.cooldown('Bolt') == 4.5", "it.charges('Bolt') == 1", "it.Mana == 40"]);
            world.advance(seconds(4.5));
            let pulses = world.events().iter().filter(|event| event.kind() == EventKind::Pulse);
            assert_eq!(
                pulses.map(|event| event.time() - seconds(now)).collect::<Vec<_>>(),
                [1.5, 3.5].map(seconds)
            );
            expect(&world, it, &["it.charges('Bolt') == 2", "it.Mana == 46", "it.remaining('Doom') == 33"]);
            world.apply(it, world.rules().effect("Stun").unwrap()).unwrap();
            expect(&world, it, &["it.remaining('Stun') == 0.5"]);
        }
    }
}

#[test]
fn a_suspended_effect_keeps_a_rhythm_that_is_older_than_the_new_world() {
    let rules = "calculations.Far.native = true\ntags = ['Calm']
        effects.Throb = { clock = 'world', period = 3, suspended_by = ['Calm'] }";
    let (mut old, mut new) = (empty_world(rules), empty_world(rules));
    let (it, calm) = (old.spawn(), old.rules().tag("Calm").unwrap());
    old.apply(it, old.rules().effect("Throb").unwrap()).unwrap();
    old.tag(it, calm).unwrap();
    old.advance(seconds(10.0));
    let it = new.import(&old.export(it).unwrap()).unwrap().0;
    new.untag(it, calm).unwrap();
    new.advance(seconds(4.0));
    let pulses = new.events().iter().filter(|event| event.kind() == EventKind::Pulse);
    assert_eq!(pulses.map(|event| event.time()).collect::<Vec<_>>(), [seconds(2.0)]);
}

#[test]
fn a_time_scale_travels() {
    let world = Scene::new().world;
    let (mut world, it) = arrive(&world.export(world.entities().last().unwrap()).unwrap(), 100.0);
    world.advance(seconds(2.5));
    assert_eq!((world.time_scale(it), world.is_bulk(it)), (Ok(0.5), Ok(true)));
    expect(&world, it, &["it.remaining('Link') == 27"]);
}

#[test]
fn a_source_that_stayed_behind_is_read_as_it_was_and_is_nobody_here() {
    let Scene { world, knight, .. } = Scene::new();
    expect(&world, knight, &["it.Armour == 6.4", "it.has('State.Leashed')", "it.stacks('Guard') == 3"]);
    let (mut world, it) = arrive(&world.export(knight).unwrap(), 50.0);
    // `Link` stands at the mage's last power. The leash and the beam's hold end with the mage.
    expect(&world, it, &["it.Armour == 4.4", "not it.has('State.Leashed')", "it.stacks('Guard') == 2"]);
    let burn = world.rules().effect("Burn").unwrap();
    let source = world.instances(it).unwrap().find(|view| view.effect() == burn).unwrap().source().unwrap();
    assert!(!world.contains(source));
    assert_eq!(world.export(source).unwrap_err().kind(), ErrorKind::Stale);
    expect(&world, it, &["it.Health == 94"]);
    world.advance(seconds(1.5));
    expect(&world, it, &["it.Health == 89"]);
}

#[test]
fn a_running_ability_goes_on_without_its_target() {
    let Scene { world, mage, .. } = Scene::new();
    let (mut world, it) = arrive(&world.export(mage).unwrap(), 50.0);
    assert_eq!(world.running(it, world.rules().ability("Beam").unwrap()), Ok(Some(seconds(4.5))));
    expect(&world, it, &["it.stacks('Guard') == 1"]);
    world.advance(seconds(4.5));
    expect(&world, it, &["it.stacks('Guard') == 0", "not it.has('State.Channelling')"]);
    assert!(world.events().iter().all(|event| event.kind() != EventKind::Damaged));
}

#[test]
fn the_new_world_learns_of_the_tags_and_cues() {
    let Scene { world, knight, .. } = Scene::new();
    let (world, it) = arrive(&world.export(knight).unwrap(), 0.0);
    let count = |kind| world.events().iter().filter(|event| event.kind() == kind).count();
    assert_eq!(count(EventKind::TagGained), world.tags(it).unwrap().count());
    assert_eq!(
        [EventKind::CueStarted, EventKind::AttributeChanged, EventKind::TagLost].map(count),
        [1, 0, 0]
    );
}

#[test]
fn the_clock_of_the_new_world_makes_no_difference() {
    for seed in seeds() {
        let (mut game, mut rng) = (Game::new(seed, Style::Wild), Rng::new(seed, "travel"));
        for _ in 0..4 {
            (0..STEPS / 4).for_each(|_| drop(game.play_next()));
            let Some(entity) = rng.among(game.world.entities()) else { continue };
            let bytes = game.world.export(entity).unwrap();
            let [at_home, earlier, later] =
                [game.world.now(), seconds(0.0), seconds(12_345.678)].map(|start| {
                    let mut world = new_world(game.world.rules().clone(), 0);
                    world.advance(start);
                    world.import(&bytes).unwrap();
                    assert_same_state(&world, &reopen(&world, &world.save()));
                    world.advance(seconds(6.0));
                    let describe = |event: &statblock::Event| {
                        let mut fields = event.named(world.rules()).fields();
                        // The time since an application cannot reach back before a world began.
                        fields.retain(|(key, _)| *key != "time_active");
                        format!("{:?} {:?} {fields:?}\n", event.time() - start, event.kind())
                    };
                    world.events().iter().map(describe).collect::<String>()
                });
            crate::observe::assert_same("an earlier clock differs", &at_home, &earlier);
            crate::observe::assert_same("a later clock differs", &at_home, &later);
        }
    }
}
