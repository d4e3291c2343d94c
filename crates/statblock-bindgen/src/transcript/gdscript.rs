//! The calls for `bindings/godot/tests/transcript`, as a script that extends its stage.

use super::script::{Call, Sample};
use super::{Language, Part, Writer, printer, quoted};
use crate::api::{Command, Event, Member, Owner, Parameter, Read, Type};
use crate::ffi::{Answer, Function};
use crate::godot::{class, method, takes_itself};
use crate::text::{commas, each, snake};

pub struct GdScript;

impl Language for GdScript {
    fn helper(&self, name: &str, text: Option<&str>) -> String {
        format!("{name}({})\n", quoted(text))
    }

    fn print(&self, writer: &Writer<'_>, ty: &Type, value: &str) -> String {
        match ty.required() {
            Type::Flag => format!("print_flag({value})\n"),
            Type::Whole(_) => format!("print_whole({value})\n"),
            Type::Enum(name) => {
                let names =
                    commas(&writer.api.enums[name].variants, |(variant, _)| format!("&{:?}", snake(variant)));
                format!("print_enum({value}, [{names}])\n")
            }
            entity if *entity == Type::entity() => format!("print_entity({value})\n"),
            _ => format!("print_{}({value})\n", printer(ty).replace("time", "number")),
        }
    }

    fn part(&self, value: &str, part: &Part) -> String {
        match part.js.parse::<usize>() {
            _ if part.js.is_empty() => value.into(),
            Ok(index) => format!("{value}[{index}]"),
            Err(_) => format!("{value}[{:?}]", part.js),
        }
    }

    fn each(&self, list: &Type, value: &str, body: &str) -> String {
        let items = if let Type::Pairs(_) = list { format!("pairs({value})") } else { value.into() };
        format!("for item: Variant in {items}:\n{}", block(body))
    }

    fn command(&self, writer: &Writer<'_>, command: &Command, call: &Call<'_>, kept: Option<&str>) -> String {
        let shown = writer.show(&command.result, "answer") + &each(kept, |name| format!("{name} = answer\n"));
        attempt(Owner::World, &command.name, &command.parameters, call, &shown)
    }

    fn read(&self, writer: &Writer<'_>, read: &Read, function: &Function, call: &Call<'_>) -> String {
        let text =
            if function.answer == Answer::Json { "print_json(answer)\n" } else { "print_text(answer)\n" };
        let mut shown = writer.show_answer(read, function, "answer", text);
        if read.result == Type::Unit && !read.is_fallible {
            return format!("{}\n", invocation(read.owner, &read.name, &read.parameters, call));
        }
        if read.result.is_optional() && matches!(read.result.required(), Type::Record(_) | Type::Tuple(_)) {
            shown.insert_str(0, "answer = null if answer == {} else answer\n");
        }
        attempt(read.owner, &read.name, &read.parameters, call, &shown)
    }

    fn advance(&self, seconds: f64) -> String {
        format!("StatWorld.advance({seconds:?})\n")
    }

    fn event_list(&self, writer: &Writer<'_>, member: &Member, _: &Function) -> String {
        let value = format!("event[{:?}]", member.name);
        if member.ty == Type::Text {
            format!("print_text({value})\n")
        } else {
            writer.show(&member.ty, &value)
        }
    }

    fn report(&self, kinds: &[(&Event, String)]) -> String {
        let cases = each(kinds, |(event, body)| format!("&{:?}:\n{}", event.name, block(body)));
        let matched = format!("match event[\"kind\"]:\n{}", block(&cases));
        self.function("report", &format!("for event: Dictionary in take_events():\n{}", block(&matched)))
    }

    fn function(&self, name: &str, body: &str) -> String {
        format!("func {name}() -> void:\n{}\n", block(body))
    }

    fn file(&self, _: &Writer<'_>, functions: &str, cases: &[String]) -> String {
        let play = self.function("play", &each(cases, |name| format!("{name}()\n")));
        format!("extends \"res://tests/transcript/stage.gd\"\n\n{functions}{play}")
    }
}

fn block(statements: &str) -> String {
    each(if statements.is_empty() { "pass" } else { statements }.lines(), |line| format!("\t{line}\n"))
}

/// Rules have no world to keep their refusals.
fn attempt(owner: Owner, row: &str, parameters: &[Parameter], call: &Call<'_>, shown: &str) -> String {
    let asked = format!("answer = {}\n", invocation(owner, row, parameters, call));
    if owner == Owner::Rules { asked + shown } else { format!("{asked}if went_through():\n{}", block(shown)) }
}

fn invocation(owner: Owner, row: &str, parameters: &[Parameter], call: &Call<'_>) -> String {
    let mut listed = call.listed(sample, "null");
    for (word, _) in listed.iter_mut().zip(parameters).filter(|(_, parameter)| parameter.ty == Type::AnyId) {
        word.insert_str(0, "&\"effect\", ");
    }
    if !call.options.is_empty() {
        let options = commas(&call.options, |(option, given)| format!("{} = {}", option.name, sample(given)));
        listed.push(format!("{{{options}}}"));
    }
    let object = match class(owner, parameters) {
        "StatRules" => "rules".into(),
        class if takes_itself(class) => listed.remove(0),
        singleton => singleton.into(),
    };
    format!("{object}.{}({})", method(row), listed.join(", "))
}

fn sample(given: &Sample) -> String {
    match given {
        Sample::Variable(name) => name.clone(),
        Sample::Id(_, text) | Sample::Text(text) | Sample::BulkEffect(text) => format!("{text:?}"),
        Sample::Number(number) | Sample::Seconds(number) => number.to_string(),
        Sample::Whole(number) => number.to_string(),
        Sample::Flag(flag) => flag.to_string(),
        Sample::Enum(_, variant) => format!("{:?}", snake(variant)),
        Sample::Vector => "Vector3(1, 2, 3)".into(),
        Sample::HitData => "{position = Vector3(4, 5, 6), normal = Vector3(7, 8, 9), part = 10}".into(),
        Sample::CustomHold => "CUSTOM_HOLD".into(),
        Sample::List(Type::Tuple(_), items) => format!("{{{}}}", commas(items, sample)),
        Sample::List(_, items) => format!("[{}]", commas(items, sample)),
        Sample::Pair(id, number) => format!("{}: {number}", sample(id)),
    }
}
