//! What holds for every command.

use std::io;

use crate::{Folder, MUD, Run};

fn commands(folder: &Folder) -> Vec<String> {
    let help = folder.run("--help").out;
    let lines =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    lines
        .filter_map(|line| line.split_whitespace().next())
        .filter(|&name| name != "help")
        .map(Into::into)
        .collect()
}

#[test]
fn each_help_has_examples_with_flags_that_exist() {
    let folder = Folder::new("help", &[("README.md", "")]);
    let commands = commands(&folder);
    assert!(commands.len() >= 7, "{commands:?}");
    for command in commands.iter().map(String::as_str).chain([""]) {
        let help = folder.run(&format!("{command} --help"));
        assert_eq!((help.code, &*help.err), (0, ""));
        let (_, examples) =
            help.out.split_once("Examples:").unwrap_or_else(|| panic!("no examples for {command}"));
        let examples: Vec<_> =
            examples.lines().filter_map(|line| line.strip_prefix("  statblock ")).collect();
        assert!(!examples.is_empty(), "{command}");
        for example in examples {
            // What stands before `--help` must parse, and nothing runs.
            let arguments = example.split(['#', '>', '|', '\\']).next().unwrap();
            let run = folder.run(&format!("{} --help", arguments.split("   ").next().unwrap()));
            assert_eq!(run.code, 0, "{example}: {run:?}");
        }
    }
}

#[test]
fn errors_go_to_stderr_with_a_status() {
    let folder = Folder::new("errors", &[("README.md", "")]);
    for command in commands(&folder) {
        let flag = folder.run(&format!("{command} --no-such-flag"));
        assert!(flag.code == 2 && flag.out.is_empty() && flag.err.starts_with("error:"), "{flag:?}");
        let path = folder.run(&format!("{command} README.md/missing.scenario"));
        assert!(path.code != 0 && path.err.contains("error:") && !path.out.contains("error:"), "{path:?}");
    }
}

#[test]
fn no_command_minds_a_closed_pipe_or_colours_against_the_wish() {
    let folder = Folder::new("pipes", &[("a.scenario", MUD), ("bad.toml", "effects.A.duration = 1")]);
    folder.run("run a.scenario --record a.recording");
    let all = "--help; schema; new made; run a.scenario; test a.scenario --watch; check bad.toml --json; \
        check adventure; repl a.scenario; replay a.recording";
    for arguments in all.split(';') {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let run = Run::of(folder.command(arguments).stdout(writer));
        assert!([0, 141].contains(&run.code) && run.err.is_empty(), "{arguments}: {run:?}");
    }
    assert_eq!(folder.run("test made").code, 0);
    for arguments in ["--help", "--no-such-flag", "check bad.toml", "repl a.scenario", "test a.scenario"] {
        let mut command = folder.command(arguments);
        let has_colour = |run: Run| (run.out + &run.err).contains('\u{1b}');
        assert!(!has_colour(Run::of(&mut command)), "{arguments}");
        assert!(has_colour(Run::of(command.env("CLICOLOR_FORCE", "1"))), "{arguments}");
        assert!(!has_colour(Run::of(command.env("NO_COLOR", "1"))), "{arguments}");
    }
}
