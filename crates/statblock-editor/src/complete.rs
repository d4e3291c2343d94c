//! What may stand at a position.
//!
//! A letter is put in at the cursor and the chunk is read again, so that even an empty place has a word to ask about.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use statblock::Layer;
use statblock::editing::{Form, Kind, LET_PREFIX, Role, Shape, fits_cell, fold, is_word_char};
use statblock_scenario::editing::complete_with;

use crate::document::{Chunk, Document, Format, shifted};
use crate::formula::{self, Part, Phrase};
use crate::index::{IMMUNE, Index};
use crate::mention::{Standing, belongs_to_owner, kind_named, noun, owner_of};
use crate::project::Project;
use crate::tree::{Node, Quoting, Text};
use crate::walk::{self, Expects, FLAG, Slot, Step};
use crate::{scope, sheet, toml};

const MARK: &str = "x";
/// More than a person reads. An editor asks again as the word grows.
const MOST_CANDIDATES: usize = 200;

/// The ways to finish the word at a position.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// The bytes that a candidate replaces. They lie around the position, on its line.
    pub span: Range<usize>,
    /// The best first. Each has in it what was typed, in any letter case.
    pub candidates: Vec<Candidate>,
}

/// One way to finish a word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// The name or word.
    pub label: String,
    /// What to write, with the quotes that the place needs.
    pub text: String,
    /// What it is.
    pub kind: CandidateKind,
    /// A key's description, a call's arguments or a name's kind.
    pub detail: String,
}

/// What a [`Candidate`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CandidateKind {
    /// A key of a table.
    Key,
    /// A word of the language.
    Word,
    /// A built-in function or question.
    Call,
    /// A name that the rules define.
    Name,
}

impl Project {
    /// What may stand at a byte of a file.
    pub fn complete(&self, path: &Path, offset: usize) -> Completions {
        let nothing = Completions { span: offset..offset, candidates: Vec::new() };
        let document = self.document(path).filter(|document| document.text.is_char_boundary(offset));
        let Some(document) = document.filter(|document| !self.is_foreign(document)) else { return nothing };
        let Some(chunk) = document.chunk_at(offset).filter(|chunk| offset <= chunk.span.end) else {
            return nothing;
        };
        let mut index = self.index_for(document);
        let at_cursor = chunk.mentions().find(|(span, _)| span.start <= offset && offset <= span.end);
        index.unfinished = at_cursor.map(|(_, mention)| mention);
        let found = match document.format {
            _ if chunk.is_scenario => Some(in_scenario(&index, document, chunk, offset)),
            Format::Csv => in_sheet(&index, document, offset),
            Format::Workbook => None,
            _ => {
                let (header, text) = document.texts_of(chunk);
                let cursor = offset - chunk.span.start;
                let marked = [&text[..cursor], MARK, &text[cursor..]].concat();
                let found = in_tree(&index, &toml::parse(header, &marked), cursor);
                found.map(|found| Completions { span: shifted(found.span, chunk.span.start), ..found })
            }
        };
        // A TOML string can span lines, but the protocol lets a completion replace text on one line only.
        let is_on_line = |found: &Completions| !document.text[found.span.clone()].contains(['\r', '\n']);
        found.filter(is_on_line).unwrap_or(nothing)
    }
}

fn in_scenario(index: &Index<'_>, document: &Document, chunk: &Chunk, offset: usize) -> Completions {
    let text = &document.text;
    let found = complete_with(&text[chunk.before.start..offset], &|kind| usable_names(index, kind));
    let start = chunk.before.start + found.start;
    // A candidate brings both its quotes, and an editor may have put in the closing one already.
    let rest = text[offset..].lines().next().unwrap_or_default();
    let quote = text[start..offset].chars().next().filter(|mark| matches!(mark, '"' | '\''));
    let closing = quote.and_then(|quote| rest.find(quote).filter(|_| rest.matches(quote).count() % 2 == 1));
    let candidates = found.candidates.into_iter().take(MOST_CANDIDATES).map(|text| {
        let kind = match text.chars().last() {
            Some('=') => CandidateKind::Key,
            Some('(') => CandidateKind::Call,
            _ if text.starts_with(char::is_lowercase) => CandidateKind::Word,
            _ => CandidateKind::Name,
        };
        Candidate { label: text.clone(), text, kind, detail: String::new() }
    });
    Completions { span: start..offset + closing.map_or(0, |at| at + 1), candidates: candidates.collect() }
}

