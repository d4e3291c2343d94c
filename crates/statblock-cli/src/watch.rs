//! `--watch`, and noticing that files have changed.
//!
//! It compares listings and does not ask the system for events. So it is the same to it whether an editor rewrites or
//! replaces a file, whether a path exists yet, and whether it is on a network drive or in a container's mount.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use statblock::Layer;
use statblock_scenario::Case;

use crate::sources;
use crate::terminal::Terminal;

const SHORTEST_PAUSE: Duration = Duration::from_millis(150);
/// Pauses are this many times as long as a listing takes, so that a huge folder costs a twentieth of a core.
const PAUSE_PER_LISTING: u32 = 20;
/// How long files must stay as they are before they are read: saving can take several steps.
const SETTLING: Duration = Duration::from_millis(50);

// A command's own arguments, and `--watch`. A doc comment here would replace the command's help.
#[derive(clap::Args)]
#[group(skip)]
pub struct Watchable<T: clap::Args> {
    #[command(flatten)]
    pub arguments: T,
    /// Run again whenever a scenario or a rule file changes, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

impl<T: clap::Args> Watchable<T> {
    /// Runs the command once; or with `--watch`, again at each change to `paths` or to the rules that they use.
    pub fn run(
        &self,
        paths: &[PathBuf],
        command: fn(&T, &mut Terminal) -> bool,
        terminal: &mut Terminal,
    ) -> bool {
        if !self.watch {
            return command(&self.arguments, terminal);
        }
        loop {
            // Both are listed before they are read, so that an edit during the run is not missed.
            let mut listing = Listing::of(paths.to_vec());
            listing.add(used_by(paths));
            command(&self.arguments, terminal);
            terminal.remark("Watching for changes. Ctrl-C stops.");
            let changed = listing.wait();
            terminal.remark(&format!("\n──── {} changed ────\n", changed.display()));
        }
    }
}

/// The size and time of each file at or below some paths.
#[derive(Default)]
pub struct Listing {
    roots: Vec<PathBuf>,
    files: BTreeMap<PathBuf, (u64, Option<SystemTime>)>,
}

impl Listing {
    pub fn of(roots: Vec<PathBuf>) -> Self {
        let mut listing = Self::default();
        listing.add(roots);
        listing
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    /// Lists again, and gives a file that has changed, come or gone since the last time.
    pub fn update(&mut self) -> Option<PathBuf> {
        let old = std::mem::replace(self, Self::of(self.roots.clone())).files;
        let changed = self.files.keys().chain(old.keys()).find(|&file| old.get(file) != self.files.get(file));
        changed.map(|file| sources::tidy(file))
    }

    fn add(&mut self, roots: Vec<PathBuf>) {
        for file in files(&roots) {
            let Ok(metadata) = fs::metadata(&file) else { continue };
            self.files.entry(file).or_insert((metadata.len(), metadata.modified().ok()));
        }
        self.roots.extend(roots);
    }

    fn wait(&mut self) -> PathBuf {
        loop {
            let start = Instant::now();
            if let Some(changed) = self.update() {
                thread::sleep(SETTLING);
                while self.update().is_some() {
                    thread::sleep(SETTLING);
                }
                return changed;
            }
            thread::sleep(SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_LISTING));
        }
    }
}

/// Each root that is no folder, and the scenarios and rule files below those that are.
pub fn files(roots: &[PathBuf]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    // Each root is searched by itself, so that what it gives does not depend on the others.
    roots.iter().for_each(|root| search(root, &mut BTreeSet::new(), &mut found));
    found
}

/// Links may lead to one folder twice, or in a circle.
fn search(path: &Path, seen: &mut BTreeSet<PathBuf>, found: &mut Vec<PathBuf>) {
    let Ok(entries) = fs::read_dir(path) else { return found.push(path.to_owned()) };
    if !seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
        return;
    }
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths.iter().filter(|path| !sources::is_passed_over(path)) {
        if path.is_dir() {
            search(path, seen, found);
        } else if Case::is_case_file(path) || Layer::is_rule_file(path) {
            found.push(path.clone());
        }
    }
}

/// The rules that the scenarios at or below `paths` read.
fn used_by(paths: &[PathBuf]) -> Vec<PathBuf> {
    // A pipe can be read only once, and that is for the command to do.
    let scenarios = files(paths).into_iter().filter(|file| file.is_file() && !Layer::is_rule_file(file));
    let cases = scenarios.flat_map(|file| sources::read(&file).unwrap_or_default());
    let used: BTreeSet<_> = cases.flat_map(|case| case.paths()).map(|path| sources::tidy(&path)).collect();
    used.into_iter().collect()
}
