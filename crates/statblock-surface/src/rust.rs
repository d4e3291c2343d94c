//! The public items of a crate, from its rustdoc JSON.

use std::collections::HashSet;

use crate::{Listing, Result};

/// Traits that the compiler implements, and that no program names.
const INCIDENTAL: [&str; 6] =
    ["Freeze", "Unpin", "UnsafeUnpin", "UnwindSafe", "RefUnwindSafe", "StructuralPartialEq"];

pub fn listing(json: &str) -> Result<Listing> {
    let builder = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true);
    let api = builder.build().map_err(|error| format!("{json}: {error}"))?;
    let items: Vec<_> = api.items().map(|item| (item, without_modules(&item.to_string()))).collect();
    let is_trait_impl = |line: &str| line.starts_with("impl") && line.contains(" for ");
    let impls: HashSet<_> =
        items.iter().filter(|(_, line)| is_trait_impl(line)).map(|(item, _)| item.id()).collect();
    let promises = items.iter().filter(|(item, line)| {
        if is_trait_impl(line) {
            // Losing `Send` is a break, and gaining it is none.
            !line.contains(" !") && !INCIDENTAL.iter().any(|name| line.contains(&format!(" {name} for ")))
        } else {
            // An implementation says which methods it has.
            line.starts_with("pub type") || item.parent_id().is_none_or(|parent| !impls.contains(&parent))
        }
    });
    Ok(promises.map(|(_, line)| line.clone()).collect())
}

/// Other crates' types are named by the private modules that define them, which may move. This crate's own, which
/// are named by their public paths, keep those where they are declared.
fn without_modules(line: &str) -> String {
    let is_path = |letter: char| letter.is_alphanumeric() || "_:".contains(letter);
    let (mut short, mut is_declared) = (String::new(), line.contains("pub "));
    for piece in line.split_inclusive(|letter| !is_path(letter)) {
        let mut rest = piece;
        if !(piece.contains("::") && std::mem::take(&mut is_declared)) {
            while let Some((_, inner)) =
                rest.split_once("::").filter(|_| rest.starts_with(char::is_lowercase))
            {
                rest = inner;
            }
        }
        short += rest;
    }
    short
}
