//! Finds and reads scenarios and rules on disk.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use statblock::{Layer, Rules};
use statblock_scenario::{Case, Disk, Files, decode};

use crate::disk;

pub const SCENARIO_BYTES: usize = 64 << 20;

/// The file system, with one name for each file however many scenarios lead to it.
pub struct TidyDisk;

impl Files for TidyDisk {
    fn layer(&self, path: &Path) -> Result<Layer, String> {
        Disk.layer(&tidy(path))
    }
}

/// The cases in a file, or an error that is ready to print.
pub fn read(path: &Path) -> Result<Vec<Case>, String> {
    if Layer::is_rule_file(path) {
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
        let cause = if is_page(path) { "open a block with ```scenario" } else { "it is empty" };
        return Err(format!("error: {} holds no scenario; {cause}", path.display()));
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
        // A link may lead in a circle.
        let is_searched = path.is_dir() && !path.is_symlink();
        if !is_passed_over(&path) && (is_searched || path.is_file() && Case::is_case_file(&path)) {
            found.extend(find(&path)?);
        }
    }
    Ok(found)
}

pub fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

/// Whether a search skips it: it is hidden, or a build's cache, which holds copies.
pub fn is_passed_over(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        || path.join("CACHEDIR.TAG").exists()
}

/// The pack that an argument names, or `None` for a path. A file or folder of that name comes before a pack.
pub fn pack(path: &Path) -> Result<Option<&'static str>, String> {
    let name = path.to_string_lossy();
    if path.exists() || name.contains(['.', '/', '\\']) {
        return Ok(None);
    }
    Rules::packs().find(|pack| *pack == name).map(Some).ok_or_else(|| {
        let packs = Rules::packs().collect::<Vec<_>>().join(", ");
        format!("error: there is no file, folder or pack `{name}`; the packs are: {packs}")
    })
}

/// The same path without `.`, and without `..` where no link makes it matter.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() && tidy.is_dir() && !tidy.is_symlink() => {
                _ = tidy.pop()
            }
            _ => tidy.push(part),
        }
    }
    if tidy.as_os_str().is_empty() { ".".into() } else { tidy }
}

/// How a file in `folder` names `path`, with forward slashes.
pub fn relative(path: &Path, folder: &Path) -> String {
    let full = |path: &Path| tidy(path).canonicalize().or_else(|_| std::path::absolute(path));
    let (Ok(to), Ok(from)) = (full(path), full(folder)) else { return path.display().to_string() };
    let shared = to.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return path.display().to_string();
    }
    let down = to.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    let parts: Vec<_> = from.components().skip(shared).map(|_| "..".into()).chain(down).collect();
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

/// `path`, or `path:line: Heading` for a section of a page.
pub fn label(case: &Case) -> String {
    let (file, line) = (case.start().file().display(), case.start().number());
    if case.title().is_empty() { file.to_string() } else { format!("{file}:{line}: {}", case.title()) }
}

fn unreadable(path: &Path, reason: &dyn std::error::Error) -> String {
    format!("error: cannot read {}: {reason}", path.display())
}
