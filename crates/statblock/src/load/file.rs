//! The kinds of rule file.

use std::path::Path;
use std::sync::Arc;

use super::code::Code;
use super::diagnostic::{Diagnostic, Level};
use super::report::{Report, Source};
use super::text::{self, Legacy};
use super::tree::Place;
use crate::base::limits;
use crate::base::names::Name;

/// Why a whole file cannot be read.
pub(super) type Refusal = Box<Diagnostic>;

/// How an encrypted workbook begins, and one in the old xls format.
pub(super) const COMPOUND_FILE_MARK: &[u8] = b"\xd0\xcf\x11\xe0";
const ZIP_MARK: &[u8] = b"PK\x03\x04";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Toml,
    Csv,
    Workbook,
}

impl Kind {
    pub(super) fn of(path: &Path) -> Option<Self> {
        match &*ending(path) {
            "toml" => Some(Self::Toml),
            "csv" | "tsv" => Some(Self::Csv),
            "xlsx" | "xlsm" => Some(Self::Workbook),
            _ => None,
        }
    }
}

/// What follows the last dot of a file's name, in lower case.
pub(super) fn ending(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

#[derive(Clone, Debug)]
pub(super) enum File {
    Toml(Source),
    Csv(TextFile),
    Workbook(Name, Arc<[u8]>),
    Refused(Refusal),
}

impl File {
    /// A name without a known ending is taken for TOML.
    pub(super) fn new(name: &str, bytes: &[u8]) -> Self {
        let file = match Kind::of(Path::new(name)).unwrap_or(Kind::Toml) {
            Kind::Toml => {
                TextFile::decode(name, bytes, Legacy::Refused).map(|file| Self::Toml(file.source()))
            }
            Kind::Csv => TextFile::decode(name, bytes, Legacy::Windows1252).map(Self::Csv),
            Kind::Workbook => check_size(name, bytes).map(|()| Self::Workbook(name.into(), bytes.into())),
        };
        file.unwrap_or_else(Self::Refused)
    }

    /// As [`Self::new`], but a program that only has text does not link the decoder's large tables.
    pub(super) fn from_text(name: &str, text: &str) -> Self {
        let file = check_size(name, text.as_bytes()).and_then(|()| match text.find('\0') {
            Some(at) => Err(not_text(name, text, at)),
            None => Ok(TextFile::new(name, text)),
        });
        match (Kind::of(Path::new(name)).unwrap_or(Kind::Toml), file) {
            (Kind::Workbook, _) => Self::Workbook(name.into(), text.as_bytes().into()),
            (_, Err(error)) => Self::Refused(error),
            (Kind::Toml, Ok(file)) => Self::Toml(file.source()),
            (Kind::Csv, Ok(file)) => Self::Csv(file),
        }
    }

    pub(super) fn toml(name: &str, first_line: usize, text: &str) -> Self {
        Self::Toml(Source { first_line, ..TextFile::new(name, text).source() })
    }

    pub(super) fn name(&self) -> &str {
        match self {
            Self::Toml(Source { name, .. }) | Self::Csv(TextFile { name, .. }) | Self::Workbook(name, _) => {
                name
            }
            Self::Refused(error) => error.file(),
        }
    }

    pub(super) fn name_and_text(&self) -> Option<(&str, &str)> {
        match self {
            Self::Toml(source) => Some((&source.name, source.text.as_deref()?)),
            Self::Csv(file) => Some((&file.name, &file.text)),
            Self::Workbook(..) | Self::Refused(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct TextFile {
    pub name: Name,
    pub text: Arc<str>,
    is_windows_1252: bool,
}

impl TextFile {
    fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.trim_start_matches('\u{feff}').into(), is_windows_1252: false }
    }

    pub(super) fn decode(name: &str, bytes: &[u8], legacy: Legacy) -> Result<Self, Refusal> {
        check_size(name, bytes)?;
        if bytes.starts_with(ZIP_MARK) || bytes.starts_with(COMPOUND_FILE_MARK) {
            let help = "save a spreadsheet as `.xlsx` or `.csv`, and keep that ending in its name";
            return Err(refusal(name, "this file is a workbook or an archive, not text", help));
        }
        let decoded = text::decode(bytes, legacy);
        match decoded.fault {
            Some(at) => Err(not_text(name, &decoded.text, at)),
            None => Ok(Self { is_windows_1252: decoded.is_windows_1252, ..Self::new(name, &decoded.text) }),
        }
    }

    pub(super) fn source(&self) -> Source {
        Source { name: self.name.clone(), text: Some(self.text.clone()), first_line: 1 }
    }

    /// Warns if the file is not Unicode. `place` is that of its first character beyond ASCII.
    pub(super) fn check_encoding(&self, place: Place, report: &mut Report) {
        if self.is_windows_1252 {
            let message = "this file is not UTF-8, so it is read as Windows-1252";
            let help =
                "other scripts come out as nonsense; save it as UTF-8, which Excel calls \"CSV UTF-8\"";
            report.warning(Code::Encoding, place, message, help);
        }
    }
}

fn not_text(name: &str, text: &str, at: usize) -> Refusal {
    let error = refusal(name, "this file is not UTF-8 text", "save it with the encoding UTF-8");
    Box::new(error.pointing(text, 1, at..at))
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
