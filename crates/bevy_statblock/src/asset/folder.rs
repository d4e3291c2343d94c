//! Which rule files a folder of the assets has.
//!
//! Bevy's `load_folder` fails on any file that has no loader, such as a README or an editor's backup.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use bevy_asset::{AssetPath, AssetServer, AssetServerMode};
use bevy_platform::time::Instant;
use bevy_tasks::futures::check_ready;
use bevy_tasks::futures_lite::StreamExt;
use bevy_tasks::{IoTaskPool, Task};
use statblock::Layer;

/// Between two looks at a folder, while the asset server watches for changes.
const PAUSE: Duration = Duration::from_millis(400);

/// Files and folders, so that links in a circle come to an end.
const MOST_ENTRIES: usize = 10_000;

/// The rule files in the order of their paths, or what is wrong.
type Listing = Result<Vec<AssetPath<'static>>, String>;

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

    /// The first listing, and then each change that two looks agree on: an editor may remove a file to save it.
    pub(super) fn poll(&mut self, server: &AssetServer) -> Option<Listing> {
        if self.next_look.take_if(|due| *due <= Instant::now()).is_some() {
            let (server, path) = (server.clone(), self.path.clone());
            let look = async move { list(&server, &path).await.map_err(|error| format!("{path}: {error}")) };
            self.look = Some(IoTaskPool::get().spawn(look));
        }
        let listing = check_ready(self.look.as_mut()?)?;
        self.look = None;
        self.next_look = server.watching_for_changes().then(|| Instant::now() + PAUSE);
        let is_steady = self.latest.replace(listing.clone()).is_none_or(|before| before == listing);
        (is_steady && self.reported != self.latest).then(|| self.reported.insert(listing).clone())
    }
}

async fn list(
    server: &AssetServer,
    root: &AssetPath<'static>,
) -> Result<Vec<AssetPath<'static>>, Box<dyn Error + Send + Sync>> {
    let source = server.get_source(root.source())?;
    let reader = match server.mode() {
        AssetServerMode::Unprocessed => source.reader(),
        AssetServerMode::Processed => source.processed_reader()?,
    };
    let (mut folders, mut files, mut entries) = (vec![root.path().to_owned()], Vec::<PathBuf>::new(), 0);
    while let Some(folder) = folders.pop() {
        let mut children = reader.read_directory(&folder).await?;
        while let Some(child) = children.next().await {
            entries += 1;
            if entries > MOST_ENTRIES {
                return Err(format!("this folder has more than {MOST_ENTRIES} entries").into());
            } else if reader.is_directory(&child).await.unwrap_or(false) {
                folders.push(child);
            } else if Layer::is_rule_file(&child) {
                files.push(child);
            }
        }
    }
    if files.is_empty() {
        return Err("this folder has no rule files".into());
    }
    files.sort();
    Ok(files.into_iter().map(|file| AssetPath::from(file).with_source(root.source().clone_owned())).collect())
}
