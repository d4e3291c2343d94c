//! `statblock.h`

use crate::interface::{Field, Interface, Item, Shape, Signature, Type};
use crate::text::{NOTICE, call, comment, snake};

pub fn generate(interface: &Interface) -> String {
    let parts =
        [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")];
    let version = parts.iter().fold(0, |version, part| version * 1000 + part.parse::<u32>().unwrap());
    let declarations: Vec<_> = interface.items.iter().map(declare).collect();
    include_str!("statblock.h.in")
        .replace("@NOTICE@", NOTICE)
        .replace("@VERSION@", &version.to_string())
        .replace("@MAX_PACKET@", &interface.max_packet)
        .replace("@DECLARATIONS@", &declarations.join("\n"))
}

pub fn spell(ty: &Type) -> String {
    match ty {
        Type::Pointer { to, is_const } => format!("{}{} *", if *is_const { "const " } else { "" }, spell(to)),
        Type::Named(name) => match &**name {
            "u8" => "uint8_t".into(),
            "u32" => "uint32_t".into(),
            "i32" => "int32_t".into(),
            "u64" => "uint64_t".into(),
            "i64" => "int64_t".into(),
            "f64" => "double".into(),
            "usize" => "size_t".into(),
            "c_char" => "char".into(),
            "c_void" => "void".into(),
            _ => format!("statblock_{}", snake(name)),
        },
    }
}

/// The name of an enum's value.
pub fn constant(name: &str, variant: &str) -> String {
    let own = spell(&Type::Named(name.into()));
    let prefix = if name == "Status" { "statblock" } else { own.trim_end_matches("_kind") };
    format!("{prefix}_{}", snake(variant)).to_uppercase()
}

fn declare(Item { name, doc, shape }: &Item) -> String {
    let own = spell(&Type::Named(name.clone()));
    let declaration = match shape {
        Shape::Section => {
            let (title, rest) = doc.split_once('\n').unwrap_or((doc, ""));
            return format!("// ==== {title} ====\n{}", comment("// ", rest));
        }
        Shape::Alias(base) => format!("typedef {};\n", typed(base, &own)),
        Shape::Handle(_) => format!("typedef uint64_t {own};\n"),
        Shape::Enum(variants) => {
            let values = variants.iter().map(|variant| {
                let constant = constant(name, &variant.name);
                format!("{}    {constant} = {},\n", comment("    /// ", &variant.doc), variant.value)
            });
            format!("typedef uint32_t {own};\nenum {{\n{}}};\n", values.collect::<String>())
        }
        Shape::Struct(fields) => {
            let field = |field: &Field| {
                format!("{}    {};\n", comment("    /// ", &field.doc), typed(&field.ty, &field.name))
            };
            format!("typedef struct {own} {{\n{}}} {own};\n", fields.iter().map(field).collect::<String>())
        }
        Shape::Callback(signature) => function("typedef ", &format!("(*{own})"), signature),
        Shape::Function(signature) => function("", name, signature),
    };
    comment("/// ", doc) + &declaration
}

fn function(keyword: &str, name: &str, Signature { parameters, result }: &Signature) -> String {
    let mut parameters: Vec<_> =
        parameters.iter().map(|parameter| typed(&parameter.ty, &parameter.name)).collect();
    if parameters.is_empty() {
        parameters.push("void".into());
    }
    call(&format!("{keyword}{}", typed(result, name)), &parameters, ";")
}

/// Lists of bytes are `void`, so that text can be passed without a cast.
fn typed(ty: &Type, name: &str) -> String {
    format!("{} {name}", spell(ty)).replace("uint8_t *", "void *").replace("* ", "*")
}
