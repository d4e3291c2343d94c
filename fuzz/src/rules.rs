//! Rules to fuzz, and rules to fuzz other things under.

use std::sync::LazyLock;

use statblock::{Diagnostic, Layer, Rules, Severity, World};

use crate::{play, show};

/// Those of the stored fixtures come first.
pub static KNOWN: LazyLock<[Rules; 4]> = LazyLock::new(|| {
    let file = |text| Layer::new().file("rules.toml", text);
    let pack = |name| Layer::pack(name).unwrap();
    [
        vec![file(include_str!("../../crates/statblock/tests/fixtures/v1/rules.toml"))],
        vec![pack("adventure"), file(include_str!("../../crates/statblock-net/tests/net/arena.toml"))],
        vec![file(include_str!("../../crates/statblock-determinism/src/rules.toml"))],
        vec![pack("survival")],
    ]
    .map(|layers| Rules::from_layers(layers).unwrap())
});

/// The known rules that the first byte picks, and the other bytes.
pub fn pick(data: &[u8]) -> (&'static Rules, &[u8]) {
    let (first, rest) = data.split_first().unwrap_or((&0, &[]));
    (&KNOWN[usize::from(*first) % KNOWN.len()], rest)
}

/// Loads the layers. What loads must print as the same rules, and is played.
pub fn load_and_play(layers: impl IntoIterator<Item = Layer>) -> Option<World> {
    let (rules, diagnostics) = Rules::review(layers, []);
    check_verdict(rules.is_some(), &diagnostics);
    let rules = rules?;
    assert_eq!(Rules::from_toml(rules.to_toml()).unwrap().fingerprint(), rules.fingerprint());
    let mut world = play::world(&rules);
    play::exercise(&mut world);
    Some(world)
}

/// Loads a table above rules that its headings and cells can name.
pub fn load_table(name: &str, bytes: &[u8]) {
    const STATS: &str =
        "attributes = { Level = 1, Power = 10, MaxHealth = 100, MoveSpeed = 1, CritChance = 0 }
        curves.Toughness.points = [[1, 100], [5, 180]]
        vitals.Health = 'MaxHealth'
        effects.Might.modifiers = [{ attribute = 'Power', add = 1 }]
        abilities.Bolt.cooldown = 1";
    load_and_play([Layer::new().file("stats.toml", STATS), Layer::new().bytes(name, bytes)]);
}

/// Input is refused if and only if an error says why.
pub fn check_verdict(is_accepted: bool, diagnostics: &[Diagnostic]) {
    diagnostics.iter().for_each(show);
    assert_eq!(is_accepted, diagnostics.iter().all(|found| found.severity() != Severity::Error));
}
