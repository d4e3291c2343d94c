//! An item's own `modifiers`, which are short for an effect that the item holds.

use super::report::Report;
use super::tree::{Fields, Node, Value};
use crate::base::names::Name;

/// What the effect of an item's modifiers has before the item's name.
pub const ITEM_EFFECT_PREFIX: &str = "item:";

fn effect_of(item: &str) -> Name {
    format!("{ITEM_EFFECT_PREFIX}{item}").into()
}

pub(super) fn move_to_effects(rules: &mut Node, report: &mut Report) {
    let Some(items) = rules.fields_mut().and_then(|sections| sections.get_mut("items")?.fields_mut()) else {
        return;
    };
    let moved = items.iter_mut().filter_map(|(name, item)| Some((name.clone(), take_effect(name, item)?)));
    let moved: Fields = moved.collect();
    follow_renames(rules, &moved);
    for (item, effect) in moved {
        let (name, place) = (effect_of(&item), effect.key);
        if let Some(first) = rules.at("effects").get(&name) {
            let message = format!("these modifiers make the effect `{name}`, which is defined already");
            report.error(place, message, format!("rename the one at {}", report.describe(first.key)));
        }
        if let Some(effects) = table(rules, "effects") {
            effects.insert(name, effect);
        }
    }
}

/// Makes the item hold an effect in place of its modifiers, and gives that effect.
fn take_effect(name: &str, item: &mut Node) -> Option<Node> {
    let item_key = item.key;
    let fields = item.fields_mut()?;
    let modifiers = fields
        .remove("modifiers")
        .filter(|list| !matches!(&list.value, Value::List(all) if all.is_empty()))?;
    let effects = fields.get_or("effects".into(), Node::new(Value::List(Vec::new()), item_key));
    if let Value::List(effects) = &mut effects.value {
        effects.push(Node::new(Value::Text(effect_of(name)), item_key));
    }
    Some(Node::new(Value::Table(Fields::from([("modifiers".into(), modifiers)])), item_key))
}

/// A save names the effect as well as the item.
fn follow_renames(rules: &mut Node, moved: &Fields) {
    let renamed = rules.at("renames").at("items").fields().filter_map(|(old, node)| {
        let new = node.text().filter(|new| moved.get(new).is_some())?;
        Some((effect_of(old), Node::new(Value::Text(effect_of(new)), node.place)))
    });
    for (old, new) in renamed.collect::<Vec<_>>() {
        let renames = rules.fields_mut().and_then(|sections| sections.get_mut("renames"));
        if let Some(effects) = renames.and_then(|renames| table(renames, "effects")) {
            effects.get_or(old, new);
        }
    }
}

/// The table under `key`, which is added if it is missing. `None` if something else is there.
fn table<'a>(parent: &'a mut Node, key: &str) -> Option<&'a mut Fields> {
    parent.fields_mut()?.get_or(key.into(), Node::empty_table()).fields_mut()
}
