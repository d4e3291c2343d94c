//! Which rule files a folder of the assets has.
//!
//! Bevy's `load_folder` fails on any file that has no loader, such as a README or an editor's backup.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use bevy_asset::io::ErasedAssetReader;
use bevy_asset::{AssetPath, AssetServer, AssetServerMode};
use bevy_platform::time::Instant;
use bevy_tasks::futures::check_ready;
use bevy_tasks::futures_lite::{AsyncReadExt, StreamExt};
use bevy_tasks::{IoTaskPool, Task};
use statblock::{Layer, Rules};

/// Between two looks at a folder, while the asset server watches for changes.
const PAUSE: Duration = Duration::from_millis(400);

/// Files and folders, so that links in a circle come to an end.
const MOST_ENTRIES: usize = 10_000;

/// Bytes at the start of a file that are enough to tell whether it looks like a table.
const START_BYTES: u64 = 16 << 10;

type BoxedError = Box<dyn Error + Send + Sync>;
type Listing = Result<Files, String>;

/// In the order of their paths.
#[derive(Clone, Default, PartialEq)]
struct Files {
    rules: Vec<PathBuf>,
    others: Vec<PathBuf>,
}

pub(super) struct Folder {
    path: AssetPath<'static>,
    look: Option<Task<Listing>>,
    /// `None` when there is to be no other.
    next_look: Option<Instant>,
    latest: Option<Listing>,
    reported: Option<Listing>,
}

impl Folder {
    pub(super) fn new(path: AssetPath<'static>) -> Self {
        Self { path, look: None, next_look: Some(Instant::now()), latest: None, reported: None }
    }

    /// The rule files at first, and then at each change that two looks agree on: an editor may remove a file to save it.
    pub(super) fn poll(&mut self, server: &AssetServer) -> Option<Result<Vec<AssetPath<'static>>, String>> {
        if self.next_look.take_if(|due| *due <= Instant::now()).is_some() {
            let (server, path) = (server.clone(), self.path.clone());
            let look = async move { list(&server, &path).await.map_err(|error| format!("{path}: {error}")) };
            self.look = Some(IoTaskPool::get().spawn(look));
        }
        let listing = check_ready(self.look.as_mut()?)?;
        self.look = None;
        self.next_look = server.watching_for_changes().then(|| Instant::now() + PAUSE);
        let is_steady = self.latest.replace(listing.clone()).is_none_or(|before| before == listing);
        if !is_steady || self.reported == self.latest {
            return None;
        }
        self.reported = Some(listing.clone());
        Some(listing.and_then(|files| self.announce(files, server)))
    }

    fn announce(&self, files: Files, server: &AssetServer) -> Result<Vec<AssetPath<'static>>, String> {
        IoTaskPool::get().spawn(note_stray_tables(server.clone(), self.path.clone(), files.others)).detach();
        if files.rules.is_empty() {
            return Err(format!("{}: this folder has no rule files", self.path));
        }
        let asset_path = |file| AssetPath::from(file).with_source(self.path.source().clone_owned());
        Ok(files.rules.into_iter().map(asset_path).collect())
    }
}

/// The files are not loaded as assets, since each may belong to another loader.
async fn note_stray_tables(server: AssetServer, root: AssetPath<'static>, files: Vec<PathBuf>) {
    let Ok(reader) = reader(&server, &root) else { return };
    let mut strays = Layer::new();
    for path in files {
        let mut start = Vec::new();
        if let Ok(file) = reader.read(&path).await
            && file.take(START_BYTES).read_to_end(&mut start).await.is_ok()
        {
            strays.add_from_folder(&path.to_string_lossy(), &start);
        }
    }
    Rules::check([strays]).1.iter().for_each(|note| log::warn!("{note}"));
}

fn reader<'a>(
    server: &'a AssetServer,
    root: &AssetPath<'static>,
) -> Result<&'a dyn ErasedAssetReader, BoxedError> {
    let source = server.get_source(root.source().clone_owned())?;
    Ok(match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader()?,
    })
}

async fn list(server: &AssetServer, root: &AssetPath<'static>) -> Result<Files, BoxedError> {
    let reader = reader(server, root)?;
    let mut folders = vec![root.path().to_owned()];
    let mut files = Files::default();
    let mut entries = 0;
    while let Some(folder) = folders.pop() {
        let mut children = reader.read_directory(&folder).await?;
        while let Some(child) = children.next().await {
            entries += 1;
            if entries > MOST_ENTRIES {
                return Err(format!("this folder has more than {MOST_ENTRIES} entries").into());
            } else if reader.is_directory(&child).await.unwrap_or(false) {
                folders.push(child);
            } else if Layer::is_rule_file(&child) {
                files.rules.push(child);
            } else {
                files.others.push(child);
            }
        }
    }
    files.rules.sort();
    files.others.sort();
    Ok(files)
}
