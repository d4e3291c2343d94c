//! Rules written in Rust.
//!
//! Each kind of table in a rule file has a builder here, with a method for each key, and a [`Layer`] takes the
//! definitions. They pass the same checks as a file, and may share a layer with files or lie above them.
//!
//! ```
//! use statblock::build::{Attribute, Effect, HeldEffect, Modifier, Surface};
//! use statblock::{Layer, Rules};
//!
//! let slow = Effect::new()
//!     .status("Status.Debuff.Slow")
//!     .magnitude(0.6)
//!     .neutral(1)
//!     .duration(3)
//!     .stacking("strongest")
//!     .modifiers([Modifier::new().attribute("MoveSpeed").multiply("magnitude")]);
//! let layer = Layer::new()
//!     .attribute("MoveSpeed", Attribute::new().base(1).min(0).max(3))
//!     .effect("Slow", slow)
//!     .surface("Mud", Surface::new().effects([HeldEffect::from("Slow").magnitude(0.7)]));
//!
//! let rules = Rules::from_layers([layer])?;
//! assert!(rules.surface("Mud").is_ok());
//! # Ok::<(), statblock::LoadError>(())
//! ```
//!
//! A method is named after its key, with these exceptions:
//!
//! | Key | Method |
//! |---|---|
//! | `if`, `do`, `final`, `type`, `override` | `only_if`, `actions`, `finish`, `damage_type`, `override_with` |
//! | A table of names, such as `effects`, `params` or `costs` | The singular, which adds one: `param("rank", 1)` |
//! | `abstract`, and `extends` with a list | `is_abstract`, `extends_all` |
//! | `delete = true` | `deleted()`, in place of `new()` |

use crate::base::limits;
use crate::load::Layer;
use crate::load::keys::{key_name, with_forms};
use crate::load::tree::{Fields, Node, Place, Value};
use crate::rules::catalog::RuleValue;

/// A number, text that is a formula, or an array of either, by rank. Methods take anything that converts to one.
#[derive(Clone, Debug)]
pub struct Number(Node);

macro_rules! numbers {
    ($($from:ty: $convert:expr;)*) => {$(
        impl From<$from> for Number {
            fn from(value: $from) -> Self {
                Self($convert(value))
            }
        }
    )*};
}

numbers! {
    f64: number;
    i32: number;
    u32: number;
    &str: text;
    String: text;
}

impl<T: Into<Number>, const N: usize> From<[T; N]> for Number {
    fn from(by_rank: [T; N]) -> Self {
        Self(node(Value::List(by_rank.into_iter().map(|item| item.into().0).collect())))
    }
}

/// The type of a method's argument, for a shape in the table of keys.
#[rustfmt::skip]
macro_rules! argument {
    (formula) => { impl Into<Number> };
    (constant) => { impl Into<Number> };
    (flag) => { bool };
    (text) => { impl AsRef<str> };
    (name) => { impl AsRef<str> };
    (tag) => { impl AsRef<str> };
    (new_tag) => { impl AsRef<str> };
    (cue) => { impl AsRef<str> };
    (data) => { impl Into<RuleValue> };
    ((one_of $($word:literal)*)) => { &str };
    ([$item:tt]) => { impl IntoIterator<Item = argument!($item)> };
    ($form:ident) => { impl Into<$form> };
}

/// The node for such an argument.
#[rustfmt::skip]
macro_rules! convert {
    ($value:ident: formula) => { Into::<Number>::into($value).0 };
    ($value:ident: constant) => { Into::<Number>::into($value).0 };
    ($value:ident: flag) => { node(Value::Flag($value)) };
    ($value:ident: text) => { text($value) };
    ($value:ident: name) => { text($value) };
    ($value:ident: tag) => { text($value) };
    ($value:ident: new_tag) => { text($value) };
    ($value:ident: cue) => { text($value) };
    ($value:ident: data) => { Node::of_data(&$value.into(), limits::NESTING) };
    ($value:ident: (one_of $($word:literal)*)) => { text($value) };
    ($value:ident: [$item:tt]) => { node(Value::List($value.into_iter().map(|item| convert!(item: $item)).collect())) };
    ($value:ident: $form:ident) => { table(Into::<$form>::into($value).0) };
}

