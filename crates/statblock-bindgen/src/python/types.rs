//! The classes of records, options, ids, events and refusals.

use super::spelling::{answer, class_name, docstring, given, head, identifier, options_name};
use crate::Files;
use crate::api::{Api, Member, Setting, Type};
use crate::ffi::Plan;
use crate::text::{each, snake};

const DATACLASS: &str = "@dataclass(frozen=True, slots=True)";

pub fn generate(api: &Api, plan: &Plan) -> Files {
    vec![
        ("bindings/python/python/statblock/_records.py", records(api, plan)),
        ("bindings/python/python/statblock/_refusals.py", refusals(api)),
        ("bindings/python/python/statblock/events.py", events(api)),
    ]
}

/// A module's public names, each with its definition.
type Definitions = Vec<(String, String)>;

fn module(about: &str, imports: &str, definitions: &Definitions) -> String {
    let mut names: Vec<_> = definitions.iter().map(|(name, _)| name).collect();
    names.sort();
    assert!(names.is_sorted_by(|a, b| a != b), "two of these have one name in Python: {names:?}");
    format!(
        "{}{imports}\n\n__all__ = [\n{}]\n{}",
        head(about),
        each(names, |name| format!("    \"{name}\",\n")),
        each(definitions, |(_, definition)| format!("\n\n{definition}")),
    )
}

/// A class's body has a blank line after its docstring.
fn class(head: &str, about: &str, members: &str) -> String {
    format!("{head}:\n{}{}{members}", docstring(4, about), if members.is_empty() { "" } else { "\n" })
}

fn literal(name: &str, about: &str, words: impl Iterator<Item = String>) -> (String, String) {
    let words = each(words, |word| format!("    \"{word}\",\n"));
    (name.into(), format!("{name}: TypeAlias = Literal[\n{words}]\n{}", docstring(0, about)))
}

fn records(api: &Api, plan: &Plan) -> String {
    let mut all = Definitions::new();
    for (kind, number) in plan.id_kinds() {
        let about = format!("A name that `Rules.{}` has checked.", snake(kind));
        let members = format!("    __slots__ = ()\n    _kind = {number}\n");
        all.push((format!("{kind}Id"), class(&format!("class {kind}Id(_types.Id)"), &about, &members)));
    }
    for found in api.enums.values() {
        let meanings = each(&found.variants, |(variant, about)| format!("\n`{}`: {about}", snake(variant)));
        let words = found.variants.iter().map(|(variant, _)| snake(variant));
        all.push(literal(&found.name, &(found.doc.clone() + &meanings), words));
    }
    for builder in api.builders() {
        all.push(options(options_name(builder, None), builder.options.iter()));
    }
    for command in api.commands.iter().filter(|command| !super::omitted(command).is_empty()) {
        let builders = command.parameters.iter().flat_map(|parameter| &parameter.builder);
        all.extend(builders.map(|builder| options(options_name(builder, Some(command)), command.options())));
    }
    for (name, record) in &api.records {
        let members = each(&record.members, |it| member(it, "", default(name, it)));
        let name = class_name(name);
        all.push((name.into(), class(&format!("{DATACLASS}\nclass {name}"), &record.doc, &members)));
    }
    let imports = "from collections.abc import Collection, Mapping, Sequence\nfrom dataclasses import dataclass, field\n\
                   from typing import Literal, TypeAlias, TypedDict\n\nfrom . import _native, _types";
    module("What goes into commands and comes out of reads. Times are seconds.", imports, &all)
}

fn options<'a>(name: String, options: impl Iterator<Item = &'a Setting>) -> (String, String) {
    let members = each(options, |option| {
        format!(
            "    {}: {} | None\n{}",
            identifier(&option.name),
            given(&option.ty, ""),
            docstring(4, &option.doc)
        )
    });
    let head = format!("class {name}(TypedDict, total=False)");
    (name, class(&head, "Keyword arguments. `None` is the same as leaving one out.", &members))
}

fn member(member: &Member, module: &str, default: &str) -> String {
    format!(
        "    {}: {}{default}\n{}",
        identifier(&member.name),
        answer(&member.ty, module),
        docstring(4, &member.doc)
    )
}

/// Users build a custom hold and its parts, and so may leave out what Rust's builder lets them.
fn default(record: &str, member: &Member) -> &'static str {
    match (&*member.name, &member.ty) {
        _ if !record.starts_with("Custom") => "",
        ("kind", _) => " = \"item\"",
        ("stacks", _) => " = 1",
        (_, Type::Option(_)) => " = None",
        (_, Type::List(_)) => " = field(default_factory=list)",
        (_, Type::Pairs(_)) => " = field(default_factory=dict)",
        _ => "",
    }
}

fn events(api: &Api) -> String {
    let members = format!(
        "    kind: EventKind = field(init=False, repr=False)\n    time: float\n{}    entity: _native.Entity\n{}",
        docstring(4, "When it happened, which may lie inside a call of `advance`."),
        docstring(4, "Whom it happened to."),
    );
    let mut all = vec![
        literal(
            "EventKind",
            "The name of a kind of event.",
            api.events.iter().map(|event| event.name.clone()),
        ),
        ("Event".into(), class(&format!("{DATACLASS}\nclass Event"), "Something that happened.", &members)),
    ];
    for event in &api.events {
        let kind =
            format!("    kind: EventKind = field(default=\"{}\", init=False, repr=False)\n", event.name);
        let members = kind + &each(&event.fields, |it| member(it, "_records.", ""));
        let head = format!("{DATACLASS}\nclass {}(Event)", event.variant);
        all.push((event.variant.clone(), class(&head, &event.doc, &members)));
    }
    let imports = "from dataclasses import dataclass, field\nfrom typing import Literal, TypeAlias\n\n\
                   from . import _native, _records, _types";
    module("A class for each kind of event, for `match` and `isinstance`.", imports, &all)
}

fn refusals(api: &Api) -> String {
    let variants = &api.refusals.variants;
    let classes = variants.iter().map(|(variant, about)| {
        let kind = format!("    kind = \"{}\"\n", snake(variant));
        (format!("{variant}Error"), class(&format!("class {variant}Error(RefusalError)"), about, &kind))
    });
    let by_kind = each(variants, |(variant, _)| format!("    \"{}\": {variant}Error,\n", snake(variant)));
    let text = module(
        "An exception for each kind of refusal.",
        "from ._errors import RefusalError",
        &classes.collect(),
    );
    format!("{text}\n\nBY_KIND: dict[str, type[RefusalError]] = {{\n{by_kind}}}\n")
}
