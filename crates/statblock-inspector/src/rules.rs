//! The rules, for the page's menus and for showing a definition as it is written.

use statblock::{AbilityId, AttributeId, DamageTypeId, Definition, EffectId, ItemId, Rules, TagId, VitalId};
use statblock_values::{Describe, Names, Value, object};

pub(crate) fn describe(rules: &Rules, allows_commands: bool) -> Value {
    object! {
        "fingerprint": fingerprint(rules),
        "allowsCommands": allows_commands,
        "written": rules.written().describe(Names::of_rules(rules)),
        "names": object! {
            "abilities": names::<AbilityId>(rules),
            "attributes": names::<AttributeId>(rules),
            "damageTypes": names::<DamageTypeId>(rules),
            "effects": names::<EffectId>(rules),
            "items": names::<ItemId>(rules),
            "tags": names::<TagId>(rules),
            "vitals": names::<VitalId>(rules),
        },
    }
}

/// The page asks for the rules again when this changes.
pub(crate) fn fingerprint(rules: &Rules) -> String {
    format!("{:016x}", rules.fingerprint())
}

fn names<I: Definition>(rules: &Rules) -> Value {
    Value::list(rules.all::<I>().map(|id| rules.name(id)))
}
