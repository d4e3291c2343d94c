//! The public structs, enums and methods of the library, read from its source.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use syn::parse::ParseStream;
use syn::{Attribute, Ident, ImplItemFn, Item, ItemStruct, LitStr, Visibility, braced};

use super::types::split;
use crate::text::{parse_file, rustdoc};

#[derive(Default)]
pub struct Library {
    pub structs: BTreeMap<String, ItemStruct>,
    /// Only those whose variants carry nothing.
    pub enums: BTreeMap<String, Enum>,
    /// By the name of their type.
    methods: BTreeMap<String, Vec<ImplItemFn>>,
}

#[derive(Clone)]
pub struct Enum {
    pub name: String,
    pub doc: String,
    /// Each name with its documentation.
    pub variants: Vec<(String, String)>,
}

impl Library {
    pub fn read(source: &Path) -> Self {
        let mut library = Self::default();
        library.add_folder(source);
        library
    }

    pub fn methods(&self, owner: &str) -> &[ImplItemFn] {
        self.methods.get(owner).map_or(&[], Vec::as_slice)
    }

    pub fn method(&self, owner: &str, name: &str) -> Option<&ImplItemFn> {
        self.methods(owner).iter().find(|method| method.sig.ident == name)
    }

    fn add_folder(&mut self, folder: &Path) {
        let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        for path in paths {
            // The builder of rules has types with the names of others.
            if path.is_dir() && !path.ends_with("load") {
                self.add_folder(&path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                parse_file(&path).items.into_iter().for_each(|item| self.add(item));
            }
        }
    }

    fn add(&mut self, item: Item) {
        match item {
            Item::Struct(found) if is_public(&found.vis) => {
                self.structs.insert(found.ident.to_string(), found);
            }
            Item::Enum(found)
                if is_public(&found.vis) && found.variants.iter().all(|it| it.fields.is_empty()) =>
            {
                let variants = found.variants.iter().map(|it| (it.ident.to_string(), rustdoc(&it.attrs)));
                let name = found.ident.to_string();
                self.add_enum(Enum { name, doc: rustdoc(&found.attrs), variants: variants.collect() });
            }
            Item::Impl(block) if block.trait_.is_none() => {
                let syn::Type::Path(owner) = &*block.self_ty else { return };
                let methods = block.items.into_iter().filter_map(|item| match item {
                    syn::ImplItem::Fn(method) if is_public(&method.vis) => Some(method),
                    _ => None,
                });
                self.methods.entry(split(&owner.path).0).or_default().extend(methods);
            }
            Item::Macro(call) if call.mac.path.is_ident("named_enums") => {
                let enums = call.mac.parse_body_with(named_enums).expect("`named_enums!` has another form");
                enums.into_iter().for_each(|found| self.add_enum(found));
            }
            _ => {}
        }
    }

    fn add_enum(&mut self, found: Enum) {
        self.enums.insert(found.name.clone(), found);
    }
}

pub fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// Each reads `Name { Variant "variant", }`.
fn named_enums(input: ParseStream) -> syn::Result<Vec<Enum>> {
    let mut enums = Vec::new();
    while !input.is_empty() {
        let doc = rustdoc(&input.call(Attribute::parse_outer)?);
        let name = input.parse::<Ident>()?.to_string();
        let (body, mut variants);
        braced!(body in input);
        variants = Vec::new();
        while !body.is_empty() {
            let doc = rustdoc(&body.call(Attribute::parse_outer)?);
            variants.push((body.parse::<Ident>()?.to_string(), doc));
            body.parse::<LitStr>()?;
            body.parse::<syn::Token![,]>()?;
        }
        enums.push(Enum { name, doc, variants });
    }
    Ok(enums)
}
