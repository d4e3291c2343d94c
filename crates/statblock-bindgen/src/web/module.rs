//! From a request's arguments to a command or a read, in Rust.

use super::{is_generated, quick_reads};
use crate::api::{Api, Builder, Owner, Parameter, Read, Type};
use crate::ffi::Plan;
use crate::text::{NOTICE, camel, commas, each};
use crate::values::{call, describe};

pub fn generate(api: &Api, plan: &Plan) -> String {
    let commands = each(api.commands.iter().filter(|command| is_generated(&command.name)), |command| {
        let (name, parameters) = (&command.name, &command.parameters);
        format!(
            "\"{}\" => {{\n{}statblock::Command::{name}({})\n}}\n",
            camel(name),
            steps(parameters),
            passed(parameters)
        )
    });
    let reads = |owner: Owner, is_mutable: bool| {
        each(api.reads.iter().filter(|read| read.owner == owner && read.is_mutable == is_mutable), arm)
    };
    let quick = each(quick_reads(api).enumerate(), |(number, read)| {
        format!("{number} => world.{}(entity, from_number(id)?).ok()?.into(),\n", read.name)
    });
    let ids = plan.id_kinds().map(|(kind, _)| (format!("{kind}Id"), "id(name, value, names)"));
    let mut enums = std::collections::BTreeSet::from(["Operation".to_owned()]);
    for parameter in api.parameters() {
        for ty in parameter.options().iter().map(|option| &option.ty).chain([&parameter.ty]) {
            ty.walk(&mut |part| {
                enums.extend(if let Type::Enum(name) = part { Some(name.clone()) } else { None })
            });
        }
    }
    let readers = each(
        ids.chain(enums.into_iter().map(|name| (name, "named(name, value)"))),
        |(name, reader)| {
            format!(
                "impl FromJs for statblock::{name} {{\n\
             fn from_js(name: &str, value: Value, names: Names<'_>) -> Result<Self, Fault> {{\nfrom_js::{reader}\n}}\n}}\n\n"
            )
        },
    );
    let function = |head: &str, start: &str, arms: String, result: &str| {
        let body = if arms.is_empty() {
            "Ok(None)".into()
        } else {
            format!("{start}Ok(Some(match method {{\n{arms}_ => return Ok(None),\n}}))")
        };
        format!(
            "pub(crate) fn {head}, method: &str, arguments: &mut Arguments) -> Result<Option<{result}>, Fault> {{\n{body}\n}}\n\n"
        )
    };
    format!(
        "// {NOTICE}\n\n//! Each function that takes a method's name gives `None` for one that it does not have.\n\n\
         #![allow(unused_variables, clippy::into_iter_on_ref, clippy::useless_conversion, reason = \"every row has the same form\")]\n\n\
         use statblock::{{Entity, Rules, World}};\nuse statblock_values::{{Describe, Names, Value}};\n\n\
         use crate::arguments::{{Arguments, Options}};\nuse crate::fault::Fault;\nuse crate::from_js::{{self, FromJs, Pairs, from_number}};\n\n\
         {readers}{}{}{}{}/// `None` if it has no answer.\n\
         pub(crate) fn quick_read(world: &World, read: u32, entity: Entity, id: f64) -> Option<Value> {{\n\
         Some(match read {{\n{quick}_ => return None,\n}})\n}}\n\n{}",
        function("command(names: Names<'_>", "", commands, "statblock::Command"),
        function(
            "read(world: &World",
            "let names = Names::of(world);\n",
            reads(Owner::World, false),
            "Value"
        ),
        function("change(world: &mut World", "", reads(Owner::World, true), "Value"),
        function(
            "ask_rules(rules: &Rules",
            "let names = Names::of_rules(rules);\n",
            reads(Owner::Rules, false),
            "Value"
        ),
        each(api.builders(), options),
    )
}

fn arm(read: &Read) -> String {
    let asked =
        call(read, if read.owner == Owner::Rules { "rules" } else { "world" }, &passed(&read.parameters));
    let names = if read.is_mutable { "let names = Names::of(world);\n" } else { "" };
    let answer = match &read.result {
        Type::Unit => format!("{asked};\nValue::Null"),
        result if read.is_mutable && result.is_list() => {
            format!("let answer: Vec<_> = {asked}.collect();\n{names}{}", describe(result, "answer", false))
        }
        result => format!("let answer = {asked};\n{names}{}", describe(result, "answer", false)),
    };
    let names = if read.parameters.is_empty() { "" } else { names };
    format!("\"{}\" => {{\n{names}{}{answer}\n}}\n", camel(&read.name), steps(&read.parameters))
}

fn passed(parameters: &[Parameter]) -> String {
    commas(parameters, |parameter| parameter.pass(&parameter.name))
}

/// The options come after all the arguments.
fn steps(parameters: &[Parameter]) -> String {
    let taken = each(parameters, |parameter| {
        let (name, key) = (&parameter.name, camel(&parameter.name));
        let value = match (&parameter.default, &parameter.ty) {
            (Some(default), ty) => {
                format!("take::<Option<{}>>(\"{key}\", names)?.unwrap_or({default})", ty.rust())
            }
            (None, Type::AnyId) => format!("take::<statblock_values::AnyId>(\"{key}\", names)?"),
            (None, Type::Pairs(id)) => format!("take::<Pairs<{}>>(\"{key}\", names)?.0", id.rust()),
            (None, ty) => format!("take::<{}>(\"{key}\", names)?", ty.rust()),
        };
        format!("let {name} = arguments.{value};\n")
    });
    let built =
        each(parameters.iter().filter_map(|it| Some((it, it.builder.as_ref()?))), |(parameter, builder)| {
            let (name, function) = (&parameter.name, builder.function());
            format!(
                "let {name} = arguments.options(|options| {function}({}, options, names))?;\n",
                parameter.start(name)
            )
        });
    taken + &built
}

fn options(builder: &Builder) -> String {
    let steps = each(&builder.options, |option| {
        let key = camel(&option.name);
        option.apply(&match &option.ty {
            Type::Pairs(id) => format!("options.take::<Pairs<{}>>(\"{key}\", names)?.0", id.rust()),
            list if list.is_list() => {
                format!("options.take::<Option<{}>>(\"{key}\", names)?.unwrap_or_default()", list.rust())
            }
            one => format!("options.take::<Option<{}>>(\"{key}\", names)?", one.rust()),
        })
    });
    let ((generics, ty), name) = (builder.rust(), builder.function());
    format!(
        "pub(crate) fn {name}{generics}(mut builder: {ty}, options: &mut Options, names: Names<'_>) -> Result<{ty}, Fault> {{\n\
         {steps}Ok(builder)\n}}\n\n"
    )
}
