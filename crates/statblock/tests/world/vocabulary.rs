//! The generator of random games writes every key and formula word that the other properties are meant to cover.

use std::collections::BTreeSet;

use toml::de::{DeTable, DeValue};

use crate::generate::{DEFAULT_SEEDS, Style, ruleset};

/// Each line has a kind of table, and then its keys. `key=value` also asks for that value.
const KEYS: &str = "
    action: from=source from=target from=applier from=other from=none by=source by=applier raw retime var
    action: cancel kill revive activate free
    to: holders source_of
    from: source_of
    by: source_of
    damage: Fire Physical conversions
    conversions: from to share extra
    types: vitals
    vitals: factor toward data
    bands: fraction=false
    effects: shares_kills max_holders hooks on_remove let vars data
    modifiers: of=damage of=healing of=damage_taken of=healing_taken of=cost of=cooldown of=active of=recharge
    modifiers: of=duration of=period of=magnitude of=duration_taken of=let.force for vital
    hooks: on=dealing on=incoming on=mitigated on=unshielded on=healing on=effect on=ability
    hooks: add multiply set block for if chance cooldown clock priority let do
    triggers: on=dealt_healing on=applied on=received for let chain=once chain=true
    absorb: rate
    period: every capture=live partial
    gauge: start rate ends_at
    abilities: target=self target=required target=optional pay_at=finish cooldown_from=start cooldown_from=end
    abilities: cooldown_from=finish recast=restart active_clock timeline ends_with_target let data
    timeline: at do";

const FORMULA_WORDS: [&str; 21] = [
    "', source)",
    "', applier)",
    ".effects('",
    ".holders('",
    ".is(",
    "(targets",
    "(amount",
    "event.requested",
    "event.after_outgoing",
    "event.part('",
    "event.dealt_to('",
    "event.killed",
    "ended('",
    "pulse.share",
    ".cooldown('",
    ".charges('",
    "random()",
    ".lucky()",
    "vars.charge",
    "vars.gauge",
    ".fraction('Health', ",
];

/// Notes each key under `value` as `kind.key`, and as `kind.key=value` if it holds text or a flag.
fn collect_keys(kind: &str, value: &DeValue, found: &mut BTreeSet<String>) {
    match value {
        DeValue::Array(items) => items.iter().for_each(|item| collect_keys(kind, item.get_ref(), found)),
        DeValue::Table(table) => {
            for (key, value) in table {
                let key: &str = key.get_ref();
                found.insert(format!("{kind}.{key}"));
                match value.get_ref() {
                    DeValue::String(text) => drop(found.insert(format!("{kind}.{key}={text}"))),
                    DeValue::Boolean(flag) => drop(found.insert(format!("{kind}.{key}={flag}"))),
                    inner => collect_keys(kind_under(kind, key), inner, found),
                }
            }
        }
        _ => {}
    }
}

/// The kind of the tables that a key holds. Only definitions have names with a capital letter.
fn kind_under<'a>(kind: &'a str, key: &'a str) -> &'a str {
    match key {
        _ if key.starts_with(char::is_uppercase) => kind,
        _ if key == "do" || key == "then" || key.starts_with("on_") => "action",
        _ => key,
    }
}

#[test]
fn the_default_seeds_use_every_listed_key_and_word() {
    let texts: Vec<String> = (0..DEFAULT_SEEDS).map(|seed| ruleset(seed, Style::Wild).0).collect();
    let mut found = BTreeSet::new();
    for text in &texts {
        collect_keys("", &DeValue::Table(DeTable::parse(text).unwrap().into_inner()), &mut found);
    }
    let mut missing = Vec::new();
    for (kind, keys) in KEYS.lines().filter_map(|line| line.trim().split_once(": ")) {
        missing.extend(keys.split(' ').map(|key| format!("{kind}.{key}")).filter(|key| !found.contains(key)));
    }
    let unused = FORMULA_WORDS.into_iter().filter(|word| !texts.iter().any(|text| text.contains(word)));
    missing.extend(unused.map(String::from));
    assert_eq!(missing, [""; 0]);
}
