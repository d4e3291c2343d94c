//! The C interface, as the `pub` items of `statblock-ffi` declare it.

use std::path::Path;

use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Attribute, Expr, GenericArgument, Lit, PathArguments, Token, Visibility};

use crate::Files;
use crate::text::{parse_file, rustdoc as doc};

pub struct Interface {
    pub items: Vec<Item>,
    /// The most bytes that a packet has.
    pub max_packet: String,
}

pub struct Item {
    pub name: String,
    pub doc: String,
    pub shape: Shape,
}

pub enum Shape {
    /// The start of a module.
    Section,
    /// Another name for a number.
    Alias(Type),
    Handle(Handle),
    Enum(Vec<Variant>),
    Struct(Vec<Field>),
    Callback(Signature),
    Function(Signature),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    Object,
    InWorld,
    Id,
}

pub struct Variant {
    pub name: String,
    pub doc: String,
    pub value: u32,
}

/// Of a struct, or a parameter.
pub struct Field {
    pub name: String,
    pub doc: String,
    pub ty: Type,
}

pub struct Signature {
    pub parameters: Vec<Field>,
    pub result: Type,
}

#[derive(PartialEq)]
pub enum Type {
    Named(String),
    Pointer { to: Box<Type>, is_const: bool },
}

impl Interface {
    /// `generated` has the files that its modules include. Without them, it is the part that is written by hand.
    pub fn read(root: &Path, generated: &Files) -> Self {
        let source = root.join("crates/statblock-ffi/src");
        let mut items = Vec::new();
        for module in parse_file(&source.join("lib.rs")).items {
            let syn::Item::Mod(module) = module else { continue };
            let file = parse_file(&source.join(format!("{}.rs", module.ident)));
            let declared: Vec<_> = file.items.iter().flat_map(|item| declarations(item, generated)).collect();
            if !declared.is_empty() {
                items.push(item(&module.ident, &file.attrs, Shape::Section));
                items.extend(declared);
            }
        }
        Self { items, max_packet: max_packet(root) }
    }

    /// A field that a later release put where an older caller has padding would be read from garbage.
    pub fn check_padding(&self) {
        for (name, fields) in self.structs() {
            for pointer in [4, 8] {
                let end = fields.iter().fold(0, |offset, field| {
                    let size = self.size_of(&field.ty, pointer);
                    assert_eq!(offset % size.min(8), 0, "padding before {name}.{}", field.name);
                    offset + size
                });
                assert_eq!(end % 8, 0, "padding at the end of {name}");
            }
        }
    }

    pub fn find(&self, name: &str) -> Option<&Shape> {
        self.items.iter().find(|item| item.name == name).map(|item| &item.shape)
    }

    pub fn shape(&self, ty: &Type) -> Option<&Shape> {
        self.items.iter().find(|item| ty.is(&item.name)).map(|item| &item.shape)
    }

    fn structs(&self) -> impl Iterator<Item = (&str, &[Field])> {
        self.items.iter().filter_map(|item| match &item.shape {
            Shape::Struct(fields) => Some((&*item.name, &**fields)),
            _ => None,
        })
    }

    /// Whether the bindings use the struct only to talk to the library, and show their users something else.
    pub fn is_internal(&self, name: &str, fields: &[Field]) -> bool {
        let has_pointer = fields.iter().any(|field| matches!(field.ty, Type::Pointer { .. }));
        has_pointer || name.ends_with("Options")
    }

    fn size_of(&self, ty: &Type, pointer: usize) -> usize {
        match (self.shape(ty), ty) {
            (Some(Shape::Alias(base)), _) => self.size_of(base, pointer),
            (Some(Shape::Struct(fields)), _) => {
                fields.iter().map(|field| self.size_of(&field.ty, pointer)).sum()
            }
            (Some(Shape::Enum(_)), _) => 4,
            (Some(Shape::Handle(_)), _) => 8,
            (None, Type::Named(name)) if name != "usize" => name[1..].parse::<usize>().unwrap() / 8,
            _ => pointer,
        }
    }
}

