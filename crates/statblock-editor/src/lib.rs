//! What an editor needs to know about a project of rule files, tables and scenarios, broken ones too.
//!
//! `statblock lsp`, `uses`, `rename` and the playground are built on it. It is made for those, which pin its exact
//! version, so its API may change in any release. It reads and writes no files, and positions are bytes of a text.
//!
//! ```
//! use std::path::Path;
//!
//! let path = Path::new("game.toml");
//! let text = "effects.Burn.duration = 3\nabilities.Torch.do = [{ apply = \"Bu";
//! let mut project = statblock_editor::Project::default();
//! project.set_text(path, text.to_owned());
//! assert_eq!(project.complete(path, text.len()).candidates[0].text, "Burn");
//! ```

// From text to a tree, and from the tree to the names in it.
mod formula;
mod lines;
mod mention;
mod scenario;
mod scope;
mod sheet;
mod toml;
mod tree;
mod walk;

// Files, and which of them load together.
mod document;
mod index;
mod project;

// The answers.
mod complete;
mod hover;
mod problems;
mod rename;
mod uses;

pub use complete::{Candidate, CandidateKind, Completions};
pub use hover::Hover;
pub use index::Index;
pub use lines::Lines;
pub use mention::{noun, renamable_kinds};
pub use problems::Problem;
pub use project::Project;
pub use rename::{Edit, Edits, edited};
pub use statblock::editing::{Kind, Role};
pub use statblock_scenario::editing::Source;
pub use uses::{Symbol, Use};
