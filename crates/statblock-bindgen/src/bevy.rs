//! The commands, reads and events of `bevy_statblock`.

use std::collections::BTreeSet;

use crate::api::{Api, Event, Owner, Parameter, Type};
use crate::text::{NOTICE, commas, each, snake};
use crate::{Files, released};

pub fn generate(api: &Api) -> Files {
    let commands = api.commands.iter().filter(|command| has(&command.name));
    let reads = api.reads.iter().filter(|read| read.owner == Owner::World && has(&read.name));
    let parameters =
        commands.clone().flat_map(|it| &it.parameters).chain(reads.clone().flat_map(|it| &it.parameters));
    let conversions: BTreeSet<_> =
        parameters.filter(|parameter| is_resolved(parameter)).map(conversion).collect();
    let methods = format!(
        "// {NOTICE}\n\nuse std::time::Duration;\n\nuse bevy_ecs::entity::Entity;\nuse statblock::*;\n\n\
         use crate::{{StatArg, StatError, StatWorld}};\n\n{}\n\
         /// Commands. Each is one transaction, and its events are published later.\nimpl StatWorld {{\n{}}}\n\n\
         /// Reads.\nimpl StatWorld {{\n{}}}\n",
        each(conversions, |text| text),
        each(commands, |it| method(&it.name, &it.parameters, &it.written_result, true, true)),
        each(reads, |it| method(&it.name, &it.parameters, &it.written_result, it.is_mutable, it.is_fallible)),
    );
    let events = format!("// {NOTICE}\n\nkinds! {{\n{}}}\n", each(&api.events, event));
    vec![
        ("crates/bevy_statblock/src/world/generated.rs", methods),
        ("crates/bevy_statblock/src/events/generated.rs", events),
    ]
}

pub fn has(row: &str) -> bool {
    !released::NOT_IN_BEVY.contains(&row)
}

/// Whether it is taken as a `StatArg`.
fn is_resolved(parameter: &Parameter) -> bool {
    matches!(&*parameter.mark, "id" | "named" | "into" | "boxed") && !parameter.ty.is_list()
}

fn conversion(parameter: &Parameter) -> String {
    let (to, from) = (&parameter.written, parameter.ty.rust().replace("statblock::", ""));
    let name = match &parameter.ty {
        Type::Id(id) => format!("stat_arg!({to}: name of {});\n", snake(id.trim_end_matches("Id"))),
        _ => String::new(),
    };
    // Every `With` stands for itself already.
    let itself = if *to == from || to.starts_with("With<") { String::new() } else { format!(", {to}") };
    format!("stat_arg!({to}: {from}{itself});\n{name}")
}

fn method(name: &str, parameters: &[Parameter], result: &str, is_mutable: bool, is_fallible: bool) -> String {
    let declared = each(parameters, |parameter| match &parameter.ty {
        Type::List(item) if **item == Type::entity() => {
            format!(", {}: impl IntoIterator<Item = Entity>", parameter.name)
        }
        _ if is_resolved(parameter) => format!(", {}: impl StatArg<{}>", parameter.name, parameter.written),
        _ if parameter.mark == "borrowed" => format!(", {}: &{}", parameter.name, parameter.written),
        _ => format!(", {}: {}", parameter.name, parameter.written),
    });
    let mut note = "";
    let steps = each(parameters, |parameter| {
        let name = &parameter.name;
        match &parameter.ty {
            ty if *ty == Type::entity() => format!("let {name} = self.handle({name})?;\n"),
            ty if *ty.required() == Type::entity() => format!("let {name} = self.handle_if_any({name})?;\n"),
            Type::List(item) if **item == Type::entity() => {
                note = " Entities without a block are passed over.";
                format!(
                    "let {name}: Vec<_> = {name}.into_iter().filter_map(|each| self.handle(each).ok()).collect();\n"
                )
            }
            _ if is_resolved(parameter) => format!("let {name} = {name}.resolve(self)?;\n"),
            _ => String::new(),
        }
    });
    let (receiver, world) = if is_mutable { ("&mut self", "world_mut") } else { ("&self", "world") };
    let call = format!("self.{world}().{name}({})", commas(parameters, |parameter| parameter.name.clone()));
    let result = result.replace("Entity", "crate::StatHandle");
    let (result, call) = match (is_fallible, steps.is_empty()) {
        (true, _) => (format!("-> Result<{result}, StatError>"), format!("Ok({call}?)")),
        (false, false) => (format!("-> Result<{result}, StatError>"), format!("Ok({call})")),
        (false, true) => (if result == "()" { String::new() } else { format!("-> {result}") }, call),
    };
    format!(
        "/// As [`statblock::World::{name}`].{note}\n#[inline]\npub fn {name}({receiver}{declared}) {result} {{\n{steps}{call}\n}}\n\n"
    )
}

/// The first entity among the fields is the other party, which becomes one of Bevy's.
fn event(event: &Event) -> String {
    let other = event.fields.iter().position(|field| field.ty == Type::Option(Box::new(Type::entity())));
    let own = event.fields.iter().enumerate().filter(|(index, _)| Some(*index) != other);
    let fields = each(own, |(_, field)| {
        let ty = field.written.replace("Entity", "crate::StatHandle").replace(',', ", ");
        format!("{}        {}: {ty},\n", crate::text::comment("        /// ", &field.doc), field.name)
    });
    let other = each(other, |index| format!(" with {}", event.fields[index].name));
    format!(
        "{}    {} {{\n{fields}    }}{other};\n",
        crate::text::comment("    /// ", &event.doc),
        event.variant
    )
}
