//! Who does what in a fight, and what is measured of it.

use std::time::Duration;

use statblock::{Detail, EventKind};
use statblock_scenario::{Disk, Entry, Options};
use statblock_sim::{AimedAt, Settings};

use crate::*;

fn within(seconds: f64) -> Settings {
    Settings::default().time_limit(Duration::from_secs_f64(seconds))
}

/// Twice the interval's reach is four standard errors.
#[track_caller]
fn assert_near(results: &Results, row: &str, truth: f64) {
    let [value, low, high] = figures(results, row);
    assert!((value - truth).abs() < high - low, "{row} is {value} ({low} to {high}), not {truth}");
}

#[test]
fn being_first_in_the_scenario_is_no_advantage() {
    let results = fight(&COINS.replace("0.5", "1"), "spawn a Flipper\nspawn b Flipper", within(9.0), "2000");
    assert_near(&results, "win_rate,a,", 0.5);
    // The lesser of two uniform delays of up to 0.25 seconds.
    assert_near(&results, "time_to_kill,a,", 0.25 / 3.0);
}

#[test]
fn about_95_of_100_intervals_hold_the_truth() {
    // Two flips fit, so 3 fights in 4 are won, and each win deals 10.
    let settings = within(1.9).reaction(Duration::from_millis(300));
    let simulation = prepare(COINS, "spawn a Flipper\nspawn b", settings).unwrap();
    let mut held = [0; 3];
    for sample in 0..200 {
        let results = run(&simulation, &format!("{}..{}", sample * 60, sample * 60 + 59), 1).unwrap();
        for (count, (row, truth)) in
            held.iter_mut().zip([("win_rate,a,", 0.75), ("damage,a,Flip", 7.5), ("uses,a,Flip", 1.5)])
        {
            let [_, low, high] = figures(&results, row);
            *count += u32::from(low <= truth && truth <= high);
        }
    }
    assert!(held.iter().all(|count| (180..=198).contains(count)), "{held:?}");
}

#[test]
fn abilities_are_drawn_in_proportion_to_their_scores() {
    let rules = r#"
        vitals.Health = 10
        abilities.Often = { weight = 3, do = [{ damage = 10 }] }
        abilities.Seldom = { do = [{ damage = 10 }] }
        kits.K.abilities = ["Often", "Seldom"]"#;
    assert_near(&fight(rules, "spawn a K\nspawn b", within(9.0), "1000"), "uses,a,Often", 0.75);
    assert_eq!(value(&fight(rules, "spawn a K\nspawn b", within(9.0).best(), "50"), "uses,a,Often"), 1.0);
}

const POISON: &str = r#"
    vitals.Health = 10
    effects.Poison = { status = "Status.Poison", duration = 99, period = 1, on_pulse = [{ damage = "magnitude" }] }
    effects.Daze = { status = "Status.Daze", duration = 1 }
    effects.Spare = { triggers = [{ on = "damaged", do = [{ vital = "Health", set = 1 }] }] }"#;

#[test]
fn a_fight_ends_at_the_moment_of_the_last_fall() {
    let scenario =
        "spawn a\nspawn b\nat 7 apply b Poison magnitude=3 from=a\napply a Daze\napply a Poison magnitude=2";
    // Nobody looks up until long after both would have died.
    let results = fight(POISON, scenario, within(99.0).reaction(Duration::from_secs(60)), "40");
    assert_eq!(figures(&results, "time_to_kill,a,"), [4.0; 3]);
    let rows = [
        "damage,a,Poison (effect)",
        "damage,(world),Poison (effect)",
        "uptime,a,Status.Daze",
        "uptime,b,Status.Poison",
    ];
    assert_eq!(rows.map(|row| value(&results, row)), [10.0, 8.0, 0.25, 1.0]);
}

#[test]
fn falling_together_and_running_out_of_time_are_draws() {
    let both = "spawn a\nspawn b\napply a Poison magnitude=5\napply b Poison magnitude=5";
    assert_eq!(value(&fight(POISON, both, within(9.0), "5"), "win_rate,(draw),"), 1.0);
    let one = "spawn a\nspawn b\napply b Poison magnitude=5";
    assert_eq!(
        [1.999, 2.0].map(|limit| value(&fight(POISON, one, within(limit), "5"), "win_rate,a,")),
        [0.0, 1.0]
    );
}

