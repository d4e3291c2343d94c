//! `statblock names`. `.ci/editors` compiles what it writes in the other languages.

use std::process::Command;

use crate::{Folder, Run, repository};

fn names(language: &str) -> String {
    let run = repository().run(&format!("names --language {language} editors/tests/names.toml"));
    assert_eq!((run.code, &*run.err), (0, ""));
    run.out
}

#[test]
fn rust_constants_compile_and_a_slip_does_not() {
    let program =
        |constant: &str| format!("mod names;\nfn main() {{ print!(\"{{}}\", names::effects::{constant}); }}");
    let files =
        [("names.rs", &*names("rust")), ("good.rs", &program("SAY_HI")), ("slip.rs", &program("SAY_HO"))];
    let folder = Folder::new("names", &files);
    let compile = |file| {
        Run::of(Command::new("rustc").args(["--edition=2024", "-Dwarnings", file]).current_dir(&folder.0))
    };
    assert_eq!(compile("good.rs").err, "");
    assert_eq!(Run::of(&mut Command::new(folder.0.join("good"))).out, "say \"hi\"\\??/");
    assert!(compile("slip.rs").err.contains("cannot find value `SAY_HO`"));
}

#[test]
fn names_that_are_spelt_alike_all_get_a_suffix_of_their_own() {
    let rust = names("rust");
    let constants: Vec<&str> = rust.lines().filter(|line| line.contains("FIRE_BOLT")).collect();
    assert_eq!(constants.len(), 2);
    assert!(constants.iter().all(|line| line.contains("FIRE_BOLT__")), "{constants:?}");
    let more = Folder::new(
        "names-more",
        &[("a.toml", "effects = { 'Fire Bolt' = {}, Fire-Bolt = {}, FireBolt = {} }")],
    );
    let more = more.run("names --language rust .").out;
    assert!(constants.iter().all(|line| more.contains(line)), "{more}");
}

#[test]
fn each_language_has_its_spelling_and_avoids_its_words() {
    for (language, lines) in [
        (
            "c",
            ["#define NAMES_TAGS_STATE_DEAD \"State.Dead\"", "#define NAMES_EFFECTS_2ND_WIND \"2nd Wind\""],
        ),
        (
            "csharp",
            ["public const string Effects_ = \"Effects\";", "public const string ToString_ = \"ToString\";"],
        ),
        ("typescript", ["  StateDead: \"State.Dead\",", "  _2ndWind: \"2nd Wind\","]),
        ("gdscript", ["\tconst PI_ := \"Pi\"", "\tconst BRÛLURE := \"Brûlure\""]),
    ] {
        let text = names(language);
        assert!(lines.iter().all(|line| text.contains(line)), "{text}");
    }
}

#[test]
fn rules_with_an_error_give_no_constants() {
    let run =
        Folder::new("names-error", &[("a.toml", "items.A.effects = ['B']")]).run("names --language c .");
    assert!(run.code == 1 && run.out.is_empty() && run.err.contains("unknown effect `B`"), "{run:?}");
}