impl Type {
    pub fn is(&self, name: &str) -> bool {
        matches!(self, Self::Named(own) if own == name)
    }

    fn pointer(to: Self, is_const: bool) -> Self {
        Self::Pointer { to: Box::new(to), is_const }
    }

    fn of(ty: &syn::Type) -> Self {
        if let syn::Type::Ptr(pointer) = ty {
            let is_const = matches!(pointer.mutability, syn::PointerMutability::Const(_));
            return Self::pointer(Self::of(&pointer.elem), is_const);
        }
        match unwrap(ty) {
            (name, None) if name == "Text" || name == "OutText" => {
                Self::pointer(Self::Named("c_char".into()), name == "Text")
            }
            (name, None) => Self::Named(name),
            (name, Some(inner)) => match &*name {
                "Raw" => Self::of(inner),
                "In" | "List" => Self::pointer(Self::of(inner), true),
                "Out" | "OutList" => Self::pointer(Self::of(inner), false),
                _ => panic!("`{name}` cannot cross the boundary"),
            },
        }
    }

    fn returned(output: &syn::ReturnType) -> Self {
        match output {
            syn::ReturnType::Default => Self::Named("c_void".into()),
            syn::ReturnType::Type(_, ty) => Self::of(ty),
        }
    }
}

impl Field {
    fn new(name: &syn::Ident, attributes: &[Attribute], ty: &syn::Type) -> Self {
        let doc = match &*name.to_string() {
            "size" => "The size of this struct in your header.".into(),
            name if name.starts_with("reserved") => "Always 0.".into(),
            _ => doc(attributes),
        };
        Self { name: name.to_string(), doc, ty: Type::of(ty) }
    }

    pub fn is_bookkeeping(&self) -> bool {
        self.name == "size" || self.name.starts_with("reserved")
    }
}

fn max_packet(root: &Path) -> String {
    let limits = parse_file(&root.join("crates/statblock-net/src/limits.rs"));
    let value = limits.items.into_iter().find_map(|item| match item {
        syn::Item::Const(constant) if constant.ident == "MAX_PACKET" => Some(constant.expr.to_token_stream()),
        _ => None,
    });
    value.expect("`MAX_PACKET` has moved").to_string().replace('_', "")
}

