//! The short cuts for quiet changes give what the full path gives.

use std::collections::BTreeSet;
use std::time::Duration;

use statblock::{Command, Hit, Rules, World};

use crate::generate::{Game, Rng, STEPS, Step, Style, assert_exercised, seeds};
use crate::observe::{assert_same, describe, observe};

/// An entity whose time scale was ever changed takes the full path for good, even at the scale that it had.
/// Gives how many entities it found that it had not seen.
fn bar_short_cuts(world: &mut World, seen: &mut BTreeSet<statblock::Entity>) -> usize {
    let new: Vec<_> = world.entities().filter(|&entity| seen.insert(entity)).collect();
    for &entity in &new {
        world.set_time_scale(entity, 2.0).unwrap();
        world.set_time_scale(entity, 1.0).unwrap();
    }
    new.len()
}

/// An anchor is told in other terms once the time scale has changed, though it means the same.
fn without_anchors(world: &World) -> String {
    let text = observe(world);
    text.lines().map(|line| line.split("Anchor").next().unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

fn assert_plays_alike(step: &Step, short: &mut World, full: &mut World) {
    let (short_record, full_record) = (step.play(short), step.play(full));
    assert_same("the events differ", &describe(&short_record.events), &describe(&full_record.events));
    assert_eq!(short_record, full_record);
    assert_same("the values differ", &without_anchors(short), &without_anchors(full));
}

#[test]
fn random_games_play_the_same_without_short_cuts() {
    let mut barred = 0;
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        let (mut full, mut seen) = (game.world.clone(), BTreeSet::new());
        for _ in 0..STEPS {
            barred += bar_short_cuts(&mut full, &mut seen);
            let step = game.choose();
            assert_plays_alike(&step, &mut game.world, &mut full);
        }
    }
    assert_exercised("entities on the full path", barred);
}

/// Random rules are seldom quiet, so these nearly all are, each with one way of ceasing to be.
const MOSTLY_QUIET: &str = r#"
tags = ["State.Calm"]
[attributes]
Power = { base = 2, min = 0, max = 9 }
Armour = 10
Resist = 0.25
Ratio = { base = 1, final = "1 / value" }
[vitals]
Health = { max = 100, start = 80 }
Mana = { max = 50, regen = 3, regen_delay = 1, delay_on = "loss", bands = [{ tag = "State.Low", at_most = 0.3 }] }
[damage]
params = { pierce = 2 }
outgoing = "amount * source.Power * if(event.has('Status.Burning'), 2, 1)"
[damage.types]
Blade = { mitigation = "amount * 100 / (100 + target.Armour - event.params.pierce)" }
Void = { vital = "Mana" }
[effects]
Might = { duration = 2, magnitude = 1.5, modifiers = [{ attribute = "Power", add = "magnitude" }, { attribute = "Armour", multiply = 1.1 }] }
Flat = { duration = 1, modifiers = [{ attribute = "Ratio", add = -1 }] }
Lift = { duration = 1.5, modifiers = [{ attribute = "Ratio", add = 1 }] }
Weak = { status = "Status.Weak", duration = 3, magnitude = 0.5, neutral = 1, stacking = "merge", resisted_by = "Resist", suspended_by = ["State.Calm"], modifiers = [{ attribute = "Power", multiply = "magnitude" }] }
Fixed = { status = "Status.Fixed", duration = 1, stacking = "strongest", duration_resisted_by = "Resist", modifiers = [{ attribute = "Armour", override = 3 }] }
Burning = { status = "Status.Burning", duration = 3, period = 0.5, magnitude = 1, on_pulse = [{ damage = "magnitude * stacks", type = "Blade" }] }
Mend = { duration = 4, period = 1, on_pulse = [{ heal = 6 }] }
Leak = { duration = 4, period = 0.7, on_pulse = [{ vital = "Mana", add = -4 }] }
Ward = { duration = 1, absorb = { amount = 5 } }
Thorns = { duration = 1, triggers = [{ on = "damaged", do = [{ damage = 1, to = "other" }] }] }
Calm = { duration = 1, grants = ["State.Calm", "Immune.Damage.Blade", "Immune.Status.Fixed"] }
"#;

#[test]
fn quiet_rules_play_the_same_without_short_cuts() {
    let rules = Rules::from_toml(MOSTLY_QUIET).unwrap();
    let (effects, kinds): (Vec<_>, Vec<_>) =
        (rules.all::<statblock::EffectId>().collect(), rules.all().collect());
    let mana = rules.vital("Mana").unwrap();
    for seed in seeds() {
        let (mut short, mut rng) = (World::new(rules.clone()), Rng::new(seed, "quiet"));
        let entities: Vec<_> = (0..4).map(|_| short.spawn()).collect();
        let mut full = short.clone();
        assert_eq!(bar_short_cuts(&mut full, &mut BTreeSet::new()), entities.len());
        for _ in 0..STEPS {
            let (target, source, amount) =
                (rng.pick(&entities), rng.pick(&entities), rng.below(60) as f64 / 10.0);
            let step = match rng.below(9) {
                0 | 1 => Step::Advance(Duration::from_millis(rng.below(900) as u64)),
                2 => Step::Run(Command::apply(target, rng.pick(&effects))),
                3 | 4 => Step::Run(Command::apply(
                    target,
                    rng.pick(&effects).with().source(source).magnitude(amount),
                )),
                5 => Step::Run(Command::damage(
                    target,
                    Hit::new(amount).damage_type(rng.pick(&kinds)).source(source),
                )),
                6 => Step::Run(Command::heal(target, amount * 4.0)),
                7 => Step::Run(Command::modify(target, mana, 8.0 - amount * 4.0)),
                _ => Step::Run(Command::drain(target, mana, amount)),
            };
            assert_plays_alike(&step, &mut short, &mut full);
        }
    }
}
