//! The transcript's calls in each language. `statblock-transcript` says what they print.
//!
//! Each program includes them beside a few hand-written functions, which print and which start and end a case.

mod c;
mod cpp;
mod csharp;
mod gdscript;
mod python;
mod rust;
mod script;
mod typescript;

use std::path::Path;

use self::script::{Call, Step};
use crate::api::{Api, Command, Event, Member, Read, Type};
use crate::ffi::{Answer, Function, Plan, c_type, item};
use crate::interface::Shape;
use crate::text::{each, read_file};
use crate::{Files, released};

pub fn generate(root: &Path, api: &Api, plan: &Plan) -> Files {
    let script = read_file(&root.join("crates/statblock-transcript/script.txt"));
    let languages: [(&'static str, &dyn Language); 7] = [
        ("calls.rs", &rust::Rust),
        ("calls.h", &c::C),
        ("calls.hpp", &cpp::Cpp),
        ("Calls.g.cs", &csharp::CSharp),
        ("calls.py", &python::Python),
        ("calls.ts", &typescript::TypeScript),
        ("calls.gd", &gdscript::GdScript),
    ];
    let write = |language| Writer { api, plan, language }.program(&script);
    languages.map(|(name, language)| (name, write(language))).into()
}

struct Writer<'a> {
    api: &'a Api,
    plan: &'a Plan,
    language: &'a dyn Language,
}

/// A part of a value, by its name in each language.
struct Part {
    /// With brackets if it is a method.
    rust: String,
    c: String,
    js: String,
}

