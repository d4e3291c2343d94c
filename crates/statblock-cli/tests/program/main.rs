//! The program, as a user runs it.

mod check;
mod debugging;
mod help;
mod lsp;
mod names;
mod new;
mod rename;
mod repl;
mod review;
mod schema;
mod talk;
mod tutorial;
mod watch;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use statblock::{CalculationContext, Checks, Recording, Rules, World};

const MUD: &str = "use adventure\nspawn hero\nstand hero Mud\nexpect hero.MoveSpeed == 0.6\n";
const WRONG: &str = "use adventure\nspawn hero\nstand hero Mud\nat 2 expect hero.MoveSpeed == 0.5\n";

struct Folder(PathBuf);

#[derive(Debug)]
struct Run {
    code: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new(name: &str, files: &[(&str, &str)]) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        for (name, text) in files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_statblock"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.join(name)).unwrap()
    }

    /// In one step, so that a program that watches never finds half a file.
    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.join(".new"), text).unwrap();
        fs::rename(self.0.join(".new"), self.0.join(name)).unwrap();
    }
}

fn repository() -> Folder {
    Folder(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }
}

#[test]
fn the_manual_shows_what_the_program_prints() {
    let manual =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/scenarios.md")).unwrap();
    let first = manual.split("```scenario\n").nth(1).unwrap().split("```").next().unwrap();
    let folder = Folder::new("manual", &[("mud.scenario", first), ("wrong.scenario", WRONG)]);
    let timeline = folder.run("run mud.scenario");
    assert!(timeline.code == 0 && manual.contains(&format!("```text\n{}```", timeline.out)), "{timeline:?}");
    let failure = folder.run("run wrong.scenario");
    assert!(
        failure.code == 1 && manual.contains(&format!("```text\n{}\n```", failure.err.trim_end())),
        "{failure:?}"
    );
    assert!(folder.run("run mud.scenario --json").out.lines().any(|line| manual.contains(line)));
}

#[test]
fn a_wrong_expectation_shows_its_line_both_values_and_why() {
    let files = [
        ("a.scenario", MUD),
        ("deep/b.scenario", WRONG),
        (".hidden/c.scenario", WRONG),
        ("README.md", "Prose"),
    ];
    let run = Folder::new("wrong", &files).run("test .");
    for part in
        ["b.scenario:4:13", "4 | at 2 expect", "to be 0.5, but it is 0.6", "Slow, held by surface Mud"]
    {
        assert!(run.out.contains(part), "{run:?}");
    }
    assert_eq!((run.code, run.out.lines().last()), (1, Some("1 passed, 1 failed")));
}

#[test]
fn test_succeeds_only_if_a_case_ran_and_none_failed() {
    let folder = Folder::new("codes", &[("a.scenario", MUD), ("none/README.md", "Prose")]);
    let end = |arguments| {
        let run = folder.run(arguments);
        (run.code, run.out.lines().last().unwrap_or_default().to_owned(), run.err.is_empty())
    };
    assert_eq!(end("test a.scenario --step 0.016"), (0, "1 passed, 0 failed".into(), true));
    assert_eq!(end("test none"), (1, "0 passed, 0 failed".into(), false));
    assert_eq!(end("test a.scenario missing.md"), (1, "1 passed, 1 failed".into(), false));
    for step in ["0", "-1", "1e-12"] {
        let run = folder.run(&format!("test a.scenario --step {step}"));
        assert!(run.code == 2 && run.err.contains("at least 0.000001"), "{run:?}");
    }
}

