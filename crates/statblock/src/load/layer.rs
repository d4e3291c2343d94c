//! Layers: the files that make up one level of a ruleset.

use std::path::Path;

use super::code::Code;
use super::diagnostic::{Diagnostic, Level, LoadError, Severity};
use super::file::{File, Refusal, ending, refusal};
use super::report::{Report, Source};
use super::stray::{self, Skipped};
use super::table::{self, Definitions, Stats};
use super::tree::{Fields, Node, Place, Value};
use super::{conform, disk, merge, parse};
use crate::base::limits;
use crate::base::names::{did_you_mean, nearest};

pub(super) const PACKS: [(&str, &str); 3] = [
    ("adventure", include_str!("../../packs/adventure.toml")),
    ("squad", include_str!("../../packs/squad.toml")),
    ("survival", include_str!("../../packs/survival.toml")),
];

/// One level of a ruleset, such as a pack, the game or a mod.
///
/// The order of its files does not matter, and they may not define a name twice. A higher layer changes
/// a lower one: tables merge, other values replace, and `delete = true` drops a definition.
///
/// ```
/// use statblock::{Layer, Rules};
///
/// let game = Layer::new().file("game.toml", "effects.Slow.duration = 8\nsurfaces.Ice.delete = true");
/// let rules = Rules::from_layers([Layer::pack("adventure")?, game])?;
/// assert!(rules.surface("Mud").is_ok() && rules.surface("Ice").is_err());
/// # Ok::<(), statblock::LoadError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Layer {
    files: Vec<File>,
    /// The `.xlsm` files of a folder. One may be there only for its macros, or to export the CSV files beside it, so
    /// the other files load without it if they cannot load with it.
    macro_workbooks: Vec<File>,
    /// The error for which it leaves out the sheets of [`Omission::LaterSheets`].
    later_sheets_error: Option<Diagnostic>,
    skipped: Vec<Skipped>,
    /// Written in Rust. Each is like the top of a file, without places as yet.
    built: Vec<Node>,
}

impl Layer {
    /// A layer with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// A bundled pack; [`Rules::packs`](crate::Rules::packs) lists them.
    pub fn pack(name: &str) -> Result<Self, LoadError> {
        let (_, text) = PACKS.iter().find(|(known, _)| *known == name).ok_or_else(|| {
            let packs = PACKS.map(|(known, _)| known);
            let help = did_you_mean(nearest(name, packs))
                .unwrap_or_else(|| format!("the packs are {}", packs.join(", ")));
            let message = format!("unknown pack `{name}`");
            LoadError::new(vec![Diagnostic::new(Level::Error, name, &message, Some(&help))])
        })?;
        Ok(Self::new().file(format!("{name}.toml"), text))
    }

