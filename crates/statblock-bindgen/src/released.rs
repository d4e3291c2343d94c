//! Where the first release spelt something otherwise than its row would have it. No new row needs an entry here.

/// C has them whether or not a row does.
pub const ENUMS: [&str; 3] = ["Operation", "Inactive", "Role"];

/// Whether `statblock-values` and `js/types.ts` give the record a shape of their own.
pub fn is_described_by_hand(record: &str) -> bool {
    matches!(record, "Activation" | "Explanation" | "Failure" | "HitData" | "HoldView")
}

/// The outline of such a record in JSON.
pub fn outline(record: &str) -> &'static str {
    match record {
        "Activation" => "{ability, user, data}",
        "HitData" => "{position, normal, part}",
        "HoldView" => "{id, kind, name, source}",
        _ => "{..}",
    }
}

/// Whether a command has no use for an option of its builder.
pub fn is_omitted(command: &str, option: &str) -> bool {
    matches!((command, option), ("hold", "duration") | ("heal", "type" | "parts"))
}

/// The field of `statblock_command` for an option, or of `statblock_event` for an event's field.
pub fn c_field(name: &str) -> &str {
    match name {
        "type" => "id",
        "stacks" => "count",
        "status" => "tag",
        "target_kind" => "kit",
        "time_active" => "duration",
        "old" => "old_value",
        "new" | "total" => "new_value",
        "result" => "hit",
        "killer" | "other" => "source",
        _ => name,
    }
}

/// The struct that C has for a record.
pub fn c_struct(record: &str) -> Option<&'static str> {
    Some(match record {
        "HitData" => "HitData",
        "HitResult" => "HitResult",
        "HoldView" => "HoldInfo",
        "InstanceView" => "InstanceInfo",
        "Reading" => "Reading",
        _ => return None,
    })
}

/// The name of a read's last parameter in C.
pub fn c_result(read: &str) -> &str {
    match read {
        "has_tag" => "has",
        "vital" | "vital_by_role" => "reading",
        "call" => "result",
        _ => read,
    }
}

/// The method of C++ and C# that a command is an overload of, or else its own name.
pub fn overloaded(command: &str) -> &str {
    match command {
        "spawn_kit" => "spawn",
        "hold_custom" => "hold",
        "apply_bulk_to" => "apply_bulk",
        _ => command,
    }
}

pub const CPP_BY_HAND: [&str; 2] = ["cleanse", "emit"];
pub const CSHARP_BY_HAND: [&str; 4] = ["spawn", "spawn_kit", "emit", "now"];
/// `can_activate` is `whyNot`, and `call` takes its arguments one by one.
pub const JS_BY_HAND: [&str; 7] =
    ["spawn", "spawn_kit", "emit", "apply_bulk", "apply_bulk_to", "can_activate", "call"];
/// Components spawn and despawn, and what concerns no one entity is left to `StatWorld::world`.
pub const NOT_IN_BEVY: [&str; 7] =
    ["spawn", "spawn_kit", "despawn", "now", "contains", "entity_count", "entities"];

/// A parameter's name in C++ and C#.
pub fn parameter(name: &str, is_cpp: bool) -> &str {
    if is_cpp && name == "run" { "bulk_run" } else { name }
}

/// The options that a command's method takes as parameters in C#.
pub fn csharp_shortcuts(command: &str) -> &'static [&'static str] {
    match command {
        "apply" => &["magnitude", "duration", "source"],
        "hold" | "hold_custom" | "equip" | "enter" | "stand" => &["magnitude", "source"],
        "damage" => &["type", "source"],
        "heal" => &["source"],
        "activate" => &["target"],
        _ => &[],
    }
}

/// The parameter of an option's `With` method in C#.
pub fn csharp_option(option: &str) -> &str {
    match option {
        "source_kind" => "kind",
        "params" => "parameters",
        "hit_data" => "hit",
        _ => option,
    }
}

/// The read that another is an overload of in C#, or else its own name.
pub fn csharp_read(read: &str) -> &str {
    if read == "vital_by_role" { "vital" } else { read }
}

/// The name of a record, or of a builder's options, in TypeScript.
pub fn typescript(name: &str) -> &str {
    match name {
        "InstanceView" => "Instance",
        "HoldView" => "Hold",
        "With<T>" => "HoldOptions",
        "With<EffectId>" => "ApplyOptions",
        "Hit" => "DamageOptions",
        _ => name,
    }
}
