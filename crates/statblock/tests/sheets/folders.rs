//! What a rules folder holds besides its rules.

use statblock::{Layer, Rules, Severity};

use super::*;

const MACROS: &[u8] = include_bytes!("inputs/macro_folder/attributes.xlsm");

#[test]
fn a_workbook_with_macros_is_read() {
    let expected = "attributes.Might = 7\nvitals.Health = 10";
    assert_says([Layer::from_path(input("macro_folder")).unwrap()], expected);
    assert_says([Layer::from_path(folder("macros", &[("a.XLSM", MACROS)])).unwrap()], "attributes.Might = 7");
}

#[test]
fn a_folder_loads_without_a_workbook_with_macros_that_does_not_fit() {
    for (name, workbook, cause) in
        [("exporter", MACROS, "`Might` is defined twice"), ("locked", b"\xd0\xcf\x11\xe0", "has a password")]
    {
        let path = folder(name, &[("a.csv", b"Attribute,Base\nMight,9"), ("tool.xlsm", workbook)]);
        let warning = assert_says_with_remark(Layer::from_path(&path).unwrap(), "attributes.Might = 9");
        assert_eq!(warning.code(), Some("skipped"));
        assert!(warning.file().ends_with("tool.xlsm") && warning.message().contains(cause), "{warning}");

        let by_name = Layer::from_path(path.join("tool.xlsm"));
        assert!(Rules::from_layers([by_name.unwrap().file("a.toml", "attributes.Might = 9")]).is_err());
    }
    assert!(Rules::from_path(folder("locked_alone", &[("tool.xlsm", b"\xd0\xcf\x11\xe0")])).is_err());
}

#[test]
fn a_mistake_elsewhere_is_not_blamed_on_a_workbook_with_macros() {
    let path = folder("slip", &[("a.toml", b"attributes.A = 'Mihgt'"), ("b.xlsm", MACROS)]);
    let error = only_diagnostic(Layer::from_path(path).unwrap());
    assert_eq!(error.help(), Some("did you mean `Might`?"));
}

#[test]
fn a_file_that_looks_like_a_table_is_skipped_with_a_note() {
    let tabs = fs::read(input("attributes_tabs.txt")).unwrap();
    for (name, bytes, remedy) in [
        ("attributes_tabs.txt", &tabs[..], "`.tsv`"),
        ("unicode.TXT", &utf16("Title\r\nKit\tA\r\nOgre\t2", u16::to_le_bytes), "`.tsv`"),
        ("kits.csv.txt", b"Kit;A\nB\xe4r;2", "`.csv`"),
        ("units.tab", b"Unit\tA\nOgre\t2", "`.tsv`"),
        ("curves", b"Curve,1,2\nA,1,2", "`.csv`"),
        ("old.xls", b"", "`.xlsx`"),
        ("binary.xlsb", b"PK", "`.xlsx`"),
        ("calc.ods", b"PK", "`.xlsx`"),
        ("mac.numbers", b"PK", "`.xlsx`"),
        ("CT_Spells.json", &fs::read(input("CT_Spells.json")).unwrap(), "`statblock import`"),
    ] {
        let path = folder("stray", &[("a.toml", b"attributes.A = 1"), (name, bytes)]);
        let note = assert_says_with_remark(Layer::from_path(&path).unwrap(), "attributes.A = 1");
        assert_eq!(note.severity(), Severity::Note);
        assert!(note.file().ends_with(name) && note.help().unwrap().contains(remedy), "{note}");

        fs::remove_file(path.join("a.toml")).unwrap();
        assert_eq!(Layer::from_path(path).unwrap_err().diagnostics()[1], note);
    }
}

#[test]
fn other_files_are_skipped_in_silence() {
    let files: [(&str, &[u8]); 7] = [
        ("a.toml", b"attributes.A = 1"),
        ("README.txt", b"Rules, and how to edit them\nFirst, read the manual.\n"),
        ("README.md", b"| Kit | A |\n|---|---|\n| Ogre | 2 |"),
        ("game.toml.txt", b"# one attribute, kit, or curve a line\nattributes.B = 1"),
        ("package.json", br#"{ "Name": "game" }"#),
        ("~$old.xls", b"owner"),
        ("level.dat", b"\0\xff\xfe,\x01"),
    ];
    assert_says([Layer::from_path(folder("others", &files)).unwrap()], "attributes.A = 1");
}

#[test]
fn a_table_under_another_name_is_told_its_ending() {
    let error = only_diagnostic(Layer::from_path(input("attributes_tabs.txt")).unwrap());
    assert_eq!(error.severity(), Severity::Error);
    assert!(error.help().unwrap().contains("`.tsv`"), "{error}");
    // TOML under such a name stays TOML, however much of it looks like a header.
    let toml = "attributes.A = 1 # for each, kit, or none\nattributes.B = 2";
    assert_says([Layer::new().file("game.toml.txt", toml)], toml);
}
