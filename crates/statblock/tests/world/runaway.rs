//! Rules that would never end are cut off, and the world goes on.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use statblock::{CalculationContext, Detail, ErrorKind, EventKind, Hit, Limit, Rules, World};

use crate::cap::cap;
use crate::ledger::Ledger;
use crate::observe::observe;
use crate::scene::{Names, refusal, scene, seconds};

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
    let (before, mut ledger) = (observe(&world), Ledger::default());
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
