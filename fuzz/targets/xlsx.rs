//! Workbooks. What does not begin as a zip archive is a list of parts, which is packed into one with true
//! checksums. A form feed ends each part, and its first line is its path.
#![no_main]

use std::io::Write;

use rawzip::{CompressionMethod, ZipArchive, ZipArchiveWriter};
use statblock_fuzz::{rules, seeds};

libfuzzer_sys::fuzz_target!(init: seeds::plant(make_seeds), |data: &[u8]| {
    if data.starts_with(b"PK") {
        rules::load_table("book.xlsx", data);
    } else if let Some(archive) = pack(data) {
        rules::load_table("book.xlsx", &archive);
    }
});

fn pack(parts: &[u8]) -> Option<Vec<u8>> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for part in parts.split(|&byte| byte == b'\x0c') {
        let Some(end) = part.iter().position(|&byte| byte == b'\n') else { continue };
        let path = String::from_utf8_lossy(&part[..end]);
        let (mut entry, config) =
            archive.new_file(&*path).compression_method(CompressionMethod::STORE).start().ok()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(&part[end + 1..]).ok()?;
        let (_, descriptor) = writer.finish().ok()?;
        entry.finish(descriptor).ok()?;
    }
    archive.finish().ok()
}

/// Each workbook as it is, and its parts with one sheet's cells at a time.
fn make_seeds() -> Vec<Vec<u8>> {
    let mut found = seeds::files(".xlsx");
    for book in found.clone() {
        let archive = ZipArchive::from_slice(&book).unwrap();
        let (mut entries, mut shared, mut sheets) = (archive.entries(), String::new(), Vec::new());
        while let Some(entry) = entries.next_entry().unwrap() {
            let path = String::from_utf8_lossy(entry.file_path().as_ref()).into_owned();
            let packed = archive.get_entry(entry.wayfinder()).unwrap().data();
            let xml = String::from_utf8(miniz_oxide::inflate::decompress_to_vec(packed).unwrap()).unwrap();
            if path.starts_with("xl/worksheets/sheet") {
                sheets.push((path, xml));
            } else if ["_rels/.rels", "workbook", "sharedStrings", "styles"]
                .iter()
                .any(|name| path.contains(name))
            {
                shared += &format!("{path}\n{xml}\x0c");
            }
        }
        for kept in 0..=sheets.len() {
            let parts = sheets.iter().enumerate().map(|(index, (path, xml))| {
                format!(
                    "{path}\n{}\x0c",
                    if kept == index || kept == sheets.len() { xml } else { "<worksheet/>" }
                )
            });
            let text = parts.collect::<String>() + &shared;
            found.push(text.replace("http://schemas.openxmlformats.org/", "").into_bytes());
        }
    }
    found
}
