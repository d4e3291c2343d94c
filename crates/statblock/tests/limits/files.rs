//! Files of rules that are as large as they may be, and filled with what costs most.

use statblock::{Diagnostic, Layer, Rules, UnrealImport};

use crate::cap::cap;
use crate::repeat;

const LARGEST: usize = 16 << 20;

fn diagnostics(name: &str, text: &str) -> Vec<Diagnostic> {
    let (rules, found) = Rules::check([Layer::new().bytes(name, text)]);
    assert!(rules.is_none());
    found
}

#[track_caller]
fn refuses(name: &str, text: &str, message: &str) {
    let found = diagnostics(name, text);
    assert!(found[0].message().contains(message), "{}", found[0]);
}

#[test]
fn every_kind_of_file_has_the_same_largest_size() {
    cap!();
    let text = " ".repeat(LARGEST + 1);
    for name in ["a.toml", "a.csv", "a.xlsx"] {
        refuses(name, &text, "larger than 16 MiB");
    }
    assert!(UnrealImport::new().file("a.ini", text).convert().1[0].message().contains("larger than 16 MiB"));
}

#[cfg(unix)]
#[test]
fn a_file_is_not_read_past_the_largest_size() {
    cap!();
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.toml", std::process::id()));
    // It is one hole, and takes no room on the disk.
    std::fs::File::create(&path).unwrap().set_len(8 << 30).unwrap();
    let result = Rules::from_path(&path);
    std::fs::remove_file(path).unwrap();
    assert!(result.unwrap_err().to_string().contains("larger than 16 MiB"));
}

#[test]
fn words_signs_and_lines() {
    cap!();
    refuses("a.toml", &format!("tags = [{}]", ",".repeat(LARGEST - 9)), "more than 4000000 words");
}

#[test]
fn dots_in_keys() {
    cap!();
    for dots in [".a", ".1", " . 'a'"] {
        refuses(
            "a.toml",
            &repeat(50_000, |n| format!("k{n}{} = 1\n", dots.repeat(40))),
            "more than 500000 dots",
        );
    }
    // Those in comments, text and numbers cost nothing.
    let (dots, numbers) = (".".repeat(500_001), "0.5,".repeat(500_001));
    let text = format!("# {dots}\na = ['{dots}', {numbers}]\nb = [{}]", ",".repeat(3_000_000));
    refuses("a.toml", &text, "more than 4000000 words");
}

#[test]
fn unknown_keys() {
    cap!();
    let keys = repeat(30_000, |n| format!("{}{n} = 1\n", "k".repeat(200)));
    assert_eq!(diagnostics("a.toml", &format!("[effects.E]\n{keys}")).len(), 201);
}

#[test]
fn modifiers_and_triggers_of_an_effect() {
    cap!();
    for (key, most, item) in [
        ("modifiers", 1000, "{ attribute = 'A', add = 'magnitude' },"),
        ("triggers", 256, "{ on = 'damaged', cooldown = 1, do = [{ base = 'A', add = 1 }] },"),
    ] {
        let rules = |count| format!("attributes.A = 1\neffects.E.{key} = [{}]", item.repeat(count));
        Rules::from_toml(&rules(most)).unwrap();
        refuses("a.toml", &rules(most + 1), &format!("more than {most} {key}"));
    }
}

#[test]
fn a_table_of_empty_cells() {
    cap!();
    refuses("a.csv", &", ,,,,\r\n".repeat(LARGEST / 8), "no cells to read");
}

#[test]
fn filled_cells() {
    cap!();
    refuses("a.csv", &"1,1,1,1\n".repeat(LARGEST / 8), "more than 500000 filled cells");
}

#[test]
fn rows_down_to_the_header() {
    cap!();
    let table = |titles| "title\n".repeat(titles) + "Attribute,Base\nPower,1";
    Rules::from_layers([Layer::new().bytes("a.csv", table(99))]).unwrap();
    refuses("a.csv", &table(100), "no header");
}

#[test]
fn tags_with_their_parents_and_twins() {
    cap!();
    let tags = repeat(10_000, |n| format!("'T{n}{}',", ".a".repeat(100)));
    refuses("a.toml", &format!("tags = [{tags}]"), "more than 1000000 tags");
}

#[test]
fn mistakes_in_a_formula() {
    cap!();
    let sum = repeat(100, |n| format!("Gone{n} + "));
    assert_eq!(diagnostics("a.toml", &format!("attributes.A = '{sum} 1'")).len(), 8);
}
