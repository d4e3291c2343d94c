//! The table of commands, reads and events, with the types that its rows lead to.

mod library;
mod rows;
mod types;

use std::collections::BTreeMap;
use std::path::Path;

pub use library::Enum;
use library::{Library, is_public};
pub use types::{Type, split, written};

use crate::released;
use crate::text::rustdoc;

pub struct Api {
    pub commands: Vec<Command>,
    pub reads: Vec<Read>,
    pub events: Vec<Event>,
    /// The records that results and events lead to, by name.
    pub records: BTreeMap<String, Record>,
    /// The enums that rows and records use, by name.
    pub enums: BTreeMap<String, Enum>,
    /// The kinds of refusal.
    pub refusals: Enum,
}

pub struct Command {
    pub name: String,
    pub doc: String,
    pub number: u32,
    /// The variant of `Outcome`, unless it is `Done`.
    pub outcome: Option<String>,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// The result as the row has it.
    pub written_result: String,
}

pub struct Read {
    pub owner: Owner,
    pub name: String,
    pub doc: String,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// The result as the row has it, without its `Result`.
    pub written_result: String,
    pub is_fallible: bool,
    /// Whether it takes `&mut self`, as a setting does.
    pub is_mutable: bool,
    /// Whether the world that a native calculation sees has it too.
    pub is_in_calculations: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    World,
    Rules,
}

pub struct Parameter {
    /// For a builder, that of the value that it starts from.
    pub name: String,
    /// For a builder, that of the value that it starts from.
    pub ty: Type,
    /// The type as the row has it.
    pub written: String,
    /// Such as `id` or `borrowed`, or empty.
    pub mark: String,
    pub default: Option<String>,
    pub builder: Option<Builder>,
}

/// A type of argument with optional values.
#[derive(Clone)]
pub struct Builder {
    /// Its `impl` in the table of options, such as `Hit` or `With<T>`.
    pub name: String,
    pub options: Vec<Setting>,
}

/// One optional value of a builder.
#[derive(Clone)]
pub struct Setting {
    pub name: String,
    pub doc: String,
    /// The builder's method, which a list is passed to item by item.
    pub method: String,
    pub ty: Type,
    /// Whether the method takes nothing.
    pub is_switch: bool,
}

pub struct Event {
    pub number: u32,
    pub variant: String,
    pub name: String,
    pub doc: String,
    pub fields: Vec<Member>,
}

pub struct Record {
    pub doc: String,
    /// Whether it has a lifetime.
    pub borrows: bool,
    pub members: Vec<Member>,
}

/// A field, or a method that takes only `&self`.
pub struct Member {
    pub name: String,
    pub doc: String,
    pub ty: Type,
    pub written: String,
    pub is_method: bool,
}

impl Api {
    pub fn read(root: &Path) -> Self {
        let source = root.join("crates/statblock/src");
        let library = Library::read(&source);
        let (commands, reads, events) = rows::read(&source.join("api/table"), &library);
        let refusals = library.enums["ErrorKind"].clone();
        let mut api =
            Self { commands, reads, events, records: BTreeMap::new(), enums: BTreeMap::new(), refusals };
        let results = api.commands.iter().map(|command| &command.result);
        let results = results.chain(api.reads.iter().map(|read| &read.result));
        let fields = api.events.iter().flat_map(|event| &event.fields).map(|field| &field.ty);
        let mut pending: Vec<Type> = results.chain(fields).cloned().collect();
        for parameter in api.parameters() {
            let options = parameter.options().iter().map(|option| &option.ty);
            let arguments = options.chain([&parameter.ty]);
            pending.extend(arguments.filter(|ty| !matches!(ty, Type::Record(_))).cloned());
        }
        pending.extend(released::ENUMS.map(|name| Type::Enum(name.into())));
        while let Some(ty) = pending.pop() {
            ty.walk(&mut |part| pending.extend(api.add(part, &library)));
        }
        api
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        let of_commands = self.commands.iter().flat_map(|command| &command.parameters);
        of_commands.chain(self.reads.iter().flat_map(|read| &read.parameters))
    }

    /// For a read that takes a builder: the first command with the same types of argument. C, C++ and C# pass that.
    pub fn asked_about(&self, read: &Read) -> Option<&Command> {
        read.parameters.iter().find(|parameter| parameter.builder.is_some())?;
        let types =
            |parameters: &[Parameter]| parameters.iter().map(|it| it.written.clone()).collect::<Vec<_>>();
        let command =
            self.commands.iter().find(|command| types(&command.parameters) == types(&read.parameters));
        Some(command.unwrap_or_else(|| panic!("no command has the arguments of `{}`", read.name)))
    }

