//! The classes that `World` and `Rules` extend, the world of a calculation, and `Command`.

use super::spelling::{answer, docstring, given, head, identifier, options_name};
use crate::api::{Api, Command, Owner, Parameter, Read, Setting, Type};
use crate::ffi::Plan;
use crate::text::{call, commas, each, snake};

const MODULE: &str = "_records.";
/// Python expects a flag of this read, and not an exception. `World` has it beside `why_not`.
const BY_HAND: &str = "can_activate";

pub fn generate(api: &Api, plan: &Plan) -> String {
    let reads = |owner: Owner, is_in_calculations: bool| {
        let rows =
            api.reads.iter().filter(|it| it.owner == owner && it.is_in_calculations == is_in_calculations);
        each(rows.filter(|it| it.name != BY_HAND), read)
    };
    let commands = each(&api.commands, |command| {
        let row = Row::of_command(command);
        row.method(&format!("self._core.run({})", row.request()), &command.result)
    });
    let constructors = each(&api.commands, |command| {
        let row = Row::of_command(command);
        let head = row.head(None, &format!("Command[{}]", answer(&command.result, MODULE)));
        let about = docstring(8, &format!("As `World.{}`.", command.name));
        let options = if row.options.is_some() { "dict(options)" } else { "{}" };
        format!(
            "\n    @staticmethod\n{head}{about}        return Command({:?}, {}, {options})\n",
            row.name,
            row.tuple()
        )
    });
    let lookups = each(plan.id_kinds(), |(kind, _)| {
        let (method, class) = (snake(kind), format!("{MODULE}{kind}Id"));
        let about = format!("The id of the {} of this name.", method.replace('_', " "));
        let about = docstring(8, &about);
        format!(
            "\n    def {method}(self, name: str) -> {class}:\n{about}        return self._find({class}, name)\n"
        )
    });
    let template = include_str!("methods.py.in")
        .replace("@VIEW_READS@\n", &reads(Owner::World, true))
        .replace("@WORLD_METHODS@\n", &(commands + &reads(Owner::World, false)))
        .replace("@RULES_METHODS@\n", &(lookups + &reads(Owner::Rules, false)))
        .replace("@CONSTRUCTORS@\n", &constructors);
    head("The methods that the rows of the API table give.") + &template
}

fn read(read: &Read) -> String {
    let builder = read.parameters.iter().find_map(|parameter| parameter.builder.as_ref());
    let options = builder.map(|builder| (options_name(builder, None), builder.options.iter().collect()));
    let row = Row { name: &read.name, doc: &read.doc, parameters: &read.parameters, options };
    // A save lacks the settings of a world as a whole, so a pickle must hold them.
    let names_a_handle = read.parameters.iter().any(|parameter| matches!(parameter.ty, Type::Handle(_)));
    let is_setting = read.is_mutable && read.result == Type::Unit && !names_a_handle;
    let receiver = if is_setting { "self._set" } else { "self._core.read" };
    row.method(&format!("{receiver}({})", row.request()), &read.result)
}

/// What commands and reads have in common.
struct Row<'a> {
    name: &'a str,
    doc: &'a str,
    parameters: &'a [Parameter],
    /// With the name of their `TypedDict`.
    options: Option<(String, Vec<&'a Setting>)>,
}

impl<'a> Row<'a> {
    fn of_command(command: &'a Command) -> Self {
        let builder = command.parameters.iter().find_map(|parameter| parameter.builder.as_ref());
        let options =
            builder.map(|builder| (options_name(builder, Some(command)), command.options().collect()));
        Self { name: &command.name, doc: &command.doc, parameters: &command.parameters, options }
    }

    fn method(&self, value: &str, result: &Type) -> String {
        let annotation = answer(result, MODULE);
        let options = self.options.iter().flat_map(|(_, options)| options);
        let options = each(options, |option| format!("\n`{}=`: {}", identifier(&option.name), option.doc));
        let body = match result {
            Type::Unit => format!("        {value}\n"),
            _ => call("        return cast", &[format!("{annotation:?}"), value.into()], ""),
        };
        format!(
            "\n{}{}{body}",
            self.head(Some("self"), &annotation),
            docstring(8, &(self.doc.to_owned() + &options))
        )
    }

    fn head(&self, receiver: Option<&str>, result: &str) -> String {
        let mut declared: Vec<String> = receiver.into_iter().map(Into::into).collect();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let is_last = self.parameters[index..].iter().all(Parameter::can_be_left_out);
            let default = match parameter.default.as_deref() {
                _ if !is_last => String::new(),
                Some("true") => " = True".into(),
                Some("false") => " = False".into(),
                number => format!(" = {}", number.unwrap_or("None")),
            };
            declared.push(format!(
                "{}: {}{default}",
                identifier(&parameter.name),
                given(&parameter.ty, MODULE)
            ));
        }
        declared.extend(self.options.iter().map(|(class, _)| format!("**options: Unpack[{MODULE}{class}]")));
        call(&format!("    def {}", identifier(self.name)), &declared, &format!(" -> {result}:"))
    }

    fn tuple(&self) -> String {
        let comma = if self.parameters.len() == 1 { "," } else { "" };
        format!("({}{comma})", commas(self.parameters, |parameter| identifier(&parameter.name)))
    }

    /// The arguments of the native method.
    fn request(&self) -> String {
        format!("{:?}, {}{}", self.name, self.tuple(), if self.options.is_some() { ", options" } else { "" })
    }
}
