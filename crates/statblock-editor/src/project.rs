//! The files of a project, and which of them load together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use statblock::{Layer, Rules};
use statblock_scenario::editing::Source;

use crate::document::{Document, Format};
use crate::index::Index;
use crate::lines::Lines;
use crate::sheet::Declared;

/// Rule files, tables and scenarios, by their paths. A clone shares the files, and is cheap.
///
/// Each scenario says with its `use` lines which files load together. The rule files that nothing uses are one layer
/// on top of the [given layers](Self::set_layers), or else on top of the most layers that a scenario uses.
#[derive(Clone, Debug, Default)]
pub struct Project {
    documents: BTreeMap<PathBuf, Arc<Document>>,
    layers: Vec<Source>,
    /// What headings could name when the tables were read, sorted.
    pub(crate) declared: Vec<Declared>,
}

/// Layers that load together, lowest first.
pub(crate) type Stack<'p> = Vec<Vec<&'p Document>>;

impl Project {
    /// Adds or replaces a file as an editor has it. Its ending says what it holds.
    pub fn set_text(&mut self, path: &Path, text: String) {
        let is_rules = Format::of(path).is_rules();
        let layer = if is_rules { Layer::new().file(path.to_string_lossy(), &text) } else { Layer::new() };
        self.set(path, text, layer);
    }

    /// Adds or replaces a file as it was saved. Its text has no byte order mark.
    pub fn set_bytes(&mut self, path: &Path, bytes: &[u8]) {
        let mut layer = Layer::new();
        if Layer::is_rule_file(path) {
            layer.add_from_folder(&path.to_string_lossy(), bytes);
        } else if Format::of(path).is_rules() {
            layer = layer.bytes(path.to_string_lossy(), bytes);
        }
        let text = match Format::of(path) {
            Format::Workbook => String::new(),
            _ => statblock::text::decode(bytes, statblock::text::Legacy::Windows1252).text.into_owned(),
        };
        self.set(path, text, layer);
    }

    fn set(&mut self, path: &Path, text: String, layer: Layer) {
        let document = Document::new(path, text, layer, &self.declared, self.document(path));
        self.documents.insert(path.to_owned(), document.into());
        self.follow_declarations();
    }

    /// Forgets a file.
    pub fn remove(&mut self, path: &Path) {
        self.documents.remove(path);
        self.follow_declarations();
    }

    /// Says how the game layers its rules, lowest first.
    pub fn set_layers(&mut self, layers: Vec<Source>) {
        self.layers = layers;
        self.follow_declarations();
    }

    /// Reads the tables again if their headings may now mean something else.
    fn follow_declarations(&mut self) {
        let packs = self.sources().into_iter().filter(|source| matches!(source, Source::Pack(_)));
        let documents = packs.flat_map(|pack| self.documents_of(pack)).chain(self.documents());
        let declared: BTreeSet<&Declared> = documents.flat_map(|document| &document.declared).collect();
        if declared.iter().copied().eq(&self.declared) {
            return;
        }
        self.declared = declared.into_iter().cloned().collect();
        for table in self.documents.values_mut().filter(|document| document.sheet.has_header()) {
            *table =
                Document::new(&table.path, table.text.clone(), table.layer.clone(), &self.declared, None)
                    .into();
        }
    }

    /// The text of a file. A workbook has a line for each cell.
    pub fn text(&self, path: &Path) -> Option<&str> {
        self.any_document(path).map(|document| &*document.text)
    }

    /// Whether the path is of a file whose text can be shown and edited, unlike a workbook or a pack.
    pub fn is_text_file(&self, path: &Path) -> bool {
        self.document(path).is_some_and(|document| document.format != Format::Workbook)
    }

    /// What follows the file's name in a message about a byte: `:3:14`, or in a workbook `[Kits]:C4`.
    pub fn place(&self, path: &Path, lines: &Lines<'_>, offset: usize) -> String {
        let workbook = self.document(path).filter(|document| document.format == Format::Workbook);
        if let Some((sheet, cell)) = workbook.and_then(|workbook| workbook.sheet.address(offset)) {
            return format!("{}:{cell}", sheet.strip_prefix(&*path.to_string_lossy()).unwrap_or_default());
        }
        let (line, before) = lines.find(offset);
        format!(":{}:{}", line + 1, before.chars().count() + 1)
    }

    /// The files and folders that the given layers and the scenarios name.
    pub fn used_paths(&self) -> Vec<PathBuf> {
        let path = |source: &Source| if let Source::Path(path) = source { Some(path.clone()) } else { None };
        self.sources().into_iter().filter_map(path).collect()
    }

    /// The layers of the game: the rule files that nothing uses, and what those lie on.
    pub fn layers(&self) -> Vec<Layer> {
        self.main_stack().iter().map(|documents| layer_of(documents)).collect()
    }

