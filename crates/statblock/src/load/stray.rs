//! Files that look like tables but are not read. None is skipped without a word.

use std::path::Path;

use super::code::Code;
use super::diagnostic::{Diagnostic, Level};
use super::file::{Refusal, ending, refusal};
use super::report::{Report, Source};
use super::text::{self, Legacy};
use super::tree::Place;
use super::{disk, parse, table};
use crate::base::limits;

const SPREADSHEET_ENDINGS: [&str; 11] =
    ["fods", "gnumeric", "gsheet", "numbers", "ods", "ots", "xls", "xlsb", "xlt", "xltm", "xltx"];
/// Only its contents tell whether such a file is a table.
const TEXT_ENDINGS: [&str; 9] = ["", "dat", "dsv", "json", "prn", "psv", "tab", "text", "txt"];
const RENAME: &str = "to have it read as a table, end its name in `.tsv` or `.csv`";

/// A file of a folder that is left out.
#[derive(Clone, Debug)]
pub(super) struct Skipped {
    name: String,
    /// `None` for a note.
    code: Option<Code>,
    message: String,
    help: String,
}

pub(super) fn may_be_table(path: &Path) -> bool {
    let ending = ending(path);
    (SPREADSHEET_ENDINGS.contains(&&*ending) || TEXT_ENDINGS.contains(&&*ending)) && !disk::is_hidden(path)
}

impl Skipped {
    /// A note on a file with an ending that is not read, if the file looks like a table.
    pub(super) fn if_table(name: &str, bytes: &[u8]) -> Option<Self> {
        if !may_be_table(Path::new(name)) {
            return None;
        }
        let start = text::decode(&bytes[..bytes.len().min(limits::STRAY_BYTES)], Legacy::Windows1252).text;
        let help = match &*ending(name) {
            ending if SPREADSHEET_ENDINGS.contains(&ending) => {
                "to have it read, save it as `.xlsx` or `.csv`"
            }
            "json" if is_json_table(&start) => "if Unreal exported it, convert it with `statblock import`",
            "json" => return None,
            _ if table::looks_like_table(&start) => RENAME,
            _ => return None,
        };
        let message = "this file looks like a table, but is skipped because of its ending";
        Some(Self { name: name.into(), code: None, message: message.into(), help: help.into() })
    }

    /// A warning on a file that is left out because of `error`, which may be about another file.
    pub(super) fn because_of(error: &Diagnostic, name: &str, code: Code, help: &str) -> Self {
        let place = match error.cell() {
            Some(cell) => format!("{}:{cell}: ", error.file()),
            None if error.line() > 0 => format!("{}:{}: ", error.file(), error.line()),
            None => String::new(),
        };
        let message = format!("this file is skipped: {place}{}", error.message());
        Self { name: name.into(), code: Some(code), message, help: help.into() }
    }

    pub(super) fn report(&self, report: &mut Report) {
        let source = report.add_source(Source { name: self.name.as_str().into(), text: None, first_line: 0 });
        let place = Place { source, start: 0, end: 0 };
        match self.code {
            Some(code) => report.warning(code, place, &self.message, &self.help),
            None => report.note(place, &self.message, &self.help),
        }
    }

    pub(super) fn to_diagnostic(&self) -> Diagnostic {
        Diagnostic::new(
            self.code.map_or(Level::Note, Level::Warning),
            &self.name,
            &self.message,
            Some(&self.help),
        )
    }
}

fn is_json_table(text: &str) -> bool {
    let first_row = text.trim_start().strip_prefix('[').map(str::trim_start);
    first_row.is_some_and(|row| row.starts_with('{') && row.contains("\"Name\""))
}

/// One error in place of the many that a table would give as TOML, which is what an unknown ending stands for.
pub(super) fn refusal_of_misnamed_table(file: &Source) -> Option<Refusal> {
    let text = file.text.as_deref()?;
    let start = &text[..text.floor_char_boundary(limits::STRAY_BYTES)];
    if !may_be_table(Path::new(&*file.name)) || !table::looks_like_table(start) {
        return None;
    }
    let mut trial = Report::default();
    parse::parse(file, &mut trial);
    trial
        .has_errors()
        .then(|| refusal(&file.name, "this file looks like a table, but is not named as one", RENAME))
}
