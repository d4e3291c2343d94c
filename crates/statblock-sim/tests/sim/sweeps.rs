//! Any number of the rules, changed.

use std::time::Duration;

use statblock::Rules;
use statblock_sim::{Sweep, numbers};

use crate::*;

const RULES: &str = r#"
attributes = { Power = 1, Life = { base = 1000, min = 1 }, Tier2 = 0 }
vitals.Health.max = "Life"
tags = ["Rank.3"]
[abilities."Big Hit"]
description = "Deals 7."
cooldown = 9
do = [{ damage = "source.Power * (10 + 2 ^ 2) + source.Tier2 + if(target.has(\"Rank.3\") or target.has('Rank.3'), 1e+1, .0)" }, { damage = 100 }]
[kits.K]
abilities = ["Big Hit"]
"#;
const PAIR: &str = "spawn a K\nspawn b\nexpect b.Health == 1000";

fn sweeping(sweeps: &[&str]) -> Result<Simulation, Error> {
    let settings = Settings::default().time_limit(Duration::from_secs(1));
    prepare(
        RULES,
        PAIR,
        sweeps.iter().try_fold(settings, |settings, sweep| Ok::<_, Error>(settings.sweep(sweep.parse()?)))?,
    )
}

#[test]
fn every_number_has_a_path() {
    let listed = numbers(&Rules::from_toml(RULES).unwrap());
    let listed: Vec<_> = listed.iter().map(|(path, number)| format!("{path}={number}")).collect();
    let in_formula = [10, 2, 2, 10, 0]
        .iter()
        .zip(0..)
        .map(|(number, at)| format!("abilities.Big Hit.do.0.damage.{at}={number}"));
    let expected: Vec<_> =
        ["abilities.Big Hit.cooldown=9".to_owned()].into_iter().chain(in_formula).collect();
    assert_eq!(listed[..6], expected);
    let rest = [
        "abilities.Big Hit.do.1.damage=100",
        "attributes.Life.base=1000",
        "attributes.Life.min=1",
        "attributes.Power.base=1",
        "attributes.Tier2.base=0",
    ];
    assert_eq!(listed[6..], rest);
}

#[test]
fn each_kind_of_number_reaches_the_fight() {
    let sweeps = [
        ("attributes.Power=2", 128.0),
        ("attributes.Power.base=3", 142.0),
        ("kits.K.base.Power=0.5", 107.0),
        ("abilities.Big Hit.do.1.damage=1", 15.0),
        ("abilities.Big Hit.do[1].damage=2", 16.0),
        ("abilities.Big Hit.do.0.damage=3", 103.0),
        ("abilities.Big Hit.do.0.damage.1=-3", 119.0),
        ("abilities.Big Hit.do.0.damage.4=6", 120.0),
        // The scenario is played anew, so the pool starts full, and its expectation no longer binds.
        ("attributes.Life.base=50", 50.0),
    ];
    for (sweep, dealt) in sweeps {
        let results = run(&sweeping(&[sweep]).unwrap(), "1", 1).unwrap();
        assert_eq!(
            value(&results, &format!("{},damage,a,Big Hit", sweep.split_once('=').unwrap().1)),
            dealt,
            "{sweep}"
        );
    }
}

#[test]
fn sweeps_make_a_grid() {
    let grid =
        sweeping(&["abilities.Big Hit.do.0.damage.0=100,6", "abilities.Big Hit.do.1.damage=0.1..0.3:0.1"]);
    let results = run(&grid.unwrap(), "1", 2).unwrap();
    let dealt =
        ["6,0.1", "6,0.3", "100,0.2"].map(|point| value(&results, &format!("{point},damage,a,Big Hit")));
    assert_eq!(dealt, [10.1, 10.3, 104.2]);
    assert_eq!(results.to_html().matches("<figure>").count(), 2 * 4);
}

#[test]
fn a_sweep_that_does_nothing_is_pointed_out() {
    let text = |sweep| run(&sweeping(&[sweep]).unwrap(), "1", 1).unwrap().to_text();
    assert!(text("attributes.Life.min=1,2").contains("changed nothing"));
    assert!(!text("attributes.Power=1,2").contains("changed nothing"));
}

#[test]
fn mistaken_sweeps_are_refused_before_any_fight() {
    let refusals: [(&[&str], &str); 9] = [
        (&["attributes.Pwer=1"], "did you mean `attributes.Power`?"),
        (&["kits.J.base.Power=1"], "no number `kits.J.base.Power`"),
        (&["kits.K.base.Pwer=1"], "did you mean `Power`?"),
        (&["attributes.Life=1"], "it has attributes.Life.base, attributes.Life.min"),
        (&["abilities.Big Hit.do.2.damage=1"], "no number"),
        (&["attributes.Power=1", "attributes.Power=2"], "swept twice"),
        (&["abilities.Big Hit.do.0.damage=1", "abilities.Big Hit.do.0.damage.0=2"], "swept twice"),
        (&["attributes.Power=1..40:1", "attributes.Tier2=1..40:1"], "1000 combinations"),
        (
            &["attributes.Life.min=0", "attributes.Life.base=0,5"],
            "`attributes.Life.base=0`: `a` is already down",
        ),
    ];
    refusals.into_iter().for_each(|(sweeps, words)| assert_refused(sweeping(sweeps), words));
    for text in
        ["x", "x=", "x=1..5", "x=5..1:1", "x=1..5:0", "x=nan", "x=1,,2", "x=0..1e300:1", "x=-1e308..1e308:1"]
    {
        assert!(text.parse::<Sweep>().is_err(), "{text}");
    }
}
