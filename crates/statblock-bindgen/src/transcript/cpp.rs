//! The calls for `bindings/cpp/tests/transcript.cpp`.

use super::script::{Call, Sample};
use super::{Language, Part, Writer, printer, quoted};
use crate::api::{Command, Event, Member, Read, Type};
use crate::cpp::{adder, is_shortcut};
use crate::ffi::{Answer, Class, Function};
use crate::released::overloaded;
use crate::text::{commas, each, snake};

pub struct Cpp;

impl Language for Cpp {
    fn helper(&self, name: &str, text: Option<&str>) -> String {
        format!("{name}({});\n", quoted(text))
    }

    fn print(&self, _: &Writer<'_>, ty: &Type, value: &str) -> String {
        format!("print_{}({value});\n", printer(ty))
    }

    fn part(&self, value: &str, part: &Part) -> String {
        format!("{value}.{}", part.c)
    }

    fn each(&self, _: &Type, value: &str, body: &str) -> String {
        format!("for (const auto &item : {value}) {{\n{body}}}\n")
    }

    fn command(&self, writer: &Writer<'_>, command: &Command, call: &Call<'_>, kept: Option<&str>) -> String {
        let method = if kept == Some("activation") { "launch" } else { overloaded(&command.name) };
        let shown = writer.show(&command.result, "(*answer)")
            + &each(kept, |name| format!("{name} = *std::move(answer);\n"));
        attempt(&format!("world.{method}({})", arguments(writer, command, call)), &shown)
    }

    fn read(&self, writer: &Writer<'_>, read: &Read, function: &Function, call: &Call<'_>) -> String {
        let passed = match writer.api.asked_about(read) {
            Some(command) => {
                format!("Command::{}({})", overloaded(&command.name), arguments(writer, command, call))
            }
            None => call.listed(sample, "{}").join(", "),
        };
        let shown = match function.answer {
            Answer::Maybe(_) => format!(
                "if (*answer) {{\n{}}} else {{\nprint_text(\"-\");\n}}\n",
                writer.show(&read.result, "(**answer)")
            ),
            _ => writer.show_answer(read, function, "(*answer)", "print_text(*answer);\n"),
        };
        let owner = if function.class == Class::Rules { "rules" } else { "world" };
        attempt(&format!("{owner}.{}({passed})", function.name), &shown)
    }

    fn advance(&self, seconds: f64) -> String {
        format!("world.advance(seconds({seconds:?}));\n")
    }

    fn event_list(&self, writer: &Writer<'_>, member: &Member, function: &Function) -> String {
        let value = format!("*world.{}(index)", function.name);
        if member.ty == Type::Text {
            format!("print_text({value});\n")
        } else {
            writer.show(&member.ty, &value)
        }
    }

    fn report(&self, kinds: &[(&Event, String)]) -> String {
        let cases =
            each(kinds, |(event, body)| format!("case EventKind::{}:\n{body}break;\n", event.variant));
        let body = format!(
            "const Span<Event> events = *world.drain_events();\nfor (std::size_t index = 0; index < events.size(); index++) {{\n\
             const Event &event = events[index];\nswitch (event.kind) {{\n{cases}case EventKind::None:\nbreak;\n}}\n}}\n"
        );
        self.function("report", &body)
    }

    fn function(&self, name: &str, body: &str) -> String {
        format!("void {name}() {{\n{body}}}\n\n")
    }

    fn file(&self, _: &Writer<'_>, functions: &str, cases: &[String]) -> String {
        functions.to_owned() + &self.function("play", &each(cases, |name| self.helper(name, None)))
    }
}

fn attempt(call: &str, body: &str) -> String {
    format!("if (auto answer = {call}; accepted(answer)) {{\n{body}}}\n")
}

fn arguments(writer: &Writer<'_>, command: &Command, call: &Call<'_>) -> String {
    let (mut listed, mut with) = (call.listed(sample, "{}"), String::new());
    if command.name == "emit" {
        let values = ["source", "magnitude"].iter().zip(listed.split_off(2));
        with = each(values, |(option, value)| format!(".{option}({value})"));
    }
    for option in command.options() {
        let given = call.options.iter().find(|(known, _)| known.name == option.name).map(|(_, given)| given);
        match (given, adder(command, option)) {
            _ if is_shortcut(writer.plan, command, option) => listed.push(given.map_or("{}".into(), sample)),
            (Some(Sample::List(_, items)), Some(adder)) => {
                with += &each(items, |item| match item {
                    Sample::Pair(id, number) => format!(".{adder}({}, {number:?})", sample(id)),
                    _ => format!(".{adder}({})", sample(item)),
                });
            }
            (Some(given), _) => with += &format!(".{}({})", option.name, sample(given)),
            (None, _) => {}
        }
    }
    listed.extend((!with.is_empty()).then(|| format!("With(){with}")));
    listed.join(", ")
}

fn sample(given: &Sample) -> String {
    match given {
        Sample::Variable(name) => name.clone(),
        Sample::Id(kind, name) => format!("*rules.{}({name:?})", snake(kind)),
        Sample::Number(number) => format!("{number:?}"),
        Sample::Whole(number) => number.to_string(),
        Sample::Seconds(seconds) => format!("seconds({seconds:?})"),
        Sample::Flag(flag) => flag.to_string(),
        Sample::Text(text) => format!("{text:?}"),
        Sample::Enum(name, variant) => format!("{name}::{variant}"),
        Sample::Vector => "{1, 2, 3}".into(),
        Sample::HitData => "{{4, 5, 6}, {7, 8, 9}, 10}".into(),
        Sample::CustomHold => "custom_hold()".into(),
        Sample::BulkEffect(name) => format!("*rules.compile_bulk(*rules.effect({name:?}))"),
        Sample::List(item, items) => {
            format!("std::vector<{}>{{{}}}", crate::cpp::spell(item), commas(items, sample))
        }
        Sample::Pair(id, number) => format!("{{{}, {number:?}}}", sample(id)),
    }
}
