//! The wholes of timers, running abilities, and the uses that the rules make. What a scenario can say of abilities is
//! in `tests/cases/abilities.md`.

#![cfg(feature = "save")]

use std::time::Duration;

use serde_json::{Value, json};
use statblock::{
    AbilityId, Aim, Checks, Command, Entity, ErrorKind, HitData, Layer, Rules, SaveErrorKind, World,
};

const RULES: &str = r#"
clocks = ["turn"]
tags = ["Event.Alarm"]
attributes = { Power = 10, Wind = 3 }
vitals = { Health = 100, Mana = 100 }

[effects]
Haste = { duration = 5, stacking = "refresh" }
Long = { duration = 5, stacking = "extend" }
Best = { duration = 5, stacking = "merge" }
Rage = { duration = 4, stacking = { mode = "count", expire = "one" } }
Guard = { duration = 3, clock = "turn" }
Might = { duration = 1, modifiers = [{ attribute = "Power", add = 20 }] }
Aura = { modifiers = [{ attribute = "Wind", add = 0 }] }
Proc = { on_apply = [{ activate = "Bolt", free = true }, { activate = "Dash", free = true }] }

[abilities]
Dash = { cooldown = 12, charges = 2 }
Turn = { cooldown = 12, clock = "turn" }
Late = { active = 2, cooldown = 5, cooldown_from = "end" }
Beam = { active = "source.Wind", on_hit = [{ damage = "source.Power" }] }
Bolt = { on_event = "Event.Alarm", on_hit = [{ damage = "source.Power" }] }
Drain = { active = "inf", ends_with_target = true }
Left = { tags = ["Hand.Left"], cooldown = 4, cooldown_group = "Fists" }
Right = { cooldown = 4, cooldown_group = "Fists" }

[abilities.Ritual]
target = "optional"
active = 4
active_clock = "world"
costs = { Mana = 30 }
pay_at = "finish"
cooldown = 6
cooldown_from = "finish"
timeline = [{ at = 3, do = [{ damage = 10, to = "source" }] }]

[kits.Mage]
abilities = ["Dash", "Turn", "Late", "Beam", "Bolt", "Drain", "Left", "Right", "Ritual"]
"#;

fn seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn empty_world() -> World {
    World::new(Rules::from_toml(RULES).unwrap())
}

fn with_mage() -> (World, Entity) {
    let mut world = empty_world();
    let mage = world.spawn_kit(world.rules().kit("Mage").unwrap()).unwrap();
    (world, mage)
}

fn ability(world: &World, name: &str) -> AbilityId {
    world.rules().ability(name).unwrap()
}

fn apply(world: &mut World, entity: Entity, effect: &str) {
    world.apply(entity, world.rules().effect(effect).unwrap().with().source(entity)).unwrap();
}

fn level(world: &World, entity: Entity, vital: &str) -> f64 {
    world.vital(entity, world.rules().vital(vital).unwrap()).unwrap().value
}

fn loaded(bytes: &[u8]) -> World {
    let mut world = empty_world();
    world.load(bytes).unwrap();
    world
}

/// The entity as it comes out of each way of storing it.
fn copies(world: &World, entity: Entity) -> Vec<(World, Entity)> {
    let mut reloaded = world.clone();
    reloaded.reload(world.rules().clone()).unwrap();
    let mut elsewhere = empty_world();
    elsewhere.advance(seconds(900));
    let (arrived, _) = elsewhere.import(&world.export(entity).unwrap()).unwrap();
    vec![
        (world.clone(), entity),
        (loaded(world.save_json().as_bytes()), entity),
        (reloaded, entity),
        (elsewhere, arrived),
    ]
}

/// Each instance's rest and whole in seconds, by the effect's name.
fn bars(world: &World, entity: Entity) -> Vec<(&str, Option<(u64, u64)>)> {
    let instances = world.instances(entity).unwrap();
    let bar = |times: (Duration, Duration)| (times.0.as_secs(), times.1.as_secs());
    instances.map(|view| (view.name(), view.remaining().zip(view.duration()).map(bar))).collect()
}

fn with_extension(world: &World, extension: Value) -> Vec<u8> {
    let mut save: Value = serde_json::from_str(&world.save_json()).unwrap();
    save["version"] = json!(2);
    save["extensions"] = json!([extension]);
    save.to_string().into_bytes()
}

/// A save in which the first cooldown returns at `speed` from now on.
fn with_speed(world: &World, speed: f64) -> Vec<u8> {
    let save: Value = serde_json::from_str(&world.save_json()).unwrap();
    let body = &save["contents"]["entities"][0];
    let cooldown = &body["cooldowns"][0];
    let since = if cooldown["clock"] == "own" { world.now().as_nanos() as u64 } else { 0 };
    let speed = (speed * 1e9) as u64;
    let fields =
        json!({ "entity": body["handle"], "serial": cooldown["serial"], "speed": speed, "since": since });
    with_extension(world, json!({ "cooldown_speed": fields }))
}

