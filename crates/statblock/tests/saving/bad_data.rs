//! Stored data that is cut short, damaged, foreign or at odds with itself.

use serde_json::{Value, json};
use statblock::{Checks, Command, Entity, Recording, SaveError, SaveErrorKind, World};

use crate::cap::cap;
use crate::generate::{Game, Rng, STEPS, Style, assert_exercised, seeds};
use crate::observe::observe;
use crate::scene::{RULES, Scene, empty_world};
use crate::{assert_same_state, seconds};

type Open = fn(&mut World, &[u8]) -> Result<(), SaveError>;

const LOAD: Open = |world, bytes| world.load(bytes).map(drop);
const IMPORT: Open = |world, bytes| world.import(bytes).map(drop);
/// Where the header has the version and the length.
const VERSION_AT: usize = 8;
const LENGTH_AT: usize = 12;

/// A running world, and each binary format with the call that opens it.
fn formats() -> (World, [(Vec<u8>, Open); 4]) {
    let Scene { mut world, knight, bolt, .. } = Scene::new();
    let mut recorded = empty_world("calculations.Far.native = true");
    recorded.start_recording(Checks::EveryStep);
    recorded.spawn();
    let formats: [(_, Open); 4] = [
        (world.save(), LOAD),
        (world.export(knight).unwrap(), IMPORT),
        (world.save_activation(&bolt).unwrap(), |world, bytes| world.load_activation(bytes).map(drop)),
        (recorded.stop_recording().unwrap().to_bytes(), |_, bytes| Recording::from_bytes(bytes).map(drop)),
    ];
    world.advance(seconds(2.0));
    (world, formats)
}

/// Runs a test on a world with undrained events, which must come through it untouched.
fn check_untouched(test: impl FnOnce(&mut World, [(Vec<u8>, Open); 4])) {
    let (mut world, formats) = formats();
    let before = world.clone();
    test(&mut world, formats);
    assert_same_state(&world, &before);
    assert!(!world.events().is_empty() && world.events() == before.events());
}

#[test]
fn every_shorter_length_is_truncated() {
    check_untouched(|world, formats| {
        for (bytes, open) in formats {
            for length in 0..bytes.len() {
                assert_eq!(open(world, &bytes[..length]).unwrap_err().kind(), SaveErrorKind::Truncated);
            }
        }
        let json = world.export_json(world.entities().last().unwrap()).unwrap();
        for length in 0..json.trim_end().len() {
            assert_eq!(
                world.import(&json.as_bytes()[..length]).unwrap_err().kind(),
                SaveErrorKind::Truncated
            );
        }
    });
}

#[test]
fn every_flipped_byte_is_noticed() {
    check_untouched(|world, formats| {
        for (mut bytes, open) in formats {
            for position in 0..bytes.len() {
                bytes[position] ^= 1 << (position % 8);
                let kind = open(world, &bytes).unwrap_err().kind();
                assert!(
                    position < LENGTH_AT + 8 || kind == SaveErrorKind::Corrupted,
                    "{kind:?} at {position}"
                );
                bytes[position] ^= 1 << (position % 8);
            }
            bytes.push(0);
            assert_eq!(open(world, &bytes).unwrap_err().kind(), SaveErrorKind::Corrupted);
        }
    });
}

#[test]
fn a_newer_version_says_so() {
    let message = |latest| {
        format!(
            "written by a newer release: it has format version {}, and this release reads up to {latest}",
            latest + 1
        )
    };
    check_untouched(|world, formats| {
        for (mut bytes, open) in formats {
            let latest = if bytes[VERSION_AT - 1] == b'A' { 1 } else { 2 };
            bytes[VERSION_AT] = latest + 1;
            assert_eq!(open(world, &bytes).unwrap_err().to_string(), message(latest));
        }
        let json = br#"{ "format": "statblock world", "version": 3, "contents": ["another shape"] }"#;
        assert_eq!(world.load(json).unwrap_err().to_string(), message(2));
    });
}

#[test]
fn another_kind_of_data_is_named() {
    check_untouched(|world, formats| {
        for (index, (_, open)) in formats.iter().enumerate() {
            let others = formats
                .iter()
                .enumerate()
                .filter(|&(other, _)| other != index)
                .map(|(_, other)| &other.0[..]);
            for bytes in others.chain([&b"\x89PNG\r\n"[..], b"{}", RULES.as_bytes()]) {
                assert_eq!(open(world, bytes).unwrap_err().kind(), SaveErrorKind::WrongFormat);
            }
        }
        let error = world.import(world.save_json().as_bytes()).unwrap_err();
        assert_eq!(error.to_string(), "wrong format: this is a statblock world, not a statblock entity");
    });
}

