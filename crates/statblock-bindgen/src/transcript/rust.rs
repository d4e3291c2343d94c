//! A macro with the calls, for a module that has a `Host`: the library's world, or Bevy's.

use super::script::{Call, Sample};
use super::{Language, Part, Writer, quoted};
use crate::api::{Command, Event, Member, Owner, Parameter, Read, Type};
use crate::ffi::{Answer, Function};
use crate::text::{commas, each, snake};
use crate::values::describe;

pub struct Rust;

impl Language for Rust {
    fn helper(&self, name: &str, text: Option<&str>) -> String {
        match name {
            "line" => format!("stage.line({});\n", quoted(text)),
            "mute" | "unmute" => format!("stage.is_muted = {};\n", name == "mute"),
            "finish" => "stage.finish(host.world());\n".into(),
            "begin" => format!(
                "stage.line({});\n*host = Host::new(stage.rules.clone());\n\
                 host.world().start_recording(statblock::Checks::AtEnd);\n",
                quoted(text)
            ),
            _ => format!("{name}(host, stage)?;\n{}", each(name.strip_prefix("ask_"), used)),
        }
    }

    fn print(&self, _: &Writer<'_>, ty: &Type, value: &str) -> String {
        let option = if ty.is_optional() { value.into() } else { format!("Some({value})") };
        match ty.required() {
            Type::Time => format!("stage.time({option});\n"),
            Type::Handle(_) => format!("stage.handle({option}.map(|handle| handle.to_bits()));\n"),
            Type::Id(_) => format!("stage.id({option});\n"),
            Type::Enum(_) => format!("stage.number({option}.map_or(0, |value| value as u32 + 1).into());\n"),
            Type::Flag => format!("stage.number({option}.map_or(f64::NAN, f64::from));\n"),
            _ => format!("stage.number({option}.map_or(f64::NAN, |number| number as f64));\n"),
        }
    }

    fn part(&self, value: &str, part: &Part) -> String {
        if part.rust.starts_with('*') { format!("({})", part.rust) } else { format!("{value}.{}", part.rust) }
    }

    fn each(&self, _: &Type, value: &str, body: &str) -> String {
        format!("for item in {value} {{\n{body}}}\n")
    }

    fn command(&self, writer: &Writer<'_>, command: &Command, call: &Call<'_>, kept: Option<&str>) -> String {
        let method = if command.name == "spawn" { "try_spawn" } else { &command.name };
        let keep = each(kept, |name| match (name, command.result.is_optional()) {
            ("activation", _) => "stage.activation = Some(answer);\n".into(),
            (_, true) => format!("stage.{name} = answer.ok_or(\"nothing to keep\")?;\n"),
            _ => format!("stage.{name} = answer;\n"),
        });
        let body = used(&command.name) + &writer.show(&command.result, "answer") + &keep;
        let is_hosts = crate::bevy::has(&command.name);
        let (steps, passed) = arguments(&command.parameters, call, is_hosts);
        format!(
            "{steps}{}",
            attempt(&format!("host.{}().{method}({passed})", if is_hosts { "api" } else { "world" }), &body)
        )
    }

    fn read(&self, writer: &Writer<'_>, read: &Read, function: &Function, call: &Call<'_>) -> String {
        // Bevy gives a `Result` wherever it converts an argument.
        let is_plain = !read.is_fallible && read.parameters.iter().any(|it| it.ty != Type::Flag);
        let is_hosts = read.owner == Owner::World && crate::bevy::has(&read.name) && !is_plain;
        let (steps, passed) = arguments(&read.parameters, call, is_hosts);
        let owner = if read.owner == Owner::Rules {
            "rules"
        } else if is_hosts {
            "host.api()"
        } else {
            "host.world()"
        };
        let text = match function.answer {
            Answer::Json => format!("stage.text({}.to_json());\n", describe(&read.result, "answer", false)),
            _ => "stage.text(answer);\n".into(),
        };
        let body = used(&read.name) + &writer.show_answer(read, function, "answer", &text);
        let asked = format!("{owner}.{}({passed})", read.name);
        let asked = if read.is_fallible {
            attempt(&asked, &body)
        } else {
            format!("{{\nlet answer = {asked};\n{body}}}\n")
        };
        format!(
            "let (copy, rules) = (host.world().clone(), stage.rules.clone());\nlet names = Names::of(&copy);\n{steps}{asked}"
        )
    }

    fn advance(&self, seconds: f64) -> String {
        format!("host.world().advance({});\n", sample(&Sample::Seconds(seconds)))
    }

    fn event_list(&self, writer: &Writer<'_>, member: &Member, _: &Function) -> String {
        match member.ty {
            Type::Text => format!("stage.text({});\n", member.name),
            _ => writer.show(&member.ty, &format!("{}.iter().copied()", member.name)),
        }
    }

