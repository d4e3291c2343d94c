//! Collects diagnostics, and keeps one mistake from being reported as many.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::allowance::Allowance;
use super::code::Code;
use super::diagnostic::{Diagnostic, Level};
use super::folding::{Folding, Summary};
use super::printout::line_around;
use super::tree::{Node, Place};
use crate::base::names::{Name, did_you_mean, nearest};
use crate::base::{limits, sort};
use crate::formula::{Problem, Scope, Vocabulary};

/// Where rules came from.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: Name,
    /// `None` for what was not written as text.
    pub text: Option<Arc<str>>,
    pub first_line: usize,
}

/// A source whose places are cells.
pub(crate) trait Grid {
    fn point(&self, diagnostic: Diagnostic, place: Place) -> Diagnostic;

    /// The text of each row that begins with `#`.
    fn comments(&self) -> Vec<String>;
}

pub(crate) type FormulaObserver = Box<dyn Fn(&str, Vocabulary<'_>, Scope<'_>)>;

#[derive(Default)]
pub(crate) struct Report {
    sources: Vec<Source>,
    /// By source.
    grids: HashMap<usize, Arc<dyn Grid>>,
    /// By source. A source is searched for a code when the first warning with that code points into it.
    allowances: Vec<Vec<Allowance>>,
    found: Vec<(Place, Diagnostic)>,
    errors: usize,
    remarks: usize,
    /// If there is one, it limits the warnings and notes, and `remarks` stays 0.
    folding: Option<Folding>,
    /// Lines with a syntax error. What the parser made of them is a guess.
    garbled: Vec<Place>,
    /// Names in the parts that could not be read. They may have been defined there.
    excused: HashSet<Name>,
    /// Sees each formula before it is compiled. Only an editor sets one.
    pub formula_observer: Option<FormulaObserver>,
    /// A source, and a definition that has inherited from there. See [`Self::add_heir`].
    heirs: Vec<(usize, Name)>,
    /// The names of abstract definitions, each with the nouns for the kinds that have one.
    templates: HashMap<Name, Vec<&'static str>>,
    /// The position in `found` of each message about each place, so that many heirs do not repeat one mistake.
    said: HashMap<(Place, String), usize>,
    /// The formulas that have a mistake, each at the place where it is written.
    failed_formulas: HashSet<Place>,
}

/// The number of the first source that stands for an entry of [`Report::heirs`].
const FIRST_HEIR: usize = usize::MAX / 2;

impl Report {
    /// A report that never drops a warning or a note without counting it.
    pub(crate) fn folding() -> Self {
        Self { folding: Some(Folding::default()), ..Self::default() }
    }

    pub(crate) fn add_source(&mut self, source: Source) -> usize {
        self.sources.push(source);
        self.allowances.push(Vec::new());
        self.sources.len() - 1
    }

    pub(crate) fn add_grid(&mut self, name: Name, grid: Arc<dyn Grid>) -> usize {
        let source = self.add_source(Source { name, text: None, first_line: 0 });
        self.grids.insert(source, grid);
        source
    }

    /// A stand-in for a source, for the copies that `heir` inherits. A diagnostic about such a copy names the heir.
    pub(super) fn add_heir(&mut self, source: usize, heir: &Name) -> usize {
        self.heirs.push((self.origin(source).0, heir.clone()));
        FIRST_HEIR + self.heirs.len() - 1
    }

    pub(super) fn add_template(&mut self, name: &Name, noun: &'static str) {
        self.templates.entry(name.clone()).or_default().push(noun);
    }

    /// The source that a number stands for, and the heir if it is a stand-in.
    fn origin(&self, source: usize) -> (usize, Option<&Name>) {
        let heir = source.checked_sub(FIRST_HEIR).and_then(|position| self.heirs.get(position));
        heir.map_or((source, None), |(source, heir)| (*source, Some(heir)))
    }

    fn as_written(&self, place: Place) -> Place {
        Place { source: self.origin(place.source).0, ..place }
    }

    /// The help for an unknown name that an abstract definition has. `kinds` is text that names what was expected.
    fn help_for_template(&self, name: &str, kinds: &str) -> Option<String> {
        self.templates
            .get(name)?
            .iter()
            .any(|noun| kinds.contains(noun))
            .then(|| format!("`{name}` is abstract, so only `extends` can name it"))
    }