#[test]
fn a_status_has_the_whole_of_its_last_timing() {
    let (mut world, mage) = with_mage();
    for effect in ["Aura", "Best", "Guard", "Haste", "Long", "Rage", "Rage"] {
        apply(&mut world, mage, effect);
    }
    world.advance(seconds(3));
    world.tick(mage, world.rules().clock("turn").unwrap()).unwrap();
    for (effect, duration) in [("Best", 1), ("Haste", 20), ("Long", 5)] {
        world.apply(mage, world.rules().effect(effect).unwrap().with().duration(seconds(duration))).unwrap();
    }
    world.advance(Duration::from_millis(1500));
    let expected = [
        ("Aura", None),
        ("Best", Some((0, 5))),
        ("Guard", Some((2, 3))),
        ("Haste", Some((18, 20))),
        ("Long", Some((5, 7))),
        ("Rage", Some((3, 4))),
    ];
    for (world, mage) in copies(&world, mage) {
        assert_eq!(bars(&world, mage), expected);
    }
}

#[test]
fn a_whole_that_follows_from_the_rest_is_not_stored() {
    let (mut world, mage) = with_mage();
    apply(&mut world, mage, "Haste");
    world.apply(mage, world.rules().effect("Long").unwrap().with().duration(seconds(4))).unwrap();
    world.activate(mage, ability(&world, "Dash")).unwrap();
    world.activate(mage, ability(&world, "Right")).unwrap();
    world.advance(seconds(2));
    apply(&mut world, mage, "Haste");
    world.advance(seconds(1));
    assert!(!world.save_json().contains("extensions"));
    assert_eq!(bars(&loaded(&world.save()), mage), [("Haste", Some((4, 5))), ("Long", Some((1, 4)))]);
}

#[test]
fn the_hash_leaves_out_what_older_rules_now_keep_as_well() {
    let (mut world, mage) = with_mage();
    world.start_recording(Checks::EveryStep);
    world.apply(mage, world.rules().effect("Haste").unwrap().with().duration(seconds(7))).unwrap();
    world.activate(mage, ability(&world, "Beam")).unwrap();
    world.activate(mage, ability(&world, "Left")).unwrap();
    world.advance(seconds(2));
    let mut save: Value = serde_json::from_str(&world.save_json()).unwrap();
    assert_eq!(save["extensions"].as_array().unwrap().len(), 4);
    save["extensions"] = json!([]);
    assert_eq!(loaded(save.to_string().as_bytes()).state_hash(), world.state_hash());

    let recording = world.stop_recording().unwrap();
    assert_eq!(recording.state_hash(), world.state_hash());
    assert_eq!(recording.replay().unwrap().save_json(), world.save_json());
}

#[test]
fn a_cooldown_has_a_whole_while_a_charge_is_away() {
    let (mut world, mage) = with_mage();
    let [dash, late] = ["Dash", "Late"].map(|name| ability(&world, name));
    assert_eq!(world.cooldown_duration(mage, dash), Ok(Duration::ZERO));
    world.activate(mage, dash).unwrap();
    world.activate(mage, late).unwrap();
    world.advance(seconds(1));
    for (mut world, mage) in copies(&world, mage) {
        let sweep = |world: &World, id| {
            [world.cooldown(mage, id).unwrap(), world.cooldown_duration(mage, id).unwrap()]
        };
        assert_eq!([sweep(&world, dash), sweep(&world, late)], [[11, 12].map(seconds), [5, 5].map(seconds)]);
        world.advance(seconds(3));
        assert_eq!(sweep(&world, late), [3, 5].map(seconds));
    }
}

#[test]
fn a_cast_gives_back_its_aim_and_its_activation() {
    let (mut world, mage) = with_mage();
    let beam = ability(&world, "Beam");
    let point = HitData::new([4.0, 5.0, 6.0], [0.0, 1.0, 0.0], 7);
    apply(&mut world, mage, "Might");
    assert_eq!(world.cast(mage, beam), Ok(None));
    let activation = world.activate(mage, Aim::from(beam).origin([1.0, 2.0, 3.0]).hit_data(point)).unwrap();
    world.advance(seconds(2));
    assert_eq!(world.cast(mage, beam).unwrap().unwrap().activation, activation);
    for (mut world, mage) in copies(&world, mage) {
        let [cast] = &world.casts(mage).unwrap().collect::<Vec<_>>()[..] else { panic!("one ability runs") };
        assert_eq!((cast.remaining, cast.duration), (Some(seconds(1)), Some(seconds(3))));
        assert_eq!((cast.origin, cast.hit_data), (Some([1.0, 2.0, 3.0]), Some(point)));
        assert_eq!(cast.targets, [cast.activation.user()]);
        // The might has run out, but the beam began with it.
        world.report_hit(&cast.activation, mage).unwrap();
        assert_eq!(level(&world, mage, "Health"), 70.0);
    }
}

