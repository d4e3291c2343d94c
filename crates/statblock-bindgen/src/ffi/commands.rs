//! `statblock_command`: its kinds, its fields, and how each kind reads them.

use std::collections::BTreeMap;

use super::{Field, Plan, doc, outcome_field};
use crate::api::{Api, Command, Parameter, Type};
use crate::text::{commas, each, indent, pascal};

impl Plan {
    /// The variant of `CommandKind`. Rows with one number are one kind, with the name of the first.
    pub fn kind(api: &Api, command: &Command) -> String {
        pascal(&api.commands.iter().find(|first| first.number == command.number).unwrap_or(command).name)
    }
}

pub fn generate(api: &Api, plan: &Plan) -> String {
    let fields = &plan.command_fields;
    let telltales = fields.iter().flat_map(Field::telltales).collect::<Vec<_>>().join(" ");
    format!(
        "enums! {{\n{enums}}}\n\n\
         /// A change that has not been made yet. Its kind says which fields count.\n\
         #[derive(Clone, Copy, Default, PartialEq)]\n#[repr(C)]\n\
         pub struct Command {{\nsize: u32,\n/// What to do.\nkind: Raw<CommandKind>,\n{fields}}}\n\n\
         #[allow(clippy::let_and_return, clippy::type_complexity, reason = \"every row has the same form\")]\n\
         impl Command {{\n\
         fn take_command(&mut self, kind: CommandKind) -> Result<statblock::Command> {{\n\
         match kind {{\nCommandKind::None => Err(Fault::invalid(\"the command's `kind` is not set\")),\n{arms}}}\n}}\n\n\
         fn first_set(&self) -> Option<&'static str> {{\nfirst_set!(\n{telltales})\n}}\n\n{takers}{builders}}}\n\n{outcomes}",
        enums = indent(4, &(kinds(api, plan) + &flags(fields))),
        fields = each(fields, |field| field.declare(true)),
        arms = each(&api.commands, |command| arm(api, plan, command)),
        telltales = crate::text::comment("            self, ", &telltales)
            .replace("\n            self, ", "\n            "),
        takers = each(&api.commands, |command| taker(plan, command)),
        builders = builders(api, plan),
        outcomes = outcomes(api),
    )
}

fn kinds(api: &Api, plan: &Plan) -> String {
    let mut kinds = BTreeMap::<u32, (String, Vec<String>)>::new();
    for command in &api.commands {
        let kind = kinds.entry(command.number).or_insert_with(|| (Plan::kind(api, command), Vec::new()));
        kind.1.push(format!("{} {}", command.doc.replace('\n', " "), usage(plan, command)));
    }
    let variants =
        each(kinds, |(number, (name, docs))| format!("{}{name} = {number},\n", doc(&docs.join("\n"))));
    format!(
        "/// What a command does.\npub enum CommandKind {{\n    /// Not a command.\n    None = 0,\n{}}}\n\n",
        indent(4, &variants)
    )
}

/// Which fields a kind takes and gives.
fn usage(plan: &Plan, command: &Command) -> String {
    let named = |name: &str| match &plan.place(command, name).name {
        field if field == "parts" => "`parts`, `label`, `source_kind`".into(),
        field if field == name => format!("`{field}`"),
        field => format!("`{field}` (the {})", name.replace('_', " ")),
    };
    let (optional, required): (Vec<_>, Vec<_>) =
        command.parameters.iter().partition(|it| it.ty.is_optional());
    let optional = optional.iter().map(|it| &it.name).chain(command.options().map(|option| &option.name));
    let gives = match &command.result {
        Type::Unit => String::new(),
        result if result.is_record("Activation") => "`activation` if `on`".into(),
        _ => format!("`{}`", outcome_field(command)),
    };
    let required = commas(required, |parameter| named(&parameter.name));
    let parts = [("Takes", required), ("May take", commas(optional, |name| named(name))), ("Gives", gives)];
    let parts =
        parts.iter().filter(|(_, list)| !list.is_empty()).map(|(verb, list)| format!("{verb} {list}."));
    parts.collect::<Vec<_>>().join(" ")
}

fn flags(fields: &[Field]) -> String {
    let flags = each(
        fields.iter().filter_map(|field| Some((field, field.given()?, field.flag?))),
        |(field, name, bit)| {
            let of_part = [("magnitude", ", or a part's `value`"), ("count", ", or a part's `stacks`")];
            let more = of_part.iter().find(|(own, _)| *own == field.name).map_or("", |(_, more)| more);
            format!("    /// `{}`{more}.\n    {name} = {bit},\n", field.name)
        },
    );
    format!(
        "/// An optional field counts as given if it is not 0. To give a 0, add its flag to `given`.\n\
         pub enum Given {{\n    /// No flag.\n    None = 0,\n{flags}}}\n"
    )
}