    /// Reads a file, or every [rule file](Self::is_rule_file) in a folder and those below it, hidden ones aside.
    ///
    /// Each is read as by [`Self::bytes`]. What they say is checked when rules are made. Another file that looks like
    /// a table then gets a note.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let add = if path.is_dir() { Self::add_from_folder } else { Self::add };
        let mut layer = Self::new();
        let mut errors = disk::read(path, disk::is_rule_file, |name, bytes| add(&mut layer, name, bytes));
        for file in &layer.files {
            if let File::Refused(error) = file {
                errors.push(Diagnostic::clone(error));
            }
        }
        if errors.is_empty() && layer.files.is_empty() && layer.macro_workbooks.is_empty() {
            let help = "their names end in `.toml`, `.csv`, `.tsv`, `.xlsx` or `.xlsm`";
            errors.push(*refusal(&path.display().to_string(), "this folder has no rule files", help));
            errors.extend(layer.skipped.iter().map(Skipped::to_diagnostic));
        }
        if errors.is_empty() { Ok(layer) } else { Err(LoadError::new(errors)) }
    }

    /// Treats a file as [`Self::from_path`] would if it were in the folder. For hosts that list folders themselves.
    #[doc(hidden)]
    pub fn add_from_folder(&mut self, name: &str, bytes: &[u8]) {
        if !disk::is_rule_file(Path::new(name)) {
            self.skipped.extend(Skipped::if_table(name, bytes));
        } else if ending(name) == "xlsm" {
            self.macro_workbooks.push(File::new(name, bytes));
        } else {
            self.add(name, bytes);
        }
    }

    fn add(&mut self, name: &str, bytes: &[u8]) {
        self.files.push(File::new(name, bytes));
    }

    /// Whether a folder's file of this name is part of its rules: it ends in `.toml`, `.csv`, `.tsv`, `.xlsx` or
    /// `.xlsm`, and begins with neither `.` nor `~$`.
    pub fn is_rule_file(path: &Path) -> bool {
        disk::is_rule_file(path)
    }

    /// Adds a file as it was saved. Its mistakes are reported when rules are made.
    ///
    /// | The name ends in | The bytes are |
    /// |---|---|
    /// | `.csv`, `.tsv` | A table of definitions, in UTF-8, UTF-16 or Windows-1252. |
    /// | `.xlsx`, `.xlsm` | A workbook of such tables. Without the `xlsx` feature, this is an error. |
    /// | Anything else | TOML, in UTF-8 or UTF-16. |
    ///
    /// ```
    /// use statblock::{Layer, Rules};
    ///
    /// let layer = Layer::new()
    ///     .bytes("stats.toml", b"attributes.Speed = 1")
    ///     .bytes("kits.csv", b"Kit;Speed\r\nScout;1,5\r\n");
    /// assert!(Rules::from_layers([layer])?.kit("Scout").is_ok());
    /// # Ok::<(), statblock::LoadError>(())
    /// ```
    #[must_use]
    pub fn bytes(mut self, name: impl AsRef<str>, bytes: impl AsRef<[u8]>) -> Self {
        self.add(name.as_ref(), bytes.as_ref());
        self
    }

    /// Adds a file's text: TOML, or a table if the name ends in `.csv` or `.tsv`.
    #[must_use]
    pub fn file(mut self, name: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        self.files.push(File::from_text(name.as_ref(), text.as_ref()));
        self
    }

    /// Adds TOML that starts at `first_line` (counted from 1) of a larger file, such as a Markdown page.
    #[must_use]
    pub fn excerpt(mut self, name: impl AsRef<str>, first_line: usize, text: impl AsRef<str>) -> Self {
        self.files.push(File::toml(name.as_ref(), first_line, text.as_ref()));
        self
    }

    /// The name and text of each file. A workbook has no text, and is left out.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().filter_map(File::name_and_text)
    }

    /// Adds the files of another layer, without copying their text.
    #[doc(hidden)]
    pub fn add_files_of(&mut self, other: &Self) {
        self.files.extend_from_slice(&other.files);
        self.macro_workbooks.extend_from_slice(&other.macro_workbooks);
    }

    pub(super) fn first_file(&self) -> Option<&File> {
        self.files.first().or(self.macro_workbooks.first())
    }

    pub(crate) fn with(mut self, section: &str, value: Node) -> Self {
        self.built.push(Node::new(Value::Table(Fields::from([(section.into(), value)])), Place::NOWHERE));
        self
    }

    fn has_optional_files(&self) -> bool {
        !self.macro_workbooks.is_empty() && !self.files.is_empty()
    }

    pub(super) fn can_omit(&self, omission: Omission) -> bool {
        match omission {
            Omission::LaterSheets => {
                self.files.iter().chain(&self.macro_workbooks).any(|file| matches!(file, File::Workbook(..)))
            }
            Omission::MacroWorkbooks => self.has_optional_files(),
        }
    }

    /// `error` is what the rules gave with that part.
    pub(super) fn omit(&mut self, omission: Omission, error: &Diagnostic) {
        match omission {
            Omission::LaterSheets => self.later_sheets_error = Some(error.clone()),
            Omission::MacroWorkbooks if self.has_optional_files() => {
                let workbooks = std::mem::take(&mut self.macro_workbooks);
                self.skipped.extend(workbooks.iter().map(|workbook| skipped_workbook(workbook, error)));
            }
            Omission::MacroWorkbooks => {}
        }
    }

    fn tables(&self, file: &File, report: &mut Report) -> Result<Vec<Definitions>, Refusal> {
        let mut tables = table::find(file, report)?;
        if let Some(error) = &self.later_sheets_error
            && !tables.iter().all(Definitions::is_later)
        {
            let help = "if the sheet holds rules, put that right; if not, begin its name with `#`";
            for table in tables.extract_if(.., |table| table.is_later()) {
                Skipped::because_of(error, table.name(), Code::Skipped, help).report(report);
            }
        }
        Ok(tables)
    }

    fn into_draft(self, refusals: &mut Vec<Refusal>, report: &mut Report) -> Draft {
        let mut draft = Draft { tree: Node::empty_table(), waiting: Vec::new() };
        self.skipped.iter().for_each(|skipped| skipped.report(report));
        for file in &self.files {
            if let File::Toml(source) = file {
                if let Some(error) = stray::refusal_of_misnamed_table(source) {
                    refusals.push(error);
                    continue;
                }
                let mut file = parse::parse(source, report);
                if merge::is_readable(&mut file, report) {
                    merge::add_file(&mut draft.tree, file, report);
                }
                continue;
            }

            match self.tables(file, report) {
                Ok(tables) => draft.add_tables(tables, report),
                Err(error) => refusals.push(error),
            }
        }
        for workbook in &self.macro_workbooks {
            match self.tables(workbook, report) {
                Ok(tables) => draft.add_tables(tables, report),
                Err(error) if self.has_optional_files() => skipped_workbook(workbook, &error).report(report),
                Err(error) => refusals.push(error),
            }
        }
        for mut part in self.built {
            name_places(&mut part, String::new(), 0, report);
            merge::add_file(&mut draft.tree, part, report);
        }
        draft
    }
}

