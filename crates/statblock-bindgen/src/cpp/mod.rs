//! The C++ wrapper. A class that is written by hand includes its generated methods from `generated/`.

mod commands;
mod reads;
mod types;

use crate::Files;
use crate::api::{Api, Type};
use crate::ffi::{Class, Plan, c_type, item};
use crate::interface::Interface;
use crate::text::{NOTICE, comment, reworded};

pub use commands::{adder, is_shortcut};

pub fn generate(api: &Api, plan: &Plan, interface: &Interface) -> Files {
    let members = [
        ("bindings/cpp/include/statblock/generated/with.inc", commands::options(api, plan)),
        ("bindings/cpp/include/statblock/generated/command.inc", commands::constructors(api, plan)),
        ("bindings/cpp/include/statblock/generated/world.inc", commands::methods(api, plan)),
        ("bindings/cpp/include/statblock/generated/world_view.inc", reads::methods(plan, &[Class::View])),
        (
            "bindings/cpp/include/statblock/generated/owned_world.inc",
            reads::methods(plan, &[Class::Settings, Class::Events]),
        ),
        ("bindings/cpp/include/statblock/generated/rules.inc", reads::methods(plan, &[Class::Rules])),
    ];
    let mut files: Files = members.map(|(path, text)| (path, format!("// {NOTICE}\n\n{text}"))).into();
    files.push(("bindings/cpp/include/statblock/types.hpp", types::generate(interface)));
    files
}

fn doc(text: &str) -> String {
    comment("/// ", &reworded(text, "none", "`forever`"))
}

/// The type of one value.
pub fn spell(ty: &Type) -> String {
    match ty.required() {
        Type::Flag => "bool".into(),
        Type::Number => "double".into(),
        Type::Whole(name) if name == "usize" => "std::size_t".into(),
        Type::Whole(name) => {
            format!("std::{}int{}_t", if name.starts_with('u') { "u" } else { "" }, &name[1..])
        }
        Type::Text => "std::string_view".into(),
        Type::Record(name) if c_type(ty).is_none() => name.clone(),
        list if list.is_list() => format!("Span<{}>", spell(&item(list))),
        _ => c_type(ty).unwrap_or_else(|| panic!("C++ has no {ty:?}")),
    }
}

/// A parameter, with its default if it may have one.
fn parameter(name: &str, ty: &Type, default: Option<&str>, may_default: bool) -> String {
    let own = spell(ty);
    let (own, none) = match ty {
        Type::Option(inner) if inner.has_none() => (format!("{own} "), Some(format!("{own}::None"))),
        Type::Option(_) => (format!("std::optional<{own}> "), Some("{}".into())),
        Type::Record(name) if name != "CustomHold" => (format!("const {own} &"), None),
        _ => (format!("{own} "), default.map(Into::into)),
    };
    format!(
        "{own}{name}{}",
        none.filter(|_| may_default).map(|none| format!(" = {none}")).unwrap_or_default()
    )
}

/// An expression as the C interface takes it.
fn raw(value: &str, ty: &Type) -> String {
    match ty.required() {
        Type::Flag => format!("{value} ? 1U : 0U"),
        Type::Time => format!("{value}.count()"),
        Type::Vector => format!("detail::flat({value})"),
        hit if hit.is_record("HitData") => format!("detail::flat({value})"),
        Type::Record(_) => format!("{value}.handle()"),
        one if one.has_none() => format!("detail::raw({value})"),
        _ => value.into(),
    }
}
