//! What is wrong or ambiguous in a table is said once, with its cell.

use statblock::{Layer, Rules, Severity};

use super::*;

#[test]
fn errors_name_the_cell() {
    for (text, cell, message) in [
        ("Kit;Power\nA;1.250", "B2", "`1.250` could be 1.25 or 1250"),
        ("Kit\tPower\nA\t1,250", "B2", "`1,250` could be 1.25 or 1250"),
        ("Kit,Power\nA,\"1,250\"", "B2", "`1,250` could be 1.25 or 1250"),
        ("Kit;Power\nA;0.5\nB;0,5\nC;2,500", "B4", "`2,500` could be 2.5 or 2500"),
        ("Kit;Power;Notes\nA;1.250;2.5", "B2", "`1.250` could be 1.25 or 1250"),
        ("Curve;1.000\nA;1", "B1", "`1.000` could be 1 or 1000"),
        ("Kit,Power\nA,(5)", "B2", "`(5)` could be an accountant's negative number or a formula"),
        ("Kit,Power\nA,10-20", "B2", "`10-20` could be a range or a formula"),
        ("Kit,Power\nA,2026-01-05", "B2", "`2026-01-05` could be a date or a formula"),
        ("Kit,Power\nA,1/5/26", "B2", "`1/5/26` could be a date or a formula"),
        ("Kit,Power\nA,#DIV/0!", "B2", "this cell holds a spreadsheet's error"),
        ("Kit,Power\n#N/A,1", "A2", "this cell holds a spreadsheet's error"),
        ("Kit,Power\nA,=B1*2", "B2", "this cell holds a spreadsheet's formula as text"),
        ("Kit,Power\nA,NaN", "B2", "unknown name `NaN`"),
        ("Title\n\nKit,Notes,Power\nA,\"two\nlines\",1\nB,,Powr * 2", "C5", "unknown name `Powr`"),
        ("sep=;\nKit;Powr\nA;1\nB;2", "B1", "unknown heading `Powr`"),
        ("Kit,health\nA,1", "B1", "`health` is a vital, and a kit sets attributes"),
        ("Kit,Power,POWER\nA,1,2", "C1", "`POWER` repeats the heading in B1"),
        ("Curve,1,1.0\nA,1,2", "C1", "`1.0` repeats the heading in B1"),
        ("Kit,Power,,MoveSpeed\nA,1,2,3\nB,1,2,3", "C2", "`2` has no heading"),
        ("Kit,Power\n,4", "B2", "`4` belongs to no name"),
        ("Kit,Power,MoveSpeed\nA,1,5,\nB,2,", "B2", "this row has more cells than the header"),
        ("Kit,Power\nA,1\nA,2", "A3", "`A` is defined twice"),
        ("Kit,Power\nA,1\nCurve,1", "A3", "`Curve` begins a second table"),
        ("Kit,auto_death\nA,maybe", "B2", "`maybe` is neither true nor false"),
        ("Kit,Effects\nA,Haste", "B2", "unknown effect `Haste`"),
        ("Kit,Power\nA,\"1\nB,2", "B2", "this quote is never closed"),
        ("Kit,Notes\nA,\"big\nB,\"small\"", "B2", "this quote is never closed"),
        ("Attribute,Min,Max\nA,2,1", "B2", "`min` (2) is above `max` (1)"),
        ("Curve,1,Interpolation\nA,1,cubic", "C2", "`interpolation` cannot be `cubic`"),
        ("Curve,1,2\nA,,", "A2", "this curve has no `points`"),
        (&format!("Kit{}Power\nA{0}x", ",".repeat(27)), "AB2", "unknown name `x`"),
    ] {
        let found = Rules::from_layers([beside_stats("t.csv", text)]).expect_err(text);
        let found: Vec<_> = found.diagnostics().iter().map(|found| (found.cell(), found.message())).collect();
        assert_eq!(found[0], (Some(cell), message), "{text}");
        // A curve whose one heading is refused has no points either.
        assert_eq!(found.len(), if text.starts_with("Curve;") { 2 } else { 1 }, "{found:?}");
    }
}

