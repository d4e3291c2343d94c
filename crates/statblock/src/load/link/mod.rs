//! Works out what follows from the definitions together: the fields marked "Linked", and loops.

mod attributes;
mod captures;
mod loops;

use std::cmp::Reverse;

use super::read::sorted;
use super::report::Report;
use super::tree::Node;
use crate::base::ids::{DiminishingIx, Table, TagIx};
use crate::base::sort;
use crate::rules::{EffectIndex, RuleSet, ScopedIndex, Subject};

/// `tree` is what `rules` was read from, and gives diagnostics their places.
pub(super) fn link(rules: &mut RuleSet, tree: &Node, report: &mut Report) {
    index_effects(rules);
    for (index, cross_affect) in rules.cross_affects.iter() {
        rules.tags[cross_affect.when].cross_affects.push(index);
    }
    for (index, ability) in rules.abilities.iter() {
        if let Some(event) = ability.on_event {
            rules.tags[event].activates.push(index);
        }
    }
    for index in rules.abilities.indices() {
        rules.abilities[index].link_checks();
    }
    attributes::link(rules, tree, report);
    rules.scoped = ScopedIndex::of(rules);
    captures::link(rules, tree, report);
    loops::check(rules, tree, report);
    for index in rules.effects.indices() {
        rules.effects[index].has_modified_period =
            rules.scoped.can_change(rules, Subject::Period, &rules.effects[index].tags);
        let cells = rules.effects[index].cell_table(rules);
        rules.effects[index].lay_out(cells);
    }
    // After an error, indices may point at nothing.
    if !report.has_errors() {
        rules.effect_index = EffectIndex::of(rules);
    }
}

/// Ties each effect to the tags and attributes that concern it.
fn index_effects(rules: &mut RuleSet) {
    let mut diminished: Table<TagIx, Vec<DiminishingIx>> = rules.tags.indices().map(|_| Vec::new()).collect();
    for (index, table) in rules.diminishing.iter() {
        table.tags.iter().for_each(|&tag| diminished[tag].push(index));
    }
    for index in rules.effects.indices() {
        let mut under = sorted(rules.effects[index].tags.iter().flat_map(|&tag| rules.lineage(tag)));
        under.iter().for_each(|&tag| rules.tags[tag].effects.push(index));
        sort::by_key(&mut under, |&tag| Reverse(rules.lineage(tag).count()));
        let effect = &mut rules.effects[index];
        effect.immunities = under.iter().filter_map(|&tag| rules.tags[tag].immunity).collect();
        effect.diminishing = sorted(under.iter().flat_map(|&tag| &diminished[tag]).copied());

        let conditions = [
            &effect.suspended_by,
            &effect.active_while,
            &effect.requires,
            &effect.blocked_by,
            &effect.immunities,
        ];
        for &tag in sorted(conditions.into_iter().flatten()) {
            rules.tags[tag].conditions.push(index);
        }
        for &tag in &effect.removed_by {
            rules.tags[tag].removes.push(index);
        }
        for attribute in sorted(effect.modified_attributes()) {
            rules.attributes[attribute].modified_by.push(index);
        }
    }
}
