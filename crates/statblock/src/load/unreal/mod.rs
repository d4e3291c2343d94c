//! Turns the files of an Unreal project into the text of a rule file.

mod classes;
mod ini;
mod input;
#[cfg(feature = "save")]
mod json;
mod stats;
mod tables;
mod tags;

use std::path::Path;

use classes::CurveTable;
use input::Input;
use stats::Stats;
use tags::Tags;

use super::code::Code;
use super::diagnostic::Diagnostic;
use super::disk;
use super::file::refusal;
use super::layer::Layer;
use super::print::is_unprintable;
use super::report::Report;
use super::stray::Skipped;
use super::tree::Place;
use crate::rules::Rules;

/// The effects that use an import are still to be written, so a review should not list all of it as unused.
const HEAD: &str = "# allow: unused\nformat = 1\n";

/// Converts Unreal's gameplay tag ini files, and DataTables and CurveTables exported as CSV or JSON, to TOML.
///
/// ```
/// use statblock::{Rules, UnrealImport};
///
/// let (toml, remarks) = UnrealImport::new()
///     .file("Tags.ini", r#"+GameplayTagList=(Tag="State.Stun",DevComment="")"#)
///     .file("Hero.csv", "---,BaseValue\nHeroSet.MaxHealth,500")
///     .convert();
/// assert_eq!(remarks, []);
/// let rules = Rules::from_toml(&toml.unwrap())?;
/// assert!(rules.tag("State.Stun").is_ok() && rules.attribute("MaxHealth").is_ok());
/// # Ok::<(), statblock::LoadError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct UnrealImport {
    files: Vec<Entry>,
    /// Stray tables in folders.
    skipped: Vec<Skipped>,
    with_bounds: bool,
    is_stepped: bool,
    has_kit_per_file: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    input: Input,
    is_from_folder: bool,
}

/// What the files hold.
#[derive(Default)]
struct Gathered {
    tags: Tags,
    stats: Stats,
    curve_tables: Vec<CurveTable>,
}

impl UnrealImport {
    /// An import without files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file as it was saved. Its name ends in `.ini`, in `.json`, or as that of a [table](Layer::bytes).
    /// JSON needs the default feature `save`.
    #[must_use]
    pub fn file(mut self, name: impl AsRef<str>, bytes: impl AsRef<[u8]>) -> Self {
        self.files.push(Entry { input: Input::new(name.as_ref(), bytes.as_ref()), is_from_folder: false });
        self
    }

    /// Adds such files in a folder and those below it, hidden ones aside. One that holds nothing to import is
    /// skipped with a warning.
    #[must_use]
    pub fn folder(mut self, path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let count_before = self.files.len();
        let mut errors = disk::read(path, input::is_importable, |name, bytes| {
            if input::is_importable(Path::new(name)) {
                self.files.push(Entry { input: Input::new(name, bytes), is_from_folder: true });
            } else {
                self.skipped.extend(Skipped::if_table(name, bytes));
            }
        });
        if errors.is_empty() && self.files.len() == count_before {
            errors.push(*refusal(
                &path.display().to_string(),
                "this folder has no files to import",
                input::KINDS,
            ));
        }
        for error in errors {
            self.files.push(Entry { input: Input::Refused(Box::new(error)), is_from_folder: false });
        }
        self
    }

    /// Whether each curve table holds one class, and becomes a kit with the name of its file: `Archer` for
    /// `CT_Archer.csv`. By default a kit has the name of its rows' group, unless tables disagree on a row.
    #[must_use]
    pub fn kit_from_file(self, has_kit_per_file: bool) -> Self {
        Self { has_kit_per_file, ..self }
    }

    /// Whether `MinValue` and `MaxValue` become `min` and `max`. By default they do not: Unreal does not
    /// enforce them, so they are often wrong.
    #[must_use]
    pub fn bounds(self, with_bounds: bool) -> Self {
        Self { with_bounds, ..self }
    }

    /// Whether curves hold each value until the next. By default they are linear; the files do not say.
    #[must_use]
    pub fn stepped(self, is_stepped: bool) -> Self {
        Self { is_stepped, ..self }
    }

    /// The text of a rule file that loads, unless a diagnostic is an error. The warnings and notes say
    /// what was left out or changed.
    pub fn convert(&self) -> (Option<String>, Vec<Diagnostic>) {
        let mut report = Report::folding();
        let mut gathered = Gathered::default();
        self.skipped.iter().for_each(|skipped| skipped.report(&mut report));
        self.files.iter().for_each(|entry| self.read(entry, &mut gathered, &mut report));
        let Gathered { mut tags, mut stats, curve_tables } = gathered;
        classes::add_curves(curve_tables, self.has_kit_per_file, &mut stats, &mut report);
        tags.declare_targets(&mut report);
        let parts = tags.list() + &stats.to_toml(self.is_stepped, &mut report) + &tags.renames(&mut report);
        if parts.is_empty() && !report.has_errors() {
            let help = "the import takes gameplay tags, attribute DataTables and CurveTables";
            report.error(Place::NOWHERE, "these files hold nothing to import", help);
        }
        if report.has_errors() {
            return (None, report.finish());
        }
        // What is left to go wrong, such as a limit, is the loader's to say.
        let (toml, mut diagnostics) = (format!("{HEAD}{parts}"), report.finish());
        let (rules, found) = Rules::check([Layer::new().file("the imported rules", &toml)]);
        diagnostics.extend(found);
        (rules.map(|_| toml), diagnostics)
    }

    fn read(&self, entry: &Entry, gathered: &mut Gathered, report: &mut Report) {
        let found = match &entry.input {
            Input::Ini(file) => return ini::read(file, &mut gathered.tags, report),
            Input::Table(file) => tables::find(file, report),
            #[cfg(feature = "save")]
            Input::Json(file) => json::read(file, report).map(|table| vec![table]),
            Input::Refused(error) => Err(error.clone()),
        };
        match found {
            Ok(found) => {
                for table in found {
                    tables::read(table, entry.is_from_folder, self, gathered, report);
                }
            }
            Err(error) if entry.is_from_folder => {
                let help = "if it holds tags, attributes or curves, import it by name to see how to mend it";
                Skipped::because_of(&error, error.file(), Code::NotImported, help).report(report);
            }
            Err(error) => report.reject(*error),
        }
    }
}

/// The end of a line of TOML: nothing, or the text as a comment.
fn comment(text: &str) -> String {
    let text = text.replace(is_unprintable, " ");
    if text.trim().is_empty() { String::new() } else { format!(" # {}", text.trim()) }
}

/// A table of TOML, or nothing if it has no lines.
fn section(name: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.map(|line| line + "\n").collect();
    if lines.is_empty() { lines } else { format!("\n[{name}]\n{lines}") }
}
