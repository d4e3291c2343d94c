//! A text that is inherited brings its translations with it.

use std::collections::HashMap;

use super::{Member, Size};
use crate::load::report::Report;
use crate::load::schema::Form;
use crate::load::tree::{Fields, Node, Value};

/// For each text that an heir inherits, the position of the member that wrote it.
pub(super) type Authors = Vec<(&'static str, usize)>;

/// Call before the member's own keys are merged with its parents'.
pub(super) fn authors(members: &[Member], heir: usize) -> Authors {
    let Member { node, parents, .. } = &members[heir];
    let keys = Form::Texts.outline().keys.iter().map(|key| key.name).filter(|key| !node.has(key));
    let author = |key| {
        let &parent = parents.iter().rfind(|&&parent| members[parent].node.has(key))?;
        let inherited = members[parent].authors.iter().find(|(known, _)| *known == key);
        Some(inherited.copied().unwrap_or((key, parent)))
    };
    keys.filter_map(author).collect()
}

/// Gives each heir the translations that it lacks, and drops those of the abstract members.
pub(super) fn inherit(
    rules: &mut Node,
    section: &str,
    members: &[Member],
    size: &mut Size,
    report: &mut Report,
) {
    let mut heirs = HashMap::<(&str, &str), Vec<&Member>>::new();
    for member in members.iter().filter(|member| !member.is_abstract) {
        for &(key, author) in &member.authors {
            heirs.entry((&members[author].name, key)).or_default().push(member);
        }
    }
    let languages = rules.fields_mut().and_then(|sections| sections.get_mut("translations")?.fields_mut());
    for language in languages.into_iter().flat_map(Fields::values_mut) {
        let Some(translated) =
            language.fields_mut().and_then(|sections| sections.get_mut(section)?.fields_mut())
        else {
            continue;
        };
        let mut copies = Vec::new();
        for (name, texts) in translated.iter() {
            for (key, text) in texts.fields() {
                let takers = heirs.get(&(name, key)).into_iter().flatten();
                let takers = takers.take_while(|heir| size.admit(text, heir.place, report));
                copies.extend(takers.map(|heir| (heir.name.clone(), key.clone(), text.clone())));
            }
        }
        for (heir, key, text) in copies {
            if let Some(texts) =
                translated.get_or(heir, Node::new(Value::Table(Fields::new()), text.place)).fields_mut()
            {
                texts.get_or(key, text);
            }
        }
        let is_abstract = |name| {
            members.binary_search_by(|member| member.name.cmp(&name)).is_ok_and(|at| members[at].is_abstract)
        };
        translated.retain(|name, _| !is_abstract(name.clone()));
    }
}
