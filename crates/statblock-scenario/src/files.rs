//! The one place where a running scenario reaches for files.

use std::path::Path;

use statblock::Layer;

/// Where `use "path"` finds its rules: [`Disk`], or the tabs of an editor.
pub trait Files {
    /// The rules in a file or a folder, or why they cannot be read.
    /// The path has been joined to the scenario's folder.
    fn layer(&self, path: &Path) -> Result<Layer, String>;
}

/// The file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn layer(&self, path: &Path) -> Result<Layer, String> {
        Layer::from_path(path).map_err(|error| {
            let reasons =
                error.diagnostics().iter().map(|found| format!("{}: {}", found.file(), found.message()));
            reasons.collect::<Vec<_>>().join("; ")
        })
    }
}
