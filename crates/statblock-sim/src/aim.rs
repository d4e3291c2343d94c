//! At whom an ability is aimed. The rules know no sides, so that is read from what the ability does to its target.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};

use crate::error::{Error, refuse};

/// At whom a fighter aims an ability. It parses from, and prints as, its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AimedAt {
    /// One enemy.
    Enemy,
    /// Every enemy that it can be used on.
    Enemies,
    /// One of its own side, which may be the user.
    Ally,
    /// All of its own side that it can be used on.
    Allies,
    /// The user.
    User,
    /// It is never chosen.
    Nobody,
}

const NAMES: [(AimedAt, &str); 6] = [
    (AimedAt::Enemy, "enemy"),
    (AimedAt::Enemies, "enemies"),
    (AimedAt::Ally, "ally"),
    (AimedAt::Allies, "allies"),
    (AimedAt::User, "user"),
    (AimedAt::Nobody, "nobody"),
];

impl FromStr for AimedAt {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text)) {
            Some(&(aim, _)) => Ok(aim),
            None => refuse!("an aim is one of {}", NAMES.map(|(_, name)| name).join(", ")),
        }
    }
}

impl fmt::Display for AimedAt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        NAMES.iter().filter(|(aim, _)| aim == self).try_for_each(|(_, name)| f.write_str(name))
    }
}

/// What an ability does to its target. The last that applies decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Intent {
    Nothing,
    Unclear,
    Helps,
    Harms,
}

/// `None` if the ability does something to its target that is neither plainly good nor plainly bad.
pub(crate) fn guess(rules: &DeTable<'_>, name: &str) -> Option<AimedAt> {
    let ability = definition(rules, "abilities", name)?;
    if field(ability, "on_event").is_some() {
        return Some(AimedAt::Nobody);
    }
    if field(ability, "target").and_then(DeValue::as_str) == Some("self") {
        return Some(AimedAt::User);
    }
    let mut reading =
        IntentScan { rules, seen: BTreeSet::new(), waiting: Vec::new(), intent: Intent::Nothing };
    reading.ability(ability);
    while let Some(action) = reading.waiting.pop() {
        reading.action(action);
    }
    match reading.intent {
        Intent::Nothing | Intent::Harms => Some(AimedAt::Enemy),
        Intent::Helps => Some(AimedAt::Ally),
        Intent::Unclear => None,
    }
}

struct IntentScan<'a> {
    rules: &'a DeTable<'a>,
    /// By section and name. Effects may apply each other in a circle, and abilities may use each other.
    seen: BTreeSet<(&'static str, &'a str)>,
    waiting: Vec<&'a DeValue<'a>>,
    intent: Intent,
}

impl<'a> IntentScan<'a> {
    /// The definition of that name, unless the scan has met it before.
    fn unseen(&mut self, section: &'static str, name: &'a DeValue<'a>) -> Option<&'a DeValue<'a>> {
        let name = name.as_str().filter(|name| self.seen.insert((section, name)))?;
        definition(self.rules, section, name)
    }

    fn ability(&mut self, ability: &'a DeValue<'a>) {
        ["do", "on_end", "on_hit"].into_iter().for_each(|key| self.waiting.extend(items(ability, key)));
        self.waiting.extend(items(ability, "timeline").flat_map(|entry| items(entry, "do")));
        for held in items(ability, "target_effects") {
            self.effect(field(held, "effect").unwrap_or(held));
        }
    }

    fn action(&mut self, action: &'a DeValue<'a>) {
        let (has, text) = (|key| field(action, key).is_some(), |key| field(action, key)?.as_str());
        if has("to") && text("to") != Some("target") {
            return;
        }
        if let Some(effect) = field(action, "apply") {
            return self.effect(effect);
        }
        if let Some(name) = field(action, "activate") {
            return self.unseen("abilities", name).into_iter().for_each(|ability| self.ability(ability));
        }
        let intent = if has("then") {
            return self.waiting.extend(items(action, "then"));
        } else if has("damage") || has("kill") {
            Intent::Harms
        } else if has("heal") || has("revive") {
            Intent::Helps
        } else if let Some(tag) = text("cleanse") {
            by_name(tag).map_or(Intent::Unclear, |intent| {
                if intent == Intent::Harms { Intent::Helps } else { Intent::Harms }
            })
        } else if let Some((vital, amount)) = text("vital").zip(field(action, "add")) {
            // A pool that does not start full may be a build-up, of which more is worse.
            let starts_full =
                definition(self.rules, "vitals", vital).and_then(|it| field(it, "start")).is_none();
            match (starts_full, is_negative(amount)) {
                (true, true) => Intent::Harms,
                (true, false) => Intent::Helps,
                (false, _) => Intent::Unclear,
            }
        } else {
            Intent::Unclear
        };
        self.intent = self.intent.max(intent);
    }

    fn effect(&mut self, name: &'a DeValue<'a>) {
        let Some(effect) = self.unseen("effects", name) else { return };
        let mut tags = field(effect, "status").into_iter().chain(items(effect, "tags"));
        let named = tags.find_map(|tag| by_name(tag.as_str()?));
        let intent = named.or(field(effect, "absorb").map(|_| Intent::Helps)).unwrap_or_else(|| {
            ["on_apply", "on_pulse"].into_iter().for_each(|key| self.waiting.extend(items(effect, key)));
            Intent::Unclear
        });
        self.intent = self.intent.max(intent);
    }
}

fn by_name(tag: &str) -> Option<Intent> {
    tag.split('.').find_map(|part| match part {
        "Buff" => Some(Intent::Helps),
        "Debuff" => Some(Intent::Harms),
        _ => None,
    })
}

fn is_negative(number: &DeValue<'_>) -> bool {
    let written = number.as_integer().map(|number| number.as_str());
    let written = written.or(number.as_float().map(|number| number.as_str())).or(number.as_str());
    written.is_some_and(|text| text.trim_start_matches([' ', '(']).starts_with('-'))
}

pub(crate) fn definition<'a>(rules: &'a DeTable<'a>, section: &str, name: &str) -> Option<&'a DeValue<'a>> {
    field(rules.get(section)?.get_ref(), name)
}

pub(crate) fn field<'a>(table: &'a DeValue<'a>, key: &str) -> Option<&'a DeValue<'a>> {
    table.get(key).map(|value| value.get_ref())
}

pub(crate) fn items<'a>(
    table: &'a DeValue<'a>,
    key: &str,
) -> impl Iterator<Item = &'a DeValue<'a>> + use<'a> {
    let list = field(table, key).and_then(DeValue::as_array);
    list.into_iter().flat_map(|list| list.iter()).map(|item| item.get_ref())
}
