//! Parses the rows of the four tables. Each table's file describes its form.

use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, FnArg, Ident, LitInt, LitStr, ReturnType, Token, TraitItemFn, braced};

use super::library::Library;
use super::types::{Type, split, written};
use super::{Builder, Command, Event, Member, Owner, Parameter, Read, Setting};
use crate::text::{parse_file, rustdoc};

/// An `impl` of a table, by the name of its type.
type Block = (String, Vec<TraitItemFn>);

struct Context<'a> {
    library: &'a Library,
    builders: Vec<Block>,
}

pub fn read(folder: &Path, library: &Library) -> (Vec<Command>, Vec<Read>, Vec<Event>) {
    let context = Context { library, builders: table(folder, "options.rs", block) };
    let commands = table(folder, "commands.rs", |input| input.parse());
    let reads = table(folder, "reads.rs", block);
    (
        commands.iter().map(|row| context.command(row)).collect(),
        reads.iter().flat_map(|(owner, rows)| rows.iter().map(|row| context.read(owner, row))).collect(),
        table(folder, "events.rs", |input| event(input, library)),
    )
}

impl Context<'_> {
    fn command(&self, row: &TraitItemFn) -> Command {
        let name = row.sig.ident.to_string();
        let route =
            argument_of(&row.attrs, "command").unwrap_or_else(|| panic!("`{name}` has no `#[command]`"));
        let mut parts = route.split([',', ';']);
        let number = parts.next().and_then(|number| number.parse().ok());
        let outcome = parts.next().and_then(|variants| variants.split_once("->"));
        let (result, written_result) = self.result(&row.sig.output);
        Command {
            doc: rustdoc(&row.attrs),
            number: number.unwrap_or_else(|| panic!("`{name}` has no number")),
            outcome: outcome.map(|(_, outcome)| outcome.into()),
            parameters: self.parameters(row),
            result,
            written_result,
            name,
        }
    }

    fn read(&self, owner: &str, row: &TraitItemFn) -> Read {
        let name = row.sig.ident.to_string();
        let method = self.library.method(owner, &name);
        let method = method.unwrap_or_else(|| panic!("`{owner}` has no public method `{name}`"));
        let (mut result, written_result) = self.result(&row.sig.output);
        if let Some(names) = argument_of(&row.attrs, "parts") {
            name_parts(&mut result, &names);
        }
        Read {
            owner: if owner == "Rules" { Owner::Rules } else { Owner::World },
            doc: rustdoc(&method.attrs),
            parameters: self.parameters(row),
            result,
            written_result,
            is_fallible: written(&row.sig.output).starts_with("->Result<"),
            is_mutable: written(&method.sig.inputs).starts_with("&mutself"),
            is_in_calculations: owner == "World" && self.library.method("WorldView", &name).is_some(),
            name,
        }
    }

    fn result(&self, output: &ReturnType) -> (Type, String) {
        let ReturnType::Type(_, ty) = output else { return (Type::Unit, "()".into()) };
        let success = match &**ty {
            syn::Type::Path(path) if split(&path.path).0 == "Result" => split(&path.path).1,
            _ => None,
        };
        (Type::of(ty, self.library), written(success.unwrap_or(ty)))
    }

    fn parameters(&self, row: &TraitItemFn) -> Vec<Parameter> {
        let parameter = |(name, ty, attributes): (String, &syn::Type, &[Attribute])| {
            let (base, builder) = self.builder(&name, ty).unzip();
            let (name, kind) = base.unwrap_or_else(|| (name, Type::of(ty, self.library)));
            let mark = attributes.first().map(|mark| written(mark.path())).unwrap_or_default();
            Parameter {
                name,
                ty: kind,
                written: written(ty),
                mark,
                default: argument_of(attributes, "default"),
                builder,
            }
        };
        inputs(row).map(parameter).collect()
    }

    /// If the type is a builder: the name and the type of the value that it starts from, and its options.
    fn builder(&self, name: &str, ty: &syn::Type) -> Option<((String, Type), Builder)> {
        let syn::Type::Path(path) = ty else { return None };
        let (outer, inner) = split(&path.path);
        let (own, general) = (written(ty), format!("{outer}<T>"));
        let blocks: Vec<&Block> =
            self.builders.iter().filter(|(name, _)| [&own, &general].contains(&name)).collect();
        let builder_name = blocks.last()?.0.clone();
        let rows = blocks.iter().flat_map(|(_, rows)| rows);
        let (bases, options): (Vec<_>, Vec<_>) = rows.partition(|row| has_mark(&row.attrs, "base"));
        let base = match bases.first().and_then(|base| inputs(base).next()) {
            Some((name, ty, _)) => (name, Type::of(ty, self.library)),
            None => (
                name.into(),
                Type::of(inner.unwrap_or_else(|| panic!("`{own}` has no `#[base]`")), self.library),
            ),
        };
        let options = options.into_iter().map(|row| self.option(row)).collect();
        Some((base, Builder { name: builder_name, options }))
    }

    fn option(&self, row: &TraitItemFn) -> Setting {
        let method = row.sig.ident.unraw().to_string();
        let mut types: Vec<Type> = inputs(row).map(|(_, ty, _)| Type::of(ty, self.library)).collect();
        let is_switch = types.is_empty();
        let item = if types.len() > 1 { Type::tuple(types) } else { types.pop().unwrap_or(Type::Flag) };
        let ty = if has_mark(&row.attrs, "many") { Type::list(item) } else { item };
        let name = argument_of(&row.attrs, "name").map_or(method.clone(), |name| name.replace("r#", ""));
        Setting { name, doc: rustdoc(&row.attrs), method, ty, is_switch }
    }
}

