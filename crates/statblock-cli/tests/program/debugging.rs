//! `statblock repl --load` and `statblock replay --at`.

use std::fs;
use std::time::Duration;

use statblock::{CalculationContext, Checks, NameExt, Rules, World};

use crate::{Folder, Run, repository};

/// The game that the manual's page plays.
const RULES: &str = r#"
vitals.Health = 100
effects.Slow = { status = "Status.Slow", duration = 3 }
abilities.FrostBolt = { target = "required", cooldown = 1, do = [{ damage = 15 }, { apply = "Slow" }] }
kits.Mage.abilities = ["FrostBolt"]
kits.Troll.grants = ["Immune.Status.Slow"]
"#;

fn new_world() -> World {
    World::new(Rules::from_toml(RULES).unwrap())
}

/// A folder with the rules, and the save and the recording of a short fight.
fn game(name: &str) -> Folder {
    let mut world = new_world();
    world.start_recording(Checks::EveryStep);
    let (mage, troll) = (world.spawn_kit("Mage").unwrap(), world.spawn_kit("Troll").unwrap());
    world.set_label(troll, "Bridge troll").unwrap();
    world.advance(Duration::from_secs(2));
    world.activate(mage, "FrostBolt".at(troll)).unwrap();
    world.advance(Duration::from_secs(1));
    let folder = Folder::new(name, &[("rules/game.toml", RULES)]);
    fs::write(folder.0.join("game.save"), world.save()).unwrap();
    fs::write(folder.0.join("game.json"), world.save_json()).unwrap();
    fs::write(folder.0.join("game.recording"), world.stop_recording().unwrap().to_bytes()).unwrap();
    folder
}

fn typed(folder: &Folder, arguments: &str, lines: &str) -> Run {
    folder.write(".input", lines);
    Run::of(folder.command(arguments).stdin(fs::File::open(folder.0.join(".input")).unwrap()))
}

#[test]
fn the_manual_shows_what_the_program_prints() {
    let (manual, folder) = (repository().read("docs/debugging.md"), game("debugging-manual"));
    assert!(RULES.lines().all(|line| manual.contains(line)));
    let sessions: Vec<_> = manual.split("```text\n$ statblock ").skip(1).collect();
    assert_eq!(sessions.len(), 2);
    for session in sessions {
        let (arguments, rest) = session.split("```").next().unwrap().split_once('\n').unwrap();
        let (prompts, answers): (Vec<_>, Vec<_>) = rest.lines().partition(|line| line.starts_with("3s> "));
        let run = typed(
            &folder,
            arguments,
            &prompts.iter().flat_map(|line| [&line[4..], "\n"]).collect::<String>(),
        );
        // From a pipe, each command is echoed, and the echo carries the time.
        let without_time = |line: &str| line.trim_start_matches("3s").trim_start().to_owned();
        let printed: Vec<_> =
            run.out.lines().filter(|line| !line.contains("  > ")).map(without_time).collect();
        assert_eq!(printed, answers.into_iter().map(without_time).collect::<Vec<_>>(), "{run:?}");
        assert_eq!((run.code, &*run.err), (0, ""));
    }
}

#[test]
fn an_entity_answers_to_its_label_its_name_and_its_number() {
    let folder = game("debugging-names");
    let lines = "damage 'Bridge troll' 1\ndamage Bridge_troll 2\ndamage e1 4 from=e0\n\
        expect Bridge_troll.Health == 78 and e1.Health == 78\n:history \"Bridge troll\"\n:entities MAGE";
    for save in ["game.save", "game.json"] {
        let run = typed(&folder, &format!("repl rules --load {save}"), lines);
        assert!(run.code == 0 && run.out.contains("3s  damage = 4 from e0\n"), "{run:?}");
        assert!(run.out.ends_with("Refusals on Bridge_troll: none\ne0  Mage  100/100\n"), "{run:?}");
    }
}

