//! Each command and read as a method of its class.

use super::{class, method, result_type, takes_itself, to_typed};
use crate::api::{Api, Builder, Command, Owner, Parameter, Read, Type};
use crate::text::{commas, comment, each, reworded};
use crate::{released, values};

/// The commands that `State` has a method for, since they also concern a node or a server.
const THROUGH_STATE: [&str; 5] = ["spawn", "spawn_kit", "despawn", "activate", "cancel"];
/// A node knows this without asking the world.
const BY_HAND: [&str; 1] = ["contains"];

/// What commands and reads have in common.
struct Row<'a> {
    api: &'a Api,
    name: &'a str,
    doc: &'a str,
    class: &'static str,
    parameters: &'a [Parameter],
    result: &'a Type,
}

pub fn generate(api: &Api) -> String {
    let commands = api.commands.iter().map(|it| command(api, it));
    let reads = api.reads.iter().filter(|read| !BY_HAND.contains(&&*read.name)).map(|it| read(api, it));
    let methods: Vec<_> = commands.chain(reads).collect();
    let classes = each(["StatBlock", "StatWorld", "StatActivation", "StatRules"], |class| {
        let own = methods.iter().filter(|(owner, _)| *owner == class);
        format!("#[godot_api(secondary)]\nimpl {class} {{\n{}}}\n\n", each(own, |(_, text)| text.clone()))
    });
    format!(
        "use godot::builtin::{{AnyArray, AnyDictionary}};\nuse godot::prelude::*;\n\nuse super::*;\n\
         use crate::arguments::{{Optional, Options}};\nuse crate::classes::{{StatActivation, StatBlock, StatRules, StatWorld}};\n\
         use crate::results::{{seconds, typed_list}};\nuse crate::state::{{ask, command}};\n\n{classes}"
    )
}

fn command(api: &Api, command: &Command) -> (&'static str, String) {
    let Command { name, doc, parameters, result, .. } = command;
    let row = Row { api, name, doc, class: class(Owner::World, parameters), parameters, result };
    let call = match &**name {
        // A client's activation has only the request, so it must be told its ability.
        "activate" => "state.activate(entity, ability, aimed)".into(),
        _ if THROUGH_STATE.contains(&&**name) => format!("state.{name}({})", row.passed()),
        _ => format!("state.game()?.world_mut().{name}({})", row.passed()),
    };
    let (before, after) = match parameters.first().filter(|_| *result == Type::Unit && name != "despawn") {
        Some(first) if first.ty == Type::entity() => {
            (String::new(), format!("state.note_command({});\n", first.name))
        }
        Some(first) if first.ty == Type::Handle("InstanceId".into()) => (
            format!(
                "let holder = state.with_world(|world| Ok(world.find_instance({}).ok().map(|found| found.0)))?;\n",
                first.name
            ),
            "holder.into_iter().for_each(|entity| state.note_command(entity));\n".into(),
        ),
        _ => Default::default(),
    };
    let body = format!("{before}let answer = {call}?;\n{after}Ok({})", row.answer());
    (row.class, row.method("command", true, &body))
}

fn read(api: &Api, read: &Read) -> (&'static str, String) {
    let Read { name, doc, parameters, result, .. } = read;
    let row = Row { api, name, doc, class: class(read.owner, parameters), parameters, result };
    let has_result = read.is_fallible || *result != Type::Unit;
    let answer = if has_result { row.answer() } else { "answer".into() };
    let ask =
        |owner: &str| format!("let answer = {};\nOk({answer})", values::call(read, owner, &row.passed()));
    let body = if read.owner == Owner::Rules {
        ask("names.rules")
    } else if read.is_mutable {
        format!("let mut game = state.game()?;\n{}", ask("game.world_mut()"))
    } else if read.is_in_calculations {
        format!(
            "let inside = state.with_calculation(|context| {{\n{}\n}});\ninside.unwrap_or_else(|| state.with_world(|world| {{\n{}\n}}))",
            ask("context.world()"),
            ask("world")
        )
    } else {
        format!("state.with_world(|world| {{\n{}\n}})", ask("world"))
    };
    (row.class, row.method("ask", has_result, &body))
}

