//! The zip archive of XML parts that a workbook is, unpacked within a limit.

use std::collections::BTreeMap;

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};

use crate::limits;
use crate::load::file::{Refusal, refusal};

pub(super) struct Package<'a> {
    name: &'a str,
    archive: &'a ZipSliceArchive<&'a [u8]>,
    /// By path, in lower case.
    parts: BTreeMap<String, ZipFileHeaderRecord<'a>>,
    /// Bytes that may still be unpacked. Sizes in the archive are not believed.
    allowance: usize,
}

/// A step through an XML part. Names are without their namespace.
pub(super) enum Step<'a> {
    Open(&'a str, Element<'a>),
    Text(&'a str),
    Close(&'a str),
}

pub(super) struct Element<'a>(&'a BytesStart<'a>);

impl Element<'_> {
    pub(super) fn get(&self, name: &str) -> Option<String> {
        // The check for repeated attributes takes quadratic time.
        let mut attributes = self.0.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let attribute = attributes.find(|attribute| attribute.key.local_name().into_inner() == name)?;
        Some(attribute.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
    }
}

/// A part that another refers to.
pub(super) struct Link {
    /// Such as `worksheet`.
    pub kind: String,
    pub path: String,
}

pub(super) fn open<'a>(name: &str, bytes: &'a [u8]) -> Result<ZipSliceArchive<&'a [u8]>, Refusal> {
    if bytes.starts_with(&[0xd0, 0xcf, 0x11, 0xe0]) {
        let message = "this workbook has a password, or is in the old xls format";
        return Err(refusal(name, message, "save it as xlsx, without a password"));
    }
    ZipArchive::from_slice(bytes).map_err(|_| damaged(name, "it is not a whole zip archive"))
}

pub(super) fn damaged(name: &str, cause: &str) -> Refusal {
    let help = "open it in a spreadsheet program, and save it as xlsx";
    refusal(name, &format!("this is not a readable xlsx workbook: {cause}"), help)
}

impl<'a> Package<'a> {
    pub(super) fn new(name: &'a str, archive: &'a ZipSliceArchive<&'a [u8]>) -> Result<Self, Refusal> {
        let (mut parts, mut entries) = (BTreeMap::new(), archive.entries());
        while let Some(entry) =
            entries.next_entry().map_err(|_| damaged(name, "its list of parts is damaged"))?
        {
            let path = String::from_utf8_lossy(entry.file_path().as_ref()).replace('\\', "/");
            parts.insert(path.to_ascii_lowercase(), entry);
        }
        Ok(Self { name, archive, parts, allowance: limits::UNPACKED_BYTES })
    }

    /// What the part at `path` refers to, by id. The package itself has the empty path.
    pub(super) fn links(&mut self, path: &str) -> Result<BTreeMap<String, Link>, Refusal> {
        let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let (name, mut links) = (self.name, BTreeMap::new());
        self.walk(&format!("{folder}_rels/{file}.rels"), |step| {
            if let Step::Open("Relationship", link) = step
                && let [Some(id), Some(kind), Some(target)] =
                    ["Id", "Type", "Target"].map(|key| link.get(key))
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

    pub(super) fn walk(
        &mut self,
        path: &str,
        mut visit: impl FnMut(Step<'_>) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let bytes = self.unpack(path)?;
        let malformed = || damaged(self.name, &format!("`{path}` is not well-formed XML"));
        let mut reader = quick_xml::Reader::from_str(str::from_utf8(&bytes).map_err(|_| malformed())?);
        reader.config_mut().expand_empty_elements = true;
        let mut depth = 0;
        loop {
            match reader.read_event().map_err(|_| malformed())? {
                Event::Start(_) if depth == limits::NESTING => return Err(malformed()),
                Event::Start(start) => {
                    depth += 1;
                    visit(Step::Open(start.local_name().into_inner(), Element(&start)))?;
                }
                Event::End(end) => {
                    depth = depth.saturating_sub(1);
                    visit(Step::Close(end.local_name().into_inner()))?;
                }
                Event::Text(text) => visit(Step::Text(&text.xml10_content()))?,
                Event::CData(text) => visit(Step::Text(&text.xml10_content()))?,
                // Entities that a document defines itself are never expanded.
                Event::GeneralRef(entity) => match entity.resolve_char_ref().map_err(|_| malformed())? {
                    Some(c) => visit(Step::Text(c.encode_utf8(&mut [0; 4])))?,
                    None => {
                        let text = quick_xml::escape::resolve_xml_entity(&entity.xml10_content());
                        visit(Step::Text(text.ok_or_else(malformed)?))?;
                    }
                },
                Event::Eof if depth == 0 => return Ok(()),
                Event::Eof => return Err(malformed()),
                _ => {}
            }
        }
    }

    fn unpack(&mut self, path: &str) -> Result<Vec<u8>, Refusal> {
        let part = self.parts.get(&path.to_ascii_lowercase());
        let part = part.ok_or_else(|| damaged(self.name, &format!("it has no `{path}`")))?;
        let broken = || damaged(self.name, &format!("`{path}` is damaged"));
        let too_large = || {
            let message = format!("this workbook unpacks to more than {} MiB", limits::UNPACKED_BYTES >> 20);
            refusal(self.name, &message, "split it, or begin the names of sheets that hold no rules with `#`")
        };
        let packed = self.archive.get_entry(part.wayfinder()).map_err(|_| broken())?.data();
        let bytes = match part.compression_method() {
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
        if rawzip::crc32(&bytes) == part.crc32() { Ok(bytes) } else { Err(broken()) }
    }
}