/// What a layer leaves out if the rules load without it but not with it.
#[derive(Clone, Copy)]
pub(super) enum Omission {
    /// Sheets of abilities, effects, items and translations in a workbook that has other tables. The first release skipped those,
    /// so they may be somebody's notes.
    LaterSheets,
    MacroWorkbooks,
}

impl Omission {
    /// What to try without, in this order.
    pub(super) const TRIES: [&[Self]; 3] =
        [&[Self::LaterSheets], &[Self::MacroWorkbooks], &[Self::LaterSheets, Self::MacroWorkbooks]];

    /// The first error that the omitted part may have caused.
    pub(super) fn cause(self, diagnostics: &[Diagnostic]) -> Option<&Diagnostic> {
        let is_in_workbook = |error: &Diagnostic| error.cell().is_some() && error.file().ends_with(']');
        let mut errors = diagnostics.iter().filter(|found| found.severity() == Severity::Error);
        errors.find(|error| matches!(self, Self::MacroWorkbooks) || is_in_workbook(error))
    }
}

/// A layer with tables that are still to be read: their headings may name the attributes and vitals of any layer.
struct Draft {
    tree: Node,
    waiting: Vec<Definitions>,
}

impl Draft {
    fn add_tables(&mut self, tables: Vec<Definitions>, report: &mut Report) {
        for table in tables {
            if table.needs_stats() {
                self.waiting.push(table);
            } else {
                table.add_to(&mut self.tree, &Stats::default(), report);
            }
        }
    }
}

fn skipped_workbook(workbook: &File, error: &Diagnostic) -> Skipped {
    let help =
        "if it holds rules, put that right; if not, move it out of the folder or begin its name with `.`";
    Skipped::because_of(error, workbook.name(), Code::Skipped, help)
}

/// All that the layers say, as one tree.
pub(super) fn merged(layers: impl IntoIterator<Item = Layer>, report: &mut Report) -> Node {
    let (mut rules, mut refusals) = (Node::empty_table(), Vec::new());
    let mut drafts: Vec<_> =
        layers.into_iter().map(|layer| layer.into_draft(&mut refusals, report)).collect();
    // Without one of the files, the others would be blamed for every name that it defines.
    if !refusals.is_empty() {
        refusals.into_iter().for_each(|error| report.reject(*error));
        return rules;
    }
    let has_tables = drafts.iter().any(|draft| !draft.waiting.is_empty());
    let stats = Stats::of(drafts.iter().filter(|_| has_tables).map(|draft| &draft.tree));
    for Draft { tree, waiting } in &mut drafts {
        waiting.iter().for_each(|table| table.add_to(tree, &stats, report));
    }
    drafts.into_iter().for_each(|draft| merge::add_layer(&mut rules, draft.tree, report));
    rules
}

/// What has no text is known by its path, such as `effects.Slow.modifiers[0]`.
fn name_places(node: &mut Node, path: String, depth: usize, report: &mut Report) {
    let source = report.add_source(Source { name: path.as_str().into(), text: None, first_line: 0 });
    node.place = Place { source, start: 0, end: 0 };
    node.key = node.place;
    match &mut node.value {
        _ if depth > limits::NESTING => node.value = conform::too_deep(node.place, report),
        Value::List(items) => {
            for (position, item) in items.iter_mut().enumerate() {
                name_places(item, format!("{path}[{position}]"), depth + 1, report);
            }
        }
        Value::Table(fields) => {
            let dot = if depth == 0 { "" } else { "." };
            for (key, field) in fields.iter_mut() {
                name_places(field, format!("{path}{dot}{key}"), depth + 1, report);
            }
        }
        _ => {}
    }
}