#[test]
fn a_cast_from_a_save_without_captures_reads_its_user_at_the_load() {
    let (mut world, mage) = with_mage();
    world.activate(mage, ability(&world, "Beam")).unwrap();
    apply(&mut world, mage, "Might");
    let mut save: Value = serde_json::from_str(&world.save_json()).unwrap();
    save["extensions"] = json!([]);
    let mut world = loaded(save.to_string().as_bytes());
    let cast = world.casts(mage).unwrap().next().unwrap();
    world.report_hit(&cast.activation, mage).unwrap();
    assert_eq!(level(&world, mage, "Health"), 70.0);
}

#[test]
fn a_stored_cast_still_runs_its_timeline_pays_and_cools_down() {
    let (mut world, mage) = with_mage();
    let ritual = ability(&world, "Ritual");
    world.activate(mage, ritual).unwrap();
    world.advance(seconds(1));
    for (mut world, mage) in copies(&world, mage) {
        assert_eq!(world.cast(mage, ritual).unwrap().unwrap().targets, []);
        world.advance(seconds(2));
        assert_eq!([level(&world, mage, "Health"), level(&world, mage, "Mana")], [90.0, 100.0]);
        world.advance(seconds(2));
        assert_eq!((level(&world, mage, "Mana"), world.cooldown(mage, ritual)), (70.0, Ok(seconds(5))));
    }
}

#[test]
fn a_channel_ends_when_its_user_leaves_the_target_behind() {
    let (mut world, mage) = with_mage();
    let drain = ability(&world, "Drain");
    let victim = world.spawn();
    world.activate(mage, drain.at(victim)).unwrap();
    assert_eq!(world.cast(mage, drain).unwrap().unwrap().duration, None);
    let mut elsewhere = empty_world();
    let (arrived, _) = elsewhere.import(&world.export(mage).unwrap()).unwrap();
    assert_eq!(elsewhere.cast(arrived, drain), Ok(None));
}

#[test]
fn a_failed_batch_leaves_no_trace_of_a_cast() {
    let (mut world, mage) = with_mage();
    let victim = world.spawn();
    let before = world.save_json();
    let drain = Command::activate(mage, ability(&world, "Drain").at(victim));
    let ritual = Command::activate(mage, ability(&world, "Ritual"));
    assert!(world.batch(&[drain, ritual.clone(), ritual]).is_err());
    assert_eq!(world.save_json(), before);
}

#[test]
fn the_game_gets_the_activations_that_the_rules_make() {
    let (mut world, mage) = with_mage();
    let victim = world.spawn();
    let proc = world.rules().effect("Proc").unwrap().with().source(mage);
    let _ = world.preview(&Command::apply(victim, proc.clone()));
    world.activate(mage, ability(&world, "Bolt")).unwrap();
    world.apply(victim, proc.clone()).unwrap();
    world.advance(seconds(2));
    apply(&mut world, mage, "Might");
    world.emit(mage, world.rules().tag("Event.Alarm").unwrap(), None, 0.0).unwrap();

    let made: Vec<_> = world.drain_activations().collect();
    let aims: Vec<_> = made.iter().map(|made| (made.time, made.target)).collect();
    assert_eq!(aims, [(seconds(0), Some(victim)), (seconds(2), Some(mage))]);
    made.iter().for_each(|made| world.report_hit(&made.activation, victim).unwrap());
    assert_eq!(level(&world, victim, "Health"), 60.0);

    let snapshot = world.snapshot();
    world.apply(victim, proc).unwrap();
    world.restore(&snapshot).unwrap();
    assert_eq!(world.drain_activations().len(), 0);
}

