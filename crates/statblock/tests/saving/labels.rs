//! Labels go wherever their entities go, and no hash covers them.

use statblock::{Checks, Entity, ErrorKind, Recording, Rules, SaveErrorKind, World};

const KING: &str = "Gobelin \"König\" 王\n";

fn empty_world() -> World {
    World::new(Rules::from_toml("vitals.Health = 100").unwrap())
}

/// The second of three entities is the king.
fn court() -> (World, Entity) {
    let mut world = empty_world();
    let [_, king, _] = [(); 3].map(|()| world.spawn());
    world.set_label(king, KING).unwrap();
    (world, king)
}

fn labels(world: &World) -> Vec<&str> {
    world.entities().map(|entity| world.label(entity).unwrap()).collect()
}

#[test]
fn labels_survive_saves_snapshots_and_reloads() {
    let (mut world, king) = court();
    let snapshot = world.snapshot();
    let fixture = include_bytes!("../fixtures/v2/labels.save").to_vec();
    for bytes in [world.save(), world.save_json().into_bytes(), snapshot.save(), fixture] {
        let mut loaded = empty_world();
        loaded.load(&bytes).unwrap();
        assert_eq!(labels(&loaded), ["", KING, ""]);
    }
    world.set_label(king, "deposed").unwrap();
    world.restore(&snapshot).unwrap();
    world.reload(Rules::from_toml("vitals.Health = 50").unwrap()).unwrap();
    assert_eq!(labels(&world), ["", KING, ""]);
}

#[test]
fn labels_travel() {
    let (home, king) = court();
    let mut world = empty_world();
    world.import(&home.export(king).unwrap()).unwrap();
    world.import(home.export_json(king).unwrap().as_bytes()).unwrap();
    world.import_group(&home.export_group(home.entities()).unwrap()).unwrap();
    assert_eq!(labels(&world), [KING, KING, "", KING, ""]);
}

#[test]
fn a_recording_has_the_labels_of_its_start_and_of_its_steps() {
    let (mut world, _) = court();
    world.start_recording(Checks::EveryStep);
    let jester = world.spawn();
    world.set_label(jester, "jester\u{1b}").unwrap();
    world.set_label(jester, "jester\u{1b}").unwrap();
    let recording = Recording::from_bytes(&world.stop_recording().unwrap().to_bytes()).unwrap();
    let steps: Vec<_> = recording.steps().map(|step| step.to_string()).collect();
    assert_eq!(steps, ["spawn", "set_label Entity(3v1) jester\\u{1b}"]);
    assert_eq!(labels(&recording.replay().unwrap()), ["", KING, "", "jester\u{1b}"]);
}

#[test]
fn a_label_changes_no_hash_and_leaves_no_trace() {
    let (mut world, king) = court();
    let mut plain = empty_world();
    (0..3).for_each(|_| _ = plain.spawn());
    assert_eq!(world.state_hash(), plain.state_hash());
    assert_eq!((world.save()[8], plain.save()[8]), (2, 1));
    world.set_label(king, "").unwrap();
    assert_eq!(world.save(), plain.save());
}

#[test]
fn nobody_inherits_a_label() {
    let (mut world, king) = court();
    let json = world.export_json(king).unwrap();
    world.despawn(king).unwrap();
    assert_eq!(world.label(king).unwrap_err().kind(), ErrorKind::Stale);
    let with_stray =
        json.replace("\"extensions\": [", r#""extensions": [{"label": {"entity": 7, "label": "x"}},"#);
    assert_eq!(world.import(with_stray.as_bytes()).unwrap_err().kind(), SaveErrorKind::Contradictory);
    world.spawn();
    assert_eq!(labels(&world), ["", "", ""]);
}

#[test]
fn a_label_has_a_limit() {
    let (mut world, king) = court();
    let longest = "x".repeat(1024);
    world.set_label(king, &longest).unwrap();
    let error = world.set_label(king, &"é".repeat(513)).unwrap_err();
    assert_eq!(error.to_string(), "limit_reached: a label has at most 1024 bytes");
    assert_eq!(world.label(king), Ok(&*longest));
    let edited = world.save_json().replace(&longest, &"x".repeat(1025));
    let error = empty_world().load(edited.as_bytes()).unwrap_err();
    assert!(error.to_string().contains("its label is too long"), "{error}");
}