    /// The names of the whole project.
    pub fn index(&self) -> Index<'_> {
        let scenarios = self.documents().filter(|document| !document.format.is_rules());
        Index::new(self, self.stacks().into_iter().flatten().flatten().chain(scenarios))
    }

    /// The names of the files that load with this one, and of those that load with those. A pack links no files.
    pub fn index_around(&self, path: &Path) -> Index<'_> {
        let mut groups = self.groups();
        let mut found: Vec<&Document> = Vec::new();
        let mut paths = BTreeSet::from([path]);
        loop {
            let is_link = |document: &&Document| !document.is_pack && paths.contains(&*document.path);
            let linked: Vec<_> = groups.extract_if(.., |group| group.iter().any(is_link)).flatten().collect();
            if linked.is_empty() {
                found.sort_by_key(|document| !document.format.is_rules());
                return Index::new(self, found.into_iter().chain(self.document(path)));
            }
            paths.extend(linked.iter().map(|document| &*document.path));
            found.extend(linked);
        }
    }

    /// The names that a file can have.
    pub(crate) fn index_for<'p>(&'p self, document: &'p Document) -> Index<'p> {
        let has_it = |stack: &Stack<'_>| stack.iter().flatten().any(|known| known.path == document.path);
        let mut stacks: Vec<Stack<'_>> = Vec::new();
        if document.format.is_rules() {
            stacks.extend(self.stacks().into_iter().filter(has_it));
            if stacks.is_empty() && !document.is_foreign() {
                stacks.push(self.main_stack());
            }
        }
        let sources: BTreeSet<_> = document.cases.iter().flat_map(|(_, sources)| sources).collect();
        stacks.extend(sources.into_iter().map(|sources| self.stack(sources)));
        Index::new(self, stacks.into_iter().flatten().flatten().chain([document]))
    }

    /// Whether it is a file of some other program, which no layer has.
    pub(crate) fn is_foreign(&self, document: &Document) -> bool {
        document.is_foreign() && !self.used_paths().iter().any(|path| document.path.starts_with(path))
    }

    /// Each stack's files, and each scenario with the files that it uses.
    fn groups(&self) -> Vec<Vec<&Document>> {
        let scenarios = self.documents().filter(|document| !document.format.is_rules()).map(|scenario| {
            let sources: BTreeSet<_> =
                scenario.cases.iter().flat_map(|(_, sources)| sources).flatten().collect();
            sources.into_iter().flat_map(|source| self.documents_of(source)).chain([scenario]).collect()
        });
        self.stacks().into_iter().map(|stack| stack.concat()).chain(scenarios).collect()
    }

    /// Every way in which files load together. The first is the game's.
    pub(crate) fn stacks(&self) -> Vec<Stack<'_>> {
        let of_cases: BTreeSet<_> = self.case_sources().collect();
        [self.main_stack()]
            .into_iter()
            .chain(of_cases.into_iter().map(|sources| self.stack(sources)))
            .collect()
    }

    pub(crate) fn main_stack(&self) -> Stack<'_> {
        let mut stack = self.stack(&self.layers);
        if self.layers.is_empty() {
            let cases = self.documents().flat_map(|document| &document.cases);
            let starts: BTreeSet<_> = cases.map(|(_, sources)| &sources[0]).collect();
            let size = |stack: &Stack<'_>| (stack.len(), stack.iter().map(Vec::len).sum::<usize>());
            stack =
                starts.into_iter().map(|sources| self.stack(sources)).max_by_key(size).unwrap_or_default();
        }
        let used = self.used_paths();
        let is_unused = |document: &&Document| !used.iter().any(|path| document.path.starts_with(path));
        let unused: Vec<_> =
            self.documents().filter(|document| document.has_rules()).filter(is_unused).collect();
        stack.extend((!unused.is_empty()).then_some(unused));
        stack
    }

    /// Whether the game's stack is more than a scenario's.
    pub(crate) fn has_own_stack(&self) -> bool {
        let used = self.used_paths();
        let is_used = |document: &Document| used.iter().any(|path| document.path.starts_with(path));
        !self.layers.is_empty() || self.documents().any(|document| document.has_rules() && !is_used(document))
    }

    pub(crate) fn stack(&self, sources: &[Source]) -> Stack<'_> {
        sources.iter().map(|source| self.documents_of(source)).collect()
    }

    pub(crate) fn documents_of(&self, source: &Source) -> Vec<&Document> {
        match source {
            Source::Pack(name) => Vec::from_iter(pack(name)),
            Source::Path(path) => {
                let below =
                    self.documents.range(path.clone()..).take_while(|(known, _)| known.starts_with(path));
                let rules = below.filter(|(known, _)| *known == path || Layer::is_rule_file(known));
                rules.map(|(_, document)| &**document).filter(|document| document.format.is_rules()).collect()
            }
        }
    }

    fn case_sources(&self) -> impl Iterator<Item = &Vec<Source>> {
        self.documents().flat_map(|document| &document.cases).flat_map(|(_, sources)| sources)
    }

    fn sources(&self) -> BTreeSet<&Source> {
        self.case_sources().flatten().chain(&self.layers).collect()
    }

    pub(crate) fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.values().map(|document| &**document)
    }

    pub(crate) fn document(&self, path: &Path) -> Option<&Document> {
        self.documents.get(path).map(|document| &**document)
    }

    fn any_document(&self, path: &Path) -> Option<&Document> {
        self.document(path).or_else(|| pack(path.to_str()?.strip_prefix(PACK)?))
    }
}

/// What the path of a pack has before the pack's name.
const PACK: &str = "pack ";

fn pack(name: &str) -> Option<&'static Document> {
    static PACKS: LazyLock<BTreeMap<&str, OnceLock<Document>>> =
        LazyLock::new(|| Rules::packs().map(|name| (name, OnceLock::new())).collect());
    Some(PACKS.get(name)?.get_or_init(|| {
        let layer = Layer::pack(name).unwrap_or_default();
        let text = layer.files().map(|(_, text)| text).collect();
        Document {
            is_pack: true,
            ..Document::new(Path::new(&format!("{PACK}{name}")), text, layer, &[], None)
        }
    }))
}

pub(crate) fn layer_of(documents: &[&Document]) -> Layer {
    let mut layer = Layer::new();
    documents.iter().for_each(|document| layer.add_files_of(&document.layer));
    layer
}

/// The same path without `.` and `..`.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}
