//! The editor's help, in Godot's XML, from the comments on the classes' Rust. `statblock-surface` reads it too.

use std::collections::BTreeMap;
use std::path::Path;

use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Attribute, FnArg, Item, ItemStruct, Signature};

use super::values::{signals, spread};
use crate::api::{Api, split, written};
use crate::text::{NOTICE, each, parse_file, reworded, rustdoc};

#[derive(Default)]
struct Class {
    base: String,
    doc: String,
    /// The elements by their names, which is the order that Godot expects.
    methods: BTreeMap<String, String>,
    members: BTreeMap<String, String>,
    signals: BTreeMap<String, String>,
}

/// A method or a signal.
struct Function {
    attributes: Vec<Attribute>,
    signature: Signature,
}

pub fn generate(root: &Path, api: &Api, methods: &str) -> String {
    let folder = root.join("bindings/godot/src/classes");
    let files = std::fs::read_dir(&folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let by_hand = files.flatten().flat_map(|file| parse_file(&file.path()).items);
    let generated = syn::parse_file(methods).expect("the generated methods").items;
    let mut classes: BTreeMap<String, Class> = BTreeMap::new();
    for item in by_hand.chain(generated) {
        let block = match item {
            Item::Struct(found) if argument(&found.attrs, "class", "").is_some() => {
                classes.entry(found.ident.to_string()).or_default().add_struct(&found);
                continue;
            }
            Item::Impl(block)
                if block.trait_.is_none() && argument(&block.attrs, "godot_api", "").is_some() =>
            {
                block.to_token_stream()
            }
            Item::Macro(call) if call.mac.path.is_ident("with_signals") => call.mac.tokens,
            _ => continue,
        };
        let (name, functions) = syn::parse::Parser::parse2(functions, block).expect("a class's `impl`");
        let class = classes.entry(name).or_default();
        functions.iter().for_each(|function| class.add_function(function, &rustdoc(&function.attributes)));
    }
    for name in ["StatBlock", "StatWorld"] {
        let text = format!("impl {name} {{ {} }}", signals(api, name));
        let (_, declared) = syn::parse::Parser::parse_str(functions, &text).expect("the generated signals");
        for (function, event) in declared.iter().zip(&api.events) {
            classes.entry(name.into()).or_default().add_function(function, &event_help(api, event));
        }
    }
    let names: Vec<_> = classes.keys().cloned().collect();
    let pages = each(&classes, |(name, class)| class.page(name));
    names
        .iter()
        .fold(pages, |pages, name| pages.replace(&format!("[code]{name}[/code]"), &format!("[{name}]")))
}

fn event_help(api: &Api, event: &crate::api::Event) -> String {
    let fields =
        event.fields.iter().flat_map(|field| spread(api, field).unwrap_or(std::slice::from_ref(field)));
    let fields = each(fields, |field| format!("\n• `{}`: {}", field.name, field.doc));
    let lead = if fields.is_empty() { "" } else { "\nIn a handler, `StatWorld.event` has:" };
    reworded(&format!("{}{lead}{fields}", event.doc), "none", "`INF`")
}

/// The class of an `impl`, and its functions, of which a signal has no body.
fn functions(input: ParseStream) -> syn::Result<(String, Vec<Function>)> {
    input.call(Attribute::parse_outer)?;
    input.parse::<syn::Token![impl]>()?;
    let (name, mut functions) = (input.parse::<syn::Ident>()?.to_string(), Vec::new());
    let body;
    syn::braced!(body in input);
    while !body.is_empty() {
        let attributes = body.call(Attribute::parse_outer)?;
        body.parse::<syn::Visibility>()?;
        functions.push(Function { attributes, signature: body.parse()? });
        body.parse::<proc_macro2::TokenTree>()?;
    }
    Ok((name, functions))
}

/// What follows `key` among the arguments of an attribute. An empty key asks only for the attribute.
fn argument(attributes: &[Attribute], name: &str, key: &str) -> Option<String> {
    let attribute = attributes.iter().find(|attribute| attribute.path().is_ident(name))?;
    let arguments = attribute.meta.require_list().map(|list| written(&list.tokens)).unwrap_or_default();
    arguments.split(',').find_map(|argument| argument.strip_prefix(key)).map(Into::into)
}

impl Class {
    fn add_struct(&mut self, found: &ItemStruct) {
        let is_singleton = argument(&found.attrs, "class", "singleton").is_some();
        let default_base = if is_singleton { "Object" } else { "RefCounted" };
        self.base = argument(&found.attrs, "class", "base=").unwrap_or(default_base.into());
        self.doc = rustdoc(&found.attrs);
        for field in &found.fields {
            if ["var", "export"].iter().any(|mark| argument(&field.attrs, mark, "").is_some()) {
                let (name, doc) = (written(&field.ident), markup(&rustdoc(&field.attrs)));
                let element =
                    format!("<member name=\"{name}\" type=\"{}\">{doc}</member>\n", script_type(&field.ty));
                self.members.insert(name, element);
            }
        }
    }

    fn add_function(&mut self, Function { attributes, signature }: &Function, doc: &str) {
        let name = argument(attributes, "func", "rename=").unwrap_or(signature.ident.to_string());
        let has_gd_self = argument(attributes, "func", "gd_self").is_some();
        let typed = signature
            .inputs
            .iter()
            .filter_map(|input| if let FnArg::Typed(it) = input { Some(it) } else { None });
        let parameters = each(typed.skip(has_gd_self.into()).enumerate(), |(index, parameter)| {
            let default = each(argument(&parameter.attrs, "opt", "default="), |default| {
                let default =
                    default.replace("Options::default()", "{}").replace("Optional::default()", "null");
                format!(" default=\"{default}\"")
            });
            let (name, ty) = (written(&parameter.pat), script_type(&parameter.ty));
            format!("<param index=\"{index}\" name=\"{name}\" type=\"{ty}\"{default} />\n")
        });
        let description = format!("<description>{}</description>\n", markup(doc));
        if argument(attributes, "signal", "").is_some() {
            self.signals.insert(
                name.clone(),
                format!("<signal name=\"{name}\">\n{parameters}{description}</signal>\n"),
            );
        } else if !name.starts_with('_') {
            let result = match &signature.output {
                syn::ReturnType::Type(_, ty) => script_type(ty),
                syn::ReturnType::Default => "void".into(),
            };
            let qualifiers =
                if has_gd_self || signature.receiver().is_some() { "" } else { " qualifiers=\"static\"" };
            let element = format!(
                "<method name=\"{name}\"{qualifiers}>\n<return type=\"{result}\" />\n{parameters}{description}</method>\n"
            );
            assert!(self.methods.insert(name.clone(), element).is_none(), "a class has two methods `{name}`");
        }
    }

    fn page(&self, name: &str) -> String {
        let (brief, rest) = self.doc.split_once('\n').unwrap_or((&self.doc, ""));
        let sections = each(
            [("methods", &self.methods), ("members", &self.members), ("signals", &self.signals)],
            |(tag, elements)| {
                let elements = each(elements.values(), Clone::clone);
                if elements.is_empty() { elements } else { format!("<{tag}>\n{elements}</{tag}>\n") }
            },
        );
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\" ?>\n<!-- {NOTICE} -->\n<class name=\"{name}\" inherits=\"{}\">\n\
             <brief_description>{}</brief_description>\n<description>{}</description>\n{sections}</class>\n",
            self.base,
            markup(brief),
            markup(rest),
        )
    }
}

/// As Godot's help spells it.
fn script_type(ty: &syn::Type) -> String {
    let syn::Type::Path(path) = ty else { panic!("GDScript has no `{}`", written(ty)) };
    match split(&path.path) {
        (name, Some(item)) if name == "Array" => format!("{}[]", script_type(item)),
        (_, Some(inner)) => script_type(inner),
        (name, None) => match &*name {
            "f64" => "float",
            "i32" | "i64" => "int",
            "GString" => "String",
            "VarDictionary" | "AnyDictionary" | "Options" => "Dictionary",
            "AnyArray" => "Array",
            "Optional" => "Variant",
            same => same,
        }
        .into(),
    }
}

/// Paragraphs with code in backticks, as BBCode inside XML.
fn markup(doc: &str) -> String {
    let escaped = doc.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    each(escaped.split('`').enumerate(), |(index, part)| {
        if index % 2 == 1 { format!("[code]{part}[/code]") } else { part.replace('[', "[lb]") }
    })
}