#[test]
fn oversized_data_is_refused_unread() {
    cap!(2048);
    // Zeroed pages take no memory until they are touched.
    let mut huge = vec![0; Recording::MAX_BYTES + 1];
    check_untouched(|world, formats| {
        for (mut bytes, open) in formats {
            huge[..bytes.len()].copy_from_slice(&bytes);
            assert_eq!(open(world, &huge).unwrap_err().kind(), SaveErrorKind::TooLarge);
            bytes[LENGTH_AT..][..8].fill(0xff);
            assert_eq!(open(world, &bytes).unwrap_err().kind(), SaveErrorKind::TooLarge);
        }
        huge[0] = b'{';
        assert_eq!(world.load(&huge).unwrap_err().kind(), SaveErrorKind::TooLarge);
        let deep =
            format!(r#"{{"format": "statblock world", "version": 1, "contents": {}"#, "[".repeat(100_000));
        assert_eq!(world.load(deep.as_bytes()).unwrap_err().kind(), SaveErrorKind::Truncated);
    });
}

#[test]
fn a_contradiction_says_what_and_where() {
    check_untouched(|world, _| {
        let save: Value = serde_json::from_str(&world.save_json()).unwrap();
        for (path, value, message) in [
            ("/serial", json!(3), "was never given out"),
            ("/unused/0", save["contents"]["entities"][0]["handle"].clone(), "is repeated or out of range"),
            ("/entities/0/vitals/0/value", json!(500), "Entity(0v1): `Health` is 500 of 117"),
            ("/entities/0/tags", json!([]), "its tags or cues are not those"),
            ("/entities/0/instances/0/effect", json!("Natur"), "`Natur` is not among the effects"),
            ("/entities/0/holds/0/of", json!({ "effect": "Luck" }), "its hold does not have this effect"),
            ("/entities/0/cooldowns/0/ready", json!(1), "the cooldown `ability:Bolt` is over"),
            ("/entities/1/running/0/targets", json!([]), "has no target"),
            ("/entities/1/running/0/targets/0", json!(1_u64 << 32 | 9), "no such ability is running"),
            ("/bulk_runs/0/next_pulse", json!(0), "a bulk effect: it is over"),
        ] {
            let mut save = save.clone();
            *save["contents"].pointer_mut(path).unwrap() = value;
            let error = world.load(save.to_string().as_bytes()).expect_err(path);
            assert!(
                error.kind() == SaveErrorKind::Contradictory && error.to_string().contains(message),
                "{error}"
            );
        }
    });
}

/// Every value in the JSON, as its pointer and the key that it is under.
fn fields(value: &Value, pointer: String, key: &str, found: &mut Vec<(String, String)>) {
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| fields(item, format!("{pointer}/{index}"), key, found)),
        Value::Object(members) => {
            members.iter().for_each(|(key, item)| fields(item, format!("{pointer}/{key}"), key, found))
        }
        _ => {}
    }
    found.push((pointer, key.to_owned()));
}

/// Changes one field to something of the same type, so that it still decodes. Says what it did.
fn mutate(save: &mut Value, rng: &mut Rng) -> String {
    let mut all = Vec::new();
    fields(&save["contents"], "/contents".to_owned(), "", &mut all);
    // By key first, so that a rare field is hit as often as a common one.
    let key = rng.among(all.iter().map(|(_, key)| key).collect::<std::collections::BTreeSet<_>>()).unwrap();
    let alike: Vec<&String> = all.iter().filter(|field| field.1 == *key).map(|field| &field.0).collect();
    let (pointer, other) = (rng.pick(&alike), save.pointer(rng.pick(&alike).as_str()).unwrap().clone());
    let field = save.pointer_mut(pointer).unwrap();
    match field {
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(number) if rng.percent(75) => {
            *field = match number.as_u64() {
                Some(old) => {
                    let near = [old.wrapping_add(1), old.wrapping_sub(1), old / 2, old ^ 2 << 32];
                    let far = [0, 1, u32::MAX.into(), (1 << 60) - 1, i64::MAX as u64, u64::MAX - 1, u64::MAX];
                    json!(rng.pick(&[&near[..], &far].concat()))
                }
                None => json!(rng.pick(&[0.0, -1.0, 0.5, 1e-300, 1e9, f64::MAX, f64::MIN])),
            }
        }
        Value::Array(items) if !items.is_empty() && rng.percent(75) => {
            let index = rng.below(items.len());
            match rng.below(3) {
                0 => drop(items.remove(index)),
                1 => items.push(items[index].clone()),
                _ => items.swap(0, index),
            }
        }
        _ => *field = if rng.percent(15) { Value::Null } else { other },
    }
    format!("{pointer} = {field:.200}", field = field.to_string())
}

