//! Names, annotations and docstrings in Python.

use crate::api::{Builder, Command, Type};
use crate::text::{NOTICE, WIDTH, commas, comment, indent, pascal, reworded};

const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
    global if import in is lambda nonlocal not or pass raise return try while with yield";

/// A name of the table, with `_` after it if it is a keyword.
pub fn identifier(name: &str) -> String {
    format!("{name}{}", if KEYWORDS.split(' ').any(|keyword| keyword == name) { "_" } else { "" })
}

pub fn class_name(record: &str) -> &str {
    record.trim_end_matches("View")
}

/// The `TypedDict` of a builder's options. A command that omits some has one of its own.
pub fn options_name(builder: &Builder, command: Option<&Command>) -> String {
    match command.filter(|command| !super::omitted(command).is_empty()) {
        Some(command) => format!("{}Options", pascal(&command.name)),
        None => pascal(&builder.function()),
    }
}

/// The annotation of a value that the library gives. `module` leads the names that `_records.py` has.
pub fn answer(ty: &Type, module: &str) -> String {
    match ty {
        Type::Unit => "None".into(),
        Type::Flag => "bool".into(),
        Type::Number | Type::Time => "float".into(),
        Type::Whole(_) => "int".into(),
        Type::Text | Type::Id(_) | Type::AnyId => "str".into(),
        Type::Bytes => "bytes".into(),
        Type::Vector => "_types.Vector".into(),
        Type::Json => "_types.RuleValue".into(),
        Type::Handle(name) => format!("_native.{name}"),
        Type::Record(name) if name == "BulkEffect" => "_native.BulkEffect".into(),
        Type::Record(name) if crate::released::is_described_by_hand(name) => {
            format!("_types.{}", class_name(name))
        }
        Type::Enum(name) | Type::Record(name) => format!("{module}{}", class_name(name)),
        Type::Option(inner) => format!("{} | None", answer(inner, module)),
        Type::List(item) => format!("list[{}]", answer(item, module)),
        Type::Pairs(_) => "dict[str, float]".into(),
        Type::Tuple(parts) => format!("tuple[{}]", commas(parts, |(_, part)| answer(part, module))),
    }
}

/// The annotation of a value that the caller gives.
pub fn given(ty: &Type, module: &str) -> String {
    match ty {
        Type::AnyId => "_types.Id".into(),
        Type::Vector => "Sequence[float]".into(),
        Type::Option(inner) => format!("{} | None", given(inner, module)),
        Type::List(item) => format!("Collection[{}]", given(item, module)),
        Type::Pairs(_) => "Mapping[str, float]".into(),
        _ if ty.is_record("BulkEffect") => format!("{} | str", answer(ty, module)),
        _ => answer(ty, module),
    }
}

/// The start of a generated file.
pub fn head(about: &str) -> String {
    format!("# {NOTICE}\n{}\nfrom __future__ import annotations\n\n", docstring(0, about))
}

/// Indented by so many spaces. Nothing, if there is no text.
pub fn docstring(spaces: usize, text: &str) -> String {
    let text = reworded(text, "`None`", "`math.inf`").replace('\\', "\\\\").replace("\"\"\"", "'''");
    let lead = " ".repeat(spaces);
    match text.len() {
        0 => String::new(),
        length if spaces + length + 6 <= WIDTH && !text.contains('\n') && !text.ends_with('"') => {
            indent(spaces, &format!("\"\"\"{text}\"\"\""))
        }
        _ => format!("{lead}\"\"\"\n{}{lead}\"\"\"\n", comment(&lead, &text)),
    }
}
