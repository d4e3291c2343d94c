//! Unpacks the XML parts of a workbook within the limits.
//!
//! The zip reader inside calamine refuses an archive that misstates the size of a part, so a more lenient one is used.

use std::collections::BTreeMap;

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};

use crate::base::limits;
use crate::load::file::{COMPOUND_FILE_MARK, Refusal, refusal};
use crate::load::text::{self, Legacy};

pub(super) struct Archive<'a> {
    pub name: &'a str,
    zip: ZipSliceArchive<&'a [u8]>,
    /// By path, in lower case.
    parts: BTreeMap<Vec<u8>, Part>,
    /// Bytes that may still be unpacked. Sizes in the archive are not believed.
    allowance: usize,
}

struct Part {
    place: ZipArchiveEntryWayfinder,
    compression: CompressionMethod,
    checksum: u32,
}

/// A part that another refers to.
pub(super) struct Link {
    /// Such as `worksheet`.
    pub kind: String,
    pub path: String,
}

pub(super) fn damaged(name: &str, cause: &str) -> Refusal {
    let help = "open it in a spreadsheet program, and save it as xlsx";
    refusal(name, &format!("this is not a readable xlsx workbook: {cause}"), help)
}

/// `name` is without its namespace.
pub(super) fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    // The check for repeated attributes takes quadratic time.
    let mut attributes = element.attributes();
    let mut attributes = attributes.with_checks(false).map_while(Result::ok);
    let attribute = attributes.find(|attribute| attribute.key.local_name().into_inner() == name)?;
    Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

/// The element that an event opens, if it has this name.
pub(super) fn opened<'e>(event: &'e Event<'_>, name: &str) -> Option<&'e BytesStart<'e>> {
    match event {
        Event::Start(element) if element.local_name().into_inner() == name => Some(element),
        _ => None,
    }
}

impl<'a> Archive<'a> {
    pub(super) fn open(name: &'a str, bytes: &'a [u8]) -> Result<Self, Refusal> {
        if bytes.starts_with(COMPOUND_FILE_MARK) {
            let message = "this workbook has a password, or is in the old xls format";
            return Err(refusal(name, message, "save it as xlsx, without a password"));
        }
        let zip =
            ZipArchive::from_slice(bytes).map_err(|_| damaged(name, "it is not a whole zip archive"))?;
        let mut parts = BTreeMap::new();
        let mut entries = zip.entries();
        while let Some(entry) =
            entries.next_entry().map_err(|_| damaged(name, "its list of parts is damaged"))?
        {
            let part = Part {
                place: entry.wayfinder(),
                compression: entry.compression_method(),
                checksum: entry.crc32(),
            };
            parts.insert(normalized(entry.file_path().as_ref()), part);
        }
        Ok(Self { name, zip, parts, allowance: limits::UNPACKED_BYTES })
    }

    /// What the part at `path` refers to, by id. The archive itself has the empty path.
    pub(super) fn links(&mut self, path: &str) -> Result<BTreeMap<String, Link>, Refusal> {
        let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let name = self.name;
        let mut links = BTreeMap::new();
        self.walk(&format!("{folder}_rels/{file}.rels"), |event| {
            if let Some(link) = opened(&event, "Relationship")
                && let [Some(id), Some(kind), Some(target)] =
                    ["Id", "Type", "Target"].map(|key| attribute(link, key))
            {
                // Each link keeps a copy of the folder.
                if folder.len() > limits::NAME_BYTES || links.len() > 10 * limits::SHEETS {
                    return Err(damaged(name, "its parts are too many, or their paths too long"));
                }
                let path =
                    target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), str::to_owned);
                links.insert(id, Link { kind: kind.rsplit('/').next().unwrap_or_default().to_owned(), path });
            }
            Ok(())
        })?;
        Ok(links)
    }

    /// An empty element comes as a start and an end.
    pub(super) fn walk(
        &mut self,
        path: &str,
        mut visit: impl FnMut(Event<'_>) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let bytes = self.unpack(path)?;
        let malformed = || damaged(self.name, &format!("`{path}` is not well-formed XML"));
        let xml = text::decode(&bytes, Legacy::Refused);
        if xml.fault.is_some() {
            return Err(malformed());
        }
        let mut reader = Reader::from_str(&xml.text);
        reader.config_mut().expand_empty_elements = true;
        let mut depth = 0;
        loop {
            let event = reader.read_event().map_err(|_| malformed())?;
            match event {
                Event::Start(_) if depth == limits::NESTING => return Err(malformed()),
                Event::Start(_) => depth += 1,
                Event::End(_) => depth = depth.saturating_sub(1),
                // Entities that a document defines itself are never expanded.
                Event::GeneralRef(ref entity)
                    if !entity.is_char_ref() && resolve_xml_entity(&entity.xml10_content()).is_none() =>
                {
                    return Err(malformed());
                }
                Event::Eof if depth == 0 => return Ok(()),
                Event::Eof => return Err(malformed()),
                _ => {}
            }
            visit(event)?;
        }
    }

    fn unpack(&mut self, path: &str) -> Result<Vec<u8>, Refusal> {
        let name = self.name;
        let broken = || damaged(name, &format!("`{path}` is damaged"));
        let too_large = || {
            let message = format!("this workbook unpacks to more than {} MiB", limits::UNPACKED_BYTES >> 20);
            refusal(name, &message, "split it, or begin the names of sheets that hold no rules with `#`")
        };
        let part = self.parts.get(&normalized(path.as_bytes()));
        let part = part.ok_or_else(|| damaged(name, &format!("it has no `{path}`")))?;
        let packed = self.zip.get_entry(part.place).map_err(|_| broken())?.data();
        let bytes = match part.compression {
            CompressionMethod::STORE => packed.to_vec(),
            CompressionMethod::DEFLATE => {
                decompress_to_vec_with_limit(packed, self.allowance).map_err(|error| {
                    if error.status == TINFLStatus::HasMoreOutput { too_large() } else { broken() }
                })?
            }
            _ => return Err(broken()),
        };
        // Many sheets may share one part that is slow to unpack and comes to nothing.
        self.allowance = self.allowance.checked_sub(bytes.len().max(packed.len())).ok_or_else(too_large)?;
        if rawzip::crc32(&bytes) == part.checksum { Ok(bytes) } else { Err(broken()) }
    }
}

fn normalized(path: &[u8]) -> Vec<u8> {
    path.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() }).collect()
}
