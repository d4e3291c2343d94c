//! The calls for `crates/statblock-ffi/tests/c/transcript.c`.

use super::script::{Call, Sample};
use super::{Language, Part, Writer, printer, quoted};
use crate::api::{Command, Event, Member, Parameter, Read, Type};
use crate::ffi::{Answer, Class, Function, Plan, c_type, outcome_field};
use crate::header::{constant, spell};
use crate::interface;
use crate::text::{commas, each, snake};

pub struct C;

impl Language for C {
    fn helper(&self, name: &str, text: Option<&str>) -> String {
        format!("{name}({});\n", quoted(text))
    }

    fn print(&self, _: &Writer<'_>, ty: &Type, value: &str) -> String {
        format!("print_{}({}{value});\n", printer(ty), if printer(ty) == "number" { "(double)" } else { "" })
    }

    fn part(&self, value: &str, part: &Part) -> String {
        format!("{value}.{}", part.c)
    }

    fn each(&self, list: &Type, value: &str, body: &str) -> String {
        let item = name(&crate::ffi::item(list));
        format!("for (size_t at = 0; at < count; at++) {{\nconst {item} item = {value}[at];\n{body}}}\n")
    }

    fn command(&self, writer: &Writer<'_>, command: &Command, call: &Call<'_>, kept: Option<&str>) -> String {
        let answer = if command.result == Type::Unit {
            String::new()
        } else {
            format!("outcome.{}", outcome_field(command))
        };
        format!(
            "{{\n{}statblock_outcome outcome = STATBLOCK_INIT(statblock_outcome);\n{}\
             if (accepted(statblock_world_run(world, &command, &outcome))) {{\n{}{}}}\n}}\n",
            declare(writer, command, &command.parameters, call),
            if kept == Some("activation") { "command.on = 1;\n" } else { "" },
            writer.show(&command.result, &answer),
            each(kept, |name| format!("{name} = {answer};\n")),
        )
    }

    fn read(&self, writer: &Writer<'_>, read: &Read, function: &Function, call: &Call<'_>) -> String {
        let (steps, passed) = match writer.api.asked_about(read) {
            Some(command) => (declare(writer, command, &command.parameters, call), ", &command".into()),
            None => (
                String::new(),
                each(read.parameters.iter().zip(call.with_defaults(&read.parameters)), argument),
            ),
        };
        let shown = writer.show_answer(read, function, "answer", "print_text(text);\n");
        format!("{{\n{steps}{}}}\n", ask(writer, function, &passed, &shown))
    }

    fn advance(&self, seconds: f64) -> String {
        format!("OK(statblock_world_advance(world, STATBLOCK_SECONDS({seconds:?}), NULL));\n")
    }

    fn event_list(&self, writer: &Writer<'_>, member: &Member, function: &Function) -> String {
        let shown = if member.ty == Type::Text {
            "print_text(text);\n".into()
        } else {
            writer.show(&member.ty, "answer")
        };
        format!("{{\n{}}}\n", ask(writer, function, ", index", &shown))
    }

    fn report(&self, kinds: &[(&Event, String)]) -> String {
        let cases = each(kinds, |(event, body)| {
            format!("case {}:\n{body}break;\n", constant("EventKind", &event.variant))
        });
        let body = format!(
            "for (size_t index = 0, drained = drain(); index < drained; index++) {{\n\
             const statblock_event event = events[index];\nswitch (event.kind) {{\n{cases}}}\n}}\n"
        );
        self.function("report", &body)
    }

    fn function(&self, name: &str, body: &str) -> String {
        format!("static void {name}(void) {{\n{body}}}\n\n")
    }

    fn file(&self, _: &Writer<'_>, functions: &str, cases: &[String]) -> String {
        functions.to_owned() + &self.function("play", &each(cases, |name| self.helper(name, None)))
    }
}

fn name(ty: &Type) -> String {
    spell(&interface::Type::Named(c_type(ty).expect("a flat type")))
}