    fn report(&self, kinds: &[(&Event, String)]) -> String {
        let arms = each(kinds, |(event, body)| {
            let fields = each(&event.fields, |member| format!("{}, ", member.name));
            format!(
                "statblock::Detail::{} {{ {fields}.. }} => {{\n{}{body}}}\n",
                event.variant,
                used(&event.name)
            )
        });
        self.function("report", &format!("for event in host.world().drain_events() {{\nmatch event.detail() {{\n{arms}_ => {{}}\n}}\n}}\n"))
    }

    fn function(&self, name: &str, body: &str) -> String {
        format!("fn {name}(host: &mut Host, stage: &mut Stage) -> Played {{\n{body}Ok(())\n}}\n\n")
    }

    fn file(&self, writer: &Writer<'_>, functions: &str, cases: &[String]) -> String {
        let rows =
            writer.api.commands.iter().map(|it| &it.name).chain(writer.api.reads.iter().map(|it| &it.name));
        format!(
            "/// The name of every command and read.\npub const ROWS: &[&str] = &[{}];\n\n\
             /// Declares `play`, which plays the transcript through the module's `Host`.\n#[macro_export]\n\
             macro_rules! calls {{ () => {{\npub(crate) use calls::play;\n\n\
             #[allow(unused, clippy::all, reason = \"every row has the same form\")]\nmod calls {{\n\
             use super::Host;\nuse $crate::{{Describe, Names, Stage, Value}};\n\n\
             type Played<T = ()> = Result<T, Box<dyn std::error::Error>>;\n\n$crate::reads_by_hand!();\n\n{functions}\
             pub(crate) fn play() -> Played<Stage> {{\nlet mut stage = Stage::default();\n\
             let mut host = Host::new(stage.rules.clone());\n{}stage.text.push('\\n');\nOk(stage)\n}}\n}}\n}} }}\n",
            commas(rows, |name| format!("{name:?}")),
            each(cases, |name| format!("{name}(&mut host, &mut stage)?;\n")),
        )
    }
}

fn used(row: &str) -> String {
    format!("stage.used.insert({row:?});\n")
}

fn attempt(call: &str, body: &str) -> String {
    format!("match {call} {{\nOk(answer) => {{\n{body}}}\nErr(error) => stage.text(error),\n}}\n")
}

/// Statements that make the arguments, and the list that passes them. `is_hosts` asks for the host's own entities.
fn arguments(parameters: &[Parameter], call: &Call<'_>, is_hosts: bool) -> (String, String) {
    let steps = each(parameters.iter().zip(call.with_defaults(parameters)), |(parameter, given)| {
        let own = |given: &Sample| match given {
            Sample::Variable(name) if is_hosts && ["hero", "boss"].contains(&&**name) => {
                format!("host.entity(stage.{name})")
            }
            _ => sample(given),
        };
        let mut value = match &given {
            None => "None".into(),
            Some(Sample::List(_, items)) => format!("vec![{}]", commas(items, own)),
            Some(given) if parameter.ty.is_optional() => format!("Some({})", own(given)),
            Some(given) => parameter.start(&own(given)),
        };
        for (option, given) in call.options.iter().filter(|_| parameter.builder.is_some()) {
            let items =
                if let Sample::List(_, items) = given { &items[..] } else { std::slice::from_ref(given) };
            value += &each(items, |item| match item {
                Sample::Pair(id, number) => format!(".{}({}, {number:?})", option.method, sample(id)),
                _ if option.is_switch => format!(".{}()", option.method),
                _ => format!(".{}({})", option.method, sample(item)),
            });
        }
        format!("let given_{} = {value};\n", parameter.name)
    });
    (steps, commas(parameters, |parameter| parameter.pass(&format!("given_{}", parameter.name))))
}

fn sample(given: &Sample) -> String {
    match given {
        Sample::Variable(name) if name == "activation" => {
            "stage.activation.clone().ok_or(\"no activation\")?".into()
        }
        Sample::Variable(name) => format!("stage.{name}"),
        Sample::Id(kind, name) => format!("stage.rules.{}({name:?})?", snake(kind)),
        Sample::Number(number) => format!("{number:?}"),
        Sample::Whole(number) => number.to_string(),
        Sample::Seconds(seconds) => format!("std::time::Duration::from_secs_f64({seconds:?})"),
        Sample::Flag(flag) => flag.to_string(),
        Sample::Text(text) => format!("{text:?}"),
        Sample::Enum(name, variant) => format!("statblock::{name}::{variant}"),
        Sample::Vector => "[1.0, 2.0, 3.0]".into(),
        Sample::HitData => "statblock::HitData::new([4.0, 5.0, 6.0], [7.0, 8.0, 9.0], 10)".into(),
        Sample::CustomHold => "stage.custom_hold()?".into(),
        Sample::BulkEffect(name) => format!("stage.rules.compile_bulk(stage.rules.effect({name:?})?)?"),
        Sample::List(_, items) => format!("vec![{}]", commas(items, sample)),
        Sample::Pair(id, number) => format!("({}, {number:?})", sample(id)),
    }
}
