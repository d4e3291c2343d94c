//! The names in the lines of a scenario.

use std::ops::Range;
use std::sync::Mutex;

use statblock::editing::{Kind, Naming};
use statblock_scenario::editing::{self, Parts};

use crate::formula::{self, Part};
use crate::lines::Lines;
use crate::mention::{Mention, Standing, noun};

pub(crate) fn mentions(text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for line in Lines::new(text).spans() {
        let Some(parts) = editing::parts(&text[line.clone()]) else { continue };
        let Parts { command, role, .. } = parts;
        let in_text = |start: usize, span: Range<usize>| start + span.start..start + span.end;
        let mut add = |span: Range<usize>, kinds: &'static [Kind], is_bare: bool, must_exist: bool| {
            let standing =
                if must_exist && !parts.expects_outcome { Standing::Refers } else { Standing::MayRefer };
            let mention = Mention::new(span.clone(), &text[span], Naming { role, kinds }, command);
            mentions.push(Mention { is_bare, standing, ..mention });
        };
        for name in &parts.names {
            add(in_text(line.start, name.span.clone()), interned(&name.kinds), !name.is_quoted, true);
        }
        let formula = in_text(line.start, parts.formula.clone().unwrap_or_default());
        for term in formula::terms(&text[formula.clone()]) {
            let span = in_text(formula.start, term.span.clone());
            match (term.part, term.kinds()) {
                (_, []) => {}
                (Part::Value, _) if term.owner.is_empty() => {}
                (Part::Value, kinds) => add(span.clone(), kinds, false, &text[span] != "last_hit"),
                (Part::Quoted { position: 1, first_argument, callee: "count", .. }, kinds) => {
                    add(span, subjects_of(first_argument, kinds), false, true);
                }
                (Part::Quoted { .. }, kinds) => add(span, kinds, false, true),
                (_, kinds) => add(span, kinds, false, false),
            }
        }
    }
    mentions.sort_by_key(|mention| mention.span.start);
    mentions
}

/// An effect and an ability often share a name, so the kind that an event is called after comes first.
fn subjects_of(event: &str, kinds: &[Kind]) -> &'static [Kind] {
    let mut kinds = kinds.to_vec();
    kinds.sort_by_key(|&kind| !event.starts_with(noun(kind).trim_end_matches(" type")));
    interned(&kinds)
}

/// The grammar has a few lists of kinds, which every mention can share.
fn interned(kinds: &[Kind]) -> &'static [Kind] {
    static LISTS: Mutex<Vec<&'static [Kind]>> = Mutex::new(Vec::new());
    let mut lists = LISTS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if let Some(known) = lists.iter().find(|known| **known == kinds) {
        return known;
    }
    let list = kinds.to_vec().leak();
    lists.push(list);
    list
}