fn in_sheet(index: &Index<'_>, document: &Document, offset: usize) -> Option<Completions> {
    let text = &document.text;
    let skipped = document.sheet.rows_before(text, offset);
    let cursor = offset - skipped.len();
    let end = document.sheet.row_end(text, offset);
    let marked = [&text[..skipped.start], &text[skipped.end..offset], MARK, &text[offset..end]].concat();
    let layer = Layer::new().file(document.path.to_string_lossy(), &marked);
    let (sheet, root) = sheet::read(&layer, &marked, &index.project.declared)?;
    let found = match sheet.heading_at(cursor) {
        Some((form, span)) => {
            let mut offers =
                Offers::new(&Text::plain(&marked[span.clone()], span.start, Quoting::Cell), cursor)?;
            offers.headings(index, form);
            offers.finish()
        }
        None => in_tree(index, &root, cursor)?,
    };
    Some(Completions { span: shifted(found.span, skipped.len()), ..found })
}

/// The tree has the mark at `cursor`. The span is of the text without the mark.
fn in_tree(index: &Index<'_>, root: &Node, cursor: usize) -> Option<Completions> {
    let mut found = None;
    walk::walk(root, &mut |slot| {
        if found.is_none() && slot.text.span.contains(&cursor) {
            found = in_slot(index, &slot, cursor);
        }
    });
    found
}

fn in_slot(index: &Index<'_>, slot: &Slot<'_, '_>, cursor: usize) -> Option<Completions> {
    let mut offers = Offers::new(slot.text, cursor)?;
    if slot.text.quoting == Quoting::Bare {
        offers.spelling = if slot.is_key { Spelling::BareKey } else { Spelling::BareValue };
    }
    match slot.expects {
        Expects::Key(form) => offers.keys(index, slot, form),
        Expects::Name => offers.names_of_key(index, slot),
        Expects::FormerName => {}
        Expects::OneOf(words) => {
            if words == FLAG {
                offers.spelling = Spelling::Plain;
            }
            words.iter().for_each(|word| offers.add(word, CandidateKind::Word, ""));
        }
        Expects::Formula if slot.text.quoting == Quoting::Bare => {}
        Expects::Formula => return in_formula(index, slot, &slot.text.value, cursor),
        Expects::Tooltip => {
            return in_formula(index, slot, &formula::formulas_of_tooltip(&slot.text.value), cursor);
        }
    }
    Some(offers.finish())
}

fn in_formula(index: &Index<'_>, slot: &Slot<'_, '_>, text: &str, cursor: usize) -> Option<Completions> {
    let position = slot.text.position(cursor)?;
    let term = formula::terms(text).into_iter().find(|term| term.span.contains(&position))?;
    let is_closed = matches!(term.part, Part::Quoted { is_closed: true, .. });
    let span = slot.text.locate(term.span.clone());
    let mut offers = Offers {
        typed: text.get(term.span.start..position)?.to_lowercase(),
        span: span.start..if is_closed { span.end - MARK.len() } else { cursor },
        spelling: if matches!(term.part, Part::Quoted { .. }) {
            Spelling::of(slot.text)
        } else {
            Spelling::Identifier
        },
        found: Vec::new(),
    };
    for written in scope::phrases(slot.steps).iter() {
        let phrase = Phrase::new(written);
        let (word, kind) = match term.part {
            Part::Quoted { callee, position, .. } => {
                let is_called = phrase.owner == term.owner && phrase.word == callee;
                let Some(word) = phrase.quoted(position).filter(|_| is_called) else { continue };
                (word, CandidateKind::Word)
            }
            _ if phrase.owner == term.owner && phrase.arguments.is_some() => {
                (phrase.word, CandidateKind::Call)
            }
            _ if phrase.owner == term.owner => (phrase.word, CandidateKind::Word),
            _ => {
                let below = phrase.owner.strip_prefix(term.owner);
                let below =
                    if term.owner.is_empty() { below } else { below.and_then(|rest| rest.strip_prefix('.')) };
                let Some(word) = below.and_then(|rest| rest.split('.').next()) else { continue };
                (word, CandidateKind::Word)
            }
        };
        match kind_named(word) {
            Some(kind) => offers.names(index, slot, kind, term.owner),
            None if kind == CandidateKind::Call => offers.add(word, kind, written),
            None => offers.add(word, kind, ""),
        }
    }
    Some(offers.finish())
}

