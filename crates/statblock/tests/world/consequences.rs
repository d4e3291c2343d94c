//! What a transaction leads to, where a scenario cannot say it. The rest is in `tests/cases/rules/settling.md`.

use std::time::Duration;

use statblock::{CalculationContext, Command, Detail, EventKind, Rules, World};

#[test]
fn a_kill_passes_lethal_triggers_by_whoever_else_its_batch_fells() {
    let rules = Rules::from_toml(
        r#"vitals.Health = 100
        effects.Plea.triggers = [{ on = "lethal", do = [{ emit = "Event.Plea" }] }]"#,
    )
    .unwrap();
    let mut world = World::new(rules.clone());
    let (first, second) = (world.spawn(), world.spawn());
    world.apply(first, rules.effect("Plea").unwrap()).unwrap();
    let blows = [Command::damage(first, 200.0), Command::damage(second, 200.0), Command::kill(first, None)];
    world.batch(&blows).unwrap();
    let count = |kind| world.events().iter().filter(|event| event.kind() == kind).count();
    assert_eq!([EventKind::Died, EventKind::VitalDepleted, EventKind::Emitted].map(count), [2, 2, 0]);
}

#[test]
fn a_cue_starts_with_an_instance_that_is_still_there() {
    let rules = Rules::from_toml(
        r#"tags = ["State.Calm"]
        effects.Glow = { status = "Status.Glow", suspended_by = ["State.Calm"] }
        cross_affects.Calm = { when = "State.Calm", effects = [{ effect = "Glow", magnitude = 1 }] }"#,
    )
    .unwrap();
    let (calm, glow) = (rules.tag("State.Calm").unwrap(), rules.effect("Glow").unwrap());
    let mut world = World::new(rules);
    let hero = world.spawn();
    world.tag(hero, calm).unwrap();
    world.batch(&[Command::untag(hero, calm), Command::apply(hero, glow.with().magnitude(2.0))]).unwrap();
    let started = world.events().iter().filter_map(|event| match *event.detail() {
        Detail::CueStarted { magnitude, .. } => Some(magnitude),
        _ => None,
    });
    assert_eq!(Vec::from_iter(started), [2.0]);
}

#[test]
fn a_trigger_gets_the_origin_of_a_pulse_or_else_its_own() {
    let rules = Rules::from_toml(
        r#"vitals = { Health = 100, Mana = { max = 100, start = "empty" } }
        calculations.Origin.native = true
        effects.Burn = { duration = 1, period = 1, on_pulse = [{ damage = 1 }] }
        effects.Sense.triggers = [{ on = "damaged", do = [{ vital = "Mana", set = 0, calculation = "Origin" }] }]"#,
    )
    .unwrap();
    let [burn, sense] = ["Burn", "Sense"].map(|name| rules.effect(name).unwrap());
    let mut world = World::new(rules.clone());
    let origin = |context: &CalculationContext| Ok(context.origin().map_or(0.0, |[x, ..]| x));
    world.register("Origin", origin).unwrap();
    let hero = world.spawn();
    world.apply(hero, sense.with().origin([3.0, 0.0, 0.0])).unwrap();
    for (burn, expected) in [(burn.with().origin([7.0, 0.0, 0.0]), 7.0), (burn.with(), 3.0)] {
        world.apply(hero, burn).unwrap();
        world.advance(Duration::from_secs(1));
        assert_eq!(world.vital(hero, rules.vital("Mana").unwrap()).unwrap().value, expected);
    }
}
