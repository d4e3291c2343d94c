//! The kinds of rule file, and how their bytes become text.

use std::path::Path;
use std::sync::Arc;

use super::diagnostic::{Diagnostic, Level};
use super::report::Source;
use crate::limits;
use crate::names::Name;

/// Why a whole file cannot be read.
pub(super) type Refusal = Box<Diagnostic>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Toml,
    Csv,
    Workbook,
}

impl Kind {
    pub(super) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "toml" => Some(Self::Toml),
            "csv" | "tsv" => Some(Self::Csv),
            "xlsx" => Some(Self::Workbook),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum File {
    Toml(Source),
    Csv(Name, Arc<str>),
    Workbook(Name, Arc<[u8]>),
    Refused(Refusal),
}

impl File {
    /// A name without a known ending is taken for TOML.
    pub(super) fn new(name: &str, bytes: &[u8]) -> Self {
        let file = match Kind::of(Path::new(name)).unwrap_or(Kind::Toml) {
            Kind::Toml => decode(name, bytes, Legacy::Refused).map(|text| Self::toml(name, 1, &text)),
            Kind::Csv => decode(name, bytes, Legacy::Read).map(|text| Self::Csv(name.into(), text.into())),
            Kind::Workbook => check_size(name, bytes).map(|()| Self::Workbook(name.into(), bytes.into())),
        };
        file.unwrap_or_else(Self::Refused)
    }

    pub(super) fn toml(name: &str, first_line: usize, text: &str) -> Self {
        let text = Some(text.trim_start_matches('\u{feff}').into());
        Self::Toml(Source { name: name.into(), text, first_line })
    }

    /// For a build that reads no tables.
    pub(super) fn refusal_as_table(&self) -> Refusal {
        let help = "write it as TOML, which `Rules::to_toml` can do for you";
        match self {
            Self::Toml(Source { name, .. }) | Self::Csv(name, _) | Self::Workbook(name, _) => {
                refusal(name, "this build of statblock cannot read spreadsheets", help)
            }
            Self::Refused(error) => error.clone(),
        }
    }

    pub(super) fn name_and_text(&self) -> Option<(&str, &str)> {
        match self {
            Self::Toml(source) => Some((&source.name, source.text.as_deref()?)),
            Self::Csv(name, text) => Some((name, text)),
            Self::Workbook(..) | Self::Refused(_) => None,
        }
    }
}

/// What becomes of text that is not Unicode. TOML forbids it, and Excel's plain "CSV" is Windows-1252.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Legacy {
    Read,
    Refused,
}

/// The text of a file, without its byte order mark.
pub(super) fn decode(name: &str, bytes: &[u8], legacy: Legacy) -> Result<String, Refusal> {
    check_size(name, bytes)?;
    let not_text = || refusal(name, "this file is not UTF-8 text", "save it with the encoding UTF-8");
    let text = match bytes {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            let help = "save a spreadsheet as `.xlsx` or `.csv`, and keep that ending in its name";
            return Err(refusal(name, "this file is a workbook or an archive, not text", help));
        }
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes).ok_or_else(not_text)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes).ok_or_else(not_text)?,
        _ => match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            // With some UTF-8 in it, it is damaged or in another code page, and would turn to nonsense.
            Err(_) if legacy == Legacy::Read && bytes.utf8_chunks().all(|part| part.valid().is_ascii()) => {
                bytes.iter().copied().map(windows_1252).collect()
            }
            Err(invalid) => {
                let at = invalid.valid_up_to();
                return Err(Box::new(not_text().pointing(&String::from_utf8_lossy(bytes), 1, at..at)));
            }
        },
    };
    // As in UTF-16 without a mark.
    if let Some(at) = text.find('\0') {
        return Err(Box::new(not_text().pointing(&text, 1, at..at)));
    }
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect()
}

/// It differs from the first 256 code points in one block only.
fn windows_1252(byte: u8) -> char {
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    byte.checked_sub(0x80).and_then(|offset| FROM_0X80.chars().nth(offset.into())).unwrap_or(byte.into())
}

fn check_size(name: &str, bytes: &[u8]) -> Result<(), Refusal> {
    if bytes.len() <= limits::FILE_BYTES {
        return Ok(());
    }
    let message = format!("this file is larger than {} MiB", limits::FILE_BYTES >> 20);
    Err(refusal(name, &message, "split it into several files"))
}

pub(super) fn refusal(name: &str, message: &str, help: &str) -> Refusal {
    Box::new(Diagnostic::new(Level::Error, name, message, Some(help)))
}
