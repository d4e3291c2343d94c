//! Rules from real files, under Bevy's own file watcher.

use std::fs;
use std::time::{Duration, Instant};

use bevy_app::{App, Startup, Update};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_statblock::prelude::*;
use bevy_time::{Time, Virtual};
use tempfile::TempDir;

use crate::{Testing, bare_app};

/// A paused game, so that waiting for files uses up no effect.
struct Game {
    app: App,
    assets: TempDir,
}

impl Game {
    fn new(rules: RuleAssets, files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let mut game = Self { app: bare_app(), assets: TempDir::new().unwrap() };
        files.iter().for_each(|(name, text)| game.write(name, text));
        let file_path = game.assets.path().canonicalize().unwrap().display().to_string();
        let assets = AssetPlugin { file_path, watch_for_changes_override: Some(true), ..Default::default() };
        game.app.add_plugins((assets, StatblockPlugin::from_assets(rules)));
        game.app.listen::<RulesLoaded>().listen::<RulesRejected>();
        game.app.world_mut().resource_mut::<Time<Virtual>>().pause();
        game
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.assets.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn wait_for<M: Message>(&mut self) -> M {
        let deadline = Instant::now() + Duration::from_secs(60);
        while Instant::now() < deadline {
            self.app.update();
            if let Some(message) = self.app.seen().pop() {
                return message;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!("no {} came", std::any::type_name::<M>());
    }

    fn value(&mut self, entity: Entity, attribute: &str) -> f64 {
        self.app.stats().value(entity, attribute).unwrap()
    }
}

#[test]
fn an_edit_reaches_a_running_game_and_a_bad_one_does_not() -> Result {
    let tar = |by: &str| {
        format!("[effects.Tar]\nduration = 9\nmodifiers = [{{ attribute = \"MoveSpeed\", {by} }}]")
    };
    let rules = RuleAssets::new().pack("adventure").file("game.toml");
    let mut game = Game::new(rules, &[("game.toml", &tar("multiply = 0.5"))]);
    game.wait_for::<RulesLoaded>();
    let goblin = game.app.listen::<AttributeChanged>().spawn("Goblin");
    game.app.stats().apply(goblin, "Tar")?;
    game.app.stats().advance(Duration::from_secs(2));
    assert_eq!(game.value(goblin, "MoveSpeed"), 0.5);

    game.write("game.toml", tar("multiply = 0.25"));
    assert!(game.wait_for::<RulesLoaded>().changes.is_empty());
    assert_eq!(
        game.app.seen::<AttributeChanged>().last().map(|it| (it.entity, it.new)),
        Some((goblin, 0.25))
    );
    assert_eq!(game.app.stats().remaining(goblin, "Tar")?, Duration::from_secs(7));
    let hash = game.app.stats().world().state_hash();

    game.write("game.toml", "");
    assert!(game.wait_for::<RulesRejected>().to_string().starts_with("game.toml: this file is now empty"));
    game.write("game.toml", tar("mutliply = 0.1"));
    let rejected = game.wait_for::<RulesRejected>();
    let mistake = rejected.diagnostics().iter().find(|it| it.message().contains("mutliply")).unwrap();
    assert_eq!((mistake.file(), mistake.line()), ("game.toml", 3));
    assert!(rejected.to_string().contains("did you mean `multiply`?"), "{rejected}");
    assert_eq!(game.app.stats().world().state_hash(), hash);

    // As editors save: beside the file, and then over it.
    game.write(".swap", "# no tar");
    fs::rename(game.assets.path().join(".swap"), game.assets.path().join("game.toml"))?;
    assert!(game.wait_for::<RulesLoaded>().changes.iter().any(|change| change.old == "Tar"));
    assert_eq!(game.value(goblin, "MoveSpeed"), 1.0);
    Ok(())
}

#[test]
fn a_folder_follows_files_that_come_change_and_go() -> Result {
    let files = [("rules/a.toml", "attributes.Power = 1"), ("rules/notes.txt", "?"), ("rules/new.toml", "")];
    let mut game = Game::new(RuleAssets::new().folder("rules"), &files);
    game.wait_for::<RulesLoaded>();
    let hero = game.app.world_mut().spawn(StatBlock::default()).id();

    game.write("rules/more/b.toml", "attributes.Luck = 2");
    game.wait_for::<RulesLoaded>();
    assert_eq!(game.value(hero, "Luck"), 2.0);
    game.write("rules/a.toml", "attributes.Power = 3");
    game.wait_for::<RulesLoaded>();
    assert_eq!(game.value(hero, "Power"), 3.0);
    fs::remove_file(game.assets.path().join("rules/a.toml"))?;
    game.wait_for::<RulesLoaded>();
    assert!(game.app.stats().rules().attribute("Power").is_err());
    Ok(())
}

#[test]
fn a_folder_reads_workbooks_with_macros_and_loads_despite_stray_tables() {
    let macros = include_bytes!("../../../statblock/tests/sheets/inputs/macro_folder/attributes.xlsm");
    let files: [(&str, &[u8]); 4] = [
        ("rules/a.toml", b"attributes.Luck = 1"),
        ("rules/attributes.xlsm", macros),
        ("rules/tool.xlsm", b"no workbook"),
        ("rules/kits.txt", b"Kit\tLuck\nImp\t2"),
    ];
    let mut game = Game::new(RuleAssets::new().folder("rules"), &files);
    game.wait_for::<RulesLoaded>();
    let hero = game.app.world_mut().spawn(StatBlock::default()).id();
    assert_eq!((game.value(hero, "Luck"), game.value(hero, "Might")), (1.0, 7.0));
}

#[test]
fn spreadsheets_load_as_they_do_from_disk_and_a_bad_cell_is_named() -> Result {
    let workbook = include_bytes!("../../../statblock/tests/fixtures/v1/balance.xlsx");
    let files: [(&str, &[u8]); 4] = [
        ("rules/balance.xlsx", workbook),
        ("rules/~$balance.xlsx", b"Excel's lock"),
        ("rules/more #2.csv", b"Kit;Move Speed\r\nR\xe4uber;1,5\r\n"),
        ("rules/luck.toml", b"\xef\xbb\xbfattributes.Luck = 1"),
    ];
    let mut game = Game::new(RuleAssets::new().folder("rules"), &files);
    game.wait_for::<RulesLoaded>();
    let from_disk = Rules::from_path(game.assets.path().join("rules"))?;
    assert_eq!(game.app.stats().rules().fingerprint(), from_disk.fingerprint());

    let robber = game.app.spawn("Räuber");
    game.write("rules/more #2.csv", "Kit,Move Speed\nRäuber,fast\n");
    assert_eq!(game.wait_for::<RulesRejected>().diagnostics()[0].cell(), Some("B2"));
    assert_eq!(game.value(robber, "MoveSpeed"), 1.5);
    Ok(())
}

#[test]
fn a_game_that_starts_on_bad_rules_waits_for_good_ones() {
    #[derive(Resource, Default)]
    struct Speed(Option<f64>);

    let rules = RuleAssets::new().pack("adventure").file("game.toml");
    let mut game = Game::new(rules, &[("game.toml", "effects.Slow.magnitude = [")]);
    let spawn = |mut commands: Commands| {
        commands.spawn(StatBlock::kit("Boss")).despawn();
        commands.spawn(StatBlock::kit("Goblin")).with_stats(|stats, goblin| stats.apply(goblin, "Slow"));
    };
    let read = |goblin: Single<Entity, With<StatBlock>>, stats: Stats, mut speed: ResMut<Speed>| {
        speed.0 = Some(stats.value(*goblin, "MoveSpeed").unwrap());
    };
    game.app.init_resource::<Speed>().add_systems(Startup, spawn).add_systems(Update, read);
    game.wait_for::<RulesRejected>();
    assert_eq!(game.app.world().resource::<Speed>().0, None);

    game.write("game.toml", "effects.Slow.magnitude = 0.5");
    game.wait_for::<RulesLoaded>();
    assert_eq!(game.app.world().resource::<Speed>().0, Some(0.5));
    assert_eq!(game.app.stats().world().entity_count(), 1);
}

#[test]
fn what_is_missing_is_named() {
    for (rules, named) in [
        (RuleAssets::new().file("gaem.toml"), "gaem.toml"),
        (RuleAssets::new().folder("rlues"), "rlues"),
        (RuleAssets::new().folder("art"), "art: this folder has no rule files"),
        (RuleAssets::new().pack("adventrue"), "did you mean `adventure`?"),
    ] {
        let report = Game::new(rules, &[("art/notes.txt", "")]).wait_for::<RulesRejected>().to_string();
        assert!(report.contains(named), "{report}");
    }

    let mut app = bare_app();
    app.add_plugins(StatblockPlugin::from_assets(RuleAssets::new())).listen::<RulesRejected>().update();
    assert!(app.seen::<RulesRejected>()[0].to_string().contains("`AssetPlugin`"));
}