#[test]
fn json_has_only_events_with_all_their_fields() {
    let text =
        "use adventure\nspawn hero Cleric\nspawn witch\nat 1.5 apply hero Slow from=witch\nprint 1\nexpect 0";
    let run = Folder::new("json", &[("a.scenario", text)]).run("run a.scenario --json");
    let mut events: Vec<Value> = run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    events.retain(|event| event["time"] != 0);
    assert!(events[0].as_object_mut().unwrap().remove("instance").unwrap().is_u64());
    let applied = json!({
        "time": 1.5, "entity": "hero", "kind": "status_applied", "subject": "Slow", "effect": "Slow",
        "status": "Status.Debuff.Slow", "magnitude": 0.6, "duration": 5, "source": "witch", "source_kind": "world",
        "target_kind": "Cleric",
    });
    assert_eq!(events[0], applied);
    assert!(events.iter().any(|event| event["kind"] == "cue_started"));
    assert!(run.code == 1 && run.err.contains("a.scenario:6:8"), "{run:?}");
}

#[test]
fn check_layers_its_paths_and_reports_each_finding() {
    let files = [
        ("mod/boots.toml", "items.Boots.effects = ['Haste']\ncalculations.Aim.native = true"),
        ("page.md", "## A\n```toml\nitems.Boots.effects = ['Hast']\n```\n```scenario\nuse adventure\n```"),
    ];
    let folder = Folder::new("check", &files);
    let layered = folder.run("check adventure mod");
    assert!(layered.code == 0 && layered.err.contains("`Aim` is native"), "{layered:?}");
    let alone = folder.run("check mod");
    assert!(alone.code == 1 && alone.err.contains("boots.toml:1:24: error"), "{alone:?}");
    let page = folder.run("check page.md");
    assert!(page.code == 1 && page.err.contains("page.md:3:24") && page.err.contains("`Haste`?"), "{page:?}");
    let missing = folder.run("check adventur mod");
    assert!(missing.code == 1 && missing.out == "1 error, 0 warnings\n", "{missing:?}");
}

#[test]
fn the_wrong_kind_of_file_gets_the_right_command() {
    let folder = Folder::new("kinds", &[("rules.toml", ""), ("empty.scenario", "")]);
    for (file, advice) in
        [("rules.toml", "statblock check"), (".", "statblock test"), ("empty.scenario", "no scenario")]
    {
        let run = folder.run(&format!("run {file}"));
        assert!(run.code == 1 && run.out.is_empty() && run.err.contains(advice), "{run:?}");
    }
}

#[test]
fn colour_is_ours_alone_and_can_be_turned_off() {
    let folder = Folder::new("colour", &[("a.scenario", "# \u{1b}[2J\nspawn a")]);
    let out = |command: &mut Command| String::from_utf8(command.output().unwrap().stdout).unwrap();
    let mut command = folder.command("run a.scenario");
    assert!(!out(&mut command).contains('\u{1b}'));
    let coloured = out(command.env("CLICOLOR_FORCE", "1"));
    assert!(coloured.contains("\u{1b}[1m") && !coloured.contains("\u{1b}[2J"));
    assert!(!out(command.env("NO_COLOR", "1")).contains('\u{1b}'));
}

#[test]
fn a_closed_pipe_ends_any_command_quietly() {
    let files = [
        ("a.scenario", "use adventure\nspawn a\nhold a Poisoned\nat 100000"),
        ("duel.scenario", "use squad\nspawn a Knight\nspawn b Skeleton"),
        ("tags.ini", "[/Script/GameplayTags.GameplayTagsList]\nGameplayTagList=(Tag=\"State.Wet\")"),
    ];
    let folder = Folder::new("pipe", &files);
    for line in [
        "run a.scenario --json",
        "test duel.scenario",
        "schema",
        "sim duel.scenario --seeds 2",
        "import tags.ini",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder.command(line).stdout(writer).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), &*errors), (Some(141), ""), "{line}");
    }
}

