//! How the table looks in C, and the Rust that exports it.

mod commands;
mod events;
mod fields;
mod reads;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use fields::Field;
pub use reads::{Answer, Class, Function};

use crate::api::{Api, Command, Member, Type};
use crate::interface::{Interface, Shape};
use crate::text::{NOTICE, comment, each, read_file, reworded, snake};
use crate::{Files, released};

/// What the C interface makes of the table. The wrappers follow it.
pub struct Plan {
    pub command_fields: Vec<Field>,
    /// The field of each argument and option, by the command's name and its own.
    places: BTreeMap<(String, String), String>,
    event_fields: Vec<Field>,
    pub functions: Vec<Function>,
    /// The part of the interface that is not generated.
    pub by_hand: Interface,
}

impl Plan {
    pub fn new(root: &Path, api: &Api) -> Self {
        let (by_hand, promised) =
            (Interface::read(root, &Vec::new()), read_file(&root.join("surface/c.txt")));
        let (command_fields, places) = fields::of_commands(api, &promised);
        let mut functions = reads::functions(api, &by_hand);
        functions.extend(events::functions(api));
        Self { command_fields, places, event_fields: fields::of_events(api, &promised), functions, by_hand }
    }

    /// Where a command keeps an argument or an option.
    pub fn place(&self, command: &Command, name: &str) -> &Field {
        let field = &self.places[&(command.name.clone(), name.to_owned())];
        self.command_fields.iter().find(|known| known.name == *field).expect("each place is a field")
    }

    /// Where an event keeps a field, unless that needs a function.
    pub fn event_place(&self, member: &Member) -> Option<&Field> {
        fields::find_for_event(&self.event_fields, member)
    }

    /// Each kind of id without its `Id`, and its number.
    pub fn id_kinds(&self) -> impl Iterator<Item = (&str, u32)> {
        let Some(Shape::Enum(kinds)) = self.by_hand.find("IdKind") else { panic!("`IdKind` has moved") };
        kinds[1..].iter().map(|kind| (&*kind.name, kind.value))
    }

    pub fn is_growable(&self, ty: &Type) -> bool {
        let shape = c_type(ty).and_then(|name| self.by_hand.find(&name));
        matches!(shape, Some(Shape::Struct(fields)) if fields[0].name == "size")
    }

    /// Every type that crosses as it is, and not as JSON.
    fn flat_types(&self, visit: &mut dyn FnMut(&Type)) {
        let fields = self.command_fields.iter().chain(&self.event_fields);
        fields.for_each(|field| field.ty.walk(visit));
        for function in &self.functions {
            function.arguments.iter().for_each(|(_, ty)| ty.walk(visit));
            if let Answer::One(ty) | Answer::Maybe(ty) | Answer::Many(ty) = &function.answer {
                ty.walk(visit);
            }
        }
    }
}

pub fn generate(api: &Api, plan: &Plan) -> Files {
    let files = [
        ("crates/statblock-ffi/src/generated/types.rs", types(api, plan)),
        ("crates/statblock-ffi/src/generated/commands.rs", commands::generate(api, plan)),
        ("crates/statblock-ffi/src/generated/events.rs", events::generate(api, plan)),
        ("crates/statblock-ffi/src/generated/reads.rs", reads::generate(api, plan)),
    ];
    files.map(|(path, text)| (path, format!("// {NOTICE}\n\n{text}"))).into()
}

/// The name of the type that holds one value in C, if there is one.
pub fn c_type(ty: &Type) -> Option<String> {
    Some(match ty.required() {
        Type::Flag => "Bool".into(),
        Type::Number => "f64".into(),
        Type::Time => "Time".into(),
        Type::Vector => "Vector".into(),
        Type::AnyId => "Id".into(),
        Type::Whole(name) | Type::Handle(name) | Type::Id(name) | Type::Enum(name) => name.clone(),
        Type::Record(name) => released::c_struct(name)?.into(),
        Type::Tuple(parts) => match &parts[..] {
            [(_, Type::Id(id)), (_, Type::Whole(_))] if id == "TagId" => "TagCount".into(),
            [(_, Type::Id(id)), (_, Type::Number)] if id == "ParamId" => "Param".into(),
            [(_, Type::Id(id)), (_, Type::Number)] => id.replace("Id", "Value"),
            _ => return None,
        },
        _ => return None,
    })
}

/// The type of a list's items.
pub fn item(list: &Type) -> Type {
    match list {
        Type::Pairs(key) => Type::tuple(vec![(**key).clone(), Type::Number]),
        Type::List(item) => (**item).clone(),
        _ => panic!("{list:?} is no list"),
    }
}

/// The field of `statblock_outcome` for a command's result.
pub fn outcome_field(command: &Command) -> &'static str {
    match command.result.required() {
        Type::Flag => "found",
        Type::Number => "amount",
        Type::Whole(_) => "count",
        Type::Handle(name) if name == "Entity" => "entity",
        Type::Handle(name) if name == "InstanceId" => "instance",
        Type::Handle(name) if name == "HoldId" => "hold",
        Type::Handle(_) => "bulk_run",
        result if result.is_record("HitResult") => "hit",
        result if result.is_record("Activation") => "activation",
        result => panic!("`statblock_outcome` has no field for the {result:?} of `{}`", command.name),
    }
}

/// The type of a value that the caller gives.
fn given_type(ty: &Type) -> String {
    let name = || c_type(ty).unwrap_or_else(|| panic!("C cannot give a {ty:?}"));
    match ty.required() {
        Type::Text => "Text".into(),
        Type::Enum(_) => format!("Raw<{}>", name()),
        Type::Record(name) if name == "Part" => name.clone(),
        list if list.is_list() => format!("List<{}>", given_type(&item(list))),
        _ => name(),
    }
}

fn doc(text: &str) -> String {
    comment("/// ", &reworded(text, "none", "forever"))
}

/// The library's enums, and a struct for each kind of id that comes with a number.
fn types(api: &Api, plan: &Plan) -> String {
    let mut enums: BTreeSet<String> = released::ENUMS.map(Into::into).into();
    let mut pairs = BTreeSet::new();
    plan.flat_types(&mut |ty| match ty {
        Type::Enum(name) => drop(enums.insert(name.clone())),
        Type::Pairs(key) => pairs.extend(c_type(key).zip(c_type(&item(ty)))),
        Type::Tuple(parts) if parts[1].1 == Type::Number => pairs.extend(c_type(&parts[0].1).zip(c_type(ty))),
        _ => {}
    });
    let enums = each(enums.iter().map(|name| &api.enums[name]), |found| {
        let variants = each(found.variants.iter().zip(1..), |((name, about), number)| {
            format!("{}{name} = {number},\n", doc(about))
        });
        format!("{}pub enum {} {{\n{}}}\n", doc(&found.doc), found.name, crate::text::indent(4, &variants))
    });
    let pairs = each(pairs, |(id, name)| {
        let kind = snake(id.trim_end_matches("Id")).replace('_', " ");
        format!(
            "/// A number for one {kind}.\n#[derive(Clone, Copy, Default, PartialEq)]\n#[repr(C)]\n\
             pub struct {name} {{\n/// Which {kind}.\nid: {id},\n/// Its value.\nvalue: f64,\n}}\n\npair!({name}, {id});\n\n"
        )
    });
    format!("mirrored_enums! {{\n{}}}\n\n{pairs}", crate::text::indent(4, &enums))
}
