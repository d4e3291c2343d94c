//! Makes the copy of a workbook that calamine reads: the elements that hold cells, and nothing else.
//!
//! Calamine sets no limit on what it unpacks, copies a font into every style that uses it, and looks for strings and
//! styles only under their usual names. The copy is within the limits, has no fonts, and uses those names.

use std::io::Write;

use quick_xml::Writer;
use quick_xml::events::{BytesStart, BytesText, Event};
use quick_xml::name::LocalName;
use rawzip::{CompressionMethod, ZipArchiveWriter};

use super::archive::{Archive, attribute, damaged, opened};
use crate::base::limits;
use crate::load::file::{Refusal, refusal};

/// What is kept of one kind of part.
struct Outline {
    /// The element in which calamine looks for the others.
    root: &'static str,
    elements: &'static [&'static str],
}

const STRINGS: Outline = Outline { root: "sst", elements: &["si", "r", "t", "rPh"] };
const STYLES: Outline = Outline { root: "styleSheet", elements: &["numFmts", "numFmt", "cellXfs", "xf"] };
const SHEET: Outline = Outline {
    root: "sheetData",
    elements: &["row", "c", "v", "f", "is", "r", "t", "rPh", "mergeCells", "mergeCell"],
};
const PACKAGE_LINKS: &str = r#"<Relationships>
    <Relationship Id="book" Type="/relationships/officeDocument" Target="workbook.xml"/>
</Relationships>"#;

pub(super) struct Trimmed {
    /// A workbook whose sheets are called `0`, `1` and so on.
    pub bytes: Vec<u8>,
    /// The real name of each sheet. Charts, and sheets whose name begins with `#`, are left out.
    pub sheet_names: Vec<String>,
    /// Whether the program that wrote the workbook left its formulas for the next program to work out.
    pub awaits_calculation: bool,
}

