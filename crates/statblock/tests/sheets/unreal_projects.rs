//! The import of files as real projects have them.

use statblock::{Severity, UnrealImport};

use super::unreal::{assert_imports, import};
use super::*;

const CLASSES: &str = "attributes = { Level = 1, Might = 0 }
                       kits.Archer.base.Might = 'Archer_Core_Might(Level)'
                       kits.Brute.base.Might = 'Brute_Core_Might(Level)'
                       curves.Archer_Core_Might.points = [[1, 4], [10, 13]]
                       curves.Brute_Core_Might.points = [[1, 9], [10, 27]]";
const ZAP: &str = "curves.Zap.points = [[1, 3], [10, 21]]";

fn import_inputs(names: &[&str]) -> UnrealImport {
    names.iter().fold(UnrealImport::new(), |import, name| import.file(name, fs::read(input(name)).unwrap()))
}

#[track_caller]
fn assert_remarks(import: &UnrealImport, text: &str) {
    let remarks = import.convert().1;
    assert!(remarks.iter().any(|remark| remark.to_string().contains(text)), "{text}: {remarks:#?}");
}

#[test]
fn a_table_of_one_class_says_what_it_becomes() {
    let archer = import_inputs(&["classes/CT_Archer.csv"]);
    let expected = "attributes = { Level = 1, Might = 0 }
                    kits.Stats.base.Might = 'Stats_Core_Might(Level)'
                    curves.Stats_Core_Might.points = [[1, 4], [10, 13]]";
    assert_imports(&archer, expected, &[]);
    assert_remarks(&archer, "these curves become the kit `Stats`, not `Archer`");
    assert_remarks(&archer, "`--kit-from-file`");
    assert_remarks(&archer, "`Might` is 0 for all but the kits that set it");
    assert_imports(&archer.kit_from_file(true), &expected.replace("Stats", "Archer"), &[]);
}

#[test]
fn tables_that_disagree_become_a_kit_each() {
    let both = import_inputs(&["classes/CT_Archer.csv", "classes/CT_Brute.csv"]);
    assert_imports(&both, CLASSES, &[]);
    assert_remarks(&both, "these curves become the kit `Brute`");
    assert_imports(&both.kit_from_file(true), CLASSES, &[]);
    assert_imports(&UnrealImport::new().folder(input("classes")), CLASSES, &[]);
}

