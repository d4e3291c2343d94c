//! What there is to say about the word at a position.

use std::ops::Range;
use std::path::Path;

use statblock::editing::{Kind, Shape, constant};
use statblock_scenario::{editing, format_number, usages};

use crate::document::{Chunk, Document, Format, shifted};
use crate::formula::{self, Part};
use crate::index::Index;
use crate::lines::Lines;
use crate::mention::{Owner, noun};
use crate::project::Project;
use crate::uses::Symbol;
use crate::walk::{self, Expects, Slot};
use crate::{sheet, toml};

/// Of a definition's text.
const SHOWN_LINES: usize = 12;
const SHOWN_BYTES: usize = 2000;
/// Named values that one hover writes out. They may name each other in a circle.
const MOST_EXPANSIONS: usize = 256;
const MOST_RANKS: usize = 100;

/// What a word means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The bytes of the word.
    pub span: Range<usize>,
    /// The user's own text stands only in code blocks.
    pub markdown: String,
}

impl Project {
    /// A name's definition, a key's description or a command's usage, and the value at each rank if that differs.
    pub fn hover(&self, path: &Path, offset: usize) -> Option<Hover> {
        let document = self.document(path).filter(|document| !self.is_foreign(document))?;
        let chunk = document.chunk_at(offset)?;
        let index = self.index_for(document);
        if let Some((symbol, span)) = index.symbol_at(path, offset) {
            return Some(Hover { span, markdown: of_symbol(&index, &symbol) });
        }
        if chunk.is_scenario { of_command(document, offset) } else { of_key(&index, document, chunk, offset) }
    }
}

fn of_symbol(index: &Index<'_>, symbol: &Symbol) -> String {
    let mut parts = vec![code("text", &format!("{} {}", noun(symbol.kind), symbol.name))];
    let declarations = index.declarations_of(symbol);
    let Some(found) = declarations.last() else { return parts.concat() };
    let (document, text) = (found.document, &found.document.text);
    if symbol.kind == Kind::NamedValue {
        let formulas: Vec<&str> = found.mention.formulas.iter().map(String::as_str).collect();
        parts.extend(by_rank(index, symbol.owner.as_ref().or(found.mention.owner.as_ref()), &formulas));
    }
    let lines = Lines::new(text);
    let line = lines.span(lines.find(found.span.start).0);
    let has_body = document.format != Format::Csv && text[line.clone()].trim_start().starts_with('[');
    let end =
        document.chunk_at(found.span.start).filter(|_| has_body).map_or(line.end, |chunk| chunk.span.end);
    let shown = &text[line.start..text.floor_char_boundary(end.min(line.start + SHOWN_BYTES))];
    let file = document.path.file_name().unwrap_or_default().to_string_lossy();
    let place = format!("# {file}{}", index.project.place(&document.path, &lines, found.span.start));
    let shown: Vec<&str> = [&*place].into_iter().chain(shown.trim_end().lines().take(SHOWN_LINES)).collect();
    parts.push(code("toml", &shown.join("\n")));
    parts.join("\n\n")
}

fn of_command(document: &Document, offset: usize) -> Option<Hover> {
    let lines = Lines::new(&document.text);
    let line = lines.span(lines.find(offset).0);
    let parts = editing::parts(&document.text[line.clone()])?;
    let span = Some(shifted(parts.command_span, line.start)).filter(|span| span.contains(&offset))?;
    let usage = usages().find(|usage| usage.split(' ').next() == Some(parts.command))?;
    Some(Hover { span, markdown: code("text", &usage) })
}

fn of_key(index: &Index<'_>, document: &Document, chunk: &Chunk, offset: usize) -> Option<Hover> {
    let (header, text) = document.texts_of(chunk);
    let (root, start) = match document.format {
        Format::Csv => (sheet::read(&document.layer, &document.text, &index.project.declared)?.1, 0),
        _ => (toml::parse(header, text), chunk.span.start),
    };
    let mut hover = None;
    walk::walk(&root, &mut |slot| {
        if hover.is_none() && slot.text.span.contains(&(offset - start)) {
            let span = shifted(slot.text.span.clone(), start);
            hover = of_slot(index, &slot).map(|markdown| Hover { span, markdown });
        }
    });
    hover
}

fn of_slot(index: &Index<'_>, slot: &Slot<'_, '_>) -> Option<String> {
    let (form, name, value) = match (slot.expects, slot.steps.last()) {
        (Expects::Key(form), _) => (form, &*slot.text.value, slot.held.get(&slot.text.value)?),
        (_, step) => (step?.form, step?.key.name, slot.held),
    };
    let (key, description) = walk::row(form, name, value)?;
    // A heading stands for the cells of every row.
    let is_heading = slot.is_key && slot.text.quoting == crate::tree::Quoting::Cell;
    let is_formula = matches!(slot.expects, Expects::Formula) || key.shape == Shape::Formula && !is_heading;
    let owner = slot.owner.map(|(kind, name)| (kind, name.into()));
    let ranks = is_formula.then(|| by_rank(index, owner.as_ref(), &value.texts())).flatten();
    let parts: Vec<String> = [format!("`{name}`: {description}")].into_iter().chain(ranks).collect();
    Some(parts.join("\n\n"))
}

/// `None` if neither the formulas nor the named values in them are a list by rank.
fn by_rank(index: &Index<'_>, owner: Option<&Owner>, formulas: &[&str]) -> Option<String> {
    let named: Vec<_> = index.owned(Kind::NamedValue, owner).collect();
    let named = |name: &str| named.iter().find(|known| *known.name == *name).map(|known| &known.formulas[..]);
    let mut ranks = formulas.len();
    let mut rows = Vec::new();
    while rows.len() < ranks.min(MOST_RANKS) {
        let rank = rows.len() + 1;
        let mut expansion = Expansion { named: &named, rank, ranks, budget: MOST_EXPANSIONS };
        rows.push(format!("rank {rank}: {}", expansion.expand(formulas[rank.min(formulas.len()) - 1])));
        ranks = expansion.ranks;
    }
    (ranks > 1).then(|| code("text", &rows.join("\n")))
}

/// Writes out the named values in a formula, for one rank.
struct Expansion<'a> {
    named: &'a dyn Fn(&str) -> Option<&'a [String]>,
    rank: usize,
    /// The length of the longest list that it has met.
    ranks: usize,
    budget: usize,
}

impl Expansion<'_> {
    fn expand(&mut self, text: &str) -> String {
        let mut expanded = String::new();
        let mut copied = 0;
        for term in formula::terms(text)
            .iter()
            .filter(|term| term.owner.is_empty() && matches!(term.part, Part::Value))
        {
            let word = &text[term.span.clone()];
            let value = match (self.named)(word) {
                Some(formulas @ [_, ..]) if self.budget > 0 && expanded.len() < SHOWN_BYTES => {
                    self.budget -= 1;
                    self.ranks = self.ranks.max(formulas.len());
                    self.expand(&formulas[self.rank.min(formulas.len()) - 1])
                }
                _ if word == "rank" => self.rank.to_string(),
                _ => continue,
            };
            let is_alone = word == text.trim() || !value.contains([' ', '+', '-', '*', '/']);
            expanded += &text[copied..term.span.start];
            expanded += &if is_alone { value } else { format!("({value})") };
            copied = term.span.end;
        }
        expanded += &text[copied..];
        constant(&expanded).map_or(expanded, format_number)
    }
}

fn code(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
