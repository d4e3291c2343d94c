//! From a call's arguments to a command or a read, and from the result to Python's values, in Rust.

use std::collections::BTreeSet;

use super::spelling::{class_name, identifier};
use crate::api::{Api, Builder, Command, Event, Owner, Parameter, Read, Type};
use crate::ffi::Plan;
use crate::text::{NOTICE, commas, each};
use crate::values::call;

const ARGUMENTS: &str = "name: &str, arguments: &mut Arguments<'_, 'py>";

pub fn generate(api: &Api, plan: &Plan) -> String {
    let reads = |head: &str, start: &str, keep: &dyn Fn(&Read) -> bool| {
        format!(
            "pub(crate) fn {head} -> Result<Object<'py>> {{\nlet py = arguments.py();\n{start}\
             match name {{\n{}_ => Err(no_such_row(name)),\n}}\n}}\n\n",
            each(api.reads.iter().filter(|read| keep(read)), read)
        )
    };
    format!(
        "// {NOTICE}\n\n\
         #![allow(unused_variables, clippy::into_iter_on_ref, clippy::useless_conversion, clippy::let_unit_value, \
         clippy::map_identity, reason = \"every row has the same form\")]\n\n\
         use pyo3::prelude::*;\nuse statblock::{{Command, Detail, Outcome, Rules, World, WorldView}};\n\
         use statblock_values::{{IdKind, Named, Names}};\n\n\
         use crate::arguments::{{Arguments, no_such_row, one_of}};\nuse crate::fault::Result;\n\
         use crate::from_python::{{FromPython, text}};\nuse crate::to_python::{{self, Object, ToPython}};\n\n\
         pub(crate) fn command(name: &str, arguments: &mut Arguments<'_, '_>, names: Names<'_>) -> Result<Command> {{\n\
         Ok(match name {{\n{}_ => return Err(no_such_row(name)),\n}})\n}}\n\n{}{}{}{}{}{}",
        each(&api.commands, command),
        reads(
            &format!("read<'py>(world: &mut World, {ARGUMENTS})"),
            "let names = Names::of(world);\n",
            &|read| read.owner == Owner::World
        ),
        reads(
            &format!("read_in_calculation<'py>(world: WorldView<'_>, {ARGUMENTS}, names: Names<'_>)"),
            "",
            &|read| read.is_in_calculations
        ),
        reads(
            &format!("ask_rules<'py>(rules: &Rules, {ARGUMENTS})"),
            "let names = Names::of_rules(rules);\n",
            &|read| read.owner == Owner::Rules
        ),
        each(api.builders(), options),
        names(api, plan),
        results(api),
    )
}

fn command(command: &Command) -> String {
    let (name, parameters, omitted) = (&command.name, &command.parameters, super::omitted(command));
    let omit = if omitted.is_empty() { String::new() } else { format!("arguments.omit(&{omitted:?});\n") };
    format!("\"{name}\" => {{\n{omit}{}Command::{name}({})\n}}\n", steps(parameters), passed(parameters))
}

fn read(read: &Read) -> String {
    let owner = if read.owner == Owner::Rules { "rules" } else { "world" };
    let asked = call(read, owner, &passed(&read.parameters));
    let answer = match (read.is_mutable, read.result.is_list()) {
        (true, true) => {
            format!("let answer: Vec<_> = {asked}.into_iter().collect();\nlet names = Names::of(world);\n")
        }
        (true, false) => format!("let answer = {asked};\nlet names = Names::of(world);\n"),
        (false, _) => format!("let answer = {asked};\n"),
    };
    let converted = convert(&read.result, "answer", false);
    format!("\"{}\" => {{\n{}{answer}{converted}\n}}\n", read.name, steps(&read.parameters))
}

/// Each argument's variable has a prefix, so that a parameter may be called `name` or `arguments`.
fn variable(parameter: &Parameter) -> String {
    // `values::call` binds an id of any kind by the parameter's own name.
    format!("{}{}", if parameter.ty == Type::AnyId { "" } else { "given_" }, parameter.name)
}

fn passed(parameters: &[Parameter]) -> String {
    commas(parameters, |parameter| parameter.pass(&variable(parameter)))
}

fn steps(parameters: &[Parameter]) -> String {
    each(parameters, |parameter| {
        let ty =
            if parameter.ty == Type::AnyId { "statblock_values::AnyId".into() } else { parameter.ty.rust() };
        let variable = variable(parameter);
        let taken =
            format!("let {variable} = arguments.take::<{ty}>({:?}, names)?;\n", identifier(&parameter.name));
        let built = each(&parameter.builder, |builder| {
            format!(
                "let {variable} = {}({}, arguments, names)?;\n",
                builder.function(),
                parameter.start(&variable)
            )
        });
        taken + &built
    })
}

