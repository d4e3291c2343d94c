//! `statblock import`.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use statblock::UnrealImport;

use crate::disk;
use crate::terminal::{GOOD, Terminal};

/// The library's limit for a rule file.
const FILE_BYTES: usize = 16 << 20;

/// Turn Unreal's gameplay tags, attribute DataTables and CurveTables into rules
#[derive(clap::Args)]
#[command(after_help = "\
Prints the rules, and says on standard error what was left out. Exits with 1, and writes nothing, if there are errors.

Examples:
  statblock import Config/DefaultGameplayTags.ini
  statblock import Tags.ini Attributes.csv Curves.csv --output rules/imported.toml
  statblock import Attributes.csv --bounds
  statblock import Exports/Classes --kit-from-file")]
pub struct Arguments {
    /// Tag files (.ini), tables exported as .csv or .json, and folders of them. Files that refer to each other go in one import
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write the rules to this file, which must be new
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the output file if it exists
    #[arg(long, requires = "output")]
    force: bool,
    /// Import MinValue and MaxValue, which Unreal does not enforce and statblock does
    #[arg(long)]
    bounds: bool,
    /// Make curves hold each value until the next, where the default is a straight line
    #[arg(long)]
    step: bool,
    /// Make each curve table one kit, named after its file: Archer for CT_Archer.csv
    #[arg(long)]
    kit_from_file: bool,
}

pub fn import(arguments: &Arguments, terminal: &mut Terminal) -> bool {
    let mut import = UnrealImport::new()
        .bounds(arguments.bounds)
        .stepped(arguments.step)
        .kit_from_file(arguments.kit_from_file);
    let mut is_whole = true;
    for path in &arguments.files {
        if path.is_dir() {
            import = import.folder(path);
            continue;
        }
        match disk::read(path, FILE_BYTES) {
            Ok(bytes) => import = import.file(path.to_string_lossy(), bytes),
            Err(error) => {
                terminal.complain(error);
                is_whole = false;
            }
        }
    }
    if !is_whole {
        return false;
    }
    let (toml, diagnostics) = import.convert();
    diagnostics.iter().for_each(|diagnostic| terminal.complain(diagnostic));
    let Some(toml) = toml else { return false };
    let Some(output) = &arguments.output else {
        terminal.verbatim(toml.trim_end());
        return true;
    };
    let saved = save(output, &toml, arguments);
    match &saved {
        Ok(()) => terminal.line(&[(GOOD, &format!("wrote {}", output.display()))]),
        Err(error) => terminal.complain(error),
    }
    saved.is_ok()
}

/// Whether an existing file is `input`, or may have been imported with the folder `input`.
fn is_among(file: &Path, input: &Path) -> bool {
    let (Ok(file), Ok(input)) = (fs::canonicalize(file), fs::canonicalize(input)) else { return false };
    let is_toml = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
    file == input || file.starts_with(input) && !is_toml
}

fn save(path: &Path, toml: &str, arguments: &Arguments) -> Result<(), String> {
    if arguments.files.iter().any(|input| is_among(path, input)) {
        return Err(format!("error: {} is one of the files to import; name another output", path.display()));
    }
    if arguments.force {
        return disk::write(path, toml.as_bytes());
    }
    // Taking the name first leaves no moment in which another file could appear there and be replaced.
    File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => format!("error: {} exists; to replace it, add --force", path.display()),
        _ => format!("error: cannot write {}: {error}", path.display()),
    })?;
    disk::write(path, toml.as_bytes()).inspect_err(|_| {
        // The first error is the one to report.
        let _ = fs::remove_file(path);
    })
}