#[test]
fn one_who_is_saved_in_the_same_moment_fights_on() {
    let scenario = "spawn a\nspawn b\nhold b Spare\napply b Poison magnitude=50";
    let results = fight(&format!("roles.auto_death = false\n{POISON}"), scenario, within(3.0), "5");
    assert_eq!(
        [value(&results, "win_rate,(draw),"), value(&results, "damage,(world),Poison (effect)")],
        [1.0, 12.0]
    );
}

#[test]
fn a_transcript_plays_the_fight_that_was_counted() {
    let simulation = prepare(BRAWL, BRAWLERS, Settings::default()).unwrap();
    for seed in 1..=10 {
        let transcript = simulation.transcript(seed).unwrap();
        let (mut dealt, mut death) = (0.0, None);
        let report =
            case(BRAWL, &format!("{BRAWLERS}\n{transcript}")).run(&Disk, Options::default(), &mut |entry| {
                let Entry::Events(events) = entry else { return };
                for happening in events.iter() {
                    if let (Detail::Damaged { result, .. }, "b") =
                        (happening.event().detail(), happening.entity())
                    {
                        dealt += result.dealt;
                    }
                    if happening.event().kind() == EventKind::Died {
                        death = Some((
                            if happening.entity() == "a" { "b" } else { "a" },
                            happening.event().time(),
                        ));
                    }
                }
            });
        assert!(report.passed(), "{:?}", report.failures());
        let (results, (winner, time)) =
            (run(&simulation, &format!("{seed}..{seed}"), 1).unwrap(), death.unwrap());
        assert!((value(&results, &format!("time_to_kill,{winner},")) - time.as_secs_f64()).abs() < 1e-6);
        let csv = results.to_csv();
        let rows = csv.lines().filter(|line| line.starts_with("damage,a,"));
        let counted: f64 = rows.map(|line| line.split(',').nth(3).unwrap().parse::<f64>().unwrap()).sum();
        assert!((counted - dealt).abs() < 1e-6 && transcript.ends_with(&format!("# {winner} wins.\n")));
    }
}

#[test]
fn skipping_abilities_on_cooldown_and_the_score_of_an_only_choice_changes_nothing() {
    // A weight that is a formula, and rules that could speed a cooldown up, leave every question to the library.
    let unskipped = "effects.Unused = { modifiers = [{ of = 'recharge', add = 1 }], abilities = ['Jab'] }";
    let [fast, slow] = [("2", ""), ("'2 + source.Health * 0'", unskipped)].map(|(weight, more)| {
        let rules = format!(
            "vitals = {{ Health = 40, Mana = {{ max = 9, regen = 1 }} }}
            effects.Stun = {{ duration = 1, blocks = ['Ability'] }}
            effects.Ward = {{ duration = 1, grants = ['Immune.Damage'] }}
            abilities.Jab = {{ weight = {weight}, cooldown = 1, cooldown_group = 'arm', do = [{{ damage = 'roll(1, 3)' }}] }}
            abilities.Bash = {{ weight = {weight}, cooldown = 2, cooldown_group = 'arm', do = [{{ damage = 1 }}, {{ apply = 'Stun', chance = 0.5 }}] }}
            abilities.Dart = {{ weight = {weight}, cooldown = 3, charges = 2, costs.Mana = 4, do = [{{ damage = 2 }}] }}
            abilities.Hide = {{ weight = {weight}, cooldown = 4, cooldown_from = 'end', active = 1, target = 'self', do = [{{ apply = 'Ward' }}] }}
            kits.Brawler.abilities = ['Jab', 'Bash', 'Dart', 'Hide']
            {more}"
        );
        [Settings::default(), Settings::default().best()].map(|settings| fight(&rules, BRAWLERS, settings, "10").to_csv())
    });
    assert_eq!(fast, slow);
}

#[test]
fn an_ability_that_is_gained_during_a_fight_is_used() {
    let rules = "vitals.Health = 10
        effects.Armed.abilities = ['Shoot']
        abilities.Shoot.do = [{ damage = 10 }]
        abilities.Draw = { cooldown = 99, target = 'self', do = [{ apply = 'Armed', duration = 9 }] }
        kits.K.abilities = ['Draw']";
    let results = fight(rules, "spawn a K\nspawn b", within(2.0), "5");
    assert_eq!([value(&results, "uses,a,Draw"), value(&results, "win_rate,a,")], [1.0, 1.0]);
}