#[test]
fn any_label_gives_one_name_and_stays_text() {
    let labels =
        ["wolf", "wolf", "wolf_1", "e0", "not", "3rd", "王", "?!", "a\u{1b}[2J\u{9b}\u{202e}\nerror: b\r"];
    let names = ["wolf_0", "wolf_1_", "wolf_1", "e0_3", "not_4", "_3rd", "王", "e7", "a_2J_error_b"];
    let (mut world, folder) = (new_world(), game("debugging-labels"));
    world.start_recording(Checks::AtEnd);
    let mut lines = String::new();
    for (index, (label, name)) in labels.into_iter().zip(names).enumerate() {
        let entity = world.spawn();
        world.set_label(entity, label).unwrap();
        world.damage(entity, index as f64).unwrap();
        lines += &format!("expect {name}.Health == {}\n", 100 - index);
    }
    fs::write(folder.0.join("odd.save"), world.save()).unwrap();
    fs::write(folder.0.join("odd.recording"), world.stop_recording().unwrap().to_bytes()).unwrap();
    for arguments in ["repl rules --load odd.save", "replay odd.recording --at 27", "replay odd.recording"] {
        let run = typed(&folder, arguments, &lines);
        assert!(run.code == 0 && run.out.contains(r#""a\u{1b}[2J\u{9b}\u{202e}\nerror: b\r""#), "{run:?}");
        assert!(!run.out.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']) && !run.out.contains("\nerror"));
    }
}

#[test]
fn a_replay_stops_before_the_step_and_an_undo_goes_back_to_there() {
    let folder = game("debugging-steps");
    let run = typed(&folder, "replay game.recording --at 0", "");
    assert!(run.code == 0 && run.out.contains("There is no entity."), "{run:?}");
    let run = typed(&folder, "replay game.recording --at 4", "expect e1.Health == 100");
    assert!(run.code == 0 && run.out.starts_with("Stopped at 2s, before step 4: activate"), "{run:?}");

    let lines = "damage e1 5\ndamage e1 10\n:undo\nexpect e1.Health == 80\n:undo\n:undo\n:replay\nexpect e1.Health == 85";
    for arguments in ["replay game.recording --at 6", "repl rules --load game.save"] {
        let run = typed(&folder, arguments, lines);
        assert_eq!((run.code, &*run.err), (0, ""), "{run:?}");
        let run = typed(&folder, arguments, ":undo\n:save kept");
        assert!(run.err.contains("no line to undo") && run.err.contains("an empty world"), "{run:?}");
    }
    let run = typed(&folder, "replay game.recording --at 5", "damage e1 1\n:undo\n:history e1");
    assert!(run.out.contains("Immune.Status.Slow") && !run.out.contains("damage = 1\n"), "{run:?}");
}

#[test]
fn the_wrong_rules_are_refused_unless_the_save_is_to_adapt() {
    let folder = game("debugging-rules");
    folder.write("other.toml", &RULES.replace("Troll", "Ogre"));
    let run = typed(&folder, "repl other.toml --load game.save", "");
    assert!(run.code == 1 && run.out.is_empty(), "{run:?}");
    assert!(run.err.contains("game.save was saved under other rules") && run.err.contains("kits: `Troll`"));
    let run = typed(&folder, "repl other.toml --load game.save --adapt", "expect Bridge_troll.Health == 85");
    assert!(run.code == 0 && run.out.contains("`Troll` no longer exists"), "{run:?}");
}

#[test]
fn bad_arguments_and_files_name_their_cause() {
    let folder = game("debugging-bad");
    for name in ["game.save", "game.recording"] {
        let mut bytes = fs::read(folder.0.join(name)).unwrap();
        fs::write(folder.0.join(name.replace("game", "half")), &bytes[..bytes.len() / 2]).unwrap();
        bytes[40] ^= 1;
        fs::write(folder.0.join(name.replace("game", "flipped")), bytes).unwrap();
    }
    folder.write("broken.toml", "attributes.A = 'B'");
    folder.write("a.scenario", "spawn a");
    for (arguments, lines, code, cause) in [
        ("repl rules --load missing.save", "", 1, "cannot read missing.save"),
        ("repl rules --load half.save", "", 1, "half.save: truncated"),
        ("repl rules --load flipped.save", "", 1, "flipped.save: corrupted"),
        ("repl rules --load game.recording", "", 1, "this is a statblock recording, not a statblock world"),
        ("repl broken.toml --load game.save", "", 1, "broken.toml:1:17"),
        ("repl a.scenario --load game.save", "", 1, "`--load` takes rules"),
        ("repl --load game.save", "", 2, "<PATH>"),
        ("repl rules --adapt", "", 2, "--load"),
        ("repl rules --load game.save", ":history", 1, "needs an entity"),
        ("repl rules --load game.save", ":history bridge_trol", 1, "did you mean `Bridge_troll`?"),
        ("repl rules --load game.save", "despawn e0\n:history e0", 1, "despawned"),
        ("replay game.recording --at 7", "", 1, "has 6 steps, so `--at` takes 0 to 6"),
        ("replay game.recording --at x", "", 2, "invalid value 'x'"),
        ("replay game.recording game.recording --at 1", "", 2, "cannot be used with"),
        ("replay half.recording --at 1", "", 1, "half.recording: truncated"),
        ("replay flipped.recording --at 1", "", 1, "flipped.recording: corrupted"),
    ] {
        let run = typed(&folder, arguments, lines);
        assert!(run.code == code && run.err.contains(cause), "{arguments}: {run:?}");
    }
}

#[test]
fn a_replay_reaches_the_step_that_needs_the_games_own_code_but_not_the_next() {
    let rules = "vitals.Health = 9\ncalculations.Aim.native = true
        effects.Shot.on_apply = [{ damage = 1, calculation = 'Aim' }]";
    let mut world = World::new(Rules::from_toml(rules).unwrap());
    world.register("Aim", |context: &CalculationContext<'_>| Ok(context.input())).unwrap();
    world.start_recording(Checks::EveryStep);
    let target = world.spawn();
    world.apply(target, "Shot").unwrap();
    let folder = game("debugging-native");
    fs::write(folder.0.join("native"), world.stop_recording().unwrap().to_bytes()).unwrap();
    let run = typed(&folder, "replay native --at 1", "expect e0.Health == 9");
    assert!(run.code == 0 && run.err.contains("warning:") && run.err.contains("`Aim`"), "{run:?}");
    let run = typed(&folder, "replay native --at 2", "");
    assert!(run.code == 1 && run.err.contains("step 1: the states differ"), "{run:?}");
}

#[test]
fn a_repl_without_a_save_keeps_a_history_too() {
    let lines = "spawn t Troll\napply t Slow => immune\napply t Slow => immune\n:history t";
    let run = typed(&game("debugging-plain"), "repl rules", lines);
    assert!(run.code == 0 && run.out.contains("0s  apply Slow, 2 times\n"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn tab_completes_the_names_of_a_save() {
    let folder = game("debugging-terminal");
    let mut command = folder.command("repl rules --load game.save");
    command.env("XDG_STATE_HOME", folder.0.join("state"));
    let mut talk = crate::talk::Talk::on_terminal(command);
    for (keys, answer) in
        [("print bri\thea\t\r", "Bridge_troll.Health = 85"), (":history bri\t\r", "Refusals on")]
    {
        // The editor asks for bracketed pastes when it starts to read a line.
        talk.until("\u{1b}[?2004h");
        talk.send(keys);
        talk.until(answer);
    }
}
