//! The native half of the add-on for Godot: methods and signals in Rust, and the editor's help.

mod help;
mod methods;
mod values;

use std::path::Path;

use crate::Files;
use crate::api::{Api, Event, Owner, Parameter, Type};
use crate::ffi::{Plan, item};
use crate::text::NOTICE;

pub fn generate(root: &Path, api: &Api, plan: &Plan) -> Files {
    let methods = methods::generate(api);
    let help = help::generate(root, api, &methods);
    vec![
        ("bindings/godot/src/generated/methods.rs", format!("// {NOTICE}\n\n{methods}")),
        ("bindings/godot/src/generated/values.rs", format!("// {NOTICE}\n\n{}", values::generate(api, plan))),
        ("bindings/godot/src/generated/help.xml", help),
    ]
}

/// The class that has a row. The first argument of a `StatBlock` or a `StatActivation` is the object itself.
pub fn class(owner: Owner, parameters: &[Parameter]) -> &'static str {
    match parameters.first().map(|first| &first.ty) {
        _ if owner == Owner::Rules => "StatRules",
        Some(first) if *first == Type::entity() => "StatBlock",
        Some(first) if first.is_record("Activation") => "StatActivation",
        _ => "StatWorld",
    }
}

pub fn takes_itself(class: &str) -> bool {
    matches!(class, "StatBlock" | "StatActivation")
}

/// A row's name in GDScript, where every object has `set` and `call`, and a `StatBlock` has the property `kit`.
pub fn method(row: &str) -> &str {
    match row {
        "set" => "set_vital",
        "call" => "call_function",
        "kit" => "current_kit",
        "contains" => "is_spawned",
        _ => row,
    }
}

/// The fields that a signal passes. A handler must take them all, so the long lists are cut, and `died` fits `queue_free`.
/// When a released event gains a field, list its former ones here: `StatWorld.event` has the new one in any case.
fn signal_fields(event: &Event) -> Vec<SignalField> {
    let listed: &[&str] = match &*event.name {
        "status_applied" => &["effect", "instance", "source"],
        "status_blocked" => &["effect", "source"],
        "status_removed" => &["effect", "instance", "cause"],
        "damaged" => &["result.dealt", "damage_type", "source"],
        "damage_blocked" => &["damage_type", "source"],
        "healed" => &["result.dealt", "source"],
        "healing_blocked" => &["source"],
        "died" => &[],
        _ => &event.fields.iter().map(|field| &*field.name).collect::<Vec<_>>(),
    };
    let field = |path: &&str| {
        let (name, ty) = match path.split_once('.') {
            Some((_, number)) => (number, Type::Number),
            None => {
                let found = event.fields.iter().find(|field| field.name == *path);
                (*path, found.unwrap_or_else(|| panic!("`{}` has no field `{path}`", event.name)).ty.clone())
            }
        };
        SignalField { name: name.into(), path: (*path).into(), ty }
    };
    listed.iter().map(field).collect()
}

struct SignalField {
    name: String,
    /// How Rust reaches it from the event's fields.
    path: String,
    ty: Type,
}

/// The type that gdext is given for a result. Its empty value stands for none, unless that would be a number.
fn result_type(ty: &Type) -> String {
    match ty.required() {
        Type::Flag | Type::Number | Type::Time | Type::Whole(_) | Type::Vector | Type::Text
            if ty.is_optional() =>
        {
            "Variant".into()
        }
        Type::Unit | Type::Flag => "bool".into(),
        Type::Number | Type::Time => "f64".into(),
        entity if *entity == Type::entity() => "Option<Gd<StatBlock>>".into(),
        Type::Whole(_) | Type::Handle(_) => "i64".into(),
        Type::Text => "GString".into(),
        Type::Bytes => "PackedByteArray".into(),
        Type::Vector => "Vector3".into(),
        Type::Id(_) | Type::Enum(_) => "StringName".into(),
        activation if activation.is_record("Activation") => "Option<Gd<StatActivation>>".into(),
        Type::Record(_) | Type::Tuple(_) | Type::Pairs(_) => "VarDictionary".into(),
        list @ Type::List(_) if !ty.is_optional() && !item(list).is_list() => {
            let item = result_type(&item(list));
            format!(
                "Array<{}>",
                item.strip_prefix("Option<").and_then(|it| it.strip_suffix('>')).unwrap_or(&item)
            )
        }
        _ => "Variant".into(),
    }
}

/// Rust that makes a `Variant` of an expression, with `names` in scope. `is_kept` says that it must not be moved.
fn to_script(ty: &Type, value: &str, is_kept: bool) -> String {
    match ty {
        Type::List(_) => format!("list({})", converted_items(ty, value, is_kept)),
        Type::Pairs(_) => {
            format!(
                "table({}.map(|(key, value)| (key.to_script(names), value.to_script(names))))",
                items(value, is_kept)
            )
        }
        Type::Tuple(parts) => {
            let members = crate::text::commas(parts.iter().enumerate(), |(index, (name, ty))| {
                format!("(\"{name}\", {})", to_script(ty, &format!("{value}.{index}"), true))
            });
            format!("record(&[{members}])")
        }
        Type::Option(inner) if matches!(**inner, Type::List(_) | Type::Pairs(_) | Type::Tuple(_)) => {
            let option = if is_kept { format!("{value}.as_ref()") } else { value.into() };
            format!("{option}.map_or_else(Variant::nil, |some| {})", to_script(inner, "some", is_kept))
        }
        _ => format!("{value}.to_script(names)"),
    }
}

fn items(list: &str, is_kept: bool) -> String {
    format!("{list}.{}()", if is_kept { "iter" } else { "into_iter" })
}

fn converted_items(list: &Type, value: &str, is_kept: bool) -> String {
    format!("{}.map(|item| {})", items(value, is_kept), to_script(&item(list), "item", is_kept))
}

/// As [`to_script`], but of the [`result_type`].
fn to_typed(ty: &Type, value: &str, is_kept: bool) -> String {
    match ty {
        Type::Flag | Type::Number if !is_kept => value.into(),
        Type::Time if !is_kept => format!("seconds({value})"),
        Type::List(_) if result_type(ty) != "Variant" => {
            format!("typed_list({})", converted_items(ty, value, is_kept))
        }
        _ => format!("typed({})", to_script(ty, value, is_kept)),
    }
}
