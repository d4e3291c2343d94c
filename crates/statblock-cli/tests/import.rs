//! `statblock import`, and tables in the other commands.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const IMPORT: &str = "import DefaultGameplayTags.ini Attributes.csv Curves.csv";

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: PathBuf) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// A new folder with the files of an example.
fn copy_of(example: &str, name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("import").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    for file in fs::read_dir(repository(example)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.join(file.file_name())).unwrap();
    }
    folder
}

/// Whether it succeeded, its output and its errors.
fn run(folder: &Path, arguments: &str) -> (bool, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_statblock"));
    let output =
        command.args(arguments.split(' ')).current_dir(folder).env("NO_COLOR", "1").output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.success(), out, err)
}

#[test]
fn the_manual_shows_the_example_files() {
    for (page, example) in [("docs/sheets.md", "examples/sheets"), ("docs/from-unreal.md", "examples/unreal")]
    {
        let page = read(repository(page));
        for file in fs::read_dir(repository(example)).unwrap().map(Result::unwrap) {
            assert!(page.contains(&format!("\n{}```", read(file.path()))), "{file:?}");
        }
    }
}

#[test]
fn the_manual_shows_what_is_imported_and_what_is_not() {
    let (page, folder) = (read(repository("docs/from-unreal.md")), copy_of("examples/unreal", "manual"));
    let (succeeded, out, err) = run(&folder, IMPORT);
    assert!(succeeded && page.contains(IMPORT) && page.contains(&format!("```toml\n{out}```")), "{out}{err}");
    let notes: Vec<_> = err.lines().filter(|line| !line.is_empty() && !line.starts_with(' ')).collect();
    assert!(page.contains(&format!("```text\n{}\n```", notes.join("\n"))), "{err}");
    fs::write(folder.join("out.toml"), out).unwrap();
    assert_eq!(run(&folder, "check out.toml"), (true, "0 errors, 0 warnings\n".into(), String::new()));
}

#[test]
fn the_manual_shows_a_mistake_in_a_table() {
    let folder = copy_of("examples/sheets", "mistake");
    fs::write(folder.join("kits.csv"), "Kit;Level;Max Health\nOgre;8;1.250\n").unwrap();
    let (succeeded, _, err) = run(&folder, "check attributes.csv curves.csv kits.csv");
    assert!(
        !succeeded
            && read(repository("docs/sheets.md")).contains(&format!("```text\n{}\n```", err.trim_end())),
        "{err}"
    );
}

#[test]
fn the_program_reads_workbooks() {
    let (succeeded, _, err) = run(&repository("crates/statblock/tests/fixtures/v1"), "check balance.xlsx");
    assert!(succeeded, "{err}");
}

#[test]
fn options_reach_the_import() {
    let (_, out, _) = run(&repository("examples/unreal"), &format!("{IMPORT} --bounds --step"));
    assert!(
        out.contains("MoveSpeed = { base = 6.5, min = 0, max = 20 }") && out.contains("\"step\""),
        "{out}"
    );
}

#[test]
fn a_folder_stands_for_its_files() {
    let folder = copy_of("crates/statblock/tests/sheets/inputs/classes", "classes");
    let (succeeded, out, err) = run(&folder, "import .");
    assert!(succeeded && out.contains("[kits.Archer.base]") && out.contains("[kits.Brute.base]"), "{err}");
    assert!(run(&folder, "import CT_Archer.csv --kit-from-file").1.contains("[kits.Archer.base]"));
    assert!(run(&folder, "import . -o CT_Brute.csv --force").2.contains("is one of the files to import"));
    for _ in 0..2 {
        assert!(run(&folder, "import . -o rules.toml --force").0);
        assert_eq!(read(folder.join("rules.toml")), out);
    }
}

#[test]
fn a_file_is_replaced_only_on_request_and_only_by_rules() {
    let folder = copy_of("examples/unreal", "output");
    let (_, rules, _) = run(&folder, IMPORT);
    assert!(run(&folder, &format!("{IMPORT} -o new.toml")).0);
    assert_eq!(read(folder.join("new.toml")), rules);

    fs::write(folder.join("mine.toml"), "# mine").unwrap();
    fs::write(folder.join("bad.csv"), "---,BaseValue\nSet.A,much").unwrap();
    for (arguments, cause) in [
        ("-o mine.toml", "mine.toml exists; to replace it, add --force"),
        ("bad.csv -o mine.toml --force", "bad.csv:B2: error: `much` is not a number"),
        ("absent.csv -o mine.toml --force", "cannot read absent.csv"),
        ("-o ./Curves.csv --force", "is one of the files to import"),
        ("-o absent/new.toml", "cannot write absent/new.toml"),
    ] {
        let (succeeded, out, err) = run(&folder, &format!("{IMPORT} {arguments}"));
        assert!(!succeeded && out.is_empty() && err.contains(cause), "{arguments}: {err}");
        assert_eq!(read(folder.join("mine.toml")), "# mine");
    }
    assert!(run(&folder, &format!("{IMPORT} -o mine.toml --force")).0);
    assert_eq!(read(folder.join("mine.toml")), rules);
}