#[test]
fn skipping_abilities_by_the_level_of_a_pool_changes_nothing() {
    // A formula and a role leave the question to the library.
    let ways = [("4", "vital = 'Health'"), ("'4 + 0'", "role = 'health'")];
    let [fast, slow] = ways.map(|(cost, pool)| {
        let more = format!(
            "vitals.Mana = {{ max = 8, regen = 1 }}
            vitals.Rage = 5
            abilities.Blast = {{ costs.Mana = {cost}, do = [{{ damage = 1 }}] }}
            abilities.Patch = {{ cooldown = 3, scorers = [{{ {pool}, range = [0.2, 0.3, 0.4, 0.7] }}], do = [{{ heal = 1 }}] }}
            abilities.Gasp = {{ cooldown = 3, scorers = [{{ {pool}, fraction = false, range = [0, 0, 5, 5] }}] }}
            abilities.Roar = {{ cooldown = 9, scorers = [{{ vital = 'Rage', range = [0.5, 1, 1, 1] }}] }}
            kits.Mage = {{ vitals = ['Health', 'Mana'], abilities = ['Jab', 'Blast', 'Patch', 'Gasp', 'Roar'] }}"
        );
        fight(&format!("{BRAWL}{more}"), "spawn a Mage\nspawn b Mage", Settings::default(), "20")
    });
    assert_eq!(fast.to_csv(), slow.to_csv());
    assert!(
        ["Blast", "Patch", "Gasp", "Roar"].iter().all(|name| value(&fast, &format!("uses,a,{name}")) > 0.0)
    );
}

#[test]
fn whatever_shortens_a_cooldown_is_noticed() {
    let rules = |more: &str| {
        format!("vitals.Health = 99\nkits.K.abilities = ['Hit']\nabilities.Hit.cooldown = 9\n{more}")
    };
    let ways = [
        ("abilities.Hit.charges = 2", ""),
        ("effects.Zeal = { period = 1, on_pulse = [{ cooldown = 'Hit', add = -4 }] }", "hold a Zeal"),
        (
            "effects.Zeal.modifiers = [{ of = 'recharge', add = 9 }]\n\
          effects.Wait = { duration = 1, on_expire = [{ apply = 'Zeal' }] }",
            "apply a Wait",
        ),
        (
            "abilities.Hit.active = 4\nabilities.Hit.cooldown_from = 'finish'\n\
             effects.Fidget = { period = 1, on_pulse = [{ cancel = 'Hit' }] }",
            "hold a Fidget",
        ),
        (
            "abilities.Hit.tags = ['Ability.Melee']\n\
             effects.Zeal = { period = 1, on_pulse = [{ cooldown = 'Ability.Melee', add = -4 }] }",
            "hold a Zeal",
        ),
        (
            "abilities.Hit.cooldown_group = 'arm'\nabilities.Other = { cooldown = 1, cooldown_group = 'arm' }\n\
             effects.Zeal = { period = 1, on_pulse = [{ cooldown = 'Other', add = -4 }] }",
            "hold a Zeal",
        ),
        ("", "timescale a 2"),
        (
            "attributes.Pace = 1\nroles.time_scale = 'Pace'\nabilities.Hit.do = [{ then = [{ base = 'Pace', set = 2, to = 'source' }] }]",
            "",
        ),
    ];
    for (more, line) in ways {
        let results = fight(&rules(more), &format!("spawn a K\nspawn b\n{line}"), within(6.0), "3");
        assert!(value(&results, "uses,a,Hit") >= 2.0, "{more}{line}");
    }
}

#[test]
fn a_cost_that_a_modifier_lowers_is_paid() {
    let rules = "vitals = { Health = 99, Mana = 10 }
        effects.Thrift.modifiers = [{ of = 'cost', multiply = 0.1 }]
        abilities.Blast = { costs.Mana = 20, do = [{ damage = 1 }] }
        kits.K = { abilities = ['Blast'], effects = ['Thrift'] }";
    assert_eq!(value(&fight(rules, "spawn a K\nspawn b", within(6.0), "3"), "uses,a,Blast"), 5.0);
}

