//! Finds files and reads them.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::diagnostic::Diagnostic;
use super::file::{Kind, Refusal, refusal};
use super::stray;
use crate::base::limits;

/// Calls `visit` with the name and the bytes of `root`, or of each file below it that `is_wanted` or that may be a
/// stray table. Gives an error for each wanted file and each folder that cannot be read.
pub(super) fn read(
    root: &Path,
    is_wanted: fn(&Path) -> bool,
    mut visit: impl FnMut(&str, &[u8]),
) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    // Links may lead to one folder or file twice, or in a circle.
    let mut seen = BTreeSet::new();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        let name = path.display().to_string();
        if path != root && !path.is_dir() && !is_wanted(&path) {
            if stray::may_be_table(&path) {
                // The file is no part of the rules, so a failure to read it is no error.
                visit(&name, &bytes(&path, limits::STRAY_BYTES).unwrap_or_default());
            }
            continue;
        }
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            continue;
        }
        let outcome = if path.is_dir() {
            children(&path).map(|children| pending.extend(children))
        } else {
            // One byte past the limit is enough to refuse the file.
            bytes(&path, limits::FILE_BYTES + 1).map(|bytes| visit(&name, &bytes))
        };
        if let Err(cause) = outcome {
            errors.push(*unreadable(&name, &cause));
        }
    }
    errors
}

pub(super) fn is_rule_file(path: &Path) -> bool {
    Kind::of(path).is_some() && !is_hidden(path)
}

/// Excel keeps a `~$` file beside each workbook that is open.
pub(super) fn is_hidden(path: &Path) -> bool {
    matches!(path.file_name().unwrap_or_default().as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..])
}

/// The folders and files in a folder, last name first.
fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        // A broken link is kept to be reported; a pipe or a device is not a file, and could block.
        if !is_hidden(&path) && (path.is_dir() || path.is_file() || !path.exists()) {
            children.push(path);
        }
    }
    children.sort_by(|a, b| b.cmp(a));
    Ok(children)
}

fn bytes(path: &Path, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(most as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(name: &str, cause: &io::Error) -> Refusal {
    refusal(name, &format!("cannot read this: {cause}"), "check the path and its permissions")
}
