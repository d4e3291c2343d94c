//! The event buffer, and events as JSON.

use serde_json::json;
use statblock::{Command, Detail, EventKind, Limit};

use crate::generate::{Game, STEPS, Style};
use crate::scene::{drain_headlines, drain_kind, scene, seconds};

const RULES: &str = r#"
    vitals.Health.max = 100
    kits.Knight = {}
    effects.Burn = { status = "Status.Burn", magnitude = 2, duration = 3, period = 1, on_pulse = [{ damage = "magnitude" }] }
"#;

#[test]
fn only_the_chosen_kinds_are_recorded_and_previews_still_have_all() {
    let (mut world, names, hero, _) = scene(RULES);
    world.set_recorded_events(&[EventKind::Pulse, EventKind::StatusRemoved]);
    world.apply(hero, names.effect("Burn")).unwrap();
    world.advance(seconds(3.0));
    assert_eq!(
        drain_headlines(&mut world),
        ["pulse Burn", "pulse Burn", "pulse Burn", "status_removed Burn"]
    );
    let kinds: Vec<_> =
        world.preview(&Command::damage(hero, 1.0)).events().iter().map(|event| event.kind()).collect();
    assert_eq!(kinds, [EventKind::Damaged, EventKind::VitalChanged]);
}

#[test]
fn past_the_limit_events_are_dropped_with_one_notice_until_the_next_drain() {
    let (mut world, names, hero, _) = scene(RULES);
    world.set_event_limit(3);
    for _ in 0..10 {
        world.damage(hero, 1.0).unwrap();
    }
    assert_eq!(world.vital(hero, names.vital("Health")).unwrap().value, 90.0);
    assert!(matches!(world.events()[3].detail(), Detail::LimitReached { limit: Limit::Events, .. }));
    assert_eq!(drain_headlines(&mut world), ["damaged", "vital_changed Health", "damaged", "limit_reached"]);
    world.heal(hero, 1.0).unwrap();
    assert_eq!(drain_headlines(&mut world), ["healed", "vital_changed Health"]);
}

#[test]
fn dropping_a_drain_discards_the_rest() {
    let (mut world, _, hero, _) = scene(RULES);
    world.damage(hero, 1.0).unwrap();
    assert_eq!(world.drain_events().next().map(|event| event.kind()), Some(EventKind::Damaged));
    assert_eq!(world.events(), []);
}

#[test]
fn an_event_serializes_with_ids_or_with_names() {
    let (mut world, names, hero, foe) = scene(RULES);
    world.set_kit(hero, names.kit("Knight")).unwrap();
    world.advance(seconds(1.5));
    let instance = world.apply(hero, names.effect("Burn").with().source(foe)).unwrap().unwrap();
    let event = &world.events()[0];
    let named = json!({
        "time": 1.5, "entity": hero.to_bits(), "kind": "status_applied", "effect": "Burn", "status": "Status.Burn",
        "instance": instance.to_bits(), "magnitude": 2.0, "duration": 3.0, "source": foe.to_bits(),
        "source_kind": "world", "target_kind": "Knight",
    });
    assert_eq!(json!(event.named(&names.0)), named);
    let plain = json!(event);
    let fields = ["nanos", "entity", "kind", "effect", "source"].map(|key| plain[key].clone());
    assert_eq!(fields, [json!(1_500_000_000), json!(hero), json!("status_applied"), json!(0), json!(foe)]);
    assert_eq!(serde_json::from_value::<statblock::Entity>(json!(hero)).unwrap(), hero);
}

#[test]
fn every_event_serializes_under_its_kind_with_no_key_twice() {
    for seed in 0..10 {
        let mut game = Game::new(seed, Style::Wild);
        for event in (0..STEPS).flat_map(|_| game.play_next().events).collect::<Vec<_>>() {
            let named = event.named(game.world.rules());
            assert_eq!([&json!(event)["kind"], &json!(named)["kind"]], [event.kind().name(); 2]);
            assert_eq!(json!(named).as_object().unwrap().len(), 3 + named.fields().len(), "{named}");
        }
    }
}

#[test]
fn a_reapplied_status_reports_what_its_instance_has_now() {
    for (stacking, magnitude, left, is_first_source) in [
        ("'merge'", 0.4, 6.0, true),
        ("'extend'", 0.4, 7.0, true),
        ("{ mode = 'refresh', carry_over = 0.5 }", 0.9, 1.5, false),
        ("{ mode = 'count', restart = false }", 0.9, 6.0, false),
    ] {
        let (mut world, names, hero, foe) =
            scene(&format!("effects.Slow = {{ status = 'Slow', neutral = 1, stacking = {stacking} }}"));
        let slow = names.effect("Slow");
        world.apply(hero, slow.with().source(foe).magnitude(0.4).duration(seconds(6.0))).unwrap();
        world.apply(hero, slow.with().source(hero).magnitude(0.9).duration(seconds(1.0))).unwrap();
        let events = drain_kind(&mut world, EventKind::StatusApplied);
        let Detail::StatusApplied { magnitude: reported, duration, source, .. } = *events[1].detail() else {
            panic!("{events:?}")
        };
        let kept_source = if is_first_source { foe } else { hero };
        assert_eq!(
            (reported, duration, source),
            (magnitude, Some(seconds(left)), Some(kept_source)),
            "{stacking}"
        );
    }
}
