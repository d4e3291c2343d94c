//! Fighters that follow a priority list.

use std::time::Duration;

use statblock_scenario::Options;
use statblock_sim::AimedAt;

use crate::*;

/// All abilities share a cooldown of a second, so a fighter acts once in each.
const ROTATION: &str = r#"
tags = ["Team.Red", "Team.Blue"]
vitals = { Health = 100, Mana = 30 }
effects.Bleed = { status = "Status.Debuff.Bleed", duration = 3.5, stacking = "refresh" }
effects.Combo = { duration = 99, stacking = { mode = "count", limit = 9 } }
abilities.Jab = { cooldown = 1, cooldown_group = "all", do = [{ damage = 10 }, { apply = "Combo", to = "source" }] }
abilities.Rend = { cooldown = 1, cooldown_group = "all", do = [{ apply = "Bleed" }] }
abilities.Finish = { cooldown = 1, cooldown_group = "all", do = [{ damage = 1 }, { remove = "Combo", to = "source" }] }
abilities.Blast = { cooldown = 1, cooldown_group = "all", costs.Mana = 15, do = [{ damage = 1 }] }
abilities.Roar = { cooldown = 1, cooldown_group = "all", target = "self" }
abilities.Nuke = { cooldown = 2.5, do = [{ damage = 1 }] }
abilities.Patch = { cooldown = 1, cooldown_group = "all", weight = 0, scorers = [{ vital = "Health", range = [0, 0, 0.1, 0.2] }], do = [{ heal = 10 }] }
abilities.Secret.do = [{ damage = 1 }]
kits.K.abilities = ["Jab", "Rend", "Finish", "Blast", "Roar", "Nuke", "Patch"]
"#;

fn settings() -> Settings {
    Settings::default().time_limit(Duration::from_millis(5900)).reaction(Duration::from_millis(10))
}

/// `a` has a line for each part of `list`.
fn scenario(setup: &str, list: &str) -> String {
    let lines: String = list.split("; ").map(|line| format!("priority a {line}\n")).collect();
    format!("spawn a K\nspawn b\n{setup}\n{lines}")
}

/// What follows `activate a` in each line of a fight.
fn moves(scenario: &str, settings: Settings) -> String {
    let transcript = prepare(ROTATION, scenario, settings).unwrap().transcript(1).unwrap();
    let replay =
        case(ROTATION, &format!("{scenario}\n{transcript}")).run(&Disk, Options::default(), &mut |_| {});
    assert!(replay.passed(), "{:?}", replay.failures());
    let moves: Vec<_> =
        transcript.lines().filter_map(|line| Some(line.split_once("activate a ")?.1)).collect();
    moves.join(" ").replace(" target=", ">")
}

#[test]
fn the_first_usable_line_wins() {
    for (setup, list, expected) in [
        ("", "Blast; Jab", "Blast Blast Jab Jab Jab Jab"),
        ("", "Blast if a.Mana > 20; Jab", "Blast Jab Jab Jab Jab Jab"),
        ("", "Finish if target.fraction('Health') <= 0.7; Jab", "Jab Jab Jab Finish Finish Finish"),
        ("", "Finish if a.stacks('Combo') >= 2; Jab", "Jab Jab Finish Jab Jab Finish"),
        ("", "Rend if not target.has('Status.Debuff'); Jab", "Rend Jab Jab Jab Rend Jab"),
        ("", "Rend if target.remaining('Bleed', a) < 1; Jab", "Rend Jab Jab Rend Jab Jab"),
        (
            "",
            "Nuke if time < 1; Jab if a.cooldown('Nuke') > 1; Finish",
            "Nuke Jab Jab Finish Finish Finish Finish",
        ),
        ("at 50", "Rend if(time > 3.5); Jab if=time < 1.5 # an opener", "Jab Jab Rend Rend Rend"),
        ("", "Jab if time < 1.5; Rend if time < 2.5; Jab", "Jab Jab Rend Jab Jab Jab"),
        // The list takes the place of weights and scorers.
        ("set a Health 80", "Patch if target.Health < 100; Jab", "Patch>a Patch>a Jab Jab Jab Jab"),
        ("", "Roar if target.Health == 80 and time < 3; Jab", "Jab Jab Roar>a Jab Jab Jab"),
        ("", "Secret; Jab if time < 1", "Jab"),
    ] {
        assert_eq!(moves(&scenario(setup, list), settings()).replace(">b", ""), expected, "{list}");
    }
}

