//! `statblock repl`.

use std::fs;

use crate::talk::Talk;
use crate::{Folder, Run, repository};

const RULES: &str = "attributes.Power = 10\nvitals.Health.max = 50\neffects.Might.modifiers = [{ attribute = 'Power', add = 5 }]";

fn typed(folder: &Folder, arguments: &str, lines: &str) -> Run {
    folder.write(".input", lines);
    Run::of(
        folder.command(&format!("repl {arguments}")).stdin(fs::File::open(folder.0.join(".input")).unwrap()),
    )
}

#[test]
fn what_took_effect_is_saved_as_a_scenario_that_passes() {
    let folder = Folder::new("repl-save", &[("rules/game.toml", RULES), ("tests/old.scenario", "spawn old")]);
    let lines = "spawn hero\n# Why\nat 1 apply hero Mihgt\napply hero Might\nmodify hero Health -60\n\
        damage hero 5 => 4\nexpect hero.Power == 1\nexpect hero.Power == 15\n:save tests/old\n:save tests/new\n\
        at 2\n:save tests/new.scenario\n:quit\nspawn late";
    let run = typed(&folder, "rules", lines);
    assert!(run.code == 1 && run.err.contains("repl:3:17") && run.err.contains("already exists"), "{run:?}");
    assert!(!run.out.contains("late") && !run.err.contains("does not pass"), "{run:?}");
    let saved = "use \"../rules\"\nspawn hero\n# Why\nat 1\napply hero Might\nmodify hero Health -60 => unpaid\n\
        damage hero 5 => 5\nexpect hero.Power == 15\nat 2\n";
    assert_eq!([folder.read("tests/new.scenario"), folder.read("tests/old.scenario")], [saved, "spawn old"]);
    assert_eq!(folder.run("test tests").code, 0);

    let resumed =
        typed(&folder, "tests/new.scenario", "at 3\n:undo\n:undo\nprint hero.Health\n:save! tests/old");
    assert!(resumed.code == 0 && resumed.out.contains("hero.Health = 45"), "{resumed:?}");
    assert_eq!(folder.read("tests/old.scenario"), saved.replace("at 2\n", "print hero.Health\n"));
}

#[test]
fn edited_rules_reach_the_running_world_unless_they_are_broken() {
    let folder = Folder::new("repl-reload", &[("game.toml", RULES)]);
    let mut talk = Talk::piped(folder.command("repl game.toml"));
    talk.send("spawn hero\napply hero Might\nexpect hero.Power == 15\nat 4 damage hero 20\n");
    talk.until("damage hero 20 => 20");

    folder.write("game.toml", &RULES.replace("10", "100"));
    talk.send("print hero.Power + hero.Health\n");
    let reloaded = talk.until("= 135");
    assert!(reloaded.contains("game.toml changed") && reloaded.contains("Power 15 → 105"), "{reloaded}");
    talk.send(":save a\n");
    talk.until("it does not pass");
    talk.send(":replay\n");
    talk.until("to be 15, but it is 105");
    talk.until("= 135");

    folder.write("game.toml", &RULES.replace("'Power'", "'Powr'"));
    talk.send("print hero.Power\n");
    assert!(talk.until("hero.Power = 105").contains("did you mean `Power`?"));
    talk.send(":replay\nprint hero.Health\n");
    assert!(talk.until("hero.Health = 30").contains("the world stays as it was"));

    folder.write("game.toml", "attributes.Power = 7");
    talk.send("print hero.Power\n");
    assert!(talk.until("hero.Power = 7").contains("Might"));
}

#[test]
fn the_manual_shows_what_the_repl_prints() {
    let (manual, folder) =
        (repository().read("docs/workbench.md"), Folder::new("repl-manual", &[("README.md", "")]));
    let session = manual
        .split("```text\n")
        .find(|block| block.starts_with("0s> "))
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let (prompts, answers): (Vec<_>, Vec<_>) = session.lines().partition(|line| line[1..].starts_with("s> "));
    folder.run("new .");
    let run =
        typed(&folder, "rules", &prompts.iter().flat_map(|line| [&line[4..], "\n"]).collect::<String>());
    // From a pipe, each command is echoed, and the echo carries the time.
    let printed: Vec<_> =
        run.out.lines().filter(|line| !line.contains("  > ")).map(|line| &line[2..]).collect();
    assert_eq!(printed, answers.iter().map(|line| &line[2..]).collect::<Vec<_>>());
    assert_eq!(folder.run("test scenarios").out.lines().last(), Some("2 passed, 0 failed"));
}

#[test]
fn a_forgotten_use_can_be_made_up_for() {
    let folder = Folder::new("repl-use", &[("README.md", "")]);
    let run = typed(&folder, "", "spawn a Goblin\nuse adventure\nspawn a Goblin\nprint a.Health");
    assert!(run.out.contains("a.Health = 40") && run.err.matches("error:").count() == 1, "{run:?}");
}

#[test]
fn bad_arguments_and_commands_name_their_cause() {
    let folder = Folder::new("repl-bad", &[("page.md", ""), ("broken.toml", "attributes.A = 'B'")]);
    for (arguments, lines, cause) in [
        ("adventur", "", "the packs are"),
        ("missing.toml", "", "cannot read"),
        ("page.md", "", "is a page"),
        ("broken.toml", "", "broken.toml:1:17"),
        ("", ":sav x", "`:save FILE`"),
        ("", ":save", "needs a file"),
        ("", ":save x", "nothing to save"),
        ("", ":undo", "no line to undo"),
        ("", "spawn a\n:save missing/x", "cannot write"),
        ("", "spawn a\nspawn \0", "line 2 is not UTF-8"),
    ] {
        let run = typed(&folder, arguments, lines);
        assert!(run.code == 1 && run.err.contains(cause), "{run:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_terminal_has_completion_and_history() {
    let folder = Folder::new("repl-terminal", &[("game.toml", RULES)]);
    let start = || {
        let mut command = folder.command("repl game.toml");
        command.env("XDG_STATE_HOME", folder.0.join("state"));
        Talk::on_terminal(command)
    };
    let enter = |talk: &mut Talk, keys: &str, answer: &str| {
        // The editor asks for bracketed pastes when it starts to read a line.
        talk.until("\u{1b}[?2004h");
        talk.send(keys);
        talk.until(answer);
    };
    let mut talk = start();
    enter(&mut talk, "spa\thero\r", "\n");
    enter(&mut talk, "at 2 app\th\tmi\t\r", "Power 10 → 15");
    enter(&mut talk, "nonsense\u{3}", "\n");
    enter(&mut talk, "\u{1b}[A\r", "Power 15 → 20");
    folder.write("game.toml", &format!("{RULES}\nattributes.Zeal = 3"));
    enter(&mut talk, "print h\tz\t\r", "hero.Zeal = 3");
    enter(&mut talk, "\u{4}", "2s> ");
    assert_eq!(talk.exit_code(), 0);

    let mut talk = start();
    enter(&mut talk, "\u{1b}[200~spawn hero\rprint 6 * 7\u{1b}[201~\r", "= 42");
    enter(&mut talk, "\u{1b}[A\u{1b}[A\u{1b}[A\r", "hero.Zeal = 3");
}
