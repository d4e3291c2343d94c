//! The entries that a rename adds, under `[renames]` and `[roles]`.

use std::collections::BTreeMap;

use statblock::editing::Kind;

use super::{Edit, Edits, NewNames};
use crate::complete::is_bare_key;
use crate::document::{Document, Format};
use crate::index::{Found, Index, stands_for};
use crate::lines::Lines;
use crate::mention::{Standing, renamable_kinds};
use crate::project::Stack;
use crate::toml;
use crate::tree::{Entry, Quoting};
use crate::uses::{Symbol, rest_after};

impl<'p> Index<'p> {
    pub(super) fn add_entries(
        &self,
        symbol: &Symbol,
        new: &str,
        names: &NewNames,
        edits: &mut Edits,
    ) -> Result<(), String> {
        // No save can name a template.
        if self.abstract_names(symbol.kind).contains(&*symbol.name) {
            return Ok(());
        }
        let stacks = self.project.stacks();
        let mut tables = BTreeMap::<(&std::path::Path, Vec<&str>), Vec<String>>::new();
        for ((kind, old), name) in names {
            let Some((_, table)) = renamable_kinds().find(|(known, _)| known == kind) else { continue };
            // The loader itself has an item's effect follow the item.
            if (symbol.kind, *kind) == (Kind::Item, Kind::Effect) || self.turn_round(*kind, old, name, edits)
            {
                continue;
            }
            for document in self.holders(&stacks, &self.definers(symbol, *kind, old))? {
                tables.entry((&document.path, vec!["renames", table])).or_default().push(pair(old, name));
            }
        }
        if let Some(role) = self.default_role(symbol.kind, &symbol.name) {
            for document in self.holders(&stacks, &self.definers(symbol, symbol.kind, &symbol.name))? {
                tables.entry((&document.path, vec!["roles"])).or_default().push(pair(role, new));
            }
        }
        for ((path, table), pairs) in tables {
            let Some(document) = self.project.document(path) else { continue };
            edits.entry(path.to_owned()).or_default().push(insertion(document, &table, &pairs));
        }
        for (path, edits) in edits {
            // What joins the file's last table goes before what starts another.
            let is_new_table = |edit: &Edit| edit.text.trim_start().starts_with('[');
            edits.sort_by_key(|edit| (edit.span.start, edit.span.end, is_new_table(edit)));
            join_last_line(self.project.text(path).unwrap_or_default(), edits);
        }
        Ok(())
    }

    /// If the new name is a former one of the same definition, its entry becomes that of the old name.
    fn turn_round(&self, kind: Kind, old: &str, new: &str, edits: &mut Edits) -> bool {
        let mut is_turned = false;
        let mut mentions = self.mentions().peekable();
        while let Some(found @ Found { mention, .. }) = mentions.next() {
            let is_former =
                mention.standing == Standing::Former && mention.kinds == [kind] && *mention.name == *new;
            if is_former && mentions.peek().is_some_and(|value| *value.mention.name == *old) {
                let edit = Edit { span: found.span.clone(), text: super::spelt(&found, old) };
                edits.entry(found.document.path.clone()).or_default().push(edit);
                is_turned = true;
            }
        }
        is_turned
    }