impl Row<'_> {
    /// With `gd_self` the object is not borrowed, so a handler may free it. A borrow would also cost a system call.
    fn method(&self, runner: &str, has_result: bool, body: &str) -> String {
        let (name, place) = (self.name, format!("{}.{}", self.class, method(self.name)));
        let (mark, receiver, start) = match self.class {
            "StatRules" => ("", "&self", format!("self.ask(\"{place}\", |names|")),
            _ => ("gd_self, ", "this: Gd<Self>", format!("{runner}(\"{place}\", |state, names|")),
        };
        let itself = each(self.parameters.first().filter(|_| takes_itself(self.class)), |first| {
            let value = match self.class {
                "StatActivation" => "this.bind().activation()",
                _ => "Self::entity(&this, state)",
            };
            format!("let {} = {value}?;\n", first.name)
        });
        format!(
            "{}#[func({mark}rename = {})]\nfn row_{name}({receiver}{}){} {{\n{start} {{\n{itself}{}{}{body}\n}})\n}}\n\n",
            comment("/// ", &self.help(has_result)),
            method(name),
            self.declared(),
            each(has_result.then_some(self.result), |result| format!(" -> {}", result_type(result))),
            each(self.given(), step),
            each(self.builder(), |(parameter, builder)| self.options_step(parameter, builder)),
        )
    }

    fn given(&self) -> &[Parameter] {
        &self.parameters[usize::from(takes_itself(self.class))..]
    }

    /// A bulk effect is given as an effect with its options, and compiled at each call.
    fn builder(&self) -> Option<(&Parameter, &Builder)> {
        self.parameters.iter().find_map(|parameter| {
            let of_effects =
                || self.api.builders().into_iter().find(|builder| builder.name == "With<EffectId>");
            let builder =
                if parameter.ty.is_record("BulkEffect") { of_effects() } else { parameter.builder.as_ref() };
            Some((parameter, builder?))
        })
    }

    fn declared(&self) -> String {
        let given = self.given();
        let required = given.iter().rposition(|it| !it.can_be_left_out()).map_or(0, |last| last + 1);
        let own = each(given.iter().enumerate(), |(index, parameter)| {
            let default = parameter.default.as_deref().unwrap_or("Optional::default()");
            let mark = if index < required { String::new() } else { format!("#[opt(default = {default})] ") };
            let kind = if parameter.ty == Type::AnyId { "kind: StringName, " } else { "" };
            format!(", {kind}{mark}{}: {}", script_name(parameter), argument_type(&parameter.ty))
        });
        own + &each(self.builder(), |_| ", #[opt(default = Options::default())] options: Options".into())
    }

    fn options_step(&self, parameter: &Parameter, builder: &Builder) -> String {
        let omitted = builder.options.iter().filter(|option| released::is_omitted(self.name, &option.name));
        let (name, is_bulk) = (&parameter.name, parameter.ty.is_record("BulkEffect"));
        let built = format!(
            "options.read(names, &[{}], |options| {}({}, options))?",
            commas(omitted, |option| format!("{:?}", option.name)),
            builder.function(),
            if is_bulk { format!("{name}.with()") } else { parameter.start(name) },
        );
        match self.name {
            "activate" => format!("let aimed = {built};\n"),
            _ if is_bulk => format!("let {name} = names.rules.compile_bulk({built})?;\n"),
            _ => format!("let {name} = {built};\n"),
        }
    }

    fn passed(&self) -> String {
        commas(self.parameters, |parameter| parameter.pass(&parameter.name))
    }

    fn answer(&self) -> String {
        match self.result {
            Type::Unit => "true".into(),
            _ if self.name == "activate" => "Some(Gd::from_object(answer))".into(),
            result => to_typed(result, "answer", false),
        }
    }

    /// One paragraph a line.
    fn help(&self, has_result: bool) -> String {
        let mut paragraphs = vec![self.doc.to_owned()];
        if has_result && *self.result == Type::Unit {
            paragraphs.push("Gives whether it went through.".into());
        }
        if self.name.starts_with("spawn") {
            paragraphs
                .push("Gives a new `StatBlock` outside the tree: add it to the tree, or free it.".into());
        }
        paragraphs.extend(keys(self.api, self.result).map(|keys| format!("The result's keys: {keys}.")));
        if let Some((_, builder)) = self.builder() {
            paragraphs.push("The keys of `options`:".into());
            let options =
                builder.options.iter().filter(|option| !released::is_omitted(self.name, &option.name));
            paragraphs.extend(options.map(|option| format!("• `{}`: {}", option.name, option.doc)));
        }
        reworded(&paragraphs.join("\n"), "none", "`INF`")
    }
}

/// The keys of a result that is a dictionary or a list of them, with those of the dictionaries inside.
fn keys(api: &Api, ty: &Type) -> Option<String> {
    let key =
        |name: &str, ty: &Type| format!("`{name}`{}", each(keys(api, ty), |inner| format!(" ({inner})")));
    match ty.required() {
        Type::List(item) => keys(api, item),
        Type::Tuple(parts) => Some(commas(parts, |(name, ty)| key(name, ty))),
        Type::Record(name) => match (api.records.get(name), &**name) {
            (Some(record), _) => Some(commas(&record.members, |member| key(&member.name, &member.ty))),
            (None, "Explanation") => {
                Some("`base`, `contributions`, `value` and others, and all of it as `text`".into())
            }
            (None, "HoldView" | "HitData") => {
                Some(commas(released::outline(name).trim_matches(['{', '}']).split(", "), |it| {
                    format!("`{it}`")
                }))
            }
            _ => None,
        },
        _ => None,
    }
}

fn script_name(parameter: &Parameter) -> &str {
    if parameter.ty == Type::AnyId { "name" } else { &parameter.name }
}

/// The type that gdext is given for an argument. An entity is a `Variant`, since any node with a block stands for one.
fn argument_type(ty: &Type) -> &'static str {
    match ty {
        Type::Option(_) => "Optional",
        Type::Flag => "bool",
        Type::Number | Type::Time => "f64",
        entity if *entity == Type::entity() => "Variant",
        Type::Whole(_) | Type::Handle(_) => "i64",
        Type::Text => "String",
        Type::Bytes => "PackedByteArray",
        Type::Id(_) | Type::AnyId | Type::Enum(_) => "StringName",
        bulk if bulk.is_record("BulkEffect") => "StringName",
        activation if activation.is_record("Activation") => "Variant",
        Type::Record(_) | Type::Pairs(_) => "AnyDictionary",
        Type::List(_) => "AnyArray",
        _ => "Variant",
    }
}

/// Rust that turns an argument into the library's type.
fn step(parameter: &Parameter) -> String {
    let name = &parameter.name;
    let read = |ty: String| format!("read::<{ty}>(\"{name}\", &{name}, names)?");
    let value = match &parameter.ty {
        Type::Flag | Type::Number | Type::Text => return String::new(),
        Type::Id(id) => format!("names.id::<statblock::{id}>(&{name})?"),
        Type::AnyId => "names.any_id(&kind, &name)?".into(),
        bulk if bulk.is_record("BulkEffect") => format!("names.id::<statblock::EffectId>(&{name})?"),
        Type::Pairs(id) => read(format!("Pairs<{}>", id.rust())) + ".0",
        ty => read(ty.rust()),
    };
    format!("let {name} = {value};\n")
}