/// The names of a kind that anything but `extends` can have.
fn usable_names(index: &Index<'_>, kind: Kind) -> Vec<String> {
    let (names, templates) = (index.names(kind), index.abstract_names(kind));
    let usable = names.iter().filter(|name| !templates.contains(&***name));
    let exposed =
        usable.clone().filter(|tag| kind == Kind::Tag && !tag.starts_with(IMMUNE.trim_end_matches('.')));
    usable.map(|name| name.to_string()).chain(exposed.map(|tag| format!("{IMMUNE}{tag}"))).collect()
}

/// How a name has to be written in a place.
#[derive(Clone, Copy)]
enum Spelling {
    Plain,
    BareKey,
    BareValue,
    Escaped,
    Identifier,
}

impl Spelling {
    fn of(text: &Text) -> Self {
        if text.quoting == Quoting::Basic { Self::Escaped } else { Self::Plain }
    }

    fn spell(self, name: &str) -> Option<String> {
        let escaped = || name.replace('\\', "\\\\").replace('"', "\\\"");
        match self {
            Self::Plain => Some(name.to_owned()),
            Self::BareKey if is_bare_key(name) => Some(name.to_owned()),
            Self::BareKey | Self::BareValue => Some(format!("\"{}\"", escaped())),
            Self::Escaped => Some(escaped()),
            Self::Identifier => name.chars().all(is_word_char).then(|| name.to_owned()),
        }
    }
}

pub(crate) fn is_bare_key(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}

struct Offers {
    /// In lower case.
    typed: String,
    span: Range<usize>,
    spelling: Spelling,
    /// Each with where its label has what was typed.
    found: Vec<(usize, Candidate)>,
}

impl Offers {
    /// For the whole of a text. Between quotes, a candidate also replaces what follows the cursor.
    fn new(text: &Text, cursor: usize) -> Option<Self> {
        let typed = text.value.get(..text.position(cursor)?)?.to_lowercase();
        let is_quoted = text.is_closed && matches!(text.quoting, Quoting::Basic | Quoting::Literal);
        let end = if is_quoted { text.span.end - MARK.len() } else { cursor };
        Some(Self { typed, span: text.span.start..end, spelling: Spelling::of(text), found: Vec::new() })
    }

    fn add(&mut self, label: &str, kind: CandidateKind, detail: &str) {
        if let Some(position) = label.to_lowercase().find(&self.typed)
            && let Some(text) = self.spelling.spell(label)
        {
            self.found.push((
                position,
                Candidate { label: label.to_owned(), text, kind, detail: detail.to_owned() },
            ));
        }
    }

    fn keys(&mut self, index: &Index<'_>, slot: &Slot<'_, '_>, form: Form) {
        let table = slot.held;
        // More dotted keys can add to a table.
        let is_free = |key: &str| table.get(key).is_none_or(|value| matches!(value, Node::Table(_)));
        for (key, description) in walk::keys(form, table).filter(|(key, _)| is_free(key.name)) {
            self.add(key.name, CandidateKind::Key, description);
        }
        if let Some(key) = walk::inline_params(form, table) {
            let steps = [slot.steps, &[Step { form, key, table }]].concat();
            self.names(index, &Slot { expects: Expects::Name, steps: &steps, ..*slot }, Kind::Param, "");
        }
    }

