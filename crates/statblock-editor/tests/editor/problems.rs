//! Diagnostics, at the bytes that they are about.

use statblock::Severity;

use crate::{GAME, project};

/// Each as its file, the text that it marks, and its message.
fn errors(files: &[(&str, &str)]) -> Vec<String> {
    let project = project(files);
    let errors = project.problems().into_iter().filter(|problem| problem.severity == Severity::Error);
    let marked =
        |problem: &statblock_editor::Problem| &project.text(&problem.path).unwrap()[problem.span.clone()];
    errors.map(|error| format!("{} <{}> {}", error.path.display(), marked(&error), error.message)).collect()
}

#[test]
fn each_kind_of_file_has_its_mistakes_marked() {
    for (path, text, expected) in [
        ("a.toml", "\u{feff}attributes.\"😀\" = 'Powr'", "a.toml <Powr> unknown name `Powr`"),
        ("a.csv", "sep=;\nKit;Effects\n\n\"A\nB\";\nC;Brun", "a.csv <Brun> unknown effect `Brun`"),
        ("a.scenario", "use \"game.toml\"\r\nspwan a", "a.scenario <spwan> unknown command `spwan`"),
        ("a.scenario", "use \"game.toml\"\napply a Brun", "a.scenario <Brun> unknown effect `Brun`"),
        ("a.csv", "Kit,Effects\nA,\"Burn", "a.csv <Burn> this quote is never closed"),
        ("a.scenario", "use \"gone\"\napply a Brun", "a.scenario <\"gone\"> there are no rules at gone"),
        (
            "a.md",
            "## A\n```toml\nitems.A.effects = ['B']\n```\n```scenario\n```",
            "a.md <'B'> unknown effect `B`",
        ),
    ] {
        let found = errors(&[("game.toml", GAME), (path, text)]);
        assert_eq!(found.last().map(String::as_str), Some(expected), "{found:?}");
    }
}

#[test]
fn scenarios_say_what_is_layered_and_other_programs_files_are_left_alone() {
    let files = [
        ("Cargo.toml", "[package]\nname = 'game'"),
        ("sales.csv", "Month,Sold\nMay,3"),
        ("rules/game.toml", "effects.Slow.duration = 8"),
        ("mod.toml", "effects.Slow.duration = 9\nitems.Boots.effects = ['Haste']"),
        ("tests/a.scenario", "use adventure\nuse \"../rules\""),
    ];
    assert_eq!(errors(&files), [""; 0]);
    assert_eq!(errors(&files[..4]).len(), 2);
}

#[test]
fn an_edit_that_breaks_a_pack_is_blamed() {
    let found = errors(&[
        ("a.toml", "attributes.JumpPower.delete = true"),
        ("a.scenario", "use adventure\nuse \"a.toml\""),
    ]);
    assert!(found[0].starts_with("a.toml <> adventure.toml:"), "{found:?}");
}
