//! `statblock new`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use statblock::{Layer, Rules};

use crate::disk;
use crate::terminal::{BOLD, FAINT, GOOD, PLAIN, Terminal};

const RULES: &str = "rules";
const SCENARIOS: &str = "scenarios";
const SCHEMA: &str = "statblock.schema.json";

/// A first scenario for each pack.
const TOURS: [(&str, &str); 3] = [
    ("adventure", include_str!("../starter/adventure.scenario")),
    ("squad", include_str!("../starter/squad.scenario")),
    ("survival", include_str!("../starter/survival.scenario")),
];

/// Start a project: commented rules, a scenario that passes, and a schema for the editor
#[derive(clap::Args)]
#[command(after_help = "\
It never replaces a file.

Examples:
  statblock new my_game
  statblock new my_game --pack survival")]
pub struct Arguments {
    /// The folder to write to. It is made if it does not exist
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Start from a copy of this bundled pack, in place of a small ruleset
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(TOURS.map(|(pack, _)| pack)))]
    pack: Option<String>,
}

pub fn new(Arguments { folder, pack }: &Arguments, terminal: &mut Terminal) -> bool {
    if let Err(error) = files(pack.as_deref()).and_then(|files| write(folder, &files, terminal)) {
        terminal.complain(error);
        return false;
    }
    terminal.line(&[(PLAIN, "\nNext, in "), (BOLD, &folder.display().to_string()), (PLAIN, ":")]);
    for (command, purpose) in [
        ("run scenarios/first.scenario", "see what happens"),
        ("test scenarios --watch", "test again whenever you save"),
        ("check rules scenarios", "find mistakes"),
        ("repl rules", "try things out"),
    ] {
        terminal.line(&[(PLAIN, &format!("  statblock {command:30}")), (FAINT, &format!("# {purpose}"))]);
    }
    true
}

/// Each with its path in the project.
fn files(pack: Option<&str>) -> Result<[(PathBuf, String); 3], String> {
    let (rules, scenario) = match TOURS.iter().find(|(known, _)| Some(*known) == pack) {
        Some(&(pack, tour)) => {
            let layer = Layer::pack(pack).map_err(|error| error.to_string())?;
            (layer.files().map(|(_, text)| text).collect(), tour)
        }
        None => (include_str!("../starter/game.toml").to_owned(), include_str!("../starter/game.scenario")),
    };
    Ok([
        (Path::new(RULES).join("game.toml"), format!("#:schema ../{SCHEMA}\n\n{rules}")),
        (Path::new(SCENARIOS).join("first.scenario"), scenario.to_owned()),
        (SCHEMA.into(), Rules::schema()),
    ])
}

fn write(folder: &Path, files: &[(PathBuf, String)], terminal: &mut Terminal) -> Result<(), String> {
    let mut taken = [RULES, SCENARIOS, SCHEMA].into_iter().map(|name| folder.join(name));
    if let Some(path) = taken.find(|path| path.symlink_metadata().is_ok()) {
        return Err(format!(
            "error: {} already exists, so nothing was written; name another folder",
            path.display()
        ));
    }
    for (name, text) in files {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent)
            .map_err(|error| format!("error: cannot make {}: {error}", parent.display()))?;
        disk::write(&path, text.as_bytes())?;
    }
    // Printing comes after all writing, so that a closed pipe cannot leave half a project.
    files.iter().for_each(|(name, _)| {
        terminal.line(&[(GOOD, "wrote "), (PLAIN, &folder.join(name).to_string_lossy())])
    });
    Ok(())
}
