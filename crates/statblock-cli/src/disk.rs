//! Reads files within a limit, and writes them whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

/// A file's bytes, or an error that is ready to print.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>, String> {
    read_within(path, limit as u64).map_err(|error| format!("error: cannot read {}: {error}", path.display()))
}

fn read_within(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("too large: the limit is {} MiB", limit >> 20));
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(too_large());
    }
    // A pipe has no length to ask for.
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Replaces a file, or gives an error that is ready to print. A crash leaves the old file or the new one.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    Staged::new(path, bytes).and_then(Staged::commit).map_err(|error| unwritable(path, &error))
}

/// A file with the bytes that it has, and those that it is to have.
pub struct Change<'a> {
    pub path: &'a Path,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

/// Replaces all of the files or none. Each new file is whole on the disk before the first takes its place.
pub fn write_all(changes: &[Change<'_>]) -> Result<(), String> {
    let stage = |change: &Change<'_>| {
        let permissions = fs::metadata(change.path)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        let staged = Staged::new(change.path, &change.new)?;
        fs::set_permissions(&staged.temporary, permissions)?;
        Ok(staged)
    };
    let staged = changes.iter().map(|change| stage(change).map_err(|error| unwritable(change.path, &error)));
    for (done, staged) in staged.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
        if let Err(error) = staged.commit() {
            let not_undone =
                changes[..done].iter().filter_map(|change| write(change.path, &change.old).err());
            let errors: Vec<String> =
                [unwritable(changes[done].path, &error)].into_iter().chain(not_undone).collect();
            return Err(errors.join("\n"));
        }
    }
    Ok(())
}

fn unwritable(path: &Path, error: &io::Error) -> String {
    format!("error: cannot write {}: {error}", path.display())
}

/// A new file that waits beside the one that it will replace.
struct Staged {
    path: PathBuf,
    temporary: PathBuf,
}

impl Staged {
    fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        // A rename would put the file in the place of a link or a device.
        if path.exists() && !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let temporary = path.with_added_extension(format!("{}.tmp", std::process::id()));
        let mut file = File::create_new(&temporary)?;
        let written = file.write_all(bytes).and_then(|()| file.sync_all());
        drop(file);
        let staged = Self { path, temporary };
        written.map(|()| staged)
    }

    fn commit(self) -> io::Result<()> {
        fs::rename(&self.temporary, &self.path)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        // After a commit there is no such file, and after a failure the first error is the one to report.
        let _ = fs::remove_file(&self.temporary);
    }
}