/// A language's spelling. Each function gives statements, unless it says otherwise.
trait Language {
    /// Calls one of the program's functions. The text is its argument, if it takes one.
    fn helper(&self, name: &str, text: Option<&str>) -> String;
    /// Prints a flag, a number, a time, a handle, an id or an enum.
    fn print(&self, writer: &Writer<'_>, ty: &Type, value: &str) -> String;
    /// An expression.
    fn part(&self, value: &str, part: &Part) -> String;
    /// Runs `body` with each item as `item`.
    fn each(&self, list: &Type, value: &str, body: &str) -> String;
    fn command(&self, writer: &Writer<'_>, command: &Command, call: &Call<'_>, kept: Option<&str>) -> String;
    fn read(&self, writer: &Writer<'_>, read: &Read, function: &Function, call: &Call<'_>) -> String;
    fn advance(&self, seconds: f64) -> String;
    /// Prints a list or a text of the event.
    fn event_list(&self, writer: &Writer<'_>, member: &Member, function: &Function) -> String;
    /// The function `report`, which drains the events and prints each with the statements of its kind.
    fn report(&self, kinds: &[(&Event, String)]) -> String;
    fn function(&self, name: &str, body: &str) -> String;
    /// The whole file. `cases` has the names of the functions that its `play` calls.
    fn file(&self, writer: &Writer<'_>, functions: &str, cases: &[String]) -> String;
}

impl Writer<'_> {
    fn program(&self, script: &str) -> String {
        let language = self.language;
        let cases = script::cases(self.api, script);
        let kinds: Vec<_> = self.api.events.iter().map(|event| (event, self.event(event))).collect();
        let steps = |steps: &[Step<'_>]| each(steps, |step| self.step(step));
        let mut functions = language.report(&kinds) + &language.function("setup", &steps(&cases[0].steps));
        let names: Vec<_> = (0..cases.len()).map(|index| format!("case{index}")).collect();
        for (index, (case, name)) in cases.iter().zip(&names).enumerate() {
            let helpers = |names: &[&str]| each(names, |name| language.helper(name, None));
            let played = match index {
                0 => helpers(&["setup"]),
                _ => helpers(&["mute", "setup", "unmute"]) + &steps(&case.steps),
            };
            let start = language.helper("begin", Some(&format!("== {}", case.title)));
            functions += &language.function(name, &(start + &played + &helpers(&["finish"])));
        }
        language.file(self, &functions, &names)
    }

    fn step(&self, step: &Step<'_>) -> String {
        let language = self.language;
        let (title, played) = match step {
            Step::Advance(seconds) => ("advance", language.advance(*seconds)),
            Step::Command(command, call, kept) => {
                (&*command.name, language.command(self, command, call, kept.as_deref()))
            }
            Step::Read(read, call) => match self.plan.function(read) {
                Some(function) => (&*read.name, language.read(self, read, function, call)),
                None => (&*read.name, language.helper(&format!("ask_{}", read.name), None)),
            },
        };
        language.helper("line", Some(title)) + &played + &language.helper("report", None)
    }

    fn event(&self, event: &Event) -> String {
        let head = [("time", Type::Time), ("entity", Type::entity())].map(|(name, ty)| {
            let part = Part { rust: format!("{name}()"), c: name.into(), js: name.into() };
            self.show(&ty, &self.language.part("event", &part))
        });
        let fields = each(&event.fields, |member| {
            let function = self.plan.functions.iter().find(|it| it.name == format!("event_{}", member.name));
            match (self.plan.event_place(member), function) {
                (Some(field), _) => {
                    // Rust binds the fields, and JavaScript has a record's members among the event's own.
                    let js =
                        if let Type::Record(_) = member.ty { String::new() } else { member.name.clone() };
                    let part = Part { rust: format!("*{}", member.name), c: field.name.clone(), js };
                    self.show(&member.ty, &self.language.part("event", &part))
                }
                (None, Some(function)) => self.language.event_list(self, member, function),
                (None, None) => String::new(),
            }
        });
        self.language.helper("line", Some(&format!("  {}", event.name))) + &head.concat() + &fields
    }

    /// Prints a value that C has as it is. An activation has nothing that every language could print.
    fn show(&self, ty: &Type, value: &str) -> String {
        let parts = |parts: Vec<(Part, Type)>| {
            each(parts, |(part, ty)| self.show(&ty, &self.language.part(value, &part)))
        };
        match ty {
            Type::Unit => String::new(),
            Type::Record(name) => parts(self.shared_members(name)),
            Type::Tuple(own) => {
                let is_pair = own[1].1 == Type::Number;
                let part = |(index, (name, ty)): (usize, &(String, Type))| {
                    let c = if is_pair && index == 0 { "id".into() } else { name.clone() };
                    let js = if is_pair { index.to_string() } else { name.clone() };
                    (Part { rust: index.to_string(), c, js }, ty.clone())
                };
                parts(own.iter().enumerate().map(part).collect())
            }
            _ if ty.is_list() => self.language.each(ty, value, &self.show(&item(ty), "item")),
            _ => self.language.print(self, ty, value),
        }
    }

    /// The members of a record that its struct in C has too.
    fn shared_members(&self, record: &str) -> Vec<(Part, Type)> {
        let Some(Shape::Struct(fields)) =
            released::c_struct(record).and_then(|name| self.plan.by_hand.find(name))
        else {
            return Vec::new();
        };
        let of_hold =
            [("id", Type::Handle("HoldId".into())), ("source", Type::Option(Box::new(Type::entity())))];
        let members: Vec<(&str, Type, bool)> = match self.api.records.get(record) {
            Some(record) => {
                record.members.iter().map(|it| (&*it.name, it.ty.clone(), it.is_method)).collect()
            }
            None => of_hold.into_iter().map(|(name, ty)| (name, ty, true)).collect(),
        };
        let shared = members.into_iter().filter(|(_, ty, _)| c_type(ty).is_some()).filter_map(
            |(name, ty, is_method)| {
                let c = fields
                    .iter()
                    .find(|field| field.name == name || field.name == released::c_field(name))?;
                let rust = format!("{name}{}", if is_method { "()" } else { "" });
                Some((Part { rust, c: c.name.clone(), js: name.into() }, ty))
            },
        );
        shared.collect()
    }

    /// Prints the answer of a read, which `text` prints if it is text or JSON.
    fn show_answer(&self, read: &Read, function: &Function, value: &str, text: &str) -> String {
        if matches!(function.answer, Answer::Text | Answer::Json) {
            text.into()
        } else {
            self.show(&read.result, value)
        }
    }
}

/// The name of the program's function that prints a value of this type.
fn printer(ty: &Type) -> &'static str {
    match ty.required() {
        Type::Time => "time",
        Type::Handle(_) => "handle",
        Type::Id(_) => "id",
        Type::Flag | Type::Number | Type::Whole(_) | Type::Enum(_) => "number",
        other => panic!("the transcript cannot print {other:?}"),
    }
}

/// The text in quotes, if there is one.
fn quoted(text: Option<&str>) -> String {
    each(text, |text| format!("{text:?}"))
}