#[test]
fn an_error_shows_its_row_and_the_other_place() {
    let error = only_diagnostic(beside_stats("kits.csv", "Kit;Power;Move Sped\nA;1;2"));
    assert_eq!((error.line(), error.column()), (1, 3));
    let expected = "kits.csv:C1: error: unknown heading `Move Sped`
  1 | Kit | Power | Move Sped
    |               ^^^^^^^^^
  help: did you mean `MoveSpeed`?";
    assert_eq!(error.to_string(), expected);
    let twice = Layer::new().file("a.csv", "Attribute,Base\nA,1").file("b.toml", "attributes.A = 2");
    assert!(only_diagnostic(twice).help().unwrap().contains("also at a.csv:A2"));
}

#[test]
fn a_wide_row_is_shown_around_its_mistake() {
    let header: String =
        (0..300).map(|x| format!(",{}", if x == 150 { "oops".into() } else { x.to_string() })).collect();
    let error = only_diagnostic(Layer::new().file("c.csv", format!("Curve{header}\nA,1")));
    let line = error.source_line().unwrap();
    assert_eq!(error.cell(), Some("EV1"));
    assert!(line.starts_with("...") && line.contains("149 | oops | 151") && line.ends_with("..."), "{line}");
}

#[test]
fn a_heading_that_fits_two_attributes_is_ambiguous() {
    let layer = Layer::new().file("a.toml", "attributes = { HP = 1, Hp = 2 }").file("k.csv", "Kit,hp\nA,1");
    assert_eq!(only_diagnostic(layer).message(), "`hp` could be `HP` or `Hp`");
}

#[test]
fn rows_that_may_not_be_meant_as_they_are_read_give_warnings() {
    for (text, cell) in [
        ("A,1\nKit,Power\nZ,2", "A1"),
        ("Kit,Power\nA,1\nTotal,1", "A3"),
        ("Kit,Power\nA,1\nSource: the wiki,", "A3"),
    ] {
        let warning = only_diagnostic(beside_stats("t.csv", text));
        assert_eq!((warning.severity(), warning.cell()), (Severity::Warning, Some(cell)), "{text}");
    }
}

#[test]
fn a_header_of_no_known_kind_is_told_what_to_rename() {
    let table = |text| Layer::new().file("a.csv", text);
    for (layer, cell, remedy) in [
        (Layer::from_path(input("name_heading.csv")).unwrap(), "A1", "rename `Name` to"),
        (table("Monsters\nClass;Might\nBrute;1,5"), "A2", "rename `Class` to"),
        (table("Name\t1\t10\nZap\t3\t21"), "A1", "rename `Name` to"),
        (table(",Might\nBrute,9"), "B1", "head them"),
    ] {
        let error = only_diagnostic(layer);
        assert_eq!(error.cell(), Some(cell));
        assert!(
            error.help().unwrap().starts_with(&format!("{remedy} `Kit`, `Attribute`, `Curve`")),
            "{error}"
        );
    }
}

#[test]
fn a_file_that_cannot_be_read_is_the_only_one_blamed() {
    let many_cells = format!("Curve,1\n{}", "1,".repeat(500_000));
    for (bytes, message) in [
        (&b""[..], "this file has no cells to read"),
        (b"A,1\nB,2", "this file has no header"),
        (b"Name,Power\nA,1", "the heading `Name` does not say what this table holds"),
        (b"\xef\xbb\xbfKit,Power\nL\xf6we,2", "this file is not UTF-8 text"),
        (b"\xff\xfeK\0i", "this file is not UTF-8 text"),
        (b"K\0i\0t\0,\0", "this file is not UTF-8 text"),
        (b"Kit,Power\nB\xc3\xa4r,1\nL\xf6we,2", "this file is not UTF-8 text"),
        (b"PK\x03\x04", "this file is a workbook or an archive, not text"),
        (many_cells.as_bytes(), "this file has more than 500000 filled cells"),
        (&vec![b' '; (16 << 20) + 1], "this file is larger than 16 MiB"),
    ] {
        let error = only_diagnostic(Layer::new().file("a.toml", "attributes.A = 'B'").bytes("b.csv", bytes));
        assert_eq!((error.file(), error.message()), ("b.csv", message));
    }
}
