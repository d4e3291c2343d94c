//! The import of tags, attribute DataTables and CurveTables.

use std::fs;

use statblock::{Layer, Severity, UnrealImport};

use super::*;

pub(super) fn import(files: &[(&str, &str)]) -> UnrealImport {
    files.iter().fold(UnrealImport::new(), |import, (name, text)| import.file(name, text))
}

/// Asserts what the result says and what the warnings are, and gives its text.
#[track_caller]
pub(super) fn assert_imports(import: &UnrealImport, expected: &str, warnings: &[&str]) -> String {
    let (toml, diagnostics) = import.convert();
    let graver = diagnostics.iter().filter(|found| found.severity() != Severity::Note);
    assert_eq!(graver.map(Diagnostic::message).collect::<Vec<_>>(), warnings);
    let toml = toml.unwrap();
    assert_says([Layer::new().file("out.toml", &toml)], expected);
    toml
}

#[test]
fn tags_are_read_however_their_lines_are_written() {
    let text = r#"; a comment
        [/Script/GameplayTags.GameplayTagsList]
        +GameplayTagList=(Tag="A.Plus",DevComment="Stop, \"now\" (or never)")
        GameplayTagList=(Tag="A.Bare", DevComment="He said "no", 止まれ")
        .gameplaytaglist = ( DevComment="Tag=\"Decoy\"\nC:\dir" , Tag = A.Turned )
        +GameplayTagList=(Tag="A.Path",DevComment="C:\dir\")
        +GameplayTagList=(Tag="A.Gone")
        -GameplayTagList=(Tag="A.Gone")
        +GameplayTagList=(Tag="A.Plus",DevComment="") ; again"#;
    for bytes in [text.into(), utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)] {
        let expected = "tags = ['A.Plus', 'A.Bare', 'A.Turned', 'A.Path']";
        let toml = assert_imports(&UnrealImport::new().file("Tags.INI", bytes), expected, &[]);
        for comment in
            [r#"Stop, "now" (or never)"#, r#"He said "no", 止まれ"#, r#"Tag="Decoy" C:\dir"#, r"C:\dir\"]
        {
            assert!(toml.contains(&format!(" # {comment}\n")), "{toml}");
        }
    }
}

#[test]
fn a_line_can_allow_its_own_warning() {
    let ini = "+GameplayTagList=(Tag=\"A.B\")
               +GameplayTagList=(Tag=\"a.C\") # allow: altered
               +GameplayTagList=(Tag=\"a.D\")";
    let warnings = ["`a.D` is imported as `A.D`"];
    assert_imports(&import(&[("tags.ini", ini)]), "tags = ['A.B', 'A.C', 'A.D']", &warnings);
}

#[test]
fn a_comment_stays_a_comment() {
    let text = "GameplayTagList=(Tag=\"A\u{202e}\",DevComment=\"\u{1b}[2J\\n] attributes.X = 1\")";
    let toml = assert_imports(&import(&[("a.ini", text)]), "tags = [\"A\\u202e\"]", &[]);
    assert!(!toml.contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn redirects_lead_to_the_end_of_their_chain_in_any_file() {
    let pairs =
        [("Oldest", "Old"), ("Old", "state.new"), ("Lost", ""), ("X", "Y"), ("Y", "X"), ("State", "Z")];
    let lines = pairs
        .map(|(old, new)| format!("+GameplayTagRedirects=(OldTagName=\"{old}\",NewTagName=\"{new}\")\n"));
    let files = [("a.ini", &*lines.concat()), ("b.csv", "---,Tag,DevComment\n0,State.New,\n1,STATE.Other,x")];
    let expected =
        "tags = ['State.New', 'State.Other']\nrenames.tags = { Oldest = 'State.New', Old = 'State.New' }";
    let warnings = [
        "the redirect of `Lost` is not imported",
        "the redirect of `X` is not imported",
        "the redirect of `Y` is not imported",
        "the redirect of `State` is not imported",
        "`STATE.Other` is imported as `State.Other`",
    ];
    assert_imports(&import(&files), expected, &warnings);
}

#[test]
fn tags_that_are_left_behind_are_warned_of() {
    let text = "+GameplayTagList=(Tag=\"Cleared\")\n!GameplayTagList=ClearArray\n+GameplayTagList=(Tag=\"A\")
                +GameplayTagTableList=/Game/Tags.Tags\n[Other]\n+GameplayTagList=(Tag=\"B\")";
    assert_imports(
        &import(&[("a.ini", text)]),
        "tags = ['A']",
        &["what this line declares is not imported"; 2],
    );
}

#[test]
fn an_attribute_keeps_its_set_only_if_it_must() {
    let files = [
        ("a.csv", "---,BaseValue\nHero.Armour,1\nHero.Max Health,\"500.000000\"\nHero.Speed,2"),
        ("b.csv", "Name;BASEVALUE\nCar.speed;3,5\nhero.speed;2\nHero_Speed;4"),
    ];
    let expected =
        "attributes = { Armour = 1, Max_Health = 500, Hero_Speed = 2, Car_speed = 3.5, Hero_Speed_2 = 4 }";
    assert_imports(&import(&files), expected, &[]);
}

#[test]
fn a_row_of_totals_is_warned_of() {
    let table = import(&[("a.csv", "---,BaseValue\nS.A,1\nTotal,1")]);
    let warning = "`Total` looks like a remark, but is read as a definition";
    assert_imports(&table, "attributes = { A = 1, Total = 1 }", &[warning]);
}

#[test]
fn bounds_come_only_on_request() {
    let table = import(&[("a.csv", "---,BaseValue,MinValue,MaxValue\nS.A,500,0,1\nS.B,5,0,9\nS.C,1,3,2")]);
    assert_imports(&table, "attributes = { A = 500, B = 5, C = 1 }", &[]);
    assert_eq!(table.convert().1[0].message(), "columns are not imported: MinValue, MaxValue");
    let expected =
        "[attributes]\nA = { base = 500, min = 0, max = 1 }\nB = { base = 5, min = 0, max = 9 }\nC = 1";
    let warnings =
        ["the bounds of `S.A` turn its base of 500 into 1", "the bounds of `S.C` are not imported"];
    assert_imports(&table.bounds(true), expected, &warnings);
}

#[test]
fn curves_get_names_that_formulas_can_call() {
    let table = import(&[("c.csv", "---,5,1\nDamage.Fire,2,1\nDamage Fire,4,\nmin,5,5\n2H,6,6\nEmpty,,")]);
    let expected = "[curves]
                    Damage_Fire = { points = [[5, 4]], interpolation = 'step' }
                    Damage_Fire_2 = { points = [[1, 1], [5, 2]], interpolation = 'step' }
                    _min = { points = [[1, 5], [5, 5]], interpolation = 'step' }
                    _2H = { points = [[1, 6], [5, 6]], interpolation = 'step' }";
    assert_imports(&table.stepped(true), expected, &["`Empty` is not imported"]);
}

#[test]
fn groups_become_kits_that_fall_back_on_the_default() {
    let files = [
        ("c.csv", "---,1\nDefault.S.Power,10\nOgre.S.Power,40\nogre.S.Rage,7"),
        ("a.csv", "---,BaseValue\nS.Power,3\nS.Level,2"),
    ];
    let expected = "attributes = { Level = 2, Power = 'Default_S_Power(Level)', Rage = 0 }
                    kits.Ogre.base = { Power = 'Ogre_S_Power(Level)', Rage = 'ogre_S_Rage(Level)' }
                    curves.Default_S_Power.points = [[1, 10]]
                    curves.Ogre_S_Power.points = [[1, 40]]
                    curves.ogre_S_Rage.points = [[1, 7]]";
    assert_imports(&import(&files), expected, &["the `BaseValue` of `S.Power` is not imported"]);

    let expected = "attributes = { Level = 'Default_S_Level(Level_2)', Level_2 = 1 }
                    curves.Default_S_Level.points = [[1, 1]]";
    assert_imports(&import(&[("c.csv", "---,1\nDefault.S.Level,1")]), expected, &[]);
}

#[test]
fn errors_name_their_place_and_leave_no_rules() {
    for (name, text, expected) in [
        ("a.ini", "\n+GameplayTagList=(Tag=\"A\",DevComment=\"cut", "a.ini:2:1: error: cannot read this"),
        ("a.ini", "+GameplayTagList=(Tag=\"A\" DevComment=\"\")", "a.ini:1:1: error: cannot read this"),
        ("a.ini", "+GameplayTagList=(Tag=\"A..B\")", "a.ini:1:1: error: `A..B` is not a valid name"),
        ("a.ini", "", "rules: error: these files hold nothing to import"),
        ("a.uasset", "", "a.uasset: error: the import does not read this kind of file"),
        ("a.csv", "Kit,Power\nA,1", "a.csv: error: this file has no header"),
        ("a.csv", "---,Price\nSword,1", "a.csv:A1: error: this table holds neither"),
        ("a.csv", "---,BaseValue\nS.A,1\nS.a,2", "a.csv:A3: error: `S.a` is given twice"),
        ("a.csv", "---,1,2\nA,1,2\nA,1,3", "a.csv:A3: error: `A` is given twice"),
        ("a.csv", "---,1,2o\nA,1,2", "a.csv:C1: error: `2o` is not a number"),
        ("a.csv", "---,1,n/a\nA,1,2", "a.csv:C1: error: `n/a` is not a number"),
        ("a.csv", "---,BaseValue\nS.A,inf", "a.csv:B2: error: `inf` is not a number"),
    ] {
        let (toml, diagnostics) = import(&[(name, text)]).convert();
        let errors: Vec<_> = diagnostics.iter().filter(|found| found.severity() == Severity::Error).collect();
        assert!(
            toml.is_none() && errors.len() == 1 && errors[0].to_string().starts_with(expected),
            "{errors:?}"
        );
    }
}

#[test]
fn damaged_files_are_imported_or_blamed() {
    let mut imported = 0;
    let examples = ["DefaultGameplayTags.ini", "Attributes.csv", "Curves.csv"];
    let examples = examples.map(|name| repository("examples/unreal").join(name));
    for path in
        examples.into_iter().chain(["CT_Spells.json", "native_redirect.ini", "DT_Loot.csv"].map(input))
    {
        let name = path.to_str().unwrap();
        for bytes in mutations(&fs::read(&path).unwrap(), 300) {
            let (toml, diagnostics) = UnrealImport::new().bounds(true).file(name, bytes).convert();
            let errors: Vec<_> =
                diagnostics.iter().filter(|found| found.severity() == Severity::Error).collect();
            assert_eq!(toml.is_some(), errors.is_empty());
            assert!(errors.iter().all(|error| error.file() != "the imported rules"), "{errors:?}");
            imported +=
                usize::from(toml.is_some_and(|toml| loads_or_explains(Layer::new().file("a.toml", toml))));
        }
    }
    assert!((1..1800).contains(&imported), "{imported}");
}
