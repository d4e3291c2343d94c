//! A method for each generated function of the C interface.

use super::{doc, parameter, raw, spell};
use crate::api::Type;
use crate::ffi::{Answer, Class, Function, Plan};
use crate::text::{call, each};

pub fn methods(plan: &Plan, classes: &[Class]) -> String {
    each(plan.functions.iter().filter(|function| classes.contains(&function.class)), method)
}

fn method(function: &Function) -> String {
    let all = &function.arguments;
    let declare = |(index, (name, ty)): (usize, &(String, Type))| match ty {
        Type::AnyId => format!("I {name}"),
        _ => {
            let may_default = all[index..].iter().all(|(_, later)| later.is_optional() || later.is_list());
            parameter(name, ty, ty.is_list().then_some("{}"), may_default)
        }
    };
    let mut declared: Vec<_> = all.iter().enumerate().map(declare).collect();
    let mut passed = vec![function.symbol(), "handle()".into()];
    passed.extend(all.iter().map(|(name, ty)| match ty {
        Type::Text => format!("detail::terminated({name}).c_str()"),
        Type::Option(inner) if **inner == Type::Number => format!("{name}.value_or(detail::none)"),
        _ if ty.is_record("Command") => format!("detail::NativeCommands({{&{name}, 1}}).raw.data()"),
        _ if ty.is_list() => format!("detail::as_native({name}.data()), {name}.size()"),
        _ => raw(name, ty),
    }));
    let (result, helper) = match &function.answer {
        Answer::Nothing => (String::new(), "perform".into()),
        Answer::One(ty) => (spell(ty), format!("get<{}>", spell(ty))),
        Answer::Maybe(ty) => (format!("std::optional<{}>", spell(ty)), format!("maybe<{}>", spell(ty))),
        Answer::Text | Answer::Json => ("std::string".into(), "text".into()),
        Answer::Many(ty) => {
            declared.push(format!("std::vector<{}> reuse = {{}}", spell(ty)));
            passed.insert(0, "std::move(reuse)".into());
            (format!("std::vector<{}>", spell(ty)), "fill".into())
        }
    };
    let template = if all.iter().any(|(_, ty)| *ty == Type::AnyId) { "template <class I> " } else { "" };
    let (attribute, qualifier) =
        if function.class == Class::Settings { ("", " {") } else { ("[[nodiscard]] ", " const {") };
    format!(
        "{}{}{}}}\n",
        doc(&function.doc),
        call(&format!("{template}{attribute}Result<{result}> {}", function.name), &declared, qualifier),
        call(&format!("    return detail::{helper}"), &passed, ";"),
    )
}