    /// Reports a file that could not be read at all.
    pub(crate) fn reject(&mut self, error: Diagnostic) {
        let source = self.add_source(Source { name: error.file().into(), text: None, first_line: 0 });
        self.errors += 1;
        if !self.is_full() {
            self.found.push((Place { source, start: 0, end: 0 }, error));
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors go unreported, so that looking for them is wasted.
    pub(crate) fn is_full(&self) -> bool {
        self.errors > limits::DIAGNOSTICS
    }

    pub(crate) fn error(&mut self, place: Place, message: impl AsRef<str>, help: impl AsRef<str>) {
        self.add(Level::Error, place, message.as_ref(), help.as_ref());
    }

    /// Reports nothing where a comment allows `code`.
    pub(crate) fn warning(
        &mut self,
        code: Code,
        place: Place,
        message: impl AsRef<str>,
        help: impl AsRef<str>,
    ) {
        if !self.is_allowed(code, self.as_written(place)) {
            self.add(Level::Warning(code), place, message.as_ref(), help.as_ref());
        }
    }

    pub(crate) fn note(&mut self, place: Place, message: &str, help: &str) {
        self.add(Level::Note, place, message, help);
    }

    fn add(&mut self, level: Level, place: Place, message: &str, help: &str) {
        let heir = self.origin(place.source).1.cloned();
        let place = self.as_written(place);
        let subject = (place, message.to_owned());
        if let Some(&position) = self.said.get(&subject) {
            // A mistake that the parent has by itself is not the heir's.
            if heir.is_none() {
                self.found[position].1 = self.locate(level, place, message, Some(help));
            }
            return;
        }
        let is_shown = match &mut self.folding {
            Some(folding) if level != Level::Error => folding.shows(level, place, message, help),
            _ => {
                let count = if level == Level::Error { &mut self.errors } else { &mut self.remarks };
                *count += 1;
                *count <= limits::DIAGNOSTICS
            }
        };
        if is_shown && !self.is_garbled(place) {
            let help = heir.map_or(help.to_owned(), |heir| format!("`{heir}` inherits this; {help}"));
            if !self.heirs.is_empty() {
                self.said.insert(subject, self.found.len());
            }
            self.found.push((place, self.locate(level, place, message, Some(&help))));
        }
    }

    fn is_allowed(&mut self, code: Code, place: Place) -> bool {
        let Some(source) = self.sources.get(place.source) else { return false };
        let known = &mut self.allowances[place.source];
        if known.iter().all(|allowance| allowance.code != code) {
            known.push(match self.grids.get(&place.source) {
                Some(grid) => Allowance::in_sheet(code, &grid.comments()),
                None => Allowance::in_text(code, source.text.as_deref().unwrap_or_default()),
            });
        }
        known.iter().any(|allowance| allowance.code == code && allowance.covers(place.start))
    }

    /// Reports a name that is not among `known`. `otherwise` is the help when none of those is close.
    pub(crate) fn unknown<'a>(
        &mut self,
        place: Place,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) {
        self.unknown_among(place, kind, name, &mut known.into_iter(), otherwise);
    }

    fn unknown_among(
        &mut self,
        place: Place,
        kind: &str,
        name: &str,
        known: &mut dyn Iterator<Item = &str>,
        otherwise: &str,
    ) {
        let subject = (self.as_written(place), format!("unknown {kind} `{name}`"));
        let is_repeat = self.origin(place.source).1.is_some() && self.said.contains_key(&subject);
        if !self.is_excused(name) && !self.is_full() && !is_repeat {
            let help = self.help_for_template(name, kind).or_else(|| did_you_mean(nearest(name, known)));
            self.error(place, subject.1, help.as_deref().unwrap_or(otherwise));
        }
    }

    /// Reports a mistake inside the formula that `node` holds.
    pub(crate) fn problem(&mut self, node: &Node, problem: Problem) {
        self.failed_formulas.insert(self.as_written(node.place));
        let formula = node.text().map_or("", |text| text);
        let subject = formula.get(problem.span.clone()).unwrap_or_default();
        if problem.message.starts_with("unknown") && self.is_excused(subject) {
            // It still counts, as its suggestion has been searched for.
            self.errors += 1;
        } else {
            let place = self.inside(node, problem.span);
            let help = self.help_for_template(subject.trim_matches(['"', '\'']), &problem.message);
            let help = help.or(problem.help);
            self.error(place, problem.message, help.as_deref().unwrap_or("correct the formula"));
        }
    }

    /// Whether `node` is an inherited copy of a formula that has been reported. Each search for a suggestion is slow.
    pub(crate) fn has_failed_before(&self, node: &Node) -> bool {
        self.origin(node.place.source).1.is_some()
            && self.failed_formulas.contains(&self.as_written(node.place))
    }

    /// Reports a syntax error, and nothing further about its line.
    pub(crate) fn syntax_error(&mut self, place: Place, message: &str, help: &str) {
        if self.is_full() || self.is_garbled(place) {
            return;
        }
        self.error(place, message, help);
        let text = self.sources[place.source].text.clone().unwrap_or_default();
        let line = line_around(&text, place.start);
        self.garble(Place { start: line.start, end: line.end, ..place });
    }

    /// Nothing further is said about this text, or about the names in it.
    pub(crate) fn garble(&mut self, place: Place) {
        self.garbled.push(place);
        let text = self.sources[place.source].text.clone().unwrap_or_default();
        let is_gap = |c: char| c.is_whitespace() || "[]{}=,\"'#".contains(c);
        text.get(place.start..place.end)
            .unwrap_or_default()
            .split(is_gap)
            .for_each(|word| self.excuse_name(word));
    }

    fn is_garbled(&self, place: Place) -> bool {
        self.garbled
            .iter()
            .any(|line| line.source == place.source && (line.start..=line.end).contains(&place.start))
    }

    /// The names in `node` are not reported as unknown from now on. An error about it must have been reported.
    pub(crate) fn excuse(&mut self, node: &Node) {
        node.text().into_iter().for_each(|text| self.excuse_name(text));
        node.items().iter().for_each(|item| self.excuse(item));
        for (key, field) in node.fields() {
            self.excuse_name(key);
            self.excuse(field);
        }
    }

    /// `file:line`, to mention a second place in a message.
    pub(crate) fn describe(&self, place: Place) -> String {
        if self.is_full() {
            return String::new();
        }
        let found = self.locate(Level::Note, self.as_written(place), "", None);
        match (found.cell(), found.line()) {
            (Some(cell), _) => format!("{}:{cell}", found.file()),
            (None, 0) => found.file().to_owned(),
            (None, line) => format!("{}:{line}", found.file()),
        }
    }

    pub(crate) fn finish(mut self) -> Vec<Diagnostic> {
        for Summary { level, place, message, help } in self.folding.take().unwrap_or_default().summaries() {
            self.found.push((place, self.locate(level, place, &message, Some(&help))));
        }
        sort::by_key(&mut self.found, |(place, _)| *place);
        self.found.dedup();
        if self.is_full() || self.remarks > limits::DIAGNOSTICS {
            let help = Some("put these right and check again");
            let more = self.locate(Level::Note, Place::NOWHERE, "there is more than is shown here", help);
            self.found.push((Place::NOWHERE, more));
        }
        self.found.into_iter().map(|(_, diagnostic)| diagnostic).collect()
    }

    fn excuse_name(&mut self, name: &str) {
        if name.len() <= limits::NAME_BYTES {
            let parents = name.match_indices('.').map(|(dot, _)| &name[..dot]);
            self.excused.extend(parents.chain(name.split('.')).chain([name]).map(Name::from));
        }
    }

    fn is_excused(&self, name: &str) -> bool {
        let implied = ["Immune.", "Damage."].iter().fold(name, |name, root| name.trim_start_matches(root));
        self.excused.contains(name) || self.excused.contains(implied)
    }

    fn locate(&self, level: Level, place: Place, message: &str, help: Option<&str>) -> Diagnostic {
        let source = self.sources.get(place.source);
        let diagnostic = Diagnostic::new(level, source.map_or("rules", |source| &source.name), message, help);
        match source {
            Some(Source { text: Some(text), first_line, .. }) => {
                diagnostic.pointing(text, *first_line, place.start..place.end)
            }
            _ => match self.grids.get(&place.source) {
                Some(grid) => grid.point(diagnostic, place),
                None => diagnostic,
            },
        }
    }

    /// The place in the file of some bytes of a string's value.
    fn inside(&self, node: &Node, bytes: Range<usize>) -> Place {
        let Place { source, start, end } = node.place;
        let written =
            self.sources.get(self.origin(source).0).and_then(|source| source.text.as_ref()?.get(start..end));
        let (Some(written), Some(value)) = (written, node.text()) else { return node.place };
        let offset = |at: usize| start + written_offset(written, value.get(..at).unwrap_or(value));
        Place { source, start: offset(bytes.start), end: offset(bytes.end) }
    }
}

/// How many bytes of the TOML string `written` it takes to spell `prefix`, quotes and escapes included.
fn written_offset(written: &str, prefix: &str) -> usize {
    let has_escapes = written.starts_with('"');
    let mut rest = match written.strip_prefix("\"\"\"").or(written.strip_prefix("'''")) {
        Some(rest) => rest.strip_prefix('\n').or(rest.strip_prefix("\r\n")).unwrap_or(rest),
        None => written.get(1..).unwrap_or_default(),
    };
    let mut wanted = prefix.chars();
    loop {
        while let Some(after) = rest.strip_prefix('\\')
            && has_escapes
            && after.starts_with(char::is_whitespace)
        {
            rest = after.trim_start_matches([' ', '\t', '\r', '\n']);
        }
        let Some(c) = wanted.next() else { return written.len() - rest.len() };
        let length = match rest.as_bytes() {
            [b'\\', b'U', ..] if has_escapes => 10,
            [b'\\', b'u', ..] if has_escapes => 6,
            [b'\\', b'x', ..] if has_escapes => 4,
            [b'\\', ..] if has_escapes => 2,
            [b'\r', b'\n', ..] if c == '\n' => 2,
            _ => c.len_utf8(),
        };
        rest = rest.get(length..).unwrap_or_default();
    }
}
