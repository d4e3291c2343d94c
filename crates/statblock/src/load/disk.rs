//! Finds rule files and reads them.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::diagnostic::Diagnostic;
use super::file::{File, Kind, Refusal, refusal};
use crate::limits;

/// Each rule file at or below `root`.
pub(super) fn read(root: &Path) -> Result<Vec<File>, Vec<Diagnostic>> {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    // Links may lead to one folder or file twice, or in a circle.
    let mut seen = BTreeSet::new();
    let mut pending = vec![root.to_owned()];
    while let Some(path) = pending.pop() {
        if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            continue;
        }
        let name = path.display().to_string();
        if path.is_dir() {
            match children(&path) {
                Ok(children) => pending.extend(children),
                Err(error) => errors.push(*unreadable(&name, &error)),
            }
        } else {
            match bytes(&path).map(|bytes| File::new(&name, &bytes)) {
                Ok(File::Refused(error)) => errors.push(*error),
                Ok(file) => files.push(file),
                Err(error) => errors.push(*unreadable(&name, &error)),
            }
        }
    }
    if files.is_empty() && errors.is_empty() {
        let help = "their names end in `.toml`, `.csv`, `.tsv` or `.xlsx`";
        errors.push(*refusal(&root.display().to_string(), "this folder has no rule files", help));
    }
    if errors.is_empty() { Ok(files) } else { Err(errors) }
}

pub(super) fn is_rule_file(path: &Path) -> bool {
    Kind::of(path).is_some() && !is_hidden(path)
}

/// Excel keeps a `~$` file beside each workbook that is open.
fn is_hidden(path: &Path) -> bool {
    matches!(path.file_name().unwrap_or_default().as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..])
}

/// The folders and rule files in a folder, last name first.
fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        // A broken link is kept to be reported; a pipe or a device is not a rule file, and could block.
        if path.is_dir() && !is_hidden(&path) || is_rule_file(&path) && (path.is_file() || !path.exists()) {
            children.push(path);
        }
    }
    children.sort_by(|a, b| b.cmp(a));
    Ok(children)
}

/// Up to one byte past the limit, which is enough to refuse the file.
fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(name: &str, cause: &io::Error) -> Refusal {
    refusal(name, &format!("cannot read this: {cause}"), "check the path and its permissions")
}
