//! What the loader knows and an editor needs. It is for the project's other crates alone.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

pub use super::item_modifiers::ITEM_EFFECT_PREFIX;
pub use super::keys::Verb;
pub use super::naming::{Kind, Naming, Role};
use super::report::Report;
pub use super::schema::{Form, Key, Shape, goes_with, has_inline_params};
pub use super::table::editing::{Cells, Tables, fits_cell, tables};
pub use super::table::layout::fold;
pub use super::table::sheet::address;
pub use super::tree::{Node, Place, Value};
use super::{Diagnostic, Layer, declare, recover, size};
use crate::base::limits;
use crate::base::names::{Names, did_you_mean, nearest};
pub use crate::formula::is_word_char;
pub use crate::formula::phrases::{ENTITY, phrases};
use crate::formula::{self, Scope, Vocabulary, Whose};
use crate::rules::{Let, Rules};

pub const FILE_BYTES: usize = limits::FILE_BYTES;
pub const NAME_BYTES: usize = limits::NAME_BYTES;
pub const NESTING: usize = limits::NESTING;
/// The tags that all rules have.
pub const BUILT_IN_TAGS: [&str; 3] = [declare::DEAD, declare::ABILITY, declare::DAMAGE];
pub const BUILT_IN_CUE: &str = declare::BLOCKED_CUE;
/// What stands before the name of a named value in a modifier's `of`.
pub const LET_PREFIX: &str = Let::PREFIX;

/// The bytes of each `[header]` and `key = value` of TOML that may be broken, with whether it is a header. A text
/// that is too large to load has none.
pub fn statements(text: &str) -> impl Iterator<Item = (Range<usize>, bool)> {
    let text = if size::excess(text).is_some() { "" } else { text };
    recover::statements(text).map(|statement| (statement.span, statement.is_header))
}

/// The [`phrases`] and bare words that could stand where the layers have `formula`, if the loader reads that formula.
/// The layers must have a definition that is named after each kind.
pub fn phrases_in_place_of(formula: &'static str, layers: Vec<Layer>) -> Option<Vec<String>> {
    let found = Rc::new(OnceCell::new());
    let shared = found.clone();
    let mut report = Report::default();
    report.formula_observer = Some(Box::new(move |text, vocabulary, scope| {
        if text == formula {
            shared.get_or_init(|| formula::phrases::allowed(vocabulary, scope));
        }
    }));
    Rules::load_once(layers, &|_, _, _| {}, report);
    found.get().cloned()
}

/// The value of a formula that names nothing.
pub fn constant(text: &str) -> Option<f64> {
    let vocabulary =
        Vocabulary { names: &Names::default(), curves: &Default::default(), functions: &Default::default() };
    formula::compile(&formula::parse(text).ok()?, vocabulary, Scope::of(Whose::Nobody)).ok()?.as_constant()
}

/// How many bytes of its line a diagnostic marks.
pub fn marked_bytes(diagnostic: &Diagnostic) -> usize {
    diagnostic.excerpt.as_ref().map_or(0, |excerpt| excerpt.marked.len())
}

/// Asks after the known name that `name` is most likely a slip for.
pub fn suggestion<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    did_you_mean(nearest(name, known))
}
