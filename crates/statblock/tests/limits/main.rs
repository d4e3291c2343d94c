//! Limits that take a large input or a full world to reach, each under a cap on memory and time.

#[path = "../cap/mod.rs"]
mod cap;
mod commands;
mod files;
mod reactions;
mod stored;

use statblock::{Command, Detail, Entity, ErrorKind, Event, Limit, Rules, World};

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

#[track_caller]
fn assert_refused_whole(world: &mut World, command: &Command, message: &str) {
    world.drain_events().for_each(drop);
    let before = world.state_hash();
    let error = world.run(command).unwrap_err();
    assert!(error.kind() == ErrorKind::LimitReached && error.to_string().contains(message), "{error}");
    assert_eq!((world.state_hash(), world.events()), (before, &[][..]));
}

fn limit(event: &Event) -> Option<Limit> {
    if let Detail::LimitReached { limit, .. } = event.detail() { Some(*limit) } else { None }
}

fn limits(world: &World) -> Vec<Limit> {
    world.events().iter().filter_map(limit).collect()
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_cap_holds() {
    cap::cap!();
    assert!(Vec::<u8>::new().try_reserve(1 << 30).is_err());
    let limits = std::fs::read_to_string("/proc/self/limits").unwrap();
    assert!(limits.lines().any(|line| line.starts_with("Max cpu time") && line.contains(" 60 ")), "{limits}");
}
