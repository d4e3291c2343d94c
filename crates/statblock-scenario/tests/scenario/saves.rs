//! `save`, `load` and `reload`.

use statblock_scenario::{Options, RowKind, Timeline};

use crate::{assert_none, failures, failures_with, page, rows};

const BOLT: &str = "attributes.Power = 10
vitals.Health.max = 100
effects.Might = { duration = 10, modifiers = [{ attribute = 'Power', add = 10 }] }
abilities.Bolt.on_hit = [{ damage = 'source.Power' }]
kits.Mage.abilities = ['Bolt']";

fn with_block(rules: &str, second: &str, scenario: &str) -> String {
    format!("{}```toml name=v2\n{second}\n```\n", page(rules, scenario))
}

#[track_caller]
fn assert_passes_every_way(text: &str) {
    let plain = Options::default();
    for options in [plain, plain.roundtrip(), plain.roundtrip().step("0.1".parse().unwrap())] {
        assert_none(&failures_with("page.md", text, options));
    }
}

#[test]
fn load_brings_back_the_clock_names_activations_and_counts() {
    let scenario = "spawn a Mage\nspawn b\napply a Might\nactivate a Bolt as shot\ndamage b 1\nat 2 save one
        at 20 activate a Bolt as shot\ndamage b 1\ndespawn b\nspawn b\nspawn c
        load one\nat 3 hit shot b\nspawn c\nexpect b.Health == 79 and b.count('damaged') == 2";
    assert_passes_every_way(&page(BOLT, scenario));
}

#[test]
fn an_activation_follows_its_ability_through_reloads_and_loads() {
    let renamed = BOLT.replace("Bolt", "Dart") + "\nrenames.abilities.Bolt = 'Dart'";
    let start = "spawn a Mage\nspawn b\napply a Might\nactivate a Bolt as shot\nat 11 save one\nreload v2";
    let hits = "hit shot b\nexpect b.Health == 80\nload one\nhit shot b\nexpect b.Health == 80";
    assert_passes_every_way(&with_block(BOLT, &renamed, &format!("{start}\n{hits}")));
    let misses = "hit shot b => foreign\nload one\nhit shot b => foreign";
    assert_passes_every_way(&with_block(BOLT, &BOLT.replace("Bolt", "Dart"), &format!("{start}\n{misses}")));
}

#[test]
fn reload_replaces_only_the_top_layer() {
    let scenario = "use adventure\nspawn a\nreload v2\nexpect a.Luck == 2 and a.MoveSpeed == 1";
    assert_passes_every_way(&with_block("attributes.MoveSpeed.base = 2", "attributes.Luck = 2", scenario));
    let without_block =
        "## Case\n```toml name=v2\nattributes.Luck = 2\n```\n```scenario\nuse adventure\nspawn a
        reload v2\nexpect a.Luck == 2\nexpect a.MoveSpeed == 1\n```";
    let [failure] = &failures("page.md", without_block)[..] else { panic!("one line should fail") };
    assert!(failure.message().contains("MoveSpeed"), "{failure}");
}

#[test]
fn the_timeline_shows_the_report_and_why_rules_were_refused() {
    let text = with_block(BOLT, &BOLT.replace("Might", "Vigour"), "spawn a\napply a Might\nreload v2");
    let shown = rows("page.md", &text, Timeline::default());
    let report = shown.iter().find(|row| row.kind == RowKind::Output).unwrap();
    assert_eq!(report.text, "effects: `Might` no longer exists and was dropped");
    let last: Vec<_> = shown[shown.len() - 2..].iter().map(|row| row.text.as_str()).collect();
    assert_eq!(last, ["Power 20 → 10", "loses what was dropped (removed)"]);

    let failure = &failures("page.md", &with_block(BOLT, "attributes.A = 'B'", "reload v2"))[0];
    assert!(failure.message().contains("refused (invalid: page.md:13:"), "{failure}");
}

#[test]
fn a_wrong_name_gets_the_nearest() {
    let help = |scenario| failures("page.md", &with_block("", "", scenario))[0].help().unwrap().to_owned();
    assert_eq!(help("save first\nload frist"), "did you mean `first`?");
    assert_eq!(help("load first"), "make one on an earlier line with `save first`");
    assert_eq!(help("reload V2"), "did you mean `v2`?");
    assert_eq!(help("reload 'missing.toml' => invalid"), "a path is relative to the scenario's own folder");
}
