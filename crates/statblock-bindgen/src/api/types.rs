//! The kinds of value that cross to other languages.

use quote::ToTokens;
use syn::{GenericArgument, PathArguments, TypeParamBound};

use super::library::Library;
use crate::text::snake;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Unit,
    Flag,
    Number,
    /// By its name in Rust, such as `u32`.
    Whole(String),
    Time,
    Text,
    Bytes,
    Vector,
    /// Any value of a rule file.
    Json,
    /// An entity, an instance, a hold or a bulk run.
    Handle(String),
    Id(String),
    /// An id of any kind.
    AnyId,
    Enum(String),
    /// A struct of the library.
    Record(String),
    Option(Box<Type>),
    List(Box<Type>),
    /// A list of numbers, each with an id or a name.
    Pairs(Box<Type>),
    Tuple(Vec<(String, Type)>),
}

const HANDLES: [&str; 4] = ["Entity", "InstanceId", "HoldId", "BulkId"];

impl Type {
    pub fn of(ty: &syn::Type, library: &Library) -> Self {
        let inner = |ty| Self::of(ty, library);
        match ty {
            syn::Type::Reference(reference) => inner(&reference.elem),
            syn::Type::Slice(slice) => Self::list(inner(&slice.elem)),
            syn::Type::Array(_) => Self::Vector,
            syn::Type::Tuple(tuple) if tuple.elems.is_empty() => Self::Unit,
            syn::Type::Tuple(tuple) => Self::tuple(tuple.elems.iter().map(inner).collect()),
            syn::Type::ImplTrait(bounds) => match bounds.bounds.first() {
                Some(TypeParamBound::Trait(bound)) => match split(&bound.path) {
                    (name, None) if name == "Definition" => Self::AnyId,
                    (name, Some(item)) if name.ends_with("Iterator") => Self::list(inner(item)),
                    _ => unsupported(ty),
                },
                _ => unsupported(ty),
            },
            syn::Type::Path(path) => {
                let (name, argument) = split(&path.path);
                match (&*name, argument.map(inner)) {
                    ("Result" | "Box" | "Arc", Some(inner)) => inner,
                    ("Option", Some(inner)) => Self::Option(Box::new(inner)),
                    ("Vec" | "EventList", Some(item)) => Self::list(item),
                    ("bool", _) => Self::Flag,
                    ("f64", _) => Self::Number,
                    ("u8" | "u32" | "i32" | "u64" | "usize", _) => Self::Whole(name),
                    ("Duration", _) => Self::Time,
                    ("str" | "String", _) => Self::Text,
                    ("RuleValue", _) => Self::Json,
                    _ if HANDLES.contains(&&*name) => Self::Handle(name),
                    _ if name.ends_with("Id") => Self::Id(name),
                    _ if library.enums.contains_key(&name) => Self::Enum(name),
                    _ if library.structs.contains_key(&name) => Self::Record(name),
                    _ => unsupported(ty),
                }
            }
            _ => unsupported(ty),
        }
    }

    pub fn list(item: Self) -> Self {
        match item {
            Self::Whole(name) if name == "u8" => Self::Bytes,
            Self::Tuple(parts) if matches!(parts[..], [(_, Self::Id(_) | Self::Text), (_, Self::Number)]) => {
                Self::Pairs(Box::new(parts[0].1.clone()))
            }
            item => Self::List(Box::new(item)),
        }
    }

    /// Names each part after its type.
    pub fn tuple(parts: Vec<Self>) -> Self {
        let name = |part: &Self| match part.required() {
            Self::Id(name) | Self::Handle(name) | Self::Enum(name) | Self::Record(name) => {
                snake(name.trim_end_matches("Id").trim_end_matches("View"))
            }
            Self::Whole(_) => "count".into(),
            Self::Text => "name".into(),
            _ => "value".into(),
        };
        Self::Tuple(parts.into_iter().map(|part| (name(&part), part)).collect())
    }

    pub fn entity() -> Self {
        Self::Handle("Entity".into())
    }

    /// Without its `Option`, if it has one.
    pub fn required(&self) -> &Self {
        if let Self::Option(inner) = self { inner } else { self }
    }

    pub fn is_optional(&self) -> bool {
        matches!(self, Self::Option(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Pairs(_))
    }

    pub fn is_record(&self, name: &str) -> bool {
        matches!(self, Self::Record(own) if own == name)
    }

    /// Whether C has a 0 for "none" in it.
    pub fn has_none(&self) -> bool {
        matches!(self, Self::Handle(_) | Self::Id(_) | Self::AnyId | Self::Enum(_))
    }

    /// Visits itself and all that it is made of, but not the members of a record.
    pub fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        match self {
            Self::Option(inner) | Self::List(inner) | Self::Pairs(inner) => inner.walk(visit),
            Self::Tuple(parts) => parts.iter().for_each(|(_, part)| part.walk(visit)),
            _ => {}
        }
    }

    /// As Rust owns an argument of this type.
    pub fn rust(&self) -> String {
        match self {
            Self::Flag => "bool".into(),
            Self::Number => "f64".into(),
            Self::Whole(name) => name.clone(),
            Self::Time => "std::time::Duration".into(),
            Self::Text => "String".into(),
            Self::Bytes => "Vec<u8>".into(),
            Self::Vector => "[f64; 3]".into(),
            Self::Handle(name) | Self::Id(name) | Self::Enum(name) | Self::Record(name) => {
                format!("statblock::{name}")
            }
            Self::Option(inner) => format!("Option<{}>", inner.rust()),
            Self::List(item) => format!("Vec<{}>", item.rust()),
            Self::Pairs(key) => format!("Vec<({}, f64)>", key.rust()),
            Self::Unit | Self::Json | Self::AnyId | Self::Tuple(_) => panic!("{self:?} is no argument"),
        }
    }
}

/// The last name of a path, and its first type argument.
pub fn split(path: &syn::Path) -> (String, Option<&syn::Type>) {
    let last = path.segments.last().expect("a path has a name");
    let PathArguments::AngleBracketed(list) = &last.arguments else { return (last.ident.to_string(), None) };
    let argument = list.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        GenericArgument::AssocType(item) => Some(&item.ty),
        _ => None,
    });
    (last.ident.to_string(), argument)
}

/// As it was written, without the spaces between tokens.
pub fn written(ty: &impl ToTokens) -> String {
    let words: Vec<String> = ty.to_token_stream().to_string().split(' ').map(Into::into).collect();
    words.concat().replace("impl", "impl ")
}

fn unsupported(ty: &syn::Type) -> ! {
    panic!("`{}` cannot cross to other languages", written(ty))
}
