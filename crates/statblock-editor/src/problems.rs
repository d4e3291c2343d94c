//! What `statblock check` finds, at bytes of the project's files, and the names in scenarios that the rules lack.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use statblock::editing::marked_bytes;
use statblock::{Diagnostic, Layer, Rules, Severity};
use statblock_scenario::editing::Source;
use statblock_scenario::{Failure, Files};

use crate::document::{Document, Format, shifted};
use crate::index::stands_for;
use crate::lines::Lines;
use crate::mention::{Standing, noun};
use crate::project::{Project, Stack, layer_of, tidy};

/// In one scenario file.
const MOST_UNKNOWN_NAMES: usize = 200;

/// A mistake, or something that is probably not meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The file.
    pub path: PathBuf,
    /// Its bytes there.
    pub span: Range<usize>,
    /// Whether it stops the rules from loading or the scenario from passing.
    pub severity: Severity,
    /// The word that silences a warning.
    pub code: Option<String>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Project {
    /// Loads each set of layers once, and runs no scenario. In the order of files and bytes.
    pub fn problems(&self) -> Vec<Problem> {
        let cases = || self.documents().flat_map(|document| &document.cases);
        let used = cases().flat_map(|(case, _)| case.names()).collect();
        let mut checker = Checker { project: self, used, reviewed: BTreeMap::new(), problems: Vec::new() };
        if self.has_own_stack() {
            checker.review(&self.main_stack(), None);
        }
        self.documents()
            .filter(|document| !document.cases.is_empty())
            .for_each(|scenario| checker.scenario(scenario));
        let mut problems = checker.problems;
        problems
            .sort_by(|a, b| (&a.path, a.span.start, &a.message).cmp(&(&b.path, b.span.start, &b.message)));
        problems.dedup();
        problems
    }
}

impl Files for Project {
    fn layer(&self, path: &Path) -> Result<Layer, String> {
        let path = tidy(path);
        let documents = self.documents_of(&Source::Path(path.clone()));
        if documents.is_empty() {
            return Err(format!("there are no rules at {}", path.display()));
        }
        Ok(layer_of(&documents))
    }
}

struct Checker<'p> {
    project: &'p Project,
    used: BTreeSet<&'p str>,
    /// Whether each stack loads, by the paths of its layers.
    reviewed: BTreeMap<Vec<Vec<&'p Path>>, bool>,
    problems: Vec<Problem>,
}

impl<'p> Checker<'p> {
    fn scenario(&mut self, document: &'p Document) {
        let lines = Lines::new(&document.text);
        let mut do_all_load = true;
        for (case, sources) in &document.cases {
            let missing = case.layers(self.project).err();
            do_all_load &= missing.is_none();
            let failures = case.mistakes().into_iter().chain(missing.clone());
            self.problems.extend(failures.map(|failure| of_failure(document, &lines, &failure)));
            for (position, sources) in sources.iter().enumerate().filter(|_| missing.is_none()) {
                let block = case.block(None).filter(|_| position == 0).map(|block| (document, block));
                do_all_load &= self.review(&self.project.stack(sources), block);
            }
        }
        // A name may be missing only because its definition could not be read.
        if do_all_load {
            self.unknown_names(document);
        }
    }

