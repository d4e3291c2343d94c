//! The methods of `With`, `Command` and `World`.

use super::{doc, parameter, raw, spell};
use crate::api::{Api, Command, Setting, Type};
use crate::ffi::{Field, Plan, item, outcome_field};
use crate::released::{self, CPP_BY_HAND};
use crate::text::{call, each, indent};

/// An option that is kept in `id` is a parameter of its command, since `With` serves commands that have an id.
pub fn is_shortcut(plan: &Plan, command: &Command, option: &Setting) -> bool {
    plan.place(command, &option.name).name == "id"
}

/// The method of `With` that adds one item to a list, unless another option has its name.
pub fn adder<'a>(command: &Command, option: &'a Setting) -> Option<&'a str> {
    let is_shared = command.options().any(|other| other.method == option.method && other.name != option.name);
    (option.ty.is_list() && !is_shared).then_some(&option.method)
}

pub fn options(api: &Api, plan: &Plan) -> String {
    // `target` is written by hand: a second call adds a target.
    let (mut known, mut methods) = (vec!["target"], String::new());
    for command in &api.commands {
        for option in command.options().filter(|option| !is_shortcut(plan, command, option)) {
            if !known.contains(&&*option.name) {
                known.push(&option.name);
                methods += &option_method(command, option, plan.place(command, &option.name));
            }
        }
    }
    let kept = || plan.command_fields.iter().filter(|field| is_kept(field));
    let members = each(kept(), |field| match &field.ty {
        Type::Text => format!("std::optional<std::string> {}_;\n", field.name),
        list => format!("std::vector<{}> {}_;\n", spell(&item(list)), field.name),
    });
    let pointers = each(kept(), |field| match (&field.name, &field.ty) {
        (name, Type::Text) => format!("raw.{name} = {name}_ ? {name}_->c_str() : nullptr;\n"),
        (name, _) => format!(
            "raw.{name} = detail::as_native({name}_.data());\nraw.{} = {name}_.size();\n",
            field.count()
        ),
    });
    format!(
        "{methods}\nprivate:\n/// It points into this object.\n[[nodiscard]] statblock_command to_c() const {{\n    \
         statblock_command raw = raw_;\n{}    return raw;\n}}\n\n{members}",
        indent(4, &pointers)
    )
}

/// Whether `With` owns what the field points to. A custom hold owns its parts and its label.
fn is_kept(field: &Field) -> bool {
    (field.ty.is_list() || field.ty == Type::Text) && field.name != "parts" && field.name != "label"
}

fn option_method(command: &Command, option: &Setting, field: &Field) -> String {
    let (name, kept) = (&option.name, &field.name);
    let (head, body) = match (adder(command, option), &option.ty) {
        (Some(adder), Type::Pairs(id)) => (
            format!("{adder}({} id, double value)", spell(id)),
            format!("{kept}_.push_back({{id, value}});\n"),
        ),
        (Some(adder), list) => {
            (format!("{adder}({} {adder})", spell(&item(list))), format!("{kept}_.push_back({adder});\n"))
        }
        (None, list) if list.is_list() => (
            format!("{name}({} {name})", spell(list)),
            format!("{kept}_.insert({kept}_.end(), {name}.begin(), {name}.end());\n"),
        ),
        (None, ty) => {
            let declared = parameter(name, ty, option.is_switch.then_some("true"), true);
            (format!("{name}({declared})"), store("", field, name, ty))
        }
    };
    format!("{}With &{head} {{\n{}    return *this;\n}}\n", doc(&option.doc), indent(4, &body))
}

/// Statements that put a value into the `With` that `with` leads to.
fn store(with: &str, field: &Field, value: &str, ty: &Type) -> String {
    let name = &field.name;
    match ty {
        Type::Option(inner) if !inner.has_none() => {
            format!("if ({value}) {{\n{}}}\n", indent(4, &store(with, field, &format!("(*{value})"), inner)))
        }
        Type::Text => format!("{with}{name}_ = detail::terminated({value});\n"),
        _ if ty.is_list() => format!("{with}{name}_.assign({value}.begin(), {value}.end());\n"),
        _ if ty.is_record("CustomHold") => format!("command.hold_ = std::move({value});\n"),
        _ => {
            let flag =
                each(field.given(), |flag| format!("{with}raw_.given |= detail::raw(Given::{flag});\n"));
            format!("{with}raw_.{name} = {};\n{flag}", raw(value, ty))
        }
    }
}

/// Each parameter's name, type and declaration, without `with`.
fn parameters<'a>(plan: &Plan, command: &'a Command) -> Vec<(&'a str, Type, String)> {
    let own = command.parameters.iter().enumerate().map(|(index, it)| {
        let may_default = command.parameters[index..].iter().all(|later| later.can_be_left_out());
        (
            &*it.name,
            it.ty.clone(),
            parameter(released::parameter(&it.name, true), &it.ty, it.default.as_deref(), may_default),
        )
    });
    let shortcuts = command.options().filter(|option| is_shortcut(plan, command, option)).map(|option| {
        let ty = Type::Option(Box::new(option.ty.clone()));
        let declared = parameter(&option.name, &ty, None, true);
        (&*option.name, ty, declared)
    });
    own.chain(shortcuts).collect()
}

/// A bulk effect has its options from when it was compiled.
fn takes_with(command: &Command) -> bool {
    command.options().next().is_some()
}

fn signature(plan: &Plan, command: &Command, result: &str) -> String {
    let mut declared: Vec<_> = parameters(plan, command).into_iter().map(|(.., declared)| declared).collect();
    declared.extend(takes_with(command).then(|| "const With &with = {}".into()));
    call(&format!("{result} {}", released::overloaded(&command.name)), &declared, " {")
}

fn generated(api: &Api) -> impl Iterator<Item = &Command> {
    api.commands.iter().filter(|command| !CPP_BY_HAND.contains(&&*command.name))
}

pub fn constructors(api: &Api, plan: &Plan) -> String {
    each(generated(api), |command| {
        let stores = each(parameters(plan, command), |(name, ty, _)| {
            store("command.with_.", plan.place(command, name), released::parameter(name, true), &ty)
        });
        format!(
            "{}    Command command(CommandKind::{}, {});\n{}    return command;\n}}\n",
            signature(plan, command, "static Command"),
            Plan::kind(api, command),
            if takes_with(command) { "with" } else { "{}" },
            indent(4, &stores),
        )
    })
}

pub fn methods(api: &Api, plan: &Plan) -> String {
    each(generated(api), |command| {
        let names = parameters(plan, command).into_iter().map(|(name, ty, _)| {
            let name = released::parameter(name, true);
            if ty.is_record("CustomHold") { format!("std::move({name})") } else { name.into() }
        });
        let names: Vec<String> = names.chain(takes_with(command).then(|| "with".into())).collect();
        let made = format!("Command::{}({})", released::overloaded(&command.name), names.join(", "));
        // Only `launch` keeps an activation.
        let (result, body) = if command.result == Type::Unit || command.result.is_record("Activation") {
            (String::new(), format!("perform({made})"))
        } else {
            let result = if let Type::Whole(_) = command.result {
                "std::uint64_t".into()
            } else {
                spell(&command.result)
            };
            let body = format!("pick<{result}>({made}, &Outcome::{})", outcome_field(command));
            (result, body)
        };
        format!(
            "{}{}    return {body};\n}}\n",
            doc(&command.doc),
            signature(plan, command, &format!("Result<{result}>"))
        )
    })
}
