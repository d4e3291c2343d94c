//! The generated classes that `World` and `Rules` extend, and the types of options, records and events.

use super::{is_generated, quick_reads};
use crate::api::{Api, Builder, Event, Member, Owner, Parameter, Read, Type};
use crate::ffi::Plan;
use crate::text::{NOTICE, WIDTH, camel, commas, comment, each, indent, pascal, reworded, snake};
use crate::{Files, released};

pub fn generate(api: &Api, plan: &Plan) -> Files {
    let commands = each(api.commands.iter().filter(|command| is_generated(&command.name)), |command| {
        let omitted = command
            .parameters
            .iter()
            .flat_map(Parameter::options)
            .filter(|it| released::is_omitted(&command.name, &it.name));
        let omitted: Vec<_> = omitted.map(|option| format!("\"{}\"", camel(&option.name))).collect();
        let (head, names) =
            signature(&command.name, &command.parameters, &omitted.join(" | "), &command.result);
        let request = [format!("\"{}\"", camel(&command.name))].into_iter().chain(names).collect::<Vec<_>>();
        method(&command.doc, &head, &command.result, &format!("this.send(\"run\", [{}])", request.join(", ")))
    });
    let reads = |owner| {
        each(api.reads.iter().filter(|it| it.owner == owner && is_generated(&it.name)), |it| read(api, it))
    };
    let lookups = each(plan.id_kinds(), |(kind, number)| {
        let about = format!(
            "The id of the {} of this name, which spares each call looking the name up.",
            snake(kind).replace('_', " ")
        );
        let head = format!("{}(name: string): T.{kind}Id", camel(&snake(kind)));
        method(&about, &head, &Type::Number, &format!("this.send(\"find\", {number}, name)"))
    });
    let class = |name: &str, (base, module): (&str, &str), members: String| {
        format!(
            "// {NOTICE}\n\nimport {{ {base} }} from \"./{module}.js\";\nimport type * as T from \"./types.js\";\n\n\
             export abstract class {name} extends {base} {{\n{}}}\n",
            indent(2, members.trim_end()),
        )
    };
    vec![
        (
            "crates/statblock-web/js/commands.generated.ts",
            class("GeneratedCommands", ("Reads", "reads"), commands),
        ),
        (
            "crates/statblock-web/js/reads.generated.ts",
            class("GeneratedReads", ("WorldHandle", "handles"), reads(Owner::World)),
        ),
        (
            "crates/statblock-web/js/rules.generated.ts",
            class("GeneratedRules", ("RulesHandle", "handles"), lookups + &reads(Owner::Rules)),
        ),
        ("crates/statblock-web/js/types.generated.ts", types(api, plan)),
    ]
}

fn read(api: &Api, read: &Read) -> String {
    let (head, names) = signature(&read.name, &read.parameters, "", &read.result);
    let request = [format!("\"{}\"", camel(&read.name))].into_iter().chain(names.clone()).collect::<Vec<_>>();
    let mut value = format!("this.send({})", request.join(", "));
    if let Some(number) =
        quick_reads(api).position(|quick| quick.owner == read.owner && quick.name == read.name)
    {
        let helper = if read.result == Type::Flag { "quickFlag" } else { "quick" };
        value = format!("this.{helper}({number}, {}) ?? {value}", names.join(", "));
    }
    method(&read.doc, &head, &read.result, &value)
}

fn method(about: &str, head: &str, result: &Type, value: &str) -> String {
    format!(
        "{}{head} {{\n  {}{value};\n}}\n\n",
        doc(about),
        if *result == Type::Unit { "" } else { "return " }
    )
}

/// A method's head, and the names of its parameters. `omitted` has the keys that its options lack.
fn signature(name: &str, parameters: &[Parameter], omitted: &str, result: &Type) -> (String, Vec<String>) {
    let declare = |(index, parameter): (usize, &Parameter)| {
        let name = if parameter.name == "function" { "name".into() } else { camel(&parameter.name) };
        let is_last = parameters[index..].iter().all(Parameter::can_be_left_out);
        let ty = given(parameter.ty.required(), true, "T.");
        let rest = match (parameter.can_be_left_out(), is_last) {
            (true, true) => format!("?: {ty}"),
            (true, false) => format!(": {ty} | null"),
            _ => format!(": {ty}"),
        };
        (name, rest)
    };
    let mut all: Vec<_> = parameters.iter().enumerate().map(declare).collect();
    all.extend(parameters.iter().flat_map(|parameter| &parameter.builder).map(|builder| {
        let ty = format!("T.{}", options_name(builder));
        (
            "options".into(),
            if omitted.is_empty() { format!("?: {ty}") } else { format!("?: Omit<{ty}, {omitted}>") },
        )
    }));
    let result = if *result == Type::Unit { "void".into() } else { answer(result, "T.") };
    let head = format!("{}({}): {result}", camel(name), commas(&all, |(name, rest)| format!("{name}{rest}")));
    (head, all.into_iter().map(|(name, _)| name).collect())
}

