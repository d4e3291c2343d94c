//! The kinds of file that the import reads.

use std::path::Path;

use crate::load::file::{File, Kind, Refusal, TextFile, ending, refusal};
use crate::load::text::Legacy;

pub(super) const KINDS: &str =
    "give it tag files that end in `.ini`, and tables exported as `.csv` or `.json`";

#[derive(Clone, Debug)]
pub(super) enum Input {
    Ini(TextFile),
    #[cfg(feature = "save")]
    Json(TextFile),
    Table(File),
    Refused(Refusal),
}

pub(super) fn is_importable(path: &Path) -> bool {
    matches!(&*ending(path), "ini" | "json") || matches!(Kind::of(path), Some(Kind::Csv | Kind::Workbook))
}

impl Input {
    pub(super) fn new(name: &str, bytes: &[u8]) -> Self {
        let input = match &*ending(name) {
            "ini" => TextFile::decode(name, bytes, Legacy::Windows1252).map(Self::Ini),
            #[cfg(feature = "save")]
            "json" => TextFile::decode(name, bytes, Legacy::Refused).map(Self::Json),
            #[cfg(not(feature = "save"))]
            "json" => {
                let help = "turn on the cargo feature `save` of statblock, or export the table as CSV";
                Err(refusal(name, "this build of statblock cannot read JSON", help))
            }
            _ if is_importable(Path::new(name)) => Ok(Self::Table(File::new(name, bytes))),
            _ => Err(refusal(name, "the import does not read this kind of file", KINDS)),
        };
        input.unwrap_or_else(Self::Refused)
    }
}
