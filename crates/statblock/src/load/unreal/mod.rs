//! Turns the files of an Unreal project into the text of a rule file.

mod ini;
mod stats;
mod tables;
mod tags;

use std::path::Path;

use super::diagnostic::Diagnostic;
use super::file::{self, File, Kind, Legacy, refusal};
use super::layer::Layer;
use super::print::is_unprintable;
use super::report::Report;
use super::tree::Place;
use crate::rules::Rules;
use stats::Stats;
use tags::Tags;

/// The effects that use an import are still to be written, so a review should not list all of it as unused.
const HEAD: &str = "# allow: unused\nformat = 1\n";

/// Converts Unreal's gameplay tag ini files, and DataTables and CurveTables exported as CSV, to TOML.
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
    files: Vec<Input>,
    with_bounds: bool,
    is_stepped: bool,
}

#[derive(Clone, Debug)]
enum Input {
    Ini { name: String, text: String },
    Table(File),
}

impl UnrealImport {
    /// An import without files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file as it was saved. Its name ends in `.ini`, or as that of a [table](Layer::bytes).
    #[must_use]
    pub fn file(mut self, name: impl AsRef<str>, bytes: impl AsRef<[u8]>) -> Self {
        let (name, bytes) = (name.as_ref(), bytes.as_ref());
        let path = Path::new(name);
        let input = if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ini")) {
            file::decode(name, bytes, Legacy::Read).map(|text| Input::Ini { name: name.to_owned(), text })
        } else if matches!(Kind::of(path), Some(Kind::Csv | Kind::Workbook)) {
            Ok(Input::Table(File::new(name, bytes)))
        } else {
            let help = "give it tag files that end in `.ini`, and tables exported as `.csv`";
            Err(refusal(name, "the import does not read this kind of file", help))
        };
        self.files.push(input.unwrap_or_else(|error| Input::Table(File::Refused(error))));
        self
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
        let mut report = Report::default();
        let (mut tags, mut stats) = (Tags::default(), Stats::default());
        for input in &self.files {
            match input {
                Input::Ini { name, text } => ini::read(name, text, &mut tags, &mut report),
                Input::Table(file) => tables::read(file, self, &mut tags, &mut stats, &mut report),
            }
        }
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