#[test]
fn a_hit_counts_for_its_ability_and_a_pulse_for_its_effect() {
    let rules = "vitals.Health = 99
        damage.types = { Fire = {}, Cold = {} }
        effects.Burn = { duration = 2, period = 1, on_apply = [{ damage = 10 }], on_pulse = [{ damage = 1 }] }
        abilities.Torch = { cooldown = 9, do = [{ damage = { Fire = 3, Cold = 4 } }, { apply = 'Burn' }] }
        kits.K.abilities = ['Torch']";
    let results = fight(rules, "spawn a K\nspawn b", within(6.0), "3");
    assert_eq!([value(&results, "damage,a,Torch"), value(&results, "damage,a,Burn (effect)")], [17.0, 2.0]);
}

#[test]
fn a_cast_that_could_be_restarted_is_finished() {
    let rules = "vitals.Health = 10
        abilities.Meteor = { active = 2, recast = 'restart', on_end = [{ damage = 10 }] }
        kits.K.abilities = ['Meteor']";
    assert_eq!(value(&fight(rules, "spawn a K\nspawn b", within(6.0), "3"), "win_rate,a,"), 1.0);
}

#[test]
fn a_blocked_hit_deals_nothing_and_is_refused_in_the_transcript() {
    let rules = "vitals.Health = 10
        effects.Veil.hooks = [{ on = 'ability', block = true, do = [{ stacks = -1 }] }]
        abilities.Shot = { cooldown = 1, on_hit = [{ damage = 10 }] }
        kits.K.abilities = ['Shot']";
    let scenario = "spawn a K\nspawn b\napply b Veil";
    let simulation = prepare(rules, scenario, within(6.0)).unwrap();
    let results = run(&simulation, "3", 1).unwrap();
    assert_eq!([value(&results, "uses,a,Shot"), value(&results, "damage,a,Shot")], [2.0, 10.0]);
    let transcript = simulation.transcript(1).unwrap();
    assert_eq!(transcript.matches("hit last_activation b => immune\n").count(), 1, "{transcript}");
    let report =
        case(rules, &format!("{scenario}\n{transcript}")).run(&Disk, Options::default(), &mut |_| {});
    assert!(report.passed(), "{:?}", report.failures());
}

const PARTY: &str = r#"
    tags = ["Team.Red", "Team.Blue", "Event.Ouch"]
    vitals.Health = 100
    attributes.Power = 1
    effects.Rage = { duration = 1, modifiers = [{ attribute = "Power", add = 1 }] }
    effects.Renew = { duration = 1, period = 1, on_pulse = [{ heal = 1 }] }
    abilities.Hit = { cooldown = 9, do = [{ damage = 1 }, { heal = 1, to = "source" }] }
    abilities.Heal = { cooldown = 9, do = [{ apply = "Renew" }] }
    abilities.Enrage = { cooldown = 9, do = [{ apply = "Rage" }] }
    abilities.Flinch = { on_event = "Event.Ouch" }
    kits.K.abilities = ["Hit", "Heal", "Enrage", "Flinch"]"#;
const TEAMS: &str = "spawn a K\nspawn b\nspawn x\nspawn y
    tag a Team.Red\ntag b Team.Red\ntag x Team.Blue\ntag y Team.Blue\nset b Health 50\nset y Health 70";

#[test]
fn help_goes_to_the_most_hurt_ally_and_harm_to_the_most_hurt_enemy() {
    let simulation = prepare(PARTY, TEAMS, within(3.0)).unwrap();
    let transcript = simulation.transcript(1).unwrap();
    assert!(transcript.contains("Heal target=b\n") && transcript.contains("Hit target=y\n"), "{transcript}");
    assert!(!transcript.contains("Flinch"));
    let warnings = simulation.warnings().join("\n");
    assert!(
        warnings.contains("`Enrage` may help or harm") && warnings.contains("`x` has no ability"),
        "{warnings}"
    );

    let settings =
        within(3.0).aim("Enrage", AimedAt::User).aim("Hit", AimedAt::Enemies).aim("Heal", AimedAt::Nobody);
    let simulation = prepare(PARTY, TEAMS, settings).unwrap();
    let transcript = simulation.transcript(1).unwrap();
    assert!(
        transcript.contains("Enrage target=a\n") && transcript.contains("Hit target=x,y\n"),
        "{transcript}"
    );
    assert!(!transcript.contains("Heal") && !simulation.warnings().concat().contains("Enrage"));
}