#[test]
fn a_condition_picks_among_the_targets() {
    let teams =
        "spawn c\nspawn d\ntag b Team.Red\ntag c Team.Red\ntag d Team.Red\nset c Health 70\nset d Health 80";
    let spread = scenario(
        teams,
        "Rend if not target.has('Status.Debuff') and time < 3; Jab if target.is(b) and time < 4",
    );
    assert_eq!(moves(&spread, settings()), "Rend>c Rend>d Rend>b Jab>b");
    let cleave = scenario(teams, "Jab if target.Health > 75");
    assert_eq!(moves(&cleave, settings().aim("Jab", AimedAt::Enemies)), "Jab>b,d Jab>b Jab>b");
}

#[test]
fn an_entity_named_target_hides_the_word() {
    let setup = "spawn target\nset target Health 5";
    let sides = settings().side(["a"]).side(["b"]);
    assert_eq!(moves(&scenario(setup, "Jab if target.Health == 5 and time < 1"), sides), "Jab>b");
}

#[test]
fn a_load_brings_back_the_list_that_was_saved() {
    let scenario = scenario("priority a Jab if time < 1\nsave one", "Rend") + "load one";
    assert_eq!(moves(&scenario, settings()), "Jab>b");
}

#[test]
fn a_list_follows_a_sweep() {
    let swept = settings().sweep("abilities.Blast.costs.Mana=10,30".parse().unwrap());
    let results = fight(ROTATION, &scenario("", "Blast if a.Mana >= 20"), swept, "2");
    assert_eq!([value(&results, "10,uses,a,Blast"), value(&results, "30,uses,a,Blast")], [2.0, 1.0]);
}

#[test]
fn parts_with_other_lists_or_forced_dice_do_not_merge() {
    let part = |setup, list, seeds| fight(ROTATION, &scenario(setup, list), settings(), seeds);
    let first = part("", "Jab if time < 3; Rend", "1..1");
    for (setup, list) in [
        ("", "Jab if time < 4; Rend"),
        ("", "Rend; Jab if time < 3"),
        ("force chance no", "Jab if time < 3; Rend"),
    ] {
        assert_refused(first.clone().merge(&part(setup, list, "2..2")), "the scenario");
    }
    first.clone().merge(&part("# A comment", "Jab  if  time < 3  # another; Rend", "2..2")).unwrap();
}

#[test]
fn mistakes_name_their_line() {
    let place = |column: usize| format!("test.md:{}:{column}", ROTATION.lines().count() + 9);
    let prepared = |scenario: &str| prepare(ROTATION, scenario, settings());
    assert_refused(prepared(&scenario("", "Jab if target.Helth < 5")), &place(26));
    assert_refused(prepared(&(scenario("spawn c", "Jab if c.Health < 5") + "despawn c")), &place(19));

    let failure = run(&prepared(&scenario("", "Jab if 1 / (target.Health - 80)")).unwrap(), "5..9", 2);
    assert_refused(failure.clone(), "in the fight with seed 5, a condition failed after 2");
    assert_refused(failure, &place(19));

    let line = place(0).trim_end_matches('0').to_owned();
    let warnings = prepared(&scenario("", "Secret")).unwrap().warnings().join("\n");
    assert!(warnings.contains(&format!("{line} warning: `a` lacks `Secret`")), "{warnings}");
    let never = prepare(ROTATION, &scenario("", "Jab"), settings().aim("Jab", AimedAt::Nobody)).unwrap();
    assert!(never.warnings().concat().contains(&format!("{line} warning: `Jab` is aimed at nobody")));
}
