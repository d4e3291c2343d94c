//! Rules that would never end are cut off, and the world goes on.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use statblock::{CalculationContext, Detail, ErrorKind, EventKind, Hit, Limit, Rules, World};

use crate::cap::cap;
use crate::ledger::Ledger;
use crate::observe::observe;
use crate::scene::{Names, drain_headlines, refusal, scene, seconds};

const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);

fn limits(world: &World) -> Vec<Limit> {
    let limits = world.events().iter().filter_map(|event| match event.detail() {
        Detail::LimitReached { limit, .. } => Some(*limit),
        _ => None,
    });
    limits.collect()
}

#[test]
fn a_nanosecond_period_across_a_year_stops_early_and_loses_nothing() {
    cap!();
    const MOST_PULSES: u64 = 2_000_000;
    static PULSES: AtomicU64 = AtomicU64::new(0);
    let (mut world, names, hero, _) = scene(
        r#"calculations.Count.native = true
           effects.Buzz = { period = 1e-9, on_pulse = [{ stacks = 0, calculation = "Count" }] }"#,
    );
    let count = |_: &CalculationContext<'_>| {
        assert!(PULSES.fetch_add(1, Ordering::Relaxed) < MOST_PULSES, "it was not cut off");
        Ok(0.0)
    };
    world.register("Count", count).unwrap();
    world.set_recorded_events(&[EventKind::LimitReached]);
    let buzz = world.apply(hero, names.effect("Buzz")).unwrap().unwrap();
    let left = world.advance(YEAR);
    assert_eq!((limits(&world), world.now() + left), (vec![Limit::Advance], YEAR));
    world.advance(Duration::from_nanos(5));
    assert_eq!(world.now(), Duration::from_nanos(PULSES.load(Ordering::Relaxed)));
    world.remove(buzz).unwrap();
    assert_eq!(world.advance(YEAR), Duration::ZERO);
}

#[test]
fn advancing_past_the_end_of_time_leaves_nothing_to_retry() {
    cap!();
    let (mut world, names, hero, _) = scene("effects.Blessing.status = 'Blessed'");
    world.apply(hero, names.effect("Blessing")).unwrap();
    assert_eq!(world.advance(Duration::MAX), Duration::ZERO);
    assert_eq!(world.has_tag(hero, names.tag("Blessed")), Ok(true));
}

#[test]
fn a_band_that_reverses_its_own_pool_does_not_stall_the_clock() {
    cap!();
    let (mut world, names, hero, _) = scene(
        r#"attributes.Rate = -1
           vitals.Food = { max = 10, regen = "Rate", bands = [{ tag = "Hungry", at_most = 0.5 }] }
           effects.Graze.modifiers = [{ attribute = "Rate", add = 2 }]
           cross_affects.Forage = { when = "Hungry", effects = ["Graze"] }"#,
    );
    world.advance(seconds(5.0) + Duration::from_micros(10));
    assert!(world.events().len() < 2_000, "{} events in ten microseconds", world.events().len());
    assert_eq!(world.advance(seconds(1.0)), Duration::ZERO);
    assert!((world.vital(hero, names.vital("Food")).unwrap().value - 5.0).abs() < 0.1);
}

/// The effect must start a loop that is cut off, and removing it must put everything back.
#[track_caller]
fn assert_cut_off_and_recovers(rules: &str) {
    let names = Names(Rules::from_toml(rules).unwrap());
    let mut world = World::new(names.0.clone());
    let hero = world.spawn();
    let (before, mut ledger) = (observe(&world), Ledger::new(&world));
    let spark = world.apply(hero, names.effect("Spark")).unwrap().unwrap();
    assert_eq!(limits(&world), [Limit::Settling]);
    ledger.follow(&world.drain_events().collect::<Vec<_>>(), &world);
    world.remove(spark).unwrap();
    ledger.follow(world.events(), &world);
    assert_eq!(observe(&world), before);
}

#[test]
fn tags_that_never_settle_are_cut_off() {
    cap!();
    assert_cut_off_and_recovers(
        r#"innate = ["Answer"]
           effects.Spark = { grants = ["Ping"], suspended_by = ["Pong"] }
           effects.Answer = { grants = ["Pong"], active_while = ["Ping"] }"#,
    );
}

