//! Each folder of the library imports only from the layers below it.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. `load` stands aside: it builds on the first three, and no other layer needs it.
const LAYERS: [&str; 9] = ["base", "formula", "rules", "api", "state", "query", "engine", "persist", "world"];

fn may_import(layer: &str, imported: &str) -> bool {
    let height = |name| LAYERS.iter().position(|&known| known == name);
    let own_height =
        height(if layer == "load" { "rules" } else { layer }).expect("a folder that is no layer");
    layer == imported || height(imported).is_some_and(|height| height <= own_height)
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

/// The first name of each path from the crate's root. A public name such as `crate::World` hides its layer, and so
/// does `super` where it reaches the root; both are given as they stand, and are no layer.
fn imports(text: &str, depth: usize) -> Vec<String> {
    let to_root = "super::".repeat(depth);
    let code = text.lines().take_while(|line| *line != "mod tests {");
    let mut found = Vec::new();
    for line in code.filter(|line| !line.trim_start().starts_with("//") && !line.contains("](crate::")) {
        for rest in line.split("crate::").skip(1).chain(line.split(&to_root).skip(1)) {
            found.push(rest.chars().take_while(|letter| letter.is_alphanumeric()).collect());
        }
    }
    found
}

#[test]
fn no_layer_imports_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut breaches = Vec::new();
    for file in files_under(source.clone()) {
        let path = file.strip_prefix(&source).unwrap();
        let Some(layer) = path.parent().and_then(|folder| folder.iter().next()?.to_str()) else {
            assert_eq!(path, Path::new("lib.rs"), "a file outside the layers");
            continue;
        };
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        for imported in imports(&fs::read_to_string(&file).unwrap(), depth) {
            if !may_import(layer, &imported) {
                breaches.push(format!("{} imports `{imported}`", path.display()));
            }
        }
    }
    assert_eq!(breaches, [""; 0]);
}

#[test]
fn a_breach_is_found() {
    let found = imports("use crate::engine::Engine;\n// crate::world\nuse super::super::World;", 2);
    assert_eq!(found, ["engine", "World"]);
    assert!(found.iter().all(|imported| !may_import("state", imported)));
    assert!(may_import("load", "rules") && !may_import("load", "api") && !may_import("world", "load"));
}