#[test]
fn a_run_writes_saves_and_a_recording_that_replays() {
    let text = "use 'a.toml'\nspawn a\nsave one\nat 1 reload 'b.toml'\nload one\nat 2 expect a.Power == 12";
    let files = [
        ("a.scenario", text),
        ("a.toml", "attributes.Power = 10"),
        ("b.toml", "attributes.Power = 12"),
        ("end.save", "An older save"),
    ];
    let folder = Folder::new("outputs", &files);
    assert_eq!(folder.run("test a.scenario --roundtrip --step 0.1 --replicate").code, 0);
    assert_eq!(folder.run("run a.scenario --record a.recording --save end.save").code, 0);
    assert_eq!(folder.run("run a.scenario --json --save end.json").code, 0);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 6, "a temporary file was left");

    let replay = folder.run("replay a.recording");
    assert!(
        replay.code == 0 && replay.out.contains("2  > reload\n       1s Entity(0v1) attribute_changed"),
        "{replay:?}"
    );
    for (name, start) in [("end.save", "statblk"), ("end.json", "{")] {
        let bytes = fs::read(folder.0.join(name)).unwrap();
        let mut world = World::new(Rules::from_toml(files[2].1).unwrap());
        assert!(bytes.starts_with(start.as_bytes()) && world.load(&bytes).unwrap().is_empty());
        assert!(
            replay.out.ends_with(&format!("5 steps, as recorded; state hash {:016x}\n", world.state_hash()))
        );
    }
}

#[test]
fn an_output_that_cannot_be_written_is_an_error() {
    let page = "## A\n```scenario\nspawn a\n```\n## B\n```scenario\nspawn b\n```";
    let folder = Folder::new("unwritable", &[("a.scenario", MUD), ("deep/page.md", page)]);
    for (arguments, error) in [
        ("a.scenario --save missing/a.save", "cannot write"),
        ("a.scenario --record deep", "not a regular file"),
        ("deep/page.md --save a.save", "holds 2 cases"),
    ] {
        let run = folder.run(&format!("run {arguments}"));
        assert!(run.code == 1 && run.err.contains(error), "{run:?}");
    }
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
}

#[test]
fn replay_names_the_first_step_that_differs() {
    let folder =
        Folder::new("differ", &[("a.scenario", MUD), ("b.scenario", &MUD.replace("stand", "at 1 stand"))]);
    folder.run("run a.scenario --record a");
    folder.run("run b.scenario --record b");
    let (same, other) = (folder.run("replay a a"), folder.run("replay a b"));
    assert!(same.code == 0 && same.out.starts_with("2 steps, the same in both"), "{same:?}");
    assert!(other.code == 1 && other.err.contains("step 1: one run has `stand"), "{other:?}");

    // The program does not have the game's own calculation.
    let rules = "vitals.Health.max = 9\ncalculations.Aim.native = true
        effects.Shot.on_apply = [{ damage = 1, calculation = 'Aim' }]";
    let mut world = World::new(Rules::from_toml(rules).unwrap());
    world.register("Aim", |context: &CalculationContext<'_>| Ok(context.input())).unwrap();
    world.start_recording(Checks::EveryStep);
    let target = world.spawn();
    world.apply(target, world.rules().effect("Shot").unwrap()).unwrap();
    fs::write(folder.0.join("native"), world.stop_recording().unwrap().to_bytes()).unwrap();
    let run = folder.run("replay native");
    assert!(run.code == 1 && run.err.contains("step 1: the states differ after `apply"), "{run:?}");
}

#[test]
fn replay_refuses_what_is_no_whole_recording() {
    let folder = Folder::new("refused", &[("a.scenario", MUD)]);
    folder.run("run a.scenario --record whole --save world");
    fs::write(folder.0.join("half"), &fs::read(folder.0.join("whole")).unwrap()[..100]).unwrap();
    fs::File::create(folder.0.join("huge")).unwrap().set_len(Recording::MAX_BYTES as u64 + 1).unwrap();
    for (arguments, error) in [
        ("replay half", "half: truncated"),
        ("replay whole world", "world: wrong format: this is a statblock world"),
        ("replay a.scenario", "not a statblock recording"),
        ("replay huge", "too large"),
        ("run huge", "too large"),
    ] {
        let run = folder.run(arguments);
        assert!(run.code == 1 && run.out.is_empty() && run.err.contains(error), "{run:?}");
    }
    fs::remove_file(folder.0.join("huge")).unwrap();
}