macro_rules! method {
    ($method:ident, $key:expr, (each $form:ident), $description:literal) => {
        method!($method, $key, { $form }, $description);
    };
    ($method:ident, $key:expr, {$item:tt}, $description:literal) => {
        #[doc = concat!("Adds one to `", $key, "`. ", $description)]
        #[must_use]
        pub fn $method(self, name: impl AsRef<str>, value: argument!($item)) -> Self {
            self.with($key, table(Fields::from([(name.as_ref().into(), convert!(value: $item))])))
        }
    };
    ($method:ident, $key:expr, $shape:tt, $description:literal) => {
        #[doc = concat!("The key `", $key, "`. ", $description)]
        #[must_use]
        pub fn $method(self, value: argument!($shape)) -> Self {
            self.with($key, convert!(value: $shape))
        }
    };
}

macro_rules! builders {
    (
        Layer($top:literal) { $($section:ident $($section_key:literal)?: $holds:tt $($section_role:ident $section_kinds:tt)? = $summary:literal;)* }
        $(
            $(#[$doc:meta])* $form:ident($noun:literal) $(needs $needs:tt)? $(short $short:literal)? {
                $($method:ident $($key:literal)?: $shape:tt $($role:ident $kinds:tt)? = $description:literal;)*
            }
        )*
    ) => {
        /// Definitions written in Rust; see [`build`](crate::build). Each call adds to the layer as a file would.
        impl Layer {
            $(method!($section, key_name!($section $($section_key)?), $holds, $summary);)*
        }

        $(deletable!($holds);)*

        $(
            $(#[$doc])*
            #[derive(Clone, Debug, Default)]
            pub struct $form(Fields);

            #[allow(clippy::should_implement_trait, reason = "`add` is the name of a key")]
            impl $form {
                /// One with no keys set.
                pub fn new() -> Self {
                    Self::default()
                }

                $(method!($method, key_name!($method $($key)?), $shape, $description);)*

                fn with(mut self, key: &str, value: Node) -> Self {
                    set(&mut self.0, key, value);
                    self
                }
            }

            $(
                #[doc = concat!("The short form, which gives only `", $short, "`.")]
                impl<T: Into<Number>> From<T> for $form {
                    fn from(value: T) -> Self {
                        Self::new().with($short, value.into().0)
                    }
                }
            )?
        )*
    };
}

macro_rules! deletable {
    ((each $form:ident)) => {
        impl $form {
            /// Drops the definition of the same name that a lower layer has.
            pub fn deleted() -> Self {
                Self::new().with("delete", node(Value::Flag(true)))
            }
        }
    };
    ($other:tt) => {};
}

with_forms!(builders);
deletable!((each DamageType));

/// A table under `key` gains the entries of `value`; anything else is replaced.
fn set(fields: &mut Fields, key: &str, mut value: Node) {
    prune(&mut value, limits::NESTING);
    match (fields.get_mut(key).and_then(Node::fields_mut), value.fields_mut()) {
        (Some(known), Some(added)) => {
            std::mem::take(added).into_iter().for_each(|(key, node)| _ = known.insert(key, node))
        }
        _ => drop(fields.insert(key.into(), value)),
    }
}

/// Cuts off what the loader would refuse as too deep anyway, before it is too deep to drop.
fn prune(node: &mut Node, depth: usize) {
    match &mut node.value {
        _ if depth == 0 => node.value = Value::Missing,
        Value::List(items) => items.iter_mut().for_each(|item| prune(item, depth - 1)),
        Value::Table(fields) => fields.values_mut().for_each(|field| prune(field, depth - 1)),
        _ => {}
    }
}

fn node(value: Value) -> Node {
    Node::new(value, Place::NOWHERE)
}

fn number(value: impl Into<f64>) -> Node {
    node(Value::Number(value.into()))
}

fn text(value: impl AsRef<str>) -> Node {
    node(Value::Text(value.as_ref().into()))
}

fn table(fields: Fields) -> Node {
    node(Value::Table(fields))
}