#[test]
fn cross_affects_that_never_settle_are_cut_off() {
    cap!();
    // The cut falls on another step of the loop for each length.
    for length in 1..8 {
        let link =
            |link| format!("cross_affects.X{link} = {{ when = 'T{link}', grants = ['T{}'] }}\n", link + 1);
        assert_cut_off_and_recovers(&format!(
            "{}effects.Spark = {{ grants = ['T0'], suspended_by = ['Stop'] }}
             effects.Brake = {{ grants = ['Stop'], active_while = ['T0'] }}
             cross_affects.Last = {{ when = 'T{length}', effects = ['Brake'] }}",
            (0..length).map(link).collect::<String>()
        ));
    }
}

#[test]
fn a_band_that_moves_its_own_maximum_is_cut_off() {
    cap!();
    let (mut world, names, hero, _) = scene(
        r#"attributes.Size = 100
           vitals.Mana = { max = "Size", on_max_change = "keep_value", bands = [{ tag = "Low", at_most = 0.5 }] }
           effects.Shrink.modifiers = [{ attribute = "Size", multiply = 0.5 }]
           cross_affects.Wither = { when = "Low", effects = ["Shrink"] }"#,
    );
    let mana = names.vital("Mana");
    world.set(hero, mana, 40.0).unwrap();
    assert_eq!(limits(&world), [Limit::Settling]);
    world.set(hero, mana, 10.0).unwrap();
    assert_eq!(
        (world.value(hero, names.attribute("Size")), world.vital(hero, mana).unwrap().max),
        (Ok(50.0), 50.0)
    );
}

#[test]
fn an_effect_that_applies_itself_at_once_is_refused_whole() {
    cap!();
    let (mut world, names, hero, _) =
        scene("effects.Hydra = { duration = 1, on_apply = [{ apply = 'Hydra' }, { apply = 'Hydra' }] }");
    let before = observe(&world);
    assert_eq!(refusal(world.apply(hero, names.effect("Hydra"))), ErrorKind::LimitReached);
    assert_eq!((observe(&world), world.events()), (before, &[][..]));
}

#[test]
fn an_effect_that_applies_itself_afterwards_is_cut_off() {
    cap!();
    let (mut world, names, hero, _) = scene(
        "effects.Hydra.on_apply = [{ then = [{ apply = 'Hydra' }] }, { then = [{ apply = 'Hydra' }] }]",
    );
    assert_eq!(world.apply(hero, names.effect("Hydra")), Ok(None));
    assert_eq!(limits(&world), [Limit::Chain]);
}

#[test]
fn triggers_that_answer_each_other_are_cut_off() {
    cap!();
    let (mut world, names, hero, foe) = scene(
        r#"innate = ["Thorns"]
           vitals.Health.max = 1000
           effects.Thorns.triggers = [{ on = "damaged", chain = true, do = [{ damage = 1, to = "other" }] }]"#,
    );
    world.damage(hero, Hit::new(1.0).source(foe)).unwrap();
    assert_eq!(limits(&world), [Limit::Chain]);
    assert_eq!(
        [hero, foe].map(|entity| world.vital(entity, names.vital("Health")).unwrap().value),
        [967.0, 968.0]
    );
}

#[test]
fn one_tick_does_a_bounded_amount_of_work() {
    cap!();
    let (mut world, names, hero, _) = scene(
        r#"clocks = ["turn"]
           effects.Sand = { clock = "turn", duration = 1e-9, magnitude = 1, stacking = { mode = "count", expire = "one" } }"#,
    );
    world.apply(hero, names.effect("Sand").with().stacks(50_000)).unwrap();
    world.tick(hero, names.0.clock("turn").unwrap()).unwrap();
    assert!(world.events().len() < 10_000, "{} events in one tick", world.events().len());
}

/// Each has a pool whose own tag undoes what brought the tag on, for as long as the effect `Cause` is there.
const POOL_LOOPS: [&str; 7] = [
    "effects.Cause = { suspended_by = ['Empty'], modifiers = [{ attribute = 'Rate', add = -30 }] }",
    "effects.Cause = { active_if = 'not target.has(\"Empty\")', modifiers = [{ attribute = 'Rate', add = -30 }] }",
    "effects.Cause = { suspended_by = ['Empty'], grants = ['Running'] }
     effects.Run.modifiers = [{ attribute = 'Rate', add = -30 }]
     cross_affects.Run = { when = 'Running', effects = ['Run'] }",
    "effects.Cause.grants = ['Running']
     kits.Hero.base.Rate = 'if(has(\"Running\") and not has(\"Empty\"), -20, 10)'",
    "effects.Cause = { suspended_by = ['Low'], modifiers = [{ attribute = 'Rate', add = -30 }] }",
    "effects.Cause = { active_while = ['Low'], modifiers = [{ attribute = 'Size', multiply = 0.1 }] }",
    "effects.Cause.grants = ['Running']
     kits.Hero.base.Size = 'if(has(\"Running\") and has(\"Low\"), 10, 100)'",
];

