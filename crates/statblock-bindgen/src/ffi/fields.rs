//! Which field of `statblock_command` and `statblock_event` holds each value of a row.
//!
//! A value takes a field that fits it, or else a new one of its own name. New fields keep the order in which
//! `surface/c.txt` has promised them, so a row in the middle of a table moves none.

use std::collections::BTreeMap;

use super::{c_type, doc, given_type};
use crate::api::{Api, Command, Member, Type};
use crate::released;
use crate::text::{each, pascal};

pub struct Field {
    pub name: String,
    /// Never optional.
    pub ty: Type,
    doc: String,
    /// Its bit in `given`, if a 0 can be given in it.
    pub flag: Option<u32>,
    is_new: bool,
}

type Places = BTreeMap<(String, String), String>;

impl Field {
    fn new(name: &str, ty: Type, doc: &str) -> Self {
        Self { name: name.into(), ty, doc: doc.into(), flag: None, is_new: false }
    }

    fn flagged(self, flag: u32) -> Self {
        Self { flag: Some(flag), ..self }
    }

    /// The field with the length of a list.
    pub fn count(&self) -> String {
        format!("{}_count", self.name.trim_end_matches('s'))
    }

    /// Its variant of `Given`.
    pub fn given(&self) -> Option<String> {
        self.flag.map(|_| pascal(&self.name))
    }

    /// The fields that are not 0 once it is set.
    pub fn telltales(&self) -> Vec<String> {
        let own = if self.ty.is_list() { self.count() } else { self.name.clone() };
        [own].into_iter().chain(self.padding().map(|(name, _)| name)).collect()
    }

    pub fn declare(&self, is_given: bool) -> String {
        let ty = if is_given { given_type(&self.ty) } else { c_type(&self.ty).expect("a flat type") };
        let count = self.ty.is_list().then(|| format!("/// How many those are.\n{}: usize,\n", self.count()));
        let padding = each(self.padding(), |(name, ty)| format!("{name}: {ty},\n"));
        format!("{}{}: {ty},\n{}{padding}", doc(&self.doc), self.name, count.unwrap_or_default())
    }

    /// What fills a new field up to a multiple of 8 bytes.
    fn padding(&self) -> Option<(String, &'static str)> {
        let ty = match &self.ty {
            Type::Flag | Type::Enum(_) => "u32",
            Type::Whole(name) if name.ends_with("32") => "u32",
            Type::Text => "usize",
            _ => return None,
        };
        self.is_new.then(|| (format!("reserved_{}", self.name), ty))
    }

    fn holds(&self, ty: &Type) -> bool {
        match (&*self.name, ty.required()) {
            ("id", Type::Id(_)) => true,
            ("handle", Type::Handle(name)) => name != "Entity",
            ("handle", Type::Record(name)) => name == "Activation" || name == "BulkEffect",
            ("parts", Type::Record(name)) => name == "CustomHold",
            ("handle" | "given" | "reserved" | "label", _) => false,
            (_, required) => self.ty == *required && (!ty.is_optional() || self.can_be_absent()),
        }
    }

    fn can_be_absent(&self) -> bool {
        self.flag.is_some() || self.ty.has_none() || self.ty.is_list() || self.ty == Type::Text
    }
}

pub fn of_commands(api: &Api, promised: &str) -> (Vec<Field>, Places) {
    let (mut fields, mut places) = (released_command(), Places::new());
    for command in &api.commands {
        place_command(command, &mut fields, &mut places);
    }
    sort_new(&mut fields, promised, "statblock_command");
    let flags = fields.iter_mut().filter_map(|field| field.flag.as_mut().filter(|_| field.is_new));
    for (flag, bit) in flags.zip(5..) {
        *flag = 1_u32.checked_shl(bit).expect("`given` has no bit left");
    }
    (fields, places)
}

fn place_command(command: &Command, fields: &mut Vec<Field>, places: &mut Places) {
    let mut taken: Vec<String> = Vec::new();
    let mut place = |name: &str, ty: &Type, own_doc: &str, wishes: &[&str]| {
        let own = [name.to_owned(), format!("{}_{name}", crate::text::snake(&owner(command, name)))];
        let wishes = wishes.iter().copied().chain(own.iter().map(String::as_str));
        let free = |wish: &&str| {
            fields.iter().any(|it| it.name == *wish && it.holds(ty) && !taken.contains(&it.name))
        };
        let field = wishes.into_iter().find(free).map(str::to_owned).unwrap_or_else(|| {
            let unused = own.iter().find(|name| fields.iter().all(|field| field.name != **name));
            let unused = unused.unwrap_or_else(|| panic!("C has no name for `{name}` of `{}`", command.name));
            let mut field = Field { is_new: true, ..Field::new(unused, ty.required().clone(), own_doc) };
            field.flag = (!field.can_be_absent()).then_some(0);
            fields.push(field);
            unused.clone()
        });
        taken.push(field.clone());
        places.insert((command.name.clone(), name.into()), field);
    };
    // Options come first, so that each has the same field in every command.
    for option in command.parameters.iter().flat_map(|parameter| parameter.options()) {
        let ty = if option.is_switch { Type::Flag } else { Type::Option(Box::new(option.ty.clone())) };
        place(&option.name, &ty, &option.doc, &[released::c_field(&option.name)]);
    }
    for parameter in &command.parameters {
        let name = &*parameter.name;
        let wishes = [
            "id",
            "handle",
            "parts",
            name,
            "source",
            "target",
            "amount",
            "magnitude",
            "duration",
            "count",
            "on",
        ];
        let wishes: Vec<_> =
            (parameter.ty == Type::entity()).then_some("entity").into_iter().chain(wishes).collect();
        place(name, &parameter.ty, &format!("The `{name}` of the kinds that have one."), &wishes);
    }
}

