//! The `[visibility]` table.

use super::Reader;
use crate::base::ids::{Ix, Table};
use crate::base::names::NameList;
use crate::rules::{Audience, RuleSet, Visibility};

/// The entries of `[visibility]` as they are written, by kind.
pub(super) struct Written {
    attributes: Levels,
    vitals: Levels,
    effects: Levels,
    abilities: Levels,
    tags: Levels,
    cues: Levels,
}

type Levels = Vec<(usize, Audience)>;

impl Reader<'_> {
    pub(super) fn visibility(&mut self) -> Written {
        let names = self.names;
        Written {
            attributes: self.levels("attributes", &names.attributes, "attribute"),
            vitals: self.levels("vitals", &names.vitals, "vital"),
            effects: self.levels("effects", &names.effects, "effect"),
            abilities: self.levels("abilities", &names.abilities, "ability"),
            tags: self.levels("tags", &names.tags, "tag"),
            cues: self.levels("cues", &names.cues, "cue"),
        }
    }

    fn levels<I: Ix>(&mut self, section: &str, names: &NameList<I>, kind: &str) -> Levels {
        let levels = self.tree.at("visibility").at(section).fields().filter_map(|(name, node)| {
            let audience = match node {
                node if node.is("public") => Audience::Public,
                node if node.is("owner") => Audience::Owner,
                _ => Audience::Server,
            };
            Some((self.resolve(name, node.key, names, kind)?.get(), audience))
        });
        levels.collect()
    }
}

impl Written {
    /// An entry also hides the tags and cues that would give the hidden definition away. The narrowest audience wins.
    pub(super) fn spread(&self, rules: &RuleSet) -> Visibility {
        let mut tags = table(rules.names.tags.indices().map(|_| Audience::Public), &self.tags);
        let mut cues = table(rules.names.cues.indices().map(|_| Audience::Public), &self.cues);
        for &(vital, audience) in &self.vitals {
            let vital = &rules.vitals.rows()[vital];
            narrow(&mut tags, vital.bands.iter().map(|band| band.tag).chain(vital.depleted_tag), audience);
        }
        for &(effect, audience) in &self.effects {
            narrow(&mut tags, rules.effects.rows()[effect].status, audience);
            narrow(&mut cues, rules.effects.rows()[effect].cue, audience);
        }
        for &(ability, audience) in &self.abilities {
            narrow(&mut cues, rules.abilities.rows()[ability].cue, audience);
        }
        // Parents come before their children.
        for (index, tag) in rules.tags.iter() {
            let inherited = tag.parent.map_or(Audience::Public, |parent| tags[parent]);
            narrow(&mut tags, [index], inherited);
        }
        let by_status = rules.effects.rows().iter().map(|effect| match effect.status {
            Some(_) => Audience::Public,
            None => Audience::Owner,
        });
        let mut effects = table(by_status, &self.effects);
        for (index, effect) in rules.effects.iter() {
            if let Some(status) = effect.status {
                narrow(&mut effects, [index], tags[status]);
                narrow(&mut cues, effect.cue, tags[status]);
            }
        }
        let abilities = table(rules.abilities.indices().map(|_| Audience::Owner), &self.abilities);
        let mut cooldowns = table(rules.names.cooldowns.indices().map(|_| Audience::Server), &Levels::new());
        for (index, ability) in rules.abilities.iter() {
            cooldowns[ability.cooldown_key] = abilities[index].min(cooldowns[ability.cooldown_key]);
        }
        Visibility {
            attributes: table(rules.attributes.indices().map(|_| Audience::Public), &self.attributes),
            vitals: table(rules.vitals.indices().map(|_| Audience::Public), &self.vitals),
            effects,
            abilities,
            tags,
            cues,
            cooldowns,
        }
    }
}

fn table<I: Ix>(defaults: impl Iterator<Item = Audience>, levels: &Levels) -> Table<I, Audience> {
    let mut table: Table<I, Audience> = defaults.collect();
    levels.iter().for_each(|&(position, audience)| table[I::new(position)] = audience);
    table
}

fn narrow<I: Ix>(table: &mut Table<I, Audience>, indices: impl IntoIterator<Item = I>, audience: Audience) {
    indices.into_iter().for_each(|index| table[index] = table[index].max(audience));
}
