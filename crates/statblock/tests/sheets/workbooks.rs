//! xlsx files.

use std::io::Write;

use rawzip::{CompressionMethod, ZipArchiveWriter};
use statblock::{Layer, Severity};

use super::*;
use crate::cap::cap;

/// Written by XlsxWriter, with a merged title, rich text, formulas, number formats and a chart.
const BALANCE: &[u8] = include_bytes!("../fixtures/v1/balance.xlsx");

const STYLES: &str = r#"<styleSheet>
    <numFmts><numFmt numFmtId="164" formatCode="dd\.\ mmm"/></numFmts>
    <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
    <cellXfs><xf numFmtId="0"/><xf numFmtId="16"/><xf numFmtId="164"/></cellXfs>
</styleSheet>"#;

/// Each sheet is its name, and the XML inside its `worksheet`.
fn workbook(strings: &str, sheets: &[(&str, &str)]) -> Vec<u8> {
    styled_workbook(STYLES, strings, sheets)
}

fn styled_workbook(styles: &str, strings: &str, sheets: &[(&str, &str)]) -> Vec<u8> {
    let link =
        |id: &str, kind: &str| format!(r#"<Relationship Id="{id}" Type="x/{kind}" Target="/xl/{id}.xml"/>"#);
    let (mut tabs, mut links) = (String::new(), link("strings", "sharedStrings") + &link("styles", "styles"));
    let mut parts = Vec::new();
    for (id, (name, xml)) in sheets.iter().enumerate() {
        tabs += &format!(r#"<sheet name="{name}" r:id="{id}"/>"#);
        links += &link(&id.to_string(), "worksheet");
        parts.push((format!("xl/{id}.xml"), format!("<x:worksheet>{xml}</x:worksheet>")));
    }
    parts.extend([
        ("_rels/.rels".into(), format!("<Relationships>{}</Relationships>", link("book", "officeDocument"))),
        ("xl/_rels/book.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        ("xl/book.xml".into(), format!("\u{feff}<workbook><sheets>{tabs}</sheets></workbook>")),
        ("xl/strings.xml".into(), format!("<sst>{strings}</sst>")),
        ("xl/styles.xml".into(), styles.into()),
    ]);
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (path, xml) in parts {
        let start = archive.new_file(path.as_str()).compression_method(CompressionMethod::STORE).start();
        let (mut entry, config) = start.unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(xml.as_bytes()).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

const STRINGS: &str = "<si><t>Kit</t><rPh><t>キット</t></rPh></si><si><t>Power</t></si>";

/// A table whose one kit has `cell` for its power.
fn sheet(cell: &str, after: &str) -> String {
    format!(
        r#"<sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>
           <row r="3"><c r="A3" t="inlineStr"><is><t>R&amp;&#68;</t></is></c>{cell}</row></sheetData>{after}"#
    )
}

fn book(cell: &str, after: &str) -> Layer {
    beside_stats("b.xlsx", workbook(STRINGS, &[("Kits", &sheet(cell, after))]))
}

#[test]
fn a_workbook_says_what_its_csv_files_would() {
    assert_says([Layer::new().bytes("balance.xlsx", BALANCE)], EXAMPLE);
    assert_says(
        [Layer::from_path(repository("crates/statblock/tests/fixtures/v1/balance.xlsx")).unwrap()],
        EXAMPLE,
    );
}

#[test]
fn a_stored_number_is_never_ambiguous() {
    assert_says([book("<c><v>1.125</v></c>", "")], &format!("{STATS}kits.'R&D'.base.Power = 1.125"));
}

#[test]
fn a_cell_with_its_own_text_is_read_once() {
    assert_says([Layer::from_path(input("inline_with_value.xlsx")).unwrap()], "attributes.Might = 7");
    for cell in [
        r#"<c t="inlineStr"><is><t>7</t></is><v>7</v></c>"#,
        r#"<c t="inlineStr"><v>7</v></c>"#,
        r#"<c t="str"><v><![CDATA[7]]></v></c>"#,
        "<c><v>7</v><extLst><ext>1</ext></extLst></c>",
    ] {
        assert_says([book(cell, "")], &format!("{STATS}kits.'R&D'.base.Power = 7"));
    }
}

#[test]
fn a_formula_that_was_never_worked_out_is_warned_of() {
    let layer = Layer::from_path(input("placeholder_zero.xlsx")).unwrap();
    let warning = assert_says_with_remark(layer, "attributes.Might = 0");
    assert_eq!((warning.code(), warning.cell()), (Some("uncalculated"), Some("B2")));
    // A spreadsheet program does not ask the next one to recalculate, so its 0 is a result.
    assert_says([book("<c><f>1-1</f><v>0</v></c>", "")], &format!("{STATS}kits.'R&D'.base.Power = 0"));
}

fn formatted(format: &str) -> Layer {
    let styles = STYLES.replace(r"dd\.\ mmm", format);
    let cells = sheet(r#"<c s="2"><v>0.5</v></c>"#, "");
    beside_stats("b.xlsx", styled_workbook(&styles, STRINGS, &[("Kits", &cells)]))
}

#[test]
fn elapsed_time_is_a_time() {
    let saved = Layer::from_path(input("elapsed_time.xlsx")).unwrap();
    for layer in ["[h]", "[mm]", "[Red][s].00"].map(formatted).into_iter().chain([saved]) {
        assert_eq!(only_diagnostic(layer).message(), "this cell holds a date or a time");
    }
    for format in ["[Red]0.0", "0.0&quot; s&quot;", r"0\ \m", "General", "0.0E+00"] {
        assert_says([formatted(format)], &format!("{STATS}kits.'R&D'.base.Power = 0.5"));
    }
}

#[test]
fn every_escape_is_decoded() {
    let strings = "<si><t>K_x0069_t</t></si><si><t>_x0009_Power_x000D__x000A_</t></si>";
    let xml = sheet(r#"<c t="str"><v>_x0037_</v></c>"#, "").replace("R&amp;&#68;", "B_x00E4_r_x005F_x0041_");
    let layer = beside_stats("b.xlsx", workbook(strings, &[("Kits", &xml)]));
    assert_says([layer], &format!("{STATS}kits.'Bär_x0041_'.base.Power = 7"));
}

#[test]
fn what_holds_no_rules_costs_nothing() {
    cap!();
    let font = format!(r#"<fonts><font><name val="{}"/></font></fonts>"#, "x".repeat(1 << 20));
    let styles =
        format!("<styleSheet>{font}<cellXfs>{}</cellXfs></styleSheet>", r#"<xf fontId="0"/>"#.repeat(4000));
    for size in ["A1:XFD1048576", "A1:ZZZZ99999999999", ""] {
        let xml = format!(r#"<dimension ref="{size}"/>{}"#, sheet("<c><v>1</v></c>", ""));
        let bytes = styled_workbook(&styles, STRINGS, &[("# Working", "<not even XML"), ("Kits", &xml)]);
        assert_says([beside_stats("b.xlsx", bytes)], &format!("{STATS}kits.'R&D'.base.Power = 1"));
    }
}

#[test]
fn a_formula_may_give_an_empty_cell() {
    let cells = r#"<c><v>1</v></c><c t="str"><f>""</f><v/></c><c t="str"><f>""</f></c>"#;
    assert_says([book(cells, "")], &format!("{STATS}kits.'R&D'.base.Power = 1"));
}

#[test]
fn errors_name_the_sheet_and_the_cell() {
    let merge = r#"<mergeCells><mergeCell ref="B3:B4"/></mergeCells>"#;
    for (cell, after, message) in [
        (r#"<c s="1"><v>45413</v></c>"#, "", "this cell holds a date or a time"),
        (r#"<c s="2"><v>45413</v></c>"#, "", "this cell holds a date or a time"),
        (r#"<c t="d"><v>2026-05-01</v></c>"#, "", "this cell holds a date or a time"),
        (r#"<c t="e"><f>1/0</f><v>#DIV/0!</v></c>"#, "", "this cell holds a spreadsheet's error"),
        ("<c><v>NaN</v></c>", "", "this cell holds a spreadsheet's error"),
        ("<c><f>1+1</f><v/></c>", "", "this cell's formula was saved without its result"),
        (r#"<c t="str"><v>1.125</v></c>"#, "", "`1.125` could be 1.125 or 1125"),
        ("<c><v>1</v></c>", merge, "this cell is merged with others"),
    ] {
        let error = only_diagnostic(book(cell, after));
        assert_eq!((error.file(), error.cell(), error.message()), ("b.xlsx[Kits]", Some("B3"), message));
    }
}

#[test]
fn a_sheet_without_a_header_is_noted() {
    let plans = r#"<row><c t="str"><v>More bosses</v></c></row>"#;
    let bytes = workbook(STRINGS, &[("Plans", plans), ("Kits", &sheet("<c><v>1</v></c>", ""))]);
    let note = only_diagnostic(beside_stats("b.xlsx", bytes));
    assert_eq!((note.severity(), note.file()), (Severity::Note, "b.xlsx[Plans]"));
}

#[test]
fn the_last_cell_of_a_sheet_costs_no_more_than_the_first() {
    let error = only_diagnostic(book(r#"<c><v>1</v></c><c r="XFD1048576"><v>2</v></c>"#, ""));
    assert_eq!(error.cell(), Some("XFD1048576"));
}

/// An archive whose first part is a run of spaces, packed by hand since packing this much takes seconds.
fn bomb() -> Vec<u8> {
    let mut packer = miniz_oxide::deflate::core::CompressorOxide::default();
    packer.set_format_and_level(miniz_oxide::DataFormat::Raw, 1);
    let mut block = vec![0; 1 << 16];
    let result = miniz_oxide::deflate::stream::deflate(
        &mut packer,
        &[b' '; 1 << 16],
        &mut block,
        miniz_oxide::MZFlush::Full,
    );
    let mut archive = ZipArchiveWriter::new(Vec::new());
    let start = archive.new_file("_rels/.rels").compression_method(CompressionMethod::DEFLATE).start();
    let (mut entry, config) = start.unwrap();
    entry.write_all(&block[..result.bytes_written].repeat(1 << 11)).unwrap();
    // The archive claims that the part is empty.
    let (_, descriptor) = config.wrap(Vec::new()).finish().unwrap();
    entry.finish(descriptor).unwrap();
    archive.finish().unwrap()
}

#[test]
fn damaged_and_hostile_workbooks_are_refused() {
    cap!();
    let one = |xml: &str| workbook(STRINGS, &[("Kits", xml)]);
    let long = format!("<si><t>{}</t></si>", "x".repeat(1 << 15));
    let blank = format!(r#"<si><t xml:space="preserve">{}</t></si>"#, " ".repeat(1 << 15));
    let mut flipped = one(&sheet("<c><v>7777</v></c>", ""));
    let at = flipped.windows(4).position(|bytes| bytes == b"7777").unwrap();
    flipped[at] = b'8';
    for (bytes, message) in [
        (b"Kit,Power\nA,1".to_vec(), "it is not a whole zip archive"),
        (BALANCE[..BALANCE.len() / 2].to_vec(), "it is not a whole zip archive"),
        (b"\xd0\xcf\x11\xe0".to_vec(), "has a password, or is in the old xls format"),
        (flipped, "`xl/0.xml` is damaged"),
        (one("<row>"), "is not well-formed XML"),
        (one("<row><c><v>&laughs;</v></c></row>"), "is not well-formed XML"),
        (one(&("<a>".repeat(99) + &"</a>".repeat(99))), "is not well-formed XML"),
        (
            one(r#"<row><c r="AAAAAAAAAAAAAAAA1"/></row>"#),
            "the sheet `Kits` is damaged (column number overflow)",
        ),
        (
            one(r#"<row><c t="s"><v>2</v></c></row>"#),
            "the sheet `Kits` is damaged (Cell string index not found",
        ),
        (
            workbook(&long, &[("A", &format!("<row>{}</row>", r#"<c t="s"><v>0</v></c>"#.repeat(600)))]),
            "16 MiB of text",
        ),
        (
            workbook(&blank, &[("A", &format!("<row>{}</row>", r#"<c t="s"><v>0</v></c>"#.repeat(600)))]),
            "16 MiB of text",
        ),
        (workbook(&"<si/>".repeat(500_001), &[]), "more than 500000 texts"),
        (styled_workbook(&"<xf/>".repeat(100_001), "", &[]), "more than 100000 cell styles"),
        (
            styled_workbook(&STYLES.replace("mmm", &"0".repeat(1024)), "", &[]),
            "1024 bytes in a number format",
        ),
        (
            styled_workbook(&STYLES.replace("dd", &"[".repeat(256)), "", &[]),
            "255 brackets in a number format",
        ),
        (workbook("", &[("A", ""); 1001]), "more than 1000 sheets"),
        (bomb(), "unpacks to more than 64 MiB"),
    ] {
        let error = only_diagnostic(Layer::new().bytes("b.xlsx", bytes));
        assert!(error.message().contains(message), "{message}: {error}");
    }
}

#[test]
fn damaged_workbooks_load_or_are_explained() {
    let xml = sheet(r#"<c r="B3" s="0"><f>A1</f><v>12.5</v></c>"#, r#"<mergeCell ref="A9:B9"/>"#);
    let inside =
        mutations(xml.as_bytes(), 400).map(|xml| workbook(STRINGS, &[("A", &String::from_utf8_lossy(&xml))]));
    let outcomes =
        inside.chain(mutations(BALANCE, 100)).map(|bytes| loads_or_explains(beside_stats("b.xlsx", bytes)));
    let loaded = outcomes.filter(|&loads| loads).count();
    assert!((1..500).contains(&loaded), "{loaded}");
}

fn rows_of_text(rows: &[&[&str]]) -> String {
    let cell = |text: &&str| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    let row = |cells: &&[&str]| format!("<row>{}</row>", cells.iter().map(cell).collect::<String>());
    format!("<sheetData>{}</sheetData>", rows.iter().map(row).collect::<String>())
}

#[test]
fn a_list_that_became_a_date_or_a_number_is_pointed_out() {
    let with = |cell: &str| {
        let xml = rows_of_text(&[&["Ability", "Cooldown"], &["A", "x"]]);
        let xml = xml.replace(r#"<c t="inlineStr"><is><t>x</t></is></c>"#, cell);
        only_diagnostic(beside_stats("b.xlsx", workbook("", &[("Spells", &xml)])))
    };
    assert!(with(r#"<c s="1"><v>39333</v></c>"#).help().unwrap().contains("write `[9, 8, 7]`"));
    assert!(with("<c><v>80120160</v></c>").help().unwrap().contains("write `[80, 120, 160]`"));
}

#[test]
fn notes_on_items_beside_a_table_of_kits_do_not_stop_the_load() {
    let kits = rows_of_text(&[&["Kit", "Power"], &["A", "1"]]);
    let items = |heading| rows_of_text(&[&["Item", heading], &["Rope", "2"]]);
    let book = |sheets: &[(&str, &str)]| beside_stats("b.xlsx", workbook("", sheets));
    let toml = format!("{STATS}kits.A.base.Power = 1\n");

    let warning = assert_says_with_remark(book(&[("Kits", &kits), ("Shop", &items("Price"))]), &toml);
    assert_eq!((warning.code(), warning.file()), (Some("skipped"), "b.xlsx[Shop]"));
    assert!(warning.message().ends_with("b.xlsx[Shop]:B1: unknown heading `Price`"), "{warning}");

    assert_says(
        [book(&[("Kits", &kits), ("Shop", &items("data.price"))])],
        &(toml + "items.Rope.data.price = 2"),
    );
    assert_eq!(only_diagnostic(book(&[("Shop", &items("Price"))])).severity(), Severity::Error);
}