/// Reads everything, lets time pass, uses and ends everything, and saves on the way.
fn play_on(world: &mut World) {
    let (rules, entities) = (world.rules().clone(), world.entities().collect::<Vec<Entity>>());
    let resave = |world: &mut World| world.load(&world.save()).map(drop).unwrap();
    observe(world);
    resave(&mut world.clone());
    // A tiny period may be stored, and is a runaway like any other: it is only slow.
    let is_calm = |world: &mut World| {
        world.drain_events().for_each(drop);
        world.advance(seconds(1e-6));
        world.events().len() < 100
    };
    for span in [0.7, 2.0, 9.0] {
        if is_calm(world) {
            world.advance(seconds(span));
        }
        for &entity in &entities {
            let mut commands = vec![Command::damage(entity, 9.0), Command::revive(entity, 1.0)];
            commands.extend(rules.all().map(|clock| Command::tick(entity, clock)));
            commands
                .extend(world.abilities(entity).unwrap().map(|ability| Command::activate(entity, ability)));
            commands.extend(
                world.instances(entity).unwrap().take(6).map(|view| Command::apply(entity, view.effect())),
            );
            commands.extend(world.holds(entity).unwrap().take(2).map(|hold| Command::release(hold.id())));
            commands.iter().for_each(|command| drop(world.run(command)));
        }
    }
    resave(&mut world.clone());
    entities.into_iter().for_each(|entity| world.despawn(entity).unwrap());
    world.spawn();
    resave(world);
}

/// Says whether the changed data was accepted.
fn check_mutation(running: &World, rng: &mut Rng) -> bool {
    struct Blame(Vec<String>);
    impl Drop for Blame {
        fn drop(&mut self) {
            self.0.iter().filter(|_| std::thread::panicking()).for_each(|change| eprintln!("after {change}"));
        }
    }

    let (text, open) = match rng.among(running.entities()).filter(|_| rng.percent(30)) {
        Some(entity) => (running.export_json(entity).unwrap(), IMPORT),
        None => (running.save_json(), LOAD),
    };
    let mut save: Value = serde_json::from_str(&text).unwrap();
    let mut blame = Blame((0..rng.between(1, 2)).map(|_| mutate(&mut save, rng)).collect());
    if rng.percent(30) {
        // Fewer things count as contradictions in data from other rules.
        save["contents"]["rules"] = json!(0);
        blame.0.push("a change of rules".to_owned());
    }
    let mut world = running.clone();
    let result = open(&mut world, save.to_string().as_bytes());
    match result {
        Ok(()) => play_on(&mut world),
        Err(_) => {
            assert_same_state(&world, running);
            assert_eq!((world.events().len(), world.spawn()), (0, running.clone().spawn()));
        }
    }
    result.is_ok()
}

fn check_mutations(world_for: impl Fn(u64) -> World) {
    let mut outcomes = [0; 2];
    for seed in seeds() {
        let (world, mut rng) = (world_for(seed), Rng::new(seed, "mutations"));
        println!("STATBLOCK_FIRST_SEED={seed}");
        (0..10).for_each(|_| outcomes[usize::from(check_mutation(&world, &mut rng))] += 1);
    }
    assert_exercised("refused changes", outcomes[0]);
    assert_exercised("accepted changes", outcomes[1]);
}

#[test]
fn a_changed_field_in_the_scene_is_refused_or_plays_on() {
    let world = Scene::new().world;
    check_mutations(|_| world.clone());
}

#[test]
fn a_changed_field_in_a_random_game_is_refused_or_plays_on() {
    check_mutations(|seed| {
        let mut game = Game::new(seed, Style::Wild);
        (0..STEPS / 2).for_each(|_| drop(game.play_next()));
        game.world.clone()
    });
}

#[test]
fn a_world_that_runs_out_of_serials_refuses_more_and_still_saves() {
    let mut world = World::new(statblock::Rules::from_toml("effects.Mark.duration = 1").unwrap());
    let hero = world.spawn();
    let mark = world.rules().effect("Mark").unwrap();
    let last_but_one = format!("\"serial\": {}", (1_u64 << 60) - 2);
    world.load(world.save_json().replacen("\"serial\": 1", &last_but_one, 1).as_bytes()).unwrap();
    world.apply(hero, mark).unwrap();
    assert_eq!(world.apply(hero, mark).unwrap_err().kind(), statblock::ErrorKind::LimitReached);
    assert!(world.import(&world.export(hero).unwrap()).is_err());
    assert!(world.load(&world.save()).is_ok());
}

#[test]
fn an_effect_that_a_save_switches_off_without_a_cause_counts_again() {
    let text = "attributes.Speed = 1
        effects.Haste.modifiers = [{ attribute = 'Speed', add = 1 }]";
    let rules = statblock::Rules::from_toml(text).unwrap();
    let mut world = World::new(rules.clone());
    let hero = world.spawn();
    world.hold(hero, rules.effect("Haste").unwrap()).unwrap();
    let intact = world.save_json();
    let edited = intact.replace("\"counting\"", "\"started\"");
    assert_ne!(edited, intact);
    world.load(edited.as_bytes()).unwrap();
    assert_eq!(world.value(hero, rules.attribute("Speed").unwrap()), Ok(2.0));
}