/// Calls a function, and shows its answer unless it fails.
fn ask(writer: &Writer<'_>, function: &Function, passed: &str, shown: &str) -> String {
    let start =
        |ty| if writer.plan.is_growable(ty) { format!("STATBLOCK_INIT({})", name(ty)) } else { "{0}".into() };
    let one = |ty| format!("{} answer = {};\n", name(ty), start(ty));
    let (declared, out, shown) = match &function.answer {
        Answer::Nothing => (String::new(), "", shown.into()),
        Answer::One(ty) => (one(ty), ", &answer", shown.into()),
        Answer::Maybe(ty) => (
            one(ty) + "statblock_bool exists = 0;\n",
            ", &exists, &answer",
            format!("if (exists) {{\n{shown}}} else {{\nprint_text(\"-\");\n}}\n"),
        ),
        Answer::Many(ty) => {
            let first = if writer.plan.is_growable(ty) { start(ty) } else { "0".into() };
            (
                format!("{} answer[32] = {{{first}}};\nsize_t count = 0;\n", name(ty)),
                ", answer, 32, &count",
                shown.into(),
            )
        }
        Answer::Text | Answer::Json => (String::new(), ", text, sizeof text, NULL", shown.into()),
    };
    let owner = if function.class == Class::Rules { "rules" } else { "world" };
    format!("{declared}if (accepted({}({owner}{passed}{out}))) {{\n{shown}}}\n", function.symbol())
}

fn argument((parameter, given): (&Parameter, Option<Sample>)) -> String {
    match given {
        Some(Sample::List(item, items)) => {
            format!(", {}, {}", sample(&Sample::List(item, items.clone())), items.len())
        }
        Some(given) => format!(", {}", sample(&given)),
        None if *parameter.ty.required() == Type::Number => ", NAN".into(),
        None => ", 0".into(),
    }
}

/// Declares `command`.
fn declare(writer: &Writer<'_>, command: &Command, parameters: &[Parameter], call: &Call<'_>) -> String {
    let arguments = parameters
        .iter()
        .zip(call.with_defaults(parameters))
        .filter_map(|(it, given)| Some((&it.name, given?)));
    let values = arguments.chain(call.options.iter().map(|(option, given)| (&option.name, given.clone())));
    let fields = each(values, |(name, given)| {
        let field = writer.plan.place(command, name);
        match &given {
            Sample::CustomHold => ", CUSTOM_HOLD".into(),
            Sample::List(_, items) => {
                format!(", .{} = {}, .{} = {}", field.name, sample(&given), field.count(), items.len())
            }
            _ => format!(", .{} = {}", field.name, sample(&given)),
        }
    });
    let kind = constant("CommandKind", &Plan::kind(writer.api, command));
    format!("statblock_command command = {{.size = sizeof command, .kind = {kind}{fields}}};\n")
}

fn sample(given: &Sample) -> String {
    match given {
        Sample::Variable(name) => name.clone(),
        Sample::Id(kind, name) => format!("FIND(rules, {}, {name:?})", snake(kind).to_uppercase()),
        Sample::Number(number) => format!("{number:?}"),
        Sample::Whole(number) => number.to_string(),
        Sample::Seconds(seconds) => format!("STATBLOCK_SECONDS({seconds:?})"),
        Sample::Flag(flag) => u8::from(*flag).to_string(),
        Sample::Text(text) => format!("{text:?}"),
        Sample::Enum(name, variant) => constant(name, variant),
        Sample::Vector => "{1, 2, 3}".into(),
        Sample::HitData => "{{4, 5, 6}, {7, 8, 9}, 10}".into(),
        Sample::CustomHold => unreachable!("it takes several fields"),
        Sample::BulkEffect(name) => format!("bulk_effect({name:?})"),
        Sample::List(item, items) => format!("(const {}[]){{{}}}", name(item), commas(items, sample)),
        Sample::Pair(id, number) => format!("{{{}, {number:?}}}", sample(id)),
    }
}
