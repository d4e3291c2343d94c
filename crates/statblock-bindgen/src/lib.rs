//! Writes the bindings from the table in `crates/statblock/src/api/table`. `docs/commands.md` says how to add a row.
//!
//! It reads Rust as text and depends on none of the crates that it writes for, so it runs while they do not compile.
//! It panics on a row that it cannot express, and names the row.
//!
//! | Module | Reads | Writes |
//! |---|---|---|
//! | `ffi` | the table | the C interface's commands, reads and events, in Rust |
//! | `header`, `cpp`, `csharp` | the C interface and the table | `statblock.h`, and the wrappers' types and methods |
//! | `values` | the table | results as plain values, for JavaScript and JSON |
//! | `web`, `bevy`, `python` | the table | their methods and events |
//! | `godot` | the table and the add-on's classes | their methods and signals, and the editor's help |
//! | `transcript` | the table and a script | one program a language, which all print the same |

mod api;
mod bevy;
mod cpp;
mod csharp;
mod ffi;
mod godot;
mod header;
mod interface;
mod python;
mod released;
mod text;
mod transcript;
mod values;
mod web;

use std::path::Path;

use api::Api;
use ffi::Plan;
use interface::Interface;

/// Paths with their text.
pub type Files = Vec<(&'static str, String)>;

/// Every generated file that is committed, by its path in the checkout.
pub fn bindings(root: &Path) -> Files {
    let api = Api::read(root);
    let plan = Plan::new(root, &api);
    let mut files = ffi::generate(&api, &plan);
    let interface = Interface::read(root, &files);
    interface.check_padding();
    files.push(("crates/statblock-ffi/include/statblock.h", header::generate(&interface)));
    files.extend(cpp::generate(&api, &plan, &interface));
    files.extend(csharp::generate(&api, &plan, &interface));
    files.extend(values::generate(&api, &plan));
    files.extend(web::generate(&api, &plan));
    files.extend(bevy::generate(&api));
    files.extend(godot::generate(root, &api, &plan));
    files.extend(python::generate(&api, &plan));
    for (_, text) in files.iter_mut().filter(|(path, _)| path.ends_with(".rs")) {
        *text = text::rustfmt(root, text);
    }
    files
}

/// The transcript's calls in each language, by their file names.
pub fn transcripts(root: &Path) -> Files {
    let api = Api::read(root);
    transcript::generate(root, &api, &Plan::new(root, &api))
}
