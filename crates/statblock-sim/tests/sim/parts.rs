//! The same results however the work is cut up.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use statblock_sim::{AimedAt, Seeds};

use crate::*;

fn swept() -> Settings {
    Settings::default().sweep("vitals.Health=5,8".parse().unwrap())
}

#[test]
fn threads_change_no_byte() {
    let simulation = prepare(BRAWL, BRAWLERS, swept()).unwrap();
    let alone = run(&simulation, "53", 1).unwrap().to_part();
    for threads in [2, 3, 64] {
        let done = AtomicU64::new(0);
        let count = |fights| _ = done.fetch_add(fights, Ordering::Relaxed);
        let results = simulation.run("53".parse().unwrap(), threads.try_into().unwrap(), count).unwrap();
        assert_eq!((results.to_part(), done.into_inner()), (alone.clone(), 106));
    }
}

#[test]
fn stored_parts_merge_in_any_order_to_the_whole() {
    let whole = fight(BRAWL, BRAWLERS, swept(), "0..40");
    let parts = ["0..0", "1..17", "18..40"].map(|seeds| fight(BRAWL, BRAWLERS, swept(), seeds).to_part());
    for order in [[0, 1, 2], [2, 0, 1], [1, 2, 0]] {
        let [mut merged, second, third] = order.map(|position| Results::from_part(&parts[position]).unwrap());
        merged.merge(&second).unwrap();
        assert_eq!(merged.seeds().len(), if order[0] == 2 { 2 } else { 1 });
        merged.merge(&third).unwrap();
        assert_eq!(merged.to_part(), whole.to_part());
    }
}

#[test]
fn overlapping_or_mismatched_parts_are_refused_and_change_nothing() {
    let first = fight(BRAWL, BRAWLERS, swept(), "1..3");
    let other = |rules: &str, scenario: &str, settings| fight(rules, scenario, settings, "4..4");
    let refusals = [
        (fight(BRAWL, BRAWLERS, swept(), "3..5"), "seeds 3..3 would count twice"),
        (first.clone(), "seeds 1..3 would count twice"),
        (other(&BRAWL.replace("damage = 4", "damage = 5"), BRAWLERS, swept()), "the rules"),
        (other(BRAWL, &format!("{BRAWLERS}\ndamage a 1"), swept()), "the scenario"),
        (other(BRAWL, "spawn b Brawler\nspawn a Brawler", swept().side(["a"]).side(["b"])), "the scenario"),
        (other(BRAWL, BRAWLERS, Settings::default()), "the sweeps"),
        (other(BRAWL, BRAWLERS, swept().side(["b"]).side(["a"])), "the sides"),
        (other(BRAWL, BRAWLERS, swept().aim("Jab", AimedAt::Nobody)), "the aims"),
        (other(BRAWL, BRAWLERS, swept().time_limit(Duration::from_secs(9))), "the time limit"),
        (other(BRAWL, BRAWLERS, swept().reaction(Duration::from_secs(1))), "the reaction time"),
        (other(BRAWL, BRAWLERS, swept().best()), "way of choosing"),
        (Results::from_part(FIXTURES[0]).map(|part| release(&part, "0.0.1")).unwrap(), "the release"),
    ];
    for (part, words) in refusals {
        let mut merged = first.clone();
        assert_refused(merged.merge(&part), words);
        assert_eq!(merged, first);
    }
    let commented = other(&format!("# A comment\n{BRAWL}"), &format!("# Another\n{BRAWLERS}"), swept());
    first.clone().merge(&commented).unwrap();
}

fn release(part: &Results, release: &str) -> Results {
    let mut json: serde_json::Value = serde_json::from_str(&part.to_part()).unwrap();
    json["plan"]["release"] = release.into();
    Results::from_part(&json.to_string()).unwrap()
}

const FIXTURES: [&str; 2] =
    [include_str!("../fixtures/v1/first.json"), include_str!("../fixtures/v1/second.json")];

#[test]
fn parts_of_version_1_still_merge() {
    let [mut first, second] = FIXTURES.map(|text| Results::from_part(text).unwrap());
    first.merge(&second).unwrap();
    assert_eq!(first.to_csv(), include_str!("../fixtures/v1/whole.csv"));
}

#[test]
fn the_same_seeds_give_the_sums_of_version_1() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/balance.scenario");
    let cases = Case::parse(path, &std::fs::read_to_string(path).unwrap());
    let settings = Settings::default().sweep("kits.Witch.base.MaxHealth=200,240".parse().unwrap());
    let results = run(&Simulation::new(&cases[0], &Disk, &settings).unwrap(), "40", 1).unwrap();
    assert_eq!(release(&results, "0.1.0"), Results::from_part(FIXTURES[0]).unwrap());
}

#[test]
fn damaged_parts_are_refused() {
    let damaged = |from: &str, to: &str| {
        assert!(FIXTURES[0].contains(from), "{from}");
        Results::from_part(&FIXTURES[0].replacen(from, to, 1))
    };
    assert_refused(damaged("\"version\": 1", "\"version\": 2"), "update statblock");
    assert_refused(damaged("statblock-sim", "save"), "no part");
    assert_refused(damaged("\"fights\": ", "\"fights\": 9"), "do not fit");
    assert_refused(damaged("\"sum\": \"", "\"sum\": \"9"), "do not fit");
    assert_refused(damaged("\"values\": [", "\"values\": [1,"), "do not fit");
    assert_refused(damaged("\"seeds\": [", "\"seeds\": [[1, 1],"), "count twice");
    assert_refused(Results::from_part(&FIXTURES[0][..900]), "line ");

    // Whatever line is lost, what is still accepted can be shown.
    let lines: Vec<_> = FIXTURES[0].lines().collect();
    for lost in 0..lines.len() {
        if let Ok(results) = Results::from_part(&[&lines[..lost], &lines[lost + 1..]].concat().concat()) {
            assert!(![results.to_text(), results.to_csv(), results.to_html()].concat().contains("NaN"));
        }
    }
}

#[test]
fn seeds_reach_both_ends_of_their_range() {
    let results = fight(BRAWL, BRAWLERS, swept(), &format!("{}..{}", u64::MAX - 1, u64::MAX));
    assert!(results.to_text().contains("\n2 fights each"));
    for text in ["0", "5..4", "-1", "1..", "x", "0..18446744073709551615"] {
        assert!(text.parse::<Seeds>().is_err(), "{text}");
    }
}
