//! A million insects in a frost: `cargo run --release --example swarm`.

use std::error::Error;
use std::time::{Duration, Instant};

use statblock::{EventKind, Rules, World};

const RULES: &str = r#"
attributes.MaxHealth = 100
vitals.Health.max = "MaxHealth"

[kits]
Worker = {}
Larva = { base = { MaxHealth = 25 } }
Queen = { grants = ["Immune.Weather"] }

[effects.Frost]
tags = ["Weather.Frost"]
duration = 10
period = 0.25
on_pulse = [{ vital = "Health", add = -1 }]

[effects.Nectar]
on_apply = [{ vital = "Health", add = "magnitude" }]
"#;

fn main() -> Result<(), Box<dyn Error>> {
    simulate(1_000_000)
}

fn simulate(insects: usize) -> Result<(), Box<dyn Error>> {
    let rules = Rules::from_toml(RULES)?;
    let (worker, larva, queen) = (rules.kit("Worker")?, rules.kit("Larva")?, rules.kit("Queen")?);
    let frost = rules.compile_bulk(rules.effect("Frost")?)?;
    let nectar = rules.compile_bulk(rules.effect("Nectar")?.with().magnitude(15.0))?;

    let mut world = World::new(rules.clone());
    world.set_recorded_events(&[EventKind::Died]);
    for number in 0..insects {
        let kit = match number % 1_000 {
            0 => queen,
            1..=10 => larva,
            _ => worker,
        };
        let insect = world.spawn_kit(kit)?;
        world.set_bulk(insect, true)?;
    }

    let start = Instant::now();
    world.apply_bulk(&frost)?;
    world.advance(Duration::from_secs(10));
    world.apply_bulk(&nectar)?;
    let (took, deaths) = (start.elapsed(), world.drain_events().len());
    println!("{insects} insects took 40 pulses of frost and a meal in {took:.1?}; {deaths} larvae died");

    // Queens were immune and could not be overfed, and the dead do not eat.
    let (health, expected) = (rules.vital("Health")?, [(worker, 75.0), (larva, 0.0), (queen, 100.0)]);
    for insect in world.entities() {
        let found = (world.kit(insect)?.ok_or("no kit")?, world.vital(insect, health)?.value);
        assert!(expected.contains(&found), "{insect:?} is {found:?}");
    }
    assert_eq!(deaths, insects / 100);
    Ok(())
}

#[test]
fn a_small_swarm_ends_as_expected() -> Result<(), Box<dyn Error>> {
    simulate(5_000)
}