#[test]
fn only_the_tables_of_a_disputed_group_are_classes() {
    let files = [
        ("All.csv", "---,1\nDefault.S.Might,1\nOgre.S.Might,8"),
        ("CT_Archer.csv", "---,1\nStats.S.Might,4\nDamage,2\nXp,5"),
        ("Brute.json", r#"[{"Name":"Stats.S.Might","1":9},{"Name":"Damage","1":3},{"Name":"Xp","1":5}]"#),
        ("Mage.csv", "---,1\nStats.S.Might,4"),
    ];
    let expected = "attributes = { Level = 1, Might = 'Default_S_Might(Level)' }
                    [kits]
                    Archer.base.Might = 'Archer_S_Might(Level)'
                    Brute.base.Might = 'Brute_S_Might(Level)'
                    Mage.base.Might = 'Mage_S_Might(Level)'
                    Ogre.base.Might = 'Ogre_S_Might(Level)'
                    [curves]
                    Default_S_Might.points = [[1, 1]]
                    Ogre_S_Might.points = [[1, 8]]
                    Archer_S_Might.points = [[1, 4]]
                    Brute_S_Might.points = [[1, 9]]
                    Mage_S_Might.points = [[1, 4]]
                    Archer_Damage.points = [[1, 2]]
                    Brute_Damage.points = [[1, 3]]
                    Xp.points = [[1, 5]]";
    assert_imports(&import(&files), expected, &[]);
    let warning = "these curves become a kit for each group, not the kit `All`";
    assert_imports(&import(&files).kit_from_file(true), expected, &[warning]);
}

#[test]
fn json_says_what_csv_would() {
    assert_imports(&import_inputs(&["CT_Spells.json"]), &ZAP.replace("Zap", "Spells_Zap"), &[]);
    let sparse =
        r#"[{"10": 21, "name": "Zap", "1.0": "3"}, {"Name": "B", "1": 1.25e1, "1.500": -2, "10": null}]"#;
    let expected = format!("{ZAP}\ncurves.B.points = [[1, 12.5], [1.5, -2]]");
    assert_imports(&UnrealImport::new().file("a.JSON", utf16(sparse, u16::to_le_bytes)), &expected, &[]);
    let files = [
        ("a.json", r#"[{"Name": "S.Speed", "BaseValue": 1.250, "bCanStack": false}]"#),
        (
            "b.json",
            r#"[{"Name": "0", "Tag": "A.B", "DevComment": ""}, {"Name": "1", "Tag": {"TagName": "C"}}]"#,
        ),
    ];
    assert_imports(&import(&files), "tags = ['A.B', 'C']\nattributes.Speed = 1.25", &[]);
}

#[test]
fn a_mistake_in_json_has_its_line() {
    for (text, expected) in [
        ("[\n{\"Name\": \"A\",\n\"1\": \"x\"}]", "a.json:3:6: error: `x` is not a number"),
        ("[\n{\"Name\": \"A\", \"1\": 1,\n\"1.0\": 2}]", "a.json:3:1: error: this row has `1` twice"),
        ("[{\"Name\": \"A\", \"1\": 1},\n{\"1\": 2}]", "a.json:2:7: error: `2` belongs to no name"),
        ("[\n{\"Name\" 1}]", "a.json:2:9: error: this is not valid JSON: expected `:`"),
        ("[\n3]", "a.json:2:1: error: this is not a row"),
        ("{}", "a.json:1:1: error: this file is not a list of rows"),
        ("[]", "a.json: error: this file has no rows with a `Name`"),
    ] {
        let broken = import(&[("a.json", text)]);
        assert_eq!(broken.convert().0, None);
        assert_remarks(&broken, expected);
    }
}

#[test]
fn the_corner_may_hold_anything() {
    assert_imports(&import_inputs(&["blank_corner.csv"]), ZAP, &[]);
    for text in [
        "Level,1,10\nZap,3,21",
        "0,1,10\nZap,3,21",
        "\"\";1;10\r\nZap;3,0;21",
        "X;1;10,0\nZap;3;21",
        "Spells\n\n\t1\t10\nZap\t3\t21",
        "Spells, 2026\n---;1;10\nZap;3;21",
    ] {
        assert_imports(&import(&[("a.csv", text)]), ZAP, &[]);
    }
    let files = [("a.csv", "Attribute,BaseValue\nS.A,2"), ("b.csv", ",Tag\n0,T"), ("c.csv", ",1\nC,2")];
    assert_imports(&import(&files), "tags = ['T']\nattributes.A = 2\ncurves.C.points = [[1, 2]]", &[]);
    assert_remarks(&import(&[("a.csv", "Bolt,1,10\nZap,3,21")]), "the row `Bolt` is read as the header");
    assert_remarks(&import(&[("a.csv", ",1,10\n,3,21")]), "error: this file has no header");
}

#[test]
fn a_redirect_declares_a_tag_that_no_file_lists() {
    let native = import_inputs(&["native_redirect.ini"]);
    assert_imports(
        &native,
        "tags = ['Native.Name', 'State.Wet']\nrenames.tags.'Old.Name' = 'Native.Name'",
        &[],
    );
    assert_remarks(&native, "`Native.Name` is declared as a tag");

    let lines = [("A", "B"), ("B", "Cpp.Tag"), ("C", "cpp.tag"), ("D", ""), ("E", "None"), ("F", "x..y")]
        .map(|(old, new)| format!("+GameplayTagRedirects=(OldTagName=\"{old}\",NewTagName=\"{new}\")\n"));
    let expected = "tags = ['Cpp.Tag']\nrenames.tags = { A = 'Cpp.Tag', B = 'Cpp.Tag', C = 'Cpp.Tag' }";
    let lost = ["D", "E", "F"].map(|old| format!("the redirect of `{old}` is not imported"));
    assert_imports(&import(&[("a.ini", &lines.concat())]), expected, &lost.each_ref().map(String::as_str));
}

#[test]
fn repeats_fold_into_a_count_and_hide_nothing() {
    let loops = "+GameplayTagRedirects=(OldTagName=\"Loop\",NewTagName=\"Loop\")";
    let (toml, remarks) = import_inputs(&["hidden_warnings.ini"]).file("more.ini", loops).convert();
    assert!(toml.unwrap().contains("\"Old.Name\" = \"Native.Name\""));
    let mut expected = vec!["`Native.Name` is declared as a tag, since a redirect leads to it".to_owned()];
    expected.extend((0..=10).map(|index| format!("`UI.N{index}` is imported as `Ui.N{index}`")));
    expected[11] += ", and 189 more like it";
    expected.push("the redirect of `Loop` is not imported".into());
    assert_eq!(remarks.iter().map(Diagnostic::message).collect::<Vec<_>>(), expected);

    let empty_rows: String = (0..300).map(|index| format!("E{index},\n")).collect();
    let losses = import(&[("a.csv", &format!("---,1\nA,1\n{empty_rows}Total,1"))]);
    assert_remarks(&losses, "`E199` is not imported\n");
    assert_remarks(&losses, "`E200` is not imported, and 99 more like it");
    assert_remarks(&losses, "`Total` looks like a remark");
}

#[test]
fn a_tag_may_be_spelt_as_a_struct() {
    assert_imports(&import_inputs(&["DT_Loot.csv"]), "tags = ['Loot.Axe']", &[]);
    let table = r#"---,Tag
                   0,(TagName=A)
                   1,"(GameplayTags=((TagName=""B""),(TagName=""C.D"")))"
                   2,"(TagName="""")"
                   3,"(TagName=""None"")""#;
    assert_imports(
        &import(&[("a.csv", table)]),
        "tags = ['A', 'B', 'C.D']",
        &["this row is not imported"; 2],
    );
    assert_remarks(&import(&[("a.csv", "---,Tag\n0,(X=1)")]), "a.csv:B2: error: `(X=1)` is not a tag");
}

#[test]
fn tags_in_windows_1252_are_read_with_a_warning() {
    let ini = UnrealImport::new().file("a.ini", b"+GameplayTagList=(Tag=\"B\xe4r\")");
    assert_imports(&ini, "tags = ['Bär']", &["this file is not UTF-8, so it is read as Windows-1252"]);
}

#[test]
fn a_folder_gives_its_files_and_names_those_of_no_use() {
    let files: [(&str, &[u8]); 6] = [
        ("Config/Tags.ini", b"+GameplayTagList=(Tag=\"A\")"),
        ("Data/Curves.csv", b"---,1,10\nZap,3,21"),
        ("Data/Items.csv", b"---,Price\nAxe,3"),
        ("Data/Old.xls", b""),
        ("Data/Zap.uasset", b"\xc1\x83"),
        ("tool.json", b"{}"),
    ];
    let path = folder("project", &files);
    let (toml, remarks) = UnrealImport::new().stepped(true).folder(&path).convert();
    let expected = format!("tags = ['A']\n{ZAP}\ncurves.Zap.interpolation = 'step'");
    assert_says([Layer::new().file("out.toml", toml.unwrap())], &expected);
    let named = remarks.iter().map(|remark| (Path::new(remark.file()).to_owned(), remark.severity()));
    let expected = [
        ("Data/Old.xls", Severity::Note),
        ("Data/Items.csv", Severity::Warning),
        ("tool.json", Severity::Warning),
    ];
    assert_eq!(named.collect::<Vec<_>>(), expected.map(|(name, severity)| (path.join(name), severity)));

    assert_remarks(&UnrealImport::new().folder(folder("assets", &files[4..5])), "has no files to import");
}
