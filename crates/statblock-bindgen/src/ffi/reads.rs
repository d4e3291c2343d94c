//! A C function for each read that has no hand-written one.

use super::commands::tuple;
use super::{Plan, c_type, doc, given_type, item};
use crate::api::{Api, Owner, Read, Type};
use crate::interface::Interface;
use crate::released;
use crate::text::{commas, each, snake};
use crate::values::{call, describe, shape};

pub struct Function {
    /// The read's name, or that of the events' field.
    pub row: String,
    /// Without the prefix of its class.
    pub name: String,
    pub class: Class,
    pub doc: String,
    /// A read that asks about a command takes the record `Command`.
    pub arguments: Vec<(String, Type)>,
    pub answer: Answer,
}

/// Whose method it is in the wrappers.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    View,
    /// Of a world or a client, which it changes.
    Settings,
    Events,
    Rules,
}

#[derive(PartialEq)]
pub enum Answer {
    Nothing,
    One(Type),
    /// With a flag, since it has no 0 for "none".
    Maybe(Type),
    /// Of this type of item.
    Many(Type),
    Text,
    Json,
}

impl Answer {
    pub fn of(ty: &Type) -> Self {
        match ty.required() {
            Type::Unit => Self::Nothing,
            Type::Text if !ty.is_optional() => Self::Text,
            list if ty.is_list() && c_type(&item(list)).is_some() => Self::Many(item(list)),
            Type::Tuple(_) => Self::Json,
            _ if c_type(ty).is_none() => Self::Json,
            one if one.has_none() || !ty.is_optional() => Self::One(one.clone()),
            one => Self::Maybe(one.clone()),
        }
    }
}

impl Function {
    pub fn symbol(&self) -> String {
        format!("statblock_{}_{}", self.owner(), self.name)
    }

    fn owner(&self) -> &'static str {
        if self.class == Class::Rules { "rules" } else { "world" }
    }

    /// The name of the parameter that the answer goes to.
    fn result(&self) -> &str {
        let name = released::c_result(&self.row);
        let is_taken = self.arguments.iter().any(|(argument, _)| argument == name);
        if is_taken || name == "count" { "result" } else { name }
    }

    /// The name of the parameter with the length of a list that the caller gives.
    fn count(&self, list: &str) -> String {
        let lists = self.arguments.iter().filter(|(_, ty)| ty.is_list()).count();
        let is_alone = lists == 1 && !matches!(self.answer, Answer::Many(_));
        if is_alone { "count".into() } else { format!("{list}_count") }
    }
}

pub fn functions(api: &Api, by_hand: &Interface) -> Vec<Function> {
    let is_generated = |read: &&Read| {
        let owner = if read.owner == Owner::Rules { "rules" } else { "world" };
        by_hand.find(&format!("statblock_{owner}_{}", read.name)).is_none()
    };
    api.reads.iter().filter(is_generated).map(|read| function(api, read)).collect()
}

fn function(api: &Api, read: &Read) -> Function {
    let answer = Answer::of(&read.result);
    let (mut name, mut doc) = (read.name.clone(), read.doc.clone());
    let mut arguments: Vec<_> = read.parameters.iter().map(|it| (it.name.clone(), it.ty.clone())).collect();
    if let Some(command) = api.asked_about(read) {
        doc += &format!(" `command` is the `{}` to ask about.", command.name);
        arguments = vec![("command".into(), Type::Record("Command".into()))];
    }
    if read.is_in_calculations {
        doc += " A calculation may ask.";
    }
    if answer == Answer::Json {
        name += "_json";
        doc += &format!("\nThe answer is JSON: `{}`.", shape(api, &read.result));
    }
    let class = match read.owner {
        Owner::Rules => Class::Rules,
        Owner::World if read.is_mutable => Class::Settings,
        Owner::World => Class::View,
    };
    let is_repeatable = !read.is_mutable || matches!(answer, Answer::Nothing | Answer::One(_));
    assert!(is_repeatable, "`{}` would lose its answer in a buffer that is too small", read.name);
    Function { row: read.name.clone(), name, class, doc, arguments, answer }
}

pub fn generate(api: &Api, plan: &Plan) -> String {
    each(&api.reads, |read| {
        let function = plan.function(read);
        each(function, |function| {
            declare(function, &(arguments(api, read, function) + &body(read, function)))
        })
    })
}

impl Plan {
    /// `None` if C has a hand-written function for the read.
    pub fn function(&self, read: &Read) -> Option<&Function> {
        let is_of_rules = read.owner == Owner::Rules;
        let mut functions = self.functions.iter().filter(|function| function.class != Class::Events);
        functions
            .find(|function| function.row == read.name && (function.class == Class::Rules) == is_of_rules)
    }
}

