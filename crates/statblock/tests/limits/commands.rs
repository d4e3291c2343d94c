//! What a running world refuses or cuts off.

use std::time::Duration;

use statblock::{Command, ErrorKind, EventKind, Limit};

use crate::cap::cap;
use crate::{assert_refused_whole, limit, limits, repeat, scene};

#[test]
fn instances_on_an_entity() {
    cap!();
    let (mut world, rules, hero) = scene("effects.Mark.duration = 1");
    let apply = Command::apply(hero, rules.effect("Mark").unwrap());
    (0..10_000).for_each(|_| drop(world.run(&apply).unwrap()));
    assert_refused_whole(&mut world, &apply, "10000 instances");
    world.advance(Duration::from_secs(1));
    world.run(&apply).unwrap();
}

#[test]
fn holds_on_an_entity() {
    cap!();
    let (mut world, rules, hero) = scene("items.Coin = {}");
    let equip = Command::equip(hero, rules.item("Coin").unwrap());
    (0..10_000).for_each(|_| drop(world.run(&equip).unwrap()));
    assert_refused_whole(&mut world, &equip, "10000 holds");
    world.load(&world.save()).unwrap();
}

#[test]
#[ignore = "it takes a minute without --release"]
fn entities_in_a_world() {
    cap!(4096);
    let (mut world, _, hero) = scene("");
    (1..16_000_000).for_each(|_| _ = world.spawn());
    assert_eq!(world.run(&Command::spawn()).unwrap_err().kind(), ErrorKind::LimitReached);
    world.despawn(hero).unwrap();
    world.run(&Command::spawn()).unwrap();
}

#[test]
fn depth_of_effects_that_apply_each_other() {
    cap!();
    let chain = repeat(33, |n| format!("effects.E{n}.on_apply = [{{ apply = 'E{}' }}]\n", n + 1));
    let (mut world, rules, hero) = scene(&(chain + "effects.E33.duration = 1"));
    world.apply(hero, rules.effect("E1").unwrap()).unwrap();
    assert_refused_whole(&mut world, &Command::apply(hero, rules.effect("E0").unwrap()), "32 deep");
}

#[test]
fn actions_in_a_transaction() {
    cap!();
    // Unchecked, these would be 10^12 actions.
    let actions = |action: &str| format!("[{}]\n", format!("{{ {action} }},").repeat(1000));
    let levels =
        repeat(3, |n| format!("effects.E{n}.on_apply = {}", actions(&format!("apply = 'E{}'", n + 1))));
    let last = format!("attributes.Gold = 0\neffects.E3.on_apply = {}", actions("base = 'Gold', add = 1"));
    let (mut world, rules, hero) = scene(&(levels + &last));
    assert_refused_whole(&mut world, &Command::apply(hero, rules.effect("E0").unwrap()), "1000000 actions");
}

#[test]
fn breadth_of_triggers() {
    cap!();
    // Each answer sets off ten more, so the depth alone would allow 10^64.
    let triggers = "{ on = 'damaged', chain = true, do = [{ damage = 1 }] },".repeat(10);
    let (mut world, rules, hero) =
        scene(&format!("innate = ['Echo']\nvitals.Health = 1e6\neffects.Echo.triggers = [{triggers}]"));
    world.damage(hero, 1.0).unwrap();
    assert_eq!(limits(&world), [Limit::Chain]);
    let lost = 1e6 - world.vital(hero, rules.vital("Health").unwrap()).unwrap().value;
    assert!((1_000.0..=1.0 + 10_000.0 + 10.0 * 64.0).contains(&lost), "{lost}");
}

#[test]
fn breadth_of_triggers_that_each_do_much() {
    cap!();
    let many = |action: &str| format!("{{ {action} }},").repeat(300);
    let triggers = "{ on = 'damaged', chain = true, do = [{ damage = 1 }, { apply = 'Rain' }] },".repeat(10);
    let (mut world, _, hero) = scene(&format!(
        "innate = ['Echo']
         attributes.Gold = 0
         vitals.Health = 1e6
         effects = {{ Echo.triggers = [{triggers}], Rain.on_apply = [{}], Coins.on_apply = [{}] }}",
        many("apply = 'Coins'"),
        many("base = 'Gold', add = 1"),
    ));
    world.set_recorded_events(&[EventKind::LimitReached]);
    world.damage(hero, 1.0).unwrap();
    assert_eq!(limits(&world), [Limit::Chain]);
}