    fn headings(&mut self, index: &Index<'_>, form: Form) {
        // Its headings are languages.
        if form == Form::Translation {
            return;
        }
        self.typed = fold(&self.typed);
        for (key, description) in form.described_keys() {
            match key.shape {
                Shape::Map(_) if key.naming.kinds != [Kind::Attribute] => {
                    let names = key.naming.kinds.iter().flat_map(|&kind| usable_names(index, kind));
                    names.for_each(|name| {
                        self.add(&format!("{}.{name}", key.name), CandidateKind::Key, description)
                    });
                }
                _ if fits_cell(form, key.name) => self.add(key.name, CandidateKind::Key, description),
                _ => {}
            }
        }
        if matches!(form, Form::Kit | Form::Item) {
            self.add_all(usable_names(index, Kind::Attribute), Kind::Attribute);
        }
    }

    fn names_of_key(&mut self, index: &Index<'_>, slot: &Slot<'_, '_>) {
        let Some(step) = slot.steps.last() else { return };
        for &kind in step.key.naming.kinds {
            kind.words().into_iter().for_each(|(word, _)| self.add(word, CandidateKind::Word, ""));
            match (step.key.naming.role, kind) {
                (_, Kind::Subject) => {
                    let names = usable_names(index, Kind::NamedValue).into_iter();
                    self.add_all(names.map(|name| format!("{LET_PREFIX}{name}")), Kind::NamedValue);
                }
                (Role::Extends, _) => {
                    let names = index.names(kind);
                    let others = names.iter().filter(|name| slot.owner != Some((kind, name)));
                    self.add_all(others.map(|name| name.to_string()), kind);
                }
                _ => self.names(index, slot, kind, ""),
            }
        }
    }

    fn names(&mut self, index: &Index<'_>, slot: &Slot<'_, '_>, kind: Kind, before_dot: &str) {
        let owner = owner_of(slot, kind, before_dot);
        // A calculation may read the params of whatever uses it.
        if !belongs_to_owner(kind) || owner.as_ref().is_some_and(|(kind, _)| *kind == Kind::Calculation) {
            return self.add_all(usable_names(index, kind), kind);
        }
        let declared = index.owned(kind, owner.as_ref()).filter(|known| known.standing != Standing::Inner);
        self.add_all(declared.map(|known| known.name.to_string()), kind);
        if matches!(slot.expects, Expects::Formula) && kind == Kind::NamedValue {
            let around = slot.steps.iter().filter_map(|step| step.table.get("let")).flat_map(Node::entries);
            self.add_all(around.map(|entry| entry.name.clone()), kind);
        }
    }

    fn add_all(&mut self, names: impl IntoIterator<Item = String>, kind: Kind) {
        let noun = noun(kind);
        let mut names: Vec<String> =
            names.into_iter().filter(|name| name.to_lowercase().contains(&self.typed)).collect();
        // Every tag has an immunity, and few are wanted.
        names.sort_unstable_by(|a, b| (a.starts_with(IMMUNE), a).cmp(&(b.starts_with(IMMUNE), b)));
        names.iter().for_each(|name| self.add(name, CandidateKind::Name, &noun));
    }

    fn finish(mut self) -> Completions {
        self.found
            .sort_by_key(|(position, candidate)| (*position > 0, candidate.kind == CandidateKind::Call));
        let mut seen = HashSet::new();
        let candidates = self.found.into_iter().map(|(_, candidate)| candidate);
        let distinct = candidates.filter(|candidate| seen.insert(candidate.label.clone()));
        Completions { span: self.span, candidates: distinct.take(MOST_CANDIDATES).collect() }
    }
}
