//! The members of `Command`, and a method of `World` for each.

use super::{identifier, parameter, spell, summary, to_native};
use crate::api::{Api, Command, Setting, Type};
use crate::ffi::{Field, Plan, item, outcome_field};
use crate::released::{self, CSHARP_BY_HAND};
use crate::text::{call, camel, commas, each, indent, pascal};

pub fn generate(api: &Api, plan: &Plan) -> [(&'static str, String); 2] {
    let commands = || api.commands.iter().filter(|command| !CSHARP_BY_HAND.contains(&&*command.name));
    let constructors = each(commands(), |command| constructor(api, plan, command));
    [
        ("public unsafe partial struct Command", storage(plan) + &constructors + &options(api, plan)),
        ("public sealed partial class World", each(commands(), |command| method(plan, command))),
    ]
}

/// The options that a command takes as parameters. One that is kept in `id` can be given in no other way.
pub fn shortcuts<'a>(plan: &Plan, command: &'a Command) -> Vec<&'a Setting> {
    let listed = released::csharp_shortcuts(&command.name);
    let is_shortcut =
        |option: &&Setting| listed.contains(&&*option.name) || plan.place(command, &option.name).name == "id";
    let mut shortcuts: Vec<_> = command.options().filter(is_shortcut).collect();
    shortcuts.sort_by_key(|option| listed.iter().position(|name| *name == option.name));
    shortcuts
}

/// All fields stand in one part of the struct, which gives them an order.
fn storage(plan: &Plan) -> String {
    let is_kept = |field: &&Field| {
        (field.ty.is_list() || field.ty == Type::Text) && field.name != "parts" && field.name != "label"
    };
    let kept = || plan.command_fields.iter().filter(is_kept);
    let fields = each(kept(), |field| {
        let item = if field.ty.is_list() { spell(&item(&field.ty)) } else { "byte".into() };
        format!("private ReadOnlyMemory<{item}> _{};\n", camel(&field.name))
    });
    let pins = each(kept(), |field| {
        let (own, native) = (camel(&field.name), pascal(&field.name));
        let count = field
            .ty
            .is_list()
            .then(|| format!("    native.{} = (nuint)_{own}.Length;\n", pascal(&field.count())));
        format!("    native.{native} = pins.Pin(_{own});\n{}", count.unwrap_or_default())
    });
    format!(
        "private NativeCommand _native;\nprivate object? _owner;\n{fields}\n\
         private readonly NativeCommand WithListsPinned(Pins pins)\n{{\n    var native = _native;\n{pins}    return native;\n}}\n\n"
    )
}

/// Statements that put a value into `command`.
fn store(field: &Field, value: &str, ty: &Type) -> String {
    let (own, native) =
        (format!("command._{}", camel(&field.name)), format!("command._native.{}", pascal(&field.name)));
    match ty {
        Type::Option(inner) if !inner.has_none() => {
            let given = format!("given{}", pascal(&field.name));
            format!(
                "if ({value} is {} {given})\n{{\n{}}}\n",
                spell(inner),
                indent(4, &store(field, &given, inner))
            )
        }
        Type::Text => format!("{own} = Native.Terminated({value}, nameof({value}));\n"),
        _ if ty.is_list() => format!("{own} = {value};\n"),
        _ if ty.is_record("CustomHold") => {
            format!("command._owner = {value} ?? throw new ArgumentNullException(nameof({value}));\n")
        }
        _ if ty.is_record("BulkEffect") => format!("({native}, command._owner) = ({value}.Bits, {value});\n"),
        _ if field.name == "handle" => format!("{native} = {value}.Bits;\n"),
        _ => {
            let flag = each(field.given(), |flag| format!("command._native.Given |= (uint)Given.{flag};\n"));
            format!("{native} = {};\n{flag}", to_native(value, ty))
        }
    }
}

/// Each parameter's name, type and declaration.
fn parameters<'a>(plan: &Plan, command: &'a Command) -> Vec<(&'a str, Type, String)> {
    let own = command.parameters.iter().enumerate().map(|(index, it)| {
        let may_default = command.parameters[index..].iter().all(|later| later.can_be_left_out());
        (&*it.name, it.ty.clone(), parameter(&it.name, &it.ty, it.default.as_deref(), may_default))
    });
    let shortcuts = shortcuts(plan, command).into_iter().map(|option| {
        let ty = Type::Option(Box::new(option.ty.clone()));
        let declared = parameter(&option.name, &ty, None, true);
        (&*option.name, ty, declared)
    });
    own.chain(shortcuts).collect()
}

fn signature(plan: &Plan, command: &Command, result: &str, tail: &str) -> String {
    let declared: Vec<_> = parameters(plan, command).into_iter().map(|(.., declared)| declared).collect();
    let head = format!("public {result} {}", pascal(released::overloaded(&command.name)));
    summary("", &command.doc) + &call(&head, &declared, tail)
}

fn constructor(api: &Api, plan: &Plan, command: &Command) -> String {
    let stores = each(parameters(plan, command), |(name, ty, _)| {
        store(plan.place(command, name), &identifier(name), &ty)
    });
    format!(
        "{}{{\n    var command = new Command(CommandKind.{});\n{}    return command;\n}}\n\n",
        signature(plan, command, "static Command", ""),
        Plan::kind(api, command),
        indent(4, &stores),
    )
}

fn options(api: &Api, plan: &Plan) -> String {
    let (mut known, mut methods) = (Vec::new(), String::new());
    for command in &api.commands {
        for option in command.options() {
            let field = plan.place(command, &option.name);
            if field.name == "id" || known.contains(&&option.name) {
                continue;
            }
            known.push(&option.name);
            let name = released::csharp_option(&option.name);
            methods += &format!(
                "{}public readonly Command With{}({})\n{{\n    var command = this;\n{}    return command;\n}}\n\n",
                summary("", &option.doc),
                pascal(&option.name),
                parameter(name, &option.ty, option.is_switch.then_some("true"), true),
                indent(4, &store(field, &identifier(name), &option.ty)),
            );
        }
    }
    methods
}

fn method(plan: &Plan, command: &Command) -> String {
    let names = commas(parameters(plan, command), |(name, ..)| identifier(name));
    let made = format!("Command.{}({names})", pascal(released::overloaded(&command.name)));
    // Only `Launch` keeps an activation.
    let (result, body) = if command.result == Type::Unit || command.result.is_record("Activation") {
        ("Result".into(), format!("Run({made}, out _)"))
    } else {
        let cast = if let Type::Whole(_) = command.result { "(int)" } else { "" };
        let field = pascal(outcome_field(command));
        (
            format!("Result<{}>", spell(&command.result)),
            format!("Run({made}, out var outcome), {cast}outcome.{field}"),
        )
    };
    format!("{}    new({body});\n\n", signature(plan, command, &result, " =>"))
}
