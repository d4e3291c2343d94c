//! Limits that take a large input or a full world to reach, each under a cap on memory and time.

#[path = "../cap/mod.rs"]
mod cap;
mod commands;
mod files;
mod stored;

use statblock::{Entity, Rules, World};

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// A world with one entity, and no event waiting.
fn scene(text: &str) -> (World, Rules, Entity) {
    let rules = Rules::from_toml(text).unwrap();
    let mut world = World::new(rules.clone());
    let hero = world.spawn();
    world.drain_events().for_each(drop);
    (world, rules, hero)
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_cap_holds() {
    cap::cap!();
    assert!(Vec::<u8>::new().try_reserve(1 << 30).is_err());
    let limits = std::fs::read_to_string("/proc/self/limits").unwrap();
    assert!(limits.lines().any(|line| line.starts_with("Max cpu time") && line.contains(" 60 ")), "{limits}");
}