fn arm(api: &Api, plan: &Plan, command: &Command) -> String {
    let (name, kind) = (&command.name, Plan::kind(api, command));
    // Of two rows with one number, the first is meant unless the argument of the second is set.
    let later =
        api.commands.iter().rfind(|other| other.number == command.number).filter(|it| it.name != *name);
    let guard = each(later, |other| {
        format!(" if self.{} == Default::default()", plan.place(other, &other.parameters[0].name).name)
    });
    if command.parameters.is_empty() {
        return format!("CommandKind::{kind}{guard} => Ok(statblock::Command::{name}()),\n");
    }
    format!(
        "CommandKind::{kind}{guard} => {{\nlet {} = self.take_{name}()?;\nOk(statblock::Command::{name}({}))\n}}\n",
        tuple(&command.parameters, |parameter| parameter.name.clone()),
        commas(&command.parameters, |parameter| parameter.pass(&parameter.name)),
    )
}

pub fn tuple(parameters: &[Parameter], part: impl Fn(&Parameter) -> String) -> String {
    if let [only] = parameters { part(only) } else { format!("({})", commas(parameters, part)) }
}

/// The method that reads a kind's arguments.
fn taker(plan: &Plan, command: &Command) -> String {
    if command.parameters.is_empty() {
        return String::new();
    }
    let steps = each(&command.parameters, |parameter| {
        let (name, field) = (&parameter.name, plan.place(command, &parameter.name));
        let more = each(&parameter.builder, |builder| {
            format!("let {name} = self.{}({})?;\n", builder.function(), parameter.start(name))
        });
        let value = take(field, &parameter.ty) + if parameter.ty.is_list() { ".into_vec()" } else { "" };
        format!("let {name}: {} = {value};\n{more}", parameter.ty.rust())
    });
    let keeps = if command.result.is_record("Activation") { "self.on = false.into();\n" } else { "" };
    let ty = |parameter: &Parameter| match &parameter.builder {
        Some(builder) => builder.rust().1.replace("<T>", &format!("<{}>", parameter.ty.rust())),
        None => parameter.ty.rust(),
    };
    format!(
        "pub(crate) fn take_{}(&mut self) -> Result<{}> {{\n{keeps}{steps}Ok({})\n}}\n\n",
        command.name,
        tuple(&command.parameters, ty),
        tuple(&command.parameters, |parameter| parameter.name.clone()),
    )
}

fn take(field: &Field, ty: &Type) -> String {
    let (name, flag) = (&field.name, field.given().unwrap_or("None".into()));
    if ty.is_record("CustomHold") {
        "self.custom_hold()?".into()
    } else if field.ty.is_list() {
        format!("cross::list(self.{name}, take(&mut self.{}), \"{name}\")?", field.count())
    } else {
        let function = if ty.is_optional() { "optional" } else { "required" };
        format!(
            "cross::{function}(take_given(&mut self.{name}, &mut self.given, Given::{flag}), \"{name}\")?"
        )
    }
}

fn builders(api: &Api, plan: &Plan) -> String {
    each(api.builders(), |builder| {
        let uses = |it: &&Command| {
            it.parameters.iter().flat_map(|it| &it.builder).any(|own| own.name == builder.name)
        };
        let Some(command) = api.commands.iter().find(uses) else { return String::new() };
        let steps = each(&builder.options, |option| {
            let ty = Type::Option(Box::new(option.ty.clone()));
            option.apply(&take(plan.place(command, &option.name), &ty))
        });
        let ((generics, ty), name) = (builder.rust(), builder.function());
        format!(
            "fn {name}{generics}(&mut self, mut builder: {ty}) -> Result<{ty}> {{\n{steps}Ok(builder)\n}}\n\n"
        )
    })
}

/// An activation is left out, since it is kept only on request.
fn outcomes(api: &Api) -> String {
    let kept = api.commands.iter().filter(|command| !command.result.is_record("Activation"));
    let variants: BTreeMap<_, _> =
        kept.filter_map(|it| Some((it.outcome.as_ref()?, outcome_field(it)))).collect();
    let arms = each(variants, |(variant, field)| {
        format!("statblock::Outcome::{variant}(value) => flat.{field} = (*value).into(),\n")
    });
    format!(
        "#[allow(clippy::useless_conversion, reason = \"every row has the same form\")]\n\
         pub(crate) fn flatten(outcome: &statblock::Outcome) -> Outcome {{\nlet mut flat = Outcome::default();\n\
         match outcome {{\n{arms}_ => {{}}\n}}\nflat\n}}\n"
    )
}