#[test]
fn an_aim_follows_target_timelines_and_the_abilities_that_are_used() {
    for (keys, target) in [
        ("target = 'self', do = [{ apply = 'Rage' }]", "a"),
        ("active = 1, timeline = [{ at = 0.5, do = [{ heal = 1 }] }]", "b"),
        ("do = [{ activate = 'Heal', free = true }, { activate = 'Try' }]", "b"),
        ("do = [{ heal = 1 }, { damage = 1, to = { holders = 'Rage' } }]", "b"),
        ("do = [{ revive = 1 }]", "b"),
        ("do = [{ heal = 1 }, { kill = true }]", "y"),
    ] {
        let rules = format!("{PARTY}\nabilities.Try = {{ cooldown = 9, {keys} }}")
            .replace(r#"["Hit", "Heal", "Enrage", "Flinch"]"#, "['Try']");
        let simulation = prepare(&rules, TEAMS, within(3.0)).unwrap();
        let transcript = simulation.transcript(1).unwrap();
        assert!(transcript.contains(&format!("Try target={target}\n")), "{keys}: {transcript}");
        assert!(!simulation.warnings().concat().contains("Try"), "{keys}");
    }
}

#[test]
fn equal_targets_are_equally_likely() {
    let results = fight(
        &COINS.replace("0.5", "1"),
        "spawn a Flipper\nspawn b Flipper\nspawn c Flipper",
        within(9.0),
        "900",
    );
    ["a", "b", "c"].iter().for_each(|name| assert_near(&results, &format!("win_rate,{name},"), 1.0 / 3.0));
}

#[test]
fn sides_are_teams_unless_they_are_named() {
    let title = |settings| fight(PARTY, TEAMS, settings, "1").to_text().lines().next().unwrap().to_owned();
    assert_eq!(title(within(1.0)), "Team.Red against Team.Blue");
    assert_eq!(title(within(1.0).side(["a"]).side(["b", "Team.Blue"])), "a against b+Team.Blue");
    let transcript =
        prepare(PARTY, TEAMS, within(3.0).side(["a"]).side(["x"])).unwrap().transcript(1).unwrap();
    assert!(transcript.contains("Hit target=x\n"), "y stands by: {transcript}");
}

#[test]
fn an_endless_guard_is_let_go() {
    let rules = format!(
        "{COINS}abilities.Guard = {{ active = inf, blocks = ['Ability'] }}\nkits.G.abilities = ['Flip', 'Guard']"
    );
    assert_eq!(value(&fight(&rules, "spawn a G\nspawn b", Settings::default(), "20"), "win_rate,a,"), 1.0);
}

#[test]
fn a_fight_that_cannot_start_is_refused() {
    let two = "spawn a Flipper\nspawn bob Flipper";
    let settings = Settings::default;
    let refusals = [
        ("spawn a", settings(), "needs two sides"),
        (two, settings().side(["a"]).side(["bo"]), "did you mean `bob`?"),
        (two, settings().side(["a"]).side(["a", "bob"]), "`a` is named twice"),
        (two, settings().aim("Flop", AimedAt::User), "did you mean `Flip`?"),
        (two, settings().reaction(Duration::ZERO), "reaction time must be from 0.001"),
        (two, settings().time_limit(Duration::MAX), "time limit must be"),
        ("spawn a\nspawn b\nkill b", settings(), "`b` is already down"),
        ("spawn a\nspawn b\nexpect a.Health == 1", settings(), "test.md:12:8: error"),
        ("spawn a\nspawn b\nreload squad", settings(), "cannot `reload`"),
        (&(0..257).map(|number| format!("spawn e{number}\n")).collect::<String>(), settings(), "at most 256"),
    ];
    for (scenario, settings, words) in refusals {
        assert_refused(prepare(COINS, scenario, settings), words);
    }
}

#[test]
fn broken_rules_stop_the_run_at_the_same_seed_with_any_threads() {
    let simulation = prepare(
        &COINS.replace("damage = 10", "damage = '1 / roll(0, 400)'"),
        "spawn a Flipper\nspawn b",
        within(2.0),
    );
    let [one, many] = [1, 5].map(|threads| run(simulation.as_ref().unwrap(), "5000", threads));
    assert_eq!(one, many);
    assert_refused(one, "a's `Flip` failed");
}
