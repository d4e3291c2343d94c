//! `statblock run --html` and `statblock sim`, as a user runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const DUEL: &str = "use squad\nspawn a Ranger\nspawn b Rogue\nset a Health 20\nset b Health 20\n";

/// An empty folder but for the examples that the manual uses, and `duel.scenario`.
fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(folder.join("examples/rules")).unwrap();
    for name in ["gym.scenario", "balance.scenario", "rotation.scenario", "rules/balance.toml"] {
        let file = format!("examples/{name}");
        fs::write(folder.join(&file), in_repository(&file)).unwrap();
    }
    fs::write(folder.join("duel.scenario"), DUEL).unwrap();
    folder
}

fn in_repository(file: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file)).unwrap()
}

/// Its standard output if it succeeds, and otherwise its standard error.
fn statblock(folder: &Path, arguments: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_statblock"));
    let output =
        command.args(arguments.split(' ')).current_dir(folder).env("NO_COLOR", "1").output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!err.contains("panicked"), "{err}");
    if output.status.success() { Ok(out) } else { Err(err) }
}

#[test]
fn the_manual_of_sim_shows_what_it_prints() {
    let (manual, folder) = (in_repository("docs/sim.md"), folder("sim-manual"));
    assert!(manual.contains(&in_repository("examples/balance.scenario")));
    assert!(manual.contains(in_repository("examples/rotation.scenario").rsplit("\n\n").next().unwrap()));
    let blocks = manual.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.split("$ statblock ").skip(1)).collect();
    assert!(examples.len() >= 10);
    for example in examples {
        let (arguments, shown) = example.split_once('\n').unwrap();
        let printed = statblock(&folder, arguments).unwrap();
        let is_shown = match shown.contains("...\n") {
            true => shown.split("...\n").all(|part| printed.contains(part)),
            false => printed == shown,
        };
        assert!(is_shown, "`{arguments}` prints\n{printed}");
    }
    assert!(fs::read_to_string(folder.join("duel.html")).unwrap().contains("<h1>fencer against witch</h1>"));
}

#[test]
fn merged_parts_give_the_same_files_as_one_run() {
    let folder = folder("sim-parts");
    let run = |arguments: &str| statblock(&folder, arguments);
    let sim = |more: &str| {
        run(&format!("sim duel.scenario --side a --side b --sweep attributes.Damage.base=9,11 {more}"))
            .unwrap()
    };
    let whole = sim("--seeds 30 --threads 3 --part whole.json --csv whole.csv --html whole.html");
    sim("--seeds 1..7 --threads 1 --part 1.json");
    sim("--seeds 8..30 --part 2.json");
    assert_eq!(
        run("sim --merge 2.json 1.json --part merged.json --csv merged.csv --html merged.html"),
        Ok(whole)
    );
    for extension in ["json", "csv", "html"] {
        let read = |name: &str| fs::read(folder.join(name).with_extension(extension)).unwrap();
        assert_eq!(read("whole"), read("merged"));
    }
    let refusal = run("sim --merge 1.json whole.json --csv bad.csv").unwrap_err();
    assert!(refusal.contains("whole.json") && refusal.contains("1..7 would count twice"), "{refusal}");
    assert!(!folder.join("bad.csv").exists());
    assert!(run("sim --merge 1.json --limit 5").unwrap_err().contains("cannot be used with"));
}

#[test]
fn a_shown_fight_can_be_run_and_drawn() {
    let folder = folder("sim-show");
    let fight = statblock(&folder, "sim duel.scenario --side a --side b --show 3").unwrap();
    fs::write(folder.join("fight.scenario"), fight).unwrap();
    assert!(statblock(&folder, "run fight.scenario --html fight.html").unwrap().contains("is killed by"));
    assert!(fs::read_to_string(folder.join("fight.html")).unwrap().contains("data-name=\"State.Dead\""));
}

#[test]
fn a_search_and_a_ranking_write_their_files_and_refuse_what_does_not_go_with_them() {
    let folder = folder("sim-solve");
    let sim =
        |more: &str| statblock(&folder, &format!("sim duel.scenario --side a --side b --seeds 30 {more}"));
    let solve = "--solve attributes.Damage.base=9..11:1";
    let questions = [
        (solve.to_owned(), "at which a wins 50%"),
        (format!("{solve} --wins b=0.25"), "at which b wins 25%"),
        (format!("{solve} --lasts 2.5"), "at which a mean fight lasts 2.5s"),
        ("--worth b --gain Damage=9".to_owned(), "What a gain is worth to b"),
    ];
    for (question, heading) in questions {
        assert!(sim(&format!("{question} --csv out.csv --html out.html")).unwrap().contains(heading));
        assert!(fs::read_to_string(folder.join("out.html")).unwrap().contains(heading));
        assert!(fs::read_to_string(folder.join("out.csv")).unwrap().ends_with(",30\n"));
    }
    let refusals = [
        (format!("{solve} --wins a=60"), "from 0% to 100%"),
        (format!("{solve} --wins a=60% --lasts 3"), "cannot be used with"),
        (format!("{solve} --part out.json"), "cannot be used with"),
        (format!("{solve} --gain Damage=1"), "cannot be used with"),
        ("--worth a --lasts 3".to_owned(), "cannot be used with"),
        ("--wins a=60% --part out.json".to_owned(), "--wins"),
        ("--gain Damage=1 --show 1".to_owned(), "cannot be used with"),
        ("--wins a=60%".to_owned(), "--solve"),
        ("--gain Damage=1".to_owned(), "--worth"),
    ];
    for (arguments, words) in refusals {
        let refusal = sim(&arguments).unwrap_err();
        assert!(refusal.contains(words), "{arguments}: {refusal}");
    }
}

#[test]
fn no_output_replaces_an_input_or_is_refused_only_after_the_fights() {
    let folder = folder("outputs");
    let refusals = [
        ("run duel.scenario --html ./duel.scenario", "named twice"),
        ("sim duel.scenario --csv duel.scenario", "named twice"),
        ("sim duel.scenario --csv out --html out", "named twice"),
        (
            "sim duel.scenario --side a --side b --seeds 1000000000 --csv missing/out.csv",
            "a folder that exists",
        ),
        ("sim duel.scenario", "needs two sides"),
    ];
    for (arguments, words) in refusals {
        let refusal = statblock(&folder, arguments).unwrap_err();
        assert!(refusal.contains(words), "{arguments}: {refusal}");
    }
    assert_eq!(fs::read_to_string(folder.join("duel.scenario")).unwrap(), DUEL);
}

#[test]
fn a_page_holds_every_case_even_if_one_fails() {
    let folder = folder("html");
    let case = |title, health| format!("## {title}\n```scenario\n{DUEL}expect a.Health == {health}\n```\n");
    fs::write(folder.join("cases.md"), case("Wrong", 1) + &case("Right", 20)).unwrap();
    statblock(&folder, "run cases.md --json --html cases.html").unwrap_err();
    let page = fs::read_to_string(folder.join("cases.html")).unwrap();
    assert!(
        page.contains("Wrong</h2>\n<p class=\"sb-failed\">")
            && page.contains("Right</h2>\n<p class=\"sb-passed\">")
    );

    let manual = in_repository("docs/report.md");
    statblock(&folder, manual.lines().find_map(|line| line.strip_prefix("statblock ")).unwrap()).unwrap();
    assert!(fs::read_to_string(folder.join("gym.html")).unwrap().contains("Time under each status"));
}