fn options_name(builder: &Builder) -> String {
    match released::typescript(&builder.name) {
        name if name == builder.name && name != "Aim" => pascal(&builder.function()),
        name => name.into(),
    }
}

/// The type of a value that the caller gives. `module` leads the names of the package's types.
fn given(ty: &Type, takes_ids: bool, module: &str) -> String {
    match ty {
        Type::Id(id) if takes_ids => format!("string | {module}{id}"),
        Type::AnyId => format!("{module}Id"),
        Type::List(item) => format!("readonly {}[]", given(item, false, module)),
        _ if ty.is_record("CustomHold") => format!("{module}CustomHold | {module}CustomHoldContents"),
        _ => answer(ty, module),
    }
}

fn answer(ty: &Type, module: &str) -> String {
    match ty {
        Type::Unit => "null".into(),
        Type::Flag => "boolean".into(),
        Type::Number | Type::Whole(_) | Type::Time => "number".into(),
        Type::Text | Type::Id(_) | Type::AnyId => "string".into(),
        Type::Bytes => "Uint8Array".into(),
        Type::Vector => format!("{module}Vector"),
        Type::Json => format!("{module}RuleValue"),
        Type::Pairs(_) => format!("{module}Params"),
        _ if ty.is_record("CustomHold") => format!("{module}CustomHoldContents"),
        Type::Handle(name) | Type::Enum(name) | Type::Record(name) => {
            format!("{module}{}", released::typescript(name))
        }
        Type::Option(inner) => format!("{} | null", answer(inner, module)),
        Type::List(item) if item.is_optional() => format!("({})[]", answer(item, module)),
        Type::List(item) => format!("{}[]", answer(item, module)),
        Type::Tuple(parts) => {
            let parts: Vec<_> =
                parts.iter().map(|(name, ty)| format!("{}: {}", camel(name), answer(ty, module))).collect();
            format!("{{ {} }}", parts.join("; "))
        }
    }
}

fn types(api: &Api, plan: &Plan) -> String {
    let ids = each(plan.id_kinds(), |(kind, _)| {
        let method = camel(&snake(kind));
        format!("/** From `Rules.{method}`. */\nexport type {kind}Id = T.Id<\"{}\">;\n", snake(kind))
    });
    let enums = each(api.enums.values(), |found| {
        let values = each(&found.variants, |(name, about)| format!("{}| \"{}\"\n", doc(about), snake(name)));
        format!("{}export type {} =\n{};\n\n", doc(&found.doc), found.name, indent(2, &values).trim_end())
    });
    let options = each(api.builders(), |builder| {
        let members = each(&builder.options, |option| {
            let none = if option.ty == Type::entity() { " | null" } else { "" };
            format!(
                "{}{}?: {}{none} | undefined;\n",
                doc(&option.doc),
                camel(&option.name),
                given(&option.ty, false, "T.")
            )
        });
        format!("export interface {} {{\n{}}}\n\n", options_name(builder), indent(2, &members))
    });
    let records = each(&api.records, |(name, record)| {
        let name = answer(&Type::Record(name.clone()), "");
        format!(
            "{}export interface {name} {{\n{}}}\n\n",
            doc(&record.doc),
            indent(2, &each(&record.members, member))
        )
    });
    format!(
        "// {NOTICE}\n\nimport type * as T from \"./types.js\";\n\n{ids}\n{enums}{options}{records}\
         /** What each kind of event carries. */\nexport interface EventDetails {{\n{}}}\n",
        indent(2, &each(&api.events, event)),
    )
}

fn member(member: &Member) -> String {
    let ty = answer(&member.ty, "T.");
    let ty = if let Type::List(_) = member.ty { format!("readonly {ty}") } else { ty };
    format!("{}readonly {}: {ty};\n", doc(&member.doc), camel(&member.name))
}

/// A record's members stand among the event's own.
fn event(event: &Event) -> String {
    let (spread, own): (Vec<_>, Vec<_>) =
        event.fields.iter().partition(|it| matches!(it.ty, Type::Record(_)));
    let mut parts: Vec<_> = spread.into_iter().map(|member| answer(&member.ty, "T.")).collect();
    parts.extend((!own.is_empty()).then(|| format!("{{\n{}}}", indent(2, &each(own, member)))));
    format!(
        "{}{}: {};\n",
        doc(&event.doc),
        event.name,
        if parts.is_empty() { "unknown".into() } else { parts.join(" & ") }
    )
}

fn doc(text: &str) -> String {
    let text = reworded(text, "`null`", "`Infinity`");
    match text.len() {
        0 => String::new(),
        length if length + 10 < WIDTH && !text.contains('\n') => format!("/** {text} */\n"),
        _ => format!("/**\n{} */\n", comment(" * ", &text)),
    }
}