/// What a value belongs to, for a field whose own name is taken: the option's builder, or else the command.
fn owner(command: &Command, name: &str) -> String {
    let builder = command.parameters.iter().find(|it| it.options().iter().any(|option| option.name == name));
    let builder = builder.and_then(|parameter| parameter.builder.as_ref());
    builder.map_or(command.name.clone(), |builder| builder.function().replace("_options", ""))
}

pub fn of_events(api: &Api, promised: &str) -> Vec<Field> {
    let mut fields = released_event();
    for event in &api.events {
        for member in event.fields.iter().filter(|member| c_type(&member.ty).is_some()) {
            if find_for_event(&fields, member).is_none() {
                let name = released::c_field(&member.name);
                let is_taken = fields.iter().any(|field| field.name == name);
                assert!(
                    !is_taken,
                    "`{name}` of `{}` has another type in other events: rename it",
                    event.name
                );
                fields.push(Field {
                    is_new: true,
                    ..Field::new(name, member.ty.required().clone(), &member.doc)
                });
            }
        }
    }
    sort_new(&mut fields, promised, "statblock_event");
    fields
}

pub fn find_for_event<'a>(fields: &'a [Field], member: &Member) -> Option<&'a Field> {
    fields
        .iter()
        .find(|field| field.name == released::c_field(&member.name) && field.ty == *member.ty.required())
}

fn sort_new(fields: &mut [Field], promised: &str, owner: &str) {
    // The listing numbers the fields of a struct, and is sorted.
    let lines: Vec<_> =
        promised.lines().filter(|line| line.starts_with(&format!("{owner} field "))).collect();
    let position = |name: &str| lines.iter().position(|line| line.rsplit([' ', '*']).next() == Some(name));
    fields.sort_by_key(|field| field.is_new.then(|| position(&field.name).unwrap_or(usize::MAX)));
}

fn released_command() -> Vec<Field> {
    let whole = |name: &str| Type::Whole(name.into());
    let list = |item| Type::List(Box::new(item));
    let field = Field::new;
    vec![
        field("entity", Type::entity(), "To whom."),
        field("id", Type::AnyId, "With which definition."),
        field("handle", whole("u64"), "With which instance, hold, activation, bulk effect or bulk run."),
        field(
            "source",
            Type::entity(),
            "Who it comes from: `source` in formulas, and the one who gets the credit.",
        ),
        field("target", Type::entity(), "An ability's first target."),
        field("amount", Type::Number, "How much."),
        field(
            "magnitude",
            Type::Number,
            "The strength of an effect, or of all in a hold, in place of their own.",
        )
        .flagged(1),
        field(
            "duration",
            Type::Time,
            "How long, in place of an effect's own time. `STATBLOCK_FOREVER` has no end.",
        )
        .flagged(2),
        field("count", whole("u32"), "How many stacks or effects.").flagged(4),
        field("given", whole("u32"), "Flags for the fields that are given as 0."),
        field("source_kind", Type::Enum("SourceKind".into()), "What events say that an effect came from."),
        field("on", Type::Flag, "A switch."),
        field("origin", Type::Vector, "Where it came from.").flagged(8),
        field("hit_data", Type::Record("HitData".into()), "What it hit.").flagged(16),
        field("params", Type::Pairs(Box::new(id("Param"))), "Values for the params that the rules declare."),
        field("tags", list(id("Tag")), "A hit's tags, for `event.has(..)`."),
        field("targets", list(Type::entity()), "An ability's further targets, or those of a bulk effect."),
        field("parts", list(Type::Record("Part".into())), "What a custom hold is made of."),
        field("label", Type::Text, "A custom hold's name in explanations."),
        field("reserved", whole("usize"), ""),
    ]
}

fn released_event() -> Vec<Field> {
    let field = Field::new;
    vec![
        field("source", Type::entity(), "Who caused it."),
        field("target", Type::entity(), "An ability's first target."),
        field("effect", id("Effect"), "The effect that it is about, or that is behind it."),
        field("instance", Type::Handle("InstanceId".into()), "The instance of that effect."),
        field("tag", id("Tag"), "The tag that it is about, or the effect's status."),
        field("immunity", id("Tag"), "The tag that blocked it, if one did."),
        field("attribute", id("Attribute"), "The attribute that changed."),
        field("vital", id("Vital"), "The vital that changed."),
        field("damage_type", id("DamageType"), "The type of damage."),
        field("ability", id("Ability"), "The ability that it is about, or that is behind it."),
        field("cue", id("Cue"), "The cue to start, stop or play."),
        field("kit", id("Kit"), "The entity's kit."),
        field("duration", Type::Time, "How long an effect lasts, which may be forever, or lasted."),
        field("magnitude", Type::Number, "The strength, after resistance."),
        field("old_value", Type::Number, "The value before."),
        field("new_value", Type::Number, "The value now."),
        field("max", Type::Number, "The pool's maximum."),
        field("hit", Type::Record("HitResult".into()), "What became of the damage or healing."),
        field("source_kind", Type::Enum("SourceKind".into()), "What the effect came from."),
        field("cause", Type::Enum("RemovalCause".into()), "Why the instance ended."),
        field("limit", Type::Enum("Limit".into()), "What was cut off."),
        field("cancelled", Type::Flag, "Whether the ability stopped before its time was up."),
    ]
}

fn id(kind: &str) -> Type {
    Type::Id(format!("{kind}Id"))
}
