//! Between paths and URIs, and between bytes and the protocol's lines and UTF-16 columns.

use std::ops;
use std::path::{Path, PathBuf};

use lsp_types::{Position, Range, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use statblock_editor::Lines;

use super::OpenFiles;

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// `None` unless the URI is of a file.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.as_str().strip_prefix("file://")?).decode_utf8().ok()?;
    let rest = rest.strip_prefix("localhost").filter(|path| path.starts_with('/')).unwrap_or(&rest);
    Some(match rest.strip_prefix('/') {
        Some(with_drive) if cfg!(windows) => with_drive.into(),
        Some(_) => rest.into(),
        None => format!("//{rest}").into(),
    })
}

/// An open file keeps the spelling that the editor gave it.
pub fn uri(path: &Path, open: &OpenFiles) -> Option<Uri> {
    if let Some((uri, _)) = open.get(path) {
        return Some(uri.clone());
    }
    let path = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    let rest = path.strip_prefix("//").map_or(format!("/{}", path.trim_start_matches('/')), str::to_owned);
    format!("file://{}", utf8_percent_encode(&rest, ENCODED)).parse().ok()
}

pub fn offset(lines: &Lines<'_>, position: Position) -> usize {
    lines.offset(position.line as usize, position.character as usize, char::len_utf16)
}

pub fn span(lines: &Lines<'_>, range: Range) -> ops::Range<usize> {
    let start = offset(lines, range.start);
    start..offset(lines, range.end).max(start)
}

pub fn range(lines: &Lines<'_>, span: &ops::Range<usize>) -> Range {
    let position = |offset: usize| {
        let (line, before) = lines.find(offset);
        Position::new(line as u32, before.encode_utf16().count() as u32)
    };
    Range::new(position(span.start), position(span.end))
}