fn options(builder: &Builder) -> String {
    let steps = each(&builder.options, |option| {
        let taken =
            format!("arguments.option::<{}>({:?}, names)?", option.ty.rust(), identifier(&option.name));
        option.apply(&if option.ty.is_list() { taken + ".unwrap_or_default()" } else { taken })
    });
    let ((generics, ty), name) = (builder.rust(), builder.function());
    format!(
        "pub(crate) fn {name}{generics}(mut builder: {ty}, arguments: &mut Arguments<'_, '_>, names: Names<'_>) \
         -> Result<{ty}> {{\n{steps}arguments.refuse_other_options()?;\nOk(builder)\n}}\n\n"
    )
}

fn to_python(ty: &str, body: &str) -> String {
    format!(
        "impl ToPython for {ty} {{\n\
         fn to_python<'py>(&self, py: Python<'py>, names: Names<'_>) -> Result<Object<'py>> {{\n{body}\n}}\n}}\n\n"
    )
}

/// Ids and enums, which cross as their names.
fn names(api: &Api, plan: &Plan) -> String {
    let both_ways = |name: &str, found: &str, spelt: &str| {
        format!(
            "impl FromPython for statblock::{name} {{\n\
             fn from_python(name: &str, value: &Object<'_>, names: Names<'_>) -> Result<Self> {{\n{found}\n}}\n}}\n\n{}",
            to_python(&format!("statblock::{name}"), &format!("{spelt}.to_python(py, names)"))
        )
    };
    let ids = each(plan.id_kinds(), |(kind, _)| {
        both_ways(
            &format!("{kind}Id"),
            "Ok(Self::find(names.rules, text(name, value)?)?)",
            "names.rules.name(*self)",
        )
    });
    let enums = each(api.enums.keys(), |name| {
        let spelt = "Self::NAMES.iter().find(|(value, _)| value == self).map(|(_, name)| *name)";
        both_ways(name, "one_of(Self::WHAT, text(name, value)?, Self::NAMES)", spelt)
    });
    let lists = each(plan.id_kinds(), |(kind, number)| {
        format!("{number} => rules.all::<statblock::{kind}Id>().filter_map(|id| rules.name(id)).collect(),\n")
    });
    format!(
        "{ids}{enums}pub(crate) fn names_of_kind(rules: &Rules, kind: u32) -> Vec<&str> {{\n\
         match kind {{\n{lists}_ => Vec::new(),\n}}\n}}\n\n"
    )
}

fn results(api: &Api) -> String {
    let records = each(&api.records, |(name, record)| {
        let members = commas(&record.members, |member| {
            let place = format!("self.{}{}", member.name, if member.is_method { "()" } else { "" });
            convert(&member.ty, &place, !member.is_method) + "?"
        });
        let ty = format!("statblock::{name}{}", if record.borrows { "<'_>" } else { "" });
        to_python(&ty, &format!("record!(py, \"_records\", {:?}, [{members}])", class_name(name)))
    });
    let outcomes: BTreeSet<_> = api.commands.iter().flat_map(|command| &command.outcome).collect();
    let outcomes =
        each(outcomes, |variant| format!("Self::{variant}(value) => value.to_python(py, names),\n"));
    let events = format!(
        "let (at, whom) = (self.time().to_python(py, names)?, self.entity().to_python(py, names)?);\n\
         match self.detail() {{\n{}_ => Err(no_such_row(self.kind().name())),\n}}",
        each(&api.events, event)
    );
    records
        + &to_python("Outcome", &format!("match self {{\n{outcomes}_ => ().to_python(py, names),\n}}"))
        + &to_python("statblock::Event", &events)
}

fn event(event: &Event) -> String {
    format!(
        "Detail::{variant} {{ {}.. }} => record!(py, \"events\", {variant:?}, [at, whom, {}]),\n",
        each(&event.fields, |member| format!("{}, ", member.name)),
        commas(&event.fields, |member| convert(&member.ty, &member.name, true) + "?"),
        variant = event.variant,
    )
}

/// Rust that makes a `Result<Object>` of an expression. `is_kept` says that the value must not be moved.
fn convert(ty: &Type, value: &str, is_kept: bool) -> String {
    let items = format!("{value}.{}()", if is_kept { "iter" } else { "into_iter" });
    match ty {
        Type::Bytes => format!("to_python::bytes(py, &{value}[..])"),
        Type::List(item) => {
            format!("to_python::list(py, {items}.map(|item| {}))", convert(item, "item", is_kept))
        }
        Type::Pairs(_) => format!("to_python::dict(py, names, {items}.map(|(key, value)| (key, value)))"),
        Type::Tuple(parts) => {
            let part = |(index, (_, ty)): (usize, &(String, Type))| {
                convert(ty, &format!("{value}.{index}"), true) + "?"
            };
            format!("to_python::tuple(py, vec![{}])", commas(parts.iter().enumerate(), part))
        }
        Type::Option(inner)
            if matches!(**inner, Type::Bytes | Type::List(_) | Type::Pairs(_) | Type::Tuple(_)) =>
        {
            let option = if is_kept { format!("{value}.as_ref()") } else { value.into() };
            format!(
                "{option}.map_or_else(|| ().to_python(py, names), |some| {})",
                convert(inner, "some", is_kept)
            )
        }
        _ => format!("{value}.to_python(py, names)"),
    }
}
