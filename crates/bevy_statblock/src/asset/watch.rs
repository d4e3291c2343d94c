//! Compiles the rule assets when they have loaded or changed.

use bevy_app::{App, PreUpdate};
use bevy_asset::{
    AssetApp, AssetEvent, AssetLoadFailedEvent, AssetServer, AssetTrackingSystems, Assets, Handle,
};
use bevy_ecs::prelude::{Commands, IntoScheduleConfigs, MessageReader, Res, ResMut, Resource, World};
use statblock::{Diagnostic, Layer, LoadError, Rules};

use super::folder::Folder;
use super::{Location, RuleAssets, RuleFile, RuleFileLoader};
use crate::events::RulesRejected;
use crate::publish::announce;
use crate::world::Setup;
use crate::{StatWorld, StatblockSystems};

#[derive(Resource)]
struct Watch {
    layers: Vec<WatchedLayer>,
    setup: Setup,
    /// The files of each layer at the last attempt, since one save can raise several asset events.
    last_seen: Option<Vec<Vec<RuleFile>>>,
}

struct WatchedLayer {
    /// What the files are added to.
    base: Result<Layer, LoadError>,
    /// `None` until a folder has been listed.
    files: Option<Vec<Handle<RuleFile>>>,
    folder: Option<Folder>,
}

pub(crate) fn watch(app: &mut App, assets: &RuleAssets, setup: Setup) {
    let Some(server) = app.world().get_resource::<AssetServer>().cloned() else {
        let report =
            "rule assets need `AssetPlugin`: add `StatblockPlugin` after it, or after `DefaultPlugins`";
        return reject(app.world_mut(), rejection(report));
    };
    app.init_asset::<RuleFile>().register_asset_loader(RuleFileLoader);
    let layers = assets.layers.iter().cloned().map(|location| {
        let (base, files, folder) = match location {
            Location::Memory(layer) => (layer, Some(Vec::new()), None),
            Location::File(path) => (Ok(Layer::new()), Some(vec![server.load(path)]), None),
            Location::Folder(path) => (Ok(Layer::new()), None, Some(Folder::new(path))),
        };
        WatchedLayer { base, files, folder }
    });
    app.insert_resource(Watch { layers: layers.collect(), setup, last_seen: None })
        .add_systems(PreUpdate, follow.in_set(StatblockSystems::Reload).after(AssetTrackingSystems));
}

fn follow(
    mut watch: ResMut<Watch>,
    server: Res<AssetServer>,
    files: Res<Assets<RuleFile>>,
    mut events: MessageReader<AssetEvent<RuleFile>>,
    mut failures: MessageReader<AssetLoadFailedEvent<RuleFile>>,
    mut commands: Commands,
) {
    let mut troubles: Vec<_> =
        failures.read().map(|failure| format!("{}: {}", failure.path, failure.error)).collect();
    let mut may_have_changed = events.read().count() > 0 || watch.last_seen.is_none();
    for layer in &mut watch.layers {
        match layer.folder.as_mut().and_then(|folder| folder.poll(&server)) {
            Some(Ok(paths)) => {
                layer.files = Some(paths.into_iter().map(|path| server.load(path)).collect());
                may_have_changed = true;
            }
            Some(Err(trouble)) => troubles.push(trouble),
            None => {}
        }
    }
    for trouble in troubles {
        commands.queue(|world: &mut World| reject(world, rejection(trouble)));
    }

    if may_have_changed
        && let Some(found) = watch.gather(&files)
        && watch.last_seen.as_ref() != Some(&found)
    {
        let (rules, setup) = (watch.compile(&found), watch.setup.clone());
        watch.last_seen = Some(found);
        commands.queue(move |world: &mut World| {
            rules
                .and_then(|rules| adopt(world, rules, &setup))
                .unwrap_or_else(|rejected| reject(world, rejected));
        });
    }
}

impl Watch {
    /// The files of each layer, once all are there.
    fn gather(&self, loaded: &Assets<RuleFile>) -> Option<Vec<Vec<RuleFile>>> {
        let of_layer = |layer: &WatchedLayer| {
            layer.files.as_ref()?.iter().map(|file| loaded.get(file).cloned()).collect()
        };
        self.layers.iter().map(of_layer).collect()
    }

    fn compile(&self, files: &[Vec<RuleFile>]) -> Result<Rules, RulesRejected> {
        // An editor empties a file before it writes it. Taking that for an edit would drop every definition in the file.
        if let Some(RuleFile { name, .. }) = files.iter().flatten().find(|file| self.was_emptied(file)) {
            return Err(rejection(format!(
                "{name}: this file is now empty; if that is meant, put a comment in it"
            )));
        }
        let mut layers = Vec::new();
        for (layer, files) in self.layers.iter().zip(files) {
            let base = layer.base.clone().map_err(|error| mistakes(error.diagnostics().to_vec()))?;
            layers.push(files.iter().fold(base, |mut built, file| {
                if layer.folder.is_none() {
                    return built.bytes(&file.name, &file.bytes);
                }
                built.add_from_folder(&file.name, &file.bytes);
                built
            }));
        }
        let (rules, diagnostics) = Rules::check(layers);
        let Some(rules) = rules else { return Err(mistakes(diagnostics)) };
        diagnostics.iter().for_each(|diagnostic| log::warn!("{diagnostic}"));
        Ok(rules)
    }

    fn was_emptied(&self, file: &RuleFile) -> bool {
        let mut before = self.last_seen.iter().flatten().flatten();
        file.bytes.is_empty() && before.any(|old| old.name == file.name && !old.bytes.is_empty())
    }
}

fn adopt(world: &mut World, rules: Rules, setup: &Setup) -> Result<(), RulesRejected> {
    match world.get_resource_mut::<StatWorld>() {
        Some(mut stats) => {
            stats.adopt(rules).map_err(rejection)?.iter().for_each(|change| log::warn!("{change}"))
        }
        None => StatWorld::start(world, rules, setup),
    }
    Ok(())
}

fn reject(world: &mut World, rejected: RulesRejected) {
    log::error!("the rules did not load\n{rejected}");
    announce(world, rejected);
}

fn rejection(report: impl ToString) -> RulesRejected {
    RulesRejected { report: report.to_string(), diagnostics: Vec::new() }
}

fn mistakes(diagnostics: Vec<Diagnostic>) -> RulesRejected {
    let report = diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n");
    RulesRejected { report, diagnostics }
}