fn declarations(declared: &syn::Item, generated: &Files) -> Vec<Item> {
    let is_public = |visibility: &Visibility| matches!(visibility, Visibility::Public(_));
    match declared {
        syn::Item::Struct(s) if is_public(&s.vis) => {
            let field = |field: &syn::Field| Some(Field::new(field.ident.as_ref()?, &field.attrs, &field.ty));
            let alias = || Shape::Alias(Type::of(&s.fields.iter().next().unwrap().ty));
            let fields: Option<_> = s.fields.iter().map(field).collect();
            vec![item(&s.ident, &s.attrs, fields.map_or_else(alias, Shape::Struct))]
        }
        syn::Item::Fn(function) if is_public(&function.vis) => {
            let parameters = function.sig.inputs.iter().map(|input| {
                let syn::FnArg::Typed(typed) = input else { panic!("a method") };
                let syn::Pat::Ident(name) = &*typed.pat else { panic!("a parameter without a name") };
                Field::new(&name.ident, &[], &typed.ty)
            });
            let signature =
                Signature { parameters: parameters.collect(), result: Type::returned(&function.sig.output) };
            vec![item(&function.sig.ident, &function.attrs, Shape::Function(signature))]
        }
        syn::Item::Type(alias) if is_public(&alias.vis) => {
            let (_, Some(syn::Type::FnPtr(callback))) = unwrap(&alias.ty) else { panic!("not a callback") };
            let parameters = callback
                .inputs
                .iter()
                .map(|input| Field::new(&input.name.as_ref().unwrap().0, &[], &input.ty));
            let signature =
                Signature { parameters: parameters.collect(), result: Type::returned(&callback.output) };
            vec![item(&alias.ident, &alias.attrs, Shape::Callback(signature))]
        }
        syn::Item::Macro(call) => {
            let name = call.mac.path.get_ident().map(ToString::to_string).unwrap_or_default();
            let inner = || call.mac.parse_body::<syn::File>().unwrap().items.into_iter();
            match &*name {
                "objects" => inner().map(|inner| handle(inner, Handle::Object)).collect(),
                "handles" => inner().map(|inner| handle(inner, Handle::InWorld)).collect(),
                "enums" => inner().map(|inner| enumeration(inner, None)).collect(),
                "mirrored_enums" => inner().map(|inner| enumeration(inner, Some(none()))).collect(),
                "include" => {
                    let path = call.mac.parse_body::<syn::LitStr>().unwrap().value();
                    let files = generated.iter().filter(|(known, _)| known.ends_with(&path));
                    let items =
                        files.flat_map(|(_, text)| syn::parse_file(text).expect("generated Rust").items);
                    items.flat_map(|item| declarations(&item, generated)).collect()
                }
                "ids" => call.mac.parse_body_with(ids).unwrap(),
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}

fn handle(declared: syn::Item, kind: Handle) -> Item {
    let syn::Item::Struct(declared) = declared else { panic!("not a struct") };
    item(&declared.ident, &declared.attrs, Shape::Handle(kind))
}

fn enumeration(declared: syn::Item, first: Option<Variant>) -> Item {
    let syn::Item::Enum(declared) = declared else { panic!("not an enum") };
    let variants = declared.variants.iter().map(|variant| {
        let Some((_, Expr::Lit(syn::ExprLit { lit: Lit::Int(value), .. }))) = &variant.discriminant else {
            panic!("`{}` has no number", variant.ident)
        };
        Variant {
            name: variant.ident.to_string(),
            doc: doc(&variant.attrs),
            value: value.base10_parse().unwrap(),
        }
    });
    item(&declared.ident, &declared.attrs, Shape::Enum(first.into_iter().chain(variants).collect()))
}

/// Each entry reads `Kind = 1 => KindId, method;`.
fn ids(input: ParseStream) -> syn::Result<Vec<Item>> {
    let (mut items, mut variants) = (Vec::new(), vec![none()]);
    while !input.is_empty() {
        let (attributes, kind) = (input.call(Attribute::parse_outer)?, input.parse::<syn::Ident>()?);
        input.parse::<Token![=]>()?;
        let value = input.parse::<syn::LitInt>()?.base10_parse()?;
        input.parse::<Token![=>]>()?;
        items.push(item(&input.parse()?, &attributes, Shape::Handle(Handle::Id)));
        let _: (Token![,], syn::Ident, Token![;]) = (input.parse()?, input.parse()?, input.parse()?);
        variants.push(Variant { name: kind.to_string(), doc: doc(&attributes), value });
    }
    items.push(Item {
        name: "IdKind".into(),
        doc: "The kinds of definition.".into(),
        shape: Shape::Enum(variants),
    });
    Ok(items)
}

fn none() -> Variant {
    Variant { name: "None".into(), doc: "None of these.".into(), value: 0 }
}

fn item(name: &syn::Ident, attributes: &[Attribute], shape: Shape) -> Item {
    Item { name: name.to_string(), doc: doc(attributes), shape }
}

/// The name of a type, and its argument.
fn unwrap(ty: &syn::Type) -> (String, Option<&syn::Type>) {
    let syn::Type::Path(path) = ty else { panic!("a type without a name") };
    let last = path.path.segments.last().unwrap();
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.first(),
        _ => None,
    };
    let argument =
        argument.and_then(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None });
    (last.ident.to_string(), argument)
}