    /// Each once, in the order of first use.
    pub fn builders(&self) -> Vec<&Builder> {
        let mut builders: Vec<&Builder> = Vec::new();
        for builder in self.parameters().filter_map(|parameter| parameter.builder.as_ref()) {
            if !builders.iter().any(|known| known.name == builder.name) {
                builders.push(builder);
            }
        }
        builders
    }

    /// Gives the types of a new record's members.
    fn add(&mut self, ty: &Type, library: &Library) -> Vec<Type> {
        match ty {
            Type::Enum(name) => drop(self.enums.insert(name.clone(), library.enums[name].clone())),
            Type::Record(name)
                if !self.records.contains_key(name) && !released::is_described_by_hand(name) =>
            {
                let record = Record::of(name, library);
                let types = record.members.iter().map(|member| member.ty.clone()).collect();
                self.records.insert(name.clone(), record);
                return types;
            }
            _ => {}
        }
        Vec::new()
    }
}

impl Record {
    fn of(name: &str, library: &Library) -> Self {
        let declared = &library.structs[name];
        let fields = declared.fields.iter().filter(|field| is_public(&field.vis));
        let fields = fields
            .filter_map(|field| Some(Member::new(field.ident.as_ref()?, &field.attrs, &field.ty, library)));
        let methods = library.methods(name).iter().filter_map(|method| {
            let syn::ReturnType::Type(_, result) = &method.sig.output else { return None };
            let receiver = types::written(&method.sig.inputs);
            (receiver == "&self").then(|| Member {
                is_method: true,
                ..Member::new(&method.sig.ident, &method.attrs, result, library)
            })
        });
        let borrows = declared.generics.lifetimes().next().is_some();
        Self { doc: rustdoc(&declared.attrs), borrows, members: fields.chain(methods).collect() }
    }
}

impl Member {
    fn new(name: &syn::Ident, attributes: &[syn::Attribute], ty: &syn::Type, library: &Library) -> Self {
        Self {
            name: name.to_string(),
            doc: rustdoc(attributes),
            ty: Type::of(ty, library),
            written: types::written(ty),
            is_method: false,
        }
    }
}

impl Command {
    /// The options of its builder, without those that make no sense for it.
    pub fn options(&self) -> impl Iterator<Item = &Setting> {
        let options = self.parameters.iter().flat_map(Parameter::options);
        options.filter(|option| !released::is_omitted(&self.name, &option.name))
    }
}

impl Parameter {
    pub fn options(&self) -> &[Setting] {
        self.builder.as_ref().map_or(&[], |builder| &builder.options)
    }

    pub fn can_be_left_out(&self) -> bool {
        self.ty.is_optional() || self.default.is_some()
    }

    /// Rust that makes the builder from the value that it starts from.
    pub fn start(&self, value: &str) -> String {
        match &self.builder {
            Some(builder) if builder.name.starts_with("With<") => format!("{value}.with()"),
            Some(builder) if !self.ty.is_record(&builder.name) => {
                format!("statblock::{}::from({value})", builder.name)
            }
            _ => value.into(),
        }
    }

    /// Rust that passes an owned value to the library.
    pub fn pass(&self, value: &str) -> String {
        let is_borrowed = self.mark == "borrowed" || self.written.starts_with('&');
        format!("{}{value}", if is_borrowed { "&" } else { "" })
    }
}

impl Builder {
    /// The name of the function that adds the options to one.
    pub fn function(&self) -> String {
        let name = self.name.replace("<T>", "").replace('<', "").replace("Id>", "");
        format!("{}_options", crate::text::snake(&name))
    }

    /// Its generics and its type, in Rust.
    pub fn rust(&self) -> (&'static str, String) {
        match self.name.strip_prefix("With<") {
            Some("T>") => ("<T>", "statblock::With<T>".into()),
            Some(id) => ("", format!("statblock::With<statblock::{id}")),
            None => ("", format!("statblock::{}", self.name)),
        }
    }
}

impl Setting {
    /// Rust that gives the option to `builder`, if `given` holds one. A list is given as its items.
    pub fn apply(&self, given: &str) -> String {
        let method = &self.method;
        match self.ty {
            Type::Pairs(_) => {
                format!("for (id, value) in {given} {{ builder = builder.{method}(id, value); }}\n")
            }
            Type::List(_) => format!("for item in {given} {{ builder = builder.{method}(item); }}\n"),
            _ if self.is_switch => format!("if {given} == Some(true) {{ builder = builder.{method}(); }}\n"),
            _ => format!("if let Some(value) = {given} {{ builder = builder.{method}(value); }}\n"),
        }
    }
}
