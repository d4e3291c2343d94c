//! Works out what follows from the definitions together: the fields marked "Linked", and loops.

mod attributes;
mod captures;
mod loops;

use std::cmp::Reverse;

use super::read::sorted;
use super::report::Report;
use super::tree::Node;
use crate::base::ids::{DiminishingIx, Table, TagIx};
use crate::rules::{Book, Rosters};

/// `rules` is the tree that `book` was read from, which knows the places.
pub(super) fn link(book: &mut Book, rules: &Node, report: &mut Report) {
    index_effects(book);
    for (index, cross_affect) in book.cross_affects.iter() {
        book.tags[cross_affect.when].cross_affects.push(index);
    }
    for (index, ability) in book.abilities.iter() {
        ability.on_event.into_iter().for_each(|event| book.tags[event].activates.push(index));
    }
    attributes::link(book, rules, report);
    captures::link(book, rules, report);
    loops::check(book, rules, report);
    for index in book.effects.indices() {
        let effect = &mut book.effects[index];
        effect.lay_out(effect.cell_table());
    }
    // After an error, indices may point at nothing.
    if !report.has_errors() {
        book.rosters = Rosters::of(book);
    }
}

/// Ties each effect to the tags and attributes that concern it.
fn index_effects(book: &mut Book) {
    let mut diminished: Table<TagIx, Vec<DiminishingIx>> = book.tags.indices().map(|_| Vec::new()).collect();
    for (index, table) in book.diminishing.iter() {
        table.tags.iter().for_each(|&tag| diminished[tag].push(index));
    }
    for index in book.effects.indices() {
        let mut under = sorted(book.effects[index].tags.iter().flat_map(|&tag| book.lineage(tag)));
        under.sort_by_cached_key(|&tag| Reverse(book.lineage(tag).count()));
        let effect = &mut book.effects[index];
        effect.immunities = under.iter().filter_map(|&tag| book.tags[tag].immunity).collect();
        effect.diminishing = sorted(under.iter().flat_map(|&tag| &diminished[tag]).copied());

        let conditions = [
            &effect.suspended_by,
            &effect.active_while,
            &effect.requires,
            &effect.blocked_by,
            &effect.immunities,
        ];
        for &tag in sorted(conditions.into_iter().flatten()) {
            book.tags[tag].conditions.push(index);
        }
        for &tag in &effect.removed_by {
            book.tags[tag].removes.push(index);
        }
        for attribute in sorted(effect.modifiers.iter().map(|modifier| modifier.attribute)) {
            book.attributes[attribute].modified_by.push(index);
        }
    }
}
