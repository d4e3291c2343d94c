//! Items with rolled numbers. A `CustomHold` is the item, whether it is worn or in a bag.

use statblock::{
    AttributeId, CustomHold, Entity, Error, HoldSource, Operation, RuleValue, Rules, SourceKind, World,
};

/// An item with a bonus to each attribute that has a range of `loot` in its `data`.
pub fn roll(rules: &Rules, name: &str, dice: &mut fastrand::Rng) -> CustomHold {
    let mut item = CustomHold::new(name, SourceKind::Item);
    for attribute in rules.all::<AttributeId>() {
        let range = rules.data(attribute, "loot").and_then(RuleValue::as_list);
        if let Some(&[RuleValue::Number(low), RuleValue::Number(high)]) = range {
            item = item.modifier(attribute, Operation::Add, dice.i32(low as i32..=high as i32).into());
        }
    }
    item
}

pub fn worn(world: &World, hero: Entity) -> Result<Vec<CustomHold>, Error> {
    let items = world.holds(hero)?.filter(|hold| hold.what() == HoldSource::Custom(SourceKind::Item));
    items.map(|hold| world.custom_hold(hold.id())).collect()
}

pub fn describe(rules: &Rules, item: &CustomHold) -> String {
    let bonuses = item
        .modifiers()
        .map(|bonus| format!("{:+} {}", bonus.value, rules.name(bonus.attribute).unwrap_or("?")));
    format!("{} ({})", item.label(), bonuses.collect::<Vec<_>>().join(", "))
}