    /// Says whether the layers load. `block` is a page's own layer.
    fn review(&mut self, stack: &Stack<'p>, block: Option<(&'p Document, &Layer)>) -> bool {
        let paths: Vec<Vec<&Path>> =
            stack.iter().map(|layer| layer.iter().map(|file| &*file.path).collect()).collect();
        if let Some(&loads) = self.reviewed.get(&paths).filter(|_| block.is_none()) {
            return loads;
        }
        let layers =
            stack.iter().map(|documents| layer_of(documents)).chain(block.map(|(_, layer)| layer.clone()));
        let (rules, diagnostics) = Rules::review(layers, self.used.iter().copied());
        let own = stack.iter().flatten().copied().chain(block.map(|(page, _)| page));
        let own: Vec<&Document> = own.filter(|document| !document.is_pack).collect();
        for of_file in diagnostics.chunk_by(|one, next| one.file() == next.file()) {
            self.add(of_file, &own);
        }
        if block.is_none() {
            self.reviewed.insert(paths, rules.is_some());
        }
        rules.is_some()
    }

    fn add(&mut self, diagnostics: &[Diagnostic], documents: &[&Document]) {
        let name = diagnostics[0].file();
        let has_name = |document: &&&Document| {
            let rest = name.strip_prefix(&*document.path.to_string_lossy());
            rest.is_some_and(|sheet| sheet.is_empty() || sheet.starts_with('['))
        };
        let own = documents.iter().find(has_name);
        // An edit can break a pack below it. That error goes to the start of the top file.
        let Some(document) = own.or(documents.last()) else { return };
        let feeds = document.text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts: Vec<usize> = [mark_length(document)].into_iter().chain(feeds).collect();
        for found in diagnostics {
            let (span, message) = match (own, found.cell()) {
                (None, _) if found.severity() != Severity::Error => continue,
                // Rules inside a page show one mechanic, and no player sees them.
                _ if document.format == Format::Page && found.code() == Some("no-tell") => continue,
                (None, _) => (None, format!("{name}:{}: {}", found.line(), found.message())),
                (_, Some(cell)) if document.format == Format::Workbook => {
                    (None, format!("{name}:{cell}: {}", found.message()))
                }
                (_, Some(_)) => (cell_span(document, found), found.message().to_owned()),
                (_, None) => (text_span(&document.text, &line_starts, found), found.message().to_owned()),
            };
            self.problems.push(Problem {
                path: document.path.clone(),
                span: span.unwrap_or_default(),
                severity: found.severity(),
                code: found.code().map(str::to_owned),
                message,
                help: found.help().map(str::to_owned),
            });
        }
    }

    fn unknown_names(&mut self, document: &'p Document) {
        let index = self.project.index_for(document);
        let former =
            index.mentions().map(|found| found.mention).filter(|known| known.standing == Standing::Former);
        let former: BTreeSet<&str> = former.map(|known| &*known.name).collect();
        let mentions =
            document.chunks.iter().filter(|chunk| chunk.is_scenario).flat_map(|chunk| chunk.mentions());
        let unknown = mentions.filter(|(_, mention)| {
            mention.standing == Standing::Refers
                && index.resolve(mention).is_none()
                && !former.contains(&*mention.name)
        });
        for (span, mention) in unknown.take(MOST_UNKNOWN_NAMES) {
            let kinds = mention.kinds.iter().map(|&kind| stands_for(kind));
            let nouns: Vec<String> = kinds.clone().map(noun).collect();
            let known: Vec<_> = kinds.map(|kind| index.names(kind)).collect();
            self.problems.push(Problem {
                path: document.path.clone(),
                span,
                severity: Severity::Error,
                code: None,
                message: format!("unknown {} `{}`", nouns.join(" or "), mention.name),
                help: statblock::editing::suggestion(
                    &mention.name,
                    known.iter().flat_map(|names| names.iter()).map(|name| &**name),
                ),
            });
        }
    }
}

/// The bytes of a byte order mark, which the loader does not count.
fn mark_length(document: &Document) -> usize {
    document.text.len() - document.text.trim_start_matches('\u{feff}').len()
}

fn text_span(text: &str, line_starts: &[usize], found: &Diagnostic) -> Option<Range<usize>> {
    let line = *line_starts.get(found.line().checked_sub(1)?)?;
    let before = text[line..].chars().take(found.column().saturating_sub(1));
    let start = line + before.map(char::len_utf8).sum::<usize>();
    Some(start..text.floor_char_boundary(start + marked_bytes(found)))
}

/// A table that cannot be read has no cells, and its rows are mostly its lines.
fn cell_span(document: &Document, found: &Diagnostic) -> Option<Range<usize>> {
    let (row, column) = (found.line().checked_sub(1)?, found.column().checked_sub(1)?);
    document.sheet.cell(found.file(), row, column).or_else(|| Some(Lines::new(&document.text).span(row)))
}

fn of_failure(document: &Document, lines: &Lines<'_>, failure: &Failure) -> Problem {
    let line = failure.line().number().saturating_sub(1);
    let start = lines.span(line).start.max(mark_length(document));
    Problem {
        path: document.path.clone(),
        span: shifted(failure.span(), start),
        severity: Severity::Error,
        code: None,
        message: failure.message().to_owned(),
        help: failure.help().map(str::to_owned),
    }
}
