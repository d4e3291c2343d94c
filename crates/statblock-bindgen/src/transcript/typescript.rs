//! The calls for `crates/statblock-web/test/transcript.test.ts`. Their types are checked against the package's.

use super::script::{Call, Sample};
use super::{Language, Part, Writer, printer, quoted};
use crate::api::{Command, Event, Member, Owner, Parameter, Read, Type};
use crate::ffi::{Answer, Function};
use crate::text::{camel, commas, each, snake};

pub struct TypeScript;

impl Language for TypeScript {
    fn helper(&self, name: &str, text: Option<&str>) -> String {
        if matches!(name, "setup" | "report") {
            format!("{name}(stage);\n")
        } else {
            format!("stage.{}({});\n", camel(name), quoted(text))
        }
    }

    fn print(&self, writer: &Writer<'_>, ty: &Type, value: &str) -> String {
        match ty.required() {
            Type::Flag => format!("stage.flag({value});\n"),
            Type::Enum(name) => {
                let names =
                    commas(&writer.api.enums[name].variants, |(variant, _)| format!("{:?}", snake(variant)));
                format!("stage.number([null, {names}].indexOf({value}));\n")
            }
            _ => format!("stage.{}({value});\n", printer(ty).replace("time", "number")),
        }
    }

    fn part(&self, value: &str, part: &Part) -> String {
        match part.js.parse::<usize>() {
            _ if part.js.is_empty() => value.into(),
            Ok(index) => format!("{value}[{index}]"),
            Err(_) => format!("{value}.{}", camel(&part.js)),
        }
    }

    fn each(&self, list: &Type, value: &str, body: &str) -> String {
        let items = if let Type::Pairs(_) = list { format!("Object.entries({value})") } else { value.into() };
        format!("for (const item of {items}) {{\n{body}}}\n")
    }

    fn command(&self, writer: &Writer<'_>, command: &Command, call: &Call<'_>, kept: Option<&str>) -> String {
        let (mut listed, mut options) = arguments(&command.parameters, call);
        let (method, as_options): (&str, &[&str]) = match &*command.name {
            "spawn_kit" => ("spawn", &[]),
            "apply_bulk_to" => ("apply_bulk", &["targets"]),
            "emit" => ("emit", &["other", "magnitude"]),
            name => (name, &[]),
        };
        let moved = listed.split_off(listed.len().min(command.parameters.len() - as_options.len()));
        options.extend(as_options.iter().zip(moved).map(|(name, value)| format!("{name}: {value}")));
        let shown = writer.show(&command.result, "answer")
            + &each(kept, |name| format!("stage.{} = answer!;\n", camel(name)));
        attempt(&format!("stage.world.{}({})", camel(method), passed(listed, options)), &shown)
    }

    /// A quick read is asked by name and by id, which must agree.
    fn read(&self, writer: &Writer<'_>, read: &Read, function: &Function, call: &Call<'_>) -> String {
        let (mut listed, options) = arguments(&read.parameters, call);
        if read.name == "call" {
            listed[2].insert_str(0, "...");
        }
        let method = format!(
            "stage.{}.{}",
            if read.owner == Owner::Rules { "rules" } else { "world" },
            camel(&read.name)
        );
        let by_name = call.listed(sample, "null");
        let check = if crate::web::is_quick(read) {
            format!("stage.same(answer, {method}({}));\n", by_name.join(", "))
        } else {
            String::new()
        };
        let text =
            if function.answer == Answer::Json { "stage.json(answer);\n" } else { "stage.text(answer);\n" };
        attempt(
            &format!("{method}({})", passed(listed, options)),
            &(check + &writer.show_answer(read, function, "answer", text)),
        )
    }

    fn advance(&self, seconds: f64) -> String {
        format!("stage.world.advance({seconds:?});\n")
    }

    fn event_list(&self, writer: &Writer<'_>, member: &Member, _: &Function) -> String {
        let value = format!("event.{}", camel(&member.name));
        if member.ty == Type::Text {
            format!("stage.text({value});\n")
        } else {
            writer.show(&member.ty, &value)
        }
    }

    fn report(&self, kinds: &[(&Event, String)]) -> String {
        let cases = each(kinds, |(event, body)| format!("case {:?}:\n{body}break;\n", event.name));
        self.function(
            "report",
            &format!(
                "for (const event of stage.world.drainEvents()) {{\nswitch (event.kind) {{\n{cases}}}\n}}\n"
            ),
        )
    }

    fn function(&self, name: &str, body: &str) -> String {
        format!("export function {name}(stage: Stage): void {{\n{body}}}\n\n")
    }

    fn file(&self, _: &Writer<'_>, functions: &str, cases: &[String]) -> String {
        let play = self.function("play", &each(cases, |name| format!("{name}(stage);\n")));
        format!("import type {{ Stage }} from \"./stage.js\";\n\n{functions}{play}")
    }
}

fn attempt(call: &str, body: &str) -> String {
    format!("stage.attempt(() => {{\nconst answer = {call};\n{body}}});\n")
}

/// The arguments, with ids wherever a row asks for one, and the members of the options.
fn arguments(parameters: &[Parameter], call: &Call<'_>) -> (Vec<String>, Vec<String>) {
    let mut listed = call.listed(sample, "null");
    for ((word, parameter), given) in listed.iter_mut().zip(parameters).zip(&call.arguments) {
        if let Some(Sample::Id(kind, name)) = given.as_ref().filter(|_| parameter.builder.is_none()) {
            *word = format!("stage.rules.{}({name:?})", camel(&snake(kind)));
        }
    }
    (
        listed,
        call.options
            .iter()
            .map(|(option, given)| format!("{}: {}", camel(&option.name), sample(given)))
            .collect(),
    )
}

fn passed(mut listed: Vec<String>, options: Vec<String>) -> String {
    listed.extend((!options.is_empty()).then(|| format!("{{ {} }}", options.join(", "))));
    listed.join(", ")
}

fn sample(given: &Sample) -> String {
    match given {
        Sample::Variable(name) => format!("stage.{}", camel(name)),
        Sample::Id(_, text) | Sample::Text(text) | Sample::BulkEffect(text) => format!("{text:?}"),
        Sample::Number(number) | Sample::Seconds(number) => number.to_string(),
        Sample::Whole(number) => number.to_string(),
        Sample::Flag(flag) => flag.to_string(),
        Sample::Enum(_, variant) => format!("{:?}", snake(variant)),
        Sample::Vector => "[1, 2, 3]".into(),
        Sample::HitData => "{ position: [4, 5, 6], normal: [7, 8, 9], part: 10 }".into(),
        Sample::CustomHold => "stage.customHold".into(),
        Sample::List(Type::Tuple(_), items) => format!("{{ {} }}", commas(items, sample)),
        Sample::List(_, items) => format!("[{}]", commas(items, sample)),
        Sample::Pair(id, number) => format!("{}: {number}", sample(id)),
    }
}