    /// The rule files without which there is no such name.
    fn definers(&self, symbol: &Symbol, kind: Kind, name: &str) -> Vec<&'p Document> {
        let own = Symbol {
            kind,
            name: name.strip_prefix(crate::index::IMMUNE).unwrap_or(name).to_owned(),
            owner: None,
        };
        let wanted = self.implied_by(&own).filter(|_| symbol.kind == Kind::DamageType).unwrap_or(own);
        let defines = |document: &&Document| {
            let mut declared =
                document.mentions().map(|(_, mention)| mention).filter(|mention| mention.declares());
            declared.any(|mention| rest_after(&wanted, stands_for(mention.kinds[0]), &mention.name).is_some())
        };
        self.documents.iter().copied().filter(|document| document.format.is_rules()).filter(defines).collect()
    }

    /// TOML files such that each stack with one of the definers has one, and no other stack has any.
    fn holders(&self, stacks: &[Stack<'p>], definers: &[&Document]) -> Result<Vec<&'p Document>, String> {
        let has = |stack: &Stack<'_>, document: &Document| {
            stack.iter().flatten().any(|known| known.path == document.path)
        };
        let defines = |document: &Document| definers.iter().any(|known| known.path == document.path);
        let (mut with, without): (Vec<_>, Vec<_>) =
            stacks.iter().partition(|stack| stack.iter().flatten().any(|known| defines(known)));
        with.sort_by_key(|stack| stack.iter().map(Vec::len).sum::<usize>());
        let mut holders: Vec<&Document> = Vec::new();
        for stack in with {
            if holders.iter().any(|holder| has(stack, holder)) {
                continue;
            }
            let layers =
                stack.iter().enumerate().skip_while(|(_, layer)| !layer.iter().any(|known| defines(known)));
            let files = layers.flat_map(|(height, layer)| layer.iter().map(move |&file| (height, file)));
            let fit = files.filter(|(_, file)| {
                file.format == Format::Toml && !file.is_pack && !without.iter().any(|other| has(other, file))
            });
            let has_renames =
                |file: &Document| file.mentions().any(|(_, mention)| mention.standing == Standing::Former);
            let best = fit.min_by_key(|&(height, file)| (height, !has_renames(file), !defines(file)));
            holders.push(
                best.ok_or("no TOML file can hold the entry under `[renames]`; add one beside the tables")?.1,
            );
        }
        Ok(holders)
    }
}

fn pair(key: &str, value: &str) -> String {
    let escaped = key.replace('\\', "\\\\").replace('"', "\\\"");
    if is_bare_key(key) { format!("{key} = \"{value}\"") } else { format!("\"{escaped}\" = \"{value}\"") }
}

fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Adds `pairs` to a table in the way that the file writes that table, or else as a new table at the file's end.
fn insertion(document: &Document, table: &[&str], pairs: &[String]) -> Edit {
    let (text, ending) = (&document.text, line_ending(&document.text));
    let insert = |at: usize, before: &str, after: &str| Edit {
        span: at..at,
        text: pairs.iter().map(|pair| [before, pair, after].concat()).collect(),
    };
    let lines = Lines::new(text);
    for chunk in document.chunks.iter().rev() {
        let (header, own) = document.texts_of(chunk);
        if !header.contains(table[0]) && !own.contains(table[0]) {
            continue;
        }
        let root = toml::parse(header, own);
        let mut found: Option<&Entry> = None;
        let is_there = table.iter().all(|name| {
            found =
                found.map_or(&root, |outer| &outer.value).entries().iter().find(|entry| entry.name == *name);
            found.is_some()
        });
        let Some(found) = found.filter(|_| is_there) else { continue };
        let last_key = found.value.entries().last().and_then(|entry| entry.keys.last());
        let Some(anchor) = last_key.or(found.keys.last()) else { continue };
        let start = chunk.span.start + anchor.span.start - usize::from(anchor.quoting != Quoting::Bare);
        let (line, before) = lines.find(start);
        let next_line = lines.span(line + 1).start;
        return match (last_key, before.rsplit_once('{')) {
            (Some(_), Some((_, inside))) => {
                let dotted = inside.rsplit(',').next().unwrap_or_default().trim_start();
                insert(start - dotted.len(), dotted, ", ")
            }
            (Some(_), None) => insert(next_line, before, ending),
            (None, _) => match text[start..next_line].find('{') {
                Some(brace) => Edit {
                    span: start + brace + 1..start + brace + 1,
                    text: format!(" {} ", pairs.join(", ")),
                },
                None => insert(next_line, "", ending),
            },
        };
    }
    let mut edit = insert(text.len(), "", ending);
    edit.text.insert_str(0, &format!("{ending}[{}]{ending}", table.join(".")));
    edit
}

/// Makes each line that is added at the end of a file begin with its line ending, and go before the file's last one.
/// The last line may have none, and editors differ on what a position after it means.
fn join_last_line(text: &str, edits: &mut [Edit]) {
    let ending = line_ending(text);
    let end = text.strip_suffix(ending).unwrap_or(text).len();
    for edit in edits.iter_mut().filter(|edit| edit.span.start == text.len()) {
        if let Some(lines) = edit.text.strip_suffix(ending) {
            *edit = Edit { span: end..end, text: [ending, lines].concat() };
        }
    }
}