#[test]
fn a_pool_follows_its_formulas_again_once_the_cause_of_a_loop_has_gone() {
    cap!();
    for (looping, scale, is_saved) in POOL_LOOPS.into_iter().flat_map(|rules| {
        [(rules, 1.0, false), (rules, 1.0, true), (rules, 1000.0, true), (rules, 0.5, false)]
    }) {
        let (mut world, names, ..) = scene(&format!(
            "attributes = {{ Rate = 10, Size = 100 }}
            kits.Hero.grants = ['Hero']
            {looping}
            [vitals.Stamina]
            max = 'Size'
            regen = 'Rate'
            on_max_change = 'keep_value'
            depleted_tag = 'Empty'
            bands = [{{ tag = 'Low', at_most = 0.3 }}]"
        ));
        let stamina = names.vital("Stamina");
        let hero = world.spawn_kit(names.kit("Hero")).unwrap();
        world.set_time_scale(hero, scale).unwrap();
        let cause = world.apply(hero, names.effect("Cause")).unwrap().unwrap();
        let start = if looping.contains("Size") { 20.0 } else { 50.0 };
        world.set(hero, stamina, start).unwrap();
        assert_eq!(
            world.advance(seconds(if start == 20.0 { 0.0 } else { 8.0 })),
            Duration::ZERO,
            "{looping}"
        );
        assert!(limits(&world).contains(&Limit::Settling), "{looping}");
        if is_saved {
            let hash = world.state_hash();
            world.load(&world.save()).unwrap();
            assert_eq!(world.state_hash(), hash, "{looping}");
        }

        world.remove(cause).unwrap();
        let anchor = world.anchor(hero, stamina).unwrap().unwrap();
        assert_eq!((anchor.rate, anchor.max), (10.0 * scale, 100.0), "{looping}");
        world.advance(seconds(30.0));
        assert_eq!(world.vital(hero, stamina).unwrap().value, 100.0, "{looping}");
    }
}

#[test]
fn a_pool_that_rests_at_empty_stays_so_without_more_events() {
    let (mut world, names, hero, _) = scene(
        "attributes.Rate = 10
        vitals.Stamina = { max = 100, regen = 'Rate', depleted_tag = 'Empty' }
        effects.Sprint = { suspended_by = ['Empty'], modifiers = [{ attribute = 'Rate', add = -30 }] }
        effects.Mark.duration = 1",
    );
    world.apply(hero, names.effect("Sprint")).unwrap();
    world.advance(seconds(6.0));
    world.drain_events().for_each(drop);
    world.apply(hero, names.effect("Mark")).unwrap();
    world.advance(seconds(6.0));
    assert_eq!(drain_headlines(&mut world), ["status_applied Mark", "status_removed Mark"]);
    assert_eq!(world.has_tag(hero, names.tag("Empty")), Ok(true));
}

#[test]
fn two_pools_that_rest_on_bands_do_not_keep_waking_each_other() {
    cap!();
    let (mut world, names, hero, _) = scene(
        r#"attributes = { A = "if(has('LowA'), 2, -3)", B = "if(has('LowB'), 0.0001, -7)" }
        vitals.Heat = { max = 10, regen = "A", bands = [{ tag = "LowA", at_most = 0.3 }] }
        vitals.Food = { max = 10, regen = "B", bands = [{ tag = "LowB", at_most = 0.6 }] }
        effects.Mark.duration = 1"#,
    );
    world.advance(seconds(5.0));
    world.apply(hero, names.effect("Mark")).unwrap();
    assert_eq!(world.advance(seconds(5.0)), Duration::ZERO);
    assert!(world.events().len() < 200, "{} events", world.events().len());
}

#[test]
fn a_save_of_the_first_release_with_a_stale_rate_is_mended() {
    let (mut world, names, hero, _) =
        scene("attributes.Rate = 10 \n vitals.Stamina = { max = 100, start = 0, regen = 'Rate' }");
    for stale in ["-20.0", "0.0"] {
        let json = world.save_json().replace("\"rate\": 10.0", &format!("\"rate\": {stale}"));
        assert_ne!(json, world.save_json());
        world.load(json.as_bytes()).unwrap();
        assert_eq!(world.anchor(hero, names.vital("Stamina")).unwrap().unwrap().rate, 10.0);
    }
}