fn name_parts(ty: &mut Type, names: &str) {
    match ty {
        Type::Option(inner) | Type::List(inner) => name_parts(inner, names),
        Type::Tuple(parts) => {
            parts.iter_mut().zip(names.split(',')).for_each(|(part, name)| part.0 = name.into())
        }
        _ => panic!("`#[parts({names})]` needs a tuple"),
    }
}

fn inputs(row: &TraitItemFn) -> impl Iterator<Item = (String, &syn::Type, &[Attribute])> {
    row.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some((written(&typed.pat), &*typed.ty, &typed.attrs[..])),
        FnArg::Receiver(_) => None,
    })
}

fn has_mark(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident(name))
}

/// What stands in the brackets of `#[name(..)]`.
fn argument_of(attributes: &[Attribute], name: &str) -> Option<String> {
    let attribute = attributes.iter().find(|attribute| attribute.path().is_ident(name))?;
    Some(written(&attribute.meta.require_list().ok()?.tokens))
}

fn table<T>(folder: &Path, file: &str, row: impl Fn(ParseStream) -> syn::Result<T>) -> Vec<T> {
    let definition = parse_file(&folder.join(file)).items.into_iter().find_map(|item| match item {
        syn::Item::Macro(definition) => Some(definition.mac.tokens),
        _ => None,
    });
    // The rows are in the last group of the last group: `(..) => { $expand! { rows } }`.
    let tokens = definition.and_then(last_group).and_then(last_group);
    let rows = |input: ParseStream| {
        std::iter::from_fn(|| (!input.is_empty()).then(|| row(input))).collect::<syn::Result<Vec<T>>>()
    };
    let tokens = tokens.unwrap_or_else(|| panic!("{file} has no table"));
    rows.parse2(tokens).unwrap_or_else(|error| panic!("a row of {file}: {error}"))
}

fn last_group(tokens: TokenStream) -> Option<TokenStream> {
    let groups = tokens.into_iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group.stream()),
        _ => None,
    });
    groups.last()
}

fn block(input: ParseStream) -> syn::Result<Block> {
    input.parse::<Token![impl]>()?;
    let owner = written(&input.parse::<syn::Type>()?);
    let body;
    braced!(body in input);
    let rows = std::iter::from_fn(|| (!body.is_empty()).then(|| body.parse()));
    Ok((owner, rows.collect::<syn::Result<_>>()?))
}

fn event(input: ParseStream, library: &Library) -> syn::Result<Event> {
    let doc = rustdoc(&input.call(Attribute::parse_outer)?);
    let number = input.parse::<LitInt>()?.base10_parse()?;
    let variant = input.parse::<Ident>()?.to_string();
    let name = input.parse::<LitStr>()?.value();
    let declared = input.parse::<syn::FieldsNamed>()?.named;
    let fields =
        declared.iter().filter_map(|it| Some(Member::new(it.ident.as_ref()?, &it.attrs, &it.ty, library)));
    Ok(Event { number, variant, name, doc, fields: fields.collect() })
}
