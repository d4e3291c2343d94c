//! Simulations of small rules whose answers can be worked out on paper.

mod fighting;
mod output;
mod parts;
mod priorities;
mod solving;
mod sweeps;

use std::num::NonZeroUsize;

use statblock_scenario::{Case, Disk};
use statblock_sim::{Error, Results, Settings, Simulation};

/// Each hit kills or does nothing, with even odds, and there is one a second.
const COINS: &str = r#"
vitals.Health = 10
abilities.Flip = { cooldown = 1, do = [{ damage = 10, chance = 0.5 }] }
kits.Flipper.abilities = ["Flip"]
"#;

const BRAWL: &str = r#"
vitals.Health = 20
effects.Burn = { status = "Status.Debuff.Burn", duration = 2, period = 1, stacking = "refresh", on_pulse = [{ damage = 1 }] }
abilities.Jab = { cooldown = 1, do = [{ damage = "roll(1, 9) / 3" }] }
abilities.Torch = { cooldown = 2, on_hit = [{ damage = 4 }, { apply = "Burn", chance = 0.5 }] }
kits.Brawler.abilities = ["Jab", "Torch"]
"#;
const BRAWLERS: &str = "spawn a Brawler\nspawn b Brawler";

fn case(rules: &str, scenario: &str) -> Case {
    Case::parse("test.md", &format!("## Test\n```toml\n{rules}\n```\n```scenario\n{scenario}\n```")).remove(0)
}

fn prepare(rules: &str, scenario: &str, settings: Settings) -> Result<Simulation, Error> {
    Simulation::new(&case(rules, scenario), &Disk, &settings)
}

fn run(simulation: &Simulation, seeds: &str, threads: usize) -> Result<Results, Error> {
    simulation.run(seeds.parse()?, NonZeroUsize::new(threads).unwrap(), |_| {})
}

fn fight(rules: &str, scenario: &str, settings: Settings, seeds: &str) -> Results {
    run(&prepare(rules, scenario, settings).unwrap(), seeds, 1).unwrap()
}

/// The value, low and high of the CSV row that starts so. Empty cells are NaN.
#[track_caller]
fn figures(results: &Results, row: &str) -> [f64; 3] {
    let csv = results.to_csv();
    let rest = csv.lines().find_map(|line| line.strip_prefix(row)?.strip_prefix(','));
    let mut cells = rest.unwrap_or_else(|| panic!("no row `{row}` in\n{csv}")).split(',');
    [(); 3].map(|()| cells.next().unwrap().parse().unwrap_or(f64::NAN))
}

#[track_caller]
fn value(results: &Results, row: &str) -> f64 {
    figures(results, row)[0]
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}