#[test]
fn a_cooldown_returns_at_its_stored_speed() {
    let (mut world, mage) = with_mage();
    let dash = ability(&world, "Dash");
    world.activate(mage, dash).unwrap();
    world.activate(mage, dash).unwrap();
    world.advance(seconds(2));

    let mut fast = loaded(&with_speed(&world, 2.0));
    assert_eq!(fast.can_activate(mage, dash).unwrap_err().wait(), Some(seconds(5)));
    fast.advance(seconds(6));
    let fast = loaded(&fast.save());
    assert_eq!(
        [fast.cooldown(mage, dash), fast.cooldown_duration(mage, dash)],
        [Ok(seconds(5)), Ok(seconds(6))]
    );
    assert_eq!(fast.charges(mage, dash), Ok(1));
    // An import asks the rules for the speed again.
    let (elsewhere, arrived) = copies(&fast, mage).pop().unwrap();
    assert_eq!(elsewhere.cooldown(arrived, dash), Ok(seconds(10)));

    let mut frozen = loaded(&with_speed(&world, 0.0));
    frozen.advance(seconds(100));
    assert_eq!(frozen.cooldown(mage, dash), Ok(seconds(10)));
    assert_eq!(frozen.activate(mage, dash).unwrap_err().kind(), ErrorKind::Cooldown);
}

#[test]
fn a_tick_counts_for_its_speed() {
    let (mut world, mage) = with_mage();
    let turn = ability(&world, "Turn");
    world.activate(mage, turn).unwrap();
    let mut world = loaded(&with_speed(&world, 4.0));
    for left in [3, 2, 1, 0] {
        assert_eq!(world.cooldown(mage, turn), Ok(seconds(left)));
        world.tick(mage, world.rules().clock("turn").unwrap()).unwrap();
    }
}

#[test]
fn extensions_that_cannot_be_true_are_refused() {
    let (mut world, mage) = with_mage();
    world.activate(mage, ability(&world, "Dash")).unwrap();
    let too_fast = with_speed(&world, 2e6);
    let stray =
        with_extension(&world, json!({ "duration": { "entity": mage.to_bits(), "serial": 99, "whole": 1 } }));
    world.activate(mage, ability(&world, "Ritual")).unwrap();
    let save: Value = serde_json::from_str(&world.save_json()).unwrap();
    let edited = |key: &str, value: Value| {
        let mut extension = save["extensions"][0].clone();
        extension["cast"]["cast"][key] = value;
        with_extension(&world, extension)
    };
    for (bytes, cause) in [
        (too_fast, "speed is out of range"),
        (stray, "a timer that is missing"),
        (edited("steps", json!([[0, 0]])), "has missed an entry"),
        (edited("steps", json!([[1, 5]])), "has no entry 1"),
        (edited("owed", json!([["Mana", -1.0]])), "a cost is -1"),
        (edited("has_no_target", json!(false)), "has no target"),
    ] {
        let error = empty_world().load(&bytes).unwrap_err();
        assert_eq!(error.kind(), SaveErrorKind::Contradictory);
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn mistakes_in_the_keys_are_named() {
    let long_timeline = format!("active = 1, timeline = [{}]", "{ at = 1 },".repeat(257));
    for (keys, message) in [
        ("do = [{ cancel = 'Dahs' }]", "`Dahs`"),
        ("do = [{ activate = 'Ability' }]", "`Ability`"),
        ("do = [{ cooldown = 'Dash', add = 1, set = 1 }]", "both `add` and `set`"),
        ("do = [{ cancel = 'Dash', free = true }]", "`free` does not go with `cancel`"),
        ("active = 1, active_clock = 'turn'", "`turn`"),
        ("active = 1, timeline = [{ at = -1 }]", "0 or more"),
        (&long_timeline, "more than 256 timeline entries"),
    ] {
        let error = Rules::from_toml(&format!("abilities.Dash = {{ {keys} }}")).unwrap_err();
        assert!(error.diagnostics()[0].message().contains(message), "{error}");
    }
}

#[test]
fn keys_that_do_nothing_are_warned_of() {
    for (keys, message) in [
        ("pay_at = 'finish'", Some("`pay_at` does nothing without `active`")),
        ("ends_with_target = true", Some("`ends_with_target` does nothing without `active`")),
        ("timeline = [{ at = 0 }]", Some("`timeline` does nothing without `active`")),
        ("active = 1, cooldown_from = 'end'", Some("`cooldown_from` does nothing without `cooldown`")),
        ("active = 1, timeline = [{ at = 1.5 }]", Some("this entry never runs: the ability ends at 1")),
        (
            "target = 'required', on_event = 'Ability'",
            Some("`on_event` names no target, so `target = \"required\"` always refuses it"),
        ),
        ("pay_at = 'start', recast = 'refuse', ends_with_target = false", None),
        ("active = 1, timeline = [{ at = 1 }]", None),
    ] {
        let (_, warnings) =
            Rules::check([Layer::new().file("game.toml", format!("abilities.Dash = {{ {keys} }}"))]);
        let found: Vec<_> = warnings.iter().map(|warning| warning.message()).collect();
        assert_eq!(found, Vec::from_iter(message), "{keys}");
    }
}
