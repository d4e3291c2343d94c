//! `statblock check`: its warnings and its JSON.

use serde_json::{Value, json};

use crate::{Folder, repository};

#[test]
fn a_scenario_counts_as_a_use_and_each_finding_shows_once() {
    let files = [
        ("rules/game.toml", "effects.Nap.duration = 1\neffects.Spare.duration = 1"),
        ("scenarios/a.scenario", "use '../rules'\nspawn a\napply a Nap"),
        ("scenarios/deep/b.scenario", "use '../../rules/'\nspawn b"),
    ];
    let folder = Folder::new("check-uses", &files);
    assert_eq!(folder.run("check rules").out, "0 errors, 2 warnings\n");
    for paths in ["rules scenarios", "scenarios", ".", "./rules scenarios/a.scenario"] {
        let run = folder.run(&format!("check {paths}"));
        assert!(
            run.code == 0 && run.out == "0 errors, 1 warning\n" && run.err.contains("`Spare`"),
            "{run:?}"
        );
    }
    assert_eq!(folder.run("run scenarios/a.scenario").err, "");
}

#[test]
fn a_project_is_layered_as_its_scenarios_say() {
    let files = [
        ("game/rules.toml", "items.Boots.effects = ['Haste']"),
        ("game/a.scenario", "use adventure\nuse rules.toml"),
    ];
    let folder = Folder::new("check-project", &files);
    folder.write("mod.toml", "items.Boots.delete = true");
    for paths in ["game", "adventure game mod.toml"] {
        assert_eq!(folder.run(&format!("check {paths}")).out, "0 errors, 0 warnings\n");
    }
    folder.write("game/forgotten.toml", "attributes.A = 'B'");
    assert!(folder.run("check game").err.contains("forgotten.toml:1"));
}

#[test]
fn json_holds_every_kind_of_finding() {
    let files = [("a.toml", "effects.Nap.duration = 1"), ("a.scenario", "\n  spwan \u{9b}")];
    let run = Folder::new("check-json", &files).run("check --json a.toml a.scenario gone.scenario");
    assert_eq!((run.code, &*run.err, run.out.lines().count()), (1, "", 1));
    let result: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!((&result["errors"], &result["warnings"]), (&json!(2), &json!(1)));
    let keys = ["severity", "code", "file", "line", "column", "cell"];
    let places: Vec<_> = (0..3).map(|at| keys.map(|key| result["findings"][at].get(key).unwrap())).collect();
    let expected = json!([
        ["error", null, "gone.scenario", null, null, null],
        ["warning", "unused", "a.toml", 1, 9, null],
        ["error", null, "a.scenario", 2, 3, null],
    ]);
    assert_eq!(json!(places), expected);
    assert_eq!(result["findings"][2]["help"], "did you mean `spawn`?");
}

#[test]
fn the_packs_recipes_and_examples_raise_no_alarm() {
    let examples = std::fs::read_dir(repository().0.join("examples")).unwrap();
    let examples = examples.map(|entry| format!("examples/{}", entry.unwrap().file_name().display()));
    let others = statblock::Rules::packs().chain(["docs"]).map(str::to_owned);
    for path in examples.filter(|path| path.ends_with(".scenario")).chain(others) {
        let run = repository().run(&format!("check {path}"));
        assert!(run.code == 0 && !run.err.contains("# allow:"), "{path}: {}", run.err);
    }
}

#[test]
fn the_heroes_are_clean_without_any_allowance() {
    let run = repository().run("check examples/heroes");
    assert_eq!((run.out.as_str(), run.err.as_str()), ("0 errors, 0 warnings\n", ""));
    let layer = statblock::Layer::from_path(repository().0.join("examples/heroes/rules")).unwrap();
    assert!(layer.files().all(|(_, text)| !text.contains("allow:")));
}

#[test]
fn scenarios_with_other_rules_are_each_checked() {
    let files = [
        ("a/rules.toml", "effects.First.duration = 1"),
        ("b/rules.toml", "items.Boots.effects = ['Haste']"),
        ("a/one.scenario", "use rules.toml"),
        ("b/one.scenario", "use adventure\nuse rules.toml"),
        ("b/two.scenario", "use rules.toml"),
    ];
    assert_eq!(Folder::new("check-several", &files).run("check .").out, "1 error, 1 warning\n");
}

#[test]
fn the_manual_shows_what_check_prints() {
    let manual = repository().read("docs/workbench.md");
    let folder = Folder::new("check-manual", &[("README.md", "")]);
    folder.run("new .");
    folder.write("rules/game.toml", &folder.read("rules/game.toml").replace("Mana = 20", "Mana = 200"));
    let (text, json) = (folder.run("check rules").err, folder.run("check rules --json").out);
    assert!(manual.contains(&format!("```text\n{}\n```", text.trim_end())), "{text}");
    assert!(manual.contains(&format!("```json\n{json}```")), "{json}");
}
