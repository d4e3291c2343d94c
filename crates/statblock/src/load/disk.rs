//! Finds rule files and reads their text.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::diagnostic::{Diagnostic, Severity};
use crate::limits;

/// The name and text of each rule file at or below `root`.
pub(super) fn read(root: &Path) -> Result<Vec<(String, String)>, Vec<Diagnostic>> {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    // Links may lead to one folder or file twice, or in a circle.
    let mut seen = BTreeSet::new();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            continue;
        }
        let name = path.display().to_string();
        let outcome = if path.is_dir() {
            children(&path)
                .map(|children| pending.extend(children))
                .map_err(|error| unreadable(&name, &error))
        } else {
            text(&path, &name).map(|text| files.push((name, text)))
        };
        errors.extend(outcome.err().map(|error| *error));
    }
    if files.is_empty() && errors.is_empty() {
        let name = root.display().to_string();
        errors.push(*error(&name, "this folder has no rule files", "their names end in `.toml`"));
    }
    if errors.is_empty() { Ok(files) } else { Err(errors) }
}

/// The folders and rule files in a folder, last name first.
fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = entry.path();
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        // A broken link is kept to be reported; a pipe or a device is not a rule file, and could block.
        if !is_hidden && (path.is_dir() || is_toml && (path.is_file() || !path.exists())) {
            children.push(path);
        }
    }
    children.sort_by(|a, b| b.cmp(a));
    Ok(children)
}

fn text(path: &Path, name: &str) -> Result<String, Box<Diagnostic>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(name, &error))?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(too_large(name));
    }
    let not_text = || error(name, "this file is not UTF-8 text", "save it with the encoding UTF-8");
    let unit: fn([u8; 2]) -> u16 = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => {
            return String::from_utf8(bytes).map_err(|invalid| {
                let at = invalid.utf8_error().valid_up_to();
                Box::new(not_text().pointing(&String::from_utf8_lossy(invalid.as_bytes()), 1, at..at))
            });
        }
    };
    let (pairs, odd) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    String::from_utf16(&units).ok().filter(|_| odd.is_empty()).ok_or_else(not_text)
}

fn too_large(name: &str) -> Box<Diagnostic> {
    error(
        name,
        &format!("this file is larger than {} MiB", limits::FILE_BYTES >> 20),
        "split it into several files",
    )
}

fn unreadable(name: &str, cause: &io::Error) -> Box<Diagnostic> {
    error(name, &format!("cannot read this: {cause}"), "check the path and its permissions")
}

fn error(name: &str, message: &str, help: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(Severity::Error, name, message, Some(help)))
}
