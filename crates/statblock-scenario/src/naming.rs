//! Names for the entities of a world that no scenario has built, such as a game's save.

use std::collections::{HashMap, HashSet};

use statblock::{Entity, World};

use crate::roster::Roster;

/// Characters of a label that its name keeps.
const LONGEST: usize = 40;

/// Each entity answers to `e` and its index, to a word made of its label, and to a label that no other has.
pub(crate) fn roster_of(world: &World) -> Roster {
    let label = |entity| world.label(entity).unwrap_or_default();
    let mut roster = Roster::default();
    world.entities().for_each(|entity| roster.add_entity(&format!("e{}", index(entity)), entity));

    let words: Vec<_> =
        world.entities().filter_map(|entity| Some((entity, word_of(label(entity))?))).collect();
    let shared_words = repeated(words.iter().map(|(_, word)| word.as_str()));
    // The words that can stay as they are come first, so that a numbered name never takes the place of one.
    let (plain, numbered): (Vec<_>, Vec<_>) =
        words.iter().partition(|(_, word)| !shared_words.contains(word.as_str()) && is_free(word, &roster));
    plain.into_iter().for_each(|(entity, word)| roster.add_entity(word, *entity));
    for (entity, word) in numbered {
        let mut name = format!("{word}_{}", index(*entity));
        while !is_free(&name, &roster) {
            name.push('_');
        }
        roster.add_entity(&name, *entity);
    }

    let shared_labels = repeated(world.entities().map(label));
    for entity in world.entities() {
        let label = label(entity);
        if !label.is_empty() && !shared_labels.contains(label) {
            roster.add_alias(label, entity);
        }
    }
    roster
}

/// The number that the entity's `Debug` form begins with.
fn index(entity: Entity) -> u32 {
    (entity.to_bits() as u32).wrapping_sub(1)
}

/// The label's letters and digits, as a word that a formula can name. `None` if the label has none.
fn word_of(label: &str) -> Option<String> {
    let parts: Vec<_> =
        label.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|part| !part.is_empty()).collect();
    let prefix = if parts.first()?.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
    Some(prefix.chars().chain(parts.join("_").chars().take(LONGEST)).collect())
}

fn is_free(name: &str, roster: &Roster) -> bool {
    !["and", "or", "not"].contains(&name) && roster.find(name).is_none()
}

fn repeated<'a>(texts: impl Iterator<Item = &'a str>) -> HashSet<&'a str> {
    let mut counts = HashMap::<_, usize>::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts.into_iter().filter(|&(_, count)| count > 1).map(|(text, _)| text).collect()
}
