//! The calls for `bindings/python/tests/transcript`.

use super::script::{Call, Sample};
use super::{Language, Part, Writer, printer, quoted};
use crate::api::{Api, Command, Event, Member, Owner, Read, Type};
use crate::ffi::{Answer, Function};
use crate::python::identifier;
use crate::text::{camel, commas, each, indent, snake};

pub struct Python;

impl Language for Python {
    fn helper(&self, name: &str, text: Option<&str>) -> String {
        if matches!(name, "setup" | "report") {
            format!("{name}(stage)\n")
        } else {
            format!("stage.{name}({})\n", quoted(text))
        }
    }

    fn print(&self, writer: &Writer<'_>, ty: &Type, value: &str) -> String {
        match ty.required() {
            Type::Flag => format!("stage.flag({value})\n"),
            Type::Whole(_) => format!("stage.whole({value})\n"),
            Type::Enum(name) => {
                let names =
                    commas(&writer.api.enums[name].variants, |(variant, _)| format!("{:?}", snake(variant)));
                format!("stage.whole([None, {names}].index({value}))\n")
            }
            _ => format!("stage.{}({value})\n", printer(ty).replace("time", "number")),
        }
    }

    fn part(&self, value: &str, part: &Part) -> String {
        let name = part.rust.trim_matches(['*', '(', ')']);
        if name.parse::<usize>().is_ok() {
            format!("{value}[{name}]")
        } else {
            format!("{value}.{}", identifier(name))
        }
    }

    fn each(&self, list: &Type, value: &str, body: &str) -> String {
        let items = if let Type::Pairs(_) = list { format!("{value}.items()") } else { value.into() };
        block(&format!("for item in {items}"), body)
    }

    fn command(&self, writer: &Writer<'_>, command: &Command, call: &Call<'_>, kept: Option<&str>) -> String {
        let keep = each(kept, |name| format!("assert answer is not None\nstage.{name} = answer\n"));
        attempt(&asked("world", &command.name, call), &(writer.show(&command.result, "answer") + &keep))
    }

    fn read(&self, writer: &Writer<'_>, read: &Read, function: &Function, call: &Call<'_>) -> String {
        let text = match function.answer {
            Answer::Json => format!("stage.json(answer, {})\n", keys(writer.api, &read.result)),
            _ => "stage.text(answer)\n".into(),
        };
        let owner = if read.owner == Owner::Rules { "rules" } else { "world" };
        attempt(&asked(owner, &read.name, call), &writer.show_answer(read, function, "answer", &text))
    }

    fn advance(&self, seconds: f64) -> String {
        format!("stage.world.advance({seconds:?})\n")
    }

    fn event_list(&self, writer: &Writer<'_>, member: &Member, _: &Function) -> String {
        let value = format!("event.{}", identifier(&member.name));
        if member.ty == Type::Text {
            format!("stage.text({value})\n")
        } else {
            writer.show(&member.ty, &value)
        }
    }

    fn report(&self, kinds: &[(&Event, String)]) -> String {
        let cases = each(kinds, |(event, body)| block(&format!("case events.{}()", event.variant), body));
        self.function(
            "report",
            &block("for event in stage.world.drain_events()", &block("match event", &cases)),
        )
    }

    fn function(&self, name: &str, body: &str) -> String {
        block(&format!("def {name}(stage: Stage) -> None"), body) + "\n\n"
    }

    fn file(&self, _: &Writer<'_>, functions: &str, cases: &[String]) -> String {
        let play = self.function("play", &each(cases, |name| format!("{name}(stage)\n")));
        format!("from stage import Stage\nfrom statblock import HitData, events\n\n\n{functions}{play}")
    }
}

fn block(head: &str, body: &str) -> String {
    format!("{head}:\n{}", indent(4, if body.is_empty() { "pass" } else { body }))
}

fn attempt(call: &str, body: &str) -> String {
    block("with stage.attempt()", &format!("answer = {call}\n{body}"))
}

fn asked(owner: &str, row: &str, call: &Call<'_>) -> String {
    let mut listed = call.listed(sample, "None");
    listed.extend(
        call.options.iter().map(|(option, given)| format!("{}={}", identifier(&option.name), sample(given))),
    );
    format!("stage.{owner}.{}({})", identifier(row), listed.join(", "))
}

/// For a record or a tuple, also in a list: each part's key in JSON, with the keys within that part.
fn keys(api: &Api, ty: &Type) -> String {
    let member = |name: &str, ty: &Type| format!("{:?}: {}", camel(name), keys(api, ty));
    match ty {
        Type::Option(inner) | Type::List(inner) => keys(api, inner),
        Type::Tuple(parts) => format!("{{{}}}", commas(parts, |(name, ty)| member(name, ty))),
        Type::Record(name) if api.records.contains_key(name) => {
            format!("{{{}}}", commas(&api.records[name].members, |it| member(&it.name, &it.ty)))
        }
        _ => "None".into(),
    }
}

fn sample(given: &Sample) -> String {
    match given {
        Sample::Variable(name) => format!("stage.{name}"),
        Sample::Id(kind, name) => format!("stage.rules.{}({name:?})", snake(kind)),
        Sample::Text(text) | Sample::BulkEffect(text) => format!("{text:?}"),
        Sample::Number(number) | Sample::Seconds(number) => number.to_string(),
        Sample::Whole(number) => number.to_string(),
        Sample::Flag(flag) => if *flag { "True" } else { "False" }.into(),
        Sample::Enum(_, variant) => format!("{:?}", snake(variant)),
        Sample::Vector => "[1, 2, 3]".into(),
        Sample::HitData => "HitData((4, 5, 6), (7, 8, 9), 10)".into(),
        Sample::CustomHold => "stage.custom_hold".into(),
        Sample::List(Type::Tuple(_), items) => format!("{{{}}}", commas(items, sample)),
        Sample::List(_, items) => format!("[{}]", commas(items, sample)),
        Sample::Pair(id, number) => format!("{}: {number}", sample(id)),
    }
}
