//! A project on disk, with the files that an editor has open in place of the saved ones.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use statblock::Layer;
use statblock_editor::{Project, Source};
use statblock_scenario::Case;

use crate::disk;
use crate::sources::{self, SCENARIO_BYTES};

/// Files and folders below one path. A half-typed `use "/"` must not search the whole disk.
const MOST_ENTRIES: usize = 200_000;

/// Its paths are absolute.
#[derive(Default)]
pub struct Workspace {
    pub project: Project,
    roots: Vec<PathBuf>,
    /// The time and the length of each file when it was read.
    stamps: BTreeMap<PathBuf, (Option<SystemTime>, u64)>,
    open: BTreeSet<PathBuf>,
}

impl Workspace {
    /// Takes paths as `check` does. It has no files before [`Self::scan`].
    pub fn new(paths: &[PathBuf]) -> Result<Self, String> {
        let mut workspace = Self::default();
        let mut layers = Vec::new();
        for path in paths {
            if let Some(pack) = sources::pack(path)? {
                layers.push(Source::Pack(pack));
                continue;
            }
            let unreadable = |error| format!("error: cannot read {}: {error}", path.display());
            let root = fs::metadata(path).and_then(|_| std::path::absolute(path)).map_err(unreadable)?;
            let root = sources::tidy(&root);
            // One folder is a whole project, whose scenarios know better what goes on top of what.
            let is_layer = if root.is_dir() {
                paths.len() > 1 && !files(&root, Layer::is_rule_file)?.is_empty()
            } else {
                !Case::is_case_file(&root)
            };
            layers.extend(is_layer.then(|| Source::Path(root.clone())));
            workspace.roots.push(root);
        }
        workspace.project.set_layers(layers);
        Ok(workspace)
    }

    /// The project at these paths, if every file of it can be read.
    pub fn read(paths: &[PathBuf]) -> Result<Project, String> {
        let mut workspace = Self::new(paths)?;
        let errors = workspace.scan();
        if errors.is_empty() { Ok(workspace.project) } else { Err(errors.join("\n")) }
    }

    pub fn add_root(&mut self, folder: PathBuf) {
        self.roots.push(folder);
    }

    /// Reads the files that are new or have changed, and forgets those that are gone. Gives errors that are ready to
    /// print.
    pub fn scan(&mut self) -> Vec<String> {
        let mut errors = Vec::new();
        let mut present = BTreeSet::new();
        for root in self.roots.clone() {
            self.read_below(&root, is_project_file, &mut present, &mut errors);
        }
        // A path that is missing is an error of the scenario that names it.
        for used in self.project.used_paths().iter().filter(|path| path.exists()) {
            self.read_below(used, Layer::is_rule_file, &mut present, &mut errors);
        }
        let is_gone = |path: &PathBuf, _: &mut _| !present.contains(path) && !self.open.contains(path);
        for (path, _) in self.stamps.extract_if(.., is_gone) {
            self.project.remove(&path);
        }
        errors
    }

    fn read_below(
        &mut self,
        root: &Path,
        is_wanted: fn(&Path) -> bool,
        present: &mut BTreeSet<PathBuf>,
        errors: &mut Vec<String>,
    ) {
        for path in files(root, is_wanted).map_err(|error| errors.push(error)).unwrap_or_default() {
            if !present.insert(path.clone()) || self.open.contains(&path) {
                continue;
            }
            let stamp = fs::metadata(&path).map_or((None, 0), |file| (file.modified().ok(), file.len()));
            if self.stamps.insert(path.clone(), stamp) != Some(stamp) {
                match disk::read(&path, SCENARIO_BYTES) {
                    Ok(bytes) => self.project.set_bytes(&path, &bytes),
                    Err(error) => errors.push(error),
                }
            }
        }
    }

    /// Sets the text of a file that is open in an editor.
    pub fn edit(&mut self, path: &Path, text: String) {
        self.open.insert(path.to_owned());
        self.project.set_text(path, text);
    }

    /// The next scan reads the saved file, or forgets the file.
    pub fn close(&mut self, path: &Path) {
        self.open.remove(path);
        self.stamps.insert(path.to_owned(), (None, u64::MAX));
    }
}

pub fn is_project_file(path: &Path) -> bool {
    Layer::is_rule_file(path) || Case::is_case_file(path)
}

/// The file itself, or the wanted files below a folder.
fn files(root: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>, String> {
    let mut found = Vec::new();
    // Links may lead to one folder or file twice, or in a circle.
    let mut seen = BTreeSet::new();
    let mut is_new = |path: &Path| path.canonicalize().is_ok_and(|real| seen.insert(real));
    let mut pending = vec![root.to_owned()];
    let mut entries = 0;
    while let Some(path) = pending.pop() {
        if path.is_file() {
            found.extend(((path == root || is_wanted(&path)) && is_new(&path)).then_some(path));
        } else if path.is_dir() && is_new(&path) {
            let listed = fs::read_dir(&path)
                .map_err(|error| format!("error: cannot read {}: {error}", path.display()))?;
            let mut children: Vec<PathBuf> = listed.flatten().map(|entry| entry.path()).collect();
            entries += children.len();
            if entries > MOST_ENTRIES {
                return Err(format!(
                    "error: {} holds more than {MOST_ENTRIES} files; name the folders with rules",
                    root.display()
                ));
            }
            children.retain(|child| !sources::is_passed_over(child) && !child.ends_with("node_modules"));
            children.sort_by(|a, b| b.cmp(a));
            pending.extend(children);
        }
    }
    Ok(found)
}

/// A path of the project as the user would write it.
pub fn shown(path: &Path) -> String {
    if path.is_absolute() { sources::relative(path, Path::new(".")) } else { path.display().to_string() }
}
