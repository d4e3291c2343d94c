//! Finds and reads scenarios on disk.

use std::path::{Path, PathBuf};
use std::{fs, io};

use statblock_scenario::{Case, decode};

use crate::disk;

const SCENARIO_BYTES: usize = 64 << 20;

/// The cases in a file, or an error that is ready to print.
pub fn read(path: &Path) -> Result<Vec<Case>, String> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Err(format!(
            "error: {0} holds rules, not a scenario; try `statblock check {0}`",
            path.display()
        ));
    }
    if path.is_dir() {
        return Err(format!(
            "error: {0} is a folder; name a file in it, or try `statblock test {0}`",
            path.display()
        ));
    }
    let bytes = disk::read(path, SCENARIO_BYTES)?;
    let text = decode(&bytes).map_err(|error| unreadable(path, &error))?;
    Ok(Case::parse(path, &text))
}

/// As [`read`], where a file without a case is a mistake.
pub fn read_some(path: &Path) -> Result<Vec<Case>, String> {
    let cases = read(path)?;
    if cases.is_empty() {
        return Err(format!(
            "error: {} holds no scenario; in Markdown, open a block with ```scenario",
            path.display()
        ));
    }
    Ok(cases)
}

/// The path itself, or for a folder the scenario files below it, in the order of their names.
pub fn find(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
    let mut paths: Vec<_> =
        entries.map_err(|error| unreadable(path, &error))?.iter().map(fs::DirEntry::path).collect();
    paths.sort();
    let mut found = Vec::new();
    for path in paths {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        // A link may lead in a circle, and a build's cache holds copies.
        let is_searched = path.is_dir() && !path.is_symlink() && !path.join("CACHEDIR.TAG").exists();
        if !is_hidden && (is_searched || path.is_file() && Case::is_case_file(&path)) {
            found.extend(find(&path)?);
        }
    }
    Ok(found)
}

/// `path`, or `path:line: Heading` for a section of a page.
pub fn label(case: &Case) -> String {
    let (file, line) = (case.start().file().display(), case.start().number());
    if case.title().is_empty() { file.to_string() } else { format!("{file}:{line}: {}", case.title()) }
}

fn unreadable(path: &Path, reason: &dyn std::error::Error) -> String {
    format!("error: cannot read {}: {reason}", path.display())
}
