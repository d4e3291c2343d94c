//! `statblock/types.hpp`: the C types again, with the same layout and stronger types.

use crate::header as c;
use crate::interface::{Field, Handle, Interface, Item, Shape, Type};
use crate::text::{NOTICE, comment};

pub fn generate(interface: &Interface) -> String {
    let declarations = interface
        .items
        .iter()
        .filter_map(|item| Some(comment("/// ", &item.doc) + &declare(interface, item)?));
    let kinds =
        interface.items.iter().filter(|item| matches!(item.shape, Shape::Handle(Handle::Id))).map(|item| {
            let (name, kind) = (&item.name, item.name.trim_end_matches("Id"));
            format!("template <> inline constexpr IdKind id_kind<{name}> = IdKind::{kind};\n")
        });
    format!(
        "// {NOTICE}\n\n#pragma once\n\n#include <statblock.h>\n\n#include <chrono>\n#include <cstdint>\n\n\
         namespace statblock {{\n\n{}\n\
         /// The kind of definition that a type of id stands for.\n\
         template <class T> inline constexpr IdKind id_kind = IdKind::None;\n{}\n}} // namespace statblock\n",
        declarations.collect::<Vec<_>>().join("\n"),
        kinds.collect::<String>(),
    )
}

fn declare(interface: &Interface, Item { name, shape, .. }: &Item) -> Option<String> {
    let handle = format!("enum class {name} : std::uint64_t {{ None }};\n");
    Some(match shape {
        Shape::Alias(_) if name == "Time" => {
            "using Time = std::chrono::duration<std::int64_t, std::nano>;\n".into()
        }
        Shape::Alias(_) if name == "Id" => handle,
        Shape::Handle(Handle::InWorld | Handle::Id) => handle,
        Shape::Enum(variants) => {
            let values = variants.iter().map(|variant| {
                format!("{}    {} = {},\n", comment("    /// ", &variant.doc), variant.name, variant.value)
            });
            format!("enum class {name} : std::uint32_t {{\n{}}};\n", values.collect::<String>())
        }
        Shape::Struct(fields) if !interface.is_internal(name, fields) => {
            let field = |field: &Field| {
                let start = if field.name == "size" { format!(" = sizeof({name})") } else { "{}".into() };
                format!(
                    "{}    {} {}{start};\n",
                    comment("    /// ", &field.doc),
                    spell(interface, &field.ty),
                    field.name
                )
            };
            let (fields, in_c) =
                (fields.iter().map(field).collect::<String>(), c::spell(&Type::Named(name.clone())));
            format!("struct {name} {{\n{fields}}};\nstatic_assert(sizeof({name}) == sizeof({in_c}));\n")
        }
        _ => return None,
    })
}

fn spell(interface: &Interface, ty: &Type) -> String {
    match (interface.shape(ty), ty) {
        (None | Some(Shape::Handle(Handle::Object)), _) => c::spell(ty),
        (_, Type::Named(name)) if name != "Bool" => name.clone(),
        _ => c::spell(ty),
    }
}
