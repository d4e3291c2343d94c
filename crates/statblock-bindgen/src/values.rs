//! `statblock-values`: each record, enum and event as a plain value, and the kinds of id.

use crate::Files;
use crate::api::{Api, Event, Member, Read, Type};
use crate::ffi::Plan;
use crate::text::{NOTICE, camel, commas, each, snake};

pub fn generate(api: &Api, plan: &Plan) -> Files {
    let enums = each(api.enums.values(), |found| {
        let name = &found.name;
        let values = commas(&found.variants, |(variant, _)| format!("{variant}: \"{}\"", snake(variant)));
        format!("named!({name}, \"{}\", {{ {values} }});\n", snake(name).replace('_', " "))
    });
    let records = each(&api.records, |(name, record)| {
        let members = commas(&record.members, |member| {
            let place = format!("self.{}{}", member.name, if member.is_method { "()" } else { "" });
            format!("(\"{}\", {})", camel(&member.name), describe(&member.ty, &place, !member.is_method))
        });
        let lifetime = if record.borrows { "<'_>" } else { "" };
        format!(
            "impl Describe for statblock::{name}{lifetime} {{\nfn describe(&self, names: Names<'_>) -> Value {{\n\
             Value::object(&mut [{members}])\n}}\n}}\n\n"
        )
    });
    let outcomes: std::collections::BTreeSet<_> =
        api.commands.iter().flat_map(|command| &command.outcome).collect();
    let text = format!(
        "// {NOTICE}\n\n#![allow(clippy::into_iter_on_ref, clippy::useless_conversion, reason = \"every row has the same form\")]\n\n\
         use statblock::{{Detail, Outcome}};\n\nuse crate::{{Describe, Names, Value}};\n\n\
         ids! {{\n{ids}}}\n\n{with_id}\n{enums}\n{records}\
         impl Describe for Outcome {{\nfn describe(&self, names: Names<'_>) -> Value {{\nmatch self {{\n{outcomes}_ => Value::Null,\n}}\n}}\n}}\n\n\
         /// The objects whose members an event carries.\npub(crate) fn details(detail: &Detail, names: Names<'_>) -> Vec<Value> {{\n\
         match detail {{\n{events}_ => Vec::new(),\n}}\n}}\n",
        ids = each(plan.id_kinds(), |(kind, number)| format!(
            "    {kind}({kind}Id) = {number}, {};\n",
            snake(kind)
        )),
        with_id = with_id(plan),
        outcomes = each(outcomes, |variant| format!("Self::{variant}(value) => value.describe(names),\n")),
        events = each(&api.events, event),
    );
    vec![("crates/statblock-values/src/generated.rs", text)]
}

fn with_id(plan: &Plan) -> String {
    let arms = each(plan.id_kinds(), |(kind, _)| format!("$crate::AnyId::{kind}($id) => $body,\n"));
    format!(
        "/// Evaluates `$body` with the [`AnyId`] in `$id` as an id of its own type.\n#[macro_export]\n\
         macro_rules! with_id {{\n($id:ident, $body:expr) => {{\nmatch $id {{\n{arms}}}\n}};\n}}\n"
    )
}

/// A record's members stand among the event's own.
fn event(event: &Event) -> String {
    if event.fields.is_empty() {
        return String::new();
    }
    let (spread, own): (Vec<&Member>, Vec<&Member>) =
        event.fields.iter().partition(|it| matches!(it.ty, Type::Record(_)));
    let own = commas(own, |member| {
        format!("(\"{}\", {})", camel(&member.name), describe(&member.ty, &member.name, true))
    });
    format!(
        "Detail::{} {{ {}, .. }} => vec![Value::object(&mut [{own}]), {}],\n",
        event.variant,
        commas(&event.fields, |member| member.name.clone()),
        commas(spread, |member| format!("{}.describe(names)", member.name)),
    )
}

/// Rust that makes a `Value` of an expression, with `names` in scope. `is_kept` says that it must not be moved.
pub fn describe(ty: &Type, value: &str, is_kept: bool) -> String {
    let items = format!("{value}.{}()", if is_kept { "iter" } else { "into_iter" });
    match ty {
        Type::Bytes => format!("Value::Bytes({value}.to_vec())"),
        Type::List(item) => format!("Value::list({items}.map(|item| {}))", describe(item, "item", is_kept)),
        Type::Pairs(_) => {
            format!("Value::table({items}.map(|(key, value)| (key.describe(names), value.describe(names))))")
        }
        Type::Tuple(parts) => {
            let members = commas(parts.iter().enumerate(), |(index, (name, ty))| {
                format!("(\"{}\", {})", camel(name), describe(ty, &format!("{value}.{index}"), true))
            });
            format!("Value::object(&mut [{members}])")
        }
        Type::Option(inner) if matches!(**inner, Type::List(_) | Type::Pairs(_) | Type::Tuple(_)) => {
            let option = if is_kept { format!("{value}.as_ref()") } else { value.into() };
            format!("{option}.map_or(Value::Null, |some| {})", describe(inner, "some", is_kept))
        }
        _ => format!("{value}.describe(names)"),
    }
}

/// Rust that asks a read of `owner`, and leaves on an error.
pub fn call(read: &Read, owner: &str, arguments: &str) -> String {
    let call = format!("{owner}.{}({arguments}){}", read.name, if read.is_fallible { "?" } else { "" });
    match read.parameters.iter().find(|parameter| parameter.ty == Type::AnyId) {
        Some(id) => format!("statblock_values::with_id!({}, {call})", id.name),
        None => call,
    }
}

/// The outline of a value in JSON, for a comment.
pub fn shape(api: &Api, ty: &Type) -> String {
    let member = |name: &str, ty: &Type| match ty.required() {
        Type::Record(_) | Type::List(_) | Type::Pairs(_) | Type::Tuple(_) => {
            format!("{}: {}", camel(name), shape(api, ty))
        }
        _ => camel(name),
    };
    match ty {
        Type::Option(inner) => format!("{} or null", shape(api, inner)),
        Type::List(item) => format!("[{}]", shape(api, item)),
        Type::Pairs(_) => "{NAME: number}".into(),
        Type::Tuple(parts) => format!("{{{}}}", commas(parts, |(name, ty)| member(name, ty))),
        Type::Record(name) if api.records.contains_key(name) => {
            format!("{{{}}}", commas(&api.records[name].members, |it| member(&it.name, &it.ty)))
        }
        Type::Record(name) => crate::released::outline(name).into(),
        Type::Handle(name) => snake(name.trim_end_matches("Id")),
        Type::Id(_) | Type::Enum(_) => "name".into(),
        Type::Text => "text".into(),
        _ => "value".into(),
    }
}