#[test]
fn health_that_its_own_depletion_restores_and_empties_again() {
    cap!();
    let (mut world, _, hero) = scene(
        "innate = ['Rally', 'Hope']
         roles.auto_death = false
         attributes.Most = 10
         vitals.Health = { max = 'Most', on_max_change = 'keep_missing', depleted_tag = 'Down' }
         effects.Rally = { active_while = ['Down'], modifiers = [{ attribute = 'Most', add = 5 }] }
         effects.Hope.triggers = [{ on = 'lethal', chain = true, do = [{ emit = 'Gasp' }] }]",
    );
    world.damage(hero, 10.0).unwrap();
    assert_eq!(limits(&world), [Limit::Chain, Limit::Settling]);
}

#[test]
fn a_pulse_that_passes_a_limit_is_skipped_whole() {
    cap!();
    let (mut world, rules, hero) = scene(
        "attributes.Gold = 0
         effects.Hydra.on_apply = [{ apply = 'Hydra', if = 'target.Gold < 9' }]
         effects.Beat = { period = 1, on_pulse = [{ base = 'Gold', add = 1 }, { apply = 'Hydra' }] }",
    );
    world.apply(hero, rules.effect("Beat").unwrap()).unwrap();
    assert_eq!(world.advance(Duration::from_secs(2)), Duration::ZERO);
    assert_eq!(limits(&world), [Limit::Transaction; 2]);
    assert_eq!(world.value(hero, rules.attribute("Gold").unwrap()), Ok(0.0));
}

#[test]
fn pulses_in_a_tick() {
    cap!();
    let (mut world, rules, hero) = scene(
        "clocks = ['turn']
         attributes.Gold = 0
         effects.Buzz = { clock = 'turn', period = 'magnitude', on_pulse = [{ base = 'Gold', add = 1 }] }",
    );
    let buzz = rules.effect("Buzz").unwrap().with();
    assert_eq!(
        world.apply(hero, buzz.clone().magnitude(0.0009)).unwrap_err().kind(),
        ErrorKind::CalculationFailed
    );
    world.apply(hero, buzz.magnitude(0.001)).unwrap();
    world.tick(hero, rules.clock("turn").unwrap()).unwrap();
    assert_eq!(world.value(hero, rules.attribute("Gold").unwrap()), Ok(1000.0));
}

#[test]
fn a_nanosecond_period_in_bulk_stops_early_and_loses_nothing() {
    cap!();
    const YEAR: Duration = Duration::from_secs(365 * 24 * 60 * 60);
    let (mut world, rules, hero) = scene(
        "attributes.Gold = 0\neffects.Buzz = { period = 1e-9, on_pulse = [{ base = 'Gold', add = 1 }] }",
    );
    world.set_bulk(hero, true).unwrap();
    world.apply_bulk(&rules.compile_bulk(rules.effect("Buzz").unwrap()).unwrap()).unwrap();
    let left = world.advance(YEAR);
    assert_eq!((limits(&world), world.now() + left), (vec![Limit::Advance], YEAR));
    assert_eq!(world.value(hero, rules.attribute("Gold").unwrap()), Ok(world.now().as_nanos() as f64));
}

#[test]
fn a_nanosecond_period_of_heavy_pulses_stops_early_and_loses_nothing() {
    cap!();
    let actions = "{ base = 'Gold', add = 1 },".repeat(1000);
    let (mut world, rules, hero) =
        scene(&format!("attributes.Gold = 0\neffects.Buzz = {{ period = 1e-9, on_pulse = [{actions}] }}"));
    world.set_recorded_events(&[EventKind::LimitReached]);
    world.apply(hero, rules.effect("Buzz").unwrap()).unwrap();
    let left = world.advance(Duration::from_secs(1));
    assert_eq!((limits(&world), world.now() + left), (vec![Limit::Advance], Duration::from_secs(1)));
    assert_eq!(
        world.value(hero, rules.attribute("Gold").unwrap()),
        Ok(world.now().as_nanos() as f64 * 1000.0)
    );
}

#[test]
fn undrained_events() {
    cap!();
    let actions = "{ emit = 'Event.Tick' },".repeat(1000);
    let (mut world, rules, hero) = scene(&format!("effects.Noise.on_apply = [{actions}]"));
    let noise = rules.effect("Noise").unwrap();
    (0..4_010).for_each(|_| _ = world.apply(hero, noise).unwrap());
    assert_eq!((world.events().len(), limit(&world.events()[4_000_000])), (4_000_001, Some(Limit::Events)));
    world.drain_events().for_each(drop);
    world.apply(hero, noise).unwrap();
    assert!(world.events().len() >= 1000);
}
