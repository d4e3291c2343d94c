//! How saves spell the questions and the modifiers that came after version 1.
//!
//! Version 1 has a place for an attribute's name in both. Each spelling here starts with a dot, as no name can, and
//! must never change. A value whose spelling matches nothing under new rules is worked out again.

use crate::base::hash::StableHasher;
use crate::formula::{Matcher, Query, ScopedField};
use crate::rules::{RuleSet, ScopedSnapshot, Subject};

const MARK: char = '.';

pub(super) fn is_later(name: &str) -> bool {
    name.starts_with(MARK)
}

pub(super) fn of_subject(rules: &RuleSet, subject: Subject) -> String {
    format!("{MARK}{}", subject.name(rules))
}

/// `None` for a question that version 1 has.
pub(super) fn of_query(rules: &RuleSet, query: Query) -> Option<String> {
    let names = &rules.names;
    let matched = |matcher| match matcher {
        Matcher::Effect(effect) => &names.effects[effect],
        Matcher::Tag(tag) => &names.tags[tag],
    };
    Some(match query {
        Query::Effects(matcher) => format!("{MARK}effects({})", matched(matcher)),
        Query::Holders(matcher) => format!("{MARK}holders({})", matched(matcher)),
        Query::Cooldown(ability) => format!("{MARK}cooldown({})", names.abilities[ability]),
        Query::Charges(ability) => format!("{MARK}charges({})", names.abilities[ability]),
        Query::Scoped(snapshot, field) => {
            let ScopedSnapshot { subject, tags } = &rules.scoped.snapshots[snapshot as usize];
            // A hash stands for the tags, since a stored name has a limit on its length.
            let mut hasher = StableHasher::new();
            tags.iter().for_each(|&tag| hasher.text(&names.tags[tag]));
            let field = match field {
                ScopedField::Add => "add",
                ScopedField::Factor => "factor",
                ScopedField::AddFinal => "add_final",
                ScopedField::Override => "override",
            };
            format!("{}({:016x}).{field}", of_subject(rules, *subject), hasher.finish())
        }
        _ => return None,
    })
}