pub fn declare(function: &Function, body: &str) -> String {
    let owner = function.owner();
    let arguments = each(&function.arguments, |(name, ty)| match ty {
        _ if ty.is_record("Command") => format!("{name}: In<Command>, "),
        _ if ty.is_list() => format!("{name}: {}, {}: usize, ", given_type(ty), function.count(name)),
        _ => format!("{name}: {}, ", given_type(ty)),
    });
    let (result, flat) = (function.result(), |ty| c_type(ty).expect("a flat answer"));
    let answer = match &function.answer {
        Answer::Nothing => String::new(),
        Answer::One(ty) => format!("{result}: Out<{}>", flat(ty)),
        Answer::Maybe(ty) => format!("exists: Out<Bool>, {result}: Out<{}>", flat(ty)),
        Answer::Many(ty) => format!("{result}: OutList<{}>, capacity: usize, count: Out<usize>", flat(ty)),
        Answer::Text | Answer::Json => "buffer: OutText, capacity: usize, length: Out<usize>".into(),
    };
    format!(
        "{}#[unsafe(no_mangle)]\npub extern \"C\" fn {}({owner}: {}, {arguments}{answer}) -> Status {{\nguard(|| {{\n{body}\n}})\n}}\n\n",
        doc(&function.doc),
        function.symbol(),
        crate::text::pascal(owner),
    )
}

/// Rust that hands an answer to the caller.
pub fn write(function: &Function, answer: &str) -> String {
    let result = function.result();
    match &function.answer {
        Answer::Nothing => "Ok(())".into(),
        Answer::One(_) => format!("{result}.write(\"{result}\", {answer})"),
        Answer::Maybe(_) => format!(
            "exists.write(\"exists\", {answer}.is_some())?;\n{result}.write(\"{result}\", {answer}.unwrap_or_default())"
        ),
        Answer::Many(_) => format!("{result}.write(\"{result}\", capacity, count, {answer})"),
        Answer::Text => format!("buffer.write(capacity, length, {answer}.as_ref())"),
        Answer::Json => format!("buffer.write(capacity, length, &{answer}.to_json())"),
    }
}

fn arguments(api: &Api, read: &Read, function: &Function) -> String {
    if let Some(command) = api.asked_about(read) {
        return format!(
            "let {} = command.read(\"command\")?.arguments_of(CommandKind::{}, Command::take_{})?;\n",
            tuple(&read.parameters, |parameter| parameter.name.clone()),
            Plan::kind(api, command),
            command.name,
        );
    }
    each(&function.arguments, |(name, ty)| {
        let (own, value) = match ty {
            Type::AnyId => ("AnyId".into(), format!("Cross::cross({name}, \"{name}\")?")),
            Type::Option(inner) if inner.has_none() => (
                ty.rust(),
                format!("cross::optional(Some({name}).filter(|it| *it != Default::default()), \"{name}\")?"),
            ),
            Type::Option(inner) if **inner == Type::Number => {
                (ty.rust(), format!("Some({name}).filter(|it| !it.is_nan())"))
            }
            Type::Option(_) => panic!("C cannot leave out `{name}` of `{}`", snake(&read.name)),
            _ if ty.is_list() => {
                let own = ty.rust().replacen("Vec", "cross::Items", 1);
                (own, format!("cross::list({name}, {}, \"{name}\")?", function.count(name)))
            }
            _ => (ty.rust(), format!("Cross::cross({name}, \"{name}\")?")),
        };
        format!("let {name}: {own} = {value};\n")
    })
}

fn body(read: &Read, function: &Function) -> String {
    let owner = function.owner();
    let asked = call(read, owner, &commas(&read.parameters, |parameter| parameter.pass(&parameter.name)));
    let answer = match function.answer {
        Answer::Nothing => format!("{asked};\n"),
        Answer::Json => {
            let names =
                if function.class == Class::Rules { "Names::of_rules(rules)" } else { "Names::of(world)" };
            format!(
                "let answer = {asked};\nlet names = {names};\nlet answer = {};\n",
                describe(&read.result, "answer", false)
            )
        }
        _ => format!("let answer = {asked};\n"),
    };
    let write = write(function, "answer");
    match function.class {
        Class::Rules => format!("let rules = &rules.get()?;\n{answer}{write}"),
        Class::Settings => {
            format!("world.with_world_mut(|parts| {{\nlet world = parts.world;\n{answer}{write}\n}})")
        }
        _ if read.is_in_calculations => format!("let answer = ask!(world, {asked})?;\n{write}"),
        _ => format!("world.read(|world| {{\n{answer}{write}\n}})"),
    }
}