pub(super) fn trim(name: &str, bytes: &[u8]) -> Result<Trimmed, Refusal> {
    let mut archive = Archive::open(name, bytes)?;
    let main = archive.links("")?.into_values().find(|link| link.kind == "officeDocument");
    let main = main.ok_or_else(|| damaged(name, "it lists no sheets"))?.path;
    let links = archive.links(&main)?;
    let contents = Contents::read(&mut archive, &main)?;

    let mut parts = vec![("_rels/.rels".to_owned(), Vec::from(PACKAGE_LINKS))];
    for (kind, outline) in [("sharedStrings", &STRINGS), ("styles", &STYLES)] {
        if let Some(link) = links.values().find(|link| link.kind == kind) {
            parts.push((format!("{kind}.xml"), copy(&mut archive, &link.path, outline)?));
        }
    }
    let mut sheet_names = Vec::new();
    let mut sheet_list = String::new();
    let mut sheet_links = String::new();
    for (sheet, id) in contents.sheets {
        let link = links.get(&id).ok_or_else(|| damaged(name, &format!("the sheet `{sheet}` is missing")))?;
        if link.kind == "worksheet" && !sheet.trim_start().starts_with('#') {
            let index = sheet_names.len();
            parts.push((format!("{index}.xml"), copy(&mut archive, &link.path, &SHEET)?));
            sheet_list += &format!(r#"<sheet name="{index}" r:id="{index}"/>"#);
            sheet_links += &format!(r#"<Relationship Id="{index}" Type="worksheet" Target="{index}.xml"/>"#);
            sheet_names.push(sheet);
        }
    }
    parts.push(("workbook.xml".into(), format!("<workbook>{sheet_list}</workbook>").into()));
    parts.push((
        "_rels/workbook.xml.rels".into(),
        format!("<Relationships>{sheet_links}</Relationships>").into(),
    ));
    let bytes = pack(parts).map_err(|error| damaged(name, &error.to_string()))?;
    Ok(Trimmed { bytes, sheet_names, awaits_calculation: contents.awaits_calculation })
}

/// What the main part of a workbook says.
#[derive(Default)]
struct Contents {
    /// The name of each, and the id of its link.
    sheets: Vec<(String, String)>,
    awaits_calculation: bool,
}

impl Contents {
    fn read(archive: &mut Archive<'_>, path: &str) -> Result<Self, Refusal> {
        let name = archive.name;
        let mut contents = Self::default();
        archive.walk(path, |event| {
            if let Some(settings) = opened(&event, "calcPr") {
                let flag = attribute(settings, "fullCalcOnLoad");
                contents.awaits_calculation = matches!(flag.as_deref(), Some("1" | "true"));
            } else if let Some(sheet) = opened(&event, "sheet") {
                let title = attribute(sheet, "name").filter(|title| title.len() <= limits::NAME_BYTES);
                let entry = title.zip(attribute(sheet, "id"));
                contents.sheets.push(entry.ok_or_else(|| damaged(name, "a sheet has no valid name"))?);
                check_count(name, contents.sheets.len(), limits::SHEETS, "sheets")?;
            }
            Ok(())
        })?;
        Ok(contents)
    }
}

fn copy(archive: &mut Archive<'_>, path: &str, outline: &Outline) -> Result<Vec<u8>, Refusal> {
    let name = archive.name;
    let is_kept = |element: LocalName<'_>| outline.elements.contains(&element.into_inner());
    let mut writer = Writer::new(format!("<{}>", outline.root).into_bytes());
    let mut census = Census::default();
    archive.walk(path, |event| {
        let written = match event {
            Event::Start(element) if is_kept(element.local_name()) => {
                census.count(name, &element)?;
                write_start(element, &mut writer)
            }
            Event::End(element) if is_kept(element.local_name()) => writer.write_event(Event::End(element)),
            Event::Text(_) | Event::GeneralRef(_) => writer.write_event(event),
            Event::CData(text) => writer.write_event(Event::Text(BytesText::new(&text.into_inner()))),
            _ => Ok(()),
        };
        written.map_err(|error| damaged(name, &error.to_string()))
    })?;
    let mut xml = writer.into_inner();
    xml.extend(format!("</{}>", outline.root).bytes());
    Ok(xml)
}

/// Calamine drops the `<v>` of an `inlineStr` cell, and cannot tell a formula that gave no text from one without a
/// result. So every cell with text of its own becomes a `str` cell, whose value is empty until it states another.
fn write_start(element: BytesStart<'_>, writer: &mut Writer<Vec<u8>>) -> std::io::Result<()> {
    let is_cell = element.local_name().into_inner() == "c";
    if !is_cell || !matches!(attribute(&element, "t").as_deref(), Some("str" | "inlineStr")) {
        return writer.write_event(Event::Start(element));
    }
    let mut cell = BytesStart::new(element.name().into_inner()).with_attributes([("t", "str")]);
    if let Some(address) = attribute(&element, "r") {
        cell.push_attribute(("r", &*address));
    }
    writer.write_event(Event::Start(cell))?;
    writer.write_event(Event::Empty(BytesStart::new("v")))
}

/// Counts the elements that calamine keeps in memory.
#[derive(Default)]
struct Census {
    strings: usize,
    styles: usize,
}

impl Census {
    fn count(&mut self, name: &str, element: &BytesStart<'_>) -> Result<(), Refusal> {
        match element.local_name().into_inner() {
            "si" => self.strings += 1,
            "xf" => self.styles += 1,
            "numFmt" => {
                // Calamine copies a format into every style that uses it, and counts open brackets in one byte.
                let format = attribute(element, "formatCode").unwrap_or_default();
                check_count(name, format.len(), limits::NUMBER_FORMAT_BYTES, "bytes in a number format")?;
                check_count(
                    name,
                    format.matches('[').count(),
                    u8::MAX.into(),
                    "brackets in a number format",
                )?;
            }
            _ => {}
        }
        check_count(name, self.strings, limits::CELLS, "texts")?;
        check_count(name, self.styles, limits::CELL_STYLES, "cell styles")
    }
}

fn check_count(name: &str, count: usize, limit: usize, things: &str) -> Result<(), Refusal> {
    if count <= limit {
        return Ok(());
    }
    Err(refusal(
        name,
        &format!("this workbook has more than {limit} {things}"),
        "split it, or save its sheets as CSV",
    ))
}

fn pack(parts: Vec<(String, Vec<u8>)>) -> Result<Vec<u8>, rawzip::Error> {
    let mut zip = ZipArchiveWriter::new(Vec::new());
    for (path, xml) in parts {
        let (mut entry, config) =
            zip.new_file(&*path).compression_method(CompressionMethod::STORE).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(&xml)?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor)?;
    }
    zip.finish()
}
