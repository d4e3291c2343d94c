//! Every mistake has a place and a suggestion.

use crate::failures;

const START: &str = "use adventure\nspawn hero Cleric\nat 5 activate hero Dodge as roll\n";

#[test]
fn each_mistake_has_a_column_and_help() {
    let mistakes = [
        ("aply hero Slow", 1, "did you mean `apply`?"),
        ("apply hreo Slow", 7, "did you mean `hero`?"),
        ("apply hero Slwo", 12, "did you mean `Slow`?"),
        ("apply hero", 1, "write `apply ENTITY EFFECT"),
        ("apply hero Slow 5", 17, "[duration=SECONDS]"),
        ("apply hero Slow duraton=5", 17, "did you mean `duration`?"),
        ("apply hero Slow duration=5s", 26, "without a unit"),
        ("apply hero Slow duration=", 26, "write `apply"),
        ("apply hero Slow magnitude=0,5", 28, "decimals take a point"),
        ("apply hero Slow stacks=1 stacks=2", 26, "keep one"),
        ("apply hero \"Slow", 12, "add a closing \""),
        ("apply hero Slow => imune", 20, "did you mean `immune`?"),
        ("apply hero Slow => 1", 20, "`expect`"),
        ("apply hero Slow", 1, "`=> immune`"),
        ("cleanse hero Status cont=1", 21, "did you mean `count`?"),
        ("fill hero Health as x", 18, "write `fill ENTITY VITAL`"),
        ("tick hero turn", 11, "the rules define none"),
        ("remove rol", 8, "did you mean `roll`?"),
        ("remove roll", 8, "`cancel"),
        ("remove hero", 8, "`despawn hero`"),
        ("spawn hero", 7, "another name"),
        ("spawn goblin-2", 7, "letters, digits"),
        ("spawn goblin magnitude=2", 14, "name a kit"),
        ("cross_affects maybe", 15, "`on` or `off`"),
        ("seed -1", 6, "whole number"),
        ("use squad", 1, "above every other"),
        ("at 4", 4, "from the start"),
        ("at -1", 4, "`at 2.5`"),
        ("at +6", 4, "since the start"),
        ("at 1e300", 4, "292 years"),
        ("6 fill hero Health", 1, "`at 6`"),
        ("expect", 1, "`expect FORMULA`"),
        ("expect hero.Helth == 1", 13, "did you mean `Health`?"),
        ("expect hero.Health => 100", 23, "`==`"),
        ("expect hero.count('puls') == 0", 8, "did you mean `pulse`?"),
        ("expect hero.count('pulse', 'Burnig') == 0", 8, "did you mean `Burning`?"),
        ("explain hero.MoveSped", 14, "did you mean `MoveSpeed`?"),
        ("priority hero", 1, "`priority ENTITY ABILITY [if FORMULA]`"),
        ("priority hreo Strike", 10, "did you mean `hero`?"),
        ("priority hero Strik", 15, "did you mean `Strike`?"),
        ("priority hero Strike when time > 2", 22, "[if FORMULA]"),
        ("priority hero Strike, Mend", 21, "[if FORMULA]"),
        ("priority hero Strike if # later", 24, "[if FORMULA]"),
        ("priority hero Strike if targt.Health < 5", 25, "did you mean `target`?"),
        ("priority hero Strike if Health < 5", 25, "write `target.Health`"),
        ("priority hero Strike if tme > 5", 25, "did you mean `time`?"),
        ("priority hero Strike if target.stacks('Slwo') > 1", 39, "did you mean `Slow`?"),
        ("priority hero Strike if hero.count('pulse') > 1", 25, "only `expect` and `print`"),
        ("repeat 101 priority hero Strike", 21, "join the conditions"),
        ("explain hero", 9, "ENTITY.NAME"),
    ];
    for (line, column, help) in mistakes {
        let found = failures("test.scenario", &format!("{START}{line}"));
        let [failure] = &found[..] else { panic!("`{line}` gave {found:?}") };
        assert!(failure.to_string().starts_with(&format!("test.scenario:4:{column}: error: ")), "{failure}");
        assert!(failure.help().is_some_and(|found| found.contains(help)), "{failure}");
    }
}

#[test]
fn rules_that_are_not_there_are_explained() {
    let help = |text| failures("test.scenario", text)[0].help().unwrap().to_owned();
    assert!(help("use adventur").contains("did you mean `adventure`?"));
    assert!(help("use \"adventure\"").contains("no quotes"));
    assert!(help("use \"missing.toml\"").contains("relative to the scenario"));
}

#[test]
fn wrong_values_go_on_and_other_failures_stop() {
    let lines = |text: &str| -> Vec<usize> {
        failures("test.scenario", &format!("{START}{text}"))
            .iter()
            .map(|failure| failure.line().number())
            .collect()
    };
    assert_eq!(
        lines("expect 1 == 2\ndrain hero Health 1 => 1.00001\nfill hero Health => dead\nexpect 0"),
        [4, 5, 6]
    );
    assert_eq!(
        lines("expect 0\nfil hero Health\nat x"),
        [5, 6],
        "slips of syntax come all at once, before the run"
    );
}

#[test]
fn carets_allow_for_wide_characters_and_tabs() {
    let text = failures("test.scenario", "use adventure\nspawn 勇者\napply 勇者\t猛毒")[0].to_string();
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!(lines[1..3], ["  3 | apply 勇者    猛毒", "    |               ^^^^"]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let text = failures("test.scenario", "\u{1b}[2J\u{202E}spawn")[0].to_string();
    assert!(text.contains("\\u{1b}[2J") && !text.contains(['\u{1b}', '\u{202E}']), "{text}");
}

#[test]
fn any_soup_of_tokens_fails_on_its_own_line_or_passes() {
    let verbs =
        ["", "at", "apply hero", "damage hero", "expect", "explain", "spawn", "activate hero", "print hero."];
    let tokens = [
        " ", " ", " ", "hero", "Slow", "Health", "as", "=>", "=", ",", ".", "\"", "'", "#", "(", ")",
        "count", "1", "-1", "nan", "1e999", "é", "\u{a0}", "\u{1b}", "from", "duration", "stale", "none",
        "勇",
    ];
    let mut session = statblock_scenario::Session::new(&statblock_scenario::Disk, Default::default());
    let mut state = 1_u64;
    let mut pick = |count: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % count
    };
    let soup = (0..20_000).map(|_| {
        let start = format!("{} ", verbs[pick(verbs.len())]);
        (0..pick(8)).fold(start, |line, _| line + tokens[pick(tokens.len())])
    });
    for text in START.lines().map(str::to_owned).chain(soup) {
        if let Err(failure) = session.run(&statblock_scenario::Line::new("soup", 1, &text), &mut |_| {}) {
            assert!(
                text.get(failure.span()).is_some() && failure.to_string().starts_with("soup:1:"),
                "{text}"
            );
        }
    }
}
