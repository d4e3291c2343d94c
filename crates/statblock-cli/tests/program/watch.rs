//! `--watch`.

use std::fs;

use crate::Folder;
use crate::talk::Talk;

const WAITING: &str = "Watching for changes";
const FILES: [(&str, &str); 2] = [
    ("rules/game.toml", "attributes.Power = 10"),
    ("scenarios/a.scenario", "use '../rules'\nspawn a\nprint a.Power\nexpect a.Power == 10"),
];

#[test]
fn test_follows_the_rules_that_its_scenarios_use() {
    let folder = Folder::new("watch-test", &FILES);
    let mut talk = Talk::piped(folder.command("test scenarios --watch"));
    assert!(talk.until(WAITING).contains("1 passed, 0 failed"));

    folder.write("rules/game.toml", "attributes.Power = 100");
    let again = talk.until(WAITING);
    assert!(again.contains("game.toml changed") && again.contains("0 passed, 1 failed"), "{again}");

    folder.write("scenarios/b.scenario", "use '../later.toml'\nspawn b");
    assert!(talk.until(WAITING).contains("0 passed, 2 failed"));
    folder.write("later.toml", "attributes.Luck = 1");
    assert!(talk.until(WAITING).contains("1 passed, 1 failed"));
    fs::remove_file(folder.0.join("scenarios/a.scenario")).unwrap();
    assert!(talk.until(WAITING).contains("1 passed, 0 failed"));
}

#[test]
fn run_outlives_a_mistake_and_ignores_its_own_output() {
    let folder = Folder::new("watch-run", &FILES);
    let mut talk = Talk::piped(folder.command("run scenarios/a.scenario --watch --save rules/end.json"));
    assert!(talk.until(WAITING).contains("a.Power = 10"));
    folder.write("rules/game.toml", "attributes.Power = ");
    let broken = talk.until(WAITING);
    assert!(broken.contains("game.toml changed") && broken.contains("error"), "{broken}");
    folder.write("rules/game.toml", "attributes.Power = 1234");
    assert!(talk.until(WAITING).contains("a.Power = 1234"));
}

#[test]
fn check_notices_spreadsheets_but_not_their_lock_files() {
    let folder = Folder::new("watch-check", &FILES);
    let mut talk = Talk::piped(folder.command("check rules --watch"));
    assert!(talk.until(WAITING).contains("0 errors"));
    for name in ["kits.csv", "curves.TSV", "zones.xlsx"] {
        folder.write(&format!("rules/~${name}"), "locked");
        folder.write(&format!("rules/{name}"), "not a table");
        let again = talk.until(WAITING);
        assert!(again.contains(&format!("{name} changed")) && !again.contains("~$"), "{again}");
    }
}
