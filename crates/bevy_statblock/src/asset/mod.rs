//! Rules as assets.
//!
//! An asset is one file's bytes. Only all the files together can be checked, so that is not the loader's job.

mod folder;
mod watch;

use std::io;
use std::sync::Arc;

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, AssetPath, LoadContext};
use bevy_reflect::TypePath;
use statblock::{Layer, LoadError};

pub(crate) use watch::watch;

/// Where the rules are, as [layers](Layer) from the lowest up: a later one changes those before it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RuleAssets {
    layers: Vec<Location>,
}

#[derive(Clone, Debug)]
enum Location {
    Memory(Result<Layer, LoadError>),
    File(AssetPath<'static>),
    Folder(AssetPath<'static>),
}

impl RuleAssets {
    /// No layers yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a bundled pack, such as `adventure`.
    pub fn pack(self, name: &str) -> Self {
        self.with(Location::Memory(Layer::pack(name)))
    }

    /// Adds a layer that is in memory.
    pub fn layer(self, layer: Layer) -> Self {
        self.with(Location::Memory(Ok(layer)))
    }

    /// Adds one file of the assets as a layer: TOML, CSV, TSV or, with the feature `xlsx`, a workbook.
    pub fn file(self, path: impl Into<AssetPath<'static>>) -> Self {
        self.with(Location::File(path.into()))
    }

    /// Adds the rule files in and below a folder of the assets as one layer. Bevy cannot list folders on the web.
    pub fn folder(self, path: impl Into<AssetPath<'static>>) -> Self {
        self.with(Location::Folder(path.into()))
    }

    fn with(mut self, location: Location) -> Self {
        self.layers.push(location);
        self
    }
}

#[derive(Asset, TypePath, Clone, PartialEq)]
struct RuleFile {
    name: String,
    bytes: Arc<[u8]>,
}

/// Chosen by the asset's type. It claims no file ending, so a game's other TOML and CSV assets are left alone.
#[derive(TypePath)]
struct RuleFileLoader;

impl AssetLoader for RuleFileLoader {
    type Asset = RuleFile;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<RuleFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(RuleFile { name: context.path().to_string(), bytes: bytes.into() })
    }
}
